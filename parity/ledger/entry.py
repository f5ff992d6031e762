"""What a ledger entry is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from parity.case import REFUSAL, Case, Outcome


class Ask(Protocol):
    def __call__(self, case: Case) -> Outcome:
        """The right answer to a case: R's, corrected by whichever other entries apply to it."""

    def r(self, case: Case) -> Outcome:
        """R's own answer."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A place where we differ from R on purpose.

    An entry excuses nothing. Where `applies` holds for a call to one of `functions` in one of `versions`,
    our result must equal `expect`, which asks R about a repaired input or works from the definition.
    The first entry that applies decides. A `last_resort` entry is tried only after a mismatch.
    `shown` narrows the documented example to some members of a long result.
    """

    name: str
    versions: Mapping[str, Collection[str]]
    functions: Collection[str]
    when: str
    r_gives: str
    we_give: str
    example: Case
    applies: Callable[[Case], object]
    expect: Callable[[Case, Ask], Outcome]
    last_resort: bool = False
    shown: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Split:
    """A compound call as the simple calls that entries speak of, and how their answers make its own."""

    parts: Sequence[Case]
    join: Callable[[Sequence[Outcome], Ask], Outcome]


def refuse(case: Case, ask: Ask) -> Outcome:
    return REFUSAL
