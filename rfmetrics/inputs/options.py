"""Checks of scalar options."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

from rfmetrics.rbase.conditions import InputError, listing

Word = TypeVar("Word", bound=str)


def shown(value: object) -> str:
    """A wrong value for a message: a whole frame would bury the fix."""
    return f"a {type(value).__name__}" if "\n" in (text := repr(value)) else text


def flag(value: object, name: str) -> bool:
    """True or False, and nothing that merely converts to one."""
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise InputError(f"`{name}` is {shown(value)}. Use True or False.")


def choice(value: object, name: str, allowed: Collection[Word]) -> Word:
    """One of a few words."""
    if isinstance(value, str) and value in allowed:
        return cast(Word, value)
    raise InputError(f"`{name}` is {shown(value)}. Use one of {listing(allowed)}.")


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
    raise InputError(f"`{name}` is {shown(value)}. Use a single {'whole ' * whole}number{limits}.")


def confidence_level(level: object, name: str = "level") -> float:
    """A share strictly between 0 and 1."""
    if not 0 < (share := number(level, name)) < 1:
        raise InputError(f"`{name}` is {level!r}. Use a share between 0 and 1, such as 0.95.")
    return share


def normal_multiplier(level: float) -> float:
    """How many standard errors a normal interval of this level reaches to each side."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf((1 - level) / 2)
