"""From a broker's chain and positions to a ladder and a historical value at risk.

Usage: portfolio_risk.py FOLDER CHART.png (needs pandas and matplotlib)

The folder portfolio/ has a made-up chain, positions and a year of daily closes.
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd
import warpcalc
from matplotlib.figure import Figure

MARKET: dict[str, Any] = {
    "style": "american",
    "as_of": "2027-01-15",
    "rate": warpcalc.Curve([0.25, 1], [0.042, 0.039]),
    "dividends": {
        "ACME": [("2027-02-10", 0.6), ("2027-05-12", 0.6)],
        "BOLT": [],
        "CRUX": [("2027-03-05", 1.9)],
    },
}

folder = Path(sys.argv[1])
chain = pd.read_csv(folder / "chain.csv")
positions = pd.read_csv(folder / "positions.csv")
closes = pd.read_csv(folder / "closes.csv", parse_dates=["Date"]).pivot(
    index="Date", columns="Symbol"
)

with warpcalc.Client() as client:
    vols = client.implied_vol(chain, schedule=chain["Underlying"], **MARKET)
    chain["volatility"] = vols["implied_volatility"]

    # Shares have no line in the chain, and need only their spot.
    book = positions.merge(chain[["Symbol", "volatility"]], on="Symbol", how="left")
    grid = warpcalc.Scenarios.grid(
        [-0.15, -0.1, -0.05, 0, 0.05, 0.1, 0.15], [-0.05, 0, 0.05]
    )
    ladder = client.risk(book, grid, by="Account", multiplier=100, **MARKET)

    year = warpcalc.Scenarios.history(
        closes["Close"].pct_change().dropna(), closes["IV"].diff().dropna(), days=1
    )
    history = client.risk(book, year, by="Account", multiplier=100, **MARKET)

print(ladder.ladder().round(), end="\n\n")
print(history.summary().T.to_string(float_format="{:,.0f}".format), end="\n\n")
print(f"99% value at risk: {history.total.value_at_risk(0.99)[0]:,.0f}")

figure = Figure(figsize=(11, 4), layout="constrained")
ladder.plot(ax=figure.add_subplot(1, 2, 1))
history.plot(ax=figure.add_subplot(1, 2, 2))
figure.savefig(sys.argv[2])
