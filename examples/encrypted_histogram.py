"""Adds up salaries by department while they stay encrypted, by Paillier's scheme.

Usage: encrypted_histogram.py [PEOPLE [KEY_BITS]]

A product of ciphertexts is a ciphertext of the sum, so the step that makes the
histogram needs only the public key. Making the key and encrypting on the server are for
this example only: the server sees what it is sent, and does not run in constant time.
"""

import random
import secrets
import sys
from collections import Counter

import numpy as np
import warpcalc

PEOPLE = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
KEY_BITS = int(sys.argv[2]) if len(sys.argv) > 2 else 2048
DEPARTMENTS = ["design", "legal", "research", "sales"]


def prime(client: warpcalc.Client, bits: int) -> int:
    while True:
        odd = [secrets.randbits(bits) | 3 << bits - 2 | 1 for _ in range(bits)]
        for place in np.flatnonzero(client.isprime(odd)):
            return odd[int(place)]


staff = random.Random(1)
departments = staff.choices(DEPARTMENTS, k=PEOPLE)
salaries = [staff.randrange(30_000, 150_000) for _ in range(PEOPLE)]

with warpcalc.Client() as client:
    p, q = prime(client, KEY_BITS // 2), prime(client, KEY_BITS // 2)
    n, totient = p * q, (p - 1) * (q - 1)

    # Every mask is a power of one base, which the server then looks up in a table.
    base = pow(n - secrets.randbelow(n) ** 2 % n, n, n * n)
    exponents = [secrets.randbits(KEY_BITS // 2) for _ in salaries]
    masks = client.modexp(base, exponents, n * n)
    ciphertexts = client.modmul([1 + n * salary for salary in salaries], masks, n * n)

    histogram = client.product(ciphertexts, n * n, by=departments)

expected: Counter[str] = Counter()
for department, salary in zip(departments, salaries, strict=True):
    expected[department] += salary
for department, ciphertext in sorted(histogram.items()):
    total = pow(ciphertext, totient, n * n) // n * pow(totient, -1, n) % n
    verdict = "right" if total == expected[department] else "WRONG"
    print(f"{department:10} {total:14,} {verdict}")
