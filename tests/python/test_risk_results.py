"""The measures of risk, and their frames and pictures."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import warpcalc
from books import PUT
from matplotlib import pyplot
from numpy.testing import assert_allclose
from warpcalc import Scenarios

SHARES = {"type": "stock", "spot": 1000, "quantity": [1, -2], "desk": ["long", "short"]}


@pytest.mark.parametrize(
    ("count", "level", "k"),
    [
        (1000, 0.99, 10),
        (250, 0.99, 3),
        (100, 1 - 0.07, 7),
        (20, 0.999, 1),
        (7, 0.01, 7),
    ],
)
def test_the_quantile_rule(client, count, level, k):
    returns = -np.random.default_rng(1).permutation(np.arange(1, count + 1)) / 1000
    risk = client.risk(SHARES, Scenarios.history(returns), by="desk")
    assert_allclose(risk.value_at_risk(level), [count - k + 1, -2 * k])
    assert_allclose(risk.expected_shortfall(level), [count - (k - 1) / 2, -(k + 1)])
    assert_allclose(risk.worst_pnl, [-count, 2])
    assert risk.worst_scenario.tolist() == [returns.argmin(), returns.argmax()]
    assert_allclose(risk.total.value_at_risk(level), -k)


def test_weights_count_in_the_measures_but_not_in_the_pnl(client):
    table = {"scenario": list("abcd"), "spot_return": [-0.5, -0.25, -0.25, -0.125]}
    risk = client.risk(SHARES, table | {"weight": [0.25, None, 1, 0]}, "desk").group(
        "long"
    )
    assert risk.pnl.tolist() == [[-500, -250, -250, -125]]
    assert (risk.worst_pnl[0], risk.worst_scenario[0]) == (-250, "b")
    assert risk.value_at_risk(0.25) == 125
    assert risk.expected_shortfall(0.25) == pytest.approx(625 / 3)


def test_bad_requests_of_a_result_are_named(client):
    risk = client.risk(SHARES, Scenarios.span(), by="desk")
    for ask, message in [
        (lambda: risk.value_at_risk(99), "level: got 99"),
        (lambda: risk.summary(1), "level: got 1"),
        (lambda: risk.group("flat"), "'long', 'short'"),
        (risk.ladder, "Scenarios.grid"),
    ]:
        with pytest.raises(warpcalc.InvalidArgument, match=message):
            ask()


def test_frames_of_pandas_are_labelled(client):
    columns = {"style": "european", "quantity": [1, -2], "desk": ["a", "b"]}
    book = pd.DataFrame(PUT | columns, index=[7, 5])
    grid = Scenarios.grid(np.linspace(-0.3, 0.3, 7), [0, 0.05])
    risk = client.risk(book, grid, by="desk", each=True)
    cell = risk.pnl[1, risk.scenarios.index("spot -10% vol +5")]
    assert risk.group("b").ladder().loc[-0.1, 0.05] == cell
    assert risk.ladder().loc[-0.1, 0.05] == pytest.approx(cell / 2)
    long = risk.to_frame()
    assert long.columns.tolist() == ["desk", "scenario", "pnl"]
    assert long.set_index(["desk", "scenario"]).pnl["b", "spot -10% vol +5"] == cell
    assert risk.summary().loc["b", "worst_scenario"] == "spot -30% vol +5"
    assert risk.positions.summary().value.to_dict() == dict(
        zip([7, 5], risk.value, strict=True)
    )


def test_frames_of_polars_have_their_labels_as_columns(client):
    book = pl.DataFrame(SHARES).rename({"desk": "status"})
    risk = client.risk(book, Scenarios.grid([-0.5, 0.25]), by="status", each=True)
    summary = risk.summary().select("status_group", "worst_pnl", "status")
    assert summary.rows() == [("long", -500, "ok"), ("short", -500, "ok")]
    assert risk.ladder().to_dicts()[0] == {"spot_return": -0.5, "0.0": 500}
    assert risk.positions.to_frame()["row"].to_list() == [0, 0, 1, 1]


@pytest.fixture
def drawn():
    def drawn(risk):
        axes = risk.plot()
        axes.figure.savefig(io.BytesIO())
        return axes

    pyplot.switch_backend("agg")
    yield drawn
    pyplot.close("all")


def test_a_grid_is_drawn_as_a_heat_map(client, drawn):
    risk = client.risk(PUT, Scenarios.grid([-0.1, 0, 0.1], [0, 0.05]), quantity=1)
    axes = drawn(risk)
    assert_allclose(axes.images[0].get_array(), risk.ladder().T)
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["-10", "+0", "+10"]


def test_many_scenarios_are_drawn_as_a_histogram(client, drawn):
    risk = client.risk(SHARES, Scenarios.history(np.arange(200) / 1000))
    axes = drawn(risk)
    assert sum(bar.get_height() for bar in axes.patches) == 200
    assert_allclose([line.get_xdata()[0] for line in axes.lines], [-198, -198.5])


def test_names_are_drawn_as_text(client, drawn):
    name = r"$\nosuch{$"
    risk = client.risk(SHARES, {"scenario": name, "spot_return": 0.5}, by=[name, name])
    axes = drawn(risk)
    assert axes.get_title() == axes.get_yticklabels()[0].get_text() == name
    assert axes.patches[0].get_width() == -500


@pytest.mark.parametrize(
    "scenarios",
    [
        Scenarios.grid([0, 0.1], [0, 0.1]),
        Scenarios.span(),
        Scenarios.history(np.zeros(99)),
    ],
)
def test_a_picture_says_that_it_is_incomplete(client, drawn, scenarios):
    risk = client.risk(SHARES, scenarios, by="desk", spot=[1, -1])
    assert drawn(risk).get_title() == "total, incomplete: row 1: invalid_spot"
