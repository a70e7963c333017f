"""Draws docs/simulation-errors.png from the outputs of bench/simulation_errors.py.

Usage: plot_simulation_errors.py WARPCALC.csv QUANTLIB.csv CHART.png (needs matplotlib)
"""

import csv
import sys
from pathlib import Path

from matplotlib.figure import Figure


def plot(ours: Path, theirs: Path, target: Path) -> None:
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    for source, style in ((ours, "o-"), (theirs, "s--")):
        with source.open(newline="") as file:
            rows = list(csv.DictReader(file))
        for index, option in enumerate(dict.fromkeys(row["option"] for row in rows)):
            own = [row for row in rows if row["option"] == option]
            axes.loglog(
                [float(row["seconds"]) for row in own],
                [float(row["standard_error"]) for row in own],
                style,
                color=f"C{index}",
                markersize=4,
                label=option if source == ours else None,
            )
    axes.set_title("warpcalc on a card (solid) and QuantLib on one core (dashed)")
    axes.set_xlabel("seconds for one option, from Python")
    axes.set_ylabel("standard error per 100 of strike")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    plot(*map(Path, sys.argv[1:]))
