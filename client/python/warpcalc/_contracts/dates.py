"""Each contract's dates of fixing, watching or exercise: a count, or a list."""

import contextlib
import functools
from numbers import Integral
from typing import Any

import numpy as np

from .._arrays.columns import is_null
from .._arrays.frames import Array
from .._options import times
from .._options.tables import Table, dated
from .cells import Cells, cells_of, has_lists, is_column, objects_of

MOST_DATES = 4096  # the server refuses a whole request for a longer list
REFUSED = MOST_DATES + 1  # a count that fails its row alone
_MOST_YEARS = 200  # of an expiry
_LEAST_DATE = 20_000  # as a number: a spreadsheet's, 20270319 or a Unix time


class Dates:
    def __init__(self, values: Any) -> None:
        objects = objects_of("dates", values)
        cells = cells_of("dates", objects, int(_last_axis_is_a_list(values, objects)))
        counts = [_count(cell) for cell in cells.cells]
        lists = [
            c if n is None else () for c, n in zip(cells.cells, counts, strict=True)
        ]
        self._lists = Cells(lists, cells.places)
        # Each row's count, which is 0 if it has a list, and whether it has either.
        self.counts: Array = np.array([n or 0 for n in counts], np.intp)[cells.places]
        self.given: Array = cells.sizes().take(cells.places) > 0
        self.sizes: Array = self.counts + self._lists.sizes().take(cells.places)

    def table(self, clock: times.Clock) -> Table:
        """The lists. A date counts as an expiry does, so the last can be the expiry."""
        when = times.read("dates", self._lists.items(), _MOST_YEARS, clock.order)
        years = when.points["years"]
        table = Table.of(years, years, self._lists.sizes(), self._lists.places)
        if not when.has_dates():
            return table
        count = functools.partial(clock.years_as_to_expiry, "dates")
        return dated("dates", table, when.points, clock.start, count)


def _last_axis_is_a_list(values: Any, objects: Array) -> bool:
    """Integers are counts, one for each row, while floats and dates make up a list."""
    if is_column(values) or objects.ndim == 0 or has_lists(objects):
        return False
    if any(map(is_null, objects.flat)):
        return False
    return objects.shape[-1] == 0 or not all(
        isinstance(cell, Integral | str) and _count(cell) is not None
        for cell in objects.flat
    )


def _count(cell: Any) -> int | None:
    """A lone whole number is a count, even as 12.0, which a column with gaps has."""
    if isinstance(cell, tuple):
        return REFUSED if len(cell) > MOST_DATES else None
    with contextlib.suppress(TypeError, ValueError):
        if (number := float(cell)).is_integer() and number < _LEAST_DATE:
            return int(number) if 0 <= number <= MOST_DATES else REFUSED
    return None
