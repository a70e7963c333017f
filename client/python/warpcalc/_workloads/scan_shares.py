"""Cuts a scan between its segments into shares, each of which has a stream of its own.

A float result's bits depend on its segment's items and on their places in the server's
tiles (docs/scan.md). So a share of floats starts with a lead, the items from the start of
its first tile, whose results are dropped. The C++ client has the same rules.
"""

import math
from typing import NamedTuple

import numpy as np

from .._arrays.frames import Array

_TILE_ITEMS = 8192  # a whole number of tiles, for every type and operator
_FEWEST_BYTES = 2 << 20
_MOST_BYTES = 32 << 20  # so that a slow server is given fewer shares


class Share(NamedTuple):
    """These count turns: items in the order of the scan, so in reverse from the end."""

    lead: int  # the first that is sent
    first: int  # the first whose result is kept
    stop: int


def shares_of(results: Array, row_length: int, heads: Array, ways: int) -> list[Share]:
    """At least one share, and about `ways` unless they would be very short or long.

    Segments start every `row_length` turns, or else at the turns in `heads`, which rise.
    """
    count, period = results.size, _TILE_ITEMS if results.dtype.kind == "f" else 1
    size = max(count // ways + 1, _FEWEST_BYTES // results.itemsize)
    size = min(size, _MOST_BYTES // results.itemsize)
    step = row_length
    if math.lcm(row_length, period) <= size:
        step = math.lcm(row_length, period)  # where rows meet a tile's edge, no lead

    def cut_from(wanted: int) -> int:
        if wanted >= count or row_length and heads.size:  # the server refuses both
            return count
        if step:
            return min(wanted + -wanted % step, count)
        place = np.searchsorted(heads, wanted)
        return int(heads[place]) if place < len(heads) else count

    shares = [Share(0, 0, cut_from(size))]
    while (first := shares[-1].stop) < count:
        shares.append(Share(first - first % period, first, cut_from(first + size)))
    return shares
