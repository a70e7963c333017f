"""`warpcalc risk`: its scenarios, its figures and its forms of output."""

import json
import math
import signal

import pytest
from formulas import black_scholes

HEADER = "desk,underlying,type,style,quantity,multiplier,spot,strike,rate,volatility,expiry_years\n"
BOOK = HEADER + (
    "b,ACME,call,european,3,100,100,105,0.05,0.2,1\n"
    "a,BOLT,put,european,-2,10,50,45,0.03,0.4,0.5\n"
    "b,BOLT,stock,,7,,50,,,,\n"
)
STOCK = HEADER + "a,ACME,stock,,1,,100,,,,\n"


def acme(spot_return=0, vol_shift=0, rate_shift=0, days=0):
    spot, years = 100 * (1 + spot_return), 1 - days / 365
    return 300 * black_scholes(
        True, spot, 105, 0.05 + rate_shift, 0, 0.2 + vol_shift, years
    )


def bolt(spot_return=0, vol_shift=0):
    return -20 * black_scholes(
        False, 50 * (1 + spot_return), 45, 0.03, 0, 0.4 + vol_shift, 0.5
    )


def numbers(run, name="pnl"):
    return pytest.approx([float(cell) for cell in run.column(name)], abs=1e-8)


@pytest.fixture
def table(tmp_path):
    def write(text):
        path = tmp_path / "scenarios.csv"
        path.write_text(text)
        return ["--scenarios", path]

    return write


@pytest.mark.parametrize("spots", ["-0.1,0,0.1", "-10%,0,+10%", "-0,1; 0; 0,1"])
def test_a_grid_gives_each_group_and_scenario(warpcalc, spots):
    words = ["--spot-shocks", spots, "--vol-shocks", "-5%,0.05", "--by", "DESK"]
    run = warpcalc.ok("risk", "-", *words, data=BOOK)
    assert run.out.startswith("desk,scenario,pnl\nb,spot -10% vol -5,")
    assert run.column("desk") == ["b"] * 6 + ["a"] * 6
    grid = [(spot, vol) for spot in (-0.1, 0, 0.1) for vol in (-0.05, 0.05)]
    assert numbers(run) == [
        *(acme(spot, vol) - acme() + 350 * spot for spot, vol in grid),
        *(bolt(spot, vol) - bolt() for spot, vol in grid),
    ]


def test_with_no_groups_there_is_one_total(warpcalc):
    run = warpcalc.ok("risk", "-", "--spot-shocks", "-1,0", "--json", data=STOCK)
    assert json.loads(run.out) == [
        {"scenario": "spot -100% vol +0", "pnl": -100},
        {"scenario": "spot +0% vol +0", "pnl": 0},
    ]
    assert '"-1" is read as -100%' in run.err
    assert (
        warpcalc.ok("risk", "-", "--preset", "span", data=HEADER).out
        == "scenario,pnl\n"
    )


def test_a_row_of_its_own_replaces_the_one_for_all(warpcalc, table):
    scenarios = table(
        "scenario,underlying,spot_return,vol_shift,rate_shift,days\n"
        "crash,,-0.2,0.1,,\n"
        "only acme,ACME,5%,,0.01,30\n"
        "crash,BOLT,-0.5,,,\n"
        "crash,GHOST,0.3,,,\n"
    )
    run = warpcalc.ok("risk", "-", *scenarios, "--by", "underlying", data=BOOK)
    assert run.column("scenario") == ["crash", "only acme"] * 2
    assert numbers(run) == [
        acme(-0.2, 0.1) - acme(),
        acme(0.05, 0, 0.01, 30) - acme(),
        bolt(-0.5) - bolt() - 175,
        0,
    ]
    assert 'no position has the underlying "GHOST"' in run.err


def test_names_that_differ_between_the_files_are_reported(warpcalc, table):
    header = "scenario,underlying,spot_return\n"
    run = warpcalc.ok("risk", "-", *table(header + "up,ACME,0.1\n"), data=BOOK)
    assert 'no scenario shocks the underlying "BOLT"' in run.err
    words = ["risk", "-", *table(header + "up,GHOST,0.1\n")]
    warpcalc.refuses(
        *words, data=BOOK, saying=["no position", '"GHOST"', '"ACME", "BOLT"']
    )
    warpcalc.refuses(
        *words, "--ignore", "underlying", data=BOOK, saying="--map underlying="
    )


def test_dividends_curves_and_dates_agree_with_price(warpcalc, tmp_path, table):
    def book(spot, volatility):
        return (
            "type,spot,strike,volatility,expiry,dividends,qty\n"
            f"put,{spot},100,{volatility},2027-09-17,2027-01-20:2;2027-06-01:2,1\n"
            f"call,{spot},90,{volatility},2027-01-22,2027-01-20:2,1\n"
        )

    (tmp_path / "curve.csv").write_text("years,rate\n0.25,5%\n1,3%\n")
    flags = [
        "-",
        "--style",
        "american",
        "--rate-curve",
        tmp_path / "curve.csv",
        "--as-of",
    ]
    before = warpcalc.ok("price", *flags, "2027-01-15", data=book(100, 0.3))
    after = warpcalc.ok("price", *flags, "2027-01-15", data=book(92, 0.35))
    scenarios = table(
        "scenario,spot_return,vol_shift,days\nfall,-8%,5%,0\nlater,-8%,0,10\n"
    )
    run = warpcalc.ok(
        "risk", *flags, "2027-01-15", *scenarios, "--per-position", data=book(100, 0.3)
    )
    for row, old, new in zip(run.rows, before.rows, after.rows, strict=True):
        assert float(row["value"]) == pytest.approx(float(old["price"]), abs=5e-4)
        assert float(row["value"]) + float(row["pnl fall"]) == pytest.approx(
            float(new["price"]), abs=1e-3
        )
    expired = run.rows[1]
    assert float(expired["value"]) + float(expired["pnl later"]) == pytest.approx(2)


def test_the_presets_take_their_ranges(warpcalc):
    run = warpcalc.ok("risk", "-", "--preset", "span", data=STOCK)
    assert run.column("scenario") == [str(n) for n in range(1, 17)]
    assert numbers(run) == [
        0,
        0,
        5,
        5,
        -5,
        -5,
        10,
        10,
        -10,
        -10,
        15,
        15,
        -15,
        -15,
        45,
        -45,
    ]
    words = [
        "--price-range",
        "6%",
        "--vol-range",
        "0.1",
        "--days",
        "2",
        "--extreme-multiple",
        "2",
    ]
    call = HEADER + BOOK.splitlines()[1]
    pnl = warpcalc.ok("risk", "-", "--preset", "span", *words, data=call).column("pnl")
    assert float(pnl[5]) == pytest.approx(acme(-0.02, -0.1, 0, 2) - acme())
    assert float(pnl[14]) == pytest.approx(acme(0.12, 0, 0, 2) - acme())
    words = ["--preset", "span", "--extreme-weight", "0.5", "--summary"]
    [row] = warpcalc.ok("risk", "-", *words, data=STOCK).rows
    assert (float(row["worst_pnl"]), row["worst_scenario"]) == (
        pytest.approx(-22.5),
        "16",
    )
    words = ["--preset", "tims", "--range-down", "10%", "--range-up", "0.05"]
    assert numbers(warpcalc.ok("risk", "-", *words, data=STOCK)) == [
        -10,
        -8,
        -6,
        -4,
        -2,
        1,
        2,
        3,
        4,
        5,
    ]


def test_value_at_risk_is_the_kth_largest_weighted_loss(warpcalc, table):
    rows = "".join(
        f"day {n},{(n - 500) / 1000},{0.5 if n == 0 else ''}\n" for n in range(1000)
    )
    words = ["risk", "-", *table("scenario,spot_return,weight\n" + rows)]
    [row] = warpcalc.ok(*words, "--summary", data=STOCK).rows
    assert (row["worst_scenario"], row["status"]) == ("day 1", "ok")
    figures = [
        float(row[name])
        for name in ["worst_pnl", "value_at_risk", "expected_shortfall"]
    ]
    assert figures == pytest.approx([-49.9, 49.0, 49.45])
    run = warpcalc.ok(*words, "--var", "95%", data=STOCK)
    assert run.out.startswith("scenario,pnl\nday 0,-50\n")
    assert "at 95%, value at risk 45.00 and expected shortfall 47.45" in run.err


def test_the_summary_has_the_greeks_in_both_units(warpcalc):
    call = HEADER + BOOK.splitlines()[1]
    [own] = json.loads(warpcalc.ok("price", "-", "--greeks", "--json", data=call).out)
    words = ["risk", "-", "--preset", "span", "--summary", "--json"]
    group, _ = json.loads(warpcalc.ok(*words, "--by", "underlying", data=BOOK).out)
    expected = {
        name: 300 * own[name] for name in ["delta", "gamma", "theta", "vega", "rho"]
    }
    expected |= {
        "value": acme(),
        "cash_delta": expected["delta"] * 100,
        "gamma_1pct": expected["gamma"] * 100**2 / 100,
        "vega_point": expected["vega"] / 100,
        "theta_day": expected["theta"] / 365,
    }
    assert {name: group[name] for name in expected} == pytest.approx(expected)
    position, _, stock = json.loads(
        warpcalc.ok(*words, "--per-position", data=BOOK).out
    )
    assert {name: position[name] for name in group} == group
    assert (stock["value"], stock["delta"], stock["vega"], stock["theta"]) == (
        350,
        7,
        0,
        0,
    )
    assert stock["worst_scenario"] == "16"


def test_a_failed_row_leaves_its_group_blank_and_is_named(warpcalc):
    book = BOOK + (
        "c,ACME,call,european,1,1,100,105,0.05,9.99,1\n"
        "a,ACME,call,european,,1,100,105,0.05,0.2,1\n"
        "a,ACME,call,european,1,1,100,-5,0.05,0.2,1\n"
    )
    words = ["risk", "-", "--spot-shocks", "0.1", "--vol-shocks", "0,0.05"]
    run = warpcalc(*words, "--by", "desk", data=book)
    assert run.status == 3
    assert [bool(cell) for cell in run.column("pnl")] == [
        True,
        True,
        False,
        False,
        True,
        False,
    ]
    assert (
        'line 6: quantity is missing (and 1 more); group "a" is incomplete' in run.err
    )
    assert "3 rows failed" in run.err
    b, a, c = warpcalc(*words, "--by", "desk", "--summary", data=book).rows
    assert (b["status"], a["value"], a["worst_scenario"], c["value_at_risk"]) == (
        "ok",
        "",
        "",
        "",
    )
    assert c["status"].startswith('line 5: in scenario "spot +10% vol +5", volatility')
    assert warpcalc(*words, data=book).column("pnl") == ["", ""]
    run = warpcalc(*words, "--per-position", data=book)
    assert run.status == 3
    assert [status[:6] for status in run.column("status")] == [
        "ok",
        "ok",
        "ok",
        "in sce",
        "quanti",
        "strike",
    ]


def test_a_terminal_gets_a_grid_for_each_group(warpcalc):
    book = HEADER + '"a\x1b[2J",ACME,stock,,2000,,100,,,,\nb,ACME,stock,,-1,,100,,,,\n'
    words = ["--spot-shocks", "-10%,25%", "--vol-shocks", "0,5%", "--by", "desk"]
    lines = warpcalc.on_terminal("risk", "-", *words).finish(book)
    assert lines[-10:-1] == [
        'a [2J: value 200,000; worst case -20,000 in scenario "spot -10% vol +0"',
        "spot   vol +0   vol +5",
        "-10%  -20,000  -20,000",
        "+25%   50,000   50,000",
        "",
        'b: value -100.00; worst case -25.00 in scenario "spot +25% vol +0"',
        "spot  vol +0  vol +5",
        "-10%   10.00   10.00",
        "+25%  -25.00  -25.00",
    ]


def test_names_cannot_become_formulas(warpcalc, table):
    words = [
        "risk",
        "-",
        *table("scenario,spot_return\n@SUM(A1),-0.5\n"),
        "--by",
        "desk",
    ]
    book = STOCK.replace("\na,", "\n=1+1,")
    assert (
        warpcalc.ok(*words, data=book).out == "desk,scenario,pnl\n'=1+1,'@SUM(A1),-50\n"
    )
    [row] = warpcalc.ok(*words, "--summary", data=book).rows
    assert (row["desk"], row["worst_scenario"]) == ("'=1+1", "'@SUM(A1)")
    run = warpcalc.ok(*words[:-2], "--summary", "--per-position", data=book)
    assert run.column("worst_scenario") == ["'@SUM(A1)"]


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("", "give one of"),
        ("--preset span --spot-shocks 0", "give one of"),
        ("--vol-shocks 0.1", "needs --spot-shocks"),
        ("--spot-shocks -10,0,10", "write -10% or -1000%"),
        ("--spot-shocks 0 --vol-shocks 5", '--vol-shocks: "5" may be in percent'),
        ("--spot-shocks 0,,1", "expected a number"),
        ("--spot-shocks nan", "expected a number"),
        ("--spot-shocks -0,1,0,0,1", "semicolons"),
        ("--preset span --price-range 15", "may be in percent"),
        ("--preset tims --range-down -0.1", "0 or more"),
        ("--preset tims --days 1", "--days is for --preset span"),
        ("--preset span --var 99", "0.99 or 99%"),
        ("--preset span --by book", "no column book"),
        ("--preset span --by desk --per-position", "takes no --by"),
        ("--preset span --method crr", "--method"),
        ("--scenarios -", "standard input"),
    ],
)
def test_unfit_flags_are_refused(warpcalc, words, saying):
    warpcalc.refuses("risk", "-", *words.split(), data=BOOK, saying=saying)


def test_the_limits_are_stated_and_held_to(warpcalc, table):
    assert warpcalc.ok("info").column("scenarios") == ["100000"]
    shocks = ",".join(str(n / 1000) for n in range(317))
    words = ["risk", "-", "--spot-shocks", shocks, "--vol-shocks", shocks]
    warpcalc.refuses(*words, data=BOOK, saying="limit of 100000 scenarios")
    text = "scenario,spot_return\n" + "".join(f"{n},0.25\n" for n in range(100_000))
    assert (
        warpcalc.ok("risk", "-", *table(text), data=STOCK).column("pnl")
        == ["25"] * 100_000
    )
    book = HEADER + "".join(f"{n},ACME,stock,,1,,100,,,,\n" for n in range(1400))
    warpcalc.refuses(
        "risk", "-", *table(text), "--by", "desk", data=book, saying="1024 MiB"
    )
    warpcalc.refuses(
        "risk", "-", *table(text + "more,0\n"), data=BOOK, saying="line 100002"
    )


def test_many_batches_have_the_same_bits_on_several_servers(
    warpcalc, start_server, table
):
    book = HEADER + "".join(
        f"d{n % 3},U{n % 7},put,european,{math.sin(n)},1,100,{80 + n % 41},0.05,0.2,1\n"
        for n in range(70_000)
    )
    rows = "".join(
        f"s{n},U{u},{math.cos(n + u) / 5}\n" for n in range(4) for u in range(7)
    )
    words = [
        "risk",
        "-",
        *table("scenario,underlying,spot_return\n" + rows),
        "--by",
        "desk",
    ]
    alone = warpcalc.ok(*words, data=book)

    def put(spot, n):
        return math.sin(n) * black_scholes(False, spot, 80 + n % 41, 0.05, 0, 0.2, 1)

    last = sum(
        put(100 + 20 * math.cos(3 + n % 7), n) - put(100, n)
        for n in range(2, 70_000, 3)
    )
    assert float(alone.column("pnl")[-1]) == pytest.approx(last, abs=1e-6)
    with start_server("--workers", "1") as other:
        servers = f"{other.grpc},{warpcalc.address}"
        assert warpcalc.ok(*words, "--server", servers, data=book).out == alone.out


def test_an_interrupted_run_shows_progress_and_leaves_no_files(warpcalc, tmp_path):
    words = [
        "--preset",
        "tims",
        "--html",
        tmp_path / "page.html",
        "-o",
        tmp_path / "out",
    ]
    terminal = warpcalc.on_terminal("risk", "-", *words)
    terminal.process.stdin.write(
        (STOCK + STOCK.removeprefix(HEADER) * 400_000).encode()
    )
    terminal.process.stdin.flush()
    assert "positions done" in terminal.read(until="positions done")
    assert len(list(tmp_path.iterdir())) == 2
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.process.wait() == -signal.SIGINT
    assert not list(tmp_path.iterdir())
