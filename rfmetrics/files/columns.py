"""The columns asked of a file."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from rfmetrics.rbase.conditions import InputError, listing, nearest

#: Each column's name, and the option that named it.
Wanted: TypeAlias = Mapping[str, str]


def resolve_columns(wanted: Wanted, names: Sequence[Hashable], path: Path) -> dict[str, str]:
    """The file's name for each wanted column: the same, or else the only one that differs in letter case."""
    present = [name for name in names if isinstance(name, str) and name]
    found: dict[str, str] = {}
    for name, option in wanted.items():
        alike = [own for own in present if own.casefold() == name.casefold()]
        # One column under two names would be scored against itself.
        free = [own for own in alike if own not in wanted and own not in found.values()]
        matches = [own for own in alike if own == name] or free
        if not matches:
            advice = f"{alike[0]!r} is named already." if alike else nearest(name, present)
            raise InputError(f"{option} names {name!r}, which is not a column of {path}. {advice}")
        if len(matches) > 1:
            fix = "Rename the others" if len(set(matches)) == 1 else f"Choose from {listing(matches)}"
            raise InputError(f"{option} names {name!r}, which is more than one column of {path}. {fix}.")
        found[name] = matches[0]
    return found
