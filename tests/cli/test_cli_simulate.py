"""`warpcalc simulate`."""

import csv
import io
import json
import math
import pathlib
import signal

import pytest
from formulas import black_scholes

ROOT = pathlib.Path(__file__).resolve().parents[2]
CASES = json.loads((ROOT / "tests/cases/contracts.json").read_text())
FEW = ["--paths", "1024"]


def book(*rows, delimiter=","):
    rows = [CASES["row"] | row for row in rows]
    text = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, names, delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def simulate(warpcalc, rows, *flags):
    return warpcalc(
        "simulate", "-", "--as-of", CASES["as_of"], *flags, data=book(*rows)
    )


@pytest.mark.parametrize(
    ("name", "flags", "appended"),
    [
        ("exotics", ["--paths", "8192"], []),
        ("heston", ["--model", "heston"], ["bias"]),
    ],
)
def test_the_reference_files_are_read_as_they_are(warpcalc, name, flags, appended):
    path = ROOT.parent / f"shared/data/pricing/{name}.csv"
    if not path.exists():
        pytest.skip(f"there is no {path}")
    rows = warpcalc.ok("simulate", path, *flags).rows
    results = ["price", "standard_error", *appended, "method", "paths", "status"]
    assert list(rows[0]) == path.read_text().splitlines()[0].split(",") + results
    for row in rows:
        reference = float(row["reference"])
        margin = 5 * float(row["standard_error"]) + float(row["tolerance"]) + 1e-6
        margin += 0.02 * reference if row["style"] == "bermudan" else 0
        assert float(row["price"]) == pytest.approx(reference, abs=margin), row


def test_a_simulated_call_has_the_formulas_price_and_greeks(warpcalc):
    def worth(spot=100, rate=0.04, volatility=0.25, years=1):
        return black_scholes(True, spot, 95, rate, 0.01, volatility, years)

    step = 1e-3
    expected = {
        "price": worth(),
        "delta": (worth(100 + step) - worth(100 - step)) / (2 * step),
        "gamma": (worth(100 + step) - 2 * worth() + worth(100 - step)) / step**2,
        "theta": (worth(years=1 - step) - worth(years=1 + step)) / (2 * step),
        "vega": (worth(volatility=0.25 + step) - worth(volatility=0.25 - step))
        / (2 * step),
        "rho": (worth(rate=0.04 + step) - worth(rate=0.04 - step)) / (2 * step),
    }
    flags = ["--greeks", "--always-simulate", "--paths", "65536"]
    (row,) = simulate(warpcalc, [{}], *flags).rows
    errors = [
        "standard_error",
        *(f"{name}_standard_error" for name in list(expected)[1:]),
    ]
    names = [name for pair in zip(expected, errors, strict=True) for name in pair]
    assert list(row) == [*CASES["row"], *names, "method", "paths", "status"]
    assert (row["method"], row["paths"], row["status"]) == ("simulation", "65536", "ok")
    for name, value in expected.items():
        assert float(row[name]) == pytest.approx(value, rel=0.02), name


def test_a_spread_with_no_strike_has_margrabes_price(warpcalc):
    spread = {
        "product": "spread",
        "spot": "100;90",
        "strike": "0",
        "correlation": "0.3",
    }
    spread |= {"dividend_yield": "0.01;0.03", "volatility": "0.25;0.4"}
    apart = math.sqrt(0.25**2 + 0.4**2 - 2 * 0.3 * 0.25 * 0.4)
    (row,) = simulate(warpcalc, [spread]).rows
    assert float(row["price"]) == pytest.approx(
        black_scholes(True, 100, 90, 0.03, 0.01, apart, 1)
    )
    assert (row["method"], row["paths"]) == ("closed_form", "0")


def test_an_asian_with_one_fixing_left_is_a_share_of_a_call(warpcalc):
    asian = {"product": "asian_arithmetic", "dates": "1", "past_fixings": "3"}
    (row,) = simulate(warpcalc, [asian | {"running_average": "90"}]).rows
    call = black_scholes(True, 100, 4 * 95 - 3 * 90, 0.04, 0.01, 0.25, 1)
    assert float(row["price"]) == pytest.approx(call / 4)


def test_curves_and_dividends_are_those_of_price(warpcalc, tmp_path):
    (tmp_path / "curve.csv").write_text("years,rate\n0.5,0.01\n1,0.08\n")
    flags = ["-", "--ignore", "rate", "--rate-curve", tmp_path / "curve.csv"]
    flags += ["--dividends", "0.5:4", "--style", "european"]
    (exact,) = warpcalc.ok("price", *flags, data=book({})).column("price")
    (row,) = warpcalc.ok("simulate", *flags, "--paths", "16384", data=book({})).rows
    margin = 5 * float(row["standard_error"]) + 1e-3
    assert float(row["price"]) == pytest.approx(float(exact), abs=margin)


def test_each_way_of_writing_a_contract_gives_the_same_bits(warpcalc):
    run = simulate(warpcalc, [row for rows in CASES["alike"] for row in rows], *FEW)
    assert run.status == 0, run.err
    prices = iter(run.column("price"))
    groups = [{next(prices) for _ in rows} for rows in CASES["alike"]]
    assert [len(group) for group in groups] == [1] * len(groups)
    assert len(set.union(*groups)) == len(groups)


def test_a_bad_row_fails_alone_and_says_why(warpcalc):
    too_many = ";".join(str(i / 5000) for i in range(1, 5001))
    failing = [(row, words) for row, _, words in CASES["failing"]] + [
        ({"product": "asian_geometric", "dates": too_many}, "limit"),
        ({"product": "cliquet"}, "product must be one of"),
        ({"barrier": "120"}, "product is missing"),
        ({"dates": "12"}, "product is missing"),
    ]
    run = simulate(warpcalc, [row for row, _ in failing] + [{}], *FEW)
    *failed, last = run.rows
    assert (run.status, last["status"]) == (3, "ok")
    for row, (_, words) in zip(failed, failing, strict=True):
        assert words in row["status"]
        assert row["price"] == row["method"] == row["paths"] == ""


def test_flags_and_decimal_commas_stand_for_plain_cells(warpcalc):
    terms = {"product": "best_of", "style": "bermudan", "dates": "0.5;1"}
    terms |= {"spot": "100.5;90", "correlation": "0.5"}
    expected = simulate(warpcalc, [terms], *FEW).column("price")
    assert float(expected[0]) > 0
    flags = [word for name, cell in terms.items() for word in (f"--{name}", cell)]
    assert (
        simulate(warpcalc, [{}], *flags, "--ignore", "spot", *FEW).column("price")
        == expected
    )
    commas = book(terms, delimiter=";").replace(".", ",")
    assert warpcalc.ok("simulate", "-", *FEW, data=commas).column("price") == expected


def test_columns_of_lists_keep_their_points_among_decimal_commas(warpcalc):
    rows = [{}, {"product": "best_of", "volatility": "0.25;0.3", "correlation": "0.5"}]
    expected = simulate(warpcalc, rows).column("price")
    saved = book(*(row | {"rate": "0,04"} for row in rows), delimiter=";")
    assert warpcalc.ok("simulate", "-", data=saved).column("price") == expected
    unclear = book(rows[1] | {"rate": "0,04", "spot": "1.250;1.300"}, delimiter=";")
    assert '"1.250"' in warpcalc("simulate", "-", data=unclear).column("status")[0]


def test_a_row_that_misses_its_target_keeps_its_figures(warpcalc):
    asian = [{"product": "asian_arithmetic", "dates": "4"}]
    (met,) = simulate(warpcalc, asian, "--target-error", "0.01").rows
    assert met["status"] == "ok"
    assert 0 < float(met["standard_error"]) <= 0.01
    run = simulate(warpcalc, asian, "--target-error", "1e-9", *FEW, "--json")
    (missed,) = json.loads(run.out)
    assert (run.status, missed["status"]) == (3, "target not met")
    assert (missed["method"], missed["paths"]) == ("simulation", 1024)
    assert missed["price"] == pytest.approx(float(met["price"]), abs=0.1)


def test_only_the_seed_changes_the_bits(warpcalc, start_server):
    """Each geometric Asian has a formula, but counts as enough work to end a chunk."""
    heavy = {"product": "asian_geometric", "dates": "4096"}
    light = [
        {"product": "asian_arithmetic", "dates": "2", "strike": str(strike)}
        for strike in range(90, 96)
    ]
    rows = [row for one in light for row in (one, heavy)]
    paths = ["--paths", "16384"]
    alone = simulate(warpcalc, light, *paths).column("price")
    assert simulate(warpcalc, light, *paths, "--seed", "1").column("price") != alone
    with start_server() as other:
        run = simulate(
            warpcalc, rows, *paths, "--server", f"{warpcalc.address},{other.grpc}"
        )
    assert run.column("price")[::2] == alone
    assert "6 replies" in run.err


def test_one_long_row_shows_progress_until_ctrl_c(warpcalc, tmp_path):
    (tmp_path / "long.csv").write_text(
        book({"product": "asian_arithmetic", "dates": "50"})
    )
    terminal = warpcalc.on_terminal("simulate", tmp_path / "long.csv", "--paths", "1e9")
    assert "0 options done" in terminal.read(until="%")
    terminal.process.send_signal(signal.SIGINT)
    terminal.finish()
    assert terminal.process.returncode == -signal.SIGINT


def test_unfit_flags_are_named(warpcalc):
    unfit = {"--paths": "0", "--target-error": "0", "--product": "cliquet"}
    unfit |= {"--dates": "soon", "--model": "black76", "--weights": "1;x"}
    for flag, value in unfit.items():
        warpcalc.refuses("simulate", "-", flag, value, data=book({}), saying=flag)


def test_info_has_the_limits_that_rows_are_held_to(warpcalc):
    limits = json.loads(warpcalc.ok("info", "--json").out)["limits"]
    assert (limits["assets"], limits["dates"]) == (16, 4096)
    assert limits["paths"] > limits["exercise_dates"] > 0
