"""Follow-up times: the one Kaplan-Meier estimate, and times that differ only by rounding."""

from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.rows import Array, Rows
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


def kaplan_meier(outcomes: Array, censoring: bool = False) -> StepCurve:
    """The chance of being free of the event or, with `censoring`, of still being followed.

    `outcomes` are rows of time and status; incomplete ones are left out. At a tie, events come first.
    """
    time, status = outcomes.T
    known = time == time
    events, censored = (np.sort(time[known & (status == code)]) for code in (1, 0))
    ending, others = (censored, events) if censoring else (events, censored)
    first = np.flatnonzero(np.diff(ending, prepend=-np.inf) > 0)
    times = ending[first]
    at_risk = len(ending) - first + len(others) - others.searchsorted(times, "right" if censoring else "left")
    surviving = (at_risk - np.diff(first, append=len(ending))) / at_risk
    return StepCurve(times, np.append(1.0, surviving.cumprod()))


def run_starts(last: Array) -> Array:
    """Where each run begins, from the marks on the runs' last rows."""
    return np.flatnonzero(np.append(True, last[:-1]))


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
