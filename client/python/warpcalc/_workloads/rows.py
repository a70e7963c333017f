"""The calls and the results of the workloads that give each row a result of its own."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._arrays.frames import Array
from .._arrays.kinds import Words, new_frame
from .._rpc import wire
from .._rpc.chunks import by_count, by_size, cut
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, names, numbers

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.uint8]

_CHUNK_BYTES = 3 << 20  # of columns, each way
# The fewest and the most. A call costs the client 1 ms, so smaller chunks do not pay.
CHUNK_ROWS = (1024, 65_536)
# The same in steps of a path: a few seconds on a CPU, and a tenth of one on a card.
_CHUNK_STEPS = (1 << 26, 1 << 36)


class RowSource(Protocol):
    """A row-wise workload's checked inputs."""

    rows: int
    row_bytes: int  # the most that a row adds to a request

    def requests(self, head: Message, rows: range) -> Iterator[tuple[range, bytes]]:
        """The request for these rows, or several that each have some of them."""


def fill(
    operation: Operation,
    head: Message,
    source: RowSource,
    results: Mapping[str, Array],
    *,
    chunk_rows: tuple[int, int] = CHUNK_ROWS,
    may_lack: Collection[str] = (),
    steps: Array | None = None,
    units_in_row: int = 1,
) -> list[Message]:
    """Sends all rows in chunks, and returns replies from which to read shared fields.

    `head` is a streaming RPC's request, with the fields that all rows share. `results`
    has a new array for each column of the replies, of bytes for an enum. A column in
    `may_lack` stays as it is if the server is too old to send it. With each row's
    `steps`, chunks are cut by work. A row counts as `units_in_row` units of progress.
    """
    flat = {f"batch.{name}": array.reshape(-1) for name, array in results.items()}
    method = head.DESCRIPTOR.name.removesuffix("Request")

    def work(rows: range) -> Message:
        for sent, request in source.requests(head, rows):
            own = {path: array[sent.start : sent.stop] for path, array in flat.items()}
            chunk = _Chunk(
                method, request, own, may_lack, operation.meter.advance, units_in_row
            )
            operation.run(chunk)
            wire.expect(chunk.received == len(sent))
        return chunk.last_reply

    fewest, most = chunk_rows
    row_bytes = max(source.row_bytes, sum(array.itemsize for array in flat.values()))
    most = min(most, _CHUNK_BYTES // row_bytes)
    if steps is None:
        chunks = by_count(range(source.rows), operation.parallel, fewest, most)
    else:
        shares = by_size(steps, operation.parallel, *_CHUNK_STEPS)
        chunks = [chunk for share in shares for chunk in cut(share, most)]
    return operation.map(work, chunks)


@dataclass
class _Chunk:
    """Writes the results of some rows in place. A retry writes them again."""

    method: str
    request: bytes
    results: Mapping[str, Array]
    may_lack: Collection[str]
    advance: Callable[[int], None]
    units_in_row: int
    reported: int = 0  # units, which a retry does not report again
    received: int = 0
    last_reply: Message = None
    resumes: bool = False

    def requests(self) -> bytes:
        self.received = 0
        return self.request

    def take(self, data: bytes) -> Message:
        reply = message(f"{self.method}Response")
        # Counts have no fixed width on the wire, so protobuf reads them.
        fixed = [k for k, array in self.results.items() if array.dtype != np.uint64]
        columns = wire.decode(data, reply, fixed)
        wire.expect(reply.first_row == self.received)
        self.received += len(columns["batch.status"])
        for path, array in self.results.items():
            name, target = (
                path.removeprefix("batch."),
                array[reply.first_row : self.received],
            )
            if path not in columns:
                wire.fill(target, np.array(getattr(reply.batch, name), "<u8").data)
            elif columns[path] or name not in self.may_lack:
                wire.fill(target, columns[path])
        done = int((self.received + getattr(reply, "rows_done", 0)) * self.units_in_row)
        if done > self.reported:
            self.advance(done - self.reported)
            self.reported = done
        self.last_reply = reply.batch
        return reply.batch.usage


def words_of(codes: Codes, enum: str) -> Words:
    """A code that this release does not know reads as "unknown"."""
    words = names(enum)
    return Words(codes * (codes < len(words)), words)


@dataclass(frozen=True, kw_only=True, eq=False)
class RowResults:
    """Columns with the inputs' broadcast shape, or scalars if all inputs were."""

    _VALUES: ClassVar[tuple[str, ...]]
    _DTYPE: ClassVar[type] = np.float64
    _STATUS: ClassVar[str] = "PriceStatus"

    _status: Codes = field(repr=False)
    _like: Any = field(repr=False)  # the input whose kind and index a frame takes

    @cached_property
    def status(self) -> Any:
        """For each row "ok", or the reason that it has no result."""
        return words_of(self._status, self._STATUS).spelled()

    @cached_property
    def ok(self) -> NDArray[np.bool_]:
        """Which rows have a result."""
        ok: NDArray[np.bool_] = self._status == numbers(self._STATUS)["ok"]
        return ok

    def to_frame(self) -> Any:
        """The rows in flat order, with the index of any Series among the inputs.

        The frame is of polars or Arrow if such a column went in, and otherwise of pandas.
        """
        return new_frame(self._like, self._columns())

    def _columns(self) -> dict[str, Array | Words]:
        columns: dict[str, Array | Words] = {}
        for name in self._VALUES:
            if (values := getattr(self, name)) is not None or self._DTYPE is object:
                columns[name] = np.asarray(values, self._DTYPE).reshape(-1)
        return columns | {"status": words_of(self._status.reshape(-1), self._STATUS)}


def frame_of(sides: Sequence[RowResults], *extras: str) -> Any:
    """A frame's results. With two sides, each of its rows gives a call and then a put."""
    results = [one._columns() | {k: getattr(one, k) for k in extras} for one in sides]
    if len(results) == 1:
        return new_frame(sides[0]._like, results[0])
    calls, puts = results
    rows = sides[0]._status.size
    types = Words(np.tile([0, 1], rows), ["call", "put"])
    columns = {name: _interleaved(calls[name], puts[name]) for name in calls}
    return new_frame(sides[0]._like, {"type": types, **columns}, repeats=2)


def _interleaved(calls: Any, puts: Any) -> Any:
    if isinstance(calls, Words):
        return Words(_interleaved(calls.codes, puts.codes), calls.words)
    return np.column_stack([calls, puts]).ravel()
