"""Option chains as exchanges and vendors export them, with their dates and times."""

import pathlib

import pytest
from formulas import black_scholes

FILES = pathlib.Path(__file__).parents[1] / "cases/files"
MARKET = ["--style", "european", "--rate", "4%"]
TODAY = [*MARKET, "--as-of", "2027-01-15"]
USUAL = [*TODAY, "--spot", "100"]
CALL, PUT = (black_scholes(c, 100, 100, 0.04, 0, 0.25, 35 / 365) for c in [True, False])


def numbers(run, name="price", tolerance=1e-9):
    return pytest.approx([float(cell) for cell in run.column(name)], abs=tolerance)


def volatilities(run):
    return numbers(run, "implied_volatility", 2e-5)


@pytest.mark.parametrize(
    ("name", "rows"), [("side_by_side", 6), ("symbol_only", 4), ("ce_pe", 2)]
)
def test_a_chain_gives_its_volatilities_and_those_its_prices(warpcalc, name, rows):
    run = warpcalc.ok("implied-vol", FILES / f"{name}.csv", *USUAL)
    assert volatilities(run) == [0.25] * rows
    found = [
        float(p)
        for p in warpcalc.ok("price", "-", *USUAL, data=run.out).column("price")
    ]
    assert {3.2769, 2.8941} <= {round(price, 4) for price in found}


def test_long_names_are_read(warpcalc):
    run = warpcalc.ok("price", FILES / "long_names.csv", "--style", "european")
    assert numbers(run) == [black_scholes(True, 100, 100, 0.04, 0, 0.25, 0.5)]


def test_a_banner_alone_shows_a_chain(warpcalc):
    flags = [*USUAL, "--volatility", "25%", "--expiry", "2027-02-19"]
    run = warpcalc.ok("price", FILES / "banner.csv", *flags)
    assert run.column("OI") == ["10", "20", "30", "40"]
    assert numbers(run) == [
        black_scholes(call, 100, strike, 0.04, 0, 0.25, 35 / 365)
        for strike in [100, 105]
        for call in [True, False]
    ]


def test_the_result_of_implied_vol_beats_the_volatility_that_it_read(warpcalc):
    data = f"type,strike,DTE,volatility,price\ncall,100,35,0.9,{CALL}\n"
    for command in ["implied-vol", "price", "price"]:
        run = warpcalc.ok(command, "-", *USUAL, data=data)
        data = run.out
    assert numbers(run, tolerance=1e-7) == [CALL]


def test_a_volatility_added_to_that_result_beats_it(warpcalc):
    data = "type,strike,DTE,implied_volatility,status,volatility\ncall,100,35,0.9,ok,0.25\n"
    assert numbers(warpcalc.ok("price", "-", *USUAL, data=data)) == [CALL]


SIDE_BY_SIDE = {
    "strike first": ",Calls,Puts\nStrike,Last,Last\n100,{c},{p}\n",
    "banner": "CALLS,,PUTS\n,OI,LTP,STRIKE,LTP,OI,\n,1,{c},100,{p},2,\n",
    "puts first": "Puts,,Calls\n\nLast,Strike,Last\n{p},100,{c}\n",
    "with totals": "Call Options,,Put Options\nPut OI: 9,Call OI: 7\nLast,K,Last\n{c},100,{p}\n",
    "named": "Strike,Put Bid,Put Ask,Call Bid,Call Ask\n100,{p},{p},{c},{c}\n",
    "lettered": "[C_LAST], [STRIKE], [P_LAST]\n{c},100,{p}\n",
    "typed": "Type,Last,Strike,Type,Last\nCall,{c},100,Put,{p}\n",
    "through pandas": "Calls,Last,Strike,Puts,Last.1\nx,{c},100,y,{p}\n",
    "with a gap": "Calls,Last,Strike,Puts,Last\nx,{c},100,,\n,,100,y,{p}\n",
}


@pytest.mark.parametrize("layout", SIDE_BY_SIDE.values(), ids=SIDE_BY_SIDE)
def test_calls_and_puts_side_by_side_get_a_row_each(warpcalc, layout):
    words = ["implied-vol", "-", *USUAL, "--expiry", "35d"]
    data = layout.format(c=CALL, p=PUT)
    both = warpcalc.ok(*words, data=data)
    assert volatilities(both) == [0.25, 0.25]
    assert warpcalc.ok(*words, "--type", "put", data=data).rows == both.rows[1:]
    assert str(PUT) in both.rows[1].values()


def test_sides_that_nothing_names_need_a_flag(warpcalc):
    words = ["implied-vol", "-", *USUAL, "--expiry", "35d"]
    data = f"Px,Bid,Strike,Bid,Px\n{PUT},1,100,1,{CALL}\n"
    warpcalc.refuses(*words, "--type", "put", data=data, saying="--calls left")
    words += ["--calls", "right", "--map", "price=#1"]
    run = warpcalc.ok(*words, data=data)
    assert (volatilities(run), run.column("type")) == ([0.25, 0.25], ["call", "put"])
    saying = 'line 2, column 5 ("Px")'
    warpcalc.refuses(
        *words, data='Px,Bid,Strike,Bid,Px\n3,1,100,1,"1,234"\n', saying=saying
    )


def test_a_symbol_is_not_overruled_in_silence(warpcalc):
    words = ["implied-vol", FILES / "symbol_only.csv", *USUAL, "--type", "call"]
    warpcalc.refuses(*words, saying=["line 4", "--type"])
    data = "symbol,type,last\nACME270219C00100000,put,3\n"
    run = warpcalc("implied-vol", "-", *USUAL, data=data)
    assert run.column("status") == ["the symbol is of the other type"]


def test_a_chain_of_symbols_may_be_empty(warpcalc):
    run = warpcalc.ok("implied-vol", "-", *USUAL, data="contractSymbol,lastPrice\n")
    assert run.out == "contractSymbol,lastPrice,implied_volatility,status\n"


def test_a_vendors_units_stop_the_run_until_a_flag_converts_them(warpcalc):
    words = ["price", FILES / "vendor_columns.csv", *USUAL]
    warpcalc.refuses(*words, saying="--scale strike=0.001")
    assert numbers(warpcalc.ok(*words, "--scale", "strike=0.001")) == [CALL, PUT]
    assert warpcalc.ok(*words, "--scale", "strike=1").column("price")[0] == "0"
    converted = (FILES / "vendor_columns.csv").read_text().replace("100000", "100")
    assert numbers(warpcalc.ok("price", "-", *USUAL, data=converted)) == [CALL, PUT]

    coins = [FILES / "coin_premium.csv", "--style", "E", "--rate", "0"]
    coins += ["--as-of", "2027-01-15"]
    warpcalc.refuses("implied-vol", *coins, saying="--scale price=spot")
    run = warpcalc.ok("implied-vol", *coins, "--scale", "price=spot")
    assert volatilities(run) == [0.6, 0.6]
    warpcalc.refuses("price", *coins, saying="--percent volatility")
    run = warpcalc.ok("price", *coins, "--percent", "volatility")
    assert numbers(run, tolerance=0.05) == [60000 * 0.037685, 60000 * 0.031283]


def test_a_vendors_yield_in_percent_is_not_read_as_hundreds(warpcalc):
    data = (FILES / "yield_header.csv").read_text()
    assert numbers(warpcalc.ok("price", "-", data=data), tolerance=1e-4) == [6.9729]
    data = data.replace("0.03", "3")
    warpcalc.refuses("price", "-", data=data, saying="--percent dividend_yield")
    run = warpcalc.ok("price", "-", "--percent", "dividend_yield", data=data)
    assert numbers(run, tolerance=1e-4) == [6.9729]


def test_a_quote_outside_its_bounds_is_told_the_bound(warpcalc):
    rows = ["A,put,130,1,29", "E,call,100,1,101", "E,put,130,1,24", "E,call,100,1,10"]
    data = "style,type,K,T,price\n" + "E,call,100,1,10\n" * 33_000 + "\n".join(rows)
    run = warpcalc("implied-vol", "-", "--spot", "100", "--rate", "4%", data=data)
    *faults, last = run.column("status")[-4:]
    assert [fault.rsplit(" ", 1)[0] for fault in faults] == [
        "below the lower bound of",
        "above the upper bound of",
        "below the lower bound of",
    ]
    highest = black_scholes(True, 100, 100, 0.04, 0, 10, 1)
    lowest = black_scholes(False, 100, 130, 0.04, 0, 1e-9, 1)
    bounds = [float(fault.split()[-1]) for fault in faults]
    assert (bounds, last) == (pytest.approx([30, highest, lowest], abs=1e-5), "ok")


def test_an_option_with_hours_left_has_a_value(warpcalc):
    words = ["price", FILES / "same_day.csv", *MARKET, "--as-of"]
    run = warpcalc.ok(*words, "2027-01-15 10:00")
    assert numbers(run, tolerance=1e-5) == [1.05093, 0.61361, 2.02436]
    warpcalc.refuses(*words, "2027-01-15", saying="needs a time of day")


def test_whole_days_to_expiry_leave_the_hours_of_the_last_day(warpcalc):
    words = ["price", "-", *MARKET, "--type", "call", "--volatility", "20%"]
    data = "S,K,DTE\n500,500,0\n500,500,1\n500,500,0.5\n"
    timed = [*words, "--as-of", "2027-01-15 10:00"]
    warpcalc.refuses(*timed, data=data, saying=["line 2", "--expiry-time"])
    assert numbers(warpcalc.ok(*timed, "--expiry-time", "16:00", data=data)) == [
        black_scholes(True, 500, 500, 0.04, 0, 0.2, hours / 8760)
        for hours in [6, 30, 12]
    ]
    untimed = warpcalc.ok(*words, "--as-of", "2027-01-15", data=data)
    assert untimed.column("price")[0] == "0"
    flags = ["--as-of", "2027-01-15", "--expiry-time", "16:00"]
    warpcalc.refuses(*words, *flags, data=data, saying="needs a time of day")
    data = "S,K,DTE,quote_datetime\n500,500,0,2027-01-15 10:00\n"
    warpcalc.refuses(*words, data=data, saying="--expiry-time")


def test_times_beat_the_dates_beside_them(warpcalc):
    data = "type,S,K,vol,quote_date,quote_datetime,expiry,expiration_timestamp\n"
    data += "C,500,500,0.2,2027-01-15,2027-01-15 15:00Z,2027-01-15,1800046800\n"
    run = warpcalc.ok("price", "-", *MARKET, data=data)
    assert numbers(run) == [black_scholes(True, 500, 500, 0.04, 0, 0.2, 6 / 8760)]


def test_each_row_may_have_its_own_quote_date(warpcalc):
    data = (FILES / "history.csv").read_text()

    def found(data, *flags):
        return volatilities(warpcalc.ok("implied-vol", "-", *flags, data=data))

    saying = ["line 3", '--map as_of="DATE"', '--ignore "DATE"']
    warpcalc.refuses("implied-vol", "-", *TODAY, data=data, saying=saying)
    warpcalc.refuses("implied-vol", "-", *MARKET, data=data, saying="--map as_of=")
    assert found(data, *TODAY, "--map", "as_of=DATE") == [0.25] * 3
    assert found(data, *TODAY, "--ignore", "DATE") != [0.25] * 3
    named = data.replace("DATE", "quote_date", 1)
    assert found(named, *MARKET) == [0.25] * 3
    assert found(named, *TODAY) == [0.25] * 3
    words = ["implied-vol", "-", *MARKET, "--as-of", "2027-01-20"]
    warpcalc.refuses(*words, data=named, saying='--ignore "quote_date"')


def test_dated_dividends_count_from_each_rows_quote_date(warpcalc):
    words = ["price", "-", *MARKET, "--spot", "100", "--expiry", "2027-02-19"]
    data = "type,K,vol,quote_date\ncall,100,0.25,2027-01-15\ncall,100,0.25,2027-02-12\n"
    before, after = warpcalc.ok(*words, "--dividends", "2027-02-01:2", data=data).rows
    assert float(before["price"]) < CALL - 0.5
    expected = black_scholes(True, 100, 100, 0.04, 0, 0.25, 7 / 365)
    assert float(after["price"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("as_of", "expiry", "flags", "hours"),
    [
        ("2027-01-15 10:00", "1/15/2027 4:00 PM", "", 6),
        ("2027-01-15 12:30 am", "15.01.2027 12:30:36", "", 12.01),
        ("2027-01-15 10:00 ET", "2027-01-15T22:00+01:00", "", 6),
        ("2027-01-15 10:00", "2027-01-15 21:00 UTC", "--time-zone America/New_York", 6),
        ("2027-03-13 16:00", "2027-03-14 16:00", "--time-zone America/New_York", 23),
        ("2027-01-15 10:00", "2027-01-15 00:00:00", "--expiry-time 16:00", 6),
        ("2027-01-15 15:00Z", "1800046800", "", 6),
        ("1800025200", "1800046800000", "", 6),
        ("2027-01-15", "1802995200000", "", 840),
        ("2027-01-15 10:00", "46402.666666667", "--date-order serial", 6),
        ("46402.25", "46403,5", "--date-order serial", 30),
        ("2027-01-15", "90 min", "", 1.5),
    ],
)
def test_times_are_read_as_people_and_programs_write_them(
    warpcalc, as_of, expiry, flags, hours
):
    words = ["price", "-", *MARKET, "--as-of", as_of, *flags.split()]
    expected = [black_scholes(True, 500, 500, 0.04, 0, 0.2, hours / 8760)]
    data = f'type,S,K,vol,expiry\ncall,500,500,0.2,"{expiry}"\n'
    assert numbers(warpcalc.ok(*words, data=data)) == expected
    words += ["--expiry", expiry, "--ignore", "expiry"]
    assert numbers(warpcalc.ok(*words, data=data)) == expected


@pytest.mark.parametrize(
    ("flags", "expiry", "saying"),
    [
        ("--as-of 2027-01-15T10:00", "2027-01-15", "--expiry-time 16:00"),
        ("--as-of 2027-01-15T10:00Z", "2027-01-15 16:00 CST", '"CST" is unknown'),
        ("--as-of 2027-01-15T10:00Z", "2027-01-15 16:00", "--time-zone"),
        ("--as-of 2027-01-15T25:00", "2027-01-16", "--as-of: got"),
        ("--as-of 2027-01-15 --expiry-time 16", "2027-01-16", "--expiry-time: got"),
        ("--as-of 2027-01-15 --date-order serial", "123456", "is no date"),
    ],
)
def test_a_time_that_cannot_be_settled_stops_the_run(warpcalc, flags, expiry, saying):
    data = f"type,S,K,vol,expiry\ncall,500,500,0.2,{expiry}\n"
    warpcalc.refuses("price", "-", *MARKET, *flags.split(), data=data, saying=saying)


def test_a_book_may_have_several_currencies_but_a_row_only_one(warpcalc):
    words = ["price", "-", *TODAY, "--type", "call", "--expiry", "35d"]
    data = "S,K,vol\n$100,100 USD,0.25\n€100,€100,0.25\n"
    assert numbers(warpcalc.ok(*words, data=data)) == [CALL, CALL]
    warpcalc.refuses(*words, data=data + "$100,€100,0.25\n", saying=["line 4", "USD"])
