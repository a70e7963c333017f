"""The contracts that option symbols name."""

import contextlib
import re
from typing import Any

import numpy as np

from .._arrays.frames import Array
from .._arrays.keys import distinct
from .._errors import invalid
from .._options.dates import parse_date
from .names import side_of

_OCC = re.compile(r"(?P<root>.+)(?P<expiry>\d{6})(?P<type>[CP])(?P<strike>\d{8})")
_DASHED = re.compile(
    r"(?P<root>.+)-(?P<expiry>\w+)-(?P<strike>\d+(\.\d+)?)-(?P<type>[CP])(-\w+)?"
)
_CONTRACT = np.dtype([("type", "U1"), ("expiry", "M8[D]"), ("strike", "f8")])
TERMS = ("type", "expiry", "strike")


def contracts(field: str, symbols: Any) -> Array:
    """The `TERMS` of each symbol. An error is put down to the field that needs them."""
    places, texts = distinct(field, symbols)
    return np.array([_contract(field, text) for text in texts], _CONTRACT)[places]


def side_in(symbol: str) -> str | None:
    """Whether the text has the form of a call's symbol or a put's, if of either."""
    match = _match(symbol)
    return None if match is None else side_of(match["type"])


def root_of(symbol: str) -> str:
    """The underlying that an option's symbol names, or "" for any other text."""
    if (match := _match(symbol)) is None:
        return ""
    root = symbol.strip()[: match.end("root")]
    # A vendor's mark may come before the name, or a currency after it.
    name = re.sub(r"^(O:|[.-])", "", root) if match.re is _OCC else root.split("-")[0]
    return name.strip()


def _match(symbol: str) -> re.Match[str] | None:
    text = symbol.strip().upper()
    return _OCC.fullmatch(text) or _DASHED.fullmatch(text)


def _contract(field: str, symbol: Any) -> tuple[Any, ...]:
    if match := _match(str(symbol)):
        date = "20" * match["expiry"].isdigit() + match["expiry"]
        strike = float(match["strike"]) / (1000 if match.re is _OCC else 1)
        with contextlib.suppress(ValueError):
            return match["type"], parse_date(date), strike
    expected = "an argument, a column, or a symbol such as ACME270219C00100000"
    raise invalid(field, f"only the symbol {symbol!r:.40}", expected)
