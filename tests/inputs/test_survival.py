"""Predicted survival as other libraries hand it over."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys

Y = ys.Surv([1, 3, 5, 7], [1, 1, 1, 0])
STEPS = np.array([1.5, 3.0, 6.0])
CURVES = np.array([[0.2, 0.1, 0.1], [0.7, 0.2, 0.1], [0.9, 0.6, 0.3], [0.95, 0.9, 0.8]])


@dataclass
class StepFunction:
    """What scikit-survival's predict_survival_function() gives for each subject."""

    x: np.ndarray
    y: np.ndarray
    a: float = 1.0
    b: float = 0.0


def test_step_functions_are_read_at_the_times_asked_for():
    functions, times = np.array([StepFunction(STEPS, curve / 2, a=2) for curve in CURVES]), [1, 3, 4]
    matrix, options = np.c_[np.ones(4), CURVES[:, [1, 1]]], {"eval_time": times, "censoring": Y}
    want = ys.brier_survival_vec(Y, matrix, **options)
    assert ys.brier_survival_vec(Y, list(functions), **options).equals(want)
    table = ys.brier_survival(pd.DataFrame({"y": Y, "s": functions}), "y", "s", **options)
    assert table[".estimate"].equals(want[".estimate"])
    np.testing.assert_array_equal(rf.survival_forest(Y, functions, times, Y)["survival"], matrix)
    with pytest.raises(rf.InputError, match="same times"):
        ys.brier_survival_vec(Y, [*functions[1:], StepFunction(STEPS + 1, CURVES[0])], **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda s: ys.brier_survival_vec(Y, s, eval_time=STEPS, censoring=Y),
        lambda s: ys.roc_auc_survival_vec(
            Y, [StepFunction(STEPS, row) for row in s], eval_time=[2], censoring=Y
        ),
        lambda s: ys.brier_survival_integrated_vec(
            Y,
            [
                {".eval_time": STEPS[::-1], ".pred_survival": row[::-1], ".weight_censored": [1] * 3}
                for row in s
            ],
        ),
        lambda s: rf.survival_forest(Y, s, STEPS, Y),
        lambda s: rf.get_brier_survival({"yvar": Y, "time.interest": STEPS, "survival.oob": s}),
    ],
)
def test_curves_that_all_rise_are_risks(call):
    with pytest.raises(rf.InputError, match="Pass 1 - risk"):
        call(1 - CURVES)
    for survival in CURVES, np.full((4, 3), 0.5), np.r_[CURVES[:3], [[0.5, 0.4, 0.6]]]:
        assert call(survival) is not None
