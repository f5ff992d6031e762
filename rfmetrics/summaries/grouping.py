"""Sums and counts of the rows in each group."""

from dataclasses import dataclass

import numpy as np

from rfmetrics.summaries.blocks import dot
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values

_LONG_RUN = 128
_FEW_ROWS = 4096
_FEW_BINS, _COPIES = 4, 16
_COPY_OF_ROW = np.arange(2048) % _COPIES


def group_index(rows: Rows) -> Array:
    """The group codes as wide integers, converted once a block."""
    assert rows.groups is not None
    if "groups" not in rows.cache:
        rows.cache["groups"] = rows.groups.astype(np.intp, copy=False)
    index: Array = rows.cache["groups"]
    return index


def members_of(groups: Array, n_groups: int) -> list[Array]:
    """The row numbers of each group, ascending."""
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups, minlength=n_groups).cumsum())[:-1]


def total_weight(rows: Rows) -> Values:
    """The weight, or the number of rows, in each group."""
    if rows.groups is None:
        return np.float64(len(rows.truth)) if rows.weights is None else np.add.reduce(rows.weights)
    if "weight" not in rows.cache:
        rows.cache["weight"] = _bin(group_index(rows), rows.weights, rows.n_groups)
    return rows.cache["weight"]


def weighted_sum(rows: Rows, terms: Array, times: Array | None = None) -> Values:
    """Sum weight x terms x times in each group. Terms of shape (C, n) give a last axis of length C."""
    if rows.weights is not None:
        times = rows.weights if times is None else times * rows.weights
    if rows.groups is None:
        return np.add.reduce(terms, axis=-1) if times is None else dot(terms, times)
    products = terms if times is None else terms * times
    if products.ndim == 1:
        return _bin(group_index(rows), products, rows.n_groups)
    return np.stack([_bin(group_index(rows), column, rows.n_groups) for column in products], axis=-1)


def count_cells(rows: Rows, cells: Array, n_cells: int) -> Array:
    """The weight of the rows in each cell, in each group."""
    if rows.groups is None and rows.weights is None and n_cells == 2:
        second = np.count_nonzero(cells)
        return np.array([len(cells) - second, second], np.float64)
    if rows.groups is None:
        return _bin(cells, rows.weights, n_cells)
    combined = group_index(rows) * n_cells
    combined += cells
    return _bin(combined, rows.weights, rows.n_groups * n_cells).reshape(rows.n_groups, n_cells)


@dataclass(frozen=True)
class CountClasses(Mergeable):
    """The weight, or the number, of the complete rows in each true class."""

    weighted: bool = True

    def cells(self, rows: Rows) -> int:
        return rows.n_groups * rows.classes

    def of(self, rows: Rows) -> Array:
        rows = rows.complete()
        if rows.weights is not None and not self.weighted:
            rows = rows.replace(weights=None)
        return count_cells(rows, rows.truth, rows.classes)


@dataclass(frozen=True)
class CountLabels(Mergeable):
    """How often each class, and last a missing label, is true or is `predicted`: over all groups, unweighted."""

    predicted: bool = False

    def cells(self, rows: Rows) -> int:
        return rows.classes

    def of(self, rows: Rows) -> Array:
        codes = rows.estimate if self.predicted else rows.truth
        counts = CountClasses().of(Rows(codes, codes, None, rows.classes, predicts_classes=True))
        return np.concatenate([counts, [len(codes) - np.add.reduce(counts)]])


@dataclass(frozen=True)
class CountMissing(Mergeable):
    """The number of incomplete rows."""

    def of(self, rows: Rows) -> Array:
        marks = rows.missing()
        if marks is None:
            return np.zeros(rows.group_shape)
        return count_cells(rows.replace(weights=None), marks.view(np.int8), 2)[..., 1]


MISSING = CountMissing()


def spread_over_rows(rows: Rows, values: Values) -> Values:
    """Give each row its group's value."""
    return values if rows.groups is None else values.take(group_index(rows))


def cumsum_within(values: Array, starts: Array) -> Array:
    """Running sums, real or complex, that restart at each of `starts`, the first of which is 0."""
    values = values.astype(np.result_type(values, np.float64), copy=False)
    if len(starts) <= 1:
        return values.cumsum()
    # One running sum over all would let a run's large values round those of the next.
    sizes, sums = np.diff(starts, append=len(values)), np.empty_like(values)
    long = sizes >= _LONG_RUN
    for start, stop in zip(starts[long].tolist(), (starts + sizes)[long].tolist(), strict=True):
        values[start:stop].cumsum(out=sums[start:stop])
    magnitudes = np.frexp(sizes * ~long)[1]
    for magnitude in np.flatnonzero(np.bincount(magnitudes)[1:]) + 1:  # runs of like size, as a padded matrix
        alike = np.flatnonzero(magnitudes == magnitude)
        offsets = np.arange(sizes[alike].max())[:, None]
        index, inside = starts[alike] + offsets, offsets < sizes[alike]
        sums[index[inside]] = values.take(index, mode="clip").cumsum(axis=0)[inside]
    return sums


def _bin(codes: Array, weights: Array | None, length: int) -> Array:
    if len(codes) < _FEW_ROWS:
        return np.bincount(codes, weights, length).astype(np.float64, copy=False)
    # With few bins each addition would wait for the one before, so neighbouring rows add to separate copies.
    copies = _COPIES if length <= _FEW_BINS else 1
    index = codes.astype(np.intp, copy=copies > 1)
    if copies > 1:
        index[: len(index) - len(index) % len(_COPY_OF_ROW)].reshape(-1, len(_COPY_OF_ROW))[:] += (
            _COPY_OF_ROW * length
        )
    totals = np.zeros(copies * length)
    # Unlike bincount, with no scan of the codes.
    np.add.at(totals, index, 1.0 if weights is None else weights)
    return totals.reshape(copies, length).sum(axis=0) if copies > 1 else totals
