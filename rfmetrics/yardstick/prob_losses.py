"""Probability metrics that average a loss."""

from itertools import pairwise
from typing import Any

import numpy as np

from rfmetrics.engine.evaluate import score_frame, score_vectors
from rfmetrics.engine.metric import ORDERED_PROB, PROB, Call, Metric
from rfmetrics.inputs.costs import cost_matrix
from rfmetrics.inputs.names import check_column_per_class
from rfmetrics.inputs.options import flag
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.losses import (
    probabilities,
    probability_errors,
    true_class_probability,
)
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import SumLoss, Sums
from rfmetrics.yardstick.estimators import Estimators, check_order_known

_EPSILON = np.finfo(np.float64).eps
_NO_ESTIMATOR = Estimators(event_matters=False)


def _mean(call: Call, sums: Sums) -> Values:
    return sums.mean


def _half_squared_distance(rows: Rows) -> Array:
    errors = probability_errors(rows, 0)
    return np.asarray(np.einsum("ij,ij->j", errors, errors) / 2)


def _brier_needs(call: Call) -> list[Request]:
    single = call.data.rows.estimate.ndim == 1
    return [
        SumLoss(probability_errors, (call.event,), squared=True)
        if single
        else SumLoss(_half_squared_distance)
    ]


def _clipped_log(rows: Rows, event: int) -> Array:
    chosen = true_class_probability(rows, event)
    chosen.clip(_EPSILON, 1 - _EPSILON, out=chosen)
    return np.asarray(np.log(chosen, out=chosen))


def _log_loss_needs(call: Call) -> list[Request]:
    return [SumLoss(_clipped_log, (call.event,), reads_all=call.data.rows.estimate.ndim == 1)]


def _log_loss(call: Call, logs: Sums) -> Values:
    return 0 - (logs.total if flag(call.options["sum"], "sum") else logs.mean)


def _expected_cost(rows: Rows, event: int, costs: bytes) -> Array:
    matrix = np.frombuffer(costs).reshape(rows.classes, rows.classes)
    return np.asarray(np.einsum("ij,ij->i", probabilities(rows, event), matrix.take(rows.truth, axis=0)))


def _cost_needs(call: Call) -> list[Request]:
    costs = cost_matrix(call.options["costs"], call.data.levels)
    return [SumLoss(_expected_cost, (call.event, costs.tobytes()))]  # as bytes, a request can be hashed


def _ranked_loss(rows: Rows) -> Array:
    errors = probability_errors(rows, 0)
    for previous, current in pairwise(errors):  # np.cumsum is slow along this axis
        current += previous
    return np.asarray(np.einsum("ij,ij->j", errors, errors) / (rows.classes - 1))


def _settle_ordered(call: Call) -> None:
    levels = call.data.levels
    if levels.declared and not levels.ordered:
        raise InputError(
            "`truth` is a factor without an order. Give it one with rf.factor(truth, ordered=True)."
        )
    check_order_known(call, f"{call.metric.name}()")
    check_column_per_class(call.data)
    call.estimator = "multiclass"


BRIER_CLASS = Metric("brier_class", PROB, "minimize", (0, 1), _brier_needs, _mean, _NO_ESTIMATOR)
MN_LOG_LOSS = Metric("mn_log_loss", PROB, "minimize", (0, np.inf), _log_loss_needs, _log_loss, _NO_ESTIMATOR)
CLASSIFICATION_COST = Metric(
    "classification_cost", PROB, "minimize", (0, np.inf), _cost_needs, _mean, _NO_ESTIMATOR
)
RANKED_PROB_SCORE = Metric(
    "ranked_prob_score", ORDERED_PROB, "minimize", (0, 1), (SumLoss(_ranked_loss),), _mean, _settle_ordered
)


@BRIER_CLASS.public
def brier_class(
    data: Any,
    truth: Any,
    *columns: Any,
    na_rm: bool = True,
    case_weights: Any = None,
    event_level: Any = None,
    by: Any = None,
) -> Any:
    """The Brier score. Mirrors ``brier_class()``.

    The mean of Σ (outcome - probability)² / 2, summed over classes. For two classes that is the mean
    squared error of the event's probability. NaN without rows.

    >>> ys.brier_class(ys.two_class_example, "truth", "Class1")
           .metric .estimator  .estimate
    0  brier_class     binary   0.105619
    """
    return score_frame(
        BRIER_CLASS, data, truth, columns, case_weights, by, na_rm=na_rm, event_level=event_level
    )


@BRIER_CLASS.vector_form
def brier_class_vec(
    truth: Any, estimate: Any, *, na_rm: bool = True, case_weights: Any = None, event_level: Any = None
) -> float:
    """The vector form. Mirrors ``brier_class_vec()``.

    `brier_class` gives the formula, and says when it is undefined.

    >>> ys.brier_class_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.135
    """
    return score_vectors(BRIER_CLASS, truth, estimate, case_weights, na_rm=na_rm, event_level=event_level)


@MN_LOG_LOSS.public
def mn_log_loss(
    data: Any,
    truth: Any,
    *columns: Any,
    sum: bool = False,
    na_rm: bool = True,
    case_weights: Any = None,
    event_level: Any = None,
    by: Any = None,
) -> Any:
    """Log loss. Mirrors ``mn_log_loss()``.

    The mean, or the `sum`, of -log(probability of the true class), with probabilities kept 2.2e-16 away
    from 0 and 1. The mean is NaN without rows.

    >>> ys.mn_log_loss(ys.two_class_example, "truth", "Class1")
           .metric .estimator  .estimate
    0  mn_log_loss     binary    0.32831
    """
    return score_frame(
        MN_LOG_LOSS, data, truth, columns, case_weights, by, sum=sum, na_rm=na_rm, event_level=event_level
    )


@MN_LOG_LOSS.vector_form
def mn_log_loss_vec(
    truth: Any,
    estimate: Any,
    *,
    sum: bool = False,
    na_rm: bool = True,
    case_weights: Any = None,
    event_level: Any = None,
) -> float:
    """The vector form. Mirrors ``mn_log_loss_vec()``.

    `mn_log_loss` gives the formula, and says when it is undefined.

    >>> ys.mn_log_loss_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.4094593
    """
    return score_vectors(
        MN_LOG_LOSS, truth, estimate, case_weights, sum=sum, na_rm=na_rm, event_level=event_level
    )


@CLASSIFICATION_COST.public
def classification_cost(
    data: Any,
    truth: Any,
    *columns: Any,
    costs: Any = None,
    na_rm: bool = True,
    case_weights: Any = None,
    event_level: Any = None,
    by: Any = None,
) -> Any:
    """The expected cost of a prediction. Mirrors ``classification_cost()``.

    The mean of Σ probability x cost, summed over classes. `costs` is a frame with the columns truth,
    estimate and cost, in which unlisted pairs cost 0; by default every mistake costs 1. NaN without rows.

    >>> ys.classification_cost(ys.two_class_example, "truth", "Class1")
                   .metric .estimator  .estimate
    0  classification_cost     binary   0.182678
    """
    return score_frame(
        CLASSIFICATION_COST,
        data,
        truth,
        columns,
        case_weights,
        by,
        costs=costs,
        na_rm=na_rm,
        event_level=event_level,
    )


@CLASSIFICATION_COST.vector_form
def classification_cost_vec(
    truth: Any,
    estimate: Any,
    *,
    costs: Any = None,
    na_rm: bool = True,
    case_weights: Any = None,
    event_level: Any = None,
) -> float:
    """The vector form. Mirrors ``classification_cost_vec()``.

    `classification_cost` gives the formula, and says when it is undefined.

    >>> ys.classification_cost_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.3
    """
    return score_vectors(
        CLASSIFICATION_COST, truth, estimate, case_weights, costs=costs, na_rm=na_rm, event_level=event_level
    )


@RANKED_PROB_SCORE.public
def ranked_prob_score(
    data: Any, truth: Any, *columns: Any, na_rm: bool = True, case_weights: Any = None, by: Any = None
) -> Any:
    """The ranked probability score. Mirrors ``ranked_prob_score()``.

    The mean of Σ (cumulative probability - cumulative outcome)² / (K - 1) over K ordered classes, each with
    its own column. NaN without rows.

    >>> ys.ranked_prob_score(ys.hpc_cv.assign(obs=rf.factor(ys.hpc_cv.obs, ordered=True)), "obs", slice("VF", "L"))
                 .metric  .estimator  .estimate
    0  ranked_prob_score  multiclass   0.085668
    """
    return score_frame(RANKED_PROB_SCORE, data, truth, columns, case_weights, by, na_rm=na_rm)


@RANKED_PROB_SCORE.vector_form
def ranked_prob_score_vec(
    truth: Any, estimate: Any, *, na_rm: bool = True, case_weights: Any = None
) -> float:
    """The vector form. Mirrors ``ranked_prob_score_vec()``.

    `ranked_prob_score` gives the formula, and says when it is undefined.

    >>> ys.ranked_prob_score_vec([1, 2, 3], [[0.6, 0.3, 0.1], [0.5, 0.2, 0.3], [0.1, 0.4, 0.5]])
    0.1283333
    """
    return score_vectors(RANKED_PROB_SCORE, truth, estimate, case_weights, na_rm=na_rm)
