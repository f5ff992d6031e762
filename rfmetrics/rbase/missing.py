"""R's ``NA``, kept apart from ``NaN`` by its payload."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rfmetrics.docstrings import documented

_PAYLOAD = 1954
_Scalar: TypeAlias = float | np.number[Any] | None
_Vector: TypeAlias = Sequence[_Scalar] | NDArray[Any]
_Marks: TypeAlias = "bool | NDArray[np.bool_] | pd.Series[bool] | pd.DataFrame"

NA: float = np.uint64(0x7FF8000000000000 | _PAYLOAD).view(np.float64).item()


@overload
def is_na(x: _Scalar) -> bool: ...
@overload
def is_na(x: _Vector) -> NDArray[np.bool_]: ...
@overload
def is_na(x: object) -> _Marks: ...
@documented
def is_na(x: object) -> _Marks:
    """R's ``is.na()``: true for NA and NaN alike, and for None and ``pd.NA``.

    >>> rf.is_na([1.0, rf.NA, float("nan")])
    array([False,  True,  True])
    """
    keeps_labels = np.ndim(x) == 0 or isinstance(x, pd.Series | pd.DataFrame)  # type: ignore[arg-type]
    return pd.isna(x if keeps_labels else np.asarray(x, dtype=None if hasattr(x, "shape") else object))


@overload
def is_nan(x: _Scalar) -> bool: ...
@overload
def is_nan(x: _Vector) -> NDArray[np.bool_]: ...
@overload
def is_nan(x: object) -> _Marks: ...
@documented
def is_nan(x: object) -> _Marks:
    """R's ``is.nan()``: true for NaN, false for NA.

    >>> rf.is_nan([1.0, rf.NA, float("nan")])
    array([False, False,  True])
    """
    if isinstance(x, pd.DataFrame):
        return x.apply(is_nan)
    values = np.asarray(x)
    if values.dtype == object:
        values = np.reshape([v if isinstance(v, float) else 0.0 for v in values.flat], values.shape)
    if values.dtype.kind == "f":
        doubles = values.astype(np.float64)
        found = np.isnan(doubles) & (doubles.view(np.uint64) & 0xFFFFFFFF != _PAYLOAD)
    else:
        found = np.zeros(values.shape, bool)
    if hasattr(x, "is_null"):  # Polars and Arrow
        found &= ~np.asarray(x.is_null())
    elif isinstance(getattr(x, "dtype", None), pd.api.extensions.ExtensionDtype):
        found &= ~np.asarray(pd.isna(x))
    if isinstance(x, pd.Series):
        return pd.Series(found, index=x.index, name=x.name)
    return found if values.ndim else bool(found)


def is_not_available(values: Any) -> Any:
    """NA, as opposed to NaN."""
    return np.isnan(values) & ~np.asarray(is_nan(values))


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """``np.where`` that stays cheap on the scalars of an ungrouped call."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, chosen, otherwise)
    return chosen if condition else otherwise


def na_where(condition: Any, values: Any) -> Any:
    """Replace values by NA where the condition holds."""
    return where(condition, _NA_SCALAR, values)


def anywhere(condition: Any) -> bool:
    """``np.any`` that stays cheap on scalars and short arrays."""
    return bool(np.count_nonzero(condition) if isinstance(condition, np.ndarray) else condition)


# A NumPy scalar divides by zero as R does; a Python float raises.
_NA_SCALAR = np.float64(NA)
