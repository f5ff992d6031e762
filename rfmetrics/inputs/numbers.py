"""Numeric vectors, weights and score matrices."""

from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import as_array, as_vector, library_of, values_of
from rfmetrics.inputs.frames import column_names, get_column, is_frame
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import level_name
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Columns

_INFINITY_BITS = 0x7FF << 52


def as_numbers(x: Any, name: str, logical: bool = True) -> Array:
    """A numeric vector in its own dtype, not copied if that can be avoided."""
    values = values_of(x) if type(x) is pd.Series else x
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "f":
        return values
    return _numeric(as_vector(x, name), name, logical)


def as_weights(x: Any, name: str) -> Array:
    """Finite numbers from zero up; missing ones pass."""
    weights = as_numbers(x, name)
    # As integers, the doubles from +0 to the largest lie below infinity, and all others above: one pass.
    if weights.dtype == np.float64 and weights.view(np.uint64).max(initial=0) < _INFINITY_BITS:
        return weights
    low, high = np.fmin.reduce(weights, initial=0), np.fmax.reduce(weights, initial=0)
    if low < 0 or high == np.inf:
        raise InputError(
            f"`{name}` holds {low if low < 0 else high}, but weights must be finite and not negative. "
            "Use 0 to leave a row out."
        )
    return weights


class Scores(NamedTuple):
    """One column of scores or several, with their names if they have any.

    `numbered` marks names that are only pandas' default 0, 1, 2, ...
    """

    values: Any
    names: tuple[str, ...] | None
    numbered: bool = False


def as_scores(x: Any, name: str) -> Scores:
    """A vector, a matrix or a frame of numbers. A single column becomes a vector."""
    if isinstance(x, Scores):
        return x
    if type(x) is np.ndarray and x.dtype.kind == "f" and (x.ndim == 1 or (x.ndim == 2 and x.shape[1] > 1)):
        return Scores(x, None)
    if isinstance(x, pd.DataFrame) and x.shape[1] > 1 and _is_one_block(x):
        return Scores(x.to_numpy(), tuple(map(level_name, x.columns)), isinstance(x.columns, pd.RangeIndex))
    if is_frame(x):
        scores = select_scores(x, column_names(x), name)
        return scores._replace(numbered=isinstance(x.columns, pd.RangeIndex))
    values = as_array(x, name)
    if values.ndim > 2 or values.shape[1:] == (0,):
        raise InputError(
            f"`{name}` has shape {values.shape}. Pass a row for each case and a column for each class."
        )
    if values.ndim == 2 and values.shape[1] > 1:
        return Scores(_numeric(values, name, logical=True), None)
    label = x.name if isinstance(x, pd.Series) or library_of(x) == "polars" else None
    return Scores(as_numbers(values, name), None if label is None else (level_name(label),))


def select_scores(frame: Any, columns: list[Any], name: str) -> Scores:
    """Columns of a frame, without copying them."""
    if not columns:
        raise InputError(f"No columns were given for `{name}`. Give those that hold the probabilities.")
    arrays = [as_numbers(get_column(frame, column, name), f"{name}[{column!r}]") for column in columns]
    return Scores(arrays[0] if len(arrays) == 1 else Columns(arrays), tuple(map(level_name, columns)))


def _is_one_block(frame: pd.DataFrame) -> bool:
    """Whether to_numpy() is a view of floats, or a copy too small to matter."""
    top = frame.iloc[:1].to_numpy() if frame.size > 1 << 16 else None
    if top is None:
        return bool(frame.to_numpy().dtype.kind == "f")
    return top.dtype.kind == "f" and np.may_share_memory(top, frame.iloc[:, 0].to_numpy())


def _numeric(values: Any, name: str, logical: bool) -> Array:
    kind = values.dtype.kind
    if isinstance(values, pd.Categorical):
        raise InputError(f"`{name}` is a factor, but must hold numbers. Pass the numeric column.")
    if kind == "b" and not logical:
        raise InputError(f"`{name}` is logical, but must hold numbers. Convert it with .astype(float).")
    if kind in "iufb":
        if not isinstance(values, np.ndarray):
            return np.asarray(values.to_numpy(np.float64, na_value=NA))
        return values.view(np.uint8) if kind == "b" else values
    if kind in "mM":
        raise InputError(f"`{name}` holds dates or durations, but must hold numbers. Convert it to a unit.")
    cells = np.asarray(values, dtype=object)
    numbers = [_number(cell, name) for cell in cells.flat]
    return np.array(numbers, dtype=np.float64).reshape(cells.shape)


def _number(cell: object, name: str) -> float:
    if cell is None or cell is pd.NA:
        return NA
    if isinstance(cell, Real | Decimal | np.bool_):
        try:
            return float(cell)
        except OverflowError:
            raise InputError(f"`{name}` holds a number too large for a double. Scale it down.") from None
    raise InputError(
        f"`{name}` must hold numbers, but holds {cell!r}. Convert it, for example with pd.to_numeric()."
    )
