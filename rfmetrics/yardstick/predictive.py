"""Class metrics that start from the predicted class."""

from __future__ import annotations

from functools import partial

import numpy as np

from rfmetrics.engine import Call, score_frame, score_vectors
from rfmetrics.inputs.options import number
from rfmetrics.rbase.missing import NA, na_where, where
from rfmetrics.summaries.confusion import Margins
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import (
    ClassEstimator,
    EventLevel,
    IntoLabels,
    IntoNumbers,
    IntoTable,
    Name,
    Names,
    Table,
)
from rfmetrics.yardstick.estimators import one_vs_rest, share
from rfmetrics.yardstick.rates import hit_rate, rejection_rate


def confirmed_rate(call: Call, counts: Margins) -> Values:
    """TP / (TP + FP)."""
    return share(
        call, counts.tp, counts.fp, "no row is predicted as {classes}, so precision is undefined there."
    )


def _f_meas(call: Call, counts: Margins) -> Values:
    weight = number(call.options["beta"], "beta", 0) ** 2
    precise, recalled = confirmed_rate(call, counts), hit_rate(call, counts)
    neither = (precise == 0) & (recalled == 0)
    return where(neither, 0.0, (1 + weight) * precise * recalled / (weight * precise + recalled))


def _predictive_value(of_event: bool, call: Call, counts: Margins) -> Values:
    sensitive, specific = hit_rate(call, counts), rejection_rate(call, counts)
    if (prevalence := call.options["prevalence"]) is None:
        prevalence = share(call, counts.tp + counts.fn, counts.fp + counts.tn, None)
    else:
        prevalence = number(prevalence, "prevalence", 0, 1)
    if of_event:
        right, wrong = sensitive * prevalence, (1 - specific) * (1 - prevalence)
    else:
        right, wrong = specific * (1 - prevalence), (1 - sensitive) * prevalence
    value = right / (right + wrong)
    return value if call.estimator == "binary" else na_where(right + wrong <= 0, value)


def _detection_prevalence(call: Call, counts: Margins) -> Values:
    detected, passed = counts.tp + counts.fp, counts.fn + counts.tn
    value = share(call, detected, passed, None)
    return where(value != value, np.nan if call.estimator == "binary" else NA, value)


PRECISION = one_vs_rest("precision", confirmed_rate, out_of=("tp", "fp"))
F_MEAS = one_vs_rest("f_meas", _f_meas)
PPV = one_vs_rest("ppv", partial(_predictive_value, True), drop=False, out_of=("tp", "fp"))
NPV = one_vs_rest("npv", partial(_predictive_value, False), drop=False, out_of=("tn", "fn"))
DETECTION_PREVALENCE = one_vs_rest(
    "detection_prevalence", _detection_prevalence, drop=False, out_of=Margins._fields
)


@PRECISION.frame_form
def precision(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """Precision. Mirrors ``precision()``.

    TP / (TP + FP). NA, with a warning, for a class that is never predicted. A macro average leaves such
    classes out.

    >>> ys.precision(ys.two_class_example, "truth", "predicted")
         .metric .estimator  .estimate
    0  precision     binary   0.819495
    """
    return score_frame(PRECISION, **locals())


@PRECISION.vector_form
def precision_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.precision_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6666667
    """
    return score_vectors(PRECISION, **locals())


@F_MEAS.frame_form
def f_meas(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    beta: float = 1,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The F measure. Mirrors ``f_meas()``.

    (1 + beta²) P R / (beta² P + R) of precision P and recall R, and 0 if both are 0. NA, with a warning,
    for a class where either is undefined. A macro average leaves such classes out.

    >>> ys.f_meas(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0  f_meas     binary   0.848598
    """
    return score_frame(F_MEAS, **locals())


@F_MEAS.vector_form
def f_meas_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    beta: float = 1,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.f_meas_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6666667
    """
    return score_vectors(F_MEAS, **locals())


@PPV.frame_form
def ppv(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    prevalence: float | None = None,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The positive predictive value. Mirrors ``ppv()``.

    Se Pv / (Se Pv + (1 - Sp)(1 - Pv)), where the `prevalence` Pv defaults to the share of true events. NA,
    with a warning, where sensitivity Se or specificity Sp is undefined, and NaN if the event is never
    predicted. An undefined class makes a macro average NA.

    >>> ys.ppv(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0     ppv     binary   0.819495
    """
    return score_frame(PPV, **locals())


@PPV.vector_form
def ppv_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    prevalence: float | None = None,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.ppv_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6666667
    """
    return score_vectors(PPV, **locals())


@NPV.frame_form
def npv(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    prevalence: float | None = None,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The negative predictive value. Mirrors ``npv()``.

    Sp (1 - Pv) / (Sp (1 - Pv) + (1 - Se) Pv), where the `prevalence` Pv defaults to the share of true
    events. NA, with a warning, where sensitivity Se or specificity Sp is undefined, and NaN if the event is
    always predicted. An undefined class makes a macro average NA.

    >>> ys.npv(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0     npv     binary   0.860987
    """
    return score_frame(NPV, **locals())


@NPV.vector_form
def npv_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    prevalence: float | None = None,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.npv_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.5
    """
    return score_vectors(NPV, **locals())


@DETECTION_PREVALENCE.frame_form
def detection_prevalence(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The share of rows predicted as the event. Mirrors ``detection_prevalence()``.

    (TP + FP) / N. Undefined without rows. Its direction is R's; the value says nothing of being right.

    >>> ys.detection_prevalence(ys.two_class_example, "truth", "predicted")
                    .metric .estimator  .estimate
    0  detection_prevalence     binary      0.554
    """
    return score_frame(DETECTION_PREVALENCE, **locals())


@DETECTION_PREVALENCE.vector_form
def detection_prevalence_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.detection_prevalence_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6
    """
    return score_vectors(DETECTION_PREVALENCE, **locals())
