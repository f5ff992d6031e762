"""Numeric vectors, weights and score matrices."""

from collections.abc import Hashable, Sequence
from decimal import Decimal
from numbers import Real
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import as_vector, column_of
from rfmetrics.containers.column import Coded, Column, Order
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import Partitioned, side_by_side
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Columns, Values

#: Metrics multiply sums of weights, so the largest weight must lie between this and its inverse.
HEAVIEST_WEIGHT = 1e100
_WEIGHT_BITS = np.array([1 / HEAVIEST_WEIGHT, HEAVIEST_WEIGHT]).view(np.uint64).tolist()
_NUMERIC = ("integer", "floating", "mixed-integer-float", "integer-na", "decimal")


def as_numbers(x: object, name: str, logical: bool = True) -> Array:
    """A numeric vector in its own dtype, not copied if that can be avoided."""
    if type(x) is Column and x.missing is None and x.dictionary is None:
        values = x.values
        if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fi":
            return values
    return _numeric(as_vector(x, name), name, logical)


def holds_numbers(column: Column | Partitioned, name: str) -> bool:
    """Whether a vector is numeric, rather than a factor, text or logical."""
    if isinstance(column, Partitioned):
        column = side_by_side({name: column})[0].column(name, name)
    vector = as_vector(column, name)
    if vector.dictionary is not None:
        return False
    return pd.api.types.infer_dtype(vector.values, skipna=True) in _NUMERIC


def outside_0_to_1(values: Array, slack: float = 0.0) -> Values | None:
    """The least value if it is no probability, or else the greatest if that is none. Missing ones pass."""
    low, high = np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)
    return low if low < -slack else high if high > 1 + slack else None


def as_weights(x: object, name: str) -> Array:
    """Finite numbers from zero up; missing ones pass."""
    weights = as_numbers(x, name)
    # As integers, the doubles from +0 up are in order and lie below all others: one pass.
    if (
        weights.dtype == np.float64
        and _WEIGHT_BITS[0] <= weights.view(np.uint64).max(initial=0) <= _WEIGHT_BITS[1]
    ):
        return weights
    low, high = np.fmin.reduce(weights, initial=0), float(np.fmax.reduce(weights, initial=0))
    if low < 0 or high == np.inf:
        raise InputError(
            f"`{name}` holds {low if low < 0 else high}, but weights must be finite and not negative. "
            "Use 0 to leave a row out."
        )
    if high and not 1 / HEAVIEST_WEIGHT <= high <= HEAVIEST_WEIGHT:
        raise InputError(
            f"The largest of `{name}` is {high:g}, outside the limits {1 / HEAVIEST_WEIGHT:g} and "
            f"{HEAVIEST_WEIGHT:g}. Divide them all by it."
        )
    return weights


class Scores(NamedTuple):
    """One column of scores or several, with their names if they have any.

    `numbered` marks names that are only pandas' default 0, 1, 2, ... If the columns have been put in level
    order, `given_order` has the class of each as it came. `both` marks a model's own two columns.
    """

    values: Array | Columns
    names: Sequence[Hashable] | None = None
    numbered: bool = False
    given_order: tuple[int, ...] | None = None
    both: bool = False


def as_scores(column: Column, name: str) -> Scores:
    """A vector, a matrix or a frame of numbers. A single column becomes a vector."""
    values, names = column.values, column.names
    if isinstance(values, Frame):
        if not names:
            raise InputError(f"No columns were given for `{name}`. Give those that hold the probabilities.")
        whole = bool(column.layout)  # a selection has none
        if whole and len(names) > 1 and (cells := cast(Frame, values).matrix()) is not None:
            return Scores(cells, names, values.numbered)
        arrays = [as_numbers(values.column(own, name), f"{name}[{own!r}]") for own in names]
        return Scores(arrays[0] if len(arrays) == 1 else Columns(arrays), names, whole and values.numbered)
    if not isinstance(values, np.ndarray) or values.ndim == 1 or values.shape[1:] == (1,):
        return Scores(as_numbers(column, name), names)
    if values.ndim > 2 or values.shape[1] == 0:
        raise InputError(
            f"`{name}` has shape {values.shape}. Pass a row for each case and a column for each class."
        )
    return Scores(_numeric(column, name, True), names)


def as_matrix(x: object, name: str) -> Array:
    """Numbers with a row for each case."""
    values = as_scores(column_of(x, name), name).values
    return np.asarray(values[:, None] if values.ndim == 1 else values[:])


def _numeric(column: Column, name: str, logical: bool) -> Array:
    values = column.array
    kind = values.dtype.kind
    if column.dictionary is not None:
        return _decoded(Coded(values, column.dictionary), name, logical)
    if kind == "b" and not logical:
        raise InputError(f"`{name}` is logical, but must hold numbers. Convert it with .astype(float).")
    if column.missing is not None and column.missing.any():
        values = np.where(column.missing, np.float64(NA) if kind in "iufb" else np.array(None), values)
    if kind in "iufb":
        return values.view(np.uint8) if kind == "b" and values.itemsize == 1 else values
    return np.array([_number(cell, name) for cell in values.astype(object).flat], np.float64).reshape(
        values.shape
    )


def _decoded(coded: Coded, name: str, logical: bool) -> Array:
    """A dictionary that is no factor only saves space."""
    values = np.asarray(coded.dictionary.values)
    if coded.dictionary.order >= Order.FACTOR:
        raise InputError(f"`{name}` is a factor, but must hold numbers. Pass the numeric column.")
    if coded.dictionary.values.dtype.kind in "mM":
        raise InputError(f"`{name}` holds dates or durations, but must hold numbers. Convert it to a unit.")
    return np.asarray(np.append(_numeric(Column(values), name, logical), NA)[coded.codes])


def _number(cell: object, name: str) -> float:
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return NA
    if isinstance(cell, Real | Decimal | np.bool_) and not isinstance(cell, np.timedelta64):
        try:
            return float(cell)
        except OverflowError:
            raise InputError(f"`{name}` holds a number too large for a double. Scale it down.") from None
    raise InputError(
        f"`{name}` must hold numbers, but holds {cell!r}. Convert it, for example with pd.to_numeric()."
    )
