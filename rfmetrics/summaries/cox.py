"""Royston and Sauerbrei's (2004) separation: a Cox fit on the normal scores of a prediction."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries import blocks
from rfmetrics.summaries.follow_up import merge_close_times
from rfmetrics.summaries.grouping import cumsum_within, total_weight, weighted_sum
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sorting import descending, run_starts

# The defaults of R's coxph.control(). Where no maximum exists, they decide the answer.
_MOST_STEPS, _TOLERANCE, _SINGULAR = 20, 1e-9, np.finfo(np.float64).eps ** 0.75


class CoxFit(NamedTuple):
    """The coefficient, NaN if the data say nothing of it, and whether it runs off to infinity."""

    slope: Values
    diverges: Values
    subjects: Values
    events: Values


def normal_scores(rows: Rows) -> Array:
    """Blom's scores of the estimates, averaged over ties. A whole weight counts as so many rows."""
    from scipy.special import ndtri

    order, last = descending(np.negative(rows.estimate), rows.groups, rows.n_groups)
    starts = run_starts(last)
    sizes = np.diff(starts, append=len(rows))
    copies = sizes if rows.weights is None else np.add.reduceat(rows.weights[order], starts).astype(np.int64)
    groups = np.zeros(len(starts), np.intp) if rows.groups is None else rows.groups[order[starts]]
    in_group = np.bincount(groups, copies)
    before_group, ends, sums = in_group.cumsum() - in_group, copies.cumsum(), np.zeros(len(starts))
    for part in blocks.slices(ends[-1]):
        first, final = ends.searchsorted([part.start, part.stop - 1], "right")
        counts = np.diff(np.minimum(ends[first : final + 1], part.stop), prepend=part.start)
        own = groups[first : final + 1].repeat(counts)
        ranks = np.arange(part.start, part.stop) - before_group[own]
        scores = ndtri((ranks + 5 / 8) / (in_group[own] + 1 / 4))
        sums[first : final + 1] += np.add.reduceat(scores, counts.cumsum() - counts)
    result = np.empty(len(rows))
    result[order] = np.where(copies == in_group[groups], 0.0, sums / copies).repeat(sizes)
    return result


class _Likelihood:
    """Efron's partial likelihood of one covariate, in every group at once."""

    def __init__(self, rows: Rows, covariate: Array) -> None:
        order, last = descending(merge_close_times(rows), rows.groups, rows.n_groups)
        self.n_groups = rows.n_groups
        self.groups = np.zeros(len(rows), np.intp) if rows.groups is None else rows.groups[order]
        self.weights = np.ones(len(rows)) if rows.weights is None else rows.weights[order]
        self.covariate = covariate[order]
        self.sizes = np.bincount(self.groups, minlength=rows.n_groups)
        self.events = np.flatnonzero(rows.truth[:, 1][order])
        # The risk set of an event ends with the last row of its time.
        self.risk_ends = np.flatnonzero(last)[(np.cumsum(last) - last)[self.events]]
        self.tie_starts = np.flatnonzero(np.diff(self.risk_ends, prepend=-1))
        self.ties = np.diff(self.tie_starts, append=len(self.events))
        self.event_groups, own = self.groups[self.events], self.weights[self.events]
        self.share_gone = (np.arange(len(own)) - self.tie_starts.repeat(self.ties)) / self.ties.repeat(
            self.ties
        )
        self.mean_weights = (np.add.reduceat(own, self.tie_starts) / self.ties).repeat(self.ties)
        self.observed = self._by_group(own * self.covariate[self.events])
        self.event_counts = np.bincount(self.event_groups, minlength=rows.n_groups)
        self.starts = (self.sizes.cumsum() - self.sizes)[self.sizes > 0]

    def _by_group(self, terms: Array) -> Array:
        if self.n_groups == 1:
            return np.add.reduce(terms, keepdims=True)
        return np.bincount(self.event_groups, terms, self.n_groups)

    def _at_risk(self, terms: Array) -> Array:
        sums: Array = cumsum_within(terms, self.starts).take(self.risk_ends)
        if len(self.ties) < len(self.events):
            sums -= self.share_gone * np.add.reduceat(terms.take(self.events), self.tie_starts).repeat(
                self.ties
            )
        return sums

    def at(self, slope: Array) -> tuple[Array, Array, Array]:
        """The log likelihood, its derivative, and minus its second derivative."""
        terms = np.exp(self.covariate * (slope if self.n_groups == 1 else slope.repeat(self.sizes)))
        terms *= self.weights
        hazard = self._at_risk(terms)
        terms *= self.covariate
        mean = self._at_risk(terms) / hazard
        terms *= self.covariate
        variance = self._at_risk(terms) / hazard - mean * mean
        logs, means, information = (
            self._by_group(self.mean_weights * x) for x in (np.log(hazard), mean, variance)
        )
        return slope * self.observed - logs, self.observed - means, information


def _maximise(likelihood: _Likelihood) -> tuple[Array, Array]:
    """Newton's method from 0. A step that lowers the likelihood is shortened."""
    best = np.zeros(likelihood.n_groups)
    height, score, information = likelihood.at(best)
    active, failures = likelihood.event_counts > 0, np.zeros(len(best))

    def newton(score: Array, information: Array) -> Array:
        return np.where(information > _SINGULAR, score / information, 0.0)

    informed, slope = information > _SINGULAR, newton(score, information)
    for _ in range(_MOST_STEPS):
        reached, score, information = likelihood.at(slope)
        finite = np.isfinite(reached + score + information)
        active &= ~(finite & (np.abs(1 - height / reached) <= _TOLERANCE))
        if not active.any():
            break
        better = active & finite & (reached >= height)
        failures = np.where(better, 0, failures + 1)
        best, height = np.where(better, slope, best), np.where(better, reached, height)
        shorter = (slope + failures * best) / (failures + 1)
        slope = np.where(active, np.where(better, slope + newton(score, information), shorter), slope)
    to_go = np.abs(newton(score, information))
    flat = informed & ~active & ~(information > _SINGULAR)
    diverges = active | flat | ((to_go > _TOLERANCE) & (to_go > np.sqrt(_TOLERANCE) * np.abs(slope)))
    slope = np.where(active, best, np.where(informed, slope, np.nan))
    return slope, diverges


@dataclass(frozen=True)
class Separation(Request):
    """The Cox coefficient of the estimate's `normal_scores`, over the complete rows of positive weight."""

    def of(self, rows: Rows) -> CoxFit:
        rows = rows.complete().weighty().whole()
        fit = np.full(rows.n_groups, np.nan), np.zeros(rows.n_groups, bool)
        if rows.truth[:, 1].any():
            fit = _maximise(_Likelihood(rows, normal_scores(rows)))
        slope, diverges = (field.reshape(rows.group_shape)[()] for field in fit)
        unweighted = rows.replace(weights=None)
        return CoxFit(slope, diverges, total_weight(unweighted), weighted_sum(unweighted, rows.truth[:, 1]))
