"""Weights have no unit, a missing one is a missing row, and one group's never touch another's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.summaries.grouping import cumsum_within
from tests.core.support import assert_same, estimates, small_blocks
from tests.core.test_invariants import WEIGHABLE, each, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

# yardstick defines these by a weighted variance or covariance whose weights count rows.
COUNTING = {"rpd"}


@each(WEIGHABLE, lambda metric: metric.name not in COUNTING)
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**60])
def test_the_unit_of_the_weights_does_not_matter(subject, unit):
    frame = with_gaps(subject.frame)
    for rows in frame, frame[:9]:  # in which some classes have one row, or none
        assert_same(
            subject.score(rows.assign(w=rows.w * unit), case_weights="w"),
            subject.score(rows, case_weights="w"),
        )


@each(WEIGHABLE)
def test_a_missing_weight_is_a_missing_row(subject):
    frame = subject.frame.assign(w=subject.frame.w.mask(subject.frame.index % 5 == 0))
    assert_same(subject.score(frame, case_weights="w"), subject.score(frame.dropna(), case_weights="w"))


@pytest.mark.parametrize("metric", [ys.rsq_vec, ys.rsq_trad_vec, ys.ccc_vec, ys.rpd_vec, ys.gini_coef_vec])
@pytest.mark.parametrize("others", [1, 2, 3])
@pytest.mark.parametrize("weightless", [(np.inf, 7), (6, -np.inf)])
def test_an_infinite_value_of_no_weight_is_like_any_other(metric, others, weightless):
    found, wanted = (
        metric(
            [truth, 1, 4, 2][: others + 1], [estimate, 2, 3, 5][: others + 1], case_weights=[0, *[1] * others]
        )
        for truth, estimate in (weightless, (6, 7))
    )
    assert_same(found, wanted)


@each(WEIGHABLE)
@pytest.mark.parametrize("heavy", ["Y", "x"])
def test_one_group_s_weights_leave_the_others_alone(subject, heavy):
    frame = subject.frame.assign(w=subject.frame.w / 7)
    skewed, others = (
        frame.assign(w=frame.w.mask(frame.g == heavy, frame.w * 1e30)),
        np.array(["Y", "x", "z"]) != heavy,
    )
    found, wanted = (subject.score(data, case_weights="w", by="g")[others] for data in (skewed, frame))
    np.testing.assert_array_equal(found, wanted)


@pytest.mark.parametrize(
    "metric", [ys.concordance_survival, ys.metric_set(rf.get_cindex), ys.roc_auc_survival]
)
def test_so_they_do_in_survival_metrics(metric):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"t": rng.random(90), "s": rng.random(90) < 0.7, "p": rng.random(90).round(1)})
    frame = frame.assign(w=rng.random(90), g=np.arange(90) % 3)
    options = {"eval_time": [0.5], "censoring": (frame.t, frame.s)} if metric is ys.roc_auc_survival else {}
    found, wanted = (
        estimates(metric(data, ("t", "s"), "p", case_weights="w", by="g", **options))
        for data in (frame.assign(w=frame.w * np.where(frame.g == 1, 1e30, 1)), frame)
    )
    assert_same(found, wanted)


def test_resamples_of_get_auc_count_rows_not_weights():
    frame = ys.hpc_cv[::20].assign(w=1.0)
    light, plain = (
        rf.bootstrap(rf.get_auc, 50, seed=1)(frame.assign(w=w), "obs", slice("VF", "L"), case_weights="w")
        for w in (2.0**-20, 1.0)
    )
    pd.testing.assert_frame_equal(light, plain)


@pytest.mark.parametrize("weight", [1e101, 1e-101])
def test_weights_whose_products_would_overflow_are_refused(weight):
    with pytest.raises(rf.InputError, match="Divide them all"):
        ys.roc_auc_vec([0, 1], [0.2, 0.7], event_level=1, case_weights=[weight, weight])


@given(st.lists(st.lists(st.floats(0, 1e40), min_size=1, max_size=9), min_size=1, max_size=6))
def test_running_sums_restart_exactly(runs):
    starts = np.cumsum([0, *map(len, runs[:-1])])
    with small_blocks(16):
        found = cumsum_within(np.concatenate(runs), starts)
    np.testing.assert_array_equal(found, np.concatenate([np.cumsum(run) for run in runs]))
