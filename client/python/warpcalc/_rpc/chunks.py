"""Cuts rows into chunks. A chunk is the rows that the client sends in one call."""

import math
from collections.abc import Iterator
from itertools import pairwise

from .._arrays.frames import Array


def cut(whole: range, size: int) -> Iterator[range]:
    for first in range(whole.start, whole.stop, size):
        yield range(first, min(first + size, whole.stop))


def by_count(rows: range, ways: int, fewest: int, most: int) -> list[range]:
    """`ways` chunks, unless each would have under `fewest` rows or over `most`."""
    size = math.ceil((rows.stop - rows.start) / ways)
    return list(cut(rows, min(max(size, fewest), most)))


def by_size(sizes: Array, ways: int, fewest: int, most: int) -> list[range]:
    """The same for rows of these sizes, in bytes or in work. A large row goes alone."""
    ends = sizes.cumsum()
    if len(ends) == 0:
        return []
    size = math.ceil(int(ends[-1]) / ways) + int(sizes.max())
    size = min(max(size, fewest), most)
    edges = [0]
    while (first := edges[-1]) < len(ends):
        last = ends.searchsorted((ends[first - 1] if first else 0) + size, "right")
        edges.append(max(int(last), first + 1))
    return [range(*pair) for pair in pairwise(edges)]
