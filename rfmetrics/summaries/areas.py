"""Areas under ranked curves, each a sum over the steps of a ranking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.confusion import CountClasses, Counts
from rfmetrics.summaries.grouping import count_cells
from rfmetrics.summaries.ranking import Ranking, Scored, Steps
from rfmetrics.summaries.requests import Mergeable, Request, summarise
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

    def select(self, rows: Rows, keep_weightless: bool = False) -> Scored:
        rows = rows.labelled() if self.finite_only else rows.complete()
        scores = rows.estimate if rows.estimate.ndim == 1 else rows.estimate[:, self.positive]
        scores = np.ascontiguousarray(scores)
        weights, groups = rows.weights, rows.groups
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


@singledispatch
def contrast_area(rows: Rows, contrast: Contrast, height: Height) -> Area:
    """The area of one contrast. Other kinds of rows register their own."""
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
        return _stacked([contrast_area(rows, contrast, self.height) for contrast in contrasts])


def _stacked(areas: Sequence[Area]) -> Area:
    return Area(*(np.array(field).T for field in zip(*areas, strict=True)))


@dataclass(frozen=True)
class CountNonFinite(Mergeable):
    """`[..., column, class]`: the weight of the labelled rows whose score is not finite, or 0 if none is."""

    def of(self, rows: Rows) -> Counts:
        rows = rows.labelled()
        finite = np.isfinite(rows.estimate)
        if finite.all():
            return Counts(np.zeros(()))
        at, columns = np.nonzero(~finite.reshape(len(rows), -1))
        lacking = rows.replace(estimate=rows.truth, predicts_classes=True).take(at)
        width = rows.estimate.shape[1] if rows.estimate.ndim == 2 else 1
        counts = count_cells(lacking, columns * rows.classes + lacking.truth, width * rows.classes)
        return Counts(counts.reshape(*rows.group_shape, width, rows.classes))


class PairwiseAuc(NamedTuple):
    """The sum of the AUCs of the available ordered pairs of classes, their number, and each class's weight."""

    total: Values
    pairs: Values
    class_weight: Array


@dataclass(frozen=True)
class HandTill(Request):
    """The AUC of each class against each other one, for pairs whose two columns hold `least` of both.

    Weighing each row by one over the size of its class makes the mean over all of a class's partners a
    single AUC against the rest, so each column is sorted once. A single column is that of `event`.
    """

    least: float = 0
    finite_only: bool = False
    event: int = 0

    needs_rows = False

    def of(self, rows: Rows) -> PairwiseAuc:
        requests = [CountClasses(complete=not self.finite_only), *[CountNonFinite()] * self.finite_only]
        counted = summarise(rows, requests)
        sizes = counted[0].counts
        scored = sizes[..., None, :] - (counted[1].counts if self.finite_only else 0)  # [..., column, class]
        enough = (scored > 0) & (scored >= self.least)
        own = np.broadcast_to(enough, (*sizes.shape, rows.classes)).diagonal(axis1=-2, axis2=-1)
        alike = enough.shape[-2] == 1  # every column holds the same rows
        total = pairs = np.zeros(rows.group_shape)
        members = balance = None
        for code in range(rows.classes) if rows.estimate.ndim == 2 else [self.event]:
            if members is None or not alike:
                members = own if alike else own & enough[..., code, :] & enough[..., :, code]
                others = np.maximum(np.add.reduce(members, axis=-1) - 1, 0)
                if rows.classes > 2:
                    balance = np.where(members, 1 / scored[..., 0 if alike else code, :], 0.0)
            if np.count_nonzero(partners := others * own[..., code]):
                area = contrast_area(rows, Contrast(code, self.finite_only, balance), negatives_above)
                total, pairs = total + np.where(partners > 0, partners * area.roc_auc, 0.0), pairs + partners
        return PairwiseAuc(total[()], pairs[()], sizes)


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
