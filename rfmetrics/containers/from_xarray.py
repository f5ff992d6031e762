"""xarray's arrays: their dimensions, coordinates and fill values."""

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rfmetrics.containers.column import Axis, Column, Layout
from rfmetrics.containers.from_numpy import array_column

if TYPE_CHECKING:
    from xarray import DataArray

_FILL_ATTRIBUTES = "_FillValue", "missing_value", "nodata", "nodatavals"


def axes_of(x: "DataArray") -> Layout:
    """xarray's own "dim_0" is no name."""
    return tuple(
        Axis(x.sizes[dim], None if re.fullmatch(r"dim_\d+", str(dim)) else dim, x.indexes.get(dim))
        for dim in x.dims
    )


def names_of(x: "DataArray") -> Sequence[Hashable] | None:
    """A vector's name, or the coordinates of the last axis, which name a matrix's columns."""
    if x.ndim == 1:
        return None if x.name is None else (x.name,)
    return x.indexes[x.dims[-1]].tolist() if x.ndim and x.dims[-1] in x.indexes else None


def fill_values(x: "DataArray") -> tuple[object, ...]:
    return tuple(
        fill
        for key in _FILL_ATTRIBUTES
        for fill in np.ravel(x.attrs.get(key, ())).tolist()
        if fill is not None
    )


def without_fills(fills: Sequence[object], column: Column) -> Column:
    """With the cells that hold one of these values missing."""
    if not fills or column.dictionary is not None:
        return column
    marks = [column.values == fill for fill in fills] + ([] if column.missing is None else [column.missing])
    return Column(column.values, np.logical_or.reduce(marks), None, column.names, column.layout)


def xarray_column(x: "DataArray", name: str) -> Column:
    return without_fills(fill_values(x), array_column(x.to_numpy(), name)).described(names_of(x), axes_of(x))
