"""Finds the arguments that a caller left out among the columns of a frame."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._arrays.columns import labelled, reals, shared_shape
from .._arrays.frames import Array, columns_of, index_of, is_frame, levels_of
from .._arrays.keys import choice
from .._errors import invalid
from .._options import times
from .._options.book import OptionBook
from .._options.inputs import ARGUMENTS, FIELDS, INPUTS, RATIOS, WORDS, Kind
from .._options.models import inputs_of_model, model_of
from . import doubts
from .names import Column, column_of, named, plainest, ratios_in, without_replaced
from .sides import SIDES, sides_of
from .symbols import TERMS, contracts


def books_of(frame: Any, arguments: Mapping[str, Any]) -> list[OptionBook]:
    """One book, or the calls and the puts of a frame that has them side by side.

    `arguments` are a method's. An input that is not among them is not looked for.
    """
    given = {name: arguments[name] for name in ARGUMENTS if name in arguments}
    given = inputs_of_model(given)
    like = first_labelled(given, frame)
    if frame is None:
        return [OptionBook(given, like)]
    sides = _arguments_of(frame, given, arguments["ignore"], arguments["calls"])
    return [OptionBook(side, frame, len(frame)) for side in sides]


def first_labelled(given: Mapping[str, Any], frame: Any) -> Any:
    """The first Series among the arguments, once all are known to have the same labels."""
    # A frame of dividends has a row for each of those, and none for an option.
    columns = {k: v for k, v in given.items() if k != "dividends" or not is_frame(v)}
    return labelled(columns, index_of(frame))


def to_read(columns: list[Column], ignore: Any) -> list[Column]:
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    return without_replaced([one for one in columns if one.label not in ignored])


def of_one_side(columns: list[Column]) -> list[Column]:
    """Such a column as "Call Bid" holds no field here, but may still raise a doubt."""
    return [replace(one, key="") if one.side else one for one in columns]


def _arguments_of(
    frame: Any, given: Mapping[str, Any], ignore: Any, calls: str | None
) -> list[dict[str, Any]]:
    """All the arguments; twice if each row of the frame has both a call and a put."""
    if not is_frame(frame):
        expected = "a frame of pandas, polars or Arrow, or keyword arguments"
        raise invalid("book", type(frame).__name__, expected)
    columns = to_read(columns_in(frame), ignore)
    kind = given["type"]
    sides = sides_of(columns, calls) if isinstance(kind, str | None) else None
    if sides is None:
        return [Reader(of_one_side(columns), given, []).arguments()]
    if kind is None and given.get("price") is not None:
        raise invalid("type", "nothing", "the side that the quotes in `price` are of")
    shared = [column for column in sides["call"] if column in sides["put"]]
    if kind is not None:
        side = SIDES[choice("type", kind, WORDS["type"]) - 1]
        sides = {side: sides[side]}
        shared = [column for column in shared if column.label != "price"]
    readers = [Reader(v, {**given, "type": k}, shared) for k, v in sides.items()]
    return [reader.arguments() for reader in readers]


def columns_in(frame: Any, *indexed: str) -> list[Column]:
    """A history of quotes often has its dates in the index, so those count too.

    So do the `indexed` fields.
    """
    columns = [column_of(*pair) for pair in columns_of(frame)]
    levels = [column_of(*pair) for pair in levels_of(frame)]
    for field in ("as_of", "bare_date", *indexed):
        if not named(columns, field):
            columns += named(levels, field)
    return columns


class Reader:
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
        keys = [one.keys for one in INPUTS if isinstance(found.get(one.name), Mapping)]
        missing = [one for one in INPUTS if found.get(one.name, 0) is None]
        for one in missing:
            if one.kind is Kind.WORD or one.name in ("dividends", *keys):
                found[one.name] = self._values(one.name)
        for one in missing:
            # The price and the expiry, below, may each come from one of several columns.
            is_number = one.kind in (Kind.NUMBER, Kind.RATIO)
            if is_number and one.name not in ("price", "expiry_years"):
                found[one.name] = self._numbers(one.name)
        if found.get("price", 0) is None:
            found["price"] = self._quotes()
            if isinstance(self._given["type"], str):
                doubts.check_side(self._columns, self._given["type"])
        if found["expiry_years"] is None and found["expiry"] is None:
            found |= self._expiry()
        self._add_symbols(found)
        self._check_complete(found)
        found["as_of"] = self._as_of  # left unread unless there are dates
        unused = [column for column in self._columns if column not in self._used]
        doubts.check_carry(unused, self._given)
        doubts.check_units(self._unstated, found, self._columns)
        return found

    def _column(self, field: str) -> Column | None:
        columns = plainest(named(self._columns, field), field)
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
        # Under Bachelier's model only the rates are ratios, or have a usual size.
        is_rate = field in ("rate", "dividend_yield")
        is_normal = not is_rate and model_of(self._given) == "bachelier"
        if field in RATIOS:
            numbers, in_percent = ratios_in(field, column)
            if in_percent.any() and is_normal:
                remedy = "Bachelier's model takes it in the spot's currency"
                raise doubts.doubt(field, column, "is in percent", remedy)
            if in_percent.any():
                return numbers
        else:
            numbers = reals(field, column.values)
        quantity = "price" if field in ("bid", "ask", "last") else field
        if quantity == "price" and column in self._shared:
            what = "cannot hold the quotes of both the calls and the puts"
            raise doubts.doubt("price", column, what, f"pass ignore=[{column.label!r}]")
        if not is_normal and quantity not in (self._given["scale"] or ()):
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
        return {"expiry": times.days_after(start, days)}

    def _has_start(self) -> bool:
        return self._given["as_of"] is not None or self._has("as_of")

    def _start(self) -> times.Times:
        return times.Clock(self._as_of, None, self._given["date_order"]).start

    def _add_symbols(self, found: dict[str, Any]) -> None:
        missing = [field for field in TERMS if found[field] is None]
        if found["expiry_years"] is not None and "expiry" in missing:
            missing.remove("expiry")
        if missing and (symbols := self._values("symbol")) is not None:
            terms = contracts(missing[0], symbols)
            found |= {field: terms[field] for field in missing}

    def _check_complete(self, found: Mapping[str, Any]) -> None:
        """The labels show a user who has read a title line as the header."""
        for field in (one.name for one in FIELDS if not one.optional):
            if found.get(field, 0) is None and field != "expiry_years":
                labels = reprlib.repr([column.label for column in self._columns])
                expected = "an argument or a column of that name"
                if field == "type" and "quantity" not in found:
                    expected += ", or `calls` if the frame has two sides"
                raise invalid(field, f"nothing among the columns {labels}", expected)

    def _as_of(self) -> Any:
        given = self._given["as_of"]
        if np.size(given) != 1:
            return given
        own, bare = self._column("as_of"), named(self._columns, "bare_date")
        return doubts.valuation_time(given, own, bare, self._given["date_order"])
