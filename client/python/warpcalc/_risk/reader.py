"""Finds in a frame what positions have besides their options, and plain holdings."""

import contextlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays.columns import reals, shared_shape
from .._arrays.frames import Array
from .._arrays.keys import choices, distinct
from .._arrays.kinds import Words
from .._chains.doubts import doubt
from .._chains.names import Column, named, named_at_all
from .._chains.reader import Reader
from .._chains.symbols import side_in
from .._errors import InvalidArgument, invalid
from .._options.inputs import INPUTS, WORDS
from .._rpc.schema import names
from .directions import check_directions, says_directions
from .labels import listed
from .underlyings import Underlyings

_HELD = len(names("OptionType"))
_TYPES = {**WORDS["type"]} | dict.fromkeys(
    ("stock", "share", "shares", "equity", "underlying", "spot"), _HELD
)
# With the type "call", an option on these terms is worth its spot.
HOLDING = dict.fromkeys(
    ("strike", "rate", "dividend_yield", "volatility", "expiry_years"), 0
)
_KEYS = [one.keys for one in INPUTS if one.keys]
# The fields in which a blank is refused, where elsewhere it only fails its row.
_NEVER_BLANK = ("style", "symbol", *_KEYS)
_NO_OPTIONS = HOLDING | dict.fromkeys(_KEYS)
_OF_HOLDINGS_TOO = ("spot", "quantity", "multiplier")


class PositionReader(Reader):
    """Reads one position from each row."""

    def __init__(self, columns: list[Column], given: Mapping[str, Any]) -> None:
        self._labels = [column.label for column in columns]
        self._directions = list(filter(says_directions, columns))
        self._naming = Underlyings(columns)
        # These would otherwise be taken for the type, the quantity or the spot.
        others = [
            x for x in columns if x not in self._directions + self._naming.not_spots
        ]
        super().__init__(others, given, [])
        self.held = np.array(False)  # which rows are plain holdings
        self._read_types()
        if self._naming.numbers and given["spot"] is None and not self._has("spot"):
            what = "has whole numbers that may be names or prices, and nothing else gives the spot"
            remedy = "pass it as spot= if they are prices"
            raise doubt("spot", self._naming.numbers[0], what, remedy)

    def passes_over(self, labels: list[str]) -> None:
        """These columns have another use, and so raise no doubt."""
        self._used += [one for one in self._columns if str(one.label) in labels]

    def arguments(self) -> dict[str, Any]:
        given = dict(self._given)
        by_key = isinstance(given["dividends"], Mapping)
        if by_key and given["schedule"] is None and not self._has("schedule"):
            given["schedule"] = self._underlyings_for("schedule")
        if self.held.any() and self.held.all():
            self._used += self._columns  # no dividend or cost of borrowing can matter
            given |= {
                **_NO_OPTIONS,
                "style": "european",
                "expiry": None,
                "dividends": [],
            }
        for field in given.keys() & _NEVER_BLANK:
            given[field] = self._filled(field, given[field])
        self._given = given
        return super().arguments()

    def quantities(self) -> Array:
        given = self._given["quantity"]
        found = self._numbers("quantity") if given is None else reals("quantity", given)
        if found is None:
            got = f"nothing among the columns {listed(self._labels)}"
            raise invalid("quantity", got, "an argument or a column of that name")
        own = named(self._columns, "quantity")
        others = [column for column in self._columns if column not in own]
        check_directions(self._directions + others, found)
        return found

    def multipliers(self) -> Array:
        """One number for all is the options' alone. A holding's own may be blank."""
        given = self._given["multiplier"]
        if given is None or np.ndim(given) == 0:
            own = (
                self._numbers("multiplier")
                if given is None or self.held.any()
                else None
            )
        else:
            own = reals("multiplier", given)
        own = np.array(1.0) if own is None else own
        options = own if given is None else reals("multiplier", given)
        if not self.held.any():
            return options
        shared_shape({"type": self.held, "multiplier": own})
        return np.where(self.held, np.where(np.isnan(own), 1, own), options)

    @cached_property
    def underlyings(self) -> tuple[Words, bool]:
        """Each position's, or "" if it has none, and whether any came from a symbol."""
        return self._naming.read(self._given["underlying"], self._spots)

    def _spots(self) -> Array | None:
        given = self._given["spot"]
        return self._numbers("spot") if given is None else reals("spot", given)

    def _underlyings_for(self, field: str) -> Any:
        """The names as the keys of a mapping, which may be numbers."""
        codes, words = self.underlyings[0]
        if words == [""]:
            raise invalid(field, "nothing", "each row's key, or else its `underlying`")
        keys = {str(key).strip(): key for key in self._given["dividends"]}
        return Words(codes, [keys.get(word, word) for word in words])

    def _read_types(self) -> None:
        given = self._given["type"]
        if (kinds := self._values("type") if given is None else given) is None:
            return
        codes = choices("type", kinds, _TYPES)
        self.held = np.asarray(codes == _HELD)
        # An argument may override the symbols' types, but cannot make shares of options.
        self._check_symbols(codes, np.array(True) if given is None else self.held)
        self._check_strikes()
        self._given = {
            **self._given,
            "type": Words(codes, [*names("OptionType"), "call"]),
        }

    def _check_symbols(self, types: Array, rows: Array) -> None:
        """Some brokers give an option on a share the type "Equity"."""
        for column in self._naming.symbols() if rows.any() else []:
            places, symbols = distinct("type", column.values)
            sides = [side_in(str(symbol)) or "" for symbol in symbols.tolist()]
            stated = np.array([_TYPES.get(side, 0) for side in sides], int).take(places)
            shared_shape({"type": types, str(column.label): stated})
            if (wrong := rows & (stated != 0) & (stated != types)).any():
                what = f"has an option's symbol in row {wrong.argmax()}, but the type is another"
                raise doubt("type", column, what, "correct the type")

    def _check_strikes(self) -> None:
        """One strike for all positions is the options' alone."""
        given = self._given["strike"]
        columns = [one.values for one in named(self._columns, "strike")]
        for values in (
            (columns if given is None else [given]) if self.held.any() else []
        ):
            strikes = np.array(0.0)
            with contextlib.suppress(InvalidArgument):
                strikes = reals("strike", values)
            shared_shape({"type": self.held, "strike": strikes})
            if strikes.ndim and (wrong := self.held & (np.abs(strikes) > 0)).any():
                got = f"a holding with a strike in row {wrong.argmax()}"
                raise invalid("type", got, "call or put, or else a blank strike")

    def _column(self, field: str) -> Column | None:
        """A column named "Symbol" or "Ticker" as often names the underlying."""
        if field == "symbol" and len(columns := named_at_all(self._columns, field)) > 1:
            for column in columns:
                if any(side_in(str(x)) for x in distinct(field, column.values)[1]):
                    self._used.append(column)
                    return column
        return super()._column(field)

    def _values(self, field: str) -> Any:
        values = super()._values(field)
        return self._filled(field, values) if field in _NEVER_BLANK else values

    def _numbers(self, field: str) -> Array | None:
        numbers = super()._numbers(field)
        if numbers is None or field in _OF_HOLDINGS_TOO or not self.held.any():
            return numbers
        shared_shape({"type": self.held, field: numbers})
        return np.where(self.held, np.nan, numbers)

    def _filled(self, field: str, values: Any) -> Any:
        """Gives holdings the first option's cell, which has no effect on their value."""
        if values is None or not self.held.any() or self.held.all():
            return values
        places, cells = distinct(field, values)
        if places.size == 1:
            return values
        shape = shared_shape({"type": self.held, field: places})
        first = np.broadcast_to(places, shape).flat[self.held.argmin()]
        return Words(np.where(self.held, first, places), cells.tolist())
