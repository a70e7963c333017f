"""The cases of names and values that the command line's tests run too."""

import io
import json

import pandas as pd
import pytest
import warpcalc
from books import PUT, black_scholes
from servers import ROOT

CASES = json.loads((ROOT / "tests/cases/names.json").read_text())
OPTION = {
    "type": "put",
    "spot": 100,
    "strike": 105,
    "rate": 0.04,
    "volatility": 0.25,
    "expiry_years": 73 / 365,
    "dividend_yield": 0.02,
}
ROW = OPTION | {"style": "european"}
PRICE = black_scholes(**OPTION)
# For each field that ROW lacks: its cell, the fields that it replaces, and other cells.
INSTEAD = {
    "expiry_days": (73, ["expiry_years"], {}),
    "expiry": ("2027-03-29", ["expiry_years"], {"as_of": "2027-01-15"}),
    "as_of": ("2027-01-15", ["expiry_years"], {"expiry": "2027-03-29"}),
    "symbol": (
        "ACME270329P00105000",
        ["type", "strike", "expiry_years"],
        {"as_of": "2027-01-15"},
    ),
    "price": (PRICE, ["volatility"], {}),
    "bid": (PRICE - 1, ["volatility"], {"ask": PRICE + 1}),
    "ask": (PRICE + 1, ["volatility"], {"bid": PRICE - 1}),
}


def pairs(name):
    return [(key, item) for key, items in CASES[name].items() for item in items]


def without(*fields):
    return {name: cell for name, cell in ROW.items() if name not in fields}


def price(client, row, **arguments):
    return client.price(pd.DataFrame([row]), **arguments).price.item()


def volatility(client, row):
    return client.implied_vol(pd.DataFrame([row])).implied_volatility.item()


@pytest.mark.parametrize(("field", "header"), pairs("headers"))
def test_headers(client, field, header):
    if field == "dividends":
        expected = client.price(**ROW, dividends=[(0.1, 2)]).price
        assert price(client, ROW | {header: "0.1:2"}) == expected > PRICE
        return
    cell, replaced, more = INSTEAD.get(field) or (ROW[field], [field], {})
    row = without(*replaced) | more | {header: cell}
    if field in ("price", "bid", "ask"):
        assert volatility(client, row) == pytest.approx(0.25)
    else:
        assert price(client, row) == pytest.approx(PRICE)


@pytest.mark.parametrize(("field", "header"), pairs("percent_headers"))
def test_percent_headers(client, field, header):
    for cell in (100 * ROW[field], f"{100 * ROW[field]}%"):
        assert price(client, without(field) | {header: cell}) == pytest.approx(PRICE)


@pytest.mark.parametrize("header", CASES["stopping_headers"])
def test_stopping_headers(client, header):
    for row in (ROW, without("dividend_yield")):
        with pytest.raises(warpcalc.InvalidArgument, match="ignore=") as caught:
            price(client, row | {header: 0.5})
        assert header in str(caught.value)
    assert price(client, ROW | {header: 0.5}, ignore=header) == pytest.approx(PRICE)


@pytest.mark.parametrize("header", CASES["other_headers"])
def test_other_headers(client, header):
    assert price(client, ROW | {header: 0.5}) == pytest.approx(PRICE)


@pytest.mark.parametrize("case", CASES["quotes"])
def test_quotes(client, case):
    cells = dict.fromkeys(case["columns"], PRICE + 3)
    if "middle" in case:
        cells |= zip(case["middle"], (PRICE - 1, PRICE + 1), strict=True)
    else:
        cells[case["price"]] = PRICE
    assert volatility(client, without("volatility") | cells) == pytest.approx(0.25)


@pytest.mark.parametrize("field", CASES["values"])
def test_values(client, field):
    for meaning, cells in CASES["values"][field].items():
        expected = client.price(**PUT | {field: meaning}).price
        assert set(client.price(**PUT | {field: cells}).price) == {expected}
        frame = pd.DataFrame(PUT | {field: cells})
        assert set(client.price(frame).price) == {expected}


@pytest.mark.parametrize(("field", "cell"), pairs("bad_values"))
def test_bad_values(client, field, cell):
    with pytest.raises(warpcalc.InvalidArgument, match=f"{field}: got '{cell}'"):
        price(client, ROW | {field: cell})


@pytest.mark.parametrize("case", CASES["symbols"])
def test_symbols(client, case):
    years = (pd.Timestamp(case["expiry"]) - pd.Timestamp("2027-01-15")).days / 365
    named = {"type": case["type"], "strike": case["strike"], "expiry_years": years}
    row = without(*named) | {"symbol": case["symbol"]}
    expected = black_scholes(**OPTION | named)
    assert price(client, row, as_of="2027-01-15") == pytest.approx(expected)


@pytest.mark.parametrize("symbol", CASES["bad_symbols"])
def test_bad_symbols(client, symbol):
    with pytest.raises(warpcalc.InvalidArgument, match=symbol):
        price(client, without("type") | {"symbol": symbol})


@pytest.mark.parametrize("case", CASES["times"])
def test_times(client, case):
    given = {name: case[name] for name in case.keys() - {"hours", "ex_date"}}
    years = case["hours"] and case["hours"] / 8760
    if "ex_date" in case:
        expected = ROW | {"dividends": [(years, 2)]}
        given |= ROW | {"dividends": f"{case['ex_date']}:2"}
    else:
        expected = ROW | {"strike": 100, "expiry_years": years}
        given |= without("expiry_years") | {"strike": 100}
    if years is None:
        with pytest.raises(warpcalc.InvalidArgument, match="as_of"):
            client.price(**given)
    else:
        assert client.price(**given).price == client.price(**expected).price


@pytest.mark.parametrize(("text", "order"), CASES["dates"].items())
def test_dates(client, text, order):
    row = without("expiry_years") | {"expiry": text, "as_of": "2027-01-15"}
    if order is not None:
        with pytest.raises(warpcalc.InvalidArgument, match="date_order"):
            price(client, row)
    expected = black_scholes(**OPTION | {"expiry_years": 48 / 365})
    assert price(client, row, date_order=order) == pytest.approx(expected)


@pytest.mark.parametrize("header", CASES["date_headers"])
def test_date_headers(client, header):
    def prices(cells):
        book = pd.DataFrame(without("expiry_years") | {header: cells})
        return client.price(
            book, expiry="2027-03-29", as_of="2027-01-15"
        ).price.tolist()

    for cells in (["2027-01-15", "2027-01-29"], ["1/2/27", "1/3/27"], [46402, 46416]):
        with pytest.raises(warpcalc.InvalidArgument, match="each row's date"):
            prices(cells)
    for cells in ([1, 2], ["10:00", "10:05"]):
        assert prices(cells) == pytest.approx([PRICE] * 2)


@pytest.mark.parametrize("case", CASES["chains"], ids=lambda case: case["header"])
def test_chains(client, case):
    quotes = {
        side[0]: black_scholes(**OPTION | {"type": side, "strike": 100})
        for side in ("call", "put")
    }
    cells = [str(quotes.get(cell, cell)) for cell in case["row"].split(",")]
    chain = pd.read_csv(io.StringIO(f"{case['header']}\n{','.join(cells)}\n"))
    given = without("type", "strike", "volatility")
    for key, argument in (("calls", "calls"), ("stops", "ignore")):
        if key in case:
            with pytest.raises(warpcalc.InvalidArgument, match=argument):
                client.implied_vol(chain, **given, type="put")
            given[argument] = case[key]
    found = client.implied_vol(chain, **given).implied_volatility
    assert found.tolist() == pytest.approx([0.25, 0.25])


@pytest.mark.parametrize("case", CASES["units"], ids=lambda case: case["header"])
def test_units(client, case):
    field = case["field"]
    solve = volatility if field == "price" else price
    solve(client, ROW | {field: case["cell"]})
    with pytest.raises(warpcalc.InvalidArgument, match="seems to be in"):
        solve(client, without(field) | {case["header"]: case["cell"]})


@pytest.mark.parametrize(("text", "hours"), CASES["durations"].items())
def test_durations(client, text, hours):
    expected = black_scholes(**OPTION | {"expiry_years": hours / 8760})
    assert price(client, without("expiry_years") | {"expiry": text}) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("cell", CASES["nulls"])
def test_nulls(client, cell):
    sums = client.scan(pd.Series([str(2**53 + 1), cell, "2"]))
    assert sums.tolist() == [2**53 + 1, pd.NA, 2**53 + 3]
