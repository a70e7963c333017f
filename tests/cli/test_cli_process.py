"""Servers, signals, output files and memory."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import signal
import socket
import threading
import time
import urllib.request

import pytest

HEADER = b"style,type,spot,strike,rate,dividend_yield,volatility,expiry_years,note\n"
ROW = b"european,call,100,100,0.05,0,0.2,1,"


def wait_until(condition):
    """The limit only ends a test that hangs."""
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.01)
    raise AssertionError("it never happened")


def proc_status(process_id):
    try:
        text = pathlib.Path(f"/proc/{process_id}/status").read_text()
    except OSError:
        return {}
    return dict(re.findall(r"^(\w+):\s+(\S+)", text, re.MULTILINE))


def child_of(process):
    for name in filter(str.isdigit, os.listdir("/proc")):
        status = proc_status(name)
        if status.get("PPid") == str(process.pid) and status["Name"] == "warpcalcd":
            return name
    return None


def test_the_server_is_the_flags_or_else_the_variables(warpcalc):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        run = warpcalc("info", env={"WARPCALC_SERVER": address})
        assert run.status == 1
        assert "cannot reach " + address in run.err
        warpcalc.ok(
            "info", "--server", warpcalc.address, env={"WARPCALC_SERVER": address}
        )


def test_the_token_is_the_files_or_else_the_variables(warpcalc, start_server, tmp_path):
    token = "0123456789abcdef" * 2
    (tmp_path / "tokens").write_text(f"tests {token}\n")
    (tmp_path / "mine").write_text(token + "\n")
    with start_server("--token-file", tmp_path / "tokens") as guarded:
        words = ["--server", guarded.grpc, "info"]
        assert warpcalc(*words).status == 1
        warpcalc.ok(*words, env={"WARPCALC_TOKEN": token})
        warpcalc.ok(
            *words, "--token-file", tmp_path / "mine", env={"WARPCALC_TOKEN": "x"}
        )


def test_local_is_quiet_and_heeds_no_variables(warpcalc):
    names = [
        "SERVER",
        "TOKEN",
        "TOKEN_FILE",
        "TLS_CERT",
        "LISTEN",
        "WORKERS",
        "LOG_FORMAT",
    ]
    stray = {f"WARPCALC_{name}": "not this" for name in names}
    run = warpcalc.ok("--local", "--device", "cpu", "info", "--json", env=stray)
    assert (json.loads(run.out)["device"], run.err) == ("cpu", "")


def test_local_looks_on_the_path_and_says_why_it_failed(warpcalc, tmp_path):
    words = ["--local", "info", "--device"]
    assert "expected auto, cpu" in warpcalc(*words, "abacus").err
    folder = warpcalc.program.parent
    warpcalc.program = shutil.copy(warpcalc.program, tmp_path)
    libraries = {"LD_LIBRARY_PATH": str(folder / "../lib")}
    warpcalc.ok(*words, "cpu", env={"PATH": str(folder), **libraries})
    run = warpcalc(*words, "cpu", env={"PATH": str(tmp_path), **libraries})
    assert (run.status, "PATH" in run.err) == (1, True)


@pytest.mark.parametrize(
    "ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
)
def test_the_local_server_is_gone_afterwards(warpcalc, ending):
    process = warpcalc.start("--local", "--device", "cpu", "scan", "-")
    server = wait_until(lambda: child_of(process))
    if ending:
        process.send_signal(ending)
        assert process.wait() == -ending
    else:
        assert process.communicate(b"1\n2\n")[0] == b"1\n3\n"
    wait_until(lambda: proc_status(server).get("State", "Z") == "Z")


def test_a_failure_leaves_an_earlier_output_file_alone(warpcalc, tmp_path):
    sums = tmp_path / "sums"
    assert warpcalc.ok("scan", "-", "-o", sums, data="1\n2\n").out == ""
    sums.chmod(0o640)
    warpcalc.refuses(
        "scan", "-", "-o", sums, data="5\n" * 300_000 + "x\n", saying="300001"
    )
    assert sums.read_text() == "1\n3\n"
    warpcalc.ok("scan", sums, "-o", sums)
    assert (sums.read_text(), sums.stat().st_mode & 0o777) == ("1\n4\n", 0o640)
    assert list(tmp_path.iterdir()) == [sums]
    assert warpcalc("scan", "-", "-o", "/dev/full", data="1\n").status == 1
    warpcalc.refuses("info", "-o", tmp_path / "no/folder", saying="No such file")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft_and_no_half_file(warpcalc, tmp_path, ending):
    sums = tmp_path / "sums"
    sums.write_text("earlier")
    process = warpcalc.start("scan", "-", "-o", sums)
    process.stdin.write(b"1\n" * 200_000)
    process.stdin.flush()
    wait_until(lambda: any(path.stat().st_size > 100 for path in tmp_path.iterdir()))
    process.send_signal(ending)
    assert process.wait() == -ending
    assert (list(tmp_path.iterdir()), sums.read_text()) == ([sums], "earlier")


def test_ending_the_client_cancels_the_work(warpcalc, server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def cancelled():
        with direct.open(f"http://{server.http}/metrics") as reply:
            lines = reply.read().decode().splitlines()
        return [
            line for line in lines if '"pi"' in line and "cancelled" in line.lower()
        ]

    terminal = warpcalc.on_terminal("pi", "--samples", "3e10")
    terminal.read(until="+-")
    before = cancelled()
    terminal.process.terminate()
    terminal.finish()
    assert wait_until(lambda: cancelled() != before)


@pytest.mark.parametrize("words", ["pi --samples 3e10", "scan -"])
def test_a_timeout_ends_work_and_a_wait_for_input(warpcalc, tmp_path, words):
    process = warpcalc.start("--timeout", "0.2", "-o", tmp_path / "out", *words.split())
    assert process.wait() == 1
    assert b"--timeout" in process.stderr.read()
    assert not list(tmp_path.iterdir())


def feed(process, start, piece, count):
    """Writes to the process until it stops reading. Returns how many pieces it took."""
    taken = 0
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(start)
        while taken < count:
            process.stdin.write(piece)
            taken += 1
        process.stdin.flush()
    return taken


def test_a_closed_pipe_ends_it_quietly(warpcalc):
    process = warpcalc.start("scan", "-", bufsize=0)
    feeder = threading.Thread(target=feed, args=(process, b"", b"1\n" * 2048, 10_000))
    feeder.start()
    assert process.stdout.readline() == b"1\n"
    process.stdout.close()
    feeder.join()
    assert (process.wait(), process.stderr.read()) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize(
    ("words", "start", "piece"),
    [
        ("price -", b"", b"x"),
        ("price -", HEADER + b'"', ROW + b"\n"),
        ("scan -", b"1\n", b"1"),
        ("bigint --file -", b'op,a,b\nadd,"', b"add,12345,67890\n"),
        ("bigint isprime @-", b"", b"z"),
    ],
)
def test_an_endless_row_is_refused_early(warpcalc, words, start, piece):
    process = warpcalc.start(*words.split(), bufsize=0)
    assert feed(process, start, piece * (2**20 // len(piece)), 100) < 20
    assert process.wait() == 2
    assert b"closing quote or a line end" in process.stderr.read()


@pytest.mark.parametrize(
    ("words", "start", "limit"),
    [
        ("bigint isprime @-", b"0x", b"operand_bits"),
        ("bigint --file -", b"op,a,b\nadd,1,", b"decimal_digits"),
    ],
)
def test_an_endless_integer_stops_at_the_operand_limit(warpcalc, words, start, limit):
    process = warpcalc.start(*words.split(), bufsize=0)
    assert feed(process, start, b"1" * 2**20, 100) < 45
    assert process.wait() == 2
    assert limit in process.stderr.read()


@pytest.mark.parametrize(("stream", "status"), [(0, 2), (1, 1)])
def test_a_closed_standard_stream_is_an_error(warpcalc, stream, status):
    run = warpcalc(
        "scan", "-", data="1\n" * stream, preexec_fn=lambda: os.close(stream)
    )
    assert (run.status, "Bad file descriptor" in run.err) == (status, True)


def test_wide_rows_do_not_pile_up_while_nobody_reads_the_output(warpcalc, tmp_path):
    # A build with AddressSanitizer would hold on to what it has freed.
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
    variables = {"TMPDIR": str(tmp_path), "ASAN_OPTIONS": sanitizer}
    process = warpcalc.start("price", "-", env=variables)
    row = ROW + b"x" * 10_000 + b"\n"
    feeder = threading.Thread(target=feed, args=(process, HEADER, row, 40_000))
    feeder.start()
    feeder.join(timeout=5)  # it may be held back, which is as good
    for _ in range(30_000):
        assert process.stdout.readline().endswith((b",status\n", b",ok\n"))
    assert int(proc_status(process.pid)["VmRSS"]) < 200_000
