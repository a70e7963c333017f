"""Prices by simulation."""

import datetime as dt
from collections.abc import Collection
from typing import Any, Literal, TypeAlias, Unpack, overload

from numpy.typing import ArrayLike

from .._contracts.contracts import Contracts
from .._options.dates import DateOrder
from .._rpc.progress import Progress
from .._workloads.rows import frame_of
from .._workloads.simulation import SimulatedPrices, simulate_contracts
from .base import BaseClient
from .frame_types import Frame
from .pricing import Dividends, Labels, OptionKeywords, Rates, Scale, Times

Lists: TypeAlias = ArrayLike | Collection[Any] | None
SimulatedModel: TypeAlias = Literal["black-scholes", "heston"]


class SimulateKeywords(OptionKeywords, total=False):
    volatility: ArrayLike | None
    model: SimulatedModel
    variance: ArrayLike | None
    mean_reversion: ArrayLike | None
    long_variance: ArrayLike | None
    vol_of_variance: ArrayLike | None
    variance_correlation: ArrayLike | None
    product: ArrayLike | None
    dates: Times
    barrier_kind: Lists
    barrier: Lists
    rebate: Lists
    cash: Lists
    running_extreme: Lists
    past_fixings: Lists
    running_average: Lists
    weights: Lists
    correlation: Lists
    paths: int | None
    target_error: float | None
    seed: int
    greeks: bool
    always_simulate: bool


class SimulationMethods(BaseClient):
    @overload
    def simulate(
        self, book: None = None, **keywords: Unpack[SimulateKeywords]
    ) -> SimulatedPrices: ...
    @overload
    def simulate(self, book: Frame, **keywords: Unpack[SimulateKeywords]) -> Frame: ...
    def simulate(
        self,
        book: Any = None,
        *,
        product: ArrayLike | None = None,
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
        scale: Scale | None = None,
        dates: Times = None,
        barrier_kind: Lists = None,
        barrier: Lists = None,
        rebate: Lists = None,
        cash: Lists = None,
        running_extreme: Lists = None,
        past_fixings: Lists = None,
        running_average: Lists = None,
        weights: Lists = None,
        correlation: Lists = None,
        model: SimulatedModel = "black-scholes",
        variance: ArrayLike | None = None,
        mean_reversion: ArrayLike | None = None,
        long_variance: ArrayLike | None = None,
        vol_of_variance: ArrayLike | None = None,
        variance_correlation: ArrayLike | None = None,
        paths: int | None = None,
        target_error: float | None = None,
        seed: int = 0,
        greeks: bool = False,
        always_simulate: bool = False,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Any:
        """Prices path-dependent, several-asset and Bermudan options by simulation.

        The other arguments are those of `price`. A row ignores the terms that its
        product does not have. With one seed a row has the same bits whatever the other
        rows or the number of servers, as long as those have one kind of device.

        Args:
            product: "vanilla", which is the default, "asian_arithmetic",
                "asian_geometric", "barrier", "lookback_fixed", "lookback_floating",
                "digital_cash", "digital_asset" or "one_touch". On several assets,
                "basket", "spread", "worst_of" or "best_of".
            style: "european", which is the default, or "bermudan".
            spot: For several assets, this, `dividend_yield`, `volatility` and `weights`
                have the assets along their last axis, or one value for all of them. A
                Series has a cell for each row, which may be a list or text such as
                "100;105". So has a list, if some products are on one asset. Without a
                frame, Series of numbers are by asset if `spot` is one or `correlation`
                is a frame.
            dates: Of fixing, watching or exercise. An integer is a count of evenly
                spaced ones, and a list of integers has a count for each row. A list of
                floats or dates gives the dates themselves, as does text such as "0.5;1".
                With none, a barrier, a one-touch or a lookback is watched at all times.
            barrier_kind: "down_out", "down_in", "up_out" or "up_in".
            barrier: Its level.
            rebate: What a barrier pays in place of the option; 0 by default.
            cash: What a cash digital or a one-touch pays.
            running_extreme: A lookback's extreme so far; by default the spot.
            past_fixings: How many of an Asian's fixings are past.
            running_average: Their average.
            weights: By default 1 / n for a basket, (1, -1) for a spread, and else 1.
            correlation: One value for every pair of assets, the triangle above the
                diagonal, or a matrix.
            paths: For each row; 262,144 by default. With a target, the most to take.
            target_error: Each row takes paths until its standard error is at most this.
            seed: The generator's key.
            greeks: Whether to return the Greeks too, each with its standard error.
            always_simulate: Simulate even the rows that have an exact formula.
            progress: As for every method, but each row counts as 100 units.
        """
        with self._operation(timeout, progress) as operation:
            prices = simulate_contracts(
                operation,
                Contracts(book, locals()),
                paths=paths,
                target_error=target_error,
                seed=seed,
                greeks=greeks,
                always_simulate=always_simulate,
            )
        return prices if book is None else frame_of([prices])
