"""Which adapter reads what. A library is told by its objects' types, so none is imported to find out."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers import from_dask, from_numpy, from_pandas, from_xarray
from rfmetrics.containers.column import Axis, Column
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import Partitioned
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError, listing, warn

Adapter = Callable[[Any, str], Column | Partitioned]


def adapt(x: object, name: str) -> Column | Partitioned:
    """Read the argument `name`: a vector, a matrix, a raster or a frame."""
    return adapter_for(type(x))(x, name)


def column_of(x: object, name: str) -> Column:
    """`adapt`, for a function that needs its rows in memory."""
    column = x if type(x) is Column else adapter_for(type(x))(x, name)
    if type(column) is not Column:
        raise InputError(f"`{name}` is on Dask, but this function {NEEDS_ALL_ROWS}")
    return column


def as_vector(x: object, name: str) -> Column:
    """A column whose values are an array of one dimension. A matrix or a frame of one column will do."""
    column = x if type(x) is Column else column_of(x, name)
    values = column.values
    if type(values) is np.ndarray and values.ndim == 1:
        return column
    if column.shape[1:] not in ((), (1,)):
        raise InputError(
            f"`{name}` has shape {column.shape}, not one value a row. Pass a single column, or a map of classes as "
            "rf.raster_classes(x)."
        )
    if isinstance(values, Frame) and column.names:
        only = values.column(column.names[0], name)
        return as_vector(only, name).described(column.names, column.layout[:1])
    if not isinstance(values, np.ndarray):
        raise InputError(f"`{name}` holds lists or other containers. Pass one label or number a row.")
    return flattened(column).described(column.names, column.layout[:1])


def flattened(column: Column) -> Column:
    """The cells of an array of any shape, which its layout remembers."""
    values = column.array
    missing = None if column.missing is None else column.missing.ravel()
    return Column(
        values.ravel(), missing, column.dictionary, None, column.layout or tuple(map(Axis, values.shape))
    )


def frame_of(x: object) -> Frame | None:
    """None if x is not a table of named columns."""
    adapter = _frame_adapter(type(x))
    return None if adapter is None else adapter(x)


def frame_and_keys(data: Any, by: object) -> tuple[Frame, list[Hashable]]:
    """A frame, and the columns of `by`, of a groupby or of a grouped tibble."""
    kind = type(data)
    if by is None and isinstance(data, pd.DataFrame) and (keys := data.attrs.get(from_pandas.R_GROUPS)):
        # pandas hands attrs on to derived frames.
        if lost := [key for key in keys if key not in data.columns]:
            warn(
                f"`data` was grouped in R by {listing(lost)}, which it no longer has, so those groups are pooled. "
                "Keep the column, or pass by=[] to pool all rows."
            )
        by = [key for key in keys if key not in lost]
    elif (is_pandas := isinstance(data, pd.api.typing.DataFrameGroupBy)) or (
        kind.__name__ == "GroupBy" and _library(kind) == "dask"
    ):
        if by is not None:
            raise InputError("`by` was given for data that is already grouped. Use one or the other.")
        data, by = data.obj, data.keys if is_pandas else data.by
        if not all(isinstance(key, str | int) for key in (by if isinstance(by, list | tuple) else [by])):
            raise InputError("`data` is grouped by something other than column names. Group by columns.")
    if (adapter := _frame_adapter(type(data))) is not None:
        frame = adapter(data)
        return frame, [] if by is None else list(dict.fromkeys(frame.listed(by, "by")))
    fix = "Put vectors in one, as in pd.DataFrame({'truth': y, 'estimate': yhat}), and name its columns."
    if "GroupBy" in kind.__name__:
        fix = "Pass the frame itself, and name its keys as `by`."
    raise InputError(f"`data` must be a pandas, Polars, Arrow or Dask frame, not a {kind.__name__}. {fix}")


def _library(kind: type) -> str:
    known = ("polars", "pyarrow", "xarray", "dask")
    return next((top for base in kind.__mro__ if (top := base.__module__.partition(".")[0]) in known), "")


def _find_frame_adapter(kind: type) -> Callable[[Any], Frame] | None:
    library, bases = _library(kind), {base.__name__ for base in kind.__mro__}
    if issubclass(kind, Frame):
        return lambda frame: frame
    if issubclass(kind, pd.DataFrame):
        return from_pandas.PandasFrame
    if library == "dask" and "DataFrame" in bases:
        return from_dask.dask_frame
    if library == "polars" and "LazyFrame" in bases:
        from rfmetrics.containers.from_lazy import LazyPolarsFrame

        return LazyPolarsFrame
    if library in ("polars", "pyarrow") and bases & {"DataFrame", "Table", "RecordBatch"}:
        from rfmetrics.containers import from_arrow

        return from_arrow.PolarsFrame if library == "polars" else from_arrow.ArrowFrame
    return None


_ADAPTERS: dict[type | tuple[type, ...], Adapter] = {
    (Column, Partitioned): lambda x, name: x,
    np.ma.MaskedArray: from_numpy.masked_column,
    (list, tuple): from_numpy.list_column,
    pd.Series: from_pandas.series_column,
    pd.MultiIndex: from_numpy.other_column,
    pd.Categorical: from_pandas.categorical_column,
    (pd.Index, pd.api.extensions.ExtensionArray): from_pandas.values_column,
}


def _find_adapter(kind: type) -> Adapter:
    library, bases = _library(kind), {base.__name__ for base in kind.__mro__}
    if kind is np.ndarray:
        return from_numpy.array_column
    if library == "dask":
        return from_dask.dask_column
    if (frame := _frame_adapter(kind)) is not None:
        return lambda x, name: frame(x).select()
    if library == "xarray" and "DataArray" in bases:
        return _xarray_column
    if library in ("polars", "pyarrow") and bases & {"Series", "Array", "ChunkedArray"}:
        from rfmetrics.containers import from_arrow

        return from_arrow.polars_column if library == "polars" else from_arrow.arrow_column
    return next(
        (read for kinds, read in _ADAPTERS.items() if issubclass(kind, kinds)), from_numpy.other_column
    )


def _xarray_column(x: Any, name: str) -> Column | Partitioned:
    return from_xarray.xarray_column(x, name) if x.chunks is None else from_dask.lazy_xarray_column(x)


adapter_for: Callable[[type], Adapter] = lru_cache(maxsize=256)(_find_adapter)
_frame_adapter: Callable[[type], Callable[[Any], Frame] | None] = lru_cache(maxsize=256)(_find_frame_adapter)
