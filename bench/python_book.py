"""Times a million ordinary American options with Greeks, from arrays to arrays.

The book and the timing are those of book_end_to_end in end_to_end.cc.
"""

import argparse
import statistics
import time
from typing import Any

import numpy as np
import warpcalc

RUNS = 5


def ordinary_book(rows: int) -> dict[str, Any]:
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


def check(client: warpcalc.Client, book: dict[str, Any]) -> None:
    """Every row has its results, and rows from all over agree with a fine tree."""
    prices = client.price(**book, greeks=True)
    rows = slice(None, None, len(prices.price) // 20 + 1)
    some = {name: x[rows] if np.ndim(x) else x for name, x in book.items()}
    tree = client.price(**some, method="smooth", steps=4096)
    if not (prices.ok.all() and np.abs(prices.price[rows] - tree.price).max() < 1e-3):
        raise SystemExit("wrong prices")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", nargs="?", help="HOST:PORT")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--parallel", type=int, help="calls in flight")
    flags = parser.parse_args()

    book = ordinary_book(flags.rows)
    seconds = []
    with warpcalc.Client(flags.server, parallel=flags.parallel) as client:
        check(client, book)
        for _ in range(RUNS):
            start = time.perf_counter()
            client.price(**book, greeks=True)
            seconds.append(time.perf_counter() - start)
        device = client.info().device_name
    print(
        f"{flags.rows} options on {device}: best of {RUNS} {min(seconds):.3f} s, "
        f"median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s"
    )


if __name__ == "__main__":
    main()
