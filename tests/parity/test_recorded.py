"""rfmetrics against what R answered, with no R."""

import re
from pathlib import Path

import pytest

from parity.case import NPEL, RFSRC, YARDSTICK
from parity.compare import Comparison
from parity.fixtures import EXAMPLES, load, recorded_files, version_folders
from parity.generators import all_subjects
from parity.judge import judge
from parity.ledger import LEDGER
from parity.ledger.causes import EXCEPTIONS, ORDINARY
from parity.ledger.entry import refuse
from parity.report import pages, replay
from rfmetrics.catalog import METRICS
from rfmetrics.rbase.differences import REASONS

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "r_fixtures"
NEWEST = {folder.parent.name: folder for folder in version_folders(FIXTURES)}


@pytest.mark.parametrize("path", recorded_files(FIXTURES), ids=lambda path: "/".join(path.parts[-3:]))
def test_recorded_cases_hold(path):
    tally = replay(load(path))
    assert tally.cases
    assert not tally.failures, "\n".join(
        f"{x}\n{v.explain()}\n{v.reproduction()}" for x, v in tally.failures[:3]
    )


def test_every_registered_function_has_a_generator():
    mirrored = {name for name, metric in METRICS.items() if metric.package != "rfmetrics"}
    # randomForestSRC 3.6.0 lacks this one; tests/live holds it to yardstick and pROC.
    assert mirrored - {subject.name for subject in all_subjects()} == {"get_auct_survival"}


@pytest.mark.parametrize("subject", all_subjects(), ids=lambda subject: subject.name)
def test_every_subject_has_fixtures_from_the_newest_version(subject):
    recording = load(NEWEST[subject.package] / f"{subject.name}.jsonl")
    assert len(recording.cases) == subject.recorded
    assert sum(not recording.ask(case).stopped for _, case in recording.cases) >= subject.recorded // 3


def test_no_fixture_has_lost_its_subject():
    known = {(subject.package, subject.name) for subject in all_subjects()}
    recorded = {(path.parts[-3], path.stem) for path in recorded_files(FIXTURES) if path.stem != EXAMPLES}
    assert recorded == known


def test_ledger_names_are_unique():
    assert len({entry.name for entry in LEDGER}) == len(LEDGER)


@pytest.mark.parametrize("entry", LEDGER, ids=lambda entry: entry.name)
def test_every_entry_says_whether_it_warns(entry):
    assert (entry.notice == "warns") == (entry.name in REASONS)
    assert entry.notice == "warns" or entry.may_warn is None
    if entry.example.package in (RFSRC, YARDSTICK, NPEL):
        assert entry.notice != "not mirrored"
        assert entry.expect is not refuse or entry.notice == "refused"


def test_the_causes_speak_of_entries_that_exist_and_a_dozen_are_ordinary():
    exceptions = [name for names in EXCEPTIONS.values() for name in names]
    assert {*exceptions, *ORDINARY} <= {entry.name for entry in LEDGER}
    assert len(set(exceptions)) == len(exceptions)
    assert len(ORDINARY) == 12


def test_a_warning_without_an_entry_is_in_a_table_of_the_manual():
    text = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    others = set(REASONS) - {entry.name for entry in LEDGER}
    assert others == set(re.findall(r"warns `([-\w]+)`", text))


@pytest.mark.parametrize(
    ("entry", "version"),
    [(entry, version) for entry in LEDGER for version in entry.versions[entry.example.package]],
    ids=lambda x: getattr(x, "name", x),
)
def test_ledger_entry_holds_in_both_directions(entry, version):
    recording = load(FIXTURES / entry.example.package / version / f"{EXAMPLES}.jsonl")
    verdict = judge(entry.example, recording)
    assert not verdict.differences, verdict.explain()
    assert entry in verdict.entries
    assert Comparison().outcomes(verdict.r, verdict.expected).differences


def test_generated_pages_are_current():
    for name, text in pages(FIXTURES).items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run `python -m parity report`"
