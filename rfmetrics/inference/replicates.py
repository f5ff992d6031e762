"""Settled calls, scored again on resamples. The resamples of a batch are the groups of one call."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from rfmetrics.containers.column import Coded, Dictionary
from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.metric import Call
from rfmetrics.inference.designs import MOST_JACKKNIFE_RUNS, Jackknife
from rfmetrics.inference.reweighted import Reweighted
from rfmetrics.inference.samples import Sample
from rfmetrics.inputs.groups import Groups
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array, Rows

MOST_TIMES = 1_000_000
# Each batch draws from its own stream, so changing this changes what a seed gives.
_NUMBERS_PER_BATCH = 1 << 16
_BATCHES_PER_TASK = 4


@dataclass(frozen=True)
class GroupRun:
    """Scores the resamples of one group, and tells `advance` of each batch."""

    calls: Sequence[Call]
    sample: Sample
    entropy: int | Sequence[int] | None
    group: int
    advance: Callable[[int], object]

    def only(self, calls: slice) -> "GroupRun":
        """The run of some of the calls."""
        return replace(
            self, calls=self.calls[calls], sample=Sample(self.sample.rows[calls], self.sample.design)
        )

    def replicates(self, times: int) -> Iterator[Array]:
        """Batches of values, which are the same whenever they are asked for."""

        def draw(batch: slice) -> Array:
            return self.sample.design.draw(self._random(batch.start), batch.stop - batch.start)

        return self._score(times, draw)

    def jackknife(self) -> tuple[Jackknife, Iterator[Array]]:
        """The jackknife, and batches of its values."""
        jackknife = self.sample.design.jackknife(self._random(MOST_TIMES))
        self.advance(MOST_JACKKNIFE_RUNS - len(jackknife.sizes))
        return jackknife, self._score(len(jackknife.sizes), jackknife.counts)

    def spare_random(self) -> np.random.Generator:
        """Random numbers that no resample uses."""
        return self._random(MOST_TIMES + 1)

    def _score(self, times: int, counts: Callable[[slice], Array]) -> Iterator[Array]:
        for values in _score_in_batches(self.calls, self.sample, times, counts):
            yield values
            self.advance(len(values))

    def _random(self, replicate: int) -> np.random.Generator:
        """Each batch has random numbers of its own, so that threads cannot change a result."""
        return np.random.default_rng(np.random.SeedSequence(self.entropy, spawn_key=(self.group, replicate)))


def _score_in_batches(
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
