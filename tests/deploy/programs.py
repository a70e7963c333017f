"""Running programs, on loopback only."""

import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
BIN = Path(os.environ.get("WARPCALC_BIN", ROOT / "build/bin"))
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not re.match("WARPCALC_|COMPOSE_|GRAFANA_|GPU$|ETCD_|(?i:https?_proxy)", name)
}
# Outgoing connections take their ports on 127.0.0.1, so a freed port on these stays free.
HOSTS = [f"127.0.0.{n}" for n in range(2, 9)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def free_port(host="127.0.0.1"):
    with socket.create_server((host, 0)) as taken:
        return taken.getsockname()[1]


def get(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=60) as response:
        return response.read().decode()


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


class Failed(Exception):
    """A program's exit status was not 0."""


def run(*command, stdin="", **variables):
    done = subprocess.run(
        command,
        input=stdin,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise Failed(f"status {done.returncode}: {done.stdout}{done.stderr}")
    return done


def cli(address, *arguments):
    return run(BIN / "warpcalc", "--server", address, *map(str, arguments)).stdout


def load(address, *flags):
    return json.loads(cli(address, "load", "--json", *flags))


class Daemon:
    """Killed at the end of its `with`."""

    def __init__(self, *command, **variables):
        with tempfile.NamedTemporaryFile(delete=False) as log:
            self._log = Path(log.name)
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=ENVIRONMENT | variables
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        print(self._log.read_text()[-2000:])  # pytest shows it after a failure
        self._log.unlink()

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.process.wait()

    def wait_for(self, pattern):
        def found():
            text = self._log.read_text()
            assert self.process.poll() is None, text
            return re.search(pattern, text)

        return wait_until(found)[0]


class Server(Daemon):
    def __init__(self, *flags, address="127.0.0.1:0", http="127.0.0.1:0", **variables):
        flags = ("--device=cpu", "--workers=1", *flags)
        listen = ("--listen", address, "--http-listen", http)
        super().__init__(BIN / "warpcalcd", *flags, *listen, **variables)
        line = self.wait_for(r"\bready\b.*\n")
        self.address, self.http = re.findall(r"127\.[\d.]+:\d+", line)

    def metrics(self, *prefixes):
        """From one scrape, the sum of the series that start with each prefix."""
        lines = get(f"http://{self.http}/metrics").splitlines()
        return [
            sum(float(line.split()[-1]) for line in lines if re.match(prefix, line))
            for prefix in prefixes
        ]

    def launches(self):
        return self.metrics("warpcalc_kernel_duration_seconds_count")[0]

    def answered(self):
        return self.metrics('warpcalc_requests_total{code="OK"')[0]
