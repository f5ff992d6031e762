"""Probability metrics that average a loss."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.engine.classes import Estimators
from rfmetrics.inputs.costs import cost_matrix
from rfmetrics.inputs.kinds import ORDERED_PROB, PROB
from rfmetrics.inputs.options import flag
from rfmetrics.rbase.missing import anywhere
from rfmetrics.summaries.losses import probabilities, probability_errors, true_class_probability
from rfmetrics.summaries.requests import Mergeable, Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import Extremes, SumLoss, Sums, extremes_of
from rfmetrics.typing import (
    ColumnRange,
    EventLevel,
    IntoFrame,
    IntoLabels,
    IntoNumbers,
    IntoScores,
    Name,
    Names,
    Table,
)
from rfmetrics.yardstick.errors import mean_loss
from rfmetrics.yardstick.estimators import settle_ordered

_EPSILON = np.finfo(np.float64).eps
_NO_ESTIMATOR = Estimators(event_matters=False)
_FEW_ROWS = 64


@dataclass(frozen=True)
class _FindUnequalWeights(Mergeable):
    """The range of the complete rows' weights. If `any_group` will do, a few rows usually show that they vary."""

    any_group: bool

    only_warns = True

    def of(self, rows: Rows) -> Extremes:
        if len(rows) > 16 * _FEW_ROWS and (self.any_group or rows.groups is None):
            few = self.of(rows.take(slice(_FEW_ROWS)))
            if anywhere(few.low < few.high):
                return few
        rows = rows.complete()
        assert rows.weights is not None
        return extremes_of(rows, rows.weights)


def _with_weight_range(call: Call, loss: SumLoss) -> list[Request]:
    return [loss, _FindUnequalWeights(call.options["na_rm"] is True)] if call.weighted else [loss]


def _weighted_mean(call: Call, losses: Sums, weights: Extremes | None = None) -> Values:
    if weights is not None:
        imperfect = anywhere(losses.total > 0) | (weights.low == 0)  # R's softmax makes a weight of 0 count
        call.differs_if((weights.low < weights.high) & imperfect, "softmax-weights")
    return losses.mean


def _half_squared_distance(rows: Rows) -> Array:
    errors = probability_errors(rows, 0)
    return np.asarray(np.einsum("ij,ij->j", errors, errors) / 2)


def _brier_needs(call: Call) -> list[Request]:
    if call.single:
        return _with_weight_range(call, SumLoss(probability_errors, (call.event,), squared=True))
    return _with_weight_range(call, SumLoss(_half_squared_distance))


def _clipped_log(rows: Rows, event: int) -> Array:
    chosen = true_class_probability(rows, event)
    chosen.clip(_EPSILON, 1 - _EPSILON, out=chosen)
    return np.asarray(np.log(chosen, out=chosen))


def _log_loss_needs(call: Call) -> list[Request]:
    return [SumLoss(_clipped_log, (call.event,), reads_all=call.single)]


def _log_loss(call: Call, logs: Sums) -> Values:
    return 0 - (logs.total if flag(call.options["sum"], "sum") else logs.mean)


def _expected_cost(rows: Rows, event: int, costs: bytes) -> Array:
    matrix = np.frombuffer(costs).reshape(rows.classes, rows.classes)
    return np.asarray(np.einsum("ij,ij->i", probabilities(rows, event), matrix.take(rows.truth, axis=0)))


def _cost_needs(call: Call) -> list[Request]:
    costs = cost_matrix(call.options["costs"], call.levels)
    return [SumLoss(_expected_cost, (call.event, costs.tobytes()))]  # as bytes, a request can be hashed


def _ranked_loss(rows: Rows) -> Array:
    errors = probability_errors(rows, 0)
    for previous, current in pairwise(errors):  # np.cumsum is slow along this axis
        current += previous
    return np.asarray(np.einsum("ij,ij->j", errors, errors) / (rows.classes - 1))


BRIER_CLASS = Metric("brier_class", PROB, "minimize", (0, 1), _brier_needs, _weighted_mean, _NO_ESTIMATOR)
MN_LOG_LOSS = Metric("mn_log_loss", PROB, "minimize", (0, np.inf), _log_loss_needs, _log_loss, _NO_ESTIMATOR)
CLASSIFICATION_COST = Metric(
    "classification_cost", PROB, "minimize", (0, np.inf), _cost_needs, mean_loss, _NO_ESTIMATOR
)
RANKED_PROB_SCORE = Metric(
    "ranked_prob_score",
    ORDERED_PROB,
    "minimize",
    (0, 1),
    partial(_with_weight_range, loss=SumLoss(_ranked_loss)),
    _weighted_mean,
    settle_ordered,
)


@BRIER_CLASS.frame_form
def brier_class(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The Brier score. Mirrors ``brier_class()``.

    The mean of Σ (outcome - probability)² / 2, summed over classes. For two classes that is the mean
    squared error of the event's probability. NaN without rows.

    >>> ys.brier_class(ys.two_class_example, "truth", "Class1")
           .metric .estimator  .estimate
    0  brier_class     binary   0.105619
    """
    return score_frame(BRIER_CLASS, **locals())


@BRIER_CLASS.vector_form
def brier_class_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.brier_class_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.135
    """
    return score_vectors(BRIER_CLASS, **locals())


@MN_LOG_LOSS.frame_form
def mn_log_loss(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    sum: bool = False,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """Log loss. Mirrors ``mn_log_loss()``.

    The mean of -log(probability of the true class), with probabilities kept 2.2e-16 away from 0 and 1.
    The mean is NaN without rows.

    Parameters
    ----------
    sum : bool
        Whether to add up the rows' losses instead of averaging them.

    >>> ys.mn_log_loss(ys.two_class_example, "truth", "Class1")
           .metric .estimator  .estimate
    0  mn_log_loss     binary    0.32831
    """
    return score_frame(MN_LOG_LOSS, **locals())


@MN_LOG_LOSS.vector_form
def mn_log_loss_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    sum: bool = False,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.mn_log_loss_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.4094593
    """
    return score_vectors(MN_LOG_LOSS, **locals())


@CLASSIFICATION_COST.frame_form
def classification_cost(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    costs: IntoFrame | Mapping[str, IntoLabels] | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The expected cost of a prediction. Mirrors ``classification_cost()``.

    The mean of Σ probability x cost, summed over classes. NaN without rows.

    Parameters
    ----------
    costs : DataFrame
        The columns "truth", "estimate" and "cost", with a row for each pair of classes that costs something.
        By default every mistake costs 1.

    >>> ys.classification_cost(ys.two_class_example, "truth", "Class1")
                   .metric .estimator  .estimate
    0  classification_cost     binary   0.182678
    """
    return score_frame(CLASSIFICATION_COST, **locals())


@CLASSIFICATION_COST.vector_form
def classification_cost_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    costs: IntoFrame | Mapping[str, IntoLabels] | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> ys.classification_cost_vec([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1], event_level=1)
    0.3
    """
    return score_vectors(CLASSIFICATION_COST, **locals())


@RANKED_PROB_SCORE.frame_form
def ranked_prob_score(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The ranked probability score. Mirrors ``ranked_prob_score()``.

    The mean of Σ (cumulative probability - cumulative outcome)² / (K - 1) over K ordered classes, each with
    its own column. NaN without rows.

    >>> ys.ranked_prob_score(ys.hpc_cv.assign(obs=rf.factor(ys.hpc_cv.obs, ordered=True)), "obs", slice("VF", "L"))
                 .metric  .estimator  .estimate
    0  ranked_prob_score  multiclass   0.085668
    """
    return score_frame(RANKED_PROB_SCORE, **locals())


@RANKED_PROB_SCORE.vector_form
def ranked_prob_score_vec(
    truth: IntoLabels, estimate: IntoScores, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.ranked_prob_score_vec([1, 2, 3], [[0.6, 0.3, 0.1], [0.5, 0.2, 0.3], [0.1, 0.4, 0.5]])
    0.1283333
    """
    return score_vectors(RANKED_PROB_SCORE, **locals())
