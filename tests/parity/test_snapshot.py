import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from syrupy.data import Snapshot, SnapshotCollection

import rfmetrics as rf
from parity.snapshot import VERSION, ResultSnapshot, SnapshotFormatError
from rfmetrics import yardstick as ys

# Users keep such files for years: never rewrite this one.
VERSION_1 = Path(__file__).with_name("version-1.rfm")
Y = rf.factor(["no", "no", "no", "no", "yes", "yes"])
P = np.array([0.10, 0.20, 0.65, 0.35, 0.40, 0.85])

USERS_TEST = """
import os
import pandas as pd
from parity.snapshot import ResultSnapshot

def test_score(snapshot):
    assert snapshot.use_extension(ResultSnapshot) == pd.Series({"auc": float(os.environ["AUC"])})
"""


def matches(result, stored):
    extension = ResultSnapshot()
    return extension.matches(serialized_data=extension.serialize(result), snapshot_data=stored)


def every_kind_of_result(gap=rf.NA):
    return {
        "scalar": 0.1,
        "null": None,
        "vector": np.array([gap, np.nan, np.inf, -np.inf]),
        "named": pd.Series({"épinette": 1 / 3}),
        "factor": pd.Categorical(["b", None], ["b", "a"], ordered=True),
        "matrix": np.eye(2),
        "frame": pd.DataFrame({".metric": ["sens", None], ".estimate": [0.5, 1]}, index=["x", "y"]),
        "list": [pd.DataFrame({"t": [1.0]})],
        "long": np.zeros(2000),
    }


def test_a_version_1_file_still_opens():
    assert matches(every_kind_of_result(), VERSION_1.read_text("utf-8"))
    assert not matches(every_kind_of_result(gap=np.nan), VERSION_1.read_text("utf-8"))


def test_a_newer_format_is_refused():
    newer = json.dumps({"format": "rfmetrics-snapshot", "version": VERSION + 1, "value": {"Unknown": {}}})
    with pytest.raises(SnapshotFormatError, match=f"version {VERSION + 1}.*upgrade rfmetrics"):
        matches(0.5, newer)


@pytest.mark.parametrize("text", ["", '{"format": "rfm', "[]", '{"format": "other", "version": 1}'])
def test_a_damaged_file_is_refused(text):
    with pytest.raises(SnapshotFormatError, match="record it again"):
        matches(0.5, text)


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "test_score.rfm"
    path.write_text("old")
    collection = SnapshotCollection(location=str(path))
    collection.add(Snapshot(name="test_score", data=ResultSnapshot().serialize(0.5)))

    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ResultSnapshot.write_snapshot_collection(snapshot_collection=collection)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {path.name: "old"}


def test_a_users_suite_records_then_compares(tmp_path):
    (tmp_path / "test_model.py").write_text(USERS_TEST)

    def run(auc, *options):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "syrupy", *options]
        environment = {**os.environ, "AUC": auc, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert run("0.875", "--snapshot-update").returncode == 0
    assert run("0.8750000000000001").returncode == 0
    changed = run("0.8751")
    assert changed.returncode == 1
    assert "result['auc']: got 0.8751, expected 0.875" in changed.stdout


def test_printed_imbalanced_performance(snapshot):
    assert str(rf.get_imbalanced_performance(Y, P)) == snapshot


def test_printed_class_accuracy(snapshot):
    assert str(rf.classAcc(Y[::-1], Y)) == snapshot


def test_printed_confusion_matrix(snapshot):
    assert str(ys.conf_mat(pd.DataFrame({"obs": Y, "pred": Y[::-1]}), "obs", "pred")) == snapshot
