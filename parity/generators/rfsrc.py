"""Cases for randomForestSRC's classification and imbalanced helpers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from parity.case import RFSRC, Case, case
from parity.generators.draw import SHAPES, Draw, Subject
from parity.values import NA, Factor, Frame, Matrix, Num, Record, Text, labels_of, num, take


def _seeded(draw: Draw, made: Case) -> Case:
    return replace(made, seed=draw.integer(0, 10**6))


def _as_given(draw: Draw, prob: Matrix, unnamed: float = 0.2) -> Matrix:
    """The columns as a user might pass them: named or not, and in a malformed case wrongly."""
    assert prob.columns
    if draw.shape != "malformed":
        return Matrix(prob.values) if draw.chance(unnamed) else prob
    return draw.pick(
        Matrix(prob.values[:, ::-1], prob.columns[::-1]),
        Matrix(np.column_stack([prob.values, prob.values[:, 0]]), (*prob.columns, "extra")),
        Matrix(prob.values, tuple(f"p{j}" for j in range(len(prob.columns)))),
        take(prob, np.arange(draw.rows // 2)),
    )


def _plain(draw: Draw, *labels: Factor) -> list[Any]:
    """The same classes as numbers or as text."""
    if draw.chance(0.5):
        return [Num(np.where(x.codes < 0, NA, x.codes * 5.0)) for x in labels]
    return [Text(tuple(labels_of(x))) for x in labels]


def _auc(draw: Draw) -> Case:
    y, prob = draw.classes()
    if draw.chance(0.15) and set(y.codes.tolist()) >= set(range(len(y.levels))):
        return case(RFSRC, "get.auc", Num(np.where(y.codes < 0, NA, y.codes * 5.0)), Matrix(prob.values))
    return case(RFSRC, "get.auc", y, _as_given(draw, prob))


def _brier(draw: Draw) -> Case:
    y, prob = draw.classes()
    options = draw.options(normalized=draw.chance(0.3), vector=draw.chance(0.7))
    return case(RFSRC, "get.brier.error", y, _as_given(draw, prob), **options)


def _logloss(draw: Draw) -> Case:
    y, prob = draw.classes()
    return case(RFSRC, "get.logloss", y, _as_given(draw, prob, 0.1), **draw.options(robust=draw.chance(0.3)))


def _predicted(draw: Draw, y: Factor, prob: Matrix) -> Factor:
    yhat = draw.predicted(prob, y.levels)
    if draw.shape != "malformed":
        return yhat
    return draw.pick(
        take(yhat, np.arange(draw.rows // 2)),
        Factor(yhat.codes, y.levels[::-1]),
        Factor(yhat.codes, (*y.levels[:-1], "other")),
    )


def _confusion(draw: Draw) -> Case:
    y, prob = draw.classes()
    if draw.chance(0.4):
        return case(RFSRC, "get.confusion", y, _predicted(draw, y, prob))
    return _seeded(draw, case(RFSRC, "get.confusion", y, _as_given(draw, prob)))


def _misclass(draw: Draw) -> Case:
    y, prob = draw.classes()
    pair = [y, _predicted(draw, y, prob)]
    return case(RFSRC, "get.misclass.error", *(_plain(draw, *pair) if draw.chance(0.3) else pair))


def _bayes_rule(draw: Draw) -> Case:
    if draw.chance(0.6):
        _, prob = draw.classes()
        prob = Matrix(prob.values) if draw.shape == "malformed" else prob
        return _seeded(draw, case(RFSRC, "get.bayes.rule", prob))
    _, prob = draw.classes(3 if draw.shape == "malformed" else 2)
    share = draw.pick(0.5, 0.2, 0.75, draw.rng.random())
    relfrq = num([share, 1 - share] if draw.shape != "malformed" else [0.2, 0.3, 0.5])
    return case(RFSRC, "get.bayes.rule", prob, **{"class.relfrq": relfrq})


def _precision_recall(function: str) -> Callable[[Draw], Case]:
    def make(draw: Draw) -> Case:
        y, prob = draw.classes(3 if draw.shape == "many" and draw.chance(0.3) else 2)
        truth: Factor | Num = y
        if len(y.levels) == 2 and draw.chance(0.5):
            y = Factor(y.codes, draw.pick(("0", "1"), ("0", "1"), ("1", "0")))
            prob = Matrix(prob.values, y.levels)
            numeric = y.levels[0] == "0" and draw.chance(0.6)
            truth = Num(np.where(y.codes < 0, NA, y.codes)) if numeric else y
        score = prob.values[:, 1] * draw.pick(1, 1, 1, 10) - draw.pick(0, 0, 0, 3)
        single = [Num(score), Num(score), Matrix(score[:, None]), Frame({"score": Num(score)})]
        if len(y.levels) > 2 or (draw.shape != "malformed" and draw.chance(0.6)):
            return case(RFSRC, function, truth, draw.pick(*single))
        return case(RFSRC, function, truth, _as_given(draw, prob, 0.4))

    return make


def _imbalanced_data(draw: Draw) -> tuple[Any, ...]:
    y, prob = draw.classes(3 if draw.shape == "many" and draw.chance(0.3) else 2)
    if draw.shape == "malformed":
        return y, draw.pick(_as_given(draw, prob), Matrix(prob.values * 0.8, prob.columns))
    if draw.chance(0.25):
        none_out_of_bag = Matrix(np.full_like(prob.values, NA), prob.columns)
        predictions = draw.pick(
            {"predicted.oob": prob, "predicted": Matrix(prob.values[::-1], prob.columns)},
            {"predicted": prob},
            {"predicted.oob": none_out_of_bag, "predicted": prob},
        )
        forest = {"yvar": y, **predictions, "family": "class", "forest": Record({"rfq": draw.chance(0.5)})}
        return (Record(forest, ("rfsrc", "grow", "class")),)
    if len(y.levels) == 2 and draw.chance(0.3):
        minority = np.bincount(y.codes[y.codes >= 0], minlength=2).argmin()
        return y, Num(prob.values[:, minority] * draw.pick(1, 1, 1, 1.5) - draw.pick(0, 0, 0, 0.25))
    return y, _as_given(draw, prob)


def _performance(draw: Draw) -> Case:
    threshold = draw.pick(0.5, 0.2, 0.4, draw.rng.random(), 0.0, 1.0, 1.5, -1.0, "bayes", "auto")
    options = draw.options(threshold=threshold, confusion=draw.chance(0.7), robust=draw.chance(0.7))
    return case(RFSRC, "get.imbalanced.performance", *_imbalanced_data(draw), **options)


def _optimize(draw: Draw) -> Case:
    options = {**draw.options(measure=draw.pick("gmean", "F1", "F1mod", "F1modgmean")), "plot.it": False}
    # R scores every step in full, so its default of 1,000 steps takes a second a case.
    if draw.chance(0.99):
        options["ngrid"] = draw.pick(2, 3, 5, 6, 11, 21)
    return case(RFSRC, "get.imbalanced.optimize", *_imbalanced_data(draw), **options)


def _rfq_threshold(draw: Draw) -> Case:
    y, _ = draw.classes()
    return case(RFSRC, "get.rfq.threshold", _plain(draw, y)[0] if draw.chance(0.3) else y)


def subjects() -> list[Subject]:
    makers = {
        "get.auc": _auc,
        "get.brier.error": _brier,
        "get.logloss": _logloss,
        "get.confusion": _confusion,
        "get.misclass.error": _misclass,
        "get.bayes.rule": _bayes_rule,
        "get.pr.auc": _precision_recall("get.pr.auc"),
        "get.pr.curve": _precision_recall("get.pr.curve"),
        "get.imbalanced.performance": _performance,
        "get.imbalanced.optimize": _optimize,
        "get.rfq.threshold": _rfq_threshold,
    }
    return [
        Subject(name.replace(".", "_"), RFSRC, name, make, share=3, recorded=4 * len(SHAPES))
        for name, make in makers.items()
    ]
