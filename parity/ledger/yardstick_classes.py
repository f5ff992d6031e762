"""yardstick: class and probability metrics, and curves."""

from dataclasses import replace

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.ledger.refusals import AABB, SCORES
from parity.ledger.requests import BOTH, ONLY_NEW, cross_table, scored, stack
from parity.values import NA, Column, Frame, Num, factor, labels_of, length, num, take

_ON_TRUE_NEGATIVES = (
    "spec", "specificity", "fall_out", "j_index", "bal_accuracy", "roc_dist", "sedi",
    "ppv", "npv", "markedness",
)  # fmt: skip


def _softmax_undone(made: Case, ask: Ask) -> Outcome:
    weights = made.option("case_weights").values
    with np.errstate(divide="ignore", invalid="ignore"):
        rows = scored(made)
        assert rows
        logs = np.log(weights / (rows.w.max(initial=0) or 1))
    return ask.r(made.with_options(case_weights=Num(logs)))


def _averaged(made: Case) -> bool:
    return bool(made.option("estimator", "binary" if len(made.args[0].levels) == 2 else "macro") != "binary")


def _no_true_negatives(made: Case) -> bool:
    rows = scored(made)
    if not rows or not _averaged(made) or (rows.w == np.round(rows.w)).all():
        return False
    if rows.truth.levels != rows.estimate.levels:
        return False
    cells = cross_table(rows.truth, rows.estimate, rows.w).values
    return any(not np.delete(np.delete(cells, j, 0), j, 1).any() for j in range(len(cells)))


def _with_exact_sums(made: Case, ask: Ask) -> Outcome:
    """Weights moved by a last bit or so, onto a grid where no sum of them is rounded."""
    weights = made.option("case_weights").values
    step = 2.0 ** (np.frexp(np.nansum(weights))[1] - 52)
    return ask.r(made.with_options(case_weights=Num(np.round(weights / step) * step)))


def _empty(made: Case) -> bool:
    rows = scored(made)
    return rows is not None and length(rows.truth) == 0


def _nan_for_zero(made: Case, ask: Ask) -> Outcome:
    answer = ask(made)
    return answer if answer.stopped else replace(answer, value=num(np.nan))


def _no_events(made: Case) -> bool:
    if not (rows := scored(made)):
        return False
    absent = np.bincount(rows.truth.codes, rows.w, len(rows.truth.levels)) == 0
    return bool(absent.any() if _averaged(made) else absent[int(made.option("event_level") == "second")])


def _undefined_gain(made: Case, ask: Ask) -> Outcome:
    answer = ask(made)
    if answer.stopped:
        return answer
    # Under macro_weighted, the absent class has no weight.
    skipped = made.option("estimator") == "macro_weighted"
    return Outcome(answer.value if skipped else num(NA), warned=True)


def _rates_from_the_full_curve(made: Case, ask: Ask) -> Outcome:
    full = ask(made.with_options(thresholds=None))
    if full.stopped:
        return full
    grid = np.concatenate([[-np.inf], np.unique(made.option("thresholds").values), [np.inf]])
    level = full.value.columns.get(".level")
    of_row = np.array(labels_of(level) if level else [""] * length(full.value), dtype=object)
    pieces = []
    for name in dict.fromkeys(of_row):
        curve = take(full.value, of_row == name)
        at = np.searchsorted(curve.columns[".threshold"].values, grid)
        at[-1] = length(curve) - 1
        pieces.append(Frame({**take(curve, at).columns, ".threshold": Num(grid)}))
    return replace(full, value=stack(pieces))


def _valid_thresholds(made: Case) -> bool:
    grid = made.option("thresholds")
    return (
        grid is not None and not made.option("by") and bool(((grid.values >= 0) & (grid.values <= 1)).all())
    )


ENTRIES = [
    Entry(
        name="empty-input",
        versions=BOTH,
        functions=("pr_auc_vec", "average_precision_vec", "ranked_prob_score_vec"),
        when="no rows to score",
        r_gives="0",
        we_give="NaN",
        example=case(YARDSTICK, "pr_auc_vec", factor(""), num([])),
        applies=_empty,
        expect=_nan_for_zero,
    ),
    Entry(
        name="softmax-weights",
        versions=BOTH,
        functions=("brier_class_vec", "ranked_prob_score_vec"),
        when="case weights",
        r_gives="the weights pass through a softmax",
        we_give="the weighted mean",
        example=case(YARDSTICK, "brier_class_vec", AABB, SCORES, case_weights=num([1, 2, 3, 4])),
        applies=lambda made: made.option("case_weights") and scored(made),
        expect=_softmax_undone,
    ),
    Entry(
        name="rounded-true-negatives",
        versions=BOTH,
        functions=[f"{name}_vec" for name in _ON_TRUE_NEGATIVES],
        when="an average over classes, fractional weights, and a class with no true negatives",
        r_gives="rounding leaves a trace of a count, so an undefined rate looks defined",
        we_give="the rate is undefined",
        example=case(
            YARDSTICK,
            "spec_vec",
            factor("aaa", "abc"),
            factor("abc", "abc"),
            case_weights=num([0.7, 0.9, 0.5]),
        ),
        applies=_no_true_negatives,
        expect=_with_exact_sums,
    ),
    Entry(
        name="gain-capture-no-events",
        versions=BOTH,
        functions=("gain_capture_vec",),
        when="no events",
        r_gives="-1, the worst score",
        we_give="NA, with a warning",
        example=case(YARDSTICK, "gain_capture_vec", factor("bbbb"), SCORES),
        applies=_no_events,
        expect=_undefined_gain,
    ),
    Entry(
        name="roc-thresholds",
        versions=ONLY_NEW,
        functions=("roc_curve",),
        when="a grid of `thresholds`",
        r_gives="rates among the rows that reach the lowest threshold; an error if a step holds no score",
        we_give="rates among all rows",
        example=case(
            YARDSTICK,
            "roc_curve",
            Frame({"obs": AABB, "a": SCORES}),
            Column("obs"),
            Column("a"),
            thresholds=num([0.3, 0.5]),
        ),
        applies=_valid_thresholds,
        expect=_rates_from_the_full_curve,
    ),
]
