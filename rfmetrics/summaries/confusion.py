"""The one confusion count, of predicted classes or at thresholds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.bands import reached
from rfmetrics.summaries.grouping import count_cells
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values

# Beyond this many cells in all groups, only the margins are counted unless the table itself is wanted.
_MOST_CHEAP_CELLS = 1 << 16
# For two classes, the cells of the flat table that hold tp, fp, fn and tn of each.
_TWO_CLASS_CELLS = np.array([[0, 3], [2, 1], [1, 2], [3, 0]])


class Margins(NamedTuple):
    """One class against the rest; the last axis, if any, is the class."""

    tp: Values
    fp: Values
    fn: Values
    tn: Values


class Confusion(NamedTuple):
    """Either `table[..., truth, predicted]`, or only `tallies`: tp, fp and fn stacked on the first axis."""

    table: Array | None
    tallies: Array | None = None

    def of_class(self, code: int) -> Margins:
        """The margins of one of two classes."""
        if self.table is None:
            return Margins(*(margin[..., code] for margin in self.margins()))
        cells, rest = self.table.T, 1 - code
        return Margins(cells[code, code], cells[code, rest], cells[rest, code], cells[rest, rest])

    def hits_and_total(self) -> tuple[Values, Values]:
        """The weight of the correct predictions, and of all."""
        if self.table is None:
            assert self.tallies is not None
            hits, _, misses = self.tallies.sum(axis=-1)
            return hits, hits + misses
        if self.table.shape[-1] == 2:
            tp, fp, fn, tn = self.of_class(0)
            return tp + tn, (tp + tn) + (fp + fn)
        return self.table.trace(axis1=-2, axis2=-1), np.add.reduce(self.table, axis=(-2, -1))

    def margins(self) -> Margins:
        """The margins of every class."""
        if self.table is None:
            assert self.tallies is not None
            tp, fp, fn = self.tallies
        elif self.table.shape[-1] == 2:
            cells = self.table.reshape(*self.table.shape[:-2], 4).take(_TWO_CLASS_CELLS, axis=-1)
            return Margins(cells[..., 0, :], cells[..., 1, :], cells[..., 2, :], cells[..., 3, :])
        else:
            tp = self.table.diagonal(axis1=-2, axis2=-1)
            fp, fn = np.add.reduce(self.table, axis=-2) - tp, np.add.reduce(self.table, axis=-1) - tp
        # Of the two ways to subtract, one is exactly zero whenever a rate would be undefined.
        tn = np.minimum(_others(tp + fn) - fp, _others(tp + fp) - fn)
        return Margins(tp, fp, fn, np.maximum(tn, 0.0))


def _others(totals: Array) -> Values:
    return np.add.reduce(totals, axis=-1, keepdims=True) - totals


@dataclass(frozen=True)
class CountConfusion(Mergeable):
    """Count the complete rows by true and predicted class.

    With `whole_table`, margins alone will not do, and a missing weight makes its cell missing.
    """

    whole_table: bool = False

    def cells(self, rows: Rows) -> int:
        return rows.n_groups * rows.classes * (rows.classes if self._keeps_table(rows) else 2)

    def _keeps_table(self, rows: Rows) -> bool:
        return self.whole_table or rows.classes <= 4 or rows.n_groups * rows.classes**2 <= _MOST_CHEAP_CELLS

    def of(self, rows: Rows) -> Confusion:
        rows = rows.complete(numbers=not self.whole_table)
        truth, predicted, classes = rows.truth, rows.estimate, rows.classes
        if classes == 2 and rows.weights is None and rows.groups is None:
            if truth.itemsize + predicted.itemsize > 2:
                truth, predicted = truth.astype(np.int8, copy=False), predicted.astype(np.int8, copy=False)
            both = int(np.count_nonzero(truth & predicted))
            missed, false = int(np.count_nonzero(truth)) - both, int(np.count_nonzero(predicted)) - both
            table = np.array([len(truth) - both - missed - false, false, missed, both], dtype=np.float64)
            return Confusion(table.reshape(2, 2))
        if self._keeps_table(rows):
            table = count_cells(
                rows,
                _combine(truth, predicted, classes, np.int8 if classes < 12 else np.intp),
                classes * classes,
            )
            return Confusion(table.reshape(*rows.group_shape, classes, classes))
        hit = truth == predicted
        by_truth, by_prediction = (
            count_cells(rows, _combine(c, hit, 2), 2 * classes) for c in (truth, predicted)
        )
        return Confusion(None, np.stack([by_truth[..., 1::2], by_prediction[..., ::2], by_truth[..., ::2]]))


def _combine(major: Array, minor: Array, base: int, dtype: type = np.intp) -> Array:
    cells: Array = major.astype(dtype)
    cells *= base
    cells += minor
    return cells


@dataclass(frozen=True)
class CountBetween(Mergeable):
    """`[..., band, side]`: the weight of the rest, and of class `positive`, that reaches so many thresholds.

    The thresholds ascend, and a score reaches one that it equals.
    """

    thresholds: tuple[float, ...]
    positive: int

    def cells(self, rows: Rows) -> int:
        return rows.n_groups * 2 * (len(self.thresholds) + 1)

    def of(self, rows: Rows) -> Array:
        rows = rows.complete()
        band = reached(np.array(self.thresholds), rows.scores(self.positive))
        bands = len(self.thresholds) + 1
        counts = count_cells(rows, _combine(band, rows.truth == self.positive, 2), 2 * bands)
        return counts.reshape(*rows.group_shape, bands, 2)


class CountAtThresholds(CountBetween):
    """`[..., threshold, side]`: the weight at or above each threshold, after a row for minus infinity."""

    def of(self, rows: Rows) -> Array:
        return _from_the_top(super().of(rows))


def _from_the_top(bands: Array) -> Array:
    return bands[..., ::-1, :].cumsum(axis=-2)[..., ::-1, :]


def confusion_at_thresholds(bands: Array, positive: int) -> Confusion:
    """From the counts of `CountBetween`, a table for each group and threshold, all on one axis."""
    # Each side has a sum of its own: total minus the other would lose a light row beside heavy ones.
    table = np.stack([bands.cumsum(axis=-2)[..., :-1, :], _from_the_top(bands)[..., 1:, :]], axis=-1)
    table = table.reshape(-1, 2, 2)
    return Confusion(table if positive else table[:, ::-1, ::-1])


CONFUSION = CountConfusion()
CONFUSION_TABLE = CountConfusion(whole_table=True)
