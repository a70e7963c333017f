"""Three servers give one server's results, whichever of them is killed or restarted."""

import functools
import io
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np
import pytest
import warpcalc
from fleets import Proxied, RoundRobin
from numpy.testing import assert_allclose, assert_array_equal
from programs import DEPLOY, Failed, Server, cli, edited, load, run, wait_until
from warpcalc._rpc.schema import SERVICE, message

ROWS, SAMPLES, ITEMS = 200_000, 300_000_000, 12_000_000


class Work:
    """Each method takes an address, and returns numbers."""

    def __init__(self, folder):
        self._folder = folder
        random = np.random.default_rng(1)
        self._book = {
            "style": random.choice(["american", "european"], ROWS, p=[0.05, 0.95]),
            "type": random.choice(["call", "put"], ROWS),
            "spot": np.full(ROWS, 100),
            "strike": random.uniform(70, 130, ROWS),
            "rate": random.uniform(0.01, 0.06, ROWS),
            "dividend_yield": random.uniform(0.005, 0.04, ROWS),
            "volatility": random.uniform(0.1, 0.6, ROWS),
            "expiry_years": random.uniform(0.1, 2, ROWS),
        }
        rows = [self._book, *zip(*(c.tolist() for c in self._book.values()))]
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        (folder / "book.csv").write_text(text)
        self._items = random.normal(size=ITEMS)
        np.save(folder / "items.npy", self._items)

    def python_book(self, address):
        with warpcalc.Client(address) as client:
            return client.price(**self._book).price

    def python_pi(self, address):
        with warpcalc.Client(address) as client:
            result = client.pi(SAMPLES, seed=1)
        return [result.samples, result.hits, result.estimate]

    def python_scan(self, address):
        with warpcalc.Client(address) as client:
            return client.scan(self._items)

    def cli_book(self, address):
        text = cli(address, "price", self._folder / "book.csv")
        return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, usecols=8)

    def cli_pi(self, address):
        text = cli(address, "pi", "--samples", SAMPLES, "--seed=1", "--csv")
        return np.loadtxt(
            io.StringIO(text), delimiter=",", skiprows=1, usecols=[3, 4, 0]
        )

    def cli_scan(self, address):
        sums = self._folder / "sums.npy"
        cli(address, "scan", self._folder / "items.npy", "-o", sums)
        return np.load(sums)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return Work(tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="module")
def alone(work):
    """Gives a single server's results, and the number of calls that they took."""

    @functools.cache
    def alone(client, name):
        with Server() as server:
            return getattr(work, f"{client}_{name}")(server.address), server.answered()

    return alone


@pytest.fixture(params=[RoundRobin, Proxied], ids=["round_robin", "haproxy"])
def start_fleet(request, stack, tmp_path_factory):
    return lambda *flags: request.param(stack, tmp_path_factory.mktemp("f"), *flags)


def assert_same(name, results, expected):
    if name == "book":
        assert_allclose(results, expected, rtol=1e-12, equal_nan=False)
    else:
        assert_array_equal(results, expected)


def test_load_spreads(start_fleet):
    fleet = start_fleet()
    report = load(fleet.address, "--calls=900", "--seconds=120", "--concurrency=6")
    calls = [one.metrics("warpcalc_requests_total")[0] for one in fleet.servers]
    assert sum(calls) == report["ok"] == 900
    assert min(calls) >= 90


def test_a_proxy_drops_no_quick_reply_to_a_stream_of_one_request(stack, tmp_path):
    fleet = Proxied(stack, tmp_path)
    flags = "--mix=pi", "--size=1", "--calls=10000", "--seconds=120", "--concurrency=6"
    assert load(fleet.address, *flags)["ok"] == 10000


@pytest.mark.parametrize("client", ["python", "cli"])
def test_one_book_uses_every_server(start_fleet, work, alone, client):
    fleet = start_fleet()
    # Each connection starts its round at random, so a book of few chunks can miss one.
    for _ in range(12):
        before = [server.answered() for server in fleet.servers]
        prices = getattr(work, f"{client}_book")(fleet.address)
        assert_same("book", prices, alone(client, "book")[0])
        if all(one.answered() > calls for one, calls in zip(fleet.servers, before)):
            return
    pytest.fail("every book left a server idle")


def kill_a_working_server(fleet, job):
    """Returns its place and the calls that it had answered, or None if the job ends first."""
    before = [server.launches() for server in fleet.servers]
    for place, server in itertools.cycle(enumerate(fleet.servers)):
        answered, launches = server.answered(), server.launches()
        [held] = server.metrics('warpcalc_request_memory_bytes{state="in_use"}')
        if launches >= before[place] + 8 and held > 0:
            server.stop()
            return place, answered
        if job.done():
            return None


@pytest.mark.parametrize("name", ["book", "pi", "scan"])
@pytest.mark.parametrize("client", ["python", "cli"])
def test_sigkill_in_mid_work_changes_no_result(start_fleet, work, alone, client, name):
    expected, calls = alone(client, name)
    # On a busy machine the kill can fall between calls. That proves nothing, so it is repeated.
    for _ in range(8):
        fleet = start_fleet()
        with ThreadPoolExecutor() as pool:
            job = pool.submit(getattr(work, f"{client}_{name}"), fleet.address)
            killed = kill_a_working_server(fleet, job)
        assert_same(name, job.result(), expected)
        if killed:
            place, answered = killed
            del fleet.servers[place]
            # The job's calls add up only if the others answered all that it held.
            if answered + sum(one.answered() for one in fleet.servers) >= calls:
                return
    pytest.fail("no server was killed in mid-call")


@contextmanager
def repeating(*calls):
    """Each call repeats on a thread of its own. A failure is raised at the end."""
    stop = threading.Event()

    def repeat(call):
        call()
        while not stop.wait(0.01):
            call()

    with ThreadPoolExecutor(len(calls)) as pool:
        jobs = [pool.submit(repeat, call) for call in calls]
        try:
            yield
        finally:
            stop.set()
            for job in jobs:
                job.result()


def stock_pi(channel):
    """A checked call with nothing but gRPC behind it."""
    request = message("PiRequest", samples=1_000_000, seed=1).SerializeToString()
    reply = message("PiResponse")
    reply.ParseFromString(channel.unary_unary(SERVICE + "Pi")(request, timeout=120))
    assert reply.samples == 1_000_000


def test_a_rolling_restart_fails_no_call(start_fleet, stack):
    fleet = start_fleet("--max-connection-seconds=2", "--drain-seconds=60")
    client = stack.enter_context(warpcalc.Client(fleet.address))
    options = [("grpc.service_config", (DEPLOY / "service-config.json").read_text())]
    options += [("grpc.dns_min_time_between_resolutions_ms", 1000)]  # and not 30 s
    channel = stack.enter_context(grpc.insecure_channel(fleet.address, options))
    ones = np.ones(500_000, np.int64)

    def python_scan():
        assert_array_equal(client.scan(ones), ones.cumsum())

    def cli_product():
        assert cli(fleet.address, "bigint", "mul", 6, 7) == "42\n"

    def serves_all_three(server):
        names = ("scan", "bigint", "pi")
        series = 'warpcalc_requests_total{{code="OK",workload="{}"}}'
        return all(server.metrics(*map(series.format, names)))

    with repeating(python_scan, cli_product, lambda: stock_pi(channel)):
        for place in range(3):
            wait_until(lambda: all(map(serves_all_three, fleet.servers)))
            assert fleet.replace(place) == 0
        wait_until(lambda: all(map(serves_all_three, fleet.servers)))


def test_haproxy_can_drain_a_server_for_clients_that_never_retry(
    stack, tmp_path_factory
):
    fleet = Proxied(stack, tmp_path_factory.mktemp("f"))
    options = [("grpc.enable_retries", 0)]
    channel = stack.enter_context(grpc.insecure_channel(fleet.address, options))
    with repeating(*[lambda: stock_pi(channel)] * 3):
        for place in range(3):
            wait_until(lambda: all(server.launches() for server in fleet.servers))
            fleet.command(f"set server servers/gpu{place} state drain")
            wait_until(lambda place=place: fleet.row(place)["scur"] == "0")
            assert fleet.replace(place) == 0
            fleet.command(f"set server servers/gpu{place} state ready")
        assert wait_until(fleet.servers[2].launches)


def test_a_maximum_connection_age_brings_calls_to_a_new_server(stack):
    fleet = RoundRobin(stack, None, "--max-connection-seconds=1")
    client = stack.enter_context(warpcalc.Client(fleet.address))
    for _ in range(12):  # every connection has looked the name up
        client.add(1, 2)
    fourth = fleet.add()
    assert wait_until(lambda: client.add(1, 2) == 3 and fourth.launches())


def test_haproxy_checks_its_configuration(tmp_path):
    path = DEPLOY / "haproxy/haproxy.cfg"
    assert "WARNING" not in run("haproxy", "-c", "-f", path).stderr
    (tmp_path / "broken").write_text(edited(path.read_text(), "leastconn", "fewest"))
    with pytest.raises(Failed, match="balance"):
        run("haproxy", "-c", "-f", tmp_path / "broken")
