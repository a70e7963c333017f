"""Cuts positions into chunks, and makes their requests.

The cuts fix the order of every addition. They therefore depend on the input alone, and
never on the servers or on how many calls are in flight.
"""

from collections.abc import Iterator

import numpy as np

from .._arrays.columns import Rows, column
from .._arrays.frames import Array
from .._arrays.keys import distinct, stable_order
from .._risk.matching import places_in
from .._risk.positions import Positions
from .._risk.shocks import Shocks
from .._rpc import wire
from .._rpc.chunks import by_size, cut
from .._rpc.schema import message

_MOST_VALUATIONS = 1 << 22
_MOST_ROWS = 32_768
_MOST_BYTES = 2 << 20
_POSITION_BYTES = 24  # of a row's quantity, multiplier, group and underlying
# Groups times scenarios. Up to this many, a reply can afford the sums of every group.
_FEW_SUMS = 1 << 15


class Requests:
    def __init__(
        self, positions: Positions, shocks: Shocks, greeks: bool, each: bool
    ) -> None:
        """With `each`, a request's rows are its groups."""
        self._positions, self._shocks, self._each = positions, shocks, each
        self._head = message(
            "RiskStreamRequest",
            batch={
                "options": {"greeks": greeks},
                "scenarios": {"count": len(shocks.names)},
            },
        )
        # Underlyings that no scenario names share one row of shocks.
        places = places_in(shocks, positions)
        self._shock_rows = np.array(list(dict.fromkeys(places.tolist())), np.intp)
        numbers = np.zeros(len(shocks.underlyings) + 1, np.int32)
        numbers[self._shock_rows] = np.arange(len(self._shock_rows))
        self._underlying = numbers[places].take(positions.underlyings.codes)

    def chunks(self) -> list[Rows]:
        rows = self._positions.options.rows
        scenarios = max(1, len(self._shocks.names))
        row_bytes = self._positions.options.row_bytes + _POSITION_BYTES
        most = min(_MOST_ROWS, _MOST_VALUATIONS // scenarios, _MOST_BYTES // row_bytes)
        most, order = max(1, most), self._order()
        if len(self._shock_rows) <= 1:
            cuts = list(cut(range(rows), most))
        else:
            underlying = self._underlying if order is None else self._underlying[order]
            # Each row takes its share of a chunk, and each underlying's shocks theirs.
            sizes = np.full(rows, _MOST_BYTES // most)
            firsts = np.flatnonzero(np.diff(underlying, prepend=-1))
            sizes[firsts] += 8 * scenarios * len(self._shocks.own)
            budget = _MOST_BYTES // most * most
            cuts = by_size(sizes, 1, budget, budget)
        return [one if order is None else order[one.start : one.stop] for one in cuts]

    def of(self, rows: Rows) -> Iterator[tuple[Rows, bytes]]:
        """The request for a chunk, or several that each have some of its rows."""
        positions = self._positions
        shape = positions.options.shape
        for sent, columns in positions.options.chunks(rows, "batch.options"):
            for name in ("quantity", "multiplier"):
                values = column(getattr(positions, name), shape, sent)
                columns[f"batch.{name}"] = np.ascontiguousarray(values, "<f8")
            groups = np.arange(len(sent)) if self._each else self.groups_of(sent)
            columns["batch.group"] = wire.varints(groups)
            places, used = distinct("underlying", column(self._underlying, shape, sent))
            lists = self._shocks.lists(self._shock_rows[used])
            columns |= {f"batch.scenarios.{k}": values for k, values in lists.items()}
            if any(len(values) > len(self._shocks.names) for values in lists.values()):
                columns["batch.underlying"] = wire.varints(places)
            yield sent, wire.encode(self._head, columns)

    def groups_of(self, rows: Rows) -> Array:
        """Each row's group, or the one that all rows have."""
        return column(
            self._positions.groups.places, self._positions.options.shape, rows
        )

    def _order(self) -> Array | None:
        """One that keeps chunks full and replies short, or None if the given one does."""
        groups = self._positions.groups
        keys = self._underlying
        if groups.size * len(self._shocks.names) > _FEW_SUMS and not self._each:
            keys = keys * np.int64(groups.size) + groups.places
        if keys.size <= 1 or (keys[:-1] <= keys[1:]).all():
            return None
        return stable_order(keys)
