"""One table of failures, through which both the Python and the C++ client must behave alike.

The C++ client is the one inside the command line.
"""

import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
import warpcalc
from servers import BIN, Proxy, Server, detail, lost, wait_until

# It passes before the 80 s in which gRPC's defaults would notice a frozen server.
TIMEOUT = 70


class Python:
    """Each client gives its answer, or its error, as text."""

    def __init__(self, address, timeout=TIMEOUT):
        self._address, self._timeout = address, timeout

    def _ask(self, work):
        with warpcalc.Client(self._address, timeout=self._timeout) as client:
            try:
                return str(work(client))
            except warpcalc.Error as error:
                shown = re.findall(r"request id ([\w-]+)", str(error))
                assert not shown or error.request_id in shown
                return f"error: {error}"

    def product(self):
        return self._ask(lambda client: client.mul(6, 7))

    def pi(self):
        return self._ask(lambda client: client.pi(target_error=2e-4, seed=1).stop)


class Cpp(Python):
    def _ask(self, *words):
        flags = [f"--server={self._address}", f"--timeout={self._timeout}"]
        run = subprocess.run(
            [BIN / "warpcalc", *words, *flags],
            capture_output=True,
            text=True,
            check=False,
        )
        return f"error: {run.stderr}" if run.returncode else run.stdout.strip()

    def product(self):
        return self._ask("bigint", "mul", "6", "7")

    def pi(self):
        return self._ask("pi", "--target-error=2e-4", "--seed=1", "--json")


@dataclass
class Staged:
    """A proxy fails the first calls in these ways, and passes the rest to a real server."""

    faults: list
    calls: int
    outcome: str = "^42$"
    work: str = "product"

    def __call__(self, client, server, stack, folder):
        proxy = Proxy(server.address)
        stack.callback(proxy.stop)
        proxy.faults = list(self.faults)
        said = getattr(client(proxy.address), self.work)()
        assert re.search(self.outcome, said), said
        assert proxy.calls == self.calls
        assert len(set(proxy.ids)) == self.calls
        if said.startswith("error") and "by-proxy" not in said:
            assert f"[request id {proxy.ids[-1]}]" in said


def faulty_fleet(count, fault, stack, folder, *flags):
    """Real servers, each with the file that says how its device goes wrong."""
    files = {}
    for place in range(count):
        file = folder / str(place)
        server = Server(
            *flags,
            program="warpcalcd-faulty",
            env=os.environ | {"FAULT_FILE": str(file)},
        )
        stack.callback(server.stop)
        file.write_text(fault)
        files[server] = file
    return ",".join(server.address for server in files), files


@dataclass
class Signalled:
    """Of two real servers, the one that holds the call gets this signal."""

    how: int

    def __call__(self, client, server, stack, folder):
        flags = ["--drain-seconds=0", "--watchdog-seconds=600"]
        address, files = faulty_fleet(2, "stall", stack, folder, *flags)
        answer = stack.enter_context(ThreadPoolExecutor(1)).submit(
            client(address).product
        )
        [holder] = wait_until(
            lambda: [
                one
                for one in files
                if one.metric("warpcalc_request_memory_bytes", state="in_use")
            ]
        )
        [other] = set(files) - {holder}
        files[other].unlink()
        holder.signal(self.how)
        assert answer.result() == "42"
        assert wait_until(lambda: other.calls("bigint")) == 1


def poisoned(client, server, stack, folder):
    address, files = faulty_fleet(4, "lost", stack, folder)
    said = client(address).product()
    assert re.search(
        r"(?s)gave up after 3 devices failed.*a staged fault.*request id", said
    )
    wait_until(lambda: sum(one.has_ended() for one in files) >= 3)
    [survivor] = [one for one in files if not one.has_ended()]
    files[survivor].unlink()
    assert client(address).product() == "42"


def poisoned_among_bystanders(client, server, stack, folder):
    """Only a product breaks these devices, and it does so while runs of pi share them."""
    address, files = faulty_fleet(4, "lost bigint_mul", stack, folder)
    pool = stack.enter_context(ThreadPoolExecutor(4))
    bystanders = [pool.submit(client(address).pi) for _ in range(4)]
    wait_until(lambda: any(one.launches() for one in files))
    assert "gave up after 3 devices failed" in client(address).product()
    for bystander in bystanders:
        assert not bystander.result().startswith("error")
    wait_until(lambda: sum(one.has_ended() for one in files) == 3)


def beside_failing_devices(client, server, stack, folder):
    """A client may start with any server, so it calls until both have failed under it."""
    address, files = faulty_fleet(2, "lost", stack, folder)

    def both_have_failed():
        assert client(f"{address},{server.address}").product() == "42"
        return all(one.has_ended() for one in files)

    wait_until(both_have_failed)


def frozen_from_the_start(client, server, stack, folder):
    silent = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    address = f"127.0.0.1:{silent.getsockname()[1]}"
    assert client(f"{address},{server.address}").product() == "42"
    said = client(address).product()
    assert f"cannot reach {address}" in said and "request id" not in said


def busy_past_the_deadline(client, server, stack, folder):
    proxy = Proxy(server.address)
    stack.callback(proxy.stop)
    proxy.faults = [BUSY] * 1000
    assert re.search("^error.*time", client(proxy.address, timeout=2).product())


def goaway_in_mid_call(client, server, stack, folder):
    """The connection is retired several times over while its one call goes on."""
    aging = Server("--max-connection-seconds=0.05")
    stack.callback(aging.stop)
    assert "target" in client(aging.address).pi()
    assert wait_until(lambda: aging.calls("pi")) == 1


BUSY = (0, "UNAVAILABLE", "full", detail(field="open_calls", retry_delay_ms=1))
SHED = (0, "RESOURCE_EXHAUSTED", "Buffers full", [])
NO_BACKEND = (0, "UNAVAILABLE", "Received http2 header with status: 503", [])
GOAWAY = (0, "UNAVAILABLE", "Stream removed (GOAWAY received)", [])
OVERSIZED = (0, "RESOURCE_EXHAUSTED", "Received message larger than max", [])
NEVER_FITS = (0, "RESOURCE_EXHAUSTED", "never", detail(field="host_memory"))
RENAMED = (0, "INTERNAL", "broken", [("x-request-id", "by-proxy")])
GAVE_UP = "^error.*gave up after 3 devices failed"


def device_lost(after):
    facts = detail(reason="ERROR_REASON_DEVICE_LOST", retry_delay_ms=1)
    return (after, "UNAVAILABLE", "the device was lost", facts)


SCENARIOS = {
    "frozen": Signalled(signal.SIGSTOP),
    "frozen from the start": frozen_from_the_start,
    "busy": Staged([BUSY] * 22, 23),
    "busy past the deadline": busy_past_the_deadline,
    "shedding load": Staged([SHED] * 3, 4),
    "a proxy with no server yet": Staged([NO_BACKEND] * 2, 3),
    "killed": Signalled(signal.SIGKILL),
    "lost": Staged([lost(0), lost(1), lost(0)], 4),
    "cancelled": Staged([(0, "CANCELLED", "", []), (0, "CANCELLED", "", detail())], 3),
    "torn": Staged(
        [(0, "UNKNOWN", "Stream removed", []), (0, "INTERNAL", "RST_STREAM", [])], 3
    ),
    "torn by its deadline": Staged(
        [(0, "DEADLINE_EXCEEDED", "Stream removed (Deadline Exceeded)", [])],
        1,
        "^error.*timeout",
    ),
    "a garbled detail": Staged(
        [(0, "UNAVAILABLE", "", [("grpc-status-details-bin", b"\xff")])], 2
    ),
    "lost every time": Staged([lost(0), lost(1)] * 50, 20, "^error.*after 20 lost"),
    "poisoned": poisoned,
    "poisoned among bystanders": poisoned_among_bystanders,
    "poisoned after a reply": Staged([device_lost(1)] * 9, 3, GAVE_UP),
    "poisoned among refusals": Staged([BUSY, device_lost(0)] * 9, 6, GAVE_UP),
    "beside failing devices": beside_failing_devices,
    "beside a poisoned call": Staged([device_lost(0)] * 2, 3),
    "a long run beside poisoned calls": Staged([device_lost(1)] * 3, 4, "target", "pi"),
    "GOAWAY before the call": Staged([GOAWAY] * 3, 4),
    "GOAWAY in mid-call": goaway_in_mid_call,
    "shut down": Signalled(signal.SIGTERM),
    "oversized": Staged([OVERSIZED], 1, "^error.*larger than max"),
    "never fits": Staged([NEVER_FITS], 1, "^error.*never"),
    "malformed": Staged([(0, "INVALID_ARGUMENT", "bad", detail())], 1, "^error.*bad"),
    "broken": Staged([(0, "INTERNAL", "broken", [])], 1, "^error.*broken"),
    "given another id": Staged([RENAMED], 1, r"broken \[request id by-proxy\]"),
}


@pytest.fixture(scope="module")
def runs(request, server, tmp_path_factory):
    """The chosen scenarios run side by side, since they spend their time waiting."""

    def run(folder, name, client):
        with ExitStack() as stack:
            SCENARIOS[name](client, server, stack, folder)

    chosen = [one for one in request.session.items if one.module is request.module]
    with ThreadPoolExecutor(10) as pool:
        yield {
            one: pool.submit(run, tmp_path_factory.mktemp("run"), **one.callspec.params)
            for one in chosen
        }


@pytest.mark.parametrize("client", [Python, Cpp])
@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(runs, request, name, client):
    runs[request.node].result()
