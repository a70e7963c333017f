"""A book of arithmetic Asians, and a check of their prices that takes no random paths."""

import math
from typing import Any

import job_books
import numpy as np
import warpcalc
from job_checks import on_every_core

FIXINGS = 252
TARGET_ERROR = 1e-3


def book(rows: int) -> dict[str, Any]:
    return job_books.ordinary_book(rows) | {
        "style": "european",
        "product": "asian_arithmetic",
        "dates": FIXINGS,
        "target_error": TARGET_ERROR,
    }


def check(
    book: dict[str, Any], samples: int, result: warpcalc.SimulatedPrices
) -> float:
    """Returns the worst error as a share of five standard errors, or else exits.

    By chance one row in 6,000 is four standard errors out, so one in 500 may be.
    """
    if not (result.standard_error <= TARGET_ERROR).all():
        raise SystemExit("some rows missed the target")
    names = ("strike", "rate", "dividend_yield", "volatility", "expiry_years")
    signs = np.where(book["type"][:samples] == "call", 1, -1)
    spots = np.full(len(signs), book["spot"])
    right = on_every_core(
        by_recursion, signs, spots, *(book[name][:samples] for name in names)
    )
    errors = abs(result.price[:samples] - right) / result.standard_error[:samples]
    row = errors.argmax()
    if not errors[row] <= 5 or (errors > 4).sum() > len(errors) // 500:
        raise SystemExit(f"row {row} is {result.price[row]} for {right[row]}")
    return float(errors[row] / 5)


def by_recursion(
    sign: int,
    spot: float,
    strike: float,
    rate: float,
    dividend_yield: float,
    volatility: float,
    years: float,
) -> float:
    """Carverhill and Clewlow's recursion, from the last fixing back.

    The sum of the last k fixings, over the spot before them, is one period's growth
    times 1 plus the same sum of k - 1. Its logarithm's density is kept on an even grid.
    """
    spread = volatility * math.sqrt(years / FIXINGS)
    drift = (rate - dividend_yield) * years / FIXINGS - spread**2 / 2
    logs, weights = np.zeros(1), np.ones(1)  # of 1 plus the sum
    for _ in range(FIXINGS - 1):
        likely = logs[weights > 1e-16] + drift
        grid = np.arange(likely[0] - 8 * spread, likely[-1] + 8 * spread, 0.7 * spread)
        weights = (
            np.exp(-(((grid[:, None] - logs - drift) / spread) ** 2) / 2) @ weights
        )
        weights /= weights.sum()
        logs = np.logaddexp(0, grid)
    forwards = spot / FIXINGS * np.exp(logs + drift + spread**2 / 2)
    d1 = np.log(forwards / strike) / spread + spread / 2
    normal = np.vectorize(lambda x: math.erfc(-sign * x / math.sqrt(2)) / 2)
    values = sign * (forwards * normal(d1) - strike * normal(d1 - spread))
    return float(math.exp(-rate * years) * values @ weights)
