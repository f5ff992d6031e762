"""Checks of scalar options."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from rfmetrics.rbase.conditions import InputError, listing


def flag(value: Any, name: str) -> bool:
    """True or False, and nothing that merely converts to one."""
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise InputError(f"`{name}` is {value!r}. Use True or False.")


def choice(value: Any, name: str, allowed: Collection[str]) -> str:
    """One of a few words."""
    if isinstance(value, str) and value in allowed:
        return value
    raise InputError(f"`{name}` is {value!r}. Use one of {listing(allowed)}.")


def number(
    value: Any, name: str, low: float = -math.inf, high: float = math.inf, whole: bool = False
) -> float:
    """A single number in a closed range."""
    numeric = type(value) in (int, float) or (isinstance(value, Real) and not isinstance(value, bool))
    if numeric and low <= value <= high and (not whole or value % 1 == 0):
        return float(value)
    limits = f" from {low:,}" * (low > -math.inf) + (
        f" to {high:,}" if high < math.inf else " up" * (low > -math.inf)
    )
    raise InputError(f"`{name}` is {value!r}. Use a single {'whole ' * whole}number{limits}.")
