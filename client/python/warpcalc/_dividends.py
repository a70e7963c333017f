"""Schedules of cash dividends, and which one each row has."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._columns import Array, Shape, column, distinct, is_pandas, reals
from ._errors import invalid

_MOST_IN_A_CHUNK = 32_768  # of 16 bytes each


class Dividends:
    def __init__(self, dividends: Any, keys: Any) -> None:
        # Each row's place among the schedules.
        self.places: Array = np.zeros((), np.intp)
        if isinstance(dividends, Mapping):
            if keys is None:
                raise invalid("schedule", "nothing", "each row's key in `dividends`")
            self.places, used = distinct(keys)
            if missing := [key for key in used if key not in dividends]:
                raise invalid("schedule", repr(missing[0]), "a key of `dividends`")
            given = [dividends[key] for key in used]
        elif keys is not None:
            raise invalid("dividends", "no mapping", "one from `schedule`'s keys")
        elif _is_text(dividends):
            try:
                self.places, given = distinct(dividends)
            except TypeError:
                raise invalid("dividends", "a column of lists", "text") from None
        else:
            given = [dividends]
        self._schedules = [_pairs_of(schedule) for schedule in given]

    def most_rows(self, wanted: int) -> int:
        """How many rows can go in a chunk, if each may bring its own schedule."""
        sizes = [len(schedule) for schedule in self._schedules]
        if sum(sizes) <= _MOST_IN_A_CHUNK:
            return wanted
        return max(1, min(wanted, _MOST_IN_A_CHUNK // max(sizes)))

    def fields(self, shape: Shape, rows: range) -> dict[str, object] | None:
        """A Dividends message with only the schedules that these rows use."""
        used, places = np.unique(column(self.places, shape, rows), return_inverse=True)
        schedules = [self._schedules[place] for place in used]
        pairs = np.concatenate(schedules)
        if len(pairs) == 0 and self.places.size == 1:
            return None
        return {
            "years": pairs[:, 0].tolist(),
            "amount": pairs[:, 1].tolist(),
            "sizes": list(map(len, schedules)),
            "schedule": (places + 1).tolist(),
        }


def _is_text(dividends: Any) -> bool:
    """Whether this is a column of schedules, each written as "0.25:1;0.75:1"."""
    if is_pandas(dividends, "Series"):
        return True
    if isinstance(dividends, np.ndarray) and dividends.dtype.kind != "O":
        return dividends.dtype.kind in "UT"
    items = np.asarray(dividends, object)
    return str in set(map(type, items.flat)) and (
        items.ndim < 2 or isinstance(dividends, np.ndarray)
    )


def _pairs_of(schedule: Any) -> Array:
    blank = isinstance(schedule, float) and np.isnan(schedule)
    if schedule is None or blank or type(schedule).__name__ == "NAType":
        return np.empty((0, 2))
    try:
        pairs = schedule
        if isinstance(schedule, str):
            parts = filter(str.strip, schedule.split(";"))
            pairs = [list(map(float, part.split(":"))) for part in parts]
        pairs = reals("dividends", pairs).astype(np.float64)
        if pairs.size == 0:
            return np.empty((0, 2))
        if pairs.ndim == 2 and pairs.shape[1] == 2:
            return np.asarray(pairs)
    except ValueError:
        pass
    expected = '(years, amount) pairs, or text such as "0.25:1;0.75:1"'
    raise invalid("dividends", f"{schedule!r:.80}", expected)
