"""The files of positions and of scenarios that `warpcalc risk` reads."""

import pytest

FLAGS = [
    "--style",
    "european",
    "--rate",
    "0",
    "--volatility",
    "0",
    "--as-of",
    "2027-01-15",
]
HALF = ["risk", "-", "--spot-shocks", "50%"]
STOCKS = (
    "underlying,type,quantity,spot,strike,expiry_years\n"
    "ACME,stock,1,100,,\n"
    "BOLT,stock,10,100,,\n"
)


def pnl_by(run, column):
    return {row[column]: pytest.approx(float(row["pnl"])) for row in run.rows}


def test_a_brokers_symbols_give_the_underlying_and_holdings_keep_their_size(warpcalc):
    data = (
        "Symbol,Type,Qty,Underlying Price\n"
        'ACME,Equity,"1,000",100.5\n'
        "ACME  270219C00100000,Call,(2),100\n"
        "O:BOLT270219P00060000,Put,1,50\n"
        "BOLT-19FEB27-40-C,C,1,50\n"
    )
    run = warpcalc.ok(
        *HALF, *FLAGS, "--multiplier", "100", "--by", "underlying", data=data
    )
    assert pnl_by(run, "underlying") == {"ACME": 50_250 - 10_000, "BOLT": -1000 + 2500}


def test_a_column_of_names_beats_the_symbols_root(warpcalc):
    data = "Symbol,Ticker,Position,S\nSPXW270219C00100000,SPX,1,100\n"
    run = warpcalc.ok(*HALF, *FLAGS, "--by", "underlying", data=data)
    assert pnl_by(run, "underlying") == {"SPX": 50}
    assert "no multiplier column or --multiplier, so it is 1" in run.err


def test_a_column_named_underlying_holds_names_or_spots(warpcalc):
    data = "Underlying,type,quantity,strike,expiry_years\n{},call,1,100,1\n"
    words = [*HALF, *FLAGS, "--map", "spot=Underlying"]
    run = warpcalc.ok(*words, data=data.format(100))
    assert pnl_by(run, "scenario") == {"spot +50% vol +0": 50}
    warpcalc.refuses(*HALF, *FLAGS, data=data.format("ACME"), saying="no column spot")
    words = ["--spot", "100", "--by", "underlying"]
    assert pnl_by(
        warpcalc.ok(*HALF, *FLAGS, *words, data=data.format(7203)), "Underlying"
    ) == {"7203": 50}


def test_only_a_holding_may_leave_its_multiplier_blank(warpcalc):
    data = (
        "type,quantity,multiplier,spot,strike,expiry_years\n"
        "Shares,1,5,100,,\nSTOCK,1,,100,-,-\ncall,1,,100,100,1\nfuture,1,1,100,,\n"
    )
    run = warpcalc(*HALF, *FLAGS, "--per-position", data=data)
    assert run.column("pnl spot +50% vol +0") == ["250", "50", "", ""]
    assert run.column("status")[2:] == [
        "multiplier is missing",
        "type must be call, put or stock",
    ]


def test_a_holding_does_not_change_the_style_of_later_rows(warpcalc):
    data = "type,quantity,strike,expiry_years\nstock,1,,\nput,1,200,1\n"
    words = [
        "--style",
        "american",
        "--rate",
        "10%",
        "--volatility",
        "0.1",
        "--spot",
        "100",
        "--per-position",
    ]
    assert warpcalc.ok(*HALF, *words, data=data).column("value") == ["100", "100"]


def test_each_side_of_a_chain_has_its_own_quantity(warpcalc):
    words = [*HALF, *FLAGS, "--spot", "100", "--expiry", "1"]
    run = warpcalc.ok(*words, "--by", "type", data="Call Qty,Strike,Put Qty\n2,120,3\n")
    assert pnl_by(run, "type") == {"call": 60, "put": -60}
    data = "Qty,Calls,Strike,Puts\n2,x,120,y\n"
    warpcalc.refuses(*words, data=data, saying="quantities of both sides")


@pytest.mark.parametrize(
    ("data", "saying"),
    [
        ("type,spot,strike,T\ncall,1,1,1\n", "no column quantity"),
        (
            "type,qty,Side,spot,strike,T\ncall,-1,Short,1,1,1\ncall,1,Short,1,1,1\n",
            "line 3, column 3",
        ),
        ("type,qty,spot,strike,T\nstock,1,$5,,\nstock,1,5.25 EUR,,\n", "one currency"),
        (STOCKS + "Total,,11,,,\n", "--totals skip"),
    ],
)
def test_positions_that_could_be_misread_are_refused(warpcalc, data, saying):
    warpcalc.refuses(*HALF, *FLAGS, data=data, saying=saying)


@pytest.fixture
def under(tmp_path):
    (tmp_path / "stocks.csv").write_text(STOCKS)
    return ["risk", tmp_path / "stocks.csv", *FLAGS, "--scenarios", "-"]


@pytest.mark.parametrize(
    "data",
    [
        "scenario,underlying,spot_return\nfall,,-0.025\nfall,BOLT,0.1\n",
        "\ufeffStress tests\r\n\r\nScenario;Ticker;Spot Return (%);Why\r\nfall;;-2,5;x\r\n fall ; BOLT ;10;y\r\n",
        ",date,symbol,return,weight\n0,fall,,(2.5%),2\n1,fall,BOLT,10%,\n",
    ],
)
def test_scenarios_are_read_as_people_save_them(warpcalc, under, data):
    assert pnl_by(warpcalc.ok(*under, data=data), "scenario") == {"fall": 97.5}


@pytest.mark.parametrize(
    ("data", "saying"),
    [
        ("scenario,spot_return\n", "no scenarios"),
        ("spot_return\n0.1\n", "a column named scenario"),
        ("scenario,spot\na,0.1\n", "at least one of"),
        ("scenario,spot_return,vol\na,0.1,0.05\n", 'column 3 ("vol")'),
        ("scenario,days,rate_shift (bp)\na,1,25\n", "rename it"),
        ("scenario,spot_shock,return\na,0.1,0.1\n", "could both be spot_return"),
        ("scenario,spot_return\na,-10\n", "write -10% or -1000%"),
        ("scenario,vol_shift\na,5\n", "put (%) after"),
        ("scenario,spot_return\na,inf\n", "not a finite number"),
        ("scenario,spot_return\n,0.1\n", "name is missing"),
        ("scenario,days\na,-1\n", "below 0"),
        ("scenario,days,weight\na,1,-1\n", "below 0"),
        ("scenario,days\na,1\nb,1\na,2\n", "lines 2 and 4"),
        ("scenario,underlying,days\na,ACME,1\na,BOLT,1\na,ACME,2\n", "lines 2 and 4"),
        ("scenario,underlying,days,weight\na,ACME,1,1\na,BOLT,1,2\n", "line 2 gives"),
        ("scenario,days\ncaf\u00e9,1\nCafe\u0301.,2\n", "may be one scenario"),
        ("scenario,days\na,1\nTotal,1\n", "--totals skip"),
    ],
)
def test_scenarios_that_could_be_misread_are_refused(warpcalc, under, data, saying):
    warpcalc.refuses(*under, data=data, saying=saying)


def test_doubtful_scenarios_get_a_note(warpcalc, under):
    data = "scenario,spot_return,rate_shift,year\na,1.5,#N/A,2008\nb,-150%,0.25,2020\n"
    run = warpcalc.ok(*under, "--ignore", "year", data=data)
    assert pnl_by(run, "scenario") == {"a": 1650, "b": -1100}
    for note in [
        '"1.5" is read as 150%',
        '"#N/A" is read as a blank',
        '"0.25" is read as 25%',
    ]:
        assert note in run.err


def test_groups_that_look_alike_get_a_note(warpcalc, under):
    under[1].write_text(STOCKS + ",Stock,1,100,,\n")
    data = "scenario,underlying,spot_return\na,,0.1\nb,BOLT,0.2\n"
    notes = warpcalc.ok(*under, "--by", "type", data=data).err
    assert '"stock" and "Stock" are taken for different groups' in notes
    assert "rows with no underlying" in notes
    data = "scenario,spot_return\nspot -5,-0.05\nspot +5,0.05\n"
    assert "different" not in warpcalc.ok(*under, data=data).err
