"""Censoring weights, by tidymodels' convention and by randomForestSRC's, and the times that they are for."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from rfmetrics.docstrings import documented
from rfmetrics.inputs.data import Data, Grid
from rfmetrics.inputs.names import check_named_in_order
from rfmetrics.inputs.numbers import as_matrix, as_weights
from rfmetrics.inputs.outcomes import as_outcomes, event_outcomes
from rfmetrics.inputs.survival_curves import as_times, check_column_per_time, check_curves, steps_at
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.follow_up import StepCurve, kaplan_meier
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.typing import IntoNumbers, IntoOutcomes

_FLOOR = 0.05
#: The options of a metric of survival curves, with their defaults.
CENSORING = dict.fromkeys(("eval_time", "censoring", "weight_censored"))

#: From outcomes, times and the censoring curve: the outcomes with each one's weight as a case, and the times with
#: their weights for controls.
Convention = Callable[[Array, Array, StepCurve], tuple[Array, Horizons]]


def censoring_curve(train: object, name: str, competing: bool = False) -> StepCurve:
    """The Kaplan-Meier curve of censoring in the training outcomes, which may have `competing` events."""
    training = event_outcomes(train, name).array if competing else as_outcomes(train, name)
    if np.isnan(training).any(axis=1).all():
        raise InputError(f"`{name}` has no complete outcome. Pass the outcomes of the training set.")
    return kaplan_meier(training, censoring=True)


def inverse(chances: Array) -> Array:
    """NA where a chance is 0."""
    weights = np.full(chances.shape, NA)
    np.divide(1, chances, out=weights, where=chances > 0, dtype=np.float64)
    return weights


def as_forests_do(outcomes: Array, times: Array, curve: StepCurve) -> tuple[Array, Horizons]:
    """A case weighs 1/G just before its event, and a control 1/G at the time. NA where that G is 0."""
    time, status = outcomes.T
    horizons = Horizons(tuple(times.tolist()), tuple(inverse(curve.at(times)).tolist()))
    return np.array([time, status, inverse(curve.just_before(time))]).T, horizons


@r_arithmetic
def as_tidymodels_does(outcomes: Array, times: Array, curve: StepCurve) -> tuple[Array, Horizons]:
    """As `censoring_weights` says."""
    time, status = outcomes.T
    cases = np.flatnonzero((status > 0) & (time <= times[-1]))
    followed = times < np.fmax.reduce(time, initial=0)
    chances = curve.just_before(np.concatenate([time[cases], times[followed]]))
    least = chances.min(where=chances > 0, initial=1)
    weights = 1 / np.maximum(chances, least / 2 if least < _FLOOR else _FLOOR)
    as_case, as_control = np.zeros(len(time)), np.zeros(len(times))
    as_case[cases], as_control[followed] = weights[: len(cases)], weights[len(cases) :]
    return np.array([time, status, as_case]).T, Horizons(tuple(times.tolist()), tuple(as_control.tolist()))


@documented
def censoring_weights(truth: IntoOutcomes, eval_time: IntoNumbers, censoring: IntoOutcomes) -> Array:
    """tidymodels' ``.weight_censored``. Mirrors ``parsnip::.censoring_weights_graf()``.

    G is the Kaplan-Meier curve of censoring. A subject weighs 1/G just before its event if that came by the
    time, and 1/G just before the time if it was followed longer. Where G is 0 it is raised to 0.05 or, if a
    smaller G is in use, to half of the smallest.

    Parameters
    ----------
    truth : Surv, or a pair (time, status)
        The outcomes of the subjects to weigh.
    eval_time : array-like
        The times at which to weigh them.
    censoring : Surv, or a pair (time, status)
        The training set's outcomes, from which G is estimated.

    Returns
    -------
    ndarray
        A row for each subject and a column for each time. NA where the subject was censored by then.

    >>> y = ys.Surv([1, 2, 3, 4], [1, 0, 1, 0])
    >>> ys.censoring_weights(y, [1.5, 3.5], y)
    array([[1. , 1. ],
           [1. , nan],
           [1. , 1.5],
           [1. , 1.5]])
    """
    outcomes = as_outcomes(truth, "truth")
    weighed, horizons = as_tidymodels_does(
        outcomes, as_times(eval_time, "eval_time"), censoring_curve(censoring, "censoring")
    )
    standing = horizons.standing(Rows(weighed, np.empty((len(outcomes), 0))))
    known = (standing.case | standing.control) & ~np.isnan(outcomes).any(axis=1)
    return np.where(known, standing.weight, NA).T


def with_horizons(convention: Convention, data: Data, options: Mapping[str, object]) -> Data:
    """The data with its censoring weights in the rows, and the `Horizons` that say where they are."""
    given = {name: options.get(name) for name in CENSORING}
    if not (isinstance(data.grid, Grid) and data.grid.weighted):
        rows, horizons = _from_options(convention, data, **given)
        return data._replace(rows=rows, grid=horizons)
    if extra := [name for name, value in given.items() if value is not None]:
        raise InputError(
            f"`{extra[0]}` was given, but the tables in `{data.names[1]}` hold their own times and weights. "
            "Leave it out."
        )
    return data._replace(grid=Horizons(data.grid.points))


def _from_options(
    convention: Convention, data: Data, eval_time: object, censoring: object, weight_censored: object
) -> tuple[Rows, Horizons]:
    rows, estimate = data.rows, data.names[1]
    if eval_time is None:
        raise InputError(f"`{estimate}` does not say at which times to score it. Give them as `eval_time`.")
    times = as_times(eval_time, "eval_time")
    if isinstance(data.grid, Grid):
        check_curves(rows.estimate, steps := np.array(data.grid.points), (estimate, estimate))
        rows = rows.replace(estimate=steps_at(rows.estimate, steps, times))
    elif data.scores is not None:
        check_named_in_order(data.scores.names, times.tolist(), estimate, "`eval_time`")
        check_curves(rows.estimate, times, (estimate, "eval_time"))
    if (censoring is None) == (weight_censored is None):
        raise InputError(
            "Give one of `censoring` and `weight_censored`: the training outcomes, as in "
            "censoring=ys.Surv(train_time, train_status), or your own matrix of weights."
        )
    if censoring is not None:
        truth, horizons = convention(rows.truth, times, censoring_curve(censoring, "censoring"))
        return rows.replace(truth=truth), horizons
    weights = as_matrix(weight_censored, "weight_censored")
    as_weights(weights.ravel(order="K"), "weight_censored")
    check_paired((estimate, "weight_censored"), (len(rows), len(weights)))
    check_column_per_time(weights, times, ("weight_censored", "eval_time"))
    return rows.replace(estimate=np.hstack([rows.estimate, weights])), Horizons(tuple(times.tolist()))
