"""Verifies a batch of RSA-2048 signatures, of which a few are forged.

The key is made for the occasion. Signing on the server is for this example only: it
does not run in constant time, so real private keys stay at home.
"""

import hashlib
import secrets

import numpy as np
import warpcalc

EXPONENT = 65537
MESSAGES = 200
FORGED = [3, 77, 150]


def prime(client: warpcalc.Client) -> int:
    while True:
        odd = [secrets.randbits(1024) | 3 << 1022 | 1 for _ in range(1000)]
        for place in np.flatnonzero(client.isprime(odd)):
            if odd[int(place)] % EXPONENT != 1:
                return odd[int(place)]


def digest(message: str) -> int:
    """A hash nearly as long as the modulus."""
    return int.from_bytes(hashlib.shake_256(message.encode()).digest(255))


with warpcalc.Client() as client:
    p, q = prime(client), prime(client)
    digests = [digest(f"order {number}") for number in range(MESSAGES)]
    private = client.modinv(EXPONENT, (p - 1) * (q - 1))
    signatures = client.modexp(digests, private, p * q)
    signatures[FORGED] += 1

    genuine = client.modexp(signatures, EXPONENT, p * q) == digests

print(f"{genuine.sum()} genuine; forged: {np.flatnonzero(~genuine).tolist()}")
