"""Chains that have a call and a put side by side in each row."""

from ._errors import invalid
from ._names import Column, named

SIDES = ("call", "put")
# The fields in which a call and a put at one strike differ.
_OWN_FIELDS = ("price", "bid", "ask", "last", "volatility", "symbol")


def sides_of(
    columns: list[Column], calls: str | None
) -> dict[str, list[Column]] | None:
    """Each side's columns, with those that both share, or None if there is one side."""
    if calls not in (None, "left", "right"):
        raise invalid("calls", f"{calls!r:.40}", '"left" or "right"')
    strikes = named(columns, "strike")
    if not strikes or len(named(columns, "type")) == 1:
        return None
    middle = columns.index(strikes[-1])
    left, right = columns[:middle], columns[middle + 1 :]
    keys = [{one.key for one in half if not one.side} for half in (left, right)]
    twice = keys[0] & keys[1]
    own = [one for one in columns if any(named([one], field) for field in _OWN_FIELDS)]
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


def _first_side(left: list[str | None], right: list[str | None]) -> str | None:
    """The side that the marks of the columns put first, if they agree."""
    marks = list(filter(None, left + right))
    if len(set(marks)) == len(SIDES):
        return marks[0] if marks[0] != marks[-1] else None
    if any(left) == any(right):
        return None
    return marks[0] if any(left) else SIDES[marks[0] == "call"]
