"""The one ranking: how much of each class lies at or above each distinct score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries import blocks
from rfmetrics.summaries.grouping import cumsum_within
from rfmetrics.summaries.rows import Array
from rfmetrics.summaries.sorting import descending, labels_by_rank


class Scored(NamedTuple):
    """One class against the rest, row by row, with nothing missing."""

    scores: Array
    positive: Array
    weights: Array | None = None
    groups: Array | None = None
    n_groups: int = 1


class Steps(NamedTuple):
    """For some distinct scores, the positives and negatives at or above each, and strictly above it.

    `rank` is that of each score's last row, and `group` its group.
    """

    tp: Array
    fp: Array
    tp_above: Array
    fp_above: Array
    rank: Array
    group: Array | None = None


class Ranking:
    """Rows sorted once. `rows` holds their numbers by rank if they are weighted, grouped or asked for."""

    def __init__(self, scored: Scored, keep_rows: bool = False) -> None:
        self.weights = scored.weights
        self.n_groups = scored.n_groups
        self.rows: Array | None = None
        self.group_ends: Array | None = None
        if scored.weights is None and scored.groups is None and not keep_rows:
            self.positive, self.last = labels_by_rank(scored.scores, scored.positive)
            return
        self.rows, self.last = descending(scored.scores, scored.groups, scored.n_groups)
        self.positive = scored.positive.take(self.rows)
        if scored.groups is not None:
            self.group_ends = np.bincount(scored.groups, minlength=scored.n_groups).cumsum()

    def steps(self, above: tuple[float, float] = (0.0, 0.0), every: bool = True) -> Iterator[Steps]:
        """Walk down the scores a block at a time. The last step of a group holds its totals.

        `above` counts the positives and negatives that outrank all these rows. Unless `every`, scores
        that no positive has may be left out, except for the last.
        """
        running, latest = above, above
        for part in blocks.slices(len(self.last)) if len(self.last) else ():
            last, positive = self.last[part], self.positive[part]
            simple = self.weights is None and self.group_ends is None and running == latest
            if simple and not every and np.count_nonzero(last) == len(last):
                steps = _untied_steps(positive, running, part.start)
                running = latest = steps.tp[-1], steps.fp[-1]
                yield steps
                continue
            starts, group_of_start = _ONE_START, None
            if self.group_ends is not None:
                starts, group_of_start = _group_starts(self.group_ends, part)
                if part.start and part.start in self.group_ends:
                    running = latest = 0.0, 0.0
            ends = np.flatnonzero(last)
            at = ends if last[-1] else np.append(ends, len(last) - 1)
            first_steps = at.searchsorted(starts)
            step_counts = np.diff(first_steps, append=len(at)) if len(starts) > 1 else None
            tp, fp = self._running_sums(part, at, starts, step_counts)
            for cumulative, carried in zip((tp, fp), running, strict=True):
                cumulative[: None if step_counts is None else step_counts[0]] += carried
            running, tp, fp = (tp[-1], fp[-1]), tp[: len(ends)], fp[: len(ends)]
            if len(ends) == 0:
                continue
            tp_above, fp_above = np.concatenate([latest[:1], tp[:-1]]), np.concatenate([latest[1:], fp[:-1]])
            latest, group = (tp[-1], fp[-1]), None
            if group_of_start is not None:
                group = group_of_start.repeat(len(at) if step_counts is None else step_counts)[: len(ends)]
                if first_steps[-1] == len(ends):  # the last group's first tie runs on into the next block
                    first_steps, latest = first_steps[:-1], (0.0, 0.0)
                tp_above[first_steps[1:]] = fp_above[first_steps[1:]] = 0.0
            yield Steps(tp, fp, tp_above, fp_above, ends + part.start, group)

    def weight_above(self) -> tuple[Array, Array]:
        """For each rank, the positives and the negatives of its group that score higher. A tie counts as half."""
        if self.weights is None and self.group_ends is None and self.last.all():  # no ties: no steps to walk
            positives = self.positive.cumsum(dtype=np.float64) - self.positive * 0.5
            return positives, np.arange(0.5, len(positives)) - positives
        above, start = np.empty((2, len(self.last))), 0
        for steps in self.steps():
            ties = np.diff(steps.rank, prepend=start - 1)
            ranks = slice(start, start := steps.rank[-1] + 1)
            for side, sums in zip(above, (steps.tp + steps.tp_above, steps.fp + steps.fp_above), strict=True):
                side[ranks] = sums if len(ties) == len(side[ranks]) else sums.repeat(ties)
        above /= 2
        return above[0], above[1]

    def _running_sums(
        self, part: slice, at: Array, starts: Array, step_counts: Array | None
    ) -> tuple[Array, Array]:
        """The positives and the negatives up to some places in a block, since their group began in it."""
        positive = self.positive[part]
        chosen = slice(None) if len(at) == len(positive) else at
        if self.weights is not None and self.rows is not None:
            weights = self.weights.take(self.rows[part])
            sides = np.empty(len(weights), np.complex128)  # two running sums for the price of one
            np.multiply(weights, positive.astype(np.float64), out=sides.real)
            np.subtract(weights, sides.real, out=sides.imag)
            sides = cumsum_within(sides, starts)[chosen]
            return sides.real.copy(), sides.imag.copy()
        counted = positive.astype(np.int32).cumsum(dtype=np.int32)
        tp, seen = counted[chosen].astype(np.float64), at + 1.0
        if step_counts is not None:
            tp -= (counted[starts] - positive[starts]).astype(np.float64).repeat(step_counts)
            seen -= starts.astype(np.float64).repeat(step_counts)
        return tp, seen - tp


def _group_starts(ends: Array, part: slice) -> tuple[Array, Array]:
    """Where in a block each group begins, and which group it is."""
    inside = ends[ends.searchsorted(part.start, side="right") : ends.searchsorted(part.stop)]
    starts = np.append(part.start, inside[np.diff(inside, prepend=-1) != 0])
    return starts - part.start, ends.searchsorted(starts, side="right")


_ONE_START = np.zeros(1, np.intp)


def _untied_steps(positive: Array, above: tuple[float, float], start: int) -> Steps:
    """Without ties or weights, the rank of the k-th positive says all: no running sum is needed."""
    wanted = positive.copy()
    wanted[-1] = True
    at = wanted.nonzero()[0]
    tp_above = np.arange(above[0], above[0] + len(at))
    fp_above = at - tp_above
    fp_above += above[0] + above[1]
    if positive[-1]:
        return Steps(tp_above + 1, fp_above, tp_above, fp_above, at + start)
    tp, fp = tp_above + 1, fp_above.copy()
    tp[-1] -= 1
    fp[-1] += 1
    return Steps(tp, fp, tp_above, fp_above, at + start)
