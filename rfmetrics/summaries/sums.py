"""Weighted sums of a loss, and the extremes of the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import group_index, total_weight, weighted_sum
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values


class Sums(NamedTuple):
    """A loss summed over rows, and the weight of those rows."""

    total: Values
    weight: Values

    def merge(self, other: "Sums") -> "Sums":
        return Sums(self.total + other.total, self.weight + other.weight)

    @property
    def mean(self) -> Values:
        return self.total / self.weight


@dataclass(frozen=True)
class SumLoss(Mergeable):
    """Sum ``loss(rows, *arguments)``, or its square, over the complete rows of positive weight.

    The loss gives one term a row, or C of them as shape (C, n). Unless `reads_all` is false, a missing
    number must make a term NaN: a clean sum then proves that the block had none.
    """

    loss: Callable[..., Array]
    arguments: tuple[Any, ...] = ()
    squared: bool = False
    reads_all: bool = True

    def of(self, rows: Rows) -> Sums:
        sums = self._sum(rows.labelled() if self.reads_all else rows.complete())
        return self._sum(rows.complete().weighty()) if _has_nan(sums.total) else sums

    def _sum(self, rows: Rows) -> Sums:
        terms = self.loss(rows, *self.arguments)
        weight = total_weight(rows)
        total = weighted_sum(rows, terms, terms if self.squared else None)
        return Sums(total, weight if terms.ndim == 1 else weight[..., None])


@dataclass(frozen=True)
class SumAvailableLoss(SumLoss):
    """Like `SumLoss`, but leaves out single terms rather than rows: the NaN ones, or all that are not `finite`."""

    finite: bool = False

    def of(self, rows: Rows) -> Sums:
        rows = rows.labelled()
        sums = self._sum(rows)
        if not _has_nan(sums.total - sums.total):
            return sums
        if rows.weights is not None:
            rows = rows.take(np.flatnonzero(rows.weights > 0))
        terms = self.loss(rows, *self.arguments)
        kept = np.isfinite(terms) if self.finite else ~np.isnan(terms)
        terms = np.where(kept, terms, 0.0)
        total = weighted_sum(rows, terms, terms if self.squared else None)
        return Sums(total, weighted_sum(rows, kept.astype(np.float64)))


def _has_nan(values: Values) -> bool:
    return bool(np.count_nonzero(np.isnan(values)) if isinstance(values, np.ndarray) else values != values)


class Extremes(NamedTuple):
    """The least and the greatest value."""

    low: Values
    high: Values

    def merge(self, other: "Extremes") -> "Extremes":
        return Extremes(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


@dataclass(frozen=True)
class TruthExtremes(Mergeable):
    """The range of the truth over the complete rows of positive weight."""

    def of(self, rows: Rows) -> Extremes:
        rows = rows.complete().weighty()
        if rows.groups is None:
            return Extremes(rows.truth.min(initial=np.inf), rows.truth.max(initial=-np.inf))
        low, high = np.full(rows.n_groups, np.inf), np.full(rows.n_groups, -np.inf)
        np.minimum.at(low, group_index(rows), rows.truth)
        np.maximum.at(high, group_index(rows), rows.truth)
        return Extremes(low, high)
