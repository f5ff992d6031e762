"""compare() and delong(). The parity harness holds delong() to pROC."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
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


MODELS = {"fit": "fit", "old": "rival_fit", "shifted": "shifted"}


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_each_named_model_is_as_if_compared_alone_on_the_same_resamples(method, predictions):
    frame = predictions(200).assign(shifted=lambda x: x.fit + 0.3)
    compared = rf.compare(ys.metric_set(ys.rmse, ys.mae), 200, seed=1, method=method)
    result = compared(frame, "y", models=MODELS, reference="old", by="fold")
    assert list(result)[:5] == ["fold", ".metric", ".estimator", ".model", ".reference"]
    assert (list(result[".model"].unique()), set(result[".reference"])) == (["fit", "shifted"], {"old"})
    for name, rows in result.groupby(".model"):
        alone = compared(frame, "y", name, "rival_fit", by="fold")
        assert_frame_equal(rows.drop(columns=[".model", ".reference"]).reset_index(drop=True), alone)


def test_named_models_keep_their_own_limits_and_labels(predictions):
    frame = predictions(600, 3).assign(same=lambda x: x.rival_pred)
    metrics = ys.metric_set(rf.per_class(ys.sens), ys.equal_opportunity("fold"))
    models = {"a": "pred", "b": "rival_pred", "c": "obs", "d": "same"}
    with pytest.warns(rf.MetricWarning, match="same in every resample"):
        result = rf.compare(metrics, 300, seed=1)(frame, "obs", models=models, reference="b")
    assert list(result[".model"]) == list("aaaaccccdddd")
    assert list(result[".p_value"][8:]) == [1] * 4
    gaps = result[result[".metric"] == "equal_opportunity"]
    assert list(gaps[".lower"] < gaps[".estimate"]) == [True] * 3
    assert gaps[".lower"].iloc[2] == -gaps[".upper"].iloc[2]


def test_a_row_that_any_model_lacks_is_left_out_for_all(predictions):
    frame = predictions(100).assign(shifted=lambda x: x.fit + 0.3)
    frame.loc[:4, "fit"] = frame.loc[3:9, "shifted"] = np.nan
    compared = partial(rf.compare(ys.rmse, 50, seed=1), truth="y", models=MODELS, reference="old")
    with pytest.warns(rf.MetricWarning, match="prediction in 10 of the rows"):
        result = compared(frame)
    assert_frame_equal(result[[".first", ".second"]], compared(frame[10:])[[".first", ".second"]])


@given(
    seed=st.integers(0, 999),
    method=st.sampled_from(["percentile", "bca"]),
    call=st.sampled_from(
        [
            (ys.rmse, "y", "fit", "rival_fit"),
            (ys.accuracy, "obs", "pred", "rival_pred"),
            (ys.equal_opportunity("fold"), "obs", "unfair", "pred"),
        ]
    ),
)
@settings(max_examples=40)
@pytest.mark.filterwarnings("ignore:`times` is")
def test_the_interval_leaves_zero_at_the_p_value(predictions, seed, method, call):
    frame, (metric, *columns) = predictions(300, seed=seed), call
    frame["unfair"] = frame.pred.where(frame.fold != 1, frame.obs)
    frame["rival_fit"] = 2 * frame.y - frame.fit
    frame["rival_fit"] += np.random.default_rng(seed).normal(0, 0.1, len(frame))

    def row(level):
        return rf.compare(metric, 199, level, seed, method=method)(frame, *columns).iloc[0]

    p = row(0.95)[".p_value"]
    assert 2 / 200 <= p <= 1
    for alpha in p - 1e-6, p + 1e-6:
        if 2 / 200 < alpha < 1:
            found = row(1 - alpha)
            assert (found[".lower"] > 0 or found[".upper"] < 0) == (p < alpha)
            assert found[".p_value"] == p


def test_the_p_value_is_near_that_of_the_paired_t_test_and_never_zero(predictions):
    frame = predictions(2000)
    frame["close"] = frame.fit + np.random.default_rng(1).normal(0, 0.05, len(frame))
    models = {"fit": "fit", "close": "close", "far": "far"}
    result = rf.compare(ys.mae, 3999, seed=1)(frame.assign(far=99), "y", models=models, reference="fit")
    expected = stats.ttest_rel(abs(frame.y - frame.close), abs(frame.y - frame.fit)).pvalue
    assert list(result[".p_value"]) == [pytest.approx(expected, abs=0.03), 2 / 4000]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"first": {"a": "fit", "b": "rival_fit"}}, "`second` is missing.*models="),
        ({"first": "fit", "models": MODELS, "reference": "fit"}, "take the place of"),
        ({"models": ["fit", "rival_fit"], "reference": "fit"}, "`models` must map"),
        ({"models": {"fit": "fit"}, "reference": "fit"}, "two or more"),
        ({"models": MODELS}, "`reference` is None"),
        ({"models": MODELS, "reference": "Old"}, "Did you mean 'old'"),
        ({"models": MODELS, "reference": "old"}, r"`models\['shifted'\]` names 'shifted'"),
    ],
)
def test_models_that_are_not_clear_are_refused(arguments, message, predictions):
    with pytest.raises(rf.InputError, match=message):
        rf.compare(ys.rmse)(predictions(), "y", **arguments)


def test_delong_is_greater_where_the_first_model_is_better(predictions):
    frame = predictions(200).assign(noise=np.random.default_rng(1).random(200))
    both, less, greater = (
        rf.delong(frame, "obs", "a", "noise", alternative=side)[".p_value"][0]
        for side in ("two.sided", "less", "greater")
    )
    assert (greater, less) == (both / 2, pytest.approx(1 - greater))
    with pytest.raises(rf.InputError, match=r"'two\.sided'"):
        rf.delong(frame, "obs", "a", "noise", alternative="two-sided")
    with pytest.raises(rf.InputError, match="Name a `second`"):
        rf.delong(frame, "obs", "a", alternative="less")


@pytest.mark.parametrize("library", [pd, pl])
def test_delong_ranks_an_ordered_factor_by_its_levels(library, predictions):
    frame, levels = predictions(200)[["obs", "a", "fold"]], ["low", "mid", "high"]
    frame["rating"] = pd.cut(frame.a, 3, labels=levels).where(frame.index > 0)
    expected = rf.delong(frame.assign(rating=frame.rating.cat.codes)[1:], "obs", "rating", by="fold")
    if library is pl:
        frame = pl.from_pandas(frame).cast({"rating": pl.Enum(levels), "obs": pl.Enum(["a", "b"])})
    assert list(rf.delong(frame, "obs", "rating", by="fold")[".std_err"]) == list(expected[".std_err"])


def test_delong_refuses_a_factor_without_an_order(predictions):
    with pytest.raises(rf.InputError, match="`second` is a factor without an order"):
        rf.delong(predictions().assign(pred=lambda x: x.pred.cat.as_unordered()), "obs", "a", "pred")
