"""Draws docs/pricing-errors.png from the output of `warpcalc-bench --pricing-errors`.

Usage: plot_pricing_errors.py ERRORS.csv CHART.png (needs matplotlib)
"""

import csv
import sys
from pathlib import Path

from matplotlib.figure import Figure


def plot(source: Path, target: Path) -> None:
    with source.open(newline="") as file:
        rows = list(csv.DictReader(file))
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for method in dict.fromkeys(row["method"] for row in rows):
        own = [row for row in rows if row["method"] == method]
        speeds = [float(row["options_per_second"]) for row in own]
        errors = [float(row["worst_error"]) for row in own]
        axes.loglog(speeds, errors, "o-", label=method)
        for row, point in zip(own, zip(speeds, errors, strict=True), strict=True):
            if row["steps"] != "0":
                offset = (-30, 4) if method == "lr" else (5, -9)
                axes.annotate(row["steps"], point, offset, textcoords="offset points")
    axes.set_title("American options of the ordinary book; labels are steps")
    axes.set_xlabel("options a second")
    axes.set_ylabel("worst error per 100 of strike")
    axes.margins(0.08)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    plot(Path(sys.argv[1]), Path(sys.argv[2]))
