"""Areas under ranked curves, each a sum over the steps of a ranking."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import CountClasses
from rfmetrics.summaries.ranking import Ranking, Scored, Steps
from rfmetrics.summaries.requests import Deferred, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values

# The mean height of a curve over a step, which the step's positives multiply.
Height = Callable[[Steps], Array]


def negatives_above(steps: Steps) -> Array:
    """The height whose area counts the misordered pairs, a tie as half."""
    if steps.fp is steps.fp_above:
        return steps.fp
    return np.asarray((steps.fp + steps.fp_above) * 0.5)


class Area(NamedTuple):
    """The sum of positives x height, with the weight of each side."""

    total: Values
    positives: Values
    negatives: Values

    @property
    def roc_auc(self) -> Values:
        """The share of pairs in the right order, if the height was `negatives_above`."""
        return 1 - self.total / (self.positives * self.negatives)


def area_under(ranking: Ranking, height: Height, above: tuple[float, float] = (0.0, 0.0)) -> Area:
    """Walk a ranking. The sides include `above`: those who outrank all rows of the first group."""
    if ranking.group_ends is None:
        total, positives, negatives = np.float64(0), np.float64(above[0]), np.float64(above[1])
        for steps in ranking.steps(above, every=False):
            total += np.add.reduce((steps.tp - steps.tp_above) * height(steps))
            positives, negatives = steps.tp[-1], steps.fp[-1]
        return Area(total, positives, negatives)
    area = Area(*np.zeros((3, ranking.n_groups)))
    for steps in ranking.steps(above, every=False):
        assert steps.group is not None
        ends = np.flatnonzero(np.append(steps.group[:-1] != steps.group[1:], True))
        groups = steps.group[ends]
        terms = (steps.tp - steps.tp_above) * height(steps)
        area.total[groups] += np.add.reduceat(terms, np.append(0, ends[:-1] + 1))
        area.positives[groups], area.negatives[groups] = steps.tp[ends], steps.fp[ends]
    return area


class Contrast(NamedTuple):
    """One class against the rest, scored by its own column or by the only one.

    Rows with anything missing are left out; with `finite_only`, those whose label is missing or whose own
    score is not finite. `class_weights[..., class]` multiplies the weight of each row.
    """

    positive: int
    finite_only: bool = False
    class_weights: Array | None = None

    def usable(self, rows: Rows) -> Array:
        """The numbers of the rows that `select` keeps, whatever their weight."""
        lacking = rows.missing(numbers=not self.finite_only)
        kept = np.ones(len(rows), bool) if lacking is None else ~lacking
        if self.finite_only:
            kept &= np.isfinite(rows.scores(self.positive)) & (rows.weights is None or rows.weights >= 0)
        return np.flatnonzero(kept)

    def select(self, rows: Rows, keep_weightless: bool = False) -> Scored:
        rows = rows.complete(numbers=not self.finite_only)
        scores, weights, groups = np.ascontiguousarray(rows.scores(self.positive)), rows.weights, rows.groups
        if self.class_weights is not None:
            cells = rows.truth if groups is None else groups.astype(np.intp) * rows.classes + rows.truth
            scale = self.class_weights.ravel()[cells]
            weights = scale if weights is None else scale * weights
        positive = rows.truth == self.positive
        kept = np.isfinite(scores) if self.finite_only else None
        if weights is not None and not keep_weightless:
            kept = weights > 0 if kept is None else kept & (weights > 0)
        if kept is not None and not kept.all():
            at = np.flatnonzero(kept)
            scores, positive = scores[at], positive[at]
            weights, groups = (None if column is None else column[at] for column in (weights, groups))
        return Scored(scores, positive, weights, groups, rows.n_groups)


def contrast_area(rows: Rows, contrast: Contrast, height: Height) -> Area:
    """The area of one contrast."""
    if isinstance(rows, Deferred):
        return rows.area(contrast, height)
    if contrast.class_weights is not None:
        return area_under(Ranking(contrast.select(rows)), height)
    if contrast not in rows.cache:
        rows.cache[contrast] = Ranking(contrast.select(rows))
    return area_under(rows.cache[contrast], height)


@dataclass(frozen=True)
class RankedArea(Request):
    """The area of the class `event` or, if that is None, of each class on a last axis."""

    height: Height
    event: int | None
    finite_only: bool = False

    needs_rows = False

    def of(self, rows: Rows) -> Area:
        if self.event is not None:
            return contrast_area(rows, Contrast(self.event, self.finite_only), self.height)
        contrasts = (Contrast(code, self.finite_only) for code in range(rows.classes))
        return stacked_areas(contrast_area(rows, contrast, self.height) for contrast in contrasts)


def stacked_areas(areas: Iterable[Area]) -> Area:
    return Area(*(np.array(field).T for field in zip(*areas, strict=True)))


@dataclass(frozen=True)
class PartialArea(Request):
    """The ROC area of one of two classes from a `low` to a `high` specificity, or sensitivity. NaN without both."""

    event: int
    low: float
    high: float
    over_sensitivity: bool

    needs_rows = False

    def of(self, rows: Rows) -> Values:
        sides = summarise(rows, [CountClasses()])[0]
        divisors = np.where(sides > 0, sides, 1.0)
        if rows.group_shape:  # a height knows nothing of groups, so the weights turn their counts into rates
            contrast, totals = Contrast(self.event, class_weights=1 / divisors), np.ones(2)
        else:
            contrast, totals = Contrast(self.event), divisors
        height = _within_sensitivity if self.over_sensitivity else _within_specificity
        positives, negatives = totals[self.event], totals[1 - self.event]
        area = contrast_area(rows, contrast, partial(height, self.low, self.high, positives, negatives))
        return np.where((sides > 0).all(axis=-1), area.total / positives, np.nan)[()]


def _within_specificity(low: float, high: float, positives: float, negatives: float, steps: Steps) -> Array:
    """How much of the range lies at or past a step, on average: a tie moves along it."""
    least, most = (1 - high) * negatives, (1 - low) * negatives
    start = steps.fp_above.clip(least, most)
    height = most - start
    if steps.fp is not steps.fp_above:
        end, run = steps.fp.clip(least, most), steps.fp - steps.fp_above
        lost = (end - start) * ((end - start) / 2 + np.maximum(steps.fp - most, 0))
        height -= np.divide(lost, run, out=np.zeros_like(run), where=run > 0)
    return np.asarray(height / negatives)


def _within_sensitivity(low: float, high: float, positives: float, negatives: float, steps: Steps) -> Array:
    """The share of a step that is in the range, times the specificity in the middle of that share."""
    start, end = (tp.clip(low * positives, high * positives) for tp in (steps.tp_above, steps.tp))
    rise = steps.tp - steps.tp_above
    middle = steps.fp_above + (steps.fp - steps.fp_above) * ((start + end) / 2 - steps.tp_above) / rise
    return np.where(end > start, (end - start) / rise * (1 - middle / negatives), 0.0)


class Tally(NamedTuple):
    """Every distinct score from the highest down, group by group, with the weight at or above it."""

    threshold: Array
    tp: Array
    fp: Array
    group: Array


def tally(scored: Scored) -> Tally:
    """What a curve is drawn from."""
    ranking = Ranking(scored, keep_rows=True)
    assert ranking.rows is not None
    length = np.count_nonzero(ranking.last)
    result = Tally(np.empty(length), np.empty(length), np.empty(length), np.zeros(length, np.intp))
    start = 0
    for steps in ranking.steps():
        part = slice(start, start := start + len(steps.tp))
        result.threshold[part] = scored.scores.take(ranking.rows.take(steps.rank))
        result.tp[part], result.fp[part] = steps.tp, steps.fp
        if steps.group is not None:
            result.group[part] = steps.group
    return result
