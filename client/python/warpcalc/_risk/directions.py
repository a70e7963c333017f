"""Some brokers write every quantity as positive, and say beside it which are short.

tests/cases/risk.toml holds the rules in step with those of the command line.
"""

import contextlib
import re
from typing import Any

import numpy as np

from .._arrays.columns import is_null, shared_shape
from .._arrays.frames import Array, array_of, series_of
from .._arrays.keys import distinct
from .._chains.doubts import doubt
from .._chains.names import Column, words_of
from .._errors import InvalidArgument


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The words of cells.
_SHORT_WORDS = _set("""short shrt sell sold sale sld write written writer sto stc ss
    sshort shortsell sellshort selltoopen selltoclose""")
_LONG_WORDS = _set("long buy bought bot bto btc buytoopen buytoclose")
_LETTERS = {"s": "short", "sh": "short", "w": "short", "b": "long", "l": "long"}
_FILLERS = _set("""to open close opening closing cover position call put option stock
    covered naked exempt""")
_PHRASE_WORDS = _SHORT_WORDS | _LONG_WORDS | _FILLERS
_YESES = _set("y yes t true x s short")
# Rules out most cells quickly, such as those of a million trade ids.
_DIGIT = re.compile(r"\d")

# The words of labels.
_QUALIFIERS = _set("type code flag indicator ind")
_SHORT_LABELS = _set("""short isshort shorted shortqty shortquantity shortpos
    shortposition shortcontracts qtyshort quantityshort""")
_SIDE_ENDINGS = _set("""side direction dir action transaction trans instruction sign
    position pos long short buy sell""")
_SIDE_LABELS = _set("ls bs longshort buysell")
_NAME_ENDINGS = _set("""symbol ticker name description desc underlying underlier
    underlyer root stock security instrument contract issuer company exchange venue market
    curve schedule comment comments note notes rating recommendation term period""")


def says_directions(column: Column) -> bool:
    """A "Side" or a "Position" that says long or short holds no type or quantity."""
    if not _names_sides(_label_of(column)) or _is_numeric(column.values):
        return False
    return any(_direction_in(words_of(str(cell))) for cell in _cells_of(column)[1])


def check_directions(columns: list[Column], quantities: Array) -> None:
    """Refuses a position that is marked as short, if its quantity does not say so."""
    for column in columns:
        marks = _marks_in(column)
        if not marks.any():
            continue
        shared_shape({str(column.label): marks, "quantity": quantities})
        is_flag = "".join(_label_of(column)) in _SHORT_LABELS
        wrong = marks & (quantities >= 0 if is_flag else quantities > 0)
        if wrong.any():
            what = (
                "marks positions as short whose quantities are not negative, as in "
                f"row {wrong.argmax()}"
            )
            remedy = f"make those negative, or pass ignore=[{column.label!r}]"
            raise doubt("quantity", column, what, remedy)


def _marks_in(column: Column) -> Array:
    """Which rows the column calls short."""
    label = _label_of(column)
    key = "".join(label)
    is_other = key not in _SHORT_LABELS and not _names_sides(label)
    if is_other and (key.endswith(tuple(_NAME_ENDINGS)) or _is_numeric(column.values)):
        return np.array(False)
    places, cells = _cells_of(column)
    if key in _SHORT_LABELS:
        marks = map(_says_yes, cells)
    elif not is_other or _holds_sides(cells):
        marks = map(_is_short_side, cells)
    else:
        marks = map(_says_only_short, cells)
    return np.fromiter(marks, bool, len(cells)).take(places)


def _says_yes(cell: Any) -> bool:
    return "".join(words_of(str(cell))) in _YESES or abs(_number_in(cell)) > 0


def _is_short_side(cell: Any) -> bool:
    """Among directions, "S" and "YOU SOLD 5 PUTS" count."""
    return _number_in(cell) == -1 or _direction_in(words_of(str(cell))) == "short"


def _says_only_short(cell: Any) -> bool:
    if not isinstance(cell, str) or _DIGIT.search(cell):
        return False
    words = words_of(cell)
    return _PHRASE_WORDS.issuperset(words) and _direction_in(words) == "short"


def _holds_sides(cells: list[Any]) -> bool:
    """Whether all are directions, and some are long. An "S" is then no size or status."""
    found = set()
    for words in (words_of(str(cell)) for cell in cells if not is_null(cell)):
        found.add(_direction_in(words))
        if "" in found or (len(words) > 1 and not _PHRASE_WORDS.issuperset(words)):
            return False
    return "long" in found


def _direction_in(words: list[str]) -> str:
    """That of the first word that has one, or of a lone abbreviation, or else ""."""
    if len(words) == 1 and words[0] in _LETTERS:
        return _LETTERS[words[0]]
    for word in words:
        if word in _SHORT_WORDS or word in _LONG_WORDS:
            return "short" if word in _SHORT_WORDS else "long"
    return ""


def _label_of(column: Column) -> list[str]:
    """Its words. "Position Type" is judged as "Position" is."""
    words = column.words.split()
    while words and words[-1] in _QUALIFIERS:
        words.pop()
    return words


def _names_sides(label: list[str]) -> bool:
    return not _SIDE_ENDINGS.isdisjoint(label[-1:]) or "".join(label) in _SIDE_LABELS


def _cells_of(column: Column) -> tuple[Array, list[Any]]:
    """Each row's place among the distinct cells, and those. Lists and the like are blank."""
    with contextlib.suppress(InvalidArgument):
        places, cells = distinct("quantity", column.values)
        return places, cells.tolist()
    return np.zeros((), np.intp), [None]


def _is_numeric(values: Any) -> bool:
    if (series := series_of(values)) is not None:
        return bool(series.dtype.is_numeric())
    with contextlib.suppress(InvalidArgument):
        return array_of("quantity", values).dtype.kind in "fiu"
    return False


def _number_in(cell: Any) -> float:
    with contextlib.suppress(TypeError, ValueError):
        return float(cell)
    return 0.0
