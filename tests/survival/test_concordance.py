"""The pair count against every pair written out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.summaries import blocks, inversions
from tests.survival.samples import credit, outlasts, sample, seeds

sizes = st.sampled_from([12, 40, 256, 257, 700, 1600])


@given(seeds, sizes, st.sampled_from([2, 50, 2**32]), st.booleans())
def test_inversions_are_those_of_all_pairs(seed, length, distinct, weighted):
    rng = np.random.default_rng(seed)
    ranks, weights = rng.integers(0, distinct, length), rng.random(length) if weighted else None
    found, order = inversions.lower_later(ranks, weights)
    pairs = np.triu(ranks[:, None] > ranks)
    np.testing.assert_allclose(found, pairs @ (weights if weighted else np.ones(length)), rtol=1e-13)
    np.testing.assert_array_equal(order, ranks.argsort(kind="stable"))


@pytest.mark.parametrize("length", [16_385, 70_001, 300_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_inversions_across_blocks_and_threads(length, weighted, monkeypatch):
    rng = np.random.default_rng(length)
    ranks, weights = rng.integers(0, length // 2, length), rng.random(length) if weighted else None
    found, _ = inversions.lower_later(ranks, weights)
    masses = weights if weighted else np.ones(length)
    for i in [0, length - 1, *rng.integers(0, length, 60)]:
        assert found[i] == pytest.approx(masses[i:][ranks[i:] < ranks[i]].sum(), rel=1e-12)
    monkeypatch.setattr(blocks, "THREADED_FROM", 1)
    monkeypatch.setenv("RFMETRICS_THREADS", "3")
    np.testing.assert_array_equal(inversions.lower_later(ranks, weights)[0], found)


@given(seeds, sizes, st.booleans(), st.booleans())
def test_concordance_survival_is_its_definition(seed, rows, tied, weighted):
    s = sample(seed, rows, tied)
    weights = s.weights / 7 if weighted else np.ones(rows)
    pairs = outlasts(*s.outcomes) * np.outer(weights, weights)
    found = ys.concordance_survival_vec(s.outcomes, -s.risk, case_weights=weights if weighted else None)
    assert found == pytest.approx((pairs * credit(s.risk)).sum() / pairs.sum(), rel=1e-12)


def _error_by_pairs(time, status, risk, weights, cause):
    event, other = status == cause, (status != cause) & (status > 0)
    w = np.ones(len(time)) if weights is None else weights
    same = time[:, None] == time
    later = ((time[:, None] < time) | (same & (status == 0))) & event[:, None]
    pairs = later * w[:, None] * (~other if weights is None else 1)
    if weights is not None:
        pairs += (np.outer(event, other) & (time <= time[:, None])) * np.sqrt(np.outer(w, w))
    together = np.triu(same & np.outer(event, event), 1) * (w[:, None] + w) / 2
    earned = (pairs * credit(risk)).sum() + (together * np.where(risk[:, None] == risk, 1, 0.5)).sum()
    return 1 - earned / (pairs.sum() + together.sum())


@given(seeds, st.sampled_from([40, 300, 1600]), st.booleans(), st.booleans(), st.integers(1, 2))
def test_get_cindex_is_its_definition(seed, rows, tied, weighted, causes):
    s = sample(seed, rows, tied, causes)
    weights, risks = s.weights / 7 if weighted else None, np.array([s.risk, -s.risk][:causes]).T
    expected = [_error_by_pairs(*s.outcomes, risks[:, j], weights, j + 1) for j in range(causes)]
    np.testing.assert_allclose(np.ravel(rf.get_cindex(*s.outcomes, risks, weights)), expected, rtol=1e-12)


def test_more_pairs_than_a_32_bit_count_holds():
    time = np.arange(100_000.0)
    risk = np.where(time < 50_000, 1.0, 0.0)
    wrong = 2 * (50_000 * 49_999 / 2) / 2 / (100_000 * 99_999 / 2)
    assert rf.get_cindex(time, np.ones(100_000), risk) == pytest.approx(wrong, rel=1e-14)


def test_each_package_has_its_own_tie_rule():
    assert np.isnan(ys.concordance_survival_vec(ys.Surv([2, 2]), [1, 3]))
    assert rf.get_cindex([2, 2], [1, 1], [1, 3]) == 0.5
    assert rf.get_cindex([2, 2], [1, 1], [0.0, -0.0]) == 0
    assert ys.concordance_survival_vec(ys.Surv([1, 1 + 1e-10, 3]), [2, 1, 3]) == 1
    assert rf.get_cindex([1, 1 + 1e-10, 3], [1, 1, 1], [-2, -1, -3]) == pytest.approx(1 / 3)


def test_a_group_without_pairs_is_undefined_beside_heavy_ones():
    s = sample(0, 500)
    data = pd.DataFrame({"t": s.time, "s": s.status, "e": s.risk, "w": s.weights * 1e6 / 7, "g": 1})
    lone = pd.DataFrame({"t": [1, 2], "s": [1, 0], "e": [1, 2], "w": [0.1, 0.0], "g": 0})
    result = ys.concordance_survival(pd.concat([lone, data]), ("t", "s"), "e", case_weights="w", by="g")
    assert rf.is_nan(result[".estimate"]).tolist() == [True, False]


def test_competing_risks_take_a_list_of_vectors_as_in_r():
    s = sample(1, causes=2)
    expected = rf.get_cindex(*s.outcomes, np.column_stack([s.risk, -s.risk]))
    np.testing.assert_array_equal(rf.get_cindex(*s.outcomes, [s.risk, -s.risk]), expected)
