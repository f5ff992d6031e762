"""Printed forms. The snapshots were checked against R's console."""

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.rbase.printing import format_numbers
from tests.core.support import P, Y

MARKUP = ["<script>x</script>", "a&b"]
PRINTED = {
    "imbalanced": lambda: rf.get_imbalanced_performance(Y, P, confusion=True),
    "imbalanced_undefined": lambda: rf.get_imbalanced_performance(Y, P, threshold=1),
    "classes": lambda: rf.classAcc(
        rf.factor([1, 1, 2, 3, 3, 3]), [1, 2, 2, 3, 3, 1], None, ["bog", "fen", "marsh"]
    ),
    "many_classes": lambda: rf.classAcc(
        *(rf.factor([f"long class {k % n}" for k in range(30)]) for n in (7, 8))
    ),
    "numbers": lambda: rf.classAcc([1.5, 2.5, 2.75], [1, 2, 4]),
    "conf_mat": lambda: ys.conf_mat(ys.hpc_cv, "obs", "pred"),
    "conf_mat_weighted": lambda: ys.conf_mat(
        ys.two_class_example, "truth", "predicted", case_weights="Class1"
    ),
    "metric_set": lambda: ys.metric_set(ys.accuracy, ys.roc_auc, ys.demographic_parity("Resample")),
    "tweak": lambda: ys.metric_tweak("mase12", ys.mase, m=12),
}


@pytest.mark.parametrize("name", PRINTED)
def test_the_printed_form(name, snapshot):
    assert repr(PRINTED[name]()) == snapshot


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1, 0.5, 2 / 3], "1.0000000 0.5000000 0.6666667"),
        ([100000], "1e+05"),
        ([123456, -0.0], "123456 0"),
        ([1e-10, 1], "1e-10 1e+00"),
        ([rf.NA, np.nan, -np.inf, 0.25], "NA NaN -Inf 0.25"),
    ],
)
def test_numbers_are_laid_out_as_in_r(values, shown):
    assert format_numbers(values) == shown.split()


@pytest.mark.parametrize(
    "score",
    [
        lambda frame: rf.classAcc(frame.y, frame.y),
        lambda frame: rf.get_confusion(frame.y, frame.y),
        lambda frame: ys.conf_mat(frame, "y", "y", dnn=MARKUP),
        lambda frame: ys.accuracy(frame, "y", "y", by="y"),
    ],
)
def test_labels_stay_text_in_a_notebook(score):
    html = score(pd.DataFrame({"y": MARKUP}))._repr_html_()
    assert "<script>" not in html
    assert "&lt;script&gt;" in html
    assert "a&amp;b" in html
