"""Columns with few distinct values: words, and the keys of groups and schedules."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .._errors import invalid
from .columns import is_null
from .frames import Array, array_of, series_of
from .kinds import Words


def choice(name: str, word: object, numbers: Mapping[str, int]) -> int:
    """The number of a word, in any letter case."""
    number = numbers.get(word.strip().lower()) if isinstance(word, str) else None
    if number is None:
        got = repr(str(word)) if isinstance(word, str) else repr(word)
        raise invalid(name, got, "one of " + ", ".join(numbers))
    return number


def choices(name: str, words: Any, numbers: Mapping[str, int]) -> Array:
    """The numbers of some words, a byte each."""
    if isinstance(words, str):
        return np.array(choice(name, words, numbers), np.uint8)
    if type(words) is not np.ndarray or words.dtype.kind != "U":
        places, spellings = distinct(name, words)
        table = [choice(name, word, numbers) for word in spellings.tolist()]
        return np.array(table, np.uint8).take(places)
    # There are few spellings, so comparing with each beats sorting or hashing. NumPy
    # compares rows of first letters, second letters and so on three times as fast as
    # strings.
    flat = words.ravel()
    letters = flat.view(np.uint32).reshape(len(flat), flat.itemsize // 4).T.copy()
    found = bytearray(len(flat))  # which is searched without releasing Python's lock
    result = np.frombuffer(found, np.uint8)
    while (place := found.find(0)) >= 0:
        same = (letters == letters[:, place, None]).all(axis=0)
        result += np.uint8(choice(name, flat[place], numbers)) * same
    return result.reshape(words.shape)


def distinct(name: str, values: Any) -> tuple[Array, Array]:
    """Each value's place among the distinct ones, and those. Nulls are one, None."""
    if isinstance(values, Words):
        return _of_words(values)
    series = series_of(values)
    try:
        if series is not None and series.implementation.is_pandas():
            places, uniques = series.to_native().factorize()
            return _with_null(places, np.asarray(uniques, object), places < 0)
        if series is not None and series.dtype in (nw.String, nw.Categorical, nw.Enum):
            return _of_text(series.cast(nw.String))
        # NumPy would give a list's keys one type, which can make two of them equal.
        is_list = isinstance(values, list | tuple)
        array = np.asarray(values, object) if is_list else array_of(name, values)
        return _with_null(*_of_array(np.asarray(array)), np.ma.getmask(array))
    except TypeError as error:
        raise invalid(name, f"other values ({error})", "numbers or text") from None


def distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Each row's place among the distinct rows of places, and one row for each."""
    places, *others = np.broadcast_arrays(*columns)
    for other in others:
        places = _of_array(places * np.int64(other.max(initial=0) + 1) + other)[0]
    rows = np.empty(places.max(initial=-1) + 1, np.intp)
    rows[places.ravel()] = np.arange(places.size)
    return places, rows


def by_appearance(places: Array) -> tuple[Array, Array]:
    """Places numbered anew in order of first appearance, and the first row of each."""
    flat = places.reshape(-1)
    firsts = np.full(flat.max(initial=-1) + 1, len(flat))
    np.minimum.at(firsts, flat, np.arange(len(flat)))
    if (firsts[:-1] < firsts[1:]).all():
        return places, firsts
    order = firsts.argsort()
    return order.argsort().astype(np.int32).take(places), firsts[order]


def stable_order(places: Array) -> Array:
    """The order that brings equal places together, and keeps the order of their rows."""
    # NumPy sorts 16-bit integers by radix, in linear time.
    narrow = places.astype(np.min_scalar_type(places.max(initial=0)))
    return narrow.argsort(kind="stable")


def as_objects(keys: Array) -> Array:
    """Times too fine for Python's types stay NumPy's, rather than become integers."""
    objects = keys.astype(object)
    if keys.dtype.kind not in "mM":
        return objects
    pairs = zip(keys, objects, strict=True)
    return np.fromiter((k if isinstance(x, int) else x for k, x in pairs), object)


def _with_null(places: Array, uniques: Array, missing: Any) -> tuple[Array, Array]:
    if not missing.any():
        return places, uniques
    # What lay under the mask may have been the only use of a value.
    places, used = _of_array(np.where(missing, len(uniques), places))
    return places, np.append(as_objects(uniques), np.array(None))[used]


def _of_words(column: Words) -> tuple[Array, Array]:
    """Leaves out the words that no row has."""
    words = np.fromiter(column.words, object, len(column.words))
    used = np.zeros(len(words), bool)
    used[column.codes] = True
    return (used.cumsum(dtype=np.int32) - 1).take(column.codes), words[used]


def _of_text(series: "nw.Series[Any]") -> tuple[Array, Array]:
    """The library hashes its own strings, which never become Python's."""
    words = series.drop_nulls().unique(maintain_order=True).to_list()
    missing = series.is_null().to_numpy()
    places = np.zeros(len(series), np.intp)
    if words:
        numbers = list(range(len(words)))
        places[~missing] = series.drop_nulls().replace_strict(words, numbers).to_numpy()
    return _with_null(places, np.array(words, object), missing)


def _of_array(array: Array) -> tuple[Array, Array]:
    flat = array.ravel()
    if array.dtype.kind == "O" or array.size < 2:
        places, uniques = _by_hashing(flat)
        return places.reshape(array.shape), uniques
    # Equal keys are usually neighbours, so only the first of each run is looked up.
    changes = np.flatnonzero(flat[1:] != flat[:-1]) + 1
    edges = np.concatenate([[0], changes, [len(flat)]])
    firsts = flat[edges[:-1]]
    ways = {"i": _by_counting, "U": _by_hashing, "T": _by_hashing}
    places, uniques = ways.get(flat.dtype.kind, _by_sorting)(firsts)
    return places.repeat(np.diff(edges)).reshape(array.shape), uniques


def _by_hashing(values: Array) -> tuple[Array, Array]:
    """No NaN equals another, so among objects they become None."""
    items = values.tolist()
    if values.dtype.kind == "O" and {float, np.float64} & set(map(type, items)):
        items = [None if isinstance(x, float) and is_null(x) else x for x in items]
    place_of = {item: place for place, item in enumerate(dict.fromkeys(items))}
    places = np.fromiter(map(place_of.__getitem__, items), np.int32, len(items))
    return places, np.fromiter(place_of, values.dtype, len(place_of))


def _by_sorting(values: Array) -> tuple[Array, Array]:
    uniques, places = np.unique(values, return_inverse=True)
    return places, uniques


def _by_counting(values: Array) -> tuple[Array, Array]:
    low = int(values.min())
    span = int(values.max()) - low + 1
    if span > 8 * len(values):
        return _by_sorting(values)
    offsets = np.subtract(values, low, dtype=np.intp)
    present = np.zeros(span, bool)
    present[offsets] = True
    places = (present.cumsum(dtype=np.int32) - 1).take(offsets)
    return places, np.flatnonzero(present) + low
