"""Our names, arguments and ranges against those that R reported."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import rfmetrics as rf
from parity.case import MODULES, RFSRC, YARDSTICK
from parity.exports import MIRRORED, exports_of, path_of
from parity.fixtures import load, version_folders
from parity.ledger.ranges import RANGES
from parity.ours import python_name
from parity.report import replay
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS

ROOT = Path(__file__).parents[2]
FUNCTIONS = [
    (package, name)
    for package in MIRRORED
    for name in exports_of(package)
    if python_name(name) in import_module(MODULES[package]).__all__
]
#: For a pattern of R's names: the arguments that only R has, and those that only we have.
UNSHARED = {
    r"(roc_auc|roc_aunp|roc_aunu)(_vec)?|roc_curve": ({"options"}, set()),
    r"metrics": ({"options"}, {"event_level"}),
    r"(brier|roc_auc|roc_curve)_survival.*": (set(), {"eval_time", "censoring", "weight_censored"}),
    r"new_(?!groupwise).*": (set(), {"name"}),
    r"classAcc": (set(), {"continuous"}),
    r"get\.brier\.survival": ({"papply"}, {"times", "conf_int", "keep_matrix"}),  # as in the manual of 3.9.0
}


def mismatches(package, name):
    """Where our signature departs from R's. `by` stands for R's grouped frames."""
    theirs = [python_name(x.removeprefix(".")) for x in exports_of(package)[name].arguments if x != "..."]
    function = getattr(import_module(MODULES[package]), python_name(name))
    parameters = inspect.signature(function).parameters.values()
    ours = {p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    only_r, only_ours = next((x for key, x in UNSHARED.items() if re.fullmatch(key, name)), (set(), set()))
    grouping = {"by"} if "data" in theirs else set()
    positional = [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD and p.name not in only_ours]
    found = {
        "only in R": (set(theirs) - ours) ^ only_r,
        "only ours": (ours - set(theirs) - grouping) ^ only_ours,
        "out of order": {a for a, b in zip(positional, theirs, strict=False) if a != b},
    }
    return {problem: names for problem, names in found.items() if names}


@pytest.mark.parametrize(("package", "name"), FUNCTIONS)
def test_a_function_has_rs_arguments(package, name):
    assert not mismatches(package, name)


def test_every_registered_function_is_among_them_unless_r_has_it_only_on_paper():
    unchecked = {m.name for m in METRICS.values() if m.package in MIRRORED} - {
        python_name(x) for _, x in FUNCTIONS
    }
    assert unchecked <= {"get_auct_survival"}
    assert (RFSRC, "get.auc") in FUNCTIONS


def test_a_renamed_argument_fails_and_is_no_known_difference(monkeypatch):
    right, record = ys.f_meas_vec, METRICS["f_meas"]

    def renamed(truth, estimate, *, b=1, estimator=None, na_rm=True, case_weights=None, event_level=None):
        options = {"estimator": estimator, "na_rm": na_rm, "event_level": event_level}
        return right(truth, estimate, beta=b, case_weights=case_weights, **options)

    monkeypatch.setattr(ys, "f_meas_vec", renamed)
    monkeypatch.setattr(record, "options", {k.replace("beta", "b"): x for k, x in record.options.items()})
    assert mismatches(YARDSTICK, "f_meas_vec") == {"only in R": {"beta"}, "only ours": {"b"}}
    tally = replay(load(ROOT / "r_fixtures" / YARDSTICK / "1.4.0" / "f_meas.jsonl"))
    assert any("got TypeError" in verdict.differences[0] for _, verdict in tally.failures)
    assert "misspelt-option" not in tally.entries


def test_what_yardstick_does_not_export_comes_from_its_neighbours():
    methods, inputs = {"autoplot", "summary", "ConfMat"}, {"Surv", "quantile_pred", "censoring_weights"}
    assert set(ys.__all__) - set(exports_of(YARDSTICK)) == methods | inputs


@pytest.mark.parametrize(
    "name", [name for name, x in exports_of(YARDSTICK).items() if x.range or name in RANGES]
)
def test_a_metric_has_rs_direction_and_rs_range_or_the_ledgers(name):
    ours, theirs = getattr(ys, name), exports_of(YARDSTICK)[name]
    assert ours.range == RANGES.get(name, theirs.range)
    assert RANGES.get(name) != theirs.range
    assert ours.direction == (theirs.direction or "minimize")  # R's fairness metrics have it only once made


def test_the_values_outside_rs_ranges_are_reached():
    assert ys.gain_capture_vec(rf.factor(["a", "b"]), [0.1, 0.9]) == pytest.approx(-1)
    assert ys.gini_coef_vec([1, 2, 3], [3, 2, 1]) == pytest.approx(-1)
    assert ys.rsq_trad_vec([0, 2], [100, 102]) == pytest.approx(-9999)
    assert ys.smape_vec([1], [-1]) == pytest.approx(200)


def test_each_recorded_version_has_its_exports():
    folders = [folder for folder in version_folders(ROOT / "r_fixtures") if folder.parent.name in MIRRORED]
    assert {folder.parent.name for folder in folders} == set(MIRRORED)
    assert all(path_of(folder.parent.name, folder.name).is_file() for folder in folders)
