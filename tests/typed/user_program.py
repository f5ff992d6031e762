"""A user's program. mypy --strict must accept `right`, and report each line of `wrong` under the code given."""

from typing import assert_type

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

import rfmetrics as rf
from rfmetrics import yardstick as ys

Y, E = [1.0, 2.5, 3.0, 4.0], [1, 2, 4, 4]
LABELS, GUESSES, P = ["a", "b", "a", "b"], ["a", "b", "b", "b"], [0.9, 0.2, 0.4, 0.5]


def max_error(truth: NDArray[np.float64], estimate: NDArray[np.float64]) -> float:
    return float(abs(truth - estimate).max())


def vectors() -> None:
    assert_type(ys.rmse_vec(Y, E), float)
    assert_type(ys.rmse_vec(tuple(Y), range(4), case_weights=[1, 2, None, 1]), float)
    assert_type(ys.rmse_vec(np.array(Y), np.arange(4), na_rm=False), float)
    assert_type(ys.rmse_vec(pd.Series(Y), pl.Series(E)), float)
    assert_type(ys.sens_vec(LABELS, GUESSES, event_level="b"), float)
    assert_type(ys.f_meas_vec(rf.factor(LABELS), pd.Categorical(GUESSES), beta=2, estimator="macro"), float)
    assert_type(ys.roc_auc_vec(pd.Series(LABELS), P, event_level="a"), float)
    assert_type(ys.brier_class_vec(rf.factor(LABELS), np.array(P)), float)
    assert_type(rf.get_auc(LABELS, [[p, 1 - p] for p in P]), float)
    assert_type(rf.get_auc(pd.Series(LABELS), pd.DataFrame({"a": P, "b": P[::-1]})), float)
    assert_type(ys.concordance_survival_vec(ys.Surv(Y, [1, 0, 1, 1]), E), float)
    assert_type(ys.concordance_survival_vec((Y, [True, False, True, True]), E), float)
    assert_type(ys.weighted_interval_score_vec([2], ys.quantile_pred([[1, 3]], [0.25, 0.75])), float)


def pandas_frames(hpc: pd.DataFrame) -> list[pd.DataFrame]:
    f2, worst = ys.metric_tweak("f2", ys.f_meas, beta=2), ys.new_numeric_metric(max_error, "minimize", (0, 1))
    scores = ys.metric_set(ys.accuracy, ys.roc_auc, f2)
    matrix = ys.conf_mat(hpc, "obs", "pred", dnn=None)
    return [
        ys.accuracy(hpc, "obs", "pred").round(3),
        ys.sens(hpc.groupby("Resample"), truth="obs", estimate="pred", estimator="micro"),
        ys.roc_auc(hpc, "obs", ["VF", "F", "M", "L"], by=["Resample"]),
        ys.roc_curve(hpc, "obs", slice("VF", "L")),
        scores(hpc, "obs", slice("VF", "L"), estimate="pred", by="Resample"),
        ys.metric_set(worst, ys.mae)(hpc, "VF", "F"),
        ys.metrics(hpc, "obs", "pred"),
        ys.equal_opportunity("Resample")(hpc, "obs", estimate="pred"),
        rf.bootstrap(f2, times=50, seed=1)(hpc, "obs", "pred"),
        rf.per_class(ys.recall)(hpc, "obs", "pred"),
        ys.brier_survival(ys.lung_surv, "surv_obj", ".pred"),
        ys.conf_mat(hpc, "obs", "pred", by="Resample").set_index("Resample"),
        ys.conf_mat(hpc.groupby("Resample"), "obs", "pred"),
        ys.conf_mat(np.array([[3, 1], [2, 4]])).table,
        ys.summary(matrix),
        ys.tidy(matrix),
        ys.kap(matrix),
        f2(matrix.table),
    ]


def polars_frames(frame: pl.DataFrame) -> None:
    errors = ys.metric_set(ys.rmse, ys.metric_tweak("huber", ys.huber_loss, delta=2))
    assert_type(ys.rmse(frame, "y", "e"), pl.DataFrame)
    assert_type(errors(frame, "y", "e", by="g"), pl.DataFrame)
    assert_type(ys.roc_curve(frame, "g", "p", event_level="a"), pl.DataFrame)
    assert_type(ys.conf_mat(frame, "g", "g"), ys.ConfMat)
    assert_type(ys.conf_mat(frame, "g", "g", by="e"), pl.DataFrame)
    assert_type(rf.bootstrap(errors, times=50, seed=1)(frame, "y", "e"), pl.DataFrame)
    assert_type(ys.rmse(frame.lazy(), "y", "e"), pl.DataFrame)
    assert_type(errors(frame.lazy(), "y", "e"), pl.DataFrame)
    assert_type(rf.bootstrap(errors, times=50, seed=1)(frame.lazy(), "y", "e"), pl.DataFrame)


def right() -> None:
    vectors()
    assert all(isinstance(table, pd.DataFrame) for table in pandas_frames(ys.hpc_cv))
    polars_frames(pl.DataFrame({"y": Y, "e": E, "g": LABELS, "p": P}))
    assert_type(rf.yardstick.rmse.range, tuple[float, float] | None)
    assert_type(rf.__version__, str)


def wrong(frame: pl.DataFrame) -> None:
    ys.acuracy(frame, "g", "g")  # type: ignore[attr-defined]
    rf.get_acu(LABELS, P)  # type: ignore[attr-defined]
    ys.sens_vec(LABELS, GUESSES, estimator="mcaro")  # type: ignore[arg-type]
    ys.sens(frame, "g", "g", estimator="mcaro")  # type: ignore[call-overload]
    ys.roc_auc_vec(LABELS, P, estimator="micro")  # type: ignore[arg-type]
    ys.rmse_vec(object(), E)  # type: ignore[arg-type]
    ys.rmse_vec(LABELS, E)  # type: ignore[arg-type]
    ys.rmse_vec(Y, E, na_remove=True)  # type: ignore[call-arg]
    ys.rmse_vec(Y, E).upper()  # type: ignore[attr-defined]
    ys.rmse(frame, "y", "e").upper()  # type: ignore[attr-defined]
    ys.metric_set("rmse")  # type: ignore[arg-type]
    ys.new_numeric_metric(max_error, "minimise")  # type: ignore[arg-type]
    rf.bootstrap(ys.rmse, method="bcaa")  # type: ignore[arg-type]
