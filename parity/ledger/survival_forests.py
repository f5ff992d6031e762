"""randomForestSRC: get.cindex and get.brier.survival."""

import math
from typing import Any

import numpy as np

from parity.case import RFSRC, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.refusals import FOREST
from parity.ledger.survival import OUTCOMES
from parity.ledger.survival_calls import forest_result
from parity.values import NA, Floats, Frame, Matrix, Num, Record, Surv, num, take

_TIME, _STATUS = Num(OUTCOMES.time), Num(OUTCOMES.event)
_CURVES = np.array([1.0, 3]), np.array([[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]])
# Nobody is censored, so the censoring curve plays no part.
_UNCENSORED = forest_result(Surv(OUTCOMES.time, np.ones(4)), *_CURVES)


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


def _uncensored(outcomes: list[Floats], until: float, including: bool) -> float:
    """Kaplan and Meier's product for censoring; events at a time leave before its censorings."""
    time, status = outcomes
    return math.prod(
        1 - (lost := np.sum((time == t) & (status == 0))) / (lost + np.sum(time > t))
        for t in set(time[status == 0])
        if t < until or (including and t == until)
    )


def as_test_set(grown: Record, order: Any) -> Record:
    """A prediction for the training rows, in another order."""
    parts = {name.removesuffix(".oob"): x for name, x in grown.items.items()}
    moved = {name: take(parts[name], order) for name in ("yvar", "survival", "predicted")}
    return Record(parts | moved, ("rfsrc", "predict", "surv"))


def _is_test_set(made: Case) -> bool:
    return "survival.oob" not in made.args[0].items


def _survival(made: Case) -> Any:
    return made.args[0].items["survival" if _is_test_set(made) else "survival.oob"].values


def _all_rise(made: Case) -> bool:
    change = _survival(made)[:, -1] - _survival(made)[:, 0]
    return bool((change > 0).any() and not (change < 0).any())


def _by_the_manual(made: Case, ask: Ask) -> Outcome:
    """R's own losses where nobody is censored, and otherwise the definition, subject by subject."""
    forest = made.args[0].items
    time, status = (x.values for x in forest["yvar"].columns.values())
    training = [x.values for x in forest["forest"].items["yvar"].columns.values()]
    times = forest["time.interest"].values
    survival = _survival(made)
    followed = [_uncensored(training, t, True) for t in times]
    losses = np.empty(survival.shape)
    for i, (own, event) in enumerate(zip(time, status, strict=True)):
        before = _uncensored(training, own, False)
        for j, t in enumerate(times):
            chance = survival[i, j]
            losses[i, j] = (1 - chance) ** 2 / followed[j] if own > t else event * chance**2 / before
    if status.all() and not _is_test_set(made) and not (answer := ask.r(made)).stopped:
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
        "n.eval": num((~np.isnan(losses)).sum(axis=0)),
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
        notice="refused",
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
        notice="rounding",
        example=case(RFSRC, "get.cindex", _TIME, _STATUS, num([4e-10, 2e-10, 3e-10, 1e-10])),
        applies=lambda made: _nearly_tied(made.args[0].values) or _nearly_tied(made.args[2].values),
        expect=_on_ranks,
    ),
    Entry(
        name="brier-survival-rising-curves",
        versions=FOREST,
        functions=("get.brier.survival",),
        when="survival curves of which some rise and none falls, as risks do",
        r_gives="scored as they are",
        we_give="refused",
        notice="refused",
        example=case(RFSRC, "get.brier.survival", forest_result(OUTCOMES, _CURVES[0], 1 - _CURVES[1])),
        applies=_all_rise,
        expect=refuse,
        shown=("brier.score",),
    ),
    Entry(
        name="brier-survival-subset",
        versions=FOREST,
        functions=("get.brier.survival",),
        when="`subset`",
        r_gives="the chosen rows' predictions are scored against the first training outcomes",
        we_give="a mask or a slice scores the rows against their own outcomes; row numbers are refused",
        notice="refused",
        example=case(RFSRC, "get.brier.survival", _UNCENSORED, subset=num([3, 4])),
        applies=lambda made: made.option("subset") is not None,
        expect=refuse,
        shown=("brier.score",),
    ),
    Entry(
        name="brier-survival-test-set",
        versions=FOREST,
        functions=("get.brier.survival",),
        when="a prediction for test data",
        r_gives="it is scored against the first training outcomes, whatever the test outcomes are",
        we_give="it is scored against the test outcomes, under the training set's censoring curve",
        notice="version gap",
        example=case(RFSRC, "get.brier.survival", as_test_set(_UNCENSORED, np.arange(4)[::-1])),
        applies=_is_test_set,
        expect=_by_the_manual,
        shown=("brier.score",),
    ),
    Entry(
        name="brier-survival-censoring-curve",
        versions=FOREST,
        functions=("get.brier.survival",),
        when="any forest; also the two CRPS lines that it prints",
        r_gives="a Nelson-Aalen censoring curve on the forest's grid; copies of its input among the results",
        we_give="the Kaplan-Meier curve of the current manual; the scores, that curve and the times",
        notice="version gap",
        example=case(RFSRC, "get.brier.survival", forest_result(OUTCOMES, *_CURVES)),
        applies=lambda made: True,
        expect=_by_the_manual,
        shown=("brier.score", "cens.dist"),
    ),
]
