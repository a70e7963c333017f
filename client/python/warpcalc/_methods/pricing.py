"""Prices and implied volatilities."""

import datetime as dt
from collections.abc import Collection, Mapping
from typing import Any, Literal, TypeAlias, Unpack, overload

from numpy.typing import ArrayLike

from .._chains.reader import books_of
from .._options.curve import Curve
from .._options.dates import DateOrder
from .._options.lone import lone_option
from .._rpc.operation import OperationKeywords
from .._rpc.progress import Progress
from .._workloads.pricing import (
    ImpliedVols,
    Prices,
    imply_one,
    imply_volatilities,
    price_one,
    price_options,
)
from .._workloads.rows import frame_of
from .base import BaseClient
from .frame_types import Frame

Half: TypeAlias = Literal["left", "right"]
Method: TypeAlias = Literal["auto", "crr", "lr", "smooth"]
ModelWithVolatility: TypeAlias = Literal["black-scholes", "black76", "bachelier"]
Model: TypeAlias = ModelWithVolatility | Literal["heston"]
Times: TypeAlias = ArrayLike | dt.date | dt.timedelta | Collection[Any] | None
Dividends: TypeAlias = ArrayLike | Collection[Any] | None
Labels: TypeAlias = str | Collection[Any]
Rates: TypeAlias = ArrayLike | Curve | Mapping[Any, Curve] | None
Scale: TypeAlias = Mapping[str, float | Literal["spot"]]


class OptionKeywords(OperationKeywords, total=False):
    """What all the methods that take options share, for type checkers."""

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
    scale: Scale | None


class PriceKeywords(OptionKeywords, total=False):
    volatility: ArrayLike | None
    model: Model
    variance: ArrayLike | None
    mean_reversion: ArrayLike | None
    long_variance: ArrayLike | None
    vol_of_variance: ArrayLike | None
    variance_correlation: ArrayLike | None
    calls: Half | None
    method: Method | None
    steps: int | None
    greeks: bool
    exercise_now: bool


class ImpliedVolKeywords(OptionKeywords, total=False):
    price: ArrayLike | None
    model: ModelWithVolatility
    calls: Half | None
    bounds: bool


class PricingMethods(BaseClient):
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
        model: Model = "black-scholes",
        variance: ArrayLike | None = None,
        mean_reversion: ArrayLike | None = None,
        long_variance: ArrayLike | None = None,
        vol_of_variance: ArrayLike | None = None,
        variance_correlation: ArrayLike | None = None,
        method: Method | None = None,
        steps: int | None = None,
        greeks: bool = False,
        exercise_now: bool = False,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Prices options, by default under Black-Scholes. The columns broadcast together.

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
            model: Under "black76" and "bachelier", `spot` is the price of a future.
                Under "bachelier" it and `strike` may be negative, and `volatility` is
                in their currency. Under "heston" the next five take the place of
                `volatility`. Those last two models price only Europeans.
            variance: Today's, or v0; 0.04 is a volatility of 20%.
            mean_reversion: The rate a year at which the variance reverts, or kappa.
            long_variance: The variance that it reverts to, or theta.
            vol_of_variance: The volatility of the variance, or sigma.
            variance_correlation: Of the spot and its variance, or rho.
            method: "auto", which is the default unless `steps` implies "crr".
            steps: A tree's steps; 2,048 by default.
            greeks: Whether to return delta, gamma, theta, vega and rho too.
                `Prices.exercise_now` comes with them.
            exercise_now: Implies `greeks`, and gives a frame that column too.
        """
        arguments = locals()
        settings = method, steps, greeks or exercise_now
        with self._operation(timeout, progress) as operation:
            if book is None and (option := lone_option(arguments)):
                return price_one(operation, option, model, *settings)
            books = books_of(book, arguments)
            operation.meter.begin(len(books) * books[0].rows, "options")
            prices = [price_options(operation, side, *settings) for side in books]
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
        model: ModelWithVolatility = "black-scholes",
        bounds: bool = False,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Finds the volatilities that give quoted prices.

        The arguments are those of `price`, with the quote in place of `volatility`.
        With `bounds`, a quote that is out of bounds gets the bound that it has passed.
        """
        arguments = locals()
        with self._operation(timeout, progress) as operation:
            if book is None and not bounds and (option := lone_option(arguments)):
                return imply_one(operation, option, model)
            books = books_of(book, arguments)
            rounds = len(books) * (2 if bounds else 1)
            operation.meter.begin(rounds * books[0].rows, "options")
            vols = [imply_volatilities(operation, side, bounds) for side in books]
        return vols[0] if book is None else frame_of(vols)
