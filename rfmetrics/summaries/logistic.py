"""The logistic regression of an outcome on the logit of its probability. Each of Newton's steps is one pass."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import spread_over_rows, weighted_sum
from rfmetrics.summaries.requests import Mergeable, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import TakeExtremes

MOST_PASSES = 1000
# The error after a step is about its square.
_LAST_STEP = 1e-7


class Fit(NamedTuple):
    """The slope or the intercept, which is NaN if the likelihood has no maximum, and what may cause that.

    `one_sided` says that a class has no probability strictly between 0 and 1, and `constant` that those are all equal.
    """

    value: Values
    one_sided: Values
    constant: Values


@dataclass(frozen=True)
class FitLogistic(Request):
    """With a free `slope`, or with the logit as an offset. Probabilities of 0 and 1 are left out."""

    event: int
    slope: bool

    needs_rows = False

    def of(self, rows: Rows) -> Fit:
        logits = rows.map(partial(_logits, self.event))
        (extremes,) = summarise(logits.map(_by_side), [TakeExtremes(of_estimate=True)])
        low, high = (ends.reshape(*rows.group_shape, 2) for ends in extremes)
        one_sided, least, most = (low > high).any(axis=-1), low.min(axis=-1), high.max(axis=-1)
        if not self.slope:
            value = _maximise(logits, ~one_sided, np.zeros(rows.group_shape), None)
            return Fit(value, one_sided, least == most)
        # Only where the classes overlap is there a maximum, and the sums lose fewest digits about that place.
        start, stop = low.max(axis=-1), high.min(axis=-1)
        overlap = (low < high[..., ::-1]).all(axis=-1)
        centre = np.where(overlap, (start + stop) / 2, 0.0)
        value = _maximise(logits, overlap, centre, np.maximum(most - centre, centre - least))
        return Fit(value, one_sided, least == most)


def _logits(event: int, rows: Rows) -> Rows:
    """The rows that count, with the logit as their estimate and 1 or -1 as their truth."""
    rows = rows.complete().weighty()
    p = rows.scores(event).astype(np.float64, copy=False)
    with np.errstate(divide="ignore"):
        logits = np.log(p / (1 - p))
    signs = 2.0 * (rows.truth == event) - 1
    rows = Rows(signs, logits, rows.weights, groups=rows.groups, n_groups=rows.n_groups)
    return rows if (finite := np.isfinite(logits)).all() else rows.take(np.flatnonzero(finite))


def _by_side(rows: Rows) -> Rows:
    sides = (rows.truth > 0).astype(np.intp)
    if rows.groups is not None:
        sides += 2 * rows.groups.astype(np.intp)
    return rows.replace(weights=None, groups=sides, n_groups=2 * rows.n_groups)


@dataclass(frozen=True, eq=False)
class _Derivatives(Mergeable):
    """At the line `level` + `slope` x (logit - `centre`): the loss, and its descent and curvature in the level.

    Unless the slope is None, which stands for a fixed 1, the descent in it and the other two curvatures follow.
    """

    level: Values
    slope: Values
    centre: Values

    def of(self, rows: Rows) -> Array:
        x = rows.estimate
        if self.slope is not None:
            x = x - spread_over_rows(rows, self.centre)
        margin = x if self.slope is None else x * spread_over_rows(rows, self.slope)
        margin = (margin + spread_over_rows(rows, self.level)) * rows.truth
        odds = np.exp(-np.abs(margin))  # of the less likely class, so that nothing overflows
        likelier = 1 / (1 + odds)
        residual = np.maximum(odds, margin < 0) * likelier * rows.truth
        variance = odds * likelier * likelier
        sums = [
            weighted_sum(rows, terms)
            for terms in (np.log1p(odds) - np.minimum(margin, 0), residual, variance)
        ]
        if self.slope is not None:
            sums += [weighted_sum(rows, terms, x) for terms in (residual, variance, variance * x)]
        return np.array(sums)


def _maximise(logits: Rows, active: Values, centre: Values, reach: Values) -> Values:
    """The slope in the `active` groups, whose logits are within `reach` of the `centre`; without a reach, the level."""
    line, step = np.zeros((2, 2, *np.shape(active)))
    result, lowest, moved = (np.full(np.shape(active), start) for start in (np.nan, np.inf, 0.0))
    free, reach = reach is not None, 0.0 if reach is None else reach
    for _ in range(MOST_PASSES):
        if not np.count_nonzero(active):
            break
        level, slope = trial = line + step
        loss, *derivatives = summarise(logits, [_Derivatives(level, slope if free else None, centre)])[0]
        # A step that moves no log odds by more than 1 lowers the loss, whatever rounding says.
        better = (loss <= lowest) | (moved <= 1)
        line, lowest = np.where(better, trial, line), np.where(better, loss, lowest)
        step = np.where(better, _newton(*derivatives), step / 2)
        moved, size = abs(step[0]) + abs(step[1]) * reach, abs(line[0]) + abs(line[1]) * reach
        done = active & better & (moved <= _LAST_STEP + 1e-12 * size)
        result = np.where(done, (line + step)[int(free)], result)
        active = active & ~done & np.isfinite(moved)
        # Where the likelihood is nearly flat, a whole step would land absurdly far away.
        step *= np.minimum(1, (10 + 2 * size) / moved)
    return result[()]


def _newton(descent: Values, curvature: Values, *of_slope: Values) -> Array:
    """The step in the level and in the slope."""
    if not of_slope:
        return np.array([descent / curvature, np.zeros_like(descent)])
    slope_descent, mixed, slope_curvature = of_slope
    mean = mixed / curvature
    slope = (slope_descent - mean * descent) / (slope_curvature - mean * mixed)
    return np.array([descent / curvature - mean * slope, slope])
