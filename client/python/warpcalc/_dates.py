"""One date, time of day or duration, from text, a number or Python's own types."""

import contextlib
import datetime as dt
import math
import re
from functools import lru_cache
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np

from ._columns import is_null
from ._errors import InvalidArgument, invalid

YEAR = dt.timedelta(days=365)
_UNITS = {
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 365 * 24 * 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 365 * 24),
    **dict.fromkeys(("d", "day", "days"), 365),
    **dict.fromkeys(("y", "year", "years"), 1),
}
_DURATION = re.compile(rf"(.*?) *({'|'.join(_UNITS)})", re.IGNORECASE)
_DATE_AND_TIME = re.compile(r"(.*?)(?:[ T]+(\d\d?:\d\d.*))?", re.DOTALL)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_NUMERIC_DATE = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_PLAIN_FORMS = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
# "19/03/27" is not among these, since it may have the year first.
_DAY_FIRST = ("%d %m %Y", *_PLAIN_FORMS)
_MONTH_FIRST = ("%m %d %Y", "%m %d %y", *_PLAIN_FORMS)
_SERIALS = range(20_000, 100_000)  # a spreadsheet's dates, from 1954 on
# Other abbreviations, such as CST and IST, mean different things in different countries.
_ZONES = {"UTC": "UTC", "GMT": "UTC", "ET": "America/New_York", "CT": "America/Chicago"}
_OFFSETS = {"EST": -5, "EDT": -4, "CDT": -5, "CET": 1, "CEST": 2, "HKT": 8, "JST": 9}
# The names under Etc have the opposite sign.
_ZONES |= {name: f"Etc/GMT{-hours:+}" for name, hours in _OFFSETS.items()}

Forms: TypeAlias = tuple[str, ...]


def parse_all(name: str, items: list[Any], most_years: float) -> list[dt.date | float]:
    """A date, a datetime or years for each item of a column."""
    items = list(map(_plain, items))
    moments = [item for item in items if isinstance(item, dt.datetime)]
    if not any(one.tzinfo or one.time() != dt.time() for one in moments):
        # pandas and databases have dates only as midnights.
        items = [x.date() if isinstance(x, dt.datetime) else x for x in items]
    forms = _forms_of([item for item in items if isinstance(item, str)])
    return [_parse(name, item, most_years, forms) for item in items]


def _plain(item: Any) -> Any:
    if isinstance(item, np.datetime64 | np.timedelta64):
        item = item.astype(f"{item.dtype.kind}8[us]").item()
    return math.nan if is_null(item) else item


def _forms_of(texts: list[str]) -> Forms:
    """A date such as "03/04/2027" is read only if others show whether the day is first."""
    matches = list(filter(None, map(_NUMERIC_DATE.match, texts)))
    day_first = any(int(match[1]) > 12 for match in matches)
    month_first = any(int(match[2]) > 12 for match in matches)
    if day_first == month_first:
        return _PLAIN_FORMS
    return _DAY_FIRST if day_first else _MONTH_FIRST


def _parse(name: str, item: Any, most_years: float, forms: Forms) -> dt.date | float:
    if isinstance(item, dt.date):
        return item
    if isinstance(item, dt.timedelta):
        return item / YEAR
    with contextlib.suppress(ValueError):
        if _is_number(item):
            return _of_number(float(item), most_years)
        if isinstance(item, str):
            return _of_text(item.strip(), forms)
    raise _unreadable(name, item, most_years)


def _unreadable(name: str, item: Any, most_years: float) -> InvalidArgument:
    got = f"{item!r:.40}"
    expected = 'a date or time such as "2027-03-19 16:00"'
    if _is_number(item) and int(float(item)) in _SERIALS:
        got += ", which may be a spreadsheet's date"
        expected = (
            'a date, as from pandas.to_datetime(x, unit="D", origin="1899-12-30")'
        )
    elif isinstance(item, str) and _NUMERIC_DATE.match(item):
        got += ", whose order of day, month and year is unclear"
    elif most_years > 0:
        expected += f', a duration such as "30d" or "6.5h", or up to {most_years} years'
    return invalid(name, got, expected)


def _is_number(item: Any) -> bool:
    try:
        float(item)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _of_number(number: float, most_years: float) -> dt.date | float:
    if number <= most_years or not math.isfinite(number):
        return number
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / per_second < 1e10:
            return dt.datetime.fromtimestamp(number / per_second, dt.UTC)
    return dt.date.fromisoformat(str(number).removesuffix(".0"))


def _of_text(text: str, forms: Forms) -> dt.date | float:
    if (duration := _DURATION.fullmatch(text)) and _is_number(duration[1]):
        return float(duration[1]) / _UNITS[duration[2].lower()]
    date, time = _DATE_AND_TIME.fullmatch(text).groups()  # type: ignore[union-attr]
    day = parse_date(date, forms)
    return day if time is None else dt.datetime.combine(day, parse_time(time))


@lru_cache(1024)  # a chain has many symbols and times for each date
def parse_date(text: str, forms: Forms = _PLAIN_FORMS) -> dt.date:
    """Raises ValueError unless the text is in one of the forms."""
    with contextlib.suppress(ValueError):
        return dt.date.fromisoformat(text)
    words = " ".join(re.findall(r"\d+|[^\W\d]+", _WEEKDAY.sub("", text)))
    for form in forms:
        with contextlib.suppress(ValueError):
            return dt.datetime.strptime(words, form).date()  # noqa: DTZ007
    raise ValueError(text)


def parse_time(text: str) -> dt.time:
    """As in "16:00", "4:00 PM ET", "16:00-05:00" or "16:00 America/New_York"."""
    *words, last = text.split() or [""]
    if "/" in last or last in _ZONES:
        try:
            zone = ZoneInfo(_ZONES.get(last, last))
        except (KeyError, OSError):
            raise ValueError(text) from None
        return parse_time(" ".join(words)).replace(tzinfo=zone)
    text = "".join(text.split()).upper()
    if text.endswith("M"):
        form = "%I:%M:%S%p" if text.count(":") > 1 else "%I:%M%p"
        return dt.datetime.strptime(text, form).time()  # noqa: DTZ007
    return dt.time.fromisoformat("0" + text if text[1:2] == ":" else text)
