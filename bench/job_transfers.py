"""The whole jobs that the client and the wire limit, since the card has little to do."""

import math
import random
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import grpc
import job_books
import numpy as np
import warpcalc
from job_numbers import BITS, require
from warpcalc._rpc.schema import SERVICE, message, numbers
from warpcalc._rpc.settings import addresses_of, target_of

EXPONENT = 65537
ROW_LENGTH = 1000
PRICE_BOUND = 1e-10  # at a spot of 100
# Each job's rows or calls.
JOBS = {
    "rsa_verify_1M": 1_000_000,
    "rsa_verify_1M_bytes": 1_000_000,
    "european_10M": 10_000_000,
    "scan_1GB_rows": 10**9 // (8 * ROW_LENGTH),
    "one_option_1000_calls": 1000,
}


class Peer(NamedTuple):
    """What a job is timed beside."""

    name: str
    run: Callable[[], Any]


class Job(NamedTuple):
    run: Callable[[], Any]
    check: Callable[[Any], float]  # gives the worst error over its bound, or exits
    peer: Peer | None = None


def sample_of(rows: int, samples: int) -> list[int]:
    return random.Random(2).sample(range(rows), min(samples, rows))


def rsa_verify(client: warpcalc.Client, rows: int, samples: int, as_bytes: bool) -> Job:
    """Each signature has its own key. Random ones cost as much as genuine ones."""
    table = np.random.default_rng(1).integers(0, 256, (2, rows, BITS // 8), np.uint8)
    table[0, :, 0] &= 0x7F
    table[1, :, 0] |= 0x80
    table[1, :, -1] |= 1
    arrays = table.view(f"V{BITS // 8}")[:, :, 0]
    signatures, moduli = (list(map(int.from_bytes, one.tolist())) for one in arrays)

    def check(powers: Any) -> float:
        read: Callable[[Any], int] = int.from_bytes if as_bytes else int
        right = (
            read(powers.item(row)) == pow(signatures[row], EXPONENT, moduli[row])
            for row in sample_of(rows, samples)
        )
        return require(all(right), "RSA's powers")

    if as_bytes:
        return Job(
            lambda: client.modexp(arrays[0], EXPONENT, arrays[1], form="bytes"), check
        )
    return Job(lambda: client.modexp(signatures, EXPONENT, moduli), check)


def black_scholes(option: dict[str, Any]) -> float:
    sign, years = 1 if option["type"] == "call" else -1, option["expiry_years"]
    share = option["spot"] * math.exp(-option["dividend_yield"] * years)
    cash = option["strike"] * math.exp(-option["rate"] * years)
    spread = option["volatility"] * math.sqrt(years)
    d1 = math.log(share / cash) / spread + spread / 2
    n1, n2 = (math.erfc(-sign * d / math.sqrt(2)) / 2 for d in (d1, d1 - spread))
    return float(sign * (share * n1 - cash * n2))


def option_at(book: dict[str, Any], row: int) -> dict[str, Any]:
    return {k: v.item(row) if isinstance(v, np.ndarray) else v for k, v in book.items()}


def check_prices(book: dict[str, Any], prices: Any, rows: Iterable[int]) -> float:
    errors = [abs(prices[row] - black_scholes(option_at(book, row))) for row in rows]
    worst = float(np.max(errors)) / PRICE_BOUND
    require(worst <= 1 and bool(np.isfinite(prices).all()), "European prices")
    return worst


def european_book(rows: int) -> dict[str, Any]:
    return job_books.ordinary_book(rows) | {"style": "european"}


def europeans(client: warpcalc.Client, rows: int, samples: int) -> Job:
    book = european_book(rows)
    return Job(
        lambda: client.price(**book),
        lambda result: check_prices(book, result.price, sample_of(rows, samples)),
        numpy_formula(book),
    )


def numpy_formula(book: dict[str, Any]) -> Peer | None:
    """NumPy has no normal distribution, so there is a peer only with SciPy."""
    try:
        from scipy.special import ndtr
    except ImportError:
        return None

    def run() -> Any:
        sign, years = np.where(book["type"] == "call", 1, -1), book["expiry_years"]
        share = book["spot"] * np.exp(-book["dividend_yield"] * years)
        cash = book["strike"] * np.exp(-book["rate"] * years)
        spread = book["volatility"] * np.sqrt(years)
        d1 = np.log(share / cash) / spread + spread / 2
        return sign * (share * ndtr(sign * d1) - cash * ndtr(sign * (d1 - spread)))

    return Peer("NumPy's formula", run)


def one_by_one(client: warpcalc.Client, server: str, calls: int) -> Job:
    """The peer sends the same requests ready-made, and does not read the replies."""
    book = european_book(calls)
    options = [option_at(book, row) for row in range(calls)]
    codes = numbers("OptionStyle") | numbers("OptionType")
    requests = [
        message(
            "PriceRequest", **{k: [codes.get(v, v)] for k, v in option.items()}
        ).SerializeToString()
        for option in options
    ]
    channel = grpc.insecure_channel(
        target_of(addresses_of(server)[0]), [("grpc.enable_http_proxy", 0)]
    )
    bare = channel.unary_unary(SERVICE + "Price")
    return Job(
        lambda: [client.price(**option).price for option in options],
        lambda prices: check_prices(book, prices, range(calls)),
        Peer("bare grpcio", lambda: list(map(bare, requests))),
    )


def scan_rows(client: warpcalc.Client, rows: int, samples: int) -> Job:
    """Every row's total is checked against NumPy's, and a sample against exact sums."""
    items = np.random.default_rng(1).random((rows, ROW_LENGTH))

    def check(sums: Any) -> float:
        require(np.allclose(sums[:, -1], items.sum(axis=1), 1e-13, 0), "rows' totals")
        places = (divmod(i, ROW_LENGTH) for i in sample_of(items.size, samples))
        pairs = [(sums[i, j], math.fsum(items[i, : j + 1])) for i, j in places]
        worst = np.max([abs(got - exact) / math.ulp(exact) for got, exact in pairs])
        require(worst <= 1, "running sums")
        return float(worst)

    return Job(
        lambda: client.scan(items, axis=1),
        check,
        Peer("NumPy", lambda: items.cumsum(axis=1)),
    )


def prepare(
    job: str, client: warpcalc.Client, server: str, scale: float, samples: int
) -> Job:
    rows = max(2, round(scale * JOBS[job]))
    if job == "european_10M":
        return europeans(client, rows, samples)
    if job == "scan_1GB_rows":
        return scan_rows(client, rows, samples)
    if job == "one_option_1000_calls":
        return one_by_one(client, server, rows)
    return rsa_verify(client, rows, samples, as_bytes=job.endswith("_bytes"))
