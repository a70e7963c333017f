"""Columns whose cells may be lists, whether as sequences or as text such as "100;105"."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .._arrays.columns import is_null
from .._arrays.frames import Array, array_of, is_a, series_of
from .._arrays.keys import distinct


@dataclass(frozen=True)
class Cells:
    """The distinct cells. One that was written as a list is a tuple, and a blank is ()."""

    cells: list[Any]
    places: Array  # each row's cell; it broadcasts with the other columns

    def lists(self) -> list[tuple[Any, ...]]:
        return [cell if isinstance(cell, tuple) else (cell,) for cell in self.cells]

    def items(self) -> Array:
        """Those of all the cells, end to end."""
        return np.fromiter(chain.from_iterable(self.lists()), object)

    def sizes(self) -> Array:
        return np.fromiter(map(len, self.lists()), np.intp)

    def with_items(self, numbers: Array) -> "Cells":
        """The same rows with tuples of these numbers, in place of `items`."""
        rest = iter(numbers.tolist())
        cells = [tuple(next(rest) for _ in cell) for cell in self.lists()]
        return Cells(cells, self.places)

    def firsts(self) -> Array:
        """Each row's first number, or NaN."""
        numbers = [cell[0] if cell else np.nan for cell in self.lists()]
        return np.asarray(np.array(numbers, float).take(self.places))


def is_column(values: Any) -> bool:
    """A Series always has a cell for each row, where a plain list may be one row's."""
    return series_of(values) is not None and not is_a(values, "pandas", "Index")


def is_sequence(cell: Any) -> bool:
    if isinstance(cell, float | int | str | None):  # as most are, and NumPy is slow
        return False
    return isinstance(cell, list | tuple | range) or np.ndim(cell) > 0


def objects_of(name: str, values: Any) -> Array:
    """An array of objects, which are lists if those had different lengths."""
    if is_column(values) and not is_a(values, "pandas", "Series"):
        series: Any = series_of(values)
        return np.fromiter(series.to_list(), object)
    if getattr(getattr(values, "dtype", None), "tz", None):  # NumPy has no zones
        return np.fromiter(values, object)
    if isinstance(values, list | tuple) and any(map(is_sequence, values)):
        lengths = {len(x) if is_sequence(x) else -1 for x in values}
        if len(lengths) > 1:
            return np.fromiter(values, object)
    if isinstance(values, list | tuple):
        return np.asarray(values, object)
    array = array_of(name, values)
    if array.dtype.kind in "mM":  # NumPy would turn nanoseconds into plain integers
        array = array.astype(f"{array.dtype.kind}8[us]")
    return np.where(np.ma.getmaskarray(array), np.array(None), array.astype(object))


def has_lists(objects: Array) -> bool:
    return any(
        ";" in cell if isinstance(cell, str) else is_sequence(cell)
        for cell in objects.flat
    )


def cells_of(name: str, objects: Array, axes: int = 0) -> Cells:
    """The last `axes` axes, if there are any, hold each row's list."""
    shape = objects.shape[: objects.ndim - axes]
    if axes > 0:
        size = int(np.prod(objects.shape[len(shape) :]))
        rows = objects.reshape(int(np.prod(shape)), size)
        cells = np.fromiter(map(tuple, rows.tolist()), object)
    else:
        cells = np.fromiter(map(_cell, objects.flat), object)
    places, distinct_cells = distinct(name, cells)
    return Cells(distinct_cells.tolist(), places.reshape(shape))


def _cell(cell: Any) -> Any:
    if isinstance(cell, str) and ";" in cell:
        return tuple(map(str.strip, cell.strip().removesuffix(";").split(";")))
    if is_sequence(cell):
        return tuple(objects_of("a list", cell).flat)
    return () if is_null(cell) else cell
