"""Turns what callers pass into arrays, and cuts those into stretches."""

import itertools
import operator
import sys
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument, invalid

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]


def is_pandas(value: object, kind: str) -> bool:
    """Whether it is a "Series" or a "DataFrame", without importing pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def shared_index(columns: Mapping[str, Any], index: Any = None) -> Any:
    """The index of the Series among the columns. Rows pair up by position alone."""
    frames = [(k, v) for k, v in columns.items() if is_pandas(v, "DataFrame")]
    for (_, first), (name, frame) in itertools.pairwise(frames):
        if not (
            frame.index.equals(first.index) and frame.columns.equals(first.columns)
        ):
            raise invalid(
                name, "other labels", "those of the other frame, in its order"
            )
    for name, column in columns.items():
        if not is_pandas(column, "Series"):
            continue
        if index is None:
            index = column.index
        elif not column.index.equals(index):
            raise invalid(name, "another index", "that of the other columns")
    return index


def shared_shape(arrays: Mapping[str, Array]) -> Shape:
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{k} {v.shape}" for k, v in arrays.items() if v.ndim > 0)
        raise InvalidArgument(f"these shapes do not broadcast: {shapes}") from None


def stretch(array: Array, rows: range) -> Array:
    """Some of an array's items in flat order, never copying the others."""
    if array.ndim == 1 or array.flags.c_contiguous:
        return array.reshape(-1)[rows.start : rows.stop]
    return array.flat[rows.start : rows.stop]


def column(array: Array, shape: Shape, rows: range) -> Array:
    """A stretch of the broadcast array, or the one value that all rows have."""
    if array.size == 1:
        return array.reshape(1)
    whole = array if array.shape == shape else np.broadcast_to(array, shape)
    return stretch(whole, rows)


def cut(count: int, size: int, start: int = 0) -> Iterator[range]:
    for first in range(start, count, size):
        yield range(first, min(first + size, count))


def array_of(name: str, values: Any) -> Array:
    try:
        return np.asarray(values)
    except ValueError:
        raise invalid(name, "rows of several lengths", "an array") from None


def reals(name: str, values: Any) -> Array:
    """Real numbers in any layout, with NaN for those that are missing or masked."""
    if is_pandas(values, "Series") and values.dtype.kind in "fiuO":
        values = values.to_numpy(na_value=np.nan) if values.hasnans else values
    array = array_of(name, values)
    if array.dtype.kind not in "fiuO":
        raise invalid(name, f"values of type {array.dtype}", "real numbers")
    if array.dtype.kind == "O":
        try:
            array = array.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise invalid(name, f"other values ({error})", "real numbers") from None
    if np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array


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


def choice(name: str, word: object, numbers: Mapping[str, int]) -> int:
    """The number of a word, in any letter case."""
    number = numbers.get(word.strip().lower()) if isinstance(word, str) else None
    if number is None:
        got = repr(str(word)) if isinstance(word, str) else repr(word)
        raise invalid(name, got, "one of " + ", ".join(numbers))
    return number


def choices(name: str, words: Any, numbers: Mapping[str, int]) -> Array:
    """The numbers of some words, a byte each."""
    if is_pandas(words, "Series"):
        places, spellings = distinct(words)
        table = np.array([choice(name, word, numbers) for word in spellings], np.uint8)
        return table.take(places)
    # There are few spellings, so a pass for each beats sorting or hashing.
    array = array_of(name, words)
    result = np.zeros(array.shape, np.uint8)
    while not result.all():
        word = array.flat[int(result.argmin())]
        result += np.uint8(choice(name, word, numbers)) * (array == word)
    return result


def distinct(values: Any) -> tuple[Array, Array]:
    """Each value's place among the distinct ones, and those."""
    if is_pandas(values, "Series"):
        places, uniques = values.factorize(use_na_sentinel=False)
        return places, np.asarray(uniques, object)
    array = np.asarray(values)
    flat = array.ravel()
    if array.dtype.kind == "O" or array.size < 2:
        places, uniques = _by_hashing(flat)
        return places.reshape(array.shape), uniques
    # Equal keys are usually neighbours, so only the first of each run is looked up.
    edges = np.concatenate(
        [[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1, [len(flat)]]
    )
    firsts = flat[edges[:-1]]
    places, uniques = (_by_counting if flat.dtype.kind == "i" else _by_hashing)(firsts)
    return places.repeat(np.diff(edges)).reshape(array.shape), uniques


def _by_hashing(values: Array) -> tuple[Array, Array]:
    items = values.tolist()
    place_of = {item: place for place, item in enumerate(dict.fromkeys(items))}
    places = np.fromiter(map(place_of.__getitem__, items), np.int32, len(items))
    return places, np.fromiter(place_of, values.dtype, len(place_of))


def _by_counting(values: Array) -> tuple[Array, Array]:
    low = int(values.min())
    span = int(values.max()) - low + 1
    if span > 8 * len(values):
        uniques, places = np.unique(values, return_inverse=True)
        return places, uniques
    offsets = np.subtract(values, low, dtype=np.intp)
    present = np.zeros(span, bool)
    present[offsets] = True
    places = (present.cumsum(dtype=np.int32) - 1).take(offsets)
    return places, np.flatnonzero(present) + low
