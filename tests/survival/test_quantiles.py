"""The weighted interval score and the filling in of quantiles."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import rfmetrics as rf
from parity.case import YARDSTICK, case
from parity.ledger.exact_quantiles import exact_interval_score
from parity.values import Num, Quantiles
from rfmetrics import yardstick as ys
from rfmetrics.summaries.quantiles import imputed_errors
from tests.survival.samples import seeds

LEVELS = np.array([0.05, 0.2, 0.5, 0.8, 0.95])


@given(seeds)
def test_the_score_is_brachers_sum_over_intervals(seed):
    rng = np.random.default_rng(seed)
    y, q = 1e9 + rng.normal(size=30), 1e9 + np.sort(rng.normal(size=(30, 5)))
    total = abs(y - q[:, 2]) / 2
    for low, high, alpha in (q[:, 0], q[:, 4], 0.1), (q[:, 1], q[:, 3], 0.4):
        total += alpha / 2 * (high - low) + np.maximum(low - y, 0) + np.maximum(y - high, 0)
    assert ys.weighted_interval_score_vec(y, ys.quantile_pred(q, LEVELS)) == pytest.approx(
        total.mean() / 2.5, 1e-12
    )


@given(seeds)
def test_filled_quantiles_ascend_and_do_not_depend_on_other_rows(seed):
    rng = np.random.default_rng(seed)
    values, wanted = np.sort(rng.normal(size=(12, 5))), np.arange(1, 40) / 40
    values[:, [0, 2, 4]] = np.where(rng.random((12, 3)) < 0.4, np.nan, values[:, [0, 2, 4]])
    filled = imputed_errors(values, LEVELS, wanted, np.zeros(12))
    assert (np.diff(filled) >= -1e-12).all()
    np.testing.assert_allclose(filled[:, wanted == 0.2], values[:, [1]])
    np.testing.assert_allclose(
        filled, [imputed_errors(row[None], LEVELS, wanted, np.zeros(1))[0] for row in values]
    )


@given(seeds)
def test_imputing_loses_no_digits_of_small_errors_in_large_values(seed):
    rng = np.random.default_rng(seed)
    y, q = 1e9 + rng.normal(size=3), 1e9 + np.sort(rng.normal(size=(3, 5)))
    q[0], q[1] = rng.permutation(q[0]), q[1, ::-1]
    q[:, [0, 2, 4]] = np.where(rng.random((3, 3)) < 0.4, np.nan, q[:, [0, 2, 4]])
    wanted = np.sort(rng.choice(np.arange(1, 40) / 40, 4, replace=False))
    asked = case(
        YARDSTICK, "weighted_interval_score_vec", Num(y), Quantiles(q, LEVELS), quantile_levels=Num(wanted)
    )
    found = ys.weighted_interval_score_vec(y, ys.quantile_pred(q, LEVELS), quantile_levels=wanted)
    assert found == pytest.approx(exact_interval_score(asked), rel=1e-13, abs=0)


@pytest.mark.parametrize("options", [{}, {"quantile_estimate_nas": "drop", "quantile_levels": [0.9]}])
def test_without_groups_no_prediction_lacks_a_level(options):
    frame = pd.DataFrame({"y": [1.0], "median": [2.0], "fold": ["a"]})
    with pytest.raises(rf.InputError, match="quantile_estimate_nas="):
        ys.weighted_interval_score(frame, "y", {0.5: "median"}, by="fold", **options)
    table = ys.weighted_interval_score(frame[:0], "y", {0.5: "median"}, by="fold", **options)
    assert (list(table), len(table)) == (["fold"], 0)


@pytest.mark.parametrize(
    ("options", "in_r"),
    [
        ({}, 1.416667),
        ({"quantile_estimate_nas": "drop"}, 1.458333),
        ({"quantile_estimate_nas": "propagate", "na_rm": True}, 2.166667),
        ({"quantile_estimate_nas": "propagate"}, rf.NA),
    ],
)
def test_the_three_treatments_of_a_missing_quantile(options, in_r):
    predicted = ys.quantile_pred([[1, np.nan, 4], [2, 3, 7]], [0.25, 0.5, 0.75])
    found = ys.weighted_interval_score_vec([3, 1], predicted, **options)
    assert found == pytest.approx(in_r, rel=1e-6, nan_ok=True)
    assert not rf.is_nan(found)
