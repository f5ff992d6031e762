"""Paths that only large inputs take, and the memory they may use."""

import datetime
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.engine import plan

ROWS = 4_000_000


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    score = rng.random(ROWS)
    return pd.Categorical.from_codes((rng.random(ROWS) > score).astype(np.int8), ["yes", "no"]), score


def test_counts_and_sums_use_little_memory(large, monkeypatch):
    monkeypatch.setenv("RFMETRICS_THREADS", "2")
    truth, score = large
    narrow = score.astype(np.float32)
    for call in (
        lambda: ys.mcc_vec(truth, truth[::-1], case_weights=score),
        lambda: ys.mn_log_loss_vec(truth, narrow),
        lambda: ys.ccc_vec(score, narrow),
    ):
        assert peak_bytes(call) < 16e6


def test_ranking_uses_under_three_times_the_scores(large):
    truth, score = large
    constant = np.zeros(ROWS)
    assert peak_bytes(lambda: ys.roc_auc_vec(truth, score)) < 3 * score.nbytes
    assert peak_bytes(lambda: ys.roc_auc_vec(truth, constant, case_weights=score)) < 3 * score.nbytes


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("weighted", [False, True])
def test_sorted_scores_give_the_same_area(large, step, weighted):
    truth, score = large[0][:5000], large[1][:5000]
    order, weights = score.argsort()[::step], score if weighted else None
    sorted_weights = weights[order] if weighted else None
    assert ys.pr_auc_vec(truth[order], score[order], case_weights=sorted_weights) == pytest.approx(
        ys.pr_auc_vec(truth, score, case_weights=weights), rel=1e-13
    )


def test_text_labels_keep_their_class_across_blocks():
    codes = np.repeat(np.arange(200)[::-1], 1000)  # later blocks bring new labels, past what a byte holds
    labels = np.array([f"c{code:03}" for code in range(200)] + [None])
    predicted = np.where(np.arange(len(codes)) % 7 == 0, 200, np.roll(codes, 10))
    table = ys.conf_mat(pd.DataFrame({"y": labels[codes], "e": labels[predicted]}), "y", "e").table
    assert np.array_equal(table, pd.crosstab(predicted, codes).iloc[:200])
    assert list(table.index) == list(labels[:200])


def test_batches_of_groups_give_the_same_table(monkeypatch):
    frame = ys.hpc_cv
    frame.loc[5, "pred"] = np.nan
    scores = ys.metric_set(ys.f_meas, ys.kap, ys.roc_auc, rf.per_class(ys.sens))

    def table():
        return scores(frame, "obs", slice("VF", "L"), estimate="pred", by="Resample", na_rm=False)

    whole = table()
    monkeypatch.setattr(plan, "CELLS_PER_BATCH", 12)
    pd.testing.assert_frame_equal(table(), whole, rtol=1e-13)


def test_many_groups_of_many_classes_need_no_cube():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.integers(0, [200, 200, 30_000], (200_000, 3)), columns=["y", "e", "g"])
    assert peak_bytes(lambda: ys.accuracy(frame, "y", "e", by="g")) < 100e6


def test_a_polars_date_key_stays_a_date():
    frame = pl.DataFrame({"y": [1.0], "day": [datetime.date(2020, 1, 2)]})
    assert ys.rmse(frame, "y", "y", by="day")["day"].equals(frame["day"], check_dtypes=True)
