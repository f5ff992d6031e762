"""How R names and orders the levels of a factor."""

import datetime
import math
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from enum import Enum
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.rbase.printing import format_numbers

_DIGITS = 15
# By their first matching type. Labels of different kinds are never equal.
_KINDS: dict[type | tuple[type, ...], str] = {
    str: "text",
    (int, float): "numbers",
    datetime.date: "dates",
    pd.Timedelta: "durations",
    datetime.time: "times",
    pd.Period: "periods",
    pd.Interval: "intervals",
}


def plain_label(label: object) -> Any:
    """The one form of all labels that are equal to this one. None if it is missing."""
    if type(label) is str or type(label) is int or type(label) is bool:
        return label
    if isinstance(label, Enum):
        return plain_label(label.value) if label == label.value else label
    if isinstance(label, str):
        return str(label)
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if pd.isna(label) is True or (isinstance(label, Decimal) and label.is_nan()):
        return None
    if isinstance(label, datetime.datetime | np.datetime64):
        return pd.Timestamp(label)
    if isinstance(label, datetime.timedelta | np.timedelta64):
        return pd.Timedelta(label)
    if isinstance(label, np.bool_ | Integral):
        return bool(label) if isinstance(label, np.bool_) else int(label)
    if isinstance(label, Real | Decimal):
        return _plain_number(label)
    return label if isinstance(label, Hashable) else repr(label)


def _plain_number(label: Real | Decimal) -> float:
    """One NaN turns whole codes into floats, so those become whole again unless R spells them otherwise."""
    if math.isfinite(label) and label == (whole := math.floor(label)):
        exponent = isinstance(label, float | np.floating) and float(name := _spelled(float(whole))) == whole
        return float(whole) if exponent and name != str(whole) else int(whole)
    return float(str(label)) if isinstance(label, np.floating) else float(label)  # a float32 as it was typed


def _spelled(number: float) -> str:
    return format_numbers([number], _DIGITS)[0]


def kind_of(label: Hashable) -> str | None:
    """Of a plain label, in a word. None if it cannot be a class."""
    kind = next((word for types, word in _KINDS.items() if isinstance(label, types)), None)
    return "dates with a time zone" if kind == "dates" and getattr(label, "tz", None) else kind


def level_name(label: object) -> str:
    """The text that R shows for a label: ``1.0`` is "1", ``1e5`` "1e+05" and ``True`` "TRUE"."""
    if type(label) is str:
        return label
    plain = plain_label(label)
    if isinstance(plain, bool):
        return "TRUE" if plain else "FALSE"
    if isinstance(plain, float):
        return _spelled(plain)
    if isinstance(plain, pd.Timestamp) and plain.tz is None:
        return str(plain).removesuffix(" 00:00:00")
    return str(label if plain is None else plain)


def spellings(label: Hashable) -> tuple[str, ...]:
    """R's name for a plain label, and the other texts that stand for the same value."""
    name = level_name(label)
    if isinstance(label, int) and label in (0, 1):
        return name, str(int(label)), str(float(label)), str(bool(label)), level_name(bool(label))
    if isinstance(label, int | float) and abs(label) < 10**_DIGITS:
        return name, _spelled(label), f"{label:.{_DIGITS}g}", repr(float(label))
    return (name, str(label)) if isinstance(label, pd.Timestamp) else (name,)


def level_order(labels: Sequence[Any]) -> list[int]:
    """The positions that sort plain labels as R does: by value, or as text by en_US collation if any is text."""
    kinds = set(map(kind_of, labels))
    keys = list(map(pd.Timestamp, labels)) if kinds == {"dates"} else labels
    if kinds & {"text", "times", "periods"} or len(kinds) > 1:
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
