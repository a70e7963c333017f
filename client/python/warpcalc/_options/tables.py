"""Lists of points in time that rows share: schedules of dividends, curves and dates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays.columns import Rows, Shape, column, ranges, shared_shape
from .._arrays.frames import Array
from .._arrays.keys import distinct, distinct_rows
from .._errors import invalid
from .._rpc import wire
from .times import Times


@dataclass(frozen=True)
class Table:
    """The lists end to end, as in the messages Dividends and Curves."""

    years: Array
    values: Array
    starts: Array  # of each list among the points
    sizes: Array
    places: Array  # each row's list; it broadcasts with the other columns

    @staticmethod
    def of(years: Array, values: Array, sizes: Array, places: Array) -> "Table":
        years, values = np.asarray(years, "<f8"), np.asarray(values, "<f8")
        return Table(years, values, sizes.cumsum() - sizes, sizes, places)

    def used_by(self, shape: Shape, rows: Rows) -> "Table":
        """The table of some rows, which lists only what they use. No point is copied."""
        places, used = distinct("rows", column(self.places, shape, rows))
        return self.with_lists(used, places)

    def with_lists(self, lists: Array, places: Array) -> "Table":
        return replace(
            self, starts=self.starts[lists], sizes=self.sizes[lists], places=places
        )

    def points(self) -> Array:
        """Where the points of all its lists are, in order."""
        return ranges(self.starts, self.sizes)

    def encode(self) -> tuple[Array, Array, Array, Array]:
        """The four fields of either message, in their order and wire form."""
        points = self.points()
        numbers = wire.varints(np.arange(1, len(self.sizes) + 1))
        return (
            self.years[points],
            self.values[points],
            wire.varints(self.sizes),
            numbers.take(self.places),
        )


def dated(
    name: str,
    table: Table,
    dates: Array,
    as_of: Times,
    years_between: Callable[[Times, Array], Array],
) -> Table:
    """The table with the years to its points' dates.

    Rows share a list of dates only if they have the same `as_of` too.
    """
    shape = shared_shape({"as_of": as_of.points, name: table.places})
    clocks = [distinct("as_of", as_of.points[part])[0] for part in ("wall", "offset")]
    places, rows = distinct_rows([table.places, *clocks])
    each = table.with_lists(np.broadcast_to(table.places, shape).flat[rows], places)
    moments = np.arange(as_of.points.size).reshape(as_of.points.shape)
    starts = as_of.take(np.broadcast_to(moments, shape).flat[rows].repeat(each.sizes))
    points = each.points()
    years = years_between(starts, dates[points])
    return Table.of(years, table.values[points], each.sizes, places)


def look_up(
    name: str, given: Any, keys_name: str, keys: Any
) -> tuple[Array, list[Any]]:
    """Each row's place among the values that rows use of a mapping, and those values."""
    if not isinstance(given, Mapping):
        raise invalid(name, "no mapping", f"one from the keys in `{keys_name}`")
    if keys is None:
        raise invalid(keys_name, "nothing", f"each row's key in `{name}`")
    places, used = distinct(keys_name, keys)
    try:
        return places, list(map(given.__getitem__, used.tolist()))
    except KeyError as error:
        raise invalid(keys_name, str(error), f"a key of `{name}`") from None
