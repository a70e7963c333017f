"""Runs the programs in the folder that WARPCALC_BIN names, against a CPU server."""

import contextlib
import csv
import dataclasses
import io
import os
import pathlib
import pty
import re
import signal
import subprocess
import threading

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BIN = pathlib.Path(os.environ.get("WARPCALC_BIN", ROOT / "build/bin")).resolve()
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("WARPCALC_")}
HANG_SECONDS = 120

# Under nohup or in the background these are ignored, which a command would inherit.
for stop in [signal.SIGINT, signal.SIGHUP]:
    if signal.getsignal(stop) == signal.SIG_IGN:
        signal.signal(stop, lambda *_: None)


@dataclasses.dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    def column(self, name):
        return [row[name] for row in self.rows]


class Terminal:
    """A command whose standard output and error are a terminal."""

    def __init__(self, warpcalc, words):
        self._screen, far_end = pty.openpty()
        self.process = warpcalc.start(
            *words, stdout=far_end, stderr=far_end, env={"TERM": "xterm"}
        )
        os.close(far_end)
        self._seen = b""

    def read(self, until=None):
        """Returns all that it has shown, once that has `until` or the command ends."""
        with contextlib.suppress(OSError):
            while until is None or until.encode() not in self._seen:
                more = os.read(self._screen, 65536)
                if not more:
                    break
                self._seen += more
        return self._seen.decode().replace("\r\n", "\n")

    def finish(self, data=""):
        """Returns the lines that stay on the screen."""
        self.process.stdin.write(data.encode())
        self.process.stdin.close()
        shown = re.sub(r"\r[^\n]*\r\x1b\[K", "", self.read())
        self.process.wait()
        os.close(self._screen)
        return shown.splitlines()


class Warpcalc:
    def __init__(self, address):
        self.program = BIN / "warpcalc"
        self.address = address
        self._started = []

    def start(self, *words, env=None, **options):
        variables = {**ENVIRONMENT, "WARPCALC_SERVER": self.address, **(env or {})}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            [self.program, *words], env=variables, **{**pipes, **options}
        )
        guard = threading.Timer(HANG_SECONDS, process.kill)
        guard.start()
        self._started.append((process, guard))
        return process

    def __call__(self, *words, data="", **options):
        process = self.start(*words, **options)
        out, err = process.communicate(data.encode() if isinstance(data, str) else data)
        return Finished(process.returncode, out.decode(), err.decode())

    def ok(self, *words, **options):
        run = self(*words, **options)
        assert run.status == 0, run.err
        return run

    def refuses(self, *words, saying, **options):
        run = self(*words, **options)
        assert run.status == 2, run.err
        for part in [saying] if isinstance(saying, str) else saying:
            assert part in run.err

    def on_terminal(self, *words):
        return Terminal(self, words)

    def close(self):
        for process, guard in self._started:
            guard.cancel()
            process.kill()
            process.wait()


@dataclasses.dataclass
class Server:
    grpc: str
    http: str


@pytest.fixture(scope="session")
def start_server():
    @contextlib.contextmanager
    def start(*flags):
        anywhere = ["--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0"]
        with subprocess.Popen(
            [BIN / "warpcalcd", "--device", "cpu", *anywhere, *flags],
            stderr=subprocess.PIPE,
            env=ENVIRONMENT,
            text=True,
        ) as process:
            try:
                ready = next(line for line in process.stderr if "ready:" in line)
                threading.Thread(target=process.stderr.read).start()
                yield Server(*re.search(r"grpc=(\S+) http=(\S+)", ready).groups())
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def server(start_server):
    with start_server() as running:
        yield running


@pytest.fixture
def warpcalc(server):
    runner = Warpcalc(server.grpc)
    yield runner
    runner.close()


@pytest.fixture
def examples():
    return ROOT / "examples"
