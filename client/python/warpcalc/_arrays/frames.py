"""Frames, columns and tensors of other libraries, as NumPy's arrays.

A null becomes a masked value, so that integers with gaps stay integers. No library is
imported before the caller has passed one of its objects.
"""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from .._errors import invalid

Array: TypeAlias = NDArray[Any]

PLAIN = (np.ndarray, np.generic, int, float, str, list, tuple, dict, type(None))
_FRAMES = (
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
    ("pyarrow", "Table"),
    ("pyarrow", "RecordBatch"),
)


def is_a(value: object, module: str, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def is_pandas_array(value: object) -> bool:
    return is_a(value, "pandas.api.extensions", "ExtensionArray")


def is_frame(value: Any) -> bool:
    return not isinstance(value, PLAIN) and any(is_a(value, *kind) for kind in _FRAMES)


def series_of(value: Any) -> "nw.Series[Any] | None":
    """A column of pandas, polars or Arrow as narwhals sees it, or else None."""
    if isinstance(value, PLAIN) or is_frame(value):
        return None
    if is_a(value, "pyarrow", "Array"):
        value = sys.modules["pyarrow"].chunked_array([value])
    elif is_a(value, "pandas", "Index") or is_pandas_array(value):
        value = sys.modules["pandas"].Series(value)
    series = nw.from_native(value, allow_series=True, pass_through=True)
    return series if isinstance(series, nw.Series) else None


def index_of(value: Any) -> Any:
    """The labels of the rows, which only pandas has."""
    labelled = is_a(value, "pandas", "DataFrame") or is_a(value, "pandas", "Series")
    return value.index if labelled else None


def levels_of(frame: Any) -> list[tuple[Any, Any]]:
    """The names and the values of the named levels of its index."""
    index = index_of(frame)
    names = enumerate([] if index is None else index.names)
    return [(name, index.get_level_values(i)) for i, name in names if name is not None]


def is_block(value: Any) -> bool:
    """Whether it is a pandas frame that is one array of numbers, however wide."""
    dtypes = set(value.dtypes) if is_a(value, "pandas", "DataFrame") else set()
    return len(dtypes) == 1 and all(_is_numpys(dtype) for dtype in dtypes)


def _is_numpys(dtype: object) -> bool:
    """Whether a column of this type has no nulls. A NaN there is a float."""
    return isinstance(dtype, np.dtype) and dtype.kind != "O"


def columns_of(frame: Any) -> list[tuple[Any, Any]]:
    """A frame's labels, which may repeat, and its columns."""
    if is_a(frame, "pandas", "DataFrame"):
        return list(frame.items())
    if is_a(frame, "polars", "DataFrame"):
        return [(column.name, column) for column in frame]
    return list(zip(frame.column_names, frame.columns, strict=True))


def array_of(name: str, values: Any) -> Array:
    """Any column, frame or tensor as an array, which is masked if there are nulls."""
    if isinstance(values, np.ma.MaskedArray):
        return values
    if is_frame(values) and not is_block(values):
        columns = [array_of(name, column) for _, column in columns_of(values)]
        return _stack(columns, len(values))
    is_numpys = _is_numpys(getattr(values, "dtype", None))
    if not is_numpys and (series := series_of(values)) is not None:
        return _array_of_series(series)
    try:
        return np.asarray(values)
    except ValueError:
        raise invalid(name, "rows of several lengths", "an array") from None
    except (TypeError, RuntimeError) as error:  # as for a tensor that is on a GPU
        raise invalid(name, f"{type(values).__name__} ({error})", "an array") from None


def _array_of_series(series: "nw.Series[Any]") -> Array:
    present = series.drop_nulls() if series.null_count() else series
    if series.dtype in (nw.Int128, nw.UInt128):
        values = np.array(present.to_list(), object)
    elif (values := present.to_numpy()).dtype.kind == "U":
        values = values.astype(object)  # as the other libraries' text is
    return values if present is series else spread(values, series.is_null().to_numpy())


def spread(present: Array, missing: Array) -> Array:
    """A masked array that has these values wherever it is not missing one."""
    values = np.zeros(missing.shape, present.dtype)
    values[~missing] = present
    return np.ma.masked_array(values, missing)


def _stack(columns: Sequence[Array], rows: int) -> Array:
    """Columns side by side. If their types differ, each value keeps its own."""
    if len({column.dtype for column in columns}) > 1:
        # NumPy would turn nanoseconds into plain integers.
        coarse = [
            x.astype(f"{x.dtype.kind}8[us]") if x.dtype.kind in "mM" else x
            for x in columns
        ]
        columns = [column.astype(object) for column in coarse]
    if any(map(np.ma.is_masked, columns)):
        return np.ma.stack(columns).T
    return np.array(columns).reshape(len(columns), rows).T
