"""Prints CSV: the standard error that warpcalc or QuantLib reaches in a given time.

Run it once with a server's address and once with --quantlib, and give both outputs to
scripts/plot_simulation_errors.py.
"""

import argparse
import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

import warpcalc

MARKET: dict[str, Any] = {
    "spot": 100.0,
    "strike": 100.0,
    "rate": 0.05,
    "expiry_years": 1.0,
}
VOLATILITY = 0.2
HESTON = {
    "variance": 0.04,
    "mean_reversion": 1.5,
    "long_variance": 0.04,
    "vol_of_variance": 0.6,
    "variance_correlation": -0.7,
}
OPTIONS: dict[str, dict[str, Any]] = {
    "Asian": {"product": "asian_arithmetic", "type": "call", "dates": 365},
    "barrier": {
        "product": "barrier",
        "type": "call",
        "dates": 52,
        "barrier_kind": "down_out",
        "barrier": 90.0,
    },
    "worst-of": {
        "product": "worst_of",
        "type": "put",
        "spot": [100.0] * 3,
        "correlation": 0.5,
    },
    "Bermudan": {"style": "bermudan", "type": "put", "dates": 50},
    "Heston": {"type": "call", "model": "heston", "always_simulate": True} | HESTON,
}

# From a name and a count of paths to a price and its standard error.
Engine = Callable[[str, int], tuple[float, float]]


def by_warpcalc(client: warpcalc.Client, name: str, paths: int) -> tuple[float, float]:
    volatility = {} if name == "Heston" else {"volatility": VOLATILITY}
    result = client.simulate(**MARKET | volatility | OPTIONS[name], paths=paths)
    return result.price.item(), result.standard_error.item()


def by_quantlib(name: str, paths: int) -> tuple[float, float]:
    """With pseudo-random paths, since its Sobol paths come with no error."""
    import QuantLib as ql

    today = ql.Settings.instance().evaluationDate
    days = ql.Actual365Fixed()
    spot = ql.QuoteHandle(ql.SimpleQuote(MARKET["spot"]))
    rate, no_yield = (
        ql.YieldTermStructureHandle(ql.FlatForward(today, each, days))
        for each in (MARKET["rate"], 0.0)
    )
    surface = ql.BlackConstantVol(today, ql.NullCalendar(), VOLATILITY, days)
    process = ql.BlackScholesMertonProcess(
        spot, no_yield, rate, ql.BlackVolTermStructureHandle(surface)
    )
    terms = OPTIONS[name]
    kind = ql.Option.Call if terms["type"] == "call" else ql.Option.Put
    payoff = ql.PlainVanillaPayoff(kind, MARKET["strike"])
    expiry = ql.EuropeanExercise(today + 365)
    common = {
        "traits": "pr",
        "requiredSamples": paths // 2,
        "antitheticVariate": True,
        "seed": 1,
    }
    if name == "Asian":
        fixings = [today + day for day in range(1, 366)]
        option = ql.DiscreteAveragingAsianOption(
            ql.Average.Arithmetic, 0.0, 0, fixings, payoff, expiry
        )
        engine = ql.MCDiscreteArithmeticAPEngine(process, controlVariate=True, **common)
    elif name == "barrier":
        option = ql.BarrierOption(
            ql.Barrier.DownOut, terms["barrier"], 0, payoff, expiry
        )
        engine = ql.MCBarrierEngine(
            process, timeSteps=terms["dates"], isBiased=True, **common
        )
    elif name == "worst-of":
        matrix = [
            [1 if i == j else terms["correlation"] for j in range(3)] for i in range(3)
        ]
        assets = ql.StochasticProcessArray([process] * 3, matrix)
        option = ql.BasketOption(ql.MinBasketPayoff(payoff), expiry)
        engine = ql.MCEuropeanBasketEngine(assets, timeSteps=1, **common)
    elif name == "Bermudan":
        option = ql.VanillaOption(payoff, ql.AmericanExercise(today, today + 365))
        engine = ql.MCAmericanEngine(process, timeSteps=terms["dates"], **common)
    else:
        heston = ql.HestonProcess(rate, no_yield, spot, *HESTON.values())
        option = ql.VanillaOption(payoff, expiry)
        engine = ql.MCEuropeanHestonEngine(heston, timeSteps=32, **common)
    option.setPricingEngine(engine)
    return option.NPV(), option.errorEstimate()


def sweep(label: str, engine: Engine, orders: range) -> None:
    for name in OPTIONS:
        for order in orders:
            seconds = []
            for _ in range(3):
                start = time.perf_counter()
                price, error = engine(name, 2**order)
                seconds.append(time.perf_counter() - start)
            median = statistics.median(seconds)
            print(
                f"{label},{name},{2**order},{median:.3g},{price:.6f},{error:.3g}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    engines = parser.add_mutually_exclusive_group(required=True)
    engines.add_argument("--server", metavar="HOST:PORT")
    engines.add_argument("--quantlib", action="store_true")
    flags = parser.parse_args()
    print("engine,option,paths,seconds,price,standard_error")
    if flags.quantlib:
        sweep("QuantLib", by_quantlib, range(10, 17, 2))
        return
    with warpcalc.Client(flags.server) as client:
        sweep("warpcalc", functools.partial(by_warpcalc, client), range(10, 31, 2))


if __name__ == "__main__":
    main()
