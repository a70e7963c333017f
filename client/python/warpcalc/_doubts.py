"""Signs that a frame would be misread, each with the argument that settles it."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _symbols
from ._columns import reals
from ._errors import InvalidArgument
from ._frames import Array, series_of
from ._keys import distinct
from ._names import Column, named, side_of

# Labels of columns that would change a price, and the arguments that can take the place
# of such a column. The first pattern that a label's words match decides.
_CASH = r"(\b(ex)?div|dvd)(idend)?s?\b.*\b(amount|amt|date)|\bex ?div|cash div"
_CARRY = {
    r"borrow|\brepo\b": (),
    r"yield|yld": ("dividend_yield",),
    _CASH: ("dividends",),
    r"dividend|dvd|\bdiv(s?\b|y|amt|rate)": ("dividend_yield", "dividends"),
}


class _Unit(NamedTuple):
    """A vendor's unit, which a field is in if its median lies from `least` to `most`."""

    name: str
    least: float
    most: float
    factor: float | str
    # If there are any, the frame must have one, and the median is of shares of the spot.
    marks: str = ""


_THOUSANDTHS = "strikeprice cpflag bestoffer symbol contractsymbol"
_COINS = "markprice markiv instrumentname"
_UNITS = {
    "rate": _Unit("percent", 1, math.inf, 0.01),
    "dividend_yield": _Unit("percent", 1, math.inf, 0.01),
    "volatility": _Unit("percent", 3.001, math.inf, 0.01),
    "strike": _Unit("thousandths", 100, math.inf, 0.001, _THOUSANDTHS),
    "price": _Unit("units of the underlying", 0, 1e-3, "spot", _COINS),
}


def doubt(field: str, column: Column, what: str, remedy: str) -> InvalidArgument:
    text = f"{field}: the column {column.label!r} {what}; {remedy}"
    return InvalidArgument(text, field=field)


def check_carry(unused: list[Column], given: Mapping[str, Any]) -> None:
    """These inputs have a default, so to overlook one would give a wrong price."""
    arguments = map(series_of, given.values())
    passed = [series.name for series in arguments if series is not None]
    for column in unused:
        matches = [v for k, v in _CARRY.items() if re.search(k, column.words)]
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
    for field, unit in _UNITS.items():
        if field not in sources or (unit.marks and keys.isdisjoint(unit.marks.split())):
            continue
        typical = _median(found[field])
        if unit.marks:
            typical /= _median(reals("spot", found["spot"]))
        if unit.least <= typical <= unit.most:
            remedy = (
                f"pass scale={ {field: unit.factor} } if so, or a scale of 1 if not"
            )
            raise doubt(field, sources[field], f"seems to be in {unit.name}", remedy)


def check_side(columns: list[Column], kind: str) -> None:
    """`type` may override a frame's types, but a call's quote is never a put's."""
    other = {"call": "put", "put": "call"}.get(side_of(kind) or "")
    for field, side in (("type", side_of), ("symbol", _symbols.side_in)):
        for column in named(columns, field):
            cells = map(str, distinct(field, column.values)[1].tolist())
            if other is not None and other in map(side, cells):
                remedy = f"leave out type={kind!r}, or drop those rows"
                raise doubt("type", column, f"marks some quotes as of {other}s", remedy)


def _median(values: Array) -> float:
    """That of the sizes of some values from all over, but for zeros and gaps."""
    sizes = np.abs(values.ravel()[:: values.size // 1000 + 1])
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else np.nan
