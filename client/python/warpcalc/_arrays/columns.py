"""Turns what callers pass into arrays, and takes some rows of those."""

import itertools
import math
import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from .._errors import InvalidArgument, invalid
from .frames import PLAIN, Array, array_of, is_a, is_frame, series_of, spread

Shape: TypeAlias = tuple[int, ...]
Rows: TypeAlias = range | Array  # a stretch of rows, or their numbers in any order

_DASHES = {"-", "--", "\u2013", "\u2014"}
_NULL_WORDS = {"", *_DASHES, "na", "n/a", "#n/a", "<na>", "null", "none"}


def labelled(columns: Mapping[str, Any], index: Any = None) -> Any:
    """The first frame or Series among the columns, whose kind results take, or None.

    Rows pair up by position alone, so all of pandas' objects must have the same labels.
    """
    columns = {k: v for k, v in columns.items() if not isinstance(v, PLAIN)}
    frames = [(k, v) for k, v in columns.items() if is_a(v, "pandas", "DataFrame")]
    for (_, first), (name, frame) in itertools.pairwise(frames):
        if not (
            frame.index.equals(first.index) and frame.columns.equals(first.columns)
        ):
            raise invalid(
                name, "other labels", "those of the other frame, in its order"
            )
    for name, column in columns.items():
        if not is_a(column, "pandas", "Series"):
            continue
        if index is None:
            index = column.index
        elif not column.index.equals(index):
            raise invalid(name, "another index", "that of the other columns")
    given = columns.values()
    return next((v for v in given if is_frame(v) or series_of(v) is not None), None)


def shared_shape(arrays: Mapping[str, Array]) -> Shape:
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{k} {v.shape}" for k, v in arrays.items() if v.ndim > 0)
        raise InvalidArgument(f"these shapes do not broadcast: {shapes}") from None


def stretch(array: Array, rows: Rows) -> Array:
    """Some of an array's items, counted in flat order, never copying the others."""
    places = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
    if array.ndim == 1 or array.flags.c_contiguous:
        return array.reshape(-1)[places]
    return array.flat[places]


def column(array: Array, shape: Shape, rows: Rows) -> Array:
    """A stretch of the broadcast array, or the one value that all rows have."""
    if array.size == 1:
        return array.reshape(1)
    whole = array if array.shape == shape else np.broadcast_to(array, shape)
    return stretch(whole, rows)


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers in several ranges, end to end."""
    gaps = starts - (sizes.cumsum() - sizes)
    numbers: Array = np.arange(sizes.sum()) + gaps.repeat(sizes)
    return numbers


def is_null(item: object) -> bool:
    """Whether it is None, NaN, pandas' NA or NaT, or text such as "NA" or "-"."""
    if isinstance(item, str):
        return item.strip().lower() in _NULL_WORDS
    if isinstance(item, float):
        return math.isnan(item)
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def masking_nulls(array: Array) -> Array:
    """An array of objects or text, with a mask over those that `is_null` names."""
    nulls = np.fromiter(map(is_null, np.asarray(array).ravel().tolist()), bool)
    missing = nulls.reshape(array.shape) | np.ma.getmaskarray(array)
    return spread(np.asarray(array)[~missing], missing)


def reals(name: str, values: Any) -> Array:
    """Real numbers in any layout, with NaN for those that are missing or masked."""
    array = array_of(name, values)
    if array.dtype.kind not in "fiuO":
        raise invalid(name, f"values of type {array.dtype}", "real numbers")
    if array.dtype.kind == "O":
        try:
            array = masking_nulls(array).astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise invalid(name, f"other values ({error})", "real numbers") from None
    if np.ma.is_masked(array):
        return np.where(np.ma.getmaskarray(array), np.nan, array)
    return np.asarray(array)


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    """An integer, which may be written as 1e9."""
    try:
        whole = isinstance(value, float) and value.is_integer()
        number = int(value) if whole else operator.index(value)
    except TypeError:
        raise invalid(name, repr(value), "a whole number") from None
    if not least <= number <= most:
        raise invalid(name, str(number), f"{least} to {most}")
    return number
