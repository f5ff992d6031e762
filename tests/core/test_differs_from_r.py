"""`DiffersFromR` in each way to call a metric. tests/parity holds its conditions to R's recorded answers."""

import subprocess
import sys
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.engine import plan

COUNTS = pd.DataFrame({"y": np.arange(160.0, 200), "e": np.arange(40) // 2 + 170.0, "g": [0, 1] * 20})
COUNTS["other"] = COUNTS.e[::-1].to_numpy()
CLASSES = pd.DataFrame(
    {"y": rf.factor(list("abab")), "e": rf.factor(list("abbb")), "p": [0.9, 0.4, 0.3, 0.1], "g": [0, 0, 1, 1]}
)


def told(function, *args, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        function(*args, **options)
    found = [x for x in caught if x.category is rf.DiffersFromR]
    assert all(x.filename == __file__ and "\n" not in str(x.message) for x in found)
    return [x.message.entry for x in found]


def test_it_is_filtered_by_class_or_by_entry_but_not_as_a_metric_warning():
    both = ys.metric_set(ys.gini_coef, ys.poisson_log_loss)

    def under(message, category):
        warnings.filterwarnings("ignore", message, category)
        both(COUNTS, "y", "e")

    assert told(under, "", rf.MetricWarning) == ["gini-ties", "poisson-large-counts"]
    assert told(under, "gini-ties", rf.DiffersFromR) == ["poisson-large-counts"]
    assert told(under, "", rf.DiffersFromR) == []


def test_yardsticks_own_survival_data_lack_a_prediction():
    assert told(ys.brier_survival, ys.lung_surv, "surv_obj", ".pred") == ["brier-survival-missing-prediction"]


def test_groups_are_judged_apart():
    assert told(ys.gini_coef, COUNTS, "y", "e", by="g") == []
    by_group = CLASSES.assign(w=[1, 1, 2, 2])
    assert told(ys.brier_class, by_group, "y", "p", case_weights="w", by="g") == []
    assert told(ys.brier_class, by_group, "y", "p", case_weights="w") == ["softmax-weights"]


@pytest.mark.parametrize("copies", [1, 500])
def test_a_group_that_is_na_in_both_does_not_differ(copies):
    frame = pd.concat([CLASSES.assign(w=[1, 2, 1, 1])] * copies + [CLASSES[:1].assign(p=np.nan, w=1)])
    assert told(ys.brier_class, frame, "y", "p", case_weights="w", by="g", na_rm=False) == []
    assert told(ys.brier_class, frame, "y", "p", case_weights="w", by="g") == ["softmax-weights"]


def test_batches_of_groups_tell_once(monkeypatch):
    monkeypatch.setattr(plan, "CELLS_PER_BATCH", 2)
    frame = CLASSES.assign(w=[1, 2, 1, 2])
    assert told(ys.brier_class, frame, "y", "p", case_weights="w", by="g") == ["softmax-weights"]


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(("last", "expected"), [(1, []), (2, ["softmax-weights"])])
def test_one_unequal_weight_among_many_blocks_is_found(lazy, last, expected):
    frame = CLASSES.take(np.arange(300_000) % 4).reset_index(drop=True).assign(w=1.0)
    frame.loc[len(frame) - 1, "w"] = last
    frame = dd.from_pandas(frame, npartitions=3) if lazy else frame
    assert told(ys.brier_class, frame, "y", "p", case_weights="w") == expected


@pytest.mark.parametrize(("row", "expected"), [(2, []), (-1, ["zero-weight-rows"])])
def test_a_weightless_row_matters_only_outside_the_range_of_all_partitions(row, expected):
    frame = COUNTS.assign(w=COUNTS.y != COUNTS.y.iloc[row]).astype(float)
    assert (
        told(ys.rmse_relative, dd.from_pandas(frame, npartitions=20), "y", "e", case_weights="w") == expected
    )


def test_one_mixed_tie_among_many_is_found():
    truth = np.arange(5000.0) // 2
    assert told(ys.gini_coef_vec, truth, truth) == []
    assert told(ys.gini_coef_vec, truth + (np.arange(5000) == 2) / 2, truth) == ["gini-ties"]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 6), st.booleans()), min_size=1, max_size=16))
def test_rpiq_warns_exactly_where_the_order_of_ties_moves_it(rows):
    frame = pd.DataFrame(rows, columns=["y", "w", "g"]).assign(e=0.5)

    def spread(ranked):
        return np.ptp(np.interp([0.25, 0.75], ranked.w.cumsum() / ranked.w.sum(), ranked.y))

    moved = any(
        abs(spread(x.sort_values("y", kind="stable")) - spread(x.sort_values(["y", "w"]))) > 1e-9
        for _, x in frame.groupby("g")
    )
    assert told(ys.rpiq, frame, "y", "e", case_weights="w", by="g") == ["rpiq-tied-truths"] * moved


def test_only_a_set_that_r_would_score_tells_of_its_option():
    f_meas = ys.metric_set(ys.f_meas)
    assert told(f_meas, CLASSES, "y", estimate="e", beta=2) == ["set-option"]
    assert told(f_meas, CLASSES, "y", estimate="e", beta=1, na_rm=False) == []
    assert told(ys.metric_tweak("f2", ys.f_meas, beta=2), CLASSES, "y", estimate="e") == []
    assert told(ys.metric_set(ys.huber_loss), COUNTS, "y", "e", delta=2) == []


def test_resampling_tells_of_the_estimate_alone():
    def gini(truth, estimate, **options):
        return ys.gini_coef_vec(truth, estimate)

    for metric in ys.gini_coef, ys.new_numeric_metric(gini, "maximize"):
        assert told(rf.bootstrap(metric, 50, seed=1, method="bca"), COUNTS, "y", "e") == ["gini-ties"]
        assert told(rf.compare(metric, 50, seed=1), COUNTS, "y", "e", "other") == ["gini-ties"]


def test_a_difference_that_only_resamples_have_is_not_told():
    def of_doubled(truth, estimate, **options):
        return ys.poisson_log_loss_vec([171 if len(set(truth)) < len(truth) else 1], [1])

    assert told(rf.bootstrap(ys.new_numeric_metric(of_doubled, "minimize"), 50), COUNTS, "y", "e") == []


def test_a_scorer_does_not_tell():
    scoring = rf.scorer(ys.poisson_log_loss)
    assert told(cross_val_score, LinearRegression(), COUNTS[["e"]], COUNTS.y, scoring=scoring) == []
    assert told(ys.poisson_log_loss, COUNTS, "y", "e") == ["poisson-large-counts"]


def test_the_command_prints_one_line_and_succeeds(tmp_path):
    COUNTS.to_csv(file := tmp_path / "counts.csv")
    options = "--truth", "y", "--estimate", "e", "--metrics", "poisson_log_loss", "--by", "g"
    command = [sys.executable, "-m", "rfmetrics", "score", file, *options, "--task", "numbers"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Warning: poisson-large-counts: ")
    assert "poisson_log_loss" in done.stdout
