"""NumPy's arrays, Python's lists, and whatever else NumPy can read."""

from collections.abc import Mapping, Sequence, Set

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Column, Dictionary
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array

_LARGEST_EXACT = 2.0**53


def array_column(x: Array, name: str) -> Column:
    if not (x.dtype.isnative and x.ndim):
        x = np.atleast_1d(x.astype(x.dtype.newbyteorder("=")))
    return Column(x) if x.dtype.kind not in "mM" else _times(x, name)


def masked_column(x: "np.ma.MaskedArray[tuple[int, ...], np.dtype[np.generic]]", name: str) -> Column:
    values, missing = np.asarray(x.data), np.ma.getmaskarray(x)
    if values.dtype.kind in "mM":
        return _times(np.where(missing, values.dtype.type("NaT"), values), name)
    return Column(array_column(values, name).values, missing)


def list_column(x: Sequence[object], name: str) -> Column:
    first = x[0] if len(x) else None
    if is_table(first):  # NumPy would take the cells, and drop their names
        return Column(np.fromiter(x, object, len(x)))
    values = _converted(x, name)
    kind = values.dtype.kind
    # NumPy turns a NaN among text into "nan", and rounds long integers that stand beside a float.
    if kind in "US" or (
        kind == "f" and ((abs(values) >= np.float64(_LARGEST_EXACT)) & np.isfinite(values)).any()
    ):
        values = np.asarray(x, dtype=object)
    return array_column(values, name)


def is_table(x: object) -> bool:
    """Whether an element of a list is a frame, a mapping of columns or a list of records."""
    if isinstance(x, list | np.ndarray):
        return np.ndim(x[:1] if isinstance(x, list) else x) == 1 and len(x) > 0 and isinstance(x[0], Mapping)
    return isinstance(x, Mapping) or hasattr(x, "columns")


def other_column(x: object, name: str) -> Column:
    if isinstance(x, str):
        raise InputError(f"`{name}` is {x!r}. Pass a list of values; only frame forms take column names.")
    values = np.asarray(None) if isinstance(x, bytes | Mapping | Set) else _converted(x, name)
    if values.ndim == 0 and values.dtype == object:
        described = "None" if x is None else f"a {type(x).__name__}"
        raise InputError(f"`{name}` is {described}. Pass a list, an array or a Series.")
    return array_column(values, name)


def _converted(x: object, name: str) -> Array:
    try:
        return np.asarray(x)
    except ValueError:
        raise InputError(f"`{name}` has rows of different lengths. Give every row the same number.") from None


def _times(x: Array, name: str) -> Column:
    """Dates and durations can only be labels, and pandas compares them whatever their unit."""
    try:
        codes, values = pd.factorize(pd.Index(x.ravel()))
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` is of type {x.dtype}. Convert it to days or a finer unit.") from error
    return Column(codes.reshape(x.shape), None, Dictionary(values))
