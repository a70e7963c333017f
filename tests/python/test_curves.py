"""Prices on curves of rates and yields, and the flag for exercise."""

import asyncio
import math

import numpy as np
import pandas as pd
import pytest
import warpcalc
from books import PUT, black_scholes
from numpy.testing import assert_allclose
from warpcalc import Curve

YEARS = np.array([30, 91, 182, 365, 730, 1095]) / 365
CURVES = {
    "falling": Curve(YEARS, [0.0515, 0.0501, 0.046, 0.0388, 0.0333, 0.0315]),
    "rising": Curve(YEARS, [0.0138, 0.0188, 0.024, 0.0339, 0.044, 0.0479]),
}
CASH = "12d:0.6;103d:0.8;194d:0.5;285d:1.2"
# The prices are from an implicit solver, and good to 1e-5.
AMERICANS = pd.DataFrame(
    [
        ("falling", 109.4, 0.01, 0.252, 223 / 365, "", 3.698072),
        ("rising", 86.3, 0.008, 0.151, 604 / 365, "", 14.383606),
        ("falling", 94.8, 0.012, 0.155, 701 / 365, "", 9.068634),
        ("rising", 95.1, 0.017, 0.276, 357 / 365, CASH, 13.998468),
    ],
    columns=["curve", "spot", "q", "volatility", "expiry_years", "dividends", "price"],
).assign(style="american", type="put", strike=100)


def test_americans_see_their_own_forward_rates(client):
    assert_allclose(
        client.price(AMERICANS, rate=CURVES).price, AMERICANS.price, atol=5e-4
    )
    vols = client.implied_vol(AMERICANS, rate=CURVES)
    assert_allclose(vols.implied_volatility, AMERICANS.volatility, atol=5e-5)


def test_one_curve_for_all_rows_with_asyncio(server):
    put = PUT | {"strike": 120, "volatility": 0.25, "expiry_years": 2}

    async def prices():
        async with warpcalc.AsyncClient(server.address) as client:
            rates = (Curve([0.25, 0.5, 1, 2], [0.055, 0.052, 0.045, 0.035]), 0.035)
            return [(await client.price(**put | {"rate": x})).price for x in rates]

    assert_allclose(asyncio.run(prices()), [23.166132, 23.674901], atol=5e-4)


def test_europeans_see_the_zero_rates_at_expiry(client):
    european = {k: v for k, v in PUT.items() if k != "style"} | {"expiry_years": 2}
    curves = {
        "rate": CURVES,
        "rate_curve": ["rising", "falling"],
        "dividend_yield": CURVES,
        "dividend_yield_curve": [["rising"], ["falling"]],
    }
    zeros = (0.044, 0.0333)
    expected = [
        [black_scholes(**european | {"rate": r}, dividend_yield=q) for r in zeros]
        for q in zeros
    ]
    assert_allclose(client.price(style="E", **european | curves).price, expected)


def test_a_curve_in_other_units_is_not_taken_as_it_is():
    with pytest.raises(warpcalc.InvalidArgument, match="percent=True"):
        Curve([1, 2], [0.5, 4.5])
    assert Curve([1, 2], [0.5, 4.5], percent=True).rates.tolist() == [0.005, 0.045]
    assert Curve([1], [1.5], percent=False).rates.tolist() == [1.5]
    with pytest.raises(warpcalc.InvalidArgument, match=r"years\[1\]: got 365"):
        Curve([30, 365], [0.04, 0.04])


def test_exercise_now_comes_with_the_greeks(client):
    spots = [50, 100, math.nan]
    prices = client.price(**PUT | {"spot": spots}, greeks=True)
    assert prices.exercise_now.tolist() == [True, False, False]
    assert client.price(**PUT).exercise_now is None
    eve = PUT | {"type": "call", "spot": 130, "expiry_years": 0.1, "dividends": "12h:3"}
    assert client.price(**eve, greeks=True).exercise_now

    book = pd.DataFrame(PUT | {"spot": spots})
    assert "exercise_now" not in client.price(book, greeks=True)
    flags = client.price(book, exercise_now=True).exercise_now
    assert flags.tolist() == [True, False, False]


def test_a_strike_of_zero_leaves_the_share_less_its_dividends(client):
    call = PUT | {"style": "european", "type": "call", "strike": 0, "rate": 0.04}
    price = client.price(**call, dividends="0.5:2").price
    assert_allclose(price, 100 - 2 * math.exp(-0.02), atol=5e-6)
