"""The names of groups, scenarios and underlyings."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays.frames import Array
from .._arrays.keys import by_appearance, distinct
from .._arrays.kinds import Words

_MOST_LISTED = 10


def labels_of(name: str, values: Any) -> tuple[Array, Array]:
    """Each value's place among the distinct ones as they first appear, and those."""
    places, uniques = distinct(name, values)
    renumbered, firsts = by_appearance(places)
    return renumbered, objects(uniques)[places.reshape(-1)[firsts]]


def objects(array: Array) -> Array:
    """Python's own values. NumPy would turn nanoseconds into plain integers."""
    if array.dtype in (np.dtype("M8[ns]"), np.dtype("m8[ns]")):
        array = array.astype(f"{array.dtype.kind}8[us]")
    return array.astype(object)


def text_of(label: Any) -> str:
    """What underlyings are matched by, so that 7203, 7203.0 and "7203" are one.

    A blank is "". "NA" is a ticker.
    """
    if isinstance(label, float):
        return "" if math.isnan(label) else str(label).removesuffix(".0")
    return "" if label is None else str(label).strip()


def texts_of(name: str, values: Any) -> Words:
    """A column's `text_of`, with the words in order of first appearance."""
    places, labels = labels_of(name, values)
    return merged(places, list(map(text_of, labels)))


def merged(codes: Array, words: list[str]) -> Words:
    """The same column, with each word listed once."""
    unique = {word: place for place, word in enumerate(dict.fromkeys(words))}
    if len(unique) < len(words):
        codes = np.array([unique[word] for word in words], np.int32).take(codes)
    return Words(codes, list(unique))


def listed(names: Sequence[Any]) -> str:
    """The first few, for a message."""
    more = len(names) - _MOST_LISTED
    return ", ".join(map(repr, names[:_MOST_LISTED])) + f" and {more} more" * (more > 0)
