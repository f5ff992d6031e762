"""R's values and calls as plain data: what generators make, fixtures store and both sides are given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Names: TypeAlias = tuple[str, ...] | None

# Defined here, not taken from rfmetrics, so that a fault there cannot hide in the comparison.
NA = float(np.array([0x7FF80000000007A2], dtype=np.uint64).view(np.float64)[0])


def is_na_real(x: ArrayLike) -> NDArray[np.bool_]:
    """True where a double is R's NA, and not merely NaN."""
    doubles = np.array(x, dtype=np.float64)
    found: NDArray[np.bool_] = np.isnan(doubles) & (doubles.view(np.uint64) & 0xFFFFFFFF == 1954)
    return found


@dataclass(frozen=True, eq=False)
class Num:
    """A numeric vector; R's integers and logicals are read as this too."""

    values: Floats
    names: Names = None


@dataclass(frozen=True, eq=False)
class Text:
    values: tuple[str | None, ...]


@dataclass(frozen=True, eq=False)
class Factor:
    """Codes count from 0, and -1 is NA."""

    codes: NDArray[np.int64]
    levels: tuple[str, ...]
    ordered: bool = False


@dataclass(frozen=True, eq=False)
class Matrix:
    values: Floats
    columns: Names = None
    rows: Names = None


@dataclass(frozen=True, eq=False)
class Frame:
    columns: Mapping[str, Any]
    rows: Names = None


@dataclass(frozen=True, eq=False)
class Record:
    """A named list. `r_class` is set on the R side only."""

    items: Mapping[str, Any]
    r_class: Names = None


@dataclass(frozen=True, eq=False)
class Seq:
    """An unnamed list, such as a list column of frames."""

    items: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Surv:
    time: Floats
    event: Floats


@dataclass(frozen=True, eq=False)
class Quantiles:
    """hardhat's quantile_pred: one row of `values` per observation, one column per level."""

    values: Floats
    levels: Floats


@dataclass(frozen=True)
class Column:
    """A column of the data: a bare name in R, a string in Python."""

    name: str


@dataclass(frozen=True)
class Function:
    """A function passed as an argument, such as a member of a metric set."""

    name: str


@dataclass(frozen=True)
class Code:
    """Python that stands for a value in written source, such as a variable. It is never sent to either side."""

    text: str


@dataclass(frozen=True, eq=False)
class Call:
    """A call under R's names. `function` is a name, `package::name`, or a call that returns a function.

    The option `by` stands for dplyr's grouping of the first argument.
    """

    function: str | Call
    args: tuple[Any, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)


# None, bool, int, float and str stand for NULL and for R's vectors of length one.
Value: TypeAlias = (
    Num | Text | Factor | Matrix | Frame | Record | Seq | Surv | Quantiles | Column | Function | Call
) | (bool | int | float | str | None)
V = TypeVar("V")


def num(values: ArrayLike, names: Iterable[str] | None = None) -> Num:
    return Num(np.array(values, dtype=np.float64, ndmin=1), None if names is None else tuple(names))


def factor(labels: Iterable[str | None], levels: Iterable[str] = "ab", ordered: bool = False) -> Factor:
    """`factor("aab")` has one letter a row; a label that is not a level is NA."""
    known = tuple(levels)
    codes = [known.index(label) if label in known else -1 for label in labels]
    return Factor(np.array(codes, dtype=np.int64), known, ordered)


def matrix(rows: ArrayLike, columns: Iterable[str] | None = None) -> Matrix:
    return Matrix(np.array(rows, dtype=np.float64), None if columns is None else tuple(columns))


def labels_of(value: Factor | Text | Num) -> list[Any]:
    """Each row's label, or None where it is missing."""
    if isinstance(value, Factor):
        return [value.levels[code] if code >= 0 else None for code in value.codes]
    if isinstance(value, Num):
        return [None if np.isnan(x) else x for x in value.values.tolist()]
    return list(value.values)


def missing(value: Factor | Text | Num | Matrix) -> NDArray[np.bool_]:
    """The rows that hold an NA or a NaN."""
    if isinstance(value, Matrix):
        return np.asarray(np.isnan(value.values).any(axis=1))
    if isinstance(value, Factor | Num):
        return value.codes < 0 if isinstance(value, Factor) else np.isnan(value.values)
    return np.array([label is None for label in labels_of(value)], dtype=bool)


def length(value: Any) -> int:
    """R's NROW."""
    match value:
        case Factor():
            return len(value.codes)
        case Frame():
            return length(next(iter(value.columns.values())))
        case Seq():
            return len(value.items)
        case Surv():
            return len(value.time)
    return len(value.values)


def take(value: V, rows: ArrayLike) -> V:
    """The rows picked by a mask or by positions."""
    at = np.asarray(rows)
    at = np.flatnonzero(at) if at.dtype == bool else at.astype(np.int64)
    match value:
        case Num() | Matrix() | Quantiles():
            return replace(value, values=value.values[at])
        case Text():
            return replace(value, values=tuple(value.values[i] for i in at))
        case Factor():
            return replace(value, codes=value.codes[at])
        case Frame():
            return replace(value, columns={name: take(x, at) for name, x in value.columns.items()})
        case Seq():
            return replace(value, items=tuple(value.items[i] for i in at))
        case Surv():
            return replace(value, time=value.time[at], event=value.event[at])
    raise TypeError(f"{type(value).__name__} has no rows")


def repeated(values: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """A long array that repeats a few rows as (those rows, times), to be stored and shown briefly."""
    for period in range(1, 9) if len(values) > 1000 else ():
        times = len(values) // period
        if values[:period].tobytes() * times == values.tobytes():
            return values[:period], times
    return values, 1
