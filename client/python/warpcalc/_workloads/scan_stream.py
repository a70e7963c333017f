"""A scan on the wire: one pipelined stream, which goes on from its last reply if cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._arrays.columns import column, stretch
from .._arrays.frames import Array
from .._rpc import wire
from .._rpc.chunks import cut
from .._rpc.operation import Operation
from .._rpc.schema import Message, message

# Of results or coefficients, whichever are wider. Boundaries can take as many again.
_MESSAGE_BYTES = 1 << 20
_ITEMS = "batch.items.raw"


class Stream:
    method = "ScanStream"
    resumes = True

    def __init__(
        self,
        operation: Operation,
        settings: Message,
        items: Array,
        coefficients: Array | None,
        boundaries: Array,
        token: bytes,
    ) -> None:
        self._meter = operation.meter
        self._settings = settings
        self._items = items
        self._coefficients = coefficients
        self._boundaries = boundaries
        self._dtype = item_type(items.dtype)
        self.results = np.empty(items.size, result_type(self._dtype, settings.widen))
        self.received = 0
        self.token = token

    def requests(self) -> bytes | Iterator[bytes]:
        widest = self.results.itemsize if self._coefficients is None else 8
        size = _MESSAGE_BYTES // widest
        left = range(self.received, self._items.size)
        head = {"settings": self._settings, "resume_token": self.token}
        if len(left) <= size:
            return self._encode(head, left)
        messages = enumerate(cut(left, size))
        return (self._encode({} if i else head, turns) for i, turns in messages)

    def take(self, data: bytes) -> Message:
        reply = message("ScanStreamResponse")
        raw = wire.decode(data, reply, [_ITEMS])[_ITEMS]
        count = len(raw) // self.results.itemsize
        wire.expect(self.received + count <= self.results.size)
        places = self._places_of(range(self.received, self.received + count))
        wire.fill(self.results[places.start : places.stop], raw)
        self.received += count
        self.token = reply.batch.resume_token
        self._meter.advance(count)
        return reply.batch.usage

    def _places_of(self, turns: range) -> range:
        """Where the items are that the scan comes to at these turns."""
        end = self._items.size
        reverse = self._settings.reverse
        return range(end - turns.stop, end - turns.start) if reverse else turns

    def _encode(self, head: dict[str, object], turns: range) -> bytes:
        places = self._places_of(turns)
        items = stretch(self._items, places)
        columns = {_ITEMS: np.ascontiguousarray(items, self._dtype.newbyteorder("<"))}
        if self._coefficients is not None:
            columns["batch.coefficients.floats"] = np.ascontiguousarray(
                column(self._coefficients, self._items.shape, places), "<f8"
            )
        low, high = self._boundaries.searchsorted([places.start, places.stop + 1])
        boundaries = (self._boundaries[low:high] - places.start).tolist()
        return wire.encode(
            message("ScanStreamRequest", batch={**head, "boundaries": boundaries}),
            columns,
        )


def item_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The server's type for an array's. Short integers widen, as in numpy.cumsum."""
    if dtype.kind == "f":
        return np.dtype(f"f{max(dtype.itemsize, 4)}")
    kind = "u" if dtype.kind == "u" else "i"
    return np.dtype(f"{kind}{4 if dtype.itemsize == 4 else 8}")


def result_type(dtype: np.dtype[Any], widen: bool) -> np.dtype[Any]:
    return np.dtype(f"{dtype.kind}8") if widen else dtype
