"""Predicted survival at several times: R's table for each subject, or a matrix with a column for each time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import library_of
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data, paired_weights
from rfmetrics.inputs.frames import column_names, is_frame
from rfmetrics.inputs.numbers import Scores, as_numbers, as_scores, as_weights
from rfmetrics.inputs.outcomes import as_outcomes, indexed_part
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array, Rows

_FIELDS = (".eval_time", ".pred_survival", ".weight_censored")
_ROUNDING = 1e-6  # an average of single-precision probabilities can pass 1 by this much


class Tables(Scores):
    """R's tables side by side: `values` has the survival at each time, then the weights; `names` the times."""

    @property
    def times(self) -> Array:
        return np.array(self.names, np.float64)


def as_times(x: Any, name: str, ascending: bool = True) -> Array:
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


def as_matrix(x: Any, name: str) -> Array:
    """Numbers with a row for each subject."""
    values = as_scores(x, name).values
    return np.asarray(values[:, None] if values.ndim == 1 else values[:])


def as_survival(x: Any, name: str) -> Array:
    """A matrix of probabilities; missing ones pass."""
    values = as_matrix(x, name)
    low, high = np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise InputError(
            f"`{name}` holds {low if low < -_ROUNDING else high:g}, but survival probabilities lie between 0 and 1. "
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


def holds_tables(x: Any) -> bool:
    """Whether each element is a table, as in R's list column."""
    if library_of(x) in ("polars", "pyarrow"):
        x = [] if is_frame(x) else x[:1].to_list() if library_of(x) == "polars" else x[:1].to_pylist()
    if not isinstance(x, list | tuple | pd.Series | np.ndarray | pd.api.extensions.ExtensionArray) or not len(
        x
    ):
        return False
    first = next(iter(x))
    is_records = isinstance(first, list | np.ndarray) and len(first) > 0 and isinstance(first[0], Mapping)
    return is_records or isinstance(first, Mapping) or is_frame(first)


def _check_fields(fields: Sequence[Any], name: str) -> None:
    if absent := [field for field in _FIELDS if field not in fields]:
        raise InputError(
            f"A table in `{name}` lacks {listing(absent)}. Each subject's needs {listing(_FIELDS)}; "
            "ys.censoring_weights() gives the last."
        )


def _cells(table: Any, name: str) -> Array:
    """The `_FIELDS` of one subject's table, as columns."""
    if isinstance(table, list | np.ndarray):
        table = pd.DataFrame(list(table))
    if not (is_frame(table) or isinstance(table, Mapping)):
        raise InputError(f"`{name}` holds {table!r} among its tables. Give every subject a table.")
    if isinstance(table, pd.DataFrame):
        fields, cells = table.columns.tolist(), table.to_numpy()
        if cells.dtype.kind == "f" and set(fields).issuperset(_FIELDS):  # far cheaper than taking each column
            return np.asarray(cells.take([fields.index(field) for field in _FIELDS], axis=1))
    _check_fields(list(table) if isinstance(table, Mapping) else column_names(table), name)
    columns = [as_numbers(table[field], field) for field in _FIELDS]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"A table in `{name}` has columns of different lengths. Give one row for each time.")
    return np.column_stack(columns)


def _unnest(x: Any, name: str) -> tuple[Array, list[Array]]:
    """The length of each subject's table, and the `_FIELDS` of all of them end to end."""
    if library_of(x) == "polars":
        sizes, flat = x.list.len().fill_null(0), x.explode().struct.unnest()
    elif library_of(x) == "pyarrow":
        import pyarrow as pa
        import pyarrow.compute as pc

        sizes, flat = pc.list_value_length(x).fill_null(0), pa.Table.from_struct_array(pc.list_flatten(x))
    else:
        tables = [_cells(table, name) for table in x]
        return np.array([len(table) for table in tables]), list(np.concatenate(tables).T)
    _check_fields(column_names(flat), name)
    return np.asarray(sizes), [as_numbers(flat[field], field) for field in _FIELDS]


def _read_tables(x: Any, name: str) -> Tables:
    sizes, (all_times, survival, weights) = _unnest(x, name)
    times = as_times(all_times[: sizes[0]], ".eval_time", ascending=False)
    shape = len(sizes), len(times)
    differs = sizes != len(times)
    if differs.any() or (differs := (all_times.reshape(shape) != times).any(axis=1)).any():
        raise InputError(
            f"Subject {differs.argmax()} of `{name}` has other values of `.eval_time` than subject 0. "
            "Predict every subject at the same times, in the same order."
        )
    survival, weights = as_survival(survival, _FIELDS[1]), as_weights(weights, _FIELDS[2])
    values = np.hstack([survival.reshape(shape), weights.reshape(shape)], dtype=np.float64)
    return Tables(values, tuple(map(repr, times.tolist())))


def curve_data(
    truth: Any, estimate: Any, weights: Any = None, names: Sequence[str] = YARDSTICK_NAMES
) -> Data:
    """Outcomes against predicted survival in either shape. The data's `scores` are `Tables` for R's."""
    observed = as_outcomes(truth, names[0])
    if len(observed) == 0:
        raise InputError(f"`{names[0]}` has no rows. Pass at least one subject.")
    tables = _read_tables(estimate, names[1]) if holds_tables(estimate) else None
    values = as_survival(estimate, names[1]) if tables is None else tables.values
    checked = paired_weights(names, (indexed_part(truth), estimate, weights), observed, values)
    return Data(Rows(observed, values, checked), names, scores=tables)
