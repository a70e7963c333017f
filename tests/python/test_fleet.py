"""Several servers, and servers that are missing, killed or restarted."""

import signal
import threading
import time

import numpy as np
import pytest
import warpcalc
from books import random_book
from numpy.testing import assert_array_equal
from servers import wait_until
from warpcalc._rpc import retry

BOOK = random_book(600_000)
ITEMS = np.random.default_rng(1).normal(size=8_000_000)
POSITIONS = BOOK | {"quantity": ITEMS[:600_000], "desk": np.arange(600_000) % 7}
BASES = [3**k for k in range(1, 2000)]

# Each returns what must be identical, whichever servers computed it.
WORK = {
    "price": lambda client, **o: client.price(**BOOK, **o).price,
    "risk": lambda client, **o: (
        client.risk(POSITIONS, warpcalc.Scenarios.grid([-0.1, 0.1]), "desk", **o).pnl
    ),
    "pi": lambda client, **o: repr(client.pi(3e8, seed=1, **o)),
    "scan": lambda client, **o: client.scan(ITEMS, **o),
    "bigint": lambda client, **o: client.modexp(BASES, 2**200 + 1, 2**2048 - 1, **o),
}


@pytest.fixture(autouse=True)
def short_ranges(monkeypatch):
    monkeypatch.setattr("warpcalc._workloads.pi._FEWEST_SAMPLES", 10**6)


def once(action):
    """A progress function that acts at the first reply, with most of the work to come."""
    pending = [action]
    return lambda done, total: pending and done < total and pending.pop()()


@pytest.mark.parametrize("join", [list, ",".join, lambda all: "ipv4:" + ",".join(all)])
def test_load_spreads(start, join):
    """It takes some 30 calls, since gRPC may pass a server over in the first ten."""
    servers = [start() for _ in range(3)]
    with warpcalc.Client(join(server.address for server in servers)) as client:
        assert client.price(**random_book(2_000_000)).ok.all()
    assert all(server.calls("price") > 0 for server in servers)


@pytest.mark.parametrize("workload", WORK)
@pytest.mark.parametrize("prefix", ["", "ipv4:"])
def test_killing_one_of_three_changes_no_result(client, start, workload, prefix):
    servers = [start() for _ in range(3)]
    idle = {server: server.launches() for server in servers}

    def kill():
        victim = max(servers, key=lambda server: server.launches() - idle[server])
        servers.remove(victim)
        victim.stop()

    with warpcalc.Client(prefix + ",".join(one.address for one in servers)) as fleet:
        results = WORK[workload](fleet, progress=once(kill))
    assert len(servers) == 2
    assert sum(server.calls(workload) for server in servers) > 0
    assert_array_equal(results, WORK[workload](client))


@pytest.mark.parametrize(
    ("workload", "how"),
    [
        *((name, signal.SIGKILL) for name in WORK),
        ("scan", signal.SIGTERM),
        ("pi", signal.SIGTERM),
    ],
)
def test_a_lone_server_may_restart(client, start, workload, how):
    server = start("--drain-seconds=0")
    restart = threading.Timer(0.3, server.start)

    def stop():
        server.stop(how)
        restart.start()

    with warpcalc.Client(server.address, parallel=4) as lone:
        results = WORK[workload](lone, progress=once(stop))
    restart.join()
    assert server.calls(workload) > 0
    assert_array_equal(results, WORK[workload](client))


def test_a_server_lost_before_its_first_reply_counts_as_lost(start, monkeypatch):
    monkeypatch.setattr(retry, "RETURN_SECONDS", 0.5)
    server = start()
    idle = server.launches()

    def kill():
        wait_until(lambda: server.launches() > idle)
        server.stop()

    threading.Thread(target=kill).start()
    with pytest.raises(warpcalc.Unavailable, match=f"lost {server.address}"):
        warpcalc.Client(server.address).price(
            **random_book(64, "american"), steps=65536
        )


def test_unreachable_servers_are_named_with_advice(refusing, silent):
    with pytest.raises(warpcalc.Unavailable, match="is warpcalcd running") as caught:
        warpcalc.Client([refusing, silent]).price(**BOOK, timeout=15)
    assert f"cannot reach {refusing}, {silent}" in str(caught.value)
    assert isinstance(caught.value, ConnectionError)


def test_a_client_that_gave_up_works_once_the_server_is_back(start):
    server = start()
    with warpcalc.Client(server.address) as client:
        assert client.add(1, 2) == 3
        server.stop()
        time.sleep(0.2)
        with pytest.raises(warpcalc.Unavailable, match="cannot reach"):
            client.add(1, 2)
        server.start()
        assert client.add(3, 4) == 7


def test_one_live_server_among_dead_ones_is_enough(server, refusing):
    with warpcalc.Client([refusing, server.address]) as client:
        assert client.price(**BOOK).ok.all()
        assert client.scan([1, 2]).tolist() == [1, 3]
