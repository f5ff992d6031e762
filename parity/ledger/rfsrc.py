"""randomForestSRC 3.6.0 against its newer manual: the classification helpers."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from parity.case import RFSRC, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.ledger.refusals import AABB, FOREST, PR
from parity.values import NA, Factor, Floats, Frame, Matrix, Num, factor, matrix, missing, num, take


def _class_rows(y: Factor | Num) -> list[Any]:
    """For each probability column, the mask of the rows of its class."""
    if isinstance(y, Factor):
        return [y.codes == j for j in range(len(y.levels))]
    return [y.values == label for label in np.unique(y.values[~missing(y)])]


def _rank_auc(cases: Floats, controls: Floats) -> Fraction | None:
    cases, controls = cases[np.isfinite(cases)], np.sort(controls[np.isfinite(controls)])
    if min(cases.size, controls.size) < 2:
        return None
    below, not_above = np.searchsorted(controls, cases, "left"), np.searchsorted(controls, cases, "right")
    return Fraction(int(below.sum() + not_above.sum()), 2 * cases.size * controls.size)


def hand_till(y: Factor | Num, prob: Floats) -> float:
    """The manual's definition, by counting pairs."""
    rows, pairs = _class_rows(y), []
    for i, j in combinations(range(len(rows)), 2):
        both = [_rank_auc(prob[rows[a], a], prob[rows[b], a]) for a, b in ((i, j), (j, i))]
        if both[0] is not None and both[1] is not None:
            pairs.append((both[0] + both[1]) / 2)
    return float(sum(pairs) / len(pairs)) if pairs else NA


def _defined_auc(made: Case, ask: Ask) -> Outcome:
    return Outcome(num(hand_till(made.args[0], made.args[1].values)))


def _without_missing_labels(made: Case, ask: Ask) -> Outcome:
    return ask(made.with_args(*(take(x, ~missing(made.args[0])) for x in made.args)))


def _overflows(made: Case) -> bool:
    sizes = sorted(int(rows.sum()) for rows in _class_rows(made.args[0]))
    return len(sizes) > 1 and sizes[-1] * sizes[-2] >= 2**31


def _every_loss_missing(made: Case) -> bool:
    y, prob = made.args
    return not made.option("vector") and bool((missing(y)[:, None] | np.isnan(prob.values)).all())


def _few_rows_all_missing(made: Case) -> bool:
    prob = made.args[-1]
    few = isinstance(prob, Matrix) and 0 < len(prob.values) < prob.values.shape[1]
    return few and bool(np.isnan(prob.values).all())


def _from_a_row_per_class(made: Case, ask: Ask) -> Outcome:
    rows, classes = made.args[-1].values.shape
    answer = ask(made.with_args(*(take(x, np.arange(classes) % rows) for x in made.args)))
    if isinstance(answer.value, Factor):
        return replace(answer, value=take(answer.value, np.arange(rows)))
    return answer


def _positive_class(truth: Factor | Num) -> tuple[tuple[str, ...], int, Floats]:
    """The classes in column order, the positive one's position, and the labels as 0, 1 or NA."""
    if isinstance(truth, Num):
        return ("0", "1"), 1, truth.values
    counts = np.bincount(truth.codes[truth.codes >= 0], minlength=2)
    positive = truth.levels.index("1") if set(truth.levels) == {"0", "1"} else int(counts.argmin())
    return truth.levels, positive, np.where(truth.codes < 0, NA, truth.codes == positive)


def _binary(made: Case) -> bool:
    return isinstance(made.args[0], Num) or len(made.args[0].levels) == 2


def _plain_scores(made: Case) -> tuple[Num, Num]:
    """0/1 labels and the positive class's scores: the one form that R always reads rightly."""
    truth, scores = made.args
    classes, positive, labels = _positive_class(truth)
    if isinstance(scores, Frame):
        (scores,) = scores.columns.values()
    if isinstance(scores, Matrix):
        by_name = set(scores.columns or ()) == set(classes)
        column = (scores.columns or ()).index(classes[positive]) if by_name else positive
        scores = Num(scores.values[:, column if scores.values.shape[1] == 2 else 0])
    return Num(labels), scores


def _usable(made: Case) -> Any:
    labels, scores = _plain_scores(made)
    return ~missing(labels) & np.isfinite(scores.values)


def _as_plain_scores(made: Case, ask: Ask) -> Outcome:
    return ask(made.with_args(*(take(x, _usable(made)) for x in _plain_scores(made))))


def _two_columns(made: Case) -> bool:
    return _binary(made) and isinstance(made.args[1], Matrix) and made.args[1].values.shape[1] == 2


def _wrong_column(made: Case) -> bool:
    if not _two_columns(made):
        return False
    _, positive, labels = _positive_class(made.args[0])
    return positive == 0 or bool((labels == 1).sum() >= (labels == 0).sum())


def _columns_swapped(made: Case) -> bool:
    return _two_columns(made) and made.args[1].columns == _positive_class(made.args[0])[0][::-1]


def _constant_score(made: Case) -> bool:
    if not _binary(made):
        return False
    labels, scores = _plain_scores(made)
    return len(set(labels.values)) == 2 and len(set(scores.values)) == 1


def _flat_curve(made: Case, ask: Ask) -> Outcome:
    labels, scores = _plain_scores(made)
    rows = [[recall, labels.values.mean(), scores.values[0]] for recall in (1, 1, 0)]
    return Outcome(matrix(rows, ("recall", "precision", "threshold")))


def _pr(truth: Factor | Num, scores: Any) -> Case:
    return case(RFSRC, "get.pr.auc", truth, scores)


_PERFECT = [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.2, 0.8]]
_REPEATED = np.tile(np.arange(4), 25_000)

ENTRIES = [
    Entry(
        name="auc-missing-label",
        versions=FOREST,
        functions=("get.auc",),
        when="an NA label",
        r_gives="an error",
        we_give="the row is left out",
        notice="version gap",
        example=case(RFSRC, "get.auc", factor("aabb?"), matrix([*_PERFECT, [0.5, 0.5]], "ab")),
        applies=lambda made: missing(made.args[0]).any(),
        expect=_without_missing_labels,
    ),
    Entry(
        name="auc-missing-score",
        versions=FOREST,
        functions=("get.auc",),
        when="an NA or infinite score",
        r_gives="the row stays in the denominator",
        we_give="the score is left out",
        notice="version gap",
        example=case(RFSRC, "get.auc", factor("aabbb"), matrix([*_PERFECT, [NA, NA]], "ab")),
        applies=lambda made: not np.isfinite(made.args[1].values).all(),
        expect=_defined_auc,
    ),
    Entry(
        name="auc-unavailable",
        versions=FOREST,
        functions=("get.auc",),
        when="no pair of classes with two rows each",
        r_gives="NaN",
        we_give="NA",
        notice="version gap",
        example=case(RFSRC, "get.auc", factor("aaab"), matrix(_PERFECT, "ab")),
        applies=lambda made: sum(rows.sum() >= 2 for rows in _class_rows(made.args[0])) < 2,
        expect=lambda made, ask: Outcome(num(NA)),
    ),
    Entry(
        name="auc-overflow",
        versions=FOREST,
        functions=("get.auc",),
        when="two classes whose sizes multiply to 2^31 or more, such as 50,000 rows each",
        r_gives="NaN, from an integer overflow",
        we_give="the AUC",
        notice="version gap",
        example=case(RFSRC, "get.auc", take(factor("abab"), _REPEATED), take(matrix(_PERFECT), _REPEATED)),
        applies=_overflows,
        expect=_defined_auc,
    ),
    Entry(
        name="brier-all-missing",
        versions=FOREST,
        functions=("get.brier.error",),
        when="every loss is missing",
        r_gives="0, a perfect score",
        we_give="NA",
        notice="version gap",
        example=case(RFSRC, "get.brier.error", factor("ab"), matrix([[NA, NA], [NA, NA]], "ab")),
        applies=_every_loss_missing,
        expect=lambda made, ask: Outcome(num(NA)),
    ),
    Entry(
        name="bayes-rule-all-missing",
        versions=FOREST,
        functions=("get.bayes.rule", "get.confusion"),
        when="every probability missing, in fewer rows than there are classes",
        r_gives="an NA for each class, on which `get.confusion` stops",
        we_give="an NA for each row",
        notice="version gap",
        example=case(RFSRC, "get.bayes.rule", matrix([[NA, NA]], "ab")),
        applies=_few_rows_all_missing,
        expect=_from_a_row_per_class,
    ),
    Entry(
        name="logloss-unnamed-columns",
        versions=FOREST,
        functions=("get.logloss",),
        when="probability columns without names",
        r_gives="an error",
        we_give="they are named from the levels, as in `get.brier.error`",
        notice="R stops",
        example=case(RFSRC, "get.logloss", AABB, matrix(_PERFECT)),
        applies=lambda made: made.args[1].columns is None,
        expect=lambda made, ask: ask(
            made.with_args(made.args[0], replace(made.args[1], columns=made.args[0].levels))
        ),
    ),
    Entry(
        name="pr-one-column-frame",
        versions=FOREST,
        functions=PR,
        when="scores as a data frame of one column",
        r_gives="an error",
        we_give="accepted",
        notice="version gap",
        example=_pr(num([0, 0, 0, 1]), Frame({"score": num([0.1, 0.2, 0.3, 0.9])})),
        applies=lambda made: isinstance(made.args[1], Frame),
        expect=lambda made, ask: ask(made.with_args(made.args[0], *made.args[1].columns.values())),
    ),
    Entry(
        name="pr-missing",
        versions=FOREST,
        functions=PR,
        when="an NA label, or a score that is not finite",
        r_gives="NA, or the row is kept",
        we_give="the row is left out",
        notice="version gap",
        example=_pr(num([0, 0, 0, 1, 1]), num([0.1, 0.2, 0.3, 0.9, NA])),
        applies=lambda made: _binary(made) and not _usable(made).all(),
        expect=_as_plain_scores,
    ),
    Entry(
        name="pr-levels-1-0",
        versions=FOREST,
        functions=PR,
        when="a factor with the levels `1, 0`",
        r_gives="the rarer class is positive",
        we_give="1 is positive",
        notice="version gap",
        example=_pr(factor("1110", "10"), num([0.9, 0.8, 0.6, 0.1])),
        applies=lambda made: isinstance(made.args[0], Factor) and made.args[0].levels == ("1", "0"),
        expect=_as_plain_scores,
    ),
    Entry(
        name="pr-named-columns",
        versions=FOREST,
        functions=PR,
        when="two named columns in another order than the levels",
        r_gives="read by position",
        we_give="read by name",
        notice="version gap",
        example=_pr(factor("bbaaa"), matrix([*_PERFECT, [0.1, 0.9]], "ba")),
        applies=_columns_swapped,
        expect=_as_plain_scores,
    ),
    Entry(
        name="pr-wrong-column",
        versions=FOREST,
        functions=PR,
        when="two columns, when the rarer class is the first level, or with 0/1 labels and 1 the majority",
        r_gives="the other class's column is scored",
        we_give="the positive class's column is scored",
        notice="version gap",
        example=_pr(factor("aabbb"), matrix([*_PERFECT, [0.1, 0.9]], "ab")),
        applies=_wrong_column,
        expect=_as_plain_scores,
    ),
    Entry(
        name="pr-stray-warning",
        versions=FOREST,
        functions=PR,
        when="an odd number of levels",
        r_gives="the result for more than two classes, and a warning about the lengths of its own vectors",
        we_give="that result, with no warning",
        notice="convention",
        example=_pr(factor("abc", "abc"), num([0.1, 0.2, 0.3])),
        applies=lambda made: isinstance(made.args[0], Factor) and len(made.args[0].levels) % 2,
        expect=lambda made, ask: replace(ask(made), warned=False),
    ),
    Entry(
        name="pr-constant-score",
        versions=FOREST,
        functions=("get.pr.curve",),
        when="a constant score",
        r_gives="NULL",
        we_give="the flat curve",
        notice="version gap",
        example=case(RFSRC, "get.pr.curve", num([0, 0, 0, 1]), num([0.3] * 4)),
        applies=_constant_score,
        expect=_flat_curve,
    ),
]
