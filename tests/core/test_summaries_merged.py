"""Counts, sums and moments, merged over blocks and threads, against naive versions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rfmetrics.summaries import blocks
from rfmetrics.summaries.confusion import CONFUSION, CONFUSION_TABLE, CountAtThresholds
from rfmetrics.summaries.grouping import MISSING, CountClasses
from rfmetrics.summaries.losses import SQUARED_ERROR, probability_errors, true_class_probability
from rfmetrics.summaries.moments import MOMENTS
from rfmetrics.summaries.requests import merge, summarise
from rfmetrics.summaries.rows import Columns, Rows
from rfmetrics.summaries.sums import SumAvailableLoss, SumLoss, TakeExtremes
from tests.core.support import assert_same, close, small_blocks

WEIGHTS = [None, None, [0, 1, 2], [0.1, 0.7, 3.3], [2**31, 2**33 + 1], [1.0, 2.0, np.nan]]
block_sizes = st.sampled_from([1, 5, 16, 1000])


@st.composite
def rows_of(draw, truths, estimates, classes=0, predicts_classes=False, width=()):
    """Rows drawn from pools of values."""
    rng, length = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(0, 120))
    weights, n_groups = draw(st.sampled_from(WEIGHTS)), draw(st.sampled_from([0, 0, 1, 3]))
    return Rows(
        rng.choice(draw(st.sampled_from(truths)), length),
        rng.choice(draw(st.sampled_from(estimates)), (length, *width)),
        None if weights is None else rng.choice(weights, length),
        classes,
        predicts_classes,
        rng.integers(0, n_groups, length).astype(np.int8) if n_groups else None,
        n_groups or 1,
    )


def codes(classes):
    return [np.arange(start, classes, dtype=np.int8 if classes < 128 else np.int16) for start in (0, -1)]


def complete_rows(rows):
    """For each group, its (truth, estimate, weight) where nothing is missing."""
    found = [[] for _ in range(rows.n_groups)]
    for at in range(len(rows)):
        row = rows.truth[at], rows.estimate[at], 1.0 if rows.weights is None else float(rows.weights[at])
        unlabelled = (rows.classes and row[0] < 0) or (rows.predicts_classes and row[1] < 0)
        if not unlabelled and not np.isnan(np.hstack(row)).any():
            found[0 if rows.groups is None else rows.groups[at]].append(row)
    return found


def flat(summary):
    if isinstance(summary, tuple):
        return b"".join(map(flat, summary))
    return b"" if summary is None else np.asarray(summary).tobytes()


def answer(rows, request, block):
    """Also holds the answer, bit for bit, to that on three threads."""
    answers = []
    for threads in 1, 3:
        with small_blocks(block, threads), np.errstate(all="ignore"):
            answers += summarise(rows.replace(), [request])
    assert flat(answers[0]) == flat(answers[1])
    return answers[0]


class_rows = st.sampled_from([2, 3, 12, 127, 300]).flatmap(lambda k: rows_of(codes(k), codes(k), k, True))


@given(class_rows, block_sizes)
def test_the_confusion_count_and_its_margins(rows, block):
    table = np.zeros((rows.n_groups, rows.classes, rows.classes))
    for group, members in enumerate(complete_rows(rows)):
        for truth, predicted, weight in members:
            table[group, truth, predicted] += weight
    tp, observed, predicted = table.diagonal(axis1=1, axis2=2), table.sum(axis=2), table.sum(axis=1)
    tn = observed.sum(axis=1, keepdims=True) - observed - predicted + tp
    confusion = answer(rows, CONFUSION, block)
    assert_same(np.reshape(confusion.margins(), (4, *tp.shape)), [tp, predicted - tp, observed - tp, tn])
    assert_same(np.reshape(confusion.hits_and_total(), (2, -1)), [tp.sum(axis=1), observed.sum(axis=1)])
    assert_same(answer(rows, CountClasses(), block).reshape(tp.shape), observed)
    assert_same(answer(rows.complete(), CONFUSION_TABLE, block).table.reshape(table.shape), table)
    assert answer(rows, MISSING, block).sum() == len(rows) - sum(map(len, complete_rows(rows)))


def test_counts_stay_exact_past_32_bits():
    labels = np.int8([0, 1] * 8)
    rows = Rows(labels, labels, np.full(16, 2**31 - 1, np.int32), 2, True)
    assert answer(rows, CONFUSION, 4).hits_and_total() == (16 * (2**31 - 1),) * 2
    merged = answer(rows.replace(weights=None), CONFUSION, 4)
    for _ in range(40):
        merged = merge(merged, merged)
    assert merged.of_class(0).tp == 2**43


CUTS = (0.0, 0.5, float(np.nextafter(0.5, 1)), 1.0)


@given(rows_of(codes(2), [[*CUTS, -0.0, -5e-324, np.inf, -np.inf, np.nan, 0.7]], 2), block_sizes)
def test_counts_at_thresholds_include_the_threshold(rows, block):
    expected = [
        [
            [sum(w for t, score, w in members if t == side and score >= cut) for side in (0, 1)]
            for cut in (-np.inf, *CUTS)
        ]
        for members in complete_rows(rows)
    ]
    assert_same(answer(rows, CountAtThresholds(CUTS, 1), block).reshape(np.shape(expected)), expected)


NUMBERS = [np.arange(9) / 7, np.uint8([0, 200, 255]), np.float32([0.1, 7]), [0.0, -0.0, 5e-324, np.nan, 1.0]]


@given(rows_of(NUMBERS, [*NUMBERS, [1.0, 2.0, 3.0, np.inf]]), block_sizes)
def test_a_loss_and_the_extremes_skip_incomplete_and_weightless_rows(rows, block):
    kept = [[(float(t), float(e), w) for t, e, w in members if w > 0] for members in complete_rows(rows)]
    sums = [(sum(w * (t - e) ** 2 for t, e, w in group), sum(w for *_, w in group)) for group in kept]
    truths = [[t for t, *_ in group] for group in kept]
    extremes = [(min(values, default=np.inf), max(values, default=-np.inf)) for values in truths]
    assert_same(np.transpose(answer(rows, SQUARED_ERROR, block)).reshape(-1, 2), sums)
    assert_same(np.transpose(answer(rows, TakeExtremes(), block)).reshape(-1, 2), extremes)


@given(
    rows_of(codes(3), [np.arange(9) / 8], 3, width=(3,)),
    block_sizes,
    st.sampled_from([np.ascontiguousarray, np.asfortranarray, lambda matrix: Columns(list(matrix.T))]),
)
def test_probability_losses_in_any_layout(rows, block, layout):
    members, rows = complete_rows(rows), rows.replace(estimate=layout(rows.estimate))
    chosen = answer(rows, SumLoss(true_class_probability, (0,)), block)
    assert_same(np.ravel(chosen.total), [sum(w * p[t] for t, p, w in group) for group in members])
    squares = answer(rows, SumAvailableLoss(probability_errors, (0,), squared=True), block)
    expected = [sum((w * (p - np.eye(3)[t]) ** 2 for t, p, w in group), np.zeros(3)) for group in members]
    assert_same(squares.total.reshape(-1, 3), expected)


FAR = [np.arange(9) / 7, 1e9 + np.arange(9) / 7, [1e9 + 0.1], [0.1, np.nan], 1e9 + np.arange(3) * 2.0**-23]


@settings(max_examples=80)
@given(rows_of(FAR, FAR), block_sizes)
def test_moments_equal_exact_arithmetic_far_from_zero(rows, block):
    moments = answer(rows, MOMENTS, block)
    found = np.transpose([moments.truth.squares, moments.estimate.squares, moments.products]).reshape(-1, 3)
    for ours, members in zip(found, complete_rows(rows), strict=True):
        t, e, w = np.array([[*map(Fraction, row)] for row in members], dtype=object).reshape(-1, 3).T
        t, e = (column - (w * column).sum() / (w.sum() or 1) for column in (t, e))
        exact = [float((w * a * b).sum()) for a, b in ((t, t), (e, e), (t, e))]
        assert ours[:2] == pytest.approx(exact[:2], rel=1e-12, abs=0)
        assert ours[2] == pytest.approx(exact[2], abs=1e-12 * np.sqrt(exact[0] * exact[1]))


@pytest.mark.parametrize("length", [0, 8191, 8192, 8193, 20_000])
def test_the_dot_product_across_its_runs(length):
    values = np.arange(length) / 3
    assert blocks.dot(values, values[::-1]) == close(np.sum(values * values[::-1]))
    assert blocks.dot(np.array([values, -values]), values) == close(np.sum(values**2) * np.array([1, -1]))


def test_the_environment_sets_the_number_of_threads(monkeypatch):
    monkeypatch.setenv("RFMETRICS_THREADS", "5")
    assert (blocks.thread_count(blocks.THREADED_FROM - 1), blocks.thread_count(blocks.THREADED_FROM)) == (
        1,
        5,
    )
