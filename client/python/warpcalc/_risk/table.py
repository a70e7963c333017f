"""Reads a table that has a row for each scenario, or for each of its underlyings."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays.columns import labelled, shared_shape
from .._arrays.frames import Array, columns_of, index_of, is_frame, levels_of
from .._arrays.keys import stable_order
from .._chains.names import Column, column_of, ratios_in
from .._errors import InvalidArgument, invalid
from .labels import labels_of, listed, text_of, texts_of
from .shocks import FIELDS, Shocks, read

# Labels in lower case without punctuation or units. The first that a table has counts.
_LABELS = {
    "scenario": "scenario scenarioname scenarioid date name",
    "underlying": "underlying underlyingsymbol symbol ticker",
    "spot_return": "spotreturn spotshock return",
    "vol_shift": "volshift volshock volatilityshift volatilityshock",
    "rate_shift": "rateshift rateshock",
    "days": "days",
    "weight": "weight",
}
_REMARKS = {"comment", "comments", "description", "note", "notes"}


def shocks_in_table(table: Any, percent: bool | None) -> Shocks:
    columns = _fields_of(table)
    numbers = {
        field: read(field, columns[field], percent)
        for field in (*FIELDS, "weight")
        if field in columns
    }
    given = columns["underlying"].values if "underlying" in columns else ""
    underlying, underlyings = texts_of("underlying", given)
    arrays = numbers | {"underlying": underlying}
    if "scenario" in columns:
        arrays["scenario"], names = labels_of("scenario", columns["scenario"].values)
    shape = shared_shape(arrays) or (1,)
    if len(shape) > 1 or shape == (0,):
        raise invalid("scenarios", f"columns of shape {shape}", "one row or more")
    if "scenario" not in columns:
        arrays["scenario"], names = _one_for_each_row(table, shape[0], underlyings)
    arrays = {name: np.broadcast_to(array, shape) for name, array in arrays.items()}
    scenario, underlying = arrays["scenario"], arrays["underlying"]
    if "" in (texts := list(map(text_of, names))):
        row = (scenario == texts.index("")).argmax()
        raise invalid("scenario", f"a blank in row {row}", "a name in every row")

    # The rows that apply to all come last.
    named = [name for name in underlyings if name]
    place_of = {name: place for place, name in enumerate([*named, ""])}
    underlying = np.array([place_of[name] for name in underlyings])[underlying]
    order = stable_order(underlying * len(names) + scenario)
    _check_repeats(order, scenario, underlying, names, [*named, ""])
    sizes = np.bincount(underlying, minlength=len(named) + 1)[:-1]
    entries, shared = np.split(order, [sizes.sum()])
    common, own = {}, {}
    for field in arrays.keys() & FIELDS:
        values = np.nan_to_num(arrays[field])
        common[field] = np.zeros(len(names))
        common[field][scenario[shared]] = values[shared]
        own[field] = values[entries]
    return Shocks(
        names=names,
        weights=_weights(arrays.get("weight"), scenario, names),
        common=common,
        underlyings=named,
        sizes=sizes,
        scenarios=scenario[entries],
        own=own if named else {},
        for_all=len(shared) > 0,
    )


def _fields_of(table: Any) -> dict[str, Column]:
    """A missing shock is 0 and a missing underlying is all, so none may be overlooked."""
    if is_frame(table):
        pairs, levels = columns_of(table), levels_of(table)
    elif isinstance(table, Mapping):
        pairs, levels = list(table.items()), []
        labelled({str(label): values for label, values in pairs})
    else:
        expected = "a frame, a mapping of columns, or a warpcalc.Scenarios"
        raise invalid("scenarios", f"{table!r:.40}", expected)
    columns = [column_of(*pair) for pair in pairs]
    candidates = columns + [column_of(*level) for level in levels]
    found = {}
    for field, keys in _LABELS.items():
        fits = [one for key in keys.split() for one in candidates if one.key == key]
        if fits:
            found[field] = fits[0]
    unread = [one for one in columns if one not in found.values()]
    strays = [
        one.label
        for one in unread
        if _has_numbers(one) or not ("underlying" in found or one.key in _REMARKS)
    ]
    if strays or found.keys().isdisjoint(FIELDS):
        got = f"the columns {listed(strays or [one.label for one in columns])}"
        expected = (
            f"those of a table of scenarios: {', '.join(_LABELS)}. Rename or drop any "
            "others; returns by day and underlying go in warpcalc.Scenarios.history"
        )
        raise invalid("scenarios", got, expected)
    return found


def _has_numbers(column: Column) -> bool:
    with contextlib.suppress(InvalidArgument):
        return not np.isnan(ratios_in("scenarios", column)[0]).all()
    return False


def _one_for_each_row(
    table: Any, rows: int, underlyings: list[str]
) -> tuple[Array, Array]:
    if len(underlyings) > 1:
        expected = "a column that says which underlyings' rows belong together"
        raise invalid("scenario", "nothing", expected)
    index = index_of(table)
    return np.arange(rows), np.asarray(range(rows) if index is None else index, object)


def _check_repeats(
    order: Array, scenario: Array, underlying: Array, names: Array, named: list[str]
) -> None:
    same = (np.diff(scenario[order]) == 0) & (np.diff(underlying[order]) == 0)
    if same.any():
        first, second = order[same.argmax() :][:2]
        name = named[underlying[first]]
        whose = repr(name) if name else "all underlyings"
        got = f"{names[scenario[first]]!r} for {whose} in rows {first} and {second}"
        raise invalid("scenario", got, "one row for each scenario and underlying")


def _weights(given: Array | None, scenario: Array, names: Array) -> Array:
    """Any of a scenario's rows may state its weight."""
    weights = np.ones(len(names))
    if given is None:
        return weights
    rows = np.flatnonzero(~np.isnan(given))
    stated, firsts = np.unique(scenario[rows], return_index=True)
    weights[stated] = given[rows[firsts]]
    if len(others := rows[given[rows] != weights[scenario[rows]]]) > 0:
        second = others[0]
        first = rows[(scenario[rows] == scenario[second]).argmax()]
        got = f"{given[first]:g} in row {first} and {given[second]:g} in row {second}"
        raise invalid("weight", got, f"one for the scenario {names[scenario[first]]!r}")
    return weights
