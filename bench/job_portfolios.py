"""The seeded positions and shocks of the risk jobs in jobs.py."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import warpcalc
from job_books import PriceArguments
from numpy.typing import NDArray

GROUPS = 100
MULTIPLIER = 100
SPOT_SHOCKS = np.arange(-20, 21, 2) / 100
VOL_SHOCKS = np.arange(-5, 6) / 100
HISTORY_DAYS = 1000


@dataclass(frozen=True)
class Portfolio:
    """The shocks are by scenario and underlying, or a ladder's if there are none."""

    book: PriceArguments
    spot_returns: NDArray[np.float64] | None = None
    vol_shifts: NDArray[np.float64] | None = None

    def scenarios(self) -> warpcalc.Scenarios:
        if self.spot_returns is None or self.vol_shifts is None:
            return warpcalc.Scenarios.grid(SPOT_SHOCKS, VOL_SHOCKS)
        return warpcalc.Scenarios.history(
            dict(enumerate(self.spot_returns.T)),
            dict(enumerate(self.vol_shifts.T)),
            days=1,
        )

    def revalue(self, client: warpcalc.Client) -> warpcalc.Risk:
        return client.risk(self.book, self.scenarios(), by="group")

    def shocked(
        self, rows: NDArray[np.intp], scenarios: NDArray[np.intp]
    ) -> PriceArguments:
        """Each of these rows as it is in its scenario, worked out without the client."""
        book = rows_of(self.book, rows)
        if self.spot_returns is None or self.vol_shifts is None:
            rung, step = np.divmod(scenarios, len(VOL_SHOCKS))
            returns, shifts, years = SPOT_SHOCKS[rung], VOL_SHOCKS[step], 0.0
        else:
            cells = scenarios, book["underlying"]
            returns, shifts, years = (
                self.spot_returns[cells],
                self.vol_shifts[cells],
                1 / 365,
            )
        book["spot"] = book["spot"] * (1 + returns)
        book["volatility"] = np.maximum(book["volatility"] + shifts, 0)
        book["expiry_years"] = np.maximum(book["expiry_years"] - years, 0)
        if "dividends" in book:
            book["dividends"] = {
                key: [(time - years, amount) for time, amount in schedule]
                for key, schedule in book["dividends"].items()
            }
        return book


def rows_of(book: PriceArguments, rows: Any) -> PriceArguments:
    return {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in book.items()}


def positions_in(book: PriceArguments, rows: int) -> PriceArguments:
    """So many rows from all over the book, long and short, with the groups interleaved."""
    random = np.random.default_rng(3)
    return rows_of(book, np.arange(rows) * len(book["strike"]) // rows) | {
        "quantity": random.integers(1, 51, rows) * random.choice([-1.0, 1.0], rows),
        "multiplier": MULTIPLIER,
        "group": np.arange(rows) // 2 % GROUPS,
    }


def under_history(market: PriceArguments) -> Portfolio:
    """Each underlying has its own moves, with tails of Student's t at four degrees.

    The spot moves as its volatility implies, and that tends to rise when the spot falls.
    """
    underlying = market["schedule"]
    levels = np.bincount(underlying, market["volatility"]) / np.bincount(underlying)
    random = np.random.default_rng(4)
    draws = random.standard_t(4, (2, HISTORY_DAYS, len(levels))) / np.sqrt(2)
    spot_returns = np.expm1(levels / np.sqrt(252) * draws[0]).clip(-0.9, 0.9)
    vol_moves = 0.05 * (0.8 * draws[1] - 0.6 * draws[0])
    vol_shifts = (levels * np.expm1(vol_moves)).clip(-0.9, 0.9)
    return Portfolio(market | {"underlying": underlying}, spot_returns, vol_shifts)
