"""Summaries of numbers that need every row in one place: a lag, a quantile, a rank."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.grouping import cumsum_within, spread_over_rows, total_weight, weighted_sum
from rfmetrics.summaries.losses import absolute_error
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.requests import Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sorting import Order, descending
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


class QuartileGap(NamedTuple):
    """With weights, also what R's rules would change.

    `tie_shift` is what the `spread` would gain if tied rows kept their order. `beside_weightless` says that a row
    of no weight lies where a quartile is interpolated.
    """

    spread: Values
    tie_shift: Values
    beside_weightless: Values


@dataclass(frozen=True)
class InterquartileRange(Request):
    """Of the truth: by quantiles of Hyndman and Fan's type 7 or, with weights, type 4. NaN for no rows."""

    def of(self, rows: Rows) -> QuartileGap:
        every = rows.complete()
        rows = every.weighty()
        sizes = _sizes(rows)
        spread, shift, beside = (
            np.full(rows.n_groups, np.nan),
            np.zeros(rows.n_groups),
            np.zeros(rows.n_groups, bool),
        )
        if len(rows):
            sizes, filled = sizes[sizes > 0], sizes > 0
            starts = sizes.cumsum() - sizes
            if rows.weights is None:
                ranked = np.sort(rows.truth) if rows.groups is None else rows.truth[_ascending(rows).rows]
                lower, upper = type_7_quantiles(ranked, starts, sizes, _QUARTILES)
            else:
                weighted = _WeightedQuartiles(rows, starts, sizes)
                (lower, upper), shift[filled] = weighted.values(), weighted.tie_shift()
                if rows is not every:
                    beside[weighted.groups_beside_weightless(every, filled)] = True
            spread[filled] = upper - lower
        return QuartileGap(*(x.reshape(rows.group_shape)[()] for x in (spread, shift, beside)))


class _WeightedQuartiles:
    """`at[quartile, group]` is the first rank that has `reached` that share of its group's weight."""

    def __init__(self, rows: Rows, starts: Array, sizes: Array) -> None:
        assert rows.weights is not None
        self.weights, self.starts, self.ends = rows.weights, starts, starts + sizes - 1
        # So that ties do not depend on row order.
        self.by_weight = descending(-rows.weights.astype(np.float64)).rows
        rows = rows.take(self.by_weight)
        assert rows.weights is not None
        self.order, self.last = _ascending(rows)
        self.ranked, self.reached = rows.truth[self.order], cumsum_within(rows.weights[self.order], starts)
        self.totals = self.reached[self.ends]
        self.reached /= np.repeat(self.totals, sizes)
        self.at = starts + np.add.reduceat(self.reached < _QUARTILES, starts, axis=1, dtype=np.intp)

    def values(self) -> Array:
        reached, before = self.reached, np.maximum(self.at - 1, self.starts)
        fraction = (_QUARTILES - reached[before]) / (reached[self.at] - reached[before])
        return _between(self.ranked[before], self.ranked[self.at], fraction)

    def tie_shift(self) -> Values:
        """Only the first row of a tie is interpolated over: ours is the lightest, and R's the earliest."""
        if self.last.all():
            return 0.0
        stops = np.append(0, np.flatnonzero(self.last) + 1)
        tie = stops.searchsorted(self.at, side="right")
        first, sizes = stops[tie - 1], (stops[tie] - stops[tie - 1]).ravel()
        offsets = sizes.cumsum() - sizes
        tied = self.by_weight[self.order[np.arange(sizes.sum()) + (first.ravel() - offsets).repeat(sizes)]]
        before = np.maximum(first - 1, self.starts)
        depth = (_QUARTILES - self.reached[before]) * self.totals
        ours, theirs = (
            np.minimum(depth / self.weights[row].reshape(first.shape), 1)
            for row in (tied[offsets], np.minimum.reduceat(tied, offsets))
        )
        lower, upper = (theirs - ours) * (self.ranked[first] - self.ranked[before])
        return upper - lower

    def groups_beside_weightless(self, every: Rows, filled: Array) -> Array:
        """R averages such a row with the one before it. `filled` marks the groups that have any weight."""
        low, high = np.full((2, 2, every.n_groups), np.nan)
        low[:, filled] = np.where(self.at > self.starts, self.ranked[self.at - 1], -np.inf)
        high[:, filled] = np.where(self.at < self.ends, self.ranked.take(self.at + 1, mode="clip"), np.inf)
        rows = every.take(np.flatnonzero(every.weights == 0))
        group = np.zeros(len(rows), np.intp) if rows.groups is None else rows.groups
        return np.asarray(group[((low[:, group] < rows.truth) & (rows.truth <= high[:, group])).any(axis=0)])


_QUARTILES = np.array([[0.25], [0.75]])


def type_7_quantiles(ranked: Array, starts: Array, sizes: Array, shares: Array) -> Array:
    """R's default quantiles of each sorted run of values."""
    below, fraction = np.divmod(shares * (sizes - 1), 1)
    at = starts + below.astype(np.intp)
    return _between(ranked[at], ranked[at + (fraction > 0)], fraction)


def _ascending(rows: Rows) -> Order:
    return descending(np.negative(rows.truth, dtype=np.float64), rows.groups, rows.n_groups)


def _between(low: Array, high: Array, fraction: Array) -> Array:
    low, high = low.astype(np.float64), high.astype(np.float64)
    return np.where((low == high) | (fraction == 1), high, low * (1 - fraction) + high * fraction)


class Concentrations(NamedTuple):
    """`mixed_ties` says that some tied estimates have different truths; `plain_sum` is the truth's, unweighted."""

    by_estimate: Values
    by_truth: Values
    mixed_ties: Values
    plain_sum: Values


@dataclass(frozen=True)
class Concentration(Request):
    """How early the truth's weight comes when rows are ranked by the estimate, and when by the truth itself.

    Each is the sum of weight x centred truth x mid-rank, which is proportional to a Gini coefficient.
    """

    def of(self, rows: Rows) -> Concentrations:
        rows = rows.complete().whole()
        plain_sum = weighted_sum(rows if rows.weights is None else rows.replace(weights=None), rows.truth)
        rows = rows.weighty()
        if len(rows) == 0:
            nothing = np.zeros(rows.group_shape)[()]
            return Concentrations(nothing, nothing, nothing > 0, plain_sum)
        amounts = rows.truth
        for _ in range(2):  # the second round removes the first one's rounding error
            amounts = amounts - spread_over_rows(rows, weighted_sum(rows, amounts) / total_weight(rows))
        if rows.weights is not None:
            amounts *= rows.weights
        ranking = _ranking(rows, rows.estimate)
        by_estimate, mixed_ties = _moment(rows, ranking, amounts), _mixed_ties(rows, ranking)
        ranking = _ranking(rows, rows.truth)
        return Concentrations(by_estimate, _moment(rows, ranking, amounts), mixed_ties, plain_sum)


def _ranking(rows: Rows, scores: Array) -> Ranking:
    return Ranking(Scored(scores, np.ones(len(rows), bool), rows.weights, rows.groups, rows.n_groups), True)


def _moment(rows: Rows, ranking: Ranking, amounts: Array) -> Values:
    middle = np.empty(len(rows))
    middle[ranking.rows] = ranking.weight_above()[0]
    middle -= spread_over_rows(rows, total_weight(rows)) / 2
    return weighted_sum(rows.replace(weights=None), amounts, middle)


def _mixed_ties(rows: Rows, ranking: Ranking) -> Values:
    assert ranking.rows is not None
    found = np.zeros(rows.n_groups, bool)
    tied = (~ranking.last).nonzero()[0]
    # A few of the ties usually settle it.
    for ranks in (tied[:: len(tied) // (32 * rows.n_groups) + 1], tied) if len(tied) else ():
        own, following = ranking.rows[ranks], ranking.rows[ranks + 1]
        mixed = own[rows.truth[own] != rows.truth[following]]
        found[mixed[:1] * 0 if rows.groups is None else rows.groups[mixed]] = True
        if len(ranks) == len(tied) or found.all():
            break
    return found.reshape(rows.group_shape)[()]
