"""Follow-up times: the Kaplan-Meier and Aalen-Johansen estimates, and times that differ only by rounding."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import cumsum_within, weighted_sum
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sorting import descending

_CLOSE = float(np.sqrt(np.finfo(np.float64).eps))


class StepCurve(NamedTuple):
    """A curve that starts at ``levels[0]`` and takes the next level at each of the ascending `times`."""

    times: Array
    levels: Array

    def at(self, times: Array) -> Array:
        return self._level(times, "right")

    def just_before(self, times: Array) -> Array:
        return self._level(times, "left")

    def _level(self, times: Array, side: str) -> Array:
        # Searching in order stays in the cache, which repays the sort several times over.
        order = descending(np.fmax(times, -np.inf)).rows
        found = np.empty(len(times))
        found[order] = self.levels.take(self.times.searchsorted(times.take(order), side))  # type: ignore[call-overload]
        return found


class LifeTable:
    """A line for each distinct time of each group, ascending, with the weight that leaves there and why.

    The rows are complete and have weight. Their status is 0 if censored, 1 for the cause and 2 for any other.
    """

    def __init__(self, rows: Rows) -> None:
        time, status, self._group_shape = rows.truth[:, 0], rows.truth[:, 1], rows.group_shape
        self._order, last = descending(np.negative(time), rows.groups, rows.n_groups)
        self._lines = last.cumsum() - last
        examples = self._order[last]
        self.time: Array = time.take(examples)
        self.group: Array = np.zeros_like(examples) if rows.groups is None else rows.groups.take(examples)
        sizes = (
            np.array([len(examples)]) if rows.groups is None else np.bincount(self.group, None, rows.n_groups)
        )
        self._bounds = np.append(0, sizes.cumsum())
        self._starts, self._ends = self._bounds[:-1][sizes > 0], self._bounds[1:][sizes > 0]
        cells = status.take(self._order).astype(np.intp) * len(examples) + self._lines
        weights = None if rows.weights is None else rows.weights.take(self._order)
        leaving = np.bincount(cells, weights, 3 * len(examples)).reshape(3, -1).astype(np.float64, copy=False)
        self.censored, self.cause, self.other = leaving
        self.at_risk = cumsum_within(leaving.sum(axis=0)[::-1], len(examples) - self._ends[::-1])[::-1]
        #: The weight that is followed beyond each line.
        self.later = np.roll(self.at_risk, -1)
        self.later[self._ends - 1] = 0

    def event_free(self) -> Array:
        """Kaplan and Meier's chance of no event of any cause."""
        return self._product((self.later + self.censored) / self.at_risk)

    def followed(self) -> Array:
        """Their chance of not being censored. At a tie, events come first."""
        exposed = self.later + self.censored
        return self._product(np.divide(self.later, exposed, out=np.ones(len(exposed)), where=exposed > 0))

    def incidence(self) -> Array:
        """Aalen and Johansen's absolute risk of the cause."""
        return self.running_sum(self.just_before(self.event_free()) * self.cause / self.at_risk)

    def running_sum(self, terms: Array) -> Array:
        return cumsum_within(terms, self._starts)

    def _product(self, factors: Array) -> Array:
        if len(self._starts) <= 1:
            return factors.cumprod()
        with np.errstate(divide="ignore"):
            return np.asarray(np.exp(self.running_sum(np.log(factors))))

    def just_before(self, curve: Array) -> Array:
        """Of a curve that starts at 1."""
        earlier = np.roll(curve, 1)
        earlier[self._starts] = 1
        return earlier

    def of_rows(self, values: Array) -> Array:
        """Give each row the value of its line."""
        spread = np.empty(len(self._order))
        spread[self._order] = values.take(self._lines)
        return spread

    def at(self, curve: Array, times: Array, start: float) -> Array:
        """`[group, time]`: the steps of a curve at some ascending times, or `start` before the first step."""
        lines = last_lines(self.time, self.group, self._bounds[:-1], times)
        return np.asarray(np.append(start, curve).take(lines)).reshape(*self._group_shape, len(times))

    def outrun_by(self, times: Array) -> Array:
        """`[group, time]`: whether follow-up ends before the time, or ends at it with someone's fate unknown."""
        ends = np.full(len(self._bounds) - 1, -np.inf)
        last = self.time[self._ends - 1]
        ends[self.group[self._starts]] = np.where(
            self.censored[self._ends - 1] > 0, np.nextafter(last, -1), last
        )
        return np.asarray(times > ends[:, None]).reshape(*self._group_shape, len(times))


def last_lines(time: Array, group: Array, firsts: Array, times: Array) -> Array:
    """`[group, time]`: the last line at or before each of the ascending `times`, counted from 1, or 0 for none.

    The lines are in order of `group` and `time`, and each group's begin at its place in `firsts`.
    """
    width = len(times) + 1
    cells = times.searchsorted(time) + group.astype(np.intp) * width
    passed = np.bincount(cells, None, len(firsts) * width).reshape(-1, width)[:, :-1].cumsum(axis=1)
    return np.asarray((firsts[:, None] + passed) * (passed > 0))


class Incidence(NamedTuple):
    """An absolute risk, NaN if follow-up ends too soon, and its variance. `known` counts the fates seen by then."""

    risk: Values
    variance: Values
    known: Values


@dataclass(frozen=True)
class IncidenceAt(Request):
    """Aalen and Johansen's estimate at a time, with its infinitesimal jackknife. `counted` weights repeat rows."""

    time: float
    counted: bool

    def of(self, rows: Rows) -> Incidence:
        rows = rows.complete().weighty().whole()
        table, times, (time, status) = LifeTable(rows), np.array([self.time]), rows.truth.T
        risks, free, reached = table.incidence(), table.event_free(), table.time <= self.time
        risk = table.at(risks, times, 0.0)[..., 0]
        # A subject moves the estimate through the hazard of the cause, and through that of any event.
        spared = table.later + table.censored
        direct = reached * table.just_before(free) / table.at_risk
        indirect = np.where(reached & (spared > 0), (np.ravel(risk).take(table.group) - risks) / spared, 0.0)
        exposure = (indirect * (table.cause + table.other) - direct * table.cause) / table.at_risk
        influence = table.of_rows(table.running_sum(exposure))
        influence += (status == 1) * table.of_rows(direct) - (status > 0) * table.of_rows(indirect)
        seen, unit = (status > 0) | (time >= self.time), None if self.counted else rows.weights
        ends_early = (weighted_sum(rows, (time >= self.time) * 1.0) == 0) & (
            table.at(free, times, 1.0)[..., 0] > 0
        )
        known = weighted_sum(rows, seen * 1.0) ** 2 / weighted_sum(rows, seen * 1.0, unit)
        return Incidence(np.where(ends_early, np.nan, risk), weighted_sum(rows, influence**2, unit), known)


def kaplan_meier(outcomes: Array, censoring: bool = False) -> StepCurve:
    """The chance of being free of any event or, with `censoring`, of still being followed.

    `outcomes` are rows of time and status; incomplete ones are left out. At a tie, events come first.
    Without groups or weights the times can be sorted by value, at half the cost of a `LifeTable`.
    """
    time, status = outcomes.T
    known = time == time
    events, censored = (np.sort(time[known & marks]) for marks in (status > 0, status == 0))
    ending, others = (censored, events) if censoring else (events, censored)
    first = np.flatnonzero(np.diff(ending, prepend=-np.inf) > 0)
    times = ending[first]
    at_risk = len(ending) - first + len(others) - others.searchsorted(times, "right" if censoring else "left")
    surviving = (at_risk - np.diff(first, append=len(ending))) / at_risk
    return StepCurve(times, np.append(1.0, surviving.cumprod()))


def merge_close_times(rows: Rows) -> Array:
    """The times of complete rows, equal where R's survival package takes them to be.

    Neighbours merge if they differ by at most 1.5e-8, or by that share of their group's mean distinct time.
    """
    time: Array = rows.truth[:, 0]
    ranked = np.sort(time)
    gaps = ranked[1:] - ranked[:-1]
    if len(time) < 2 or not ((gaps > 0) & (gaps <= _CLOSE * max(ranked[-1], 1))).any():
        return time
    order, last = descending(time, rows.groups, rows.n_groups)
    ranked = time.take(order)
    counted = last & (ranked < np.inf)
    gaps = ranked[:-1] - ranked[1:]
    if rows.groups is None:
        scale = np.add.reduce(ranked, where=counted) / np.count_nonzero(counted)
    else:
        groups = rows.groups.take(order)
        sums, counts = (np.bincount(groups[counted], x, rows.n_groups) for x in (ranked[counted], None))
        scale = (sums / counts).take(groups[1:])
        gaps[groups[:-1] != groups[1:]] = np.inf
    close = gaps <= _CLOSE * np.fmax(scale, 1)
    if not (close & last[:-1]).any():
        return time
    moved = np.flatnonzero(close)
    run_ends = np.flatnonzero(np.append(np.diff(moved) > 1, True))
    time = time.copy()
    time[order[moved]] = ranked[moved[run_ends] + 1].repeat(np.diff(run_ends, prepend=-1))
    return time
