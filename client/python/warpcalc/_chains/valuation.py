"""The day of the valuation, in a frame whose rows may each have their own."""

import contextlib
from typing import Any, get_args

import numpy as np

from .._arrays.frames import Array
from .._arrays.keys import distinct
from .._errors import InvalidArgument
from .._options import times
from .._options.dates import DateOrder
from .doubts import doubt
from .names import Column

_CELLS_EXAMINED = 1000  # of the distinct ones in a column that is not all dates


def valuation_time(
    given: Any, own: Column | None, bare: list[Column], order: DateOrder | None
) -> Any:
    """One date for all rows would be wrong for quotes of several days.

    `given` is one value or None. The column `own` is plainly named as the quotes' dates,
    while those in `bare`, such as DATE, may be any dates.
    """
    if own is not None:
        return own.values if given is None else _own_or_given(own, given, order)
    for column in bare:
        exact = given is not None and _dates(given, order)["timed"].any()
        moments = _moments(_dates_among(column.values), "us" if exact else "D")
        if len(moments) > (0 if given is None else 1):
            remedy = f"pass those dates in as_of=, or {_ignoring(column)}"
            raise doubt("as_of", column, "may hold each row's date", remedy)
    return given


def _own_or_given(column: Column, given: Any, order: DateOrder | None) -> Any:
    """A column of quote dates wins, but takes the argument's time on that same day."""
    own, start = _dates(column.values, order), _dates(given, order)
    days, timed = _moments(own, "D"), own["timed"].any()
    loses_time = len(days) > 1 and start["timed"].any() and not timed
    if loses_time or (len(days) > 0 and not np.isin(_moments(start, "D"), days).any()):
        remedy = f"leave out as_of=, or pass {_ignoring(column)}"
        raise doubt("as_of", column, "has other days", remedy)
    return column.values if timed or len(days) > 1 else given


def _ignoring(column: Column) -> str:
    return f"ignore=[{column.label!r}] to value all rows on one `as_of`"


def _dates(values: Any, order: DateOrder | None) -> Array:
    return times.read("as_of", values, 0, order).points


def _dates_among(values: Any) -> Array:
    """The cells that are dates in any order, which is enough to tell them apart."""
    with contextlib.suppress(InvalidArgument):
        return _dates(values, None)
    found = [_dates([], None)]
    for cell in distinct("as_of", values)[1][:_CELLS_EXAMINED]:
        for order in get_args(DateOrder):
            with contextlib.suppress(InvalidArgument):
                found.append(_dates([cell], order))
                break
    return np.concatenate(found)


def _moments(dates: Array, unit: str) -> Array:
    """The distinct ones, to the day or to the microsecond."""
    walls = dates["wall"].astype(f"M8[{unit}]")
    return np.unique(walls[~np.isnat(walls)])
