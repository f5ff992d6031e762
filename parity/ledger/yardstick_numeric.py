"""yardstick: regression metrics."""

from dataclasses import replace

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry
from parity.ledger.exact import exact
from parity.ledger.requests import BOTH, ONLY_NEW, ONLY_OLD, Rows, scored
from parity.values import Num, length, num


def _complete(made: Case) -> Rows:
    rows = scored(made)
    assert rows, "an entry that applies has found rows"
    return rows


def _has_ties(values: Num) -> bool:
    return len(np.unique(values.values)) < length(values)


def _from_the_definition(made: Case, ask: Ask) -> Outcome:
    answer, value = ask(made), exact(made)
    return answer if answer.stopped or value is None else Outcome(num(value))


def _ties_both_ways(made: Case, ask: Ask) -> Outcome:
    """The coefficient is a sum over pairs, so its mean over all orders is that of the best and the worst."""
    rows, answers = _complete(made), []
    for sign in (1, -1):
        ranks = np.argsort(np.lexsort((sign * rows.truth.values, rows.estimate.values)))
        answers.append(ask(replace(rows, estimate=num(ranks)).given_to(made)))
    if answers[0].stopped:
        return answers[0]
    return replace(answers[0], value=num((answers[0].value.values + answers[1].value.values) / 2))


def _without_zero_weights(made: Case, ask: Ask) -> Outcome:
    rows = _complete(made)
    return ask(rows.take(rows.w > 0).given_to(made))


def _ties_by_weight(made: Case, ask: Ask) -> Outcome:
    rows = _complete(made)
    return ask.r(rows.take(np.lexsort((rows.w, rows.truth.values))).given_to(made))


def _floored_means(made: Case, ask: Ask) -> Outcome:
    rows = _complete(made)
    return ask(replace(rows, estimate=Num(np.maximum(rows.estimate.values, 1e-15))).given_to(made))


ENTRIES = [
    Entry(
        name="gini-ties",
        versions=ONLY_NEW,
        functions=("gini_coef_vec",),
        when="tied estimates",
        r_gives="ties are ordered by the truth, so a constant scores 1",
        we_give="the average over their orders",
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
        example=case(
            YARDSTICK, "rpiq_vec", num([1, 2, 4, 9]), num([2, 2, 5, 4]), case_weights=num([1, 0, 1, 1])
        ),
        applies=lambda made: (rows := scored(made)) and (rows.w == 0).any(),
        expect=_without_zero_weights,
    ),
    Entry(
        name="rpiq-tied-truths",
        versions=BOTH,
        functions=("rpiq_vec",),
        when="weights with tied truths",
        r_gives="a value that depends on the order of the rows",
        we_give="ties are ordered by weight",
        example=case(
            YARDSTICK, "rpiq_vec", num([1, 2, 2, 4]), num([2, 2, 5, 4]), case_weights=num([1, 4, 1, 3])
        ),
        applies=lambda made: (rows := scored(made)) and rows.weights and _has_ties(rows.truth),
        expect=_ties_by_weight,
    ),
]
