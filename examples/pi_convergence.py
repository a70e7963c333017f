"""Shows the error of each method falling, as one run of each is extended fourfold."""

import math

import warpcalc

with warpcalc.Client() as client:
    plain = client.pi(4**5, seed=1, method="plain")
    sobol = client.pi(4**5, seed=1, method="sobol")
    print(
        f"{'samples':>10}{'plain':>11}{'95% bound':>11}{'sobol':>11}{'95% bound':>11}"
    )
    for power in range(6, 14):
        # Only the new samples are drawn.
        plain, sobol = (client.pi(4**power, resume=run) for run in (plain, sobol))
        cells = (
            f"{abs(run.estimate - math.pi):11.1e}{(run.high - run.low) / 2:11.1e}"
            for run in (plain, sobol)
        )
        print(f"{4**power:10}", *cells, sep="")
