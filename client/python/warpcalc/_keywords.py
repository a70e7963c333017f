"""Types of the clients' arguments, for the signatures that several methods share."""

import datetime as dt
from collections.abc import Collection, Mapping
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar

from numpy.typing import ArrayLike

from ._options.curve import Curve
from ._options.dates import DateOrder
from ._rpc.progress import Progress
from ._workloads.scan import ScanState

# An int or a numeral, or a sequence, array or Series of them. Results follow suit.
Ints: TypeAlias = Any
Form: TypeAlias = Literal["int", "decimal", "hex"]
Half: TypeAlias = Literal["left", "right"]
Method: TypeAlias = Literal["auto", "crr", "lr", "smooth"]
Times: TypeAlias = ArrayLike | dt.date | dt.timedelta | Collection[Any] | None
Dividends: TypeAlias = ArrayLike | Collection[Any] | None
Labels: TypeAlias = str | Collection[Any]
Rates: TypeAlias = ArrayLike | Curve | Mapping[Any, Curve] | None
Scale: TypeAlias = Mapping[str, float | Literal["spot"]]
ScanOp: TypeAlias = Literal[
    "sum", "min", "max", "product", "and", "or", "xor", "logsumexp", "linear"
]


class _HasColumns(Protocol):
    @property
    def columns(self) -> Any: ...


class _HasName(Protocol):
    @property
    def name(self) -> Any: ...


# Of pandas, polars or Arrow. The result is of the same kind.
Frame = TypeVar("Frame", bound=_HasColumns)
Labelled = TypeVar("Labelled", bound=_HasColumns | _HasName)


class CallKeywords(TypedDict, total=False):
    timeout: float | None
    progress: Progress


class _OptionKeywords(CallKeywords, total=False):
    style: ArrayLike | None
    type: ArrayLike | None
    spot: ArrayLike | None
    strike: ArrayLike | None
    rate: Rates
    dividend_yield: Rates
    expiry_years: ArrayLike | None
    expiry: Times
    expiry_time: dt.time | str | None
    as_of: Times
    date_order: DateOrder | None
    dividends: Dividends
    schedule: ArrayLike | None
    rate_curve: ArrayLike | None
    dividend_yield_curve: ArrayLike | None
    ignore: Labels
    calls: Half | None
    scale: Scale | None


class PriceKeywords(_OptionKeywords, total=False):
    volatility: ArrayLike | None
    method: Method | None
    steps: int | None
    greeks: bool
    exercise_now: bool


class ImpliedVolKeywords(_OptionKeywords, total=False):
    price: ArrayLike | None
    bounds: bool


class ScanKeywords(CallKeywords, total=False):
    axis: int | None
    exclusive: bool
    reverse: bool
    initial: float | None
    widen: bool
    wrap: bool
    skipna: bool
    coefficients: ArrayLike | None
    by: Any
    row_length: int | None
    boundaries: ArrayLike | None
    state: ScanState | None
