"""Types of the clients' arguments, for the signatures that several methods share."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._curve import Curve
from ._progress import Progress
from ._scan import ScanState

# An int or a numeral, or a sequence, array or Series of them. Results follow suit.
Ints: TypeAlias = Any
Form: TypeAlias = Literal["int", "decimal", "hex"]
Method: TypeAlias = Literal["auto", "crr", "lr", "smooth"]
Dividends: TypeAlias = ArrayLike | Mapping[Any, ArrayLike | None] | None
Rates: TypeAlias = ArrayLike | Curve | Mapping[Any, Curve] | None
ScanOp: TypeAlias = Literal[
    "sum", "min", "max", "product", "and", "or", "xor", "logsumexp", "linear"
]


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
    dividends: Dividends
    schedule: ArrayLike | None
    rate_curve: ArrayLike | None
    dividend_yield_curve: ArrayLike | None


class PriceKeywords(_OptionKeywords, total=False):
    volatility: ArrayLike | None
    method: Method | None
    steps: int | None
    greeks: bool
    exercise_now: bool


class ImpliedVolKeywords(_OptionKeywords, total=False):
    price: ArrayLike | None


class ScanKeywords(CallKeywords, total=False):
    axis: int | None
    exclusive: bool
    reverse: bool
    initial: float | None
    widen: bool
    wrap: bool
    coefficients: ArrayLike | None
    row_length: int | None
    boundaries: ArrayLike | None
    state: ScanState | None
