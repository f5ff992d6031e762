"""Compare many cases and tally the verdicts by function."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from parity.case import Case
from parity.fixtures import EXAMPLES, record
from parity.generators import all_subjects
from parity.generators.draw import Setting, Subject, grow_forests
from parity.judge import Verdict, judge
from parity.ledger import LEDGER
from parity.r.live import LiveR, live_r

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


def _counts(subjects: Sequence[Subject], cases: int) -> Counter[str]:
    return Counter(islice(cycle([s.name for s in subjects for _ in range(s.share)]), cases))


@cache
def _setting(seed: int) -> Setting:
    return Setting(live_r(), grow_forests(live_r(), seed), seed)


def fresh_cases(subject: Subject, seed: int, count: int) -> Iterator[tuple[str, Case]]:
    """A case depends on the seed, its subject and its number, and on nothing else."""
    return (_setting(seed).case(subject, number) for number in range(count))


def _compare_one(name: str, count: int, seed: int) -> tuple[Tally, list[tuple[str, Case]]]:
    """The failures come apart, as cases: a verdict holds functions, which cannot leave a worker."""
    tally = Tally()
    for label, case in fresh_cases(next(s for s in all_subjects() if s.name == name), seed, count):
        tally.add(label, judge(case, live_r()))
    return replace(tally, failures=[]), [(label, verdict.case) for label, verdict in tally.failures]


def compare(subjects: Sequence[Subject], seed: int, cases: int, jobs: int) -> Iterator[tuple[str, Tally]]:
    """Each subject's tally, from `jobs` processes that each have their own R."""
    counts = _counts(subjects, cases)
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        results = (pool.map if jobs > 1 else map)(partial(_compare_one, seed=seed), counts, counts.values())
        try:
            for name, (tally, failed) in zip(counts, results, strict=True):
                for label, case in failed:
                    tally.add(label, judge(case, live_r()))
                yield name, tally
        finally:
            pool.shutdown(cancel_futures=True)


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
