"""Signs that a frame would be misread, each with the argument that settles it."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from .._arrays.columns import reals
from .._arrays.frames import Array, series_of
from .._arrays.keys import distinct
from .._errors import InvalidArgument
from .._options import times
from .._options.dates import DateOrder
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
_CELLS_EXAMINED = 1000  # of the distinct ones in a column that is not all dates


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


def valuation_time(
    given: Any, own: Column | None, bare: list[Column], order: DateOrder | None
) -> Any:
    """One date for all rows would be wrong for quotes of several days.

    `given` is one value or None. The column `own` is plainly named as the quotes' dates,
    while those in `bare`, such as DATE, may be any dates.
    """
    if own is not None:
        return own.values if given is None else _own_or_given(own, given, order)
    for column in bare:
        exact = given is not None and _dates(given, order)["timed"].any()
        moments = _moments(_dates_among(column.values), "us" if exact else "D")
        if len(moments) > (0 if given is None else 1):
            remedy = f"pass those dates in as_of=, or {_ignoring(column)}"
            raise doubt("as_of", column, "may hold each row's date", remedy)
    return given


def _own_or_given(column: Column, given: Any, order: DateOrder | None) -> Any:
    """A column of quote dates wins, but takes the argument's time on that same day."""
    own, start = _dates(column.values, order), _dates(given, order)
    days, timed = _moments(own, "D"), own["timed"].any()
    loses_time = len(days) > 1 and start["timed"].any() and not timed
    if loses_time or (len(days) > 0 and not np.isin(_moments(start, "D"), days).any()):
        remedy = f"leave out as_of=, or pass {_ignoring(column)}"
        raise doubt("as_of", column, "has other days", remedy)
    return column.values if timed or len(days) > 1 else given


def _ignoring(column: Column) -> str:
    return f"ignore=[{column.label!r}] to value all rows on one `as_of`"


def _dates(values: Any, order: DateOrder | None) -> Array:
    return times.read("as_of", values, 0, order).points


def _dates_among(values: Any) -> Array:
    """The cells that are dates in any order, which is enough to tell them apart."""
    with contextlib.suppress(InvalidArgument):
        return _dates(values, None)
    found = [_dates([], None)]
    for cell in distinct("as_of", values)[1][:_CELLS_EXAMINED]:
        for order in get_args(DateOrder):
            with contextlib.suppress(InvalidArgument):
                found.append(_dates([cell], order))
                break
    return np.concatenate(found)


def _moments(dates: Array, unit: str) -> Array:
    """The distinct ones, to the day or to the microsecond."""
    walls = dates["wall"].astype(f"M8[{unit}]")
    return np.unique(walls[~np.isnat(walls)])
