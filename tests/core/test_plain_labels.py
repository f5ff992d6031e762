"""Plain labels are accepted wherever the answer cannot depend on a guess."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from tests.core.support import PROB, close, estimates, fct, small_blocks

TRUTH, ESTIMATE = list("aaabbbbb"), list("abbabbbb")
TEXT_CONTAINERS = [
    list,
    tuple,
    np.array,
    pd.Index,
    lambda labels: np.array(labels, dtype="S"),
    lambda labels: np.array(labels, dtype=np.dtypes.StringDType()),
    lambda labels: pd.Series(labels, dtype="string"),
    lambda labels: pd.Series(labels, dtype=pd.ArrowDtype(pa.string())),
    pl.Series,
    lambda labels: pl.Series(labels, dtype=pl.Categorical),
    lambda labels: pa.chunked_array([labels[:3], labels[3:]]),
    lambda labels: pa.array(labels).dictionary_encode(),
]


@pytest.mark.parametrize("container", TEXT_CONTAINERS)
def test_text_from_any_library_is_plain_and_sorted(container):
    truth, estimate = container(TRUTH[::-1]), container(ESTIMATE[::-1])
    assert rf.get_confusion(truth, estimate).equals(rf.get_confusion(fct(TRUTH), fct(ESTIMATE)))
    with pytest.raises(rf.InputError, match="plain labels"):
        ys.sens_vec(truth, estimate)


@pytest.mark.parametrize(
    "container",
    [
        pd.Series,
        lambda labels: pl.Series(list(labels), dtype=pl.Enum(["b", "a"])),
        lambda labels: pa.array(labels.as_ordered()),
    ],
)
def test_a_factor_from_any_library_has_its_first_level_as_the_event(container):
    assert ys.sens_vec(container(fct(TRUTH, "ba")), container(fct(ESTIMATE, "ba"))) == 4 / 5


@given(
    st.sampled_from(["int8", "uint8", "int16", "int64", "uint64"]).flatmap(
        lambda dtype: st.lists(
            st.integers(np.iinfo(dtype).min, np.iinfo(dtype).max) | st.integers(0, 3), min_size=1, max_size=20
        ).map(lambda labels: np.array(labels, dtype))
    )
)
def test_whole_numbers_of_any_size_are_their_own_levels(labels):
    with small_blocks(4):
        made = rf.factor(labels)
    assert list(made) == labels.tolist()
    assert list(made.categories) == sorted(set(labels.tolist()))


@pytest.mark.parametrize("container", [pl.Series, pa.array, pd.array])
def test_a_null_does_not_merge_long_integer_labels(container):
    assert ys.accuracy_vec(container([2**60, 2**60 + 1, None]), container([2**60 + 1, 2**60, None])) == 0


def test_levels_are_the_union_of_both_columns_over_all_groups():
    frame = pd.DataFrame({"y": list("aabb"), "e": list("abbc"), "g": [1, 1, 2, 2]})
    declared = frame.assign(y=fct(frame.y, "abc"), e=fct(frame.e, "abc"))
    table = ys.detection_prevalence(frame, "y", "e", by="g")
    assert table.equals(ys.detection_prevalence(declared, "y", "e", by="g"))
    assert estimates(table) == close([1 / 3, 1 / 3])


def test_a_factor_lends_its_levels_to_plain_labels_beside_it():
    assert ys.sens_vec(fct(TRUTH, "ba"), ESTIMATE) == ys.sens_vec(TRUTH, fct(ESTIMATE, "ba")) == 4 / 5


def test_true_and_false_match_one_and_zero():
    assert ys.sens_vec([0, 1, 1], np.array([0.1, 0.2, 0.9]) > 0.5, event_level=1) == 0.5


@pytest.mark.parametrize(
    "function", [rf.get_auc, rf.get_logloss, rf.get_brier_error, rf.get_confusion, ys.roc_aunu_vec]
)
def test_unnamed_columns_are_refused_where_r_and_scikit_learn_order_the_labels_differently(function):
    y = ["no"] * 4 + ["Yes"] * 2
    with pytest.raises(rf.InputError, match=r"scikit-learn orders.*rf\.factor"):
        function(y, PROB.to_numpy())
    declared, named = (
        function(rf.factor(y), PROB.to_numpy()),
        function(y, PROB.set_axis(["no", "Yes"], axis=1)),
    )
    assert np.array_equal(declared, named)


@pytest.mark.parametrize(
    "metric",
    [m for m in METRICS.values() if m.vector and m.kind.name == "class"],
    ids=lambda metric: metric.name,
)
def test_the_event_must_be_given_exactly_where_it_changes_the_result(metric):
    first, second = (metric.vector(fct(TRUTH, levels), fct(ESTIMATE, levels)) for levels in ("ab", "ba"))
    if first == close(second):
        assert metric.vector(TRUTH, ESTIMATE) == close(first)
        return
    with pytest.raises(rf.InputError, match=r"`truth` has plain labels.*event_level='b'"):
        metric.vector(TRUTH, ESTIMATE)
    found = [metric.vector(TRUTH, ESTIMATE, event_level=event) for event in ("first", "a", "second", "b")]
    assert found == close([first, first, second, second])


@pytest.mark.parametrize("truth", [[0, 1, 1], [False, True, True], [0.0, 1.0, 1.0]])
@pytest.mark.parametrize("event", [1, True, 1.0, np.int64(1), np.True_])
def test_the_event_may_be_any_spelling_of_one(truth, event):
    assert ys.roc_auc_vec(truth, [0.1, 0.8, 0.9], event_level=event) == 1


def test_a_plain_label_called_second_is_not_read_as_a_position():
    with pytest.raises(rf.InputError, match="`event_level`"):
        ys.sens_vec(["second", "third"], ["second", "second"], event_level="second")


def test_text_labels_are_refused_where_their_order_matters_and_numbers_are_not():
    text, numbers = ["low", "mid", "high"], [1, 2, 10]
    for call in (
        lambda y: ys.kap_vec(y, y, weighting="linear") - 1,
        lambda y: ys.ranked_prob_score_vec(y, np.eye(3)),
    ):
        with pytest.raises(rf.InputError, match=r"`truth`.*order.*rf\.factor"):
            call(text)
        assert call(numbers) == call(rf.factor(text, text, ordered=True)) == 0
