"""Work on a whole column of big integers: sums, products and batch gcd."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays.columns import labelled
from .._arrays.frames import Array
from .._arrays.keys import as_objects, by_appearance, choice, distinct, stable_order
from .._errors import Error, invalid
from .._rpc.operation import Operation
from .._rpc.schema import numbers
from .bigint import FORMS, Chunk, Integers, check, cut_rows, plain, renumber
from .integers import Operand


def fold(
    operation: Operation, kind: str, values: Any, m: Any, by: Any, form: str
) -> Any:
    """One result, or a dict of one for each key."""
    modulus = [] if m is None else [Operand("m", m)]
    if modulus and modulus[0].values.size != 1:
        raise invalid("m", f"{modulus[0].values.size} values", "one")
    wanted = choice("form", form, FORMS)
    operand = _operand_of(values)
    if by is None:
        groups = np.zeros(operand.values.size, np.intp)
        return _fold_runs(operation, kind, operand, groups, modulus, wanted)[0]

    labelled({"a": values, "by": by})  # which refuses another index
    places, keys = distinct("by", by)
    if places.shape != operand.values.shape:
        raise invalid("by", f"shape {places.shape}", "a key for each value")
    if places.size == 0:
        return {}
    groups, firsts = by_appearance(places.ravel())
    order = stable_order(groups)
    operand.take(order)
    try:
        results = _fold_runs(operation, kind, operand, groups[order], modulus, wanted)
    except Error as error:
        if (error.field or "").startswith("a["):
            renumber(error, lambda row: int(order[row]))
        raise
    return dict(zip(as_objects(keys[places.ravel()[firsts]]), results, strict=True))


def _fold_runs(
    operation: Operation,
    kind: str,
    operand: Operand,
    groups: Array,
    modulus: list[Operand],
    form: int,
) -> Array:
    """Folds each run of one group in each chunk, and then the results of each group."""

    def fold_of(
        operand: Operand, groups: Array, rows: range, form: int
    ) -> tuple[Array, Array]:
        present, sizes = np.unique(groups[rows.start : rows.stop], return_counts=True)
        options: dict[str, object] = {
            "fold": numbers("BigintFold")[kind],
            "result_form": form,
        }
        if len(sizes) > 1:
            options["group_sizes"] = sizes.tolist()
        # No values at all have no form, since empty text is one empty value.
        operands = [operand, *modulus] if rows else modulus
        chunk = Chunk(options, operands, operand.values.shape, rows, len(sizes) or 1)
        chunk.run(operation)
        check(chunk.status[:1])  # only the modulus can fail, and then all groups do
        return chunk.results["result"], present

    chunks = cut_rows([operand], operand.values.shape, 1) or [range(0)]

    def work(rows: range) -> tuple[Array, Array]:
        own_form = form if len(chunks) == 1 else FORMS["int"]
        folded = fold_of(operand, groups, rows, own_form)
        operation.meter.advance(len(rows))
        return folded

    operation.meter.begin(operand.values.size, "values")
    folded = operation.map(work, chunks)
    results = np.concatenate([results for results, _ in folded])
    if len(chunks) == 1:
        return results
    owners = np.concatenate([present for _, present in folded])
    return fold_of(Operand("a", results), owners, range(len(results)), form)[0]


def batch_gcd(operation: Operation, values: Any, form: str) -> Any:
    """Every result depends on every value, so it is all one call."""
    operand = _operand_of(values)
    shape, rows = operand.values.shape, range(operand.values.size)
    options = {
        "fold": numbers("BigintFold")["batch_gcd"],
        "result_form": choice("form", form, FORMS),
    }
    chunk = Chunk(options, [operand] if rows else [], shape, rows, len(rows))
    operation.meter.begin(len(rows), "values")
    chunk.run(operation)
    operation.meter.advance(len(rows))
    check(chunk.status)
    return plain(
        Integers(
            result=chunk.results["result"].reshape(shape),
            remainder=None,
            _status=chunk.status.reshape(shape),
            _like=labelled({"a": values}),
        )
    )


def _operand_of(values: Any) -> Operand:
    """NumPy would take a set or an iterator for one object."""
    is_stream = hasattr(values, "__iter__") and not (
        isinstance(values, Sequence) or hasattr(values, "__array__")
    )
    return Operand("a", list(values) if is_stream else values)
