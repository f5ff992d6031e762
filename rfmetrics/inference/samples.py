"""What each group is resampled from: its rows, or the cells that equal rows collapse into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.engine.metric import Call
from rfmetrics.engine.source import Source
from rfmetrics.inference.designs import Cells, Design, Units
from rfmetrics.inference.frequencies import Cases, whole_counts
from rfmetrics.inputs.groups import Groups, group_rows
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.confusion import CONFUSION_TABLE, Counts
from rfmetrics.summaries.grouping import total_weight
from rfmetrics.summaries.requests import Mergeable, summarise
from rfmetrics.summaries.rows import Array, Rows

_MOST_TABLE_CELLS = 1 << 24
# Drawing the count of one cell costs about as much as drawing this many rows.
_ROWS_PER_CELL = 8


class Sample(NamedTuple):
    """One group. `rows` holds, for each call, rows that line up with the counts of the `design`."""

    rows: Sequence[Rows]
    design: Design


def group_count(source: Source | None) -> int:
    """How many groups `by` makes."""
    return source.groups().size if source is not None and source.keys else 1


def members_of_groups(source: Source, length: int) -> list[Array]:
    """The row numbers of each group of `by`."""
    if not source.keys:
        return [np.arange(length)]
    codes, size, _ = source.groups()
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes, minlength=size).cumsum())[:-1]


def samples_of(
    calls: Sequence[Call], source: Source | None, strata: Any, clusters: Any, cases: Cases
) -> Iterator[Sample]:
    """A sample for each group. Whatever cannot be resampled is refused now, before the first is made."""
    rows = calls[0].data.rows
    plain = strata is None and clusters is None
    if source is None:
        assert rows.weights is not None
        if not plain or (rows.weights % 1).any():
            raise InputError(
                "`data` is a table, which can be resampled only if it holds whole counts, and without `strata` or "
                "`clusters`. Pass the frame it was counted from."
            )
        return _from_tables(rows, len(calls))
    if (
        plain
        and rows.predicts_classes
        and (rows.weights is not None) == cases.counted
        and rows.n_groups * rows.classes**2 <= _MOST_TABLE_CELLS
        and all(call.data.rows is rows and call.metric.within is None for call in calls)
    ):
        return _from_tables(rows.map(_counted) if cases.counted else rows, len(calls))
    require_in_memory(
        rows,
        'this call resamples rows, which only plain class metrics avoid, unweighted or with weights_are="frequency"',
    )
    stratum, cluster = _keys(source, strata, "strata"), _keys(source, clusters, "clusters")
    if cluster is not None:
        _check_clusters(cluster, stratum)
    repeats = None if cases.frequencies is None else whole_counts(cases.frequencies)
    members = members_of_groups(source, len(rows))
    return (_from_rows(calls, index, stratum, cluster, repeats) for index in members)


def require_in_memory(rows: Rows, why: str) -> None:
    """Refuse partitioned rows rather than collect it."""
    if not rows.in_memory:
        raise InputError(
            f"`data` is on Dask and is never collected silently, but {why}. Call .compute() first."
        )


@dataclass(frozen=True)
class _CountCases(Mergeable):
    """The number of rows, or the sum of their frequencies, whether they are complete or not."""

    def of(self, rows: Rows) -> Counts:
        return Counts(total_weight(rows))


def _counted(rows: Rows) -> Rows:
    assert rows.weights is not None
    return rows.replace(weights=whole_counts(rows.weights))


def _from_tables(rows: Rows, n_calls: int) -> Iterator[Sample]:
    confusion, cases = summarise(rows, [CONFUSION_TABLE, _CountCases()])
    tables = confusion.table.reshape(rows.n_groups, rows.classes**2)
    for table, total in zip(tables, np.ravel(cases.counts), strict=True):
        sizes = np.append(total - table.sum(), table)
        filled = np.flatnonzero(sizes)
        truth, predicted = np.divmod(filled - 1, rows.classes)  # the incomplete rows get a truth of -1
        cells = Rows(truth, predicted, None, rows.classes, predicts_classes=True)
        yield Sample([cells] * n_calls, Cells(sizes[filled], np.zeros(len(filled), np.intp)))


def _keys(source: Source, names: Any, argument: str) -> Groups | None:
    if names is None:
        return None
    listed = names if isinstance(names, list | tuple) else [names]
    return group_rows({name: source.column(name, argument) for name in listed}) if listed else None


def _check_clusters(cluster: Groups, stratum: Groups | None) -> None:
    if any((key.codes < 0).any() for key in cluster.keys.values()):
        raise InputError("`clusters` has missing values. Give every row its cluster, or drop those rows.")
    if stratum is not None and group_rows({0: cluster.codes, 1: stratum.codes}).size > cluster.size:
        raise InputError(
            "`clusters` has a cluster that lies in several `strata`, and clusters are drawn whole. Use strata that "
            "are constant in each cluster; if each stratum numbers its own clusters, list both columns in `clusters`."
        )


def _from_rows(
    calls: Sequence[Call], index: Array, stratum: Groups | None, cluster: Groups | None, repeats: Array | None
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
    elif len(index) > _ROWS_PER_CELL and all(call.data.rows.predicts_classes for call in calls):
        codes = _equal_rows(calls, index, strata, weighted=sizes is None)
        examples = _one_of_each(codes)
        cells = np.bincount(strata[examples])
        if sizes is not None or len(cells) * cells.max() * _ROWS_PER_CELL <= len(index):
            index, design = index[examples], Cells(np.bincount(codes, sizes), strata[examples])
    taken: dict[Rows, Rows] = {}
    for call in calls:
        if (rows := call.data.rows) not in taken:
            own = rows.take(index) if sizes is None else rows.take(index).replace(weights=None)
            taken[rows] = own if call.metric.within is not None else own.replace(groups=None, n_groups=1)
    return Sample([taken[call.data.rows] for call in calls], design)


def _equal_rows(calls: Sequence[Call], index: Array, strata: Array, weighted: bool) -> Array:
    """Number the distinct rows, in the order of their strata."""
    columns = {
        id(column): column
        for rows in (call.data.rows for call in calls)
        for column in (rows.groups, rows.truth, rows.estimate, rows.weights if weighted else None)
        if column is not None
    }
    return group_rows({None: strata} | {key: column[index] for key, column in columns.items()}).codes


def _one_of_each(codes: Array) -> Array:
    """For each code, a position that holds it."""
    positions = np.empty(int(codes.max(initial=-1)) + 1, np.intp)
    positions[codes] = np.arange(len(codes))
    return positions
