"""Polars' LazyFrame, of which only the columns in use are collected."""

from collections.abc import Hashable, Iterable, Sequence

import polars as pl

from rfmetrics.containers.column import Column
from rfmetrics.containers.from_arrow import PolarsFrame
from rfmetrics.rbase.conditions import InputError


class LazyPolarsFrame(PolarsFrame):
    """The first read collects every column that has been `expected` or checked by then."""

    is_lazy = True

    def __init__(self, query: pl.LazyFrame) -> None:
        self._query, self._frame, self.names = query, pl.DataFrame(), query.collect_schema().names()
        self._wanted: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self._read(next(iter(self._wanted or self.names)), "data")) if self.names else 0

    def expect(self, names: Iterable[object]) -> None:
        for name in names:
            if isinstance(name, list | tuple):
                self.expect(name)
            elif isinstance(name, str) and name in self.names:
                self._wanted[name] = None

    def _count(self, name: Hashable) -> int:
        self.expect([name])
        return super()._count(name)

    def select(self, names: Sequence[Hashable] | None = None) -> Column:
        self.expect(self.names if names is None else names)
        return super().select(names)

    def _read(self, name: Hashable, argument: str) -> Column:
        if name not in self._frame.columns:
            self.expect([name])
            earlier, self._frame = (
                self._frame,
                self._query.select(pl.nth(*map(self.names.index, self._wanted))).collect(),
            )
            # Joins and groups give their rows in no set order, and then columns of two runs would not pair.
            if earlier.width and not earlier.equals(self._frame[:, : earlier.width]):
                raise InputError(
                    f"`{argument}` is in a LazyFrame whose rows change from run to run. Call .collect() first."
                )
        return super()._read(name, argument)
