"""Finds the arguments that a caller left out among the columns of a frame."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from . import _doubts, _frames, _names, _symbols, _times, _valuation
from ._clock import Clock
from ._columns import reals, shared_shape
from ._errors import invalid
from ._frames import Array
from ._keys import choice
from ._names import Column, named
from ._sides import SIDES, sides_of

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
    columns = _names.without_replaced(columns)
    kind = given["type"]
    sides = sides_of(columns, calls) if isinstance(kind, str | None) else None
    if sides is None:
        # Such a column as "Call Bid" holds no field here, but may still raise a doubt.
        columns = [replace(one, key="") if one.side else one for one in columns]
        return [_Reader(columns, given, []).arguments()]
    if kind is None and given.get("price") is not None:
        raise invalid("type", "nothing", "the side that the quotes in `price` are of")
    shared = [column for column in sides["call"] if column in sides["put"]]
    if kind is not None:
        side = SIDES[choice("type", kind, _names.WORDS["type"]) - 1]
        sides = {side: sides[side]}
        shared = [column for column in shared if column.label != "price"]
    readers = [_Reader(v, {**given, "type": k}, shared) for k, v in sides.items()]
    return [reader.arguments() for reader in readers]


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

    def __init__(
        self, columns: list[Column], given: Mapping[str, Any], shared: list[Column]
    ) -> None:
        """`shared` has the columns that the other side of a chain reads too."""
        self._columns = columns
        self._given = given
        self._shared = shared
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
        if quantity == "price" and column in self._shared:
            what = "cannot hold the quotes of both the calls and the puts"
            raise _doubts.doubt(
                "price", column, what, f"pass ignore=[{column.label!r}]"
            )
        if quantity not in (self._given["scale"] or ()):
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
        order = ["expiry_years"]
        if self._has_start():
            if self._has("expiry_timestamp") and self._start().points["timed"].any():
                order += ["expiry_timestamp"]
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
        if self._given["expiry_time"] is None and not (self._has_start() and 0 in days):
            return {"expiry_years": days / 365}
        start = self._start()
        shared_shape({"as_of": start.points, "expiry": days})
        return {"expiry": _times.days_after(start, days)}

    def _has_start(self) -> bool:
        return self._given["as_of"] is not None or self._has("as_of")

    def _start(self) -> _times.Times:
        return Clock(self._as_of, None, self._given["date_order"]).start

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
        given = self._given["as_of"]
        if np.size(given) != 1:
            return given
        own, bare = self._column("as_of"), named(self._columns, "bare_date")
        return _valuation.as_of(given, own, bare, self._given["date_order"])
