"""The shapes of survival calls, and a call on a frame or a set as the `_vec` calls behind its rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Split
from parity.ledger.requests import groups, stack
from parity.values import (
    NA,
    Call,
    Column,
    Floats,
    Frame,
    Matrix,
    Num,
    Record,
    Seq,
    Surv,
    Text,
    length,
    num,
    take,
)

# The order of the rows of a set.
RANKS = {
    "brier_survival": 0,
    "brier_survival_integrated": 0,
    "roc_auc_survival": 0,
    "concordance_survival": 1,
    "royston_survival": 2,
    "weighted_interval_score": 3,
}
CURVE = "roc_curve_survival"
FIELDS = (".eval_time", ".pred_survival", ".weight_censored")


def tables(times: Floats, survival: Floats, weights: Floats) -> Seq:
    """R's list of a table for each subject, from three matrices with a row for each."""
    rows = zip(times, survival, weights, strict=True)
    return Seq(tuple(Frame(dict(zip(FIELDS, map(num, row), strict=True))) for row in rows))


def matrices(predictions: Seq) -> list[Floats]:
    """The inverse of `tables`."""
    return [np.array([table.columns[field].values for table in predictions.items]) for field in FIELDS]


def forest_result(truth: Surv, times: Floats, survival: Floats) -> Record:
    """As much of a grown forest as get.brier.survival reads."""
    yvar = Frame({"time": Num(truth.time), "status": Num(truth.event)})
    parts = {
        "family": "surv",
        "yvar": yvar,
        "time.interest": Num(times),
        "survival.oob": Matrix(survival),
        "predicted.oob": Num(1 - survival[:, 0]),
        "forest": Record({"family": "surv", "yvar": yvar, "time.interest": Num(times)}),
    }
    return Record(parts, ("rfsrc", "grow", "surv"))


def data_of(made: Case) -> tuple[Any, Any, Floats]:
    """The truth, the estimate and the case weights of a `_vec` call or of a curve."""
    truth, estimate, weights = *made.args[-2:], made.option("case_weights")
    if made.function == CURVE:
        truth, estimate, weights = (x and made.args[0].columns[x.name] for x in (truth, estimate, weights))
    return truth, estimate, np.ones(length(truth)) if weights is None else weights.values


def _names(made: Case) -> list[str]:
    function = made.call.function
    if isinstance(function, str):
        return [function]
    return [getattr(member, "name", "") for member in function.args] if made.function == "metric_set" else []


def _part(made: Case, name: str, group: Frame) -> Case:
    if name == CURVE:
        return made.with_args(group, *made.args[1:]).with_options(by=None)
    estimate = made.option("estimate") if RANKS[name] else None
    if isinstance(estimate, Call):
        estimate = Column(estimate.options["static" if RANKS[name] == 1 else "linear_pred"])
    options: dict[str, Any] = {"na_rm": True} | {
        key: x for key, x in made.call.options.items() if key not in ("by", "estimate")
    }
    if weights := options.get("case_weights"):
        options["case_weights"] = group.columns[weights.name]
    truth, predicted = (group.columns[column.name] for column in (made.args[1], estimate or made.args[2]))
    return case(YARDSTICK, f"{name}_vec", truth, predicted, **options)


def split_survival(made: Case) -> Split | None:
    names, by = _names(made), made.option("by")
    if not (names and set(names) <= set(RANKS)) and not (names == [CURVE] and by):
        return None
    frames = groups(made.args[0], by)
    cells = [(name, group) for name in sorted(names, key=lambda x: RANKS.get(x, 0)) for group in frames]

    def join(answers: Sequence[Outcome], ask: Ask) -> Outcome:
        if stopped := next((x for x in answers if x.stopped), None):
            return stopped
        timed = {
            name: x.value for (name, _), x in zip(cells, answers, strict=True) if isinstance(x.value, Frame)
        }
        pieces = []
        for (name, group), answer in zip(cells, answers, strict=True):
            columns = answer.value.columns if isinstance(answer.value, Frame) else {".estimate": answer.value}
            if name in timed and ".eval_time" not in columns:  # one group's lone NA beside the others' times
                times = timed[name].columns[".eval_time"]
                columns = {".eval_time": times, ".estimate": num([NA] * length(times))}
            rows = length(Frame(columns))
            keys = {key: take(group.columns[key], [0] * rows) for key in (by.values if by else ())}
            labels = {".metric": Text((name,) * rows), ".estimator": Text(("standard",) * rows)}
            piece = {**keys, **({} if name == CURVE else labels), **columns}
            pieces.append(
                Frame({**piece, ".eval_time": piece.get(".eval_time", num([NA]))} if timed else piece)
            )
        return Outcome(stack(pieces), any(x.warned for x in answers))

    return Split([_part(made, name, group) for name, group in cells], join)
