"""Limits for a fairness metric, the widest gap between the rates of subgroups.

Noise can only widen a range, so the quantiles of its replicates lie too high. Instead each rate gets limits,
just wide enough that the limits they give for all pairwise differences hold at once. Then so do those of the
largest. Arrays are `[part, subgroup, class]`, with a class axis of length 1 unless the metric is per class.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from rfmetrics.engine import Call, Plan
from rfmetrics.inference import limits
from rfmetrics.inference.designs import Design
from rfmetrics.inference.one_class import OfOneClass
from rfmetrics.inference.proportions import ROUNDING, effective_trials
from rfmetrics.inference.replicates import GroupRun, score_counts
from rfmetrics.summaries.binomial import score_limits
from rfmetrics.summaries.moments import Moments, moments_of_lines
from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.yardstick.fairness import Compared, InSubgroups, widest_range

#: How often `range_limits` scores the resamples. Keeping them instead would take subgroups x `times` numbers.
PASSES = 2


def _binary(plan: Plan) -> list[Plan]:
    """The plans of a metric that is called once for each class."""
    return [request.plan for request in plan.requests if isinstance(request, OfOneClass)]


def is_range(plan: Plan) -> bool:
    """Whether the plan, or its part for each class, gives the widest range of some proportions."""
    return (_binary(plan) or [plan])[0].call.metric.formula is widest_range


def range_limits(run: GroupRun, times: int) -> Callable[[Array], list[Array]]:
    """From each class's level to `[lower or upper, class]` for each call of the run. These hold together."""
    models = [
        _subgroups(plan, rows, run.sample.design)
        for plan, rows in zip(run.plans, run.sample.rows, strict=True)
    ]
    run = replace(run, plans=[model.plan for model in models])
    trials = np.concatenate([model.trials for model in models])
    rates = score_counts(run.plans, run.sample.rows, run.sample.design.observed[None]).reshape(trials.shape)
    errors = _standard_errors(run, times, rates)
    varies = (errors > ROUNDING) & (rates > 0) & (rates < 1)
    trials = np.where(varies, rates * (1 - rates) / errors**2, trials)
    shrunk = (rates * trials + 1) / (trials + 2)
    errors = np.where(varies, errors, np.sqrt(shrunk * (1 - shrunk) / trials))
    random, needed = run.spare_random(), []
    for batch in run.replicates(times):
        deviations = batch.reshape(-1, *rates.shape) - rates
        # A rate that cannot vary, or that a resample lacks, is uncertain all the same: a normal draw stands in.
        silent = np.isnan(deviations) | ~varies
        deviations[silent] = (random.standard_normal(deviations.shape) * errors)[silent]
        needed.append(largest_t(deviations, errors).max(axis=1))
    return partial(_limits_at, rates, trials, np.concatenate(needed), len(models))


def _limits_at(rates: Array, trials: Array, needed: Array, n_models: int, levels: Array) -> list[Array]:
    multipliers = limits.quantiles(needed, np.array([len(needed)]), levels[None])[0]
    low, high = score_limits(rates, trials, multipliers)
    ends = np.array([low.max(axis=1) - high.min(axis=1), _widest_reach(low, high)])
    return [model.max(axis=1).clip(0, 1) for model in np.split(ends, n_models, axis=1)]


def largest_t(deviations: Array, errors: Array) -> Array:
    """The largest (d[i] - d[j]) / (e[i] + e[j]) over pairs of subgroups, without listing the pairs.

    Dinkelbach's iteration: the pair whose limits are furthest apart at one ratio gives a larger, until none does.
    """
    errors = np.broadcast_to(errors, deviations.shape)
    ratio = np.zeros_like(deviations[..., :1, :])
    while True:
        top = (deviations - ratio * errors).argmax(axis=-2, keepdims=True)
        bottom = (deviations + ratio * errors).argmin(axis=-2, keepdims=True)
        at = partial(np.take_along_axis, axis=-2)
        larger = (at(deviations, top) - at(deviations, bottom)) / (at(errors, top) + at(errors, bottom))
        if not (larger > ratio).any():
            return ratio[..., 0, :]
        ratio = np.maximum(ratio, larger)


def _widest_reach(low: Array, high: Array) -> Array:
    """The largest high[i] - low[j] of two different subgroups; 0 if there is only one."""
    if low.shape[1] < 2:
        return np.zeros_like(low[:, 0])
    least, second = np.split(np.partition(low, 1, axis=1)[:, :2], 2, axis=1)
    return np.asarray((high - np.where(low == least, second, least)).max(axis=1))


def _standard_errors(run: GroupRun, times: int, rates: Array) -> Array:
    moments = reduce(Moments.merge, (moments_of_lines(batch.T) for batch in run.replicates(times)))
    return np.asarray(np.sqrt(moments.variance).reshape(rates.shape))


class _Subgroups(NamedTuple):
    """A plan that gives every subgroup's rates in place of their range, and the trials behind those rates."""

    plan: Plan
    trials: Array


def _subgroups(plan: Plan, rows: Rows, design: Design) -> _Subgroups:
    assert rows.subgroups is not None
    present, codes = np.unique(rows.subgroups, return_inverse=True)
    rows, binary = rows.replace(groups=codes, n_groups=len(present)), _binary(plan)
    (split,) = (binary or [plan])[0].requests
    assert isinstance(split, InSubgroups)
    parts = [part.call for part in split.plans]
    if binary:
        probes = [OfOneClass(_without_range(own, present), code) for code, own in enumerate(binary)]
        trials = [effective_trials(part.metric, plan.call, rows, design) for part in parts]
        return _Subgroups(plan._replace(requests=probes), np.array(trials))
    # An average over classes is at least as sure as the rate of its rarest class.
    trials = [np.fmin.reduce(effective_trials(part.metric, part, rows, design), -1) for part in parts]
    return _Subgroups(_without_range(plan, present), np.array(trials)[..., None])


def _without_range(plan: Plan, present: Array) -> Plan:
    metric = replace(plan.call.metric, formula=partial(_by_subgroup, present))
    return plan._replace(call=plan.call._replace(metric=metric))


def _by_subgroup(present: Array, call: Call, compared: Compared) -> Array:
    """`[resample, part, subgroup]`, with NaN where a resample lacks the subgroup."""
    table = np.full((compared.group[-1] + 1, len(compared.values), len(present)), np.nan)
    table[compared.group, :, present.searchsorted(compared.subgroup)] = compared.values.T
    return table
