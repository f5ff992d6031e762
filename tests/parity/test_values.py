"""Storing, comparing and showing values."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parity.case import YARDSTICK, Outcome, case
from parity.codec import decode, dumps, encode
from parity.compare import Comparison
from parity.fixtures import load, record, recorded_files, version_folders
from parity.ledger import LEDGER
from parity.ours import ask_python, from_python
from parity.source import PYTHON_IMPORTS, python_source
from parity.values import NA, Frame, Quantiles, Record, Seq, Surv, Text, factor, matrix, num

FIXTURES = Path(__file__).parents[2] / "r_fixtures"
doubles = st.lists(st.floats(allow_nan=False) | st.sampled_from([NA, np.nan]), max_size=8)


def stored(value):
    return decode(json.loads(dumps(encode(value))))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(doubles, st.sampled_from([1, 2000]))
def test_doubles_keep_every_bit(values, times):
    vector = num(values * times)
    assert stored(vector).values.tobytes() == vector.values.tobytes()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["NA", "Num", "named", "vector"]), unique=True, max_size=4))
def test_labels_are_never_taken_for_tags(labels):
    value = Record({label: Seq((Text((label, None)), factor(labels, labels))) for label in labels})
    assert not Comparison().values(stored(value), value).differences


@pytest.mark.parametrize(
    ("value", "other", "cell"),
    [
        (matrix([[1, 2]], "ab"), matrix([[1, 3]], "ab"), "result[0, 'b']"),
        (Frame({"x": num([1, NA])}), Frame({"x": num([1, np.nan])}), "result['x'][1]"),
        (Seq((Frame({"x": num([np.inf])}),)), Seq((Frame({"x": num([-np.inf])}),)), "result[0]['x']"),
        (Surv(np.ones(2), np.ones(2)), Surv(np.ones(2), np.array([1.0, 0])), "result.event[1]"),
        (Quantiles(np.eye(2), np.ones(2)), Quantiles(np.eye(2)[::-1], np.ones(2)), "result.values[0, 0]"),
        (factor("ab"), factor("a?"), "result[1]"),
        (num([1, 2], "ab"), num([1, 2], "ba"), "names(result)"),
        (Record({"a": None, "b": None}), Record({"b": None, "a": None}), "names(result)"),
    ],
)
def test_a_difference_names_its_cell(value, other, cell):
    assert not Comparison().values(stored(value), value).differences
    assert Comparison().values(value, other).differences[0].startswith(f"{cell}: ")


@pytest.mark.parametrize(
    ("got", "want", "same"),
    [(1e9 + 9e-4, 1e9, True), (1e9 + 2e-3, 1e9, False), (9e-14, 0, True), (2e-13, 0, False)],
)
def test_the_tolerance_is_relative_with_a_floor(got, want, same):
    assert (not Comparison().values(num(got), num(want)).differences) == same


def test_the_python_shown_for_a_case_gives_its_result():
    namespace, ran = {}, 0
    exec(PYTHON_IMPORTS, namespace)
    firsts = [load(path).cases[0][1] for path in recorded_files(FIXTURES)]
    for made in (*firsts, *(entry.example for entry in LEDGER)):
        ours = ask_python(made)
        if not (ours.stopped or ours.raised or ours.warned):
            *setup, call = python_source(made).splitlines()
            exec("\n".join(setup), namespace)
            assert not Comparison().values(from_python(eval(call, namespace)), ours.value).differences
            ran += 1
    assert ran > 100


class StandIn:
    def __init__(self, version):
        self.version = lambda package: version

    def ask(self, made):
        return Outcome(Text((self.version(YARDSTICK),)))


def test_recording_an_older_version_leaves_the_newer_one(tmp_path):
    cases = [("only", case(YARDSTICK, "mae_vec", num([1]), num([2])))]
    for version in ("1.10.0", "1.9.0"):
        record(tmp_path, YARDSTICK, "mae", cases, StandIn(version))
    answers = [load(folder / "mae.jsonl").ask(cases[0][1]) for folder in version_folders(tmp_path)]
    assert [answer.value.values for answer in answers] == [("1.9.0",), ("1.10.0",)]
