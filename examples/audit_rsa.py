"""Audits RSA public keys for shared primes, and factors those that have one.

Usage: audit_rsa.py [KEYS [KEY_BITS]]

The keys are made for the occasion. A few come from a faulty generator, which gave two
pairs of them the same prime and issued one key twice.
"""

import secrets
import sys

import numpy as np
import warpcalc

KEYS = max(int(sys.argv[1]), 50) if len(sys.argv) > 1 else 200
KEY_BITS = int(sys.argv[2]) if len(sys.argv) > 2 else 1024


def primes(client: warpcalc.Client, count: int, bits: int) -> list[int]:
    found: list[int] = []
    while len(found) < count:
        odd = [secrets.randbits(bits) | 3 << bits - 2 | 1 for _ in range(10_000)]
        found += [odd[int(place)] for place in np.flatnonzero(client.isprime(odd))]
    return found[:count]


with warpcalc.Client() as client:
    p, q = primes(client, KEYS, KEY_BITS // 2), primes(client, KEYS, KEY_BITS // 2)
    p[17], q[40] = p[3], p[29]
    moduli = list(client.mul(p, q))
    moduli[45] = moduli[8]

    shared = client.batch_gcd(moduli)

for key, (modulus, divisor) in enumerate(zip(moduli, shared, strict=True)):
    if divisor == modulus:
        print(f"key {key}: both of its primes are in other keys")
    elif divisor > 1:
        sizes = divisor.bit_length(), (modulus // divisor).bit_length()
        print(f"key {key}: factored into primes of {sizes[0]} and {sizes[1]} bits")
print(f"{sum(shared == 1)} of {KEYS} keys share no prime")
