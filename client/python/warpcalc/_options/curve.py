"""Curves of rates and of yields."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.columns import reals
from .._arrays.frames import Array
from .._errors import invalid
from .tables import Table, look_up

_MOST_YEARS = 200


class Curve:
    """Continuously compounded zero rates, for `rate` or `dividend_yield`.

    Rate times years is linear from the origin to the first point and between points.
    The last forward rate holds beyond them, so a curve of one point is flat.
    """

    def __init__(
        self, years: ArrayLike, rates: ArrayLike, *, percent: bool | None = None
    ) -> None:
        """Copies and checks the points.

        Args:
            years: From today, in rising order.
            rates: The zero rate to each of those times; 0.05 is 5%.
            percent: Whether 5 is 5% instead. A rate of 1 or more is refused unless
                this is given.
        """
        self.years = _points("years", years)
        self.rates = _points("rates", rates)
        if percent:
            self.rates = _points("rates", self.rates / 100)
        elif percent is None and (largest := np.abs(self.rates).max()) >= 1:
            expected = "percent=True if it is in percent, or else percent=False"
            raise invalid("rates", f"a rate as large as {largest}", expected)
        if len(self.rates) != len(self.years):
            expected = f"{len(self.years)}, as in `years`"
            raise invalid("rates", f"{len(self.rates)} values", expected)
        if self.years[0] < 0:
            raise invalid("years[0]", str(self.years[0]), "0 or more")
        if self.years[-1] > _MOST_YEARS:
            last = len(self.years) - 1
            raise invalid(f"years[{last}]", str(self.years[-1]), "years, up to 200")
        if len(falls := np.flatnonzero(np.diff(self.years) <= 0)) > 0:
            before, time = self.years[falls[0] : falls[0] + 2]
            got = f"{time} again" if time == before else f"{time} after {before}"
            raise invalid(f"years[{falls[0] + 1}]", got, "times in rising order")

    def __repr__(self) -> str:
        return f"Curve({self.years.tolist()}, {self.rates.tolist()})"


def _points(name: str, given: ArrayLike) -> Array:
    values = np.array(reals(name, given), np.float64, ndmin=1)
    if values.ndim > 1 or values.size == 0:
        raise invalid(name, f"shape {values.shape}", "a list of one point or more")
    if len(bad := np.flatnonzero(~np.isfinite(values))) > 0:
        raise invalid(f"{name}[{bad[0]}]", str(values[bad[0]]), "a finite number")
    values.flags.writeable = False
    return values


def curve_table(name: str, given: Any, keys_name: str, keys: Any) -> Table:
    """The table of one curve, or of a mapping of curves with each row's key."""
    if isinstance(given, Curve) and keys is None:
        places, curves = np.zeros((), np.intp), [given]
    else:
        places, curves = look_up(name, given, keys_name, keys)
    for curve in curves:
        if not isinstance(curve, Curve):
            raise invalid(name, f"{curve!r:.80}", "a warpcalc.Curve for each key")
    return Table.of(
        np.concatenate([[], *(curve.years for curve in curves)]),
        np.concatenate([[], *(curve.rates for curve in curves)]),
        np.array([len(curve.years) for curve in curves], np.intp),
        places,
    )
