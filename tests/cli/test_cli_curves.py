"""Rate and yield curves, and the flag for exercising today."""

import pytest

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
        ("years,rate\n" + "".join(f"{i},0\n" for i in range(257)), ["line 258", "256"]),
        ("years,rate\n", ["no points"]),
        ("tenor,rate\n1,0.05\n", ["years and rate"]),
        ("date,rate\n2027-03-19,0.05\n", ["--as-of"]),
        ("curve,years,rate\nUSD,1,0\n,2,0\n", ["line 3", "name is missing"]),
        (NAMED, ["several curves"]),
    ],
    ids=range(14),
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
