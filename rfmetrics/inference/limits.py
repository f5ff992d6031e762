"""From replicates to an interval. Every array has a last axis of statistics."""

from statistics import NormalDist
from typing import Any

import numpy as np

from rfmetrics.inference.designs import Jackknife
from rfmetrics.inputs.options import number
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array

# A replicate this many standard errors from the estimate differs from it only by rounding.
_SAME = 1e-7


def confidence_level(level: Any) -> float:
    """Check the `level` argument."""
    if not 0 < number(level, "level") < 1:
        raise InputError(f"`level` is {level!r}. Use a share between 0 and 1, such as 0.95.")
    return float(level)


def normal_multiplier(level: float) -> float:
    """How many standard errors a normal interval reaches to each side."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def standard_error(replicates: Array, defined: Array) -> Array:
    """The standard deviation of the replicates that are not NaN; `defined` counts them."""
    missing = np.isnan(replicates)
    deviations = np.where(missing, 0.0, replicates - np.fmin.reduce(replicates, axis=0))
    deviations = np.where(missing, 0.0, deviations - deviations.sum(axis=0) / defined)
    return np.asarray(np.sqrt(np.square(deviations).sum(axis=0) / (defined - 1)))


def quantiles(replicates: Array, defined: Array, shares: Array) -> Array:
    """R's default quantiles of the replicates that are not NaN, at shares that may differ by statistic."""
    ranked = np.sort(replicates, axis=0)
    below, fraction = np.divmod(np.nan_to_num(shares) * np.maximum(defined - 1, 0), 1)
    low, high = (np.take_along_axis(ranked, at.astype(np.intp), 0) for at in (below, below + (fraction > 0)))
    between = np.where(low == high, low, low * (1 - fraction) + high * fraction)
    return np.where(np.isnan(shares), np.nan, between)


def percentile_shares(level: float) -> Array:
    """The quantiles that bound a percentile interval."""
    return np.array([[(1 - level) / 2], [(1 + level) / 2]])


def bca_shares(level: float, estimates: Array, replicates: Array, defined: Array, skew: Array) -> Array:
    """The quantiles that bound a BCa interval (Efron 1987), where `skew` is the `acceleration`.

    NaN where every replicate lies on one side of the estimate. Ties with the estimate count as half.
    """
    from scipy.special import ndtr, ndtri

    slack = _SAME * np.nan_to_num(standard_error(replicates, defined))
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
