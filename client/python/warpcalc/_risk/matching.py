"""Pairs the underlyings that scenarios name with those that are held."""

import numpy as np

from .._arrays.frames import Array
from .._errors import invalid
from .labels import listed
from .positions import Positions
from .shocks import Shocks


def places_in(shocks: Shocks, positions: Positions) -> Array:
    """For each underlying that is held, its place for `Shocks.lists`."""
    place_of = {name: place for place, name in enumerate(shocks.underlyings)}
    held = positions.underlyings.words
    return np.array([place_of.get(name, len(place_of)) for name in held], np.intp)


def mismatches(shocks: Shocks, positions: Positions) -> list[str]:
    """What the caller should be warned of. Raises if no position would be shocked."""
    if not shocks.underlyings or positions.options.rows == 0:
        return []
    held, named = positions.underlyings.words, shocks.underlyings
    unheld, unnamed = _lacking(named, held), _lacking(held, named)
    if len(unheld) == len(named) and not shocks.for_all:
        got = "none" if held == [""] else listed(held)
        expected = f"some of those that the scenarios name: {listed(named)}"
        raise invalid("underlying", f"positions with {got}", expected)
    warnings = []
    if unheld:
        warnings.append(f"no position has the scenarios' underlyings {listed(unheld)}")
    # A table may well omit an underlying on purpose, but a symbol may have been misread.
    if not (shocks.complete or positions.from_symbols):
        unnamed = [name for name in unnamed if not name]
    if unnamed and not shocks.for_all:
        warnings.append(
            f"no scenario moves the positions' underlyings {listed(unnamed)}"
        )
    return warnings


def _lacking(names: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [name for name in names if name not in known]
