"""Finds in a frame what positions have besides their options, and plain holdings."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays.columns import reals, shared_shape
from .._arrays.frames import Array, array_of
from .._arrays.keys import choices, distinct
from .._arrays.kinds import Words
from .._chains.doubts import doubt
from .._chains.names import Column, named
from .._chains.reader import Reader
from .._chains.symbols import root_of
from .._errors import InvalidArgument, invalid
from .._options.inputs import INPUTS, WORDS
from .._rpc.schema import names
from .labels import listed, merged, texts_of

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

_DIRECTIONS = {"side", "direction", "longshort", "buysell", "ls", "bs", "action"}
_DIRECTIONS |= {"position", "pos"}
_SHORT = {"short", "sell", "sold", "sld", "s", "written"}
_LONG = {"long", "buy", "bought", "bot", "b", "l"}


class PositionReader(Reader):
    """Reads one position from each row."""

    def __init__(self, columns: list[Column], given: Mapping[str, Any]) -> None:
        self._labels = [column.label for column in columns]
        self._directions = list(filter(_is_direction, columns))
        self._naming = [x for x in named(columns, "underlying") if not _is_spot(x)]
        # These would otherwise be taken for the type, the quantity or the spot.
        others = [x for x in columns if x not in self._directions + self._naming]
        super().__init__(others, given, [])
        self.held = np.array(False)  # which rows are plain holdings
        self._read_types()

    def passes_over(self, labels: list[str]) -> None:
        """These columns have another use, and so raise no doubt."""
        self._used += [one for one in self._columns if str(one.label) in labels]

    def arguments(self) -> dict[str, Any]:
        given = dict(self._given)
        by_key = isinstance(given["dividends"], Mapping)
        if by_key and given["schedule"] is None and not self._has("schedule"):
            given["schedule"] = self._underlyings_for("schedule")
        if self.held.any() and self.held.all():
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
        for column in self._directions:
            places, words = texts_of("quantity", column.values)
            short = np.array([word.lower() in _SHORT for word in words])[places]
            shared_shape({str(column.label): short, "quantity": found})
            if (short & (found > 0)).any():
                what = "marks positions as short whose quantities are positive"
                remedy = f"make those negative, or pass ignore=[{column.label!r}]"
                raise doubt("quantity", column, what, remedy)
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
        given = self._given["underlying"]
        if given is None and len(self._naming) > 1:
            labels = " and ".join(repr(column.label) for column in self._naming)
            expected = "one; `ignore` the others"
            raise invalid("underlying", f"the columns {labels}", expected)
        if given is None:
            given = self._naming[0].values if self._naming else ""
        found, from_symbols = texts_of("underlying", given), False
        # A plain ticker is surer than a root, so the vaguest label comes first.
        for key in ("ticker", "symbol", None):
            keyed = [one for one in self._columns if one.key == key]
            columns = keyed if key else named(self._columns, "symbol")
            if columns and "" in found.words:
                codes, symbols = texts_of("underlying", columns[0].values)
                shared_shape({"underlying": found.codes, "symbol": codes})
                blank = found.codes == found.words.index("")
                codes = np.where(blank, codes + len(found.words), found.codes)
                roots = merged(codes, [*found.words, *map(root_of, symbols)])
                found, from_symbols = texts_of("underlying", roots), True
        return found, from_symbols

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
        self._given = {
            **self._given,
            "type": Words(codes, [*names("OptionType"), "call"]),
        }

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


def _is_direction(column: Column) -> bool:
    """Whether it says which positions are long and which are short."""
    if column.key not in _DIRECTIONS:
        return False
    if array_of("quantity", column.values).dtype.kind in "fiu":
        return False
    words = {word.lower() for word in texts_of("quantity", column.values).words}
    return not words.isdisjoint(_SHORT | _LONG)


def _is_spot(column: Column) -> bool:
    """Some chains have the spot under "Underlying". A whole number there is a name."""
    if column.label == "underlying":
        return False
    try:
        numbers = reals("spot", distinct("spot", column.values)[1])
    except InvalidArgument:
        return False
    return bool((numbers % 1 > 0).any())
