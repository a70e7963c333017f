"""Scans: one pipelined stream, which goes on from its last reply if it is cut."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _columns, _wire
from ._columns import Array, is_pandas, whole_number
from ._errors import invalid
from ._operation import Operation
from ._schema import Message, message, numbers

# Of results or coefficients, whichever are wider. Boundaries can take as many again.
_MESSAGE_BYTES = 1 << 20
_ITEMS = "batch.items.raw"


@dataclass
class ScanState:
    """Joins scans with the same options into one, for data that comes in stretches.

    Each scan that is given it starts where the last one that succeeded ended. The token
    works on any server, and can hold up to 32 KiB of the latest items.
    """

    token: bytes = field(default=b"", repr=False)


class _Stream:
    method = "ScanStream"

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
        self._dtype = _item_type(items.dtype)
        self.results = np.empty(items.size, _result_type(self._dtype, settings.widen))
        self.received = 0
        self.token = token

    def requests(self) -> bytes | Iterator[bytes]:
        widest = self.results.itemsize if self._coefficients is None else 8
        size = _MESSAGE_BYTES // widest
        left = self._items.size - self.received
        head = {"settings": self._settings, "resume_token": self.token}
        if left <= size:
            return self._encode(head, range(self.received, self._items.size))
        parts = _columns.cut(self._items.size, size, self.received)
        return (self._encode({} if i else head, part) for i, part in enumerate(parts))

    def take(self, data: bytes) -> Message:
        reply = message("ScanStreamResponse")
        raw = _wire.decode(data, reply, [_ITEMS])[_ITEMS]
        count = len(raw) // self.results.itemsize
        _wire.expect(self.received + count <= self.results.size)
        places = self._places_of(range(self.received, self.received + count))
        _wire.fill(self.results[places.start : places.stop], raw)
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
        items = _columns.stretch(self._items, places)
        columns = {_ITEMS: np.ascontiguousarray(items, self._dtype.newbyteorder("<"))}
        if self._coefficients is not None:
            columns["batch.coefficients.floats"] = np.ascontiguousarray(
                _columns.column(self._coefficients, self._items.shape, places), "<f8"
            )
        low, high = self._boundaries.searchsorted([places.start, places.stop + 1])
        boundaries = (self._boundaries[low:high] - places.start).tolist()
        return _wire.encode(
            message("ScanStreamRequest", batch={**head, "boundaries": boundaries}),
            columns,
        )


def _item_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The server's type for an array's. Short integers widen, as in numpy.cumsum."""
    if dtype.kind == "f" and dtype.itemsize <= 8:
        return np.dtype(f"f{max(dtype.itemsize, 4)}")
    if dtype.kind in "biu":
        kind = "u" if dtype.kind == "u" else "i"
        return np.dtype(f"{kind}{4 if dtype.itemsize == 4 else 8}")
    raise invalid(
        "items", f"values of type {dtype}", "integers or floats of 64 bits at most"
    )


def _result_type(dtype: np.dtype[Any], widen: bool) -> np.dtype[Any]:
    return np.dtype(f"{dtype.kind}8") if widen else dtype


def _initial(value: Any, dtype: np.dtype[Any]) -> dict[str, bytes] | None:
    if value is None:
        return None
    if dtype.kind == "f":
        value = _columns.reals("initial", value)
    else:
        limits = np.iinfo(dtype)
        value = whole_number("initial", value, int(limits.min), int(limits.max))
    return {"raw": np.asarray(value, dtype.newbyteorder("<")).tobytes()}


def _boundaries(given: Any, items: Array) -> Array:
    places = np.asarray([] if given is None else given)
    if places.size == 0:
        return np.empty(0, np.int64)
    if items.ndim > 1:
        raise invalid("boundaries", "some", "none for an array with several axes")
    if places.dtype.kind not in "iu" or places.min() < 0 or places.max() > items.size:
        raise invalid("boundaries", "other values", f"integers from 0 to {items.size}")
    return np.unique(places).astype(np.int64)


def _array_of(items: Any) -> Array:
    if np.ma.is_masked(items):
        raise invalid("items", "masked values", "none; fill them first")
    if is_pandas(items, "DataFrame") and items.dtypes.nunique() > 1:
        raise invalid("items", "columns of several types", "one type; use astype")
    array = np.atleast_1d(_columns.array_of("items", items))
    if array.dtype.kind == "f" and array.size > 0 and _are_integers(items):
        raise invalid("items", "missing or too wide integers", "all of one 64-bit type")
    return array


def _are_integers(items: Any) -> bool:
    """NumPy and pandas fall back on floats for some integers, which loses digits."""
    if is_pandas(items, "DataFrame"):
        return items.dtypes.iloc[0].kind in "iu"
    if is_pandas(items, "Series"):
        return items.dtype.kind in "iu"
    if isinstance(items, list | tuple):
        return set(map(type, np.asarray(items, object).flat)) == {int}
    return False


def _coefficients(given: Any, array: Array, axis: int) -> Array | None:
    if given is None:
        return None
    values = _columns.reals("coefficients", given)
    if values.size == 1:
        return values
    if is_pandas(given, "Series") and array.ndim == 2:
        values = values[:, None]  # one for each row of a frame
    try:
        return np.moveaxis(np.broadcast_to(values, array.shape), axis, -1)
    except ValueError:
        expected = f"one that broadcasts to {array.shape}"
        raise invalid("coefficients", f"shape {values.shape}", expected) from None


def scan(
    operation: Operation,
    items: Any,
    op: str,
    *,
    axis: int | None,
    exclusive: bool,
    reverse: bool,
    initial: float | None,
    widen: bool,
    wrap: bool,
    coefficients: Any,
    row_length: int | None,
    boundaries: Any,
    state: ScanState | None,
) -> Any:
    array = _array_of(items)
    is_frame, is_series = is_pandas(items, "DataFrame"), is_pandas(items, "Series")
    if is_frame or is_series:
        _columns.shared_index(
            {"items": items, "coefficients": coefficients}, items.index
        )
    if state is not None and array.ndim > 1:
        raise invalid(
            "state", "one for several axes", "one for each column, scanned alone"
        )
    if axis is None and array.ndim > 1 and not is_frame:
        raise invalid("axis", "nothing", f"one of the array's {array.ndim} axes")
    axis = whole_number("axis", axis or 0, -array.ndim, array.ndim - 1)
    lines = np.moveaxis(array, axis, -1)
    if row_length is not None:
        if array.ndim > 1:
            raise invalid("row_length", "one", "none for an array with several axes")
        row_length = whole_number("row_length", row_length, 1, 2**63)
    elif array.ndim > 1:
        row_length = lines.shape[-1]

    dtype = _item_type(array.dtype)
    settings = message(
        "ScanSettings",
        op=_columns.choice("op", op, numbers("ScanOp")),
        dtype=numbers("DataType")[f"{dtype.kind}{8 * dtype.itemsize}"],
        exclusive=bool(exclusive),
        reverse=bool(reverse),
        overflow=numbers("Overflow")["wrap"] if wrap else None,
        widen=bool(widen) and dtype.itemsize == 4,
        row_length=row_length,
        initial=_initial(initial, _result_type(dtype, widen)),
    )
    stream = _Stream(
        operation,
        settings,
        lines,
        _coefficients(coefficients, array, axis),
        _boundaries(boundaries, array),
        b"" if state is None else state.token,
    )
    operation.meter.begin(array.size, "items")
    operation.run(stream)
    _wire.expect(stream.received == array.size)
    if state is not None:
        state.token = stream.token

    results = np.moveaxis(stream.results.reshape(lines.shape), -1, axis)
    if not (is_frame or is_series):
        return results
    import pandas as pd

    if is_frame:
        return pd.DataFrame(results, items.index, items.columns, copy=False)
    return pd.Series(results, items.index, name=items.name, copy=False)
