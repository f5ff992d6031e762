"""Malformed input, for which R returns a meaningless number and we refuse."""

from typing import Any

import numpy as np

from parity.case import NPEL, RFSRC, YARDSTICK, Case, case
from parity.ledger.entry import Entry, refuse
from parity.ledger.requests import BOTH, CURVES, rows_of, vector_forms
from parity.values import NA, Factor, Matrix, Num, factor, length, matrix, num

FOREST, MAPS = {RFSRC: ("3.6.0",)}, {NPEL: ("0.3.8",)}
PR = ("get.pr.auc", "get.pr.curve")
IMBALANCED = ("get.imbalanced.performance", "get.imbalanced.optimize")
_ON_PROBABILITIES = ("get.auc", "get.brier.error", "get.logloss", "get.confusion", *PR, *IMBALANCED)
_PROB_METRICS = vector_forms("prob", "ordered_prob") | set(CURVES)

AABB, SCORES = factor("aabb"), num([0.9, 0.4, 0.4, 0.1])
_PROB = matrix([[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.2, 0.8]], "ab")
_SWAPPED = matrix(_PROB.values[:, ::-1], "ba")


def _classes_and_columns(made: Case) -> tuple[Factor, Matrix] | None:
    pair = made.args[:2]
    if made.package == YARDSTICK:
        pair = (rows_of(made).truth, rows_of(made).estimate)
    if len(pair) == 2 and isinstance(pair[0], Factor) and isinstance(pair[1], Matrix):
        return pair[0], pair[1]
    return None


def _lengths_differ(made: Case) -> bool:
    return len(made.args) == 2 and length(made.args[0]) != length(made.args[1])


def _negative_weight(made: Case) -> bool:
    weights = made.option("weights") if made.package == NPEL else rows_of(made).weights
    return weights is not None and bool((weights.values < 0).any())


def _out_of_order(made: Case) -> bool:
    if made.function == "get.confusion" and isinstance(made.args[1], Factor):
        return False
    if not (pair := _classes_and_columns(made)):
        return False
    levels, names = pair[0].levels, tuple(x.removeprefix(".pred_") for x in pair[1].columns or ())
    if len(names) == 1 and len(levels) == 2:
        return names[0] == levels[made.option("event_level") != "second"]
    return names != levels and sorted(names) == sorted(levels)


def _wrong_width(made: Case) -> bool:
    pair = _classes_and_columns(made) if made.function not in (*PR, *IMBALANCED) else None
    if pair:
        return bool(pair[1].values.shape[1] != len(pair[0].levels))
    return isinstance(made.args[-1], Matrix) and made.function in (*PR, *IMBALANCED) and _too_wide(made)


def _too_wide(made: Case) -> bool:
    two_classes = isinstance(made.args[0], Num) or len(made.args[0].levels) == 2
    return two_classes and made.args[-1].values.shape[1] > 2


def _foreign_names(made: Case) -> bool:
    y: Any = made.args[0]
    if not isinstance(prob := made.args[-1], Matrix) or len(prob.columns or ()) < 2:
        return False
    return set(prob.columns or ()) != set(y.levels if isinstance(y, Factor) else "01")


def _levels_differ(made: Case) -> bool:
    y, yhat = made.args
    if not (isinstance(y, Factor) and isinstance(yhat, Factor)):
        return False
    return y.levels != yhat.levels


def _bad_prevalence_rule(made: Case) -> bool:
    relfrq, prob = made.option("class.relfrq"), made.args[0].values
    return relfrq is not None and (length(relfrq) != 2 or not np.isfinite(prob).all())


ENTRIES = [
    Entry(
        name="lengths-differ",
        versions=FOREST | MAPS,
        functions=(*_ON_PROBABILITIES, "get.misclass.error", "classAcc"),
        when="inputs of different lengths",
        r_gives="the shorter one is recycled",
        we_give="refused",
        example=case(RFSRC, "get.brier.error", AABB, matrix(_PROB.values[:2], "ab")),
        applies=_lengths_differ,
        expect=refuse,
    ),
    Entry(
        name="negative-weights",
        versions=BOTH | MAPS,
        functions={*vector_forms("class", "numeric"), *_PROB_METRICS, "classAcc"},
        when="a negative weight",
        r_gives="used as it is, so an accuracy can pass 1",
        we_give="refused",
        example=case(YARDSTICK, "accuracy_vec", AABB, factor("abbb"), case_weights=num([1, -1, 1, 1])),
        applies=_negative_weight,
        expect=refuse,
    ),
    Entry(
        name="columns-out-of-order",
        versions=FOREST | BOTH,
        functions={"get.auc", "get.confusion", *_PROB_METRICS},
        when="columns named after the classes, bare or after `.pred_`, in another order than the levels; "
        "or one column named after the class that is not the event",
        r_gives="read by position",
        we_give="refused",
        example=case(RFSRC, "get.auc", AABB, _SWAPPED),
        applies=_out_of_order,
        expect=refuse,
    ),
    Entry(
        name="column-count",
        versions=FOREST,
        functions=_ON_PROBABILITIES,
        when="more or fewer probability columns than classes",
        r_gives="scores some of the columns",
        we_give="refused",
        example=case(RFSRC, "get.auc", AABB, matrix(_PROB.values[:, [0, 1, 1]])),
        applies=_wrong_width,
        expect=refuse,
    ),
    Entry(
        name="columns-not-the-classes",
        versions=FOREST,
        functions=("get.brier.error", "get.logloss", "get.confusion"),
        when="column names that are not the classes, where columns are matched by name",
        r_gives="scores every row as belonging to none of them",
        we_give="refused",
        example=case(RFSRC, "get.brier.error", AABB, matrix(_PROB.values, ("p1", "p2"))),
        applies=_foreign_names,
        expect=refuse,
    ),
    Entry(
        name="levels-differ",
        versions=FOREST,
        functions=("get.confusion",),
        when="a predicted factor with other levels than the observed one, or the same in another order",
        r_gives="the diagonal is taken for the correct predictions",
        we_give="refused",
        example=case(RFSRC, "get.confusion", AABB, factor("aabb", "ba")),
        applies=_levels_differ,
        expect=refuse,
    ),
    Entry(
        name="prevalence-rule-input",
        versions=FOREST,
        functions=("get.bayes.rule",),
        when="`class.relfrq` with other than two classes, or with a probability that is not finite",
        r_gives="a class all the same",
        we_give="refused",
        example=case(
            RFSRC, "get.bayes.rule", matrix([[NA, NA], [0.4, 0.6]], "ab"), **{"class.relfrq": num([0.8, 0.2])}
        ),
        applies=_bad_prevalence_rule,
        expect=refuse,
    ),
]
