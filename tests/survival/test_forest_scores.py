"""get_brier_survival and get_auct_survival against their written definitions."""

import pickle
from statistics import NormalDist

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics.summaries import blocks
from tests.survival.samples import TIMES, forest_weights, sample, seeds, uncensored, weighted_auc

TRAIN, TEST = sample(0, 150), sample(1, 200)
FOREST = rf.survival_forest(TEST.outcomes, TEST.survival, TIMES, TRAIN.outcomes)
BOTH = pytest.mark.parametrize("score", [rf.get_brier_survival, rf.get_auct_survival])


def scores(result):
    return result.get("brier.score", result.get("auct.score"))


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_brier_is_its_definition(seed, tied):
    test = sample(seed, 80, tied)
    result = rf.get_brier_survival(
        rf.survival_forest(test.outcomes, test.survival, TIMES, TRAIN.outcomes), conf_int=0.9
    )
    weights = np.array([forest_weights(test, TRAIN, t) for t in TIMES]).T
    losses = weights * (test.survival - (test.time[:, None] > TIMES)) ** 2
    mean, error = losses.mean(axis=0), losses.std(axis=0, ddof=1) / np.sqrt(80)
    margin = NormalDist().inv_cdf(0.95) * error
    np.testing.assert_allclose(result.brier_matx, losses, rtol=1e-12)
    np.testing.assert_allclose(
        result.brier_score.T, [TIMES, mean, error, mean - margin, mean + margin, [80] * 3]
    )
    assert list(result.brier_score) == ["time", "brier.score", "std.err", "lower", "upper", "n.eval"]
    assert result.crps == pytest.approx(np.trapezoid(mean, TIMES))
    assert result.crps_std == result.crps / 2


@settings(max_examples=10)
@given(seeds, st.booleans())
def test_auc_and_its_jackknife_are_their_definitions(seed, tied):
    test = sample(seed, 80, tied)
    forest = rf.survival_forest(test.outcomes, test.survival, TIMES, TRAIN.outcomes)
    table = rf.get_auct_survival(forest, conf_int=True).auct_score
    for (_, row), t, risk in zip(table.iterrows(), TIMES, 1 - test.survival.T, strict=True):
        weights = forest_weights(test, TRAIN, t)
        sides = {"case": (test.time <= t) & (test.status == 1), "control": test.time > t}
        assert row["auct"] == pytest.approx(weighted_auc(risk, weights, **sides), rel=1e-12)
        variance = 0
        for name, side in sides.items():
            without = [
                weighted_auc(risk, weights * (np.arange(80) != i), **sides) for i in np.flatnonzero(side)
            ]
            variance += (side.sum() - 1) * np.var(without)
            shares = weights[side] / weights[side].sum()
            expected = [side.sum(), 1 / (shares**2).sum(), shares.max()]
            np.testing.assert_allclose(row[[f"n.{name}", f"n.{name}.eff", f"max.{name}.weight"]], expected)
        assert row["std.err"] == pytest.approx(np.sqrt(variance), rel=1e-9)


@BOTH
def test_a_subset_picks_rows_but_keeps_the_censoring_curve(score):
    grown = {"yvar": pd.DataFrame({"days": TEST.time, "dead": TEST.status}), "time_interest": TIMES}
    grown |= {"survival.oob": TEST.survival, "survival": np.zeros_like(TEST.survival)}
    part = rf.survival_forest((TEST.time[:90], TEST.status[:90]), TEST.survival[:90], TIMES, TEST.outcomes)
    for subset in slice(90), np.arange(200) < 90:
        assert score(grown, subset) == score(part)


@BOTH
def test_predictions_are_steps_from_one(score):
    times = [0.25, 0.5, 0.75, 3]
    stepped = np.column_stack([np.ones(200), TEST.survival[:, [0, 0, 2]]])
    assert score(FOREST, times=times) == score(
        rf.survival_forest(TEST.outcomes, stepped, times, TRAIN.outcomes)
    )


@BOTH
def test_a_censoring_matrix_of_the_kaplan_meier_curve_changes_nothing(score):
    grid = np.unique([*TRAIN.time, *TIMES])
    forest = rf.survival_forest(
        TEST.outcomes, np.exp(-np.outer(np.exp(TEST.risk), grid)), grid, TRAIN.outcomes
    )
    matrix = np.tile([uncensored(*TRAIN.outcomes, t, True) for t in grid], (200, 1))
    options = {"subset": slice(20, None), "times": TIMES, "conf_int": True}
    pd.testing.assert_frame_equal(
        scores(score(forest, cens_model=matrix, **options)), scores(score(forest, **options))
    )


@BOTH
def test_missing_rows_are_left_out_in_any_block(score, monkeypatch):
    survival, time = TEST.survival.copy(), TEST.time.copy()
    survival[:70], time[70:75] = np.nan, np.nan
    expected = scores(score(FOREST, slice(75, None), conf_int=True))
    monkeypatch.setattr(blocks, "BLOCK", 64)
    forest = rf.survival_forest((time, TEST.status), survival, TIMES, TRAIN.outcomes)
    pd.testing.assert_frame_equal(scores(score(forest, conf_int=True)), expected, rtol=1e-12)


@BOTH
def test_a_time_beyond_the_training_follow_up_is_na(score):
    forest = rf.survival_forest(TEST.outcomes, TEST.survival, TIMES, ([1, 1.5], [1, 0]))
    with pytest.warns(rf.MetricWarning, match="at time 2"):
        values = scores(score(forest, conf_int=True)).iloc[:, 1]
    assert values.isna().tolist() == [False, False, True]
    assert not rf.is_nan(values).any()


def test_the_matrix_is_optional_and_results_pickle():
    lean = rf.get_brier_survival(FOREST, keep_matrix=False)
    assert lean.brier_matx is None
    assert lean.crps == rf.get_brier_survival(FOREST).crps
    assert pickle.loads(pickle.dumps(lean)) == lean
    assert "$crps.std" in repr(lean)


def test_the_plot_shows_both_curves_and_the_reference():
    result = rf.plotBrierAUC(FOREST)
    brier, auc = result.axes
    np.testing.assert_array_equal(
        brier.lines[0].get_ydata(), rf.get_brier_survival(FOREST).brier_score["brier.score"]
    )
    np.testing.assert_array_equal(auc.lines[0].get_ydata(), rf.get_auct_survival(FOREST).auct_score["auct"])
    assert len(brier.collections) == len(auc.collections) == 1
    time, status = TRAIN.outcomes
    hazards = {t: np.sum((time == t) & (status == 1)) / np.sum(time >= t) for t in set(time)}
    overall = [np.prod([1 - h for t, h in hazards.items() if t <= until]) for until in TIMES]
    flat = rf.get_brier_survival(rf.survival_forest(TEST.outcomes, [overall] * 200, TIMES, TRAIN.outcomes))
    np.testing.assert_allclose(brier.lines[1].get_ydata(), flat.brier_score["brier.score"])
    assert (result.reference_crps, result.reference_crps_std) == pytest.approx((flat.crps, flat.crps_std))
    assert rf.plotBrierAUC(FOREST, plots="auct", show_plots=False).axes is None
    plt.close("all")


def test_the_reference_is_optional_and_auc_is_auct():
    result = rf.plotBrierAUC(FOREST, plots=["brier", "auc"], brier_null=False)
    assert (result.reference, result.reference_crps, len(result.axes[0].lines)) == (None, None, 1)
    assert result.auct == rf.get_auct_survival(FOREST, conf_int=True)
    plt.close("all")


@pytest.mark.parametrize("conf_int", [False, True])
def test_n_eval_counts_the_subjects_scored_at_each_time(conf_int):
    survival = TEST.survival.copy()
    survival[:7, 1] = np.nan
    forest = rf.survival_forest(TEST.outcomes, survival, TIMES, TRAIN.outcomes)
    assert rf.get_brier_survival(forest, conf_int=conf_int).n_eval.tolist() == [200, 193, 200]


@BOTH
@pytest.mark.parametrize(
    ("forest", "options", "cause"),
    [
        (FOREST, {"cens_model": "rfsrc"}, "grows no forests"),
        (FOREST, {"cens_model": TEST.survival[:, :2]}, "2 columns"),
        (FOREST, {"subset": [1, 2, 3]}, "from 1 and Python from 0"),
        (FOREST, {"subset": [True, False]}, "`subset` has 2"),
        (FOREST, {"subset": slice(0)}, "no row"),
        (FOREST, {"times": [2, 1]}, "not sorted"),
        (FOREST, {"conf_int": 95}, "conf_int"),
        (FOREST, {"conf_int": 1}, "conf_int"),
        (TEST.survival, {}, "survival_forest"),
        (FOREST | {"yvar": (TEST.time, TEST.status * 2)}, {}, "competing risks"),
        (FOREST | {"survival": TEST.survival + 1}, {}, "between 0 and 1"),
        (FOREST | {"time.interest": TIMES[1:]}, {}, "has 2 times"),
        (FOREST | {"forest": None}, {}, "training outcomes are unknown"),
    ],
)
def test_refusals_name_the_cause(score, forest, options, cause):
    with pytest.raises(rf.InputError, match=cause):
        score(forest, **options)
