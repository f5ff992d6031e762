"""The same rows under many sets of weights. What does not depend on the weights is computed once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rfmetrics.summaries.areas import Area, Contrast, Height, PartialArea, RankedArea
from rfmetrics.summaries.blocks import dot
from rfmetrics.summaries.moments import Moments, TakeMoments, spread_about
from rfmetrics.summaries.pairwise import CountUsable, HandTill
from rfmetrics.summaries.ranking import Ranking, Steps
from rfmetrics.summaries.requests import Deferred, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import SumLoss, Sums


class Reweighted(Deferred):
    """Each line of `counts` is a group. A single line is left ungrouped, which summaries do faster."""

    def __init__(self, base: Rows, counts: Array) -> None:
        super().__init__(
            base.truth, base.estimate, base.weights, base.classes, base.predicts_classes, n_groups=len(counts)
        )
        self.base, self.counts = base, counts
        lines = counts if len(counts) > 1 else counts[0]
        self.lines: Array = lines if base.weights is None else lines * base.weights
        self.group_shape = lines.shape[:-1]

    @cached_property
    def doubles(self) -> Array:
        return self.lines.astype(np.float64, copy=False)

    @cached_property
    def weight(self) -> Values:
        return self.doubles.sum(axis=-1)

    @cached_property
    def written_out(self) -> Rows:
        """As ordinary weighted rows, which any summary takes."""
        rows = self.base
        if self.group_shape:
            if (key := ("tiled", self.n_groups)) not in rows.cache:
                groups, index = np.divmod(np.arange(self.lines.size), len(rows))
                rows.cache[key] = rows.take(index).replace(groups=groups, n_groups=self.n_groups)
            rows = rows.cache[key]
        rows = rows.replace(weights=self.doubles.ravel())
        # A subgroup that was not drawn is absent, not undefined.
        return rows if rows.subgroups is None else rows.take(np.flatnonzero(self.counts))

    def summarise(self, jobs: Mapping[Any, Sequence[Request]]) -> list[list[Any]]:
        return [_summarise(rows, requests) for rows, requests in jobs.items()]

    def area(self, contrast: Contrast, height: Height) -> Area:
        plain = contrast._replace(class_weights=None)
        if (key := ("sides", plain)) not in self.base.cache:
            self.base.cache[key] = SortedSides(self.base, plain)
        weights = self.lines
        if contrast.class_weights is not None:
            weights = weights * contrast.class_weights.take(self.truth, axis=-1)
        sides: SortedSides = self.base.cache[key]
        return sides.area(weights, height)


def _summarise(rows: Reweighted, requests: Sequence[Request]) -> list[Any]:
    answers: dict[Request, Any] = {}
    for request in requests:
        if isinstance(request, RankedArea | PartialArea | HandTill):
            answers[request] = request.of(rows)
        elif isinstance(request, CountUsable) and not request.weighted:
            # A row counts as often as it is drawn.
            base = rows.base if rows.weights is None else rows.base.replace(weights=rows.weights > 0)
            (answers[request],) = summarise(Reweighted(base, rows.counts), [replace(request, weighted=True)])
        elif type(request) is SumLoss and (terms := _terms(rows.base, request)) is not None:
            answers[request] = Sums(dot(rows.doubles, terms), rows.weight)
        elif isinstance(request, TakeMoments) and (moments := _moments(rows, request)) is not None:
            answers[request] = moments
    if others := [request for request in requests if request not in answers]:
        answers.update(zip(others, summarise(rows.written_out, others), strict=True))
    return [answers[request] for request in requests]


def _terms(base: Rows, request: SumLoss) -> Array | None:
    """Each row's loss, if every row has a single finite one."""
    if request not in base.cache:
        terms = request.loss(base, *request.arguments) if base.missing() is None else np.array(np.nan)
        terms = np.square(terms) if request.squared else terms
        base.cache[request] = (
            terms.astype(np.float64) if terms.ndim == 1 and np.isfinite(terms).all() else None
        )
    known: Array | None = base.cache[request]
    return known


def _moments(rows: Reweighted, request: TakeMoments) -> Moments | None:
    """From deviations about the sample's own means. None if a resample strays so far that they would lose digits."""
    base, weight = rows.base, rows.weight
    if request not in base.cache:
        sides = np.array([base.truth, base.estimate][: 1 + request.paired], np.float64)
        origins = sides.mean(axis=1)
        sides -= origins[:, None]
        terms = [*sides, *np.square(sides), *[sides[0] * sides[-1]] * request.paired]
        base.cache[request] = (
            (origins, terms) if base.missing() is None and np.isfinite(terms).all() else None
        )
    if base.cache[request] is None:
        return None
    origins, terms = base.cache[request]
    sums = [dot(rows.doubles, own) for own in terms]
    offsets, raws = [total / weight for total in sums[: len(origins)]], sums[len(origins) : 2 * len(origins)]
    spreads = [spread_about(*own, weight) for own in zip(origins, offsets, raws, strict=True)]
    if not all(np.all(spread.squares > raw / 16) for spread, raw in zip(spreads, raws, strict=True)):
        return None
    products = sums[-1] - weight * offsets[0] * offsets[-1] if request.paired else spreads[0].squares
    count = np.full(rows.group_shape, float(len(base)))[()]
    return Moments(count, weight, dot(rows.doubles, rows.doubles), spreads[0], spreads[-1], products)


class SortedSides:
    """The row numbers of the positives and of the negatives, each from the highest score down.

    `steps` are those of the unweighted rows that have a positive. Being numbers of rows, they also say where
    in each side's running sum of any weights a step lies.
    """

    def __init__(self, rows: Rows, contrast: Contrast) -> None:
        kept = contrast.usable(rows)
        ranking = Ranking(contrast.select(rows.take(kept).replace(weights=None)), keep_rows=True)
        ranked = kept[ranking.rows]
        self.positives, self.negatives = ranked[ranking.positive], ranked[~ranking.positive]
        tp, fp, tp_above, fp_above = np.hstack(
            [np.zeros((4, 0)), *(np.array(steps[:4]) for steps in ranking.steps())]
        ).astype(np.intp)
        at = np.flatnonzero(tp > tp_above)
        self.tp, self.fp, self.tp_above, self.fp_above = tp[at], fp[at], tp_above[at], fp_above[at]
        self.untied = len(at) == len(self.positives) and np.array_equal(self.fp, self.fp_above)

    def area(self, weights: Array, height: Height) -> Area:
        positives, negatives = (_running(weights, side) for side in (self.positives, self.negatives))
        fp = fp_above = negatives.take(self.fp, axis=-1)
        if self.untied:
            tp, tp_above = positives[..., 1:], positives[..., :-1]
        else:
            tp, tp_above = positives.take(self.tp, axis=-1), positives.take(self.tp_above, axis=-1)
            fp_above = negatives.take(self.fp_above, axis=-1)
        gains, heights = tp - tp_above, height(Steps(tp, fp, tp_above, fp_above, self.tp))
        total = dot(gains, heights) if gains.size else gains.sum(axis=-1)
        if np.isnan(total).any():  # steps that were not drawn have no height
            total = dot(gains, np.where(gains > 0, heights, 0.0))
        return Area(total, positives.T[-1], negatives.T[-1])


def _running(weights: Array, rows: Array) -> Array:
    """The weight of the first 0, 1, 2, ... of these rows."""
    sums = np.zeros((*weights.shape[:-1], len(rows) + 1))
    sums[..., 1:] = weights.take(rows, axis=-1).cumsum(axis=-1)
    return sums
