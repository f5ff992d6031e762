"""The columns that a frame form names, and how each kind of metric reads them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from rfmetrics.containers.adapters import frame_of, ungrouped
from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data
from rfmetrics.inputs.labels import Labels
from rfmetrics.inputs.names import named_event
from rfmetrics.inputs.numbers import as_weights
from rfmetrics.inputs.readers import class_data, numeric_data, score_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import level_name
from rfmetrics.summaries.rows import Array


class Selection(NamedTuple):
    """`columns` is R's ``...``. `estimate` may map each kind of prediction to its column."""

    truth: Any
    columns: Sequence[Hashable]
    estimate: Any
    weights: Any

    @property
    def names(self) -> list[Hashable]:
        estimates = self.estimate.values() if isinstance(self.estimate, Mapping) else [self.estimate]
        return [name for name in (self.truth, *estimates, *self.columns, self.weights) if name is not None]

    def estimate_of(self, kind: str) -> Any:
        return self.estimate.get(kind) if isinstance(self.estimate, Mapping) else self.estimate

    def weights_in(self, frame: Frame) -> Array | None:
        if self.weights is None:
            return None
        return as_weights(frame.column(self.weights, "case_weights"), "case_weights")


# The columns of one frame are read and paired already, so these go straight to a reader's `build`.


def numeric_columns(selected: Selection, frame: Frame) -> Data:
    truth = frame.column(selected.truth, "truth")
    estimate = frame.column(selected.estimate_of("numeric"), "estimate")
    return numeric_data.build(truth, estimate, selected.weights_in(frame), YARDSTICK_NAMES)


def class_columns(selected: Selection, frame: Frame) -> Data:
    truth = frame.column(selected.truth, "truth")
    estimate = frame.column(selected.estimate_of("class"), "estimate")
    data = class_data.build(truth, estimate, selected.weights_in(frame), YARDSTICK_NAMES)
    if len(selected.columns) != 1:
        return data
    return data._replace(levels=named_event(data.levels, (level_name(selected.columns[0]),)))


def score_columns(selected: Selection, frame: Frame) -> Data:
    truth = frame.column(selected.truth, "truth")
    if selected.estimate_of("class") is not None:
        classes = class_columns(selected._replace(weights=None), frame)  # plain labels take levels from both
        truth = Labels(classes.rows.truth, classes.levels).coded.column()
    scores, names = frame.select(selected.columns), ("truth", "*columns", "case_weights")
    return score_data.build(truth, scores, selected.weights_in(frame), names)


def frame_and_keys(data: object, by: object) -> tuple[Frame, list[Hashable]]:
    """The frame, and the columns it is grouped by: those of `by`, or of a groupby."""
    data, keys = ungrouped(data, by)
    if keys is not None:
        if by is not None:
            raise InputError("`by` was given for data that is already grouped. Use one or the other.")
        by = keys
        if not all(isinstance(key, str | int) for key in as_list(by)):
            raise InputError("`data` is grouped by something other than column names. Group by columns.")
    if (frame := frame_of(data)) is None:
        fix = "Put vectors in one, as in pd.DataFrame({'truth': y, 'estimate': yhat}), and name its columns."
        if hasattr(data, "collect"):
            fix = "Call .collect() first."
        elif "GroupBy" in type(data).__name__:
            fix = "Pass the frame itself, and name its keys as `by`."
        raise InputError(
            f"`data` must be a pandas, Polars, Arrow or Dask frame, not a {type(data).__name__}. {fix}"
        )
    return frame, [] if by is None else list(dict.fromkeys(frame.checked(key, "by") for key in as_list(by)))


def expand_columns(frame: Frame, selection: Sequence[object]) -> list[Hashable]:
    """R's ``...``: names, lists of names, and ``slice("VF", "L")`` for ``VF:L``."""
    chosen: list[object] = []
    for item in selection:
        if isinstance(item, slice):
            first, last = (
                frame.names.index(frame.checked(end, "columns")) for end in (item.start, item.stop)
            )
            chosen += frame.names[first : last + 1] if first <= last else frame.names[last : first + 1][::-1]
        else:
            chosen += as_list(item)
    return [frame.checked(name, "columns") for name in chosen]


def as_list(names: object) -> list[object]:
    """One name or several."""
    return list(names) if isinstance(names, list | tuple | pd.Index) else [names]
