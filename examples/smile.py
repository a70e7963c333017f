"""Plots the volatility smile of an option chain, for each expiry.

Usage: smile.py CHAIN.csv CHART.png (needs pandas and matplotlib)

chain.csv has made-up quotes of American options.
"""

import sys

import pandas as pd
import warpcalc
from matplotlib.figure import Figure

RATE = 0.04
DIVIDEND_YIELD = 0.01

chain = pd.read_csv(sys.argv[1], parse_dates=["date", "expiry"])
# Options out of the money are the ones that trade, and have the most to say.
chain = chain[(chain["type"] == "call") == (chain["strike"] >= chain["spot"])]

with warpcalc.Client() as client:
    vols = client.implied_vol(
        chain,
        style="american",
        price=(chain["bid"] + chain["ask"]) / 2,
        expiry_years=(chain["expiry"] - chain["date"]).dt.days / 365,
        rate=RATE,
        dividend_yield=DIVIDEND_YIELD,
    )

smile = chain.join(vols).pivot(
    index="strike", columns="expiry", values="implied_volatility"
)
print(smile.to_csv(float_format="%.4f"), end="")

figure = Figure(layout="constrained")
axes = figure.subplots()
for expiry, column in smile.items():
    axes.plot(100 * column.dropna(), "o-", label=f"{expiry:%Y-%m-%d}")
axes.set(xlabel="strike", ylabel="implied volatility, %")
axes.legend(title="expiry")
figure.savefig(sys.argv[2])
