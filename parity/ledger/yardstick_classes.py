"""yardstick: class and probability metrics, and curves."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.ledger.refusals import AABB, SCORES
from parity.ledger.requests import BOTH, ONLY_NEW, complete, cross_table, scored, stack
from parity.values import NA, Column, Factor, Frame, Num, factor, labels_of, length, num, take

_ON_TRUE_NEGATIVES = (
    "spec", "specificity", "fall_out", "j_index", "bal_accuracy", "roc_dist", "sedi",
    "ppv", "npv", "markedness",
)  # fmt: skip


def _softmax_undone(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    rows = rows.take(rows.w > 0)
    return ask.r(replace(rows, weights=Num(np.log(rows.w / rows.w.max(initial=0)))).given_to(made))


def _averaged(made: Case) -> bool:
    return bool(made.option("estimator", "binary" if len(made.args[0].levels) == 2 else "macro") != "binary")


def _no_true_negatives(made: Case) -> bool:
    rows = scored(made)
    if not rows or not isinstance(rows.truth, Factor) or not _averaged(made):
        return False
    if (rows.w == np.round(rows.w)).all() or rows.truth.levels != rows.estimate.levels:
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
    return rows is not None and not rows.w.any()


def _nan(made: Case, ask: Ask) -> Outcome:
    answer = ask(made)
    return answer if answer.stopped else replace(answer, value=num(np.nan))


def _nan_for_a_number(made: Case, ask: Ask) -> Outcome:
    answer = ask(made)
    return answer if answer.stopped or np.isnan(answer.value.values[0]) else _nan(made, ask)


def _absent(made: Case) -> Any:
    """Which classes have no weight, the event first; None if all have none."""
    rows = scored(made)
    if not rows or not rows.w.any():
        return None
    absent = np.bincount(rows.truth.codes, rows.w, len(rows.truth.levels)) == 0
    return absent[::-1] if made.option("event_level") == "second" else absent


def _no_events(made: Case) -> bool:
    absent = _absent(made)
    return absent is not None and bool(absent.any() if _averaged(made) else absent[0])


def _undefined_gain(made: Case, ask: Ask) -> Outcome:
    answer = ask(made)
    if answer.stopped:
        return answer
    # Under macro_weighted, the absent class has no weight.
    skipped = made.option("estimator") == "macro_weighted"
    return Outcome(answer.value if skipped else num(NA), warned=True)


def _only_events(made: Case) -> bool:
    absent = _absent(made)
    return absent is not None and (~absent).sum() == 1


def _one_margin(made: Case) -> bool:
    rows = scored(made)
    if not rows or (rows.w == np.round(rows.w)).all():
        return False
    return any(len(set(x.codes[rows.w > 0])) == 1 for x in (rows.truth, rows.estimate))


def _unweighted(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    return ask(replace(rows.take(rows.w > 0), weights=None).given_to(made))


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
        columns = {**take(curve, at).columns, ".threshold": Num(grid)}
        for rate in ("specificity", "sensitivity"):
            # R fixes the two end rows even where a rate is undefined.
            if np.isnan(curve.columns[rate].values).any():
                columns[rate].values[1:-1] = np.nan
        pieces.append(Frame(columns))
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
        when="no rows to score, or none with any weight",
        r_gives="0",
        we_give="NaN",
        notice="no number",
        example=case(YARDSTICK, "pr_auc_vec", factor(""), num([])),
        applies=_empty,
        expect=_nan,
    ),
    Entry(
        name="roc-auc-no-weight",
        versions=BOTH,
        functions=("roc_auc_vec", "roc_aunu_vec"),
        when="every weight is 0",
        r_gives="0.5, the area under the curve's two fixed ends",
        we_give="NaN",
        notice="no number",
        example=case(YARDSTICK, "roc_auc_vec", AABB, SCORES, case_weights=num([0, 0, 0, 0])),
        applies=lambda made: _empty(made) and made.option("case_weights"),
        expect=_nan_for_a_number,
    ),
    Entry(
        name="brier-stray-warning",
        versions=ONLY_NEW,
        functions=("brier_class_vec", "ranked_prob_score_vec"),
        when="no rows to score",
        r_gives="a warning about the maximum of its own empty vector",
        we_give="no warning, as from the other means",
        notice="convention",
        example=case(YARDSTICK, "brier_class_vec", factor(""), num([])),
        applies=_empty,
        expect=lambda made, ask: replace(ask(made), warned=False),
    ),
    Entry(
        name="softmax-weights",
        versions=BOTH,
        functions=("brier_class_vec", "ranked_prob_score_vec"),
        when="case weights",
        r_gives="the weights pass through a softmax",
        we_give="the weighted mean",
        notice="warns",
        example=case(YARDSTICK, "brier_class_vec", AABB, SCORES, case_weights=num([1, 2, 3, 4])),
        applies=lambda made: made.option("case_weights") and scored(made),
        expect=_softmax_undone,
        may_warn=lambda made: len(set(complete(made).w)) > 1,
    ),
    Entry(
        name="rounded-true-negatives",
        versions=BOTH,
        functions=[f"{name}_vec" for name in _ON_TRUE_NEGATIVES],
        when="an average over classes, fractional weights, and a class with no true negatives",
        r_gives="rounding leaves a trace of a count, so an undefined rate looks defined",
        we_give="the rate is undefined",
        notice="rounding",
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
        name="rounded-mcc",
        versions=BOTH,
        functions=("mcc_vec",),
        when="fractional weights, and only one class observed or predicted",
        r_gives="rounding turns 0/0 into a number or Inf",
        we_give="undefined, as without weights",
        notice="rounding",
        example=case(
            YARDSTICK,
            "mcc_vec",
            factor("dcdccda", "abcd"),
            factor("aaaaaaa", "abcd"),
            case_weights=num([2.2, 1.5, 0.7, 2.2, 2.5, 1.5, 0.6]),
        ),
        applies=_one_margin,
        expect=_unweighted,
    ),
    Entry(
        name="gain-capture-no-events",
        versions=BOTH,
        functions=("gain_capture_vec",),
        when="no events",
        r_gives="-1, the worst score",
        we_give="NA, with a warning",
        notice="no number",
        example=case(YARDSTICK, "gain_capture_vec", factor("bbbb"), SCORES),
        applies=_no_events,
        expect=_undefined_gain,
    ),
    Entry(
        name="gain-capture-only-events",
        versions=BOTH,
        functions=("gain_capture_vec",),
        when="nothing but events",
        r_gives="NaN, unless rounding turns 0/0 into a number or Inf",
        we_give="NaN",
        notice="no number",
        example=case(
            YARDSTICK,
            "gain_capture_vec",
            factor("a" * 15),
            num([0.7, 1, 0.8, 0.9, 0.4, 1, 0.9, 0.5, 0.7, 0.6, 0.8, 1, 0.8, 0.5, 0.7]),
        ),
        applies=_only_events,
        expect=_nan,
    ),
    Entry(
        name="roc-thresholds",
        versions=ONLY_NEW,
        functions=("roc_curve",),
        when="a grid of `thresholds`",
        r_gives="rates among the rows that reach the lowest threshold; mostly an error if none reaches the highest",
        we_give="rates among all rows",
        notice="warns",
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
