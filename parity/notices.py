"""Whether `DiffersFromR` came where an entry changed a number, and nowhere else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parity.case import Case, Outcome
from parity.compare import ABSOLUTE
from parity.ledger import LEDGER
from parity.ledger.entry import Entry
from parity.values import Floats, Frame, Matrix, Num, Record

# A change between the tolerance and this may be R's rounding, so a warning is neither owed nor wrong.
_PLAIN_CHANGE = 1e-6
_WARNING = {entry.name: entry for entry in LEDGER if entry.notice == "warns"}


class Effect(NamedTuple):
    """The answer to a case, which may be a part of the call, `corrected` by an entry and `without` it."""

    entry: Entry
    case: Case
    corrected: Outcome
    without: Outcome


def wrong_notices(
    case: Case, version: str | None, ours: Outcome, r: Outcome, effects: Sequence[Effect]
) -> list[str]:
    """The warnings that are missing or needless. `ours` is the right answer."""

    def changing(tolerance: float) -> set[str]:
        return {x.entry.name for x in effects if _changed(x.corrected, x.without, tolerance)}

    owed = changing(_PLAIN_CHANGE) if effects and _changed(ours, r, _PLAIN_CHANGE) else set()
    problems = [
        f"{name}: the number is not R's, but no DiffersFromR says so"
        for name in sorted(owed - {*ours.differs})
    ]
    for name in dict.fromkeys(ours.differs):
        if (entry := _WARNING.get(name)) is None:
            problems.append(f"{name}: got a DiffersFromR, but no entry of that name warns")
        elif case.package in entry.versions and version not in entry.versions[case.package]:
            continue  # the warning speaks of the current release, and this one has no such fault
        elif not (
            (name in changing(case.tolerance) and (r.stopped or _changed(ours, r, case.tolerance)))
            or (entry.may_warn and any(x.entry is entry and entry.may_warn(x.case) for x in effects))
        ):
            problems.append(f"{name}: got a DiffersFromR, but the entry changes no number of R's")
    return problems


def _changed(ours: Outcome, theirs: Outcome, tolerance: float) -> bool:
    """Whether both have a result, and ours has a number where theirs has another, or none."""
    if ours.stopped or ours.raised or theirs.stopped or theirs.raised:
        return False
    got, other = (np.concatenate([np.empty(0), *_numbers(x.value)]) for x in (ours, theirs))
    if got.shape != other.shape:
        return bool((~np.isnan(got)).any())
    return bool((~np.isnan(got) & ~np.isclose(got, other, tolerance, max(tolerance / 10, ABSOLUTE))).any())


def _numbers(value: object) -> Iterator[Floats]:
    """Named numbers are sorted, as their order and their names are a matter of convention."""
    match value:
        case Num():
            yield np.sort(value.values) if value.names else value.values
        case Matrix():
            yield np.sort(value.values, axis=None) if value.rows else value.values.ravel()
        case Frame() | Record():
            for member in (value.columns if isinstance(value, Frame) else value.items).values():
                yield from _numbers(member)
