"""Means, sums of squares and the sum of products, exact for data far from zero."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import spread_over_rows, total_weight, weighted_sum
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values

_TINY = np.finfo(np.float64).tiny
# A spread this small beside the squares it was taken from is their rounding error: the column is constant.
_ROUNDING_NOISE = 1e-13


class Spread(NamedTuple):
    """One column. Its mean is `origin + offset`, two doubles, because one loses digits that merging needs."""

    origin: Values
    offset: Values
    squares: Values

    def gap(self, other: "Spread") -> Values:
        """The other's mean minus this one's."""
        return (other.origin - self.origin) + (other.offset - self.offset)


class Moments(NamedTuple):
    """`count` is of rows, whatever their weight; `products` sums the centred truth x estimate."""

    count: Values
    weight: Values
    squared_weight: Values
    truth: Spread
    estimate: Spread
    products: Values

    @property
    def variance(self) -> Values:
        """The truth's, over n - 1 for reliability weights."""
        return self.truth.squares / self.degrees_of_freedom

    @property
    def degrees_of_freedom(self) -> Values:
        return self.weight - self.squared_weight / self.weight

    def merge(self, other: "Moments") -> "Moments":
        weight = self.weight + other.weight
        share = other.weight / np.maximum(weight, _TINY)
        pairs = self.weight * share

        def pooled(ours: Spread, theirs: Spread) -> Spread:
            gap, empty = ours.gap(theirs), self.weight == 0
            return Spread(
                ours.origin * ~empty + theirs.origin * empty,
                (ours.offset + gap * share) * ~empty + theirs.offset * empty,
                ours.squares + theirs.squares + pairs * gap * gap,
            )

        between = pairs * self.truth.gap(other.truth) * self.estimate.gap(other.estimate)
        return Moments(
            self.count + other.count,
            weight,
            self.squared_weight + other.squared_weight,
            pooled(self.truth, other.truth),
            pooled(self.estimate, other.estimate),
            self.products + other.products + between,
        )


@dataclass(frozen=True)
class TakeMoments(Mergeable):
    """The moments of the complete rows. Unless `paired`, the estimate's are not computed."""

    paired: bool = True

    def of(self, rows: Rows) -> Moments:
        if self not in rows.cache:
            rows.cache[self] = self._of_complete(rows)
        moments: Moments = rows.cache[self]
        return moments

    def _of_complete(self, rows: Rows) -> Moments:
        # Looking at the estimate costs a pass unless it is `paired`, so that pass comes first.
        if self.paired or (total := np.add.reduce(rows.estimate)) == total:
            moments = self._moments(rows)
            check = moments.products
            if not (np.isnan(check).any() if rows.groups is not None else check != check):
                return moments
        if rows.weights is None:  # blanking a few rows is quicker than copying the others
            marks = rows.missing()
            return self._moments(rows, None if marks is None else np.flatnonzero(marks))
        rows = rows.complete()
        return self._moments(rows.weighty())._replace(count=total_weight(rows.replace(weights=None)))

    def _moments(self, rows: Rows, gaps: Array | None = None) -> Moments:
        weight = total_weight(rows) if gaps is None else total_weight(rows) - total_weight(rows.take(gaps))
        count = weight if rows.weights is None else total_weight(rows.replace(weights=None))
        divisor = weight + (weight == 0)
        squared_weight = weight if rows.weights is None else weighted_sum(rows, rows.weights)
        truth, truth_deviations, truth_rest = _spread(rows, rows.truth, divisor, gaps)
        if not self.paired:
            return Moments(count, weight, squared_weight, truth, truth, truth.squares)
        estimate, estimate_deviations, estimate_rest = _spread(rows, rows.estimate, divisor, gaps)
        products = (
            weighted_sum(rows, truth_deviations, estimate_deviations) - weight * truth_rest * estimate_rest
        )
        both_vary = (truth.squares != 0) & (estimate.squares != 0)
        return Moments(count, weight, squared_weight, truth, estimate, products * both_vary)


def _spread(rows: Rows, values: Array, weight: Values, gaps: Array | None) -> tuple[Spread, Array, Values]:
    """The corrected two-pass algorithm. Also returns the deviations, and their mean."""
    if gaps is not None:
        values = values.copy()
        values[gaps] = 0
    origin = weighted_sum(rows, values) / weight
    deviations = np.subtract(values, spread_over_rows(rows, origin), out=None if gaps is None else values)
    if gaps is not None:
        deviations[gaps] = 0
    offset = weighted_sum(rows, deviations) / weight
    return (
        spread_about(origin, offset, weighted_sum(rows, deviations, deviations), weight),
        deviations,
        offset,
    )


def spread_about(origin: Values, offset: Values, raw: Values, weight: Values) -> Spread:
    """From the mean of the deviations from an `origin`, and the `raw` sum of their squares."""
    squares = raw - weight * offset * offset
    varies = squares > _ROUNDING_NOISE * raw
    # A constant column gets its exact value as the origin, so that merging finds no gap.
    return Spread(origin + offset * ~varies, offset * varies, abs(squares) * varies)


def moments_of_lines(values: Array) -> Moments:
    """Of each line along the last axis, as its truth. NaNs are left out."""
    known = ~np.isnan(values)
    count = np.count_nonzero(known, axis=-1) * 1.0
    mean = values.sum(axis=-1, where=known) / np.maximum(count, 1)
    spread = Spread(mean, 0 * count, np.square(values - mean[..., None]).sum(axis=-1, where=known))
    return Moments(count, count, count, spread, spread, spread.squares)


MOMENTS = TakeMoments()
TRUTH_MOMENTS = TakeMoments(paired=False)
