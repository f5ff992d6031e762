"""Class metrics that start from the true class."""

from __future__ import annotations

from rfmetrics.engine import Call, score_frame, score_vectors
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

_NO_EVENTS = "no row is truly {classes}, so sensitivity is undefined there."
_ONLY_EVENTS = "no row is truly other than {classes}, so specificity is undefined there."


def hit_rate(call: Call, counts: Margins, why: str | None = _NO_EVENTS) -> Values:
    """TP / (TP + FN)."""
    return share(call, counts.tp, counts.fn, why)


def rejection_rate(call: Call, counts: Margins, why: str | None = _ONLY_EVENTS) -> Values:
    """TN / (TN + FP)."""
    return share(call, counts.tn, counts.fp, why)


def _miss_rate(call: Call, counts: Margins) -> Values:
    return share(call, counts.fn, counts.tp, _NO_EVENTS)


def _fall_out(call: Call, counts: Margins) -> Values:
    return share(call, counts.fp, counts.tn, _ONLY_EVENTS)


SENS = one_vs_rest("sens", hit_rate, out_of=("tp", "fn"))
SENSITIVITY = one_vs_rest("sensitivity", hit_rate, out_of=("tp", "fn"))
RECALL = one_vs_rest("recall", hit_rate, out_of=("tp", "fn"))
SPEC = one_vs_rest("spec", rejection_rate, out_of=("tn", "fp"))
SPECIFICITY = one_vs_rest("specificity", rejection_rate, out_of=("tn", "fp"))
MISS_RATE = one_vs_rest("miss_rate", _miss_rate, "minimize", out_of=("tp", "fn"))
FALL_OUT = one_vs_rest("fall_out", _fall_out, "minimize", out_of=("tn", "fp"))


@SENS.frame_form
def sens(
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
    """Sensitivity. Mirrors ``sens()``.

    TP / (TP + FN). NA, with a warning, for a class with no true event. A macro average leaves such classes
    out.

    >>> ys.sens(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0    sens     binary   0.879845
    """
    return score_frame(SENS, **locals())


@SENS.vector_form
def sens_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.sens_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6666667
    """
    return score_vectors(SENS, **locals())


@SENSITIVITY.frame_form
def sensitivity(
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
    """Sensitivity. Mirrors ``sensitivity()``.

    TP / (TP + FN). NA, with a warning, for a class with no true event. A macro average leaves such classes
    out.

    >>> ys.sensitivity(ys.two_class_example, "truth", "predicted")
           .metric .estimator  .estimate
    0  sensitivity     binary   0.879845
    """
    return score_frame(SENSITIVITY, **locals())


@SENSITIVITY.vector_form
def sensitivity_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.sensitivity_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6666667
    """
    return score_vectors(SENSITIVITY, **locals())


@RECALL.frame_form
def recall(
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
    """Recall. Mirrors ``recall()``.

    TP / (TP + FN). NA, with a warning, for a class with no true event. A macro average leaves such classes
    out.

    >>> ys.recall(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0  recall     binary   0.879845
    """
    return score_frame(RECALL, **locals())


@RECALL.vector_form
def recall_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.recall_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.6666667
    """
    return score_vectors(RECALL, **locals())


@SPEC.frame_form
def spec(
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
    """Specificity. Mirrors ``spec()``.

    TN / (TN + FP). NA, with a warning, for a class with no true non-event. A macro average leaves such
    classes out.

    >>> ys.spec(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0    spec     binary   0.793388
    """
    return score_frame(SPEC, **locals())


@SPEC.vector_form
def spec_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.spec_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.5
    """
    return score_vectors(SPEC, **locals())


@SPECIFICITY.frame_form
def specificity(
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
    """Specificity. Mirrors ``specificity()``.

    TN / (TN + FP). NA, with a warning, for a class with no true non-event. A macro average leaves such
    classes out.

    >>> ys.specificity(ys.two_class_example, "truth", "predicted")
           .metric .estimator  .estimate
    0  specificity     binary   0.793388
    """
    return score_frame(SPECIFICITY, **locals())


@SPECIFICITY.vector_form
def specificity_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.specificity_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.5
    """
    return score_vectors(SPECIFICITY, **locals())


@MISS_RATE.frame_form
def miss_rate(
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
    """The false negative rate. Mirrors ``miss_rate()``.

    FN / (TP + FN). NA, with a warning, for a class with no true event. A macro average leaves such classes
    out.

    >>> ys.miss_rate(ys.two_class_example, "truth", "predicted")
         .metric .estimator  .estimate
    0  miss_rate     binary   0.120155
    """
    return score_frame(MISS_RATE, **locals())


@MISS_RATE.vector_form
def miss_rate_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.miss_rate_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.3333333
    """
    return score_vectors(MISS_RATE, **locals())


@FALL_OUT.frame_form
def fall_out(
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
    """The false positive rate. Mirrors ``fall_out()``.

    FP / (TN + FP). NA, with a warning, for a class with no true non-event. A macro average leaves such
    classes out.

    >>> ys.fall_out(ys.two_class_example, "truth", "predicted")
        .metric .estimator  .estimate
    0  fall_out     binary   0.206612
    """
    return score_frame(FALL_OUT, **locals())


@FALL_OUT.vector_form
def fall_out_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.fall_out_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1], event_level=1)
    0.5
    """
    return score_vectors(FALL_OUT, **locals())
