"""The options, output and errors of the command line."""

import csv
import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.cli import main

TWO = "y,p,yes,no\nno,no,.1,.9\nno,yes,.6,.4\nno,no,.3,.7\nyes,yes,.5,.5\nyes,yes,.9,.1\n"
PAIR = "--truth y --estimate p"
HPC = "--truth obs --estimate pred --prob VF,F,M,L"


@pytest.fixture(scope="module")
def hpc(tmp_path_factory):
    path = tmp_path_factory.mktemp("hpc") / "hpc.parquet"
    ys.hpc_cv.to_parquet(path)
    return path


def same_table(got, want):
    pd.testing.assert_frame_equal(got.astype(object), want.astype(object), rtol=1e-13)


def test_the_usual_metrics_are_those_of_r(score, hpc):
    same_table(score.table(hpc, HPC), ys.metrics(ys.hpc_cv, "obs", "pred", slice("VF", "L")))
    got = score.table(ys.solubility_test.to_csv(), "--truth solubility --estimate prediction")
    same_table(got, ys.metrics(ys.solubility_test, "solubility", "prediction"))
    assert score.table(hpc, "--truth obs --prob VF,F,M,L")[".metric"].tolist() == ["mn_log_loss", "roc_auc"]


def test_groups_weights_options_and_both_spellings(score, hpc):
    got = score.table(hpc, f"{HPC} --by Resample --weights F --metrics f_meas,roc.auc --option beta=2")
    metrics = ys.metric_set(ys.f_meas, ys.roc_auc)
    columns = {"estimate": "pred", "by": "Resample", "case_weights": "F"}
    same_table(got, metrics(ys.hpc_cv, "obs", slice("VF", "L"), **columns, beta=2))
    y, prob = ys.hpc_cv.obs, ys.hpc_cv[["VF", "F", "M", "L"]]
    got = score.estimates(hpc, f"{HPC} --metrics get.auc,get_brier_error --option normalized=FALSE")
    assert got == pytest.approx(
        [rf.get_auc(y, prob), rf.get_brier_error(y, prob, normalized=False)], rel=1e-14
    )


def test_per_class_and_intervals(score, hpc):
    sens, columns = ys.metric_set(ys.sens), {"truth": "obs", "estimate": "pred"}
    options = "--truth obs --estimate pred --metrics sens"
    same_table(score.table(hpc, f"{options} --per-class"), rf.per_class(sens)(ys.hpc_cv, **columns))
    resampling = "--intervals --times 200 --confidence 0.8 --seed 0"
    for flag, metric in ("", sens), ("--per-class", rf.per_class(sens)):
        want = rf.bootstrap(metric, times=200, level=0.8, seed=0)(ys.hpc_cv, **columns)
        same_table(score.table(hpc, f"{options} {resampling} {flag}"), want)
    assert len(score.table(hpc, f"{HPC} --per-class")) == 5 * 4


def test_intervals_ask_what_whole_weights_are(score):
    counts = "y,p,n\na,a,4500\na,b,500\nb,a,500\nb,b,4500\n"
    options = f"{PAIR} --metrics accuracy --weights n --intervals --seed 1"
    message = score.error(counts, options)
    for meaning, lower, tolerance in ("frequency", 0.894, 0.001), ("importance", 0, 0):
        assert f"--weights-are {meaning}" in message
        found = score.table(counts, f"{options} --weights-are {meaning}")
        assert found[".lower"][0] == pytest.approx(lower, abs=tolerance)
    assert "--intervals" in score.error(counts, f"{PAIR} --weights n --weights-are frequency")
    assert "--weights-are was given without --weights" in score.error(
        counts, f"{PAIR} --intervals --weights-are frequency"
    )


def test_plain_labels_need_their_event(score):
    message = score.error(TWO, f"{PAIR} --metrics sens")
    assert "--event yes" in message
    assert "event_level" not in message
    assert "rf.factor" not in message
    for option, want in ("--event yes", 1), ("--event no", 2 / 3), ("--levels yes,no", 1):
        assert score.estimates(TWO, f"{PAIR} --metrics sens {option}") == [want]
    assert "named after 'no'" in score.error(TWO, "--truth y --prob no --event yes")


@pytest.mark.parametrize(
    ("no", "yes"), [("0", "1"), ("00", "01"), ("FALSE", "True"), ("0.0", "1.0"), ("a", "1.0")]
)
def test_the_event_and_levels_are_typed_as_in_the_file(score, no, yes):
    text = f"y,p\n{no},{no}\n{no},{yes}\n{yes},{yes}\n"
    assert score.estimates(text, f"{PAIR} --metrics sens --event {yes}") == [1]
    assert score.estimates(text, f"{PAIR} --metrics sens --levels {no},{yes}") == [0.5]


def test_levels_never_turn_labels_into_missing_values(score):
    text = "y,p\nTRUE,1\nFALSE,1\n"
    assert "does not list" in score.error(text, f"{PAIR} --levels 1,2")
    for levels in "0,1", "FALSE,TRUE":
        assert score.estimates(text, f"{PAIR} --levels {levels} --metrics accuracy") == [0.5]


def test_a_class_called_first_is_not_taken_for_a_place(score):
    text = "y,p\neconomy,first\nfirst,first\n"
    assert "--levels" in score.error(text, f"{PAIR} --metrics sens --event first")
    assert score.estimates(text, f"{PAIR} --metrics sens --levels first,economy") == [1]


@pytest.mark.parametrize(
    "rows", ["0,1\n1,1", "0,0.2\n1,0.7", "0,-2.5\n1,3.5", "1,2\n2,2\n3,3", "1,.1\n2,.5\n3,1"]
)
def test_whole_numbers_are_not_guessed(score, rows):
    assert "--task classes" in score.error(f"y,p\n{rows}", PAIR)
    assert score.table(f"y,p\n{rows}", f"{PAIR} --task numbers")[".metric"][0] == "rmse"


def test_the_task_follows_from_the_values_or_the_options(score):
    for rows, option, metric in [
        ("1,2.5\n2,2\n7,3", "", "rmse"),
        ("0,1\n1,1", "--task classes", "accuracy"),
        ("0,1\n1,1", "--event 1", "accuracy"),
        ("a,b\nb,b", "", "accuracy"),
    ]:
        assert score.table(f"y,p\n{rows}", f"{PAIR} {option}")[".metric"][0] == metric
    assert "line 2: 'y' holds '$1.50'" in score.error("y,p\n$1.50,$2\n$3,$3", PAIR)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--truth y", "--estimate, --prob or both"),
        ("--estimate p", "Missing option '--truth'"),
        (f"{PAIR} --metric accuracy", "--metrics"),
        (f"{PAIR} --by yess", "--by names 'yess'"),
        (f"{PAIR} --metrics acuracy", "Did you mean 'accuracy'?"),
        (f"{PAIR} --metrics get.au", "Did you mean 'get.auc'?"),
        (f"{PAIR} --metrics conf_mat", "from Python"),
        (f"{PAIR} --metrics roc_auc", "needs --prob"),
        (f"{PAIR} --metrics accuracy,rmse", "classes or numbers"),
        (f"{PAIR} --metrics f_meas --option bta=2", "Did you mean 'beta'?"),
        (f"{PAIR} --option beta", "NAME=VALUE"),
        (f"{PAIR} --levels no,Yes", "'yes', which --levels does not list"),
        (f"{PAIR} --levels no,,yes", "empty or a repeated"),
        (f"{PAIR} --metrics sens --event maybe", "--event is 'maybe'"),
        (f"{PAIR} --seed 1", "--intervals"),
        (f"{PAIR} --intervals --confidence 95", "--confidence is 95"),
        (f"{PAIR} --encoding nonsense", "not a text encoding"),
        (f"{PAIR} --separator ab", "one character"),
        (f"{PAIR} --weights p", "not a number"),
    ],
)
def test_a_mistake_is_one_line(score, options, message):
    assert message in score.error(TWO, options)


def test_a_file_that_cannot_be_read_is_one_line(score, tmp_path):
    assert "There is no file" in score.error(tmp_path / "absent.csv", PAIR)
    for name, message in ("a.parquet", "as Parquet"), ("a.rds", "saveRDS"), ("a.xlsx", "as CSV"):
        (tmp_path / name).write_text(TWO)
        assert message in score.error(tmp_path / name, PAIR)
    assert "are for text" in score.error(tmp_path / "a.rds", f"{PAIR} --na -")


def test_labels_cannot_become_formulas_or_terminal_codes(score):
    groups = ["=1+1", "+1x", "-1x", "@A1", "a;=1", "\x1b[2J"]
    text = "y,p,=g\n" + "".join(f'a,b,"{group}"\n' for group in groups)
    options = f"{PAIR} --metrics accuracy --by =g"
    written = score.run(text, f"{options} --format csv").stdout
    cells = [row[0] for row in csv.reader(io.StringIO(written))]
    assert set(cells) == {"'=g", "'=1+1", "'+1x", "'-1x", "'@A1", "a;=1", "\x1b[2J"}
    assert '"a;=1"' in written
    assert set(score.table(text, options)["=g"]) == set(groups)
    assert "\x1b" not in score.run(text, options).stdout


def test_na_nan_and_inf_stay_apart(score):
    text, options = "y,p,g\n0,1,-1\n0,0,2\nNA,1,NA\n", f"{PAIR} --metrics mape --by g --option na_rm=FALSE"
    rows = score.run(text, f"{options} --format csv").stdout.splitlines()[1:]
    assert rows == ['-1,"mape","standard",Inf', '2,"mape","standard",NaN', 'NA,"mape","standard",NA']
    rows = json.loads(score.run(text, f"{options} --format json").stdout)
    assert [(row["g"], row[".estimate"]) for row in rows] == [(-1, "Inf"), (2, "NaN"), (None, None)]


def test_a_warning_goes_to_standard_error(score):
    assert score.estimates("y,p\na,b\nb,b\n", f"{PAIR} --metrics precision --event a") == [None]
    assert score.warnings.startswith("Warning: precision()")


def test_the_list_says_what_each_metric_needs():
    listed = json.loads(CliRunner().invoke(main, ["list", "--format", "json"]).stdout)
    assert {row["metric"] for row in listed} >= {name for name, metric in METRICS.items() if metric.formula}
    by_name = {row["metric"]: list(row.values())[1:] for row in listed}
    assert by_name["get_logloss"] == ["randomForestSRC::get.logloss", "prob", "--prob", "minimize", 0, "Inf"]
    assert by_name["gmean"][:3] == [None, "class", "--estimate"]
    assert by_name["equalized_odds"][2] == "--estimate --sensitive"
    assert by_name["get_auct_survival"][2] == "--survival --eval-time --censoring"
    assert by_name["get_cindex"][2] == "--risk"
    assert {row["metric"] for row in listed if row["needs"] == "Python"} == {"get_misclass_error"}


@pytest.mark.parametrize(
    ("name", "last_line"),
    [("a.csv", "0.8"), ("*.parquet", '".[dask]"')],
)
def test_without_the_extras(tmp_path, name, last_line):
    (tmp_path / name.replace("*", "a")).write_text(TWO)
    code = "import runpy, sys; sys.modules.update(dask=None); "
    code += "runpy.run_module('rfmetrics', run_name='__main__')"
    command = [
        sys.executable,
        "-c",
        code,
        "score",
        str(tmp_path / name),
        *PAIR.split(),
        "--metrics",
        "accuracy",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout + done.stderr).rstrip().endswith(last_line)
    assert done.stderr.count("\n") == done.returncode


@pytest.mark.parametrize(
    "words", ["--help", "score --help", "predict --help", "score a.csv --trut y", "scor"]
)
def test_help_and_a_mistyped_option_answer_without_numpy_or_pandas(words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rfmetrics", *words.split()],
        capture_output=True,
        text=True,
    )
    assert "Usage:" in done.stdout + done.stderr or "--truth" in done.stderr
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert {"click", "numpy", "pandas", "pyarrow"} & imported == {"click"}
