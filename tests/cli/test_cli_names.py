"""The names and values of tests/cases/names.json, which the Python package reads alike."""

import csv
import datetime
import io
import json
import pathlib

import pytest
from formulas import black_scholes

CASES = json.loads((pathlib.Path(__file__).parents[1] / "cases/names.json").read_text())
PLAIN = {
    "style": "european",
    "type": "put",
    "spot": 100,
    "strike": 105,
    "rate": 0.04,
    "dividend_yield": 0.01,
    "volatility": 0.25,
    "expiry_years": 35 / 365,
}
AS_OF = ["--as-of", "2027-01-15"]


def worth(call=False, strike=105, hours=35 * 24):
    value = black_scholes(call, 100, strike, 0.04, 0.01, 0.25, hours / 8760)
    return pytest.approx(value, abs=1e-9)


PRICE = worth().expected


def book(*changes, without=""):
    rows = [{**PLAIN, **change} for change in changes]
    names = [name for name in rows[0] if name not in without.split()]
    out = io.StringIO()
    csv.writer(out).writerows([names, *([row[k] for k in names] for row in rows)])
    return out.getvalue()


def prices(warpcalc, data, *flags):
    run = warpcalc.ok("price", "-", *flags, data=data)
    return [float(cell) for cell in run.column("price")]


def implied(warpcalc, columns):
    run = warpcalc.ok("implied-vol", "-", data=book(columns, without="volatility"))
    return pytest.approx(float(run.rows[0]["implied_volatility"]))


def pairs(table):
    return [(field, name) for field, names in CASES[table].items() for name in names]


def renamed(data, field, name):
    header, rows = data.split("\r\n", 1)
    names = [f'"{name}"' if each == field else each for each in header.split(",")]
    return ",".join(names) + "\r\n" + rows


@pytest.mark.parametrize("field", CASES["headers"])
def test_every_header_gives_its_field(warpcalc, field):
    quotes = {"bid": PRICE - 0.5, "ask": PRICE + 0.5}
    expiries = {
        "expiry_days": {"expiry_days": 35},
        "expiry": {"expiry": "2027-02-19"},
        "as_of": {"expiry": "2027-02-19", "as_of": "2027-01-15"},
        "symbol": {"symbol": "ACME270219P00105000"},
    }
    for name in CASES["headers"][field]:
        if field in ["price", "bid", "ask"]:
            columns = {"price": PRICE} if field == "price" else quotes
            columns = {name if k == field else k: v for k, v in columns.items()}
            assert implied(warpcalc, columns) == 0.25, name
        elif field == "dividends":
            found = prices(warpcalc, book({name: "0.05:2"}))
            assert found == prices(warpcalc, book({}), "--dividends", "0.05:2"), name
            assert found[0] > PRICE + 1
        else:
            without = "expiry_years" if field in expiries else ""
            data = renamed(book(expiries.get(field, {}), without=without), field, name)
            flags = [] if field == "as_of" else AS_OF
            assert prices(warpcalc, data, *flags) == [worth()], name


@pytest.mark.parametrize(("field", "name"), pairs("percent_headers"))
def test_a_header_may_say_percent(warpcalc, field, name):
    data = renamed(book({field: 100 * PLAIN[field]}), field, name)
    assert prices(warpcalc, data) == [worth()]


@pytest.mark.parametrize("name", CASES["stopping_headers"])
def test_what_may_be_a_dividend_stops_the_run(warpcalc, name):
    data = book({name: 0.03})
    warpcalc.refuses("price", "-", data=data, saying=f'--ignore "{name}"')
    assert prices(warpcalc, data, "--ignore", name) == [worth()]


def test_other_columns_change_nothing(warpcalc):
    data = book(dict.fromkeys(CASES["other_headers"], 0.03))
    assert prices(warpcalc, data) == [worth()]


def test_a_cost_of_borrowing_adds_to_the_yield(warpcalc):
    data = book({"dividend_yield": 0.004, "Borrow (%)": 0.6})
    assert prices(warpcalc, data, "--map", "borrow=Borrow (%)") == [worth()]


@pytest.mark.parametrize("case", CASES["quotes"], ids=lambda case: str(case["columns"]))
def test_the_freshest_quote_is_the_price(warpcalc, case):
    columns = dict.fromkeys(case["columns"], PRICE + 2)
    if "price" in case:
        columns[case["price"]] = PRICE
    else:
        columns.update(zip(case["middle"], [PRICE - 0.5, PRICE + 0.5]))
    assert implied(warpcalc, columns) == 0.25


@pytest.mark.parametrize("field", CASES["values"])
def test_every_spelling_of_a_value_has_its_meaning(warpcalc, field):
    found = []
    for meaning, cells in CASES["values"][field].items():
        first, *others = prices(
            warpcalc, book(*({field: c} for c in [meaning, *cells]))
        )
        assert others == [first] * len(cells)
        found.append(first)
    assert found[0] != found[1]
    bad = CASES["bad_values"][field]
    run = warpcalc("price", "-", data=book(*({field: cell} for cell in bad)))
    assert [s.split()[:2] for s in run.column("status")] == [[field, "must"]] * len(bad)


def test_a_symbol_gives_the_type_the_expiry_and_the_strike(warpcalc):
    symbols = [case["symbol"] for case in CASES["symbols"]] + CASES["bad_symbols"]
    rows = ({"Symbol": "ACME", "Contract": symbol} for symbol in symbols)
    data = book(*rows, without="type strike expiry_years")
    rows = warpcalc("price", "-", *AS_OF, data=data).rows
    for case in CASES["symbols"]:
        left = datetime.date.fromisoformat(case["expiry"]) - datetime.date(2027, 1, 15)
        expected = worth(case["type"] == "call", case["strike"], 24 * left.days)
        assert float(rows.pop(0)["price"]) == expected
    assert {row["status"] for row in rows} == {"the symbol names no option"}


@pytest.mark.parametrize("case", CASES["times"], ids=lambda case: str([*case.values()]))
def test_a_time_of_day_counts(warpcalc, case):
    flags = ["--as-of", case["as_of"]]
    for name in case.keys() & {"expiry_time", "date_order"}:
        flags += ["--" + name.replace("_", "-"), case[name]]
    if "ex_date" in case:
        times = [case["ex_date"], f"{case['hours']}h"]
        dated, counted = prices(
            warpcalc, book(*({"dividends": f"{time}:2"} for time in times)), *flags
        )
        assert dated == pytest.approx(counted, abs=1e-9)
        return
    data = book({"expiry": case["expiry"]}, without="expiry_years")
    if case["hours"] is None:
        warpcalc.refuses("price", "-", *flags, data=data, saying=["line 2", "as in --"])
    else:
        expected = worth(hours=case["hours"]) if case["hours"] else 5
        assert prices(warpcalc, data, *flags) == [expected]


@pytest.mark.parametrize(("text", "order"), CASES["dates"].items())
def test_a_date_is_read_or_asks_for_its_order(warpcalc, text, order):
    data, flags = book({"expiry": text}, without="expiry_years"), AS_OF
    if order is not None:
        assert warpcalc("price", "-", *flags, data=data).status != 0
        flags = [*flags, "--date-order", order]
    assert prices(warpcalc, data, *flags) == [worth(hours=48 * 24)]


@pytest.mark.parametrize("name", CASES["date_headers"])
def test_dates_that_vary_stop_the_run(warpcalc, name):
    def dated(*cells):
        rows = ({"expiry": "2027-02-19", name: cell} for cell in cells)
        return book(*rows, without="expiry_years")

    for cells in [("2027-01-15", "2027-01-29"), ("1/2/27", "1/3/27"), (46402, 46416)]:
        warpcalc.refuses("price", "-", *AS_OF, data=dated(*cells), saying="--map as_of")
    for cells in [(1, 2), ("10:00", "10:05")]:
        assert prices(warpcalc, dated(*cells), *AS_OF) == [worth()] * 2


@pytest.mark.parametrize("case", CASES["chains"], ids=lambda case: case["header"])
def test_each_side_of_a_chain_has_its_own_quotes(warpcalc, case):
    quotes = {"c": worth(True, 100).expected, "p": worth(False, 100).expected}
    cells = [str(quotes.get(cell, cell)) for cell in case["row"].split(",")]
    data = f"{case['header']}\n{','.join(cells)}\n"
    words = ["implied-vol", "-", "--style", "E", "--spot", "100", "--rate", "4%"]
    words += ["--dividend-yield", "1%", "--expiry", "35d"]
    for key, flag in [("calls", "--calls"), ("stops", "--ignore")]:
        if key in case:
            warpcalc.refuses(*words, "--type", "put", data=data, saying=flag)
            words += [flag, case[key]]
    found = warpcalc.ok(*words, data=data).column("implied_volatility")
    assert list(map(float, found)) == pytest.approx([0.25, 0.25])


@pytest.mark.parametrize("case", CASES["units"], ids=lambda case: case["header"])
def test_a_vendors_name_with_an_unlikely_size_stops_the_run(warpcalc, case):
    field = case["field"]
    words = ["implied-vol" if field == "price" else "price", "-"]
    data = book({field: case["cell"]})
    assert warpcalc(*words, data=data).status != 2
    data = renamed(data, field, case["header"])
    warpcalc.refuses(*words, data=data, saying="seems to be in")


def test_an_expiry_may_have_a_unit(warpcalc):
    data = book(*({"expiry_years": cell} for cell in CASES["durations"]))
    assert prices(warpcalc, data) == [
        worth(hours=h) for h in CASES["durations"].values()
    ]


def test_a_null_is_skipped_and_stays_null(warpcalc):
    cells = ["4", *CASES["nulls"], "6"]
    data = "k,v\n" + "".join(f"k,{cell}\n" for cell in cells)
    run = warpcalc.ok("scan", "-", "--column", "v", data=data)
    assert run.column("result") == ["4", *[""] * len(CASES["nulls"]), "10"]
