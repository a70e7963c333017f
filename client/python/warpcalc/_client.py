"""The two clients. The blocking one's methods are the package's manual."""

from __future__ import annotations

import datetime as dt
import functools
from collections.abc import Callable, Collection, Coroutine, Mapping
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    Unpack,
    cast,
    overload,
)

from numpy.typing import ArrayLike, NDArray

from ._base_client import BaseClient
from ._chains.reader import books_of
from ._options.curve import Curve
from ._options.dates import DateOrder
from ._rpc.operation import OperationKeywords, Result
from ._rpc.progress import Progress
from ._rpc.settings import Settings
from ._rpc.threads import Threads
from ._workloads.bigint import Integers, compute_rows, fold, plain
from ._workloads.info import Info, server_info
from ._workloads.pi import PiEstimate, estimate_pi
from ._workloads.pricing import ImpliedVols, Prices, imply_volatilities, price_options
from ._workloads.rows import frame_of
from ._workloads.scan import ScanKeywords, ScanState, scan_any

Arguments = ParamSpec("Arguments")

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


class _OptionKeywords(OperationKeywords, total=False):
    """For the overloads, by which type checkers tell what a method returns."""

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


class Client(BaseClient):
    """A blocking client of one or several servers. Thread-safe, and can be pickled.

    Every operation takes `timeout`, in seconds. All but `info` take `progress`: True
    for a bar, or a function of (done, total), which any thread may call.
    """

    def close(self) -> None:
        """Cancels the operations in progress and closes the connections."""
        self._fleet.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def info(self, *, timeout: float | None = None) -> Info:
        """Describes one of the servers: its release, device and limits."""
        with self._operation(timeout) as operation:
            return server_info(operation)

    @overload
    def price(self, book: None = None, **keywords: Unpack[PriceKeywords]) -> Prices: ...
    @overload
    def price(self, book: Frame, **keywords: Unpack[PriceKeywords]) -> Frame: ...
    def price(
        self,
        book: Any = None,
        *,
        style: ArrayLike | None = None,
        type: ArrayLike | None = None,
        spot: ArrayLike | None = None,
        strike: ArrayLike | None = None,
        rate: Rates = None,
        dividend_yield: Rates = None,
        volatility: ArrayLike | None = None,
        expiry_years: ArrayLike | None = None,
        expiry: Times = None,
        expiry_time: dt.time | str | None = None,
        as_of: Times = None,
        date_order: DateOrder | None = None,
        dividends: Dividends = None,
        schedule: ArrayLike | None = None,
        rate_curve: ArrayLike | None = None,
        dividend_yield_curve: ArrayLike | None = None,
        ignore: Labels = (),
        calls: Half | None = None,
        scale: Scale | None = None,
        method: Method | None = None,
        steps: int | None = None,
        greeks: bool = False,
        exercise_now: bool = False,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Prices options under Black-Scholes. The columns broadcast together.

        A row that cannot be priced has NaN, and a status that says why.

        Args:
            book: A frame with the columns that are not given as arguments. The result
                is then a frame of the same library, with the same index.
            style: "european" or "american".
            type: "call" or "put", or "c" or "p".
            spot: The underlying's price today.
            strike: In the spot's currency.
            rate: A year, continuously compounded; 0.05 is 5%. Or a Curve, or a
                mapping from keys to curves.
            dividend_yield: Like `rate`; 0 by default.
            volatility: A year; 0.2 is 20%.
            expiry_years: Years from today.
            expiry: In its place: dates, datetimes, or durations such as "6.5h".
            expiry_time: The time of day, such as "16:00", of expiries that have none.
            as_of: The date or datetime of the valuation, from which dates count.
            date_order: "dmy", "mdy" or "ymd" settles dates such as "03/04/2027", and
                "serial" reads a spreadsheet's numbers, such as 46465.5.
            dividends: Cash dividends: (ex-date, amount) pairs for all rows, a mapping
                from keys to such lists, or a column of text such as "0.25:1;0.75:1".
                An ex-date is in years, or is written like `expiry`.
            schedule: Each row's key in `dividends`.
            rate_curve: Each row's key in `rate`.
            dividend_yield_curve: Each row's key in `dividend_yield`.
            ignore: Labels of the frame's columns that are not to be read.
            calls: "left" or "right" of the strike, in a frame that has calls and puts
                side by side and does not say which are which.
            scale: Factors for columns in a vendor's units, as in {"strike": 0.001}. For
                premiums in units of the underlying, give {"price": "spot"}.
            method: "auto", which is the default unless `steps` implies "crr".
            steps: A tree's steps; 2,048 by default.
            greeks: Whether to return delta, gamma, theta, vega and rho too.
                `Prices.exercise_now` comes with them.
            exercise_now: Implies `greeks`, and gives a frame that column too.
        """
        with self._operation(timeout, progress) as operation:
            books = books_of(book, locals())
            operation.meter.begin(len(books) * books[0].rows, "options")
            prices = [
                price_options(operation, side, method, steps, greeks or exercise_now)
                for side in books
            ]
        extras = ["exercise_now"] if exercise_now else []
        return prices[0] if book is None else frame_of(prices, *extras)

    @overload
    def implied_vol(
        self, book: None = None, **keywords: Unpack[ImpliedVolKeywords]
    ) -> ImpliedVols: ...
    @overload
    def implied_vol(
        self, book: Frame, **keywords: Unpack[ImpliedVolKeywords]
    ) -> Frame: ...
    def implied_vol(
        self,
        book: Any = None,
        *,
        style: ArrayLike | None = None,
        type: ArrayLike | None = None,
        spot: ArrayLike | None = None,
        strike: ArrayLike | None = None,
        rate: Rates = None,
        dividend_yield: Rates = None,
        price: ArrayLike | None = None,
        expiry_years: ArrayLike | None = None,
        expiry: Times = None,
        expiry_time: dt.time | str | None = None,
        as_of: Times = None,
        date_order: DateOrder | None = None,
        dividends: Dividends = None,
        schedule: ArrayLike | None = None,
        rate_curve: ArrayLike | None = None,
        dividend_yield_curve: ArrayLike | None = None,
        ignore: Labels = (),
        calls: Half | None = None,
        scale: Scale | None = None,
        bounds: bool = False,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Finds the volatilities that give quoted prices.

        The arguments are those of `price`, with the quote in place of `volatility`.
        With `bounds`, a quote that is out of bounds gets the bound that it has passed.
        """
        with self._operation(timeout, progress) as operation:
            books = books_of(book, locals())
            rounds = len(books) * (2 if bounds else 1)
            operation.meter.begin(rounds * books[0].rows, "options")
            vols = [imply_volatilities(operation, side, bounds) for side in books]
        return vols[0] if book is None else frame_of(vols)

    def pi(
        self,
        samples: float | None = None,
        *,
        seed: int | None = None,
        first_sample: int | None = None,
        method: Literal["plain", "sobol"] | None = None,
        target_error: float | None = None,
        resume: PiEstimate | None = None,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> PiEstimate:
        """Estimates pi from random points. The result depends on the arguments alone.

        Args:
            samples: How many, which may be written as 1e9. With a target, the most.
            seed: Of 64 bits; drawn afresh by default.
            first_sample: Where the range of samples starts; 0 by default.
            method: "plain", the default, or "sobol".
            target_error: Stop once the 95% interval's half-width is at most this.
            resume: An earlier run to go on from. `samples` includes its own.
        """
        with self._operation(timeout, progress) as operation:
            return estimate_pi(
                operation, samples, seed, first_sample, method, target_error, resume
            )

    @overload
    def scan(
        self, items: Labelled, op: ScanOp = "sum", **keywords: Unpack[ScanKeywords]
    ) -> Labelled: ...
    @overload
    def scan(
        self, items: ArrayLike, op: ScanOp = "sum", **keywords: Unpack[ScanKeywords]
    ) -> NDArray[Any]: ...
    def scan(
        self,
        items: Any,
        op: ScanOp = "sum",
        *,
        axis: int | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: float | None = None,
        widen: bool = False,
        wrap: bool = False,
        skipna: bool = False,
        coefficients: ArrayLike | None = None,
        by: Any = None,
        row_length: int | None = None,
        boundaries: ArrayLike | None = None,
        state: ScanState | None = None,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Running totals, with the shape, the kind and any labels of `items`.

        A null is skipped, and stays null.

        Args:
            items: Integers or floats. Booleans and short integers become 64-bit.
            op: "linear" is x[i] = coefficients[i] * x[i-1] + items[i].
            axis: Required for an array with several. For a frame, 0 by default.
            exclusive: Each result leaves its own item out.
            reverse: From the last item to the first.
            initial: The value that each line or segment starts from.
            widen: 64-bit results for 32-bit items.
            wrap: Integers wrap, where otherwise OutOfRange is raised.
            skipna: NaN is skipped too, where otherwise it propagates.
            coefficients: For "linear"; they broadcast to the items.
            by: Scan each group alone, in any order of rows. A key for each item, a list
                of such Series, or labels of a frame's columns, which the result omits.
            row_length: Scan so many items at a time afresh, in a 1-D array.
            boundaries: Or cut it into segments before these indices, as numpy.split.
            state: Go on after the earlier scans that were given this state.
        """
        with self._operation(timeout, progress) as operation:
            return scan_any(operation, items, op, cast(ScanKeywords, locals()))

    def bigint(
        self,
        op: ArrayLike,
        a: Ints,
        b: Ints = None,
        m: Ints = None,
        *,
        floor: bool = True,
        form: Form = "int",
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Integers:
        """Any mix of big-integer operations. A failed row has None and a status.

        The methods named after the operations return plain values instead, and raise
        RowError for a failed row. Nothing runs in constant time.

        Args:
            op: "add", "sub", "mul", "divmod", "modmul", "modexp", "modinv", "gcd" or
                "isprime", or one of those for each row.
            a: Integers, or decimal or 0x numerals. All columns broadcast together.
            b: Like `a`, with None where a row needs none.
            m: The modulus, likewise.
            floor: Quotients round down, as Python's do; otherwise towards zero.
            form: "decimal" or "hex" gives results as text.
        """
        with self._operation(timeout, progress) as operation:
            return compute_rows(operation, op, a, b, m, floor, form)

    def add(self, a: Ints, b: Ints, **keywords: Unpack[OperationKeywords]) -> Ints:
        """a + b."""
        return plain(self.bigint("add", a, b, **keywords))

    def sub(self, a: Ints, b: Ints, **keywords: Unpack[OperationKeywords]) -> Ints:
        """a - b."""
        return plain(self.bigint("sub", a, b, **keywords))

    def mul(self, a: Ints, b: Ints, **keywords: Unpack[OperationKeywords]) -> Ints:
        """a * b."""
        return plain(self.bigint("mul", a, b, **keywords))

    def divmod(
        self, a: Ints, b: Ints, **keywords: Unpack[OperationKeywords]
    ) -> tuple[Ints, Ints]:
        """a // b and a % b."""
        integers = self.bigint("divmod", a, b, **keywords)
        return plain(integers), plain(integers, "remainder")

    def modmul(
        self, a: Ints, b: Ints, m: Ints, **keywords: Unpack[OperationKeywords]
    ) -> Ints:
        """a * b % m."""
        return plain(self.bigint("modmul", a, b, m, **keywords))

    def modexp(
        self, a: Ints, b: Ints, m: Ints, **keywords: Unpack[OperationKeywords]
    ) -> Ints:
        """pow(a, b, m)."""
        return plain(self.bigint("modexp", a, b, m, **keywords))

    def modinv(self, a: Ints, m: Ints, **keywords: Unpack[OperationKeywords]) -> Ints:
        """pow(a, -1, m)."""
        return plain(self.bigint("modinv", a, None, m, **keywords))

    def gcd(self, a: Ints, b: Ints, **keywords: Unpack[OperationKeywords]) -> Ints:
        """math.gcd(a, b)."""
        return plain(self.bigint("gcd", a, b, **keywords))

    def isprime(self, a: Ints, **keywords: Unpack[OperationKeywords]) -> Any:
        """Whether `a` passes the Baillie-PSW test, as no known composite does."""
        return plain(self.bigint("isprime", a, **keywords), dtype=bool)

    def sum(
        self,
        a: Ints,
        m: Ints = None,
        *,
        form: Form = "int",
        **keywords: Unpack[OperationKeywords],
    ) -> Ints:
        """The sum of all of `a`, modulo `m` if that is given."""
        with self._operation(**keywords) as operation:
            return fold(operation, "sum", a, m, form)

    def product(
        self,
        a: Ints,
        m: Ints = None,
        *,
        form: Form = "int",
        **keywords: Unpack[OperationKeywords],
    ) -> Ints:
        """The product of all of `a`, modulo `m` if that is given."""
        with self._operation(**keywords) as operation:
            return fold(operation, "product", a, m, form)


def _awaitable(
    method: Callable[Concatenate[Client, Arguments], Result],
) -> Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def run(self: AsyncClient, /, *arguments: Any, **keywords: Any) -> Result:
        work = functools.partial(method, self._blocking, *arguments, **keywords)
        self._fleet.check_open()
        return await self._threads.run(work, self._timeout(keywords.get("timeout")))

    return run


class AsyncClient(BaseClient):
    """`Client`'s methods as coroutines. Cancelling one cancels its work on the server."""

    def __setstate__(self, settings: Settings) -> None:
        self._blocking = Client.__new__(Client)
        self._blocking.__setstate__(settings)
        self._fleet = self._blocking._fleet
        self._threads = Threads()

    async def close(self) -> None:
        """Cancels the operations in progress and closes the connections."""
        self._blocking.close()
        self._threads.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    info = _awaitable(Client.info)
    pi = _awaitable(Client.pi)
    bigint = _awaitable(Client.bigint)
    add = _awaitable(Client.add)
    sub = _awaitable(Client.sub)
    mul = _awaitable(Client.mul)
    divmod = _awaitable(Client.divmod)
    modmul = _awaitable(Client.modmul)
    modexp = _awaitable(Client.modexp)
    modinv = _awaitable(Client.modinv)
    gcd = _awaitable(Client.gcd)
    isprime = _awaitable(Client.isprime)
    sum = _awaitable(Client.sum)
    product = _awaitable(Client.product)

    if not TYPE_CHECKING:
        price = _awaitable(Client.price)
        implied_vol = _awaitable(Client.implied_vol)
        scan = _awaitable(Client.scan)
    else:  # overloads do not survive a decorator

        @overload
        async def price(
            self, book: None = None, **keywords: Unpack[PriceKeywords]
        ) -> Prices: ...
        @overload
        async def price(
            self, book: Frame, **keywords: Unpack[PriceKeywords]
        ) -> Frame: ...
        async def price(self, *arguments: Any, **keywords: Any) -> Any: ...

        @overload
        async def implied_vol(
            self, book: None = None, **keywords: Unpack[ImpliedVolKeywords]
        ) -> ImpliedVols: ...
        @overload
        async def implied_vol(
            self, book: Frame, **keywords: Unpack[ImpliedVolKeywords]
        ) -> Frame: ...
        async def implied_vol(self, *arguments: Any, **keywords: Any) -> Any: ...

        @overload
        async def scan(
            self,
            items: Labelled,
            op: ScanOp = "sum",
            **keywords: Unpack[ScanKeywords],
        ) -> Labelled: ...
        @overload
        async def scan(
            self, items: ArrayLike, op: ScanOp = "sum", **keywords: Unpack[ScanKeywords]
        ) -> NDArray[Any]: ...
        async def scan(self, *arguments: Any, **keywords: Any) -> Any: ...
