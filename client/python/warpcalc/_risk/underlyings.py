"""Which underlying each position has.

tests/cases/risk.toml holds the rules in step with those of the command line.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np

from .._arrays.columns import is_null, shared_shape
from .._arrays.frames import Array
from .._arrays.kinds import Words
from .._chains.doubts import doubt
from .._chains.names import Column, named, named_at_all
from .._chains.symbols import root_of
from .._errors import invalid
from .labels import labels_of, merged, underlyings_of

# Columns with these labels may hold names or prices, so their cells decide.
_VAGUE = ("underlying", "stock")
_WHOLE = re.compile(r"\d+(\.0*)?")
_PRICE = re.compile(r"[-+]?[$€£¥]?\s?\d[\d.,' ]*([$€£¥]|USD|EUR|GBP|CHF|JPY)?")

_Content = Literal["names", "prices", "whole numbers"]


class Underlyings:
    """The columns that may name them."""

    def __init__(self, columns: list[Column]) -> None:
        contents = {one: _content_of(one) for one in columns if one.key in _VAGUE}
        self.not_spots = [one for one, has in contents.items() if has != "prices"]
        self.numbers = [one for one, has in contents.items() if has == "whole numbers"]
        texts = [one for one in columns if contents.get(one, "names") == "names"]
        self._own = named(texts, "underlying")
        keys = ("ticker", "stock", "symbol")
        self._tickers = [one for key in keys for one in texts if one.key == key]
        self._contracts = named_at_all(texts, "symbol")

    def symbols(self) -> list[Column]:
        """The columns in which an option's symbol may be."""
        return self._own + self._contracts

    def read(self, given: Any, spots: Callable[[], Any]) -> tuple[Words, bool]:
        """Each position's, or "" if it has none, and whether any came from a symbol."""
        if given is None and len(self._own) > 1:
            labels = " and ".join(repr(column.label) for column in self._own)
            expected = "one; `ignore` the others"
            raise invalid("underlying", f"the columns {labels}", expected)
        own = [one.values for one in self._own] if given is None else [given]
        found, tried = Words(np.zeros((), np.int32), [""]), 0
        for names in self._choices(own):
            found, tried = _with_blanks_filled(found, names), tried + 1
            if "" not in found.words:
                break
        if self.numbers and not own:
            found = _with_numbers(found, self.numbers[0], spots)
        return found, tried > len(own) and bool(self._tickers or self._contracts)

    def _choices(self, own: list[Any]) -> Iterator[Words]:
        """Plain names, then the roots of options' symbols, and last any description."""
        columns = []
        for values in own + [one.values for one in self._tickers]:
            columns.append(cells := underlyings_of(values))
            yield Words(cells.codes, ["" if root_of(x) else x for x in cells.words])
        others = [one for one in self._contracts if one not in self._tickers]
        contracts = [underlyings_of(one.values) for one in others]
        for cells in columns + contracts:
            yield Words(cells.codes, list(map(root_of, cells.words)))
        yield from contracts


def _content_of(column: Column) -> _Content:
    """The first cell that is not a whole number decides."""
    content: _Content = "names"
    for cell in labels_of("underlying", column.values)[1]:
        if is_null(cell):
            continue
        if not _WHOLE.fullmatch(str(cell)):
            is_price = isinstance(cell, float) or _PRICE.fullmatch(str(cell))
            return "prices" if is_price else "names"
        content = "whole numbers"
    return content


def _with_blanks_filled(names: Words, others: Words) -> Words:
    if "" not in names.words:
        return names
    shared_shape({"underlying": names.codes, "symbol": others.codes})
    blank = names.codes == names.words.index("")
    codes = np.where(blank, others.codes + len(names.words), names.codes)
    return underlyings_of(merged(codes, [*names.words, *others.words]))


def _with_numbers(names: Words, column: Column, spots: Callable[[], Any]) -> Words:
    """A whole number is the name, unless the row has another and it equals the spot."""
    numbers = underlyings_of(column.values)
    filled = _with_blanks_filled(names, numbers)
    name, number = _cells(filled), _cells(numbers)
    differ = (number != "") & (number != name)
    if not differ.any():
        return filled
    prices = np.array([float(x or "nan") for x in numbers.words]).take(numbers.codes)
    if (doubtful := differ & (prices != spots())).any():
        what = f"may hold a name or a price in row {doubtful.argmax()}, which has another name"
        remedy = f"pass it as underlying=, or pass ignore=[{column.label!r}]"
        raise doubt("underlying", column, what, remedy)
    return filled


def _cells(column: Words) -> Array:
    return np.array(column.words, object).take(column.codes)
