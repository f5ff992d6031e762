"""Vectors from any library, and the rule that pairs their rows."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.partitioned import NEEDS_ALL_ROWS, PartitionedInput, is_partitioned
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA

_INDEXED = pd.Series, pd.DataFrame


def library_of(x: object) -> str:
    """The top-level package of an object's type, found without importing anything."""
    return type(x).__module__.partition(".")[0]


def values_of(x: pd.Series | pd.Index) -> Any:
    """The array inside, with its time zone or any other extension type."""
    return x.values if isinstance(x.dtype, np.dtype) else x.array


def as_array(x: Any, name: str) -> Any:
    """A NumPy array of any dtype and shape, or a pandas extension array. Null numbers become NA."""
    if isinstance(x, pd.Series | pd.Index):
        return values_of(x)
    if isinstance(x, pd.api.extensions.ExtensionArray):
        return x
    if isinstance(x, np.ma.MaskedArray):
        return np.where(x.mask, np.array(NA if x.dtype.kind in "iuf" else None), x.data)
    if x is None or isinstance(x, str | bytes | Mapping | Set):
        hint = "Pass a list of values; only frame forms take column names." if isinstance(x, str) else ""
        raise InputError(f"`{name}` is {_describe(x)}. {hint or 'Pass a list, an array or a Series.'}")
    if is_partitioned(x):
        raise PartitionedInput(f"`{name}` is on Dask, but this function {NEEDS_ALL_ROWS}")
    try:
        values = np.asarray(x)
    except ValueError:
        raise InputError(f"`{name}` has rows of different lengths. Give every row the same number.") from None
    if values.dtype.kind == "U" and not isinstance(x, np.ndarray):
        return np.asarray(x, dtype=object)  # NumPy would turn a NaN among text into "nan"
    if values.dtype.kind == "f" and values.ndim == 1 and library_of(x) in ("polars", "pyarrow"):
        nulls = getattr(x, "null_count", 0)
        if nulls() if callable(nulls) else nulls:
            filled, missing = np.asarray(x.fill_null(0)), np.asarray(x.is_null())
            if filled.dtype.kind in "iu":  # as floats, large ones would merge
                return pd.arrays.IntegerArray(filled, missing)
            return np.where(missing, NA, values.astype(np.float64))
    return values


def as_vector(x: Any, name: str) -> Any:
    """`as_array`, for one value a row. A single column will do."""
    values = as_array(x.iloc[:, 0] if isinstance(x, pd.DataFrame) and x.shape[1] == 1 else x, name)
    if values.ndim == 1:
        return values
    if values.ndim == 0 and values.dtype == object:
        raise InputError(f"`{name}` is {_describe(x)}. Pass a list, an array or a Series.")
    if values.ndim == 0 or values.shape[1:] == (1,):
        return values.reshape(-1)
    raise InputError(
        f"`{name}` has shape {values.shape}, not one value a row. Pass a single column, or .ravel() it."
    )


def holds_numbers(x: Any, name: str) -> bool:
    """Whether a vector is numeric, rather than a factor, text or logical."""
    if is_partitioned(x):
        return bool(x.dtype.kind in "iuf")
    values = as_vector(x[:64] if library_of(x) in ("polars", "pyarrow") else x, name)
    if isinstance(values, pd.Categorical) or hasattr(getattr(x, "type", None), "index_type"):
        return False
    inferred = pd.api.types.infer_dtype(values, skipna=True)
    return inferred in ("integer", "floating", "mixed-integer-float", "integer-na", "decimal")


def check_paired(names: Sequence[str], given: Sequence[Any], lengths: Sequence[int]) -> None:
    """Refuse inputs whose rows do not pair by position."""
    if lengths.count(lengths[0]) != len(lengths):
        other = next(i for i, length in enumerate(lengths) if length != lengths[0])
        raise InputError(
            f"`{names[0]}` has {lengths[0]:,} rows but `{names[other]}` has {lengths[other]:,}. "
            "Rows pair by position and are not recycled: pass inputs of the same length."
        )
    seen: list[tuple[str, Any]] = []
    for name, x in zip(names, given, strict=False):
        if isinstance(x, _INDEXED):
            for earlier, index in seen:
                if _is_reordered(index, x.index):
                    raise InputError(
                        f"`{earlier}` and `{name}` have the same index labels in a different order, but rows "
                        "pair by position. Align them with .reindex(), or pass .to_numpy() to keep the order."
                    )
            seen.append((name, x.index))


def _is_reordered(ours: pd.Index, theirs: pd.Index) -> bool:
    if ours.is_(theirs) or ours.equals(theirs):
        return False
    if ours.dtype.kind == theirs.dtype.kind == "i" and np.sum(ours.values) != np.sum(theirs.values):
        return False
    codes, labels = ours.to_flat_index().append(theirs.to_flat_index()).factorize(use_na_sentinel=False)
    first, second = (np.bincount(half, minlength=len(labels)) for half in np.split(codes, 2))
    return bool(np.array_equal(first, second))


def _describe(x: object) -> str:
    return repr(x) if x is None or isinstance(x, str) else f"a {type(x).__name__}"
