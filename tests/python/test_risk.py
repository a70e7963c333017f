"""What a revaluation means: its values, its sums and its failures."""

import math

import numpy as np
import pandas as pd
import pytest
import QuantLib as ql
import warpcalc
from books import PUT, black_scholes, random_book, random_moves, random_positions
from numpy.testing import assert_allclose, assert_array_equal
from test_pricing import GREEKS, TODAY, quantlib, rows_of
from warpcalc import Scenarios

HELD = PUT | {"quantity": 1}
SHOCKS = pd.DataFrame(
    {
        "spot_return": [0, -0.25, 0.15, -0.03, 0.4],
        "vol_shift": [0, 0.1, -0.05, 0.02, 0],
        "rate_shift": [0, -0.005, 0.02, 0, 0],
        "days": [0, 1, 0, 45, 10],
    }
)


def shocked(book, spot_return=0, vol_shift=0, rate_shift=0, days=0):
    """The arguments of `price` in a scenario."""
    rate = book["rate"]
    if isinstance(rate, warpcalc.Curve):
        rate = warpcalc.Curve(rate.years, rate.rates + rate_shift)
    else:
        rate = rate + rate_shift
    book = book | {
        "spot": np.maximum(book["spot"] * (1 + spot_return), 0),
        "volatility": np.maximum(book["volatility"] + vol_shift, 0),
        "rate": rate,
        "expiry_years": np.maximum(book["expiry_years"] - days / 365, 0),
    }
    if "dividends" in book:
        book["dividends"] = [(t - days / 365, cash) for t, cash in book["dividends"]]
    return book


def values(client, option, **shocks):
    """One option's value in each scenario."""
    risk = client.risk(option | {"quantity": 1}, Scenarios(shocks, percent=False))
    assert risk.status.tolist() == ["ok"]
    return risk.value[0] + risk.pnl[0]


@pytest.mark.parametrize(
    ("rows", "style", "more", "bound"),
    [
        (3000, "european", {}, 1e-10),
        (1000, "american", {}, 1e-5),
        (60, "american", {"dividends": [(0.1, 1.0), (0.6, 1.5)]}, 5e-4),
        (60, "american", {"rate": warpcalc.Curve([0.5, 2], [0.05, 0.035])}, 5e-4),
    ],
)
def test_shocked_values_are_the_prices_of_shocked_rows(
    client, rows, style, more, bound
):
    book = random_book(rows, style) | more
    own = client.risk(book | {"quantity": 1}, SHOCKS, each=True).positions
    for place, shocks in enumerate(SHOCKS.to_dict("records")):
        errors = (
            own.value
            + own.pnl[:, place]
            - client.price(**shocked(book, **shocks)).price
        )
        assert (np.abs(errors) <= bound * book["strike"] / 100).all(), shocks


def test_a_small_book_matches_quantlib(client):
    def value(row, days):
        def engine(process):
            if row["style"] == "european":
                return ql.AnalyticEuropeanEngine(process)
            if row["underlying"] == "PLAIN":
                scheme = ql.QdFpAmericanEngine.highPrecisionScheme()
                return ql.QdFpAmericanEngine(process, scheme)
            dates = [TODAY + day - days for day in (20, 111) if day > days]
            cash = ql.DividendVector(dates, [1.5] * len(dates))
            return ql.FdBlackScholesVanillaEngine(process, cash, 800, 800)

        return 100 * row["quantity"] * quantlib(row, engine).NPV()

    book = {
        "style": ["european", "american", "american", "american", "american"],
        "type": ["call", "put", "call", "put", "call"],
        "underlying": ["PLAIN", "PLAIN", "PLAIN", "PAYS", "PAYS"],
        "quantity": [3, -2, 5, -1, 2],
        "spot": 100,
        "strike": [95, 105, 110, 100, 90],
        "rate": 0.04,
        "dividend_yield": [0.01, 0.01, 0.05, 0, 0],
        "volatility": [0.2, 0.3, 0.25, 0.3, 0.22],
        "expiry_years": np.array([90, 180, 365, 150, 150]) / 365,
    }
    cash = {"PLAIN": [], "PAYS": [(20 / 365, 1.5), (111 / 365, 1.5)]}
    risk = client.risk(book, SHOCKS, "underlying", multiplier=100, dividends=cash)
    worth = np.array(
        [
            [value(shocked(row, **shocks), shocks["days"]) for row in rows_of(book)]
            for shocks in SHOCKS.to_dict("records")
        ]
    ).T
    # Per unit of the underlying, the bounds are those of the tests of `price`.
    for place, (rows, error) in enumerate(
        [(worth[:3], 1000 * 2e-5), (worth[3:], 300 * 3e-3)]
    ):
        expected = rows.sum(axis=0)
        assert_allclose(risk.value[place], expected[0], atol=error, rtol=0)
        assert_allclose(risk.pnl[place], expected - expected[0], atol=error, rtol=0)


def test_groups_add_up_their_positions_values_and_greeks(client):
    book = random_positions(500) | {"spot": np.linspace(80, 120, 500)}
    multiplier = np.tile([100, 10], 250)
    risk = client.risk(book, SHOCKS, by="desk", multiplier=multiplier)
    options = {name: book[name] for name in random_book(1)}
    prices = client.price(**options, greeks=True)
    figures = {name: getattr(prices, name) for name in GREEKS} | {
        "value": prices.price,
        "cash_delta": prices.delta * book["spot"],
        "gamma_1pct": prices.gamma * book["spot"] ** 2 / 100,
        "vega_point": prices.vega / 100,
        "theta_day": prices.theta / 365,
    }
    weighted = pd.DataFrame(figures).mul(book["quantity"] * multiplier, axis=0)
    expected = weighted.groupby(book["desk"], sort=False).sum()
    assert risk.groups == expected.index.tolist()
    assert_allclose(risk.summary()[expected.columns], expected, rtol=1e-9)
    assert_allclose(risk.total.summary()[expected.columns], [expected.sum()], rtol=1e-9)
    assert risk.positions is None
    assert client.risk(book, SHOCKS, greeks=False).vega_point is None


@pytest.mark.parametrize("each", [False, True])
def test_each_underlying_gets_its_own_moves(client, each):
    book, days = random_positions(3000), 1500
    returns, shifts = random_moves(days, 0.2), random_moves(days, 0.05)
    shifts = dict(zip(shifts, reversed(shifts.values()), strict=True))
    history = Scenarios.history(returns, shifts, days=2)
    risk = client.risk(book, history, by="desk", each=each)
    options = {name: book[name] for name in random_book(1)}
    today = client.price(**options).price
    for day in (0, 700, days - 1):
        moves = (
            [one[name][day] for name in book["underlying"]] for one in (returns, shifts)
        )
        then = client.price(**shocked(options, *map(np.array, moves), days=2)).price
        pnl = pd.Series(book["quantity"] * (then - today))
        sums = pnl.groupby(book["desk"], sort=False).sum()
        assert_allclose(risk.pnl[:, day], sums, rtol=1e-9)
        if each:
            assert_allclose(risk.positions.pnl[:, day], pnl, atol=1e-9)


@pytest.mark.parametrize("style", ["european", "american"])
def test_an_option_that_expires_is_worth_its_payoff_at_the_shocked_spot(client, style):
    put = PUT | {"style": style, "expiry_years": 5 / 365}
    worth = values(client, put, spot_return=[-0.1, -0.1, 0.1], days=[5, 30, 30])
    assert_allclose(worth, [10, 10, 0], atol=1e-9)


def test_a_dividend_that_goes_ex_is_gone_and_leaves_the_spot_as_shocked(client):
    call = PUT | {"style": "european", "type": "call", "dividends": [(10 / 365, 5)]}
    before, on, after = values(client, call, days=[9, 10, 11])

    def without(days):
        return black_scholes("call", 100, 100, 0.05, 0.2, 1 - days / 365)

    assert_allclose([on, after], [without(10), without(11)], atol=5e-4)
    assert before < without(9) - 2


def test_the_spot_and_the_volatility_stop_at_zero(client):
    european = PUT | {"style": "european", "strike": 110}
    discounted = 110 * math.exp(-0.05)
    assert_allclose(values(client, PUT, spot_return=[-1, -1.5]), 100)
    assert_allclose(values(client, european, spot_return=[-1, -1.5]), discounted)
    assert_allclose(values(client, european, vol_shift=[-0.2, -3]), discounted - 100)
    assert_allclose(
        values(client, PUT | {"type": "stock"}, spot_return=-2), 0, atol=1e-12
    )


def test_a_failed_position_leaves_no_total_looking_complete(client):
    book = pd.DataFrame(HELD | {"desk": list("abbcb")}, index=list("vwxyz"))
    book["volatility"] = [0.2, 0.2, np.nan, 0.2, 0.2]
    book["quantity"] = [1, 1, 1, 1, None]
    risk = client.risk(book, Scenarios.tims(), by="desk", each=True)
    status = "row 2 (labelled x): invalid_volatility, and 1 more"
    assert risk.status.tolist() == ["ok", status, "ok"]
    assert risk.ok.tolist() == [True, False, True]
    assert risk.failures == [
        (2, None, "invalid_volatility"),
        (4, None, "invalid_quantity"),
    ]
    figures = risk.summary().drop(columns="status")
    assert figures.loc["b"].isna().all()
    assert figures.loc[["a", "c"]].notna().all(axis=None)
    assert risk.total.summary().drop(columns="status").isna().all(axis=None)
    assert risk.total.status.tolist() == risk.group("b").status.tolist() == [status]
    assert risk.group("c").ok.all()
    assert risk.positions.ok.tolist() == [True, True, False, True, False]


def test_a_failure_in_one_scenario_is_named_and_spares_the_others(client):
    table = {"scenario": ["calm", "wild", "down"], "vol_shift": [0, 0.9, -0.1]}
    book = HELD | {"style": "european", "volatility": [0.2, 9.5]}
    risk = client.risk(book, table)
    assert risk.status.tolist() == ["row 1 in scenario wild: volatility_too_high"]
    assert np.isnan(risk.pnl[0]).tolist() == [False, True, False]
    assert risk.value[0] > 0
    measures = [risk.worst_pnl, risk.value_at_risk(0.9), risk.expected_shortfall(0.9)]
    assert np.isnan(measures).all()
    assert risk.worst_scenario.tolist() == [None]


def test_failures_keep_their_rows_when_positions_are_sent_in_another_order(client):
    book = random_positions(70_000)
    bad = [3, 40_000, 69_999]
    book["strike"][bad] = -1
    risk = client.risk(book, Scenarios.history(random_moves(2, 0.1)), by="desk")
    assert [failure.row for failure in risk.failures] == bad
    assert_array_equal(~risk.ok, np.isin(risk.groups, book["desk"][bad]))
    assert_array_equal(np.isnan(risk.value), ~risk.ok)


def test_a_book_may_be_empty_or_have_no_scenarios(client):
    empty = client.risk(pd.DataFrame([HELD])[:0], Scenarios.span())
    assert empty.value.tolist() == empty.worst_pnl.tolist() == [0]
    assert len(client.risk(pd.DataFrame([HELD])[:0], SHOCKS, by="type").summary()) == 0
    today = client.risk(HELD)
    assert today.summary().loc["total", "value"] == pytest.approx(
        client.price(**PUT).price
    )
    with pytest.raises(warpcalc.InvalidArgument, match="scenarios: got none"):
        today.value_at_risk()


@pytest.mark.parametrize(
    "make",
    [
        lambda count: Scenarios.history(np.zeros(count)),
        lambda count: Scenarios({"days": np.zeros(count)}),
        lambda count: Scenarios.grid(np.zeros(count), np.zeros(count)),
    ],
)
def test_too_many_scenarios_are_refused(client, make):
    limit = client.info().limits["scenarios"]
    with pytest.raises(warpcalc.InvalidArgument, match="scenarios") as caught:
        make(limit + 1)
    assert caught.value.limit == limit


def test_results_that_cannot_fit_in_memory_are_refused(client):
    rows = np.arange(5_000_000)
    book = {"type": "stock", "spot": 1, "quantity": rows}
    scenarios = Scenarios.history(np.zeros(100_000))
    with pytest.raises(warpcalc.ResourceExhausted, match="leave out each=True"):
        client.risk(book, scenarios, each=True)
    with pytest.raises(warpcalc.ResourceExhausted, match="fewer groups"):
        client.risk(book, scenarios, by=rows)
