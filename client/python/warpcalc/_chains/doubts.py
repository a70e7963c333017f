"""Signs that a frame would be misread, each with the argument that settles it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays.columns import reals
from .._arrays.frames import Array, series_of
from .._arrays.keys import distinct
from .._errors import InvalidArgument
from .._options.inputs import INPUTS, RATIOS
from .names import Column, named, side_of
from .symbols import side_in

# Labels of columns that would change a price, and the arguments that can take the place
# of such a column. The first pattern that a label's words match decides.
_BORROW = (
    r"borrow|loan|lending|\bhtb|carry(\b|rate|cost)|\brepo(rate)?\b|fee ?rate|rebate"
)
_CASH = r"(div|dvd).*\b(amount|amt|date)|\bex ?(div|date\b)|cash ?div|\bdps\b"
_CARRY = {
    _BORROW: (),
    r"yield|yld|foreign": ("dividend_yield",),
    _CASH: ("dividends",),
    r"div|dvd|distribution": ("dividend_yield", "dividends"),
}
# These words have "div" in them by chance, as "bidiv" does.
_HARMLESS = re.compile(r"\w*(idiv|indiv|divis|diver|dives)\w*")


def doubt(field: str, column: Column, what: str, remedy: str) -> InvalidArgument:
    text = f"{field}: the column {column.label!r} {what}; {remedy}"
    return InvalidArgument(text, field=field)


def check_carry(unused: list[Column], given: Mapping[str, Any]) -> None:
    """These inputs have a default, so to overlook one would give a wrong price."""
    arguments = map(series_of, given.values())
    passed = [series.name for series in arguments if series is not None]
    for column in unused:
        words = _HARMLESS.sub("", column.words)
        matches = [v for k, v in _CARRY.items() if re.search(k, words)]
        if not matches or column.label in passed:
            continue
        if all(given[field] is None for field in matches[0]):
            raise doubt(
                (*matches[0], "dividend_yield")[0],
                column,
                "may hold a dividend, a yield or a cost of borrowing",
                "count it in dividend_yield= or dividends= if so, and in any case pass "
                f"ignore=[{column.label!r}]",
            )


def check_units(
    sources: Mapping[str, Column], found: Mapping[str, Any], columns: list[Column]
) -> None:
    """`sources` has the column of each field whose unit nobody has stated."""
    keys = {column.key for column in columns}
    units = [(one.name, unit) for one in INPUTS for unit in one.units]
    # Ratios come first, since they are judged without the spot.
    for field, unit in sorted(units, key=lambda pair: pair[0] not in RATIOS):
        if field not in sources:
            continue
        marks = unit.marks.split()
        if keys.isdisjoint(marks) if marks else sources[field].label == field:
            continue
        typical = _median(found[field])
        if field not in RATIOS:
            typical /= _median(reals("spot", found["spot"]))
        if unit.least <= typical <= unit.most:
            remedy = (
                f"pass scale={ {field: unit.factor} } if so, or a scale of 1 if not"
            )
            raise doubt(field, sources[field], f"seems to be in {unit.name}", remedy)


def check_side(columns: list[Column], kind: str) -> None:
    """`type` may override a frame's types, but a call's quote is never a put's."""
    other = {"call": "put", "put": "call"}.get(side_of(kind) or "")
    for field, side in (("type", side_of), ("symbol", side_in)):
        for column in named(columns, field):
            cells = map(str, distinct(field, column.values)[1].tolist())
            if other is not None and other in map(side, cells):
                remedy = f"leave out type={kind!r}, or drop those rows"
                raise doubt("type", column, f"marks some quotes as of {other}s", remedy)


def _median(values: Array) -> float:
    """That of the sizes of some values from all over, but for zeros and gaps."""
    sizes = np.abs(values.ravel()[:: values.size // 1000 + 1])
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else np.nan
