"""Draws docs/pi-convergence.png from runs on a server at the default address.

Usage: plot_pi_convergence.py WARPCALC CHART.png (needs matplotlib)
"""

import json
import math
import statistics
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure

SEEDS = range(40)
COUNTS = [4**order for order in range(5, 14)]


def error(program: str, method: str, samples: int, seed: int) -> float:
    command = [
        program,
        "pi",
        "--json",
        f"--method={method}",
        f"--samples={samples}",
        f"--seed={seed}",
    ]
    run = subprocess.run(command, capture_output=True, check=True)
    return float(json.loads(run.stdout)["estimate"]) - math.pi


def plot(program: str, target: Path) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for method in ("plain", "sobol"):
        errors = [
            math.sqrt(
                statistics.fmean(error(program, method, n, seed) ** 2 for seed in SEEDS)
            )
            for n in COUNTS
        ]
        slope = statistics.linear_regression(
            [math.log(n) for n in COUNTS], [math.log(e) for e in errors]
        ).slope
        axes.loglog(COUNTS, errors, "o-", label=f"{method}, slope {slope:.2f}")
    axes.set_xlabel("samples")
    axes.set_ylabel(f"root mean square error over {len(SEEDS)} seeds")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    plot(sys.argv[1], Path(sys.argv[2]))
