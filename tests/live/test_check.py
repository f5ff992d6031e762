"""`python -m parity check`. These need R, and fail without it."""

import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import rfmetrics.cli
from parity.cli import main
from parity.r.live import live_r
from rfmetrics import yardstick as ys
from rfmetrics.files import text as text_files
from rfmetrics.files.r import frames, vectors
from rfmetrics.files.r.nodes import Node

pytestmark = pytest.mark.live

TWO = """y,p,yes,no,w,g
no,no,.1,.9,1,a
no,yes,.6,.4,2,a
no,no,.3,.7,3,b
yes,yes,.5,.5,4,a
yes,yes,.9,.1,1,b
no,no,.2,.8,1,b
yes,no,.25,.75,2,b
yes,yes,.7,.3,2,a
no,no,.4,.6,2,a
"""
TIMED = "t,dead,x,lo,g\n" + "".join(
    f"{t},{t % 4 > 0:d},{t * 7 % 11},{t * 5 % 13},{t % 2}\n" for t in range(1, 21)
)
FROM_R = Path(__file__).parents[1] / "migrate" / "from_r"


@pytest.fixture
def run(tmp_path):
    def run(text, options, command=(main, "check")):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        arguments = [command[1], str(tmp_path / "data.csv"), *shlex.split(options)]
        arguments = [arguments[1] if word == "FILE" else word for word in arguments]
        return CliRunner().invoke(command[0], arguments, catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TWO, "--truth y --estimate p --prob yes --event yes --by g"),
        (TWO, "--truth y --estimate p --levels yes,no --weights w --metrics f_meas,kap --option beta=2"),
        (
            TWO,
            "--truth y --prob yes --event yes --metrics get.auc,get.pr.auc,get.logloss,get.brier.error,pr_auc",
        ),
        (TWO, "--truth y --prob no,yes --metrics get.pr.auc,get.brier.error --option normalized=FALSE"),
        (TWO, "--truth w --estimate yes --task numbers"),
        (TWO, "--truth y --estimate p --sensitive g --event yes --weights w"),
        (TIMED, "--truth t,dead --risk x --pred-time lo --metrics get.cindex,concordance_survival --by g"),
        (",a,b\na,5,1\nb,2,7\n", "--truth-in rows --event b --metrics sens,kap"),
        (ys.hpc_cv[::20].to_csv(), "--truth obs --prob VF:L --levels VF,F,M,L --metrics roc_auc,get.auc"),
        (TWO.replace("\nno,", '\n"""); stop(""",'), "--truth y --estimate p"),
    ],
    ids=lambda value: value if value.startswith("--") else "",
)
def test_r_gives_what_score_gives(run, text, options):
    result = run(text, options)
    scored = json.loads(run(text, f"{options} --format json", (rfmetrics.cli.main, "score")).stdout)
    assert result.exit_code == 0
    assert result.stdout.endswith(f"{len(scored)} match R, 0 differ as the ledger says, 0 unexplained\n")
    in_r = [float(line.split()[-2]) for line in result.stdout.splitlines() if line.endswith(" same")]
    assert in_r == pytest.approx([row[".estimate"] for row in scored], rel=1e-12)


def test_a_known_difference_is_explained(run):
    result = run(TWO, "--truth y --prob yes --event yes --weights w --metrics brier_class")
    assert result.exit_code == 0
    assert "softmax" in result.stdout
    assert "0 match R, 1 differ as the ledger says" in result.stdout


def test_any_other_difference_fails(run, monkeypatch):
    monkeypatch.setattr(ys, "accuracy_vec", lambda truth, estimate: 0.123)
    result = run(TWO, "--truth y --estimate p")
    assert result.exit_code == 1
    assert "UNEXPLAINED" in result.stdout
    assert "got 0.123" in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--truth y --estimate p --metrics sens", "--event yes"),
        ("--truth y --prob no,yes --metrics get.auc --weights w", "weights"),
        ("--truth y --estimate p --metrics gmean", "R has no gmean"),
        (
            "--truth w,dead --survival yes --eval-time 1 --censoring FILE --metrics brier_survival",
            "such as brier_survival",
        ),
        ("--truth y --estimate p --metrics mcc", "has no mcc"),
    ],
)
def test_what_r_cannot_be_asked_is_one_line(run, monkeypatch, options, message):
    exports = live_r().exports
    monkeypatch.setattr(live_r(), "exports", lambda package: exports(package) - {"mcc_vec"})
    result = run(TWO.replace("\n", ",1\n").replace("g,1", "g,dead"), options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def check(file, options):
    arguments = ["check", str(FROM_R / file), *shlex.split(options)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


CLASSES = "--truth obs --estimate pred --weights w --metrics accuracy"


@pytest.mark.parametrize(
    ("file", "options"),
    [
        *(
            (name, f"{CLASSES} --by fold")
            for name in ("csv.csv", "csv2.csv", "empty_na.csv", "spaces.txt", "tabs.tsv")
        ),
        ("frame.rds", CLASSES.replace("obs", "OBS")),
        ("frame.rds", CLASSES + " --levels " + shlex.quote('01,None,"sí, ""a"""')),
        ("tibble.rds", CLASSES),
        ("tibble.rds", f"{CLASSES} --pool"),
        (
            "types.rds",
            "--object frame --truth prob.a --estimate prob.b --by day,flag,text,grade --metrics mae",
        ),
        ("rfq.rds", "--truth yvar --estimate class --prob 0,1 --metrics accuracy,get.auc"),
        ("whole.rds", "--truth yvar --estimate predicted --metrics rmse"),
        ("survival.rds", "--truth yvar --risk predicted"),
        ("scored.RData", "--object lung --truth surv_obj --pred-time .pred_time"),
        ("scored.RData", "--object counted --truth-in columns --metrics sens"),
        ("scored.RData", "--object confusion --truth-in rows --metrics sens"),
    ],
)
def test_r_reads_what_we_read(file, options):
    result = check(file, options)
    assert "R reads the same values from" in result.stdout, result.output
    assert result.exit_code == 0


def _reversed_levels(read):
    return lambda *arguments: (x := read(*arguments)).reorder_categories(x.categories[::-1])


@pytest.mark.parametrize(
    ("file", "module", "name", "fault", "message"),
    [
        (
            "frame.rds",
            vectors,
            "_codes",
            lambda read: lambda x: np.roll(read(x), 1),
            "column 'obs'[2]: got 'None'",
        ),
        ("frame.rds", vectors, "_factor", _reversed_levels, "levels(column 'obs'): got"),
        ("tibble.rds", frames, "_groups", lambda read: lambda node: [], "length(groups): got 0, expected 1"),
        (
            "csv2.csv",
            text_files,
            "parse_numbers",
            lambda read: lambda *x: np.ceil(read(*x)),
            "got 2.0, expected 1.5",
        ),
    ],
)
def test_a_misread_is_a_difference(monkeypatch, file, module, name, fault, message):
    monkeypatch.setattr(module, name, fault(getattr(module, name)))
    result = check(file, CLASSES)
    assert result.exit_code == 1
    assert "MISREAD" in result.stdout
    assert message in result.stdout
    assert "same" not in result.stdout


def test_a_misread_workspace_is_a_difference(monkeypatch):
    numbers = Node.numbers
    monkeypatch.setattr(Node, "numbers", lambda node: np.float32(numbers(node)).astype(float))
    result = check("scored.RData", "--object lung --truth surv_obj --pred-time .pred_time")
    assert result.exit_code == 1
    assert "column '.pred_time'[0]: got" in result.stdout


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Results\n\n" + TWO, "does not find those columns"),
        (TWO.replace(",.1,", ",10%,"), "'yes' for numbers"),
    ],
)
def test_a_file_that_r_cannot_read_is_said_to_be_unchecked(run, text, reason):
    result = run(text, "--truth y --prob yes --event yes --metrics roc_auc")
    assert result.exit_code == 0
    assert "is not checked" in result.stdout
    assert reason in result.stdout


def test_r_reads_a_column_of_tables_and_their_groups(tmp_path):
    code = """
    x <- tibble::tibble(id = c("a", "b"), .predictions = split(yardstick::two_class_example, 1:2))
    saveRDS(structure(x, class = c("tune_results", class(x))), commandArgs(TRUE))
    """
    subprocess.run(["Rscript", "-e", code.strip().replace("\n", ";"), tmp_path / "tuned.rds"], check=True)
    result = check(
        tmp_path / "tuned.rds", "--object .predictions --truth truth --prob Class1 --metrics roc_auc"
    )
    assert "R reads the same values from" in result.stdout
    assert "2 match R" in result.stdout


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("scored.RData", "--object forecasts --truth y --quantiles q"),
        ("types.rds", "--object frame --truth run --quantiles prob.a,prob.b --quantile-levels .1,.9"),
    ],
)
def test_quantiles_are_checked_if_this_yardstick_has_them(file, options):
    has_it = "weighted_interval_score_vec" in live_r().exports("yardstick")
    assert ("1 match R" if has_it else "has no weighted_interval_score") in check(file, options).output
