"""However the rows are partitioned, Dask gives the answer that memory gives."""

import warnings

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS

LEVELS = ["wet", "Bog", "ash"]
NEED_ALL_ROWS = {"gini_coef", "mase", "rpiq"}
pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")


@pytest.fixture(autouse=True)
def _in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def sample(seed, rows=400, decimals=12):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 3, rows)
    prob = rng.dirichlet(np.ones(3), rows) * 0.8 + 0.2 * np.eye(3)[codes]
    frame = pd.DataFrame(prob.round(decimals), columns=LEVELS).assign(
        obs=pd.Categorical.from_codes(codes, LEVELS, ordered=True),
        pred=pd.Categorical.from_codes(prob.argmax(axis=1), LEVELS, ordered=True),
        two=pd.Categorical.from_codes(np.minimum(codes, 1), ["wet", "other"]),
        y=1e9 + rng.normal(size=rows),
        w=rng.uniform(0, 2, rows).round(1),
        site=rng.choice(np.array(["b", "A", "c", None]), rows),
        fold=rng.integers(1, 4, rows),
    )
    frame["e"] = frame.y + rng.normal(size=rows)
    frame.loc[rng.random(rows) < 0.03, ["wet", "e"]] = np.nan
    frame.loc[rng.random(rows) < 0.03, "pred"] = np.nan
    return frame


def partitioned(frame, cuts):
    pieces = [frame.iloc[a:b] for a, b in zip([0, *cuts], [*cuts, len(frame)], strict=True)]
    return dd.from_delayed([dask.delayed(piece) for piece in pieces], meta=frame.iloc[:0], verify_meta=False)


def assert_same(ours, wanted):
    if isinstance(wanted, rf.Record):
        assert list(ours) == list(wanted)
        for name in wanted:
            assert_same(ours[name], wanted[name])
    elif isinstance(wanted, pd.DataFrame):
        assert list(ours.index) == list(wanted.index)
        assert list(ours.columns) == list(wanted.columns)
        for name in wanted:
            assert_same(ours[name], wanted[name])
    elif np.asarray(wanted).dtype.kind == "f":
        np.testing.assert_allclose(ours, wanted, rtol=1e-11, atol=1e-13)
        np.testing.assert_array_equal(rf.is_nan(ours), rf.is_nan(wanted))
    else:
        assert [None if pd.isna(x) else x for x in ours] == [None if pd.isna(x) else x for x in wanted]


def arguments(metric):
    if metric.two_classes:
        return "two", "wet"
    by_kind = {"class": ("obs", "pred"), "numeric": ("y", "e")}
    return by_kind.get(metric.kind.name, ("obs", *LEVELS))


SCALAR = [m for m in METRICS.values() if m.formula and m.kind.read.labelled is not None]


@pytest.mark.parametrize("metric", SCALAR, ids=lambda metric: metric.name)
def test_every_metric_agrees_or_says_that_it_needs_all_rows(metric):
    frame, score = sample(1), ys.metric_set(metric.function)
    lazy = partitioned(frame, [7, 7, 150])
    if metric.name in NEED_ALL_ROWS:
        with pytest.raises(rf.InputError, match=rf"{metric.name}\(\) needs all rows in one place"):
            score(lazy, *arguments(metric))
    else:
        options = {"by": ["site", "fold"], "case_weights": "w"}
        assert_same(score(lazy, *arguments(metric), **options), score(frame, *arguments(metric), **options))


@settings(max_examples=12)
@given(
    seed=st.integers(0, 999),
    cuts=st.lists(st.integers(0, 400), max_size=9).map(sorted),
    decimals=st.sampled_from([0, 1, 12]),
    by=st.sampled_from([None, "site"]),
    weights=st.sampled_from([None, "w"]),
    order=st.sampled_from(["y", "wet", "two"]),
)
def test_ranked_metrics_are_exact_for_any_partitioning(seed, cuts, decimals, by, weights, order):
    frame = sample(seed, decimals=decimals).sort_values(order)
    frame["wet"] = (frame.wet - 0.5).replace({0.5: np.inf})
    score = ys.metric_set(ys.roc_auc, ys.pr_auc, ys.average_precision, rf.get_pr_auc)
    options = {"by": by, "case_weights": weights}
    assert_same(
        score(partitioned(frame, cuts), "two", "wet", **options), score(frame, "two", "wet", **options)
    )


def test_hand_till_fairness_and_tables():
    frame = sample(2)
    lazy = partitioned(frame, [100, 100, 399])
    mixed = ys.metric_set(ys.roc_auc, ys.equalized_odds("site"), ys.kap)
    for call in (
        lambda data: mixed(data, "obs", *LEVELS, estimate="pred"),
        lambda data: ys.accuracy(data.groupby("fold"), "obs", "pred", na_rm=False),
        lambda data: ys.metrics(data, "y", "e"),
        lambda data: ys.conf_mat(data, "obs", "pred", case_weights="w").table,
        lambda data: ys.conf_mat(data, "obs", "pred", by="fold").conf_mat[2].table,
        lambda data: ys.roc_curve(data, "two", "wet", thresholds=[0.2, 0.5]),
    ):
        assert_same(call(lazy), call(frame))


@pytest.mark.parametrize("dtype", [str, "category"])
def test_levels_are_settled_across_partitions_of_one_class(dtype):
    frame = sample(3).dropna().astype({"obs": str, "pred": str}).sort_values(["obs", "site"], ascending=False)
    kinds = {"obs": dtype, "pred": dtype, "site": dtype}
    lazy = partitioned(frame, [0, 20, 20, 130]).astype(kinds)
    score = ys.metric_set(ys.sens, ys.mcc)
    assert_same(score(lazy, "obs", "pred", by="site"), score(frame.astype(kinds), "obs", "pred", by="site"))
    assert_same(ys.conf_mat(lazy, "obs", "pred").table, ys.conf_mat(frame.astype(kinds), "obs", "pred").table)


def test_a_factor_keeps_its_order_through_parquet(tmp_path):
    frame = sample(4)
    partitioned(frame, [3, 200]).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path)
    assert_same(ys.roc_auc(lazy, "obs", *LEVELS), ys.roc_auc(frame, "obs", *LEVELS))


def test_categories_in_conflicting_orders_have_none():
    pieces = [pd.DataFrame({"y": pd.Categorical(list("ab"), list(order))}) for order in ("ab", "ba")]
    lazy = dd.from_map(lambda piece: piece, pieces)
    lazy["y"] = lazy.y.cat.as_unknown()
    with pytest.raises(rf.InputError, match="does not vouch for"):
        ys.sens(lazy, "y", "y", event_level="first")
    assert ys.accuracy(lazy, "y", "y")[".estimate"].item() == 1
    lazy["y"] = rf.factor(lazy.y, levels=["b", "a"])
    assert list(ys.conf_mat(lazy, "y", "y").table.index) == ["b", "a"]


def test_a_set_reads_each_partition_once():
    frame, reads = sample(5), []

    def load(start):
        reads.append(start)
        return frame.iloc[start : start + 100]

    lazy = dd.from_map(load, [0, 100, 200, 300], meta=frame.iloc[:0])
    ys.metric_set(ys.accuracy, ys.mcc, ys.mn_log_loss, ys.brier_class)(lazy, "obs", *LEVELS, estimate="pred")
    assert sorted(reads) == [0, 100, 200, 300]


def test_levels_and_groups_share_a_pass_and_ranked_metrics_a_shuffle():
    frame, reads = sample(1).astype({"obs": str}), []

    def read(start):
        reads.append(start)
        return frame[start : start + 100]

    lazy = dd.from_map(read, range(0, len(frame), 100), meta=frame[:0])
    metrics = ys.metric_set(ys.roc_aunu, ys.pr_auc, ys.average_precision, ys.gain_capture)
    found = metrics(lazy, "obs", *LEVELS, by="fold")
    assert len(reads) == 3 * lazy.npartitions  # levels and groups, the sample, and the shuffle
    np.testing.assert_allclose(found[".estimate"], metrics(frame, "obs", *LEVELS, by="fold")[".estimate"])


def test_vector_forms_and_get_functions():
    frame = sample(6)
    y, two, pred = frame.obs.cat.codes.to_numpy(), frame.two.cat.codes.to_numpy(), frame.fold.to_numpy() - 1
    prob, score = frame[LEVELS].fillna(0.3).to_numpy(), frame.Bog.to_numpy()
    for function, *inputs in (
        (rf.get_auc, y, prob),
        (rf.get_auc, y, frame[LEVELS].to_numpy()),
        (rf.get_brier_error, y, prob),
        (rf.get_logloss, y, prob),
        (rf.get_confusion, y, prob),
        (rf.get_confusion, y, pred),
        (rf.get_misclass_error, y, pred),
        (rf.get_pr_auc, two, score),
        (rf.get_rfq_threshold, two),
        (rf.get_imbalanced_performance, two, score),
        (rf.classAcc, frame.e.fillna(0).to_numpy(), frame.y.to_numpy()),
        (ys.kap_vec, y, pred),
        (ys.ccc_vec, frame.y.to_numpy(), frame.e.to_numpy()),
    ):
        lazy = [da.from_array(x, chunks=(150 - 40 * i, 2)[: x.ndim]) for i, x in enumerate(inputs)]
        assert_same(function(*lazy), function(*inputs))
    lazy = partitioned(frame, [50])
    assert_same(
        rf.get_brier_error(lazy.obs, lazy[LEVELS[::-1]]), rf.get_brier_error(frame.obs, frame[LEVELS])
    )
    assert_same(
        ys.sens_vec(lazy.obs, lazy.pred, case_weights=lazy.w),
        ys.sens_vec(frame.obs, frame.pred, case_weights=frame.w),
    )


@pytest.mark.parametrize("levels", [None, [1, 2, 10, 11]])
def test_rasters_with_no_data(levels):
    rng = np.random.default_rng(7)
    mapped, surveyed = rng.choice(np.array([1, 2, 10, 255], np.uint8), (2, 30, 20))
    mapped[:10, :10] = 255
    wanted = rf.classAcc(*(rf.factor(x.ravel(), levels=[1, 2, 10]) for x in (mapped, surveyed)))
    lazy = da.from_array(mapped, chunks=10), da.from_array(surveyed, chunks=(7, 20))
    assert_same(rf.classAcc(*(rf.raster_classes(x, levels, nodata=255) for x in lazy)), wanted)
    assert_same(rf.classAcc(*(rf.raster_classes(x, levels, nodata=255) for x in (mapped, surveyed))), wanted)


def test_refusals():
    frame = sample(8)
    lazy, codes = partitioned(frame, [50]), da.from_array(np.array([[1, 2], [2, 9]]), chunks=1)
    for call, message in (
        (lambda: ys.pr_curve(lazy, "two", "wet"), "needs all rows in one place"),
        (lambda: rf.get_pr_curve(lazy.two, lazy.wet), "needs all rows in one place"),
        (lambda: rf.get_bayes_rule(lazy[LEVELS]), "needs all rows in one place"),
        (lambda: ys.rmse_vec(lazy.y, frame.e), "`estimate` is in memory"),
        (lambda: ys.rmse_vec(lazy.y, partitioned(frame, []).e), "partitions"),
        (lambda: ys.rmse_vec(lazy.y, partitioned(frame, [60]).e), "same length"),
        (lambda: ys.rmse(lazy, "y", "ee"), "Did you mean 'e'"),
        (lambda: ys.rmse(lazy.assign(w=-lazy.w), "y", "e", case_weights="w"), "not negative"),
        (lambda: rf.classAcc(codes, codes), "whole numbers"),
        (lambda: rf.classAcc(rf.raster_classes(codes, [1, 2]), codes), "holds 9"),
        (lambda: ys.accuracy_vec(codes, codes[:1]), "does not pair"),
    ):
        with pytest.raises(rf.InputError, match=message):
            call()


def test_seeded_ties_are_refused_and_unseeded_ones_are_broken():
    y, tied = da.from_array(np.array([0, 1, 0, 1]), chunks=2), da.full((4, 2), 0.5, chunks=2)
    rf.set_seed(1)
    try:
        with pytest.raises(rf.InputError, match="seeded tie-breaks"):
            rf.get_confusion(y, tied)
    finally:
        rf.set_seed(None)
    assert rf.get_confusion(y, tied).iloc[:, :2].to_numpy().sum() == 4


def test_warnings_reach_the_caller():
    lazy = partitioned(sample(9).query("obs != 'ash'"), [40])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ys.sens(lazy, "obs", "pred")
    assert [(w.filename, "'ash'" in str(w.message)) for w in caught] == [(__file__, True)]
