"""Right-censored outcomes: a time and a status for each subject."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import as_vector, column_of
from rfmetrics.containers.column import Column, Dictionary, Order
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.row_arrays import RowArray, RowDtype
from rfmetrics.docstrings import documented
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.labels import as_labels
from rfmetrics.inputs.levels import NO_LEVELS, Levels, factor_levels, listed_levels
from rfmetrics.inputs.numbers import Scores, as_matrix, as_numbers
from rfmetrics.inputs.readers import Reader
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.typing import IntoLabels, IntoNumbers

_NO_EVENT = re.compile(
    r"0|false|no(ne)?|alive|no.?event|event.?free|(right.?)?cens(or(ed|ing)?)?", re.IGNORECASE
)
_EVENT = re.compile(r"true|yes|event|cause|dea(d|th)|died|fail|relaps|recurr|progress", re.IGNORECASE)


class Surv(RowArray):
    """Right-censored outcomes. Mirrors ``survival::Surv(time, event)``.

    It is indexed like a vector and can be a column of a pandas frame.

    Parameters
    ----------
    time : array-like
        Each subject's follow-up time: 0 or more.
    event : array-like, optional
        0 or False for a censored subject and 1 or True for an event; as in R, 1 and 2 will also do.
        Other codes are refused. By default every subject had the event.
        A factor makes it multi-state, for competing risks: its first level is censoring, the others are causes.

    Examples
    --------
    >>> from rfmetrics import yardstick as ys
    >>> ys.Surv([306, 455, 1010], [1, 1, 0])
    <Surv>
    [306, 455, 1010+]
    Length: 3, dtype: Surv
    """

    def __init__(self, time: IntoNumbers, event: IntoNumbers | IntoLabels | None = None) -> None:
        column = _time_and_state(time, event, ("time", "event"), text=False)
        states = column.dictionary
        self.matrix = column.array if states else _right_censored(column, "event")
        self._dtype = RowDtype(Surv, ("time", states.labels() if states else "status"))

    @property
    def _states(self) -> Dictionary | None:
        """If it is multi-state. They label the second column, so that only the same states concatenate."""
        states = self._dtype.labels[1]
        return Dictionary(np.array(states, object), Order.FACTOR) if isinstance(states, tuple) else None

    @property
    def time(self) -> Array:
        """The follow-up times."""
        return self.matrix[:, 0].copy()

    @property
    def status(self) -> Array:
        """0 for a censoring, and 1 for an event or else the number of its cause."""
        return self.matrix[:, 1].copy()

    @documented
    def isna(self) -> Array:
        """Which outcomes are missing.

        Returns
        -------
        ndarray of bool
            True where the time or the status is.
        """
        return np.asarray(np.isnan(self.matrix).any(axis=1))

    def _formatter(self, boxed: bool = False) -> Callable[[Any], str]:
        causes = [f":{state}" for state in self._states.labels()[1:]] if self._states else [""]
        marks = dict(enumerate(["+", *causes]))
        return lambda row: "NA" if row[0] != row[0] else f"{row[0]:g}" + marks.get(row[1], "?")


def time_and_status(time: object, status: object, names: Sequence[str]) -> Column:
    """Two columns of doubles: times from 0 up, and whole status codes from 0 up. Missing values pass."""
    first = as_vector(time, names[0])
    second = Column(np.ones(len(first), np.uint8)) if status is None else as_vector(status, names[1])
    times, codes = as_numbers(first, names[0], logical=False), as_numbers(second, names[1])
    check_paired(names, (len(times), len(codes)), (first, second))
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


def _time_and_state(time: object, status: object, names: Sequence[str], text: bool = True) -> Column:
    """`time_and_status`, where a factor, or `text`, is coded by a dictionary that starts with censoring."""
    if status is None:
        return time_and_status(time, status, names)
    given = as_vector(status, names[1])
    values, order = (
        (given.dictionary.values, given.dictionary.order) if given.dictionary else (given.array, Order.PLAIN)
    )
    if order < Order.FACTOR and not (text and pd.api.types.infer_dtype(values) == "string"):
        return time_and_status(time, given, names)
    labels = as_labels(given, names[1])
    codes, states = labels.relevel(_censoring_first(labels.levels, names[1]))
    column = time_and_status(time, Column(np.where(codes < 0, NA, codes), layout=given.layout), names)
    return Column(column.values, None, states.dictionary, layout=column.layout)


def _censoring_first(states: Levels, name: str) -> Levels:
    """A factor keeps R's rule unless its names say otherwise. Plain text needs a name that settles it."""
    named = [code for code, text in enumerate(states.names) if _NO_EVENT.fullmatch(text)]
    if states.declared and (
        named == [0] or (not named and states.is_text and not _EVENT.match(states.names[0]))
    ):
        return states
    if not states.declared and len(named) == 1:
        values = list(states.values)
        return listed_levels([values.pop(named[0]), *values], name, Order.PLAIN)
    raise InputError(
        f"`{name}` holds {listing(states.names)}, which leaves in doubt what means censored. Use a factor whose "
        "first level, and no other, is named 'censored'; or the codes 0 for censored and 1, 2, ... for the causes."
    )


def _right_censored(column: Column, name: str, fix: str = "pass status == its code") -> Array:
    outcomes = column.array
    codes = outcomes[:, 1]
    highest = np.fmax.reduce(codes, initial=0)
    if highest == 2 and np.fmin.reduce(codes) > 0:
        outcomes[:, 1] = np.where(np.isnan(codes), NA, codes - 1)
    elif highest > 1:
        found = listing(int(code) for code in np.unique(codes[codes == codes]))
        raise InputError(
            f"`{name}` holds the status codes {found}, but right-censored data have 0/1, False/True or 1/2 "
            f"(censored/event), after the time. For one of several competing events, {fix}."
        )
    return outcomes


def event_outcomes(x: object, name: str) -> Column:
    """The times and the status in a `Surv`, a pair, a table of two columns or scikit-survival's array.

    If the states have names, they are the column's dictionary.
    """
    names = f"{name}[0]", f"{name}[1]"
    if _is_pair(x):
        return _time_and_state(*x, names)
    if isinstance(x, pd.DataFrame) and (said := x.attrs.get("attributes", {})).get("type") == ["mright"]:
        states = factor_levels(["(censored)", *said.get("states", ())], name, Order.FACTOR)  # from an R file
        return Column(time_and_status(x.iloc[:, 0], x.iloc[:, 1], names).values, None, states.dictionary)
    column = column_of(x, name)
    if isinstance(values := column.values, Surv):
        return Column(values.matrix.copy(order="K"), None, values._states, layout=column.layout[:1])
    pair: Sequence[object] = ()
    if isinstance(values, Frame):
        pair = [values.column(own, name) for own in column.names or ()] if column.shape[1] == 2 else ()
    elif isinstance(values, np.ndarray) and values.shape[1:] == (2,):
        pair = [*as_matrix(Column(values, column.missing), name).T]
    elif isinstance(values, np.ndarray) and len(fields := list(values.dtype.names or ())) == 2:
        pair = [values[field] for field in (fields[::-1] if values.dtype[0].kind == "b" else fields)]
    if pair:
        return _time_and_state(pair[0], pair[1], names).described(None, column.layout[:1])
    raise InputError(
        f"`{name}` must be right-censored outcomes: a time and a status for each subject. "
        "Pass ys.Surv(time, status) or, with a frame, the pair of column names (time, status)."
    )


def any_outcomes(x: object, name: str) -> Column:
    """`event_outcomes` whose status is a code."""
    if (column := event_outcomes(x, name)).dictionary:
        raise InputError(
            f"`{name}` has the states {listing(column.dictionary.labels())}, but must be right-censored: 0 for "
            "censored and 1 for an event. For one of several competing events, pass status == its name."
        )
    return column


def _is_pair(x: object) -> TypeGuard[tuple[object, object]]:
    return isinstance(x, tuple) and len(x) == 2 and all(hasattr(part, "__len__") for part in x)


def outcome_column(x: object, name: str) -> Column:
    """Rows of a time and a status of 0 or 1."""
    if not _is_pair(x) and isinstance((x := column_of(x, name)).values, Surv) and not x.values._states:
        return Column(x.values.matrix, layout=x.layout)
    column = any_outcomes(x, name)
    return Column(_right_censored(column, f"{name}[1]"), layout=column.layout)


def as_outcomes(x: object, name: str) -> Array:
    return outcome_column(x, name).array


def states_of(outcomes: Column) -> Levels:
    """The names of the status codes of `event_outcomes`, if they have any."""
    states = outcomes.dictionary
    return NO_LEVELS if states is None else listed_levels(states.labels(), "status", states.order)


def as_one_event(data: Data) -> Rows:
    """Rows of `event_outcomes` with codes, read as right-censored for want of a cause."""
    if not np.fmax.reduce(data.rows.truth[:, 1], initial=0) > 1:
        return data.rows
    outcomes, name = Column(data.rows.truth.copy(order="K")), f"{data.names[0]}[1]"
    return data.rows.replace(truth=_right_censored(outcomes, name, "name it with `cause`"))


def _ranking(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    values = as_numbers(estimate, names[1], logical=False)
    scores = Scores(values, estimate.names)
    return Data(Rows(truth.array, values, weights), names, states_of(truth), scores)


#: Outcomes against one number for each subject.
ranking_data = Reader(_ranking, truth_column=outcome_column)
#: The same, where there may be several causes.
cause_ranking_data = Reader(_ranking, truth_column=event_outcomes)
