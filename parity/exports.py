"""The names that each R package exports, with their arguments, as R reported them.

They are kept inside the package, as the ledger needs them wherever it runs.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from parity.case import NPEL, RFSRC, YARDSTICK
from parity.codec import dumps, spell
from parity.r.live import LiveR

RECORDED = Path(__file__).with_name("export_fixtures")
MIRRORED = (RFSRC, YARDSTICK, NPEL)


class Export(NamedTuple):
    """`arguments` are a generic's for data frames. Only yardstick's metrics have a `direction` or a `range`."""

    arguments: tuple[str, ...]
    direction: str | None
    range: tuple[float, ...] | None


def ask_exports(r: LiveR, package: str) -> str:
    """The text of a package's file: a line for each name."""
    lines = []
    for name in sorted(r.exports(package)):
        arguments, direction, limits = r.signature(package, name)
        lines.append(dumps([name, arguments, next(iter(direction), None), list(map(spell, limits))]) + "\n")
    return "".join(lines)


def path_of(package: str, version: str | None) -> Path:
    return RECORDED / package / f"{version}.jsonl"


def record_exports(r: LiveR) -> None:
    for package in filter(r.version, MIRRORED):
        path = path_of(package, r.version(package))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(ask_exports(r, package), encoding="utf-8", newline="\n")


@cache
def exports_of(package: str) -> dict[str, Export]:
    """Those of the newest recorded version, which is the one that we mirror."""
    newest = max((RECORDED / package).iterdir(), key=lambda path: [int(x) for x in path.stem.split(".")])
    return {
        name: Export(tuple(arguments), direction, tuple(map(float, limits)) or None)
        for name, arguments, direction, limits in map(json.loads, newest.read_text("utf-8").splitlines())
    }


def options_of(function: str) -> frozenset[str]:
    """What a yardstick metric takes by name in R, besides its data and their weights."""
    data = {"data", "truth", "estimate", "case_weights", "..."}
    return frozenset(exports_of(YARDSTICK)[function].arguments) - data
