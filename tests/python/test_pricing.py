import math

import numpy as np
import pandas as pd
import pytest
import QuantLib as ql
import warpcalc
from books import PUT, random_book
from numpy.testing import assert_allclose, assert_array_equal

TODAY = ql.Date(4, 1, 2027)
GREEKS = ("delta", "gamma", "theta", "vega", "rho")


def quantlib(row, engine):
    ql.Settings.instance().evaluationDate = TODAY
    days = ql.Actual365Fixed()

    def curve(rate):
        return ql.YieldTermStructureHandle(ql.FlatForward(TODAY, rate, days))

    surface = ql.BlackConstantVol(TODAY, ql.NullCalendar(), row["volatility"], days)
    process = ql.BlackScholesMertonProcess(
        ql.QuoteHandle(ql.SimpleQuote(row["spot"])),
        curve(row.get("dividend_yield", 0.0)),
        curve(row["rate"]),
        ql.BlackVolTermStructureHandle(surface),
    )
    expiry = TODAY + round(row["expiry_years"] * 365)
    kind = ql.Option.Call if row["type"] == "call" else ql.Option.Put
    option = ql.VanillaOption(
        ql.PlainVanillaPayoff(kind, row["strike"]),
        ql.AmericanExercise(TODAY, expiry)
        if row["style"] == "american"
        else ql.EuropeanExercise(expiry),
    )
    option.setPricingEngine(engine(process))
    return option


def rows_of(book):
    return pd.DataFrame(book).to_dict("records")


def test_europeans_and_their_greeks_match_quantlib(client):
    book = random_book(50)
    prices = client.price(**book, greeks=True)
    options = [quantlib(row, ql.AnalyticEuropeanEngine) for row in rows_of(book)]
    assert_allclose(prices.price, [option.NPV() for option in options], atol=1e-10)
    for greek in GREEKS:
        expected = [getattr(option, greek)() for option in options]
        assert_allclose(getattr(prices, greek), expected, atol=1e-9)
    assert set(prices.method) == {"closed_form"}
    assert client.usage.devices == {"cpu"}
    assert client.usage.kernel_seconds > 0


def test_americans_match_quantlib(client):
    def engine(process):
        return ql.QdFpAmericanEngine(
            process, ql.QdFpAmericanEngine.highPrecisionScheme()
        )

    book = random_book(30, "american")
    expected = [quantlib(row, engine).NPV() for row in rows_of(book)]
    prices = client.price(**book)
    assert_allclose(prices.price, expected, atol=2e-5, rtol=0)
    assert prices.delta is None


def test_cash_dividends_match_quantlib(client):
    def engine(process):
        dividends = ql.DividendVector([TODAY + 73, TODAY + 219], [2.0, 3.0])
        return ql.FdBlackScholesVanillaEngine(process, dividends, 1000, 1000)

    prices = client.price(**PUT, dividends=[(0.2, 2), (0.6, 3)])
    assert prices.price == pytest.approx(quantlib(PUT, engine).NPV(), abs=3e-3)
    assert prices.method == "grid"


def test_trees(client):
    def engine(process):
        return ql.BinomialVanillaEngine(process, "lr", 101)

    european = PUT | {"style": "european"}
    lr = client.price(**european, method="lr", steps=101)
    assert lr.price == pytest.approx(quantlib(european, engine).NPV(), abs=1e-9)
    assert (lr.method, lr.steps) == ("lr", 101)
    assert client.price(**PUT, steps=50).method == "crr"
    assert client.price(**PUT, method="smooth").steps == 2048


def test_a_book_of_many_chunks_keeps_its_order(client):
    book = random_book(300_001)
    cdf = np.frompyfunc(lambda x: math.erfc(-x / math.sqrt(2)) / 2, 1, 1)
    sign, years = np.where(book["type"] == "call", 1, -1), book["expiry_years"]
    spot = book["spot"] * np.exp(-book["dividend_yield"] * years)
    strike = book["strike"] * np.exp(-book["rate"] * years)
    spread = book["volatility"] * np.sqrt(years)
    d1 = np.log(spot / strike) / spread + spread / 2
    expected = sign * (spot * cdf(sign * d1) - strike * cdf(sign * (d1 - spread)))
    prices = client.price(**book, greeks=True)
    assert_allclose(prices.price, expected.astype(float), atol=1e-10)
    assert prices.ok.all()


def test_a_server_with_little_memory_answers_a_chunk_in_parts(client, start):
    book = random_book(300_000)
    with warpcalc.Client(start("--host-memory=64MiB").address) as small:
        assert_array_equal(
            small.price(**book, greeks=True).rho, client.price(**book, greeks=True).rho
        )


def test_broadcasting(client):
    columns = PUT | {
        "style": "European",
        "type": np.array(["C", "put"]).reshape(2, 1, 1),
        "strike": np.linspace(80, 120, 70).reshape(70, 1),
        "expiry_years": np.linspace(0.1, 2, 90),
    }
    prices = client.price(**columns)
    flat = {k: np.broadcast_to(v, (2, 70, 90)).flatten() for k, v in columns.items()}
    assert prices.price.shape == prices.status.shape == (2, 70, 90)
    assert_array_equal(prices.price.ravel(), client.price(**flat).price)
    assert prices.to_frame().price.tolist() == prices.price.ravel().tolist()


@pytest.mark.parametrize(
    "lay_out",
    [
        lambda x: x.astype(">f8"),
        lambda x: x.astype(">i2"),
        lambda x: x.astype(np.float32),
        lambda x: x.astype(object),
        lambda x: np.repeat(x, 3, axis=1)[:, ::3],
        lambda x: x[::-1].copy()[::-1],
        np.asfortranarray,
        lambda x: x.tolist(),
    ],
)
def test_any_layout_gives_the_same_prices(client, lay_out):
    strikes = np.arange(1.0, 3001).reshape(50, 60)
    european = PUT | {"style": "european", "spot": 1500}
    assert_array_equal(
        client.price(**european | {"strike": lay_out(strikes)}).price,
        client.price(**european | {"strike": strikes}).price,
    )


def test_scalars_give_scalars_and_no_rows_give_none(client):
    one = client.price(**PUT)
    assert isinstance(one.price, float)
    assert one.status == "ok"
    assert one.ok
    assert client.price(**PUT | {"strike": np.empty((0, 3))}).price.shape == (0, 3)
    assert client.price(**PUT | {"strike": [], "type": []}).to_frame().empty


def test_failed_rows_have_nan_and_a_reason(client):
    spots = np.ma.array([100, -1, 100, 100], mask=[0, 0, 0, 1])
    bad = {"spot": spots, "volatility": [0.2, 0.2, 20, 0.2]}
    prices = client.price(**PUT | bad, greeks=True)
    reasons = ["ok", "invalid_spot", "volatility_too_high", "invalid_spot"]
    assert prices.status.tolist() == reasons
    assert_array_equal(np.isnan(prices.price), ~prices.ok)
    assert_array_equal(np.isnan(prices.vega), ~prices.ok)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"type": ["put", "straddle"]}, "type"),
        ({"type": ["put", None]}, "type"),
        ({"style": None}, "style"),
        ({"style": 1}, "style"),
        ({"spot": "100"}, "spot"),
        ({"spot": 1j}, "spot"),
        ({"spot": [[1, 2], [3]]}, "spot"),
        ({"expiry_years": np.timedelta64(30, "D")}, "expiry_years"),
        ({"method": "grid"}, "method"),
        ({"steps": 10**6}, "steps"),
        ({"steps": 2.5}, "steps"),
        ({"dividends": [0.5, 1]}, "dividends"),
        ({"dividends": "0.5;1"}, "dividends"),
        ({"dividends": pd.Series([[(0.5, 1)]])}, "dividends"),
        ({"dividends": {"a": []}}, "schedule"),
        ({"dividends": {"a": []}, "schedule": ["a", "b"]}, "schedule"),
        ({"spot": [1, 2], "strike": [1, 2, 3]}, None),
        ({"spot": pd.Series([1, 2]), "strike": pd.Series([1, 2], [1, 0])}, "strike"),
    ],
)
def test_bad_arguments_are_named(client, change, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.price(**PUT | change)
    assert caught.value.field == field


def test_each_row_may_have_its_own_dividends(client):
    schedules = {"a": [(0.25, 1), (0.75, 1)], "b": [], "c": np.array([[0.5, 4]])}
    alone = {k: client.price(**PUT, dividends=v).price for k, v in schedules.items()}
    assert len(set(alone.values())) == 3
    expected = [alone[key] for key in "cabac"]
    keyed = client.price(**PUT, dividends=schedules, schedule=list("cabac"))
    assert keyed.price.tolist() == expected
    texts = ["0.5:4", "0.25:1;0.75:1", None, "0.25:1; 0.75:1", "0.5:4"]
    assert client.price(**PUT, dividends=texts).price.tolist() == expected
    frame = pd.DataFrame({"dividends": texts})
    assert client.price(frame, **PUT).price.tolist() == expected


def test_long_schedules_are_cut_into_short_messages(client, proxy):
    past = np.column_stack([np.linspace(-9, -1, 256), np.ones(256)])
    schedules = dict.fromkeys(range(3000), past)
    european = PUT | {"style": "european"}
    with warpcalc.Client(proxy.address, parallel=1) as through:
        prices = through.price(**european, dividends=schedules, schedule=range(3000))
    assert set(prices.price) == {client.price(**european).price}
    assert proxy.longest_request < 4 << 20


def test_frames_keep_their_index(client):
    book = random_book(2000, "american")
    index = pd.MultiIndex.from_arrays([np.arange(2000) % 7, np.arange(2000) % 5])
    frame = pd.DataFrame(book, index).assign(desk="x", rate=99.0)
    frame = frame.rename(columns={"dividend_yield": " Dividend Yield"})
    frame = frame.astype({"type": "category", "spot": "Int64"})
    frame.iloc[3, frame.columns.get_loc("spot")] = pd.NA
    result = client.price(frame, rate=book["rate"], greeks=True)
    expected = client.price(**book).price
    expected[3] = np.nan
    assert result.index.equals(index)
    assert list(result) == ["price", *GREEKS, "status", "method"]
    assert_array_equal(result.price, expected)
    assert result.status[result.status != "ok"].tolist() == ["invalid_spot"]


def test_series_lend_their_index(client):
    strikes = pd.Series([90, 110], ["low", "high"])
    frame = client.price(**PUT | {"strike": strikes}).to_frame()
    assert frame.price["high"] == client.price(**PUT | {"strike": 110}).price


def test_implied_vol_inverts_price(client):
    frame = pd.DataFrame(random_book(1500, "american"), np.arange(1500)[::-1])
    frame = frame.join(client.price(frame, greeks=True)[["price", "vega"]])
    frame = frame[frame.vega > 1]
    result = client.implied_vol(frame)
    assert result.index.equals(frame.index)
    assert_allclose(result.implied_volatility, frame.volatility, atol=1e-5)


def test_quotes_out_of_bounds_have_no_volatility(client):
    option = {k: v for k, v in PUT.items() if k != "volatility"} | {"strike": 120}
    vols = client.implied_vol(**option, price=[1, 25, 500], dividends=[(0.5, 1)])
    assert vols.status.tolist() == ["below_lower_bound", "ok", "above_upper_bound"]
    assert np.isnan(vols.implied_volatility).tolist() == [True, False, True]


LONE = {
    "style": "american",
    "type": "put",
    "spot": 100,
    "strike": np.float64(105),
    "rate": 0.05,
    "expiry_years": 0.5,
}


@pytest.mark.parametrize(
    ("method", "more"),
    [
        ("price", {"volatility": 0.2}),
        (
            "price",
            {"volatility": 0.2, "dividend_yield": 0.01, "strike": 200, "greeks": True},
        ),
        ("price", {"volatility": 0.2, "steps": 50}),
        ("price", {"volatility": -1, "exercise_now": True}),
        ("price", {"volatility": 20, "model": "bachelier", "style": "e"}),
        ("implied_vol", {"price": 8}),
        ("implied_vol", {"price": 1, "model": "black76"}),
    ],
)
def test_one_plain_option_needs_no_book_and_gets_the_same(
    client, monkeypatch, method, more
):
    call, arguments = getattr(client, method), LONE | more
    expected = call(**arguments | {"spot": np.array(100)})
    monkeypatch.setattr("warpcalc._methods.pricing.books_of", None)
    done = []
    result = call(**arguments, progress=lambda *counts: done.append(counts))
    assert (repr(result), done) == (repr(expected), [(1, 1)])
    for name in ("status", "ok", "method", "exercise_now"):
        assert repr(getattr(result, name, None)) == repr(getattr(expected, name, None))
    assert result.to_frame().equals(expected.to_frame())


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"spot": True}, "spot"),
        ({"spot": 10**400}, "spot"),
        ({"rate": None}, "rate"),
        ({"type": "straddle"}, "type"),
        ({"variance": 0.04}, "variance"),
        ({"expiry": "30d"}, "expiry"),
    ],
)
def test_one_option_is_checked_like_a_book(client, wrong, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        client.price(**LONE | wrong, volatility=0.2)
    assert caught.value.field == field
