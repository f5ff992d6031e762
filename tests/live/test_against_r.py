"""These need R, and fail without it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rfmetrics as rf
from parity import assert_matches_r
from parity.case import BASE, RFSRC, YARDSTICK, Case, case
from parity.cli import main
from parity.compare import Comparison
from parity.fixtures import EXAMPLES, load
from parity.generators import all_subjects
from parity.judge import judge
from parity.ledger import LEDGER
from parity.r.live import live_r
from parity.r.objects import from_rds, from_rpy2
from parity.run import fresh_cases, installed
from parity.snapshot import ResultSnapshot
from parity.source import r_source
from parity.values import NA, Call, Frame, Quantiles, Record, Seq, Surv, Text, factor, matrix, num
from tests.docs.pages import blocks

pytestmark = pytest.mark.live

ROOT = Path(__file__).parents[2]
LABELS = ("ash", "Bog", "épinette", "zèbre", "松")
Y = ["no", "no", "no", "no", "yes", "yes"]
P = [0.10, 0.20, 0.65, 0.35, 0.40, 0.85]


@pytest.fixture
def r():
    return live_r()


def evaluate(code):
    from rpy2 import rinterface

    return rinterface.evalr(code)


def test_the_environment_has_its_packages_in_recorded_versions(r):
    for package in (RFSRC, YARDSTICK):
        assert (ROOT / "r_fixtures" / package / str(r.version(package))).is_dir()


def test_r_still_gives_the_other_answer_for_each_ledger_entry(r):
    entries = [e for e in LEDGER if r.version(e.example.package) in e.versions[e.example.package]]
    assert len(entries) > 30
    for entry in entries:
        verdict = judge(entry.example, r)
        assert not verdict.differences, f"{entry.name}\n{verdict.explain()}"
        assert entry in verdict.entries, f"R now agrees with us on {entry.name}"


def test_an_entry_names_every_version_that_differs(r):
    functions = {subject.r_function for subject in installed(all_subjects(), r)}
    others = [
        entry
        for entry in LEDGER
        if r.version(entry.example.package) not in (None, *entry.versions[entry.example.package])
        and entry.example.function.removesuffix("_vec") in functions
        and not entry.example.option("thresholds")  # 1.3.2 has no such option
    ]
    assert others
    for entry in others:
        assert not judge(entry.example, r).differences, entry.name


def test_the_fixtures_are_what_r_answers(r):
    folders = [ROOT / "r_fixtures" / package / r.version(package) for package in (RFSRC, YARDSTICK)]
    for path in (path for folder in folders for path in folder.glob("*.jsonl")):
        recording = load(path)
        for label, made in recording.cases[:: 1 if path.stem == EXAMPLES else 3]:
            found = Comparison(made.tolerance).outcomes(r.ask(made), recording.ask(made))
            assert not found.differences, f"{path.name}, case {label}"


def test_recording_twice_gives_the_same_bytes(r, tmp_path):
    def recorded(folder, hash_seed):
        options = ["--only", "get_confusion", "--only", "metric_set", "--to", str(tmp_path / folder)]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-m", "parity", "record", *options], env=environment, check=True)
        return {path.parts[-3:]: path.read_bytes() for path in (tmp_path / folder).rglob("*.jsonl")}

    first = recorded("first", "1")
    assert len(first) == 4
    assert first == recorded("second", "2")


@pytest.mark.parametrize(
    "value",
    [
        num([NA, np.nan, -np.inf, 5e-324, 0.1 + 0.2]),
        num([1, 2], LABELS[2:4]),
        Text((*LABELS, None, "NA", '"); stop("')),
        factor([*LABELS, None], LABELS[::-1], ordered=True),
        matrix([[1, 2, 3], [4, NA, 6]], LABELS[2:]),
        Frame({"松": num([]), "b": factor("")}),
        Frame({".pred": Seq((Frame({"t": num([1, 2])}), Frame({"t": num([3])})))}),
        Record({"y": Surv(np.array([1.5, 2]), np.array([1.0, 0])), "none": None}),
    ],
)
def test_values_cross_to_r_and_back_intact(r, value):
    echoed = r.ask(case(BASE, "identity", value)).value
    assert not Comparison(0, 0).values(echoed, value).differences


def test_quantiles_cross_to_r(r):
    values = np.array([[1.0, 2, 4], [2, 3, 7]])
    echoed = r.ask(case(BASE, "as.matrix", Quantiles(values, np.array([0.25, 0.5, 0.75])))).value
    assert echoed.values.tolist() == values.tolist()


@pytest.mark.parametrize("locale", ["C", "POSIX", "en_US.ISO-8859-1"])
def test_labels_and_their_order_survive_any_locale(r, locale):
    code = f"""
from parity.case import case
from parity.r.live import live_r
from parity.values import Record, Text
labels = {LABELS!a}
assert live_r().ask(case("base", "factor", Text(labels[::-1]))).value.levels == labels
assert live_r().ask(case("base", "nchar", Text(labels))).value.values.tolist() == [3, 3, 8, 5, 1]
assert live_r().ask(case("base", "names", Record(dict.fromkeys(labels)))).value.values == labels
"""
    subprocess.run([sys.executable, "-c", code], env={**os.environ, "LC_ALL": locale}, check=True)


def test_the_r_shown_for_a_case_gives_its_result(r):
    cases = [made for subject in installed(all_subjects(), r) for _, made in fresh_cases(subject, 5, 4)]
    answers = [(made, r.ask(made)) for made in cases]
    answers = [(made, answer) for made, answer in answers if not (answer.stopped or answer.warned)]
    assert len(answers) > len(cases) // 2
    for made, answer in answers:
        # R's parser may miss a 17-digit number by its last bit.
        found = Comparison(1e-6, 1e-9).values(from_rpy2(evaluate(r_source(made))), answer.value)
        assert not found.differences, r_source(made)


def test_the_r_shown_for_a_ledger_example_gives_its_result(r):
    for made in (entry.example for entry in LEDGER if r.version(entry.example.package)):
        answer = r.ask(made)
        if not answer.stopped:
            shown = from_rpy2(evaluate(f"suppressWarnings({r_source(made)})"))
            assert not Comparison().values(shown, answer.value).differences, r_source(made)


def test_the_manuals_example_tests_pass(r, tmp_path):
    page = ROOT / "docs" / "testing.md"
    subprocess.run(["Rscript", "-"], input=blocks(page, "r")[-1].text, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "accuracy.csv").read_text() == (page.parent / "data" / "accuracy.csv").read_text()
    (tmp_path / "test_snapshot.py").write_text(blocks(page, "py")[-1].text)
    for options in (["--snapshot-update"], []):
        command = [sys.executable, "-m", "pytest", "-q", *options]
        assert "1 passed" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_a_failure_ends_the_run_and_shows_its_input(r, monkeypatch):
    monkeypatch.setattr(rf, "get_rfq_threshold", lambda y: 0.123)
    result = CliRunner().invoke(main, ["run", "--only", "get_rfq_threshold", "--cases", "5", "--seed", "1"])
    assert result.exit_code == 1
    assert "randomForestSRC::get.rfq.threshold(" in result.output
    assert "rf.get_rfq_threshold(" in result.output


def test_a_run_does_not_depend_on_its_number_of_processes(r):
    options = ["run", "--only", "get_confusion", "--only", "mae", "--cases", "60", "--seed", "1", "--jobs"]
    alone, shared = (CliRunner().invoke(main, [*options, jobs]).output for jobs in "12")
    assert "60 cases" in alone
    assert alone == shared


def test_a_function_that_r_lacks_is_named(r, monkeypatch):
    exports = r.exports
    monkeypatch.setattr(r, "exports", lambda package: exports(package) - {"mae"})
    result = CliRunner().invoke(
        main, ["run", "--only", "mae", "--only", "rmse", "--cases", "5", "--seed", "1"]
    )
    assert result.exit_code == 0
    assert "recorded only: mae" in result.output


@pytest.mark.parametrize("options", [{}, {"threshold": 0.9}, {"robust": True}, {"confusion": True}])
def test_imbalanced_performance_prints_as_in_r(r, options):
    call = Call("get.imbalanced.performance", (factor(Y, ("no", "yes")), num(P)), options)
    printed = r.ask(Case(RFSRC, Call("utils::capture.output", (call,)))).value.values
    ours = str(rf.get_imbalanced_performance(rf.factor(Y), P, **options))
    theirs = "\n".join(printed)
    if options.get("robust"):  # R prints the baseline's precision as the prevalence, which is 2/6
        assert "prevalence  = 0.4667" in theirs
        theirs = theirs.replace("prevalence  = 0.4667", "prevalence  = 0.3333")
    assert ours.strip().splitlines() == theirs.strip().splitlines()


def test_an_rpy2_object_is_a_reference(r):
    from rpy2 import robjects

    reference = robjects.r(
        "randomForestSRC::get.confusion(factor(c('a', 'a', 'b')), factor(c('a', 'b', 'b')))"
    )
    truth = rf.factor(list("aab"))
    assert_matches_r(rf.get_confusion(truth, rf.factor(list("abb"))), reference)
    with pytest.raises(AssertionError, match=r"result\['a', 'b'\]: got 0.0, expected 1.0"):
        assert_matches_r(rf.get_confusion(truth, truth), reference)


def test_a_snapshot_recorded_from_r_holds_our_result(r):
    extension = ResultSnapshot()
    stored = extension.serialize(evaluate("matrix(c(1, NA), 1, dimnames = list('x', c('a', 'b')))"))
    for gap, same in ((rf.NA, True), (np.nan, False)):
        ours = extension.serialize(pd.DataFrame({"a": [1.0], "b": [gap]}, index=["x"]))
        assert extension.matches(serialized_data=ours, snapshot_data=stored) == same


def test_the_committed_rds_files_are_what_r_saves(r, tmp_path):
    folder = ROOT / "tests" / "parity" / "rds"
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    subprocess.run(["Rscript", str(folder / "write.R")], cwd=tmp_path, env=environment, check=True)
    for path in set(folder.glob("*.rds")) - {folder / "function.rds"}:
        assert not Comparison().values(from_rds(tmp_path / path.name), from_rds(path)).differences


@pytest.mark.parametrize("function", ["rsq_vec", "rsq_trad_vec", "iic_vec", "ccc_vec", "rpd_vec"])
@pytest.mark.parametrize(("truth", "estimate"), [([1, 4], [2, np.inf]), ([1, np.inf], [2, 3])])
def test_the_ledger_explains_one_row_of_weight_beside_an_infinite_one(r, function, truth, estimate):
    verdict = judge(case(YARDSTICK, function, num(truth), num(estimate), case_weights=num([1, 0])), r)
    assert not verdict.differences, verdict.explain()


def test_the_ledger_explains_a_refusal_of_a_row_that_has_no_label(r):
    prob = matrix([[0.4, 0.4], [0.8, 0.2], [0.3, 0.7], [0.6, 0.4]], "ab")
    verdict = judge(case(RFSRC, "get.imbalanced.performance", factor("?aba"), prob), r)
    assert [entry.name for entry in verdict.entries] == ["imbalanced-row-sums"]
    assert not verdict.differences, verdict.explain()
