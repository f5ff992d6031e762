"""randomForestSRC's manual on the AUC, the Brier score, the log loss and precision-recall."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

import rfmetrics as rf
from tests.core.support import PROB, P, Y, assert_same, close, fct, is_r_na, named, small_blocks, two_columns

THREE = fct("aabbc", "abc")
THREE_PROB = named(
    [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.3, 0.4, 0.3], [0.1, 0.2, 0.7], [0.3, 0.3, 0.4]], "abc"
)


def hand_till(codes, prob):
    """Pair by pair, as the manual words it."""

    def direction(own, other):
        high, low = (prob[(codes == code) & np.isfinite(prob[:, own]), own] for code in (own, other))
        if min(len(high), len(low)) < 2:
            return np.nan
        return np.mean((high[:, None] > low) + (high[:, None] == low) / 2)

    pairs = [(direction(a, b) + direction(b, a)) / 2 for a, b in combinations(range(prob.shape[1]), 2)]
    available = [pair for pair in pairs if not np.isnan(pair)]
    return np.mean(available) if available else rf.NA


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(0, 40), st.sampled_from([0, 0.1, 0.4]))
def test_auc_is_the_mean_over_available_pairs_of_both_directions(seed, classes, length, gaps):
    rng = np.random.default_rng(seed)
    codes, prob = rng.integers(-1, classes, length), rng.integers(0, 6, (length, classes)) / 5
    lost = rng.random(prob.shape) < gaps
    prob[lost] = rng.choice([np.nan, np.inf, -np.inf], lost.sum())
    y = pd.Categorical.from_codes(codes, range(classes))
    assert_same(rf.get_auc(y, prob), hand_till(codes, prob))
    with small_blocks(7):
        assert_same(rf.get_auc(y, prob), hand_till(codes, prob))


def test_auc_of_complementary_columns_is_either_direction_and_rewards_discrimination():
    assert rf.get_auc(Y, PROB) == 7 / 8
    assert rf.get_auc(Y, 1 - PROB) == 1 / 8


def test_auc_reads_columns_by_position_and_plain_labels_in_sorted_order():
    assert rf.get_auc(Y, PROB.set_axis(["p", "q"], axis=1)) == 7 / 8
    assert rf.get_auc([10, 10, 10, 10, 9, 9], PROB.to_numpy()[:, ::-1]) == 7 / 8


def test_auc_is_na_without_two_scores_in_each_of_two_classes():
    assert is_r_na(rf.get_auc(fct("aab"), two_columns([0.1, 0.2, 0.9])))
    assert is_r_na(rf.get_auc(fct("aabb"), two_columns([0.1, 0.2, 0.9, np.inf])))


def test_auc_survives_more_pairs_than_an_r_integer_holds():
    codes = np.arange(140_000) % 2
    assert rf.get_auc(codes, np.column_stack([1 - codes, codes])) == 1


def test_the_brier_score_scales_the_class_means():
    means = ((np.eye(3)[THREE.codes] - THREE_PROB.to_numpy()) ** 2).mean(axis=0)
    for normalized, scale in (True, 3 / 2), (False, 1 / 3):
        assert rf.get_brier_error(THREE, THREE_PROB, normalized) == close(scale * means.sum())
        parts = rf.get_brier_error(THREE, THREE_PROB, normalized, True)
        assert type(parts) is np.ndarray
        assert parts == close(scale * means)


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_equal_probabilities_have_a_normalized_brier_score_of_one(classes):
    y = [*range(classes), 0, 0]
    assert rf.get_brier_error(y, np.full((len(y), classes), 1 / classes)) == close(1)


def test_the_binary_brier_score_is_the_mean_squared_error_or_four_times_it():
    error = np.mean((Y.codes - P) ** 2)
    assert rf.get_brier_error(Y, PROB, normalized=False) == close(error)
    assert rf.get_brier_error(Y, PROB) == close(4 * error)


def test_brier_contributions_follow_the_columns_as_given():
    parts = rf.get_brier_error(THREE, THREE_PROB, vector=True)
    assert rf.get_brier_error(THREE, THREE_PROB[["c", "a", "b"]], vector=True) == close(parts[[2, 0, 1]])


def test_missing_brier_losses_go_class_by_class():
    prob = named([[0.5, np.nan], [np.nan, np.nan], [0.1, 0.1]])
    assert rf.get_brier_error(fct("ab."), prob, normalized=False) == 0.25 / 2
    assert rf.get_brier_error(fct("ab"), named([[0.5, 0.2], [np.nan, 0.6]]), False, True) == close(
        [0.125, 0.05]
    )
    assert is_r_na(rf.get_brier_error(fct("ab"), two_columns([np.nan, np.nan])))


@pytest.mark.parametrize("function", [rf.get_brier_error, rf.get_logloss])
def test_columns_match_by_name_or_take_the_levels_names(function):
    expected = function(THREE, THREE_PROB)
    assert function(THREE, THREE_PROB.to_numpy()) == close(expected)
    assert function(THREE, THREE_PROB[["c", "a", "b"]]) == close(expected)
    with pytest.raises(rf.InputError, match=r"`prob`.*Rename"):
        function(THREE, THREE_PROB.set_axis(["x", "y", "z"], axis=1))


def test_log_loss_is_the_mean_natural_log_of_the_observed_class():
    assert rf.get_logloss(THREE, THREE_PROB) == close(-np.log([0.6, 0.2, 0.4, 0.2, 0.4]).mean())


def test_log_loss_omits_missing_losses_only():
    assert rf.get_logloss(fct("abb"), named([[0.5, np.nan], [0.5, np.nan], [0.5, 0.5]])) == close(np.log(2))


def test_a_zero_probability_is_dropped_if_robust_and_otherwise_infinite():
    assert rf.get_logloss(fct("abb"), two_columns([0.5, 0.5, 0])) == close(np.log(2))
    assert rf.get_logloss(fct("abb"), two_columns([0.5, 0.5, 0]), robust=False) == np.inf


def test_log_loss_clips_nothing():
    assert rf.get_logloss(fct("ab"), two_columns([0, 1e-300])) == close(150 * np.log(10))


def test_log_loss_is_nan_when_no_loss_remains():
    assert rf.is_nan(rf.get_logloss(fct("ab"), two_columns([1, 0])))


def test_an_unused_level_adds_one_zero_to_the_log_loss():
    assert rf.get_logloss(fct("ab", "abc"), [[0.5, 0.25, 0.25]] * 2) == close(np.log(8) / 3)


def test_log_loss_needs_every_observed_label():
    with pytest.raises(rf.InputError, match=r"`y` is missing.*Drop"):
        rf.get_logloss(fct("a.b"), two_columns([0.5] * 3))


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=25))
def test_the_pr_area_integrates_the_interpolated_curve_beside_the_positive_share(rows):
    truth, scores = np.array([(1, 0), (0, 1), *rows]).T
    counts = [(0, 0)] + [np.bincount(truth[scores >= cut], minlength=2) for cut in np.unique(scores)[::-1]]

    def precision(tp, fp_above, tp_above, slope):
        return tp / (tp + fp_above + slope * (tp - tp_above))

    area = sum(
        quad(precision, tp0, tp1, (fp0, tp0, (fp1 - fp0) / (tp1 - tp0)))[0]
        for (fp0, tp0), (fp1, tp1) in pairwise(counts)
        if tp1 > tp0
    )
    areas = rf.get_pr_auc(truth, scores)
    assert type(areas) is np.ndarray
    assert areas == pytest.approx([area / truth.sum(), truth.mean()], rel=1e-9)


@pytest.mark.parametrize(
    "yhat", [P[:, None], PROB[["yes"]], PROB, PROB[["yes", "no"]], PROB.to_numpy(), 100 * P - 50]
)
def test_every_shape_of_pr_scores_selects_the_positive_class(yhat):
    assert rf.get_pr_auc(Y, yhat) == close(rf.get_pr_auc(Y, P))
    assert rf.get_pr_curve(Y, yhat)["precision"].equals(rf.get_pr_curve(Y, P)["precision"])


@pytest.mark.parametrize(
    ("truth", "column"),
    [
        ([1, 1, 1, 0], 1),
        (rf.factor([1, 1, 1, 0], [1, 0]), 0),
        (fct("bbba"), 0),
        (fct("aaab"), 1),
        (fct("abab"), 0),
        (fct("abab", "ba"), 0),
    ],
)
def test_the_positive_class_is_one_or_else_the_rarer_or_else_the_first(truth, column):
    codes = rf.factor(truth).codes
    scores = np.zeros((4, 2))
    scores[:, column] = codes == column
    assert rf.get_pr_auc(truth, scores).tolist() == [1, np.mean(codes == column)]


def test_the_positive_class_is_chosen_before_rows_are_dropped():
    areas = rf.get_pr_auc(fct("aaabb."), [np.nan, np.inf, 0.1, 0.8, 0.9, 0.95])
    assert areas == close([1, 2 / 3])


@pytest.mark.parametrize(
    ("truth", "scores"),
    [(fct("aab"), [0.1, 0.2, np.nan]), (fct("aa"), [0.1, 0.2]), (fct("abc", "abc"), [0.1, 0.2, 0.3])],
)
def test_precision_recall_is_unavailable_unless_both_of_two_classes_remain(truth, scores):
    assert is_r_na(rf.get_pr_auc(truth, scores))
    assert len(rf.get_pr_auc(truth, scores)) == 2
    assert rf.get_pr_curve(truth, scores) is None


def test_the_pr_curve_runs_from_full_recall_down_to_none():
    curve = rf.get_pr_curve(Y, P)
    assert list(curve) == ["recall", "precision", "threshold"]
    assert (curve["recall"].diff().dropna() <= 1e-15).all()
    assert curve.iloc[0].tolist() == curve.iloc[1].tolist() == close([1, 1 / 3, 0.1])
    assert curve.iloc[-1].tolist() == [0, 1, 0.85]


def test_the_pr_curve_interpolates_at_each_hundredth_of_few_positives():
    between = rf.get_pr_curve(Y, P).query("threshold == 0.4")[::-1]
    true = np.append(np.linspace(1, 2, 51), 2)
    assert between["recall"].to_numpy() == close(true / 2)
    assert between["precision"].to_numpy() == close(true / (true + 1))


def test_a_constant_score_gives_a_flat_pr_curve():
    assert rf.get_pr_curve(Y, np.ones(6))["precision"].to_numpy() == close([1 / 3] * 3)
