"""randomForestSRC: get.cindex and get.brier.survival."""

import math
from typing import Any

import numpy as np

from parity.case import RFSRC, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.refusals import FOREST
from parity.ledger.survival import OUTCOMES
from parity.ledger.survival_calls import forest_result
from parity.values import NA, Floats, Frame, Matrix, Num, Record, num

_TIME, _STATUS = Num(OUTCOMES.time), Num(OUTCOMES.event)


def _impossible(made: Case) -> bool:
    time, status = (x.values for x in made.args[:2])
    weights = made.option("weight", _TIME).values
    return any(x.any() for x in (time < 0, status < 0, status % 1 > 0, weights < 0))


def _nearly_tied(values: Floats) -> bool:
    return bool(np.isinf(values).any() or (np.diff(np.unique(values[np.isfinite(values)])) < 1e-8).any())


def _ranked(value: Any) -> Any:
    ranks = np.unique(value.values, return_inverse=True)[1].reshape(value.values.shape)
    return type(value)(np.where(np.isnan(value.values), NA, ranks))


def _on_ranks(made: Case, ask: Ask) -> Outcome:
    time, status, predicted = made.args
    return ask(made.with_args(_ranked(time), status, _ranked(predicted)))


def _uncensored(time: Floats, status: Floats, until: float, including: bool) -> float:
    """Kaplan and Meier's product for censoring; events at a time leave before its censorings."""
    return math.prod(
        1 - (lost := np.sum((time == t) & (status == 0))) / (lost + np.sum(time > t))
        for t in set(time[status == 0])
        if t < until or (including and t == until)
    )


def _by_the_manual(made: Case, ask: Ask) -> Outcome:
    """R's own losses where nobody is censored, and otherwise the definition, subject by subject."""
    forest = made.args[0].items
    time, status = (x.values for x in forest["yvar"].columns.values())
    times, survival = forest["time.interest"].values, forest["survival.oob"].values
    followed = [_uncensored(time, status, t, True) for t in times]
    losses = np.empty(survival.shape)
    for i, (own, event) in enumerate(zip(time, status, strict=True)):
        before = _uncensored(time, status, own, False)
        for j, t in enumerate(times):
            chance = survival[i, j]
            losses[i, j] = (1 - chance) ** 2 / followed[j] if own > t else event * chance**2 / before
    if status.all() and not (answer := ask.r(made)).stopped:
        losses = answer.value.items["brier.matx"].values
    losses = np.where(np.isnan(losses), NA, losses)
    scores = np.array([x[~np.isnan(x)].mean() if not np.isnan(x).all() else NA for x in losses.T])
    crps = NA if np.isnan(scores).any() else float(np.trapezoid(scores, times))
    result = {
        "brier.matx": Matrix(losses),
        "brier.score": Frame({"time": Num(times), "brier.score": Num(scores)}),
        "cens.dist": num(followed),
        "crps": num(crps),
        "crps.std": num(crps / times[-1] if times[-1] else crps * np.nan),
        "time": Num(times),
    }
    return Outcome(Record(result))


ENTRIES = [
    Entry(
        name="cindex-impossible-input",
        versions=FOREST,
        functions=("get.cindex",),
        when="a negative time or weight, or a status that is not a whole number from 0 up",
        r_gives="a number",
        we_give="refused",
        example=case(RFSRC, "get.cindex", Num(OUTCOMES.time - 2), _STATUS, num([4, 2, 3, 1])),
        applies=_impossible,
        expect=refuse,
    ),
    Entry(
        name="cindex-near-ties",
        versions=FOREST,
        functions=("get.cindex",),
        when="risks or times within 1e-9 of each other; infinite risks",
        r_gives="close values are tied, and equal infinities are not",
        we_give="equal values are tied, and no others",
        example=case(RFSRC, "get.cindex", _TIME, _STATUS, num([4e-10, 2e-10, 3e-10, 1e-10])),
        applies=lambda made: _nearly_tied(made.args[0].values) or _nearly_tied(made.args[2].values),
        expect=_on_ranks,
    ),
    Entry(
        name="brier-survival-censoring-curve",
        versions=FOREST,
        functions=("get.brier.survival",),
        when="any forest; also the two CRPS lines that it prints",
        r_gives="a Nelson-Aalen censoring curve on the forest's grid; copies of its input among the results",
        we_give="the Kaplan-Meier curve of the current manual; the scores, that curve and the times",
        example=case(
            RFSRC,
            "get.brier.survival",
            forest_result(
                OUTCOMES, np.array([1.0, 3]), np.array([[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]])
            ),
        ),
        applies=lambda made: True,
        expect=_by_the_manual,
        shown=("brier.score", "cens.dist"),
    ),
]
