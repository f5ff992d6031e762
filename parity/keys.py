"""The key columns of two frames: which they are, which rows they pair, and what they call a row."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.case import RELATIVE
from parity.codec import spell
from parity.times import Times, alike
from parity.values import Factor, Floats, Num, Text, take

Vector: TypeAlias = Num | Text | Factor
Positions: TypeAlias = NDArray[np.intp]
#: The same column of the result and of the reference.
Columns: TypeAlias = Mapping[str, tuple[Vector, Vector]]

ROW_NAME = "row name"
# In a tidy result these are keys, and so are the groups to their left.
_KEYS = (".metric", ".level", ".eval_time", ".threshold")
_NEVER_KEYS = (".estimator", ".estimate")


def is_vector(value: object) -> TypeGuard[Vector]:
    return isinstance(value, Num | Text | Factor)


def labels(value: Text | Factor) -> NDArray[np.object_]:
    if isinstance(value, Factor):
        return np.array([*value.levels, None], object)[value.codes]
    return np.fromiter(value.values, object, len(value.values))


def cell(value: Vector, row: int) -> str:
    one = take(value, [row])
    if isinstance(one, Times):
        moment = one.index()[0]
        return "NA" if pd.isna(moment) else str(moment).removesuffix(" 00:00:00")
    if isinstance(one, Num):
        return str(spell(float(one.values[0]))).removesuffix(".0")
    return "NA" if (label := labels(one)[0]) is None else repr(label)


def row_name(columns: Mapping[str, Vector], row: int) -> str:
    return ", ".join(f"{name}={cell(column, row)}" for name, column in columns.items())


def comparable(got: Vector, want: Vector) -> bool:
    return type(got) is type(want) or not (isinstance(got, Num) or isinstance(want, Num))


class Identities(NamedTuple):
    """A number for each row, the same wherever the keys are."""

    got: Positions
    want: Positions

    def refined(self, got: Vector, want: Vector) -> "Identities":
        codes, distinct = pd.factorize(_joined(got, want))
        both = pd.factorize(np.concatenate(self) * (len(distinct) + 1) + codes + 1)[0]
        return Identities(both[: len(self.got)], both[len(self.got) :])

    def partners(self) -> Positions:
        """The result's row for each of the reference's, or -1. Rows that share their keys pair in turn."""
        size = len(self.got) + len(self.want)
        got, want = (
            own + size * pd.Series(own).groupby(own).cumcount().to_numpy() if len(repeats(own)) else own
            for own in self
        )
        return np.asarray(pd.Index(got).get_indexer(want))


def identities(columns: Columns, sizes: tuple[int, int]) -> Identities:
    found = Identities(np.zeros(sizes[0], np.intp), np.zeros(sizes[1], np.intp))
    for pair in columns.values():
        found = found.refined(*pair)
    return found


def repeats(rows: Positions) -> Positions:
    """The rows that have the first identity to be held by more than one."""
    shared = np.bincount(rows)[rows] > 1
    return np.flatnonzero(shared & (rows == rows[shared.argmax()])) if shared.any() else rows[:0]


def likely_keys(columns: Columns, sizes: tuple[int, int]) -> tuple[list[str], Identities]:
    """A tidy result's keys, then as many columns of labels, times or whole numbers as tell R's rows apart."""
    names = [name for name in columns if name not in _NEVER_KEYS]
    first = next((at for at, name in enumerate(names) if name in _KEYS), 0)
    keys = [name for at, name in enumerate(names) if at < first or name in (*_KEYS, ROW_NAME)]
    last = next(reversed(list(columns)), None)  # a table ends in a value
    found = identities({name: columns[name] for name in keys}, sizes)
    for name in names:
        if keys and not len(repeats(found.want)):
            break
        if name not in keys and name != last and _could_be_key(columns[name][1]):
            keys.append(name)
            found = found.refined(*columns[name])
    return [name for name in names if name in keys], found


def sorting(columns: Sequence[Vector]) -> Positions:
    """An order of the rows that depends on their cells alone."""
    cells = [x.values if isinstance(x, Num) else pd.factorize(labels(x), sort=True)[0] for x in columns]
    return np.lexsort(cells[::-1])


def _could_be_key(column: Vector) -> bool:
    if not isinstance(column, Num):
        return True
    return (
        not np.isinf(column.values).any() and not (np.abs(column.values - np.rint(column.values)) > 0).any()
    )


def _joined(got: Vector, want: Vector) -> Floats | NDArray[np.object_]:
    if isinstance(got, Times) and isinstance(want, Times):
        return np.concatenate([x.values for x in alike(got, want)])
    if isinstance(got, Num) or isinstance(want, Num):
        assert isinstance(got, Num)
        assert isinstance(want, Num)
        return np.concatenate([_snapped(got.values, want.values), want.values])
    if isinstance(got, Factor) and isinstance(want, Factor) and got.levels == want.levels:
        return np.concatenate([got.codes, want.codes]).astype(np.float64)
    return np.concatenate([labels(got), labels(want)])


def _snapped(got: Floats, want: Floats) -> Floats:
    """A fraction that differs from one of R's only by rounding, as in write.csv's 15 digits, is that key."""
    known = np.unique(want[np.isfinite(want)])
    if not len(known):
        return got
    with np.errstate(all="ignore"):
        nearest = known[np.searchsorted(known[:-1] / 2 + known[1:] / 2, got)]
        rounded = (np.abs(got - nearest) <= RELATIVE * np.abs(nearest)) & (got % 1 + nearest % 1 > 0)
    return np.where(rounded & ~pd.Index(got).isin(known), nearest, got)
