"""Prices and implied volatilities: a book cut into chunks of rows, a call for each."""

import math
from collections.abc import Mapping

import numpy as np

from .._arrays.columns import cut, whole_number
from .._arrays.frames import Array
from .._arrays.keys import choice
from .._options.book import OptionBook
from .._rpc import wire
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, numbers
from .results import UNANSWERED, ImpliedVols, Prices

# Under 3 MiB each way, with every column and the Greeks. A call costs the client 1 ms.
_MOST_ROWS = 49_152
_FEWEST_ROWS = 1024  # below which a call costs more than its rows
# A tree's cost is the square of its steps, so its chunks are shorter.
_TREE_ROWS = 4096
_FEWEST_TREE_ROWS = 64

_GREEKS = ("delta", "gamma", "theta", "vega", "rho")
# The volatility at which an option is worth the bound that its quote has passed.
_BOUNDS = {"below_lower_bound": 0.0, "above_upper_bound": 10.0}
_METHODS = {"auto": 0} | {
    m: numbers("PricingMethod")[m] for m in ("crr", "lr", "smooth")
}


class _Chunk:
    """Writes the results of some rows in place. A retry writes them again."""

    resumes = False

    def __init__(
        self, method: str, request: bytes, results: Mapping[str, Array], rows: range
    ) -> None:
        self.method = method
        self.received = 0
        self.steps = 0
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
        columns = wire.decode(data, reply, self._results)
        wire.expect(reply.first_row == self.received)
        self.received += len(columns["batch.status"])
        for path, values in self._results.items():
            if columns[path] or path != "batch.exercise_now":  # release 0.1 has none
                wire.fill(values[reply.first_row : self.received], columns[path])
        self.steps = getattr(reply.batch, "steps", 0)
        return reply.batch.usage


def _solve(
    operation: Operation,
    method: str,
    book: OptionBook,
    options: Mapping[str, object],
    results: Mapping[str, Array],
) -> int:
    """Fills in the results, and returns the steps that a tree took, or 0."""

    def work(rows: range) -> int:
        head = message(f"{method}Request", batch=options)
        for part, request in book.requests(head, rows):
            chunk = _Chunk(method, request, results, part)
            operation.run(chunk)
            wire.expect(chunk.received == len(part))
            operation.meter.advance(len(part))
        return chunk.steps

    on_trees = options.get("method")
    fewest = _FEWEST_TREE_ROWS if on_trees else _FEWEST_ROWS
    most = _TREE_ROWS if on_trees else _MOST_ROWS
    size = min(max(math.ceil(book.rows / operation.parallel), fewest), most)
    return max(operation.map(work, list(cut(book.rows, size))), default=0)


def price_options(
    operation: Operation,
    book: OptionBook,
    method: str | None,
    steps: int | None,
    greeks: bool,
) -> Prices:
    if method is None:
        method = "auto" if steps is None else "crr"
    if steps is not None:
        steps = whole_number("steps", steps, 1, 2**32 - 1)
    options = {
        "method": choice("method", method, _METHODS),
        "steps": steps,
        "greeks": bool(greeks),
    }
    values = {name: np.empty(book.rows) for name in ("price", *_GREEKS * bool(greeks))}
    codes = {name: np.empty(book.rows, np.uint8) for name in ("status", "method")}
    if greeks:
        codes["exercise_now"] = np.full(book.rows, UNANSWERED, np.uint8)
    steps = _solve(operation, "PriceStream", book, options, {**values, **codes})
    return Prices(
        **{name: array.reshape(book.shape)[()] for name, array in values.items()},
        steps=steps,
        _exercise_now=codes["exercise_now"].reshape(book.shape) if greeks else None,
        _status=codes["status"].reshape(book.shape),
        _method=codes["method"].reshape(book.shape),
        _like=book.like,
    )


def imply_volatilities(
    operation: Operation, book: OptionBook, bounds: bool
) -> ImpliedVols:
    volatility, status = np.empty(book.rows), np.empty(book.rows, np.uint8)
    results: dict[str, Array] = {"implied_volatility": volatility, "status": status}
    _solve(operation, "ImpliedVolStream", book, {}, results)
    status = status.reshape(book.shape)
    bound = None
    if bounds:
        # The other rows get NaN, which the server turns down without any work.
        passed = [status == numbers("PriceStatus")[name] for name in _BOUNDS]
        extremes = book.at_volatility(np.select(passed, list(_BOUNDS.values()), np.nan))
        bound = price_options(operation, extremes, None, None, greeks=False).price
    return ImpliedVols(
        implied_volatility=volatility.reshape(book.shape)[()],
        bound=bound,
        _status=status,
        _like=book.like,
    )
