"""Columns of big integers, to and from the Integers message.

Python's own loops (`map` over built-ins, and NumPy's over objects) do the work for each
value. Integers travel as bytes, so Python's limit on decimal digits does not apply.

Each NumPy operation on a chunk hands the interpreter's lock to another thread, which
costs about 30 us. So a chunk takes few of them, and its sizes are encoded beforehand.
"""

import io
import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np

from .._arrays.columns import Shape, column, is_null
from .._arrays.frames import Array, array_of, spread
from .._errors import OutOfRange, invalid
from .._rpc import wire
from .._rpc.schema import Message
from .integer_forms import Form, is_bytes, turned, write_bytes

_LITTLE: "repeat[Literal['little']]" = repeat("little")


class Encoded(NamedTuple):
    """Some rows of an operand, as the columns of an Integers message."""

    sizes: Array | None  # in their wire form; None for text
    data: memoryview  # the magnitudes, or the text


class Operand:
    """Integers, fixed-width bytes, or numerals if any of them is text or None.

    `sizes` has each value's bytes, in the operand's shape. Python's objects stay in a list,
    because making and freeing an array of them would be two more passes over them all.
    """

    def __init__(self, name: str, given: Any, big_endian: bool = True) -> None:
        self.name = name
        self.is_text = False
        self._big_endian = big_endian
        self._values, self.sizes = self._read(given)
        self.width = (
            self._values.itemsize if isinstance(self._values, np.ndarray) else None
        )
        sizes = self.sizes if self.width is None else np.array(self.width)
        self._wire_sizes = np.full(self.sizes.shape, _signed_varints(sizes))

    def _read(self, given: Any) -> tuple[Array | Sequence[Any], Array]:
        """An array of bytes or else the items in flat order, and the sizes."""
        if isinstance(given, list | tuple) and (sizes := _sizes_of(given)) is not None:
            return given, sizes
        array = _objects(self.name, given)
        if is_bytes(array) and not np.ma.is_masked(array):
            return np.asarray(array), np.broadcast_to(array.itemsize, array.shape)
        items = array.ravel().tolist()  # with None for a masked value
        if (sizes := _sizes_of(items)) is None:
            items, sizes = self._converted(items)
        return items, sizes.reshape(array.shape)

    def _converted(self, items: list[Any]) -> tuple[list[Any], Array]:
        """The items as Python's integers or else as numerals, and their sizes."""
        kinds = set(map(type, items))
        if not all(issubclass(kind, Integral | str | None) for kind in kinds):
            items = [None if is_null(item) else item for item in items]
            kinds = set(map(type, items))
        self.is_text = any(issubclass(kind, str | None) for kind in kinds)
        try:
            if not self.is_text:
                items = list(map(operator.index, items))
                return items, _bytes_in(items)
            if kinds != {str} or any(map(str.__contains__, items, repeat(","))):
                items = list(map(_numeral_of, items))
            return items, np.fromiter(map(len, items), np.int64)
        except TypeError as error:
            expected = 'integers, numerals or an array of a type such as "V256"'
            if any(issubclass(kind, float | np.floating) for kind in kinds):
                expected += "; a float may have lost digits"
            raise invalid(self.name, f"another type ({error})", expected) from None

    def take(self, order: Array) -> None:
        """Puts the values in one line, in this order."""
        if isinstance(self._values, np.ndarray):
            self._values = self._values.take(order)
        else:
            self._values = _picked(self._values, order)
        self.sizes = self.sizes.take(order)
        self._wire_sizes = self._wire_sizes.take(order)

    def encode(self, shape: Shape, rows: range) -> Encoded:
        wire_sizes = column(self._wire_sizes, shape, rows)
        if isinstance(self._values, np.ndarray):
            values = column(self._values, shape, rows)
            little = (
                turned(values) if self._big_endian else np.ascontiguousarray(values)
            )
            return Encoded(wire_sizes, little.view(np.uint8).data)
        if self.sizes.shape == shape:
            items = self._values[rows.start : rows.stop]
        else:
            items = _picked(self._values, column(self._places, shape, rows))
        if self.is_text:
            return Encoded(None, memoryview(",".join(items).encode("ascii", "replace")))
        sizes = column(self.sizes, shape, rows)
        try:
            data = _magnitudes(items, sizes)
        except OverflowError:  # one is negative
            data = _magnitudes(map(abs, items), sizes)
            wire_sizes = _signed_varints(sizes, np.array(items, object) < 0)
        return Encoded(wire_sizes, memoryview(data))

    @cached_property
    def _places(self) -> Array:
        """Each value's place in the list, for broadcasting."""
        return np.arange(self.sizes.size).reshape(self.sizes.shape)


def _picked(items: Sequence[Any], places: Array) -> list[Any]:
    return list(map(items.__getitem__, places.tolist()))


def _signed_varints(sizes: Array, negative: Array | bool = False) -> Array:
    """The wire form of a sint64 for each size."""
    return wire.varints((2 * sizes - negative).ravel()).reshape(sizes.shape)


def _magnitudes(integers: Iterable[int], sizes: Array) -> bytes:
    """Unlike `bytes.join`, this frees each value's bytes before it makes the next's."""
    data = wire.blank_bytes(int(sizes.sum()))
    data.writelines(map(int.to_bytes, integers, sizes.tolist(), _LITTLE))
    return data.getvalue()


def _bytes_in(integers: Sequence[int]) -> Array:
    bits = np.fromiter(map(int.bit_length, integers), np.int64, len(integers))
    return (bits + 7) >> 3


def _sizes_of(items: Sequence[Any]) -> Array | None:
    """None unless all are Python's own integers, which the same pass finds out."""
    try:
        return _bytes_in(items)
    except TypeError:
        return None


def _objects(name: str, given: Any) -> Array:
    if isinstance(given, bytes | bytearray | memoryview):
        expected = 'an array, as from numpy.frombuffer(data, "V256"), or an integer'
        raise invalid(name, "bytes of no stated width", expected)
    if isinstance(given, Sequence):
        return np.asarray(given, object)
    array = array_of(name, given)
    if array.dtype.kind != "f":
        return array
    # pandas makes floats of integers to mark a gap, and below 2**53 they are exact.
    missing = np.isnan(np.asarray(array)) | np.ma.getmaskarray(array)
    present = np.asarray(array)[~missing]
    exact = np.abs(present) < 2.0 ** (np.finfo(array.dtype).nmant + 1)
    if missing.any() and exact.all() and (present % 1 == 0).all():
        return spread(present.astype(np.int64), missing)
    return array


def _numeral_of(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value.replace(",", "?")  # malformed, where a comma would add a row
    return hex(value)


def decode_integers(
    name: str,
    fragments: Sequence[tuple[Message, Mapping[str, memoryview]]],
    rows: range,
    form: Form,
    target: Array,
) -> None:
    """Fills a column of results, from the batch and the long columns of each fragment.

    A row that has no result gets zero, or empty text.
    """
    columns = [getattr(batch, name) for batch, _ in fragments]
    if columns[0].HasField("text"):
        numerals = "".join(one.text for one in columns).split(",")
        wire.expect(len(numerals) == len(rows))
        target[:] = np.fromiter(numerals, object, len(rows))
        return
    parts = [long[f"batch.{name}.magnitudes"] for _, long in fragments]
    data = parts[0] if len(parts) == 1 else memoryview(b"".join(parts))
    signed = np.array(columns[0].sizes, np.int64)
    has_negative = signed.min(initial=0) < 0
    sizes = abs(signed) if has_negative else signed
    wire.expect(len(sizes) == len(rows) and sizes.sum() == len(data))
    if form.width is None:
        magnitudes = map(io.BytesIO(data).read, sizes.tolist())
        target[:] = np.fromiter(
            map(int.from_bytes, magnitudes, _LITTLE), object, len(rows)
        )
        if has_negative:
            np.negative(target, out=target, where=signed < 0)
    elif has_negative or sizes.max(initial=0) > form.width:
        row = int(np.argmax((signed < 0) | (sizes > form.width)))
        field = f"{name}[{rows[row]}]"
        got = "a negative number" if signed[row] < 0 else f"{sizes[row]} bytes"
        raise OutOfRange(
            f"{field}: got {got}, expected an unsigned integer that fits a `width` of "
            f"{form.width}",
            field=field,
        )
    else:
        write_bytes(target, data, sizes, form.big_endian)
