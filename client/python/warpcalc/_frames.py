"""Frames, columns and tensors of other libraries, to NumPy's arrays and back.

In between, a null is a masked value, so that integers with gaps stay integers. No library
is imported before the caller has passed one of its objects.
"""

import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from ._errors import invalid

Array: TypeAlias = NDArray[Any]

_PLAIN = (np.ndarray, np.generic, int, float, str, list, tuple, dict, type(None))


class Words(NamedTuple):
    """A column of text with few distinct values."""

    codes: Array
    words: list[str]


def is_a(value: object, module: str, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def _wrapped(value: Any) -> Any:
    """The object as narwhals sees it, which is the object itself if it is unknown."""
    if isinstance(value, _PLAIN):
        return value
    if is_a(value, "pyarrow", "Array"):
        value = sys.modules["pyarrow"].chunked_array([value])
    elif is_a(value, "pyarrow", "RecordBatch"):
        value = sys.modules["pyarrow"].Table.from_batches([value])
    elif is_a(value, "pandas", "Index") or _is_pandas_array(value):
        value = sys.modules["pandas"].Series(value)
    return nw.from_native(value, allow_series=True, pass_through=True)


def _is_pandas_array(value: object) -> bool:
    return is_a(value, "pandas.api.extensions", "ExtensionArray")


def series_of(value: Any) -> "nw.Series[Any] | None":
    if is_a(value, "pandas", "DataFrame") or is_a(value, "pyarrow", "Table"):
        return None  # narwhals would refuse one with repeated labels
    series = _wrapped(value)
    return series if isinstance(series, nw.Series) else None


def is_frame(value: Any) -> bool:
    kinds = [("pandas", "DataFrame"), ("polars", "DataFrame")]
    kinds += [("pyarrow", "Table"), ("pyarrow", "RecordBatch")]
    return not isinstance(value, _PLAIN) and any(is_a(value, *kind) for kind in kinds)


def index_of(value: Any) -> Any:
    """The labels of the rows, which only pandas has."""
    labelled = is_a(value, "pandas", "DataFrame") or is_a(value, "pandas", "Series")
    return value.index if labelled else None


def is_block(value: Any) -> bool:
    """Whether it is a pandas frame that is one array of numbers, however wide."""
    dtypes = set(value.dtypes) if is_a(value, "pandas", "DataFrame") else set()
    return len(dtypes) == 1 and all(_is_numpys(dtype) for dtype in dtypes)


def _is_numpys(dtype: object) -> bool:
    """Whether a pandas column of this type has no nulls. A NaN there is a float."""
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
        return _stack(
            [array_of(name, one) for _, one in columns_of(values)], len(values)
        )
    if (series := series_of(values)) is not None:
        return _array_of_series(series)
    try:
        return np.asarray(values)
    except ValueError:
        raise invalid(name, "rows of several lengths", "an array") from None
    except (TypeError, RuntimeError) as error:  # as for a tensor that is on a GPU
        raise invalid(name, f"{type(values).__name__} ({error})", "an array") from None


def _array_of_series(series: "nw.Series[Any]") -> Array:
    if _is_numpys(getattr(series.to_native(), "dtype", None)):
        return np.asarray(series.to_native())
    present = series.drop_nulls() if series.null_count() else series
    if series.dtype in (nw.Int128, nw.UInt128):
        values = np.array(present.to_list(), object)
    else:
        values = present.to_numpy()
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


def like(given: Any, values: Array) -> Any:
    """Results as the same kind of thing as an input of their shape, with its labels."""
    if is_block(given) and not np.ma.is_masked(values):
        return type(given)(values, given.index, given.columns, copy=False)
    if is_frame(given):
        return with_values(columns_of(given), list(values.T), given)
    if is_a(given, "pandas", "Series"):
        column = _pandas_array(values, given.dtype)
        return type(given)(column, given.index, column.dtype, given.name, copy=False)
    if _is_pandas_array(given):
        return _pandas_array(values, given.dtype)
    if (series := series_of(given)) is not None:
        if series.implementation.is_pandas_like():
            return values
        column = _column(series.name, values, series.implementation)
        return column.combine_chunks() if is_a(given, "pyarrow", "Array") else column
    if isinstance(given, _PLAIN) or values.dtype.kind == "O" or np.ma.is_masked(values):
        return values
    library = sys.modules.get(type(given).__module__.partition(".")[0])
    if hasattr(given, "__array_namespace__"):
        library = given.__array_namespace__()
    return getattr(library, "from_dlpack", np.asarray)(values)


def with_values(
    columns: Sequence[tuple[Any, Any]], values: Sequence[Array], frame: Any
) -> Any:
    """A frame of this one's kind, with other values in some of its columns."""
    made = [like(old, new) for (_, old), new in zip(columns, values, strict=True)]
    labels = [label for label, _ in columns]
    if is_a(frame, "pandas", "DataFrame"):
        arrays = {place: column.array for place, column in enumerate(made)}
        result = type(frame)(arrays, frame.index, copy=False)
        return result.set_axis(frame.columns[frame.columns.isin(labels)], axis=1)
    if is_a(frame, "polars", "DataFrame"):
        return type(frame)(made)
    return type(frame).from_arrays(made, labels)


def new_frame(given: Any, columns: dict[str, Array | Words], repeats: int = 1) -> Any:
    """A frame of an input's library, or else of pandas, with `repeats` rows a label."""
    library = type(given).__module__.partition(".")[0]
    if library not in ("polars", "pyarrow"):
        index = index_of(given)
        if repeats > 1:
            index = index.repeat(repeats)
        return _pandas_frame(index, columns)
    made = {name: _column(name, column, library) for name, column in columns.items()}
    if is_a(given, "pyarrow", "RecordBatch"):
        return type(given).from_pydict({k: v.combine_chunks() for k, v in made.items()})
    return nw.from_dict(made, backend=library).to_native()


def _pandas_frame(index: Any, columns: dict[str, Array | Words]) -> Any:
    import pandas as pd

    made = {
        name: pd.Series(pd.Categorical.from_codes(column.codes, pd.Index(column.words)))
        if isinstance(column, Words)
        else pd.Series(column, dtype=column.dtype, copy=False)
        for name, column in columns.items()
    }
    frame = pd.DataFrame(made, copy=False)
    if index is not None and len(index) == len(frame):
        frame.index = index
    return frame


def _pandas_array(values: Array, before: Any) -> Any:
    """Nullable if the input was, or if it must be."""
    import pandas as pd

    plain = isinstance(before, np.dtype | pd.CategoricalDtype)
    if values.dtype.kind == "O" or (plain and not np.ma.is_masked(values)):
        return np.asarray(values)
    if isinstance(before, pd.ArrowDtype):
        return pd.arrays.ArrowExtensionArray(_column("", values, "pyarrow"))
    kinds = {"f": pd.arrays.FloatingArray, "b": pd.arrays.BooleanArray}
    kind: Any = kinds.get(values.dtype.kind, pd.arrays.IntegerArray)
    return kind(np.asarray(values), np.ma.getmaskarray(values))


def _column(name: str, values: Array | Words, library: Any) -> Any:
    """A column of polars or Arrow."""
    if isinstance(values, Words):
        words = nw.new_series(name, values.words, backend=library)
        return words[values.codes].to_native()
    if values.dtype.kind == "O":
        return _column_of_objects(name, values.tolist(), library)
    column = nw.new_series(name, np.asarray(values), backend=library)
    if np.ma.is_masked(values):
        present = nw.new_series(name, ~np.ma.getmaskarray(values), backend=library)
        column = column.to_frame().select(nw.when(present).then(nw.col(name)))[name]
    return column.to_native()


def _column_of_objects(name: str, items: list[Any], library: Any) -> Any:
    """Big integers, or their numerals. Arrow has only text for those beyond 64 bits."""
    dtype: Any = nw.Int64
    if any(isinstance(item, str) for item in items):
        dtype = nw.String
    elif any(not -(2**63) <= item < 2**63 for item in filter(None, items)):
        dtype = nw.Object
        if not nw.Implementation.from_backend(library).is_polars():
            dtype = nw.String
            items = [None if item is None else str(Decimal(item)) for item in items]
    return nw.new_series(name, items, dtype, backend=library).to_native()
