"""The names of groups, scenarios and underlyings."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._arrays.columns import is_null
from .._arrays.frames import Array
from .._arrays.keys import by_appearance, distinct
from .._arrays.kinds import Words

_MOST_LISTED = 10
_ODD_SPACES = "\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"  # no-break or invisible
# A plain space for each of those, and ASCII for the full-width forms.
_SIMPLE = dict.fromkeys(map(ord, _ODD_SPACES), " ")
_SIMPLE |= {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~") + 1)}
_SPACES = " \t\n\r" + _ODD_SPACES
_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(\.0)?")


def labels_of(name: str, values: Any) -> tuple[Array, Array]:
    """Each value's place among the distinct ones as they first appear, and those.

    Spaces around text do not count, and text that is only spaces is a null.
    """
    places, uniques = distinct(name, values)
    renumbered, firsts = by_appearance(places)
    labels = objects(uniques)[places.reshape(-1)[firsts]]
    if uniques.dtype.kind not in "OUT":
        return renumbered, labels
    labels = np.fromiter(map(_trimmed, labels), object, len(labels))
    keys = [_simplified(x) or None if isinstance(x, str) else x for x in labels]
    if len(set(keys)) == len(keys):
        return renumbered, labels
    numbers: dict[Any, int] = {}
    joined = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    return joined.take(renumbered), labels[np.unique(joined, return_index=True)[1]]


def _trimmed(label: Any) -> Any:
    return label.strip(_SPACES) if isinstance(label, str) else label


def _simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_SIMPLE)


def objects(array: Array) -> Array:
    """Python's own values. NumPy would turn nanoseconds into plain integers."""
    if array.dtype in (np.dtype("M8[ns]"), np.dtype("m8[ns]")):
        array = array.astype(f"{array.dtype.kind}8[us]")
    return array.astype(object)


def text_of(label: Any) -> str:
    """What underlyings are matched by, so that 7203, 7203.0 and "7203" are one.

    A blank is "".
    """
    if isinstance(label, float):
        return "" if math.isnan(label) else str(label).removesuffix(".0")
    return "" if label is None else _simplified(str(label)).strip()


def underlyings_of(values: Any) -> Words:
    """A column's `text_of`, with the words in order of first appearance.

    "-", "N/A" and the like are blank. "NA" is a ticker.
    """
    places, labels = labels_of("underlying", values)
    texts = map(text_of, labels)
    return merged(places, ["" if is_null(x) and x != "NA" else x for x in texts])


def folded(name: str) -> str:
    """Is the same for names that may be meant as one.

    Such names differ only in letter case, in a last full stop, in how an accent is
    encoded, or as 0700, 700 and 700.0 do.
    """
    text = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text


def look_alikes(labels: Iterable[Any]) -> tuple[str, str] | None:
    """Two of these distinct labels that are the same text when `folded`."""
    by_folded: dict[str, str] = {}
    for label in labels:
        if isinstance(label, str):
            first = by_folded.setdefault(folded(label), label)
            if first != label:
                return first, label
    return None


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
