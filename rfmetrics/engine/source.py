"""The arguments of a frame form. Each column is read once, however many metrics use it."""

from collections.abc import Mapping
from typing import Any

from rfmetrics.engine.metric import CLASS, Kind
from rfmetrics.inputs.data import Data, score_data
from rfmetrics.inputs.frames import expand_columns, frame_and_keys, get_column
from rfmetrics.inputs.groups import Groups, group_rows
from rfmetrics.inputs.labels import Labels
from rfmetrics.inputs.numbers import select_scores
from rfmetrics.inputs.partitioned import backend, is_partitioned
from rfmetrics.rbase.conditions import InputError


class Source:
    """A frame, and the names of its truth, estimate, weight and grouping columns."""

    def __new__(cls, data: Any, *_: Any) -> "Source":
        return object.__new__(backend("frames").PartitionedSource if is_partitioned(data) else cls)

    def __init__(
        self, data: Any, truth: Any, columns: tuple[Any, ...], estimate: Any, weights: Any, by: Any
    ) -> None:
        self.frame, self.keys = frame_and_keys(data, by)
        self.truth, self.estimate, self.weights = truth, estimate, weights
        self.columns = expand_columns(self.frame, columns)
        self._ungrouped: dict[Any, Data] = {}
        self._grouped: dict[Any, Data] = {}
        self._groups: dict[Any, Groups] = {}

    def read(self, kind: Kind, within: Any = None) -> Data:
        """The data that a kind of metric scores, in groups that the column `within` splits further."""
        if within is not None and within in self.keys:
            raise InputError(
                f"`by` includes {within!r}, the column this metric compares across. Leave it out."
            )
        estimate = self.estimate.get(kind.name) if isinstance(self.estimate, Mapping) else self.estimate
        identity = kind.read, None if kind.takes_columns else repr(estimate)
        if identity not in self._ungrouped:
            self._ungrouped[identity] = self._read(kind, estimate)
        if not self.keys and within is None:
            return self._ungrouped[identity]
        if (identity, within) not in self._grouped:
            self._grouped[identity, within] = self._ungrouped[identity].grouped(self.groups(within))
        return self._grouped[identity, within]

    def groups(self, within: Any = None) -> Groups:
        """The groups of `by`, or their parts."""
        if within not in self._groups:
            keys = self.keys if within is None else [*self.keys, within]
            self._groups[within] = group_rows({key: get_column(self.frame, key, "by") for key in keys})
        return self._groups[within]

    def column(self, name: Any, argument: str) -> Any:
        """The column that an argument names."""
        return get_column(self.frame, name, argument)

    def _read(self, kind: Kind, estimate: Any) -> Data:
        if kind.from_frame is not None:
            return kind.from_frame(self, estimate)
        truth = self.column(self.truth, "truth")
        weights = None if self.weights is None else self.column(self.weights, "case_weights")
        if not kind.takes_columns:
            return kind.read(truth, self.column(estimate, "estimate"), weights)
        if kind.read is score_data and estimate is not None:
            classes = self.read(CLASS)  # plain labels take their levels from both class columns
            truth = Labels(classes.rows.truth, classes.levels)
        scores = select_scores(self.frame, self.columns, "*columns")
        return kind.read(truth, scores, weights, ("truth", "*columns", "case_weights"))
