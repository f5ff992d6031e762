"""randomForestSRC's manual on assigning classes and counting mistakes."""

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from tests.core.support import PROB, Y, close, fct, is_r_na, named, two_columns


def test_the_bayes_rule_takes_the_largest_probability_and_the_column_names_as_levels():
    assigned = rf.get_bayes_rule(named([[0.2, 0.7, 0.1], [0.5, 0.2, 0.3]], "zam"))
    assert isinstance(assigned, pd.Categorical)
    assert list(assigned) == ["a", "z"]
    assert list(assigned.categories) == ["z", "a", "m"]


def test_ties_are_broken_at_random_among_the_tied_only():
    counts = rf.get_bayes_rule(named([[0.4, 0.2, 0.4]] * 4000, "abc")).value_counts()
    assert counts["b"] == 0
    assert 1700 < counts["a"] < 2300


def test_only_a_row_with_no_probability_at_all_gets_no_class():
    assigned = rf.get_bayes_rule(named([[np.nan, rf.NA], [np.nan, 0.1]]))
    assert assigned.codes.tolist() == [-1, 1]


@pytest.mark.parametrize("prob", [PROB.to_numpy(), pd.DataFrame(PROB.to_numpy()), PROB["yes"]])
def test_the_bayes_rule_needs_column_names(prob):
    with pytest.raises(rf.InputError, match=r"`prob` has no column names.*columns="):
        rf.get_bayes_rule(prob)


def test_with_frequencies_the_minority_wins_from_its_own_frequency_up():
    prob = two_columns([0.24, 0.25, 0.26])
    assert list(rf.get_bayes_rule(prob, [0.75, 0.25])) == ["a", "b", "b"]
    assert list(rf.get_bayes_rule(prob[["b", "a"]], [0.25, 0.75])) == ["a", "b", "b"]


def test_with_equal_frequencies_the_first_column_is_the_minority():
    assert list(rf.get_bayes_rule(two_columns([0.5]), [0.5, 0.5])) == ["a"]
    assert list(rf.get_bayes_rule(two_columns([0.5])[["b", "a"]], [0.5, 0.5])) == ["b"]


@pytest.mark.parametrize(
    ("prob", "frequencies"),
    [(two_columns([np.nan]), [0.7, 0.3]), (named([[1, 0, 0]], "abc"), [0.7, 0.3]), (PROB, [1.0])],
)
def test_the_frequency_rule_is_for_two_finite_columns(prob, frequencies):
    with pytest.raises(rf.InputError, match="class_relfrq"):
        rf.get_bayes_rule(prob, frequencies)


def test_the_confusion_matrix_has_observed_rows_and_a_rounded_error_column():
    table = rf.get_confusion(fct("aaab"), fct("abbb"))
    assert table.to_dict("split") == {
        "index": ["a", "b"],
        "columns": ["a", "b", "class.error"],
        "data": [[1, 2, 0.6667], [0, 1, 0]],
    }


def test_the_confusion_matrix_leaves_out_pairs_with_a_gap():
    assert rf.get_confusion(fct("aa.bb"), fct("a.abb")).equals(rf.get_confusion(fct("abb"), fct("abb")))


def test_an_unused_level_keeps_its_row_and_column():
    table = rf.get_confusion(fct("ab", "abc"), fct("ab", "abc"))
    assert table.shape == (3, 4)
    assert rf.is_nan(table.loc["c", "class.error"])


@pytest.mark.parametrize("prob", [PROB, PROB.to_numpy(), PROB.to_numpy().tolist()])
def test_probabilities_named_or_not_are_assigned_by_the_largest(prob):
    assert rf.get_confusion(Y, prob).equals(rf.get_confusion(Y, rf.get_bayes_rule(PROB)))
    assert rf.get_confusion(Y, prob).to_numpy().tolist() == [[3, 1, 0.25], [1, 1, 0.5]]


def test_another_rule_is_scored_through_its_factor():
    table = rf.get_confusion(Y, rf.get_bayes_rule(PROB, [4 / 6, 2 / 6]))
    assert table.to_numpy().tolist() == [[2, 2, 0.5], [0, 2, 0]]


@pytest.mark.parametrize("levels", ["ba", "abc"])
def test_a_predicted_factor_must_have_the_same_levels(levels):
    with pytest.raises(rf.InputError, match=r"`y` and `class_or_prob`.*rf\.factor"):
        rf.get_confusion(fct("ab"), fct("ab", levels))


def test_class_errors_are_unnamed_unrounded_and_for_observed_classes_only():
    errors = rf.get_misclass_error(fct("cccaa", "cba"), fct("cbbaa", "cba"))
    assert type(errors) is np.ndarray
    assert errors == close([2 / 3, 0])


def test_class_errors_of_plain_labels_come_in_sorted_order():
    assert rf.get_misclass_error([10, 9, 9, 2], [2, 9, 2, 2]).tolist() == [0, 0.5, 1]
    assert rf.get_misclass_error(["B", "a", "a"], ["a", "a", "a"]).tolist() == [0, 1]


def test_a_missing_prediction_makes_its_class_error_na():
    first, second = rf.get_misclass_error(fct("aabb"), fct("a.ba"))
    assert is_r_na(first)
    assert second == 0.5


def test_class_errors_need_every_observed_label():
    with pytest.raises(rf.InputError, match=r"`y` is missing.*Drop"):
        rf.get_misclass_error(fct("a.b"), fct("aab"))
