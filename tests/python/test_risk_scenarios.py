"""Tables, grids, presets and histories. A share's profit shows the shock that it got."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import warpcalc
from books import black_scholes
from numpy.testing import assert_allclose
from test_chains import READERS
from warpcalc import Scenarios

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SHARES = {"type": "stock", "spot": 100, "quantity": 1, "underlying": ["A", "B", "7203"]}
CALL = {"type": "call", "spot": 100, "strike": 100, "rate": 0.03, "volatility": 0.2}
DAYS = pd.to_datetime(["2027-01-04", "2027-01-05"])
RETURNS = pd.DataFrame(
    {"B": [0.03, 0.04], 7203: [0.05, 0.06], "A": [0.01, -0.02]}, DAYS
)


def moves(client, scenarios):
    """In percent, by underlying and scenario."""
    return client.risk(SHARES, scenarios, by="underlying").pnl.round(9).tolist()


def table(text, read=pd.read_csv):
    return read(io.BytesIO(text.replace(" | ", "\n").encode()))


def assert_shocks(client, scenarios, expected, days=0):
    """`expected` has each scenario's return and shift of the volatility."""
    position = CALL | {"style": "european", "expiry_years": 1, "quantity": 1}
    risk = client.risk(position, scenarios)
    prices = [
        black_scholes("call", 100 * (1 + spot), 100, 0.03, 0.2 + vol, 1 - days / 365)
        for spot, vol in expected
    ]
    assert_allclose(risk.value + risk.pnl[0], prices, atol=1e-10)
    return risk


@pytest.mark.parametrize("read", READERS.values())
def test_an_own_row_replaces_the_common_one_and_the_omitted_are_left_alone(
    client, read
):
    text = "scenario,underlying,spot_return | z,B,0.02 | y,A,-0.1 | z,,0.05 | x,,0.01 | x,7203,"
    assert moves(client, table(text, read)) == [[5, -10, 1], [2, 0, 1], [5, 0, 0]]
    assert Scenarios(table(text, read)).names == ["z", "y", "x"]


def test_no_days_pass_for_an_omitted_underlying(client):
    book = CALL | {
        "style": "E",
        "expiry_years": 1,
        "quantity": 1,
        "underlying": ["A", "B"],
    }
    week = {"scenario": "week", "underlying": "A", "days": 7}
    (named,), (omitted,) = client.risk(book, week, by="underlying").pnl
    assert named < 0 == omitted


@pytest.mark.parametrize(
    "text",
    [
        "scenario,spot_return | a,-0.1 | b,0.025",
        "Scenario,Spot Return,Comment | a,-10%,a crash | b,+2.5 %,",
        "Name,Spot Shock (%) | a,-10 | b,2.5",
        "spot_return,underlying,weight | -10%,, | 0.025,,",
    ],
)
@pytest.mark.parametrize("read", READERS.values())
def test_tables_as_people_write_them(client, text, read):
    assert moves(client, table(text, read)) == [[-10, 2.5]] * 3


def test_numbers_name_underlyings_as_text_does(client):
    text = "scenario,underlying,spot_return | a,7203,0.1 | a,,0.01"
    assert table(text).underlying.dtype == float
    assert moves(client, table(text)) == [[1], [1], [10]]


def test_no_level_of_an_index_is_overlooked():
    frame = table("scenario,asset,spot_return | a,A,0.1")
    with pytest.raises(warpcalc.InvalidArgument, match="the columns 'asset'"):
        Scenarios(frame.set_index(["scenario", "asset"]))


def test_an_index_names_scenarios():
    frame = pd.DataFrame({"spot_return": [0.1, 0.2]}, ["up", "more"])
    assert Scenarios(frame).names == ["up", "more"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scenario,spot_return | a,0.1 | b,-10", "-10 in row 1.*percent=True"),
        ("scenario,vol_shift | a,5", "vol_shift: got 5 in row 0"),
        ("scenario,rate_shift | a,0.25", "rate_shift: got 0.25"),
        ("scenario,spot_return | a,inf", "finite"),
        ("scenario,spot_return | a,down", "spot_return: .*down"),
        ("scenario,days | a,-1", "days: got -1 in row 0, expected 0 or more"),
        ("scenario,days,weight | a,1,-1", "weight: got -1"),
        ("scenario,spot_return,vol | a,0.1,5%", "the columns 'vol'"),
        ("date,A,B | 2027-01-04,0.1,0.2", "'A', 'B'.*Scenarios.history"),
        ("scenario,asset,spot_return | a,A,0.1", "the columns 'asset'"),
        ("scenario,comment | a,b", "spot_return"),
        ("scenario,days | a,1 | ,2", "a blank in row 1"),
        ("underlying,days | A,1 | B,1", "scenario: got nothing"),
        ("scenario,days", "scenarios: got"),
        ("scenario,days | a,1 | b,1 | a,2", "'a' for all underlyings in rows 0 and 2"),
        ("scenario,underlying,days | a,A,1 | a,B,1 | a,B ,1", "'B' in rows 1 and 2"),
        (
            "scenario,underlying,days,weight | a,A,1,1 | a,B,1,2",
            "1 in row 0 and 2 in row 1",
        ),
    ],
)
def test_doubtful_tables_are_refused(text, message):
    with pytest.raises(warpcalc.InvalidArgument, match=message):
        Scenarios(table(text))


def test_percent_settles_large_shocks(client):
    shocks = {"spot_return": ["-10", "150", "5%"]}
    assert moves(client, Scenarios(shocks, percent=True))[0] == [-10, 150, 5]
    assert moves(client, Scenarios(shocks, percent=False))[0] == [-100, 15_000, 5]
    assert moves(client, Scenarios.grid([-10, 10], percent=True))[0] == [-10, 10]
    assert moves(client, Scenarios.history(RETURNS * 100, percent=True))[0] == [1, -2]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Scenarios.grid([-10, 10]), "spot_shocks: got -10"),
        (lambda: Scenarios.grid([0.1], [-5, 5]), "vol_shocks: got -5"),
        (lambda: Scenarios.grid([]), "one number or more"),
        (lambda: Scenarios.grid([0.1, None]), "without gaps"),
        (lambda: Scenarios.span(15), "price_range: got 15"),
        (lambda: Scenarios.tims(-0.15), "down: got -0.15"),
        (lambda: Scenarios("span"), "warpcalc.Scenarios"),
        (lambda: Scenarios.history(RETURNS * 100), r"spot_returns\['B'\]: got 3"),
        (lambda: Scenarios.history(RETURNS.diff()), "a gap at 2027-01-04"),
        (
            lambda: Scenarios.history(RETURNS, RETURNS[::-1]),
            "vol_shifts: got other days",
        ),
        (
            lambda: Scenarios.history(RETURNS, [0, 0, 0]),
            r"vol_shifts: got shape \(3,\)",
        ),
        (lambda: Scenarios.history(RETURNS.to_numpy()), "a frame or a mapping"),
        (lambda: Scenarios.history(RETURNS[["A", "A"]]), "'A' twice"),
        (lambda: Scenarios.history(pd.concat([RETURNS] * 2)), "several rows"),
        (
            lambda: Scenarios.history(RETURNS[["A"]], RETURNS),
            "no column for 'B', '7203'",
        ),
        (lambda: Scenarios.history({"A": [0], "a": [0]}), "may be one underlying"),
        (lambda: Scenarios.history(None), "spot_returns: got nothing"),
        (lambda: Scenarios.history(RETURNS[:0]), "no rows"),
    ],
)
def test_doubtful_arguments_are_refused(make, message):
    with pytest.raises(warpcalc.InvalidArgument, match=message):
        make()


def test_names_that_match_nothing_are_reported(client):
    some = table("scenario,underlying,spot_return | a,A,0.1 | a,Y,0.1 | a,ZZ,0.1")
    with pytest.warns(UserWarning, match="no position has .* 'Y', 'ZZ'$") as caught:
        assert moves(client, some) == [[10], [0], [0]]
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(
        warpcalc.InvalidArgument, match="with 'A', 'B', '7203'.*'Y', 'ZZ'"
    ):
        moves(client, some[1:])
    with pytest.raises(warpcalc.InvalidArgument, match="positions with none"):
        client.risk(SHARES | {"underlying": None}, some)
    with pytest.warns(UserWarning, match="no scenario moves .* ''"):
        client.risk(SHARES | {"underlying": ["A", None]}, some[:1])
    history = Scenarios.history(RETURNS.drop(columns="B"), days=1)
    with pytest.warns(UserWarning, match="no scenario moves .* 'B'"):
        assert moves(client, history)[1] == [0, 0]


def test_a_grid(client):
    grid = Scenarios.grid(np.linspace(-0.07, 0.07, 3), [-0.0, "2.5%"])
    assert grid.names[:4] == [
        "spot -7% vol +0",
        "spot -7% vol +2.5",
        "spot +0% vol +0",
        "spot +0% vol +2.5",
    ]
    assert_shocks(client, grid, [(s, v) for s in (-0.07, 0, 0.07) for v in (0, 0.025)])


def test_span(client):
    span = Scenarios.span(0.06, "4%", days=2, extreme_multiple=2, extreme_weight=0.3)
    spots = (0, 0.02, -0.02, 0.04, -0.04, 0.06, -0.06)
    expected = [(s, v) for s in spots for v in (0.04, -0.04)] + [(0.12, 0), (-0.12, 0)]
    assert assert_shocks(client, span, expected, days=2).scenarios == list(range(1, 17))
    risk = client.risk(SHARES, Scenarios.span(), by="underlying")
    assert_allclose(risk.pnl[:, 15], -45)
    assert_allclose(risk.worst_pnl, -45 * 0.35)
    assert risk.worst_scenario.tolist() == [16] * 3


def test_tims(client):
    expected = [-8, -6.4, -4.8, -3.2, -1.6, 1.2, 2.4, 3.6, 4.8, 6]
    assert moves(client, Scenarios.tims(0.08, 0.06))[0] == expected
    assert Scenarios.tims().names[::9] == ["spot -15% vol +0", "spot +15% vol +0"]


def test_a_history_in_any_form(client):
    columns = {str(name): values.to_numpy() for name, values in RETURNS.items()}
    dated = pl.DataFrame({"when": DAYS.date.tolist(), **columns})
    dates = [dt.date(2027, 1, 4), dt.date(2027, 1, 5)]
    for returns, names in [
        (RETURNS, list(DAYS)),
        (RETURNS.rename_axis("Date").reset_index(), list(DAYS)),
        (dated, dates),
        (dated.to_arrow(), dates),
        (columns, [0, 1]),
    ]:
        history = Scenarios.history(returns)
        assert moves(client, history) == [[1, -2], [3, 4], [5, 6]]
        assert history.names == names
    assert moves(client, Scenarios.history(RETURNS.A)) == [[1, -2]] * 3
    assert_shocks(client, Scenarios.history([0.1, 0], 0.05), [(0.1, 0.05), (0, 0.05)])
