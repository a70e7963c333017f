"""A book of options: the caller's columns, checked, and the requests for its rows."""

import copy
import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

from .._arrays.columns import Rows, column, reals, shared_shape
from .._arrays.frames import Array
from .._arrays.keys import choices
from .._errors import invalid
from .._rpc import wire
from .._rpc.schema import Message, message
from . import times
from .curve import Curve, curve_table
from .dividends import dividend_table
from .inputs import FIELDS, WORDS
from .models import model_of
from .tables import Table

Some = TypeVar("Some", bound=Rows)

_MOST_POINTS = 65_536  # of dividends and curves in a request, at 16 bytes each
_PLAUSIBLE_YEARS = 10  # for a number in `expiry`, which could as well be days
_REQUEST_FIELDS = message("PriceRequest").DESCRIPTOR.fields_by_name
_CURVES = [one for one in FIELDS if one.curves]


class OptionBook:
    """Checked columns that broadcast together."""

    def __init__(
        self,
        given: Mapping[str, Any],
        like: Any,
        rows: int | None = None,
        beside: Mapping[str, Array] = {},
    ) -> None:
        """`like` is the input whose kind results take. `rows` is the length of any frame.

        The columns must broadcast with those `beside` them too.
        """
        self.like = like
        self.model = model_of(given)
        clock = times.Clock(given["as_of"], given["expiry_time"], given["date_order"])
        if given["expiry"] is not None:
            if given["expiry_years"] is not None:
                raise invalid("expiry", "one beside `expiry_years`", "only one of them")
            ends = times.read("expiry", given["expiry"], _PLAUSIBLE_YEARS, clock.order)
            given = {**given, "expiry_years": clock.years_to_expiry(ends)}
        self._tables = _tables_of(given, clock)
        self._columns: dict[str, Array] = {}
        for one in FIELDS:
            if one.name not in given or one.curves in self._tables:
                continue
            if (values := given[one.name]) is not None:
                read = _words if one.name in WORDS else reals
                self._columns[one.name] = read(one.name, values)
            elif not one.optional:
                expected = "an argument or a column of that name"
                raise invalid(one.name, "nothing", expected)
        arrays = self._columns | {k: table.places for k, table in self._tables.items()}
        arrays |= beside
        if rows is not None:
            arrays["the frame"] = np.broadcast_to(0, rows)
        self.shape = shared_shape(arrays)
        self.rows = math.prod(self.shape)
        if rows is not None and self.shape != (rows,):
            raise invalid("book", f"arguments of shape {self.shape}", "a value a row")
        if given["scale"] is not None:
            _rescale(self._columns, given["scale"])
        sizes = [1 if name in WORDS else 8 for name in self._columns]
        self.row_bytes = sum(sizes) + 4 * len(self._tables)
        if all(array.size == 1 for array in self._columns.values()):
            # The server takes the count of rows from the longest column.
            self._columns["spot"] = np.broadcast_to(self._columns["spot"], self.shape)

    def at_volatility(self, volatility: Array) -> "OptionBook":
        """The options of a book of quotes."""
        book = copy.copy(self)
        book._columns = self._columns | {"volatility": volatility}
        del book._columns["price"]
        return book

    def overwrite(self, rows: Array, values: Mapping[str, float]) -> None:
        """Gives the marked rows these values, in each field that is a column."""
        for name in values.keys() & self._columns.keys():
            old = self._columns[name]
            if old.dtype.kind == "U":
                old = choices(name, old, WORDS[name])
            self._columns[name] = np.where(rows, old.dtype.type(values[name]), old)

    def requests(self, head: Message, rows: range) -> Iterator[tuple[range, bytes]]:
        for sent, columns in self.chunks(rows, "batch"):
            yield sent, wire.encode(head, columns)

    def chunks(self, rows: Some, path: str) -> Iterator[tuple[Some, dict[str, Array]]]:
        """Some rows as one chunk, or as several if they use too many points.

        Each has the columns, in their wire form, of the message at `path` in a request.
        """
        tables = {k: v.used_by(self.shape, rows) for k, v in self._tables.items()}
        points = sum(table.sizes.sum() for table in tables.values())
        if points > _MOST_POINTS and len(rows) > 1:
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
                yield from self.chunks(cast(Some, half), path)
            return
        columns = {}
        for name, array in self._columns.items():
            values = column(array, self.shape, rows)
            if name not in WORDS:
                values = np.asarray(values, "<f8")
            elif values.dtype.kind == "U":
                values = choices(name, values, WORDS[name])
            columns[f"{path}.{name}"] = np.ascontiguousarray(values)
        for name, table in tables.items():
            fields = _REQUEST_FIELDS[name].message_type.fields
            for field, values in zip(fields, table.encode(), strict=True):
                columns[f"{path}.{name}.{field.name}"] = values
        yield rows, columns


def _tables_of(given: Mapping[str, Any], clock: times.Clock) -> dict[str, Table]:
    """The dividends and the curves, by their fields in a request."""
    tables = {}
    dividends, schedule = given["dividends"], given["schedule"]
    if dividends is not None or schedule is not None:
        tables["dividends"] = dividend_table(dividends, schedule, clock)
    for one in _CURVES:
        values, keys = given.get(one.name), given.get(one.keys)
        if keys is not None or isinstance(values, Curve | Mapping):
            tables[one.curves] = curve_table(one.name, values, one.keys, keys)
    return tables


def _rescale(columns: dict[str, Array], scale: Any) -> None:
    names = [name for name in columns if name not in WORDS]
    if not isinstance(scale, Mapping) or not set(scale) <= set(names):
        raise invalid("scale", f"{scale!r:.80}", f"factors for {', '.join(names)}")
    for name in sorted(scale, key=lambda name: name != "spot"):
        factor = scale[name]
        if isinstance(factor, str) and factor == "spot":
            factor = columns["spot"]
        elif not (isinstance(factor, Real) and 0 < float(factor) < math.inf):
            raise invalid("scale", f"{factor!r:.40}", 'a positive number, or "spot"')
        columns[name] = np.multiply(columns[name], factor, dtype=np.float64)


def _words(name: str, values: Any) -> Array:
    """An array of strings is left for each chunk to read, while others are on the wire."""
    if type(values) is np.ndarray and values.dtype.kind == "U":
        return values
    return choices(name, values, WORDS[name])
