"""Bins of a probability: their edges at quantiles, and what each bin holds."""

from dataclasses import dataclass

import numpy as np

from rfmetrics.summaries.bands import reached_in_groups
from rfmetrics.summaries.grouping import count_cells
from rfmetrics.summaries.requests import Mergeable, Request
from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.summaries.sorting import descending


@dataclass(frozen=True)
class QuantileEdges(Request):
    """`[..., edge]`: R's default quantiles of a column at 0, 1 / `bins`, ..., 1, over the rows of some weight.

    If `counted`, the weights repeat the rows. Ranks are worked out in whole numbers, so that rounding never
    puts an edge just below the score that it should equal.
    """

    column: int
    bins: int
    counted: bool

    def of(self, rows: Rows) -> Array:
        rows = rows.complete().weighty()
        scores = rows.scores(self.column).astype(np.float64, copy=False)
        if len(rows) == 0:
            return np.zeros((*rows.group_shape, self.bins + 1))
        repeats = rows.weights if self.counted else None
        if rows.groups is None and repeats is None:
            ranked, sizes = np.sort(scores), np.array([[len(rows)]])
        else:
            order = descending(-scores, rows.groups, rows.n_groups).rows
            groups = np.zeros(len(rows), np.intp) if rows.groups is None else rows.groups
            ranked, sizes = scores[order], np.bincount(groups, repeats, rows.n_groups)[:, None]
        below, rest = np.divmod((sizes - 1.0) * np.arange(self.bins + 1), self.bins)
        below += sizes.cumsum(axis=0) - sizes
        ranks = np.array([below, below + (rest > 0)], np.intp)
        if repeats is not None:
            ranks = repeats[order].cumsum(dtype=np.float64).searchsorted(ranks, side="right")
        low, high = ranked.take(ranks, mode="clip")  # a group without rows has no bins to bound
        return np.asarray(low + (high - low) * (rest / self.bins)).reshape(*rows.group_shape, -1)


def bin_of(edges: Array, scores: Array, rows: Rows) -> Array:
    """Each score's bin, from 0. As in R's ``cut``, a bin holds its upper edge, and the first its lower too."""
    return reached_in_groups(np.nextafter(edges[..., 1:-1], np.inf), scores, rows)


@dataclass(frozen=True, eq=False)
class SumInBins(Mergeable):
    """`[sum, ..., bin]`: the weight of the rest, that of class `event`, weight x score, and squared weight."""

    edges: Array
    event: int

    def cells(self, rows: Rows) -> int:
        return 4 * rows.n_groups * int(self.edges.shape[-1])

    def of(self, rows: Rows) -> Array:
        rows = rows.complete()
        scores, weights, count = rows.scores(self.event), rows.weights, self.edges.shape[-1] - 1
        bins = bin_of(self.edges, scores, rows).astype(np.intp, copy=False)
        sides = count_cells(rows, 2 * bins + (rows.truth == self.event), 2 * count)
        others, events = sides[..., ::2], sides[..., 1::2]

        def total(terms: Array) -> Array:
            return count_cells(rows.replace(weights=terms), bins, count)

        if weights is None:
            return np.array([others, events, total(scores), others + events])
        return np.array([others, events, total(scores * weights), total(weights**2)])
