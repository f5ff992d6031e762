"""A survival forest's Brier score and AUC over time."""

from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import column_of
from rfmetrics.inputs.options import choice, flag, number
from rfmetrics.inputs.outcomes import outcome_column
from rfmetrics.inputs.survival_curves import as_times, check_curves, read_curves, steps_at
from rfmetrics.inputs.survival_forests import Weighted, read_forest, weigh_forest
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.rbase.missing import NA
from rfmetrics.rbase.record import Record
from rfmetrics.summaries import blocks
from rfmetrics.summaries.areas import area_under, negatives_above
from rfmetrics.summaries.follow_up import kaplan_meier
from rfmetrics.summaries.horizons import Standing, jackknife_variance, lacks_outcome, with_outcome
from rfmetrics.summaries.ranking import Ranking
from rfmetrics.summaries.rows import Array, r_arithmetic

_AUC_COLUMNS = (
    "auct", "n.case", "n.control", "n.case.eff", "n.control.eff", "max.case.weight", "max.control.weight"
)  # fmt: skip


def survival_forest(truth: Any, survival: Any, time_interest: Any, train: Any) -> dict[str, Any]:
    """Any model's predictions in the shape of R's forest result, for `get_brier_survival` and its kin.

    `truth` holds the outcomes to score and `train` those of the training set, which give the censoring
    curve; for out-of-bag predictions, pass `truth` twice. Each is a ``Surv``, a pair (time, status) or
    scikit-survival's array. `survival` has a row for each subject and a column for each of `time_interest`, or is
    scikit-survival's step functions.

    >>> y = [1, 2, 3, 5], [1, 0, 1, 0]
    >>> list(rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]], [2, 4], train=y))
    ['yvar', 'time.interest', 'survival', 'forest']
    """
    given = outcome_column(truth, "truth"), outcome_column(train, "train"), column_of(survival, "survival")
    scored, training = (pd.DataFrame(x.values, columns=["time", "status"], copy=True) for x in given[:2])
    (curves, own), grid = read_curves(given[2], "survival"), as_times(time_interest, "time_interest")
    if own is not None:
        order = np.argsort(own.points)
        curves = steps_at(curves[:, order], np.take(own.points, order), grid)
    check_paired(("truth", "survival"), (len(scored), len(curves)), (given[0].row_axes, given[2].row_axes))
    check_curves(curves, grid, ("survival", "time_interest"))
    return {"yvar": scored, "time.interest": grid, "survival": curves, "forest": {"yvar": training}}


def _critical_value(conf_int: Any) -> float | None:
    if isinstance(conf_int, bool | np.bool_):
        return NormalDist().inv_cdf(0.975) if conf_int else None
    if not 0 < number(conf_int, "conf_int", 0, 1) < 1:
        raise InputError(
            f"`conf_int` is {conf_int!r}. Use True, False or a level between 0 and 1, such as 0.9."
        )
    return -NormalDist().inv_cdf((1 - float(conf_int)) / 2)


def _interval(estimate: Array, variance: Array, critical: float) -> dict[str, Array]:
    error = np.sqrt(variance)
    ends = {"std.err": error, "lower": estimate - critical * error, "upper": estimate + critical * error}
    return {name: np.where(np.isnan(error + estimate), NA, values) for name, values in ends.items()}


def _unweighable(standing: Standing) -> Any:
    """The times at which a subject with a prediction needs a censoring probability that is 0."""
    return (np.isnan(standing.weight) & ~np.isnan(standing.survival)).any(axis=1)


def _warn_of(unweighable: Array, times: Array) -> None:
    if unweighable.any():
        warn(
            f"The chance of being uncensored is 0 or missing at time {times[unweighable][0]:g}, though some subjects "
            "are still followed, so the score there is NA. Choose `times` within the training follow-up."
        )


@r_arithmetic
def _brier(weighted: Weighted, critical: float | None, keep_matrix: bool) -> Record:
    rows, horizons = weighted.rows, weighted.horizons
    times, lacking = np.array(horizons.times), lacks_outcome(rows)
    matrix = np.empty((len(rows), len(times))) if keep_matrix else None
    (count, mean, squares), unweighable = np.zeros((3, len(times))), np.zeros(len(times), bool)
    for part in blocks.slices(len(rows), max(blocks.BLOCK // len(times), 64)):
        standing = horizons.standing(rows.take(part))
        losses = standing.losses()
        losses[:, lacking[part]] = NA
        absent = np.isnan(losses)
        if absent.any():
            unweighable |= _unweighable(standing._replace(weight=np.where(lacking[part], 0, standing.weight)))
            losses[absent] = NA
        if matrix is not None:
            matrix[part] = losses.T
        losses[absent] = 0
        added = losses.shape[1] - np.count_nonzero(absent, axis=1)
        centre = losses.sum(axis=1) / np.maximum(added, 1)
        share, gap = added / np.maximum(count + added, 1), centre - mean
        if critical is not None:
            squares += np.square(losses - centre[:, None]).sum(axis=1, where=~absent) + gap**2 * count * share
        count, mean = count + added, mean + gap * share
    _warn_of(unweighable, times)
    score = np.where(unweighable | (count == 0), NA, mean)
    table = {"time": times, "brier.score": score}
    if critical is not None:
        table |= _interval(score, squares / (count - 1) / count, critical) | {
            "n.eval": count.astype(np.int64)
        }
    crps = np.float64(NA) if np.isnan(score).any() else np.trapezoid(score, times)
    return Record(
        {
            "brier.matx": matrix,
            "brier.score": pd.DataFrame(table),
            "cens.dist": weighted.followed,
            "crps": float(crps),
            "crps.std": float(crps / times[-1]),
            "time": times,
        }
    )


def get_brier_survival(
    o: Any,
    subset: Any = None,
    cens_model: Any = "km",
    times: Any = None,
    conf_int: bool | float = False,
    keep_matrix: bool = True,
) -> Record:
    """The Brier score over time, and its integral. Mirrors ``get.brier.survival()``.

    The mean of S(t)² / G(T-) for an event by t, (1 - S(t))² / G(t) for a subject followed beyond t, and 0
    for one censored by t. G is the Kaplan-Meier curve of censoring in the training set, unless `cens_model`
    is a matrix of it shaped like the predictions. Missing predictions are left out; where a needed G is 0
    the score is NA, with a warning. ``crps`` is the trapezoid area, and ``crps.std`` that over the last time.

    `o` is R's forest result as a mapping, or comes from `survival_forest`. `subset`, a mask or a slice,
    picks the rows to score. `conf_int` is True for pointwise 95% intervals, or another level.

    >>> y = [1, 2, 3, 5], [1, 0, 1, 0]
    >>> o = rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]], [2, 4], train=y)
    >>> rf.get_brier_survival(o).brier_score
       time  brier.score
    0   2.0      0.06000
    1   4.0      0.15625
    """
    weighted = weigh_forest(read_forest(o, "o"), subset, cens_model, times)
    return _brier(weighted, _critical_value(conf_int), flag(keep_matrix, "keep_matrix"))


@r_arithmetic
def _auc(weighted: Weighted, critical: float | None) -> Record:
    rows, horizons = with_outcome(weighted.rows).whole(), weighted.horizons

    def at(column: int) -> list[float]:
        scored = horizons.scored(rows, column)
        assert scored.weights is not None
        ranking = Ranking(scored)
        sides = [scored.weights[side] for side in (scored.positive, ~scored.positive)]
        unweighable = _unweighable(horizons.standing(rows, slice(column, column + 1)))[0]
        least = 0 if unweighable else min(map(len, sides))
        return [
            area_under(ranking, negatives_above).roc_auc if least else NA,
            *map(len, sides),
            *(side.sum() ** 2 / np.square(side).sum() if len(side) else NA for side in sides),
            *(side.max() / side.sum() if len(side) else NA for side in sides),
            jackknife_variance(ranking) if critical is not None and least > 1 else NA,
            unweighable,
        ]

    times = np.array(horizons.times)
    *columns, variance, unweighable = np.array([*blocks.in_parallel(at, range(len(times)), len(rows))]).T
    _warn_of(unweighable > 0, times)
    table = {"time": times, **dict(zip(_AUC_COLUMNS, columns, strict=True))}
    if critical is not None:
        table |= _interval(table["auct"], variance, critical)
    scores = pd.DataFrame(table).astype({"n.case": np.int64, "n.control": np.int64})
    return Record({"auct.score": scores, "cens.dist": weighted.followed, "time": times})


def get_auct_survival(
    o: Any, subset: Any = None, cens_model: Any = "km", times: Any = None, conf_int: bool | float = False
) -> Record:
    """The cumulative/dynamic AUC over time. Mirrors ``get.auct.survival()``.

    The share of pairs of an event by t and a subject followed beyond t in which the event has the lower
    S(t), a tie counting half. Weights and arguments are those of `get_brier_survival`. NA without such a pair.
    The standard error is a delete-one jackknife within cases and within controls, and needs two of each.

    >>> y = [1, 2, 3, 5], [1, 0, 1, 0]
    >>> o = rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.7], [0.7, 0.6]], [2, 4], train=y)
    >>> rf.get_auct_survival(o).auct_score[["time", "auct", "n.case", "n.control"]]
       time  auct  n.case  n.control
    0   2.0   1.0       1          2
    1   4.0   0.4       2          1
    """
    return _auc(weigh_forest(read_forest(o, "o"), subset, cens_model, times), _critical_value(conf_int))


def plotBrierAUC(
    x: Any,
    subset: Any = None,
    cens_model: Any = "km",
    times: Any = None,
    conf_int: bool | float = True,
    plots: Any = ("brier", "auct"),
    show_plots: bool = True,
    ax: Any = None,
) -> Record:
    """Draw the Brier score and the AUC over time, with their bands. Mirrors ``plotBrierAUC()``.

    The Brier panel also shows the score of the training Kaplan-Meier curve, which uses no predictor. The
    result holds ``brier`` and ``auct`` as `get_brier_survival` and `get_auct_survival` give them, that
    ``reference``, and the matplotlib ``axes``; what was not asked for is None. `ax` is where to draw.

    >>> y = [1, 2, 3, 5], [1, 0, 1, 0]
    >>> o = rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]], [2, 4], train=y)
    >>> rf.plotBrierAUC(o, plots="brier").axes.get_ylabel()
    'Brier score'
    """
    asked = plots if isinstance(plots, list | tuple) and plots else [plots]
    wanted = {choice(name, "plots", ("brier", "auct")) for name in asked}
    forest, critical = read_forest(x, "x"), _critical_value(conf_int)
    weighted = weigh_forest(forest, subset, cens_model, times)
    result: dict[str, Any] = dict.fromkeys(("brier", "auct", "reference", "axes"))
    if "brier" in wanted:
        result["brier"] = _brier(weighted, critical, keep_matrix=False)
        count = len(weighted.horizons.times)
        given = weighted.rows.estimate
        overall = given.astype(np.float64)
        overall[:, :count] = kaplan_meier(forest.training).at(result["brier"].time) + 0 * given[:, :count]
        reference = weighted._replace(rows=weighted.rows.replace(estimate=overall))
        result["reference"] = _brier(reference, None, keep_matrix=False).brier_score
    if "auct" in wanted:
        result["auct"] = _auc(weighted, critical)
    if flag(show_plots, "show_plots"):
        from rfmetrics.plots.survival import plot_over_time

        result["axes"] = plot_over_time(result["brier"], result["reference"], result["auct"], ax)
    return Record(result)
