"""Chains that have a call and a put side by side in each row."""

import re
from dataclasses import replace

from .._errors import invalid
from .._options.inputs import INPUTS
from .names import Column, named

SIDES = ("call", "put")
# The fields in which a call and a put at one strike differ.
_OWN_FIELDS = [one.name for one in INPUTS if one.per_side]
_OWN_FIELDS += ["bid", "ask", "last", "symbol"]
_COUNT = re.compile(r"\d+$")  # which programs append to a repeated label, as in "Bid2"


def sides_of(
    columns: list[Column], calls: str | None
) -> dict[str, list[Column]] | None:
    """Each side's columns, with those that both share, or None if there is one side."""
    if calls not in (None, "left", "right"):
        raise invalid("calls", f"{calls!r:.40}", '"left" or "right"')
    strikes = named(columns, "strike")
    if not strikes or len(named(columns, "type")) == 1:
        return None
    left, right = _halves(columns, strikes)
    columns = left + right
    keys = [{one.key for one in half if not one.side} for half in (left, right)]
    twice = keys[0] & keys[1]
    own = list(filter(_is_own, columns))
    mirrored = any(column.key in twice for column in own)
    marks = [[one.side or one.banner for one in half] for half in (left, right)]
    if not (calls or mirrored or set(SIDES) <= {*marks[0], *marks[1]}):
        return None
    first = _first_side(*marks) if calls is None else SIDES[calls == "right"]
    if mirrored and first is None:
        got = "nothing, for a chain that has two sides and does not say which is which"
        raise invalid("calls", got, '"left" or "right"')

    def belongs(column: Column, side: str) -> bool:
        if column.side is None and column.key in twice:
            return (column in left) == (side == first)
        mark = column.side or (column.banner if column in own else None)
        return mark in (None, side)

    return {side: [one for one in columns if belongs(one, side)] for side in SIDES}


def _is_own(column: Column) -> bool:
    return any(named([column], field) for field in _OWN_FIELDS)


def _halves(
    columns: list[Column], strikes: list[Column]
) -> tuple[list[Column], list[Column]]:
    """Parted at the strike, or where the labels start to repeat if it is not between."""
    middle = columns.index(strikes[-1]) + 1
    labels = [(one.key, one.in_percent, one.side) for one in columns]
    repeats = [i for i, label in enumerate(labels) if label[0] and label in labels[:i]]
    beside = [
        columns[i]
        for i in repeats
        if (i < middle) == (labels.index(labels[i]) < middle)
    ]
    # One label that is repeated on one side of the strike may be an accident.
    marked = any(one.side or one.banner for one in columns)
    if strikes[-1] in beside or sum(map(_is_own, beside)) > (0 if marked else 1):
        middle = repeats[0]
    left, right = columns[:middle], columns[middle:]
    lone = {one.key for one in left} - {one.key for one in right}
    stems = [_COUNT.sub("", one.key) for one in right]
    return left, [
        replace(one, key=stem) if stem in lone else one
        for one, stem in zip(right, stems, strict=True)
    ]


def _first_side(left: list[str | None], right: list[str | None]) -> str | None:
    """The side that the marks of the columns put first, if they agree."""
    marks = list(filter(None, left + right))
    if len(set(marks)) == len(SIDES):
        return marks[0] if marks[0] != marks[-1] else None
    if any(left) == any(right):
        return None
    return marks[0] if any(left) else SIDES[marks[0] == "call"]
