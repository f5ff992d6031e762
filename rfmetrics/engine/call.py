"""A settled call: all that a formula may know. It has no rows, and never changes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rfmetrics.engine.metric import Metric, Options
from rfmetrics.inputs.data import Data, Grid
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.levels import Levels
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.differences import differs
from rfmetrics.rbase.missing import anywhere
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values


class Settled(NamedTuple):
    """What a metric's `settle` decides.

    `axis` is the name and the values of a last axis of the result, such as ``.eval_time``. `rows` replaces those
    of the data. `requests` are for a metric that is made of others, and so needs the data to make them.
    """

    estimator: str = "standard"
    event: int = 0
    axis: tuple[str, Array] | None = None
    rows: Rows | None = None
    requests: Sequence[Request] = ()


class Call(NamedTuple):
    """`single` says that the estimate is one column. Groups where `silenced` holds give no warning."""

    metric: Metric
    options: Options
    estimator: str
    event: int
    axis: tuple[str, Array] | None
    levels: Levels
    classes: int
    weighted: bool
    single: bool
    grid: Grid | Horizons | None
    groups: Groups | None
    silenced: Values = False

    @property
    def horizons(self) -> Horizons:
        """The times of a metric of survival curves, with their censoring weights."""
        assert isinstance(self.grid, Horizons)
        return self.grid

    def warn_if(self, undefined: Values, problem: str) -> None:
        """Warn if the condition holds anywhere. ``{classes}`` in the text names the classes it holds for."""
        if anywhere(undefined) and (message := self._describe(undefined, problem)):
            warn(message)

    def differs_if(self, departs: Values, entry: str) -> None:
        """Say that the result is not R's, if the condition holds for any group."""
        if anywhere(departs) and (
            self.silenced is False or anywhere(departs & np.logical_not(self.silenced))
        ):
            differs(entry, self.metric.name)

    def refuse_if(self, impossible: Values, problem: str) -> None:
        """Like `warn_if`, but raises `InputError`."""
        if anywhere(impossible) and (message := self._describe(impossible, problem)):
            raise InputError(message)

    def _describe(self, condition: Values, problem: str) -> str | None:
        if np.all(self.silenced):
            return None
        n_groups, levels = 1 if self.groups is None else self.groups.size, self.levels.names
        found = np.reshape(condition, (n_groups, -1)) & ~np.reshape(self.silenced, (-1, 1))
        if not found.any():
            return None
        if "{classes}" in problem:
            codes = np.flatnonzero(found.any(axis=0)) if found.shape[1] == len(levels) else [self.event]
            problem = problem.replace("{classes}", listing(levels[code] for code in codes))
        place = ""
        if self.groups is not None:
            affected = np.flatnonzero(found.any(axis=1))
            first = ", ".join(
                f"{name}={key[0]}" for name, key in self.groups.key_columns(affected[:1]).items()
            )
            place = f" in {len(affected):,} of {n_groups:,} groups (first {first})"
        return f"{self.metric.name}(){place}: {problem}"


def beyond_rounding(ours: Values, theirs: Values) -> Values:
    """Where ours is a number, and R's is another or none."""
    close = (ours == theirs) | (abs(ours - theirs) < 1e-12 + 1e-10 * abs(theirs))
    return (ours == ours) & ~close


def settle_times(name: str, data: Data, options: Options) -> Settled:
    """For a metric with a value at each evaluation time."""
    assert isinstance(data.grid, Horizons)
    return Settled(axis=(".eval_time", np.sort(data.grid.times)))
