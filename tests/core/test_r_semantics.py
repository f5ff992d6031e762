"""Factors, NA, random ties and rounding. Expected sequences are R 4.5's."""

import datetime
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rfmetrics as rf
from rfmetrics.rbase.rounding import r_round
from tests.core.support import fct, named, small_blocks

EVEN = named([[1, 1, 1]] * 12, "abc")


def letters(prob, seed):
    rf.set_seed(seed)
    return "".join(rf.get_bayes_rule(prob))


@pytest.mark.parametrize(
    "levels",
    [
        [-1, 2, 10],
        [0.5, 2.25, 10.5],
        [False, True],
        ["a", "A", "ash", "Bog", "dry"],
        ["1", "10", "2"],
        ["_a", "a b", "A b", "a_b", "a-b", "a.b", "a1", "a10", "a2", "ab", "B", "é", "z"],
        [datetime.date(2020, 1, 9), datetime.date(2020, 1, 10)],
    ],
)
def test_levels_sort_as_in_r(levels):
    made = rf.factor(levels[::-1] * 2)
    assert list(made.categories) == levels
    assert list(made) == levels[::-1] * 2


def test_given_levels_keep_their_order_and_the_rest_become_missing():
    made = rf.factor(["a", "x", None, "b"], levels=["b", "unused", "a"], ordered=True)
    assert (made.codes.tolist(), list(made.categories), made.ordered) == (
        [2, -1, -1, 0],
        ["b", "unused", "a"],
        True,
    )


def test_a_factor_of_a_factor_keeps_its_order_and_drops_unused_levels():
    assert list(rf.factor(fct("ab", "bca")).categories) == ["b", "a"]


def test_only_real_gaps_are_missing_labels():
    made = rf.factor(["NA", "nan", "None", "", None, np.nan, pd.NA, rf.NA])
    assert made.isna().tolist() == [False] * 4 + [True] * 4


def test_codes_that_a_gap_turned_into_floats_match_their_integers():
    assert rf.get_confusion([1, 2, 2], [1.0, 2.0, np.nan]).equals(rf.get_confusion([1, 2], [1, 2]))


def test_a_factor_shares_no_memory_with_its_input():
    given = np.array([0, 1, 1], np.int8)
    rf.factor(given)[0] = 1
    assert given.tolist() == [0, 1, 1]


def test_na_is_a_nan_with_rs_payload_that_survives_pickling():
    assert type(rf.NA) is float
    assert np.float64(pickle.loads(pickle.dumps(rf.NA))).view(np.uint64) & 0xFFFFFFFF == 1954


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series])
def test_is_na_and_is_nan_answer_as_in_r(container):
    values = container([1.0, np.inf, rf.NA, np.nan])
    assert list(rf.is_na(values)) == [False, False, True, True]
    assert list(rf.is_nan(values)) == [False, False, False, True]


@pytest.mark.parametrize(
    "values", [[1.0, None], [1.0, pd.NA], pd.Series([1, None], dtype="Float64"), pl.Series([1.0, None])]
)
def test_a_null_is_na_and_not_nan(values):
    assert list(rf.is_na(values)) == [False, True]
    assert list(rf.is_nan(values)) == [False, False]


def test_is_nan_keeps_the_labels_of_a_frame():
    found = rf.is_nan(pd.DataFrame({"name": ["x", None], "value": [np.nan, rf.NA]}, index=["p", "q"]))
    assert found.to_dict() == {"name": {"p": False, "q": False}, "value": {"p": True, "q": False}}


def test_seeded_ties_fall_as_in_r():
    assert letters(EVEN, 1) == "acabaccbbcca"
    assert letters(EVEN[["a", "b"]], -5) == "aaaabbbbbbab"


def test_only_tied_rows_draw():
    prob = named(
        [[1, 1, 0], [1, 0, 0], [1, 1, 1], [0, 1, 1], [0, 0, 1], [1, 1, 1], [1, 0, 1], [1, 1, 1]], "abc"
    )
    assert letters(prob, 42) == "aaabcacb"


def test_the_stream_runs_on_across_calls_and_blocks():
    assert letters(EVEN[:5], 1) + "".join(rf.get_bayes_rule(EVEN[5:])) == letters(EVEN, 1)
    many = pd.concat([EVEN] * 200)
    expected = letters(many, 3)
    with small_blocks(8, threads=3):
        assert letters(many, 3) == expected


def test_the_confusion_matrix_breaks_ties_from_the_same_stream():
    y = fct("abc" * 4, "abc")
    rf.set_seed(1)
    assert rf.get_confusion(y, EVEN).equals(rf.get_confusion(y, fct("acabaccbbcca", "abc")))


def test_unseeded_ties_differ_from_call_to_call():
    many = pd.concat([EVEN] * 10)
    assert letters(many, None) != letters(many, None)


@pytest.mark.parametrize("seed", [None, 1])
def test_numpys_global_generator_is_untouched(seed):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    letters(EVEN, seed)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_threads_share_the_stream_without_losing_a_draw():
    whole = letters(pd.concat([EVEN] * 100), 7)
    rf.set_seed(7)
    with ThreadPoolExecutor(4) as pool:
        parts = ["".join(part) for part in pool.map(rf.get_bayes_rule, [EVEN] * 100)]
    assert sorted(parts) == sorted(whole[start : start + 12] for start in range(0, 1200, 12))


def test_rounding_is_r_4s_and_neither_numpys_nor_pythons():
    values = 1 - np.arange(20_001) / 20_000
    rounded = r_round(values, 4)
    assert round((rounded * 1e4).sum()) == 100_004_995
    assert np.count_nonzero(rounded != np.round(values, 4)) == 494
    assert sum(ours != round(value, 4) for ours, value in zip(rounded, values.tolist(), strict=True)) == 2553


def test_rounding_keeps_signs_and_gaps():
    rounded = r_round([-0.00015, 0.00025, np.inf, rf.NA, np.nan], 4)
    assert rounded[:3].tolist() == [-0.0001, 0.0003, np.inf]
    assert rf.is_nan(rounded[3:]).tolist() == [False, True]
