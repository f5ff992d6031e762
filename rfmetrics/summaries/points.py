"""The points of one ranked curve for each group, end to end."""

from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.areas import Tally
from rfmetrics.summaries.rows import Array, Values


class Points(NamedTuple):
    """Thresholds with the weight at or above them. `sizes`, `positives` and `negatives` are by group."""

    threshold: Array
    tp: Array
    fp: Array
    sizes: Array
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, tally: Tally, n_groups: int) -> "Points":
        """At every distinct score, descending."""
        ends = tally.group.searchsorted(np.arange(n_groups), side="right")
        sizes = np.diff(ends, prepend=0)
        totals = np.zeros((2, n_groups))
        totals[:, sizes > 0] = [side[ends[sizes > 0] - 1] for side in (tally.tp, tally.fp)]
        return cls(tally.threshold, tally.tp, tally.fp, sizes, totals[0], totals[1])

    @classmethod
    def on_grid(cls, grid: Array, reached: Array) -> "Points":
        """From the counts of `CountAtThresholds`, descending."""
        fp, tp = reached[:, :0:-1].reshape(-1, 2).T
        sizes = np.full(len(reached), len(grid))
        return cls(np.tile(grid[::-1], len(reached)), tp, fp, sizes, reached[:, 0, 1], reached[:, 0, 0])

    @property
    def starts(self) -> Array:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @property
    def group(self) -> Array:
        if len(self.sizes) == 1:
            return np.broadcast_to(np.intp(0), len(self.tp))
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def totals(self) -> tuple[Values, Values]:
        """The positives and negatives of each point's group."""
        if len(self.sizes) == 1:
            return self.positives[0], self.negatives[0]
        return self.positives.repeat(self.sizes), self.negatives.repeat(self.sizes)

    def padded(self, first: float, last: float | None = None) -> "Points":
        """Open each curve at the threshold `first`, which no row reaches; close it at `last`, which all do."""
        count = 1 if last is None else 2
        at = np.column_stack([self.starts, self.starts + self.sizes][:count]).ravel()

        def pad(values: Array, opening: float, closing: Values) -> Array:
            added = np.empty((len(self.sizes), count))
            added[:, 0], added[:, 1:] = opening, np.reshape(closing, (-1, 1))
            if len(self.sizes) == 1:
                return np.concatenate([added[0, :1], values, added[0, 1:]])
            return np.insert(values, at, added.ravel())

        return self._replace(
            threshold=pad(self.threshold, first, last or 0.0),
            tp=pad(self.tp, 0.0, self.positives),
            fp=pad(self.fp, 0.0, self.negatives),
            sizes=self.sizes + count,
        )

    def reversed(self) -> "Points":
        """Each curve backwards; the groups keep their order."""
        order: slice | Array = slice(None, None, -1)
        if len(self.sizes) > 1:
            order = (2 * self.starts + self.sizes - 1).repeat(self.sizes) - np.arange(len(self.tp))
        return self._replace(threshold=self.threshold[order], tp=self.tp[order], fp=self.fp[order])
