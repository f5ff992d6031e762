"""A proportion of 0 or 1 has exact binomial limits."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.inference import proportions

LIMITS = [".lower", ".upper"]
PROPORTIONS = {name: metric.function for name, metric in METRICS.items() if metric.trials}


def perfect(*sizes, **more):
    labels = rf.factor(np.array(list("abcde"))[: len(sizes)].repeat(sizes))
    return pd.DataFrame({"obs": labels, "pred": labels, **more})


def binomial(successes, trials):
    return list(stats.binomtest(successes, trials).proportion_ci())


@pytest.mark.filterwarnings("error:.*same in every resample")
@pytest.mark.parametrize("method", ["percentile", "bca"])
@pytest.mark.parametrize(
    ("trials", "lower", "upper"),  # R: binom.test(n, n), and binom.test(0, n, conf.level = 0.9)
    [
        (1, 0.025, 0.95),
        (7, 0.5903836027749966, 0.3481636551311608),
        (20, 0.8315665290169146, 0.1391083406682652),
        (500, 0.992649389948092264, 0.005973551516349557),
    ],
)
def test_the_limits_are_those_of_binom_test(trials, lower, upper, method):
    call = perfect(trials, 30), "obs", "pred"
    every = rf.bootstrap(ys.sens, 50, seed=1, method=method)(*call, strata="obs")
    none = rf.bootstrap(ys.miss_rate, 50, 0.9, seed=1, method=method)(*call, strata="obs")
    assert list(every.loc[0, LIMITS]) == pytest.approx([lower, 1], rel=1e-12)
    assert list(none.loc[0, LIMITS]) == pytest.approx([0, upper], rel=1e-12)


@pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
@pytest.mark.parametrize("name", PROPORTIONS)
def test_each_proportion_has_its_own_denominator(name):
    random, checked = np.random.default_rng(0), 0
    for _ in range(60):
        tp, fp, fn, tn = random.integers(2, 40, 4) * (random.random(4) < 0.6)
        successes, failures = {
            "accuracy": (tp + tn, fp + fn),
            **dict.fromkeys(["sens", "sensitivity", "recall"], (tp, fn)),
            **dict.fromkeys(["spec", "specificity"], (tn, fp)),
            **dict.fromkeys(["precision", "ppv"], (tp, fp)),
            "npv": (tn, fn),
            "miss_rate": (fn, tp),
            "fall_out": (fp, tn),
            "detection_prevalence": (tp + fp, fn + tn),
        }[name]
        resampled, table = rf.bootstrap(PROPORTIONS[name], 50, seed=1), np.array([[tp, fp], [fn, tn]])
        second = {} if name == "accuracy" else {"event_level": "second"}
        for row in resampled(table).iloc[0], resampled(table[::-1, ::-1], **second).iloc[0]:
            if row[".estimate"] in (0, 1):
                assert list(row[LIMITS]) == pytest.approx(binomial(successes, successes + failures))
                checked += 1
    assert checked > 10


def test_each_class_and_group_has_its_own_trials():
    frame = pd.concat([perfect(20, 30, 40, g=1), perfect(25, 35, 45, g=2)], ignore_index=True)
    frame.loc[:3, "pred"], frame.loc[60:64, "obs"] = "b", None
    for data in frame, dd.from_pandas(frame, npartitions=2):
        found = rf.bootstrap(rf.per_class(ys.sens), 200, seed=1)(data, "obs", "pred", by="g")[
            LIMITS
        ].to_numpy()
        assert found[0, 0] < 0.8 < found[0, 1] < 1
        np.testing.assert_allclose(found[1:], [binomial(n, n) for n in (30, 35, 25, 35, 45)])


@pytest.mark.parametrize(
    ("metric", "sizes"), [(ys.sens, (9, 20, 31)), (ys.ppv, (9, 20, 31)), (ys.spec, (25, 35))]
)
def test_a_micro_average_with_a_trial_for_each_row(metric, sizes):
    row = rf.bootstrap(metric, 50, seed=1)(perfect(*sizes), "obs", "pred", estimator="micro").iloc[0]
    assert list(row[LIMITS]) == pytest.approx(binomial(60, 60))


@pytest.mark.parametrize(
    ("metric", "sizes", "options"),
    [
        (ys.sens, (20, 30, 40), {}),
        (ys.sens, (20, 30), {"estimator": "macro"}),
        (ys.spec, (20, 30, 40), {"estimator": "micro"}),
        (ys.ppv, (20, 30), {"prevalence": 0.1}),
        (ys.f_meas, (20, 30), {}),
    ],
)
def test_what_is_no_binomial_keeps_the_warning(metric, sizes, options):
    with pytest.warns(rf.MetricWarning, match="same in every resample"):
        result = rf.bootstrap(metric, 50, seed=1)(perfect(*sizes), "obs", "pred", **options)
    assert list(result.loc[0, LIMITS]) == [1, 1]


def test_a_difference_of_proportions_is_no_binomial():
    with pytest.warns(rf.MetricWarning, match="same in every resample"):
        result = rf.compare(ys.accuracy, 50, seed=1)(perfect(20, 30), "obs", "pred", "obs")
    assert list(result.loc[0, LIMITS]) == [0, 0]


@pytest.mark.parametrize("cells", [proportions.CELLS_PER_BATCH, 20])
@pytest.mark.parametrize("clusters", [None, "plot"])
@pytest.mark.parametrize("meaning", ["frequency", "importance"])
def test_weights_and_clusters_give_an_effective_number(meaning, clusters, cells, monkeypatch):
    monkeypatch.setattr(proportions, "CELLS_PER_BATCH", cells)
    random = np.random.default_rng(0)
    frame = perfect(*[60] * 5, w=random.integers(0, 9, 300), plot=random.integers(40, size=300))
    weights = frame.groupby(["obs", "plot" if clusters else frame.index], observed=True).w.sum()
    trials = weights.groupby("obs", observed=True).sum()
    if clusters or meaning == "importance":
        trials = trials**2 / (weights**2).groupby("obs", observed=True).sum()
    result = rf.bootstrap(rf.per_class(ys.recall), 50, seed=1)(
        frame, "obs", "pred", case_weights="w", weights_are=meaning, clusters=clusters
    )
    assert list(result[".lower"]) == pytest.approx(stats.beta.ppf(0.025, trials, 1))
