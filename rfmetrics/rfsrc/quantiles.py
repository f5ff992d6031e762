"""A quantile forest's predictions, and their scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from rfmetrics.docstrings import documented
from rfmetrics.inputs.forests import component, one_response, setting
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.quantile_forests import Distributions, distributions
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.rbase.levels import level_name
from rfmetrics.rbase.missing import NA, na_where
from rfmetrics.rbase.record import Record
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.quantiles import SumIntervalScores
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.typing import ForestResult, IntoNumbers

USUAL_LEVELS = 0.1, 0.5, 0.9
_CELLS_AT_ONCE = 1 << 16
_SAME_LEVEL = 1e-10
_NOTICEABLE = 0.01  # a shift of the mean, as a share of the outcomes' range

Result = TypeVar("Result")


def _each(
    every: Mapping[str, Distributions], compute: Callable[[Distributions], Result], pretty: bool
) -> Result | Record:
    if flag(pretty, "pretty") and len(every) == 1:
        return compute(*every.values())
    return Record({name: compute(one) for name, one in every.items()})


def _levels(given: float | IntoNumbers, name: str) -> Array:
    levels = as_numbers([given] if np.isscalar(given) else given, name, logical=False).astype(np.float64)
    if len(levels) == 0 or not ((levels >= 0) & (levels <= 1)).all():
        raise InputError(f"`{name}` must be one or more probabilities between 0 and 1, such as 0.9 for 90%.")
    return levels


def _nearest(stored: Array, level: float) -> int:
    return int(np.abs(stored - level).argmin())


@documented
def extract_quantile(o: ForestResult) -> Record:
    """What ``quantreg()`` stored for each response. Mirrors ``extract.quantile()``.

    Returns
    -------
    Record
        By response, even if there is one: the ``quantiles`` at the levels ``prob``, and each case's ``cdf`` and
        ``density`` on the grid of training outcomes ``yunq``.

    >>> list(rf.extract_quantile(rf.read_rds("docs/data/quantiles.rds"))["yield"])
    ['quantiles', 'prob', 'cdf', 'density', 'yunq']
    """
    return Record({name: Record(one.parts) for name, one in distributions(o).items()})


@documented
def get_quantile(
    o: ForestResult, target_prob: float | IntoNumbers | None = None, pretty: bool = True
) -> pd.DataFrame | Record:
    """Each case's quantiles, at the stored levels nearest to `target_prob`. Mirrors ``get.quantile()``.

    Parameters
    ----------
    target_prob : float or array-like
        The levels wanted, such as 0.5 for the median. By default all that are stored.

    Returns
    -------
    DataFrame or Record
        A row for each case, and ascending columns named after the levels asked for: ``q.50`` for 0.5.

    >>> list(rf.get_quantile(rf.read_rds("docs/data/quantiles.rds"), [0.9, 0.1]))
    ['q.10', 'q.90']
    """

    def compute(one: Distributions) -> pd.DataFrame:
        quantiles, stored = one.table("quantiles", "prob")
        wanted = stored if target_prob is None else np.unique(_levels(target_prob, "target_prob"))
        names = [f"q.{level_name(100 * level)}" for level in wanted.tolist()]
        chosen = quantiles if target_prob is None else quantiles[:, [_nearest(stored, x) for x in wanted]]
        return pd.DataFrame(chosen.copy("K"), columns=names, copy=False)

    return _each(distributions(o), compute, pretty)


@r_arithmetic
def _statistics(one: Distributions) -> pd.DataFrame:
    quantiles, stored = one.table("quantiles", "prob")
    mean, std = component(one.parts, "mean"), component(one.parts, "std")
    if mean is None or std is None:
        if component(one.parts, "density") is None:
            cdf, grid = one.table("cdf", "yunq")
            mass = np.diff(cdf, axis=1, prepend=0)
        else:
            mass, grid = one.table("density", "yunq")
        # Not by @, whose threads take ten times as long on a busy machine.
        total, mean, square = (np.einsum("ij,j->i", mass, grid**power) for power in range(3))
        if distorted := np.count_nonzero((1 - total) * abs(grid[-1]) > _NOTICEABLE * np.ptp(grid)):
            warn(
                f"get_quantile_stat(): {distorted:,} cases have mass above the largest training outcome. As in R it "
                "counts as lying at 0, which distorts their mean and std. The forest's own prediction has no such bias."
            )
        std = np.sqrt(np.maximum(square - mean**2, 0))
    table = np.array([mean, quantiles[:, _nearest(stored, 0.5)], std], np.float64).T
    return pd.DataFrame(na_where(np.isnan(table), table), columns=["mean", "median", "std"], copy=False)


@documented
def get_quantile_stat(o: ForestResult, pretty: bool = True) -> pd.DataFrame | Record:
    """The mean, median and standard deviation of each case's distribution. Mirrors ``get.quantile.stat()``.

    The mean and the deviation are the stored ones, or else come from the mass on the grid of training
    outcomes; as in R, mass beyond the grid counts as lying at 0, with a warning where that shows.
    The median is at the stored level nearest to 0.5.

    Returns
    -------
    DataFrame or Record
        A row for each case: ``mean``, ``median`` and ``std``.

    >>> list(rf.get_quantile_stat(rf.read_rds("docs/data/quantiles.rds")))
    ['mean', 'median', 'std']
    """
    return _each(distributions(o), _statistics, pretty)


@r_arithmetic
def crps_curves(one: Distributions, subset: object = None) -> tuple[Array, Array, Array]:
    """The grid, the integral up to each of its values, and that over the width so far."""
    cdf, grid = one.table("cdf", "yunq")
    observed, rows = one.outcomes(len(cdf), subset)
    known, brier = np.isfinite(observed), np.empty(len(grid))
    for at in slices(len(grid), _CELLS_AT_ONCE // max(len(observed), 1) + 1):
        errors = cdf.T[at, rows] - (observed <= grid[at, None])
        brier[at] = np.einsum("ij,ij->i", errors, errors) / len(observed)
        if not (known.all() and np.isfinite(brier[at]).all()):
            usable = known & np.isfinite(errors)
            brier[at] = np.square(errors).sum(axis=1, where=usable) / usable.sum(axis=1)
    areas = np.append(NA, np.cumsum(np.diff(grid) * (brier[1:] + brier[:-1]) / 2))
    standardized = areas / (grid - grid[0])
    return grid, na_where(np.isnan(areas), areas), na_where(np.isnan(standardized), standardized)


@documented
def get_quantile_crps(
    o: ForestResult, pretty: bool = True, subset: slice | IntoNumbers | None = None, standardize: bool = True
) -> pd.DataFrame | Record:
    """The continuous ranked probability score up to each training outcome. Mirrors ``get.quantile.crps()``.

    The mean of (I(y <= s) - F(s))² over the rows with finite values, integrated over s by trapezoids from the
    smallest outcome, where it is NA.

    Parameters
    ----------
    standardize : bool
        Whether to divide by the width of the outcomes covered so far.

    Returns
    -------
    DataFrame or Record
        Each training outcome ``y`` and the ``crps`` up to it. The last row is the whole score; lower is better.

    >>> list(rf.get_quantile_crps(rf.read_rds("docs/data/quantiles.rds")))
    ['y', 'crps']
    """

    def compute(one: Distributions) -> pd.DataFrame:
        grid, areas, standardized = crps_curves(one, subset)
        return pd.DataFrame({"y": grid, "crps": standardized if flag(standardize, "standardize") else areas})

    return _each(distributions(o), compute, pretty)


@r_arithmetic
def interpolated(one: Distributions, level: float) -> Array:
    """Where each case's distribution function, joined by straight lines, last stands at `level`."""
    cdf, grid = one.table("cdf", "yunq")
    passed, cases = np.count_nonzero(cdf <= level, axis=1), np.arange(len(cdf))
    left, right = np.maximum(passed - 1, 0), np.minimum(passed, len(grid) - 1)
    low, high = cdf[cases, left], cdf[cases, right]
    share = np.where(left == right, 0 * low, (level - low) / (high - low))
    return np.asarray(grid[left] + (grid[right] - grid[left]) * share)


def _from_residuals(o: ForestResult, one: Distributions, level: float) -> Array | None:
    """A prediction plus the residuals' quantile. None unless the forest's distributions were made that way.

    Objects need not say which method made them, or from which predictions, so one row is made again.
    """
    stored = component(o, "res.grow")
    if stored is None or setting(o, "gk.quantile"):
        return None
    residuals = as_numbers(stored[one.response.name] if np.ndim(stored) == 2 else stored, "res.grow")
    residuals, (cdf, grid) = np.sort(residuals[np.isfinite(residuals)]), one.table("cdf", "yunq")
    for name in "predicted.oob", "predicted":
        if (given := component(one.response.parts, name)) is None or len(given) != len(cdf):
            continue
        centre = as_numbers(given, name)
        row = np.isfinite(centre).argmax()
        # Rounding can move the row's own residual across a point of the grid.
        slack = np.array([[-1e-12], [1e-12]]) * np.abs(grid).max()
        below, above = residuals.searchsorted(grid - centre[row] + slack)
        counted = cdf[row] * len(residuals)
        if len(residuals) and ((below - 1e-6 <= counted) & (counted <= above + 1e-6)).all():
            return np.asarray(centre + np.quantile(residuals, level, method="inverted_cdf"))
    return None


@r_arithmetic
def pinball_loss(one: Distributions, predicted: Array, level: float, subset: object = None) -> float:
    """The mean over the rows with finite values; NA without any."""
    observed, rows = one.outcomes(len(predicted), subset)
    usable = np.isfinite(observed) & np.isfinite(predicted[rows])
    if not usable.any():
        return NA
    scored = Rows(observed[usable], predicted[rows][usable, None])
    return float(summarise(scored, [SumIntervalScores((level,), (level,), "drop")])[0].scores.mean / 2)


@documented
def get_pinball_error(
    o: ForestResult,
    tau: float | IntoNumbers | None = None,
    subset: slice | IntoNumbers | None = None,
    m_target: str | Sequence[str] | None = None,
    pretty: bool = True,
) -> pd.Series[float] | Record:
    """The pinball loss of the predicted quantiles at each level. Mirrors ``get.pinball.error()``.

    The mean of u (tau - I(u < 0)), with u the outcome less its quantile, over the rows with finite values.
    A level that is not stored comes from the stored residuals if the forest's method is "local", and otherwise
    from interpolating the distribution function.

    Parameters
    ----------
    tau : float or array-like
        The levels to score. By default 0.1, 0.5 and 0.9.
    m_target : str or list of str
        The responses to score. By default all.

    Returns
    -------
    Series or Record
        The loss at each level, under names such as "tau=0.5". Lower is better.

    >>> list(rf.get_pinball_error(rf.read_rds("docs/data/quantiles.rds"), tau=[0.2, 0.8]).index)
    ['tau=0.2', 'tau=0.8']
    """
    every, levels = distributions(o), _levels(USUAL_LEVELS if tau is None else tau, "tau").tolist()
    if m_target is not None:
        known = {name: one.response for name, one in every.items()}
        asked = m_target if isinstance(m_target, list | tuple) and m_target else [m_target]
        every = {name: every[name] for name in (one_response(known, x, "m_target").name for x in asked)}

    def at(one: Distributions, level: float) -> Array:
        quantiles, stored = one.table("quantiles", "prob")
        if abs(stored[column := _nearest(stored, level)] - level) < _SAME_LEVEL:
            return quantiles[:, column]
        shifted = _from_residuals(o, one, level)
        return interpolated(one, level) if shifted is None else shifted

    def compute(one: Distributions) -> pd.Series[float]:
        losses = [pinball_loss(one, at(one, level), level, subset) for level in levels]
        return pd.Series(np.array(losses), [f"tau={level_name(level)}" for level in levels])

    return _each(every, compute, pretty)
