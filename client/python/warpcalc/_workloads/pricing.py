"""Prices and implied volatilities of a book of options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays.columns import whole_number
from .._arrays.frames import Array
from .._arrays.keys import choice
from .._arrays.kinds import Words
from .._errors import Error
from .._options.book import OptionBook
from .._options.models import MODELS
from .._rpc import wire
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, numbers
from .rows import CHUNK_ROWS, Codes, Floats, RowResults, fill, words_of

# A tree's cost is the square of its steps, so its chunks are shorter.
_TREE_CHUNK_ROWS = (64, 4096)

_GREEKS = ("delta", "gamma", "theta", "vega", "rho")
_BOUNDS = ("below_lower_bound", "above_upper_bound")
_METHODS = {"auto": 0} | {
    m: numbers("PricingMethod")[m] for m in ("crr", "lr", "smooth")
}
_UNANSWERED = 2  # in a column of flags that the server left out


@dataclass(frozen=True, kw_only=True, eq=False)
class Prices(RowResults):
    """Prices, and the Greeks if they were asked for. A failed row has NaN.

    `steps` is what a tree used, or 0.
    """

    _VALUES = ("price", *_GREEKS)

    price: Floats
    delta: Floats | None = None
    gamma: Floats | None = None
    theta: Floats | None = None
    vega: Floats | None = None
    rho: Floats | None = None
    steps: int
    _method: Codes = field(repr=False)
    _exercise_now: Codes | None = field(repr=False)

    @cached_property
    def exercise_now(self) -> Any:
        """With the Greeks, whether each row's holder should exercise today."""
        if self._exercise_now is None:
            return None
        if (self._exercise_now == _UNANSWERED).any():
            raise Error("exercise_now needs a newer release of the server")
        return self._exercise_now.view(bool)[()]

    @cached_property
    def method(self) -> Any:
        """What priced each row: a tree, "closed_form", "boundary", "grid" or "fourier"."""
        return words_of(self._method, "PricingMethod").spelled()

    def _columns(self) -> dict[str, Array | Words]:
        method = words_of(self._method.reshape(-1), "PricingMethod")
        return super()._columns() | {"method": method}


@dataclass(frozen=True, kw_only=True, eq=False)
class ImpliedVols(RowResults):
    """Implied volatilities. A failed row has NaN.

    `bound`, if it was asked for, is the bound that a quote lies beyond, or else NaN.
    """

    _VALUES = ("implied_volatility", "bound")

    implied_volatility: Floats
    bound: Floats | None = None


def _check_model(model: str, replies: list[Message]) -> None:
    """A server that has no models skips the field, and answers under Black-Scholes."""
    if model != "black-scholes" and not all(reply.model for reply in replies):
        raise Error(f"the model {model!r} needs a newer release of the server")


def _settings(method: str | None, steps: int | None, greeks: bool) -> dict[str, Any]:
    if method is None:
        method = "auto" if steps is None else "crr"
    if steps is not None:
        steps = whole_number("steps", steps, 1, 2**32 - 1)
    chosen = choice("method", method, _METHODS)
    return {"method": chosen, "steps": steps, "greeks": bool(greeks)}


def _ask_about_one(
    operation: Operation, method: str, model: str, fields: Mapping[str, Any]
) -> Message:
    operation.meter.begin(1, "options")
    reply = operation.ask(method, message(f"{method}Request", **fields))
    wire.expect(len(reply.status) == 1)
    _check_model(model, [reply])
    operation.meter.advance(1)
    return reply


def price_one(
    operation: Operation,
    option: dict[str, Any],
    model: str,
    method: str | None,
    steps: int | None,
    greeks: bool,
) -> Prices:
    """What `price_options` would give, for the fields from `lone_option`."""
    fields = option | _settings(method, steps, greeks)
    reply = _ask_about_one(operation, "Price", model, fields)
    names = Prices._VALUES if greeks else ("price",)
    flags = (reply.exercise_now or [_UNANSWERED]) if greeks else None
    values: dict[str, Any] = {
        name: np.float64(getattr(reply, name)[0]) for name in names
    }
    return Prices(
        **values,
        steps=reply.steps,
        _exercise_now=None if flags is None else np.array(flags[0], np.uint8),
        _status=np.array(reply.status[0], np.uint8),
        _method=np.array(reply.method[0], np.uint8),
        _like=None,
    )


def imply_one(operation: Operation, option: dict[str, Any], model: str) -> ImpliedVols:
    reply = _ask_about_one(operation, "ImpliedVol", model, option)
    volatility: Any = np.float64(reply.implied_volatility[0])
    status = np.array(reply.status[0], np.uint8)
    return ImpliedVols(implied_volatility=volatility, _status=status, _like=None)


def price_options(
    operation: Operation,
    book: OptionBook,
    method: str | None,
    steps: int | None,
    greeks: bool,
) -> Prices:
    options = _settings(method, steps, greeks) | {"model": MODELS[book.model]}
    values = {name: np.empty(book.shape) for name in ("price", *_GREEKS * bool(greeks))}
    codes = {name: np.empty(book.shape, np.uint8) for name in ("status", "method")}
    if greeks:
        codes["exercise_now"] = np.full(book.shape, _UNANSWERED, np.uint8)
    replies = fill(
        operation,
        message("PriceStreamRequest", batch=options),
        book,
        {**values, **codes},
        chunk_rows=_TREE_CHUNK_ROWS if options["method"] else CHUNK_ROWS,
        may_lack=["exercise_now"],  # release 0.1 has none
    )
    _check_model(book.model, replies)
    return Prices(
        **{name: array[()] for name, array in values.items()},
        steps=max((reply.steps for reply in replies), default=0),
        _exercise_now=codes.get("exercise_now"),
        _status=codes["status"],
        _method=codes["method"],
        _like=book.like,
    )


def imply_volatilities(
    operation: Operation, book: OptionBook, bounds: bool
) -> ImpliedVols:
    volatility, status = np.empty(book.shape), np.empty(book.shape, np.uint8)
    results: dict[str, Array] = {"implied_volatility": volatility, "status": status}
    head = message("ImpliedVolStreamRequest", batch={"model": MODELS[book.model]})
    _check_model(book.model, fill(operation, head, book, results))
    bound = None
    if bounds:
        # The other rows get NaN, which the server turns down without any work.
        passed = [status == numbers("PriceStatus")[name] for name in _BOUNDS]
        highest = 1e30 if book.model == "bachelier" else 10.0
        extremes = book.at_volatility(np.select(passed, [0.0, highest], np.nan))
        bound = price_options(operation, extremes, None, None, greeks=False).price
    return ImpliedVols(
        implied_volatility=volatility[()], bound=bound, _status=status, _like=book.like
    )
