"""The sort, the ranking and what rests on them, against naive versions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rfmetrics.summaries.areas import Contrast, RankedArea, negatives_above, tally
from rfmetrics.summaries.largest import largest_column
from rfmetrics.summaries.ordered import Concentration, InterquartileRange, NaiveError
from rfmetrics.summaries.pairwise import HandTill
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Rows
from rfmetrics.summaries.sorting import descending
from tests.core.support import assert_same, small_blocks

BIGGEST = np.finfo(float).max
NEIGHBOURS = 0.5 + np.arange(-20, 20) * 2.0**-53
POOLS = [
    np.array([0.25]),
    np.array([0.0, -0.0]),
    np.array([0.0, -0.0, -0.5, 0.5]),
    np.arange(5) / 4,
    np.linspace(-7, 9, 999),
    NEIGHBOURS,
    np.array([*NEIGHBOURS, 0.0, 1e300]),
    np.array([*NEIGHBOURS, *-NEIGHBOURS, 40.0, -40.0]),
    np.array([0.0, -0.0, 5e-324, -5e-324, 1e-323, 2e-308, 3.0, -3.0]),
    np.array([np.inf, -np.inf, BIGGEST, -BIGGEST, 0.0, 1.0]),
    np.array([BIGGEST, -BIGGEST, 1e300, 4.0, -4.0]),
    np.array([np.inf, 0.0, 5e-324]),
    np.float32([0.1, 0.2, -0.3, 1e-45, 0]),
    np.int8([-128, 0, 5, 127]),
]
thorough = settings(max_examples=150)
layouts = st.tuples(st.sampled_from([1, 2, 3, 8, 1000]), st.sampled_from([1, 1, 3]))


@st.composite
def scored_rows(draw, classes=2, pools=POOLS):
    rng, length = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(0, 45))
    scores = rng.choice(draw(st.sampled_from(pools)), length if classes <= 2 else (length, classes))
    weights = draw(st.sampled_from([None, [0, 1, 2], [0.1, 0.7, 3.3], [2**31, 2**33 + 1]]))
    n_groups = draw(st.sampled_from([0, 0, 1, 3, 12]))
    return Rows(
        rng.integers(0, classes, length).astype(np.int8) if classes else rng.choice(pools[-1], length),
        scores,
        None if weights is None else rng.choice(weights, length),
        classes,
        groups=rng.integers(0, n_groups, length).astype(np.int8) if n_groups else None,
        n_groups=n_groups or 1,
    )


def groups_of(rows):
    return np.zeros(len(rows), int) if rows.groups is None else rows.groups


def each_group(rows):
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights.astype(float)
    for group in range(rows.n_groups):
        inside = groups_of(rows) == group
        yield rows.truth[inside], rows.estimate[inside].astype(float), weights[inside]


def answer(rows, request, layout):
    with small_blocks(*layout), np.errstate(all="ignore"):
        return summarise(rows, [request])[0]


def misordered(scores, weights, high, low):
    """The weight of the pairs in which the row that should be low is not, a tie as half."""
    a, b = scores[high][:, None], scores[low]
    return weights[high] @ ((a < b) + (a == b) / 2) @ weights[low]


@thorough
@given(scored_rows(), layouts)
def test_the_sort_is_stable_and_marks_the_end_of_each_tie(rows, layout):
    keys = [(group, -float(score)) for group, score in zip(groups_of(rows), rows.estimate, strict=True)]
    expected = sorted(range(len(rows)), key=keys.__getitem__)
    with small_blocks(*layout):
        order = descending(rows.estimate, rows.groups, rows.n_groups)
    ranked = [keys[row] for row in expected]
    assert order.rows.tolist() == expected
    assert order.last.tolist() == [key not in ranked[rank + 1 :] for rank, key in enumerate(ranked)]


@thorough
@given(scored_rows(), layouts)
def test_sorting_labels_alone_keeps_every_tie_exact(rows, layout):
    with small_blocks(*layout):
        ranking = Ranking(Scored(rows.estimate, rows.truth == 1))
    labels, last = ranking.positive, ranking.last
    above = [rows.estimate >= cut for cut in np.unique(rows.estimate)[::-1]]
    assert (np.flatnonzero(last) + 1).tolist() == [mask.sum() for mask in above]
    assert labels.cumsum()[last].tolist() == [rows.truth[mask].sum() for mask in above]


@thorough
@given(scored_rows(), layouts)
def test_the_tally_holds_the_weight_at_or_above_each_score(rows, layout):
    expected = [
        (
            cut,
            weights[(scores >= cut) & (truth == 1)].sum(),
            weights[(scores >= cut) & (truth == 0)].sum(),
            group,
        )
        for group, (truth, scores, weights) in enumerate(each_group(rows))
        for cut in np.unique(scores[weights > 0])[::-1]
    ]
    with small_blocks(*layout):
        found = tally(Contrast(1).select(rows))
    assert_same(np.transpose(found), np.reshape(expected, (-1, 4)))
    assert found.threshold.tolist() == [row[0] for row in expected]


@thorough
@given(scored_rows(), layouts)
def test_the_roc_area_counts_every_pair(rows, layout):
    expected = [
        (
            misordered(scores, weights, truth == 1, truth == 0),
            weights[truth == 1].sum(),
            weights[truth == 0].sum(),
        )
        for truth, scores, weights in each_group(rows)
    ]
    found = answer(rows, RankedArea(negatives_above, 1), layout)
    assert_same(np.transpose(found).reshape(-1, 3), expected)
    other_threads = answer(rows.replace(), RankedArea(negatives_above, 1), (layout[0], 2))
    assert np.array(found).tobytes() == np.array(other_threads).tobytes()


@given(scored_rows(classes=4), layouts)
def test_hand_till_equals_the_loop_over_pairs_of_classes(rows, layout):
    expected = []
    for truth, scores, weights in each_group(rows):
        sizes = np.bincount(truth, weights, 4)
        aucs = [
            1 - misordered(scores[:, a], weights, truth == a, truth == b) / (sizes[a] * sizes[b])
            for a in np.flatnonzero(sizes)
            for b in np.flatnonzero(sizes)
            if a != b
        ]
        expected.append((sum(aucs), len(aucs)))
    assert_same(np.transpose(answer(rows, HandTill(), layout)[:2]).reshape(-1, 2), expected)


def test_a_heavy_group_does_not_round_a_light_one():
    weights = np.array([1e15 / 3, 1e15 / 7, 1e15 / 9, 0.1, 0.2, 0.3])
    rows = Rows(np.int8([1, 0, 1] * 2), np.array([3.0, 2, 1] * 2), weights, 2, False, np.repeat([0, 1], 3), 2)
    assert answer(rows, RankedArea(negatives_above, 1), (1000, 1)).roc_auc[1] == pytest.approx(
        0.25, rel=1e-12
    )


@given(scored_rows(classes=3), layouts)
def test_the_largest_column_is_the_drawn_one_of_the_tie(rows, layout):
    matrix = np.where(rows.truth[:, None] == 0, [np.nan, 1, 1], 1) * rows.estimate
    with small_blocks(*layout):
        first, last = (largest_column(matrix, draw) for draw in (np.zeros_like, lambda sizes: sizes - 1))
    ties = [np.flatnonzero(row == np.nanmax(row)) for row in matrix]
    assert (first.tolist(), last.tolist()) == ([tie[0] for tie in ties], [tie[-1] for tie in ties])


numeric_rows = st.sampled_from([0, 1e9]).flatmap(
    lambda mean: scored_rows(0, [*POOLS, mean + np.arange(9) / 8])
)


@given(numeric_rows, layouts, st.integers(1, 4))
def test_the_naive_error_lags_within_each_group(rows, layout, lag):
    errors = [abs(truth[lag:] - truth[:-lag]) for truth, _, _ in each_group(rows)]
    found = answer(rows, NaiveError(lag), layout)
    assert_same(np.transpose(found).reshape(-1, 2), [(error.sum(), len(error)) for error in errors])


@given(scored_rows(0, [np.arange(9) / 8]), layouts)
def test_the_interquartile_range_interpolates_as_numpy_does(rows, layout):
    def spread(truth, weights):
        if rows.weights is None:
            return np.ptp(np.quantile(truth, [0.25, 0.75]))
        order = np.lexsort((weights, truth))
        return np.ptp(np.interp([0.25, 0.75], weights[order].cumsum() / weights.sum(), truth[order]))

    expected = [spread(t[w > 0], w[w > 0]) if w.any() else np.nan for t, _, w in each_group(rows)]
    assert_same(np.ravel(answer(rows, InterquartileRange(), layout).spread), expected)


@given(numeric_rows, layouts)
def test_concentration_is_a_sum_over_pairs(rows, layout):
    def moment(truth, scores, weights):
        later = (scores[:, None] < scores) * 1.0 - (scores[:, None] > scores)
        return weights @ ((truth[:, None] - truth) * later) @ weights / 4

    found = np.transpose(answer(rows, Concentration(), layout)[:2]).reshape(-1, 2)
    for ours, (truth, scores, weights) in zip(found, each_group(rows), strict=True):
        expected = moment(truth, scores, weights), moment(truth, truth, weights)
        assert ours == pytest.approx(expected, abs=1e-13 * weights.sum() ** 2)
