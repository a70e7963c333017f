"""A book of options: the caller's columns, checked, and the requests for its rows."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from . import _columns, _curve, _dividends, _wire
from ._columns import Array
from ._errors import invalid
from ._schema import Message, numbers
from ._tables import Table

_MOST_POINTS = 65_536  # of dividends and curves in a request, at 16 bytes each

_LIKE_DIVIDENDS = re.compile(r"q|yield.*|divs?|div(y|rate).*|.*dividend.*")
_WORDS = {
    "style": numbers("OptionStyle"),
    "type": numbers("OptionType") | {w[0]: n for w, n in numbers("OptionType").items()},
}
# The arguments that may be mappings, and the column that has each row's key.
_KEYS = {
    "dividends": "schedule",
    "rate": "rate_curve",
    "dividend_yield": "dividend_yield_curve",
}


class Book:
    """Checked columns that broadcast together. Arguments override a frame's columns."""

    def __init__(self, frame: Any, arguments: Mapping[str, Any]) -> None:
        given = dict(arguments) if frame is None else _with_frame(frame, arguments)
        self.index = _columns.shared_index(given, getattr(frame, "index", None))
        self._tables = _take_tables(given)
        self._columns: dict[str, Array] = {}
        for name, values in given.items():
            if values is None:
                raise invalid(name, "nothing", "an argument or a column of that name")
            self._columns[name] = (
                _words(name, values) if name in _WORDS else _columns.reals(name, values)
            )
        arrays = self._columns | {k: table.places for k, table in self._tables.items()}
        if frame is not None:
            arrays["the frame"] = np.broadcast_to(0, len(frame))
        self.shape = _columns.shared_shape(arrays)
        self.rows = math.prod(self.shape)
        if frame is not None and self.shape != (len(frame),):
            raise invalid("book", f"arguments of shape {self.shape}", "a value a row")
        if all(array.size == 1 for array in self._columns.values()):
            # The server takes the count of rows from the longest column.
            self._columns["spot"] = np.broadcast_to(self._columns["spot"], self.shape)

    def requests(self, head: Message, rows: range) -> Iterator[tuple[range, bytes]]:
        """Some rows in one request, or in several if they use too many points."""
        tables = {k: v.used_by(self.shape, rows) for k, v in self._tables.items()}
        points = sum(table.sizes.sum() for table in tables.values())
        if points > _MOST_POINTS and len(rows) > 1:
            yield from self.requests(head, rows[: len(rows) // 2])
            yield from self.requests(head, rows[len(rows) // 2 :])
            return
        columns = {}
        for name, array in self._columns.items():
            values = _columns.column(array, self.shape, rows)
            if name not in _WORDS:
                values = np.asarray(values, "<f8")
            elif values.dtype.kind == "U":
                values = _columns.choices(name, values, _WORDS[name])
            columns[f"batch.{name}"] = np.ascontiguousarray(values)
        for name, table in tables.items():
            fields = head.batch.DESCRIPTOR.fields_by_name[name].message_type.fields
            for field, values in zip(fields, table.encode(), strict=True):
                columns[f"batch.{name}.{field.name}"] = values
        yield rows, _wire.encode(head, columns)


def _take_tables(given: dict[str, Any]) -> dict[str, Table]:
    """Takes out the arguments that are not plain columns, by their requests' fields."""
    tables = {}
    dividends, schedule = given.pop("dividends"), given.pop("schedule")
    if dividends is not None or schedule is not None:
        tables["dividends"] = _dividends.table_of(dividends, schedule)
    for name in ("rate", "dividend_yield"):
        keys = given.pop(_KEYS[name])
        if keys is not None or isinstance(given[name], _curve.Curve | Mapping):
            tables[f"{name}_curves"] = _curve.table_of(name, given.pop(name), keys)
    if given.get("dividend_yield", 0) is None:
        del given["dividend_yield"]
    return tables


def _words(name: str, values: Any) -> Array:
    """An array of strings is left for each chunk to read, while others are on the wire."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "U":
        return values
    return _columns.choices(name, values, _WORDS[name])


def _with_frame(frame: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    if not _columns.is_pandas(frame, "DataFrame"):
        raise invalid("book", type(frame).__name__, "a DataFrame, or keyword arguments")
    names = [_key(label) for label in frame.columns]
    given = dict(arguments)
    unused = [v for k, v in _KEYS.items() if not isinstance(arguments[k], Mapping)]
    for name, value in arguments.items():
        key = _key(name)
        if value is not None or key not in names or name in unused:
            continue
        if names.count(key) > 1:
            raise invalid(name, "several columns of that name", "one")
        given[name] = frame.iloc[:, names.index(key)]
    # The only columns that have a default, so that to overlook one gives a wrong price.
    if given["dividend_yield"] is None and given["dividends"] is None:
        for label, key in zip(frame.columns, names, strict=True):
            if _LIKE_DIVIDENDS.fullmatch(key):
                got = f"none, but there is a column {label!r}"
                raise invalid("dividend_yield", got, "an argument, which may be 0")
    return given


def _key(label: object) -> str:
    return re.sub(r"[\s_.-]", "", str(label).lower())
