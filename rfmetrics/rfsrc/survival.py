"""A survival forest's Brier score and AUC over time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import column_of
from rfmetrics.docstrings import documented
from rfmetrics.engine import Call, Metric, prepare, run
from rfmetrics.engine.call import settle_times
from rfmetrics.inputs.censoring import CENSORING
from rfmetrics.inputs.options import choice, confidence_level, flag, normal_multiplier
from rfmetrics.inputs.outcomes import outcome_column
from rfmetrics.inputs.survival_curves import as_times, check_curves, read_curves, steps_at
from rfmetrics.inputs.survival_forests import Weighted, read_forest, weigh_forest
from rfmetrics.inputs.survival_kinds import FOREST
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.missing import NA
from rfmetrics.rbase.record import Record
from rfmetrics.rfsrc import PACKAGE
from rfmetrics.summaries import blocks
from rfmetrics.summaries.areas import Area
from rfmetrics.summaries.follow_up import kaplan_meier
from rfmetrics.summaries.horizons import (
    BrierSums,
    CountUnweighable,
    HorizonAreas,
    ListBrier,
    SumBrier,
    jackknife_variance,
    with_outcome,
)
from rfmetrics.summaries.ranking import Ranking
from rfmetrics.summaries.requests import Request, summarise
from rfmetrics.summaries.rows import Array, Values, r_arithmetic
from rfmetrics.typing import ForestResult, IntoCurves, IntoNumbers, IntoOutcomes, IntoScores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AUC_COLUMNS = (
    "auct", "n.case", "n.control", "n.case.eff", "n.control.eff", "max.case.weight", "max.control.weight"
)  # fmt: skip


@documented
def survival_forest(
    truth: IntoOutcomes, survival: IntoCurves, time_interest: IntoNumbers, train: IntoOutcomes
) -> dict[str, Any]:
    """Any model's predictions in the shape of R's forest result, for `get_brier_survival` and its kin.

    Parameters
    ----------
    truth : Surv, a pair (time, status), or scikit-survival's array
        The outcomes to score.
    survival : array-like, 2-D
        The predicted probabilities of survival: a row for each subject and a column for each of `time_interest`.
        scikit-survival's step functions also serve.
    time_interest : array-like
        The times of those columns.
    train : Surv, a pair (time, status), or scikit-survival's array
        The training set's outcomes, which give the censoring curve. For out-of-bag predictions, `truth` again.

    Returns
    -------
    dict
        The same under R's names: ``yvar``, ``time.interest``, ``survival``, and ``forest`` with the training ``yvar``.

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
    check_paired(("truth", "survival"), (len(scored), len(curves)), (given[0], given[2]))
    check_curves(curves, grid, ("survival", "time_interest"))
    return {"yvar": scored, "time.interest": grid, "survival": curves, "forest": {"yvar": training}}


def _critical_value(conf_int: bool | float) -> float | None:
    if isinstance(conf_int, bool | np.bool_):
        return normal_multiplier(0.95) if conf_int else None
    return normal_multiplier(confidence_level(conf_int, "conf_int"))


def _interval(estimate: Array, variance: Array, critical: float) -> dict[str, Array]:
    error = np.sqrt(variance)
    ends = {"std.err": error, "lower": estimate - critical * error, "upper": estimate + critical * error}
    return {name: np.where(np.isnan(error + estimate), NA, values) for name, values in ends.items()}


def _where_weighable(call: Call, values: Array, undefined: Array, unweighable: Array) -> Values:
    if (lost := unweighable > 0).any():
        call.warn_if(
            lost,
            "the chance of being uncensored is 0 or missing at time "
            f"{call.horizons.times[lost.nonzero()[-1].min()]:g}, though some subjects are still followed, so the "
            "score there is NA. Score times within the training follow-up.",
        )
    return call.horizons.ascending(np.where(lost | undefined, NA, values))


def _brier_needs(call: Call) -> list[Request]:
    return [SumBrier(call.horizons), CountUnweighable(call.horizons)]


def _mean_brier(call: Call, sums: BrierSums, unweighable: Array) -> Values:
    return _where_weighable(call, sums.losses.mean, sums.losses.weight == 0, unweighable)


def _auc_needs(call: Call) -> list[Request]:
    return [HorizonAreas(call.horizons), CountUnweighable(call.horizons)]


def _auct(call: Call, area: Area, unweighable: Array) -> Values:
    return _where_weighable(call, area.roc_auc, (area.positives == 0) | (area.negatives == 0), unweighable)


# In a frame they take the arguments of yardstick's survival metrics, and weigh for censoring as the forest does.
_over_time = partial(
    Metric, kind=FOREST, range=(0, 1), settle=settle_times, package=PACKAGE, options=CENSORING
)
FOREST_BRIER = _over_time("get_brier_survival", direction="minimize", needs=_brier_needs, formula=_mean_brier)
FOREST_AUC = _over_time("get_auct_survival", direction="maximize", needs=_auc_needs, formula=_auct)


@r_arithmetic
def _brier(weighted: Weighted, critical: float | None, keep_matrix: bool) -> Record:
    call, rows, requests, _ = prepare(FOREST_BRIER, weighted.data, {})
    *answers, each = summarise(rows, [*requests, ListBrier(call.horizons, keep_matrix, critical is not None)])
    times, score = np.array(call.horizons.times), _mean_brier(call, *answers)
    table, matrix = {"time": times, "brier.score": score}, None
    count = call.horizons.ascending(answers[0].losses.weight).astype(np.int64)
    if critical is not None:
        table |= _interval(score, each.moments.variance / count, critical) | {"n.eval": count}
    if keep_matrix:
        matrix = np.concatenate([block.T for block in each.blocks])
        matrix[np.isnan(matrix)] = NA
    crps = np.float64(NA) if np.isnan(score).any() else np.trapezoid(score, times)
    return Record(
        {
            "brier.matx": matrix,
            "brier.score": pd.DataFrame(table),
            "cens.dist": weighted.followed,
            "crps": float(crps),
            "crps.std": float(crps / times[-1]),
            "n.eval": count,
            "time": times,
        }
    )


@FOREST_BRIER.public
def get_brier_survival(
    o: ForestResult,
    subset: slice | IntoNumbers | None = None,
    cens_model: Literal["km"] | IntoScores = "km",
    times: IntoNumbers | None = None,
    conf_int: bool | float = False,
    keep_matrix: bool = True,
) -> Record:
    """The Brier score over time, and its integral. Mirrors ``get.brier.survival()``.

    The mean of S(t)² / G(T-) for an event by t, (1 - S(t))² / G(t) for a subject followed beyond t, and 0
    for one censored by t. Missing predictions are left out; where a needed G is 0 the score is NA, with a warning.

    Parameters
    ----------
    keep_matrix : bool
        Whether to keep each subject's loss at each time, as ``brier.matx``.

    Returns
    -------
    Record
        ``brier.score`` is a table of ``time`` and the score; `conf_int` adds ``std.err``, ``lower`` and ``upper``.
        ``crps`` is the trapezoid area under it, and ``crps.std`` that over the last time. ``n.eval`` counts the
        subjects scored at each ``time``, ``cens.dist`` is G, and ``brier.matx`` has the losses.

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
    plan = prepare(FOREST_AUC, weighted.data, {})
    rows, horizons = with_outcome(plan.rows).whole(), plan.call.horizons

    def at(column: int) -> list[float]:
        scored = horizons.scored(rows, column)
        assert scored.weights is not None
        sides = [scored.weights[side] for side in (scored.positive, ~scored.positive)]
        return [
            *map(len, sides),
            *(side.sum() ** 2 / np.square(side).sum() if len(side) else NA for side in sides),
            *(side.max() / side.sum() if len(side) else NA for side in sides),
            jackknife_variance(Ranking(scored)) if critical is not None and min(map(len, sides)) > 1 else NA,
        ]

    times = np.array(horizons.times)
    *columns, variance = np.array([*blocks.in_parallel(at, range(len(times)), len(rows))]).T
    table = {"time": times, **dict(zip(_AUC_COLUMNS, [*run([plan]), *columns], strict=True))}
    if critical is not None:
        table |= _interval(table["auct"], variance, critical)
    scores = pd.DataFrame(table).astype({"n.case": np.int64, "n.control": np.int64})
    return Record({"auct.score": scores, "cens.dist": weighted.followed, "time": times})


@FOREST_AUC.public
def get_auct_survival(
    o: ForestResult,
    subset: slice | IntoNumbers | None = None,
    cens_model: Literal["km"] | IntoScores = "km",
    times: IntoNumbers | None = None,
    conf_int: bool | float = False,
) -> Record:
    """The cumulative/dynamic AUC over time. Mirrors ``get.auct.survival()``.

    The share of pairs of an event by t and a subject followed beyond t in which the event has the lower
    S(t), a tie counting half. The weights are those of `get_brier_survival`. NA without such a pair.
    The standard error is a delete-one jackknife within cases and within controls, and needs two of each.

    Returns
    -------
    Record
        ``auct.score`` is a table of ``time``, ``auct``, and the number, effective number and largest weight of the
        cases and the controls; `conf_int` adds ``std.err``, ``lower`` and ``upper``.
        ``cens.dist`` is G at each ``time``.

    >>> y = [1, 2, 3, 5], [1, 0, 1, 0]
    >>> o = rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.7], [0.7, 0.6]], [2, 4], train=y)
    >>> rf.get_auct_survival(o).auct_score[["time", "auct", "n.case", "n.control"]]
       time  auct  n.case  n.control
    0   2.0   1.0       1          2
    1   4.0   0.4       2          1
    """
    return _auc(weigh_forest(read_forest(o, "o"), subset, cens_model, times), _critical_value(conf_int))


@documented
def plotBrierAUC(
    x: ForestResult,
    subset: slice | IntoNumbers | None = None,
    cens_model: Literal["km"] | IntoScores = "km",
    times: IntoNumbers | None = None,
    conf_int: bool | float = True,
    plots: str | Sequence[str] = ("brier", "auct"),
    show_plots: bool = True,
    ax: Axes | Sequence[Axes] | None = None,
    *,
    brier_null: bool = True,
) -> Record:
    """Draw the Brier score and the AUC over time, with their bands. Mirrors ``plotBrierAUC()``.

    Parameters
    ----------
    x : Forest or dict
        A survival forest, as for `get_brier_survival`.
    plots : str or list of str
        Which to compute and draw: "brier", and "auct" or "auc".
    show_plots : bool
        If False nothing is drawn, and matplotlib is not needed.
    brier_null : bool
        Whether the Brier panel also shows the score of the training Kaplan-Meier curve, which uses no predictor.

    Returns
    -------
    Record
        ``brier`` and ``auct`` as `get_brier_survival` and `get_auct_survival` give them; that curve's score
        ``reference``, with its ``reference.crps`` and ``reference.crps.std``; and the matplotlib ``axes``.
        What was not asked for is None.

    >>> y = [1, 2, 3, 5], [1, 0, 1, 0]
    >>> o = rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]], [2, 4], train=y)
    >>> rf.plotBrierAUC(o, plots="brier").axes.get_ylabel()
    'Brier score'
    """
    asked = plots if isinstance(plots, list | tuple) and plots else [plots]
    wanted = {choice(name, "plots", ("brier", "auct", "auc")) for name in asked}
    forest, critical = read_forest(x, "x"), _critical_value(conf_int)
    weighted = weigh_forest(forest, subset, cens_model, times)
    result: dict[str, Any] = dict.fromkeys(
        ("brier", "auct", "reference", "reference.crps", "reference.crps.std", "axes")
    )
    if "brier" in wanted:
        result["brier"] = _brier(weighted, critical, keep_matrix=False)
    if flag(brier_null, "brier_null") and "brier" in wanted:
        rows = weighted.data.rows
        times, overall = result["brier"].time, rows.estimate.astype(np.float64)
        overall[:, : len(times)] = kaplan_meier(forest.training).at(times) + 0 * overall[:, : len(times)]
        reference = weighted._replace(data=weighted.data._replace(rows=rows.replace(estimate=overall)))
        null = _brier(reference, None, keep_matrix=False)
        result |= {
            "reference": null.brier_score,
            "reference.crps": null.crps,
            "reference.crps.std": null.crps_std,
        }
    if wanted & {"auct", "auc"}:
        result["auct"] = _auc(weighted, critical)
    if flag(show_plots, "show_plots"):
        from rfmetrics.plots.survival import plot_over_time

        result["axes"] = plot_over_time(result["brier"], result["reference"], result["auct"], ax)
    return Record(result)
