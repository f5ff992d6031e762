"""yardstick: royston_survival."""

from dataclasses import replace

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.ledger.entry import Ask, Entry, refuse
from parity.ledger.requests import ONLY_NEW
from parity.ledger.survival import OUTCOMES, RISK, complete_rows
from parity.ledger.survival_calls import data_of
from parity.values import num

# How far short of 1 a diverging Cox fit has stopped by the time that R's can turn NA.
NEAR_THE_LIMIT = 1e-4


def _orders_perfectly(made: Case) -> bool:
    """Whether each event has the highest estimate among those at risk, or each the lowest."""
    truth, estimate, weights = data_of(made)
    kept = complete_rows(made) & ~np.isnan(estimate.values) & (weights > 0)
    if not (made.option("na_rm", True) or (kept | (weights == 0)).all()):
        return False
    time, values = truth.time[kept], estimate.values[kept]
    at_risk = (time[:, None] <= time) & (truth.event[kept] == 1)[:, None]
    above, below = ((at_risk & order(values[:, None], values)).any() for order in (np.greater, np.less))
    return bool(above != below)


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
        applies=_orders_perfectly,
        expect=_at_the_limit,
        last_resort=True,
    ),
]
