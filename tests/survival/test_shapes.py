"""R's shapes and Python's give one answer, and bad input is refused with its cause."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.survival.samples import TIMES, sample

LUNG = ys.lung_surv
S = sample(0)
Y = ys.Surv(*S.outcomes)
DATA = pd.DataFrame({"t": S.time, "s": S.status, "r": S.risk, "y": Y})


def lung(field):
    return np.array([table[field] for table in LUNG[".pred"]])


def test_censoring_weights_are_those_of_tidymodels():
    found = ys.censoring_weights(LUNG.surv_obj, lung(".eval_time")[0], LUNG.surv_obj)
    np.testing.assert_allclose(found, lung(".weight_censored"), rtol=1e-13)
    assert not rf.is_nan(found).any()


def test_a_censoring_curve_of_zero_is_floored():
    train = ys.Surv([1, 2, 2, 3, 4, 4, 6], [1, 0, 1, 0, 1, 0, 0])
    np.testing.assert_allclose(ys.censoring_weights(ys.Surv([9]), [6, 8], train), [[10 / 3, 20]])


@pytest.mark.parametrize("metric", [ys.brier_survival, ys.roc_auc_survival, ys.roc_curve_survival])
def test_every_shape_of_predictions_scores_alike(metric):
    expected = metric(LUNG, "surv_obj", ".pred").select_dtypes("number")
    outcomes, pair = LUNG.surv_obj.array, ("t", "s")
    wide = pd.DataFrame(lung(".pred_survival"), columns=list("abcde")).assign(
        t=outcomes.time, s=outcomes.status
    )
    records = {"t": outcomes.time, "s": outcomes.status, "p": [x.to_dict("records") for x in LUNG[".pred"]]}
    times = lung(".eval_time")[0]
    for result in (
        metric(wide, pair, slice("a", "e"), eval_time=times, censoring=outcomes),
        metric(wide, pair, list("abcde"), eval_time=times, weight_censored=lung(".weight_censored")),
        metric(pl.DataFrame(records), pair, "p").to_pandas(),
        metric(pa.table(records), pair, "p"),
        metric(pa.table(records).to_pandas(), pair, "p"),
        metric(wide.assign(p=[x.to_dict("list") for x in LUNG[".pred"]]), pair, "p"),
    ):
        np.testing.assert_allclose(result.select_dtypes("number"), expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize(
    "truth",
    [
        S.outcomes,
        (S.time, S.status == 1),
        (S.time, S.status + 1),
        np.column_stack(S.outcomes),
        DATA[["t", "s"]],
        DATA.y,
        np.array(list(zip(S.status, S.time, strict=True)), dtype=[("event", bool), ("time", float)]),
        pickle.loads(pickle.dumps(Y)),
    ],
)
def test_every_shape_of_outcomes_scores_alike(truth):
    assert ys.concordance_survival_vec(truth, S.risk) == ys.concordance_survival_vec(Y, S.risk)


def test_outcomes_and_quantiles_behave_as_columns():
    data = DATA.assign(q=ys.quantile_pred(S.survival, [0.1, 0.5, 0.9]))
    moved = pd.concat([data[data.r > 0], data[data.r <= 0]]).sort_values("t").reindex([*data.index, -1])
    np.testing.assert_array_equal(moved.y.array.time[:-1], S.time)
    np.testing.assert_array_equal(moved.q.array.matrix[:-1], S.survival)
    assert moved.y.isna().tolist() == [False] * len(data) + [True]
    assert moved.dropna().equals(data.astype({"s": float}))
    assert "5+" in repr(pd.DataFrame({"y": ys.Surv([5, 6], [0, 1])}))
    assert moved.q.array.quantile_levels.tolist() == [0.1, 0.5, 0.9]


def test_a_mixed_set_gives_each_member_its_own_estimate():
    members = rf.get_cindex, ys.royston_survival, ys.concordance_survival, ys.brier_survival_integrated
    data = LUNG.assign(risk=-LUNG[".pred_time"], lp=np.log(LUNG[".pred_time"]).round(1))
    keys = {"static": ".pred_time", "linear_pred_survival": "lp", "risk": "risk"}
    result = ys.metric_set(*members)(data, "surv_obj", ".pred", estimate=keys)
    y = data.surv_obj.array
    assert result[".estimate"].tolist() == [
        ys.brier_survival_integrated_vec(y, data[".pred"]),
        ys.concordance_survival_vec(y, data[".pred_time"]),
        ys.royston_survival_vec(y, data.lp),
        rf.get_cindex(y.time, y.status, data.risk),
    ]


def test_a_missing_prediction_concerns_its_own_time_only():
    survival, options = S.survival.copy(), {"eval_time": TIMES, "censoring": Y}
    survival[0, 1] = np.nan
    whole, rest = (ys.brier_survival_vec(Y[i:], S.survival[i:], **options)[".estimate"] for i in (0, 1))
    found = ys.brier_survival_vec(Y, survival, **options)[".estimate"]
    np.testing.assert_allclose(found, [whole[0], rest[1], whole[2]], rtol=1e-13)
    kept = ys.brier_survival_vec(Y, survival, na_rm=False, **options)[".estimate"]
    assert kept.isna().tolist() == [False, True, False]


def test_a_perfect_ordering_scores_near_one_with_a_warning():
    time = np.arange(1.0, 5001)
    with pytest.warns(rf.MetricWarning, match="does not converge"):
        assert ys.royston_survival_vec(ys.Surv(time), time) > 0.999


def test_autoplot_draws_a_line_for_each_time():
    ax = ys.autoplot(ys.roc_curve_survival(LUNG, "surv_obj", ".pred"))
    assert [float(text.get_text()) for text in ax.figure.legends[0].get_texts()] == [100, 200, 300, 400, 500]


def brier(survival=S.survival, **options):
    return ys.brier_survival_vec(Y, survival, **{"eval_time": TIMES, "censoring": Y, **options})


def with_tables(change):
    return ys.brier_survival_vec(LUNG.surv_obj, [*LUNG[".pred"][:-1], change(LUNG[".pred"][0])])


QUANTILES = ys.quantile_pred([[1, 2, 4]], [0.25, 0.5, 0.75])
TWO_RANKINGS = ys.metric_set(ys.concordance_survival, rf.get_cindex)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ys.Surv([-1, 2], [1, 0]), "negative time -1"),
        (lambda: ys.Surv([1, 2, 3], [0, 1, 2]), "status codes 0, 1, 2"),
        (lambda: ys.Surv([1, 2], [0.5, 1]), "0.5, which is not a status"),
        (lambda: ys.Surv([1, 2], [np.inf, 1]), "inf, which is not a status"),
        (lambda: ys.Surv([1, 2], ["dead", "alive"]), "must hold numbers"),
        (lambda: ys.Surv([1, 2], [1]), "2 rows but `event` has 1"),
        (lambda: ys.Surv(pd.to_timedelta([1, 2], "D"), [1, 0]), "durations"),
        (lambda: ys.concordance_survival(DATA, ("s", "t"), "r"), "time before the status"),
        (lambda: ys.concordance_survival(DATA, "t", "r"), "pair of column names"),
        (lambda: ys.concordance_survival_vec((DATA.t, DATA.s), DATA.r[::-1]), "different order"),
        (lambda: ys.royston_survival_vec(Y, S.risk, case_weights=S.weights / 2), "whole numbers"),
        (lambda: ys.royston_survival_vec(Y, S.risk, case_weights=S.weights * 1e9), "limit"),
        (lambda: TWO_RANKINGS(DATA, "y", estimate="r"), "different predictions"),
        (lambda: TWO_RANKINGS(DATA, "y", estimate={"static": "r"}), "needs 'risk'"),
        (lambda: ys.metric_set(ys.rmse, ys.weighted_interval_score), "separate sets"),
        (lambda: brier(S.survival * 100), "between 0 and 1"),
        (lambda: brier(-S.survival), "between 0 and 1"),
        (lambda: brier(S.survival.T), "60 rows but `estimate` has 3"),
        (lambda: brier(eval_time=TIMES[::-1]), "not sorted"),
        (lambda: brier(eval_time=[1, 1, 2]), "more than once"),
        (lambda: brier(eval_time=[-1, 1, 2]), "not negative"),
        (lambda: brier(eval_time=[1, 2]), "3 columns but `eval_time` has 2"),
        (lambda: brier(eval_time=None), "as `eval_time`"),
        (lambda: brier(censoring=None), "training outcomes"),
        (lambda: brier(censoring=Y[:0]), "no complete outcome"),
        (lambda: brier(weight_censored=S.survival), "one of"),
        (lambda: brier(censoring=None, weight_censored=-S.survival), "not negative"),
        (lambda: brier(censoring=None, weight_censored=S.survival[1:]), "`weight_censored` has 59"),
        (lambda: ys.brier_survival(LUNG, "surv_obj", ".pred", eval_time=TIMES), "their own times"),
        (lambda: with_tables(lambda table: table[:2]), "Subject 227"),
        (lambda: with_tables(lambda table: table[::-1]), "Subject 227"),
        (lambda: with_tables(lambda table: table.iloc[:, :2]), "lacks '.weight_censored'"),
        (lambda: with_tables(lambda table: None), "every subject a table"),
        (lambda: rf.get_cindex(S.time, S.status + 1, S.risk), "two competing events"),
        (lambda: rf.get_cindex(S.time, S.status, S.survival), "3 column"),
        (lambda: rf.get_cindex(S.time, S.status, S.risk, fast="yes"), "`fast`"),
        (lambda: ys.quantile_pred([[1, 2]], [0.9, 0.1]), "not sorted"),
        (lambda: ys.quantile_pred([[1, 2]], [10, 90]), "between 0 and 1"),
        (lambda: ys.quantile_pred([[1, 2]], [0.5]), "2 columns"),
        (lambda: ys.weighted_interval_score_vec([1], [[1, 2, 4]]), "quantile_pred"),
        (lambda: ys.weighted_interval_score_vec([1], QUANTILES, quantile_estimate_nas="omit"), "'omit'"),
        (lambda: ys.weighted_interval_score_vec([1], QUANTILES, na_rm=0), "`na_rm`"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(rf.InputError, match=cause):
        call()
