"""Integer rasters as classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.labels import Labels, Levels, as_labels, declared_levels, on_levels, sorted_levels
from rfmetrics.inputs.partitioned import is_partitioned
from rfmetrics.rbase.conditions import InputError


@dataclass(frozen=True)
class RasterClasses:
    """A Dask array to be read as a factor. Values outside `levels` are an error if `strict`, else missing."""

    array: Any
    levels: Levels | None
    nodata: float | None = None
    strict: bool = True

    dtype = np.dtype(object)

    @property
    def ndim(self) -> int:
        return int(self.array.ndim)


def read_classes(levels: Levels | None, nodata: float | None, strict: bool, block: Any) -> Labels:
    """The labels of one block of a `RasterClasses`."""
    labels = as_labels(block.ravel(), "raster")
    labels = labels.relevel(
        sorted_levels(v for v in labels.levels.values if v != nodata)._replace(declared=True)
    )
    if levels is None:
        return labels
    return on_levels(labels, levels, "raster") if strict else labels.relevel(levels)


def raster_classes(raster: Any, levels: Sequence[Any] | None = None, nodata: float | None = None) -> Any:
    """Declare an array of class codes, of any shape, as a factor whose `nodata` value is missing.

    A Dask array is not read until it is scored. Giving the `levels` saves the pass that finds them, and any
    other value is then an error.

    >>> import dask.array as da
    >>> mapped = rf.raster_classes(da.from_array(np.array([[1, 1], [2, 255]]), chunks=1), nodata=255)
    >>> surveyed = rf.raster_classes(da.from_array(np.array([[1, 2], [2, 2]]), chunks=1))
    >>> rf.classAcc(mapped, surveyed).overallAcc
    0.6666667
    """
    declared = None if levels is None else declared_levels(levels)
    if declared is not None and nodata in declared.values:
        raise InputError(f"`nodata` is {nodata!r}, which is also one of the `levels`. Take it out of them.")
    if is_partitioned(raster):
        return RasterClasses(getattr(raster, "data", raster), declared, nodata)
    labels = read_classes(declared, nodata, True, np.asanyarray(raster))
    return pd.Categorical.from_codes(labels.codes.copy(), pd.Index(labels.levels.values))
