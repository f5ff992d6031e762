"""`python -m parity check`. These need R, and fail without it."""

import json
import shlex

import pytest
from click.testing import CliRunner

import rfmetrics.cli
from parity.cli import main
from parity.r.live import live_r
from rfmetrics import yardstick as ys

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


@pytest.fixture
def run(tmp_path):
    def run(text, options, command=(main, "check")):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        arguments = [command[1], str(tmp_path / "data.csv"), *shlex.split(options)]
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
        ("--truth y --estimate p --sensitive g", "such as demographic_parity"),
        ("--truth w,dead --risk yes", "such as get.cindex"),
        ("--truth w --quantiles yes,no --quantile-levels .1,.9", "such as weighted_interval_score"),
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
