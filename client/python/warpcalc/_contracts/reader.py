"""Finds the terms of contracts among a method's arguments and the columns of a frame."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._arrays.columns import is_null, labelled, reals, shared_shape
from .._arrays.frames import Array, array_of, index_of, is_frame
from .._arrays.keys import choice, distinct
from .._arrays.kinds import Words
from .._chains.names import Column, column_of, ratios_in
from .._chains.reader import Reader
from .._errors import invalid
from .._options.curve import Curve
from .._options.inputs import ON_SEVERAL_ASSETS, RATIOS, WORDS
from .._rpc.schema import names, numbers
from .cells import Cells, cells_of, has_lists, is_column, objects_of

# A spread is a basket of two assets, with other default weights.
PRODUCTS = numbers("Product") | {"spread": len(names("Product"))}
PER_ASSET = ("spot", "dividend_yield", "volatility")

_BERMUDAN = len(names("OptionStyle"))
_STYLES = {**WORDS["style"]} | dict.fromkeys(("bermudan", "bermuda", "b"), _BERMUDAN)


class ContractReader(Reader):
    """Reads one contract from each row. Without a frame there are no columns."""

    def __init__(self, columns: list[Column], given: Mapping[str, Any]) -> None:
        super().__init__(columns, given, [])
        self.lists: dict[
            str, Cells
        ] = {}  # of the fields in PER_ASSET that may have some
        product = self.codes("product", PRODUCTS)
        self.has_product = product != 0
        self.product = np.where(product == 0, np.uint8(PRODUCTS["vanilla"]), product)
        self.several = self.is_among(ON_SEVERAL_ASSETS)
        self._styles = self.codes("style", _STYLES)
        self.bermudan = self._styles == _BERMUDAN

    def is_among(self, products: Collection[str]) -> Array:
        return np.isin(self.product, [PRODUCTS[name] for name in products])

    def cells(self, field: str) -> Any:
        """The argument, or else the column, or else None."""
        given = self._given[field]
        return self._values(field) if given is None else given

    def codes(self, field: str, known: Mapping[str, int]) -> Array:
        """The numbers of a field's words, as "Down-and-Out" is down_out; 0 for a blank."""
        places, cells = distinct(field, self.cells(field))
        spellings = {_key(word): word for word in known}
        table = [
            0
            if is_null(cell)
            else choice(field, spellings.get(_key(cell), cell), known)
            for cell in cells.tolist()
        ]
        return np.asarray(np.array(table, np.uint8).take(places))

    def term(self, field: str) -> Array:
        """A field's numbers, with NaN where it has none."""
        given = self._given[field]
        found = self._numbers(field) if given is None else reals(field, given)
        return np.array(np.nan) if found is None else found

    def assets(self, field: str) -> Cells:
        """A field's list of numbers for each row."""
        given = self._given[field]
        column = self._column(field) if given is None else column_of(field, given)
        if column is None:
            return Cells([()], np.zeros((), np.intp))
        objects = objects_of(field, column.values)
        cells = cells_of(field, objects, self._axes(field, column.values, objects))
        items = replace(column, values=cells.items())
        if field in RATIOS:
            return cells.with_items(ratios_in(field, items)[0])
        return cells.with_items(reals(field, items.values))

    def options(self, from_frame: bool) -> dict[str, Any]:
        """The arguments of an OptionBook, in which a basket's first asset stands for it.

        The other fields come first, so that their columns raise no doubt.
        """
        american = self._styles == _STYLES["american"]
        given = {
            **self._given,
            "style": Words(american.astype(np.uint8), ["european", "american"]),
        }
        for field in PER_ASSET:
            if self._may_have_lists(field, given.get(field)):
                self.lists[field] = self.assets(field)
                given[field] = self.lists[field].firsts()
        floating = self.is_among(["lookback_floating"])
        if given["strike"] is None and not self._has("strike") and floating.all():
            given["strike"] = 0.0
        self._given = given
        found = self.arguments() if from_frame else given
        if found["strike"] is not None and floating.any():
            strikes = reals("strike", found["strike"])
            shared_shape({"product": floating, "strike": strikes})
            found["strike"] = np.where(floating, 0.0, strikes)
        return found

    def _numbers(self, field: str) -> Array | None:
        column = self._column(field) if field in PER_ASSET else None
        if column is None or not self._may_have_lists(field, column.values):
            return super()._numbers(field)
        cells = self.lists[field] = self.assets(field)
        marked = any("%" in str(cell) for cell in objects_of(field, column.values))
        if not (marked or column.in_percent or field in (self._given["scale"] or ())):
            self._unstated[field] = column
        return cells.firsts()

    def _may_have_lists(self, field: str, values: Any) -> bool:
        if values is None or isinstance(values, Curve | Mapping):
            return False
        if self.several.any():
            return True
        is_plain = isinstance(values, np.ndarray) and values.dtype.kind in "fiu"
        if is_plain or (
            is_column(values) and array_of(field, values).dtype.kind in "fiu"
        ):
            return False
        return has_lists(objects_of(field, values))

    def _axes(self, field: str, values: Any, objects: Array) -> int:
        """How many of the last axes belong to the assets, and not to the rows."""
        if is_column(values) or objects.ndim == 0 or has_lists(objects):
            return 0
        if objects.ndim == 1:
            return int(self.several.all())
        is_square = objects.shape[-1] == objects.shape[-2]
        return 2 if field == "correlation" and is_square else 1

    def check_unnamed_are_vanillas(self, terms: Mapping[str, Array]) -> None:
        """A row that has another product's terms must not get a vanilla's price."""
        for field, rows in terms.items():
            shared_shape({"product": self.has_product, field: rows})
            if (rows & ~self.has_product).any():
                got = f"nothing in a row that has `{field}`"
                raise invalid("product", got, "one of " + ", ".join(PRODUCTS))


def labelled_assets(given: Mapping[str, Any]) -> dict[str, Array]:
    """The Series among the arguments that have a value for each asset, and not each row.

    They do if the one product is on several assets, and `spot` is a Series of numbers or
    `correlation` is a frame, as `closes.iloc[-1]` and `returns.corr()` are.
    """
    product, matrix = given["product"], given["correlation"]
    if not (isinstance(product, str) and _key(product) in map(_key, ON_SEVERAL_ASSETS)):
        return {}
    series = {
        name: values
        for name in (*PER_ASSET, "weights")
        if is_column(values := given.get(name))
        and array_of(name, values).dtype.kind in "fiu"
    }
    if "spot" not in series and not is_frame(matrix):
        return {}
    labelled(series, index_of(matrix))  # which refuses assets in another order
    return {name: reals(name, values) for name, values in series.items()}


def _key(word: object) -> str:
    return re.sub(r"[\W_]|and", "", str(word).lower())
