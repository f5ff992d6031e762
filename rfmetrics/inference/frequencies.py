"""Case weights that count rows: telling them from importances, and scoring the rows that they stand for."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.engine.metric import Call, Metric
from rfmetrics.engine.source import Source
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.numbers import as_weights
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array, Rows

WeightsAre = Literal["frequency", "importance"]

#: A metric whose weights do not mean repeated rows has those rows written out, for every resample.
MOST_REPEATED_ROWS = 10_000_000
#: Past this, doubles no longer count in ones.
_MOST_CASES = 2**53


class Cases(NamedTuple):
    """A call's `data`, `by` and `options`. If the weights are `counted`, rows of frequency 0 are gone.

    `frequencies` are then those of the rows that are left, unless they are on Dask.
    """

    data: Any
    by: Any
    options: Mapping[str, Any]
    counted: bool = False
    frequencies: Array | None = None

    def prepare(self, members: Sequence[tuple[Metric, Mapping[str, Any]]], source: Source) -> list[Call]:
        """The calls. A metric that would not take frequencies as repeats does not see them."""
        calls = []
        for metric, options in members:
            data = source.read(metric.kind, metric.within)
            if self.counted and not metric.weights_repeat_rows:
                data = Data(data.rows.map(_unweighted), data.names, data.levels, data.scores, data.groups)
            calls.append(metric.prepare(data, options))
        return calls

    def repeated(self, calls: Sequence[Call]) -> list[Call]:
        """The calls that give the estimates: those that did not see the frequencies get repeated rows."""
        if self.frequencies is None:
            return list(calls)
        return [c if c.metric.weights_repeat_rows else _on_repeats(c, self.frequencies) for c in calls]


def read_cases(
    data: Any, case_weights: Any, weights_are: WeightsAre | None, by: Any, options: Mapping[str, Any]
) -> Cases:
    """Settle what the weights mean, or refuse to guess."""
    if weights_are is not None:
        choice(weights_are, "weights_are", get_args(WeightsAre))
        if case_weights is None:
            raise InputError(
                "`weights_are` was given without `case_weights`. Name the column of weights, or leave it out."
            )
    if case_weights is None or weights_are == "importance":
        return Cases(data, by, options)
    source = Source(data, None, (), None, case_weights, by)
    weights = as_weights(source.column(case_weights, "case_weights"), "case_weights")
    if weights_are is None:
        if (weights > 1).any() and not (weights > np.floor(weights)).any():
            raise InputError(
                "`case_weights` are whole numbers, which could be counts or importances, and the interval depends "
                'on which. Pass weights_are="frequency" if a row of weight 5 stands for 5 observed cases, or '
                'weights_are="importance" if it is one case that matters 5 times as much.'
            )
        return Cases(data, by, options)
    whole_counts(weights)
    return Cases(data, by, options, True, None if isinstance(source.frame, PartitionedFrame) else weights)


def whole_counts(weights: Array) -> Array:
    """Frequencies as integers. A missing one counts no row."""
    if (fractional := weights > np.floor(weights)).any():
        raise InputError(
            f"`case_weights` holds {weights[fractional][0]}, but frequencies are whole numbers. "
            'If these weights do not count cases, pass weights_are="importance".'
        )
    if np.nansum(weights, dtype=np.float64) > _MOST_CASES:
        raise InputError(
            f"`case_weights` add up to more than {_MOST_CASES:,}, too many to count exactly. "
            'If these weights do not count cases, pass weights_are="importance".'
        )
    return np.asarray(np.nan_to_num(weights), np.int64)


def without_truth(rows: Rows, marks: Array) -> Rows:
    """The same rows, with the marked ones missing."""
    truth = rows.truth.astype(np.promote_types(rows.truth.dtype, np.int8) if rows.classes else np.float64)
    truth[marks] = -1 if rows.classes else np.nan
    return rows.replace(truth=truth)


def _unweighted(rows: Rows) -> Rows:
    assert rows.weights is not None
    return without_truth(rows, np.isnan(rows.weights)).replace(weights=None)


def _on_repeats(call: Call, frequencies: Array) -> Call:
    data, repeats = (
        call.data,
        whole_counts(frequencies) + np.isnan(frequencies),
    )  # a missing row stays, for `na_rm`
    if repeats.sum() > MOST_REPEATED_ROWS:
        raise InputError(
            f"`case_weights` count {repeats.sum():,} rows, but {call.metric.name}() needs each of them written "
            f"out, and the limit is {MOST_REPEATED_ROWS:,}. Leave that metric out, or score a sample of the rows."
        )
    index = np.arange(len(repeats)).repeat(repeats)
    groups = None if data.groups is None else data.groups._replace(codes=data.groups.codes[index])
    return call.metric.prepare(
        Data(data.rows.take(index), data.names, data.levels, data.scores, groups), call.options
    )
