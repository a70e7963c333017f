"""Chunks, retries, progress and cancellation. test_fleet.py has servers that die."""

import asyncio
import threading

import numpy as np
import pytest
import warpcalc
from books import PUT, random_moves, random_positions
from numpy.testing import assert_allclose
from servers import lost, wait_until
from warpcalc import Scenarios
from warpcalc._methods.risk import RiskKeywords
from warpcalc._risk.positions import Positions
from warpcalc._risk.scenarios import shocks_of
from warpcalc._rpc.schema import parsed
from warpcalc._workloads.risk_chunks import Requests

BOOK = random_positions(150_000)
HISTORY = Scenarios.history(random_moves(6, 0.1), random_moves(6, 0.02))


def bits(risk):
    return [
        getattr(risk, name).tobytes() for name in ("value", "pnl", "vega", "cash_gamma")
    ]


def batches(book, scenarios, by=None):
    given = dict.fromkeys(RiskKeywords.__annotations__)
    positions = Positions(book, given, by, with_underlyings=True)
    requests = Requests(positions, shocks_of(scenarios), greeks=True, each=False)
    for chunk in requests.chunks():
        for rows, data in requests.of(chunk):
            assert len(data) < 2.5 * 2**20
            assert len(rows) <= min(32_768, 2**22 / len(scenarios))
            yield rows, parsed("RiskStreamRequest", data).batch


def test_the_bits_depend_on_neither_the_calls_in_flight_nor_the_servers(client, start):
    expected = bits(client.risk(BOOK, HISTORY, "desk"))
    small, other = start("--host-memory=512MiB"), start()
    for addresses, parallel in [([small], 1), ([other], 3), ([small, other], 16)]:
        servers = [server.address for server in addresses]
        with warpcalc.Client(servers, parallel=parallel) as fleet:
            assert bits(fleet.risk(BOOK, HISTORY, "desk")) == expected


def test_a_retry_counts_nothing_twice(client, proxy):
    expected, seen = bits(client.risk(BOOK, HISTORY, "desk")), []
    proxy.faults = [lost(1), lost(0), lost(2), lost(1)]
    with warpcalc.Client(proxy.address) as flaky:
        risk = flaky.risk(BOOK, HISTORY, "desk", progress=lambda *now: seen.append(now))
    assert not proxy.faults
    assert bits(risk) == expected
    assert seen == sorted(set(seen))
    assert len(seen) > 4
    assert seen[-1] == (150_000, 150_000)


def test_a_fold_keeps_its_order_and_stays_near_a_slow_item():
    started, taken, ahead = [], [], threading.Event()

    def work(item):
        started.append(item)
        assert item < len(taken) + 6
        if item == 5:
            ahead.set()
        if item == 0:
            ahead.wait()
        return item

    with warpcalc.Client(parallel=3)._operation() as operation:
        operation.fold(work, range(50), taken.append)
    assert taken == sorted(started) == list(range(50))


def test_a_failure_ends_the_work_that_waits_behind_it():
    ahead = threading.Event()

    def work(item):
        if item == 5:
            ahead.set()
        if item == 0:
            ahead.wait()
            raise KeyError(item)

    with warpcalc.Client(parallel=3)._operation() as operation, pytest.raises(KeyError):
        operation.fold(work, range(50), print)


def test_a_chunk_carries_only_the_shocks_of_its_own_underlyings():
    underlying = np.random.default_rng(1).integers(0, 200, 2000)
    returns = {name: np.full(10_000, name / 1000) for name in range(200)}
    book = PUT | {"quantity": np.arange(2000), "underlying": underlying}
    sent = list(batches(book, Scenarios.history(returns, days=1)))
    assert len(sent) < 15
    assert sorted(np.concatenate([rows for rows, _ in sent])) == list(range(2000))
    for rows, batch in sent:
        assert batch.quantity == rows.tolist()
        firsts = np.array(batch.scenarios.spot_return[::10_000])
        assert len(firsts) == len(set(underlying[rows]))
        assert_allclose(firsts[batch.underlying or 0] * 1000, underlying[rows])
        assert (len(batch.scenarios.days), len(batch.scenarios.vol_shift)) == (
            10_000,
            0,
        )


def test_many_groups_are_brought_together_to_keep_replies_short():
    book = PUT | {"quantity": 1, "account": np.arange(40_000) % 4000}
    sent = list(batches(book, Scenarios.history(np.zeros(1000)), "account"))
    assert sum(len(set(batch.group)) for _, batch in sent) < 4000 + len(sent)


def test_long_schedules_split_a_chunk_without_losing_a_position(client):
    cash = {key: [(2 + day, 0.01) for day in range(100)] for key in range(1500)}
    book = random_positions(1500) | {"expiry_years": 1}
    plain = client.risk(book, HISTORY, "desk")
    book |= {"dividends": cash, "schedule": np.arange(1500)}
    assert len(list(batches(book, HISTORY))) > 1
    assert_allclose(client.risk(book, HISTORY, "desk").pnl, plain.pnl, rtol=1e-9)


def test_asyncio_gives_the_same_and_cancels_its_work(client, start):
    server = start()
    endless = Scenarios.history(0, np.linspace(0, 0.1, 10_000))
    americans = random_positions(100_000, "american")

    async def main():
        async with warpcalc.AsyncClient(server.address) as aio:
            risk = await aio.risk(BOOK, HISTORY, by="desk")
            done, idle = server.calls("risk"), server.launches()
            task = asyncio.create_task(aio.risk(americans, endless))
            await asyncio.to_thread(wait_until, lambda: server.launches() > idle)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            await asyncio.to_thread(
                wait_until, lambda: server.calls("risk", "CANCELLED")
            )
            assert server.calls("risk") == done
            return risk

    assert bits(asyncio.run(main())) == bits(client.risk(BOOK, HISTORY, "desk"))
