"""A fitted search holds its scorer, so that must open in later releases, and be the same in any copy."""

import copy
import lzma
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.rbase.pickling import FORMAT
from tests.core.test_every_interface import DATA, Oracle, Subject, in_set, outcomes, tweak

SCORED = [name for name, metric in METRICS.items() if metric.factory or not metric.why_not("number")]
MADE = {
    "own": lambda: ys.new_numeric_metric(ys.mae_vec, "minimize", (0, np.inf), name="own"),
    "by type": lambda: ys.get_metrics("numeric"),
    "per class": lambda: rf.per_class(ys.recall),
    "group-wise": lambda: ys.new_groupwise_metric(ys.mae, "levels", len, "maximize")("sex"),
}


def scorer_of(name):
    """Of a set that holds the metric and a tweak of it."""
    subject = Subject(METRICS[name])
    options = subject.inputs.options
    if subject.record.kind.name in ("dynamic_survival", "absolute_risk"):
        options = options | {"eval_time": [1.0]}
    return rf.scorer(ys.metric_set(in_set(subject), tweak(subject, case_weights="w")), **options)


def everything():
    return {name: scorer_of(name) for name in SCORED} | {name: make() for name, make in MADE.items()}


def result(name, made):
    if name in MADE:
        columns = ("obs", "pred") if name == "per class" else ("amount", "guess")
        return made(DATA, *columns).to_dict()
    inputs = Subject(METRICS[name]).inputs
    return made(Oracle(inputs.estimate), DATA, outcomes(DATA, inputs.truth))


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_pickles_of_each_format_open(format):
    """Each file holds `everything()` of the release of its format. Never write one again."""
    path = Path(__file__).with_name(f"scorers_{format}.pickle.xz")
    stored, fresh = pickle.loads(lzma.decompress(path.read_bytes())), everything()
    assert len(stored) > 70
    for name, made in stored.items():
        assert result(name, made) == result(name, fresh[name]), name


def test_a_pickle_names_no_part_of_the_engine():
    texts = {text for _, text, _ in pickletools.genops(pickle.dumps(everything())) if isinstance(text, str)}
    assert "rfmetrics.rbase.pickling" in texts
    assert not [text for text in texts if text.startswith(("rfmetrics.engine", "rfmetrics.summaries"))]


def test_a_copy_keeps_what_the_scorer_was_told():
    scorer = rf.scorer(ys.concordance_survival, predicts="time").set_score_request(sample_weight="w")
    twin = copy.deepcopy(scorer)
    assert vars(twin) == vars(scorer)


@pytest.mark.parametrize("name", METRICS)
def test_a_kind_equals_its_copy(name):
    assert copy.deepcopy(METRICS[name].kind) == METRICS[name].kind


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("rfmetrics.rbase.pickling.FORMAT", 99)
        later = pickle.dumps(ys.metric_set(ys.rmse))
    with pytest.raises(rf.InputError, match="format 99"):
        pickle.loads(later)
