"""The bootstrap itself: every group's replicates, reduced to the columns of an interval."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from rfmetrics.engine.evaluate import r_arithmetic
from rfmetrics.engine.metric import Call, metrics_of
from rfmetrics.engine.sets import MetricSet
from rfmetrics.inference import limits
from rfmetrics.inference.replicates import score_in_batches
from rfmetrics.inference.samples import Sample
from rfmetrics.inputs.options import choice, number
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Values

MOST_TIMES = 1_000_000
_SECONDS_BEFORE_BAR = 2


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
        with _progress(n_groups * self.times) as advance:
            for group, sample in enumerate(samples):
                if np.isnan(observed[group]).all() or sample.design.stratum_sizes.max(initial=0) < 2:
                    advance(self.times)
                    continue
                streams = _Streams(entropy, group)
                replicates = self._replicates(calls, sample, streams, advance)
                undefined[group] = np.isnan(replicates).sum(axis=0)
                defined = self.times - undefined[group]
                shares = limits.percentile_shares(self.level)
                if self.method == "bca":
                    skew = self._acceleration(calls, sample, streams)
                    shares = limits.bca_shares(self.level, observed[group], replicates, defined, skew)
                found[0, group] = limits.standard_error(replicates, defined)
                found[1:, group] = limits.quantiles(replicates, defined, shares)
        undefined[np.isnan(observed)] = 0
        found[np.isnan(found) | np.isnan(observed) | (self.times - undefined < 2)] = NA
        widths = [piece.shape[1] for piece in pieces]
        names = np.repeat([call.metric.name for call in calls[: len(pieces)]], widths)
        self._report(names, undefined, np.isnan(found[1]) & ~np.isnan(observed))
        columns = zip((".std_err", ".lower", ".upper", ".undefined"), (*found, undefined), strict=True)
        return {name: np.split(column, np.cumsum(widths[:-1], dtype=int), axis=1) for name, column in columns}

    def _replicates(
        self, calls: Sequence[Call], sample: Sample, streams: "_Streams", advance: Callable[[int], Any]
    ) -> Array:
        def draw(batch: slice) -> Array:
            return sample.design.draw(streams.starting_at(batch.start), batch.stop - batch.start)

        parts = []
        for values in score_in_batches(calls, sample, self.times, draw):
            parts.append(self.statistic(values))
            advance(len(values))
        return np.concatenate(parts)

    def _acceleration(self, calls: Sequence[Call], sample: Sample, streams: "_Streams") -> Array:
        jackknife = sample.design.jackknife(streams.starting_at(self.times))
        values = np.concatenate([*score_in_batches(calls, sample, len(jackknife.sizes), jackknife.counts)])
        return limits.acceleration(self.statistic(values), jackknife)

    def _report(self, names: Array, undefined: Array, lacking: Array) -> None:
        def among(marks: Array) -> str:
            return listing(dict.fromkeys(names[marks.any(axis=0)].tolist()))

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


class _Streams:
    """Random numbers of its own for each batch of a group, so that threads cannot change a result."""

    def __init__(self, entropy: Any, group: int) -> None:
        self.entropy, self.group = entropy, group

    def starting_at(self, replicate: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.entropy, spawn_key=(self.group, replicate)))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], Any]]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc="Resampling", unit="", delay=_SECONDS_BEFORE_BAR, leave=False) as bar:
        yield bar.update
