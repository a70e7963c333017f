"""Reads moves that come by day and underlying, as for a historical value at risk."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._arrays.columns import labelled
from .._arrays.frames import Array, array_of, columns_of, index_of, is_frame
from .._chains.names import Column
from .._errors import invalid
from .labels import labels_of, listed, text_of
from .limits import check_scenarios
from .shocks import Shocks, check_names_differ, read

# Other words for a date, such as DAY and TS, are tickers too.
_NAMING = {"date", "dates", "datetime", "timestamp", "scenario"}
_FIELDS = {
    "spot_returns": "spot_return",
    "vol_shifts": "vol_shift",
    "rate_shifts": "rate_shift",
    "days": "days",
    "weights": "weight",
}


class _Moves(NamedTuple):
    """One argument."""

    days: Array | None  # their labels, if it has any
    columns: dict[str, Array]  # by underlying; the name "" stands for all


def shocks_in_history(arguments: Mapping[str, Any], percent: bool | None) -> Shocks:
    if arguments["spot_returns"] is None:
        raise invalid("spot_returns", "nothing", "returns, or 0 for none")
    moves = {k: _moves_of(k, v, percent) for k, v in arguments.items() if v is not None}
    names = _days_of(moves)
    count = len(names)
    check_scenarios(count)
    for argument, one in moves.items():
        for underlying, values in one.columns.items():
            _check_column(argument, underlying, values, names)
    if "weights" in moves and set(moves["weights"].columns) != {""}:
        raise invalid("weights", "some for each underlying", "one for each day")

    every = (name for one in moves.values() for name in one.columns if name)
    underlyings = list(dict.fromkeys(every))
    check_names_differ("underlying", underlyings)
    spots = moves["spot_returns"].columns
    if "" not in spots and (lacking := [x for x in underlyings if x not in spots]):
        got = f"no column for {listed(lacking)}"
        raise invalid(
            "spot_returns", got, "one for each underlying that has other moves"
        )
    common, own = {}, {}
    for argument, one in moves.items():
        if "" in one.columns:
            common[_FIELDS[argument]] = np.zeros(count) + one.columns[""]
            continue
        block = np.zeros((len(underlyings), count))
        for row, underlying in zip(block, underlyings, strict=True):
            row[:] = one.columns.pop(underlying, 0)
        own[_FIELDS[argument]] = block.reshape(-1)
    weights = common.pop("weight", np.ones(count))
    return Shocks(
        names=names,
        weights=weights,
        common=common,
        underlyings=underlyings,
        sizes=np.full(len(underlyings), count),
        scenarios=np.tile(np.arange(count, dtype=np.int32), len(underlyings)),
        own=own,
        for_all="spot_return" in common,
        complete="spot_return" in own,
    )


def _moves_of(argument: str, given: Any, percent: bool | None) -> _Moves:
    def numbers(name: str, values: Any) -> Array:
        column = Column(name, values, "", "", False, None, None)
        return read(name, column, percent, _FIELDS[argument])

    if is_frame(given):
        pairs, index = columns_of(given), index_of(given)
    elif isinstance(given, Mapping):
        pairs = list(given.items())
        index = index_of(labelled({f"{argument}[{k!r}]": v for k, v in pairs}))
    else:
        return _Moves(_labels_in(index_of(given)), {"": numbers(argument, given)})
    days, columns = _labels_in(index), {}
    for label, values in pairs:
        name = text_of(label)
        if name.lower() in _NAMING or array_of(argument, values).dtype.kind == "M":
            places, labels = labels_of(argument, values)
            days = labels[places]
        elif not name or name in columns:
            got = f"the label {label!r}" + " twice" * bool(name)
            raise invalid(argument, got, "one column for each underlying, by its name")
        else:
            columns[name] = numbers(f"{argument}[{name!r}]", values)
    if not columns:
        raise invalid(argument, "no column of numbers", "one for each underlying")
    return _Moves(days, columns)


def _labels_in(index: Any) -> Array | None:
    return None if index is None else np.asarray(index, object)


def _days_of(moves: Mapping[str, _Moves]) -> Array:
    """Rows pair up by position alone, so all that have labels must have the same."""
    labelled = {k: one.days for k, one in moves.items() if one.days is not None}
    sizes = [len(v) for one in moves.values() for v in one.columns.values() if v.ndim]
    names = next(
        iter(labelled.values()), np.arange(max(sizes, default=1), dtype=object)
    )
    if len(names) == 0:
        raise invalid("spot_returns", "no rows", "one for each day")
    for argument, days in labelled.items():
        if days.tolist() != names.tolist():
            expected = f"those of `{next(iter(labelled))}`, in their order"
            raise invalid(argument, "other days", expected)
    if repeats := [day for day, count in Counter(names.tolist()).items() if count > 1]:
        raise invalid(
            "spot_returns", f"several rows for {listed(repeats)}", "one a day"
        )
    return names


def _check_column(argument: str, underlying: str, values: Array, names: Array) -> None:
    """A gap that counted as a quiet day would understate the risk."""
    name = f"{argument}[{underlying!r}]" if underlying else argument
    if values.shape not in ((), names.shape):
        expected = f"a frame or a mapping by underlying, or {len(names)} values for all"
        raise invalid(name, f"shape {values.shape}", expected)
    if (gaps := np.isnan(values)).any():
        expected = (
            "a number for every day; drop the days with gaps, or fill them with 0"
        )
        raise invalid(name, f"a gap at {names[gaps.argmax()]}", expected)
