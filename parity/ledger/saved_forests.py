"""randomForestSRC: the helpers that gather what a whole forest stores."""

import numpy as np

from parity.case import RFSRC, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.ledger.refusals import FOREST
from parity.values import Frame, Matrix, Record, Text, factor, num


def _unlabelled() -> Record:
    classes = {"k": Record({"predicted": Matrix(np.array([[0.25, 0.75], [0.5, 0.5]]), ("a", "b"))})}
    parts = {
        "family": "mix+",
        "yvar.names": Text(("y", "k")),
        "regrOutput": Record({"y": Record({"predicted": num([3, 4])})}),
        "classOutput": Record(classes),
    }
    return Record(parts, ("rfsrc", "predict", "mix+"))


def _with_labels(made: Case, ask: Ask) -> Outcome:
    """R takes nothing from the outcomes but their levels."""
    parts = made.args[0].items
    columns = {
        name: factor([], x.items["predicted"].columns) for name, x in parts["classOutput"].items.items()
    }
    yvar = Frame({name: columns.get(name, num([])) for name in parts["yvar.names"].values})
    return ask.r(made.with_args(Record({**parts, "yvar": yvar}, ("rfsrc", "predict", parts["family"]))))


ENTRIES = [
    Entry(
        name="mv-predicted-without-outcomes",
        versions=FOREST,
        functions=("get.mv.predicted",),
        when="predicted classes for data that lack the response",
        r_gives="an error",
        we_give="the predictions",
        notice="R stops",
        example=case(RFSRC, "get.mv.predicted", _unlabelled()),
        applies=lambda made: "classOutput" in made.args[0].items and "yvar" not in made.args[0].items,
        expect=_with_labels,
    ),
    Entry(
        name="mv-unsupervised",
        versions=FOREST,
        functions=("get.mv.error", "get.mv.error.block", "get.mv.vimp", "get.mv.cserror", "get.mv.csvimp"),
        when="an unsupervised forest",
        r_gives="an error",
        we_give="NULL, as for any forest that has none",
        notice="R stops",
        example=case(RFSRC, "get.mv.error", Record({"family": "unsupv"}, ("rfsrc", "grow", "unsupv"))),
        applies=lambda made: made.args[0].items["family"] == "unsupv",
        expect=lambda made, ask: Outcome(None),
    ),
]
