"""Pairs the underlyings that scenarios name with those that are held."""

import re

import numpy as np

from .._arrays.frames import Array
from .._errors import InvalidArgument, invalid
from .labels import folded, listed
from .positions import Positions
from .shocks import Shocks

# An option's symbol in a form that is not read, such as "ACME 06/18/2027 110.00 C".
_LIKE_OPTION = re.compile(r"[.-]?([a-z]+) ?[0-9]{2}[0-9/-]{4}.*[cp].*")


def places_in(shocks: Shocks, positions: Positions) -> Array:
    """For each underlying that is held, its place for `Shocks.lists`."""
    place_of = {name: place for place, name in enumerate(shocks.underlyings)}
    held = positions.underlyings.words
    return np.array([place_of.get(name, len(place_of)) for name in held], np.intp)


def mismatches(shocks: Shocks, positions: Positions) -> list[str]:
    """What the caller should be warned of. Raises if shocks would miss their mark."""
    if not shocks.underlyings or positions.options.rows == 0:
        return []
    held, named = positions.underlyings.words, shocks.underlyings
    unheld, unnamed = _lacking(named, held), _lacking(held, named)
    _check_spelling(unnamed, named)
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


def _check_spelling(unnamed: list[str], named: list[str]) -> None:
    """A name that is nearly one of the scenarios' would miss that one's shocks."""
    by_folded = {folded(name): name for name in named}
    for name in unnamed:
        if (alike := by_folded.get(folded(name))) is not None:
            raise InvalidArgument(
                f"underlying: {name!r} in the positions and {alike!r} in the scenarios "
                "may be one underlying; spell them alike, or rename one",
                field="underlying",
            )
        option = _LIKE_OPTION.fullmatch(folded(name))
        if option and (alike := by_folded.get(option[1])) is not None:
            raise InvalidArgument(
                f"underlying: {name!r} may be an option on {alike!r}, but its form is "
                "unknown; name the underlying in a column of its own",
                field="underlying",
            )


def _lacking(names: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [name for name in names if name not in known]
