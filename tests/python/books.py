"""Options to price."""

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
