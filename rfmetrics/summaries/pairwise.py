"""Hand and Till's AUC over pairs of classes, and the counts that say which pairs there are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries.areas import Contrast, contrast_area, negatives_above
from rfmetrics.summaries.grouping import CountClasses, count_cells
from rfmetrics.summaries.requests import Mergeable, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values


class Gaps(NamedTuple):
    """The weight of the scores that are not finite, for the `cells` of `[column, group, class]` that have any."""

    cells: Array
    weights: Array

    @classmethod
    def of(cls, cells: Array, weights: Array | None) -> "Gaps":
        distinct, codes = np.unique(cells, return_inverse=True)
        return cls(distinct, np.bincount(codes, weights, len(distinct)))

    def merge(self, other: "Gaps") -> "Gaps":
        if not len(other.cells):
            return self
        return Gaps.of(*map(np.concatenate, zip(self, other, strict=True)))

    def transposed(self, rows: Rows) -> "Gaps":
        """As `[class, group, column]`."""
        shape = rows.classes, rows.n_groups, rows.classes
        return Gaps.of(np.ravel_multi_index(np.unravel_index(self.cells, shape)[::-1], shape), self.weights)

    def plane(self, rows: Rows, first: int) -> Array:
        """All cells with this first index. The whole cube would not fit in memory."""
        size = rows.n_groups * rows.classes
        start, stop = self.cells.searchsorted([first * size, (first + 1) * size])
        plane = np.bincount(self.cells[start:stop] - first * size, self.weights[start:stop], size)
        return plane.reshape(*rows.group_shape, rows.classes)

    def diagonal(self, rows: Rows) -> Array:
        """Those of each class in its own column."""
        column, place = np.divmod(self.cells, size := rows.n_groups * rows.classes)
        own = np.bincount(place, self.weights * (column == place % rows.classes), size)
        return own.reshape(*rows.group_shape, rows.classes)


_NO_GAPS = Gaps(np.zeros(0, np.intp), np.zeros(0))


class Usable(NamedTuple):
    """Each class's labelled rows of some weight, and the `gaps` in their scores."""

    sizes: Array
    gaps: Gaps = _NO_GAPS


@dataclass(frozen=True)
class CountUsable(Mergeable):
    """By weight, or by the number of rows."""

    weighted: bool = True
    with_gaps: bool = True

    def cells(self, rows: Rows) -> int:
        return rows.n_groups * rows.classes

    def of(self, rows: Rows) -> Usable:
        rows = rows.complete(numbers=False).weighty()
        rows = rows if self.weighted else rows.replace(weights=None)
        sizes = count_cells(rows, rows.truth, rows.classes)
        if not self.with_gaps or (finite := np.isfinite(rows.estimate)).all():
            return Usable(sizes)
        at, columns = np.nonzero(~finite.reshape(len(rows), -1))
        cells = (columns * rows.n_groups + (0 if rows.groups is None else rows.groups[at])) * rows.classes
        return Usable(
            sizes, Gaps.of(cells + rows.truth[at], None if rows.weights is None else rows.weights[at])
        )


class PairwiseAuc(NamedTuple):
    """The sum of the AUCs of the available ordered pairs of classes, their number, and each class's weight."""

    total: Values
    pairs: Values
    class_weight: Array


@dataclass(frozen=True)
class HandTill(Request):
    """The AUC of each class against each other one, for pairs whose two columns hold `least` rows of both.

    Weighing each row by one over the size of its class makes the mean over all of a class's partners a
    single AUC against the rest, so each column is sorted once. A single column is that of `event`.
    """

    least: int = 1
    finite_only: bool = False
    event: int = 0

    needs_rows = False

    def of(self, rows: Rows) -> PairwiseAuc:
        if self.finite_only:
            counted = summarise(rows, [CountUsable(), *[CountUsable(False)] * (rows.weights is not None)])
        else:
            counted = [Usable(summarise(rows, [CountClasses()])[0])]
        weights, (sizes, gaps) = counted[0], counted[-1]
        single = rows.estimate.ndim == 1
        alike = single or not len(gaps.cells)  # every column holds the same rows
        own = (sizes - gaps.plane(rows, 0) if single and len(gaps.cells) else sizes) > self.least - 1
        if not alike:
            by_class = gaps.transposed(rows)
            own = sizes - gaps.diagonal(rows) > self.least - 1
        total = pairs = np.zeros(rows.group_shape)
        members = balance = None
        for code in [self.event] if single else range(rows.classes):
            if members is None or not alike:
                members, scored = own, weights.sizes
                if not alike:
                    others_here = sizes - gaps.plane(rows, code)
                    this_elsewhere = sizes[..., code, None] - by_class.plane(rows, code)
                    members = own & (np.minimum(others_here, this_elsewhere) > self.least - 1)
                    scored = scored - weights.gaps.plane(rows, code)
                others = np.maximum(np.add.reduce(members, axis=-1) - 1, 0)
                balance = np.where(members, 1 / scored, 0.0) if rows.classes > 2 else None
            if np.count_nonzero(partners := others * own[..., code]):
                area = contrast_area(rows, Contrast(code, self.finite_only, balance), negatives_above)
                total, pairs = total + np.where(partners > 0, partners * area.roc_auc, 0.0), pairs + partners
        return PairwiseAuc(total[()], pairs[()], weights.sizes)
