import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pandas.testing import assert_frame_equal

import rfmetrics as rf

# The worked example of Olofsson et al. (2014): mapped classes in rows, areas in hectares.
COUNTS = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
AREAS = {1: 18_000, 2: 13_500, 3: 288_000, 4: 580_500}


def labels(counts):
    return [axis.ravel().repeat(np.ravel(counts)) + 1 for axis in np.indices(np.shape(counts))]


def rows_of(result, metric):
    return result[result[".metric"] == metric]


def test_the_example_of_the_paper():
    result = rf.area_adjusted(*labels(COUNTS), AREAS)
    assert list(result) == [".metric", ".level", ".estimate", ".std_err", ".lower", ".upper"]
    first = rows_of(result, "area").iloc[0]
    assert (first[".level"], round(first[".estimate"])) == ("1", 21_158)
    assert round(first[".upper"] - first[".estimate"]) == round(first[".estimate"] - first[".lower"]) == 6_158


def stratified_ratio(top, bottom, pred, areas):
    """The textbook ratio estimator and its linearised standard error, from indicators row by row."""
    strata = [(area, pred == code) for code, area in areas.items()]
    total = sum(area * bottom[rows].mean() for area, rows in strata)
    ratio = sum(area * top[rows].mean() for area, rows in strata) / total
    variance = sum(area**2 * (top - ratio * bottom)[rows].var(ddof=1) / rows.sum() for area, rows in strata)
    return ratio, variance**0.5 / total


@given(arrays(int, (3, 3), elements=st.integers(0, 30)), arrays(int, 3, elements=st.integers(1, 10**6)))
def test_every_row_is_a_stratified_ratio_estimate(counts, sizes):
    pred, valid = labels(counts + 2 * np.eye(3, dtype=int))
    areas, right, every = dict(enumerate(sizes.astype(float), 1)), pred == valid, np.ones(len(pred))
    ratios = [
        (right, every),
        *((right & (pred == code), pred == code) for code in areas),
        *((right & (valid == code), valid == code) for code in areas),
        *((sizes.sum() * (valid == code), every) for code in areas),
    ]
    expected = [stratified_ratio(top, bottom, pred, areas) for top, bottom in ratios]
    found = rf.area_adjusted(pred, valid, areas)[[".estimate", ".std_err"]]
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-8)


def test_labels_of_any_type_meet_their_areas_by_name():
    pred, valid = labels(COUNTS)
    areas = pd.Series({"4": 580_500, 3.0: 288_000, np.uint8(2): 13_500, 1: 18_000, 9: 0})
    found = rf.area_adjusted(np.append(pred, np.nan), rf.factor([*valid, 1], levels=[4, 3, 2, 1, 7]), areas)
    assert_frame_equal(found, rf.area_adjusted(pred, valid, AREAS))


def test_a_class_that_the_map_lacks_still_gets_an_area():
    result = rf.area_adjusted(list("aaaabb"), list("aaacbb"), {"a": 100, "b": 300})
    user, producer, area = result[result[".level"] == "c"][".estimate"]
    assert rf.is_na(user)
    assert (producer, area) == (0, 25)


def test_one_sample_gives_no_standard_error():
    with pytest.warns(rf.MetricWarning, match="one sample of 'b'"):
        result = rf.area_adjusted(list("aaab"), list("aabb"), {"a": 3, "b": 1})
    assert result[".estimate"][0] == 0.75
    assert list(result.index[~rf.is_na(result[".std_err"].to_numpy())]) == [1]


@pytest.mark.parametrize(
    ("areas", "message"),
    [
        ({1: 5, 2: 5, 3: 5}, "no area for '4'"),
        (AREAS | {4: 0}, "no area for '4'"),
        ({}, "it has none"),
        (AREAS | {5: 10}, "no sample of '5'"),
        (AREAS | {2: -1}, "negative for '2'"),
        (AREAS | {2: None}, "missing"),
        (AREAS | {"2": 1}, "more than once"),
        (AREAS | {2: "13,500"}, "`areas`"),
        ([1, 2, 3, 4], "dict or a Series"),
    ],
)
def test_bad_areas_are_refused(areas, message):
    with pytest.raises(rf.InputError, match=message):
        rf.area_adjusted(*labels(COUNTS), areas)
