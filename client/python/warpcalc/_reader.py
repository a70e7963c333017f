"""Finds the arguments that a caller left out among the columns of a frame."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from . import _doubts, _frames, _names, _symbols, _times
from ._clock import Clock
from ._columns import reals, shared_shape
from ._errors import InvalidArgument, invalid
from ._frames import Array
from ._keys import choice, distinct
from ._names import Column, named
from ._sides import SIDES, sides_of

_TOO_MANY_DAYS = 100_000  # for the server, but not for a date
# The arguments that may be mappings, and the column that then has each row's key.
_KEYS = {
    "dividends": "schedule",
    "rate": "rate_curve",
    "dividend_yield": "dividend_yield_curve",
}


def arguments_of(
    frame: Any, given: Mapping[str, Any], ignore: Any, calls: str | None
) -> list[dict[str, Any]]:
    """All the arguments; twice if each row of the frame has both a call and a put."""
    if not _frames.is_frame(frame):
        expected = "a frame of pandas, polars or Arrow, or keyword arguments"
        raise invalid("book", type(frame).__name__, expected)
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    columns = [one for one in _columns_of(frame) if one.label not in ignored]
    kind = given["type"]
    sides = sides_of(columns, calls) if isinstance(kind, str | None) else None
    if sides is None:
        # Such a column as "Call Bid" holds no field here, but may still raise a doubt.
        columns = [replace(one, key="") if one.side else one for one in columns]
        return [_Reader(columns, given).arguments()]
    if kind is None and given.get("price") is not None:
        raise invalid("type", "nothing", "the side that the quotes in `price` are of")
    if kind is not None:
        side = SIDES[choice("type", kind, _names.WORDS["type"]) - 1]
        sides = {side: sides[side]}
    return [_Reader(v, {**given, "type": k}).arguments() for k, v in sides.items()]


def _columns_of(frame: Any) -> list[Column]:
    """A history of quotes often has its dates in the index, so those count too."""
    columns = [_names.column_of(*pair) for pair in _frames.columns_of(frame)]
    levels = [_names.column_of(*pair) for pair in _frames.levels_of(frame)]
    for field in ("as_of", "bare_date"):
        if not named(columns, field):
            columns += named(levels, field)
    return columns


class _Reader:
    """Reads one option from each row."""

    def __init__(self, columns: list[Column], given: Mapping[str, Any]) -> None:
        self._columns = columns
        self._given = given
        self._used: list[Column] = []
        self._unstated: dict[str, Column] = {}  # the fields whose unit nothing states

    def arguments(self) -> dict[str, Any]:
        found = dict(self._given)
        keys = [v for k, v in _KEYS.items() if isinstance(found[k], Mapping)]
        for field in ("style", "type", "dividends", *keys):
            if found[field] is None:
                found[field] = self._values(field)
        for field in ("spot", "strike", *_names.RATIOS):
            if found.get(field, 0) is None:
                found[field] = self._numbers(field)
        if found.get("price", 0) is None:
            found["price"] = self._quotes()
            if isinstance(self._given["type"], str):
                _doubts.check_side(self._columns, self._given["type"])
        if found["expiry_years"] is None and found["expiry"] is None:
            found |= self._expiry()
        self._add_symbols(found)
        self._check_complete(found)
        found["as_of"] = self._as_of  # left unread unless there are dates
        unused = [column for column in self._columns if column not in self._used]
        _doubts.check_carry(unused, self._given)
        _doubts.check_units(self._unstated, found, self._columns)
        return found

    def _column(self, field: str) -> Column | None:
        columns = _names.plainest(named(self._columns, field), field)
        if len(columns) > 1:
            labels = " and ".join(repr(column.label) for column in columns)
            raise invalid(field, f"the columns {labels}", "one; `ignore` the others")
        self._used += columns
        return columns[0] if columns else None

    def _values(self, field: str) -> Any:
        column = self._column(field)
        return None if column is None else column.values

    def _has(self, field: str) -> bool:
        return bool(named(self._columns, field))

    def _numbers(self, field: str) -> Array | None:
        if (column := self._column(field)) is None:
            return None
        array = _frames.array_of(field, column.values)
        in_percent: bool | Array = column.in_percent
        if field in _names.RATIOS and array.dtype.kind == "O":  # text, such as "25.3%"
            cells = [str(cell).strip() for cell in array.tolist()]
            in_percent = np.array([x.endswith("%") for x in cells], bool) | in_percent
            array = np.array([cell.removesuffix("%") for cell in cells], object)
        numbers = reals(field, array)
        if np.any(in_percent):
            return np.where(in_percent, numbers / 100, numbers)
        quantity = "price" if field in ("bid", "ask", "last") else field
        stated = field in _names.RATIOS and column.label == field
        if not stated and quantity not in (self._given["scale"] or ()):
            self._unstated.setdefault(quantity, column)
        return numbers

    def _quotes(self) -> Array | None:
        """The middle of a bid and an ask is fresher than the last trade."""
        if self._has("price") or not (self._has("bid") and self._has("ask")):
            return self._numbers("price" if self._has("price") else "last")
        bid: Any = self._numbers("bid")
        ask: Any = self._numbers("ask")
        return np.where((bid >= 0) & (bid <= ask), (bid + ask) / 2, np.nan)

    def _expiry(self) -> dict[str, Any]:
        """A chain often gives it in several ways. The most exact that can be used wins."""
        as_of, order = self._given["as_of"], ["expiry_years"]
        if as_of is not None and self._has("expiry_timestamp"):
            order += ["expiry_timestamp"] if _dates(as_of)["timed"].any() else []
        if as_of is not None or self._has("as_of"):
            order += ["expiry"]
        order += ["expiry_days", "expiry", "likely_expiry", "expiry_timestamp"]
        field = next(filter(self._has, order), "expiry")
        if field == "expiry_days":
            return self._expiry_after(self._numbers(field))
        if field == "expiry_years":
            return {"expiry_years": self._numbers(field)}
        return {"expiry": self._values(field)}

    def _expiry_after(self, days: Any) -> dict[str, Any]:
        """Whole days stand for dates where the hours left on the last day may count."""
        has_start = self._given["as_of"] is not None or self._has("as_of")
        wanted = self._given["expiry_time"] is not None or (has_start and 0 in days)
        if wanted and not (days > np.floor(days)).any():
            start = Clock(self._as_of, None).start.points["wall"]
            shared_shape({"as_of": start, "expiry": days})
            span = days.astype(float).clip(-1, _TOO_MANY_DAYS).astype("m8[D]")
            return {"expiry": start.astype("M8[D]") + span}
        return {"expiry_years": days / 365}

    def _add_symbols(self, found: dict[str, Any]) -> None:
        missing = [field for field in _symbols.FIELDS if found[field] is None]
        if found["expiry_years"] is not None and "expiry" in missing:
            missing.remove("expiry")
        if missing and (symbols := self._values("symbol")) is not None:
            contracts = _symbols.contracts(missing[0], symbols)
            found |= {field: contracts[field] for field in missing}

    def _check_complete(self, found: Mapping[str, Any]) -> None:
        """The labels show a user who has read a title line as the header."""
        for field in ("style", "type", "spot", "strike", "rate", "volatility", "price"):
            if found.get(field, 0) is None:
                labels = reprlib.repr([column.label for column in self._columns])
                expected = "an argument or a column of that name"
                if field == "type":
                    expected += ", or `calls` if the frame has two sides"
                raise invalid(field, f"nothing among the columns {labels}", expected)

    def _as_of(self) -> Any:
        """One date for all rows would be wrong for quotes of several days."""
        given = self._given["as_of"]
        if np.size(given) != 1:
            return given
        if (own := self._column("as_of")) is not None:
            return own.values if given is None else _own_or_given(own, given)
        for column in named(self._columns, "bare_date"):
            if given is None or _varies(column.values, _dates(given)):
                remedy = f"pass those dates in as_of=, or {_ignoring(column)}"
                raise _doubts.doubt("as_of", column, "may hold each row's date", remedy)
        return given


def _own_or_given(column: Column, given: Any) -> Any:
    """A column of quote dates wins, but takes the argument's time on that same day."""
    own, start = _dates(column.values), _dates(given)
    days, timed = _days(own), own["timed"].any()
    loses_time = len(days) > 1 and start["timed"].any() and not timed
    if loses_time or (len(days) > 0 and _days(start)[0] not in days):
        remedy = f"leave out as_of=, or pass {_ignoring(column)}"
        raise _doubts.doubt("as_of", column, "has other days", remedy)
    return column.values if timed or len(days) > 1 else given


def _ignoring(column: Column) -> str:
    return f"ignore=[{column.label!r}] to value all rows on one `as_of`"


def _dates(values: Any) -> Array:
    return _times.read("as_of", values, 0).points


def _days(dates: Array) -> Array:
    return np.unique(dates["wall"].astype("M8[D]"))


def _varies(values: Any, as_of: Array) -> bool:
    """Text that is no date to us may still be one, so it is compared as it is."""
    try:
        unit = "M8[us]" if as_of["timed"].any() else "M8[D]"
        walls = _dates(values)["wall"].astype(unit)
        return len(np.unique(walls[~np.isnat(walls)])) > 1
    except InvalidArgument:
        return len(distinct("as_of", values)[1]) > 1
