"""Summaries of numbers that need every row in one place: a lag, a quantile, a rank."""

from dataclasses import dataclass

import numpy as np

from rfmetrics.summaries.grouping import cumsum_within, spread_over_rows, total_weight, weighted_sum
from rfmetrics.summaries.losses import absolute_error
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.requests import Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sorting import descending
from rfmetrics.summaries.sums import SumLoss, Sums


def _sizes(rows: Rows) -> Array:
    return np.array([len(rows)]) if rows.groups is None else np.bincount(rows.groups, minlength=rows.n_groups)


@dataclass(frozen=True)
class NaiveError(Request):
    """The unweighted absolute error of predicting each complete row's truth by the one `lag` rows before."""

    lag: int

    def of(self, rows: Rows) -> Sums:
        rows = rows.complete()
        truth, groups = rows.truth, rows.groups
        if groups is not None:
            order = np.argsort(groups, kind="stable")
            truth, groups = truth[order], groups[order]
        later, earlier = slice(self.lag, None), slice(max(len(truth) - self.lag, 0))
        pairs = Rows(
            truth[later],
            truth[earlier],
            None,
            groups=None if groups is None else groups[later],
            n_groups=rows.n_groups,
        )
        if groups is not None:
            pairs = pairs.take(np.flatnonzero(groups[later] == groups[earlier]))
        sums: Sums = summarise(pairs, [SumLoss(absolute_error)])[0]
        return sums


@dataclass(frozen=True)
class InterquartileRange(Request):
    """Of the truth: by quantiles of Hyndman and Fan's type 7 or, with weights, type 4. NaN for no rows."""

    def of(self, rows: Rows) -> Values:
        rows = rows.complete().weighty()
        sizes = _sizes(rows)
        spread = np.full(rows.n_groups, np.nan)
        if len(rows):
            sizes, filled = sizes[sizes > 0], sizes > 0
            quartiles = self._weighted if rows.weights is not None else self._unweighted
            lower, upper = quartiles(rows, sizes.cumsum() - sizes, sizes)
            spread[filled] = upper - lower
        return spread.reshape(rows.group_shape)[()]

    def _unweighted(self, rows: Rows, starts: Array, sizes: Array) -> Array:
        truth = rows.truth
        ranked = np.sort(truth) if rows.groups is None else truth[_ascending(truth, rows)]
        return type_7_quantiles(ranked, starts, sizes, _QUARTILES)

    def _weighted(self, rows: Rows, starts: Array, sizes: Array) -> Array:
        assert rows.weights is not None
        by_weight = descending(
            -rows.weights.astype(np.float64)
        ).rows  # so that ties do not depend on row order
        rows = rows.take(by_weight)
        assert rows.weights is not None
        order = _ascending(rows.truth, rows)
        ranked, reached = rows.truth[order], cumsum_within(rows.weights[order], starts)
        reached /= np.repeat(reached[starts + sizes - 1], sizes)
        at = starts + np.add.reduceat(reached < _QUARTILES, starts, axis=1, dtype=np.intp)
        before = np.maximum(at - 1, starts)
        fraction = (_QUARTILES - reached[before]) / (reached[at] - reached[before])
        return _between(ranked[before], ranked[at], fraction)


_QUARTILES = np.array([[0.25], [0.75]])


def type_7_quantiles(ranked: Array, starts: Array, sizes: Array, shares: Array) -> Array:
    """R's default quantiles of each sorted run of values."""
    below, fraction = np.divmod(shares * (sizes - 1), 1)
    at = starts + below.astype(np.intp)
    return _between(ranked[at], ranked[at + (fraction > 0)], fraction)


def _ascending(values: Array, rows: Rows) -> Array:
    return descending(np.negative(values, dtype=np.float64), rows.groups, rows.n_groups).rows


def _between(low: Array, high: Array, fraction: Array) -> Array:
    low, high = low.astype(np.float64), high.astype(np.float64)
    return np.where((low == high) | (fraction == 1), high, low * (1 - fraction) + high * fraction)


@dataclass(frozen=True)
class Concentration(Request):
    """How early the truth's weight comes when rows are ranked by the estimate, and when by the truth itself.

    Each is the sum of weight x centred truth x mid-rank, which is proportional to a Gini coefficient.
    """

    def of(self, rows: Rows) -> tuple[Values, Values]:
        rows = rows.complete().weighty().whole()
        amounts = rows.truth
        for _ in range(2):  # the second round removes the first one's rounding error
            amounts = amounts - spread_over_rows(rows, weighted_sum(rows, amounts) / total_weight(rows))
        if rows.weights is not None:
            amounts *= rows.weights
        return self._moment(rows, rows.estimate, amounts), self._moment(rows, rows.truth, amounts)

    def _moment(self, rows: Rows, scores: Array, amounts: Array) -> Values:
        if len(rows) == 0:
            return np.zeros(rows.group_shape)[()]
        ranking = Ranking(
            Scored(scores, np.ones(len(rows), bool), rows.weights, rows.groups, rows.n_groups), True
        )
        middle = np.empty(len(rows))
        middle[ranking.rows] = ranking.weight_above()[0]
        middle -= spread_over_rows(rows, total_weight(rows)) / 2
        return weighted_sum(rows.replace(weights=None), amounts, middle)
