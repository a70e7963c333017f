"""`--model`, with the cases of tests/cases/models.json."""

import json
import math
import pathlib
from typing import Any

import pytest

CASES = json.loads(
    (pathlib.Path(__file__).parents[1] / "cases/models.json").read_text()
)


def book(model: str, *changes: dict[str, Any], without: str = "") -> str:
    rows = [CASES[model]["row"] | change for change in changes or [{}]]
    names = [name for name in rows[0] if name != without]
    lines = [names, *([str(row[name]) for name in names] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def price(warpcalc: Any, model: str, data: str, *flags: str) -> Any:
    run = warpcalc.ok("price", "-", "--model", model, *flags, data=data)
    return pytest.approx(float(run.rows[0]["price"]), abs=1e-9)


@pytest.mark.parametrize("model", ["heston", "black76", "bachelier"])
def test_known_prices(warpcalc: Any, model: str) -> None:
    run = warpcalc.ok("price", "-", "--model", model, "--greeks", data=book(model))
    assert float(run.rows[0]["price"]) == pytest.approx(CASES[model]["price"], abs=1e-9)
    assert float(run.rows[0]["vega"]) > 0
    assert "dividend_yield" not in run.err


def test_hestons_columns_have_other_names_and_flags(warpcalc: Any) -> None:
    expected = CASES["heston"]["price"]
    for field, headers in CASES["headers"].items():
        value = CASES["heston"]["row"][field]
        flag = "--" + field.replace("_", "-")
        data = book("heston", {"IV": 0.9, "theta": -5, "rho": 0.4}, without=field)
        warpcalc.refuses("price", "-", "--model", "heston", data=data, saying=flag)
        assert price(warpcalc, "heston", data, flag, str(value)) == expected
        for header in headers:
            data = book("heston", {header: value}, without=field)
            assert price(warpcalc, "heston", data) == expected, header


@pytest.mark.parametrize("model", ["black76", "bachelier"])
def test_implied_volatilities_and_bounds(warpcalc: Any, model: str) -> None:
    row = CASES[model]["row"]
    quotes = [{"price": CASES[model]["price"]}, {"price": 0}]
    data = book(model, *quotes, without="volatility")
    found, low = warpcalc("implied-vol", "-", "--model", model, data=data).rows
    assert float(found["implied_volatility"]) == pytest.approx(row["volatility"])
    discount = math.exp(-row["rate"] * row["expiry_years"])
    bound = discount * abs(row["spot"] - row["strike"])
    assert low["status"] == f"below the lower bound of {bound:.8g}"


def test_a_normal_volatility_is_never_a_percentage(warpcalc: Any) -> None:
    expected = CASES["bachelier"]["price"]
    data = book("bachelier", without="volatility")
    assert price(warpcalc, "bachelier", data, "--volatility", "30") == expected
    command = ["price", "-", "--model", "bachelier"]
    warpcalc.refuses(*command, "--volatility", "30%", data=data, saying="--volatility")
    data = book("bachelier", {"IV": 30}, without="volatility")
    assert price(warpcalc, "bachelier", data) == expected
    warpcalc.refuses(*command, "--percent", "volatility", data=data, saying="currency")
    data = data.replace("IV", "IV (%)")
    warpcalc.refuses(*command, data=data, saying="cannot be in percent")


@pytest.mark.parametrize(
    ("model", "change", "status"),
    [
        ("heston", {"style": "american"}, "this model prices only Europeans"),
        ("heston", {"long_variance": -1}, "long_variance must be from 0 to 100"),
        ("heston", {"dividends": "0.5:1"}, "this model takes no cash dividends"),
        ("black76", {"dividend_yield": 0.01}, "a future has no yield"),
        ("bachelier", {"volatility": -1}, "volatility must be from 0 to 1e30"),
    ],
)
def test_a_failed_row_says_why(
    warpcalc: Any, model: str, change: dict[str, Any], status: str
) -> None:
    run = warpcalc("price", "-", "--model", model, data=book(model, change))
    assert run.status == 3
    assert run.rows[0]["status"].startswith(status)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("price - --model sabr", "black76"),
        ("price - --variance 0.04", "--variance has no use"),
        ("price - --model heston --volatility 0.2", "--volatility has no use"),
        ("price - --model bachelier --steps 100", "no trees"),
        ("price - --model black76 --dividend-yield-curve q.csv", "has no use"),
        ("implied-vol - --model heston", "--model"),
        ("risk - --spot-shocks 1% --model black76", "--model"),
    ],
)
def test_what_a_model_has_no_use_for_is_refused(
    warpcalc: Any, words: str, saying: str
) -> None:
    warpcalc.refuses(*words.split(), data=book("black76"), saying=saying)
