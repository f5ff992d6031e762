"""yardstick: royston_survival."""

from dataclasses import replace

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.requests import ONLY_NEW
from parity.ledger.survival import OUTCOMES, RISK, complete_rows
from parity.ledger.survival_calls import data_of
from parity.values import NA, Surv, num

# How far short of 1 a diverging Cox fit has stopped by the time that R's can turn NA.
NEAR_THE_LIMIT = 1e-4


def _directions(made: Case) -> int | None:
    """How many of these hold: some event's estimate is above one at risk; some event's is below one."""
    truth, estimate, weights = data_of(made)
    kept = complete_rows(made) & ~np.isnan(estimate.values) & (weights > 0)
    if not (made.option("na_rm", True) or (kept | (weights == 0)).all()):
        return None
    time, values = truth.time[kept], estimate.values[kept]
    at_risk = (time[:, None] <= time) & (truth.event[kept] == 1)[:, None]
    return sum(bool((at_risk & order(values[:, None], values)).any()) for order in (np.greater, np.less))


def _not_identified(made: Case, ask: Ask) -> Outcome:
    answer = ask.r(made)
    return answer if answer.stopped else Outcome(num(NA))


def _at_the_limit(made: Case, ask: Ask) -> Outcome:
    answer = ask.r(made)
    return Outcome(num(1), warned=True) if not answer.stopped and np.isnan(answer.value.values[0]) else answer


ENTRIES = [
    Entry(
        name="royston-fractional-weights",
        versions=ONLY_NEW,
        functions=("royston_survival_vec",),
        when="fractional case weights",
        r_gives="floored, so rows vanish",
        we_give="refused",
        notice="refused",
        example=case(YARDSTICK, "royston_survival_vec", OUTCOMES, RISK, case_weights=num([1.5, 1, 2.5, 1])),
        applies=lambda made: (data_of(made)[2] % 1 > 0).any(),
        expect=refuse,
    ),
    Entry(
        name="royston-overflow",
        versions=ONLY_NEW,
        functions=("royston_survival_vec",),
        when="a perfect ordering of so many subjects that the Cox fit loses its precision",
        r_gives="at times NA, with no warning",
        we_give="within 1e-4 of the limit, 1, with a warning",
        notice="no number",
        example=replace(
            case(
                YARDSTICK,
                "royston_survival_vec",
                replace(OUTCOMES, event=np.ones(4)),
                num([1, 2, 3, 4]),
                case_weights=num([20, 1, 1, 300]),
            ),
            tolerance=NEAR_THE_LIMIT,
        ),
        applies=lambda made: _directions(made) == 1,
        expect=_at_the_limit,
        last_resort=True,
    ),
    Entry(
        name="royston-flat-likelihood",
        versions=ONLY_NEW,
        functions=("royston_survival_vec",),
        when="everyone at risk at an event has the same estimate, so that every Cox coefficient fits equally",
        r_gives="NA, 0 or another number, as rounding errors fall",
        we_give="NA",
        notice="no number",
        example=case(
            YARDSTICK,
            "royston_survival_vec",
            Surv(np.array([0.0, 1, 5, 5, 5, 5, 5]), np.array([0.0, 1, 0, 0, 0, 0, 0])),
            num([-2, 0, 0, 0, 0, 0, 0]),
        ),
        applies=lambda made: _directions(made) == 0,
        expect=_not_identified,
        last_resort=True,
    ),
]
