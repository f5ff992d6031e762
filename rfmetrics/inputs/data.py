"""Checked data: the rows that summaries take, and what formulas and messages must know of them."""

from collections.abc import Sequence
from typing import NamedTuple

from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.levels import NO_LEVELS, Levels
from rfmetrics.inputs.numbers import Scores
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.rows import Rows

YARDSTICK_NAMES = ("truth", "estimate", "case_weights")


class Grid(NamedTuple):
    """The times or the quantile levels of the estimate's columns.

    If `weighted`, as many columns of censoring weights follow. Otherwise columns at times are the steps of curves,
    which can be read at any time.
    """

    points: tuple[float, ...]
    weighted: bool = False


class Data(NamedTuple):
    """`names` are those of the arguments that gave the truth, the estimate and the weights."""

    rows: Rows
    names: Sequence[str]
    levels: Levels = NO_LEVELS
    scores: Scores | None = None
    groups: Groups | None = None
    grid: Grid | Horizons | None = None
    subgroups: Groups | None = None

    def grouped(self, groups: Groups | None, subgroups: Groups | None = None) -> "Data":
        """The same data in groups, and with the subgroups that a metric compares."""
        if groups is None and subgroups is None:
            return self
        changes = {} if groups is None else {"groups": groups.codes, "n_groups": groups.size}
        rows = self.rows.replace(**changes, subgroups=subgroups and subgroups.codes)
        return self._replace(rows=rows, groups=groups, subgroups=subgroups)
