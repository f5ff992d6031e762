"""Weighted sums of a loss, and the extremes of the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import group_index, total_weight, weighted_sum
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values, span


class Sums(NamedTuple):
    """A loss summed over rows, and the weight of those rows."""

    total: Values
    weight: Values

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
        rows = rows.complete(numbers=not self.reads_all)
        terms = self.loss(rows, *self.arguments)
        total, weight = weighted_sum(rows, terms, terms if self.squared else None), total_weight(rows)
        if _has_nan(total - total) and (left_out := self._left_out(rows, terms)) is not None:
            if rows.weights is not None:
                left_out = left_out | ~(rows.weights > 0)
                rows = rows.replace(weights=np.fmax(rows.weights, 0))
            if any(np.may_share_memory(terms, given) for given in (rows.truth, rows.estimate)):
                terms = terms.copy()
            gaps = np.nonzero(left_out)
            terms.T[gaps[::-1]] = 0.0
            total = weighted_sum(rows, terms, terms if self.squared else None)
            if rows.weights is None and left_out.ndim == 1:
                weight = weight - total_weight(rows.take(gaps[0]))
            else:  # subtracting a large weight would round the others
                weight = weighted_sum(rows, (~left_out).astype(np.float64))
        return Sums(total, weight if weight.ndim == total.ndim else weight[..., None])

    def _left_out(self, rows: Rows, terms: Array) -> Array | None:
        if self.reads_all and terms.ndim == 1:
            undefined: Array = np.isnan(terms)
            lacking = rows.take(suspects := np.flatnonzero(undefined)).missing()  # Inf - Inf is NaN, too
            undefined[suspects] = False if lacking is None else lacking
            return undefined
        marks = rows.missing()
        return np.zeros(len(rows), bool) if marks is None and rows.weights is not None else marks


@dataclass(frozen=True)
class SumAvailableLoss(SumLoss):
    """Like `SumLoss`, but leaves out single terms rather than rows: the NaN ones, or all that are not `finite`."""

    finite: bool = False

    def _left_out(self, rows: Rows, terms: Array) -> Array | None:
        return np.asarray(~np.isfinite(terms) if self.finite else np.isnan(terms))


def _has_nan(values: Values) -> bool:
    return bool(np.count_nonzero(np.isnan(values)) if isinstance(values, np.ndarray) else values != values)


class Extremes(NamedTuple):
    """The least and the greatest value."""

    low: Values
    high: Values

    def merge(self, other: "Extremes") -> "Extremes":
        return Extremes(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


@dataclass(frozen=True)
class TakeExtremes(Mergeable):
    """The range of the truth, or of the estimate, over the complete rows; if `weighted`, those of some weight."""

    of_estimate: bool = False
    weighted: bool = True

    def of(self, rows: Rows) -> Extremes:
        rows = rows.complete().weighty() if self.weighted else rows.complete()
        return extremes_of(rows, rows.estimate if self.of_estimate else rows.truth)


def extremes_of(rows: Rows, values: Array) -> Extremes:
    """Of a value for each row, in each group."""
    if rows.groups is None:
        return Extremes(*span(values))
    low, high = np.full(rows.n_groups, np.inf), np.full(rows.n_groups, -np.inf)
    np.minimum.at(low, group_index(rows), values)
    np.maximum.at(high, group_index(rows), values)
    return Extremes(low, high)
