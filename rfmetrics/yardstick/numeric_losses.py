"""Regression metrics for outliers and for counts."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.inputs.kinds import NUMERIC
from rfmetrics.inputs.options import number
from rfmetrics.rbase.missing import na_where, where
from rfmetrics.summaries.losses import absolute_error, error
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import Extremes, SumLoss, Sums, TakeExtremes
from rfmetrics.typing import IntoFrame, IntoNumbers, Name, Names, Table
from rfmetrics.yardstick.errors import POSITIVE, mean_loss

_LEAST_MEAN = 1e-15
_OVERFLOWS_IN_R = 171  # the least count whose factorial is no double


def _huber(rows: Rows, delta: float) -> Array:
    size = absolute_error(rows)
    capped = np.minimum(size, delta)
    size -= capped * 0.5
    size *= capped
    return size


def _pseudo_huber(rows: Rows, delta: float) -> Array:
    return np.asarray(delta**2 * (np.sqrt(1 + np.square(error(rows) / delta)) - 1))


def _needs_with_delta(loss: Any, call: Call) -> list[Request]:
    return [SumLoss(loss, (number(call.options["delta"], "delta", 0),))]


def _poisson(rows: Rows) -> Array:
    from scipy.special import gammaln

    counts, means = np.trunc(rows.truth), np.maximum(rows.estimate, _LEAST_MEAN)
    return np.asarray(gammaln(counts + 1) + means - counts * np.log(means))


def _poisson_log_loss(call: Call, losses: Sums, truth: Extremes) -> Values:
    negative, infinite = truth.low <= -1, (truth.high == np.inf) | (truth.low == -np.inf)
    call.warn_if(negative | infinite, "`truth` has negative or infinite counts, so the loss is undefined.")
    value = na_where(infinite, where(negative, np.nan, losses.mean))
    call.differs_if((truth.high >= _OVERFLOWS_IN_R) & (value < np.inf), "poisson-large-counts")
    return value


HUBER_LOSS = Metric(
    "huber_loss", NUMERIC, "minimize", POSITIVE, partial(_needs_with_delta, _huber), mean_loss
)
HUBER_LOSS_PSEUDO = Metric(
    "huber_loss_pseudo", NUMERIC, "minimize", POSITIVE, partial(_needs_with_delta, _pseudo_huber), mean_loss
)
POISSON_LOG_LOSS = Metric(
    "poisson_log_loss", NUMERIC, "minimize", POSITIVE, (SumLoss(_poisson), TakeExtremes()), _poisson_log_loss
)


@HUBER_LOSS.frame_form
def huber_loss(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Huber's loss. Mirrors ``huber_loss()``.

    The mean of r² / 2 for errors r within `delta`, and of ``delta (|r| - delta / 2)`` beyond. NaN without rows.

    >>> ys.huber_loss(ys.solubility_test, "solubility", "prediction")
          .metric .estimator  .estimate
    0  huber_loss   standard   0.233835
    """
    return score_frame(HUBER_LOSS, **locals())


@HUBER_LOSS.vector_form
def huber_loss_vec(
    truth: IntoNumbers,
    estimate: IntoNumbers,
    *,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> ys.huber_loss_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.6
    """
    return score_vectors(HUBER_LOSS, **locals())


@HUBER_LOSS_PSEUDO.frame_form
def huber_loss_pseudo(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The pseudo-Huber loss. Mirrors ``huber_loss_pseudo()``.

    The mean of delta² (√(1 + (r / delta)²) - 1) over errors r. NaN without rows, or if `delta` is 0.

    >>> ys.huber_loss_pseudo(ys.solubility_test, "solubility", "prediction")
                 .metric .estimator  .estimate
    0  huber_loss_pseudo   standard   0.198861
    """
    return score_frame(HUBER_LOSS_PSEUDO, **locals())


@HUBER_LOSS_PSEUDO.vector_form
def huber_loss_pseudo_vec(
    truth: IntoNumbers,
    estimate: IntoNumbers,
    *,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> ys.huber_loss_pseudo_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.4957417
    """
    return score_vectors(HUBER_LOSS_PSEUDO, **locals())


@POISSON_LOG_LOSS.frame_form
def poisson_log_loss(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The Poisson log loss. Mirrors ``poisson_log_loss()``.

    The mean of log(y!) + mu - y log(mu), with the truth y cut to a whole number and the estimate mu raised
    to at least 1e-15. NaN, with a warning, if a count is negative.

    Parameters
    ----------
    truth : column
        The observed counts.
    estimate : column
        The predicted mean counts, not their logarithms.

    >>> ys.poisson_log_loss(pd.DataFrame({"count": [2, 7, 1], "mean": [2.1, 5.9, 1.5]}), "count", "mean")
                .metric .estimator  .estimate
    0  poisson_log_loss   standard   1.468101
    """
    return score_frame(POISSON_LOG_LOSS, **locals())


@POISSON_LOG_LOSS.vector_form
def poisson_log_loss_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.poisson_log_loss_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    1.665562
    """
    return score_vectors(POISSON_LOG_LOSS, **locals())
