"""The baskets of assets that contracts share."""

import math
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from .._arrays.columns import Shape, column, shared_shape
from .._arrays.frames import Array
from .._arrays.keys import distinct, distinct_rows
from .._rpc import wire
from .cells import Cells
from .reader import PER_ASSET, PRODUCTS

Numbers: TypeAlias = tuple[float, ...]

_MOST_ASSETS = 16  # the server refuses a whole request for a larger basket
_LISTS = (*PER_ASSET, "weights", "correlation")


class _Basket(NamedTuple):
    """As in the message Baskets."""

    spot: Numbers
    dividend_yield: Numbers
    volatility: Numbers
    weight: Numbers
    correlation: Numbers


class Baskets:
    """A row whose lists do not fit together gets a status from the server."""

    def __init__(
        self, product: Array, several: Array, lists: Mapping[str, Cells]
    ) -> None:
        """`lists` has tuples of numbers, for those fields of a basket that are given."""
        nothing = Cells([()], np.zeros((), np.intp))
        fields = [lists.get(name, nothing) for name in _LISTS]
        shape = shared_shape(
            {"product": product} | {k: v.places for k, v in lists.items()}
        )
        # A product on one asset is given a basket that it has, and is then refused.
        wanted = several
        for cells in fields[: len(PER_ASSET)]:
            wanted = wanted | (cells.sizes() > 1).take(cells.places)
        columns = [
            np.where(wanted, x, 0).astype(np.intp)
            for x in (product, *(y.places for y in fields))
        ]
        places, rows = distinct_rows([np.atleast_1d(one) for one in columns])
        known: dict[_Basket, int] = {}
        numbers = []
        chosen = [np.broadcast_to(one, shape).flat[rows].tolist() for one in columns]
        for kind, *picks in zip(*chosen, strict=True):
            given = [x.cells[pick] for x, pick in zip(fields, picks, strict=True)]
            basket = _whole(kind, *given) if kind else None
            numbers.append(known.setdefault(basket, len(known) + 1) if basket else 0)
        self._baskets = list(known)
        # Each row's basket, counted from 1, or 0 for none.
        self.places = np.array(numbers, np.intp).take(places).reshape(shape)
        self.sizes = np.array([0, *(len(one.spot) for one in known)], np.intp)

    def used_by(self, shape: Shape, rows: range) -> dict[str, Array]:
        """The fields of the message, in their wire form, for some rows."""
        places, used = distinct("rows", column(self.places, shape, rows))
        baskets = [self._baskets[number - 1] for number in used[used > 0].tolist()]
        if not baskets:
            return {}
        fields: dict[str, Array] = {
            name: np.fromiter(chain.from_iterable(lists), "<f8")
            for name, lists in zip(
                _Basket._fields, zip(*baskets, strict=True), strict=True
            )
        }
        fields["sizes"] = wire.varints(self.sizes[used[used > 0]])
        fields["basket"] = wire.varints((used > 0).cumsum() * (used > 0)).take(places)
        return fields


def _whole(
    product: int,
    spot: Numbers,
    dividend_yield: Numbers,
    volatility: Numbers,
    weights: Numbers,
    correlation: Numbers,
) -> _Basket | None:
    """The basket with a value for each asset, or None if its lists disagree."""
    if product == PRODUCTS["spread"]:
        weights = weights or (1.0, -1.0)
        if len(weights) != 2:
            return None
    n = max(1, len(spot), len(dividend_yield), len(volatility), len(weights))
    weights = weights or (1 / n if product == PRODUCTS["basket"] else 1.0,)
    lists = [one or (math.nan,) for one in (spot, dividend_yield, volatility, weights)]
    if n > _MOST_ASSETS or any(len(one) not in (1, n) for one in lists):
        return None
    return _Basket._make(
        [*(one * (n // len(one)) for one in lists), _matrix(correlation, n)]
    )


def _matrix(given: Numbers, n: int) -> Numbers:
    """From one value, the triangle above the diagonal or the whole; or else all NaN."""
    if n == 1 and len(given) <= 1:
        return (1.0,)
    if len(given) == n * n:
        return given
    if not given or len(given) not in (1, n * (n - 1) // 2):
        return (math.nan,) * (n * n)
    matrix = [1.0] * (n * n)
    pairs = ((i, j) for i in range(n) for j in range(i + 1, n))
    for place, (i, j) in enumerate(pairs):
        matrix[i * n + j] = matrix[j * n + i] = given[place % len(given)]
    return tuple(matrix)
