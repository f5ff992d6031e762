"""Malformed input, for which R returns a meaningless number and we refuse."""

import numpy as np

from parity.case import NPEL, RFSRC, YARDSTICK, Case, case
from parity.ledger.entry import Entry, refuse
from parity.ledger.requests import BOTH, CURVES, misnamed, rows_of, vector_forms
from parity.values import NA, Column, Factor, Matrix, Num, factor, length, matrix, num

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
    call = made.args[0] if made.function == "tidy" else made.call
    weights = call.options.get("weights" if made.package == NPEL else "case_weights")
    if isinstance(weights, Column):
        weights = call.args[0].columns[weights.name]
    return weights is not None and bool((weights.values < 0).any())


def _out_of_order(made: Case) -> bool:
    pair = _classes_and_columns(made)
    return pair is not None and misnamed(*pair, made.call.options)


def _names_point_elsewhere(made: Case) -> bool:
    if (pair := _classes_and_columns(made)) is None or (names := pair[1].columns) is None:
        return False
    classes = tuple(name[1:] for name in names if name.startswith("p"))
    return classes != pair[0].levels and sorted(classes) == sorted(pair[0].levels)


def _wrong_width(made: Case) -> bool:
    y, prob = made.args[0], made.args[-1]
    if not isinstance(prob, Matrix):
        return False
    if made.function in (*PR, *IMBALANCED):
        return (isinstance(y, Num) or len(y.levels) == 2) and prob.values.shape[1] > 2
    return isinstance(y, Factor) and prob.values.shape[1] != len(y.levels)


def _foreign_names(made: Case) -> bool:
    pair = _classes_and_columns(made)
    return pair is not None and set(pair[1].columns or pair[0].levels) != set(pair[0].levels)


def _levels_differ(made: Case) -> bool:
    y, yhat = made.args
    if not (isinstance(y, Factor) and isinstance(yhat, Factor)):
        return False
    # get.misclass.error compares labels, so their order is harmless.
    return y.levels != yhat.levels if made.function == "get.confusion" else set(y.levels) != set(yhat.levels)


def _bad_prevalence_rule(made: Case) -> bool:
    relfrq, prob = made.option("class.relfrq"), made.args[0].values
    if relfrq is None:
        return False
    return length(relfrq) != 2 or not np.isfinite(prob[:, relfrq.values.argmin()]).all()


ENTRIES = [
    Entry(
        name="lengths-differ",
        versions=FOREST | BOTH | MAPS,
        functions=(*_ON_PROBABILITIES, "get.misclass.error", "classAcc", *vector_forms("prob")),
        when="inputs of different lengths",
        r_gives="the shorter one is recycled",
        we_give="refused",
        notice="refused",
        example=case(RFSRC, "get.brier.error", AABB, matrix(_PROB.values[:2], "ab")),
        applies=_lengths_differ,
        expect=refuse,
    ),
    Entry(
        name="negative-weights",
        versions=BOTH | MAPS,
        functions={*vector_forms("class", "numeric"), *_PROB_METRICS, "conf_mat", "tidy", "classAcc"},
        when="a negative weight",
        r_gives="used as it is, so an accuracy can pass 1",
        we_give="refused",
        notice="refused",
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
        notice="refused",
        example=case(RFSRC, "get.auc", AABB, _SWAPPED),
        applies=_out_of_order,
        expect=refuse,
    ),
    Entry(
        name="names-point-elsewhere",
        versions=FOREST | BOTH,
        functions={*_ON_PROBABILITIES, *_PROB_METRICS},
        when="a column whose name points to another class than its place does, as `p1` or `proba_yes` may",
        r_gives="read by position",
        we_give="refused; for a single column, unless `event_level` is given",
        notice="refused",
        example=case(RFSRC, "get.auc", factor("1100", "10"), matrix(_SWAPPED.values, ("p0", "p1"))),
        applies=_names_point_elsewhere,
        expect=refuse,
    ),
    Entry(
        name="frequencies-out-of-order",
        versions=FOREST,
        functions=("get.bayes.rule",),
        when="`class.relfrq` named after the classes, in another order than the columns",
        r_gives="read by position",
        we_give="refused",
        notice="refused",
        example=case(RFSRC, "get.bayes.rule", _PROB, **{"class.relfrq": num([0.2, 0.8], "ba")}),
        applies=lambda made: (
            tuple(reversed(getattr(made.option("class.relfrq"), "names", None) or ())) == made.args[0].columns
        ),
        expect=refuse,
    ),
    Entry(
        name="column-count",
        versions=FOREST,
        functions=_ON_PROBABILITIES,
        when="more or fewer probability columns than classes",
        r_gives="scores some of the columns",
        we_give="refused",
        notice="refused",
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
        notice="refused",
        example=case(RFSRC, "get.brier.error", AABB, matrix(_PROB.values, ("p1", "p2"))),
        applies=_foreign_names,
        expect=refuse,
    ),
    Entry(
        name="levels-differ",
        versions=FOREST,
        functions=("get.confusion", "get.misclass.error"),
        when="a predicted factor with other levels than the observed one; in `get.confusion`, "
        "also the same levels in another order",
        r_gives="the diagonal is taken for the correct predictions",
        we_give="refused",
        notice="refused",
        example=case(RFSRC, "get.confusion", AABB, factor("aabb", "ba")),
        applies=_levels_differ,
        expect=refuse,
    ),
    Entry(
        name="bayes-rule-unnamed-columns",
        versions=FOREST,
        functions=("get.bayes.rule",),
        when="probability columns without names",
        r_gives="an empty factor",
        we_give="refused",
        notice="refused",
        example=case(RFSRC, "get.bayes.rule", matrix(_PROB.values)),
        applies=lambda made: made.args[0].columns is None,
        expect=refuse,
    ),
    Entry(
        name="prevalence-rule-input",
        versions=FOREST,
        functions=("get.bayes.rule",),
        when="`class.relfrq` with other than two classes, or with a minority probability that is not finite",
        r_gives="a class all the same",
        we_give="refused",
        notice="refused",
        example=case(
            RFSRC, "get.bayes.rule", matrix([[NA, NA], [0.4, 0.6]], "ab"), **{"class.relfrq": num([0.8, 0.2])}
        ),
        applies=_bad_prevalence_rule,
        expect=refuse,
    ),
]
