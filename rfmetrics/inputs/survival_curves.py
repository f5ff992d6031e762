"""Predicted survival over time: a matrix with a column for each time, R's table for each subject, or step functions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import column_of, frame_of
from rfmetrics.containers.column import Column, Nested
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.containers.from_numpy import is_table
from rfmetrics.inputs.data import Data, Grid
from rfmetrics.inputs.numbers import Scores, as_matrix, as_numbers, as_weights, outside_0_to_1
from rfmetrics.inputs.outcomes import outcome_column
from rfmetrics.inputs.readers import Reader
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array, Rows

CURVE_FIELDS = (".eval_time", ".pred_survival", ".weight_censored")
ROUNDING = 1e-6  # an average of single-precision probabilities can pass 1 by this much


def as_times(x: object, name: str, ascending: bool = True) -> Array:
    """Distinct finite times from 0 up."""
    times = as_numbers(x, name, logical=False).astype(np.float64)
    if len(times) == 0:
        raise InputError(f"`{name}` is empty. Give at least one time.")
    if (wrong := ~((times >= 0) & (times < np.inf))).any():
        raise InputError(f"`{name}` holds {times[wrong][0]:g}, but times must be finite and not negative.")
    ordered = np.sort(times)
    if (repeated := ordered[1:] == ordered[:-1]).any():
        raise InputError(f"`{name}` holds {ordered[1:][repeated][0]:g} more than once. Give each time once.")
    if ascending and (ordered != times).any():
        raise InputError(
            f"`{name}` is not sorted. Put the times, and any columns for them, in ascending order."
        )
    return times


def as_survival(x: object, name: str) -> Array:
    """A matrix of probabilities; missing ones pass."""
    values = as_matrix(x, name)
    if (stray := outside_0_to_1(values, ROUNDING)) is not None:
        raise InputError(
            f"`{name}` holds {stray:g}, but survival probabilities lie between 0 and 1. "
            "Pass probabilities; a cumulative hazard H gives exp(-H)."
        )
    return values


def check_column_per_time(values: Array, times: Array, names: Sequence[str]) -> None:
    """Refuse a matrix whose columns are not one for each time."""
    if values.shape[1] != len(times):
        raise InputError(
            f"`{names[0]}` has {values.shape[1]:,} columns but `{names[1]}` has {len(times):,} times. "
            "Give a row for each subject and a column for each time; lifelines' table needs .T."
        )


def check_curves(survival: Array, times: Array, names: Sequence[str]) -> None:
    """Refuse all but a column for each time, and curves of which some rise and none falls."""
    check_column_per_time(survival, times, names)
    first, last = survival[:, times.argmin()], survival[:, times.argmax()]
    if not (last < first).any() and (last > first + ROUNDING).any():
        raise InputError(
            f"Every curve in `{names[0]}` rises over time, as a risk does, but survival falls. Pass 1 - risk, and "
            "the columns in the order of their times."
        )


def steps_at(curves: Array, grid: Array, times: Array, start: float = 1.0) -> Array:
    """Right-continuous steps."""
    if times is grid:
        return curves
    reached = grid.searchsorted(times, "right")
    return np.where(reached > 0, curves[:, reached - 1], start)


class StepFunction(NamedTuple):
    """One subject's curve, in the shape of scikit-survival's."""

    x: Array
    y: Array
    a: float = 1.0
    b: float = 0.0

    @classmethod
    def of_rows(cls, times: Array, survival: Array) -> Array:
        return np.fromiter((cls(times, own) for own in survival), object, len(survival))

    def __call__(self, times: Array) -> Array:
        return steps_at(self.y[None], self.x, np.ravel(times)).reshape(np.shape(times))


def holds_curves(column: Column) -> bool:
    """Whether each element is a whole curve: a table, as in R's list column, or a step function."""
    first = _first(column)
    return isinstance(column.values, Nested) or is_table(first) or _is_step_function(first)


def holds_steps(column: Column) -> bool:
    return _is_step_function(_first(column))


def _first(column: Column) -> object:
    values = column.values
    return values[0] if isinstance(values, np.ndarray) and values.ndim == 1 and len(values) else None


def _is_step_function(x: object) -> bool:
    """scikit-survival's, whose value from each `x` on is ``a * y + b``."""
    return all(hasattr(x, part) for part in "xyab")


def read_curves(column: Column, name: str) -> tuple[Array, Grid | None]:
    """A row for each subject, and the times of the columns if they come with them."""
    if not holds_curves(column):
        return as_survival(column, name), None
    if holds_steps(column):
        levels, grid = step_levels(column.array, name)
        return as_survival(levels, name), grid
    return _read_tables(*_unnest(column, name), name)


def step_levels(functions: Array, name: str) -> tuple[Array, Grid]:
    """What each step function is from each of their times on."""
    times = functions[0].x
    if not all(_is_step_function(f) and (f.x is times or np.array_equal(f.x, times)) for f in functions):
        raise InputError(
            f"The step functions in `{name}` do not all step at the same times. Read them at the times to score, as "
            "in np.array([f(times) for f in functions])."
        )
    grid = Grid(tuple(as_times(times, name).tolist()))
    return np.array([f.a * f.y + f.b for f in functions]), grid


def _fields(table: Frame, name: str) -> list[Array]:
    if absent := [field for field in CURVE_FIELDS if field not in table.names]:
        raise InputError(
            f"A table in `{name}` lacks {listing(absent)}. Each subject's needs {listing(CURVE_FIELDS)}; "
            "ys.censoring_weights() gives the last."
        )
    if (cells := table.matrix()) is not None:  # far cheaper than taking each column
        return [cells[:, table.names.index(field)] for field in CURVE_FIELDS]
    columns = [as_numbers(table.column(field, name), field) for field in CURVE_FIELDS]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"A table in `{name}` has columns of different lengths. Give one row for each time.")
    return columns


def _as_table(table: object, name: str) -> Frame:
    if isinstance(table, Mapping):
        return ColumnFrame(
            {field: column_of(table[field], field) for field in CURVE_FIELDS if field in table}
        )
    if (
        frame := frame_of(pd.DataFrame(list(table)) if isinstance(table, list | np.ndarray) else table)
    ) is None:
        raise InputError(f"`{name}` holds {table!r} among its tables. Give every subject a table.")
    return frame


def _unnest(column: Column, name: str) -> tuple[Array, list[Array]]:
    """The length of each subject's table, and the `CURVE_FIELDS` of all of them end to end."""
    if isinstance(column.values, Nested):
        return column.values.sizes, _fields(column.values.rows, name)
    tables = [_fields(_as_table(table, name), name) for table in column.array]
    return np.array([len(table[0]) for table in tables]), list(map(np.concatenate, zip(*tables, strict=True)))


def _read_tables(sizes: Array, fields: list[Array], name: str) -> tuple[Array, Grid]:
    all_times, survival, weights = fields
    times = as_times(all_times[: sizes[0]], ".eval_time", ascending=False)
    shape = len(sizes), len(times)
    differs = sizes != len(times)
    if differs.any() or (differs := (all_times.reshape(shape) != times).any(axis=1)).any():
        raise InputError(
            f"Subject {differs.argmax()} of `{name}` has other values of `.eval_time` than subject 0. "
            "Predict every subject at the same times, in the same order."
        )
    survival, weights = (
        as_survival(survival, CURVE_FIELDS[1]).reshape(shape),
        as_weights(weights, CURVE_FIELDS[2]),
    )
    check_curves(survival, times, (name, ".eval_time"))
    return np.hstack([survival, weights.reshape(shape)], dtype=np.float64), Grid(
        tuple(times.tolist()), weighted=True
    )


def _curves(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    if len(truth) == 0:
        raise InputError(f"`{names[0]}` has no rows. Pass at least one subject.")
    check_paired(names, (len(truth), len(estimate)))
    values, grid = read_curves(estimate, names[1])
    scores = Scores(values, estimate.names)
    return Data(Rows(truth.array, values, weights), names, scores=scores, grid=grid)


#: Outcomes against predicted survival in any shape.
curve_data = Reader(_curves, truth_column=outcome_column)
