"""What a message advises exists, works, and never turns the refusal into a wrong number."""

import ast
import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.cli import main
from tests.core.support import P, Y, close, estimates

PACKAGE = Path(rf.__file__).parent
CODES, GUESSES = Y.codes, (P > 0.5).astype(int)
FRAME = pd.DataFrame({"y": CODES, "e": GUESSES, "p": P, "g": [0, 1] * 3})


def texts(path):
    """Every string in a module but its docstrings, with a * for each field of an f-string."""
    tree = ast.parse(path.read_text("utf-8"))
    skipped = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            skipped.update(node.values)
            yield "".join(part.value if isinstance(part, ast.Constant) else "*" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.value


MESSAGES = [(path.stem, text) for path in PACKAGE.rglob("*.py") for text in texts(path) if " " in text]


def mentioned(pattern):
    found = {match for _, text in MESSAGES for match in re.findall(pattern, text)}
    assert found
    return found


def test_every_function_argument_and_option_that_a_message_names_exists():
    for prefix, name, arguments in mentioned(r"\b(rf|ys)\.(\w+)(\([^()]*\))?"):
        function = getattr({"rf": rf, "ys": ys}[prefix], name)
        for keyword in re.findall(r"(\w+)=", arguments):
            assert keyword in inspect.signature(function).parameters
    options = {
        name for command in main.commands.values() for option in command.params for name in option.opts
    }
    assert mentioned(r"(?<![\w-])--[a-z][a-z-]+") <= options


def test_a_bare_factor_is_advised_only_where_there_is_no_event():
    assert {module for module, text in MESSAGES if re.search(r"rf\.factor\(\w*\)", text)} == {"npel"}


FRAME_FORMS = [
    m
    for m in METRICS.values()
    if m.package == "yardstick" and "data" in inspect.signature(m.function).parameters
]


@pytest.mark.parametrize("metric", FRAME_FORMS, ids=lambda metric: metric.name)
def test_vectors_given_to_a_frame_form_are_sent_somewhere_that_exists(metric):
    with pytest.raises((rf.InputError, TypeError)) as refusal:
        metric.function(CODES, GUESSES)
    frame = "pd.DataFrame({'truth': CODES, 'estimate': GUESSES}), 'truth', 'estimate'"
    call = f"{metric.vector.__name__}(CODES, GUESSES)" if metric.vector else f"{metric.name}({frame})"
    assert str(refusal.value).endswith(f"Use: ys.{call}")


CALLS = {
    "vector": lambda **event: ys.roc_auc_vec(CODES, P, **event),
    "frame": lambda **event: estimates(ys.roc_auc(FRAME, "y", "p", **event))[0],
    "metrics": lambda **event: estimates(ys.metrics(FRAME, "y", "e", "p", **event))[-1],
    "set": lambda **event: estimates(ys.metric_set(rf.get_auc)(FRAME, "y", "p", **event))[0],
    "per class": lambda **event: estimates(rf.per_class(ys.roc_auc)(FRAME, "y", "p", **event))[1],
    "bootstrap": lambda **event: estimates(
        rf.bootstrap(ys.roc_auc, 50)(FRAME, "y", "p", strata="y", **event)
    )[0],
    "delong": lambda **event: estimates(rf.delong(FRAME, "y", "p", **event))[0],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_asking_for_the_event_offers_both_classes_and_says_how_to_choose(call):
    with pytest.raises(rf.InputError, match="whose probability") as refusal:
        call()
    offered = list(map(ast.literal_eval, re.findall(r"event_level=(\w+)", str(refusal.value))))
    assert offered == [0, 1]
    assert [call(event_level=event) for event in offered] == close([0.125, 0.875])


def test_a_name_that_hints_at_the_event_is_the_one_offered():
    with pytest.raises(rf.InputError, match=r": event_level='fraud'\.$"):
        ys.roc_auc_vec(np.where(CODES, "fraud", "ok"), pd.Series(P, name="p_fraud"))
