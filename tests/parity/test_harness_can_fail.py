"""Each test plants a fault in rfmetrics and expects the harness to report it."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import rfmetrics as rf
from parity.case import RFSRC, YARDSTICK, case
from parity.fixtures import EXAMPLES, load
from parity.judge import judge
from parity.ledger import LEDGER
from parity.report import replay
from parity.values import factor
from rfmetrics.catalog import METRICS
from rfmetrics.engine import Call
from rfmetrics.rbase import differences

FOREST = Path(__file__).parents[2] / "r_fixtures" / RFSRC / "3.6.0"
CURRENT = FOREST.parents[1] / YARDSTICK / "1.4.0"


def warn(result, category=rf.MetricWarning):
    warnings.warn("planted", category, stacklevel=1)
    return result


def refuse(result):
    raise rf.InputError("planted")


@pytest.mark.parametrize(
    ("function", "fault", "reported"),
    [
        ("get_brier_error", lambda x: x * (1 + 1e-11), "result"),
        ("get_auc", lambda x: np.nan if rf.is_na(x) else x, "got NaN, expected NA"),
        ("get_logloss", lambda x: rf.NA if np.isnan(x) else x, "got NA, expected NaN"),
        ("get_confusion", lambda x: x.rename(columns={"class.error": "class_error"}), "colnames(result)"),
        ("get_confusion", lambda x: x.iloc[::-1], "rownames(result)"),
        ("get_bayes_rule", lambda x: x.reorder_categories(x.categories[::-1]), "levels(result)"),
        ("get_misclass_error", lambda x: x[:-1], "shape(result)"),
        ("get_imbalanced_performance", lambda x: x and dict(x), "names(result)"),
        ("get_rfq_threshold", lambda x: x or 0.0, "expected None"),
        ("get_auc", warn, "got a warning (planted), expected no warning"),
        ("get_auc", lambda x: warn(x, RuntimeWarning), "got RuntimeWarning"),
        ("get_auc", refuse, "got a refusal (planted), expected a value"),
        ("get_auc", lambda x: [][0], "got IndexError"),
    ],
)
def test_a_planted_fault_is_reported(monkeypatch, function, fault, reported):
    right = getattr(rf, function)
    monkeypatch.setattr(rf, function, lambda *args, **options: fault(right(*args, **options)))
    failures = replay(load(FOREST / f"{function}.jsonl")).failures
    assert any(reported in line for _, verdict in failures for line in verdict.differences)


@pytest.mark.parametrize("answer", [2 / 3, 0.99], ids=["R's own answer", "another"])
def test_a_ledger_entry_excuses_no_wrong_answer(monkeypatch, answer):
    entry = next(entry for entry in LEDGER if entry.name == "auc-missing-score")
    monkeypatch.setattr(rf, "get_auc", lambda y, prob: answer)
    verdict = judge(entry.example, load(FOREST / f"{EXAMPLES}.jsonl"))
    assert verdict.differences == (f"result: got {answer}, expected 1.0",)


@pytest.mark.parametrize("entry", [x for x in LEDGER if x.notice == "warns"], ids=lambda entry: entry.name)
def test_a_changed_number_without_the_warning_is_reported(monkeypatch, entry):
    monkeypatch.setattr(differences, "warn", lambda message, category: None)
    package = entry.example.package
    recording = load(FOREST.parents[1] / package / max(entry.versions[package]) / f"{EXAMPLES}.jsonl")
    assert judge(entry.example, recording).differences == (
        f"{entry.name}: the number is not R's, but no DiffersFromR says so",
    )


@pytest.mark.parametrize(
    ("subject", "name"),
    [
        ("gini_coef", "gini-ties"),
        ("rpiq", "rpiq-tied-truths"),
        ("poisson_log_loss", "poisson-large-counts"),
        ("brier_survival", "brier-survival-missing-prediction"),
    ],
)
def test_a_warning_beside_rs_own_number_is_reported(monkeypatch, subject, name):
    def always(call, *answers, right=METRICS[subject].formula):
        call.differs_if(True, name)
        return right(call, *answers)

    monkeypatch.setattr(METRICS[subject], "formula", always)
    found = {line for _, x in replay(load(CURRENT / f"{subject}.jsonl")).failures for line in x.differences}
    assert found == {f"{name}: got a DiffersFromR, but the entry changes no number of R's"}


def test_a_warning_of_no_entry_is_reported(monkeypatch):
    monkeypatch.setattr(rf, "get_auc", lambda y, prob: warn(1.0, rf.DiffersFromR))
    entry = next(entry for entry in LEDGER if entry.name == "auc-missing-score")
    assert (
        "no entry of that name warns"
        in judge(entry.example, load(FOREST / f"{EXAMPLES}.jsonl")).differences[0]
    )


def test_a_necessary_condition_excuses_no_warning_outside_it(monkeypatch):
    monkeypatch.setattr(Call, "differs_if", lambda call, departs, name: differences.differs(name, "planted"))
    failures = replay(load(CURRENT / "rpiq.jsonl")).failures
    assert any(line.startswith("zero-weight-rows: got") for _, x in failures for line in x.differences)


def test_a_crash_is_not_a_refusal(monkeypatch):
    entry = next(entry for entry in LEDGER if entry.name == "columns-out-of-order")
    monkeypatch.setattr(rf, "get_auc", lambda y, prob: float("text"))
    assert "got ValueError" in judge(entry.example, load(FOREST / f"{EXAMPLES}.jsonl")).differences[0]


def test_a_known_difference_is_explained():
    entry = next(entry for entry in LEDGER if entry.name == "auc-missing-score")
    explanation = judge(entry.example, load(FOREST / f"{EXAMPLES}.jsonl")).explain()
    assert explanation.splitlines()[:2] == ["R:         0.666666666666667", "rfmetrics: 1"]
    assert "auc-missing-score: an NA or infinite score" in explanation


def test_a_call_that_was_never_recorded_is_not_passed_over():
    with pytest.raises(LookupError, match="parity record"):
        judge(case(RFSRC, "get.rfq.threshold", factor("aab")), load(FOREST / "get_auc.jsonl"))
