"""What each group is resampled from: its rows, or the cells that equal rows collapse into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.engine.source import Source, TableSource
from rfmetrics.inference.designs import Cells, Design, Units
from rfmetrics.inference.frequencies import Cases, whole_counts
from rfmetrics.inputs.groups import Groups, group_rows, groups_in
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.confusion import CONFUSION_TABLE
from rfmetrics.summaries.grouping import members_of, total_weight
from rfmetrics.summaries.requests import Mergeable, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.typing import Names

_MOST_TABLE_CELLS = 1 << 24
# Drawing the count of one cell costs about as much as drawing this many rows.
_ROWS_PER_CELL = 8


class Sample(NamedTuple):
    """One group. `rows` holds, for each call, rows that line up with the counts of the `design`."""

    rows: Sequence[Rows]
    design: Design


def samples_of(
    cases: Cases, source: Source, strata: Names | None, clusters: Names | None
) -> Iterator[Sample]:
    """A sample for each group. Whatever cannot be resampled is refused now, before the first is made."""
    each = [plan.rows for plan in cases.plans]
    rows, plain = each[0], strata is None and clusters is None
    for call, *_ in cases.plans:
        if strata is not None and call.metric.stratified and "strata" not in call.metric.presets:
            raise InputError(
                f"`strata` could be those of the resampling or of {call.metric.name}(). Fix the metric's own `strata` "
                "first with ys.metric_tweak(), to its columns or to None."
            )
    if isinstance(source, TableSource):
        assert rows.weights is not None
        if not plain or (rows.weights % 1).any():
            raise InputError(
                "`data` is a table, which can be resampled only if it holds whole counts, and without `strata` or "
                "`clusters`. Pass the frame it was counted from."
            )
        return _from_tables(rows, len(each))
    if (
        plain
        and rows.predicts_classes
        and (rows.weights is not None) == cases.counted
        and rows.n_groups * rows.classes**2 <= _MOST_TABLE_CELLS
        and rows.subgroups is None
        and all(own is rows for own in each)
    ):
        return _from_tables(rows.map(_counted) if cases.counted else rows, len(each))
    require_in_memory(
        rows,
        'this call resamples rows, which only plain class metrics avoid, unweighted or with weights_are="frequency"',
    )
    stratum, cluster = _keys(source, strata, "strata"), _keys(source, clusters, "clusters")
    if cluster is not None:
        _check_clusters(cluster, stratum)
    repeats = None if cases.frequencies is None else whole_counts(cases.frequencies)
    groups = source.groups
    members = [np.arange(len(rows))] if groups is None else members_of(groups.codes, groups.size)
    return (_from_rows(each, index, stratum, cluster, repeats) for index in members)


def require_in_memory(rows: Rows, why: str) -> None:
    """Refuse partitioned rows rather than collect it."""
    if not rows.in_memory:
        raise InputError(
            f"`data` is on Dask and is never collected silently, but {why}. Call .compute() first."
        )


@dataclass(frozen=True)
class _CountCases(Mergeable):
    """The number of rows, or the sum of their frequencies, whether they are complete or not."""

    def of(self, rows: Rows) -> Values:
        return total_weight(rows)


def _counted(rows: Rows) -> Rows:
    assert rows.weights is not None
    return rows.replace(weights=whole_counts(rows.weights))


def _from_tables(rows: Rows, n_calls: int) -> Iterator[Sample]:
    confusion, cases = summarise(rows, [CONFUSION_TABLE, _CountCases()])
    tables = confusion.table.reshape(rows.n_groups, rows.classes**2)
    for table, total in zip(tables, np.ravel(cases), strict=True):
        sizes = np.append(total - table.sum(), table)
        filled = np.flatnonzero(sizes)
        truth, predicted = np.divmod(filled - 1, rows.classes)  # the incomplete rows get a truth of -1
        cells = Rows(truth, predicted, None, rows.classes, predicts_classes=True)
        yield Sample([cells] * n_calls, Cells(sizes[filled], np.zeros(len(filled), np.intp)))


def _keys(source: Source, names: Names | None, argument: str) -> Groups | None:
    listed = [] if names is None else source.frame.listed(names, argument)
    return groups_in(source.frame, listed, argument) if listed else None


def _check_clusters(cluster: Groups, stratum: Groups | None) -> None:
    if any((key.codes < 0).any() for key in cluster.keys.values()):
        raise InputError("`clusters` has missing values. Give every row its cluster, or drop those rows.")
    if stratum is not None and group_rows(cluster.codes, stratum.codes).size > cluster.size:
        raise InputError(
            "`clusters` has a cluster that lies in several `strata`, and clusters are drawn whole. Use strata that "
            "are constant in each cluster; if each stratum numbers its own clusters, list both columns in `clusters`."
        )


def _from_rows(
    each: Sequence[Rows], index: Array, stratum: Groups | None, cluster: Groups | None, repeats: Array | None
) -> Sample:
    if repeats is not None:
        index = index[repeats[index] > 0]
    strata = np.zeros(len(index), np.intp)
    if stratum is not None:
        index = index[np.argsort(stratum.codes[index], kind="stable")]
        strata = pd.factorize(stratum.codes[index])[0]
    sizes = None if repeats is None else repeats[index]
    design: Design = Units(np.bincount(strata)) if sizes is None else Cells(sizes, strata)
    if cluster is not None:
        codes = pd.factorize(cluster.codes[index])[0]
        design = Units(np.bincount(strata[_one_of_each(codes)]), codes, sizes)
    elif len(index) > _ROWS_PER_CELL and all(rows.predicts_classes for rows in each):
        codes = _equal_rows(each, index, strata, weighted=sizes is None)
        examples = _one_of_each(codes)
        cells = np.bincount(strata[examples])
        if sizes is not None or len(cells) * cells.max() * _ROWS_PER_CELL <= len(index):
            index, design = index[examples], Cells(np.bincount(codes, sizes), strata[examples])
    changes = {"groups": None, "n_groups": 1} | ({} if sizes is None else {"weights": None})
    taken = {rows: rows.take(index).replace(**changes) for rows in set(each)}
    return Sample([taken[rows] for rows in each], design)


def _equal_rows(each: Sequence[Rows], index: Array, strata: Array, weighted: bool) -> Array:
    """Number the distinct rows, in the order of their strata."""
    columns = [
        column[index]
        for rows in dict.fromkeys(each)
        for column in (rows.subgroups, rows.truth, rows.estimate, rows.weights if weighted else None)
        if column is not None
    ]
    return group_rows(strata, *columns).codes


def _one_of_each(codes: Array) -> Array:
    """For each code, a position that holds it."""
    positions = np.empty(int(codes.max(initial=-1)) + 1, np.intp)
    positions[codes] = np.arange(len(codes))
    return positions
