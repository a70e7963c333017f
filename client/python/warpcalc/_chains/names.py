"""What the labels of a frame's columns say."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays.columns import reals
from .._arrays.frames import Array, array_of
from .._options.inputs import CONTRACT_INPUTS, INPUTS, POSITION_INPUTS, RATIOS, WORDS
from .._rpc.schema import numbers

# The inputs' aliases, and in the same form those of the columns that are no argument but
# from which the reader works one out.
_NAMES = {
    one.name: one.aliases for one in INPUTS + POSITION_INPUTS + CONTRACT_INPUTS
} | {
    "expiry_days": """expirydays | dte tdays daystoexpiry daystoexpiration daystoexp
        daystomaturity maturitydays timetoexpirydays timetomaturitydays | days""",
    "likely_expiry": "tenor exdate",
    "expiry_timestamp": """expirytimestamp | expirationtimestamp expirydatetime
        expirationdatetime expireunix""",
    "bare_date": """date day dt time ts datetime timestamp tradedate tradingdate
        tradingday traddt businessdate bizdt valuedate valdate pricedate closedate eoddate
        reportdate obsdate observationdate quotetime quotereadtime asoftime snapshot
        snapshottime localtimestamp""",
    "symbol": """optionsymbol | contractsymbol occsymbol contract contractname
        instrument instrumentname optionticker | symbol | ticker""",
    "bid": "bid | bidprice bestbid bestbidprice",
    "ask": "ask | askprice offer bestask bestoffer bestaskprice",
    "last": """last | lastprice lastsale ltp lasttradeprice lasttradedprice
        | close settle settlement""",
}
_RANKS = {k: [set(rank.split()) for rank in v.split("|")] for k, v in _NAMES.items()}
_KEYS = {key for ranks in _RANKS.values() for rank in ranks for key in rank}

_PERCENT = {"%", "pct", "percent"}
_SUFFIXES = {"in", "per", "annum", "annual", "annualized", "annualised"}
_SUFFIXES |= {"usd", "eur", "gbp", "chf", "jpy"}
# What pandas and polars append to a label that a file has twice.
_REPEAT = re.compile(r"(\.|_duplicated_)\d+$")


@dataclass(frozen=True, eq=False)
class Column:
    """A frame's column, and what its label says."""

    label: Any
    values: Any
    words: str
    key: str
    in_percent: bool
    # "call" or "put", if the label says so or has such a level above it.
    side: str | None
    banner: str | None


def column_of(label: Any, values: Any) -> Column:
    *levels, name = map(str, label if isinstance(label, tuple) else [label])
    words = words_of(_REPEAT.sub("", name))
    kept = [word for word in words if word not in _PERCENT | _SUFFIXES]
    key, side = "".join(kept), None
    if key in ("call", "calls", "put", "puts"):
        key, side = "contract", side_of(key)
    elif kept and key not in _KEYS:
        for mark, rest in ((kept[0], kept[1:]), (kept[-1], kept[:-1])):
            if side_of(mark) and "".join(rest) in _KEYS:
                key, side = "".join(rest), side_of(mark)
    banner = next(filter(None, map(side_of, levels)), None)
    in_percent = not _PERCENT.isdisjoint(words)
    return Column(label, values, " ".join(words), key, in_percent, side, banner)


def ratios_in(field: str, column: Column) -> tuple[Array, Array]:
    """Its numbers as fractions, and which of them its label or a % put in percent."""
    array = array_of(field, column.values)
    in_percent = np.array(column.in_percent)
    if array.dtype.kind in "OUT":  # text, such as "25.3%"
        cells = [str(cell).strip() for cell in array.ravel().tolist()]
        signs = np.array([x.endswith("%") for x in cells], bool).reshape(array.shape)
        in_percent = in_percent | signs
        array = np.array([x.removesuffix("%") for x in cells], object).reshape(
            array.shape
        )
    numbers = reals(field, array)
    if in_percent.any():
        numbers = np.where(in_percent, numbers / 100, numbers)
    return numbers, in_percent


def without_replaced(columns: list[Column]) -> list[Column]:
    """A caller who adds "strike" to a vendor's "Strike" means it to take that one's place."""
    own = {one.key: one.label for one in columns if one.label in _NAMES}

    def is_replaced(column: Column) -> bool:
        label = _REPEAT.sub("", str(column.label))
        return not column.side and own.get(column.key, label) != label

    return [column for column in columns if not is_replaced(column)]


def named(columns: list[Column], field: str) -> list[Column]:
    """The columns that have the best of a field's names that any has."""
    fit = [column for column in columns if field in RATIOS or not column.in_percent]
    for rank in _RANKS[field]:
        if found := [column for column in fit if column.key in rank]:
            return found
    return []


def named_at_all(columns: list[Column], field: str) -> list[Column]:
    """The columns that have any of a field's names, the best first."""
    return [one for rank in _RANKS[field] for one in columns if one.key in rank]


def plainest(columns: list[Column], field: str) -> list[Column]:
    """Of a field's columns, "rate" beats "rate_pct", and our own result a vendor's."""

    def is_plain(column: Column) -> bool:
        bare = re.sub(r"[\s_.-]", "", str(column.label).lower())
        return bare == field.replace("_", "") or column.label == "implied_volatility"

    return list(filter(is_plain, columns)) or columns


def words_of(name: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+|%", spaced.lower())


def side_of(word: str) -> str | None:
    """What a word says, if it is one for a call or a put."""
    number = WORDS["type"].get(word.strip().lower())
    return next((k for k, v in numbers("OptionType").items() if v == number), None)
