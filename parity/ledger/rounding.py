"""Where R's own rounding error passes the tolerance, exact arithmetic decides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from parity.case import YARDSTICK, Case, Outcome, case
from parity.compare import Comparison
from parity.ledger.entry import Ask, Entry
from parity.ledger.exact import DEFINITIONS, exact
from parity.ledger.exact_quantiles import exact_interval_score
from parity.ledger.requests import BOTH, ONLY_NEW
from parity.values import Quantiles, num

# A larger gap between R and the definition is a disagreement, not noise, and stays a failure.
_NOISE = 1e-7


def _exact_if_near(definition: Callable[[Case], float | None], made: Case, ask: Ask) -> Outcome:
    answer, value = ask(made), definition(made)
    if (
        answer.stopped
        or value is None
        or Comparison(_NOISE, 1e-9).values(answer.value, num(value)).differences
    ):
        return answer
    return replace(answer, value=num(value))


ENTRIES = [
    Entry(
        name="rounding-noise",
        versions=BOTH,
        functions=DEFINITIONS,
        when="terms that nearly cancel",
        r_gives="a rounding error above the tolerance",
        we_give="within the tolerance of the exact value",
        notice="rounding",
        example=case(
            YARDSTICK,
            "ccc_vec",
            num([1e9 + x for x in (0.1, 0.2, 0.4)]),
            num([1e9 + x for x in (0.2, 0.1, 0.7)]),
            case_weights=num([1, 2, 4]),
        ),
        applies=lambda made: exact(made) is not None,
        expect=partial(_exact_if_near, exact),
        last_resort=True,
    ),
    Entry(
        name="rounded-quantiles",
        versions=ONLY_NEW,
        functions=("weighted_interval_score_vec",),
        when="imputed quantiles that are far larger than their errors",
        r_gives="each is rounded before the truth is subtracted, which costs more than the tolerance",
        we_give="within the tolerance of the exact value",
        notice="rounding",
        example=case(
            YARDSTICK,
            "weighted_interval_score_vec",
            num(1e7),
            Quantiles(1e7 + np.array([[-1.0, 0.0, 2.0]]), np.array([0.25, 0.5, 0.75])),
            quantile_levels=num([0.1, 0.6]),
        ),
        applies=lambda made: exact_interval_score(made) is not None,
        expect=partial(_exact_if_near, exact_interval_score),
        last_resort=True,
    ),
]
