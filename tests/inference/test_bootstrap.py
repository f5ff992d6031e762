import io
import pickle
import sys
import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.inference import limits, resampling
from rfmetrics.inference.designs import Cells, Units

ADDED = [".std_err", ".lower", ".upper", ".undefined"]
LIMITS = [".lower", ".upper"]


def errors(values, **more):
    return pd.DataFrame({"y": values, "fit": 0.0, **more})


def test_the_plain_table_gains_four_columns(predictions):
    frame, metrics = predictions(300, 3), ys.metric_set(ys.roc_auc, ys.accuracy, ys.equalized_odds("sex"))
    call = frame, "obs", "a", "b", "c"
    options = {"estimate": "pred", "case_weights": "w", "by": "fold"}
    result = rf.bootstrap(metrics, 100, seed=1)(*call, **options, weights_are="importance")
    assert_frame_equal(result.drop(columns=ADDED), metrics(*call, **options))
    assert (result[".lower"] < result[".upper"]).all()


def test_accuracy_has_the_binomial_interval(predictions):
    row = rf.bootstrap(ys.accuracy, 50_000, 0.9, seed=1)(predictions(400), "obs", "pred").iloc[0]
    exact = stats.binom(400, row[".estimate"])
    assert row[".std_err"] == pytest.approx(exact.std() / 400, rel=0.01)
    assert list(row[LIMITS]) == pytest.approx(exact.ppf([0.05, 0.95]) / 400, abs=1.01 / 400)


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_a_skewed_mean_has_scipys_interval(method):
    values = np.random.default_rng(3).lognormal(0, 1.3, 30)
    row = rf.bootstrap(ys.mae, 100_000, seed=1, method=method)(errors(values), "y", "fit").iloc[0]
    theirs = stats.bootstrap((values,), np.mean, n_resamples=100_000, method=method, random_state=1)
    assert list(row[LIMITS]) == pytest.approx(theirs.confidence_interval, rel=0.015)
    assert row[".std_err"] == pytest.approx(theirs.standard_error, rel=0.015)


@pytest.mark.parametrize(("units", "tolerance"), [(40, 1e-12), (20_000, 0.005)])
@pytest.mark.parametrize("as_cells", [False, True])
@pytest.mark.parametrize("n_strata", [1, 2])
def test_the_acceleration_of_a_mean_is_its_skewness(units, tolerance, as_cells, n_strata):
    random = np.random.default_rng(0)
    strata = np.arange(n_strata).repeat(units // n_strata)
    values = random.lognormal(0, 1.5, units) + strata
    sizes = random.integers(1, 4, units) if as_cells else np.ones(units, int)
    jackknife = (Cells(sizes, strata) if as_cells else Units(np.bincount(strata))).jackknife(random)
    assert len(jackknife.sizes) <= 500
    totals = np.bincount(strata, sizes)
    runs = (jackknife.counts(slice(run, run + 1))[0] for run in range(len(jackknife.sizes)))
    means = [(np.bincount(strata, kept * values) / np.bincount(strata, kept)).sum() for kept in runs]
    influence = (values - (np.bincount(strata, sizes * values) / totals)[strata]) / totals[strata]
    exact = (sizes @ influence**3) / (sizes @ influence**2) ** 1.5 / 6
    assert exact > 0.012
    assert limits.acceleration(np.array(means)[:, None], jackknife) == pytest.approx(exact, abs=tolerance)


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=2).filter(lambda x: len(x) - x.count(None) > 1))
def test_limits_skip_undefined_replicates(values):
    column = np.array(values, float)[:, None]
    defined = (~np.isnan(column)).sum(axis=0)
    found = limits.quantiles(column, defined, limits.percentile_shares(0.8))
    assert found[:, 0] == pytest.approx(np.nanquantile(column, [0.1, 0.9]), abs=1e-6)
    assert limits.standard_error(column) == pytest.approx(np.nanstd(column, ddof=1), abs=1e-6)


def test_each_group_is_resampled_on_its_own():
    values = np.random.default_rng(0).normal(size=500) * np.repeat([1, 50], [400, 100])
    frame = errors(values, g=np.repeat(["b", None], [400, 100])).sample(frac=1, random_state=0)
    result = rf.bootstrap(ys.msd, 4000, seed=1)(frame.groupby("g"), "y", "fit")
    assert list(result[".std_err"]) == pytest.approx(
        [stats.sem(x) for x in np.split(values, [400])], rel=0.05
    )


def test_importances_ride_along(predictions):
    weights = {"case_weights": "w", "weights_are": "importance"}
    frame, resampled = predictions(400).assign(w=1000), rf.bootstrap(ys.rmse, seed=1)
    assert_frame_equal(resampled(frame, "y", "fit", **weights), resampled(frame, "y", "fit"))
    weighted = rf.bootstrap(ys.accuracy, seed=1)(frame, "obs", "pred", **weights).iloc[0]
    assert weighted[".std_err"] == pytest.approx(stats.bernoulli(weighted[".estimate"]).std() / 20, rel=0.06)


def test_replicates_keep_the_estimator_of_the_unweighted_call():
    row = rf.bootstrap(ys.roc_auc, 200, seed=1)(ys.hpc_cv, "obs", slice("VF", "L")).iloc[0]
    macro = ys.roc_auc(ys.hpc_cv, "obs", slice("VF", "L"), estimator="macro")[".estimate"][0]
    assert row[".estimator"] == "hand_till"
    assert row[".lower"] < row[".estimate"] < row[".upper"] < macro


def test_clusters_are_drawn_whole():
    values = np.random.default_rng(0).normal(size=40)
    copies = errors(values.repeat(25), plot=np.arange(40).repeat(25), side=np.arange(1000) >= 500)
    resampled = rf.bootstrap(ys.msd, seed=1, method="bca")
    plots = errors(values, side=np.arange(40) >= 20)
    for strata in None, "side":
        clustered = resampled(copies, "y", "fit", clusters="plot", strata=strata)
        assert list(clustered.iloc[0, 2:]) == pytest.approx(
            list(resampled(plots, "y", "fit", strata=strata).iloc[0, 2:]), abs=0.04
        )
        assert clustered[".std_err"][0] > 4 * resampled(copies, "y", "fit")[".std_err"][0]


def test_undefined_replicates_are_counted_and_strata_prevent_them():
    frame = pd.DataFrame({"obs": rf.factor(["a"] + ["b"] * 29), "a": np.r_[15.5, 1:30]})
    resampled = rf.bootstrap(ys.roc_auc, seed=1)
    with pytest.warns(rf.MetricWarning, match="of 2,000 resamples leave 'roc_auc' undefined") as caught:
        row = resampled(frame, "obs", "a").iloc[0]
    assert [warning.filename for warning in caught] == [__file__]
    assert row[".undefined"] == pytest.approx(2000 * (29 / 30) ** 30, rel=0.1)
    assert row[".lower"] < row[".estimate"] < row[".upper"]
    assert resampled(frame, "obs", "a", strata="obs")[".undefined"][0] == 0


def test_a_missing_estimate_has_no_interval(predictions):
    frame = predictions(300)
    frame.loc[frame.index[frame.fold == 1][0], ["fit", "pred"]] = np.nan
    for metric, columns in (ys.rmse, ("y", "fit")), (ys.accuracy, ("obs", "pred")):
        result = rf.bootstrap(metric, 50, seed=1)(frame, *columns, by="fold", na_rm=False)
        assert rf.is_na(result[".lower"]).tolist() == [False, True, False]
        assert not result[".undefined"].any()


@pytest.mark.parametrize(("rows", "options"), [(1, {}), (5, {"clusters": "fit"}), (5, {"strata": "y"})])
def test_nothing_to_resample_gives_no_interval(rows, options):
    with pytest.warns(rf.MetricWarning, match="no interval"):
        result = rf.bootstrap(ys.mae)(errors(np.arange(rows)), "y", "fit", **options)
    assert rf.is_na(result[[".std_err", *LIMITS]].to_numpy()).all()


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_an_interval_of_no_width_is_warned_of(method, predictions):
    with pytest.warns(rf.MetricWarning, match="same in every resample"):
        result = rf.bootstrap(ys.kap, method=method)(predictions(), "obs", "obs")
    assert list(result.loc[0, LIMITS]) == [1, 1]


def test_too_few_resamples_for_the_level_are_warned_of(predictions):
    with pytest.warns(rf.MetricWarning, match="`times` is 100, too few"):
        rf.bootstrap(ys.rmse, 100, 0.99)(predictions(), "y", "fit")


def test_bca_counts_ties_with_the_estimate_as_half_despite_rounding():
    replicates = (0.7 + np.array([[0], [1], [1], [2]]) / 1e6) - 0.7
    shares = limits.bca_shares(0.9, limits.bias(np.array([1e-6]), replicates, np.array([4])), np.zeros(1))
    assert shares[:, 0] == pytest.approx([0.05, 0.95])


@pytest.mark.parametrize("by", [None, "fold"])
@pytest.mark.parametrize(("metric", "columns"), [(ys.rmse, ("y", "fit")), (ys.accuracy, ("obs", "pred"))])
def test_no_rows(metric, columns, by, predictions):
    result = rf.bootstrap(metric)(predictions().iloc[:0], *columns, by=by)
    assert len(result) == (by is None)
    assert by or result[LIMITS].isna().all(axis=None)


def test_the_seed_decides_the_result_and_threads_do_not(predictions, monkeypatch):
    frame, results = predictions(3000), []
    for seed, threads in (1, "1"), (1, "3"), (2, "3"), (None, "3"), (None, "3"):
        monkeypatch.setenv("RFMETRICS_THREADS", threads)
        results.append(
            tuple(rf.bootstrap(ys.roc_auc, 300, seed=seed, method="bca")(frame, "obs", "a").iloc[0])
        )
    assert results[0] == results[1]
    assert len(set(results)) == 4


def test_a_table_a_polars_frame_and_dask_give_the_same_interval(predictions):
    frame, resampled = (
        predictions(200, 3)[["obs", "pred", "fold"]],
        rf.bootstrap(ys.kap, seed=1, method="bca"),
    )
    expected = resampled(frame, "obs", "pred")
    assert_frame_equal(resampled(ys.conf_mat(frame, "obs", "pred")), expected)
    assert resampled(pl.from_pandas(frame), "obs", "pred").row(0) == tuple(expected.iloc[0])
    partitioned = dd.from_pandas(frame, npartitions=3)
    assert_frame_equal(
        resampled(partitioned, "obs", "pred", by="fold"), resampled(frame, "obs", "pred", by="fold")
    )


def test_dask_rows_are_refused_not_collected(predictions):
    partitioned = dd.from_pandas(predictions(), npartitions=2)
    for call in (
        lambda: rf.bootstrap(ys.rmse)(partitioned, "y", "fit"),
        lambda: rf.bootstrap(ys.accuracy)(partitioned, "obs", "pred", strata="obs"),
        lambda: rf.compare(ys.accuracy)(partitioned, "obs", "pred", "rival_pred"),
        lambda: rf.delong(partitioned, "obs", "a"),
    ):
        with pytest.raises(rf.InputError, match=r"on Dask.*\.compute\(\)"):
            call()


def test_survival_metrics_get_an_interval_at_each_time():
    metrics = ys.metric_set(ys.brier_survival, ys.roc_auc_survival, ys.concordance_survival)
    result = rf.bootstrap(metrics, 60, seed=1)(ys.lung_surv, "surv_obj", ".pred", estimate=".pred_time")
    assert len(result) == 11
    assert result[".estimate"].between(result[".lower"], result[".upper"], inclusive="neither").all()


def test_functions_and_results_pickle(predictions):
    frame = predictions(200, 3)
    resampled = rf.bootstrap(rf.per_class(ys.metric_set(ys.sens, ys.roc_auc)), 50, seed=1)
    result = resampled(frame, "obs", "a", "b", "c", estimate="pred")
    again = pickle.loads(pickle.dumps(resampled))(frame, "obs", "a", "b", "c", estimate="pred")
    assert_frame_equal(pickle.loads(pickle.dumps(result)), again)


@pytest.mark.parametrize("metric", [ys.rmse, ys.ccc])
def test_memory_does_not_grow_with_rows_times_replicates(metric, predictions, monkeypatch):
    monkeypatch.setenv("RFMETRICS_THREADS", "2")
    frame, resampled = predictions(5000), rf.bootstrap(metric, 2000)
    tracemalloc.start()
    resampled(frame, "y", "fit")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 2000 * 8 / 5


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_shows_on_a_terminal_only(terminal, predictions, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(resampling, "_SECONDS_BEFORE_BAR", 0)
    rf.bootstrap(ys.rmse, 100)(predictions(), "y", "fit", by="fold")
    assert ("/300" in stream.getvalue()) == terminal


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        (ys.mase, {}, "order of the rows"),
        (ys.metric_set(ys.rmse, ys.metric_tweak("weekly", ys.mase, m=7)), {}, r"weekly\(\)"),
        (ys.roc_curve, {}, "single number"),
        (np.mean, {}, "not a metric"),
        (rf.bootstrap(ys.rmse), {}, "intervals already"),
        (ys.rmse, {"times": 1}, "`times`"),
        (ys.rmse, {"times": 10**9}, "`times`"),
        (ys.rmse, {"level": 95}, "between 0 and 1.*0.95"),
        (ys.rmse, {"seed": -1}, "`seed`"),
        (ys.rmse, {"method": "normal"}, "`method`"),
    ],
)
def test_bad_settings_are_refused(metric, options, message):
    with pytest.raises(rf.InputError, match=message):
        rf.bootstrap(metric, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strata": "sx"}, "`strata` names 'sx'"),
        ({"clusters": "w"}, "`clusters` has missing values"),
        ({"clusters": "plot", "strata": "sex"}, "several `strata`"),
    ],
)
def test_bad_designs_are_refused(options, message, predictions):
    with pytest.raises(rf.InputError, match=message):
        rf.bootstrap(ys.rmse)(predictions(gaps=True), "y", "fit", **options)


def test_a_table_of_weights_is_refused():
    with pytest.raises(rf.InputError, match="whole counts"):
        rf.bootstrap(ys.accuracy)(np.array([[1.5, 2], [3, 4]]))
