"""What holds for every registered survival and quantile metric."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.summaries import blocks
from tests.survival.samples import TIMES, sample, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

OURS = [m for m in METRICS.values() if m.kind.family in ("survival", "quantile") and m.formula]
each_metric = pytest.mark.parametrize("metric", OURS, ids=lambda metric: metric.name)
few = settings(max_examples=8)
TRAIN = ys.Surv(*sample(0, 200).outcomes)
COLUMNS, RISKS, LEVELS = ["a", "b", "c"], ["x", "y", "z"], [0.2, 0.5, 0.9]


def frame(seed, rows=90, tied=True):
    s = sample(seed, rows, tied)
    data = pd.DataFrame(s.survival, columns=COLUMNS)
    data[RISKS], data["event"] = 1 - s.survival, s.status * (1 + (np.arange(rows) % 4 == 0))
    return data.assign(time=s.time, status=s.status, risk=s.risk, w=s.weights, g=np.arange(rows) ** 2 % 5)


def table(metric, data, scorer=None, **more):
    scorer = scorer or ys.metric_set(metric.function)
    if metric.kind.name == "quantile":
        return scorer(
            data, "risk", dict(zip(LEVELS, COLUMNS, strict=True)), quantile_levels=[0.1, 0.5, 0.6], **more
        )
    if metric.kind.name == "absolute_risk":
        return scorer(data, ("time", "event"), *RISKS, eval_time=TIMES, cause=1, **more)
    if metric.kind.takes_columns:
        return scorer(data, ("time", "status"), *COLUMNS, eval_time=TIMES, censoring=TRAIN, **more)
    return scorer(data, ("time", "status"), estimate="risk", **more)


def score(*args, **more):
    return np.asarray(table(*args, **more)[".estimate"])


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-13)


def test_all_are_registered():
    assert len(OURS) == 13
    assert [m.name for m in ys.get_metrics("dynamic_survival").metrics] == [
        "brier_survival",
        "roc_auc_survival",
    ]
    for kind in "integrated_survival", "static_survival", "linear_pred_survival", "quantile":
        assert len(ys.get_metrics(kind).metrics) == 1


@each_metric
@few
@given(seeds, st.booleans())
def test_row_order_does_not_matter(metric, seed, tied):
    data = frame(seed, tied=tied)
    shuffled = data.sample(frac=1, random_state=0)
    assert_close(score(metric, shuffled, case_weights="w"), score(metric, data, case_weights="w"))


@each_metric
@few
@given(seeds, st.sampled_from([90, 2000]), st.booleans(), st.sampled_from([None, "w"]))
def test_groups_score_as_one_at_a_time(metric, seed, rows, tied, weights):
    data = frame(seed, rows, tied)
    apart = [score(metric, part, case_weights=weights) for _, part in data.groupby("g")]
    assert_close(score(metric, data, case_weights=weights, by="g"), np.concatenate(apart))


@each_metric
def test_the_record_says_whether_weights_repeat_rows(metric):
    data = frame(3)
    weighted, repeated = (
        score(metric, data, case_weights="w"),
        score(metric, data.loc[data.index.repeat(data.w)]),
    )
    assert np.allclose(weighted, repeated, rtol=1e-10, atol=0) == metric.weights_repeat_rows


@each_metric
def test_rows_that_lack_a_truth_or_a_weight_are_not_there(metric):
    data = frame(4)
    spoilt = data.copy()
    spoilt.loc[:4, ["time", "risk"]], spoilt.loc[5:9, "w"], spoilt.loc[10:14, "w"] = np.nan, np.nan, 0.0
    assert_close(score(metric, spoilt, case_weights="w"), score(metric, data[15:], case_weights="w"))


@each_metric
@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, pd.DataFrame.convert_dtypes])
def test_containers_agree_and_stay_unchanged(metric, convert):
    data = frame(5)
    expected = score(metric, data, by="g", case_weights="w")
    assert_close(score(metric, convert(data), by="g", case_weights="w"), expected)
    pd.testing.assert_frame_equal(data, frame(5))


@each_metric
def test_single_precision_is_computed_in_double(metric):
    narrow = frame(6, tied=False).astype(np.float32)
    assert_close(
        score(metric, narrow, case_weights="w"), score(metric, narrow.astype(float), case_weights="w")
    )


@pytest.mark.parametrize("metric", [m for m in OURS if m.package == "yardstick"], ids=lambda m: m.name)
def test_the_vector_form_agrees(metric):
    data = frame(7)
    truth, weights = ys.Surv(data.time, data.status), {"case_weights": data.w}
    if metric.kind.name == "quantile":
        found = metric.vector(
            data.risk, ys.quantile_pred(data[COLUMNS], LEVELS), quantile_levels=[0.1, 0.5, 0.6], **weights
        )
    elif metric.kind.takes_columns:
        found = metric.vector(truth, data[COLUMNS], eval_time=TIMES, censoring=TRAIN, **weights)
    elif metric.vector:
        found = metric.vector(truth, data.risk, **weights)
    else:
        found = metric.function(data.time, data.status, data.risk, data.w)
    found = found[".estimate"] if isinstance(found, pd.DataFrame) else found
    assert_close(found, score(metric, data, case_weights="w"))


@each_metric
def test_blocks_do_not_matter(metric, monkeypatch):
    data = frame(8, 3000)
    data.loc[::50, "a"] = np.nan
    expected = score(metric, data, by="g", case_weights="w")
    monkeypatch.setattr(blocks, "BLOCK", 256)
    assert_close(score(metric, data, by="g", case_weights="w"), expected)


@each_metric
def test_sets_pickle(metric):
    revived = pickle.loads(pickle.dumps(ys.metric_set(metric.function)))
    assert_close(score(metric, frame(9), revived), score(metric, frame(9)))
