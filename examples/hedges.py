"""What six ways of insuring a portfolio of three shares for a year would cost."""

from typing import Any

import numpy as np
import warpcalc

spots = np.array([80.0, 120.0, 45.0])
shares = np.array([0.5, 0.25, 2 / 3])  # which are worth 100 in all
volatilities = np.array([0.22, 0.3, 0.41])
correlation = np.array([[1, 0.55, 0.3], [0.55, 1, 0.45], [0.3, 0.45, 1]])
# The volatility of an index that tracks the portfolio.
risks = shares * spots / 100 * volatilities
tracked = float(np.sqrt(risks @ correlation @ risks))

put: dict[str, Any] = {
    "type": "put",
    "rate": 0.04,
    "expiry_years": 1,
    "target_error": 0.02,
}
each = put | {"spot": spots, "strike": spots, "volatility": volatilities}
basket = put | {"spot": spots, "strike": 100, "volatility": volatilities}
basket |= {"product": "basket", "weights": shares, "correlation": correlation}
index = put | {"spot": 100, "strike": 100, "volatility": tracked}
knock_out = {"product": "barrier", "barrier_kind": "down_out", "barrier": 70}
hedges = {
    "a put on the basket": basket,
    "the same, with exercise each quarter": basket | {"style": "bermudan", "dates": 4},
    "a put on the index": index,
    "on its monthly average": index | {"product": "asian_arithmetic", "dates": 12},
    "knocked out at 70 on any Friday": index | knock_out | {"dates": 52},
}

with warpcalc.Client() as client:
    separate = shares @ client.simulate(**each).price
    print(f"{'a put on each share':<38}{separate:6.2f}")
    costs = {name: client.simulate(**terms) for name, terms in hedges.items()}
for name, cost in costs.items():
    print(f"{name:<38}{cost.price:6.2f} +- {cost.standard_error:.3f}  {cost.method}")
