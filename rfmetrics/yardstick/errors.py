"""Regression metrics that average the error, truth - estimate."""

from __future__ import annotations

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.inputs.kinds import NUMERIC
from rfmetrics.summaries.losses import SQUARED_ERROR, absolute_error, error
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.summaries.sums import SumLoss, Sums
from rfmetrics.typing import IntoFrame, IntoNumbers, Name, Names, Table


def mean_loss(call: Call, sums: Sums) -> Values:
    """The formula of every metric that is a plain mean."""
    return sums.mean


def _percent(call: Call, sums: Sums) -> Values:
    return 100 * sums.mean


def _root_mean(call: Call, squares: Sums) -> Values:
    return np.sqrt(squares.mean)


def _relative_error(rows: Rows) -> Array:
    errors = error(rows)
    errors /= rows.truth
    return errors


def _absolute_relative_error(rows: Rows) -> Array:
    errors = _relative_error(rows)
    return np.asarray(np.abs(errors, out=errors))


def _symmetric_error(rows: Rows) -> Array:
    errors, size = absolute_error(rows), np.abs(rows.truth)
    size += np.abs(rows.estimate)
    size *= 0.5
    errors /= size
    return errors


POSITIVE, SIGNED = (0, np.inf), (-np.inf, np.inf)

MAE = Metric("mae", NUMERIC, "minimize", POSITIVE, (SumLoss(absolute_error),), mean_loss)
MSD = Metric("msd", NUMERIC, "zero", SIGNED, (SumLoss(error),), mean_loss)
MSE = Metric("mse", NUMERIC, "minimize", POSITIVE, (SQUARED_ERROR,), mean_loss)
RMSE = Metric("rmse", NUMERIC, "minimize", POSITIVE, (SQUARED_ERROR,), _root_mean)
MPE = Metric("mpe", NUMERIC, "zero", SIGNED, (SumLoss(_relative_error),), _percent)
MAPE = Metric("mape", NUMERIC, "minimize", POSITIVE, (SumLoss(_absolute_relative_error),), _percent)
SMAPE = Metric("smape", NUMERIC, "minimize", (0, 200), (SumLoss(_symmetric_error),), _percent)


@MAE.frame_form
def mae(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The mean absolute error. Mirrors ``mae()``.

    The mean of ``|truth - estimate|``. NaN without rows.

    >>> ys.mae(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     mae   standard   0.545071
    """
    return score_frame(MAE, **locals())


@MAE.vector_form
def mae_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.mae_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    1.0
    """
    return score_vectors(MAE, **locals())


@MSD.frame_form
def msd(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The mean signed deviation. Mirrors ``msd()``.

    The mean of truth - estimate: positive if the model predicts too little. NaN without rows.

    >>> ys.msd(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     msd   standard   -0.01432
    """
    return score_frame(MSD, **locals())


@MSD.vector_form
def msd_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.msd_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    0.2
    """
    return score_vectors(MSD, **locals())


@MSE.frame_form
def mse(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The mean squared error. Mirrors ``mse()``.

    The mean of (truth - estimate)². NaN without rows.

    >>> ys.mse(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     mse   standard   0.521444
    """
    return score_frame(MSE, **locals())


@MSE.vector_form
def mse_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.mse_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    1.4
    """
    return score_vectors(MSE, **locals())


@RMSE.frame_form
def rmse(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The root mean squared error. Mirrors ``rmse()``.

    The root of the mean of (truth - estimate)². NaN without rows.

    >>> ys.rmse(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0    rmse   standard   0.722111
    """
    return score_frame(RMSE, **locals())


@RMSE.vector_form
def rmse_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.rmse_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    1.183216
    """
    return score_vectors(RMSE, **locals())


@MPE.frame_form
def mpe(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The mean percentage error. Mirrors ``mpe()``.

    100 x the mean of (truth - estimate) / truth. A truth of 0 makes it infinite, or NaN if its estimate is
    0 too.

    >>> ys.mpe(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0     mpe   standard        inf
    """
    return score_frame(MPE, **locals())


@MPE.vector_form
def mpe_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.mpe_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    -11.66667
    """
    return score_vectors(MPE, **locals())


@MAPE.frame_form
def mape(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The mean absolute percentage error. Mirrors ``mape()``.

    100 x the mean of ``|(truth - estimate) / truth|``. A truth of 0 makes it infinite, or NaN if its
    estimate is 0 too.

    >>> ys.mape(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0    mape   standard        inf
    """
    return score_frame(MAPE, **locals())


@MAPE.vector_form
def mape_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.mape_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    38.33333
    """
    return score_vectors(MAPE, **locals())


@SMAPE.frame_form
def smape(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The symmetric mean absolute percentage error. Mirrors ``smape()``.

    100 x the mean of ``2 |truth - estimate| / (|truth| + |estimate|)``. NaN if a row has 0 for both.

    >>> ys.smape(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0   smape   standard  36.740443
    """
    return score_frame(SMAPE, **locals())


@SMAPE.vector_form
def smape_vec(
    truth: IntoNumbers, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.smape_vec([1, 2, 3, 4, 6], [2, 2, 2, 5, 4])
    33.77778
    """
    return score_vectors(SMAPE, **locals())
