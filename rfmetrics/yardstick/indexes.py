"""Class metrics that combine two rates, and treat two classes alike."""

from __future__ import annotations

import numpy as np

from rfmetrics.engine import Call, score_frame, score_vectors
from rfmetrics.rbase.missing import na_where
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
from rfmetrics.yardstick.predictive import confirmed_rate
from rfmetrics.yardstick.rates import hit_rate, rejection_rate

_SEDI_MARGIN = 1e-9


def _bal_accuracy(call: Call, counts: Margins) -> Values:
    return (hit_rate(call, counts) + rejection_rate(call, counts)) / 2


def _j_index(call: Call, counts: Margins) -> Values:
    return hit_rate(call, counts) + rejection_rate(call, counts) - 1


def _markedness(call: Call, counts: Margins) -> Values:
    why = "no row is predicted as other than {classes}, so inverse precision is undefined there."
    return confirmed_rate(call, counts) + share(call, counts.tn, counts.fn, why) - 1


def _roc_dist(call: Call, counts: Margins) -> Values:
    return np.sqrt((1 - hit_rate(call, counts)) ** 2 + (1 - rejection_rate(call, counts)) ** 2)


def _sedi(call: Call, counts: Margins) -> Values:
    quiet = () if call.estimator == "binary" else (None,)  # R warns for two classes only
    rates = np.array([hit_rate(call, counts, *quiet), 1 - rejection_rate(call, counts, *quiet)])
    rates = np.minimum(np.maximum(rates, _SEDI_MARGIN), 1 - _SEDI_MARGIN)
    (hit, alarm), (miss, calm) = np.log(rates), np.log(1 - rates)
    value = (alarm - hit - calm + miss) / (alarm + hit + calm + miss)
    return value if call.estimator == "micro" else na_where(value != value, value)


BAL_ACCURACY = one_vs_rest("bal_accuracy", _bal_accuracy, drop=False, symmetric=True)
J_INDEX = one_vs_rest("j_index", _j_index, range=(-1, 1), symmetric=True)
MARKEDNESS = one_vs_rest("markedness", _markedness, range=(-1, 1), symmetric=True)
ROC_DIST = one_vs_rest("roc_dist", _roc_dist, "minimize", (0, 2**0.5), symmetric=True)
SEDI = one_vs_rest("sedi", _sedi, range=(-1, 1), symmetric=True)


@BAL_ACCURACY.frame_form
def bal_accuracy(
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
    """Balanced accuracy. Mirrors ``bal_accuracy()``.

    (sensitivity + specificity) / 2, class by class: with more than two classes this is not the mean recall.
    NA, with a warning, if either rate is undefined for any class.

    >>> ys.bal_accuracy(ys.two_class_example, "truth", "predicted")
            .metric .estimator  .estimate
    0  bal_accuracy     binary   0.836617
    """
    return score_frame(BAL_ACCURACY, **locals())


@BAL_ACCURACY.vector_form
def bal_accuracy_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.bal_accuracy_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.5833333
    """
    return score_vectors(BAL_ACCURACY, **locals())


@J_INDEX.frame_form
def j_index(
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
    """Youden's J. Mirrors ``j_index()``.

    Sensitivity + specificity - 1. NA, with a warning, for a class where either is undefined. A macro
    average leaves such classes out.

    >>> ys.j_index(ys.two_class_example, "truth", "predicted")
       .metric .estimator  .estimate
    0  j_index     binary   0.673233
    """
    return score_frame(J_INDEX, **locals())


@J_INDEX.vector_form
def j_index_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.j_index_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.1666667
    """
    return score_vectors(J_INDEX, **locals())


@MARKEDNESS.frame_form
def markedness(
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
    """Markedness. Mirrors ``markedness()``.

    TP / (TP + FP) + TN / (TN + FN) - 1. NA, with a warning, for a class that is never or always predicted.
    A macro average leaves such classes out.

    >>> ys.markedness(ys.two_class_example, "truth", "predicted")
          .metric .estimator  .estimate
    0  markedness     binary   0.680481
    """
    return score_frame(MARKEDNESS, **locals())


@MARKEDNESS.vector_form
def markedness_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.markedness_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.1666667
    """
    return score_vectors(MARKEDNESS, **locals())


@ROC_DIST.frame_form
def roc_dist(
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
    """The distance to the perfect corner of ROC space. Mirrors ``roc_dist()``.

    √((1 - sensitivity)² + (1 - specificity)²). NA, with a warning, for a class where either is undefined. A
    macro average leaves such classes out.

    >>> ys.roc_dist(ys.two_class_example, "truth", "predicted")
        .metric .estimator  .estimate
    0  roc_dist     binary    0.23901
    """
    return score_frame(ROC_DIST, **locals())


@ROC_DIST.vector_form
def roc_dist_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.roc_dist_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.6009252
    """
    return score_vectors(ROC_DIST, **locals())


@SEDI.frame_form
def sedi(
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
    """The symmetric extremal dependence index. Mirrors ``sedi()``.

    (ln F - ln H - ln(1 - F) + ln(1 - H)) / (ln F + ln H + ln(1 - F) + ln(1 - H)), with the hit rate H and
    the false alarm rate F kept 1e-9 away from 0 and 1. NA for a class where either is undefined. A macro
    average leaves such classes out.

    >>> ys.sedi(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0    sedi     binary   0.822727
    """
    return score_frame(SEDI, **locals())


@SEDI.vector_form
def sedi_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.sedi_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.2398125
    """
    return score_vectors(SEDI, **locals())
