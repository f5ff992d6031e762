"""Regression metrics that set the error against the spread of the truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.engine.call import beyond_rounding
from rfmetrics.inputs.kinds import NUMERIC
from rfmetrics.inputs.options import number
from rfmetrics.rbase.missing import anywhere, na_where, where
from rfmetrics.summaries.losses import SQUARED_ERROR, absolute_error
from rfmetrics.summaries.moments import TRUTH_MOMENTS, Moments
from rfmetrics.summaries.ordered import InterquartileRange, NaiveError, QuartileGap
from rfmetrics.summaries.requests import Mergeable, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import Extremes, SumLoss, Sums, TakeExtremes, extremes_of
from rfmetrics.typing import IntoFrame, IntoNumbers, Name, Names, Table
from rfmetrics.yardstick.correlation import check_moments
from rfmetrics.yardstick.errors import POSITIVE


@dataclass(frozen=True)
class _RangeOfWeightless(Mergeable):
    """The range of the truth over the complete rows of weight 0."""

    only_warns = True

    def of(self, rows: Rows) -> Extremes:
        rows = rows.complete()
        if not anywhere(weightless := rows.weights == 0):
            return _NO_RANGE
        rows = rows.take(np.flatnonzero(weightless))
        return extremes_of(rows, rows.truth)


_NO_RANGE = Extremes(np.float64(np.inf), np.float64(-np.inf))
_RELATIVE = SQUARED_ERROR, TakeExtremes(), _RangeOfWeightless()


def _relative_needs(call: Call) -> Sequence[Request]:
    return _RELATIVE if call.weighted else _RELATIVE[:2]


def _rmse_relative(call: Call, squares: Sums, truth: Extremes, weightless: Extremes = _NO_RANGE) -> Values:
    call.warn_if(squares.weight == 0, "there are no rows, so `truth` has no range.")
    value = np.sqrt(squares.mean) / (truth.high - truth.low)
    if weightless is not _NO_RANGE:
        low, high = truth.merge(weightless)
        call.differs_if(beyond_rounding(value, np.sqrt(squares.mean) / (high - low)), "zero-weight-rows")
    return value


def _is_exact(rows: Rows) -> Array:
    return np.asarray(1 - np.sign(absolute_error(rows)))


_EXACT = SumLoss(_is_exact)


@dataclass(frozen=True)
class _NaiveScale(Request):
    """The `NaiveError` and, only where that is zero, the weight of the exact predictions."""

    lag: int

    def of(self, rows: Rows) -> tuple[Sums, Values]:
        naive = NaiveError(self.lag).of(rows)
        return naive, summarise(rows, [_EXACT])[0].total if anywhere(naive.total == 0) else 0


def _mase_needs(call: Call) -> list[Request]:
    lag, given = int(number(call.options["m"], "m", 0, whole=True)), call.options["mae_train"]
    if given is None:
        return [SumLoss(absolute_error), _NaiveScale(lag)]
    return [SumLoss(absolute_error), *[_EXACT] * (number(given, "mae_train", 0) == 0)]


def _mase(call: Call, errors: Sums, more: Sums | tuple[Sums, Values] | None = None) -> Values:
    if more is None or isinstance(more, Sums):
        scale, exact = float(call.options["mae_train"]), 0 if more is None else more.total
    else:
        naive, exact = more
        call.refuse_if(
            naive.weight == 0, "there are no more rows than the lag `m`. Lower it, or give `mae_train`."
        )
        scale = naive.mean
    # Each row is scaled on its own, so one exact prediction on a scale of zero is 0/0.
    return where((scale == 0) & (exact > 0), np.nan, errors.mean / scale)


def _rpd(call: Call, squares: Sums, moments: Moments) -> Values:
    deviation = np.sqrt(moments.variance)
    return na_where(check_moments(call, moments, moments.count < 2), deviation / np.sqrt(squares.mean))


def _rpiq(call: Call, squares: Sums, quartiles: QuartileGap) -> Values:
    error = np.sqrt(squares.mean)
    value = na_where(squares.weight == 0, quartiles.spread / error)
    if call.weighted:
        in_r = (quartiles.spread + quartiles.tie_shift) / error
        call.differs_if((quartiles.tie_shift != 0) & beyond_rounding(value, in_r), "rpiq-tied-truths")
        call.differs_if(quartiles.beside_weightless & (value == value), "zero-weight-rows")
    return value


RMSE_RELATIVE = Metric("rmse_relative", NUMERIC, "minimize", POSITIVE, _relative_needs, _rmse_relative)
MASE = Metric(
    "mase", NUMERIC, "minimize", POSITIVE, _mase_needs, _mase, weights_repeat_rows=False, ordered_rows=True
)
RPD = Metric(
    "rpd", NUMERIC, "maximize", POSITIVE, (SQUARED_ERROR, TRUTH_MOMENTS), _rpd, weights_repeat_rows=False
)
RPIQ = Metric(
    "rpiq",
    NUMERIC,
    "maximize",
    POSITIVE,
    (SQUARED_ERROR, InterquartileRange()),
    _rpiq,
    weights_repeat_rows=False,
)


@RMSE_RELATIVE.frame_form
def rmse_relative(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The RMSE relative to the range of the truth. Mirrors ``rmse_relative()``.

    RMSE / (max - min of the truth). Infinite if the truth is constant; NaN without rows.

    >>> ys.rmse_relative(ys.solubility_test, "solubility", "prediction")
             .metric .estimator  .estimate
    0  rmse_relative   standard   0.062902
    """
    return score_frame(RMSE_RELATIVE, **locals())


@RMSE_RELATIVE.vector_form
def rmse_relative_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.rmse_relative_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.2366432
    """
    return score_vectors(RMSE_RELATIVE, **locals())


@MASE.frame_form
def mase(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    m: int = 1,
    mae_train: float | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The mean absolute scaled error. Mirrors ``mase()``.

    The mean absolute error, over that of a naive forecast which repeats an earlier truth. Rows must be in
    time order.

    Parameters
    ----------
    m : int
        How many rows back the naive forecast looks: 1, or a season such as 12. There must be more rows than that.
    mae_train : float
        The naive forecast's mean absolute error on the training set, to divide by instead.
    case_weights
        They weigh the model's errors, and not the naive forecast's.

    >>> ys.mase(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0    mase   standard   3.563664
    """
    return score_frame(MASE, **locals())


@MASE.vector_form
def mase_vec(
    truth: IntoNumbers,
    estimate: IntoNumbers,
    *,
    m: int = 1,
    mae_train: float | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> ys.mase_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.8
    """
    return score_vectors(MASE, **locals())


@RPD.frame_form
def rpd(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The ratio of performance to deviation. Mirrors ``rpd()``.

    The standard deviation of the truth / RMSE. NA for fewer than two rows; infinite for a perfect fit.

    Parameters
    ----------
    case_weights
        They are reliability weights, not repeated rows.

    >>> ys.rpd(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     rpd   standard   2.878329
    """
    return score_frame(RPD, **locals())


@RPD.vector_form
def rpd_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.rpd_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    1.625687
    """
    return score_vectors(RPD, **locals())


@RPIQ.frame_form
def rpiq(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The ratio of performance to interquartile range. Mirrors ``rpiq()``.

    The interquartile range of the truth / RMSE. NA without rows; infinite for a perfect fit.

    Parameters
    ----------
    case_weights
        With them the quartiles are R's type 4, and without them type 7.

    >>> ys.rpiq(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0    rpiq   standard    3.57286
    """
    return score_frame(RPIQ, **locals())


@RPIQ.vector_form
def rpiq_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.rpiq_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    1.690309
    """
    return score_vectors(RPIQ, **locals())
