"""The items of a scan as numbers, and the gaps among them."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._arrays.columns import masking_nulls
from .._arrays.frames import Array, array_of, is_frame, spread
from .._errors import invalid
from .scan_stream import item_type

# What leaves a running result as it is. Adding -0.0 keeps even the sign of a zero.
_NEUTRAL = {
    "product": 1,
    "min": math.inf,
    "max": -math.inf,
    "logsumexp": -math.inf,
}


def numbers_of(name: str, items: Any) -> Array:
    """An array of at least one axis, masked if it has nulls. Integers stay integers."""
    array = array_of(name, items)
    if is_frame(items) and array.dtype.kind == "O":
        raise invalid(name, "columns of several types", "one type; use astype")
    if array.dtype.kind == "f" and array.size > 0 and isinstance(items, list | tuple):
        # NumPy falls back on floats for some integers, which loses digits.
        objects = np.asarray(items, object)
        if all(issubclass(kind, Integral) for kind in set(map(type, objects.flat))):
            array = objects
    if array.dtype.kind in "OUT":
        array = _from_objects(name, array)
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        expected = "integers or floats of 64 bits at most"
        raise invalid(name, f"values of type {array.dtype}", expected)
    return array if array.ndim > 0 else array.reshape(1)


def _from_objects(name: str, array: Array) -> Array:
    missing, items = np.ma.getmaskarray(masking_nulls(array)), np.asarray(array)
    # pandas marks a gap in text or integers with NaN, but among floats NaN is a float.
    floats = np.vectorize(lambda item: isinstance(item, float), [bool])(items)
    if (floats & ~missing).any():
        missing = missing & ~floats | np.ma.getmaskarray(array)
    given = items[~missing].tolist()
    present = [_number(name, item) if isinstance(item, str) else item for item in given]
    kinds = set(map(type, present))
    if all(issubclass(kind, Integral | np.bool_) for kind in kinds):
        present = list(map(int, present))
        dtype: np.dtype[Any] = np.dtype(
            "u8" if max(present, default=0) >= 2**63 else "i8"
        )
        limits = np.iinfo(dtype)
        if min(present, default=0) < limits.min or max(present, default=0) > limits.max:
            raise invalid(name, "integers that are too wide", "all of one 64-bit type")
    elif all(issubclass(kind, Real) for kind in kinds):
        dtype = np.dtype("f8")
    else:
        got = min(kind.__name__ for kind in kinds if not issubclass(kind, Real))
        raise invalid(name, f"values of type {got}", "integers or floats")
    values = spread(np.array(present, dtype), missing)
    return values if missing.any() else np.asarray(values)


def _number(name: str, text: str) -> int | float:
    try:
        return int(text) if text.strip().lstrip("+-").isdigit() else float(text)
    except ValueError:
        raise invalid(name, f"{text!r:.40}", "a number") from None


class Gaps:
    """The items to skip. Each goes to the server as a value that changes nothing."""

    def __init__(self, items: Array, coefficients: Array | None, skipna: bool) -> None:
        self._items = items
        self._coefficients = coefficients
        factors = np.ones(()) if coefficients is None else coefficients
        self._nulls = np.ma.getmask(items) | np.ma.getmask(factors)
        self._skipped = self._nulls
        if skipna and items.dtype.kind == "f":
            nans = np.isnan(np.asarray(items)) | np.isnan(np.asarray(factors))
            self._skipped = self._nulls | nans

    def filled_items(self, op: str) -> Array:
        values = np.asarray(self._items)
        if not self._skipped.any():
            return values
        dtype = item_type(values.dtype)
        neutral: Any = _NEUTRAL.get(op, -0.0)
        if op == "and":
            neutral = np.int64(-1).astype(dtype)
        elif dtype.kind != "f" and math.isinf(neutral):
            neutral = np.iinfo(dtype).max if neutral > 0 else np.iinfo(dtype).min
        filled = values.astype(dtype)
        filled[self._skipped] = neutral
        return filled

    def filled_coefficients(self) -> Array | None:
        if self._coefficients is None:
            return None
        values = np.asarray(self._coefficients)
        return np.where(self._skipped, 1.0, values) if self._skipped.any() else values

    def restore(self, results: Array) -> Array:
        """A null stays null, and a NaN stays NaN."""
        if results.dtype.kind == "f" and self._skipped.any():
            results[self._skipped] = np.nan
        if self._nulls.any() or np.ma.isMaskedArray(self._items):
            return np.ma.masked_array(results, self._nulls)
        return results
