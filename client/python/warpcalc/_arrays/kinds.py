"""Results as the kind of object that came in: a frame, a column or a tensor."""

import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from .frames import (
    PLAIN,
    Array,
    columns_of,
    index_of,
    is_a,
    is_block,
    is_frame,
    is_pandas_array,
    series_of,
)


class Words(NamedTuple):
    """A column of text with few distinct values."""

    codes: Array
    words: list[str]

    def spelled(self) -> Any:
        return np.array(self.words, object)[self.codes]


def like(given: Any, values: Array) -> Any:
    """Results as the same kind of thing as an input of their shape, with its labels."""
    if is_block(given) and not np.ma.is_masked(values):
        return type(given)(values, given.index, given.columns, copy=False)
    if is_frame(given):
        return with_values(columns_of(given), list(values.T), given)
    if is_a(given, "pandas", "Series"):
        column = _pandas_array(values, given.dtype)
        return type(given)(column, given.index, column.dtype, given.name, copy=False)
    if is_pandas_array(given):
        return _pandas_array(values, given.dtype)
    if (series := series_of(given)) is not None:
        if series.implementation.is_pandas_like():
            return values
        column = _column(series.name, values, series.implementation)
        return column.combine_chunks() if is_a(given, "pyarrow", "Array") else column
    if isinstance(given, PLAIN) or values.dtype.kind == "O" or np.ma.is_masked(values):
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
    library = _library_of(given)
    if library == "pandas":
        index = index_of(given)
        if repeats > 1:
            index = index.repeat(repeats)
        return _pandas_frame(index, columns)
    made = {name: _column(name, column, library) for name, column in columns.items()}
    if is_a(given, "pyarrow", "RecordBatch"):
        return type(given).from_pydict({k: v.combine_chunks() for k, v in made.items()})
    return nw.from_dict(made, backend=library).to_native()


def report(
    given: Any,
    labels: dict[str, Array],
    columns: dict[Any, Array],
    indexed: bool = True,
) -> Any:
    """A frame of an input's library, or else of pandas, with rows that are not its own.

    The labels are the first columns, or else, if they are `indexed`, pandas' index.
    """
    library = _library_of(given)
    # A caller's label must not take the place of a result.
    labels = {f"{k}_group" if k in columns else k: v for k, v in labels.items()}
    if library == "pandas":
        import pandas as pd

        frame = pd.DataFrame(labels | columns).infer_objects()
        return frame.set_index(list(labels)) if indexed else frame
    made = {
        str(name): column.tolist() if column.dtype.kind == "O" else column
        for name, column in (labels | columns).items()
    }
    return nw.from_dict(made, backend=library).to_native()


def _library_of(given: Any) -> Any:
    library = type(given).__module__.partition(".")[0]
    return library if library in ("polars", "pyarrow") else "pandas"


def _pandas_frame(index: Any, columns: dict[str, Array | Words]) -> Any:
    import pandas as pd

    made = {
        name: pd.Categorical.from_codes(column.codes, pd.Index(column.words))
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
