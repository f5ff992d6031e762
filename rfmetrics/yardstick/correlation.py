"""Regression metrics of association."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.engine.call import beyond_rounding
from rfmetrics.inputs.kinds import NUMERIC
from rfmetrics.inputs.options import flag
from rfmetrics.rbase.missing import anywhere, na_where, where
from rfmetrics.summaries.losses import SQUARED_ERROR, error
from rfmetrics.summaries.moments import MOMENTS, TRUTH_MOMENTS, Moments
from rfmetrics.summaries.ordered import Concentration, Concentrations
from rfmetrics.summaries.requests import Mergeable
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import Extremes, SumLoss, Sums, TakeExtremes
from rfmetrics.typing import IntoFrame, IntoNumbers, Name, Names, Table

_EPSILON = np.finfo(np.float64).eps


def check_moments(call: Call, moments: Moments, excused: Values) -> Values:
    """Refuse infinite values and a total weight of zero, unless the result is NA anyway. Returns `excused`."""
    infinite = (moments.truth.squares != moments.truth.squares) | (moments.products != moments.products)
    call.refuse_if(infinite & ~excused, "`truth` or `estimate` has infinite values. Drop those rows.")
    call.refuse_if((moments.weight == 0) & ~excused, "all `case_weights` are zero. Give some row a weight.")
    return excused


@dataclass(frozen=True)
class _FindConstant(Mergeable):
    """`[weighted or not, side, group]`: enough of the truth's and the estimate's extremes to tell a constant."""

    def of(self, rows: Rows) -> Extremes:
        moments = MOMENTS.of(rows)
        if not anywhere(~((moments.truth.squares > 0) & (moments.estimate.squares > 0))):
            return _VARYING
        ends = [
            [TakeExtremes(side, weighted).of(rows) for side in (False, True)] for weighted in (False, True)
        ]
        return Extremes(*np.moveaxis(np.array(ends), 2, 0))


_VARYING = Extremes(np.float64(-np.inf), np.float64(np.inf))


def _correlation(call: Call, moments: Moments, ends: Extremes) -> Values:
    correlation = moments.products / np.sqrt(moments.truth.squares) / np.sqrt(moments.estimate.squares)
    if not anywhere(correlation != correlation):
        return where(abs(correlation) > 1, np.sign(correlation), correlation)  # by rounding alone
    flat = np.broadcast_to(ends.low >= ends.high, (2, 2, *np.shape(correlation)))
    constant = flat[0].any(axis=0) | ((moments.weight > 0) & flat[1].any(axis=0))
    call.warn_if(
        constant, "`truth` or `estimate` is constant or has under two rows, so they have no correlation."
    )
    return na_where(check_moments(call, moments, excused=constant), correlation)


def _rsq(call: Call, moments: Moments, ends: Extremes) -> Values:
    return _correlation(call, moments, ends) ** 2


def _rsq_trad(call: Call, squares: Sums, moments: Moments) -> Values:
    return 1 - squares.total / moments.truth.squares


def _ccc(call: Call, moments: Moments) -> Values:
    bias, weight = flag(call.options["bias"], "bias"), moments.weight
    value = _concordance(moments, weight if bias else moments.degrees_of_freedom)
    value = na_where(check_moments(call, moments, moments.count < 2), value)
    if bias and call.weighted:  # R corrects the unbiased moments as if the weights counted rows
        in_r = _concordance(moments, moments.degrees_of_freedom * weight / (weight - 1))
        call.differs_if(beyond_rounding(value, in_r), "ccc-weighted-bias")
    return value


def _concordance(moments: Moments, divisor: Values) -> Values:
    truth, estimate = moments.truth, moments.estimate
    distance = (truth.squares + estimate.squares) / divisor + truth.gap(estimate) ** 2
    return 2 * moments.products / divisor / distance


def _signed_errors(rows: Rows) -> Array:
    """The size of the errors below zero and of the others, then a mark for each side."""
    errors = error(rows)
    return np.array([-np.minimum(errors, 0), np.maximum(errors, 0), errors < 0, errors >= 0])


def _iic(call: Call, moments: Moments, ends: Extremes, sides: Sums) -> Values:
    under, over, n_under, n_over = sides.total.T
    means = under / n_under, over / n_over
    correlation = _correlation(call, moments, ends)
    return where(
        correlation != correlation, correlation, correlation * np.minimum(*means) / np.maximum(*means)
    )


def _gini_coef(call: Call, moments: Moments, ends: Extremes, ranked: Concentrations) -> Values:
    truth, few = moments.truth, moments.count < 2
    unbounded = (ends.low == -np.inf) & (ends.high == np.inf)
    call.refuse_if(unbounded, "`truth` holds both Inf and -Inf, so it has no sum. Drop those rows.")
    mean = truth.origin + truth.offset
    # A sum of zero comes out as rounding error.
    undefined = (truth.squares == 0) | (mean * mean * moments.weight <= 1e-32 * truth.squares)
    undefined |= ends.low == ends.high  # an infinite constant has no squares
    call.warn_if(undefined & ~few, "`truth` is constant or sums to zero, so it has no Lorenz curve.")
    value = na_where(undefined | few, ranked.by_estimate / ranked.by_truth)
    call.differs_if(ranked.mixed_ties & (value == value), "gini-ties")
    if call.weighted:
        call.differs_if((abs(ranked.plain_sum) < _EPSILON) & (value == value), "gini-weighted-checks")
    return value


RSQ = Metric("rsq", NUMERIC, "maximize", (0, 1), (MOMENTS, _FindConstant()), _rsq)
RSQ_TRAD = Metric("rsq_trad", NUMERIC, "maximize", (-np.inf, 1), (SQUARED_ERROR, TRUTH_MOMENTS), _rsq_trad)
CCC = Metric("ccc", NUMERIC, "maximize", (-1, 1), (MOMENTS,), _ccc, weights_repeat_rows=False)
IIC = Metric("iic", NUMERIC, "maximize", (-1, 1), (MOMENTS, _FindConstant(), SumLoss(_signed_errors)), _iic)
GINI_COEF = Metric(
    "gini_coef", NUMERIC, "maximize", (-1, 1), (TRUTH_MOMENTS, TakeExtremes(), Concentration()), _gini_coef
)


@RSQ.frame_form
def rsq(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """R squared, from the correlation. Mirrors ``rsq()``.

    The square of Pearson's correlation. NA, with a warning, if either input is constant.

    >>> ys.rsq(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     rsq   standard   0.879436
    """
    return score_frame(RSQ, **locals())


@RSQ.vector_form
def rsq_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.rsq_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.5405405
    """
    return score_vectors(RSQ, **locals())


@RSQ_TRAD.frame_form
def rsq_trad(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """R squared, from sums of squares. Mirrors ``rsq_trad()``.

    1 - SS residual / SS total, which can be negative. For a constant truth it is -Inf, or NaN if the fit is
    perfect.

    >>> ys.rsq_trad(ys.solubility_test, "solubility", "prediction")
        .metric .estimator  .estimate
    0  rsq_trad   standard   0.878914
    """
    return score_frame(RSQ_TRAD, **locals())


@RSQ_TRAD.vector_form
def rsq_trad_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.rsq_trad_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.527027
    """
    return score_vectors(RSQ_TRAD, **locals())


@CCC.frame_form
def ccc(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    bias: bool = False,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Lin's concordance correlation coefficient. Mirrors ``ccc()``.

    2 covariance / (both variances + the squared gap between the means). NA for fewer than two rows.

    Parameters
    ----------
    bias : bool
        Whether the variances and the covariance are divided by n, and not by n - 1.
    case_weights
        They are reliability weights, not repeated rows.

    >>> ys.ccc(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     ccc   standard   0.936961
    """
    return score_frame(CCC, **locals())


@CCC.vector_form
def ccc_vec(
    truth: IntoNumbers,
    estimate: IntoNumbers,
    *,
    bias: bool = False,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> ys.ccc_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.6968641
    """
    return score_vectors(CCC, **locals())


@IIC.frame_form
def iic(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The index of ideality of correlation. Mirrors ``iic()``.

    The correlation x the smaller over the larger of two mean absolute errors: of the negative errors, and
    of the rest. NaN if either side is empty; NA, with a warning, if either input is constant.

    >>> ys.iic(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     iic   standard   0.889771
    """
    return score_frame(IIC, **locals())


@IIC.vector_form
def iic_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.iic_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.7352146
    """
    return score_vectors(IIC, **locals())


@GINI_COEF.frame_form
def gini_coef(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The normalised Gini coefficient. Mirrors ``gini_coef()``.

    The Gini coefficient of the truth ranked by the estimate, over that of the truth ranked by itself. Tied
    estimates share their rank. NA, with a warning, if the truth is constant or sums to zero.

    >>> ys.gini_coef(ys.solubility_test, "solubility", "prediction")
         .metric .estimator  .estimate
    0  gini_coef   standard   0.934573
    """
    return score_frame(GINI_COEF, **locals())


@GINI_COEF.vector_form
def gini_coef_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.gini_coef_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.6666667
    """
    return score_vectors(GINI_COEF, **locals())
