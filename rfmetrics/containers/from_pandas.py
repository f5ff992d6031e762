"""pandas' Series, arrays and frames."""

from collections import deque
from collections.abc import Hashable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Axis, Coded, Column, Dictionary, Layout, Order
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_numpy import array_column
from rfmetrics.containers.row_arrays import RowArray
from rfmetrics.summaries.rows import Array

#: Keys in a frame's `attrs`: the columns that R had grouped it by, and what hardhat's columns of weights are.
R_GROUPS, R_WEIGHTS = "r_groups", "weights_are"

# Reading an Index costs as much as scoring 200 rows, and a dtype never changes. Equal ones may differ in order.
_RECENT_FACTORS: deque[tuple[pd.CategoricalDtype, Dictionary]] = deque(maxlen=4)
_CHEAP_COPY = 1 << 16
_WRAPPERS = pd.Series, pd.Index
_NULLABLE = pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray


class Classes(pd.Categorical):  # type: ignore[misc]
    """A factor that remembers how its rows were laid out, as a raster's are."""

    layout: Layout = ()


class PlainClasses(Classes):
    """Plain labels, with the classes that they lack. Nobody chose their order, so none is the event."""


def categorical(coded: Coded, layout: Layout = ()) -> pd.Categorical:
    """Classes to hand to the user, which read back as they are now."""
    order = coded.dictionary.order
    kind = PlainClasses if order < Order.FACTOR else Classes if layout else pd.Categorical
    labels = coded.dictionary.labels()
    exact = pd.Index(labels).tolist() == list(labels)  # beside a float, a long integer would be rounded
    made = kind.from_codes(
        coded.codes.copy(), pd.Index(labels, None if exact else object), order is Order.ORDERED
    )
    if layout:
        made.layout = layout
    return made


def categorical_column(x: pd.Categorical, name: str) -> Column:
    dtype, layout = x.dtype, x.layout if isinstance(x, Classes) else ()
    if type(x) is PlainClasses and not x.ordered:
        return Column(x.codes, None, Dictionary(x.categories, Order.UNVOUCHED), None, layout)
    for known, dictionary in _RECENT_FACTORS.copy():
        if known is dtype:
            return Column(x.codes, None, dictionary, None, layout)
    dictionary = Dictionary(dtype.categories, Order.ORDERED if dtype.ordered else Order.FACTOR)
    _RECENT_FACTORS.appendleft((dtype, dictionary))
    return Column(x.codes, None, dictionary, None, layout)


def values_column(x: pd.Series | pd.Index | pd.api.extensions.ExtensionArray, name: str) -> Column:
    """Without any name or index."""
    if isinstance(x, _WRAPPERS):
        if isinstance(x.dtype, np.dtype):
            return array_column(x.values, name)
        x = x.array
    if isinstance(x, pd.Categorical):
        return categorical_column(x, name)
    if isinstance(x, RowArray):
        return Column(x)
    if isinstance(x, _NULLABLE):
        return Column(x.to_numpy(x.dtype.numpy_dtype, na_value=x.dtype.type(0)), x.isna())
    if isinstance(x, pd.arrays.ArrowExtensionArray):
        from rfmetrics.containers.from_arrow import arrow_column

        return arrow_column(x.__arrow_array__(), name)
    if isinstance(x, pd.arrays.NumpyExtensionArray | pd.arrays.SparseArray):
        return array_column(np.asarray(x), name)
    codes, values = x.factorize()
    return Column(codes, None, Dictionary(pd.Index(values)))


def series_column(x: pd.Series, name: str) -> Column:
    column = values_column(x, name)
    column.names, column.layout = None if x.name is None else (x.name,), (Axis(len(x), None, x.index),)
    return column


class PandasFrame(Frame):
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame, self.numbered = frame, isinstance(frame.columns, pd.RangeIndex)

    @property
    def layout(self) -> Layout:
        return tuple(Axis(len(labels), None, labels) for labels in self._frame.axes)

    @cached_property
    def names(self) -> list[Hashable]:  # type: ignore[override]
        return list(self._frame.columns.tolist())

    def _count(self, name: Hashable) -> int:
        columns = self._frame.columns
        return int(name in columns) if columns.is_unique and columns.nlevels == 1 else super()._count(name)

    def __len__(self) -> int:
        return len(self._frame)

    def _read(self, name: Hashable, argument: str) -> Column:
        return values_column(self._frame[name], argument)

    def weights_are(self, name: Hashable) -> str | None:
        declared: Mapping[Hashable, str] = self._frame.attrs.get(R_WEIGHTS, {})
        return declared.get(name)

    def matrix(self) -> Array | None:
        frame = self._frame
        if frame.size > _CHEAP_COPY:
            top = frame.iloc[:1].to_numpy()
            if top.dtype.kind != "f" or not np.may_share_memory(top, frame.iloc[:, 0].to_numpy()):
                return None
        values: Array = frame.to_numpy()
        return values if values.dtype.kind == "f" else None
