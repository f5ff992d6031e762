"""The files in rds/ were saved by R, from rds/write.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from parity import assert_matches_r
from rfmetrics import yardstick as ys

RDS = Path(__file__).with_name("rds")
Y = rf.factor(["no", "no", "no", "no", "sí", "sí"])
P = np.array([0.10, 0.20, 0.65, 0.35, 0.40, 0.85])
PROB = pd.DataFrame({"no": 1 - P, "sí": P})
DATA = pd.DataFrame({"y": Y, "yhat": rf.get_bayes_rule(PROB), "fold": ["b", "a", "b", None, "a", "b"]})


@pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("bayes_rule", lambda: rf.get_bayes_rule(PROB)),
        ("confusion", lambda: rf.get_confusion(Y, PROB)),
        ("imbalanced", lambda: rf.get_imbalanced_performance(Y, PROB, confusion=True)),
        ("grouped", lambda: ys.spec(DATA, "y", "yhat", by="fold")),
        ("conf_mat", lambda: ys.conf_mat(DATA, "y", "yhat")),
        ("gaps", lambda: pd.Series({"a": rf.NA, "b": np.nan, "c": np.inf})),
        ("integers", lambda: {"counts": [1, 2, 3], "flags": [True, None], "nothing": None}),
    ],
)
def test_a_result_matches_its_own_file_and_no_other(name, result):
    assert_matches_r(result(), RDS / f"{name}.rds")
    assert_matches_r(result(), str(RDS / f"{name}.rds"))
    with pytest.raises(AssertionError):
        assert_matches_r(result(), RDS / ("gaps.rds" if name != "gaps" else "confusion.rds"))


def test_the_message_points_at_the_cell():
    wrong = rf.get_confusion(Y, PROB).astype(float)
    wrong.loc["sí", "no"] = 7
    with pytest.raises(AssertionError, match=r"result\['sí', 'no'\]: got 7.0, expected 1.0$"):
        assert_matches_r(wrong, RDS / "confusion.rds")


def test_nan_is_not_na():
    with pytest.raises(AssertionError, match=r"result\['a'\]: got NaN, expected NA$"):
        assert_matches_r(pd.Series({"a": np.nan, "b": np.nan, "c": np.inf}), RDS / "gaps.rds")


def test_the_tolerance_can_be_set():
    near = rf.get_confusion(Y, PROB) * (1 + 1e-9)
    assert_matches_r(near, RDS / "confusion.rds", rel=1e-8)
    with pytest.raises(AssertionError):
        assert_matches_r(near, RDS / "confusion.rds")


def test_a_reference_that_is_no_result_is_refused():
    with pytest.raises(TypeError, match=r"path of an \.rds, CSV or Parquet file, or an rpy2 object"):
        assert_matches_r(0.5, 0.5)
    with pytest.raises(TypeError, match="holds a closure"):
        assert_matches_r(0.5, RDS / "function.rds")


def test_a_file_that_is_not_rds_is_named(tmp_path):
    (tmp_path / "scores.rds").write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match=r"scores\.rds.*saveRDS"):
        assert_matches_r(0.5, tmp_path / "scores.rds")
