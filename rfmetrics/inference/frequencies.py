"""Case weights that count rows: telling them from importances, and scoring the rows that they stand for."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from rfmetrics.engine import Plan, run
from rfmetrics.engine.source import Member, Source, TableSource
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array, Rows, Values

WeightsAre = Literal["frequency", "importance"]

#: A metric whose weights do not mean repeated rows has those rows written out, for every resample.
MOST_REPEATED_ROWS = 10_000_000
#: Past this, doubles no longer count in ones.
_MOST_CASES = 2**53


class Cases(NamedTuple):
    """The `plans` of a call. If its weights are `counted`, and in memory, they are the `frequencies`.

    A metric that would not take frequencies as repeats does not see them.
    """

    plans: list[Plan]
    counted: bool = False
    frequencies: Array | None = None

    def estimates(self) -> list[Values]:
        """The metrics that did not see the frequencies get repeated rows."""
        counts = self.frequencies
        return run(
            [
                p if counts is None or p.call.metric.weights_repeat_rows else _on_repeats(p, counts)
                for p in self.plans
            ]
        )


def read_cases(source: Source, members: Sequence[Member], weights_are: str | None) -> Cases:
    """Settle what the weights mean, or refuse to guess."""
    data = [source.read(*member) for member in members]
    columns = {options.get("case_weights", source.selected.weights) for _, options in members}
    if (
        weights_are is not None
        and choice(weights_are, "weights_are", get_args(WeightsAre))
        and columns == {None}
    ):
        raise InputError(
            "`weights_are` was given without `case_weights`. Name the column of weights, or leave it out."
        )
    if weights_are is None and len(columns) == 1:
        weights_are = source.frame.weights_are(next(iter(columns)))
    weights = [own.rows.weights for own in data if own.rows.weights is not None and own.rows.in_memory]
    if weights_are is None and not isinstance(source, TableSource) and any(map(_could_be_counts, weights)):
        raise InputError(
            "`case_weights` are whole numbers, which could be counts or importances, and the interval depends "
            'on which. Pass weights_are="frequency" if a row of weight 5 stands for 5 observed cases, or '
            'weights_are="importance" if it is one case that matters 5 times as much.'
        )
    if weights_are != "frequency":
        return Cases(source.plans(members, data))
    if len(columns) > 1:
        raise InputError(
            "Frequencies count the rows of every member, but a tweak has other `case_weights`. Call it alone."
        )
    data = [
        own if metric.weights_repeat_rows else own._replace(rows=own.rows.map(_unweighted))
        for (metric, _), own in zip(members, data, strict=True)
    ]
    return Cases(source.plans(members, data), True, weights[0] if weights else None)


def _could_be_counts(weights: Array) -> bool:
    return bool((weights > 1).any() and not (weights > np.floor(weights)).any())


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


def _on_repeats(plan: Plan, frequencies: Array) -> Plan:
    # A missing row stays, for `na_rm`.
    call, repeats = plan.call, whole_counts(frequencies) + np.isnan(frequencies)
    if repeats.sum() > MOST_REPEATED_ROWS:
        raise InputError(
            f"`case_weights` count {repeats.sum():,} rows, but {call.metric.name}() needs each of them written "
            f"out, and the limit is {MOST_REPEATED_ROWS:,}. Leave that metric out, or score a sample of the rows."
        )
    return plan.on(plan.rows.take(np.arange(len(repeats)).repeat(repeats)), call.groups)
