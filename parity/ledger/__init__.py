"""Every place where rfmetrics differs from R on purpose. A difference that is not here is a failure."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from parity.case import YARDSTICK, Case
from parity.ledger.entry import Entry, Split
from parity.ledger.requests import split_yardstick
from parity.ledger.survival_calls import split_survival

# Each module has a list ENTRIES. The first entry that applies decides, so refusals come first.
_MODULES = (
    "refusals",
    "rbase",
    "rfsrc",
    "imbalanced",
    "npel",
    "proc",
    "thresholds",
    "yardstick_calls",
    "yardstick_frames",
    "yardstick_classes",
    "yardstick_numeric",
    "ranges",
    "survival",
    "royston",
    "risk",
    "quantiles",
    "survival_forests",
    "saved_forests",
    "rounding",
)
# Each gives a Split for the compound calls that it knows, and otherwise None.
_SPLITTERS: tuple[tuple[str, Callable[[Case], Split | None]], ...] = (
    (YARDSTICK, split_survival),
    (YARDSTICK, split_yardstick),
)

LEDGER: tuple[Entry, ...] = tuple(
    entry for module in _MODULES for entry in import_module(f"{__name__}.{module}").ENTRIES
)


@cache
def entries_for(package: str, version: str | None, function: str) -> tuple[Entry, ...]:
    return tuple(e for e in LEDGER if version in e.versions.get(package, ()) and function in e.functions)


def split(case: Case) -> Split | None:
    found = (splitter(case) for package, splitter in _SPLITTERS if package == case.package)
    return next(filter(None, found), None)
