"""Dates, times of day and durations, and the years (Actual/365) from one to another."""

import contextlib
import datetime as dt
import math
import re
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import narwhals.stable.v2 as nw
import numpy as np

from ._columns import is_null, shared_shape
from ._errors import invalid
from ._frames import Array, array_of, series_of
from ._keys import distinct

_YEAR = dt.timedelta(days=365)
_UNITS = {
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 365 * 24 * 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 365 * 24),
    **dict.fromkeys(("d", "day", "days"), 365),
    **dict.fromkeys(("y", "year", "years"), 1),
}
_DURATION = re.compile(rf"(.*?) *({'|'.join(_UNITS)})", re.IGNORECASE)
_DATE_AND_TIME = re.compile(r"(.*?)(?:[ T]+(\d\d?:\d\d.*))?", re.DOTALL)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
# With the month as a number, only a date that starts with its year is unambiguous.
_DATE_FORMS = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
# Other abbreviations, such as CST and IST, mean different things in different countries.
_ZONES = {"UTC": "UTC", "GMT": "UTC", "ET": "America/New_York", "CT": "America/Chicago"}
_ZONES |= {  # these names have the opposite sign
    name: f"Etc/GMT{-hours:+}"
    for name, hours in [
        ("EST", -5),
        ("EDT", -4),
        ("CDT", -5),
        ("CET", 1),
        ("CEST", 2),
        ("HKT", 8),
        ("JST", 9),
    ]
}

# Either `years` from today, or a date on the `wall` clock. That may be `timed`, and then
# may have an `offset` from UTC. What does not apply is NaN or NaT.
_POINT = np.dtype(
    [("years", "f8"), ("wall", "M8[us]"), ("offset", "m8[us]"), ("timed", "?")]
)
_NOTHING = np.array((math.nan, None, None, False), _POINT)


class Times(NamedTuple):
    points: Array
    zone: dt.tzinfo | None = None  # if all have the same

    def take(self, places: Array) -> "Times":
        return Times(self.points.reshape(-1)[places], self.zone)

    def has_dates(self) -> bool:
        return not np.isnat(self.points["wall"]).all()


def read(name: str, values: Any, most_years: float) -> Times:
    """A number up to `most_years` is years, and a larger one must be a date."""
    series = series_of(values)
    if series is not None and getattr(series.dtype, "time_zone", None):
        return _of_zoned(name, series)
    array = array_of(name, values)
    data, missing = np.asarray(array), np.ma.getmaskarray(array)
    points = np.full(array.shape, _NOTHING)
    if array.dtype.kind == "M":
        points["wall"] = data
        points[missing] = _NOTHING
        # pandas has dates only as midnights.
        points["timed"] = (points["wall"] > points["wall"].astype("M8[D]")).any()
    elif array.dtype.kind == "m":
        points["years"] = data.astype("m8[us]") / np.timedelta64(_YEAR)
    elif array.dtype.kind in "fiu" and not (data > most_years).any():
        points["years"] = data
    else:
        places, items = distinct(name, array if series is None else values)
        return _of_items([_parse(name, x, most_years) for x in items.tolist()]).take(
            places
        )
    points[missing] = _NOTHING
    return Times(points)


def _of_zoned(name: str, series: "nw.Series[Any]") -> Times:
    def wall(zoned: "nw.Series[Any]") -> Array:
        naive = zoned.dt.replace_time_zone(None).to_native()
        return read(name, naive, 0).points["wall"]

    points = np.full(len(series), _NOTHING)
    points["wall"] = wall(series)
    points["offset"] = points["wall"] - wall(series.dt.convert_time_zone("UTC"))
    points["timed"] = True
    first = series.drop_nulls().head(1).to_list()
    return Times(points, first[0].tzinfo if first else None)


def _of_items(items: list[dt.date | float]) -> Times:
    def point(item: dt.date | float) -> tuple[Any, ...]:
        if isinstance(item, dt.datetime):
            return math.nan, item.replace(tzinfo=None), item.utcoffset(), True
        if isinstance(item, dt.date):
            return math.nan, item, None, False
        return item, None, None, False

    zones = [item.tzinfo for item in items if isinstance(item, dt.datetime)]
    shared = zones and zones.count(zones[0]) == len(zones)
    return Times(
        np.array(list(map(point, items)), _POINT), zones[0] if shared else None
    )


def _parse(name: str, item: Any, most_years: float) -> dt.date | float:
    """A date, a datetime, or years."""
    if isinstance(item, np.datetime64 | np.timedelta64):
        item = item.astype(f"{item.dtype.kind}8[us]").item()
    if is_null(item):
        return math.nan
    if isinstance(item, dt.datetime) and not item.tzinfo and item.time() == dt.time():
        return item.date()
    if isinstance(item, dt.date):
        return item
    if isinstance(item, dt.timedelta):
        return item / _YEAR
    try:
        if _is_number(item):
            return _of_number(float(item), most_years)
        if isinstance(item, str):
            return _of_text(item.strip())
    except ValueError:
        pass
    expected = 'a date or time such as "2027-03-19 16:00", or epoch seconds'
    if most_years > 0:
        expected += (
            f', a duration such as "30d" or "6.5h", or up to {most_years:g} years'
        )
    raise invalid(name, f"{item!r:.40}", expected)


def _is_number(item: Any) -> bool:
    try:
        float(item)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _of_number(number: float, most_years: float) -> dt.date | float:
    if number <= most_years or not math.isfinite(number):
        return number
    for per_second in (1, 1000):
        if 3e8 <= number / per_second < 1e10:
            return dt.datetime.fromtimestamp(number / per_second, dt.UTC)
    return dt.date.fromisoformat(str(number).removesuffix(".0"))


def _of_text(text: str) -> dt.date | float:
    if (duration := _DURATION.fullmatch(text)) and _is_number(duration[1]):
        return float(duration[1]) / _UNITS[duration[2].lower()]
    date, time = _DATE_AND_TIME.fullmatch(text).groups()  # type: ignore[union-attr]
    day = parse_date(date)
    return day if time is None else dt.datetime.combine(day, _parse_time(time))


def parse_date(text: str) -> dt.date:
    """Raises ValueError unless the text is a date that can be read in only one way."""
    with contextlib.suppress(ValueError):
        return dt.date.fromisoformat(text)
    words = " ".join(re.findall(r"\d+|[^\W\d]+", _WEEKDAY.sub("", text)))
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            return dt.datetime.strptime(words, form).date()  # noqa: DTZ007
    raise ValueError(text)


def _parse_time(text: str) -> dt.time:
    """As in "16:00", "4:00 PM ET", "16:00-05:00" or "16:00 America/New_York"."""
    *words, last = text.split() or [""]
    if "/" in last or last in _ZONES:
        try:
            return _parse_time(" ".join(words)).replace(
                tzinfo=ZoneInfo(_ZONES.get(last, last))
            )
        except (KeyError, OSError):
            raise ValueError(text) from None
    text = "".join(text.split()).upper()
    if text.endswith("M"):
        form = "%I:%M:%S%p" if text.count(":") > 1 else "%I:%M%p"
        return dt.datetime.strptime(text, form).time()  # noqa: DTZ007
    return dt.time.fromisoformat("0" + text if text[1:2] == ":" else text)


class Clock:
    """The time of the valuation, for all rows or for each."""

    def __init__(self, as_of: Any, expiry_time: dt.time | str | None) -> None:
        """`as_of` may be a function, which is called only if there are dates."""
        self._as_of = as_of
        if isinstance(expiry_time, str):
            with contextlib.suppress(ValueError):
                expiry_time = _parse_time(expiry_time)
        if not isinstance(expiry_time, dt.time | None):
            raise invalid(
                "expiry_time", f"{expiry_time!r:.40}", 'a time such as "16:00"'
            )
        self._expiry_time = expiry_time

    def years_to_expiry(self, expiry: Times) -> Array:
        if not expiry.has_dates():
            return expiry.points["years"]
        end, time = expiry.points, self._expiry_time
        if time is not None:
            at_midnight = end["wall"] == end["wall"].astype("M8[D]")
            end = np.where(at_midnight, _at(end, time, time.tzinfo), end)
        return _years("expiry", self.start.points, end, ", or `expiry_time`")

    @cached_property
    def start(self) -> Times:
        given = self._as_of() if callable(self._as_of) else self._as_of
        if given is None:
            raise invalid("as_of", "nothing", "the date from which other dates count")
        start = read("as_of", given, 0)
        if not np.isnan(start.points["years"]).all():
            raise invalid("as_of", "a duration", "a date, or a date and a time")
        return start


def years_to_ex_dates(start: Times, ex_dates: Array) -> Array:
    """A stock opens ex-dividend, so a date alone means the start of that day."""
    midnights = _at(ex_dates, dt.time(), start.zone)
    if start.zone is None:
        midnights["offset"] = start.points["offset"]
    bare = ~ex_dates["timed"] & start.points["timed"]
    return _years("dividends", start.points, np.where(bare, midnights, ex_dates), "")


def _at(dates: Array, time: dt.time, zone: dt.tzinfo | None) -> Array:
    """The dates at a time of day."""
    seconds = 3600 * time.hour + 60 * time.minute + time.second
    points = dates.copy()
    points["wall"] += np.timedelta64(seconds, "s")
    points["timed"] = True
    if zone is not None:
        places, walls = distinct("expiry", points["wall"])
        offsets = [wall and zone.utcoffset(wall) for wall in walls.tolist()]
        points["offset"] = np.array(offsets, "m8[us]")[places]
    return points


def _years(name: str, start: Array, end: Array, remedy: str) -> Array:
    """Exact where both have a time of day, and otherwise in whole days."""
    shared_shape({"as_of": start, name: end})
    days = end["wall"].astype("M8[D]") - start["wall"].astype("M8[D]")
    both = start["timed"] & end["timed"] & ~np.isnat(days)
    if (both & (np.isnat(start["offset"]) != np.isnat(end["offset"]))).any():
        got = "a time zone on only one of it and `as_of`"
        raise invalid(name, got, "one on both or on neither")
    if ((start["timed"] != end["timed"]) & (days == np.timedelta64(0, "us"))).any():
        got = "the day of `as_of`, with a time of day on only one of the two"
        raise invalid(name, got, f"a time on both{remedy}")
    shift = end["offset"] - start["offset"]
    exact = (
        end["wall"]
        - start["wall"]
        - np.where(np.isnat(shift), np.timedelta64(0, "us"), shift)
    )
    years = np.where(both, exact, days) / np.timedelta64(_YEAR)
    return np.where(np.isnat(end["wall"]), end["years"], years)
