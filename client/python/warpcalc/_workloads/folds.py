"""Work on a whole column of big integers: sums, products and batch gcd."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays.columns import labelled
from .._arrays.frames import Array
from .._arrays.keys import as_objects, by_appearance, distinct, stable_order
from .._errors import Error, invalid
from .._rpc.operation import Operation
from .._rpc.schema import numbers
from .bigint import (
    Chunk,
    Columns,
    Integers,
    check,
    cut_rows,
    plain,
    read_operands,
    renumber,
)
from .integer_forms import Form, FormKeywords
from .integers import Operand


def fold(
    operation: Operation, kind: str, values: Any, m: Any, by: Any, writing: FormKeywords
) -> Any:
    """One result, or a dict of one for each key."""
    given = {"a": _listed(values)} | ({} if m is None else {"m": m})
    (operand, *modulus), form = read_operands(given, writing)
    if modulus and modulus[0].sizes.size != 1:
        raise invalid("m", f"{modulus[0].sizes.size} values", "one")
    if by is None:
        groups = np.zeros(operand.sizes.size, np.intp)
        return _fold_runs(operation, kind, operand, groups, modulus, form).item(0)

    labelled({"a": values, "by": by})  # which refuses another index
    places, keys = distinct("by", by)
    if places.shape != operand.sizes.shape:
        raise invalid("by", f"shape {places.shape}", "a key for each value")
    if places.size == 0:
        return {}
    groups, firsts = by_appearance(places.ravel())
    order = stable_order(groups)
    operand.take(order)
    try:
        results = _fold_runs(operation, kind, operand, groups[order], modulus, form)
    except Error as error:
        if (error.field or "").startswith("a["):
            renumber(error, lambda row: int(order[row]))
        raise
    in_order = as_objects(keys[places.ravel()[firsts]])
    return dict(zip(in_order, results.tolist(), strict=True))


def _fold_runs(
    operation: Operation,
    kind: str,
    operand: Operand,
    groups: Array,
    modulus: list[Operand],
    form: Form,
) -> Array:
    """Folds each run of one group in each chunk, and then the results of each group."""

    def fold_of(
        operand: Operand, groups: Array, rows: range, form: Form
    ) -> tuple[Array, Array]:
        present, sizes = np.unique(groups[rows.start : rows.stop], return_counts=True)
        options: dict[str, object] = {"fold": numbers("BigintFold")[kind]}
        if len(sizes) > 1:
            options["group_sizes"] = sizes.tolist()
        # No values at all have no form, since empty text is one empty value.
        operands = [operand, *modulus] if rows else modulus
        own = Columns.blank(len(sizes) or 1, form)
        Chunk(options, operands, operand.sizes.shape, rows, form, own).run(operation)
        check(own.status[:1])  # only the modulus can fail, and then all groups do
        return own.result, present

    chunks = cut_rows([operand], operand.sizes.shape, 1) or [range(0)]

    def work(rows: range) -> tuple[Array, Array]:
        own_form = form if len(chunks) == 1 else Form()
        folded = fold_of(operand, groups, rows, own_form)
        operation.meter.advance(len(rows))
        return folded

    operation.meter.begin(operand.sizes.size, "values")
    folded = operation.map(work, chunks)
    results = np.concatenate([results for results, _ in folded])
    if len(chunks) == 1:
        return results
    owners = np.concatenate([present for _, present in folded])
    return fold_of(Operand("a", results), owners, range(len(results)), form)[0]


def batch_gcd(operation: Operation, values: Any, writing: FormKeywords) -> Any:
    """Every result depends on every value, so it is all one call."""
    (operand,), form = read_operands({"a": _listed(values)}, writing)
    shape, rows = operand.sizes.shape, range(operand.sizes.size)
    options = {"fold": numbers("BigintFold")["batch_gcd"]}
    results = Columns.blank(len(rows), form)
    operation.meter.begin(len(rows), "values")
    Chunk(options, [operand] if rows else [], shape, rows, form, results).run(operation)
    operation.meter.advance(len(rows))
    check(results.status)
    return plain(
        Integers(
            result=results.result.reshape(shape),
            remainder=None,
            _status=results.status.reshape(shape),
            _like=labelled({"a": values}),
        )
    )


def _listed(values: Any) -> Any:
    """NumPy would take a set or an iterator for one object."""
    is_stream = hasattr(values, "__iter__") and not (
        isinstance(values, Sequence) or hasattr(values, "__array__")
    )
    return list(values) if is_stream else values
