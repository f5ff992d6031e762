"""Truth, estimate and weights, read together from vectors or a frame: numbers, classes, or classes and scores."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from rfmetrics.containers.adapters import adapter_for
from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import Partitioned
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data
from rfmetrics.inputs.labels import Labels, as_labels, shared_levels
from rfmetrics.inputs.names import named_event, naming_of, settled_by_names
from rfmetrics.inputs.numbers import as_numbers, as_scores, as_weights
from rfmetrics.inputs.partitioned import read_vectors
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.summaries.rows import Array, Rows


@dataclass(frozen=True)
class Reader:
    """`build` makes data of a truth, an estimate and checked weights.

    The first `labelled` inputs hold classes, which Dask's partitions must agree on; None refuses Dask.
    `truth_column` reads a truth that is more than one container.
    """

    build: Callable[[Column, Column, Array | None, Sequence[str]], Data]
    labelled: int | None = None
    truth_column: Callable[[object, str], Column] | None = None

    def __call__(
        self, truth: object, estimate: object, weights: object = None, names: Sequence[str] = YARDSTICK_NAMES
    ) -> Data:
        observed = (self.truth_column or adapter_for(type(truth)))(truth, names[0])
        predicted = adapter_for(type(estimate))(estimate, names[1])
        weighing = None if weights is None else adapter_for(type(weights))(weights, names[2])
        if type(observed) is Partitioned or type(predicted) is Partitioned or type(weighing) is Partitioned:
            inputs = zip(names, (observed, predicted, weighing), strict=False)
            given = {name: x for name, x in inputs if x is not None}
            return read_vectors(partial(self, names=names), given, self.labelled)
        checked = None if weighing is None else as_weights(weighing, names[2])
        data = self.build(observed, predicted, checked, names)
        lengths = len(data.rows.truth), len(data.rows.estimate)
        if weighing is not None and checked is not None:
            check_paired(names, (*lengths, len(checked)), (observed, predicted, weighing))
        elif (observed.layout and predicted.layout) or lengths[0] != lengths[1]:
            check_paired(names, lengths, (observed, predicted))
        return data


def _numbers(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    return Data(
        Rows(as_numbers(truth, names[0], False), as_numbers(estimate, names[1], False), weights), names
    )


def _classes(
    truth: Column, estimate: Column, weights: Array | None, names: Sequence[str], any_order: bool = False
) -> Data:
    observed, predicted = shared_levels(
        as_labels(truth, names[0]), as_labels(estimate, names[1]), names, any_order
    )
    levels = observed.levels
    return Data(Rows(observed.codes, predicted.codes, weights, len(levels.names) or 1, True), names, levels)


def _scores(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    (codes, levels), scores = as_labels(truth, names[0]), as_scores(estimate, names[1])
    naming = naming_of(levels, *scores.names, numbered=scores.numbered) if scores.names else None
    data = Data(Rows(codes, scores.values, weights, len(levels.names) or 1), names, levels, scores, naming)
    return data if levels.declared or naming is None else settled_by_names(data, naming)


numeric_data = Reader(_numbers, 0)
class_data = Reader(_classes, 2)
#: Two factors may order the same levels differently.
class_data_in_any_order = Reader(partial(_classes, any_order=True), 2)
score_data = Reader(_scores, 1)


class Selection(NamedTuple):
    """`columns` is R's ``...``. `estimate` may map quantile levels or kinds of survival prediction to columns."""

    truth: Any
    columns: Sequence[Any]
    estimate: Any
    weights: Any

    @property
    def names(self) -> list[Hashable]:
        estimates = self.estimate.values() if isinstance(self.estimate, Mapping) else [self.estimate]
        return [name for name in (self.truth, *estimates, *self.columns, self.weights) if name is not None]

    def labelled(self, frame: Frame) -> dict[Hashable, str]:
        """The columns that hold classes, each with the argument that named it."""
        found = {frame.checked(self.truth, "truth"): "truth"}
        if self.estimate is not None:
            found.setdefault(frame.checked(self.estimate, "estimate"), "estimate")
        return found

    def weights_in(self, frame: Frame) -> Array | None:
        if self.weights is None:
            return None
        return as_weights(frame.column(self.weights, "case_weights"), "case_weights")


# The columns of one frame pair already, so these need no `Reader`.


def numeric_columns(selected: Selection, frame: Frame) -> Data:
    truth, estimate = frame.column(selected.truth, "truth"), frame.column(selected.estimate, "estimate")
    return _numbers(truth, estimate, selected.weights_in(frame), YARDSTICK_NAMES)


def class_columns(selected: Selection, frame: Frame) -> Data:
    truth, estimate = frame.column(selected.truth, "truth"), frame.column(selected.estimate, "estimate")
    data = _classes(truth, estimate, selected.weights_in(frame), YARDSTICK_NAMES)
    if len(selected.columns) != 1:
        return data
    return data._replace(levels=named_event(data.levels, selected.columns[0]))


def score_columns(selected: Selection, frame: Frame) -> Data:
    truth = frame.column(selected.truth, "truth")
    if selected.estimate is not None:
        classes = class_columns(selected._replace(weights=None), frame)  # plain labels take levels from both
        truth = Labels(classes.rows.truth, classes.levels).coded.column()
    scores, names = frame.select(selected.columns), ("truth", "*columns", "case_weights")
    return _scores(truth, scores, selected.weights_in(frame), names)
