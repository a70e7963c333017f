"""Columns of dates, times and durations, and the years (Actual/365) between them."""

import contextlib
import datetime as dt
import math
from functools import cached_property
from typing import Any, NamedTuple, get_args

import narwhals.stable.v2 as nw
import numpy as np

from .._arrays.columns import shared_shape
from .._arrays.frames import Array, array_of, series_of
from .._arrays.keys import distinct
from .._errors import invalid
from .dates import YEAR, DateOrder, parse_all, parse_time

# Either `years` from today, or a date on the `wall` clock. That may be `timed`, and then
# may have an `offset` from UTC. What does not apply is NaN or NaT.
_POINT = np.dtype(
    [("years", "f8"), ("wall", "M8[us]"), ("offset", "m8[us]"), ("timed", "?")]
)
_NOTHING = np.array((math.nan, None, None, False), _POINT)
_NO_TIME = np.timedelta64(0, "us")
_MOST_DAYS = 100_000  # too many for the server, but not for a date


class Times(NamedTuple):
    points: Array
    zone: dt.tzinfo | None = None  # if all have the same

    def take(self, places: Array) -> "Times":
        return Times(self.points.reshape(-1)[places], self.zone)

    def has_dates(self) -> bool:
        return not np.isnat(self.points["wall"]).all()


def read(
    name: str, values: Any, most_years: float, order: DateOrder | None = None
) -> Times:
    """A number up to `most_years` is years, and a larger one must be a date."""
    if isinstance(values, Times):
        return values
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
        points["years"] = data.astype("m8[us]") / np.timedelta64(YEAR)
    elif array.dtype.kind in "fiu" and not (data > most_years).any():
        points["years"] = data
    else:
        places, items = distinct(name, array if series is None else values)
        parsed = parse_all(name, items.tolist(), most_years, order)
        return _of_items(parsed).take(places)
    points[missing] = _NOTHING
    return Times(points)


def days_after(start: Times, days: Array) -> Times:
    """Whole days as dates, and any others as durations."""
    walls, days = np.broadcast_arrays(start.points["wall"], days)
    whole = (days >= 0) & (days <= _MOST_DAYS) & (days == np.floor(days))
    points = np.full(days.shape, _NOTHING)
    points["years"][~whole] = days[~whole] / 365
    points["wall"][whole] = walls[whole].astype("M8[D]") + days[whole].astype("m8[D]")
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
    zone = zones[0] if zones and zones.count(zones[0]) == len(zones) else None
    return Times(np.array(list(map(point, items)), _POINT), zone)


class Clock:
    """The time of the valuation, for all rows or for each."""

    def __init__(
        self, as_of: Any, expiry_time: dt.time | str | None, order: DateOrder | None
    ) -> None:
        """`as_of` may be a function, which is called only if there are dates."""
        self._as_of = as_of
        if isinstance(expiry_time, str):
            with contextlib.suppress(ValueError):
                expiry_time = parse_time(expiry_time)
        if not isinstance(expiry_time, dt.time | None):
            got = f"{expiry_time!r:.40}"
            raise invalid("expiry_time", got, 'a time such as "16:00"')
        self._expiry_time = expiry_time
        if order not in (None, *get_args(DateOrder)):
            raise invalid("date_order", f"{order!r:.40}", "dmy, mdy, ymd or serial")
        self.order = order

    def years_to_expiry(self, expiry: Times) -> Array:
        if not expiry.has_dates():
            return expiry.points["years"]
        return self.years_as_to_expiry("expiry", self.start, expiry.points)

    def years_as_to_expiry(self, name: str, start: Times, end: Array) -> Array:
        """A date that has no time of day takes that of the expiries."""
        time = self._expiry_time
        if time is not None:
            at_midnight = end["wall"] == end["wall"].astype("M8[D]")
            end = np.where(at_midnight, _at(end, time, time.tzinfo), end)
        return _years(name, start.points, end)

    @cached_property
    def start(self) -> Times:
        given = self._as_of() if callable(self._as_of) else self._as_of
        if given is None:
            raise invalid("as_of", "nothing", "the date from which other dates count")
        start = read("as_of", given, 0, self.order)
        if not np.isnan(start.points["years"]).all():
            raise invalid("as_of", "a duration", "a date, or a date and a time")
        return start


def years_to_ex_dates(start: Times, ex_dates: Array) -> Array:
    """A stock opens ex-dividend, so a date alone means the start of that day."""
    midnights = _at(ex_dates, dt.time(), start.zone)
    if start.zone is None:
        midnights["offset"] = start.points["offset"]
    bare = ~ex_dates["timed"] & start.points["timed"]
    return _years("dividends", start.points, np.where(bare, midnights, ex_dates))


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


def _years(name: str, start: Array, end: Array) -> Array:
    """Exact where both have a time of day, and otherwise in whole days."""
    shared_shape({"as_of": start, name: end})
    days = end["wall"].astype("M8[D]") - start["wall"].astype("M8[D]")
    both = start["timed"] & end["timed"] & ~np.isnat(days)
    if (both & (np.isnat(start["offset"]) != np.isnat(end["offset"]))).any():
        got = "a time zone on only one of it and `as_of`"
        raise invalid(name, got, "one on both or on neither")
    if ((days == _NO_TIME) & start["timed"] & ~end["timed"]).any():
        got = "the day of `as_of`, with no time of day"
        raise invalid(name, got, 'one of its own, or one such as expiry_time="16:00"')
    if ((days == _NO_TIME) & ~start["timed"] & end["timed"]).any():
        got = "a time of day on the day of `as_of`"
        raise invalid(name, got, 'a time in `as_of` too, as in "2027-01-15 10:00"')
    shift = end["offset"] - start["offset"]
    exact = end["wall"] - start["wall"] - np.where(np.isnat(shift), _NO_TIME, shift)
    years = np.where(both, exact, days) / np.timedelta64(YEAR)
    return np.where(np.isnat(end["wall"]), end["years"], years)
