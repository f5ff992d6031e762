"""compare() and delong(). The parity harness holds delong() to pROC."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats

import rfmetrics as rf
from rfmetrics import yardstick as ys


def test_the_difference_of_mean_errors_has_the_paired_standard_error(predictions):
    frame = predictions(500).assign(rival_fit=lambda x: x.fit + x.a)
    row = rf.compare(ys.mae, 5000, seed=1)(frame, "y", "fit", "rival_fit").iloc[0]
    differences = abs(frame.y - frame.fit) - abs(frame.y - frame.rival_fit)
    assert row[".estimate"] == pytest.approx(differences.mean())
    assert row[".std_err"] == pytest.approx(stats.sem(differences), rel=0.04)


def test_class_predictions_stay_paired_in_their_cells(predictions):
    frame = predictions(2000)
    frame["rival_pred"] = frame.pred.where(frame.index >= 100, frame.obs)
    row = rf.compare(ys.accuracy, 5000, seed=1, method="bca")(frame, "obs", "pred", "rival_pred").iloc[0]
    differences = (frame.pred == frame.obs) * 1.0 - (frame.rival_pred == frame.obs)
    assert row[".std_err"] == pytest.approx(stats.sem(differences), rel=0.04)
    assert row[".lower"] < differences.mean() < row[".upper"] < 0


def test_a_mixed_set_with_groups_and_weights(predictions):
    frame, metrics = predictions(300, 3), ys.metric_set(ys.roc_auc, rf.per_class(ys.sens))
    models = [{"estimate": x + "pred", "columns": slice(x + "a", x + "c")} for x in ("", "rival_")]
    options = {"by": "fold", "case_weights": "w"}
    result = rf.compare(metrics, 50, seed=1)(frame, "obs", *models, **options, weights_are="importance")
    for name, model in zip((".first", ".second"), models, strict=True):
        plain = metrics(frame, "obs", model["columns"], estimate=model["estimate"], **options)
        assert list(result[name]) == list(plain[".estimate"])
    assert list(result[".estimate"]) == list(result[".first"] - result[".second"])
    with pytest.raises(rf.InputError, match="`first` must name both kinds"):
        rf.compare(metrics)(frame, "obs", "pred", "rival_pred")


@pytest.mark.parametrize(
    ("function", "columns"),
    [
        (rf.compare(ys.rmse, 50, seed=1), ("y", "fit", "rival_fit")),
        (rf.compare(ys.kap, 50, seed=1), ("obs", "pred", "rival_pred")),
        (rf.compare(rf.get_auc, 50, seed=1), ("obs", "a", "rival_a")),
        (rf.delong, ("obs", "a", "rival_a")),
    ],
)
def test_a_row_that_one_model_lacks_is_left_out_for_both(function, columns, predictions):
    frame = predictions(100)
    frame.loc[:9, columns[1]] = np.nan
    frame.loc[5:19, columns[2]] = np.nan
    before = frame.copy()
    with pytest.warns(rf.MetricWarning, match="prediction in 15 of the rows"):
        result = function(frame, *columns)
    assert_frame_equal(result[[".first", ".second"]], function(frame[20:], *columns)[[".first", ".second"]])
    assert_frame_equal(frame, before)


def test_survival_curves_are_paired_at_every_time(predictions, arguments):
    frame = predictions(100).assign(sooner=lambda x: x.early**2, later=lambda x: x.late**2)
    frame.loc[0, "early"] = frame.loc[0, "later"] = np.nan
    call = ("y", "status"), ["early", "late"], ["sooner", "later"]
    compared, (_, options) = rf.compare(ys.brier_survival, 50, seed=1), arguments("dynamic_survival", 2)
    with pytest.warns(rf.MetricWarning, match="prediction in 1 of the rows"):
        result = compared(frame, *call, **options)
    assert list(result[".estimate"]) == pytest.approx(
        list(compared(frame[1:], *call, **options)[".estimate"])
    )


def test_models_must_lead_to_the_same_classes():
    frame = pd.DataFrame({"obs": list("aabb"), "one": list("abab"), "two": list("abcc")})
    with pytest.raises(rf.InputError, match=r"rf\.factor"):
        rf.compare(ys.accuracy)(frame, "obs", "one", "two")


def pairwise_error(frame):
    events, others = frame[frame.obs == "a"], frame[frame.obs == "b"]
    wins = [
        np.sign(np.subtract.outer(events[x].to_numpy(), others[x].to_numpy())) / 2 for x in ("a", "rival_a")
    ]
    gains = wins[0] - wins[1]
    return np.hypot(stats.sem(gains.mean(axis=0)), stats.sem(gains.mean(axis=1)))


@given(rows=st.integers(80, 200), seed=st.integers(0, 999), tied=st.booleans())
def test_delong_in_groups_follows_the_definition(predictions, rows, seed, tied):
    frame = predictions(rows, seed=seed, tied=tied)
    result = rf.delong(frame, "obs", "a", "rival_a", by="fold")
    assert list(result[".std_err"]) == pytest.approx([pairwise_error(x) for _, x in frame.groupby("fold")])
    assert list(result[".first"]) == pytest.approx(
        list(ys.roc_auc(frame, "obs", "a", by="fold")[".estimate"])
    )


def test_delong_over_several_blocks_agrees_with_midranks(predictions):
    frame = predictions(150_000).assign(a=lambda x: x.a.round(3))
    placements = (frame.a.rank() - frame.groupby("obs", observed=True).a.rank()) / 75_000
    expected = np.hypot(*placements.groupby(frame.obs, observed=True).sem())
    assert rf.delong(frame, "obs", "a")[".std_err"][0] == pytest.approx(expected, rel=1e-10)


def test_delong_and_the_stratified_bootstrap_agree(predictions):
    call, columns = (predictions(1000), "obs", "a", "rival_a"), [".estimate", ".std_err", ".lower", ".upper"]
    resampled = rf.compare(ys.roc_auc, 4000, seed=1)(*call, strata="obs")
    assert_frame_equal(resampled[columns], rf.delong(*call)[columns], rtol=0.04)


def test_delong_keeps_missing_rows_if_told_to(predictions):
    frame = predictions(200)
    frame.loc[frame.index[frame.fold == 1][0], "rival_a"] = np.nan
    result = rf.delong(frame, "obs", "a", "rival_a", by="fold", na_rm=False)
    assert rf.is_na(result[".p_value"]).tolist() == [False, True, False]


def test_delong_refuses_what_it_cannot_answer(predictions):
    with pytest.raises(rf.InputError, match="is for two"):
        rf.delong(predictions(classes=3), "obs", "a")
    with pytest.raises(rf.InputError, match="event_level="):
        rf.delong(predictions().astype({"obs": str}).rename(columns={"a": "p"}), "obs", "p")
    with pytest.raises(rf.InputError, match="must score the event"):
        rf.delong(predictions(), "obs", "a", "b")
    with pytest.raises(rf.InputError, match="`second` names 'nope'"):
        rf.delong(predictions(), "obs", "a", "nope")
    with pytest.raises(rf.InputError, match="`first` names 'nope'"):
        rf.compare(ys.rmse)(predictions(), "y", "nope", "fit")
