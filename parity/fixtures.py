"""What R answered, kept as ROOT/package/version/subject.jsonl so that tests and the demo need no R.

The first line of a file gives the versions. Each later line holds a case and R's answer to it, and under
`repaired` R's answers to the calls that the ledger made of it, by digest.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from parity.case import BASE, Case, Oracle, Outcome
from parity.codec import decode, dumps, encode
from parity.judge import Reference

FIXTURES = Path("r_fixtures")
EXAMPLES = "ledger-examples"


def digest(case: Case) -> str:
    return hashlib.sha256(dumps(encode(case)).encode()).hexdigest()[:12]


class _Recorder:
    def __init__(self, live: Oracle) -> None:
        self.version, self._live = live.version, live
        self.answers: dict[str, Outcome] = {}

    def ask(self, case: Case) -> Outcome:
        # R's messages are its authors' text, and change with the terminal.
        answer = self.answers[digest(case)] = replace(self._live.ask(case), message="")
        return answer


def record(root: Path, package: str, subject: str, cases: Iterable[tuple[str, Case]], live: Oracle) -> None:
    """Write one file, in the folder of the installed version: no other version's files are touched."""
    version = live.version(package)
    lines = [dumps({"package": package, "version": version, "R": live.version(BASE)})]
    for label, case in cases:
        recorder = _Recorder(live)
        reference = Reference(recorder)
        answer = reference.r(case)
        reference(case)
        reference.last_resort = True
        reference(case)
        repaired = {key: x for key, x in recorder.answers.items() if key != digest(case)}
        line = {"label": label, "case": encode(case), "r": encode(answer)}
        lines.append(dumps({**line, "repaired": encode(repaired)} if repaired else line))
    path = root / package / str(version) / f"{subject}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


@dataclass(frozen=True, eq=False)
class Recording:
    """One file, which stands in for R on its own cases."""

    package: str
    package_version: str
    r_version: str
    subject: str
    cases: tuple[tuple[str, Case], ...]
    answers: dict[str, Outcome]

    def version(self, package: str) -> str | None:
        return self.package_version if package == self.package else None

    def ask(self, case: Case) -> Outcome:
        try:
            return self.answers[digest(case)]
        except KeyError:
            raise LookupError(
                f"{self.package} {self.package_version} was never asked this call to {case.function}: "
                "the ledger has changed, so run `python -m parity record`"
            ) from None


def load(path: Path) -> Recording:
    with path.open(encoding="utf-8") as file:
        header, *lines = map(json.loads, file)
    cases = []
    answers: dict[str, Outcome] = {}
    for line in lines:
        case = decode(line["case"])
        cases.append((line["label"], case))
        answers |= {digest(case): decode(line["r"]), **(decode(line.get("repaired")) or {})}
    return Recording(header["package"], header["version"], header["R"], path.stem, tuple(cases), answers)


def version_folders(root: Path) -> Iterator[Path]:
    """By package, and within a package from the oldest version to the newest."""
    for package in sorted(path for path in root.iterdir() if path.is_dir()):
        yield from sorted(package.iterdir(), key=lambda path: [int(x) for x in path.name.split(".")])


def recorded_files(root: Path) -> list[Path]:
    return [path for folder in version_folders(root) for path in sorted(folder.glob("*.jsonl"))]
