"""Schedules of cash dividends, and which one each row has."""

from collections.abc import Mapping
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from .._arrays.columns import is_null, reals
from .._arrays.frames import array_of, series_of
from .._arrays.keys import distinct
from .._errors import InvalidArgument, invalid
from . import times
from .tables import Table, dated, look_up

_MOST_YEARS = 200  # of an expiry. A larger number is a date, or else a mistake


def dividend_table(dividends: Any, keys: Any, clock: times.Clock) -> Table:
    if isinstance(dividends, Mapping) or keys is not None:
        places, given = look_up("dividends", dividends, "schedule", keys)
    elif _is_text(dividends):
        places, texts = distinct("dividends", dividends)
        given = texts.tolist()
    else:
        places, given = np.zeros((), np.intp), [dividends]
    # A market has thousands of schedules, so their pairs are converted all at once.
    schedules = [one if type(one) is list else _pairs_of(one) for one in given]
    pairs = list(chain.from_iterable(schedules))
    if not _are_pairs(pairs):
        raise _malformed(next(one for one in schedules if not _are_pairs(one)))
    when = list(map(itemgetter(0), pairs))
    ex_dates = times.read("dividends", when, _MOST_YEARS, clock.order)
    amounts = reals("dividends", list(map(itemgetter(1), pairs)))
    if ex_dates.points.ndim > 1 or amounts.ndim > 1:
        raise _malformed(dividends)
    sizes = np.fromiter(map(len, schedules), np.intp)
    table = Table.of(ex_dates.points["years"], amounts, sizes, places)
    if not ex_dates.has_dates():
        return table
    return dated(
        "dividends", table, ex_dates.points, clock.start, times.years_to_ex_dates
    )


def _is_text(dividends: Any) -> bool:
    """Whether this is a column of schedules, each written as "0.25:1;0.75:1"."""
    if series_of(dividends) is not None:
        return True
    if isinstance(dividends, np.ndarray) and dividends.dtype.kind != "O":
        return dividends.dtype.kind in "UT"
    items = np.asarray(dividends, object)
    return str in set(map(type, items.flat)) and (
        items.ndim < 2 or isinstance(dividends, np.ndarray)
    )


def _pairs_of(schedule: Any) -> list[Any]:
    if is_null(schedule):
        return []
    try:
        if isinstance(schedule, str):
            texts = filter(str.strip, schedule.split(";"))
            pairs = (text.rsplit(":", 1) for text in texts)
            return [(time, float(amount)) for time, amount in pairs]
        if isinstance(schedule, tuple):
            return list(schedule)
        return list(array_of("dividends", schedule).tolist())
    except (TypeError, ValueError):
        raise _malformed(schedule) from None


def _are_pairs(items: list[Any]) -> bool:
    kinds = set(map(type, items))
    try:
        sizes = set(map(len, items))
    except TypeError:
        return False
    return sizes <= {2} and all(issubclass(k, tuple | list | np.ndarray) for k in kinds)


def _malformed(schedule: Any) -> InvalidArgument:
    expected = '(ex-date, amount) pairs, or text such as "0.25:1;0.75:1"'
    return invalid("dividends", f"{schedule!r:.80}", expected)
