"""yardstick: regression metrics."""

import math
from dataclasses import replace

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.ledger.exact import exact
from parity.ledger.requests import BOTH, ONLY_NEW, ONLY_OLD, Rows, complete, scored
from parity.values import NA, Floats, Num, is_na_real, length, num


def _has_ties(values: Num) -> bool:
    return len(np.unique(values.values)) < length(values)


def _from_the_definition(made: Case, ask: Ask) -> Outcome:
    answer, value = ask(made), exact(made)
    if answer.stopped or value is None or is_na_real(answer.value.values[0]):
        return answer
    return Outcome(num(value))


def _constant(values: Floats) -> bool:
    return len(set(values.tolist())) == 1 and bool(np.isfinite(values[0]))


def _constant_truth(made: Case) -> bool:
    rows = scored(made)
    return (
        rows is not None
        and _constant(rows.truth.values[rows.w > 0])
        and rows.truth.values[rows.w > 0][0] != 0
    )


def _centred_on_the_truth(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    centre = rows.truth.values[rows.w > 0][0]
    truth, estimate = Num(rows.truth.values - centre), Num(rows.estimate.values - centre)
    return ask(replace(rows, truth=truth, estimate=estimate).given_to(made))


def _varies_only_at_zero_weight(made: Case) -> bool:
    rows = scored(made)
    if not rows:
        return False
    return any(
        _constant(x.values[rows.w > 0]) and not _constant(x.values) for x in (rows.truth, rows.estimate)
    )


def _has_no_lorenz_curve(truth: Floats, weights: Floats) -> bool:
    return _constant(truth[weights > 0]) or math.fsum(truth * weights) == 0


def _weights_change_the_checks(made: Case) -> bool:
    rows = scored(made)
    if not (rows and length(rows.truth) > 1 and np.isfinite(rows.truth.values).all()):
        return False
    truth = rows.truth.values
    return _has_no_lorenz_curve(truth, rows.w) != _has_no_lorenz_curve(truth, np.ones_like(truth))


def _checked_with_weights(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    if _has_no_lorenz_curve(rows.truth.values, rows.w):
        return Outcome(num(NA), warned=True)
    # A row of no weight moves the plain sum off zero, and nothing else.
    truth, estimate = num([*rows.truth.values, 1]), num([*rows.estimate.values, 0])
    return ask(Rows(truth, estimate, num([*rows.w, 0])).given_to(made))


def _ties_both_ways(made: Case, ask: Ask) -> Outcome:
    """The coefficient is a sum over pairs, so its mean over all orders is that of the best and the worst."""
    rows, answers = complete(made), []
    for sign in (1, -1):
        ranks = np.argsort(np.lexsort((sign * rows.truth.values, rows.estimate.values)))
        answers.append(ask(replace(rows, estimate=num(ranks)).given_to(made)))
    if answers[0].stopped:
        return answers[0]
    return replace(answers[0], value=num((answers[0].value.values + answers[1].value.values) / 2))


def _without_zero_weights(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    return ask(rows.take(rows.w > 0).given_to(made))


def _weightless_beside_a_quartile(made: Case) -> bool:
    """Whether the weight below such a row is within one row's of a quarter, or of three."""
    rows = complete(made)
    truth, weights = rows.truth.values, rows.w
    below = (truth[weights == 0][:, None] > truth) @ weights
    gaps = np.abs(below[:, None] - weights.sum() * np.array([0.25, 0.75]))
    return made.function == "rpiq_vec" and bool((gaps <= weights.max() * (1 + 1e-9)).any())


def _ties_by_weight(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    return ask.r(rows.take(np.lexsort((rows.w, rows.truth.values))).given_to(made))


def _floored_means(made: Case, ask: Ask) -> Outcome:
    rows = complete(made)
    return ask(replace(rows, estimate=Num(np.maximum(rows.estimate.values, 1e-15))).given_to(made))


def _infinite_at_zero_weight(made: Case) -> bool:
    rows = scored(made)
    return rows is not None and bool(
        np.isinf([rows.truth.values, rows.estimate.values])[:, rows.w == 0].any()
    )


def _as_if_finite(made: Case, ask: Ask) -> Outcome:
    """The row stays, as R counts a row of weight 0 when it asks whether there are two."""
    rows = complete(made)
    truth, estimate = (
        Num(np.where(np.isinf(x.values) & (rows.w == 0), 0, x.values)) for x in (rows.truth, rows.estimate)
    )
    return ask(replace(rows, truth=truth, estimate=estimate).given_to(made))


ENTRIES = [
    Entry(
        name="infinite-at-zero-weight",
        versions=BOTH,
        functions=("rsq_vec", "rsq_trad_vec", "iic_vec", "ccc_vec", "rpd_vec", "gini_coef_vec"),
        when="an infinite value in a row of weight 0",
        r_gives="an error or NaN, though its weighted means skip such a row",
        we_give="the same as for a finite value there",
        notice="extreme input",
        example=case(
            YARDSTICK, "rsq_vec", num([1, 2, 4, np.inf]), num([2, 1, 5, 3]), case_weights=num([1, 1, 1, 0])
        ),
        applies=lambda made: _infinite_at_zero_weight(made) and complete(made).w.any(),
        expect=_as_if_finite,
    ),
    Entry(
        name="constant-truth",
        versions=BOTH,
        functions=("rsq_trad_vec", "rpd_vec", "ccc_vec"),
        when="a constant truth",
        r_gives="its mean may be off by a last bit, so that it seems to vary",
        we_give="its variance is exactly 0",
        notice="rounding",
        example=case(YARDSTICK, "rsq_trad_vec", num([0.1] * 3), num([1, 2, 3]), case_weights=num([1, 1, 1])),
        applies=_constant_truth,
        expect=_centred_on_the_truth,
    ),
    Entry(
        name="constant-but-for-zero-weights",
        versions=BOTH,
        functions=("rsq_vec", "iic_vec"),
        when="a truth or an estimate that varies only in rows of weight 0",
        r_gives="NaN, with no warning",
        we_give="NA with a warning, as for any constant",
        notice="no number",
        example=case(YARDSTICK, "rsq_vec", num([1, 1, 5]), num([1, 2, 3]), case_weights=num([1, 1, 0])),
        applies=_varies_only_at_zero_weight,
        expect=_without_zero_weights,
    ),
    Entry(
        name="gini-weighted-checks",
        versions=ONLY_NEW,
        functions=("gini_coef_vec",),
        when="a truth that is constant or sums to 0 with its weights but not without, or the reverse",
        r_gives="only the unweighted truth is checked: NaN, or NA for a defined value",
        we_give="NA with a warning exactly when the weighted curve is undefined",
        notice="warns",
        example=case(YARDSTICK, "gini_coef_vec", num([-1, 1]), num([1, 2]), case_weights=num([1, 2])),
        applies=_weights_change_the_checks,
        expect=_checked_with_weights,
    ),
    Entry(
        name="gini-ties",
        versions=ONLY_NEW,
        functions=("gini_coef_vec",),
        when="tied estimates",
        r_gives="ties are ordered by the truth, so a constant scores 1",
        we_give="the average over their orders",
        notice="warns",
        example=case(YARDSTICK, "gini_coef_vec", num([1, 2, 3, 4]), num([5, 5, 5, 5])),
        applies=lambda made: (rows := scored(made)) and _has_ties(rows.estimate),
        expect=_ties_both_ways,
    ),
    Entry(
        name="poisson-large-counts",
        versions=ONLY_NEW,
        functions=("poisson_log_loss_vec",),
        when="a count of 171 or more",
        r_gives="Inf, as its factorial overflows",
        we_give="the loss",
        notice="warns",
        example=case(YARDSTICK, "poisson_log_loss_vec", num([200]), num([200])),
        applies=lambda made: (rows := scored(made)) and (rows.truth.values >= 171).any(),
        expect=_from_the_definition,
    ),
    Entry(
        name="poisson-floor",
        versions=ONLY_OLD,
        functions=("poisson_log_loss_vec",),
        when="an estimate of 0 or less",
        r_gives="Inf or NaN",
        we_give="the loss at 1e-15, as in 1.4.0",
        notice="version gap",
        example=case(YARDSTICK, "poisson_log_loss_vec", num([1]), num([0])),
        applies=lambda made: (rows := scored(made)) and (rows.estimate.values < 1e-15).any(),
        expect=_floored_means,
    ),
    Entry(
        name="poisson-infinite-estimate",
        versions=ONLY_OLD,
        functions=("poisson_log_loss_vec",),
        when="an infinite estimate",
        r_gives="Inf",
        we_give="NaN, as in 1.4.0",
        notice="version gap",
        example=case(YARDSTICK, "poisson_log_loss_vec", num([1]), num([np.inf])),
        applies=lambda made: (rows := scored(made)) and (rows.estimate.values[rows.w > 0] == np.inf).any(),
        expect=lambda made, ask: Outcome(num(np.nan)),
    ),
    Entry(
        name="ccc-weighted-bias",
        versions=BOTH,
        functions=("ccc_vec",),
        when="`bias = TRUE` with weights",
        r_gives="a value that depends on the weights' scale",
        we_give="weighted population moments",
        notice="warns",
        example=case(
            YARDSTICK,
            "ccc_vec",
            num([1, 2, 3, 6]),
            num([2, 2, 5, 4]),
            bias=True,
            case_weights=num([1, 2, 3, 1]),
        ),
        applies=lambda made: made.option("bias") and made.option("case_weights") and scored(made),
        expect=_from_the_definition,
    ),
    Entry(
        name="zero-weight-rows",
        versions=BOTH,
        functions=("rpiq_vec", "rmse_relative_vec"),
        when="rows of weight 0",
        r_gives="they still count in the quartiles or the range",
        we_give="they are left out",
        notice="warns",
        example=case(
            YARDSTICK, "rpiq_vec", num([1, 2, 4, 9]), num([2, 2, 5, 4]), case_weights=num([1, 0, 1, 1])
        ),
        applies=lambda made: (rows := scored(made)) and (rows.w == 0).any(),
        expect=_without_zero_weights,
        may_warn=_weightless_beside_a_quartile,
    ),
    Entry(
        name="rpiq-tied-truths",
        versions=BOTH,
        functions=("rpiq_vec",),
        when="weights with tied truths",
        r_gives="a value that depends on the order of the rows",
        we_give="ties are ordered by weight",
        notice="warns",
        example=case(
            YARDSTICK, "rpiq_vec", num([1, 2, 2, 4]), num([2, 2, 5, 4]), case_weights=num([1, 4, 1, 3])
        ),
        applies=lambda made: (rows := scored(made)) and rows.weights and _has_ties(rows.truth),
        expect=_ties_by_weight,
    ),
]
