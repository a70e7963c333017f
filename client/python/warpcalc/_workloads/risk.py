"""Revalues positions chunk by chunk, and adds the replies up in the order of their rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._arrays.columns import Rows
from .._arrays.frames import Array, index_of
from .._arrays.keys import stable_order
from .._risk.failures import FAILURE
from .._risk.limits import check_results
from .._risk.positions import Positions
from .._risk.results import GREEKS, Risk
from .._risk.shocks import Shocks
from .._rpc import wire
from .._rpc.operation import Operation
from .._rpc.progress import Meter
from .._rpc.schema import Message, message
from .risk_chunks import Requests


class _Run(NamedTuple):
    """One reply."""

    groups: Array  # or with `each`, rows of the book
    sums: dict[str, Array]
    failures: Array


def revalue(
    operation: Operation, positions: Positions, shocks: Shocks, greeks: bool, each: bool
) -> Risk:
    book, keys = positions.options, positions.groups.keys
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(("value", *GREEKS * greeks), ())
    shapes["pnl"] = (len(shocks.names),)
    groups = positions.groups.size
    check_results(groups + book.rows * each, len(shocks.names), each)
    group_of = np.broadcast_to(positions.groups.places, book.shape).reshape(-1)
    totals: dict[str, Any] = {
        name: np.zeros((groups, *shape)) for name, shape in shapes.items()
    }
    own: dict[str, Any] = {
        k: np.zeros((book.rows, *shape)) for k, shape in shapes.items() if each
    }
    failed = [np.empty(0, FAILURE)]
    requests = Requests(positions, shocks, greeks, each)

    def work(rows: Rows) -> list[_Run]:
        runs = []
        for sent, request in requests.of(rows):
            chunk = _Chunk(request, sent, shapes, each, operation.meter)
            operation.run(chunk)
            wire.expect(chunk.received == len(sent))
            runs += chunk.runs
        return runs

    def add(runs: list[_Run]) -> None:
        for places, sums, failures in runs:
            if each:
                for name, values in sums.items():
                    own[name][places] = values
                places, sums = _by_group(group_of[places], sums)
            wire.expect(places.max() < groups)
            for name, values in sums.items():
                totals[name][places] += values
            if len(failures) > 0:
                failed.append(failures)

    operation.meter.begin(book.rows, "positions")
    operation.fold(work, requests.chunks(), add)

    failures = np.concatenate(failed)
    failures = failures[failures["row"].argsort()]
    failures["group"] = group_of[failures["row"]]
    shared: dict[str, Any] = {"_shocks": shocks, "_like": book.like}
    risk = Risk(**totals, **shared, _keys=keys, _failures=failures)
    if not each:
        return risk
    failures = failures.copy()
    failures["group"] = failures["row"]
    rows = _labels_of_rows(book.like, book.rows)
    return replace(
        risk, positions=Risk(**own, **shared, _keys=rows, _failures=failures)
    )


class _Chunk:
    """Keeps its replies apart from the totals, so that a retry can start afresh."""

    method = "RiskStream"
    resumes = False

    def __init__(
        self,
        request: bytes,
        rows: Rows,
        shapes: dict[str, tuple[int, ...]],
        each: bool,
        meter: Meter,
    ) -> None:
        self._request, self._shapes, self._each = request, shapes, each
        self._rows = (
            np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows
        )
        self._meter = meter
        self._reported = 0  # rows, by this attempt or an earlier one
        self.received = 0
        self.runs: list[_Run] = []

    def requests(self) -> bytes:
        self.received, self.runs = 0, []
        return self._request

    def take(self, data: bytes) -> Message:
        reply = message("RiskStreamResponse")
        columns = wire.decode(data, reply, [f"batch.{name}" for name in self._shapes])
        batch, first = reply.batch, self.received
        self.received += batch.rows
        wire.expect(reply.first_row == first and self.received <= len(self._rows))
        groups = np.fromiter(batch.group, np.intp, len(batch.group))
        sums = {k: np.empty((len(groups), *shape)) for k, shape in self._shapes.items()}
        for name, values in sums.items():
            wire.fill(values.reshape(-1), columns[f"batch.{name}"])
        failures = np.array(
            [(one.row, one.scenario, one.status, 0) for one in batch.failures], FAILURE
        )
        failures["row"] = self._rows[first + failures["row"]]
        self.runs.append(
            _Run(self._rows[groups] if self._each else groups, sums, failures)
        )
        if self.received > self._reported:
            self._meter.advance(self.received - self._reported)
            self._reported = self.received
        return batch.usage


def _by_group(groups: Array, sums: dict[str, Array]) -> tuple[Array, dict[str, Array]]:
    """The distinct groups of some positions, and the sums of their positions' results."""
    order = stable_order(groups)
    firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    added = {name: np.add.reduceat(x[order], firsts) for name, x in sums.items()}
    return groups[order[firsts]], added


def _labels_of_rows(like: Any, rows: int) -> dict[str, Array]:
    index = index_of(like)
    if index is None or len(index) != rows:
        return {"row": np.arange(rows)}
    unnamed = "row" if index.nlevels == 1 else "level_{}"
    return {
        unnamed.format(i) if name is None else name: np.asarray(
            index.get_level_values(i)
        )
        for i, name in enumerate(index.names)
    }
