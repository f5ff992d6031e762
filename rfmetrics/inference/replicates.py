"""Settled calls, scored again on resamples. The resamples of a batch are the groups of one call."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy

import numpy as np

from rfmetrics.containers.column import Coded, Dictionary
from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.metric import Call
from rfmetrics.inference.reweighted import Reweighted
from rfmetrics.inference.samples import Sample
from rfmetrics.inputs.groups import Groups
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array, Rows

# Each batch draws from its own stream, so changing this changes what a seed gives.
_NUMBERS_PER_BATCH = 1 << 16
_BATCHES_PER_TASK = 4


def score_in_batches(
    calls: Sequence[Call], sample: Sample, times: int, counts: Callable[[slice], Array]
) -> Iterator[Array]:
    """`score_counts` of `times` resamples, a cache-sized batch at a time and in order."""
    by_weight = all(call.metric.weights_repeat_rows for call in calls)
    length = sample.design.width if by_weight else sample.design.rows
    size = max(max(length, rows.classes) * int(np.prod(rows.estimate.shape[1:])) for rows in sample.rows)
    batches = blocks.slices(times, max(_NUMBERS_PER_BATCH // size, 1))
    tasks = [batches[span] for span in blocks.slices(len(batches), _BATCHES_PER_TASK)]

    def score(task: list[slice]) -> Array:
        return np.concatenate([score_counts(calls, sample.rows, counts(batch)) for batch in task])

    # Users' own functions are among the metrics that need real rows, and may not be safe on threads.
    return blocks.in_parallel(score, tasks, size * times if by_weight else 0)


def score_counts(calls: Sequence[Call], bases: Sequence[Rows], counts: Array) -> Array:
    """For each line of counts, the values of all calls side by side."""
    resampled: dict[tuple[Rows, bool], tuple[Rows, Groups | None]] = {}
    replicas = []
    for call, base in zip(calls, bases, strict=True):
        if (key := (base, call.metric.weights_repeat_rows)) not in resampled:
            resampled[key] = _resampled(call, base, counts)
        replicas.append(_replica(call, *resampled[key]))
    return np.hstack([np.reshape(values, (len(counts), -1)) for values in run_calls(replicas)])


def _resampled(call: Call, base: Rows, counts: Array) -> tuple[Rows, Groups | None]:
    if call.metric.weights_repeat_rows and call.metric.within is None:
        return Reweighted(base, counts), None
    line, index = np.nonzero(counts)
    repeats = counts[line, index]
    if call.metric.weights_repeat_rows:
        rows = base.take(index)
        rows = rows.replace(weights=repeats * (1.0 if rows.weights is None else rows.weights))
    else:
        rows, line = base.take(index.repeat(repeats)), line.repeat(repeats)
    if call.metric.within is None:
        return rows.replace(groups=line if len(counts) > 1 else None, n_groups=len(counts)), None
    assert call.data.groups is not None
    assert rows.groups is not None
    occurring, codes = np.unique(line * base.n_groups + rows.groups, return_inverse=True)
    lines, parts = np.divmod(occurring, base.n_groups)
    within = call.data.groups.keys[call.metric.within]
    keys = {
        None: Coded(lines, Dictionary(np.arange(len(counts)))),
        call.metric.within: within._replace(codes=within.codes[parts]),
    }
    return rows.replace(groups=codes, n_groups=len(occurring)), Groups(codes, len(occurring), keys)


def _replica(call: Call, rows: Rows, groups: Groups | None) -> Call:
    """The call on other rows, with no warnings.

    It is not prepared anew: the estimator and the event must stay those of the data, whatever a resample's
    weights or rarest class.
    """
    replica = copy(call)
    replica.data = call.data._replace(rows=rows, groups=groups)
    replica.silenced = np.ones(rows.n_groups, bool)
    if call.parts:
        replica.parts = [_replica(part, rows, groups) for part in call.parts]
    elif call.keeps_missing:  # a group with a missing row has no estimate, and so no interval
        replica.keeps_missing, replica.requests = False, call.requests[:-1]
    return replica
