"""`weights_are`: counts give what the repeated rows give."""

import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.inference import designs, frequencies

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

LIMITS = [".lower", ".upper"]
COUNTED = {"case_weights": "w", "weights_are": "frequency"}
CELLS = pd.DataFrame({"obs": list("aabb"), "pred": list("abab"), "w": [1600, 300, 100, 2000]})


def repeated(frame):
    return frame.loc[frame.index.repeat(frame.w.fillna(0).astype(int))]


def median_error(truth, estimate):
    return np.median(np.abs(truth - estimate))


def hits(truth, estimate, estimator=None):
    return float(((truth == estimate) & (truth.codes == 0)).sum())


FUNCTIONS = {
    name: metric.function for name, metric in METRICS.items() if metric.formula and not metric.ordered_rows
} | {
    "own": ys.new_numeric_metric(median_error, "minimize"),
    "own per class": rf.per_class(ys.new_class_metric(hits, "maximize")),
    "mixed set": ys.metric_set(ys.rmse, ys.rpiq),
    "mixed class set": ys.metric_set(ys.kap, ys.new_class_metric(hits, "maximize")),
    "group-wise": ys.new_groupwise_metric(ys.ccc, "least", lambda x: x[".estimate"].min())("sex"),
    "fairness": rf.per_class(ys.equalized_odds("sex")),
}


def test_four_counts_have_the_binomial_interval():
    row = rf.bootstrap(ys.accuracy, 20_000, seed=1)(CELLS, "obs", "pred", **COUNTED).iloc[0]
    assert list(row[LIMITS]) == pytest.approx(stats.binom(4000, 0.9).ppf([0.025, 0.975]) / 4000, abs=3e-4)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_metric_scores_the_repeated_rows(name, predictions, arguments):
    """Whole clusters are the same draws for counts as for rows, so the results are equal, not only alike."""
    function = FUNCTIONS[name]
    kind = "ordered_prob" if name in ("roc_aunp", "roc_aunu") else function.metrics[0].kind.name
    columns, options = arguments(kind, 2)
    frame, resampled = (
        predictions(150, gaps=True),
        rf.bootstrap(function, 40, seed=1, method="bca"),
    )
    found = resampled(frame, *columns, **options, **COUNTED, clusters="plot")
    assert_frame_equal(found, resampled(repeated(frame), *columns, **options, clusters="plot"), rtol=1e-8)


@pytest.mark.parametrize("method", ["percentile", "bca"])
@pytest.mark.parametrize("design", [{}, {"strata": ["obs", "sex"]}, {"by": "fold"}])
@pytest.mark.parametrize(
    ("metric", "columns"),
    [(ys.mae, ("y", "fit")), (ys.ccc, ("y", "fit")), (ys.roc_auc, ("obs", "a")), (ys.kap, ("obs", "pred"))],
)
def test_draws_are_distributed_as_for_repeated_rows(metric, columns, design, method, predictions):
    frame = predictions(120, gaps=True).assign(w=lambda x: x.w**2)
    resampled = rf.bootstrap(metric, 6000, 0.8, seed=1, method=method)
    found, expected = (
        resampled(frame, *columns, **design, **COUNTED),
        resampled(repeated(frame), *columns, **design),
    )
    assert list(found[".estimate"]) == pytest.approx(list(expected[".estimate"]))
    for name in ".std_err", *LIMITS:
        assert (abs(found[name] - expected[name]) < 0.15 * expected[".std_err"]).all()


@pytest.mark.parametrize("metric", [ys.rmse, ys.rpiq])
def test_a_comparison_scores_the_repeated_rows(metric, predictions):
    frame, compared = predictions(150, gaps=True), rf.compare(metric, 50, seed=1)
    columns, design = ("y", "fit", "rival_fit"), {"clusters": "plot", "by": "fold"}
    expected = compared(repeated(frame), *columns, **design)
    assert_frame_equal(compared(frame, *columns, **design, **COUNTED), expected)


@pytest.mark.parametrize(
    "container",
    [
        lambda x: x,
        lambda x: x.astype({"w": "Int32"}),
        pl.from_pandas,
        pa.Table.from_pandas,
        lambda x: dd.from_pandas(x, npartitions=3),
        lambda x: dd.from_pandas(x.astype({"w": "Int32"}), npartitions=3),
    ],
)
def test_class_metrics_draw_from_the_table_in_any_container(container, predictions):
    frame = predictions(200, 3, gaps=True)[["obs", "pred", "fold", "w"]]
    frame.loc[frame.fold == 1, "w"] = 0
    resampled = rf.bootstrap(ys.metric_set(ys.kap, ys.accuracy), 100, seed=1, method="bca")
    found = resampled(container(frame), "obs", "pred", by="fold", **COUNTED)
    found = found.to_pandas() if isinstance(found, pl.DataFrame) else found
    assert found.query("fold == 1")[[".estimate", *LIMITS]].isna().all(axis=None)
    wanted = resampled(repeated(frame), "obs", "pred", by="fold")
    np.testing.assert_allclose(found.query("fold != 1")[".estimate"], wanted[".estimate"])
    assert_frame_equal(found, resampled(frame, "obs", "pred", by="fold", **COUNTED), check_dtype=False)
    assert_frame_equal(resampled(frame, "obs", "pred", **COUNTED), resampled(repeated(frame), "obs", "pred"))
    assert resampled(container(frame), "obs", "pred", na_rm=False, **COUNTED).shape == (2, 7)


def test_rows_of_no_frequency_are_never_drawn():
    frame = pd.concat([CELLS.assign(g="f"), CELLS.assign(g="m", w=[9, 8, 7, 6])], ignore_index=True)
    resampled = rf.bootstrap(ys.metric_set(ys.sens, ys.equal_opportunity("g")), 100, seed=1)
    options = {"estimate": "pred", "event_level": "a", **COUNTED}
    expected = resampled(frame, "obs", **options)
    assert expected[LIMITS].notna().all(axis=None)
    assert_frame_equal(resampled(pd.concat([frame.assign(w=0), frame]), "obs", **options), expected)


def test_censoring_weights_lose_the_rows_of_no_frequency_too(predictions):
    frame, resampled = predictions(), rf.bootstrap(ys.brier_survival, 50, seed=1)
    matrix, exists = np.random.default_rng(0).uniform(1, 2, (60, 2)), frame.w > 0
    columns, options = (("y", "status"), "early", "late"), {"eval_time": [3, 7], **COUNTED}
    expected = resampled(frame[exists], *columns, weight_censored=matrix[exists], **options)
    assert_frame_equal(resampled(frame, *columns, weight_censored=matrix, **options), expected)
    with pytest.raises(rf.InputError, match="`weight_censored`"):
        resampled(frame, *columns, weight_censored=matrix[exists], **options)


@pytest.mark.parametrize("metric", [ys.rmse, ys.ccc])
def test_a_missing_frequency_is_a_missing_row(metric, predictions):
    frame = predictions(90)
    frame.loc[frame.index[frame.fold == 1][0], "w"] = np.nan
    result = rf.bootstrap(metric, 50, seed=1)(frame.groupby("fold"), "y", "fit", na_rm=False, **COUNTED)
    assert (
        rf.is_na(result[".estimate"]).tolist() == rf.is_na(result[".lower"]).tolist() == [False, True, False]
    )


@pytest.mark.parametrize("weight", [0, np.nan])
@pytest.mark.parametrize(("metric", "columns"), [(ys.ccc, ("y", "fit")), (ys.accuracy, ("obs", "pred"))])
def test_no_cases_give_no_interval(metric, columns, weight, predictions):
    result = rf.bootstrap(metric, 50)(predictions().assign(w=weight), *columns, **COUNTED)
    assert result[[".estimate", *LIMITS]].isna().all(axis=None)


@pytest.mark.parametrize("design", [{}, {"strata": "sex"}])
@pytest.mark.parametrize(
    ("metric", "columns"),
    [(ys.rmse, ("y", "fit")), (ys.roc_auc, ("obs", "a")), (ys.equal_opportunity("fold"), ("obs", "pred"))],
)
def test_large_counts_are_never_written_out(metric, columns, design, predictions):
    frame, resampled = predictions(600), rf.bootstrap(metric, 400, seed=1, method="bca")
    few, many = (resampled(frame.assign(w=frame.w * k), *columns, **design, **COUNTED) for k in (1e4, 1e12))
    assert many[".std_err"][0] == pytest.approx(few[".std_err"][0] / 1e4, rel=0.15)
    assert many[".lower"][0] < many[".estimate"][0] < many[".upper"][0]


def test_uneven_strata_are_not_padded_to_the_widest():
    strata = np.append(np.zeros(3000, int), np.arange(1, 3001).repeat(2))
    sizes = np.random.default_rng(0).integers(1, 9, len(strata))
    tracemalloc.start()
    counts = designs.Cells(sizes, strata).draw(np.random.default_rng(0), 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * counts.nbytes
    assert all((np.bincount(strata, line) == np.bincount(strata, sizes)).all() for line in counts)
    assert np.corrcoef(counts.mean(axis=0), sizes)[0, 1] > 0.95


def test_too_many_rows_to_write_out_are_refused(predictions, monkeypatch):
    monkeypatch.setattr(frequencies, "MOST_REPEATED_ROWS", 100)
    with pytest.raises(rf.InputError, match=r"count 120 rows, but ccc\(\)"):
        rf.bootstrap(ys.ccc)(predictions().assign(w=2), "y", "fit", **COUNTED)


@pytest.mark.parametrize("scale", [0.37, 1e-30, 1e30])
def test_the_unit_of_importances_does_not_matter(scale, predictions):
    frame = predictions(200).assign(pred=lambda x: x.pred.where(x.obs == "b", "a"))
    resampled = rf.bootstrap(ys.metric_set(ys.sens, ys.kap, ys.equalized_odds("sex")), 100, seed=1)
    options = {"estimate": "pred", "case_weights": "w", "weights_are": "importance"}
    scaled = resampled(frame.assign(w=frame.w * scale), "obs", **options)
    assert_frame_equal(scaled, resampled(frame, "obs", **options))


@pytest.mark.parametrize("weights", [[1, 1, 0, 1], [2, 3, 0.5, 1]])
def test_weights_that_are_not_counts_need_no_word(weights):
    call, resampled = (CELLS.assign(w=weights), "obs", "pred"), rf.bootstrap(ys.accuracy, seed=1)
    assert_frame_equal(
        resampled(*call, case_weights="w"), resampled(*call, case_weights="w", weights_are="importance")
    )


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        ([2, 1, 1, np.nan], {"case_weights": "w"}, 'weights_are="frequency" if.*weights_are="importance" if'),
        ([2, 1, 1, 1.5], COUNTED, "holds 1.5, but frequencies are whole"),
        ([2, 1, 1, 1e30], COUNTED, "too many to count"),
        ([2, 1, 1, -1], COUNTED, "not negative"),
        (1, {"weights_are": "importance"}, "without `case_weights`"),
        (1, {"case_weights": "w", "weights_are": "counts"}, "`weights_are` is 'counts'"),
    ],
)
def test_unclear_or_bad_weights_are_refused(weights, options, message):
    frame = CELLS.assign(w=weights)
    with pytest.raises(rf.InputError, match=message):
        rf.bootstrap(ys.accuracy)(frame, "obs", "pred", **options)
    with pytest.raises(rf.InputError, match=message):
        rf.compare(ys.accuracy)(frame, "obs", "pred", "obs", **options)


def test_a_table_takes_no_weights():
    with pytest.raises(rf.InputError, match="a table takes no `case_weights`"):
        rf.bootstrap(ys.accuracy)(np.eye(2), **COUNTED)


def test_dask_weights_must_be_whole_frequencies():
    partitioned = dd.from_pandas(CELLS.assign(w=[1, 2, 3, 0.5]), npartitions=2)
    with pytest.raises(rf.InputError, match="frequencies are whole"):
        rf.bootstrap(ys.accuracy)(partitioned, "obs", "pred", **COUNTED)
    with pytest.raises(rf.InputError, match=r'on Dask.*weights_are="frequency"'):
        rf.bootstrap(ys.accuracy)(partitioned, "obs", "pred", case_weights="w")


@pytest.mark.parametrize("are", ["frequency", "importance"])
def test_hardhat_s_class_says_what_the_weights_are(are):
    data = pd.DataFrame({"y": list("aabb"), "p": list("abab"), "n": [30, 10, 20, 40]})
    interval = rf.bootstrap(ys.accuracy, 50, seed=1)
    told = interval(data, "y", "p", case_weights="n", weights_are=are)
    data.attrs["weights_are"] = {"n": are}  # as read_rds() leaves it
    pd.testing.assert_frame_equal(interval(data, "y", "p", case_weights="n"), told)
