"""The bootstrap itself: every group's replicates, reduced to the columns of an interval."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from typing import Literal, get_args

import numpy as np

from rfmetrics.engine import Plan
from rfmetrics.engine.metric import metrics_of
from rfmetrics.engine.sets import MetricSet
from rfmetrics.inference import limits
from rfmetrics.inference.designs import MOST_JACKKNIFE_RUNS
from rfmetrics.inference.proportions import exact_limits
from rfmetrics.inference.ranges import PASSES, is_range, range_limits
from rfmetrics.inference.replicates import MOST_TIMES, GroupRun
from rfmetrics.inference.samples import Sample
from rfmetrics.inputs.options import choice, confidence_level, number
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.differences import never_differs
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Values, r_arithmetic
from rfmetrics.typing import MetricLike

Method = Literal["percentile", "bca"]
_SECONDS_BEFORE_BAR = 2


class Resampling:
    """A metric or set, and how to resample it."""

    def __init__(
        self, metric: MetricLike, times: int, level: float, seed: int | None, method: Method
    ) -> None:
        if isinstance(metric, Resampling):
            raise InputError("`metric` has intervals already. Pass the metric itself, such as ys.accuracy.")
        records = metrics_of(metric, "metric")
        for record in records:
            record.require("resampling", "metric")
        self.metric_set = metric if isinstance(metric, MetricSet) else MetricSet(records)
        self.times = int(number(times, "times", 2, MOST_TIMES, whole=True))
        self.level = confidence_level(level)
        if seed is not None:
            number(seed, "seed", 0, whole=True)
        self.seed = None if seed is None else int(seed)
        self.method = choice(method, "method", get_args(Method))

    def __repr__(self) -> str:
        names = ", ".join(record.name for record in self.metric_set.metrics)
        settings = f"times={self.times}, level={self.level}, seed={self.seed}, method={self.method!r}"
        return f"{type(self).__name__}({names}, {settings})"

    @never_differs
    @r_arithmetic
    def interval_columns(
        self, plans: Sequence[Plan], estimates: Sequence[Values], samples: Iterable[Sample]
    ) -> dict[str, list[Array]]:
        """The columns that follow ``.estimate``, each with a piece for every one of the `estimates`.

        Any further `plans` are a reference model's. The estimates are then differences from it, and are tested.
        """
        groups = plans[0].call.groups
        if (n_groups := 1 if groups is None else groups.size) == 0:
            return {}
        plans = [plan.on(plan.rows).quiet() for plan in plans]
        pieces = [np.reshape(values, (n_groups, -1)) for values in estimates]
        observed = np.hstack(pieces)
        n_references = len(plans) - len(pieces)
        headings = [".std_err", ".lower", ".upper"] + [".p_value"] * bool(n_references)
        found, undefined = np.full((len(headings), *observed.shape), NA), np.zeros(observed.shape, np.int64)
        entropy = np.random.SeedSequence(self.seed).entropy
        widths = [piece.shape[1] for piece in pieces]
        spans = [slice(end - width, end) for end, width in zip(accumulate(widths), widths, strict=True)]
        passes = 1 + PASSES * sum(map(is_range, plans[: len(pieces)]))
        steps = passes * self.times + MOST_JACKKNIFE_RUNS * (self.method == "bca")
        with _progress(n_groups * steps) as advance:
            for group, sample in enumerate(samples):
                if np.isnan(observed[group]).all() or sample.design.stratum_sizes.max(initial=0) < 2:
                    advance(steps)
                    continue
                run = GroupRun(plans, sample, entropy, group, advance)
                found[:, group], undefined[group] = self._interval(run, observed[group], n_references > 0)
                for position, span in enumerate(spans):
                    last = len(spans) + position % n_references if n_references else position
                    pair = run.only(slice(position, last + 1, last - position or 1))
                    own = self._own_limits(pair, observed[group, span])
                    if own is not None:
                        np.copyto(found[1:, group, span], own, where=~np.isnan(own).any(axis=0))
        undefined[np.isnan(observed)] = 0
        found[np.isnan(found) | np.isnan(observed)] = NA
        names = np.repeat([plan.call.metric.name for plan in plans[: len(pieces)]], widths)
        constant = (found[0] == 0) & (found[1] == found[2])
        self._report(names, undefined, np.isnan(found[1]) & ~np.isnan(observed), constant)
        if opaque := [p.call.metric.name for p in plans if p.rows.subgroups is not None and not is_range(p)]:
            warn(
                f"The interval of {listing(dict.fromkeys(opaque))} holds only if `aggregate` is smooth, as a mean is. "
                "Noise pushes a range, a least or a greatest value outward, and its interval with it. "
                "ys.demographic_parity(), ys.equal_opportunity() and ys.equalized_odds() allow for that."
            )
        columns = zip((*headings, ".undefined"), (*found, undefined), strict=True)
        return {name: [column[:, span] for span in spans] for name, column in columns}

    def _interval(self, run: GroupRun, estimates: Array, tested: bool) -> tuple[Array, Array]:
        """The standard errors, both limits and any p-values; and how many replicates were undefined."""
        statistic = partial(_less_reference, len(estimates)) if tested else np.asarray
        replicates = np.concatenate([*map(statistic, run.replicates(self.times))])
        undefined = np.isnan(replicates).sum(axis=0)
        defined = self.times - undefined
        shares, correction = limits.percentile_shares(self.level), None
        if self.method == "bca":
            jackknife, batches = run.jackknife()
            skew = limits.acceleration(np.concatenate([*map(statistic, batches)]), jackknife)
            correction = limits.bias(estimates, replicates, defined), skew
            shares = limits.bca_shares(self.level, *correction)
        found = [limits.standard_error(replicates), *limits.quantiles(replicates, defined, shares)]
        if tested:
            zero = limits.shares_at_zero(replicates, defined)
            low, high = zero if correction is None else limits.before_bca(zero, *correction)
            found.append(limits.p_value(2 * np.minimum(low, 1 - high), defined))
        return np.where(defined < 2, np.nan, found), undefined

    def _own_limits(self, run: GroupRun, estimates: Array) -> Array | None:
        """Limits in place of the replicates' quantiles, where those mislead. With a reference, p-values too."""
        plan, *rivals = run.plans
        if is_range(plan):
            of_models = range_limits(run, self.times)

            def limits_at(levels: Array) -> Array:
                own, *theirs = of_models(levels)
                lower, upper = own - theirs[0][::-1] if theirs else own
                # It holds the estimate, despite rounding.
                return np.array([np.minimum(lower, estimates), np.maximum(upper, estimates)])

            found = limits_at(np.array([self.level]))
            if not rivals:
                return found
            tails = 1 - limits.level_at_zero(limits_at, len(estimates))
            return np.vstack([found, limits.p_value(tails, self.times)])
        if rivals or plan.call.metric.trials is None:
            return None
        return exact_limits(plan.call, run.sample.rows[0], run.sample.design, estimates, self.level)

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


def _less_reference(width: int, values: Array) -> Array:
    """The first `width` values of each line are the models', and the rest are the reference's."""
    reference = values[:, width:]
    return np.asarray(values[:, :width] - np.tile(reference, width // reference.shape[1]))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], object]]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc="Resampling", unit="", delay=_SECONDS_BEFORE_BAR, leave=False) as bar:
        yield bar.update
