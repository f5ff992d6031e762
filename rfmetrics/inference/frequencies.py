"""Case weights that count rows: telling them from importances, and scoring the rows that they stand for."""

from typing import NamedTuple

import numpy as np

from rfmetrics.engine import Plan, run
from rfmetrics.engine.source import Source
from rfmetrics.engine.weights import check_whole, meaning_of_weights, weights_in_memory
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array, Rows, Values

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


def read_cases(source: Source, weights_are: str | None) -> Cases:
    """Settle what the weights mean, or refuse to guess."""
    data = source.read_all()
    if meaning_of_weights(source, data, weights_are) != "frequency":
        return Cases(source.plans(data))
    weights = weights_in_memory(data)
    data = [
        own if metric.weights_repeat_rows else own._replace(rows=own.rows.map(_unweighted))
        for (metric, _), own in zip(source.members, data, strict=True)
    ]
    return Cases(source.plans(data), True, weights[0] if weights else None)


def whole_counts(weights: Array) -> Array:
    """Frequencies as integers. A missing one counts no row."""
    check_whole(weights)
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
