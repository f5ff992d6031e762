"""The files were saved by R, from from_r/objects/write.R."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.files.r import stream
from rfmetrics.files.r.values import Placeholder

OBJECTS = Path(__file__).with_name("from_r") / "objects"
GROUPED = OBJECTS.with_name("tibble.rds")
ACCURACY = "--truth obs --estimate pred --metrics accuracy"
FORMATS = ["gzip", "bzip2", "xz", "zstd", "plain", "version2", "ascii", "hexadecimal", "little_endian"]


@pytest.fixture(scope="module")
def kinds():
    return rf.read_rds(OBJECTS / "kinds.rds")


@pytest.fixture(scope="module")
def models():
    return rf.read_rdata(OBJECTS / "models.RData")


def assert_is_the_sample(sample):
    assert list(sample) == ["frame", "numbers", "bytes", "text", "code"]
    assert sample["frame"]["rank"].tolist() == [8, 7, 6, 5, 4, 3, 2, 1]
    assert sample["frame"].obs.cat.categories.tolist() == ["yes", "no"]
    np.testing.assert_array_equal(sample["numbers"], [np.nan, np.nan, -np.inf, 0.1])
    assert rf.is_nan(sample["numbers"]).tolist() == [False, True, False, False]
    assert sample["bytes"].tobytes() == b"\x00\xff"
    assert sample["text"].tolist() == ['a b\n\\?"', None, "", "é世", "nine char"] * 20
    assert sample["code"] == Placeholder("closure")


@pytest.mark.parametrize("block", [stream.BLOCK, 1000, 37])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_wherever_its_blocks_end(name, block, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", block)
    assert_is_the_sample(rf.read_rds(OBJECTS / f"{name}.rds"))


def test_ascii_with_the_line_endings_of_windows(tmp_path):
    (tmp_path / "a.rds").write_bytes((OBJECTS / "hexadecimal.rds").read_bytes().replace(b"\n", b"\r\n"))
    assert_is_the_sample(rf.read_rds(tmp_path / "a.rds"))


@pytest.mark.parametrize("name", ["one_frame.RData", "ascii.rda"])
def test_a_workspace(name, score):
    objects = rf.read_rdata(OBJECTS / name)
    assert list(objects) == ["sample", "d"]
    assert_is_the_sample(objects["sample"])
    assert score.estimates(OBJECTS / name, ACCURACY) == [0.75]
    assert score.estimates(OBJECTS / name, f"{ACCURACY} --object sample$frame") == [0.75]


def test_r_s_own_workspace_has_no_name_before_its_ending(score, tmp_path):
    assert score.estimates(shutil.copy(OBJECTS / "one_frame.RData", tmp_path / ".RData"), ACCURACY) == [0.75]


def test_an_empty_workspace():
    assert rf.read_rdata(OBJECTS / "empty.RData") == {}


@pytest.mark.parametrize(
    ("name", "want"),
    [
        ("down", [5, 4, 3, 2, 1]),
        ("far", [3e9, 3e9 - 1, 3e9 - 2]),
        ("sorted", [1, 2]),
        ("spelled", ["1e+05", "0.3", "0.333333333333333", "1e-04", "123456.7", None, "NaN", "-Inf"]),
        ("spelled_whole", ["100000", None, "-5"]),
        ("spelled_fixed", ["100000", "0.0001"]),
        ("odd", ["€<81>é", "é", "caf<e9>", "<ff>", None]),
        ("many_odd", ["€<81>é", "é", "caf<e9>", "<ff>", None] * 20),
        ("last_day", [pd.Timestamp("9999-12-31"), pd.NaT]),
        ("open_ended", [pd.Timestamp("1970-01-01"), np.inf, pd.NaT]),
        ("never", [pd.Timestamp("1970-01-01 00:00:01.5", tz="UTC"), -np.inf]),
        ("with_na", ["u", "<NA>"]),
    ],
)
def test_vectors(kinds, name, want):
    assert kinds[name].tolist() == want


@pytest.mark.parametrize("name", ["paris", "paris_clock"])
def test_the_hour_that_comes_twice(kinds, name):
    assert list(map(str, kinds[name])) == ["2021-10-31 02:30:00+02:00", "2021-10-31 02:30:00+01:00", "NaT"]


def test_the_frames_of_arrow_and_data_table(kinds):
    pd.testing.assert_frame_equal(kinds["arrow"][["obs", "pred", "fold"]], kinds["table"])
    assert (kinds["arrow"].p * 8).tolist() == kinds["arrow"].n.fillna(1).tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    assert kinds["table"].attrs == {"r_class": ["data.table", "data.frame"]}


def test_columns_of_every_kind(kinds):
    frame = kinds["columns"]
    assert frame.iloc[0].to_dict() == {
        "byte": 1,
        "z": 1 + 2j,
        "wait": 1,
        "y": (3, 1),
        "clock": pd.Timestamp("2020-01-02 03:04:05", tz="UTC"),
        "inner.a": 1,
        "inner.b": "u",
        "fit": Placeholder("builtin"),
        "big": 2**53 + 1,
        "q": (1, 2),
    }
    assert frame.columns[frame.iloc[1].isna()].tolist() == ["z", "clock", "big"]
    assert frame.q.array.quantile_levels.tolist() == [0.25, 0.75]
    assert frame.attrs == {"units": {"wait": "weeks"}}


def test_arrays_keep_their_names(kinds):
    cube = kinds["cube"]
    assert cube[1, :, 1].tolist() == [8, 10, 12]
    assert [names if names is None else list(names) for names in cube.dimnames] == [
        None,
        ["t1", "t2", "t3"],
        ["x", "y"],
    ]
    assert list(cube.attributes["dimnames"])[1:] == ["time", "cause"]
    assert kinds["by_row"].dimnames[0].tolist() == ["r", "s"]
    assert (kinds["counts"].index.name, kinds["counts"].columns.name) == ("Prediction", "Truth")
    assert ys.accuracy(kinds["counts"])[".estimate"].tolist() == [0.75]


def test_what_is_made_from_an_array_has_no_stale_names(kinds):
    assert kinds["cube"].T.dimnames == [None] * 3
    assert (type(kinds["cube"] + 1), type(kinds["cube"].sum())) == (np.ndarray, np.int64)


def test_lists_keep_every_element_and_their_class(kinds):
    assert kinds["names"] == {"a": 1, "[[2]]": 2, "[[3]]": 3}
    assert kinds["names"].attributes["names"].tolist() == ["a", "", "a"]
    assert (kinds["classed"], kinds["classed"].r_class) == ([1], ("mine",))
    assert kinds["classed"].attributes == {"note": "kept"}
    assert kinds["pairs"] == {"a": 1}
    assert (kinds["twice"].columns.tolist(), kinds["twice"].to_numpy().tolist()) == (["a", "a"], [[1, 2]])
    assert (kinds["ragged"].r_class, list(map(len, kinds["ragged"].values()))) == (("data.frame",), [2, 3])


def test_attributes_survive_pickling_and_parquet(kinds, tmp_path):
    copy = pickle.loads(pickle.dumps(kinds))
    assert (copy["classed"].r_class, copy["cube"].dimnames[2].tolist()) == (("mine",), ["x", "y"])
    rf.read_rds(GROUPED).to_parquet(tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").attrs["r_groups"] == ["fold"]


def test_only_right_censored_outcomes_pass_for_them(kinds):
    assert isinstance(kinds["right"], ys.Surv)
    assert kinds["right"][:2].matrix.tolist() == [[3, 1], [5, 0]]
    with pytest.raises(rf.InputError, match="must be right-censored"):
        ys.concordance_survival_vec(kinds["left"], [1, 2])


def test_code_is_a_placeholder(kinds):
    """The environment holds 1:1e9, which is over the limit if it is expanded."""
    assert list(map(repr, kinds["code"].values())) == [
        "<R closure>",
        "<R builtin>",
        "<R language: formula>",
        "<R symbol>",
        "<R expression>",
        "<R environment>",
        "<R externalptr>",
        "<R environment: R6>",
        "<R S4: Plot>",
    ]


def test_weights_keep_their_kind_and_equivocal_rows_are_missing(score):
    frame = rf.read_rds(OBJECTS / "weighted.rds")
    assert frame[frame.n > 1].attrs["weights_are"] == {"n": "frequency", "w": "importance"}
    assert frame.unsure.cat.codes.tolist() == [0, 0, -1, 1, -1, 0, 1, 0]
    options = "--truth obs --estimate unsure --weights n --metrics accuracy"
    assert score.estimates(OBJECTS / "weighted.rds", options) == pytest.approx([22 / 28])


def test_a_grouped_tibble_is_scored_by_its_groups(score):
    frame, want = rf.read_rds(GROUPED), rf.read_rds(OBJECTS.with_name("accuracy.rds"))[".estimate"].tolist()
    for metric in ys.accuracy, ys.metric_set(ys.accuracy):
        got = metric(frame.copy(), "obs", estimate="pred", case_weights="w")
        assert got[".estimate"].tolist() == pytest.approx(want)
    assert score.estimates(GROUPED, f"{ACCURACY} --weights w") == pytest.approx(want)
    intervals = rf.bootstrap(ys.accuracy, seed=1)(frame.dropna(), "obs", "pred")
    assert intervals.fold.tolist() == [2, 10]


def test_other_groups_replace_those_from_r(score):
    frame = rf.read_rds(GROUPED)
    assert ys.accuracy(frame, "obs", "pred", by=[])[".estimate"].tolist() == [5 / 7]
    for got in (
        ys.accuracy(frame, "obs", "pred", by="w"),
        ys.accuracy(frame.groupby("w"), "obs", "pred"),
        score.table(GROUPED, f"{ACCURACY} --by w"),
    ):
        assert got.columns.tolist() == ["w", ".metric", ".estimator", ".estimate"]


def test_groups_whose_column_is_gone_are_pooled_with_a_warning():
    with pytest.warns(rf.MetricWarning, match="grouped in R by 'fold'"):
        got = ys.accuracy(rf.read_rds(GROUPED)[["obs", "pred"]], "obs", "pred")
    assert got[".estimate"].tolist() == [5 / 7]


def test_tune_s_predictions_give_tune_s_scores(models, score):
    tuned, want = (
        models["tuned"],
        models["scores"].sort_values([".metric", "id", ".config"])[".estimate"].tolist(),
    )
    rows = pd.concat(
        table.assign(id=fold) for fold, table in zip(tuned.id, tuned[".predictions"], strict=True)
    )
    both = ys.metric_set(ys.accuracy, ys.roc_auc)
    got = both(rows, "y", ".pred_yes", estimate=".pred_class", by=["id", ".config"])
    assert got[".estimate"].tolist() == pytest.approx(want)
    options = "--object tuned$.predictions --truth y --estimate .pred_class --prob .pred_yes"
    assert score.estimates(
        OBJECTS / "models.RData", f"{options} --metrics accuracy,roc_auc"
    ) == pytest.approx(want)


def test_caret_s_predictions_give_caret_s_scores(models, score):
    want = models["fit"]["resample"].Accuracy.tolist()
    assert ys.accuracy(models["fit"]["pred"], "obs", "pred", by="Resample")[
        ".estimate"
    ].tolist() == pytest.approx(want)
    options = f"{ACCURACY} --object fit$pred --by Resample"
    assert score.estimates(OBJECTS / "models.RData", options) == pytest.approx(want)


def test_proc_s_predictions_give_proc_s_area(models):
    roc = models["roc"]
    assert roc["auc"].r_class == ("auc", "numeric")
    assert ys.roc_auc_vec(roc["response"], roc["predictor"], event_level="yes") == pytest.approx(
        roc["auc"][0]
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("models.RData", "", "'tuned', 'scores'. Choose one with --object"),
        ("models.RData", "--object fitt", "Did you mean 'fit'?"),
        ("models.RData", "--object fit", "'fit$pred'"),
        ("models.RData", "--object fit$method$x", "'x', which is not in"),
        ("models.RData", "--object scores$id", "is a column"),
        ("empty.RData", "", "holds no data frame"),
        ("write.R", "--object d", "--object is for .rds"),
    ],
)
def test_a_wrong_object_is_one_line(score, name, options, message):
    assert message in score.error(OBJECTS / name, f"{ACCURACY} {options}")
