"""Schedules and curves that rows share, as protobuf reads them from the requests."""

import math

import numpy as np
import pytest
import warpcalc
from books import PUT
from warpcalc import Curve
from warpcalc._arrays.keys import distinct
from warpcalc._options.book import OptionBook
from warpcalc._rpc.schema import message

UNUSED = (
    "dividend_yield",
    "dividends",
    "schedule",
    "expiry",
    "expiry_time",
    "date_order",
    "as_of",
    "scale",
    "rate_curve",
    "dividend_yield_curve",
)


def batches(**columns):
    book = OptionBook(dict.fromkeys(UNUSED) | PUT | columns, None)
    head = message("PriceStreamRequest")
    for rows, data in book.requests(head, range(book.rows)):
        assert len(data) < 2 << 20
        yield rows, type(head).FromString(data).batch


def points_of_rows(years, values, sizes, numbers, rows):
    lists = np.split(np.column_stack([years, values]), np.cumsum(sizes))
    return [lists[n - 1].tolist() for n in np.broadcast_to(numbers, len(rows))]


@pytest.mark.parametrize(("count", "most"), [(1, 3), (127, 9), (300, 256), (30_000, 2)])
@pytest.mark.parametrize("order", [np.sort, np.asarray])
def test_each_row_gets_its_own_schedule(count, most, order):
    random = np.random.default_rng(count)
    sizes = random.integers(0, most + 1, count)
    schedules = {7 * k - 9: random.random((n, 2)).tolist() for k, n in enumerate(sizes)}
    keys = order(random.choice(list(schedules), 3 * count))
    sent = []
    for rows, batch in batches(dividends=schedules, schedule=keys):
        table = batch.dividends
        sent += points_of_rows(
            table.years, table.amount, table.sizes, table.schedule, rows
        )
    assert sent == [schedules[key] for key in keys]


def test_each_row_gets_its_own_curves():
    curves = {"USD": Curve([1, 2], [0.05, 0.04]), "JPY": Curve(0.5, 0.001), "EUR": None}
    keys = ["JPY", "USD", "USD", "JPY"]
    ((rows, batch),) = batches(
        rate=curves, rate_curve=keys, dividend_yield=curves["USD"]
    )
    usd, jpy = [[1, 0.05], [2, 0.04]], [[0.5, 0.001]]
    for table, expected in [
        (batch.rate_curves, [jpy, usd, usd, jpy]),
        (batch.dividend_yield_curves, [usd] * 4),
    ]:
        sent = points_of_rows(table.years, table.rate, table.sizes, table.curve, rows)
        assert sent == expected
    assert len(batch.spot) == 4
    assert not batch.rate
    assert not batch.dividend_yield


@pytest.mark.parametrize(
    "values",
    [
        np.array([127, -128, 127, 0] * 20, np.int8),
        np.array([2**63 - 1, -(2**63), 5, 5]),
        np.array([2**64 - 1, 0, 0], np.uint64),
        np.array([["bb", "a"], ["a", "ccc"]]),
        np.array([(1, 2), None, "a", None], object),
        np.array([0.5, 0.5, -1]),
        np.array(3),
        np.array([], int),
    ],
)
def test_keys_of_any_type_are_told_apart(values):
    places, uniques = distinct("keys", values)
    assert uniques[places.ravel()].tolist() == values.ravel().tolist()
    assert len(uniques) == len(set(values.flat))


@pytest.mark.parametrize(
    ("years", "rates", "text"),
    [
        ([1, 0.5], [0.1, 0.1], r"years\[1\]: got 0.5 after 1.0, expected .* rising"),
        ([0.5, 1, 1], [0.1] * 3, r"years\[2\]: got 1.0 again"),
        ([1, math.inf], [0.1, 0.1], r"years\[1\]: got inf, expected a finite"),
        ([1, 2], [math.nan, 0.1], r"rates\[0\]: got nan, expected a finite"),
        ([-1, 2], [0.1, 0.1], r"years\[0\]: got -1.0, expected 0 or more"),
        ([1, 2], [0.1], "rates: got 1 values, expected 2"),
        ([], [], "one point or more"),
        ([[1, 2]], [[0.1, 0.1]], "years: got shape"),
        (["1y"], [0.1], "real numbers"),
    ],
)
def test_a_bad_curve_names_its_point(years, rates, text):
    with pytest.raises(warpcalc.InvalidArgument, match=text):
        Curve(years, rates)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"rate": {"a": Curve(1, 0.05)}}, "rate_curve"),
        ({"rate": {"a": Curve(1, 0.05)}, "rate_curve": ["a", "b"]}, "rate_curve"),
        ({"rate": {"a": 0.05}, "rate_curve": "a"}, "rate"),
        ({"dividend_yield_curve": "a"}, "dividend_yield"),
        ({"dividends": [(0.5, 1), (0.7, 1, 2)]}, "dividends"),
        ({"dividends": [{0: 0.5, 1: 1}]}, "dividends"),
        ({"dividends": [([0.5], [1])]}, "dividends"),
    ],
)
def test_bad_tables_are_named(change, field):
    with pytest.raises(warpcalc.InvalidArgument) as caught:
        list(batches(**change))
    assert caught.value.field == field
