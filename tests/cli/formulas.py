"""What the tests check the server's answers against."""

import math


def black_scholes(call, spot, strike, rate, dividend_yield, volatility, years):
    sign = 1 if call else -1
    spread = volatility * math.sqrt(years)
    d1 = (
        math.log(spot / strike) + (rate - dividend_yield) * years
    ) / spread + spread / 2

    def leg(amount, discount, d):
        return amount * math.exp(-discount * years) * math.erfc(-sign * d / 2**0.5) / 2

    return sign * (leg(spot, dividend_yield, d1) - leg(strike, rate, d1 - spread))
