"""The files were saved by R, from from_r/write.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from parity import assert_matches_r
from rfmetrics.files.r.values import Placeholder

FROM_R = Path(__file__).with_name("from_r")


def test_each_type_of_r():
    read = rf.read_rds(FROM_R / "types.rds")
    frame = read["frame"]
    assert frame.index.tolist() == ["x", "y", "z"]
    assert rf.is_na(frame.real).tolist() == [True, True, False]
    assert rf.is_nan(frame.real).tolist() == [False, True, False]
    assert frame.whole.fillna(-1).tolist() == [1, -1, 3]
    assert frame.run.tolist() == [1, 2, 3]
    assert frame.flag.tolist() == [True, pd.NA, False]
    assert frame.text.fillna("gap").tolist() == ["NA", "gap", "é"]
    assert frame.day.dt.day.fillna(-1).tolist() == [29, -1, 1]
    assert frame.grade.dtype == pd.CategoricalDtype(["lo", "mid", "hi"], ordered=True)
    assert frame.grade.cat.codes.tolist() == [0, -1, 2]
    assert frame["prob.b"].tolist() == [0.9, 0.8, 0.7]
    assert frame.nested["y"].tolist() == [2, 3]
    assert read["named"].to_dict() == {"a": 1, "b": 2}
    assert read["plain"].tolist() == [[1, 3, 5], [2, 4, 6]]
    assert read["none"] is None


def test_an_imbalanced_forest_gives_r_s_report():
    forest = rf.read_rds(FROM_R / "rfq.rds")
    assert_matches_r(rf.get_imbalanced_performance(forest), FROM_R / "rfq_performance.rds")
    assert rf.get_imbalanced_performance(forest, threshold="auto").threshold == 13 / 32


def test_a_survival_forest_gives_r_s_brier_score():
    """Nobody is censored, so the estimate of censoring, on which versions differ, plays no part."""
    got = rf.get_brier_survival(rf.read_rds(FROM_R / "survival.rds"))["brier.score"]
    np.testing.assert_allclose(got, rf.read_rds(FROM_R / "survival_brier.rds"), rtol=1e-12)


def test_a_forest_on_the_command_line(score):
    got = score.estimates(FROM_R / "regression.rds", "--truth yvar --estimate predicted --metrics rmse")
    assert got == pytest.approx(rf.read_rds(FROM_R / "regression_rmse.rds"), rel=1e-12)
    got = score.estimates(
        FROM_R / "rfq.rds", "--truth yvar --estimate class --prob 0,1 --metrics sens,get.auc --event 1"
    )
    want = rf.read_rds(FROM_R / "rfq_performance.rds")
    assert got == pytest.approx([want["sens"], want["auc"]], rel=1e-12)
    assert "--risk" in score.error(FROM_R / "survival.rds", "--truth yvar --estimate predicted")
    assert "neither" in score.error(FROM_R / "types.rds", "--truth a --estimate b")


def test_a_whole_forest_is_a_named_list():
    forest = rf.read_rds(FROM_R / "whole.rds")
    assert forest.r_class == ("rfsrc", "grow", "regr")
    assert (forest["call"], forest["forest"]["sampsize"]) == (Placeholder("language"), Placeholder("closure"))
    assert len(forest["forest"]["nativeArray"]) == 2 * forest["leaf.count"][0] - 1


def test_a_call_does_not_block_the_data_beside_it():
    assert rf.read_rds(FROM_R / "call.rds")["yvar"].categories[:2].tolist() == ["None", "01"]


@pytest.mark.parametrize(
    ("read", "name", "fix"),
    [
        (rf.read_rds, "saved.rds", r"Use rf\.read_rdata"),
        (rf.read_rdata, "frame.rds", r"Use rf\.read_rds"),
        (rf.read_rds, "csv.csv", "not from R's saveRDS"),
    ],
)
def test_another_kind_of_file_is_refused_with_the_fix(read, name, fix):
    with pytest.raises(rf.InputError, match=f"{name}.*{fix}"):
        read(FROM_R / name)
