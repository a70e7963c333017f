"""One date, time of day or duration, from text, a number or Python's own types."""

import contextlib
import datetime as dt
import math
import re
from functools import lru_cache
from typing import Any, Literal, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np

from .._arrays.columns import is_null
from .._errors import InvalidArgument, invalid

YEAR = dt.timedelta(days=365)
_UNITS = {
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 365 * 24 * 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 365 * 24),
    **dict.fromkeys(("d", "day", "days"), 365),
    **dict.fromkeys(("y", "year", "years"), 1),
}
_DURATION = re.compile(rf"(.*?) *({'|'.join(_UNITS)})", re.IGNORECASE)
_DATE_AND_TIME = re.compile(r"(.*?)(?:[ T]+(\d\d?:\d\d.*))?", re.DOTALL)
_TOKEN = re.compile(r"[0-9]+|[a-z]+|[^-/.,'\u2019\s]")
_FILLER = re.compile(
    r"st|nd|rd|th|(mon|tues?|wed|thu|thurs|fri|sat|sun|wednes|satur)(day)?"
)
_MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
_NUMERIC_DATE = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_EARLIEST_LIKELY = dt.date(2020, 1, 1)
_SERIALS = range(10_000, 100_000)  # a spreadsheet's dates, from 1927 on
_SERIAL_ZERO = dt.datetime(1899, 12, 30)  # noqa: DTZ001
# Other abbreviations, such as CST and IST, mean different things in different countries.
_ZONES = {"UTC": "UTC", "GMT": "UTC", "ET": "America/New_York", "CT": "America/Chicago"}
_OFFSETS = {"EST": -5, "EDT": -4, "CDT": -5, "CET": 1, "CEST": 2, "HKT": 8, "JST": 9}
# The names under Etc have the opposite sign.
_ZONES |= {name: f"Etc/GMT{-hours:+}" for name, hours in _OFFSETS.items()}

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd", "serial"]
Orders: TypeAlias = tuple[str, ...]


def parse_all(
    name: str, items: list[Any], most_years: float, order: DateOrder | None
) -> list[dt.date | float]:
    """A date, a datetime or years for each item of a column."""
    items = list(map(_plain, items))
    moments = [item for item in items if isinstance(item, dt.datetime)]
    if not any(one.tzinfo or one.time() != dt.time() for one in moments):
        # pandas and databases have dates only as midnights.
        items = [x.date() if isinstance(x, dt.datetime) else x for x in items]
    shown = _orders_shown([item for item in items if isinstance(item, str)])
    return [_parse(name, item, most_years, order, shown) for item in items]


def _plain(item: Any) -> Any:
    if isinstance(item, np.datetime64 | np.timedelta64):
        item = item.astype(f"{item.dtype.kind}8[us]").item()
    return math.nan if is_null(item) else item


def _orders_shown(texts: list[str]) -> Orders:
    """Those that fit a whole column, so that "03/19/2027" settles "03/04/2027"."""
    matches = list(filter(None, map(_NUMERIC_DATE.match, texts)))
    months = {"dmy": 2, "mdy": 1}
    return tuple(k for k, v in months.items() if all(int(m[v]) <= 12 for m in matches))


def _parse(
    name: str,
    item: Any,
    most_years: float,
    order: DateOrder | None,
    shown: Orders,
) -> dt.date | float:
    if isinstance(item, dt.date):
        return item
    if isinstance(item, dt.timedelta):
        return item / YEAR
    with contextlib.suppress(ValueError):
        if _is_number(item):
            return _of_number(float(item), most_years, order)
        if isinstance(item, str):
            return _of_text(item.strip(), order, shown)
    raise _unreadable(name, item, most_years)


def _unreadable(name: str, item: Any, most_years: float) -> InvalidArgument:
    got = f"{item!r:.40}"
    expected = 'a date or time such as "2027-03-19 16:00"'
    if _is_number(item) and int(float(item)) in _SERIALS:
        got += ", which may be a spreadsheet's date"
        expected += ', or else date_order="serial"'
    elif isinstance(item, str) and _NUMERIC_DATE.match(item):
        got += ", whose order of day, month and year is unclear"
        expected += ', or else a `date_order` of "dmy", "mdy" or "ymd"'
    elif most_years > 0:
        expected += f', a duration such as "30d" or "6.5h", or up to {most_years} years'
    return invalid(name, got, expected)


def _is_number(item: Any) -> bool:
    try:
        float(item)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _of_number(
    number: float, most_years: float, order: DateOrder | None
) -> dt.date | float:
    if number <= most_years or not math.isfinite(number):
        return number
    if order == "serial" and int(number) in _SERIALS:
        moment = _SERIAL_ZERO + dt.timedelta(seconds=round(number * 86_400))
        return moment.date() if number.is_integer() else moment
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / per_second < 1e10:
            return dt.datetime.fromtimestamp(number / per_second, dt.UTC)
    return dt.date.fromisoformat(str(number).removesuffix(".0"))


def _of_text(text: str, order: DateOrder | None, shown: Orders) -> dt.date | float:
    if (duration := _DURATION.fullmatch(text)) and _is_number(duration[1]):
        return float(duration[1]) / _UNITS[duration[2].lower()]
    date, time = _DATE_AND_TIME.fullmatch(text).groups()  # type: ignore[union-attr]
    day = parse_date(date, order, shown)
    return day if time is None else dt.datetime.combine(day, parse_time(time))


@lru_cache(1024)  # a chain has many symbols and times for each date
def parse_date(
    text: str, order: DateOrder | None = None, shown: Orders = ("dmy", "mdy")
) -> dt.date:
    """Raises ValueError unless it is one date, in the order given or else in all `shown`."""
    tokens = [x for x in _TOKEN.findall(text.lower()) if not _FILLER.fullmatch(x)]
    if len(tokens) == 1 and len(text) == len("20270319"):
        tokens = [text[:4], text[4:6], text[6:]]
    a, b, c = tokens
    readings = {"ymd": _day(a, b, c), "dmy": _day(c, b, a), "mdy": _day(c, a, b)}
    if len(a) == 4 and a.isdigit():
        orders = ["ymd"]
    elif a.isalpha():
        orders = ["mdy"]
    elif b.isalpha():
        orders = ["ymd" if order == "ymd" and len(c) < 4 else "dmy"]
    elif order is not None:
        orders = [order]
    else:
        orders = list(shown)
        if (readings["ymd"] or dt.date.min) >= _EARLIEST_LIKELY and shown:
            orders.append("ymd")
    (day,) = set(filter(None, map(readings.get, orders)))
    return day


def _day(year: str, month: str, day: str) -> dt.date | None:
    """A year of two digits is in this century."""
    named = [i for i, name in enumerate(_MONTHS, 1) if name.startswith(month)]
    with contextlib.suppress(ValueError):
        if len(year) in (2, 4) and len(day) <= 2:
            number = int(month) if len(month) <= 2 else sum(named)
            return dt.date(int(year) + 2000 * (len(year) == 2), number, int(day))
    return None


def parse_time(text: str) -> dt.time:
    """As in "16:00", "4:00 PM ET", "16:00-05:00" or "16:00 America/New_York"."""
    *words, last = text.split() or [""]
    if "/" in last or last in _ZONES:
        try:
            zone = ZoneInfo(_ZONES.get(last, last))
        except (KeyError, OSError):
            raise ValueError(text) from None
        return parse_time(" ".join(words)).replace(tzinfo=zone)
    text = re.sub("(UTC|GMT)(?=[+-])", "", "".join(text.split()).upper())
    text = re.sub(r"(?<=[+-])(?=\d(:|$))", "0", text)  # as in "UTC-5"
    if text.endswith("M"):
        form = "%I:%M:%S%p" if text.count(":") > 1 else "%I:%M%p"
        return dt.datetime.strptime(text, form).time()  # noqa: DTZ007
    return dt.time.fromisoformat("0" + text if text[1:2] == ":" else text)
