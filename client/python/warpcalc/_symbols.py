"""The contracts that option symbols name."""

import contextlib
import re
from typing import Any

import numpy as np

from ._dates import parse_date
from ._errors import invalid
from ._frames import Array
from ._keys import distinct

# Each form, and what its strike is to be divided by.
_FORMS = {
    re.compile(r".+?(?P<expiry>\d{6})(?P<type>[CP])(?P<strike>\d{8})"): 1000,
    re.compile(r".+-(?P<expiry>\w+)-(?P<strike>\d+(\.\d+)?)-(?P<type>[CP])(-\w+)?"): 1,
}
_CONTRACT = np.dtype([("type", "U1"), ("expiry", "M8[D]"), ("strike", "f8")])
FIELDS = ("type", "expiry", "strike")


def contracts(field: str, symbols: Any) -> Array:
    """The `FIELDS` of each symbol. An error is put down to the field that needs them."""
    places, texts = distinct(field, symbols)
    return np.array([_contract(field, text) for text in texts], _CONTRACT)[places]


def _contract(field: str, symbol: Any) -> tuple[Any, ...]:
    for form, scale in _FORMS.items():
        if match := form.fullmatch(str(symbol).strip().upper()):
            date = "20" * match["expiry"].isdigit() + match["expiry"]
            with contextlib.suppress(ValueError):
                return match["type"], parse_date(date), float(match["strike"]) / scale
    expected = "an argument, a column, or a symbol such as ACME270219C00100000"
    raise invalid(field, f"only the symbol {symbol!r:.40}", expected)
