"""Right-censored outcomes: a time and a status for each subject."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import check_paired
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data, paired_weights
from rfmetrics.inputs.frames import column_names, get_column, is_frame
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.row_arrays import RowArray, RowDtype
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Rows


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

    def __init__(self, time: Any, event: Any = None) -> None:
        self.matrix = _right_censored(time, event, ("time", "event"))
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


def time_and_status(time: Any, status: Any, names: Sequence[str]) -> Array:
    """Two columns of doubles: times from 0 up, and whole status codes from 0 up. Missing values pass."""
    times = as_numbers(time, names[0], logical=False)
    codes = np.ones(len(times), np.uint8) if status is None else as_numbers(status, names[1])
    check_paired(names, (time, status), (len(times), len(codes)))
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
    return np.array([times, codes], np.float64).T


def _right_censored(time: Any, status: Any, names: Sequence[str]) -> Array:
    outcomes = time_and_status(time, status, names)
    codes = outcomes[:, 1]
    highest = np.fmax.reduce(codes, initial=0)
    if highest == 2 and np.fmin.reduce(codes) > 0:
        outcomes[:, 1] = np.where(np.isnan(codes), NA, codes - 1)
    elif highest > 1:
        found = listing(int(code) for code in np.unique(codes[codes == codes]))
        raise InputError(
            f"`{names[1]}` holds the status codes {found}, but right-censored data have 0/1, False/True or 1/2 "
            "(censored/event), after the time. For one of several competing events, pass status == its code."
        )
    return outcomes


def outcome_columns(x: Any, name: str) -> tuple[Any, Any]:
    """The time and the status in a `Surv`, a pair, a table of two columns or scikit-survival's array."""
    values = x.array if isinstance(x, pd.Series) else x
    if isinstance(values, Surv):
        values = values.matrix
    if isinstance(values, tuple) and len(values) == 2 and all(map(pd.api.types.is_list_like, values)):
        return values[0], values[1]
    if is_frame(values) and len(columns := column_names(values)) == 2:
        return get_column(values, columns[0], name), get_column(values, columns[1], name)
    if isinstance(values, np.ndarray) and values.shape[1:] == (2,):
        return values[:, 0], values[:, 1]
    if isinstance(values, np.ndarray) and len(fields := list(values.dtype.names or ())) == 2:
        time, status = fields[::-1] if values.dtype[0].kind == "b" else fields
        return values[time], values[status]
    raise InputError(
        f"`{name}` must be right-censored outcomes: a time and a status for each subject. "
        "Pass ys.Surv(time, status) or, with a frame, the pair of column names (time, status)."
    )


def as_outcomes(x: Any, name: str) -> Array:
    """Rows of a time and a status of 0 or 1."""
    if isinstance(values := x.array if isinstance(x, pd.Series) else x, Surv):
        return values.matrix
    return _right_censored(*outcome_columns(x, name), (f"{name}[0]", f"{name}[1]"))


def indexed_part(outcomes: Any) -> Any:
    """The part of the outcomes whose pandas index, if any, other inputs must agree with."""
    return outcomes[0] if isinstance(outcomes, tuple) else outcomes


def ranking_data(
    truth: Any, estimate: Any, weights: Any = None, names: Sequence[str] = YARDSTICK_NAMES
) -> Data:
    """Outcomes against one number for each subject."""
    observed, predicted = as_outcomes(truth, names[0]), as_numbers(estimate, names[1], logical=False)
    checked = paired_weights(names, (indexed_part(truth), estimate, weights), observed, predicted)
    return Data(Rows(observed, predicted, checked), names)
