"""Metrics of predicted survival probabilities at several times."""

from __future__ import annotations

import numpy as np
import pandas as pd

from rfmetrics.engine import Call, Metric, Options, Settled, score_curves, score_frame, score_vectors
from rfmetrics.engine.call import beyond_rounding, settle_times
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.survival_kinds import DYNAMIC, INTEGRATED
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, anywhere
from rfmetrics.summaries.areas import Area
from rfmetrics.summaries.horizons import BrierSums, CountOutcomes, HorizonAreas, Horizons, SumBrier
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.typing import (
    ColumnRange,
    IntoCurves,
    IntoFrame,
    IntoNumbers,
    IntoOutcomes,
    IntoScores,
    Name,
    Names,
    Table,
)
from rfmetrics.yardstick.curves import HAS_MISSING

_MISSING_PREDICTION = "brier-survival-missing-prediction"


def _settle_span(name: str, data: Data, options: Options) -> Settled:
    if isinstance(data.grid, Horizons) and len(data.grid.times) < 2:
        raise InputError(f"{name}() needs at least two evaluation times. Predict at more.")
    return Settled()


def _incomplete(call: Call, outcomes: Array) -> Values:
    """The groups whose missing outcomes or case weights must not be dropped."""
    return (outcomes[..., 1] > 0) & (not call.options["na_rm"])


def _require_subjects(call: Call, outcomes: Array) -> None:
    call.refuse_if(
        (outcomes[..., 0] == 0) & ~_incomplete(call, outcomes),
        "no subject has a time, a status and a case weight. Check for missing values.",
    )


def require_complete(call: Call, outcomes: Array) -> None:
    """Refuse missing outcomes and case weights, unless `na_rm`."""
    call.refuse_if(_incomplete(call, outcomes), HAS_MISSING)


def _brier_needs(call: Call) -> list[Request]:
    return [SumBrier(call.horizons), CountOutcomes()]


def _means_in_r(sums: BrierSums) -> Values:
    return sums.losses.total / (sums.losses.weight + sums.unpredicted)


def _area(horizons: Horizons, means: Values) -> Values:
    times = np.sort(horizons.times)
    return np.trapezoid(horizons.ascending(means), times) / times[-1]


def _brier(call: Call, sums: BrierSums, outcomes: Array) -> Values:
    _require_subjects(call, outcomes)
    incomplete = _incomplete(call, outcomes)
    if np.all(incomplete):  # R then gives one NA, not one for each time
        return np.full(np.shape(incomplete), NA)[()]
    unknown = incomplete[..., None] | ((sums.unpredicted > 0) & (not call.options["na_rm"]))
    scores = np.where(unknown, NA, sums.losses.mean)
    if anywhere(sums.unpredicted):
        call.differs_if(beyond_rounding(scores, _means_in_r(sums)).any(axis=-1), _MISSING_PREDICTION)
    return call.horizons.ascending(scores)


def _integrated(call: Call, sums: BrierSums, outcomes: Array) -> Values:
    _require_subjects(call, outcomes)
    unknown = _incomplete(call, outcomes) | (
        (sums.unpredicted > 0).any(axis=-1) & (not call.options["na_rm"])
    )
    area = np.where(unknown, NA, _area(call.horizons, sums.losses.mean))[()]
    if anywhere(sums.unpredicted):
        call.differs_if(beyond_rounding(area, _area(call.horizons, _means_in_r(sums))), _MISSING_PREDICTION)
    return area


def _auc_needs(call: Call) -> list[Request]:
    return [HorizonAreas(call.horizons), CountOutcomes()]


def _auc(call: Call, area: Area, outcomes: Array) -> Values:
    require_complete(call, outcomes)
    _require_subjects(call, outcomes)
    undefined = (area.positives == 0) | (area.negatives == 0)
    call.warn_if(undefined, "at some time there is no event yet, or nobody left. The AUC there is NA.")
    return call.horizons.ascending(np.where(undefined, NA, area.roc_auc))


BRIER_SURVIVAL = Metric(
    "brier_survival", DYNAMIC, "minimize", (0, 1), _brier_needs, _brier, settle_times, sees_missing=True
)
BRIER_SURVIVAL_INTEGRATED = Metric(
    "brier_survival_integrated",
    INTEGRATED,
    "minimize",
    (0, 1),
    _brier_needs,
    _integrated,
    _settle_span,
    sees_missing=True,
)
ROC_AUC_SURVIVAL = Metric(
    "roc_auc_survival", DYNAMIC, "maximize", (0, 1), _auc_needs, _auc, settle_times, sees_missing=True
)


@BRIER_SURVIVAL.frame_form
def brier_survival(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
    by: Names | None = None,
) -> Table:
    """The Brier score at each evaluation time (Graf et al. 1999). Mirrors ``brier_survival()``.

    The mean of weight x S(t)² for an event by t, of weight x (1 - S(t))² for a subject followed beyond t,
    and of 0 for one censored by t. The weights are `censoring_weights`. NaN if no prediction is left.

    >>> ys.brier_survival(ys.lung_surv, "surv_obj", ".pred")
              .metric .estimator  .eval_time  .estimate
    0  brier_survival   standard       100.0   0.109579
    1  brier_survival   standard       200.0   0.194921
    2  brier_survival   standard       300.0   0.219914
    3  brier_survival   standard       400.0   0.223175
    4  brier_survival   standard       500.0   0.198224
    """
    return score_frame(BRIER_SURVIVAL, **locals())


@BRIER_SURVIVAL.vector_form
def brier_survival_vec(
    truth: IntoOutcomes,
    estimate: IntoCurves,
    *,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
) -> pd.DataFrame | float:
    """
    >>> y = ys.Surv([1, 2, 3, 5], [1, 0, 1, 0])
    >>> survival = [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]]
    >>> ys.brier_survival_vec(y, survival, eval_time=[2, 4], censoring=y)
       .eval_time  .estimate
    0         2.0    0.04750
    1         4.0    0.15625
    """
    return score_curves(BRIER_SURVIVAL, **locals())


@BRIER_SURVIVAL_INTEGRATED.frame_form
def brier_survival_integrated(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
    by: Names | None = None,
) -> Table:
    """The Brier score over all evaluation times. Mirrors ``brier_survival_integrated()``.

    The trapezoid area under `brier_survival`, divided by the last time, not by the span of the times. It
    needs two times, and is undefined if the score at any of them is.

    >>> ys.brier_survival_integrated(ys.lung_surv, "surv_obj", ".pred")
                         .metric .estimator  .estimate
    0  brier_survival_integrated   standard   0.158382
    """
    return score_frame(BRIER_SURVIVAL_INTEGRATED, **locals())


@BRIER_SURVIVAL_INTEGRATED.vector_form
def brier_survival_integrated_vec(
    truth: IntoOutcomes,
    estimate: IntoCurves,
    *,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
) -> float:
    """
    >>> y = ys.Surv([1, 2, 3, 5], [1, 0, 1, 0])
    >>> survival = [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]]
    >>> ys.brier_survival_integrated_vec(y, survival, eval_time=[2, 4], censoring=y)
    0.0509375
    """
    return score_vectors(BRIER_SURVIVAL_INTEGRATED, **locals())


@ROC_AUC_SURVIVAL.frame_form
def roc_auc_survival(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
    by: Names | None = None,
) -> Table:
    """The cumulative/dynamic ROC AUC at each evaluation time. Mirrors ``roc_auc_survival()``.

    The weighted share of pairs of an event by t and a subject followed beyond t in which the event has the
    lower S(t); a tie counts half. NA, with a warning, without such a pair.

    >>> ys.roc_auc_survival(ys.lung_surv, "surv_obj", ".pred")
                .metric .estimator  .eval_time  .estimate
    0  roc_auc_survival   standard       100.0   0.658736
    1  roc_auc_survival   standard       200.0   0.678076
    2  roc_auc_survival   standard       300.0   0.683860
    3  roc_auc_survival   standard       400.0   0.629942
    4  roc_auc_survival   standard       500.0   0.643141
    """
    return score_frame(ROC_AUC_SURVIVAL, **locals())


@ROC_AUC_SURVIVAL.vector_form
def roc_auc_survival_vec(
    truth: IntoOutcomes,
    estimate: IntoCurves,
    *,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
) -> pd.DataFrame | float:
    """
    >>> y = ys.Surv([1, 2, 3, 5], [1, 0, 1, 0])
    >>> survival = [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]]
    >>> ys.roc_auc_survival_vec(y, survival, eval_time=[2, 4], censoring=y)
       .eval_time  .estimate
    0         2.0        1.0
    1         4.0        1.0
    """
    return score_curves(ROC_AUC_SURVIVAL, **locals())
