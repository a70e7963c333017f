"""The groups that `by` makes of positions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arrays.columns import shared_shape
from .._arrays.frames import Array, series_of
from .._arrays.keys import by_appearance, distinct_rows
from .._arrays.kinds import Words
from .._chains.names import Column
from .._errors import invalid
from .labels import labels_of, listed, look_alikes, underlyings_of

TOTAL = {"group": np.array(["total"], object)}


class Groups(NamedTuple):
    places: Array  # each position's group, counted in order of first appearance
    keys: dict[str, Array]  # the groups' values in each column of `by`

    @property
    def size(self) -> int:
        return len(next(iter(self.keys.values())))


def keys_of(
    by: Any, columns: list[Column], underlyings: Callable[[], Words]
) -> dict[str, Any]:
    """The columns of keys by name.

    The label "underlying" stands for the name that each row turns out to have.
    """
    if by is None:
        return {}
    labels = [column.label for column in columns]
    parts = by if isinstance(by, list) else [by]

    def is_label(part: Any) -> bool:
        return isinstance(part, str | int) and part in [*labels, "underlying"]

    several = any(is_label(one) or series_of(one) is not None for one in parts)
    keys: dict[str, Any] = {}
    for part in parts if several else [by]:
        if isinstance(part, str | int):
            if not is_label(part):
                expected = f"a key for each position, or a label among {listed(labels)}"
                raise invalid("by", repr(part), expected)
            name = str(part)
            part = columns[labels.index(part)].values if part in labels else None
            if name == "underlying":
                part = _as_given(underlyings(), part)
        else:
            name = str(getattr(part, "name", None) or "group")
        keys[f"{name}_{len(keys)}" if name in keys else name] = part
    return keys


def _as_given(names: Words, column: Any) -> Any:
    """A column that has these very names is kept, so that its numbers stay numbers."""
    own = underlyings_of(column)
    same = own.words == names.words and np.array_equal(own.codes, names.codes)
    return column if same and column is not None else names


def doubtful_groups(groups: Groups) -> list[str]:
    """What the caller should be warned of."""
    pairs = filter(None, map(look_alikes, groups.keys.values()))
    return [
        f"{one!r} and {other!r} are taken for different groups" for one, other in pairs
    ]


def groups_of(keys: dict[str, Any]) -> Groups:
    if not keys:
        return Groups(np.zeros((), np.int32), TOTAL)
    columns = {name: labels_of("by", values) for name, values in keys.items()}
    if len(columns) == 1:
        ((name, (places, labels)),) = columns.items()
        return Groups(places, {name: labels})
    codes = {name: places for name, (places, _) in columns.items()}
    shape = shared_shape(codes)
    places, firsts = by_appearance(distinct_rows(list(codes.values()))[0])
    return Groups(
        places,
        {
            name: labels[np.broadcast_to(own, shape).flat[firsts]]
            for name, (own, labels) in columns.items()
        },
    )
