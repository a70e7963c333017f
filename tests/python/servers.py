"""Real servers on loopback, and a proxy that makes their calls fail on command."""

import os
import re
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from signal import SIGKILL

import grpc
from warpcalc._rpc.schema import message

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("WARPCALC_BIN", ROOT / "build/bin"))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


class Server:
    def __init__(
        self, *flags, program="warpcalcd", env=None, address="127.0.0.1:0", umask=-1
    ):
        self._flags, self._program, self._env = flags, program, env
        self.address, self._umask = address, umask
        self.start()

    def start(self):
        """Starts it, again at the same address if it has run before."""
        # On two cores a pi run has as many replies as on any other machine.
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        command = ["taskset", "--cpu-list", cores, BIN / self._program]
        command += ["--device=cpu", "--workers=2", *self._flags]
        command += ["--listen", self.address, "--http-listen", "127.0.0.1:0"]
        with tempfile.NamedTemporaryFile() as log:
            self._process = subprocess.Popen(
                command, stderr=log, env=self._env, umask=self._umask
            )

            def ready():
                text = Path(log.name).read_text()
                assert self._process.poll() is None, text
                return re.search("ready:.*\n", text)

            line = wait_until(ready)[0]
        *grpc_address, self._http = re.findall(r"127\.0\.0\.1:\d+", line)
        self.address = grpc_address[0] if grpc_address else self.address

    def signal(self, how):
        self._process.send_signal(how)

    def has_ended(self):
        return self._process.poll() is not None

    def stop(self, how=SIGKILL):
        self.signal(how)
        self._process.wait()

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self._http}/metrics") as page:
            lines = page.read().decode().splitlines()
        return sum(
            float(line.rpartition(" ")[2])
            for line in lines
            if re.match(rf"{name}\b", line)
            and all(f'{label}="{value}"' in line for label, value in labels.items())
        )

    def calls(self, workload, code="OK"):
        return self.metric("warpcalc_requests_total", workload=workload, code=code)

    def launches(self):
        return self.metric("warpcalc_kernel_duration_seconds_count")


def detail(**fields):
    status = message("ErrorStatus")
    status.details.add().Pack(message("ErrorDetail", **fields))
    return [("grpc-status-details-bin", status.SerializeToString())]


def lost(after):
    return (after, "UNAVAILABLE", "Socket closed", [])


class Proxy(grpc.GenericRpcHandler):
    """Passes calls on. Each takes a (replies, code, text, trailers) from `faults`, if
    there is one, and fails so after that many replies."""

    def __init__(self, target):
        self.faults = []
        self.calls = 0
        self.ids = []
        self.longest_request = 0
        self._channel = grpc.insecure_channel(target)
        self._server = grpc.server(ThreadPoolExecutor(16), [self])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def stop(self):
        self._server.stop(None).wait()
        self._channel.close()

    def service(self, details):
        def forward(requests, context):
            self.calls += 1
            self.ids.append(dict(context.invocation_metadata()).get("x-request-id"))
            try:
                left, code, text, trailers = self.faults.pop(0)
            except IndexError:
                left = -1
            if left != 0:
                call = self._channel.stream_stream(details.method)(self._read(requests))
                context.add_callback(call.cancel)
                for reply in call:
                    yield reply
                    if (left := left - 1) == 0:
                        break
            if left >= 0:
                context.set_trailing_metadata(trailers)
                context.abort(grpc.StatusCode[code], text)

        return grpc.stream_stream_rpc_method_handler(forward)

    def _read(self, requests):
        try:
            for request in requests:
                self.longest_request = max(self.longest_request, len(request))
                yield request
        except grpc.RpcError:
            return
