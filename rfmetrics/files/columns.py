"""The columns asked of a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from rfmetrics.rbase.conditions import InputError, nearest

#: Each column's name, and the option that named it.
Wanted: TypeAlias = Mapping[str, str]


def check_columns(wanted: Wanted, names: Sequence[Any], path: Path) -> None:
    """Each wanted column must be there, once."""
    present = [name for name in names if name != ""]
    for name, option in wanted.items():
        if name not in present:
            raise InputError(
                f"{option} names {name!r}, which is not a column of {path}. {nearest(name, present)}"
            )
        if present.count(name) > 1:
            raise InputError(
                f"{option} names {name!r}, which is more than one column of {path}. Rename the others."
            )
