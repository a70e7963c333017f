"""Columns of big integers, to and from the Integers message.

Python's own loops (`map` over built-ins, and NumPy's over objects) do the work for each
value. Integers travel as bytes, so Python's limit on decimal digits does not apply.
"""

import operator
from collections.abc import Sequence
from itertools import repeat
from numbers import Integral
from typing import Any, Literal

import numpy as np

from .._arrays.columns import Shape, column, is_null
from .._arrays.frames import Array, array_of, spread
from .._errors import invalid
from .._rpc import wire
from .._rpc.schema import Message

_LITTLE: "repeat[Literal['little']]" = repeat("little")


class Operand:
    """Integers, or numerals if any of them is text or None."""

    def __init__(self, name: str, given: Any) -> None:
        self.name = name
        array = _objects(name, given)
        items = array.ravel().tolist()  # with None for a masked value
        kinds = set(map(type, items))
        if not all(issubclass(kind, Integral | str | None) for kind in kinds):
            items = [None if is_null(item) else item for item in items]
            kinds = set(map(type, items))
        self.is_text = any(issubclass(kind, str | None) for kind in kinds)
        try:
            if not self.is_text:
                items = list(map(operator.index, items))
                sizes = (np.fromiter(map(int.bit_length, items), np.int64) + 7) // 8
            else:
                if kinds != {str} or any(map(str.__contains__, items, repeat(","))):
                    items = list(map(_numeral_of, items))
                sizes = np.fromiter(map(len, items), np.int64)
        except TypeError as error:
            expected = "integers or numerals; a float may have lost digits"
            raise invalid(name, f"another type ({error})", expected) from None
        self.values: Array = np.array(items, object).reshape(array.shape)
        self.sizes: Array = sizes.reshape(array.shape)  # in bytes

    def take(self, order: Array) -> None:
        """Puts the values in one line, in this order."""
        self.values, self.sizes = self.values.take(order), self.sizes.take(order)

    def encode(self, shape: Shape, rows: range) -> tuple[dict[str, object], str, bytes]:
        """The message's fields for some rows, and the name and bytes of its long one."""
        values = column(self.values, shape, rows)
        if self.is_text:
            return {"text": ""}, "text", ",".join(values).encode("ascii", "replace")
        sizes = column(self.sizes, shape, rows)
        magnitudes = map(int.to_bytes, map(abs, values), sizes.tolist(), _LITTLE)
        signed = np.where(values < 0, -sizes, sizes)
        return {"sizes": signed.tolist()}, "magnitudes", b"".join(magnitudes)


def _objects(name: str, given: Any) -> Array:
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


def decode_integers(fragments: list[Message], rows: int) -> Array:
    """The values of an Integers message that came in one or more fragments."""
    if fragments[0].HasField("text"):
        values = np.array("".join(one.text for one in fragments).split(","), object)
    else:
        data = b"".join(one.magnitudes for one in fragments)
        sizes = np.fromiter(fragments[0].sizes, np.int64)
        edges = np.concatenate([[0], np.abs(sizes).cumsum()]).tolist()
        wire.expect(edges[-1] == len(data))
        magnitudes = map(data.__getitem__, map(slice, edges, edges[1:]))
        values = np.fromiter(map(int.from_bytes, magnitudes, _LITTLE), object)
        np.negative(values, out=values, where=sizes < 0)
    wire.expect(len(values) == rows)
    return values
