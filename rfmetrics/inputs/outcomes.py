"""Right-censored outcomes: a time and a status for each subject."""

from collections.abc import Callable, Sequence
from typing import Any, TypeGuard

import numpy as np

from rfmetrics.containers.adapters import column_of
from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.row_arrays import RowArray, RowDtype
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.numbers import as_matrix, as_numbers
from rfmetrics.inputs.readers import Reader
from rfmetrics.inputs.vectors import as_vector, check_paired
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.typing import IntoNumbers


class Surv(RowArray):
    """Right-censored outcomes. Mirrors ``survival::Surv(time, event)``.

    `event` is 0 or False for a censored subject and 1 or True for an event; as in R, 1 and 2 will also do.
    Without it, every subject had the event. Other codes and negative times are refused. The result is
    indexed like a vector and can be a column of a pandas frame.

    >>> ys.Surv([306, 455, 1010], [1, 1, 0])
    <Surv>
    [306, 455, 1010+]
    Length: 3, dtype: Surv
    """

    def __init__(self, time: IntoNumbers, event: IntoNumbers | None = None) -> None:
        self.matrix = _right_censored(time_and_status(time, event, ("time", "event")), "event")
        self._dtype = RowDtype(Surv, ("time", "status"))

    @property
    def time(self) -> Array:
        """The follow-up times."""
        return self.matrix[:, 0].copy()

    @property
    def status(self) -> Array:
        """1 for an event and 0 for a censoring."""
        return self.matrix[:, 1].copy()

    def isna(self) -> Array:
        return np.asarray(np.isnan(self.matrix).any(axis=1))

    def _formatter(self, boxed: bool = False) -> Callable[[Any], str]:
        return lambda row: "NA" if row[0] != row[0] else f"{row[0]:g}" + {0: "+", 1: ""}.get(row[1], "?")


def time_and_status(time: object, status: object, names: Sequence[str]) -> Column:
    """Two columns of doubles: times from 0 up, and whole status codes from 0 up. Missing values pass."""
    first = as_vector(time, names[0])
    second = Column(np.ones(len(first), np.uint8)) if status is None else as_vector(status, names[1])
    times, codes = as_numbers(first, names[0], logical=False), as_numbers(second, names[1])
    check_paired(names, (len(times), len(codes)), (first.layout, second.layout))
    if (earliest := np.fmin.reduce(times, initial=0)) < 0:
        raise InputError(
            f"`{names[0]}` holds the negative time {earliest:g}. Measure times from the start of follow-up."
        )
    if codes.dtype.kind != "u":
        wrong = codes < 0 if codes.dtype.kind == "i" else (np.abs(np.trunc(codes)) < codes) | (codes < 0)
        if wrong.any() or np.fmax.reduce(codes, initial=0) == np.inf:
            raise InputError(
                f"`{names[1]}` holds {codes[wrong | (codes == np.inf)][0]:g}, which is not a status. Use 0 for "
                "censored and 1 for an event, and give the time before the status."
            )
    return Column(np.array([times, codes], np.float64).T, layout=first.layout or second.layout)


def _right_censored(column: Column, name: str) -> Array:
    outcomes = column.array
    codes = outcomes[:, 1]
    highest = np.fmax.reduce(codes, initial=0)
    if highest == 2 and np.fmin.reduce(codes) > 0:
        outcomes[:, 1] = np.where(np.isnan(codes), NA, codes - 1)
    elif highest > 1:
        found = listing(int(code) for code in np.unique(codes[codes == codes]))
        raise InputError(
            f"`{name}` holds the status codes {found}, but right-censored data have 0/1, False/True or 1/2 "
            "(censored/event), after the time. For one of several competing events, pass status == its code."
        )
    return outcomes


def any_outcomes(x: object, name: str) -> Column:
    """The `time_and_status` in a `Surv`, a pair, a table of two columns or scikit-survival's array."""
    names = f"{name}[0]", f"{name}[1]"
    if _is_pair(x):
        return time_and_status(*x, names)
    column = column_of(x, name)
    values = column.values.matrix if isinstance(column.values, Surv) else column.values
    pair: Sequence[object] = ()
    if isinstance(values, Frame):
        pair = [values.column(own, name) for own in column.names or ()] if column.shape[1] == 2 else ()
    elif isinstance(values, np.ndarray) and values.shape[1:] == (2,):
        pair = [*as_matrix(Column(values, column.missing), name).T]
    elif isinstance(values, np.ndarray) and len(fields := list(values.dtype.names or ())) == 2:
        pair = [values[field] for field in (fields[::-1] if values.dtype[0].kind == "b" else fields)]
    if pair:
        return time_and_status(pair[0], pair[1], names).described(None, column.row_axes)
    raise InputError(
        f"`{name}` must be right-censored outcomes: a time and a status for each subject. "
        "Pass ys.Surv(time, status) or, with a frame, the pair of column names (time, status)."
    )


def _is_pair(x: object) -> TypeGuard[tuple[object, object]]:
    return isinstance(x, tuple) and len(x) == 2 and all(hasattr(part, "__len__") for part in x)


def outcome_column(x: object, name: str) -> Column:
    """Rows of a time and a status of 0 or 1."""
    if not _is_pair(x) and isinstance((x := column_of(x, name)).values, Surv):
        return Column(x.values.matrix, layout=x.layout)
    column = any_outcomes(x, name)
    return Column(_right_censored(column, f"{name}[1]"), layout=column.layout)


def as_outcomes(x: object, name: str) -> Array:
    return outcome_column(x, name).array


def _ranking(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    return Data(Rows(truth.array, as_numbers(estimate, names[1], logical=False), weights), names)


#: Outcomes against one number for each subject.
ranking_data = Reader(_ranking, truth_column=outcome_column)
