"""Declaring classes: R's ``factor()``, and rasters of class codes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import adapt, flattened
from rfmetrics.containers.column import Column, Order
from rfmetrics.containers.from_dask import Partitioned, mapped_series
from rfmetrics.containers.from_pandas import categorical
from rfmetrics.docstrings import documented
from rfmetrics.inputs.labels import Labels, as_labels, on_levels
from rfmetrics.inputs.levels import Levels, factor_levels
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.partitioned import levels_of_vector
from rfmetrics.inputs.vectors import cells
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import kind_of, plain_label
from rfmetrics.typing import IntoLabels, IntoNumbers, IntoScores

# Float rasters mark no data by the least float32, which programs print with fewer digits than it has.
_LARGEST_CODE = 1e30


def declared_levels(levels: object, order: Order = Order.FACTOR) -> Levels:
    """The `levels` that a user lists."""
    return factor_levels(cells(levels, "levels"), "levels", order)


@documented
def factor(x: IntoLabels, levels: IntoLabels | None = None, ordered: bool = False) -> pd.Categorical:
    """R's ``factor()``: numbers in numeric order, text in en_US collation.

    As in R, the first level is the event of yardstick's metrics, so for 0/1 labels give ``levels=[1, 0]``.

    Parameters
    ----------
    x : array-like
        The labels.
    levels : array-like
        The classes, in order; any other value becomes missing. By default the sorted values of `x`; a factor
        keeps its order and loses its unused levels.
    ordered : bool
        Whether the classes are ranked, as low, medium and high are.

    Returns
    -------
    Categorical
        The labels with their levels. Dask input stays on Dask.

    >>> list(rf.factor(["dry", "Bog", "ash"]).categories)
    ['ash', 'Bog', 'dry']
    """
    order = Order.ORDERED if flag(ordered, "ordered") else Order.FACTOR
    column = adapt(x, "x")
    wanted = None if levels is None else declared_levels(levels, order)
    if isinstance(column, Column):
        return _factor(wanted, order, column)
    wanted = wanted or _vouched(levels_of_vector(column, "x")).having(order)
    if column.is_array:
        return column.changed(partial(_relevelled, wanted))
    return mapped_series(column, partial(_factor, wanted, order))


def _vouched(levels: Levels) -> Levels:
    if levels.doubted:
        raise InputError(f"`x` {levels.lost_order}. Give them as `levels`.")
    return levels


def _factor(wanted: Levels | None, order: Order, column: Column) -> pd.Categorical:
    labels = as_labels(column, "x", most=None)
    if wanted is None:
        coded = Labels(labels.codes, _vouched(labels.levels).having(order)).coded.compacted()
    else:
        coded = labels.relevel(wanted).coded
    return categorical(coded, column.layout if len(column.layout) > 1 else ())


def _relevelled(levels: Levels, column: Column) -> Column:
    return as_labels(column, "x", most=None).relevel(levels).coded.column()


@documented
def raster_classes(
    raster: IntoScores, levels: IntoLabels | None = None, nodata: float | IntoNumbers | None = None
) -> IntoLabels:
    """Declare an array of class codes, of any shape, as classes.

    Two rasters must have the same shape and, in xarray, the same dimensions and coordinates. A Dask array is
    not read until it is scored.

    Parameters
    ----------
    raster : array-like
        The class code of each cell: a NumPy, xarray or Dask array.
    levels : array-like
        The codes, in order, which makes a factor and any other value an error. On Dask they save a pass.
        By default the classes are plain labels.
    nodata : number, or a list of them
        Values that mean missing. Masked cells and xarray's ``_FillValue`` are missing too.

    Returns
    -------
    array-like
        The cells as labels, for `classAcc` and the class metrics' ``_vec`` forms.

    >>> import dask.array as da
    >>> mapped = rf.raster_classes(da.from_array(np.array([[1, 1], [2, 255]]), chunks=1), nodata=255)
    >>> surveyed = rf.raster_classes(da.from_array(np.array([[1, 2], [2, 2]]), chunks=1))
    >>> rf.classAcc(mapped, surveyed).overallAcc
    0.6666667
    """
    column = adapt(raster, "raster")
    declared = None if levels is None else declared_levels(levels)
    given = [] if nodata is None else cells([nodata] if np.isscalar(nodata) else nodata, "nodata")
    if declared is not None and (both := [value for value in given if declared.find(value) >= 0]):
        raise InputError(f"`nodata` is {both[0]!r}, which is also one of the `levels`. Take it out of them.")
    if isinstance(column, Partitioned):
        fills = [_as_cell(value, column.collection.dtype) for value in given]
        return column.changed(partial(_raster_block, declared, fills))
    if not isinstance(column.values, np.ndarray):
        raise InputError("`raster` is not an array of class codes. Pass one, as from frame.to_numpy().")
    flat, dtype = flattened(column), column.values.dtype if column.dictionary is None else np.dtype(object)
    block = _raster_block(declared, [_as_cell(value, dtype) for value in given], flat)
    classes: IntoLabels = categorical(as_labels(block, "raster").coded, flat.layout)
    return classes


def _as_cell(nodata: object, dtype: np.dtype[Any]) -> object:
    """A no-data value as a raster of this type holds it."""
    value = plain_label(nodata)
    if dtype.kind not in "iufb":
        return value
    if value is None and dtype.kind == "f":
        return None
    if kind_of(value) == "numbers":
        with np.errstate(all="ignore"):
            cell = np.array(value).astype(dtype)[()]
        if cell.item() == value or (dtype.kind == "f" and np.isfinite(cell)):
            return plain_label(cell)
    raise InputError(
        f"`nodata` is {nodata!r}, which no cell of a {dtype} raster can hold. Give the value that this raster uses."
    )


def _raster_block(declared: Levels | None, fills: Sequence[object], column: Column) -> Column:
    labels = as_labels(column, "raster")
    found = labels.levels
    absent = set(map(found.find, fills))
    kept = [value for code, value in enumerate(found.values) if code not in absent]
    if huge := [value for value in kept if isinstance(value, int | float) and abs(value) > _LARGEST_CODE]:
        raise InputError(f"`raster` holds {float(huge[0])!r}, which is no class code. Add it to `nodata`.")
    classes = labels.relevel(factor_levels(kept, "raster", found.order)).coded.column()
    return classes if declared is None else on_levels(declared, "raster", classes)
