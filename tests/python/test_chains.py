"""Option chains as exchanges and vendors export them, read into frames."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest
import warpcalc
from books import PUT, black_scholes
from numpy.testing import assert_allclose
from servers import ROOT

FILES = ROOT / "tests/cases/files"
MARKET = {"style": "european", "rate": 0.04, "spot": 100, "as_of": "2027-01-15"}
READERS = {"pandas": pd.read_csv, "polars": pl.read_csv, "arrow": pyarrow.csv.read_csv}


@pytest.fixture(params=READERS)
def read(request):
    def read(name, title_lines=0):
        lines = (FILES / f"{name}.csv").read_bytes().splitlines(keepends=True)
        return READERS[request.param](io.BytesIO(b"".join(lines[title_lines:])))

    return read


def worth(kind, strike):
    return black_scholes(kind, 100, strike, 0.04, 0.25, 35 / 365)


def assert_volatilities(vols, count, expected=0.25):
    assert_allclose(vols["implied_volatility"], [expected] * count, atol=2e-5)


@pytest.mark.parametrize(("name", "rows"), [("ce_pe", 2), ("symbol_only", 4)])
def test_quotes_give_their_volatility(client, read, name, rows):
    assert_volatilities(client.implied_vol(read(name), **MARKET), rows)


def test_long_names(client, read):
    prices = client.price(read("long_names"), style="E")
    assert_allclose(prices["price"], black_scholes("call", 100, 100, 0.04, 0.25, 0.5))
    assert_allclose(client.price(read("yield_header"))["price"], 6.9729, atol=5e-5)


def test_calls_and_puts_side_by_side(client, read):
    chain = read("side_by_side", title_lines=1)
    assert_volatilities(client.implied_vol(chain, **MARKET), 6)
    assert_volatilities(client.implied_vol(chain, **MARKET, type="P"), 3)
    prices = client.price(chain, **MARKET)
    expected = [worth(kind, k) for k in (95, 98, 100) for kind in ("call", "put")]
    assert_allclose(prices["price"], expected)
    assert np.asarray(prices["type"]).tolist() == ["call", "put"] * 3


@pytest.mark.parametrize(
    ("labels", "given"),
    [
        (["P_LAST", "Strike", "C_LAST"], {}),
        (["Put Last", "Strike", "Last (Call)"], {}),
        ([("PUTS", "LTP"), ("PUTS", "STRIKE"), ("CALLS", "LTP")], {}),
        ([("PUTS", "Close"), ("", "STRIKE"), ("CALLS", "LTP")], {}),
        ([("", "LTP"), ("", "STRIKE"), ("CALLS", "LTP")], {}),
        (["LTP", "STRIKE", "LTP"], {"calls": "right"}),
    ],
)
def test_ways_to_mark_the_sides(client, labels, given):
    rows = [
        [worth("put", strike), strike, worth("call", strike)] for strike in (95, 105)
    ]
    chain = pd.DataFrame(rows, ["low", "high"], pd.Index(labels))
    vols = client.implied_vol(chain, **MARKET, expiry="35d", **given)
    assert_volatilities(vols, 4)
    assert vols.index.tolist() == ["low", "low", "high", "high"]


def test_a_banner_alone_makes_two_sides(client):
    labels = [("CALLS", "OI"), ("", "STRIKE"), ("PUTS", "OI")]
    chain = pd.DataFrame([[10, 100, 20]], columns=pd.Index(labels))
    prices = client.price(chain, **MARKET, expiry="35d", volatility=0.25)
    assert_allclose(prices.price, [worth("call", 100), worth("put", 100)])


@pytest.mark.parametrize("kind", [None, "put"])
def test_unmarked_sides_are_never_guessed(client, kind):
    chain = pd.DataFrame([[3.3, 100, 2.9]], columns=["LTP", "STRIKE", "LTP.1"])
    with pytest.raises(warpcalc.InvalidArgument, match="calls: .*left"):
        client.implied_vol(chain, **MARKET, expiry="35d", type=kind)


def test_each_row_has_its_own_quote_date(client, read):
    history, market = read("history"), {"style": "european", "rate": 0.04}
    for as_of in (None, "2027-01-15"):
        with pytest.raises(warpcalc.InvalidArgument, match="as_of: the column 'DATE'"):
            client.implied_vol(history, **market, as_of=as_of)
    assert_volatilities(client.implied_vol(history, **market, as_of=history["DATE"]), 3)
    vols = client.implied_vol(history, **market, as_of="2027-01-15", ignore="DATE")
    assert_allclose(vols["implied_volatility"], [0.25, 0.187, 0.099], atol=5e-4)


def test_a_plainly_named_quote_date_is_used(client):
    history = pd.read_csv(FILES / "history.csv").rename(columns={"DATE": "quote_date"})
    for as_of in (None, "2027-01-15"):
        assert_volatilities(client.implied_vol(history, **MARKET | {"as_of": as_of}), 3)
    with pytest.raises(warpcalc.InvalidArgument, match="'quote_date' has other days"):
        client.implied_vol(history, **MARKET | {"as_of": "2027-01-01"})


def test_strikes_in_thousandths(client, read):
    chain = read("vendor_columns")
    with pytest.raises(
        warpcalc.InvalidArgument, match=r"book\['strike_price'\] / 1000"
    ):
        client.price(chain, **MARKET)
    prices = client.price(
        chain, **MARKET, strike=np.asarray(chain["strike_price"]) / 1000
    )
    assert_allclose(prices["price"], [3.27694, 2.89411], atol=5e-6)


def test_premiums_in_the_underlying_and_volatilities_in_percent(client):
    chain, market = pd.read_csv(FILES / "coin_premium.csv"), {"style": "E", "rate": 0}
    with pytest.raises(warpcalc.InvalidArgument, match=r"book\['mark_price'\] \* spot"):
        client.implied_vol(chain, **market, as_of="2027-01-15")
    with pytest.raises(warpcalc.InvalidArgument, match=r"book\['mark_iv'\] / 100"):
        client.price(chain, **market, as_of="2027-01-15")
    quotes = chain.mark_price * chain.underlying_price
    for as_of in ("2027-01-15", "2027-01-15T00:00Z"):
        vols = client.implied_vol(chain, **market, price=quotes, as_of=as_of)
        assert_volatilities(vols, 2, 0.6)


def test_implied_volatilities_feed_price(client):
    chain = pd.read_csv(FILES / "ce_pe.csv").assign(IV=0.9)
    prices = client.price(chain.join(client.implied_vol(chain, **MARKET)), **MARKET)
    assert_allclose(prices.price, chain["LAST PRICE"])


def test_a_quote_out_of_bounds_is_told_the_bound(client):
    put = {k: v for k, v in PUT.items() if k != "volatility"} | {"strike": 120}
    vols = client.implied_vol(**put | {"style": "E"}, price=[1, 25, 500], bounds=True)
    strike = 120 * np.exp(-0.05)
    assert_allclose(vols.bound, [strike - 100, np.nan, strike], atol=1e-3)


def test_gaps_and_crossed_quotes_fail_alone(client):
    quotes = {"Bid": ["-", "3.2269", "3.5"], "Ask": [3, 3.3269, 3.4], "Last": 3}
    option = {"type": "call", "strike": 100, "expiry": "35d"}
    vols = client.implied_vol(pd.DataFrame(quotes), **MARKET, **option)
    assert vols.status.tolist() == ["invalid_price", "ok", "invalid_price"]


def test_yield_and_cash_are_both_used(client):
    expected = client.price(**PUT, dividend_yield=0.03, dividends=[(0.5, 2)]).price
    for labels in (["div_yield", "dividends"], ["dividend_yield", "cash_dividends"]):
        book = pd.DataFrame([[0.03, "0.5:2"]], columns=labels)
        assert client.price(book, **PUT).price.item() == expected


def test_an_argument_settles_only_the_columns_that_it_replaces(client):
    book = pd.DataFrame({"q": [0.03], "Implied Yield": 0.02, "Borrow": 0.1})
    expected = client.price(**PUT, dividend_yield=0.1).price
    assert (
        client.price(book, **PUT, dividend_yield=book.Borrow).price.item() == expected
    )
    with pytest.raises(warpcalc.InvalidArgument, match="Borrow"):
        client.price(book, **PUT, dividend_yield=0)
    with pytest.raises(warpcalc.InvalidArgument, match="Dividend Amount"):
        client.price(pd.DataFrame({"Dividend Amount": [1]}), **PUT, dividend_yield=0)
    with pytest.raises(warpcalc.InvalidArgument, match="'q' and 'Dvd Yld'"):
        client.price(pd.DataFrame({"q": [0.03], "Dvd Yld": 0.02}), **PUT)
