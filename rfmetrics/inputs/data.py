"""Checked data: the rows that summaries take, and what formulas and messages must know of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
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


@dataclass(frozen=True)
class Naming:
    """The `names` of the columns of scores as R spells them, and the class that each points to, or -1.

    The names are `firm` if each is a class, bare or after ``.pred_``. Several `settle` which column is whose if
    they differ by exactly the classes.
    """

    names: tuple[str, ...]
    classes: tuple[int, ...]
    firm: bool = False
    settles: bool = False

    @cached_property
    def contradicts(self) -> bool:
        """Whether the names speak against pairing by position."""
        return any(code not in (-1, place) for place, code in enumerate(self.classes))


class Data(NamedTuple):
    """`names` are those of the arguments that gave the truth, the estimate and the weights."""

    rows: Rows
    names: Sequence[str]
    levels: Levels = NO_LEVELS
    scores: Scores | None = None
    naming: Naming | None = None
    groups: Groups | None = None
    grid: Grid | Horizons | None = None
    subgroups: Groups | None = None

    def grouped(self, groups: Groups | None = None, subgroups: Groups | None = None) -> "Data":
        """The same data in groups, and with the subgroups that a metric compares."""
        if groups is None and subgroups is None:
            return self
        changes = {} if groups is None else {"groups": groups.codes, "n_groups": groups.size}
        rows = self.rows.replace(**changes, subgroups=subgroups and subgroups.codes)
        return self._replace(rows=rows, groups=groups, subgroups=subgroups)
