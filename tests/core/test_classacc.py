"""NPEL's classAcc."""

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from tests.core.support import close, fct, is_r_na

PRED, VALID = fct("aabccc", "abc"), fct("abbcca", "abc")


def test_the_components_of_a_categorical_result():
    result = rf.classAcc(PRED, VALID)
    assert list(result) == ["confMatrix", "userAcc", "prodAcc", "classLevelAcc", "overallAcc", "kappa"]
    assert result.confMatrix.to_numpy().tolist() == [[1, 1, 0], [0, 1, 0], [1, 0, 2]]
    assert result.userAcc.to_dict() == close({"a": 1 / 2, "b": 1, "c": 2 / 3})
    assert result.prodAcc.to_dict() == close({"a": 1 / 2, "b": 1 / 2, "c": 1})
    assert result.classLevelAcc.to_dict() == close({"a": 1 / 3, "b": 1 / 2, "c": 2 / 3})
    assert (result.overallAcc, result.kappa) == close((2 / 3, 1 / 2))


def test_weights_are_summed_in_place_of_rows():
    counts = [2, 1, 3, 1, 1, 4]
    assert rf.classAcc(PRED, VALID, counts) == rf.classAcc(PRED.repeat(counts), VALID.repeat(counts))


def test_level_order_is_ignored_and_unused_levels_go():
    ordered = rf.factor(PRED, list("zcba"), ordered=True)
    assert rf.classAcc(ordered, fct("abbcca", "bac")) == rf.classAcc(PRED, VALID)


@pytest.mark.parametrize(
    "order",
    [["2", "9", "10"], ["10", "2", "a", "B"], ["0", "1.05", "1.5"], ["A01", "A1"], ["ash", "Bog", "dry"]],
)
def test_labels_stay_untouched_and_sort_as_numbers_only_if_all_are(order):
    assert list(rf.classAcc(order[::-1], order).userAcc.index) == order


def test_a_class_never_predicted_has_no_user_accuracy():
    assert rf.is_nan(rf.classAcc(["a", "a"], ["a", "b"]).userAcc["b"])


def test_class_names_are_subset_to_the_numbers_present():
    result = rf.classAcc(rf.factor([3, 1]), [3, 1], classNames=["bog", "fen", "marsh", "swamp"])
    assert list(result.confMatrix.index) == list(result.confMatrix) == ["bog", "marsh"]


@pytest.mark.parametrize("labels", [["a", "b"], rf.factor([1, 3]), rf.factor([0, 1]), [1.5, 2.5]])
def test_class_names_that_cannot_apply_are_not_ignored_silently(labels):
    with pytest.warns(rf.MetricWarning, match="`classNames` is ignored"):
        assert rf.classAcc(labels, labels, classNames=["x", "y"]) == rf.classAcc(labels, labels)


def test_numbers_give_r_squared_and_the_mean_squared_error():
    result = rf.classAcc([1.5, 2.5, 2.75], [1, 2, 4])
    assert dict(result) == close({"overallAcc": 1 - 2.0625 / (14 / 3), "mse": 2.0625 / 3})


def test_a_missing_number_spreads():
    assert is_r_na(list(rf.classAcc([1.5, None], [1, 2]).values()))
    assert rf.is_nan(list(rf.classAcc([1.5, np.nan], [1, 2]).values())).all()


@pytest.mark.parametrize("pred", [[1, 2, 2], [1.0, 2.0, np.nan]])
def test_whole_numbers_must_be_declared_classes_or_measurements(pred):
    with pytest.raises(rf.InputError, match=r"`pred`.*rf\.factor\(pred\).*continuous=True"):
        rf.classAcc(pred, [1, 2, 3])
    assert "mse" in rf.classAcc(pred, [1, 2, 3], continuous=True)
    assert rf.classAcc(pred, [1, 2, 3], continuous=False) == rf.classAcc(rf.factor(pred), [1, 2, 3])


def test_weights_are_refused_for_numbers():
    with pytest.raises(rf.InputError, match="`weights` apply to classes only"):
        rf.classAcc([1.5, 2.5], [1, 2], [1, 1])


@pytest.mark.parametrize(
    ("labels", "legend"),
    [
        (rf.factor([0, 210, 0]), {210.0: "bog", "0": "fen", 7: "unused"}),
        (["x", "y", "x"], {"y": "bog", "x": "fen"}),
        ([False, True, False], {True: "bog", False: "fen"}),
    ],
)
def test_class_names_may_map_any_labels(labels, legend):
    result = rf.classAcc(labels, labels, classNames=legend).confMatrix
    assert result.to_dict() == {"fen": {"fen": 2, "bog": 0}, "bog": {"fen": 0, "bog": 1}}


@pytest.mark.parametrize(
    ("legend", "message"),
    [
        ({2: "bog"}, "no name for '3'"),
        ({2: "bog", 3: None}, "no name for '3'"),
        ({2: "bog", 3: "bog"}, "more than one class 'bog'"),
        ({2: "bog", "2": "fen", 3: "lake"}, "two names"),
        (pd.Series({2: "bog", 3: "fen", 5: "lake"}), r"\.to_dict\(\)"),
    ],
)
def test_a_legend_must_name_each_class_once(legend, message):
    with pytest.raises(rf.InputError, match=message):
        rf.classAcc(rf.factor([2, 3]), [2, 3], classNames=legend)
