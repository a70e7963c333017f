"""The sums of each group, and the measures of risk that follow from them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays.frames import Array, index_of
from .._arrays.kinds import report
from .._errors import invalid
from . import plot
from .failures import Failure, described, statuses
from .groups import TOTAL
from .labels import listed
from .shocks import Shocks

Floats = NDArray[np.float64]

GREEKS = ("delta", "gamma", "theta", "vega", "rho", "cash_delta", "cash_gamma")
_SHOWN = (*GREEKS[:-1], "gamma_1pct", "vega_point", "theta_day")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Risk:
    """Sums of quantity times multiplier times each figure, with a row for each group.

    A sum that lacks a position is NaN, and `status` says which position. The Greeks are
    today's, in the units of `Prices`, and None with `greeks=False`.

    Attributes:
        value: Today's value.
        pnl: The shocked value less today's, by group and scenario. It is never weighted.
        cash_delta: Delta times the spot.
        cash_gamma: Gamma times the square of the spot.
        positions: With `each=True`, the same results with each position as a group.
    """

    value: Floats
    pnl: Floats
    delta: Floats | None = None
    gamma: Floats | None = None
    theta: Floats | None = None
    vega: Floats | None = None
    rho: Floats | None = None
    cash_delta: Floats | None = None
    cash_gamma: Floats | None = None
    positions: Risk | None = None
    _keys: dict[str, Array]
    _shocks: Shocks
    _failures: Array  # in order of rows
    _like: Any  # the input whose library frames take

    def __repr__(self) -> str:
        groups, scenarios = self.pnl.shape
        failed = len(self._failures)
        return f"<Risk: {groups=}, {scenarios=}, {failed=}>"

    @cached_property
    def groups(self) -> list[Any]:
        """Their keys, in order of first appearance; tuples if `by` has several."""
        columns = [column.tolist() for column in self._keys.values()]
        return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))

    @property
    def scenarios(self) -> list[Any]:
        """Their names, in the order of the columns of `pnl`."""
        return list(self._shocks.names)

    @cached_property
    def status(self) -> Array:
        """For each group "ok", or the first row that failed, its scenario and why."""
        index = index_of(self._like)
        return statuses(self._failures, len(self.value), self._shocks.names, index)

    @cached_property
    def ok(self) -> NDArray[np.bool_]:
        """Which groups have all their results."""
        return ~np.isin(np.arange(len(self.value)), self._failures["group"])

    @cached_property
    def failures(self) -> list[Failure]:
        """The (row, scenario, status) of every position that could not be valued."""
        return described(self._failures, self._shocks.names)

    @property
    def gamma_1pct(self) -> Floats | None:
        """The change in cash delta, at today's spot, for a move of 1%."""
        return None if self.cash_gamma is None else self.cash_gamma / 100

    @property
    def vega_point(self) -> Floats | None:
        """The change in value for a point of volatility."""
        return None if self.vega is None else self.vega / 100

    @property
    def theta_day(self) -> Floats | None:
        """The change in value for a calendar day's passing."""
        return None if self.theta is None else self.theta / 365

    @cached_property
    def worst_pnl(self) -> Floats:
        """The least weighted profit and loss."""
        worst: Floats = self._weighted().min(axis=1)
        return worst

    @cached_property
    def worst_scenario(self) -> Array:
        """The first scenario that gives `worst_pnl`, or None where that is NaN."""
        names: Array = self._shocks.names[self._weighted().argmin(axis=1)]
        names[np.isnan(self.worst_pnl)] = None
        return names

    def value_at_risk(self, level: float = 0.99) -> Floats:
        """The k-th largest weighted loss, which is positive when money is lost.

        Of n scenarios, k is n * (1 - level) rounded up. Nothing is interpolated.
        """
        return self._largest_losses(level)[:, -1]

    def expected_shortfall(self, level: float = 0.99) -> Floats:
        """The mean of the k largest weighted losses."""
        means: Floats = self._largest_losses(level).mean(axis=1)
        return means

    @cached_property
    def total(self) -> Risk:
        """The results of all groups as one."""
        failures = self._failures.copy()
        failures["group"] = 0
        return self._derived(lambda x: x.sum(axis=0, keepdims=True), TOTAL, failures)

    def group(self, key: Any) -> Risk:
        """The results of one group."""
        if key not in self.groups:
            raise invalid("key", repr(key), f"one of {listed(self.groups)}")
        place = self.groups.index(key)
        failures = self._failures[self._failures["group"] == place]
        failures["group"] = 0
        keys = {name: column[[place]] for name, column in self._keys.items()}
        return self._derived(lambda x: x[[place]], keys, failures)

    def summary(self, level: float = 0.99) -> Any:
        """A frame with a row for each group: its value, Greeks, risk and status.

        Frames are of polars or Arrow if the positions were, and otherwise of pandas.
        """
        columns = {name: getattr(self, name) for name in ("value", *_SHOWN)}
        if len(self._shocks.names) > 0:
            columns |= {
                "worst_pnl": self.worst_pnl,
                "worst_scenario": self.worst_scenario,
                "value_at_risk": self.value_at_risk(level),
                "expected_shortfall": self.expected_shortfall(level),
            }
        columns = {name: x for name, x in columns.items() if x is not None}
        return report(self._like, self._keys, columns | {"status": self.status})

    def to_frame(self) -> Any:
        """A frame with the `pnl` of each group and scenario in a row of its own."""
        groups, scenarios = self.pnl.shape
        keys = {name: column.repeat(scenarios) for name, column in self._keys.items()}
        columns = {
            "scenario": np.tile(self._shocks.names, groups),
            "pnl": self.pnl.reshape(-1),
        }
        return report(self._like, keys, columns, indexed=False)

    def ladder(self) -> Any:
        """A frame of a grid's total `pnl`, with the spot down and the volatility across."""
        if self._shocks.grid is None:
            raise invalid(
                "scenarios", "others", "those of Scenarios.grid, for a ladder"
            )
        spots, vols = (axis.round(12) + 0.0 for axis in self._shocks.grid)
        cells = self.total.pnl.reshape(len(spots), len(vols))
        columns = dict(zip(vols.tolist(), cells.T, strict=True))
        return report(self._like, {"spot_return": spots}, columns)

    def plot(self, level: float = 0.99, *, ax: Any = None) -> Any:
        """Draws the total `pnl` with matplotlib, on `ax` or new axes, and returns those.

        A grid is a heat map, a few scenarios are bars, and many are a histogram with
        the value at risk and the expected shortfall at `level`.
        """
        whole = self if len(self.value) == 1 else self.total
        title = str(whole.groups[0])
        if not whole.ok[0]:
            title += f", incomplete: {whole.status[0]}"
        marks = {
            f"{100 * level:g}% value at risk": -whole.value_at_risk(level)[0],
            "expected shortfall": -whole.expected_shortfall(level)[0],
        }
        return plot.draw(ax, title, whole.pnl[0], self._shocks, marks)

    def _derived(
        self, of: Callable[[Array], Array], keys: dict[str, Array], failures: Array
    ) -> Risk:
        sums = {name: getattr(self, name) for name in ("value", "pnl", *GREEKS)}
        made: dict[str, Any] = {k: of(x) for k, x in sums.items() if x is not None}
        return replace(self, **made, positions=None, _keys=keys, _failures=failures)

    def _weighted(self) -> Floats:
        if len(self._shocks.names) == 0:
            raise invalid("scenarios", "none", "some, for a measure of risk")
        weighted: Floats = self.pnl * self._shocks.weights
        return weighted

    def _largest_losses(self, level: float) -> Floats:
        """Each group's k, from the largest down, or NaN if it lacks any scenario."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise invalid("level", f"{level!r:.40}", "between 0 and 1, such as 0.99")
        ordered = self._weighted()
        ordered.sort(axis=1)
        # 1000 * (1 - 0.99) is a little over 10.
        count = max(1, math.ceil(round(ordered.shape[1] * (1 - level), 9)))
        return np.where(np.isnan(ordered[:, -1:]), np.nan, 0.0 - ordered[:, :count])
