"""Prices and implied volatilities: a book cut into chunks of rows, a call for each."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _columns, _wire
from ._columns import Array
from ._dividends import Dividends
from ._errors import invalid
from ._operation import Operation
from ._results import ImpliedVols, Prices
from ._schema import Message, message, numbers

_MOST_ROWS = 32_768  # under 2 MiB each way, with every column and the Greeks
_FEWEST_ROWS = 1024  # below which a call costs more than its rows
# A tree's cost is the square of its steps, so its chunks are shorter.
_TREE_ROWS = 4096
_FEWEST_TREE_ROWS = 64

_LIKE_DIVIDENDS = re.compile(r"q|yield.*|divs?|div(y|rate).*|.*dividend.*")
_GREEKS = ("delta", "gamma", "theta", "vega", "rho")
_WORDS = {
    "style": numbers("OptionStyle"),
    "type": numbers("OptionType") | {w[0]: n for w, n in numbers("OptionType").items()},
}
_METHODS = {"auto": 0} | {
    m: numbers("PricingMethod")[m] for m in ("crr", "lr", "smooth")
}


class Book:
    """Checked columns that broadcast together. Arguments override a frame's columns."""

    def __init__(self, frame: Any, arguments: Mapping[str, Any]) -> None:
        given = dict(arguments) if frame is None else _with_frame(frame, arguments)
        self.index = _columns.shared_index(given, getattr(frame, "index", None))
        self.dividends = Dividends(given.pop("dividends"), given.pop("schedule"))
        if given["dividend_yield"] is None:
            del given["dividend_yield"]
        self.columns: dict[str, Array] = {}
        for name, values in given.items():
            if values is None:
                raise invalid(name, "nothing", "an argument or a column of that name")
            self.columns[name] = (
                _columns.choices(name, values, _WORDS[name])
                if name in _WORDS
                else _columns.reals(name, values)
            )
        arrays = self.columns | {"dividends": self.dividends.places}
        if frame is not None:
            arrays["the frame"] = np.broadcast_to(0, len(frame))
        self.shape = _columns.shared_shape(arrays)
        self.rows = math.prod(self.shape)
        if frame is not None and self.shape != (len(frame),):
            raise invalid("book", f"arguments of shape {self.shape}", "a value a row")
        if all(array.size == 1 for array in self.columns.values()):
            # The server takes the count of rows from the longest column.
            self.columns["spot"] = np.broadcast_to(self.columns["spot"], self.shape)

    def encode(self, name: str, options: Mapping[str, object], rows: range) -> bytes:
        batch = {**options, "dividends": self.dividends.fields(self.shape, rows)}
        columns = {}
        for field, array in self.columns.items():
            values = _columns.column(array, self.shape, rows)
            dtype = np.uint8 if field in _WORDS else np.dtype("<f8")
            columns[f"batch.{field}"] = np.ascontiguousarray(values, dtype)
        return _wire.encode(message(name, batch=batch), columns)


def _with_frame(frame: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    if not _columns.is_pandas(frame, "DataFrame"):
        raise invalid("book", type(frame).__name__, "a DataFrame, or keyword arguments")
    names = [_key(label) for label in frame.columns]
    given = dict(arguments)
    for name, value in arguments.items():
        key = _key(name)
        if value is not None or key not in names:
            continue
        if name == "schedule" and not isinstance(arguments["dividends"], Mapping):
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


class _Chunk:
    """Writes the results of some rows in place. A retry writes them again."""

    def __init__(
        self, method: str, request: bytes, results: Mapping[str, Array], rows: range
    ) -> None:
        self.method = method
        self.received = 0
        self.last_reply: Message = None
        self._request = request
        self._results = {
            f"batch.{name}": values[rows.start : rows.stop]
            for name, values in results.items()
        }

    def requests(self) -> bytes:
        self.received = 0
        return self._request

    def take(self, data: bytes) -> Message:
        reply = message(f"{self.method}Response")
        columns = _wire.decode(data, reply, self._results)
        _wire.expect(reply.first_row == self.received)
        self.received += len(columns["batch.status"])
        for path, values in self._results.items():
            _wire.fill(values[reply.first_row : self.received], columns[path])
        self.last_reply = reply.batch
        return reply.batch.usage


def _solve(
    operation: Operation,
    method: str,
    book: Book,
    options: Mapping[str, object],
    results: Mapping[str, Array],
) -> list[Message]:
    """Fills in the results, and returns the rest of each chunk's last reply."""

    def work(rows: range) -> Message:
        request = book.encode(f"{method}Request", options, rows)
        chunk = _Chunk(method, request, results, rows)
        operation.run(chunk)
        _wire.expect(chunk.received == len(rows))
        operation.meter.advance(len(rows))
        return chunk.last_reply

    on_trees = options.get("method")
    fewest = _FEWEST_TREE_ROWS if on_trees else _FEWEST_ROWS
    most = book.dividends.most_rows(_TREE_ROWS if on_trees else _MOST_ROWS)
    size = min(max(math.ceil(book.rows / operation.parallel), fewest), most)
    operation.meter.begin(book.rows, "options")
    return operation.map(work, list(_columns.cut(book.rows, size)))


def price(
    operation: Operation,
    book: Book,
    method: str | None,
    steps: int | None,
    greeks: bool,
) -> Prices:
    if method is None:
        method = "auto" if steps is None else "crr"
    if steps is not None:
        steps = _columns.whole_number("steps", steps, 1, 2**32 - 1)
    options = {
        "method": _columns.choice("method", method, _METHODS),
        "steps": steps,
        "greeks": bool(greeks),
    }
    values = {name: np.empty(book.rows) for name in ("price", *_GREEKS * bool(greeks))}
    codes = {name: np.empty(book.rows, np.uint8) for name in ("status", "method")}
    replies = _solve(operation, "PriceStream", book, options, {**values, **codes})
    return Prices(
        **{name: array.reshape(book.shape)[()] for name, array in values.items()},
        steps=max((reply.steps for reply in replies), default=0),
        _status=codes["status"].reshape(book.shape),
        _method=codes["method"].reshape(book.shape),
        _index=book.index,
    )


def implied_vol(operation: Operation, book: Book) -> ImpliedVols:
    volatility, status = np.empty(book.rows), np.empty(book.rows, np.uint8)
    results: dict[str, Array] = {"implied_volatility": volatility, "status": status}
    _solve(operation, "ImpliedVolStream", book, {}, results)
    return ImpliedVols(
        implied_volatility=volatility.reshape(book.shape)[()],
        _status=status.reshape(book.shape),
        _index=book.index,
    )
