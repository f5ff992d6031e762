"""What a ledger entry is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from parity.case import REFUSAL, Case, Outcome

Notice = Literal[
    "warns",
    "refused",
    "R stops",
    "version gap",
    "rounding",
    "no number",
    "convention",
    "extreme input",
    "not mirrored",
]
#: Whether a call says that it differs from R and, if not, why.
NOTICES: Mapping[Notice, str] = {
    "warns": "the call issues `DiffersFromR`",
    "refused": "rfmetrics raises an error",
    "R stops": "R has no result to compare with",
    "version gap": "the current release, or its manual, agrees with rfmetrics",
    "rounding": "rounding errors cause the difference",
    "no number": "rfmetrics gives NA or NaN, or already issues a `MetricWarning`",
    "convention": "shapes, names, attributes or warnings differ, and no score does",
    "extreme input": "ordinary data do not hold such values",
    "not mirrored": "the R package only checks a function of our own",
}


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

    If `notice` is "warns", the reason is in `rfmetrics.rbase.differences.REASONS`, and the warning must come
    exactly where the entry changes a number. Where the library can test only a necessary condition, `may_warn`
    says for which calls the warning may also come with R's number.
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
    notice: Notice = "not mirrored"
    may_warn: Callable[[Case], object] | None = None


@dataclass(frozen=True, eq=False)
class Split:
    """A compound call as the simple calls that entries speak of, and how their answers make its own."""

    parts: Sequence[Case]
    join: Callable[[Sequence[Outcome], Ask], Outcome]


def refuse(case: Case, ask: Ask) -> Outcome:
    return REFUSAL
