"""Positions as brokers export them, and their groups."""

import io

import numpy as np
import pandas as pd
import pytest
import warpcalc
from books import PUT, black_scholes
from numpy.testing import assert_allclose
from test_chains import READERS

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

MARKET = {"rate": 0.04, "as_of": "2027-01-15"}
DROP = {"scenario": "drop", "underlying": ["ACME", "XYZ"], "spot_return": [-0.1, -0.2]}
# Each has 50 shares of ACME, is short 2 of its puts, and has 3 calls on XYZ.
FILES = {
    "plain": """underlying,type,style,quantity,multiplier,spot,strike,expiry,volatility
        ACME,stock,,50,,100,,,
        ACME,put,european,-2,100,100,95,2027-03-29,0.25
        XYZ,call,european,3,100,40,42.5,2027-03-29,0.5""",
    "symbols": """Symbol,Type,Exercise,Qty,Contract Size,Underlying Price,IV
        ACME,Equity,--,50,1,100,--
        ACME  270329P00095000,Put,E,-2,100,100,25%
        XYZ-29MAR27-42.5-C,Call,E,3,100,40,50%""",
    "days": """Ticker,C/P,Style,Position,Side,Mult,Underlying,Strike,DTE,Vol (%)
        ACME,SHARES,,50,Long,,100.0,0,0,0
        ACME ,P,E,-2,Short,100,100.0,95,73,25
        XYZ,C,E,3,Long,100,40.000000001,42.5,73,50""",
    "blank root": """Symbol,Root,Right,Style,Pos,Multiplier,S,Sigma
        ACME,,Underlying,,50,,100,
        ACMEW270329P00095000,ACME,P,E,-2,100,100,0.25
        XYZ270329C00042500,XYZ,C,E,3,100,40,0.5""",
}


def frame(name, read=pd.read_csv):
    return read(io.BytesIO(FILES[name].replace("\n        ", "\n").encode()))


def worth(acme=100, xyz=40):
    put = black_scholes("put", acme, 95, 0.04, 0.25, 0.2)
    call = black_scholes("call", xyz, 42.5, 0.04, 0.5, 0.2)
    return np.array([50 * acme - 200 * put, 300 * call])


@pytest.mark.parametrize("read", READERS.values())
@pytest.mark.parametrize("name", FILES)
def test_brokers_files(client, name, read):
    positions = frame(name, read)
    risk = client.risk(positions, DROP, by="underlying", **MARKET)
    assert risk.groups == ["ACME", "XYZ"]
    assert_allclose(risk.value, worth())
    assert_allclose(risk.pnl[:, 0], worth(90, 32) - worth())
    for result in (risk.summary(), risk.to_frame()):
        assert type(result) is type(positions)


@pytest.mark.parametrize(
    ("name", "label"), [("plain", "underlying"), ("symbols", "Symbol")]
)
def test_the_index_may_name_the_positions(client, name, label):
    risk = client.risk(frame(name).set_index(label), DROP, **MARKET)
    assert_allclose(risk.pnl, (worth(90, 32) - worth()).sum())


def test_a_mapping_may_have_vendors_names_and_arguments(client):
    columns = frame("symbols").to_dict("list") | MARKET | {"rate": 0.5}
    assert_allclose(client.risk(columns, rate=0.04).value, worth().sum())


def test_one_multiplier_for_all_is_the_options_alone(client):
    bare = frame("plain").drop(columns="multiplier")
    assert_allclose(client.risk(bare, multiplier=100, **MARKET).value, worth().sum())
    futures = frame("plain").assign(multiplier=[3, 1, 1])
    risk = client.risk(futures, multiplier=100, **MARKET)
    assert_allclose(risk.value, worth().sum() + 2 * 50 * 100)
    risk = client.risk(bare, multiplier=[2, 100, None], by="type", **MARKET)
    assert risk.value[0] == 2 * 50 * 100
    assert risk.status.tolist() == ["ok", "ok", "row 2: invalid_quantity"]


def test_holdings_need_no_schedule_or_curve_and_have_only_a_delta(client):
    book = frame("plain").assign(schedule=[None, "a", "a"], curve=[None, "usd", "usd"])
    market = MARKET | {"rate": {"usd": warpcalc.Curve([1], [0.04])}}
    cash = {"a": [("2027-02-01", 1)]}
    for rows in (book, book[:1]):
        risk = client.risk(rows, {"days": 30}, "type", dividends=cash, **market)
        stock = risk.summary().loc["stock"]
        assert stock[["value", "delta", "cash_delta"]].tolist() == [5000, 50, 5000]
        assert not stock[["gamma", "theta", "vega", "rho", "worst_pnl"]].any()
        assert risk.ok.all()


def test_dividends_go_by_underlying_without_a_schedule(client):
    book = PUT | {"quantity": 1, "underlying": [7203, 6758]}
    cash = {6758: [(0.5, 3)], 7203: []}
    risk = client.risk(book, by="underlying", dividends=cash)
    prices = client.price(**PUT, dividends=cash, schedule=book["underlying"])
    assert_allclose(risk.value, prices.price, atol=5e-4)


def test_a_symbol_that_may_be_misread_is_reported(client):
    book = frame("blank root").drop(columns="Root")
    with pytest.warns(UserWarning, match="no scenario moves .* 'ACMEW'"):
        client.risk(book, DROP, **MARKET)


@pytest.mark.parametrize(
    ("positions", "given", "message"),
    [
        (frame("plain").drop(columns="quantity"), {}, "quantity: got nothing among"),
        (
            frame("days").assign(Position=[50, 2, 3]),
            {},
            "'Side' marks positions as short",
        ),
        (frame("plain").assign(type="future"), {}, "type: got 'future'.*stock"),
        (frame("plain").assign(style=None), {}, "style: got None"),
        (frame("plain").assign(Borrow=0.1), {}, "'Borrow' may hold"),
        (
            frame("plain").drop(columns="spot").assign(underlying=7203),
            {},
            "spot: .* may be names or prices",
        ),
        (frame("plain"), {"by": "desk"}, "by: got 'desk'.*'underlying'"),
        (frame("plain"), {"by": [1, 2]}, r"do not broadcast.*by \(2,\)"),
        (frame("plain"), {"by": pd.Series([1, 2, 3], [2, 1, 0])}, "another index"),
        (
            frame("plain"),
            {"quantity": pd.Series([1, 2, 3], [2, 1, 0])},
            "another index",
        ),
        (PUT | {"quantity": [[1, 2], [3, 4]]}, {}, "a value for each position"),
        ([PUT], {}, "positions: got list"),
    ],
)
def test_doubtful_positions_are_refused(client, positions, given, message):
    with pytest.raises(warpcalc.InvalidArgument, match=message):
        client.risk(positions, **MARKET | given)


def test_groups_that_look_alike_get_a_warning(client):
    book = {"type": "stock", "spot": 1, "quantity": [1, 2]}
    with pytest.warns(UserWarning, match="'A' and 'a' are taken for different groups"):
        assert client.risk(book, by=["A", "a"]).value.tolist() == [1, 2]


def test_an_unknown_argument_is_refused(client):
    with pytest.raises(TypeError, match="'steps'"):
        client.risk(PUT, quantity=1, steps=100)


def test_groups_keep_their_keys_and_their_order(client):
    book = pd.DataFrame(
        {"type": "stock", "spot": 1, "quantity": [1, 2, 4, 8]}
        | {"dividend desk": ["007", None, "NA", "007"], "fund": [9, 3, 3, 1]}
    )

    def sums(by, book=book):
        risk = client.risk(book, by=by)
        return list(zip(risk.groups, risk.value, strict=True))

    assert sums("dividend desk") == [("007", 9), (None, 2), ("NA", 4)]
    assert sums(None) == [("total", 15)]
    for by in ("fund", book.fund, book.fund.to_numpy(), [9, 3, 3, 1]):
        assert sums(by) == [(9, 1), (3, 6), (1, 8)]
    assert sums("fund", book.set_index("fund")) == sums("fund")
    assert sums(["fund", "type"]) == [
        ((9, "stock"), 1),
        ((3, "stock"), 6),
        ((1, "stock"), 8),
    ]
    summary = client.risk(book, by=["fund", book.quantity > 2]).summary()
    assert summary.index.names == ["fund", "quantity"]
    assert summary.value[3, True] == 4
