"""Scans of arrays and frames. Axes, groups and nulls all come down to one flat scan."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.columns import labelled, reals, whole_number
from .._arrays.frames import Array, index_of, is_frame, series_of
from .._arrays.keys import choice
from .._arrays.kinds import like, with_values
from .._errors import OutOfRange, invalid, overflow_at
from .._rpc.operation import Operation, OperationKeywords
from .._rpc.schema import Message, message, names, numbers
from .scan_groups import Groups, keys_and_columns
from .scan_items import Gaps, numbers_of
from .scan_stream import FlatScan, item_type, result_type


@dataclass
class ScanState:
    """Joins scans with the same options into one, for data that comes in stretches.

    Each scan that is given it starts where the last one that succeeded ended. The token
    works on any server, and can hold up to 32 KiB of the latest items.
    """

    token: bytes = field(default=b"", repr=False)


class ScanKeywords(OperationKeywords, total=False):
    axis: int | None
    exclusive: bool
    reverse: bool
    initial: float | None
    widen: bool
    wrap: bool
    skipna: bool
    coefficients: ArrayLike | None
    by: Any
    row_length: int | None
    boundaries: ArrayLike | None
    state: ScanState | None


def scan_any(operation: Operation, items: Any, op: str, options: ScanKeywords) -> Any:
    """`options` has every keyword of `Client.scan`."""
    coefficients, axis = options["coefficients"], options["axis"]
    if is_frame(items) and options["state"] is not None:
        raise invalid("state", "one for a frame", "one for each column, scanned alone")
    keys, columns = keys_and_columns(items, options["by"])
    down = axis in (None, 0, -2) or not is_frame(items)
    for key in keys if keys and down else [None]:
        given = {"items": items, "coefficients": coefficients, "by": key}
        labelled(given, index_of(items))
    for name in ("row_length", "boundaries", "state"):
        if keys and options.get(name) is not None:
            raise invalid(name, "one", "none together with `by`")
    groups = Groups(keys) if keys else None

    if not down and columns is not None and len(columns) < items.shape[1]:
        raise invalid("axis", str(axis), "0, as `by` names a column")
    if columns is None or not down:
        array = numbers_of("items", items)
        if axis is None and array.ndim > 1 and not is_frame(items):
            raise invalid("axis", "nothing", f"one of the array's {array.ndim} axes")
        factors = _coefficients(coefficients, array.shape)
        operation.meter.begin(array.size, "items")
        results = _along_axis(operation, array, factors, groups, op, options)
        return like(items, results)

    factors = _coefficients(coefficients, (len(items), len(columns)))

    each = operation.divided(len(columns))

    def work(place: int) -> Array:
        array = numbers_of("items", columns[place][1])[:, None]
        own = factors if factors is None or factors.ndim == 0 else factors[:, [place]]
        try:
            return _along_axis(each, array, own, groups, op, options)[:, 0]
        except OutOfRange as error:
            if error.index is None:
                raise
            back = options["reverse"] and groups is None
            before = len(items) * (len(columns) - 1 - place if back else place)
            raise overflow_at(error, before + error.index, back) from None

    operation.meter.begin(len(items) * len(columns), "items")
    return with_values(columns, operation.map(work, range(len(columns))), items)


def _along_axis(
    operation: Operation,
    array: Array,
    coefficients: Array | None,
    groups: Groups | None,
    op_name: str,
    options: ScanKeywords,
) -> Array:
    state, boundaries = options["state"], options["boundaries"]
    if state is not None and array.ndim > 1:
        expected = "one for each column, scanned alone"
        raise invalid("state", "one for several axes", expected)
    axis = whole_number("axis", options["axis"] or 0, -array.ndim, array.ndim - 1)
    op = choice("op", op_name, numbers("ScanOp"))
    gaps = Gaps(array, coefficients, options["skipna"])

    def lines_of(values: Array) -> Array:
        lines = np.moveaxis(values, axis, -1)
        return lines if groups is None else groups.gather(lines)

    lines = lines_of(gaps.filled_items(names("ScanOp")[op]))
    coefficients = gaps.filled_coefficients()
    if coefficients is not None and coefficients.ndim > 0:
        coefficients = lines_of(coefficients)
    settings = _settings(op, lines, groups is not None, options)
    scan = FlatScan(
        settings,
        lines,
        coefficients,
        groups.boundaries(lines) if groups else _boundaries(boundaries, lines),
        np.empty(lines.size, result_type(item_type(lines.dtype), settings.widen)),
    )
    try:
        if state is None:
            scan.run_in_shares(operation)
        else:
            state.token = scan.run_whole(operation, state.token)
    except OutOfRange as error:
        if groups is None or error.index is None:
            raise
        gathered = array.size - 1 - error.index if settings.reverse else error.index
        raise overflow_at(error, groups.index_of(gathered), counts_back=False) from None

    results = scan.results.reshape(lines.shape)
    if groups is not None:
        results = groups.scatter(results)
    return gaps.restore(np.moveaxis(results, -1, axis))


def _settings(op: int, lines: Array, grouped: bool, options: ScanKeywords) -> Message:
    row_length = lines.shape[-1] if lines.ndim > 1 and not grouped else None
    if options["row_length"] is not None:
        if lines.ndim > 1:
            raise invalid("row_length", "one", "none for an array with several axes")
        row_length = whole_number("row_length", options["row_length"], 1, 2**63)
    dtype = item_type(lines.dtype)
    return message(
        "ScanSettings",
        op=op,
        dtype=numbers("DataType")[f"{dtype.kind}{8 * dtype.itemsize}"],
        exclusive=bool(options["exclusive"]),
        reverse=bool(options["reverse"]),
        overflow=numbers("Overflow")["wrap"] if options["wrap"] else None,
        widen=bool(options["widen"]) and dtype.itemsize == 4,
        row_length=row_length,
        initial=_initial(options["initial"], result_type(dtype, options["widen"])),
    )


def _initial(value: Any, dtype: np.dtype[Any]) -> dict[str, bytes] | None:
    if value is None:
        return None
    if dtype.kind == "f":
        value = reals("initial", value)
    else:
        limits = np.iinfo(dtype)
        value = whole_number("initial", value, int(limits.min), int(limits.max))
    return {"raw": np.asarray(value, dtype.newbyteorder("<")).tobytes()}


def _boundaries(given: Any, items: Array) -> Array:
    places = np.asarray([] if given is None else given)
    if places.size == 0:
        return np.empty(0, np.int64)
    if items.ndim > 1:
        raise invalid("boundaries", "some", "none for an array with several axes")
    if places.dtype.kind not in "iu" or places.min() < 0 or places.max() > items.size:
        raise invalid("boundaries", "other values", f"integers from 0 to {items.size}")
    return np.unique(places).astype(np.int64)


def _coefficients(given: Any, shape: tuple[int, ...]) -> Array | None:
    """One for all items, or else an array of their shape."""
    if given is None:
        return None
    values = numbers_of("coefficients", given)
    if values.size == 1:
        return values.reshape(())
    if series_of(given) is not None and len(shape) == 2:
        values = values[:, None]  # one for each row of a frame
    try:
        whole = np.broadcast_to(np.asarray(values), shape)
    except ValueError:
        expected = f"one that broadcasts to {shape}"
        raise invalid("coefficients", f"shape {values.shape}", expected) from None
    if not np.ma.is_masked(values):
        return whole
    return np.ma.masked_array(whole, np.broadcast_to(np.ma.getmask(values), shape))
