"""How R names and orders the levels of a factor."""

from collections.abc import Callable, Sequence
from functools import cache
from numbers import Real
from typing import Any

import numpy as np


def level_name(label: object) -> str:
    """The text that R shows for a label: ``1.0`` is "1" and ``True`` is "TRUE"."""
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    if isinstance(label, float | np.floating):
        return f"{label + 0.0:.15g}".replace("inf", "Inf")
    return str(label)


def level_order(labels: Sequence[Any]) -> list[int]:
    """The positions that sort labels as R does: numbers by value, all else as text by en_US collation."""
    keys = labels
    if not all(isinstance(label, Real) for label in labels):
        names = [level_name(label) for label in labels]
        plain = all(name.isascii() and name.isalnum() for name in names)
        keys = list(map(_ascii_key if plain else _collation_key(), names))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _ascii_key(name: str) -> tuple[str, str]:
    # Spares the usual labels the tenth of a second that loading the collation table takes.
    return name.lower(), name.swapcase()


@cache
def _collation_key() -> Callable[[str], Any]:
    from pyuca import Collator

    key: Callable[[str], Any] = Collator().sort_key
    return key
