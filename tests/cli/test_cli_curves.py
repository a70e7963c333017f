"""Rate and yield curves, and the flag for exercising today."""

import json
import math
import pathlib

import pytest
from formulas import black_scholes

FILES = pathlib.Path(__file__).parents[1] / "cases/files"
PUT = ["--type", "put", "--spot", "100", "--strike", "120"]
EUROPEAN = [*PUT, "--style", "european"]
NAMED = "curve,years,rate\nUSD,1,5%\nEUR,1,2%\nUSD,2,4%\n"


@pytest.fixture
def curve(tmp_path):
    def save(text, name="curve.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("years,rate\n1,0.05\n0.5,0.04\n", ["line 3", "sort the curve"]),
        ("years,rate\n1,0.05\n1.0,0.04\n", ["line 3", "repeated"]),
        ("years,rate\n1,0.05\n2,nan\n", ["line 3", "not a finite number"]),
        ("years,rate\ninf,0.05\n", ["line 2", "not a finite number"]),
        ("years,rate\n1,\n", ["line 2", "not a finite number"]),
        ("years,rate\n-1,0.05\n", ["line 2", "before the day"]),
        ("years,rate\n1,5\n", ["line 2", "--percent rate"]),
        ("years,rate\n1,0\n1.001,0.5\n", ["line 3", "forward rate"]),
        (
            "years,rate\n" + "".join(f"{i / 2},0\n" for i in range(257)),
            ["line 258", "256"],
        ),
        ("years,rate\n30,0.05\n365,0.05\n", ["line 3", "200 years"]),
        ("years,rate\n", ["no points"]),
        ("tenor,rate\n1,0.05\n", ["years and rate"]),
        ("date,rate\n2027-03-19,0.05\n", ["--as-of"]),
        ("curve,years,rate\nUSD,1,0\n,2,0\n", ["line 3", "name is missing"]),
        (NAMED, ["several curves"]),
    ],
    ids=range(15),
)
def test_a_bad_curve_says_where(warpcalc, curve, text, saying):
    words = ["price", "-", *EUROPEAN, "--rate-curve", curve(text)]
    warpcalc.refuses(*words, data="vol,T\n0.25,1\n", saying=["curve.csv", *saying])


@pytest.mark.parametrize("field", ["rate", "dividend-yield"])
def test_a_curve_and_a_flat_value_are_refused_together(warpcalc, curve, field):
    flag = f"--{field}-curve"
    words = ["price", "-", *EUROPEAN, flag, curve("years,rate\n1,0.05\n")]
    saying = [flag, f'--ignore "{field}"']
    data = "vol,T,rate,dividend-yield\n0.25,1,0,0\n"
    warpcalc.refuses(*words, data=data, saying=saying)
    warpcalc.refuses(*words, f"--{field}", "1%", data=data, saying=["either", flag])


def prices(run):
    return [float(cell) for cell in run.column("price")]


def put(rate, years, dividend_yield=0):
    value = black_scholes(False, 100, 120, rate, dividend_yield, 0.25, years)
    return pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "years,rate\n1,0.05\n2,0.04\n",
        "Date;Rate (%)\n15.01.2028;5\n14.01.2029;4,0\n",
    ],
    ids=["years", "dates"],
)
def test_a_european_takes_the_zero_rate_of_its_expiry(warpcalc, curve, text):
    words = ["price", "-", *EUROPEAN, "--as-of", "2027-01-15"]
    data = "vol,T\n0.25,0.5\n0.25,1.5\n0.25,3\n"
    zero_rates = [(0.05, 0.5), (0.065 / 1.5, 1.5), (0.11 / 3, 3)]
    run = warpcalc.ok(*words, "--rate-curve", curve(text), data=data)
    assert prices(run) == [put(rate, years) for rate, years in zero_rates]
    words += ["--rate", "1%", "--dividend-yield-curve", curve(text)]
    run = warpcalc.ok(*words, data=data)
    assert prices(run) == [put(0.01, years, rate) for rate, years in zero_rates]


def test_each_row_names_its_curve(warpcalc, curve):
    words = ["price", "-", *EUROPEAN, "--rate-curve", curve(NAMED)]
    rows = "0.25,2,USD\n0.25,2,EUR\n" * 17_000  # more than one message
    run = warpcalc(*words, data=f"vol,T,curve\n{rows}0.25,2,GBP\n")
    *priced, unknown = run.rows
    assert [float(row["price"]) for row in priced[-2:]] == [put(0.04, 2), put(0.02, 2)]
    assert len({(row["curve"], row["price"]) for row in priced}) == 2
    assert (run.status, unknown["price"]) == (3, "")
    assert 'no curve "GBP"' in unknown["status"]


def test_an_american_sees_the_forward_rates(warpcalc, curve):
    falling = "years,rate\n0.0821917808219178,0.0515\n0.2493150684931507,0.0501\n"
    falling += "0.4986301369863014,0.046\n1,0.0388\n2,0.0333\n3,0.0315\n"
    words = ["-", "--style", "american", "--type", "put", "--spot", "109.4"]
    words += ["--strike", "100", "--dividend-yield", "1%", "--expiry", "223d"]
    words += ["--rate-curve", curve(falling)]
    reference = 3.698072  # from an independent implicit solver
    run = warpcalc.ok("price", *words, data="vol\n0.252\n")
    assert prices(run) == [pytest.approx(reference, abs=5e-4)]
    run = warpcalc.ok("implied-vol", *words, data=f"price\n{reference}\n")
    assert float(run.rows[0]["implied_volatility"]) == pytest.approx(0.252, abs=5e-5)


def test_a_bound_is_found_on_the_rows_own_curve(warpcalc, curve):
    words = ["implied-vol", "-", *EUROPEAN, "--rate-curve", curve(NAMED)]
    run = warpcalc(*words, data="price,T,curve\n20,2,USD\n1,2,EUR\n1,2,USD\n")
    bounds = [float(status.split()[-1]) for status in run.column("status")[1:]]
    expected = [120 * math.exp(-2 * rate) - 100 for rate in [0.02, 0.04]]
    assert bounds == pytest.approx(expected)


def test_exercise_now_is_a_column_on_request(warpcalc):
    words = ["price", "-", "--strike", "100", "--rate", "5%", "--volatility", "25%"]
    data = """style,type,spot,T,dividends
american,put,50,1,
american,put,100,1,
european,put,50,1,
american,call,130,30d,1min:2
american,call,130,30d,20d:2
"""
    run = warpcalc.ok(*words, "--exercise-now", data=data)
    assert run.column("exercise_now") == ["true", "false", "false", "true", "false"]
    assert list(run.rows[0])[-3:] == ["price", "exercise_now", "status"]
    assert "exercise_now" not in warpcalc.ok(*words, "--greeks", data=data).out
    run = warpcalc.ok(*words, "--greeks", "--exercise-now", "--json", data=data)
    first = json.loads(run.out)[0]
    assert (first["exercise_now"], first["delta"]) == (True, pytest.approx(-1))


def test_a_call_with_no_strike_is_the_share_without_its_dividends(warpcalc):
    run = warpcalc.ok("price", FILES / "zero_strike.csv")
    assert prices(run) == [pytest.approx(100 - 2 * math.exp(-0.02), abs=5e-5)]
