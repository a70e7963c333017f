"""The years (Actual/365) from the valuation to expiries and ex-dates."""

import contextlib
import datetime as dt
from functools import cached_property
from typing import Any, get_args

import numpy as np

from .._arrays.columns import shared_shape
from .._arrays.frames import Array
from .._arrays.keys import distinct
from .._errors import invalid
from .dates import YEAR, DateOrder, parse_time
from .times import Times, read

_NO_TIME = np.timedelta64(0, "us")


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
        end, time = expiry.points, self._expiry_time
        if time is not None:
            at_midnight = end["wall"] == end["wall"].astype("M8[D]")
            end = np.where(at_midnight, _at(end, time, time.tzinfo), end)
        return _years("expiry", self.start.points, end)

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
