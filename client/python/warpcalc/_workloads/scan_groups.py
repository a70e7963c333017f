"""The groups that `by` makes of a scan's items."""

import math
from typing import Any

import numpy as np

from .._arrays.frames import Array, columns_of, is_block, is_frame, series_of
from .._arrays.keys import distinct, distinct_rows, stable_order
from .._errors import invalid


def keys_and_columns(items: Any, by: Any) -> tuple[list[Any], list[Any] | None]:
    """The columns of keys, and those of a frame that are to be scanned one by one."""
    listed = by if isinstance(by, list) else [by]
    keys = [] if by is None else [by]
    if listed and all(series_of(key) is not None for key in listed):
        keys = listed
    if not is_frame(items):
        return keys, None
    if not (isinstance(by, int) or all(isinstance(label, str) for label in listed)):
        return keys, None if is_block(items) else columns_of(items)
    columns = columns_of(items)
    if unknown := set(listed) - {label for label, _ in columns}:
        if isinstance(by, list) and unknown == set(by):
            return keys, columns  # a key for each row
        raise invalid("by", repr(min(unknown)), "the label of a column of the frame")
    keys = [column for label, column in columns if label in listed]
    return keys, [(label, column) for label, column in columns if label not in listed]


class Groups:
    """The order that brings the items of each group together, and where groups meet."""

    def __init__(self, keys: list[Any]) -> None:
        columns = [distinct("by", column)[0] for column in keys]
        if any(column.shape != (columns[0].size,) for column in columns):
            raise invalid("by", f"shape {columns[-1].shape}", "a key for each item")
        places = distinct_rows(columns)[0]
        self._order = stable_order(places)
        self._ends = np.bincount(places).cumsum()

    def gather(self, lines: Array) -> Array:
        """Each line, along the last axis, with its groups one after another."""
        if len(self._order) != lines.shape[-1]:
            raise invalid("by", f"{len(self._order)} keys", str(lines.shape[-1]))
        return lines.take(self._order, -1)

    def scatter(self, gathered: Array) -> Array:
        lines = np.empty_like(gathered)
        lines[..., self._order] = gathered
        return lines

    def boundaries(self, lines: Array) -> Array:
        starts = lines.shape[-1] * np.arange(math.prod(lines.shape[:-1]))
        return np.ravel(starts[:, None] + self._ends)

    def index_of(self, gathered: int) -> int:
        """The flat index that an item had before it was gathered."""
        line, place = divmod(gathered, len(self._order))
        return line * len(self._order) + int(self._order[place])
