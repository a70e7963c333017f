"""Columns of dates, times and durations, whatever their type, in one form."""

import datetime as dt
import math
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from .._arrays.frames import Array, array_of, series_of
from .._arrays.keys import distinct
from .dates import YEAR, DateOrder, parse_all

# Either `years` from today, or a date on the `wall` clock. That may be `timed`, and then
# may have an `offset` from UTC. What does not apply is NaN or NaT.
_POINT = np.dtype(
    [("years", "f8"), ("wall", "M8[us]"), ("offset", "m8[us]"), ("timed", "?")]
)
_NOTHING = np.array((math.nan, None, None, False), _POINT)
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
