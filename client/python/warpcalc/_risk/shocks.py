"""Scenarios as numbers: the shocks that all underlyings share, and each one's own."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._arrays.columns import ranges
from .._arrays.frames import Array
from .._chains.names import Column, ratios_in
from .._errors import InvalidArgument, invalid
from .labels import look_alikes

# Shocks outside these bounds are more likely percentages, or basis points, than fractions.
# A spot may fall to zero.
_PLAUSIBLE = {
    "spot_return": (np.nextafter(-1, -2), 1),
    "vol_shift": (-1, 1),
    "rate_shift": (-0.2, 0.2),
}
FIELDS = (*_PLAUSIBLE, "days")


@dataclass(frozen=True, kw_only=True, eq=False)
class Shocks:
    """An *entry* is the shocks of one underlying in one scenario.

    Entries lie in order of their underlyings. Only those that were given take memory.
    """

    names: Array
    weights: Array
    common: dict[str, Array]  # by field and scenario, for underlyings without an entry
    underlyings: list[str] = field(default_factory=list)
    sizes: Array = field(default_factory=lambda: np.zeros(0, np.intp))  # in entries
    scenarios: Array = field(default_factory=lambda: np.zeros(0, np.intp))  # by entry
    own: dict[str, Array] = field(default_factory=dict)  # by field and entry
    for_all: bool = True  # some scenario is meant for the underlyings that it omits
    complete: bool = False  # it is meant to name every underlying that is held
    grid: tuple[Array, Array] | None = None  # a ladder's spot and volatility shocks

    def lists(self, underlyings: Array) -> dict[str, Array]:
        """The fields of the message Scenarios, in their shortest form.

        `underlyings` are places in the list of that name, or one past its end for none.
        """
        count, sizes = len(self.names), np.append(self.sizes, 0)
        entries = ranges((sizes.cumsum() - sizes)[underlyings], sizes[underlyings])
        rows = np.arange(len(underlyings)).repeat(sizes[underlyings])
        cells = rows * count + self.scenarios[entries]
        lists = {}
        for name in FIELDS:
            values = self.common.get(name, np.zeros(count))
            if name in self.own:
                each = np.tile(values, (len(underlyings), 1))
                each.reshape(-1)[cells] = self.own[name][entries]
                values = each[0] if (each == each[0]).all() else each.reshape(-1)
            if values.any():
                lists[name] = np.ascontiguousarray(values, "<f8")
        return lists


def check_names_differ(field: str, names: Iterable[Any]) -> None:
    """Two spellings would each get some of the shocks that are meant for one."""
    if pair := look_alikes(names):
        raise InvalidArgument(
            f"{field}: {pair[0]!r} and {pair[1]!r} may be one {field}; spell them "
            "alike, or rename one",
            field=field,
        )


def read(name: str, column: Column, percent: bool | None, kind: str = "") -> Array:
    """Shocks, days or weights, with NaN for a blank.

    `kind` is the field whose unit they have, if `name` is not one. Shocks that are
    marked as percentages are those, and `percent` says what the others are.
    """
    kind = kind or name
    numbers, marked = ratios_in(name, column)
    numbers = np.array(numbers, np.float64)
    _refuse(name, numbers, np.isinf(numbers), "a finite number")
    if kind not in _PLAUSIBLE:
        _refuse(name, numbers, numbers < 0, "0 or more")
    elif percent:
        return np.where(marked, numbers, numbers / 100)
    elif percent is None:
        low, high = _PLAUSIBLE[kind]
        doubtful = ((numbers <= low) | (numbers >= high)) & ~marked
        expected = (
            "a fraction, such as 0.05 for 5%; give `Scenarios` percent=True if the "
            "shocks are in percent, or percent=False if they are as large as that"
        )
        _refuse(name, numbers, doubtful, expected)
    return numbers


def _refuse(name: str, numbers: Array, wrong: Any, expected: str) -> None:
    if wrong.any():
        place = wrong.argmax()
        row = (
            f" in row {np.unravel_index(place, numbers.shape)[0]}"
            if numbers.ndim
            else ""
        )
        raise invalid(name, f"{numbers.flat[place]:g}{row}", expected)
