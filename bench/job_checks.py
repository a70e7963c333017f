"""Checks a sample of a job's answers against independent ones."""

import multiprocessing
import subprocess
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import warpcalc
from job_books import PriceArguments
from job_portfolios import MULTIPLIER, Portfolio, rows_of
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]

# In the reference's order: the bound at a strike of 100, the power of strike / 100 that
# scales it, and the share of the value that is allowed if that is more.
BOUNDS = {
    "price": (5e-4, 1, 0.0),
    "delta": (5e-4, 0, 0.0),
    "gamma": (2e-4, -1, 0.01),
    "theta": (5e-3, 1, 0.01),
    "vega": (0.02, 1, 0.01),
    "rho": (0.02, 1, 0.01),
}
NUMBERS = ("spot", "strike", "rate", "dividend_yield", "volatility", "expiry_years")
# Rounding to a cent can leave a quote with no time value, and so with no volatility.
AT_THE_FLOOR = ("below_lower_bound", "not_identifiable")
SUMS = (
    "value",
    "pnl",
    "delta",
    "gamma",
    "theta",
    "vega",
    "rho",
    "cash_delta",
    "cash_gamma",
)
SUM_TOLERANCE = 1e-11  # of the sum of the terms' sizes


def on_every_core(function: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
    """Like `map`. The workers start afresh, since gRPC does not survive a fork."""
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(function, *columns))


class Checker:
    """Its methods return the worst error as a share of its bound, or else exit."""

    def __init__(self, program: Path, samples: int) -> None:
        self._program = program
        self.samples = samples

    def check(
        self, book: PriceArguments, result: warpcalc.Prices | warpcalc.ImpliedVols
    ) -> float:
        for row in np.flatnonzero(~result.ok):
            if result.status[row] not in AT_THE_FLOOR:
                raise SystemExit(f"row {row} is {result.status[row]}")
        if isinstance(result, warpcalc.ImpliedVols):
            found = book | {"volatility": result.implied_volatility}
            return self._compare(found, result.ok, {"price": book["price"]})
        columns = {name: getattr(result, name) for name in BOUNDS}
        answers = {name: x for name, x in columns.items() if x is not None}
        return self._compare(book, result.ok, answers)

    def check_risk(
        self, client: warpcalc.Client, portfolio: Portfolio, result: warpcalc.Risk
    ) -> float:
        """Every total must be the sum of its positions, of which a sample is solved."""
        if not result.ok.all():
            raise SystemExit(result.total.status[0])
        book, scenarios = portfolio.book, portfolio.scenarios()
        random = np.random.default_rng(2)
        rows = random.integers(len(book["group"]), size=self.samples)
        picks = random.integers(len(scenarios), size=self.samples)
        if sorted(result.groups) != np.unique(book["group"]).tolist():
            raise SystemExit(f"the groups are {result.groups}")
        values = np.full(self.samples, np.nan)
        for group in result.groups:
            members = np.flatnonzero(book["group"] == group)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "no position has")  # in this group
                own = client.risk(
                    rows_of(book, members), scenarios, each=True
                ).positions
            assert own is not None
            _check_sums(result.group(group), own)
            sampled = book["group"][rows] == group
            places = members.searchsorted(rows[sampled])
            values[sampled] = own.value[places] + own.pnl[places, picks[sampled]]
        prices = values / (book["quantity"][rows] * MULTIPLIER)
        every = np.ones(self.samples, bool)
        return self._compare(portfolio.shocked(rows, picks), every, {"price": prices})

    def _compare(
        self,
        book: PriceArguments,
        answered: NDArray[np.bool_],
        answers: dict[str, Floats],
    ) -> float:
        if not answered.any():
            raise SystemExit("no row has an answer")
        rows = np.random.default_rng(2).permutation(np.flatnonzero(answered))
        rows = rows[: self.samples]
        references = self._references(book, rows, greeks=len(answers) > 1)
        worst, misses = 0.0, []
        for name, (expected, uncertainty) in zip(answers, references, strict=True):
            bound, power, share = BOUNDS[name]
            scaled = bound * (book["strike"][rows] / 100) ** power
            allowed = np.maximum(scaled, share * np.abs(expected)) + uncertainty
            errors = np.abs(answers[name][rows] - expected) / allowed
            worst = max(worst, errors.max())
            misses += [
                f"{name} is {answers[name][rows[i]]} for {expected[i]}, beyond "
                f"{allowed[i]:.2g}, in row {rows[i]}: {_line(book, rows[i])}"
                for i in np.flatnonzero(~(errors <= 1))
            ]
        if misses:
            raise SystemExit("\n".join([f"{len(misses)} wrong answers", *misses[:20]]))
        return float(worst)

    def _references(self, book: PriceArguments, rows: Rows, greeks: bool) -> Floats:
        """For each quantity, the rows' values and their uncertainties."""
        output = subprocess.check_output(
            [str(self._program), *["--greeks"] * greeks],
            input="".join(_line(book, row) + "\n" for row in rows),
            text=True,
        )
        solved = np.array(output.split(), float).reshape(len(rows), -1, 2)
        return solved.transpose(1, 2, 0)


def _check_sums(group: warpcalc.Risk, positions: warpcalc.Risk) -> None:
    for name in SUMS:
        total, terms = getattr(group, name)[0], getattr(positions, name)
        errors = np.abs(total - terms.sum(axis=0))
        if not (errors <= SUM_TOLERANCE * np.abs(terms).sum(axis=0)).all():
            raise SystemExit(
                f"the {name} of group {group.groups[0]} is not the sum of its "
                f"positions', but up to {errors.max():.3g} away"
            )


def _line(book: PriceArguments, row: int) -> str:
    def cell(name: str) -> str:
        value = book[name]
        if isinstance(value, warpcalc.Curve):
            return _pairs(zip(value.years, value.rates, strict=True))
        return str(value[row] if np.ndim(value) else value)

    dividends = book["dividends"][book["schedule"][row]] if "dividends" in book else []
    return " ".join([*map(cell, ("style", "type", *NUMBERS)), _pairs(dividends) or "-"])


def _pairs(points: Iterable[tuple[Any, Any]]) -> str:
    return ";".join(f"{years}:{value}" for years, value in points)
