"""Run one case through R and through us, and explain any difference from the ledger."""

from dataclasses import dataclass, field, replace
from textwrap import indent

from parity.case import Case, Oracle, Outcome
from parity.compare import Comparison
from parity.ledger import entries_for, split
from parity.ledger.entry import Entry
from parity.notices import Effect, wrong_notices
from parity.ours import ask_python
from parity.source import PYTHON_IMPORTS, describe, python_source, r_source


@dataclass
class Reference:
    """The right answer to a case: R's, corrected by the ledger. `used` lists the entries that took part.

    `effects` has what each use of an entry that warns did to the answer.
    """

    oracle: Oracle
    last_resort: bool = False
    used: list[Entry] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    _without: Entry | None = None
    _answers: dict[Case, Outcome] = field(default_factory=dict)
    _at_work: set[tuple[Case, Entry]] = field(default_factory=set)

    def r(self, case: Case) -> Outcome:
        if case not in self._answers:
            self._answers[case] = self.oracle.ask(case)
        return self._answers[case]

    def __call__(self, case: Case) -> Outcome:
        if entry := self._entry(case):
            if entry not in self.used:
                self.used.append(entry)
            self._at_work.add((case, entry))
            expected = entry.expect(case, self)
            if entry.notice == "warns" and self._without is None:
                others = replace(self, used=[], _without=entry)
                self.effects.append(Effect(entry, case, expected, others(case)))
            self._at_work.remove((case, entry))
            return expected
        pieces = split(case)
        if pieces and any(map(self._entry, pieces.parts)):
            return pieces.join([self(part) for part in pieces.parts], self)
        return self.r(case)

    def _entry(self, case: Case) -> Entry | None:
        for entry in entries_for(case.package, self.oracle.version(case.package), case.function):
            allowed = (self.last_resort or not entry.last_resort) and (case, entry) not in self._at_work
            if allowed and entry is not self._without and entry.applies(case):
                return entry
        return None


@dataclass(frozen=True, eq=False)
class Verdict:
    """`differences` is empty if our outcome is right; `entries` then say why it is not R's, if it is not."""

    case: Case
    ours: Outcome
    r: Outcome
    expected: Outcome
    entries: tuple[Entry, ...]
    differences: tuple[str, ...]
    worst: float

    def explain(self) -> str:
        lines = [f"R:         {describe(self.r, 15)}", f"rfmetrics: {describe(self.ours, 15)}"]
        lines += [
            f"Known difference {e.name}: {e.when}. R: {e.r_gives}. rfmetrics: {e.we_give}."
            for e in self.entries
        ]
        if self.differences:
            lines += ["Not explained by the ledger:", *(f"  {line}" for line in self.differences[:10])]
        return "\n".join(lines)

    def reproduction(self) -> str:
        python = f"{PYTHON_IMPORTS}\n{python_source(self.case)}"
        return f"In R:\n{indent(r_source(self.case), '  ')}\nIn Python:\n{indent(python, '  ')}"


def judge(case: Case, oracle: Oracle) -> Verdict:
    ours, reference = ask_python(case), Reference(oracle)
    verdict = _verdict(case, ours, reference)
    if verdict.differences:
        reference.last_resort = True
        second = _verdict(case, ours, reference)
        if not second.differences:
            return second
    return verdict


def _verdict(case: Case, ours: Outcome, reference: Reference) -> Verdict:
    r, expected = reference.r(case), reference(case)
    found = Comparison(case.tolerance).outcomes(ours, expected)
    agrees_with_r = not reference.used or not Comparison(case.tolerance).outcomes(ours, r).differences
    entries = () if agrees_with_r and not found.differences else tuple(reference.used)
    version = reference.oracle.version(case.package)
    differences = found.differences or wrong_notices(case, version, ours, r, reference.effects)
    return Verdict(case, ours, r, expected, entries, tuple(differences), found.worst)
