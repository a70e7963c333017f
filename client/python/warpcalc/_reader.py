"""Finds the arguments that a caller left out among the columns of a frame."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _frames, _names, _symbols, _times
from ._columns import reals
from ._errors import InvalidArgument, invalid
from ._frames import Array
from ._keys import choice, distinct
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
    columns = [
        _names.column_of(label, values)
        for label, values in _frames.columns_of(frame)
        if label not in ignored
    ]
    kind = given["type"]
    sides = sides_of(columns, calls) if isinstance(kind, str | None) else None
    if sides is None:
        return [_Reader([one for one in columns if not one.side], given).arguments()]
    if kind is not None:
        side = SIDES[choice("type", kind, _names.WORDS["type"]) - 1]
        sides = {side: sides[side]}
    return [_Reader(v, {**given, "type": k}).arguments() for k, v in sides.items()]


class _Reader:
    """Reads one option from each row."""

    def __init__(self, columns: list[Column], given: Mapping[str, Any]) -> None:
        self._columns = columns
        self._given = given
        self._used: dict[str, Column] = {}
        self._marked: set[str] = set()  # the fields whose columns say "percent"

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
        if found["expiry_years"] is None and found["expiry"] is None:
            found |= self._expiry()
        self._add_symbols(found)
        found["as_of"] = self._as_of  # left unread unless there are dates
        self._check_carry()
        self._check_units(found)
        return found

    def _values(self, field: str) -> Any:
        columns = named(self._columns, field)
        if len(columns) > 1:
            labels = " and ".join(repr(column.label) for column in columns)
            raise invalid(field, f"the columns {labels}", "one; `ignore` the others")
        if not columns:
            return None
        self._used[field] = columns[0]
        return columns[0].values

    def _has(self, field: str) -> bool:
        return bool(named(self._columns, field))

    def _numbers(self, field: str) -> Array | None:
        if (values := self._values(field)) is None:
            return None
        array = _frames.array_of(field, values)
        if field not in _names.RATIOS:
            return reals(field, array)
        in_percent = np.array(self._used[field].in_percent)
        if array.dtype.kind == "O":  # text, such as "25.3%"
            cells = [str(cell).strip() for cell in array.tolist()]
            in_percent = in_percent | np.array([x.endswith("%") for x in cells], bool)
            array = np.array([cell.removesuffix("%") for cell in cells], object)
        numbers = reals(field, array)
        if not in_percent.any():
            return numbers
        self._marked.add(field)
        return np.where(in_percent, numbers / 100, numbers)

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
            order += ["expiry_timestamp"] * _dates(as_of)["timed"].any().item()
        if as_of is not None or self._has("as_of"):
            order += ["expiry"]
        order += ["expiry_days", "expiry", "likely_expiry", "expiry_timestamp"]
        field = next(filter(self._has, order), "expiry")
        if field not in ("expiry_years", "expiry_days"):
            return {"expiry": self._values(field)}
        numbers: Any = self._numbers(field)
        return {"expiry_years": numbers / 365 if field == "expiry_days" else numbers}

    def _add_symbols(self, found: dict[str, Any]) -> None:
        missing = [field for field in _symbols.FIELDS if found[field] is None]
        if found["expiry_years"] is not None and "expiry" in missing:
            missing.remove("expiry")
        if missing and (symbols := self._values("symbol")) is not None:
            contracts = _symbols.contracts(missing[0], symbols)
            found |= {field: contracts[field] for field in missing}

    def _as_of(self) -> Any:
        """One date for all rows would be wrong for quotes of several days."""
        given = self._given["as_of"]
        if np.size(given) != 1:
            return given
        if (own := self._values("as_of")) is not None:
            if given is None:
                return own
            dates = _dates(own)
            if dates.size > 0 and _days(_dates(given))[0] not in _days(dates):
                raise _unsettled("as_of", self._used["as_of"], "has other days")
            return own if dates["timed"].any() or len(_days(dates)) > 1 else given
        for column in named(self._columns, "bare_date"):
            if given is None or _varies(column.values, _dates(given)):
                raise _unsettled("as_of", column, "may hold each row's own date")
        return given

    def _check_carry(self) -> None:
        """These inputs have a default, so to overlook one would give a wrong price."""
        passed = map(_frames.series_of, self._given.values())
        labels = [series.name for series in passed if series is not None]
        for column in self._columns:
            matches = [v for k, v in _names.CARRY.items() if re.search(k, column.words)]
            if not matches or column in self._used.values() or column.label in labels:
                continue
            if all(self._given[field] is None for field in matches[0]):
                doubt = "may hold a dividend, a yield or a cost of borrowing"
                raise _unsettled((*matches[0], "dividend_yield")[0], column, doubt)

    def _check_units(self, found: Mapping[str, Any]) -> None:
        for field, unit in _names.UNITS.items():
            sources = ("price", "bid", "last") if field == "price" else (field,)
            column = next(filter(None, map(self._used.get, sources)), None)
            if column is None or column.label == field or field in self._marked:
                continue
            typical = _median(found[field])
            if unit.marks:
                if not any(one.key in unit.marks for one in self._columns):
                    continue
                typical /= _median(reals("spot", found["spot"]))
            if unit.least <= typical <= unit.most:
                values = (
                    "middle"
                    if column is self._used.get("bid")
                    else f"book[{column.label!r}]"
                )
                raise InvalidArgument(
                    f"{field}: the column {column.label!r} seems to be in {unit.name}; "
                    f"pass {field}={values} {unit.remedy} if so, or {field}={values} if not",
                    field=field,
                )


def _dates(values: Any) -> Array:
    return _times.read("as_of", values, 0).points


def _days(dates: Array) -> Array:
    return np.unique(dates["wall"].astype("M8[D]"))


def _varies(values: Any, as_of: Array) -> bool:
    """Text that is no date to us may still be one, so it is compared as it is."""
    try:
        walls = _dates(values)["wall"].astype(
            "M8[us]" if as_of["timed"].any() else "M8[D]"
        )
        return len(np.unique(walls[~np.isnat(walls)])) > 1
    except InvalidArgument:
        return len(distinct("as_of", values)[1]) > 1


def _median(values: Array) -> float:
    """That of the sizes of some values from all over, but for zeros and gaps."""
    sizes = np.abs(values.ravel()[:: values.size // 1000 + 1])
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else np.nan


def _unsettled(field: str, column: Column, doubt: str) -> InvalidArgument:
    return InvalidArgument(
        f"{field}: the column {column.label!r} {doubt}; pass what it stands for as "
        f"{field}=, or leave it out with ignore=[{column.label!r}]",
        field=field,
    )
