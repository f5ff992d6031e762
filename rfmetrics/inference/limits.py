"""From replicates to an interval and a p-value. Every array has a last axis of statistics."""

from collections.abc import Callable

import numpy as np

from rfmetrics.inference.designs import Jackknife
from rfmetrics.inputs.options import normal_multiplier
from rfmetrics.summaries.moments import moments_of_lines
from rfmetrics.summaries.ordered import type_7_quantiles
from rfmetrics.summaries.rows import Array

# A replicate this many standard errors from the estimate differs from it only by rounding.
_SAME = 1e-7
_HALVINGS = 30


def standard_error(replicates: Array) -> Array:
    """The standard deviation of the replicates that are not NaN. Exactly 0 if they are all the same."""
    return np.asarray(np.sqrt(moments_of_lines((replicates - np.fmin.reduce(replicates, axis=0)).T).variance))


def quantiles(replicates: Array, defined: Array, shares: Array) -> Array:
    """R's default quantiles of the replicates that are not NaN, at shares that may differ by statistic."""
    starts = np.arange(replicates.shape[1]) * len(replicates)
    found = type_7_quantiles(
        np.sort(replicates.T).ravel(), starts, np.maximum(defined, 1), np.nan_to_num(shares)
    )
    return np.where(np.isnan(shares), np.nan, found)


def percentile_shares(level: float) -> Array:
    """The quantiles that bound a percentile interval."""
    return np.array([[(1 - level) / 2], [(1 + level) / 2]])


def bias(estimates: Array, replicates: Array, defined: Array) -> Array:
    """The normal quantile of the share of replicates below the estimate. Ties with it count as half.

    NaN where every replicate lies on one side.
    """
    from scipy.special import ndtri

    slack = _SAME * np.nan_to_num(standard_error(replicates))
    same = np.isclose(replicates, estimates, rtol=1e-14, atol=slack)
    found = ndtri((((replicates < estimates) & ~same).sum(axis=0) + same.sum(axis=0) / 2) / defined)
    return np.where(np.isfinite(found), found, np.nan)


def bca_shares(level: float, bias: Array, skew: Array) -> Array:
    """The quantiles that bound a BCa interval (Efron 1987), where `skew` is the `acceleration`."""
    from scipy.special import ndtr

    reach = bias + np.array([[-1], [1]]) * normal_multiplier(level)
    # Past its pole the formula would wrap round to the other tail.
    return np.asarray(ndtr(bias + reach / np.maximum(1 - skew * reach, 0.0)))


def before_bca(shares: Array, bias: Array, skew: Array) -> Array:
    """The percentile shares that `bca_shares` moves to these."""
    from scipy.special import ndtr, ndtri

    moved = ndtri(shares) - bias
    return np.asarray(
        ndtr(np.where(np.isinf(moved), moved, moved / np.maximum(1 + skew * moved, 0.0)) - bias)
    )


def shares_at_zero(replicates: Array, defined: Array) -> Array:
    """The shares past which `quantiles` are above 0, and short of which they are below it."""

    def last_not_above(values: Array) -> Array:
        count = (values <= 0).sum(axis=0)
        below = np.where(values <= 0, values, -np.inf).max(axis=0)
        above = np.where(values > 0, values, np.inf).min(axis=0)
        between = np.nan_to_num(below / (below - above), nan=1.0)
        return np.asarray(((count - 1 + between) / (defined - 1)).clip(0, 1))

    return np.array([last_not_above(replicates), 1 - last_not_above(-replicates)])


def level_at_zero(limits_at: Callable[[Array], Array], count: int) -> Array:
    """The highest level at which each of `count` intervals excludes 0, for limits that have no inverse."""
    levels = np.zeros(count)
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        lower, upper = limits_at(levels + step)
        levels += step * ((lower > 0) | (upper < 0))
    return levels


def p_value(tails: Array, defined: Array | int) -> Array:
    """No less than so many replicates can show."""
    return np.asarray(np.clip(tails, 2 / (defined + 1), 1))


def acceleration(values: Array, jackknife: Jackknife) -> Array:
    """A sixth of the skewness of the influence of the units. Runs without a finite value are left out."""
    usable = np.isfinite(values)
    sizes = jackknife.sizes[:, None] * usable
    values = np.where(usable, values, np.nan)
    values = np.nan_to_num(values - np.fmin.reduce(values, axis=0))
    starts = np.flatnonzero(np.diff(jackknife.strata, prepend=-1))
    units, totals = (np.add.reduceat(terms, starts)[jackknife.strata] for terms in (sizes, sizes * values))
    influence = np.where(usable, (totals / units - values) * (units - 1) / units, 0.0)
    influence /= np.abs(influence).max(axis=0)  # so that cubes neither overflow nor vanish
    skewness = (sizes * influence**3).sum(axis=0) / (sizes * influence**2).sum(axis=0) ** 1.5
    return np.asarray(np.nan_to_num(skewness) / 6)
