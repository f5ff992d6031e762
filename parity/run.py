"""Compare many cases and tally the verdicts by function."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

from parity.case import Case
from parity.fixtures import EXAMPLES, record
from parity.generators.draw import Setting, Subject, grow_forests
from parity.judge import Verdict, judge
from parity.ledger import LEDGER
from parity.r.live import LiveR

RECORDING_SEED, RECORDED_ROWS = 0, 12


@dataclass
class Tally:
    """`matched` cases equal R's own answer; `known` ones differ from it exactly as the ledger says."""

    matched: int = 0
    known: int = 0
    worst: float = 0.0
    entries: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[str, Verdict]] = field(default_factory=list)

    def add(self, label: str, verdict: Verdict) -> None:
        if verdict.differences:
            self.failures.append((label, verdict))
            return
        self.worst = max(self.worst, verdict.worst)
        self.entries.update(entry.name for entry in verdict.entries)
        self.known += bool(verdict.entries)
        self.matched += not verdict.entries

    @property
    def cases(self) -> int:
        return self.matched + self.known + len(self.failures)


def installed(subjects: Iterable[Subject], r: LiveR) -> list[Subject]:
    return [s for s in subjects if s.r_function in r.exports(s.package)]


def fresh_cases(
    subjects: Sequence[Subject], r: LiveR, seed: int, count: int
) -> Iterator[tuple[Subject, str, Case]]:
    """A case depends on the seed, its subject and its number within the subject, and on nothing else."""
    setting = Setting(r, grow_forests(r, seed), seed)
    drawn: Counter[str] = Counter()
    for subject in islice(cycle([s for s in subjects for _ in range(s.share)]), count):
        yield subject, *setting.case(subject, drawn[subject.name])
        drawn[subject.name] += 1


def compare(cases: Iterable[tuple[Subject, str, Case]], r: LiveR) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {}
    for subject, label, case in cases:
        tallies.setdefault(subject.name, Tally()).add(label, judge(case, r))
    return tallies


def tally_lines(tallies: Mapping[str, Tally]) -> Iterator[str]:
    yield f"{'function':28} {'matched':>7} {'ledger':>6} {'failed':>6} {'worst error':>11}  entries met"
    for name, t in tallies.items():
        met = ", ".join(f"{entry} {count}" for entry, count in sorted(t.entries.items()))
        yield f"{name:28} {t.matched:7} {t.known:6} {len(t.failures):6} {t.worst:11.1e}  {met}".rstrip()


def record_fixtures(root: Path, subjects: Sequence[Subject], r: LiveR) -> None:
    """Record these subjects, and the ledger's examples for their packages."""
    setting = Setting(r, grow_forests(r, RECORDING_SEED), RECORDING_SEED, RECORDED_ROWS)
    for subject in subjects:
        cases = (setting.case(subject, i) for i in range(subject.recorded))
        record(root, subject.package, subject.name, cases, r)
    for package in {subject.package for subject in subjects}:
        examples = [
            (entry.name, entry.example)
            for entry in LEDGER
            if entry.example.package == package and r.version(package) in entry.versions[package]
        ]
        if examples:
            record(root, package, EXAMPLES, examples, r)
