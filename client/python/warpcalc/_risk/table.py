"""Reads a table that has a row for each scenario, or for each of its underlyings."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays.columns import is_null, labelled, shared_shape
from .._arrays.frames import Array, columns_of, index_of, is_frame, levels_of
from .._arrays.keys import distinct, stable_order
from .._chains.names import Column, column_of
from .._errors import invalid
from .labels import labels_of, listed, text_of, underlyings_of
from .limits import check_scenarios
from .shocks import FIELDS, Shocks, check_names_differ, read

# Labels in lower case without punctuation or units. The first that a table has counts.
_LABELS = {
    "scenario": "scenario scenarioname scenarioid date name",
    "underlying": """underlying underlyingsymbol underlyingticker underlyingname
        underlier underlyer root rootsymbol symbol ticker stock""",
    "spot_return": "spotreturn spotshock spotmove pricereturn priceshock pricemove return",
    "vol_shift": """volshift volshock volchange volatilityshift volatilityshock ivshift
        ivchange""",
    "rate_shift": "rateshift rateshock ratechange",
    "days": "days dayspassed daysforward horizondays",
    "weight": "weight",
}
_REMARKS = re.compile(r"comments?|description|notes?|remarks?|reason|why|date")
# As pandas and spreadsheets name the column of row numbers.
_INDEX = re.compile(r"|unnamed\d*|index|id")


def shocks_in_table(table: Any, percent: bool | None) -> Shocks:
    columns = _fields_of(table)
    numbers = {
        field: read(field, columns[field], percent)
        for field in (*FIELDS, "weight")
        if field in columns
    }
    given = columns["underlying"].values if "underlying" in columns else ""
    underlying, underlyings = underlyings_of(given)
    arrays = numbers | {"underlying": underlying}
    if "scenario" in columns:
        arrays["scenario"], names = labels_of("scenario", columns["scenario"].values)
    shape = shared_shape(arrays) or (1,)
    if len(shape) > 1 or shape == (0,):
        raise invalid("scenarios", f"columns of shape {shape}", "one row or more")
    if "scenario" not in columns:
        arrays["scenario"], names = _one_for_each_row(table, shape[0], underlyings)
    check_scenarios(len(names))
    arrays = {name: np.broadcast_to(array, shape) for name, array in arrays.items()}
    scenario, underlying = arrays["scenario"], arrays["underlying"]
    if "" in (texts := list(map(text_of, names))):
        row = (scenario == texts.index("")).argmax()
        raise invalid("scenario", f"a blank in row {row}", "a name in every row")

    # The rows that apply to all come last.
    named = [name for name in underlyings if name]
    check_names_differ("scenario", names)
    check_names_differ("underlying", named)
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
    # Without a column of scenarios, the index names them.
    others = candidates if "scenario" in found else columns
    strays = [x.label for x in others if x not in found.values() and _may_matter(x)]
    if strays or found.keys().isdisjoint(FIELDS):
        got = f"the columns {listed(strays or [one.label for one in columns])}"
        expected = (
            f"those of a table of scenarios: {', '.join(_LABELS)} and comment. "
            "Rename or drop any others; "
            "returns by day and underlying go in warpcalc.Scenarios.history"
        )
        raise invalid("scenarios", got, expected)
    return found


def _may_matter(column: Column) -> bool:
    """Remarks, row numbers and blanks do not."""
    if _REMARKS.fullmatch(column.key):
        return False
    cells = distinct("scenarios", column.values)[1].tolist()
    texts = (text_of(cell) for cell in cells if not is_null(cell))
    is_index = _INDEX.fullmatch(column.key)
    return any(not (is_index and text.isdigit()) for text in texts)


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
