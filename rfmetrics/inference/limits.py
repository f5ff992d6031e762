"""From replicates to an interval. Every array has a last axis of statistics."""

import numpy as np

from rfmetrics.inference.designs import Jackknife
from rfmetrics.inputs.options import normal_multiplier
from rfmetrics.summaries.moments import moments_of_lines
from rfmetrics.summaries.ordered import type_7_quantiles
from rfmetrics.summaries.rows import Array

# A replicate this many standard errors from the estimate differs from it only by rounding.
_SAME = 1e-7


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


def bca_shares(level: float, estimates: Array, replicates: Array, defined: Array, skew: Array) -> Array:
    """The quantiles that bound a BCa interval (Efron 1987), where `skew` is the `acceleration`.

    NaN where every replicate lies on one side of the estimate. Ties with the estimate count as half.
    """
    from scipy.special import ndtr, ndtri

    slack = _SAME * np.nan_to_num(standard_error(replicates))
    same = np.isclose(replicates, estimates, rtol=1e-14, atol=slack)
    bias = ndtri((((replicates < estimates) & ~same).sum(axis=0) + same.sum(axis=0) / 2) / defined)
    reach = bias + np.array([[-1], [1]]) * normal_multiplier(level)
    # Past its pole the formula would wrap round to the other tail.
    shares = ndtr(bias + reach / np.maximum(1 - skew * reach, 0.0))
    return np.where(np.isfinite(bias), shares, np.nan)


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
