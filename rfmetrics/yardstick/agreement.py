"""Class metrics of the whole confusion table."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.engine.classes import Estimators
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.missing import NA, where
from rfmetrics.summaries.confusion import CONFUSION, Confusion
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import SumLoss, Sums
from rfmetrics.typing import IntoLabels, IntoNumbers, IntoTable, Name, Names, Table
from rfmetrics.yardstick.estimators import check_order_known

_WHOLE_TABLE = Estimators(event_matters=False)
_POWERS = {"none": 0, "linear": 1, "quadratic": 2}


def _accuracy(call: Call, confusion: Confusion) -> Values:
    hits, total = confusion.hits_and_total()
    return hits / total


def _total(call: Call, confusion: Confusion) -> Values:
    return confusion.hits_and_total()[1]


def _level_distance(rows: Rows, power: int) -> Array:
    return np.asarray(np.abs(np.subtract(rows.truth, rows.estimate, dtype=np.float64)) ** power)


def _kap_needs(call: Call) -> list[Request]:
    power = _POWERS[choice(call.options["weighting"], "weighting", _POWERS)]
    if power == 0 or call.classes <= 2:
        return [CONFUSION]
    check_order_known(call.levels, "a weighted kap()")
    return [CONFUSION, SumLoss(_level_distance, (power,))]


def _kap(call: Call, confusion: Confusion, distances: Sums | None = None) -> Values:
    if call.estimator == "binary" and call.classes == 2:
        tp, fp, fn, tn = confusion.of_class(0)
        return 2 * (tp * tn - fp * fn) / ((tp + fn) * (fn + tn) + (tp + fp) * (fp + tn))
    tp, fp, fn, tn = confusion.margins()
    observed = tp + fn
    if distances is None:
        disagreement, by_chance = np.add.reduce(fn, axis=-1), np.vecdot(observed, fn + tn)
    else:
        codes = np.arange(float(tp.shape[-1]))
        penalties = abs(codes - codes[:, None]) ** _POWERS[call.options["weighting"]]
        disagreement, by_chance = distances.total, np.vecdot(observed @ penalties, tp + fp)
    return 1 - disagreement * np.add.reduce(observed, axis=-1) / by_chance


def _mcc(call: Call, confusion: Confusion) -> Values:
    binary = call.classes == 2
    tp, fp, fn, tn = confusion.of_class(0) if binary else confusion.margins()
    parts = [tp * tn - fp * fn, (tp + fn) * (fp + tn), (tp + fp) * (fn + tn)]
    covariance, observed, predicted = parts if binary else np.add.reduce(parts, axis=-1)
    constant = (observed == 0) | (predicted == 0)
    return where(constant, NA if binary else np.nan, covariance / observed * np.sqrt(observed / predicted))


ACCURACY = Metric(
    "accuracy",
    CLASS,
    "maximize",
    (0, 1),
    (CONFUSION,),
    _accuracy,
    _WHOLE_TABLE,
    transposable=True,
    trials=_total,
)
KAP = Metric("kap", CLASS, "maximize", (-1, 1), _kap_needs, _kap, _WHOLE_TABLE, transposable=True)
MCC = Metric("mcc", CLASS, "maximize", (-1, 1), (CONFUSION,), _mcc, _WHOLE_TABLE, transposable=True)


@ACCURACY.frame_form
def accuracy(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Accuracy. Mirrors ``accuracy()``.

    The share of rows predicted correctly. NaN without rows.

    >>> ys.accuracy(ys.two_class_example, "truth", "predicted")
        .metric .estimator  .estimate
    0  accuracy     binary      0.838
    """
    return score_frame(ACCURACY, **locals())


@ACCURACY.vector_form
def accuracy_vec(
    truth: IntoLabels, estimate: IntoLabels, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.accuracy_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.6
    """
    return score_vectors(ACCURACY, **locals())


@KAP.frame_form
def kap(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    weighting: Literal["none", "linear", "quadratic"] = "none",
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Cohen's kappa. Mirrors ``kap()``.

    1 - disagreement / the disagreement expected by chance. NaN if no disagreement is expected.

    Parameters
    ----------
    weighting : {"none", "linear", "quadratic"}
        What a mistake counts for: 1, the distance between the two levels, or its square. The last two need
        classes in a known order: a factor, or numbers.

    >>> ys.kap(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0     kap     binary   0.674876
    """
    return score_frame(KAP, **locals())


@KAP.vector_form
def kap_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    weighting: Literal["none", "linear", "quadratic"] = "none",
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> ys.kap_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.1666667
    """
    return score_vectors(KAP, **locals())


@MCC.frame_form
def mcc(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Matthews' correlation coefficient. Mirrors ``mcc()``.

    (TP TN - FP FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN)), with each part summed over classes if there
    are more than two. If truth or estimate is constant: NA for two classes, NaN for more.

    >>> ys.mcc(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0     mcc     binary   0.676848
    """
    return score_frame(MCC, **locals())


@MCC.vector_form
def mcc_vec(
    truth: IntoLabels, estimate: IntoLabels, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.mcc_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.1666667
    """
    return score_vectors(MCC, **locals())
