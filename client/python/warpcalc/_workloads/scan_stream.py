"""A scan on the wire: pipelined streams, each of which goes on from its last reply if cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays.columns import column, stretch
from .._arrays.frames import Array
from .._errors import OutOfRange, overflow_at
from .._rpc import wire
from .._rpc.chunks import cut
from .._rpc.operation import Operation
from .._rpc.schema import Message, message
from .scan_shares import Share, shares_of

# Of results, or half as many of coefficients or of boundaries, which come with items.
_MESSAGE_BYTES = 2 << 20
_ITEMS = "batch.items.raw"


@dataclass(frozen=True)
class FlatScan:
    """One line of items, which are counted in flat order, and the room for its results."""

    settings: Message
    items: Array
    coefficients: Array | None
    boundaries: Array
    results: Array

    def run_whole(self, operation: Operation, token: bytes) -> bytes:
        """Goes on from a token, and returns the next. That takes a single stream."""
        stream = _Stream(self, operation, Share(0, 0, self.items.size), token)
        stream.run()
        return stream.token

    def run_in_shares(self, operation: Operation) -> None:
        heads = self.boundaries
        if self.settings.reverse:
            heads = self.items.size - heads[::-1]
        overflows: dict[Share, OutOfRange] = {}

        def work(share: Share) -> None:
            # An earlier share must finish, since it may have the scan's first overflow.
            if all(share < other for other in list(overflows)):
                try:
                    _Stream(self, operation, share, b"").run()
                except OutOfRange as error:
                    overflows[share] = error

        length = self.settings.row_length
        operation.map(work, shares_of(self.results, length, heads, operation.parallel))
        if overflows:
            raise overflows[min(overflows)]

    def places_of(self, turns: range) -> range:
        """Where the items are that the scan comes to at these turns."""
        end = self.items.size
        reverse = self.settings.reverse
        return range(end - turns.stop, end - turns.start) if reverse else turns


class _Stream:
    method = "ScanStream"
    resumes = True

    def __init__(
        self, scan: FlatScan, operation: Operation, share: Share, token: bytes
    ) -> None:
        self._scan = scan
        self._operation = operation
        self._share = share
        self._next = share.lead  # the first turn that has no result yet
        self.token = token
        self._settings = message("ScanSettings")
        self._settings.CopyFrom(scan.settings)
        self._boundaries = scan.boundaries
        if (length := scan.settings.row_length) and share.lead % length:
            # The server would count rows from the start of the stream.
            self._settings.row_length = 0
            heads = np.arange(share.first, share.stop, length)
            reverse = scan.settings.reverse
            self._boundaries = scan.items.size - heads[::-1] if reverse else heads

    def run(self) -> None:
        try:
            self._operation.run(self)
        except OutOfRange as error:  # whose index counts from the start of the stream
            if error.index is None:
                raise
            index = self._share.lead + error.index
            raise overflow_at(error, index, self._settings.reverse) from None
        wire.expect(self._next == self._share.stop)

    def requests(self) -> bytes | Iterator[bytes]:
        size = _MESSAGE_BYTES // self._scan.results.itemsize
        if self._scan.coefficients is not None or self._boundaries.size > size // 8:
            size = _MESSAGE_BYTES // 16
        left = range(self._next, self._share.stop)
        head = {"settings": self._settings, "resume_token": self.token}
        if len(left) <= size:
            return self._encode(head, left)
        messages = enumerate(cut(left, size))
        return (self._encode({} if i else head, turns) for i, turns in messages)

    def take(self, data: bytes) -> Message:
        results, reply = self._scan.results, message("ScanStreamResponse")
        raw = wire.decode(data, reply, [_ITEMS])[_ITEMS]
        stop = self._next + len(raw) // results.itemsize
        wire.expect(stop <= self._share.stop)
        kept = range(min(max(self._next, self._share.first), stop), stop)
        size = len(kept) * results.itemsize
        places = self._scan.places_of(kept)
        own = raw[:size] if self._settings.reverse else raw[len(raw) - size :]
        wire.fill(results[places.start : places.stop], own)
        self._next = stop
        self.token = reply.batch.resume_token
        self._operation.meter.advance(len(kept))
        return reply.batch.usage

    def _encode(self, head: dict[str, object], turns: range) -> bytes:
        scan, places = self._scan, self._scan.places_of(turns)
        dtype = item_type(scan.items.dtype).newbyteorder("<")
        columns = {_ITEMS: np.ascontiguousarray(stretch(scan.items, places), dtype)}
        if scan.coefficients is not None:
            columns["batch.coefficients.floats"] = np.ascontiguousarray(
                column(scan.coefficients, scan.items.shape, places), "<f8"
            )
        low, high = self._boundaries.searchsorted([places.start, places.stop + 1])
        if low < high:
            boundaries = self._boundaries[low:high] - places.start
            columns["batch.boundaries"] = wire.varints(boundaries)
        return wire.encode(message("ScanStreamRequest", batch=head), columns)


def item_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The server's type for an array's. Short integers widen, as in numpy.cumsum."""
    if dtype.kind == "f":
        return np.dtype(f"f{max(dtype.itemsize, 4)}")
    kind = "u" if dtype.kind == "u" else "i"
    return np.dtype(f"{kind}{4 if dtype.itemsize == 4 else 8}")


def result_type(dtype: np.dtype[Any], widen: bool) -> np.dtype[Any]:
    return np.dtype(f"{dtype.kind}8") if widen else dtype
