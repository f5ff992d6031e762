"""Where R's own rounding error passes the tolerance, exact arithmetic decides."""

from dataclasses import replace

from parity.case import YARDSTICK, Case, Outcome, case
from parity.compare import Comparison
from parity.ledger.entry import Ask, Entry
from parity.ledger.exact import DEFINITIONS, exact
from parity.ledger.requests import BOTH
from parity.values import num

# A larger gap between R and the definition is a disagreement, not noise, and stays a failure.
_NOISE = 1e-7


def _exact_if_near(made: Case, ask: Ask) -> Outcome:
    answer, value = ask(made), exact(made)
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
        example=case(
            YARDSTICK,
            "ccc_vec",
            num([1e9 + x for x in (0.1, 0.2, 0.4)]),
            num([1e9 + x for x in (0.2, 0.1, 0.7)]),
            case_weights=num([1, 2, 4]),
        ),
        applies=lambda made: exact(made) is not None,
        expect=_exact_if_near,
        last_resort=True,
    ),
]
