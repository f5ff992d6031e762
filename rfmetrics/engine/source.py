"""The arguments of a frame form. Each column is read once, however many metrics use it."""

from collections.abc import Hashable, Mapping
from functools import cached_property, partial
from typing import Any

from rfmetrics.containers.adapters import NEEDS_ALL_ROWS
from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import Change
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.engine.metric import Kind
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.partitioned import groups_of, read_parts, settlers
from rfmetrics.inputs.selection import Selection, expand_columns, frame_and_keys
from rfmetrics.rbase.conditions import InputError


class Source:
    """A frame, the columns that a call `selected`, and the `keys` that group its rows."""

    def __init__(
        self, data: Any, truth: Any, columns: tuple[Any, ...], estimate: Any, weights: Any, by: Any
    ) -> None:
        self.frame, self.keys = frame_and_keys(data, by)
        self.selected = Selection(truth, expand_columns(self.frame, columns), estimate, weights)
        self._data: dict[Hashable, Data] = {}
        self._groups: dict[Hashable, Groups] = {}

    def read(self, kind: Kind, within: Any = None) -> Data:
        """The data that a kind of metric scores, in groups that the column `within` splits further."""
        if within is not None and within in self.keys:
            raise InputError(
                f"`by` includes {within!r}, the column this metric compares across. Leave it out."
            )
        keys = (*self.keys, *([] if within is None else [within]))
        return self._grouped(kind, keys)

    def groups(self, within: Any = None) -> Groups:
        """The groups of `by`, or their parts."""
        return self._groups_of((*self.keys, *([] if within is None else [within])))

    def column(self, name: Any, argument: str) -> Column:
        """The column that an argument names."""
        return self.frame.column(name, argument)

    def _groups_of(self, keys: tuple[Hashable, ...]) -> Groups:
        if keys not in self._groups:
            self._groups[keys] = groups_of(self.frame, keys)
        return self._groups[keys]

    def _grouped(self, kind: Kind, keys: tuple[Hashable, ...]) -> Data:
        if (identity := (kind.from_frame, keys)) not in self._data:
            if isinstance(self.frame, PartitionedFrame):
                self._data[identity] = self._from_parts(self.frame, kind, keys)
            elif keys:
                self._data[identity] = self._grouped(kind, ()).grouped(self._groups_of(keys))
            else:
                self._data[identity] = kind.from_frame(self.selected, self.frame)
        return self._data[identity]

    def _from_parts(self, frame: PartitionedFrame, kind: Kind, keys: tuple[Hashable, ...]) -> Data:
        if kind.read.labelled is None:
            raise InputError(f"A {kind.description} metric {NEEDS_ALL_ROWS}")
        levels = self._levels if kind.read.labelled else {}
        read, used = partial(kind.from_frame, self.selected), [*self.selected.names, *keys]
        return read_parts(frame, used, read, levels, self._groups_of(keys) if keys else None)

    @cached_property
    def _levels(self) -> Mapping[Hashable, Change]:
        assert isinstance(self.frame, PartitionedFrame)
        labelled = {self.frame.checked(self.selected.truth, "truth"): "truth"}
        if self.selected.estimate is not None:
            labelled.setdefault(
                self.frame.checked(self.selected.estimate_of("class"), "estimate"), "estimate"
            )
        return settlers(self.frame, labelled)
