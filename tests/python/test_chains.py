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


def test_without_its_banner_a_chain_needs_calls(client, read):
    chain, given = read("banner", title_lines=1), {"expiry": "35d", "volatility": 0.25}
    with pytest.raises(warpcalc.InvalidArgument, match="'STRIKE'.*`calls`"):
        client.price(chain, **MARKET, **given)
    expected = [worth(kind, k) for k in (100, 105) for kind in ("call", "put")]
    assert_allclose(
        client.price(chain, **MARKET, **given, calls="left")["price"], expected
    )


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


def test_one_time_of_day_is_refused_for_quotes_of_several_days(client):
    history = pd.read_csv(FILES / "history.csv").rename(columns={"DATE": "quote_date"})
    with pytest.raises(warpcalc.InvalidArgument, match="leave out as_of="):
        client.implied_vol(history, **MARKET | {"as_of": "2027-01-15 10:00"})


def test_hours_left_on_the_day(client, read):
    book, market = read("same_day"), {"style": "european", "rate": 0.04}
    prices = client.price(book, **market, as_of="2027-01-15 10:00")
    assert_allclose(prices["price"], [1.05093, 0.61361, 2.02436], atol=5e-6)
    with pytest.raises(warpcalc.InvalidArgument, match="a time in `as_of`"):
        client.price(book, **market, as_of="2027-01-15", expiry_time="16:00")


def test_hours_count_where_the_expiry_is_in_days(client):
    book = pd.DataFrame(
        {"type": "call", "strike": 100, "IV": 0.25, "DTE": [0, 2, None]}
    )
    market = MARKET | {"as_of": "2027-01-15 10:00"}
    with pytest.raises(warpcalc.InvalidArgument, match="expiry_time="):
        client.price(book, **market)
    expected = [black_scholes("call", 100, 100, 0.04, 0.25, h / 8760) for h in (6, 54)]
    prices = client.price(book, **market, expiry_time="16:00")
    assert_allclose(prices.price, [*expected, np.nan])
    assert client.price(book, **MARKET).price[0] == 0
    wild = client.price(
        book.assign(DTE=[-1, 2**62, np.inf]), **market, expiry_time="16:00"
    )
    assert set(wild.status) == {"invalid_expiry"}
    mixed = book.assign(DTE=[0, 2.25, 0.25])
    with pytest.raises(warpcalc.InvalidArgument, match="expiry_time="):
        client.price(mixed, **market)
    prices = client.price(mixed, **market, expiry_time="16:00")
    assert_allclose(prices.price, [*expected, expected[0]])
    with pytest.raises(warpcalc.InvalidArgument, match="a time in `as_of`"):
        client.price(book, **MARKET, expiry_time="16:00")


def test_times_beat_the_dates_beside_them(client):
    day = "2027-01-15"
    book = pd.DataFrame({"quote_date": [day], "quote_datetime": f"{day} 15:00Z"})
    book = book.assign(expiry=day, expiration_timestamp=1800046800, type="C", K=100)
    prices = client.price(book, **MARKET | {"as_of": None}, volatility=0.25)
    assert_allclose(prices.price, black_scholes("call", 100, 100, 0.04, 0.25, 6 / 8760))


def test_quote_dates_in_the_index(client):
    history = pd.read_csv(FILES / "history.csv", index_col="DATE")
    with pytest.raises(warpcalc.InvalidArgument, match="'DATE' may hold"):
        client.implied_vol(history, **MARKET)
    vols = client.implied_vol(history, **MARKET | {"as_of": history.index})
    assert_volatilities(vols, 3)
    assert_volatilities(
        client.implied_vol(history.rename_axis("quote_date"), **MARKET), 3
    )


def test_strikes_in_thousandths(client, read):
    chain = read("vendor_columns")
    with pytest.raises(warpcalc.InvalidArgument, match="scale={'strike': 0.001}"):
        client.price(chain, **MARKET)
    prices = client.price(chain, **MARKET, scale={"strike": 0.001})
    assert_allclose(prices["price"], [3.27694, 2.89411], atol=5e-6)
    assert_volatilities(client.implied_vol(chain, **MARKET, scale={"strike": 0.001}), 2)
    prices = client.price(chain, **MARKET, scale={"strike": 1})
    assert_allclose(prices["price"], [0, worth("put", 100_000)])


def test_premiums_in_the_underlying_and_volatilities_in_percent(client, read):
    chain = read("coin_premium")
    market = {"style": "E", "rate": 0, "as_of": "2027-01-15"}
    with pytest.raises(warpcalc.InvalidArgument, match="scale={'price': 'spot'}"):
        client.implied_vol(chain, **market)
    for as_of in ("2027-01-15", "2027-01-15T00:00Z"):
        given = market | {"as_of": as_of, "scale": {"price": "spot"}}
        assert_volatilities(client.implied_vol(chain, **given), 2, 0.6)
    with pytest.raises(warpcalc.InvalidArgument, match="scale={'volatility': 0.01}"):
        client.price(chain, **market)
    prices = client.price(chain, **market, scale={"volatility": 0.01})
    assert_allclose(np.divide(prices["price"], 60_000), chain["mark_price"], atol=5e-7)


def test_each_side_keeps_its_own_scaled_column(client):
    chain = pd.DataFrame({"Call IV": [25], "Strike": 100, "Put IV": 30})
    prices = client.price(chain, **MARKET, expiry="35d", scale={"volatility": 0.01})
    put = black_scholes("put", 100, 100, 0.04, 0.3, 35 / 365)
    assert_allclose(prices.price, [worth("call", 100), put])


@pytest.mark.parametrize(
    "scale", [0.001, {"price": 2}, {"type": 2}, {"strike": 0}, {"strike": "half"}]
)
def test_a_scale_is_never_passed_over(client, scale):
    with pytest.raises(warpcalc.InvalidArgument, match="scale: got"):
        client.price(**PUT, scale=scale)


@pytest.mark.parametrize("name", ["ce_pe", "symbol_only"])
def test_the_quotes_of_calls_are_never_read_as_those_of_puts(client, read, name):
    with pytest.raises(warpcalc.InvalidArgument, match="quotes as of calls"):
        client.implied_vol(read(name), **MARKET, type="put")


def test_one_column_of_quotes_is_not_taken_for_both_sides(client, read):
    chain = read("side_by_side", title_lines=1)
    with pytest.raises(warpcalc.InvalidArgument, match="type: got nothing"):
        client.implied_vol(chain, **MARKET, price=[6.4, 4.4, 3.3])


def test_type_overrides_a_column_that_means_something_else(client):
    book = pd.DataFrame({"type": ["option"], "ticker": "C", "strike": 100})
    book["price"] = worth("put", 100)
    assert_volatilities(client.implied_vol(book, **MARKET, expiry="35d", type="P"), 1)


@pytest.mark.parametrize("label", ["IV", "impliedVolatility"])
def test_implied_volatilities_feed_price(client, label):
    chain = pd.read_csv(FILES / "ce_pe.csv").assign(**{label: 0.9})
    prices = client.price(chain.join(client.implied_vol(chain, **MARKET)), **MARKET)
    assert_allclose(prices.price, chain["LAST PRICE"])


def test_a_column_that_the_caller_added_beats_the_vendors(client):
    book = pd.DataFrame([{"Strike": 80, "Volatility": 20, "Type": "x"} | PUT])
    assert client.price(book).price.item() == client.price(**PUT).price
    prices = client.price(book.drop(columns=["type", "Type"]), type="put")
    assert prices.price.item() == client.price(**PUT).price


def test_a_plain_name_beats_one_with_a_unit(client):
    book = pd.DataFrame([{"rate_pct": 7, "Spot (EUR)": 90, "strike.1": 80} | PUT])
    assert client.price(book).price.item() == client.price(**PUT).price


def test_a_quote_out_of_bounds_is_told_the_bound(client):
    put = {k: v for k, v in PUT.items() if k != "volatility"} | {"strike": 120}
    vols = client.implied_vol(**put | {"style": "E"}, price=[1, 25, 500], bounds=True)
    strike = 120 * np.exp(-0.05)
    assert_allclose(vols.bound, [strike - 100, np.nan, strike], atol=1e-3)


@pytest.mark.parametrize("read_csv", READERS.values())
def test_gaps_and_crossed_quotes_fail_alone(client, read_csv):
    text = b"Bid,Ask,Last,IV\n-,3,3,-\n3.2269,3.3269,3,25%\n3.5,3.4,3,\n"
    chain = read_csv(io.BytesIO(text))
    option = MARKET | {"type": "call", "strike": 100, "expiry": "35d"}
    vols = client.implied_vol(chain, **option)["implied_volatility"]
    assert_allclose(vols, [np.nan, 0.25, np.nan], atol=2e-5)
    prices = client.price(chain, **option)["price"]
    assert_allclose(prices, [np.nan, worth("call", 100), np.nan])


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
    for label in ("put_div_yield", "divy"):
        with pytest.raises(warpcalc.InvalidArgument, match=label):
            client.price(pd.DataFrame({label: [0.03]}), **PUT)
    with pytest.raises(warpcalc.InvalidArgument, match="'q' and 'Dvd Yld'"):
        client.price(pd.DataFrame({"q": [0.03], "Dvd Yld": 0.02}), **PUT)
