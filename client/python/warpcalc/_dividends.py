"""Schedules of cash dividends, and which one each row has."""

from collections.abc import Mapping
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from ._columns import distinct, is_pandas, reals
from ._errors import InvalidArgument, invalid
from ._tables import Table, look_up


def table_of(dividends: Any, keys: Any) -> Table:
    if isinstance(dividends, Mapping) or keys is not None:
        places, given = look_up("dividends", dividends, "schedule", keys)
    elif _is_text(dividends):
        try:
            places, texts = distinct(dividends)
        except TypeError:
            raise invalid("dividends", "a column of lists", "text") from None
        given = texts.tolist()
    else:
        places, given = np.zeros((), np.intp), [dividends]
    # A market has thousands of schedules, so their pairs are converted all at once.
    schedules = [one if type(one) is list else _pairs_of(one) for one in given]
    pairs = list(chain.from_iterable(schedules))
    if not _are_pairs(pairs):
        raise _malformed(next(one for one in schedules if not _are_pairs(one)))
    years = reals("dividends", list(map(itemgetter(0), pairs)))
    amounts = reals("dividends", list(map(itemgetter(1), pairs)))
    if years.ndim > 1 or amounts.ndim > 1:
        raise _malformed(dividends)
    return Table.of(years, amounts, np.fromiter(map(len, schedules), np.intp), places)


def _is_text(dividends: Any) -> bool:
    """Whether this is a column of schedules, each written as "0.25:1;0.75:1"."""
    if is_pandas(dividends, "Series"):
        return True
    if isinstance(dividends, np.ndarray) and dividends.dtype.kind != "O":
        return dividends.dtype.kind in "UT"
    items = np.asarray(dividends, object)
    return str in set(map(type, items.flat)) and (
        items.ndim < 2 or isinstance(dividends, np.ndarray)
    )


def _pairs_of(schedule: Any) -> list[Any]:
    blank = isinstance(schedule, float) and np.isnan(schedule)
    if schedule is None or blank or type(schedule).__name__ == "NAType":
        return []
    try:
        if isinstance(schedule, str):
            parts = filter(str.strip, schedule.split(";"))
            return [list(map(float, part.split(":"))) for part in parts]
        return list(np.asarray(schedule).tolist())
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
    expected = '(years, amount) pairs, or text such as "0.25:1;0.75:1"'
    return invalid("dividends", f"{schedule!r:.80}", expected)
