"""Unix sockets, in the server and both clients."""

import os
import signal
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
import trustme
import warpcalc
from servers import BIN, Server, wait_until


@pytest.fixture
def path():
    """pytest's own folders can be too deep for a socket."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "s")


@pytest.fixture
def listen(path):
    started = []

    def listen(*flags, address=f"unix:{path}", umask=0o022):
        started.append(Server(*flags, address=address, umask=umask))
        return started[-1]

    yield listen
    for server in started:
        server.stop()


def multiplies(address, *flags, **keywords):
    command = [BIN / "warpcalc", "bigint", "mul", "6", "7", "--server", address, *flags]
    with warpcalc.Client(address, **keywords) as client:
        return (client.mul(6, 7), subprocess.check_output(command)) == (42, b"42\n")


def refusal(*flags):
    command = [BIN / "warpcalcd", "--device=cpu", "--http-listen=127.0.0.1:0", *flags]
    run = subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=60
    )
    return run.returncode, run.stderr


def test_both_clients_take_any_path_in_both_spellings(listen, path, monkeypatch):
    odd = path.with_name("a %41?b#é")
    server = listen(address=f"unix://{odd}")
    assert odd.is_socket()
    assert multiplies(f"unix:{odd}")
    assert multiplies(f"unix://{odd}")
    monkeypatch.chdir(odd.parent)
    assert multiplies(f"unix:absent,unix:{odd.name}")
    server.stop(signal.SIGTERM)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("flags", "umask", "mode"), [([], 0, 0o600), (["--socket-mode=660"], 0o077, 0o660)]
)
def test_the_mode_owes_nothing_to_the_umask(listen, path, flags, umask, mode):
    listen(*flags, umask=umask)
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_only_a_dead_servers_socket_is_replaced(listen, path):
    first = listen()
    status, log = refusal(f"--listen=unix:{path}")
    assert (status, "another program is listening" in log) == (1, True)
    assert multiplies(first.address)
    first.stop()
    assert path.is_socket()
    assert multiplies(listen().address)


@pytest.mark.parametrize("kind", ["file", "folder", "link"])
def test_any_other_file_is_left_alone(path, kind):
    stale = path.with_name("stale")
    with socket.socket(socket.AF_UNIX) as bound:
        bound.bind(str(stale))
    makers = {"file": path.touch, "folder": path.mkdir}
    makers.get(kind, lambda: path.symlink_to(stale))()
    before = path.lstat()
    status, log = refusal(f"--listen=unix:{path}")
    assert (status, "not a socket" in log) == (1, True)
    assert (path.lstat(), stale.is_socket()) == (before, True)


def test_a_server_removes_only_its_own_socket(listen, path):
    first = listen()
    path.unlink()
    listen()
    first.signal(signal.SIGTERM)
    wait_until(first.has_ended)
    assert multiplies(f"unix:{path}")


def test_tls_expects_localhost_and_tokens_still_count(listen, path):
    authority = trustme.CA()
    ca, own, tokens, token = map(path.with_name, ("ca", "own", "tokens", "token"))
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(own)
    tokens.write_text("desk 0123456789abcdef")
    token.write_text("0123456789abcdef")
    flags = f"--tls-cert={own}", f"--tls-key={own}", f"--token-file={tokens}"
    address = listen(*flags).address
    flags = "--tls-ca", ca, "--token-file", token
    assert multiplies(address, *flags, tls_ca=ca, token_file=token)
    with (
        warpcalc.Client(address, tls_ca=ca) as client,
        pytest.raises(warpcalc.Unauthenticated),
    ):
        client.mul(6, 7)


@pytest.mark.parametrize("address", ["unix:", "unix://host/s", "unix:" + "s" * 108])
def test_all_refuse_a_bad_address(address):
    with pytest.raises(warpcalc.InvalidArgument, match="unix:PATH"):
        warpcalc.Client(address)
    for command in (["warpcalc", "info", "--server"], ["warpcalcd", "--listen"]):
        command = [BIN / command[0], *command[1:], address]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (run.returncode, "unix:PATH" in run.stderr) == (2, True)


def test_flags_that_do_not_suit_are_refused(path):
    for flags in (
        [f"--listen=unix:{path}", "--socket-mode=999"],
        [f"--listen=unix:{path}", "--socket-mode=4755"],
        ["--listen=127.0.0.1:0", "--socket-mode=600"],
    ):
        status, log = refusal(*flags)
        assert (status, "--socket-mode" in log) == (2, True)


def test_a_path_with_a_comma_is_refused_since_commas_separate_addresses():
    with pytest.raises(warpcalc.InvalidArgument, match="no comma"):
        warpcalc.Client(["unix:a,b"])
    status, log = refusal("--listen=unix:a,b")
    assert (status, "no comma" in log) == (2, True)
