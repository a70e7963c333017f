"""The seeded books that jobs.py prices, as the arguments of `Client.price`."""

from typing import Any, TypeAlias

import numpy as np
import warpcalc

PriceArguments: TypeAlias = dict[str, Any]

EXPIRY_DAYS = [1, 3, 8, 15, 22, 29, 57, 85, 120, 176, 267, 386, 540, 750, 912]
STRIKES = 10  # for each expiry, each with a call and a put
CONTRACTS = len(EXPIRY_DAYS) * STRIKES * 2  # on each underlying
EX_DATES = 11  # a quarter apart, which reaches past the last expiry

# Inverted, with a trough at about two years.
RATE_CURVE = warpcalc.Curve(
    np.array([7, 30, 61, 91, 182, 273, 365, 547, 730, 912, 1095, 1825]) / 365,
    np.array([452, 450, 447, 443, 432, 421, 411, 396, 387, 384, 384, 390]) / 10_000,
)


def market(underlyings: int) -> PriceArguments:
    """A day's US equity options: 300 American contracts on each underlying.

    Three underlyings in five pay quarterly dividends, and one in twenty is hard to
    borrow. Strikes span 2.5 standard deviations either way, under a skewed volatility.
    """
    random = np.random.default_rng(1)
    spots = np.exp(random.uniform(np.log(5), np.log(800), underlyings))
    at_the_money = np.exp(random.normal(np.log(0.36), 0.4, underlyings)).clip(0.1, 1.5)
    hard_to_borrow = random.random(underlyings) < 0.05
    borrow = np.where(hard_to_borrow, random.uniform(0.02, 0.3, underlyings), 0.0025)
    pays = random.random(underlyings) < 0.6
    payments = spots * random.uniform(0.005, 0.06, underlyings) / 4
    first_days = random.integers(1, 92, underlyings)
    ex_dates = (first_days[:, None] + 91 * np.arange(EX_DATES)) / 365

    shape = (underlyings, len(EXPIRY_DAYS), STRIKES, 2)
    underlying, expiry, rung, is_call = np.indices(shape).reshape(4, -1)
    years = np.take(EXPIRY_DAYS, expiry) / 365
    offset = random.random(shape[:2])[underlying, expiry]
    deviations = (rung + offset) / STRIKES * 5 - 2.5
    spot, level = spots[underlying], at_the_money[underlying]
    return {
        "style": "american",
        "type": np.where(is_call, "call", "put"),
        "spot": spot,
        "strike": spot * np.exp(deviations * np.minimum(level * np.sqrt(years), 0.35)),
        "rate": 0.045 - 0.003 * years,
        "dividend_yield": borrow[underlying],
        "volatility": level * (1 - 0.08 * deviations + 0.03 * deviations**2),
        "expiry_years": years,
        "dividends": {
            key: [(time, payments[key]) for time in ex_dates[key]] if pays[key] else []
            for key in range(underlyings)
        },
        "schedule": underlying,
    }


def ordinary_book(rows: int) -> PriceArguments:
    """The book of book_end_to_end in end_to_end.cc."""
    random = np.random.default_rng(1)
    return {
        "style": "american",
        "type": np.where(np.arange(rows) % 2 == 0, "call", "put"),
        "spot": 100.0,
        "strike": random.uniform(70, 130, rows),
        "rate": random.uniform(0.01, 0.06, rows),
        "dividend_yield": random.uniform(0.005, 0.04, rows),
        "volatility": random.uniform(0.1, 0.6, rows),
        "expiry_years": random.uniform(7, 730, rows) / 365,
    }
