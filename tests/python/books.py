"""Options to price."""

import math
import statistics

import numpy as np

PUT = {
    "style": "american",
    "type": "put",
    "spot": 100,
    "strike": 100,
    "rate": 0.05,
    "volatility": 0.2,
    "expiry_years": 1,
}


def random_book(rows, style="european"):
    random = np.random.default_rng(rows)
    return {
        "style": style,
        "type": random.choice(["call", "put"], rows),
        "spot": 100.0,
        "strike": random.uniform(70, 130, rows),
        "rate": random.uniform(0.01, 0.06, rows),
        "dividend_yield": random.uniform(0.005, 0.04, rows),
        "volatility": random.uniform(0.1, 0.6, rows),
        "expiry_years": random.integers(30, 730, rows) / 365,
    }


def black_scholes(type, spot, strike, rate, volatility, expiry_years, dividend_yield=0):
    """The price of one European option."""
    sign, spread = 1 if type == "call" else -1, volatility * math.sqrt(expiry_years)
    spot *= math.exp(-dividend_yield * expiry_years)
    strike *= math.exp(-rate * expiry_years)
    d1 = math.log(spot / strike) / spread + spread / 2
    cdf = statistics.NormalDist().cdf
    return sign * (spot * cdf(sign * d1) - strike * cdf(sign * (d1 - spread)))


def random_positions(rows, style="european"):
    """On the underlyings U0 to U9, in the desks d0 to d4, all interleaved."""
    random = np.random.default_rng(rows + 1)
    return random_book(rows, style) | {
        "quantity": random.integers(1, 20, rows) * random.choice([-1, 1], rows),
        "underlying": np.char.add("U", random.integers(0, 10, rows).astype(str)),
        "desk": np.char.add("d", random.integers(0, 5, rows).astype(str)),
    }


def random_moves(days, size):
    """By underlying, for Scenarios.history."""
    moves = np.random.default_rng(days).uniform(-size, size, (10, days))
    return {f"U{place}": row for place, row in enumerate(moves)}
