"""The ways to make scenarios."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.frames import Array
from .._chains.names import column_of
from .._errors import invalid
from .history import shocks_in_history
from .limits import check_scenarios
from .shocks import Shocks, read
from .table import shocks_in_table

_SPAN_THIRDS = (0, 1, -1, 2, -2, 3, -3)


class Scenarios:
    """Shocks for `Client.risk`, which can be used any number of times.

    The spot is multiplied by 1 + `spot_return`, `vol_shift` and `rate_shift` are added,
    and `days` pass. The spot, the volatility and the time to expiry stop at zero.

    Shocks are fractions, unless they are text such as "5%" or `percent=True` is given.
    Those that look like percentages are refused unless `percent=False` confirms them: a
    return below -1 or from 1, a volatility's shift of 1 or more, or a rate's of 0.2.
    """

    def __init__(self, table: Any, *, percent: bool | None = None) -> None:
        """Reads a frame or a mapping of columns, which `Client.risk` also takes as it is.

        The columns are `scenario`, `underlying`, `spot_return`, `vol_shift`,
        `rate_shift`, `days` and `weight`. A missing shock is 0. A row without an
        underlying is for all that have no row of their own in its scenario, and an
        underlying that has neither is not shocked.
        """
        self._shocks = shocks_in_table(table, percent)

    @classmethod
    def history(
        cls,
        spot_returns: Any,
        vol_shifts: Any = None,
        rate_shifts: Any = None,
        *,
        days: Any = 0,
        weights: ArrayLike | None = None,
        percent: bool | None = None,
    ) -> Self:
        """A scenario for each day of a history, or each draw of a simulation.

        Each kind of move is a frame or a mapping with a column for each underlying, or
        else one column or one number for all of them. The scenarios are named by a
        column of dates or by pandas' index. Gaps are refused.

        Args:
            spot_returns: Simple returns, as from `prices.pct_change()`.
            vol_shifts: Changes in volatility, as from `volatilities.diff()`. An
                underlying that has no column here keeps its volatility.
            rate_shifts: Changes in the rate.
            days: Calendar days that pass in each scenario.
            weights: One for each scenario; 1 by default.
            percent: Whether the moves are in percent.
        """
        moves = {
            "spot_returns": spot_returns,
            "vol_shifts": vol_shifts,
            "rate_shifts": rate_shifts,
            "days": days,
            "weights": weights,
        }
        return cls._of(shocks_in_history(moves, percent))

    @classmethod
    def grid(
        cls,
        spot_shocks: ArrayLike,
        vol_shocks: ArrayLike = 0,
        *,
        percent: bool | None = None,
    ) -> Self:
        """Every return of the spot with every shift of the volatility.

        The spot varies slowest, and the names are like "spot -10% vol +5".
        """
        spots = _list("spot_shocks", spot_shocks, "spot_return", percent)
        vols = _list("vol_shocks", vol_shocks, "vol_shift", percent)
        check_scenarios(len(spots) * len(vols))
        names = (f"spot {_signed(s)}% vol {_signed(v)}" for s in spots for v in vols)
        common = {
            "spot_return": spots.repeat(len(vols)),
            "vol_shift": np.tile(vols, len(spots)),
        }
        return cls._for_all(names, common, grid=(spots, vols))

    @classmethod
    def span(
        cls,
        price_range: float | str = 0.15,
        vol_range: float | str = 0.05,
        *,
        days: float = 0,
        extreme_multiple: float = 3,
        extreme_weight: float = 0.35,
    ) -> Self:
        """SPAN's 16 scenarios: its scanning step only, and not a whole margin.

        The spot moves by 0, +1/3, -1/3, +2/3, -2/3, +1 and -1 of its range, each with
        the volatility up and then down. Scenarios 15 and 16 are the extreme moves up and
        down, which leave the volatility as it is.

        Args:
            price_range: A fraction of the spot, or text such as "15%".
            vol_range: A shift of the volatility.
            days: Calendar days that pass.
            extreme_multiple: Of the price range.
            extreme_weight: The share of an extreme move's loss that counts.
        """
        price = _size("price_range", price_range, is_range=True)
        vol = _size("vol_range", vol_range, is_range=True)
        extreme = _size("extreme_multiple", extreme_multiple)
        multiples = np.append(np.repeat(_SPAN_THIRDS, 2) / 3, [extreme, -extreme])
        common = {
            "spot_return": price * multiples,
            "vol_shift": np.array([vol, -vol] * 7 + [0, 0]),
            "days": np.full(16, _size("days", days)),
        }
        weights = np.array([1] * 14 + [_size("extreme_weight", extreme_weight)] * 2)
        return cls._for_all(range(1, 17), common, weights)

    @classmethod
    def tims(cls, down: float | str = 0.15, up: float | str = 0.15) -> Self:
        """TIMS' ten price points: its scanning step only, and not a whole margin.

        They are five equal steps each way, from the largest fall to the largest rise.
        """
        steps = np.arange(1, 6) / 5
        falls = -_size("down", down, is_range=True) * steps[::-1]
        rises = _size("up", up, is_range=True) * steps
        return cls.grid(np.append(falls, rises), percent=False)

    @property
    def names(self) -> list[Any]:
        """In the order of the results."""
        return list(self._shocks.names)

    def __len__(self) -> int:
        return len(self._shocks.names)

    def __repr__(self) -> str:
        first, last = self._shocks.names[[0, -1]]
        return f"<Scenarios: {len(self)}, from {first!r} to {last!r}>"

    @classmethod
    def _of(cls, shocks: Shocks) -> Self:
        scenarios = cls.__new__(cls)
        scenarios._shocks = shocks
        return scenarios

    @classmethod
    def _for_all(
        cls,
        names: Iterable[Any],
        common: dict[str, Array],
        weights: Array | None = None,
        grid: tuple[Array, Array] | None = None,
    ) -> Self:
        labels = np.fromiter(names, object)
        weights = np.ones(len(labels)) if weights is None else weights
        return cls._of(Shocks(names=labels, weights=weights, common=common, grid=grid))


def shocks_of(scenarios: Any) -> Shocks:
    """Those of any argument that `Client.risk` takes."""
    if scenarios is None:
        return Shocks(names=np.empty(0, object), weights=np.empty(0), common={})
    if isinstance(scenarios, Scenarios):
        return scenarios._shocks
    return shocks_in_table(scenarios, None)


def _list(name: str, given: Any, kind: str, percent: bool | None) -> Array:
    values = np.atleast_1d(read(name, column_of(name, given), percent, kind))
    if values.ndim > 1 or values.size == 0 or np.isnan(values).any():
        raise invalid(name, f"{given!r:.40}", "one number or more, without gaps")
    return values


def _size(name: str, given: Any, is_range: bool = False) -> float:
    values = _list(name, given, "", None)
    if len(values) > 1:
        raise invalid(name, f"{given!r:.40}", "one number")
    if is_range and values[0] >= 1 and "%" not in str(given):
        raise invalid(name, str(given), 'a fraction below 1, or text such as "15%"')
    return float(values[0])


def _signed(shock: float) -> str:
    """In percent, without the last bits' noise and without a negative zero."""
    return f"{round(100 * shock, 10) + 0.0:+.12g}"
