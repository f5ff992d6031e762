"""Adding up the leaves that each row reaches, one tree after another.

R adds in that way, and only the same last bits make the same ties. An AUC would otherwise rank subjects by
rounding noise: all those, say, whose survival is still 1.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.rows import Array

#: The leaves' curves are written out for so many cells at a time, which keeps them in the cache.
_CELLS_IN_CACHE = 1 << 19


def sum_leaves(table: Array, leaves: Array) -> Array:
    """For each row of `leaves`, the sum of those rows of `table`, in that order."""
    ends = np.arange(0, leaves.size + 1, leaves.shape[1], dtype=np.int32)
    reached = sparse.csr_array((np.ones(leaves.size), leaves.ravel(), ends), (len(leaves), len(table)))
    return np.asarray(reached @ table)


class Runs:
    """The leaves' curves, `width` cells a leaf. They change at few times, so each leaf keeps `counts` runs."""

    def __init__(self, values: Array, lengths: Array, counts: Array, width: int) -> None:
        self.values, self.lengths, self.counts, self.width = values, lengths, counts, width
        self.first = counts.cumsum() - counts

    @staticmethod
    def joined(parts: Iterable["Runs"]) -> "Runs":
        values, lengths, counts, widths = zip(
            *((x.values, x.lengths, x.counts, x.width) for x in parts), strict=True
        )
        return Runs(np.concatenate(values), np.concatenate(lengths), np.concatenate(counts), widths[0])

    def of(self, leaves: Array) -> Array:
        """A row for each of these leaves."""
        counts = self.counts.take(leaves)
        ends = counts.cumsum()
        runs = (self.first.take(leaves) - ends + counts).repeat(counts)
        runs += np.arange(len(runs))
        return np.repeat(self.values.take(runs), self.lengths.take(runs)).reshape(len(leaves), self.width)

    def sums(self, leaves: Array) -> Array:
        """As `sum_leaves`. Each pass over a few trees starts from the sums so far."""
        rows, trees = leaves.shape
        per_tree = min(rows, len(self.counts) // trees) * self.width
        sums = np.empty((0, self.width))
        for some in slices(trees, _CELLS_IN_CACHE // per_tree + 1):
            places, reached = pd.factorize(leaves[:, some].ravel())
            table, places = self.of(reached), places.reshape(rows, -1)
            if len(sums):
                table, places = np.vstack([sums, table]), np.column_stack([np.arange(rows), places + rows])
            sums = sum_leaves(table, places)
        return sums


def runs_of(curves: Array) -> Runs:
    """The first axis is the leaves'."""
    table = curves.reshape(len(curves), -1)
    changes = np.ones(table.shape, bool)
    np.not_equal(table[:, 1:], table[:, :-1], out=changes[:, 1:])
    at = np.flatnonzero(changes)
    lengths, ends = (
        np.diff(at, append=table.size),
        at.searchsorted(np.arange(len(table) + 1) * table.shape[1]),
    )
    return Runs(table.take(at), lengths.astype(np.int32), np.diff(ends), table.shape[1])
