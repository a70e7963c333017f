"""`simulate`."""

import asyncio
import json
import math
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import warpcalc
from books import black_scholes
from servers import BIN, ROOT, lost, wait_until

CASES = json.loads((ROOT / "tests/cases/contracts.json").read_text())
CALL = {"type": "call", "spot": 100, "strike": 95, "rate": 0.04}
CALL |= {"volatility": 0.25, "expiry_years": 1}
ASIAN = CALL | {"product": "asian_arithmetic", "paths": 1024}
MATRIX = [[1, 0.1, 0.5], [0.1, 1, 0.7], [0.5, 0.7, 1]]
WORST = CALL | {"product": "worst_of", "paths": 1024}
WORST |= {"volatility": [0.2, 0.3, 0.4], "correlation": MATRIX}


def frame_of(rows):
    return pd.DataFrame([CASES["row"] | row for row in rows])


def simulate(client, rows):
    return client.simulate(frame_of(rows), as_of=CASES["as_of"], paths=1024)


@pytest.mark.parametrize(
    ("name", "model"), [("exotics", "black-scholes"), ("heston", "heston")]
)
def test_the_reference_files_are_read_as_they_are(client, name, model):
    path = ROOT.parent / f"shared/data/pricing/{name}.csv"
    if not path.exists():
        pytest.skip(f"there is no {path}")
    book = pd.read_csv(path)
    found = client.simulate(book, model=model, paths=8192)
    bias = ["bias"] * (model == "heston")
    assert list(found) == [
        "price",
        "standard_error",
        *bias,
        "method",
        "paths",
        "status",
    ]
    margin = 5 * found.standard_error + book.tolerance + 1e-6
    margin += 0.02 * book.reference * (book["style"] == "bermudan")
    assert ((found.price - book.reference).abs() <= margin).all()


def test_columns_broadcast_and_agree_with_the_formula(client):
    strikes, types = [90, 100, 110], [["call"], ["put"]]
    terms = CALL | {"strike": strikes, "type": types}
    found = client.simulate(**terms, always_simulate=True, greeks=True, paths=65536)
    exact = [
        [black_scholes(**CALL | {"strike": k, "type": t}) for k in strikes]
        for (t,) in types
    ]
    assert (np.abs(found.price - exact) < 5 * found.standard_error + 1e-4).all()
    assert (found.method == "simulation").all()
    assert (found.paths == 65536).all()
    assert found.bias is None
    formulas = client.price(**terms, style="european", greeks=True)
    for name in ("delta", "gamma", "theta", "vega", "rho"):
        np.testing.assert_allclose(
            getattr(found, name), getattr(formulas, name), rtol=0.03
        )
        assert getattr(found, f"{name}_standard_error").shape == (2, 3)


def test_a_geometric_average_on_given_dates_is_lognormal(client):
    years = np.array([0.2, 0.4, 1])
    variance = 0.25**2 * np.minimum.outer(years, years).mean()
    forward = 100 * math.exp((0.04 - 0.25**2 / 2) * years.mean() + variance / 2)
    exact = black_scholes("call", forward, 95, 0.04, math.sqrt(variance), 1, 0.04)
    days = ["2027-03-15", "2027-05-27", "2028-01-01"]
    forms = [years, [0.2, 0.4, 1], days, pd.to_datetime(days), np.array(days, "M8[D]")]
    for dates in [*forms, "0.2;0.4;1"]:
        found = client.simulate(
            **CALL, product="asian_geometric", dates=dates, as_of="2027-01-01"
        )
        assert found.price == pytest.approx(exact)
        assert (found.method, found.paths, found.status) == ("closed_form", 0, "ok")


def test_each_row_may_have_its_own_dates(client):
    each = [
        client.simulate(**ASIAN, dates=x).price for x in (2, 12, [0.2, 0.4], [0.4, 0.6])
    ]
    assert len(set(each)) == 4
    assert client.simulate(**ASIAN, dates=[2, 12]).price.tolist() == each[:2]
    assert (
        client.simulate(**ASIAN, dates=[[0.2, 0.4], [0.4, 0.6]]).price.tolist()
        == each[2:]
    )
    assert (
        client.simulate(**ASIAN, dates=[2, "12", (0.2, 0.4), "0.4;0.6"]).price.tolist()
        == each
    )
    dated = {"dates": "2027-05-27;2027-08-08", "as_of": ["2027-03-15", "2027-01-01"]}
    assert client.simulate(**ASIAN, **dated).price.tolist() == each[2:]


def test_assets_lie_along_the_last_axis(client):
    text = {"volatility": "0.2;0.3;0.4", "correlation": "0.1;0.5;0.7"}
    one = client.simulate(**WORST | text).price
    assert one > 0
    labelled = pd.DataFrame(MATRIX, list("abc"), list("abc"))
    for correlation in (MATRIX, np.array(MATRIX), labelled, [0.1, 0.5, 0.7]):
        assert client.simulate(**WORST | {"correlation": correlation}).price == one
    lower = client.simulate(**WORST | {"spot": [90, 100, 100]}).price
    assert lower < one
    both = client.simulate(**WORST | {"spot": [[100] * 3, [90, 100, 100]]})
    assert both.price.tolist() == [one, lower]
    doubled = WORST | {"spot": 50, "scale": {"spot": 2}}
    assert client.simulate(**doubled).price == one
    mixed = {"product": ["vanilla", "worst_of"], "volatility": [0.25, [0.2, 0.3, 0.4]]}
    found = client.simulate(**WORST | mixed).price
    assert found.tolist() == [pytest.approx(black_scholes(**CALL)), one]


def test_series_may_be_labelled_by_asset(client):
    names = list("abc")
    terms = WORST | {"spot": [90, 100, 110]}
    series = {name: pd.Series(terms[name], names) for name in ("spot", "volatility")}
    series["correlation"] = pd.DataFrame(MATRIX, names, names)
    assert client.simulate(**terms | series).price == client.simulate(**terms).price
    with pytest.raises(warpcalc.InvalidArgument, match="another index"):
        client.simulate(**terms | series | {"spot": series["spot"][::-1]})


def test_dates_may_have_a_zone_or_be_none(client):
    zoned = pd.to_datetime(["2027-03-15", "2027-05-27"]).tz_localize("Asia/Tokyo")
    found = client.simulate(**ASIAN, dates=zoned, as_of="2026-12-31T15:00Z")
    assert found.price == client.simulate(**ASIAN, dates=[0.2, 0.4]).price
    lookback = CALL | {"product": "lookback_fixed"}
    assert (
        client.simulate(**lookback, dates=[]).price == client.simulate(**lookback).price
    )


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_may_have_lists_in_its_cells(client, kind):
    cells = {"volatility": [[0.25], [0.2, 0.3, 0.4]], "product": [None, "worst_of"]}
    book = kind(cells | {"correlation": [None, [0.1, 0.5, 0.7]]})
    terms = {k: v for k, v in CALL.items() if k != "volatility"}
    found = client.simulate(book, **terms, paths=1024)
    assert type(found) is type(book)
    expected = [black_scholes(**CALL), client.simulate(**WORST).price]
    np.testing.assert_allclose(np.array(found["price"]), expected, rtol=1e-12)


def test_each_way_of_writing_a_contract_gives_the_command_lines_bits(client, server):
    rows = [row for group in CASES["alike"] for row in group]
    command = [BIN / "warpcalc", "--server", server.address, "--json", "simulate", "-"]
    command += ["--as-of", CASES["as_of"], "--paths", "1024"]
    text = frame_of(rows).to_csv(index=False)
    printed = json.loads(subprocess.check_output(command, input=text, text=True))
    assert simulate(client, rows).price.tolist() == [row["price"] for row in printed]


def test_a_bad_row_fails_alone(client):
    too_many = {"product": "asian_geometric", "dates": np.linspace(0.1, 1, 5000)}
    rows, statuses, _ = zip(*CASES["failing"], strict=True)
    found = simulate(client, [*rows, too_many, {}])
    assert found.status.tolist() == [*statuses, "invalid_dates", "ok"]
    assert found.price.isna().tolist() == [True] * (len(rows) + 1) + [False]


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"product": "cliquet"}, "product"),
        ({"barrier": 120}, "product"),
        ({"dates": 12}, "product"),
        ({"strike": None}, "strike"),
        ({"paths": 0}, "paths"),
        ({"target_error": 0}, "target_error"),
        ({"model": "black76"}, "model"),
        ({"product": "one_touch", "dates": ["2027-03-15"]}, "as_of"),
    ],
)
def test_unfit_arguments_are_named(client, arguments, field):
    with pytest.raises(warpcalc.InvalidArgument) as raised:
        client.simulate(**CALL | arguments)
    assert raised.value.field == field


def test_a_row_that_misses_its_target_keeps_its_figures(client):
    met = client.simulate(**ASIAN | {"paths": None}, dates=4, target_error=0.01)
    assert met.ok
    assert 0 < met.standard_error <= 0.01
    missed = client.simulate(**ASIAN, dates=4, target_error=1e-9)
    assert (missed.status, missed.ok, missed.paths) == ("target_not_met", False, 1024)
    assert missed.price == pytest.approx(met.price, abs=0.1)


def test_only_the_seed_changes_the_bits(client, server, start, proxy):
    """Each geometric Asian has a formula, but counts as enough work for a chunk."""
    terms = ASIAN | {"paths": 16384, "strike": np.arange(90, 98)[:, None]}
    alone = client.simulate(**terms, dates=2).price[:, 0].tolist()
    assert client.simulate(**terms, dates=2, seed=1).price[:, 0].tolist() != alone
    terms |= {"product": ["asian_arithmetic", "asian_geometric"], "dates": [2, 4096]}
    other, seen = start(), []
    proxy.faults.append(lost(after=1))
    with warpcalc.Client([proxy.address, other.address]) as two:
        shared = two.simulate(**terms, progress=lambda *pair: seen.append(pair))
    assert shared.price[:, 0].tolist() == alone
    assert proxy.calls > 0
    assert other.calls("simulate") > 0
    assert seen[-1] == (1600, 1600)


def test_rows_share_their_baskets_and_dates(proxy):
    rows = 1000
    book = pd.DataFrame({"dates": ["0.25;0.5;0.75;1", "0.5;1"] * (rows // 2)})
    with warpcalc.Client(proxy.address) as client:
        found = client.simulate(
            book, **WORST | {"spot": [[100] * 3] * rows, "paths": 64}
        )
    assert found.price.nunique() == 1
    assert proxy.longest_request < 16 * rows


def test_a_long_row_reports_progress_and_can_be_cancelled(server):
    async def run():
        loop, moved = asyncio.get_running_loop(), asyncio.Queue()

        def report(*pair):
            loop.call_soon_threadsafe(moved.put_nowait, pair)

        async with warpcalc.AsyncClient(server.address) as client:
            long = ASIAN | {"paths": 2**23, "dates": 50, "progress": report}
            task = asyncio.create_task(client.simulate(**long))
            first = await moved.get()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            return first

    before = server.calls("simulate", "CANCELLED")
    done, total = asyncio.run(run())
    assert 0 < done < total == 100
    wait_until(lambda: server.calls("simulate", "CANCELLED") > before)


def test_no_rows(client):
    assert client.simulate(**WORST | {"strike": []}).price.shape == (0,)
    assert len(client.simulate(frame_of([{"product": "basket"}])[:0])) == 0


def test_info_has_the_limits_that_rows_are_held_to(client):
    limits = client.info().limits
    assert (limits["assets"], limits["dates"]) == (16, 4096)
    assert limits["paths"] > limits["exercise_dates"] > 0
