"""The bootstrap itself: every group's replicates, reduced to the columns of an interval."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfmetrics.engine.metric import Call, metrics_of
from rfmetrics.engine.sets import MetricSet
from rfmetrics.inference import limits
from rfmetrics.inference.designs import MOST_JACKKNIFE_RUNS
from rfmetrics.inference.replicates import score_in_batches
from rfmetrics.inference.samples import Sample
from rfmetrics.inputs.options import choice, number
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Values, r_arithmetic

MOST_TIMES = 1_000_000
_SECONDS_BEFORE_BAR = 2


@dataclass(frozen=True)
class _GroupRun:
    """Scores the resamples of one group, and tells `advance` of each batch."""

    calls: Sequence[Call]
    sample: Sample
    statistic: Callable[[Array], Array]
    entropy: Any
    group: int
    advance: Callable[[int], Any]

    def replicates(self, times: int) -> Array:
        def draw(batch: slice) -> Array:
            return self.sample.design.draw(self._random(batch.start), batch.stop - batch.start)

        return self._score(times, draw)

    def acceleration(self) -> Array:
        jackknife = self.sample.design.jackknife(self._random(MOST_TIMES))
        self.advance(MOST_JACKKNIFE_RUNS - len(jackknife.sizes))
        return limits.acceleration(self._score(len(jackknife.sizes), jackknife.counts), jackknife)

    def _score(self, times: int, counts: Callable[[slice], Array]) -> Array:
        parts = []
        for values in score_in_batches(self.calls, self.sample, times, counts):
            parts.append(self.statistic(values))
            self.advance(len(values))
        return np.concatenate(parts)

    def _random(self, replicate: int) -> np.random.Generator:
        """Each batch has random numbers of its own, so that threads cannot change a result."""
        return np.random.default_rng(np.random.SeedSequence(self.entropy, spawn_key=(self.group, replicate)))


class Resampling:
    """A metric or set, and how to resample it."""

    def __init__(self, metric: Any, times: int, level: float, seed: int | None, method: str) -> None:
        if isinstance(metric, Resampling):
            raise InputError("`metric` has intervals already. Pass the metric itself, such as ys.accuracy.")
        records = metrics_of(metric, "metric")
        if ordered := [record.name for record in records if record.ordered_rows]:
            raise InputError(
                f"`metric` holds {ordered[0]}(), which depends on the order of the rows, and resampling destroys "
                "that order. Leave it out, or use ys.mae."
            )
        self.metric = metric
        self.times = int(number(times, "times", 2, MOST_TIMES, whole=True))
        self.level = limits.confidence_level(level)
        if seed is not None:
            number(seed, "seed", 0, whole=True)
        self.seed = None if seed is None else int(seed)
        self.method = choice(method, "method", ("percentile", "bca"))

    @property
    def metric_set(self) -> MetricSet:
        return self.metric if isinstance(self.metric, MetricSet) else MetricSet(self.metric.metrics)

    def __repr__(self) -> str:
        names = ", ".join(record.name for record in self.metric.metrics)
        settings = f"times={self.times}, level={self.level}, seed={self.seed}, method={self.method!r}"
        return f"{type(self).__name__}({names}, {settings})"

    def statistic(self, values: Array) -> Array:
        """What gets an interval, from the values of all calls on a last axis."""
        return values

    @r_arithmetic
    def interval_columns(
        self, calls: Sequence[Call], estimates: Sequence[Values], samples: Iterable[Sample], n_groups: int
    ) -> dict[str, list[Array]]:
        """The columns that follow ``.estimate``, each with a piece for every one of the `estimates`."""
        if n_groups == 0:
            return {}
        pieces = [np.reshape(values, (n_groups, -1)) for values in estimates]
        observed = np.hstack(pieces)
        found, undefined = np.full((3, *observed.shape), NA), np.zeros(observed.shape, np.int64)
        entropy = np.random.SeedSequence(self.seed).entropy
        steps = self.times + MOST_JACKKNIFE_RUNS * (self.method == "bca")
        with _progress(n_groups * steps) as advance:
            for group, sample in enumerate(samples):
                if np.isnan(observed[group]).all() or sample.design.stratum_sizes.max(initial=0) < 2:
                    advance(steps)
                    continue
                run = _GroupRun(calls, sample, self.statistic, entropy, group, advance)
                found[:, group], undefined[group] = self._interval(run, observed[group])
        undefined[np.isnan(observed)] = 0
        found[np.isnan(found) | np.isnan(observed) | (self.times - undefined < 2)] = NA
        widths = [piece.shape[1] for piece in pieces]
        names = np.repeat([call.metric.name for call in calls[: len(pieces)]], widths)
        self._report(names, undefined, np.isnan(found[1]) & ~np.isnan(observed), found[0] == 0)
        columns = zip((".std_err", ".lower", ".upper", ".undefined"), (*found, undefined), strict=True)
        return {name: np.split(column, np.cumsum(widths[:-1], dtype=int), axis=1) for name, column in columns}

    def _interval(self, run: _GroupRun, estimates: Array) -> tuple[Array, Array]:
        """The standard errors and both limits, and how many replicates were undefined."""
        replicates = run.replicates(self.times)
        undefined = np.isnan(replicates).sum(axis=0)
        defined = self.times - undefined
        if self.method == "bca":
            shares = limits.bca_shares(self.level, estimates, replicates, defined, run.acceleration())
        else:
            shares = limits.percentile_shares(self.level)
        errors = limits.standard_error(replicates, defined)
        return np.vstack([errors, limits.quantiles(replicates, defined, shares)]), undefined

    def _report(self, names: Array, undefined: Array, lacking: Array, constant: Array) -> None:
        def among(marks: Array) -> str:
            return listing(dict.fromkeys(names[marks.any(axis=0)].tolist()))

        if round((self.times + 1) * (1 - self.level), 6) < 2:
            warn(
                f"`times` is {self.times:,}, too few to reach the ends of a {self.level:.4g} interval. Raise it."
            )
        if undefined.any():
            warn(
                f"Up to {undefined.max():,} of {self.times:,} resamples leave {among(undefined)} undefined. The "
                "intervals rest on the others, and `.undefined` has each count. If a class is rare, `strata` can "
                "keep it in every resample."
            )
        if lacking.any():
            warn(
                f"{among(lacking)} has no interval in {lacking.sum():,} of the result's rows. One needs two or more "
                "rows or clusters in some stratum, two defined resamples and, for BCa, resamples on both sides of "
                "the estimate."
            )
        if constant.any():
            warn(
                f"{among(constant)} is the same in every resample in {constant.sum():,} of the result's rows, as "
                "when no prediction is wrong. An interval of no width understates the uncertainty."
            )


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], Any]]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc="Resampling", unit="", delay=_SECONDS_BEFORE_BAR, leave=False) as bar:
        yield bar.update
