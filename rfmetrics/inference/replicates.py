"""Settled calls, scored again on resamples. The resamples of a batch are the groups of one call."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfmetrics.engine import Plan, run
from rfmetrics.inference.designs import MOST_JACKKNIFE_RUNS, Jackknife
from rfmetrics.inference.reweighted import Reweighted
from rfmetrics.inference.samples import Sample
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array, Rows

MOST_TIMES = 1_000_000
# Each batch draws from its own stream, so changing this changes what a seed gives.
_NUMBERS_PER_BATCH = 1 << 16
_BATCHES_PER_TASK = 4


@dataclass(frozen=True)
class GroupRun:
    """Scores the resamples of one group, and tells `advance` of each batch."""

    plans: Sequence[Plan]
    sample: Sample
    entropy: int | Sequence[int] | None
    group: int
    advance: Callable[[int], object]

    def only(self, plans: slice) -> "GroupRun":
        """The run of some of the plans."""
        return replace(
            self, plans=self.plans[plans], sample=Sample(self.sample.rows[plans], self.sample.design)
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
        for values in _score_in_batches(self.plans, self.sample, times, counts):
            yield values
            self.advance(len(values))

    def _random(self, replicate: int) -> np.random.Generator:
        """Each batch has random numbers of its own, so that threads cannot change a result."""
        return np.random.default_rng(np.random.SeedSequence(self.entropy, spawn_key=(self.group, replicate)))


def _score_in_batches(
    plans: Sequence[Plan], sample: Sample, times: int, counts: Callable[[slice], Array]
) -> Iterator[Array]:
    """`score_counts` of `times` resamples, a cache-sized batch at a time and in order."""
    by_weight = all(plan.call.metric.weights_repeat_rows for plan in plans)
    length = sample.design.width if by_weight else sample.design.rows
    size = max(max(length, rows.classes) * int(np.prod(rows.estimate.shape[1:])) for rows in sample.rows)
    batches = blocks.slices(times, max(_NUMBERS_PER_BATCH // size, 1))
    tasks = [batches[span] for span in blocks.slices(len(batches), _BATCHES_PER_TASK)]

    def score(task: list[slice]) -> Array:
        return np.concatenate([score_counts(plans, sample.rows, counts(batch)) for batch in task])

    # Users' own functions are among the metrics that need real rows, and may not be safe on threads.
    return blocks.in_parallel(score, tasks, size * times if by_weight else 0)


def score_counts(plans: Sequence[Plan], bases: Sequence[Rows], counts: Array) -> Array:
    """For each line of counts, the values of all the `quiet` plans side by side."""
    keys = [(base, plan.call.metric.weights_repeat_rows) for plan, base in zip(plans, bases, strict=True)]
    resampled = {key: (Reweighted if key[1] else _repeated)(key[0], counts) for key in set(keys)}
    values = run([plan._replace(rows=resampled[key]) for plan, key in zip(plans, keys, strict=True)])
    return np.hstack([np.reshape(own, (len(counts), -1)) for own in values])


def _repeated(base: Rows, counts: Array) -> Rows:
    line, index = np.nonzero(counts)
    repeats = counts[line, index].astype(np.intp)
    groups = line.repeat(repeats) if len(counts) > 1 else None
    return base.take(index.repeat(repeats)).replace(groups=groups, n_groups=len(counts))
