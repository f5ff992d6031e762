from io import StringIO

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pandas.testing import assert_frame_equal

import rfmetrics as rf
from rfmetrics import yardstick as ys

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


# The 40 pixels of Stehman (2014), as the help page of R's mapaccuracy::stehman2014 lists them.
STEHMAN = {
    "pred": list("AAAAAAABBBABBBBBBBBBBBCCCCCCBBDDDDDDDDDD"),
    "valid": list("AAAAACBABCABBBBBAABBCCCCCDDBBADDDDDDDCCB"),
    "areas": {1: 40_000, 2: 30_000, 3: 20_000, 4: 10_000},
    "strata": np.repeat([1, 2, 3, 4], 10),
}
MATRIX = pd.DataFrame(COUNTS, list(AREAS), list(AREAS)).rename_axis(index="Map class", columns="Reference")


def test_the_example_of_stehman():
    result = (
        rf.area_adjusted(**STEHMAN).fillna("").set_index([".metric", ".level"])[[".estimate", ".std_err"]]
    )
    assert result.loc["overallAcc", ""].round(3).tolist() == [0.63, 0.085]
    assert (result.loc["area"].loc[["A", "C"]] / 1e5).round(3).to_numpy().tolist() == [
        [0.35, 0.082],
        [0.2, 0.064],
    ]
    assert result.loc["userAcc", "B"].round(3).tolist() == [0.574, 0.125]
    assert round(rf.error_matrix(**STEHMAN).loc["B", "C"], 9) == 0.08
    # The published 0.114 lacks the term of the last stratum, whose one pixel of B has a variance of 0.1.
    producer, error = result.loc["prodAcc", "B"]
    last = (10_000 * producer / 34_000) ** 2 * 0.1 / 10
    assert np.round([producer, error, (error**2 - last) ** 0.5], 3).tolist() == [0.794, 0.117, 0.114]


@given(arrays(int, (4, 3, 3), elements=st.integers(0, 4)), arrays(int, 4, elements=st.integers(1, 10**6)))
def test_other_strata_give_the_same_ratio_estimates(counts, sizes):
    strata, pred, valid = labels(counts + np.eye(3, dtype=int))
    areas, right, every = dict(enumerate(sizes.astype(float), 1)), pred == valid, np.ones(len(pred))
    ratios = [(right, every)]
    ratios += [(right & (side == code), side == code) for side in (pred, valid) for code in (1, 2, 3)]
    ratios += [(sizes.sum() * (valid == code), every) for code in (1, 2, 3)]
    expected = [stratified_ratio(top, bottom, strata, areas) for top, bottom in ratios]
    found = rf.area_adjusted(pred, valid, areas, strata)
    np.testing.assert_allclose(found[[".estimate", ".std_err"]], expected, rtol=1e-8, atol=1e-8)
    table = rf.error_matrix(pred, valid, areas, strata)
    margins = table.iloc[-1, -1:], table.iloc[:3, -2], table.iloc[:3, -1], table.iloc[-1, :3] * sizes.sum()
    np.testing.assert_allclose(np.concatenate(margins), found[".estimate"])


def test_the_mapped_classes_are_the_default_strata():
    pred, valid = labels(COUNTS)
    for function in rf.area_adjusted, rf.error_matrix:
        assert_frame_equal(function(pred, valid, AREAS, pred), function(pred, valid, AREAS))


def test_strata_may_be_missing_unused_or_on_dask():
    pred, valid = labels(COUNTS)
    strata, areas = np.arange(len(pred)) % 3, {0: 5, 1: 2, 2: 9}
    expected = rf.area_adjusted(pred[1:], valid[1:], areas, strata[1:])
    gapped = np.append(np.nan, strata[1:])
    assert_frame_equal(rf.area_adjusted(pred, valid, areas, rf.factor(gapped, [2, 7, 1, 0])), expected)
    lazy = [da.from_array(x, 100) for x in (pred, valid, gapped)]
    assert_frame_equal(rf.area_adjusted(*lazy[:2], areas, lazy[2]), expected)


def test_a_stratum_with_one_sample_could_hold_any_class():
    with pytest.warns(rf.MetricWarning, match="`strata` has one sample of 'y'"):
        result = rf.area_adjusted(list("aabb"), list("abbb"), {"x": 3, "y": 1}, list("xxxy"))
    assert result[".estimate"][0] == 0.75
    assert rf.is_na(result[".std_err"].to_numpy()).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"areas": STEHMAN["areas"] | {5: 1}}, "`strata` has no sample of '5'"),
        ({"areas": dict.fromkeys("ABCD", 1)}, "no area for '1'.*`strata` holds"),
        ({"areas": None}, "`areas` is missing"),
        ({"strata": [1, 2]}, "`strata` has 2"),
        ({"strata": [None] * 40}, "no sample of"),
        (
            {"pred": pd.Series(STEHMAN["pred"]), "strata": pd.Series(STEHMAN["strata"])[::-1]},
            "different order",
        ),
        ({"pred": MATRIX, "valid": None}, "a matrix does not hold"),
    ],
)
@pytest.mark.parametrize("function", [rf.area_adjusted, rf.error_matrix])
def test_bad_strata_are_refused(function, changes, message):
    with pytest.raises(rf.InputError, match=message):
        function(**STEHMAN | changes)


def test_a_matrix_is_read_by_its_titles():
    pred, valid = labels(COUNTS)
    frame = pd.DataFrame({"pred": pred, "valid": valid})
    for matrix in MATRIX, MATRIX.T, pd.crosstab(frame.valid, frame.pred), ys.conf_mat(frame, "valid", "pred"):
        assert_frame_equal(rf.area_adjusted(matrix, areas=AREAS), rf.area_adjusted(pred, valid, AREAS))
        assert_frame_equal(rf.error_matrix(matrix), rf.error_matrix(pred, valid))


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (COUNTS, "which axis is the map's"),
        (MATRIX.rename_axis(columns=None), "which axis is the map's"),
        (MATRIX.rename_axis(index="reference map"), "which axis is the map's"),
        (MATRIX / 640, "fractions"),
        (-MATRIX, "negative"),
        (MATRIX.iloc[::-1], "`pred` has rows"),
        (rf.error_matrix(MATRIX).iloc[:, :-2], "totals"),
        (MATRIX.rename(index={4: "TOTAL"}, columns={4: "TOTAL"}), "totals"),
        ([1, 2, 3], "pass `valid` too"),
    ],
)
def test_a_matrix_that_leaves_doubt_is_refused(matrix, message):
    with pytest.raises(rf.InputError, match=message):
        rf.area_adjusted(matrix, areas=AREAS)


def test_class_names_label_the_result_and_areas_keep_their_codes():
    names = {4: "other", 3: "forest", 2: "gain", 1: "loss"}
    found = rf.area_adjusted(MATRIX, areas=AREAS, classNames=names)
    assert list(rows_of(found, "area")[".level"]) == ["loss", "gain", "forest", "other"]
    assert found[".estimate"].equals(rf.area_adjusted(MATRIX, areas=AREAS)[".estimate"])
    with pytest.raises(rf.InputError, match="as a margin"):
        rf.error_matrix(MATRIX, classNames=names | {1: "Total"})
    with pytest.raises(rf.InputError, match="areas="):
        rf.area_adjusted(MATRIX, AREAS)


def test_the_table_of_counts_has_the_accuracies_of_classacc_and_survives_a_csv_file():
    pred, valid = list("aaabbc"), list("abdbbc")
    table, plain = rf.error_matrix(pred, valid), rf.classAcc(pred, valid)
    np.testing.assert_array_equal(table.iloc[:4, :4], plain.confMatrix)
    np.testing.assert_array_equal(table["User's accuracy"], [*plain.userAcc, plain.overallAcc])
    np.testing.assert_array_equal(table["Producer's accuracy"], [*plain.prodAcc, plain.overallAcc])
    assert table.to_csv().splitlines()[-1].startswith("Total,1,3,1,1,6,0.66")
    assert_frame_equal(pd.read_csv(StringIO(table.to_csv()), index_col=0), table.rename_axis(columns=None))
