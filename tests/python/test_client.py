"""The clients as objects: settings, threads, asyncio, cancellation and pickling."""

import asyncio
import copy
import inspect
import itertools
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import distributed
import grpc
import numpy as np
import pandas as pd
import pytest
import trustme
import warpcalc
from books import PUT, random_book
from servers import wait_until
from warpcalc._rpc import retry
from warpcalc._rpc.schema import SERVICE

ENDLESS = 10**13  # samples


def is_idle(server):
    before = server.launches()
    time.sleep(0.2)
    queued = server.metric("warpcalc_queued_work_seconds")
    return server.launches() == before and queued == 0


def assert_work_was_cancelled(server):
    wait_until(lambda: server.calls("pi", "CANCELLED") > 0)
    wait_until(lambda: is_idle(server))
    assert server.calls("pi") == 0


def test_info(client):
    info = client.info()
    assert (info.version, info.device, info.workers) == (warpcalc.__version__, "cpu", 2)
    assert info.limits["tree_steps"] == 65536


def test_the_default_server(monkeypatch):
    monkeypatch.delenv("WARPCALC_SERVER", raising=False)
    assert repr(warpcalc.Client()) == "Client('127.0.0.1:50051')"
    monkeypatch.setenv("WARPCALC_SERVER", "127.0.0.1:1, 127.0.0.1:2")
    assert repr(warpcalc.AsyncClient()) == "AsyncClient('127.0.0.1:1,127.0.0.1:2')"


@pytest.mark.parametrize(
    "settings",
    [
        {"server": []},
        {"server": "http://127.0.0.1:1"},
        {"token": "two words"},
        {"tls_ca": "no-such.pem"},
        {"tls_ca": __file__},
        {"token_file": __file__},
        {"parallel": 0},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        warpcalc.Client(**settings)
    assert [caught.value.field] == list(settings)


def test_mutual_tls_and_tokens(start, tmp_path, monkeypatch):
    authority, token = trustme.CA(), "a-token-that-is-long-enough"
    ca, own, theirs, tokens = (tmp_path / name for name in "abcd")
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("desk").private_key_and_cert_chain_pem.write_to_path(own)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        theirs
    )
    tokens.write_text(f"desk {token}\n")
    flags = [f"--tls-cert={theirs}", f"--tls-key={theirs}", f"--tls-client-ca={ca}"]
    address = start(*flags, f"--token-file={tokens}").address
    tls = {"tls_ca": ca, "tls_cert": own, "tls_key": own}

    with pytest.raises(warpcalc.Unauthenticated):
        warpcalc.Client(address, **tls, token="wrong").scan(np.ones(10**6))
    monkeypatch.setattr(retry, "CONNECT_SECONDS", 0.1)
    for lacking in ({}, {"tls": True}, {"tls_ca": ca}):
        with pytest.raises(warpcalc.Unavailable, match="cannot reach.*TLS"):
            warpcalc.Client(address, **lacking, token=token).info()

    monkeypatch.setenv("WARPCALC_TOKEN", token + "\n")
    assert warpcalc.Client(address, **tls).add(1, 2) == 3

    mine = tmp_path / "token"
    mine.write_text(token + "\n")
    sources = [{}, {"token": token}, {"token_file": mine}]
    clients = [warpcalc.Client(address, **tls, **source) for source in sources]
    clients.append(warpcalc.AsyncClient(address, **tls))
    assert [client.add(1, 2) for client in clients[:3]] == [3] * 3
    for client in clients:
        held = pickle.dumps(client.price) + repr(vars(client._fleet.settings)).encode()
        assert token.encode() not in held
        assert b"BEGIN" not in held
    of_variable, of_argument, of_file, _ = map(pickle.dumps, clients)
    assert pickle.loads(of_variable).add(1, 2) == 3

    monkeypatch.delenv("WARPCALC_TOKEN")
    assert pickle.loads(of_file).add(1, 2) == 3
    with pytest.raises(warpcalc.Unauthenticated):
        pickle.loads(of_argument).add(1, 2)
    whole = pickle.dumps(
        warpcalc.Client(address, **tls, token=token, pickle_secrets=True)
    )
    own.unlink()
    assert pickle.loads(whole).add(1, 2) == copy.deepcopy(clients[1]).add(1, 2) == 3
    lacking = pickle.loads(of_file)
    with pytest.raises(warpcalc.InvalidArgument, match="tls_cert"):
        lacking.add(1, 2)


def test_many_threads_share_a_client(client):
    def last(n):
        return client.scan(np.arange(n))[-1] + client.mul(n, n)

    counts = range(1, 300_000, 7001)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(last, counts)) == [
            n * (n - 1) // 2 + n * n for n in counts
        ]


def test_a_thread_may_outlast_the_main_one(environment):
    program = """
import threading, warpcalc
def late():
    threading.main_thread().join()
    print(warpcalc.Client().add(range(100_000), 1).sum())
threading.Thread(target=late).start()
"""
    output = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert int(output) == sum(range(100_001))


def test_the_blocking_client_works_inside_an_event_loop(client):
    async def cell():
        return client.price(**random_book(5000)).ok.all()

    assert asyncio.run(cell())


def test_both_clients_have_the_same_methods():
    def methods(kind):
        members = inspect.getmembers(kind, inspect.isfunction)
        return {name: method for name, method in members if not name.startswith("_")}

    blocking, awaitable = methods(warpcalc.Client), methods(warpcalc.AsyncClient)
    assert blocking.keys() == awaitable.keys()
    for name, method in awaitable.items():
        assert inspect.iscoroutinefunction(method)
        assert inspect.signature(method) == inspect.signature(blocking[name])


def test_asyncio_runs_every_workload_at_once(client, server):
    async def main(aio):
        async with aio:
            with pytest.raises(warpcalc.RowError):
                await aio.divmod(1, 0)
            return await asyncio.gather(
                aio.price(**PUT),
                aio.pi(1e6, seed=1),
                aio.scan([1, 2, 3]),
                *(aio.mul(n, n) for n in range(300)),
            )

    aio = pickle.loads(pickle.dumps(warpcalc.AsyncClient(server.address)))
    prices, pi, sums, *squares = asyncio.run(main(aio))
    assert prices.price == client.price(**PUT).price
    assert pi == client.pi(1e6, seed=1)
    assert sums.tolist() == [1, 3, 6]
    assert squares == [n * n for n in range(300)]
    assert aio.usage.devices == {"cpu"}


def test_cancelling_a_task_cancels_its_work(start, monkeypatch):
    monkeypatch.setattr("warpcalc._rpc.threads._MOST_OPERATIONS", 1)
    server, replied = start(), threading.Event()
    client = warpcalc.AsyncClient(server.address)

    async def main():
        task = asyncio.create_task(
            client.pi(ENDLESS, progress=lambda *_: replied.set())
        )
        await asyncio.to_thread(replied.wait)
        with pytest.raises(warpcalc.DeadlineExceeded, match="behind"):
            await client.info(timeout=0.05)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert_work_was_cancelled(server)
    assert asyncio.run(client.add(1, 2)) == 3


@pytest.mark.parametrize("run", [f"{ENDLESS}", "target_error=1e-5"])
def test_ctrl_c_cancels_the_work(start, environment, run):
    server = start()
    program = f"""
import signal, warpcalc
signal.signal(signal.SIGINT, signal.default_int_handler)
client = warpcalc.Client("{server.address}")
try:
    client.pi({run}, progress=lambda *_: print("working", flush=True))
except KeyboardInterrupt:
    input()  # the process and its connections live on, as a notebook's do
    print(client.add(1, 2))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", program], env=environment, **pipes
    ) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert_work_was_cancelled(server)
            assert child.communicate("\n")[0].endswith("3\n")
        finally:
            child.kill()


@pytest.mark.parametrize("kind", [warpcalc.Client, warpcalc.AsyncClient])
def test_ctrl_c_is_heard_when_another_thread_receives_it(start, kind):
    server, replies = start(), itertools.count(1)
    client, unheard = kind(server.address), []

    def interrupt(*_):
        count = next(replies)
        if count == 12:  # by now the main thread only waits
            signal.raise_signal(signal.SIGINT)
        elif count == 100:
            unheard.append(count)
            raise TimeoutError

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            outcome = client.pi(ENDLESS, progress=interrupt)
            if kind is warpcalc.AsyncClient:
                asyncio.run(outcome)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not unheard
    assert_work_was_cancelled(server)


def test_closing_cancels_the_work(start):
    server = start()
    client = warpcalc.Client(server.address)
    with pytest.raises(warpcalc.Error, match="closed"):
        client.pi(ENDLESS, progress=lambda *_: client.close())
    assert_work_was_cancelled(server)


@pytest.mark.parametrize("how", ["ctrl_c", "close", "task"])
def test_a_call_for_one_option_can_be_cancelled(how):
    """It has a way of its own through grpcio."""
    arrived, cancelled = threading.Event(), threading.Event()

    def hold(request, context):
        context.add_callback(cancelled.set)
        arrived.set()
        if how == "ctrl_c":
            signal.raise_signal(signal.SIGINT)
        elif how == "close":
            client.close()
        cancelled.wait(60)
        return b""

    async def cancel_a_task():
        aio = warpcalc.AsyncClient(address)
        task = asyncio.create_task(aio.price(**PUT))
        await asyncio.to_thread(arrived.wait)
        task.cancel()
        await task

    methods = {"Price": grpc.unary_unary_rpc_method_handler(hold)}
    handler = grpc.method_handlers_generic_handler(SERVICE.strip("/"), methods)
    holder = grpc.server(ThreadPoolExecutor(1), [handler])
    address = f"127.0.0.1:{holder.add_insecure_port('127.0.0.1:0')}"
    holder.start()
    client = warpcalc.Client(address)
    errors = {"ctrl_c": KeyboardInterrupt, "close": warpcalc.Error}
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(errors.get(how, asyncio.CancelledError)):
            asyncio.run(cancel_a_task()) if how == "task" else client.price(**PUT)
        assert cancelled.wait(30)
    finally:
        signal.signal(signal.SIGINT, before)
        holder.stop(None)


def test_the_clients_timeout_ends_the_work(start):
    server = start()
    with pytest.raises(warpcalc.DeadlineExceeded, match=server.address):
        warpcalc.Client(server.address, timeout=0.3).pi(ENDLESS)
    wait_until(lambda: is_idle(server))


def test_a_progress_bar(client, capsys):
    client.price(**random_book(5000), progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("kind", [warpcalc.Unavailable, warpcalc.InvalidArgument])
def test_errors_keep_their_facts_when_pickled(kind):
    error = pickle.loads(pickle.dumps(kind("text", field="f", limit=1, needed=2)))
    assert (str(error), error.field, error.limit, error.needed) == ("text", "f", 1, 2)


def test_dask_workers_use_a_pickled_client(client):
    book = pd.DataFrame(random_book(20_000))
    expected = client.price(book)
    parts = [book.iloc[first : first + 5000] for first in range(0, len(book), 5000)]
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as dask,
    ):
        results = dask.gather(dask.map(client.price, parts))
        with pytest.raises(warpcalc.RowError) as caught:
            dask.submit(client.modinv, [1, 2], 4).result()
    pd.testing.assert_frame_equal(pd.concat(results), expected)
    assert caught.value.row == 1
