"""A Dask DataFrame as the source of a frame form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

import pandas as pd
from dask.dataframe.dispatch import make_meta

from rfmetrics.distributed.levels import known_levels, number_groups, survey_keys, survey_levels
from rfmetrics.distributed.rows import PartitionedRows
from rfmetrics.engine.metric import Kind
from rfmetrics.engine.source import Source
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.frames import get_column
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.labels import Levels, on_levels
from rfmetrics.inputs.partitioned import NEEDS_ALL_ROWS, PartitionedInput
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Rows


@dataclass(frozen=True)
class _Settled:
    """All that a worker needs to read a partition as the others do."""

    arguments: tuple[Any, ...]
    levels: Mapping[str, Levels]
    keys: pd.DataFrame | None = None


class _Partition(Source):
    def __init__(self, frame: pd.DataFrame, settled: _Settled) -> None:
        super().__init__(frame, *settled.arguments)
        self.settled = settled

    def column(self, name: Any, argument: str) -> Any:
        values, levels = super().column(name, argument), self.settled.levels.get(argument)
        return values if levels is None else on_levels(values, levels, argument)

    def groups(self, within: Any = None) -> Groups:
        return number_groups(self.frame, self.settled.keys)


def _rows_of(settled: _Settled, kind: Kind, within: Any, frame: pd.DataFrame) -> Rows:
    return _Partition(frame, settled).read(kind, within).rows


class PartitionedSource(Source):
    """`frame` is an empty one of the same columns, which is all that checking names and types needs."""

    def __init__(
        self, data: Any, truth: Any, columns: tuple[Any, ...], estimate: Any, weights: Any, by: Any
    ) -> None:
        if type(data).__name__ == "GroupBy" and by is None:
            data, by = data.obj, data.by
        if type(data).__name__ != "DataFrame":
            raise InputError(
                f"`data` is a Dask {type(data).__name__}. Pass a DataFrame, or use the _vec form."
            )
        super().__init__(make_meta(data), truth, columns, estimate, weights, by)
        self.data = data
        self._levels: dict[str, Levels] | None = None
        self._keys: dict[Any, pd.DataFrame] = {}
        self._read_so_far: dict[Any, Data] = {}
        self._used: list[Any] = []
        self._parts: list[Any] = []

    def read(self, kind: Kind, within: Any = None) -> Data:
        if kind.from_frame is not None:
            raise PartitionedInput(f"A {kind.description} metric {NEEDS_ALL_ROWS}")
        if (kind.read, within) not in self._read_so_far:
            settled = self._settle(kind)
            if self.keys or within is not None:
                settled = replace(settled, keys=self._key_table(within))
            empty = _Partition(self.frame, settled).read(kind, within)
            self._use([self.truth, self.estimate, *self.columns, self.weights, *self.keys, within])
            rows = PartitionedRows(empty.rows, self._parts, partial(_rows_of, settled, kind, within))
            self._read_so_far[kind.read, within] = Data(
                rows, empty.names, empty.levels, empty.scores, empty.groups
            )
        return self._read_so_far[kind.read, within]

    def groups(self, within: Any = None) -> Groups:
        return number_groups(self.frame, self._key_table(within))

    def _use(self, names: list[Any]) -> None:
        """All rows of this source share one list of parts, with every column that any of them reads."""
        if new := [name for name in dict.fromkeys(names) if name is not None and name not in self._used]:
            self._used += new
            self._parts[:] = self.data[self._used].to_delayed()

    def _settle(self, kind: Kind) -> _Settled:
        if self._levels is None:
            named = {"truth": self.truth} if kind.family == "classification" else {}
            if named and self.estimate is not None:
                named["estimate"] = self.estimate
            for argument, name in named.items():
                get_column(self.frame, name, argument)
            known = {argument: known_levels(self.data[name], argument) for argument, name in named.items()}
            unknown = {argument: named[argument] for argument, levels in known.items() if levels is None}
            parts = self.data[list(dict.fromkeys(unknown.values()))].to_delayed() if unknown else []
            surveyed = survey_levels(
                parts, {argument: itemgetter(name) for argument, name in unknown.items()}
            )
            self._levels = {argument: levels or surveyed[argument] for argument, levels in known.items()}
        return _Settled(
            (self.truth, tuple(self.columns), self.estimate, self.weights, self.keys), self._levels
        )

    def _key_table(self, within: Any) -> pd.DataFrame:
        if within not in self._keys:
            names = list(dict.fromkeys(self.keys if within is None else [*self.keys, within]))
            get_column(self.frame, names[-1], "by")
            self._keys[within] = survey_keys(self.data[names].to_delayed())
        return self._keys[within]
