"""What the operations return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._arrays.frames import Array
from .._arrays.kinds import Words, new_frame
from .._errors import Error
from .._rpc.schema import names, numbers

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.uint8]

UNANSWERED = 2  # in a column of flags that the server left out


@dataclass(frozen=True)
class Info:
    """A server, with its limits by the names that errors use."""

    version: str
    device: str
    device_name: str
    workers: int
    limits: Mapping[str, int]


@dataclass(frozen=True)
class Usage:
    """The devices that computed a client's replies, and what those took in all.

    The times are sums over replies, which may overlap.
    """

    devices: frozenset[str] = frozenset()
    queue_seconds: float = 0.0
    kernel_seconds: float = 0.0
    peak_device_bytes: int = 0


@dataclass(frozen=True)
class PiEstimate:
    """A run's estimate and 95% interval.

    `stop` is "samples", "target_error" or "work_limit". Only "sobol" has replicates.
    """

    estimate: float
    low: float
    high: float
    samples: int
    hits: int
    seed: int
    first_sample: int
    method: str
    stop: str
    replicate_hits: tuple[int, ...] = field(repr=False)


def _known(codes: Codes, words: list[str]) -> Codes:
    known: Codes = codes * (codes < len(words))
    return known


def _words(codes: Codes, enum: str) -> Any:
    words = names(enum)
    return np.array(words, object)[_known(codes, words)]


@dataclass(frozen=True, kw_only=True, eq=False)
class _Rows:
    """Columns with the inputs' broadcast shape, or scalars if all inputs were."""

    _VALUES: ClassVar[tuple[str, ...]]
    _DTYPE: ClassVar[type] = np.float64
    _STATUS: ClassVar[str] = "PriceStatus"

    _status: Codes = field(repr=False)
    _like: Any = field(repr=False)  # the input whose kind and index a frame takes

    @cached_property
    def status(self) -> Any:
        """For each row "ok", or the reason that it has no result."""
        return _words(self._status, self._STATUS)

    @cached_property
    def ok(self) -> NDArray[np.bool_]:
        """Which rows have a result."""
        ok: NDArray[np.bool_] = self._status == numbers(self._STATUS)["ok"]
        return ok

    def to_frame(self) -> Any:
        """The rows in flat order, with the index of any Series among the inputs.

        The frame is of polars or Arrow if such a column went in, and otherwise of pandas.
        """
        return new_frame(self._like, self._columns())

    def _columns(self) -> dict[str, Array | Words]:
        columns: dict[str, Array | Words] = {}
        for name in self._VALUES:
            if (values := getattr(self, name)) is not None or self._DTYPE is object:
                columns[name] = np.asarray(values, self._DTYPE).reshape(-1)
        for name, (codes, enum) in self._enums().items():
            words = names(enum)
            columns[name] = Words(_known(codes, words).reshape(-1), words)
        return columns

    def _enums(self) -> dict[str, tuple[Codes, str]]:
        return {"status": (self._status, self._STATUS)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Prices(_Rows):
    """Prices, and the Greeks if they were asked for. A failed row has NaN.

    `steps` is what a tree used, or 0.
    """

    _VALUES = ("price", "delta", "gamma", "theta", "vega", "rho")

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
        if (self._exercise_now == UNANSWERED).any():
            raise Error("exercise_now needs a newer release of the server")
        return self._exercise_now.view(bool)[()]

    @cached_property
    def method(self) -> Any:
        """What priced each row: a tree, "closed_form", "boundary" or "grid"."""
        return _words(self._method, "PricingMethod")

    def _enums(self) -> dict[str, tuple[Codes, str]]:
        return super()._enums() | {"method": (self._method, "PricingMethod")}


@dataclass(frozen=True, kw_only=True, eq=False)
class ImpliedVols(_Rows):
    """Implied volatilities. A failed row has NaN.

    `bound`, if it was asked for, is the bound that a quote lies beyond, or else NaN.
    """

    _VALUES = ("implied_volatility", "bound")

    implied_volatility: Floats
    bound: Floats | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Integers(_Rows):
    """Big integers, in arrays of objects. A failed row has None.

    Only a division has a remainder.
    """

    _VALUES = ("result", "remainder")
    _DTYPE = object
    _STATUS = "BigintStatus"

    result: Any
    remainder: Any


def frame_of(sides: Sequence[_Rows], *extras: str) -> Any:
    """A frame's results. With two sides, each of its rows gives a call and then a put."""
    parts = [side._columns() | {k: getattr(side, k) for k in extras} for side in sides]
    if len(parts) == 1:
        return new_frame(sides[0]._like, parts[0])
    calls, puts = parts
    rows = sides[0]._status.size
    types = Words(np.tile([0, 1], rows), ["call", "put"])
    columns = {name: _interleaved(calls[name], puts[name]) for name in calls}
    return new_frame(sides[0]._like, {"type": types, **columns}, repeats=2)


def _interleaved(calls: Any, puts: Any) -> Any:
    if isinstance(calls, Words):
        return Words(_interleaved(calls.codes, puts.codes), calls.words)
    return np.column_stack([calls, puts]).ravel()
