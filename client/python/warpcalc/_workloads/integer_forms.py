"""The forms of big integers other than `int`: text, and arrays of fixed-width bytes.

An item of NumPy's type "V256" is an unsigned integer in 256 bytes. NumPy moves whole
columns of them, so they cost nothing in Python for each value.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from .._arrays.columns import whole_number
from .._arrays.frames import Array
from .._arrays.keys import choice
from .._errors import invalid
from .._rpc.schema import numbers

_ON_THE_WIRE = {"int": "binary", "decimal": "decimal", "hex": "hex", "bytes": "binary"}
_FORMS = {form: numbers("IntegerForm")[wire] for form, wire in _ON_THE_WIRE.items()}
_MOST_WIDTH = 1 << 30

FormName: TypeAlias = Literal["int", "decimal", "hex", "bytes"]
ByteOrder: TypeAlias = Literal["big", "little"]


class FormKeywords(TypedDict, total=False):
    form: FormName
    width: int | None
    byteorder: ByteOrder


@dataclass(frozen=True)
class Form:
    """How results are written."""

    number: int = _FORMS["int"]  # an IntegerForm
    width: int | None = None  # only for bytes
    big_endian: bool = True

    def blanks(self, count: int) -> Array:
        """What rows that have no result hold."""
        if self.width is None:
            return np.empty(count, object)
        return np.zeros(count, f"V{self.width}")


def form_of(form: str, width: Any, big_endian: bool, widths: list[int]) -> Form:
    """`widths` are those of the operands that are arrays of bytes."""
    number = choice("form", form, _FORMS)
    if form.strip().lower() != "bytes":
        if width is not None:
            raise invalid("width", "one", 'none unless form="bytes"')
        return Form(number)
    if width is None:
        width = max(widths, default=None)
    if width is None:
        raise invalid("width", "nothing", "one, since no operand is an array of bytes")
    return Form(number, whole_number("width", width, 1, _MOST_WIDTH), big_endian)


def is_big_endian(byteorder: str) -> bool:
    return bool(choice("byteorder", byteorder, {"big": 1, "little": 0}))


def is_bytes(array: Array) -> bool:
    return array.dtype.kind == "V" and array.dtype.names is None and array.itemsize > 0


def turned(values: Array) -> Array:
    """A line of fixed-width values in the other order of bytes."""
    word = math.gcd(values.itemsize, 8)
    words = np.ascontiguousarray(values).view(f">u{word}")
    backwards = words.reshape(len(values), values.itemsize // word)[:, ::-1]
    return backwards.astype(f"<u{word}", order="C").view(values.dtype).reshape(-1)


def write_bytes(
    target: Array, data: memoryview, sizes: Array, big_endian: bool
) -> None:
    """Puts little-endian values of these sizes, end to end, in a line of zeros."""
    width, small = target.itemsize, np.min_scalar_type(target.itemsize)
    places = target.view(np.uint8).reshape(-1, width)[:, :: -1 if big_endian else 1]
    used = np.arange(width, dtype=small) < sizes.astype(small)[:, None]
    places[used] = np.frombuffer(data, np.uint8)
