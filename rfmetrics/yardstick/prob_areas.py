"""Probability metrics that summarise a curve."""

from __future__ import annotations

from functools import partial

import numpy as np

from rfmetrics.engine import Call, Metric, Options, Settled, score_frame, score_vectors
from rfmetrics.engine.classes import MACRO, Estimators
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import PROB
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import na_where
from rfmetrics.summaries.areas import Area, Height, RankedArea, negatives_above
from rfmetrics.summaries.grouping import CountClasses
from rfmetrics.summaries.pairwise import HandTill, PairwiseAuc
from rfmetrics.summaries.ranking import Steps
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.typing import (
    Average,
    ColumnRange,
    EventLevel,
    IntoFrame,
    IntoLabels,
    IntoNumbers,
    IntoScores,
    Name,
    Names,
    RocEstimator,
    Table,
)
from rfmetrics.yardstick.estimators import average

_AVERAGED = Estimators(MACRO, "macro")
_WITH_PAIRS = Estimators((*MACRO, "hand_till"), "hand_till", event_matters=False)
_WEIGHTED_ROC = Estimators((*MACRO, "hand_till"), "macro", event_matters=False)
NO_EVENTS = "no row is truly {classes}, so the curve is undefined there."


def _area_needs(height: Height, call: Call) -> list[Request]:
    return [RankedArea(height, call.event if call.estimator == "binary" else None)]


def _settle_roc(name: str, data: Data, options: Options) -> Settled:
    weighted = data.rows.weights is not None
    settled = (_WEIGHTED_ROC if weighted else _WITH_PAIRS)(name, data, options)
    if weighted and settled.estimator == "hand_till":
        raise InputError(
            "`estimator` 'hand_till' does not take `case_weights`. Use 'macro' or 'macro_weighted'."
        )
    return settled


def _roc_needs(call: Call) -> list[Request]:
    if call.estimator == "hand_till":
        return [HandTill()]
    return [*_area_needs(negatives_above, call), *_presence(call)]


def _presence(call: Call) -> list[Request]:
    """R tells a class that is absent from one that only has no weight."""
    return [CountClasses(weighted=False)] if call.weighted else []


def _sides(call: Call, area: Area, present: Array | None) -> tuple[Values, Values]:
    """The number of rows in each class, and in the rest."""
    if present is None:
        return area.positives, area.negatives
    others = present.sum(axis=-1, keepdims=True) - present
    if np.shape(area.total) == present.shape:
        return present, others
    return present.T[call.event], others.T[call.event]


def _roc_auc(
    call: Call, area: Area | PairwiseAuc, present: Array | None = None, method: str | None = None
) -> Values:
    if isinstance(area, PairwiseAuc):
        call.warn_if(area.class_weight == 0, "no row is truly {classes}, so those pairs are left out.")
        return area.total / area.pairs
    events, others = _sides(call, area, present)
    call.warn_if(area.positives == 0, NO_EVENTS)
    call.warn_if(
        (others == 0) & (events > 0), "no row is truly other than {classes}, so the curve is undefined there."
    )
    method, undefined = method or call.estimator, events * others == 0
    if method == "macro_weighted":  # without any weight, R's class shares are NA
        undefined |= area.positives + area.negatives == 0
    return average(method, na_where(undefined, area.roc_auc), area.positives)


def _settle_each_class(method: str, name: str, data: Data, options: Options) -> Settled:
    _AVERAGED(name, data, {**options, "estimator": method})
    return Settled("binary" if data.rows.classes == 2 else "macro")  # R's labels, whatever the method


def _each_class_needs(call: Call) -> list[Request]:
    return [RankedArea(negatives_above, None), *_presence(call)]


def _against_the_rest(name: str, method: str) -> Metric:
    formula, settle = partial(_roc_auc, method=method), partial(_settle_each_class, method)
    return Metric(name, PROB, "maximize", (0, 1), _each_class_needs, formula, settle)


def _precision(steps: Steps) -> Array:
    return np.asarray(steps.tp / (steps.tp + steps.fp))


def _trapezoid_precision(steps: Steps) -> Array:
    above = steps.tp_above + steps.fp_above
    first = above == 0  # the curve starts at precision 1
    return np.asarray(((steps.tp_above + first) / (above + first) + _precision(steps)) * 0.5)


def _precision_area(call: Call, area: Area) -> Values:
    call.warn_if(area.positives == 0, NO_EVENTS)
    return average(call.estimator, area.total / area.positives, area.positives)


def _under_precision(name: str, height: Height) -> Metric:
    return Metric(name, PROB, "maximize", (0, 1), partial(_area_needs, height), _precision_area, _AVERAGED)


def _gain_capture(call: Call, area: Area) -> Values:
    no_events = (area.positives == 0) & (area.negatives > 0)
    call.warn_if(no_events, NO_EVENTS)
    if call.estimator == "macro_weighted":  # there R has NA without any rows, too
        no_events = area.positives == 0
    return average(call.estimator, na_where(no_events, 2 * area.roc_auc - 1), area.positives)


ROC_AUC = Metric("roc_auc", PROB, "maximize", (0, 1), _roc_needs, _roc_auc, _settle_roc)
ROC_AUNP = _against_the_rest("roc_aunp", "macro_weighted")
ROC_AUNU = _against_the_rest("roc_aunu", "macro")
PR_AUC = _under_precision("pr_auc", _trapezoid_precision)
AVERAGE_PRECISION = _under_precision("average_precision", _precision)
GAIN_CAPTURE = Metric(
    "gain_capture",
    PROB,
    "maximize",
    (-1, 1),
    partial(_area_needs, negatives_above),
    _gain_capture,
    Estimators(MACRO, "macro", event_matters=False),
)


@ROC_AUC.frame_form
def roc_auc(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    estimator: RocEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The area under the ROC curve. Mirrors ``roc_auc()``.

    The chance that an event outscores a non-event, a tie counting half. Only the order of the scores
    matters. NA, with a warning, if either side is absent; "hand_till" and "macro_weighted" leave absent
    classes out.

    Parameters
    ----------
    estimator : {"binary", "hand_till", "macro", "macro_weighted"}
        "binary" is the default for two classes. For more it is "hand_till", the mean over pairs of classes.
        "macro" averages each class against the rest, and "macro_weighted" does so by class size.
    case_weights
        "hand_till" takes none, so with weights the default for more than two classes is "macro".

    >>> ys.roc_auc(ys.two_class_example, "truth", "Class1")
       .metric .estimator  .estimate
    0  roc_auc     binary   0.939314
    """
    return score_frame(ROC_AUC, **locals())


@ROC_AUC.vector_form
def roc_auc_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    estimator: RocEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.roc_auc_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.875
    """
    return score_vectors(ROC_AUC, **locals())


@ROC_AUNP.frame_form
def roc_aunp(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """ROC AUC against the rest, weighted by class size. Mirrors ``roc_aunp()``.

    `roc_auc` with the estimator "macro_weighted". NA, with a warning, if only one class occurs.

    Parameters
    ----------
    *columns : columns
        The predicted probabilities: a column for each class, in level order, even if there are two.

    >>> ys.roc_aunp(ys.hpc_cv, "obs", "VF", "F", "M", "L")
        .metric .estimator  .estimate
    0  roc_aunp      macro   0.868318
    """
    return score_frame(ROC_AUNP, **locals())


@ROC_AUNP.vector_form
def roc_aunp_vec(
    truth: IntoLabels, estimate: IntoScores, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.roc_aunp_vec([1, 2, 3], [[0.6, 0.3, 0.1], [0.5, 0.2, 0.3], [0.1, 0.4, 0.5]])
    0.6666667
    """
    return score_vectors(ROC_AUNP, **locals())


@ROC_AUNU.frame_form
def roc_aunu(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """ROC AUC against the rest, unweighted. Mirrors ``roc_aunu()``.

    `roc_auc` with the estimator "macro". NA, with a warning, if a class is absent.

    Parameters
    ----------
    *columns : columns
        The predicted probabilities: a column for each class, in level order, even if there are two.

    >>> ys.roc_aunu(ys.hpc_cv, "obs", "VF", "F", "M", "L")
        .metric .estimator  .estimate
    0  roc_aunu      macro   0.869264
    """
    return score_frame(ROC_AUNU, **locals())


@ROC_AUNU.vector_form
def roc_aunu_vec(
    truth: IntoLabels, estimate: IntoScores, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.roc_aunu_vec([1, 2, 3], [[0.6, 0.3, 0.1], [0.5, 0.2, 0.3], [0.1, 0.4, 0.5]])
    0.6666667
    """
    return score_vectors(ROC_AUNU, **locals())


@PR_AUC.frame_form
def pr_auc(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    estimator: Average | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The area under the precision-recall curve. Mirrors ``pr_auc()``.

    The trapezoid rule on `pr_curve`, which starts at recall 0 and precision 1. NaN, with a warning, without
    events.

    >>> ys.pr_auc(ys.two_class_example, "truth", "Class1")
      .metric .estimator  .estimate
    0  pr_auc     binary   0.946447
    """
    return score_frame(PR_AUC, **locals())


@PR_AUC.vector_form
def pr_auc_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    estimator: Average | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.pr_auc_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.9166667
    """
    return score_vectors(PR_AUC, **locals())


@AVERAGE_PRECISION.frame_form
def average_precision(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    estimator: Average | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """Average precision. Mirrors ``average_precision()``.

    Σ precision x the gain in recall, over thresholds. NaN, with a warning, without events.

    >>> ys.average_precision(ys.two_class_example, "truth", "Class1")
                 .metric .estimator  .estimate
    0  average_precision     binary   0.946557
    """
    return score_frame(AVERAGE_PRECISION, **locals())


@AVERAGE_PRECISION.vector_form
def average_precision_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    estimator: Average | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.average_precision_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.8333333
    """
    return score_vectors(AVERAGE_PRECISION, **locals())


@GAIN_CAPTURE.frame_form
def gain_capture(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    estimator: Average | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The share of a perfect model's gain. Mirrors ``gain_capture()``.

    The area between the gain curve and the diagonal, over that of a perfect model: 2 AUC - 1. NA, with a
    warning, without events; NaN without non-events.

    >>> ys.gain_capture(ys.two_class_example, "truth", "Class1")
            .metric .estimator  .estimate
    0  gain_capture     binary   0.878628
    """
    return score_frame(GAIN_CAPTURE, **locals())


@GAIN_CAPTURE.vector_form
def gain_capture_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    estimator: Average | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.gain_capture_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.75
    """
    return score_vectors(GAIN_CAPTURE, **locals())
