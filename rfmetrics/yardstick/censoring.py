"""Censoring weights, and how a call of a dynamic survival metric gets its times and weights."""

from typing import Any

import numpy as np

from rfmetrics.engine.metric import Call
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.names import check_named_in_order
from rfmetrics.inputs.numbers import as_matrix, as_weights
from rfmetrics.inputs.outcomes import as_outcomes
from rfmetrics.inputs.survival_curves import as_times, check_column_per_time, check_curves, steps_at
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.follow_up import kaplan_meier
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic

_FLOOR = 0.05


@r_arithmetic
def _weigh(outcomes: Array, times: Array, train: Any, name: str) -> tuple[Array, Horizons]:
    """The outcomes with each one's weight as a case, and the times with their weights for controls."""
    training = as_outcomes(train, name)
    if np.isnan(training).any(axis=1).all():
        raise InputError(f"`{name}` has no complete outcome. Pass the outcomes of the training set.")
    curve = kaplan_meier(training, censoring=True)
    time, status = outcomes.T
    cases = np.flatnonzero((status > 0) & (time <= times[-1]))
    followed = times < np.fmax.reduce(time, initial=0)
    chances = curve.just_before(np.concatenate([time[cases], times[followed]]))
    least = chances.min(where=chances > 0, initial=1)
    weights = 1 / np.maximum(chances, least / 2 if least < _FLOOR else _FLOOR)
    as_case, as_control = np.zeros(len(time)), np.zeros(len(times))
    as_case[cases], as_control[followed] = weights[: len(cases)], weights[len(cases) :]
    return np.array([time, status, as_case]).T, Horizons(tuple(times.tolist()), tuple(as_control.tolist()))


def censoring_weights(truth: Any, eval_time: Any, censoring: Any) -> Array:
    """tidymodels' ``.weight_censored``: a row for each subject of `truth`, a column for each time.

    G is the Kaplan-Meier curve of censoring in the training outcomes `censoring`. A subject weighs 1/G just
    before its event if that came by the time, 1/G just before the time if it was followed longer, and NA if
    it was censored by then. Where G is 0 it is raised to 0.05 or, if a smaller G is in use, to half of the
    smallest. Mirrors ``parsnip::.censoring_weights_graf()``.

    >>> y = ys.Surv([1, 2, 3, 4], [1, 0, 1, 0])
    >>> ys.censoring_weights(y, [1.5, 3.5], y)
    array([[1. , 1. ],
           [1. , nan],
           [1. , 1.5],
           [1. , 1.5]])
    """
    outcomes = as_outcomes(truth, "truth")
    weighed, horizons = _weigh(outcomes, as_times(eval_time, "eval_time"), censoring, "censoring")
    standing = horizons.standing(Rows(weighed, np.empty((len(outcomes), 0))))
    known = (standing.case | standing.control) & ~np.isnan(outcomes).any(axis=1)
    return np.where(known, standing.weight, NA).T


def _from_options(data: Data, eval_time: Any, censoring: Any, weight_censored: Any) -> tuple[Rows, Horizons]:
    rows, estimate = data.rows, data.names[1]
    if eval_time is None:
        raise InputError(f"`{estimate}` does not say at which times to score it. Give them as `eval_time`.")
    times = as_times(eval_time, "eval_time")
    if data.grid is not None:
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
        truth, horizons = _weigh(rows.truth, times, censoring, "censoring")
        return rows.replace(truth=truth), horizons
    weights = as_matrix(weight_censored, "weight_censored")
    as_weights(weights.ravel(order="K"), "weight_censored")
    check_paired((estimate, "weight_censored"), (len(rows), len(weights)))
    check_column_per_time(weights, times, ("weight_censored", "eval_time"))
    return rows.replace(estimate=np.hstack([rows.estimate, weights])), Horizons(tuple(times.tolist()))


def settle_horizons(call: Call) -> None:
    """Put the censoring weights in the rows, and the `Horizons` among the options."""
    data = call.data
    given = {name: call.options.get(name) for name in ("eval_time", "censoring", "weight_censored")}
    if data.grid is not None and data.grid.weighted:
        if extra := [name for name, value in given.items() if value is not None]:
            raise InputError(
                f"`{extra[0]}` was given, but the tables in `{data.names[1]}` hold their own times and weights. "
                "Leave it out."
            )
        horizons = Horizons(data.grid.points)
    else:
        # The members of a set then share their rows. Holding the options keeps their ids from being reused.
        key = tuple(map(id, given.values()))
        if key not in data.rows.cache:
            data.rows.cache[key] = *_from_options(data, **given), given
        rows, horizons, _ = data.rows.cache[key]
        call.data = Data(rows, data.names, groups=data.groups)
    call.options = {**call.options, "horizons": horizons, "na_rm": not call.keeps_missing}
    call.keeps_missing = False  # a missing prediction concerns its own time only, so the formulas see to it
