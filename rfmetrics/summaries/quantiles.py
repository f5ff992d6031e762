"""Predicted quantiles: their pinball loss, and the ones that were not predicted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import total_weight, weighted_sum
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import Sums


def _spline_slopes(widths: Array, secants: Array) -> Array:
    """At the knots of Forsythe, Malcolm and Moler's (1977) cubic spline; a column for each curve.

    Its third derivative at each end is that of the cubic through the four outermost points.
    """
    knots = len(widths) + 1
    if knots == 2:
        return np.concatenate([secants, secants])
    # A tridiagonal system for a sixth of the second derivatives.
    diagonal = np.concatenate([-widths[:1], 2 * (widths[:-1] + widths[1:]), -widths[-1:]])
    bends = np.zeros_like(diagonal)
    bends[1:-1] = np.diff(secants, axis=0)
    if knots > 3:
        second = bends[1:-1] / (widths[:-1] + widths[1:])
        bends[0] = (second[1] - second[0]) / widths[:3].sum(axis=0) * widths[0] ** 2
        bends[-1] = (second[-2] - second[-1]) / widths[-3:].sum(axis=0) * widths[-1] ** 2
    for knot in range(1, knots):
        ratio = widths[knot - 1] / diagonal[knot - 1]
        diagonal[knot] -= ratio * widths[knot - 1]
        bends[knot] -= ratio * bends[knot - 1]
    bends[-1] /= diagonal[-1]
    for knot in range(knots - 2, -1, -1):
        bends[knot] = (bends[knot] - widths[knot] * bends[knot + 1]) / diagonal[knot]
    final = secants[-1:] + widths[-1:] * (bends[-2:-1] + 2 * bends[-1:])
    return np.concatenate([secants - widths * (bends[1:] + 2 * bends[:-1]), final])


def _interpolate(levels: Array, values: Array, wanted: Array, origin: Array) -> Array:
    """By the spline under Hyman's (1983) monotone filter, or linearly where the values are not monotone."""
    widths = np.diff(levels, axis=0)
    secants = np.diff(values, axis=0) / widths
    rising, falling = (secants >= 0).all(axis=0), (secants <= 0).all(axis=0)
    steepness = np.abs(np.concatenate([secants[:1], secants, secants[-1:]]))
    sign = np.where(rising, 1.0, -1.0)
    slopes = sign * np.clip(
        sign * _spline_slopes(widths, secants), 0, 3 * np.minimum(steepness[:-1], steepness[1:])
    )
    piece = np.zeros((len(wanted), values.shape[1]), np.intp)
    for knot in levels[1:-1]:
        piece += knot <= wanted
    start, value, width, secant, left, right = (
        np.take_along_axis(x, piece, axis=0) for x in (levels, values, widths, secants, slopes, slopes[1:])
    )
    step = wanted - start
    share = step / width
    bend = (1 - share) * ((left - secant) * (1 - share) - (right - secant) * share)
    return np.asarray(value - origin + step * (secant + np.where(rising | falling, bend, 0.0)))


def _logit(levels: Array) -> Array:
    return np.asarray(np.log(levels) - np.log1p(-levels))


def _fill(levels: Array, values: Array, wanted: Array, origin: Array) -> Array:
    """Columns of two or more known quantiles at the `wanted` levels, less `origin`. Tails are linear in the logit."""
    filled, curves = _interpolate(levels, values, wanted, origin), np.arange(values.shape[1])
    values = values - origin
    for outer, inner, outward in (0, 1, -1), (-1, -2, 1):
        beyond = outward * (wanted - levels[outer]) > 0
        if not beyond.any():
            continue
        # The second point of a tail's line is the nearest one, be it known or just interpolated.
        gaps = outward * (levels[outer] - wanted)
        nearest = np.where(gaps > 0, gaps, np.inf).argmin(axis=0)
        fresh = (gaps[nearest, curves] > 0) & (outward * (wanted[nearest, 0] - levels[inner]) > 0)
        level = np.where(fresh, wanted[nearest, 0], levels[inner])
        value = np.where(fresh, filled[nearest, curves], values[inner])
        slope = (values[outer] - value) / (_logit(levels[outer]) - _logit(level))
        filled = np.where(beyond, values[outer] + slope * (_logit(wanted) - _logit(levels[outer])), filled)
    return filled


def imputed_errors(values: Array, levels: Array, wanted: Array, truth: Array) -> Array:
    """Each row's quantiles at the `wanted` levels, from those it has, less its truth. NaN if it has under two."""
    # A large quantile, once rounded, has lost the digits of a small error: so subtract first.
    known, origin = ~np.isnan(values), np.where(np.isfinite(truth), truth, 0.0)
    counts = np.count_nonzero(known, axis=1)
    filled = np.full((len(values), len(wanted)), np.nan)
    for count in np.unique(counts[counts > 1]):
        at = np.flatnonzero(counts == count)
        columns = np.ascontiguousarray(np.nonzero(known[at])[1].reshape(-1, count).T)
        filled[at] = _fill(levels[columns], values[at, columns], wanted[:, None], origin[at]).T
    return np.asarray(filled - (truth - origin)[:, None])


class IntervalScores(NamedTuple):
    """Scores summed; the number of rows without one; and of those with a lone quantile to impute from."""

    scores: Sums
    unscored: Values
    lone: Values


@dataclass(frozen=True)
class SumIntervalScores(Mergeable):
    """Twice the mean pinball loss at the `wanted` levels, of an estimate with a column for each of `levels`.

    `gaps` is "impute", "drop" or "propagate".
    """

    levels: tuple[float, ...]
    wanted: tuple[float, ...]
    gaps: str

    def of(self, rows: Rows) -> IntervalScores:
        levels, wanted = np.array(self.levels), np.array(self.wanted)
        given = rows.estimate
        if self.wanted != self.levels:
            columns = levels.searchsorted(wanted).clip(max=len(levels) - 1)
            given = np.where(levels[columns] == wanted, given[:, columns], np.nan)
        errors = given - rows.truth[:, None]
        # The loss is max(e, 0) - level x e, so two products with a vector sum it over the levels.
        scores = np.maximum(errors, 0.0) @ np.full(len(wanted), 2 / len(wanted)) - errors @ (
            wanted * (2 / len(wanted))
        )
        sums, nothing = Sums(weighted_sum(rows, scores), total_weight(rows)), np.zeros(rows.group_shape)[()]
        if self.wanted == self.levels and np.isfinite(sums.total).all():
            return IntervalScores(sums, nothing, nothing)
        lone = (np.count_nonzero(~np.isnan(rows.estimate), axis=1) == 1) & (self.gaps == "impute")
        at = np.flatnonzero(~np.isfinite(scores))
        errors = errors[at]
        if self.gaps == "impute":
            imputed = imputed_errors(rows.estimate[at], levels, wanted, rows.truth[at])
            errors = np.where(np.isnan(given[at]), imputed, errors)
        losses = 2 * np.maximum(errors * (1 - wanted), errors * -wanted)
        kept = ~np.isnan(losses) if self.gaps == "drop" else np.ones(losses.shape, bool)
        scores[at] = losses.sum(axis=1, where=kept) / kept.sum(axis=1)
        scored = rows.replace(estimate=scores)
        unscored, every = scored.missing(), rows.replace(weights=None)
        scored = scored.complete().weighty()
        return IntervalScores(
            Sums(weighted_sum(scored, scored.estimate), total_weight(scored)),
            nothing if unscored is None else weighted_sum(every, 1.0 * unscored),
            weighted_sum(every, 1.0 * lone),
        )
