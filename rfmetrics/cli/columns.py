"""The columns that the options name. A name that is a column's own is never taken for a pair or a range."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from rfmetrics.cli.options import between_commas
from rfmetrics.containers.frame import column_range
from rfmetrics.files.columns import Wanted, resolve_columns
from rfmetrics.files.tables import TableFile
from rfmetrics.rbase.conditions import InputError

#: The columns of each option that was given.
Named: TypeAlias = Mapping[str, Sequence[str]]

_RANGES = ("--prob", "--survival", "--absolute-risk", "--quantiles")


def spelled_out(named: Named, file: TableFile, path: Path) -> Named:
    """With ``--truth time,status`` as two columns, and ``a:d`` as all from one to the other."""
    doubtful = {
        (option, name): parts
        for option, names in named.items()
        for name in names
        if len(parts := _parts(option, name)) > 1
    }
    if not doubtful:
        return named
    present = file.names([name for names in (*named.values(), *doubtful.values()) for name in names])
    folded = {name.casefold() for name in present if isinstance(name, str)}

    def meant(option: str, name: str) -> Sequence[str]:
        if (parts := doubtful.get((option, name))) is None or name.casefold() in folded:
            return [name]
        if option == "--truth":
            return parts if len(parts) == 2 else [name]
        for cut in range(1, len(parts)):  # either end may hold a colon itself
            ends = ":".join(parts[:cut]), ":".join(parts[cut:])
            if len(parts) == 2 or folded.issuperset(map(str.casefold, ends)):
                return _range(option, ends, present, path)
        return [name]

    found = {option: [c for name in names for c in meant(option, name)] for option, names in named.items()}
    for option, names in found.items():
        if len(set(names)) < len(names):
            raise InputError(f"{option} {','.join(named[option])} names a column twice. Name each once.")
    return found


def _parts(option: str, name: str) -> list[str]:
    return between_commas(name) if option == "--truth" else name.split(":") if option in _RANGES else [name]


def _range(option: str, ends: tuple[str, str], present: Sequence[Hashable], path: Path) -> list[str]:
    found = resolve_columns(dict.fromkeys(ends, option), present, path)
    return list(map(str, column_range(present, *(found[end] for end in ends))))


def wanted(named: Named) -> Wanted:
    """A column that several options name is the first one's."""
    columns: dict[str, str] = {}
    for option, names in named.items():
        for name in names:
            columns.setdefault(name, option)
    return columns
