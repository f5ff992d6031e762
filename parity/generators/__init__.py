"""Seeded generators of cases, one subject per function."""

from importlib import import_module

from parity.generators.draw import Subject

# Each module has a function subjects().
_MODULES = (
    "rbase",
    "rfsrc",
    "npel",
    "proc",
    "thresholds",
    "yardstick",
    "yardstick_sets",
    "survival",
    "risk",
)


def all_subjects() -> list[Subject]:
    return [subject for module in _MODULES for subject in import_module(f"{__name__}.{module}").subjects()]
