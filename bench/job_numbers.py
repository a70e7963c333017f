"""The whole jobs on big integers: digits of pi, batch gcd and modular powers."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import warpcalc
from job_checks import on_every_core

JOBS = ("pi_digits_1e8", "pi_digits_1e9", "batch_gcd_100k", "modexp_2048_100k")
# The last ten decimals of each power of ten of them, from y-cruncher's table.
ENDINGS = {6: "5779458151", 7: "5348955897", 8: "0187751592", 9: "5275045519"}
ROWS = 100_000
BITS = 2048

Job = tuple[Callable[[], Any], Callable[[Any], float]]


def require(right: bool, what: str) -> float:
    """These results are exact, so one that passes has no error."""
    if not right:
        raise SystemExit(f"wrong answers: {what}")
    return 0


def pi_digits(client: warpcalc.Client, wanted: float) -> Job:
    order = min(ENDINGS, key=lambda order: abs(order - math.log10(wanted)))

    def check(text: str) -> float:
        right = text.startswith("3.14159") and text.endswith(ENDINGS[order])
        return require(right and len(text) == 2 + 10**order, "the digits of pi")

    return lambda: client.pi_digits(10**order), check


def primes_below_2_to_32(count: int) -> list[int]:
    is_prime = np.ones(30 * count + 1000, bool)
    first = 2**32 - len(is_prime)
    for divisor in range(2, 2**16):
        is_prime[-first % divisor :: divisor] = False
    return [first + int(place) for place in np.flatnonzero(is_prime)[:count]]


def batch_gcd(client: warpcalc.Client, rows: int) -> Job:
    """Powers of small primes stand in for large primes, so every answer is known."""
    factors = [prime ** (BITS // 64) for prime in primes_below_2_to_32(2 * rows)]
    expected = [1] * rows
    for row in range(0, rows // 2, 1000):
        factors[-1 - 2 * row] = expected[row] = expected[-1 - row] = factors[2 * row]
    moduli = [p * q for p, q in zip(factors[::2], factors[1::2], strict=True)]
    return (
        lambda: client.batch_gcd(moduli),
        lambda divisors: require(divisors.tolist() == expected, "a batch gcd"),
    )


def modexp(client: warpcalc.Client, rows: int, samples: int) -> Job:
    source = random.Random(1)
    a, b, m = (
        [source.getrandbits(BITS) | 1 << BITS - 1 | 1 for _ in range(rows)]
        for _ in range(3)
    )

    def check(powers: Any) -> float:
        sample = source.sample(range(rows), min(samples, rows))
        right = on_every_core(pow, *([x[row] for row in sample] for x in (a, b, m)))
        return require(powers[sample].tolist() == right, "powers")

    return lambda: client.modexp(a, b, m), check


def prepare(job: str, client: warpcalc.Client, scale: float, samples: int) -> Job:
    if job.startswith("pi_digits_"):
        return pi_digits(client, scale * float(job.removeprefix("pi_digits_")))
    rows = max(2, round(scale * ROWS))
    return (
        batch_gcd(client, rows)
        if job == "batch_gcd_100k"
        else modexp(client, rows, samples)
    )
