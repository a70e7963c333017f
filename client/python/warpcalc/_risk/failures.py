"""The positions that could not be valued, and the statuses of their groups."""

from typing import Any, NamedTuple

import numpy as np

from .._arrays.frames import Array
from .._rpc.schema import name_of

# As in the message RiskFailure, but for `row`, which counts over the whole book.
FAILURE = np.dtype(
    [("row", "i8"), ("scenario", "i4"), ("status", "i4"), ("group", "i8")]
)


class Failure(NamedTuple):
    row: int  # counted from 0
    scenario: Any  # the first in which it failed, or None if it has no value today
    status: str


def described(failures: Array, scenarios: Array) -> list[Failure]:
    return [
        Failure(row, scenarios[at - 1] if at else None, name_of("PriceStatus", status))
        for row, at, status, _ in failures.tolist()
    ]


def statuses(failures: Array, groups: int, scenarios: Array, index: Any) -> Array:
    """For each group "ok", or its first failure. `index` is pandas' labels, or None."""
    texts = np.full(groups, "ok", object)
    failed, firsts, counts = np.unique(
        failures["group"], return_index=True, return_counts=True
    )
    for group, one, count in zip(
        failed, described(failures[firsts], scenarios), counts, strict=True
    ):
        text = f"row {one.row}"
        if index is not None and str(label := index[one.row]) != str(one.row):
            text += f" (labelled {label})"
        if one.scenario is not None:
            text += f" in scenario {one.scenario}"
        texts[group] = f"{text}: {one.status}" + f", and {count - 1} more" * int(
            count > 1
        )
    return texts
