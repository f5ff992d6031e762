"""The limits of the fairness metrics."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.inference import ranges

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

LIMITS = [".lower", ".upper"]
PARITY = ys.demographic_parity("g")


def decisions(hits, sizes):
    """Subgroups in which so many of so many rows are predicted the event."""
    predicted = np.concatenate([np.arange(size) < hit for hit, size in zip(hits, sizes, strict=True)])
    subgroups = np.arange(len(sizes)).repeat(sizes)
    return pd.DataFrame({"obs": np.arange(sum(sizes)) % 2 == 0, "pred": predicted, "g": subgroups})


def limits_of(frame, metric=PARITY, times=2000, **options):
    return list(rf.bootstrap(metric, times, seed=1)(frame, "obs", "pred", **options).loc[0, LIMITS])


def test_equal_subgroups_seldom_show_a_gap():
    random = np.random.default_rng(0)
    found = [limits_of(decisions(random.binomial(200, 0.4, 8), [200] * 8), times=300) for _ in range(150)]
    assert 0.9 <= np.mean([lower == 0 for lower, _ in found]) < 1


@pytest.mark.parametrize("subgroups", [2, 6])
def test_large_subgroups_have_tukeys_limits(subgroups):
    hits = np.linspace(9600, 10400, subgroups).astype(int)
    reach = stats.studentized_range.ppf(0.95, subgroups, np.inf) * np.sqrt(0.48 * 0.52 / 20_000)
    lower, upper = limits_of(decisions(hits, [20_000] * subgroups), times=20_000)
    assert [0.04 - lower, upper - 0.04] == pytest.approx([reach, reach], rel=0.03)


@given(seed=st.integers(0, 999), subgroups=st.integers(1, 12))
def test_the_largest_t_is_that_of_all_pairs(seed, subgroups):
    random = np.random.default_rng(seed)
    errors = random.lognormal(0, 2, (subgroups, 3))
    deviations = random.normal(size=(5, subgroups, 3)) * errors
    pairs = (deviations[:, None] - deviations[:, :, None]) / (errors + errors[:, None])
    np.testing.assert_allclose(ranges.largest_t(deviations, errors), pairs.max(axis=(1, 2)))


@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([12, 40, 200]),
    classes=st.integers(2, 3),
    fairness=st.sampled_from([ys.equal_opportunity, ys.equalized_odds, ys.demographic_parity]),
    method=st.sampled_from(["percentile", "bca"]),
    design=st.sampled_from([{}, {"strata": "obs"}, {"clusters": "plot"}, {"by": "fold"}, {"na_rm": False}]),
    meaning=st.sampled_from([None, "frequency", "importance"]),
)
def test_limits_hold_the_estimate_within_0_and_1(
    predictions, seed, rows, classes, fairness, method, design, meaning
):
    frame = predictions(rows, classes, seed, gaps=seed % 2).assign(sex=lambda x: x.sex.where(x.sex != "x"))
    metric = fairness("sex")
    plain = [] if classes > 2 and fairness is ys.demographic_parity else [metric]
    weights = {"case_weights": "w", "weights_are": meaning} if meaning else {}
    resampled = rf.bootstrap(ys.metric_set(*plain, rf.per_class(metric)), 50, seed=1, method=method)
    result = resampled(frame, "obs", "pred", **design, **weights)
    lower, estimate, upper = result.dropna(subset=".lower")[[".lower", ".estimate", ".upper"]].to_numpy().T
    assert ((lower >= 0) & (lower <= estimate) & (estimate <= upper) & (upper <= 1)).all()
    assert rows == 12 or result[".lower"].isna().equals(result[".estimate"].isna())


def test_a_few_rows_that_agree_show_no_gap_but_many_do():
    assert limits_of(decisions([3, 350], [3, 500]))[0] == 0
    assert limits_of(decisions([100, 350], [100, 500]))[0] == pytest.approx(0.25, abs=0.02)


def test_subgroups_that_never_vary_still_have_a_width():
    lower, upper = limits_of(decisions([0, 0], [40, 40]))
    assert lower == 0
    assert 0.03 < upper < 0.1
    assert limits_of(decisions([0, 40], [40, 40])) == pytest.approx([0.91, 1], abs=0.02)


def test_subgroups_that_vanish_from_every_resample_leave_limits():
    frame = decisions([2] * 60, [2] * 60).assign(pred=lambda x: x.pred & (x.g % 2 == 0))
    row = rf.bootstrap(ys.equal_opportunity("g"), 200, seed=1)(frame, "obs", "pred", event_level=True).iloc[0]
    assert row[".undefined"] == 200
    assert list(row[LIMITS]) == [0, 1]


@pytest.mark.parametrize(("estimator", "trials"), [("macro", 10), ("macro_weighted", 10), ("micro", 20)])
def test_perfect_averages_are_as_sure_as_their_fewest_trials(estimator, trials):
    labels = np.tile(np.repeat(["a", "b", "c"], [10, 10, 40]), 2)
    frame = pd.DataFrame({"obs": labels, "pred": labels, "g": np.arange(120) // 60})
    pull = stats.norm.ppf(0.975) ** 2 / 2  # the squared multiplier of two equal subgroups
    found = limits_of(frame, ys.equalized_odds("g"), 20_000, estimator=estimator, strata=["g", "obs"])
    # Holding for sensitivity and specificity at once takes a little more.
    assert found[0] == 0
    assert pull / (trials + pull) < found[1] < 1.4 * pull / (trials + pull)


def test_one_subgroup_has_no_gap():
    with pytest.warns(rf.MetricWarning, match="same in every resample"):
        assert limits_of(decisions([10], [40])) == [0, 0]


def test_copies_in_a_cluster_add_nothing():
    frame = decisions([30, 60, 100], [100, 100, 100]).assign(plot=np.arange(300))
    copies = frame.loc[frame.index.repeat(5)]
    assert limits_of(copies, clusters="plot") == pytest.approx(limits_of(frame), abs=0.01)
    assert limits_of(copies)[0] > limits_of(frame)[0] + 0.05


def test_each_class_and_group_has_the_limits_of_its_own_call(predictions):
    frame = predictions(3000, 3).assign(g=lambda x: x.sex + x.fold.astype(str))
    frame.loc[(frame.g == "f1") & (frame.index % 2 == 0), "pred"] = "c"
    metric = ys.equalized_odds("g")
    result = rf.bootstrap(rf.per_class(metric), seed=1)(frame, "obs", "pred", by="fold")
    assert result[".lower"].max() > 0.2
    for (fold, level), found in result.set_index(["fold", ".level"])[LIMITS].iterrows():
        binary = frame[frame.fold == fold].assign(obs=frame.obs == level, pred=frame.pred == level)
        assert list(found) == pytest.approx(limits_of(binary, metric), abs=0.015)


def test_memory_does_not_grow_with_subgroups_times_resamples(monkeypatch):
    monkeypatch.setenv("RFMETRICS_THREADS", "1")
    frame = decisions([2] * 3000, [4] * 3000)
    tracemalloc.start()
    lower, _ = limits_of(frame, times=600)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert lower == 0
    assert peak < 3000 * 600 * 8


def test_a_comparison_spans_the_limits_of_both_models():
    sizes = [2000] * 5
    frame = decisions([400, 1000, 1000, 1000, 1000], sizes).assign(fair=decisions([1000] * 5, sizes).pred)
    compared = partial(rf.compare(PARITY, seed=1), frame, "obs")
    lower, upper = compared("pred", "fair").loc[0, LIMITS]
    (least, most), (_, slack) = limits_of(frame), limits_of(frame.assign(pred=frame.fair))
    assert [lower, upper] == pytest.approx([least - slack, most], abs=0.01)
    assert 0 < lower < 0.3 < upper
    assert list(compared("fair", "pred").loc[0, LIMITS]) == pytest.approx([-upper, -lower], abs=0.002)


def test_an_aggregate_of_ones_own_is_warned_of():
    own = ys.new_groupwise_metric(ys.accuracy, "gap", lambda table: np.ptp(table[".estimate"]))
    with pytest.warns(rf.MetricWarning, match="'gap' holds only if `aggregate` is smooth"):
        lower, upper = limits_of(decisions([10, 20], [40, 40]), own("g"), 50)
    assert lower < upper
