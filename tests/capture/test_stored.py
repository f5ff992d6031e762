"""What the written tests run on, and how they are written, with no R."""

import ast
import runpy
import shutil
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from parity.capture import Capture
from parity.capture.calls import Data, Named, Recorded
from parity.capture.folder import Folder
from parity.capture.inputs import Input, Inputs
from parity.capture.module import module_text
from parity.capture.port import Expected
from parity.capture.verdicts import Verdict
from parity.cli import main
from parity.values import Call, Column
from rfmetrics import yardstick as ys

VERSION_1 = Path(__file__).with_name("version_1")


def failures(file=VERSION_1 / "test_trial.py"):
    found = []
    for name, test in runpy.run_path(str(file)).items():
        try:
            if name.startswith("test_"):
                test()
        except AssertionError as error:
            found.append(str(error))
    return found


def test_a_capture_of_format_1_runs_from_anywhere(tmp_path, monkeypatch):
    moved = shutil.copytree(VERSION_1, tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    assert failures(moved / "test_trial.py") == []
    assert (moved / "test_trial.py").read_text("utf-8").count("\ndef test_") == 11


def off(result):
    return result.assign(**{".estimate": result[".estimate"] + 1e-9})


def warning(result):
    warnings.warn("planted", rf.MetricWarning, stacklevel=1)
    return result


@pytest.mark.parametrize(
    ("module", "name", "fault", "message"),
    [
        (ys, "summary", off, "trial.R:13: the result differs"),
        (ys, "brier_class", off, "trial.R:14: the result differs"),
        (ys, "brier_class", warning, "trial.R:14: expected no MetricWarning"),
        (ys, "brier_class", lambda result: 1 / 0, "trial.R:14: got ZeroDivisionError"),
        (rf, "predict", lambda p: rf.Forest(p | {"predicted": p["predicted"] / 2}), "trial.R:8: the result"),
        (rf, "get_mv_error", lambda result: result + 1, "trial.R:21: the result differs"),
    ],
)
def test_a_planted_fault_names_the_r_line(monkeypatch, module, name, fault, message):
    right = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **options: fault(right(*args, **options)))
    (failure,) = failures()
    assert failure.startswith(message)


def test_a_lost_refusal_or_warning_fails(monkeypatch):
    monkeypatch.setattr(ys, "rmse", lambda *args: 0.0)
    monkeypatch.setattr(ys, "precision_vec", lambda *args: rf.NA)
    assert failures() == [
        "trial.R:15: expected a MetricWarning",
        "trial.R:16: expected InputError, and nothing was refused",
    ]


def test_another_kind_of_warning_passes_through(monkeypatch):
    right = ys.brier_class

    def noisy(*args, **options):
        warnings.warn("other", FutureWarning, stacklevel=1)
        return right(*args, **options)

    monkeypatch.setattr(ys, "brier_class", noisy)
    with pytest.warns(FutureWarning, match="other"):
        assert failures() == []


def test_a_block_that_checks_nothing_fails():
    with (
        pytest.raises(AssertionError, match="a result to check"),
        Capture("x", format=1).expect("a.R:1", "r"),
    ):
        pass


def test_a_newer_format_is_refused():
    with pytest.raises(rf.InputError, match=r"format 2.*Upgrade rfmetrics"):
        Capture(__file__, format=2, whatever_it_adds=True)


ODD = st.text(min_size=1) | st.sampled_from(["class", "ys", "check", '"""', "a\nb", "\\", "x`y", "\r#", "ﬁ"])


@given(ODD, ODD, ODD)
def test_names_and_labels_stay_text(name, label, option):
    data = Data(Input(name, "file"), name)
    call = Call(Named(label, Call("metric_set")), (data, Column(label), [label] * 9), {f"x{option}": label})
    made = Recorded(name, (1,), label, "yardstick", "1.0", (), name, call)
    verdicts = [
        Verdict(made, "known difference", Expected("file"), (label,), (name,)),
        Verdict(made, "not supported", why=(label,)),
    ]
    tree = ast.parse(module_text(verdicts, lambda name, file: file))
    known, skipped = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    assert known.name != skipped.name
    assert [len(known.body), len(known.body[1].body), len(skipped.body)] == [2, 3, 1]
    written = known.body[1].body[1].value
    assert [ast.literal_eval(x) for x in written.args[1:]] == [label, [label] * 9]
    assert written.args[0].id == known.body[0].targets[0].id not in ("ys", "check", written.func.id)


def test_a_frame_is_shared_until_a_column_changes():
    inputs, header = Inputs(), ["y", "p", "q"]
    first = inputs.frame("df", header, 9, {"y": "1", "p": "2"})
    assert inputs.frame("d", header, 9, {"q": "3", "y": "1"}) is first
    assert inputs.frame("df", header, 9, {"y": "1", "p": "4"}) is not first
    assert first.in_order() == {"y": "1", "p": "2", "q": "3"}


def test_only_an_untouched_file_of_the_same_script_is_replaced(tmp_path):
    folder, script = Folder(tmp_path, tmp_path), tmp_path / "a.R"

    def written(text, script=script, is_whole=True):
        return folder.write_tests(script, text, is_whole)[0].name

    assert [written("1\n"), written("2\n")] == ["test_a.py"] * 2
    assert written("3\n", is_whole=False) == "test_a_2.py"
    assert written("4\n", tmp_path / "other" / "a.R") == "test_a_3.py"
    edited = (tmp_path / "test_a.py").read_text() + "# mine\n"
    (tmp_path / "test_a.py").write_text(edited)
    assert written("5\n") == "test_a_2.py"
    assert (tmp_path / "test_a.py").read_text() == edited


def test_changed_data_are_left_alone(tmp_path):
    (tmp_path / "file").write_bytes(b"rows")
    first = Folder(tmp_path, tmp_path).stored("../x", "file")
    assert Folder(tmp_path, tmp_path).stored("../x", "file") == first
    (tmp_path / "data" / f"{first}.rds").write_bytes(b"mine")
    assert Folder(tmp_path, tmp_path).stored("../x", "file") == f"{first}_2"
    assert (tmp_path / "data" / f"{first}.rds").read_bytes() == b"mine"


def test_without_r_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = CliRunner().invoke(main, ["capture", str(VERSION_1 / "trial.R"), "--out", str(tmp_path)])
    assert result.exit_code == 1
    assert "no Rscript" in result.output
