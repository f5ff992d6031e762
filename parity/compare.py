"""Where two outcomes differ: stops, warnings, shape, names, order, NA against NaN, and numbers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from parity.case import RELATIVE, Outcome
from parity.codec import spell
from parity.keys import (
    ROW_NAME,
    Columns,
    Identities,
    Positions,
    Vector,
    cell,
    comparable,
    identities,
    is_vector,
    labels,
    likely_keys,
    repeats,
    row_name,
    sorting,
)
from parity.times import Times, alike
from parity.values import (
    Factor,
    Floats,
    Frame,
    Matrix,
    Names,
    Num,
    Quantiles,
    Record,
    Seq,
    Surv,
    Text,
    is_na_real,
    length,
    num,
    take,
)
from rfmetrics import InputError

# A result near zero is a difference of terms near one, so its error is absolute, not relative.
ABSOLUTE = 1e-13
#: So many cells of one column are named, and so many missing rows. The rest are counted.
NAMED = 5
_ROW_NUMBER = re.compile(r"\d+\.0|\d[eE]\+\d+")  # as doubles are written

#: What to call the row at a position.
RowNames: TypeAlias = Callable[[int], str]


@dataclass
class Comparison:
    """Collects `differences`, each naming its cell, and the `worst` relative error among the numbers.

    `gaps` says whether NA and NaN are kept "apart", are "alike", or whether the reference's NA may be "either".
    """

    relative: float = RELATIVE
    absolute: float = ABSOLUTE
    differences: list[str] = field(default_factory=list)
    worst: float = 0.0
    gaps: Literal["apart", "either", "alike"] = "apart"

    def outcomes(self, got: Outcome, want: Outcome) -> "Comparison":
        if (got.stopped, got.raised) != (want.stopped, want.raised):
            self._differ("result", _ending(got), _ending(want))
        elif not (got.stopped or got.raised):
            self.values(got.value, want.value)
            if got.warned != want.warned:
                self._differ("result", _warning(got), _warning(want))
        return self

    def values(self, got: Any, want: Any, path: str = "result", rows: RowNames | None = None) -> "Comparison":
        got, want = _like(got, want), _like(want, got)
        if type(got) is not type(want):
            self._differ(path, _kind(got), _kind(want))
            return self
        match want:
            case Times():
                self._times(path, *alike(got, want), rows)
            case Num():
                if self._same(f"names({path})", got.names, want.names):
                    self._numbers(path, got.values, want.values, [rows or want.names])
            case Matrix():
                same_columns = self._same(f"colnames({path})", got.columns, want.columns)
                if self._same(f"rownames({path})", got.rows, want.rows) and same_columns:
                    self._numbers(path, got.values, want.values, [want.rows, want.columns])
            case Text():
                self._labels(path, got, want, rows)
            case Factor():
                self._same(f"levels({path})", got.levels, want.levels)
                self._same(f"is.ordered({path})", got.ordered, want.ordered)
                self._labels(path, got, want, rows)
            case Frame():
                self._frames(path, got, want)
            case Record():
                self._members(path, got.items, want.items)
            case Seq():
                if self._same(f"length({path})", len(got.items), len(want.items)):
                    for i, pair in enumerate(zip(got.items, want.items, strict=True)):
                        self.values(pair[0], pair[1], f"{path}[{(rows or str)(i)}]")
            case Surv() | Quantiles():
                for name, part in vars(want).items():
                    self._numbers(f"{path}.{name}", getattr(got, name), part, [None] * part.ndim)
            case _:
                self._same(path, got, want)
        return self

    def by_keys(self, got: Any, want: Any, keys: str | Sequence[str] | None) -> "Comparison":
        """As `values`, but the rows of two frames pair by these columns, in any order."""
        if keys is None:
            return self.values(got, want)
        keys = _checked([keys] if isinstance(keys, str) else list(keys), want)
        shared = _shared(got, want) if isinstance(got, Frame) else {}
        if not shared.keys() >= set(keys):  # which is a difference in itself
            return self.values(got, want)
        columns = {name: shared[name] for name in keys}
        found = identities(columns, (_height(got), _height(want)))
        if len(twins := repeats(found.want)):
            raise InputError(
                f"`keys` do not tell the reference's rows apart: {len(twins):,} have "
                f"{_namer(columns, 1)(twins[0])}. Add the column in which they differ, or leave `keys` out."
            )
        self._paired("result", got, want, columns, found)
        return self

    def _fresh(self) -> "Comparison":
        return replace(self, differences=[])

    def _frames(self, path: str, got: Frame, want: Frame) -> None:
        """The verdict is by position. Keys only put it in better words."""
        plain = self._fresh()._in_order(path, got, want)
        self.worst = plain.worst
        if plain.differences:
            self.differences += self._fresh()._explained(path, got, want).differences or plain.differences

    def _in_order(self, path: str, got: Frame, want: Frame) -> "Comparison":
        self._same(f"rownames({path})", _row_names(got), _row_names(want))
        self._members(path, got.columns, want.columns)
        return self

    def _explained(self, path: str, got: Frame, want: Frame) -> "Comparison":
        shared, sizes = _shared(got, want), (_height(got), _height(want))
        keys, found = likely_keys(shared, sizes)
        columns, apart = {name: shared[name] for name in keys}, keys and not len(repeats(found.want))
        if not apart and shared and sizes[0] == sizes[1]:
            ours, theirs = (sorting(side) for side in zip(*shared.values(), strict=True))
            resorted = self._fresh()._in_order(path, _rows(got, ours), _rows(want, theirs))
            if not resorted.differences and (ours != theirs).any():
                self.differences.append(f"{path}: the same rows in another order")
                return self
        if keys:
            paired = self._paired(path, got, want, columns, found)
            if (np.diff(paired) < 0).any():
                what = "the rows are also in" if self.differences else "the same rows in"
                fix = (
                    f"; keys={keys} ignores it" if apart and path == "result" and ROW_NAME not in keys else ""
                )
                self.differences.append(f"{path}: {what} another order{fix}")
        return self

    def _paired(self, path: str, got: Frame, want: Frame, keys: Columns, found: Identities) -> Positions:
        """Compare the rows that share their keys, and give their places in the result."""
        partners, ours, theirs = found.partners(), _namer(keys, 0), _namer(keys, 1)
        if len(repeats(found.want)):
            ours, theirs = (partial(_numbered, name) for name in (ours, theirs))
        kept, known = np.flatnonzero(partners >= 0), np.isin(found.got, found.want)
        extra = np.ones(len(found.got), bool)
        extra[partners[kept]] = False
        for what, rows, name in (
            ("missing row", np.flatnonzero(partners < 0), theirs),
            ("extra row", np.flatnonzero(extra & ~known), ours),
            ("extra row with duplicate keys", np.flatnonzero(extra & known), ours),
        ):
            self._list(path, (f"{path}: {what} [{name(row)}]" for row in rows[:NAMED]), len(rows))
        got, want = _rows(got, partners[kept]), _rows(want, kept)
        self._same(f"rownames({path})", got.rows, want.rows)
        self._members(path, got.columns, want.columns, lambda row: theirs(kept[row]))
        return partners[kept]

    def _list(self, path: str, first: Iterable[str], count: int) -> None:
        self.differences += first
        if count > NAMED:
            self.differences.append(f"{path}: and {count - NAMED:,} more like these")

    def _differ(self, path: str, got: object, want: object) -> None:
        self.differences.append(f"{path}: got {got}, expected {want}")

    def _same(self, path: str, got: object, want: object) -> bool:
        if got != want:
            self._differ(path, *_briefly(got, want))
        return got == want

    def _members(self, path: str, got: Any, want: Any, rows: RowNames | None = None) -> None:
        self._same(f"names({path})", list(got), list(want))
        for name in want:
            if name in got:
                self.values(got[name], want[name], f"{path}[{name!r}]", rows)

    def _labels(self, path: str, got: Text | Factor, want: Text | Factor, rows: RowNames | None) -> None:
        if self._same(f"length({path})", length(got), length(want)):
            self._cells(path, got, want, np.flatnonzero(labels(got) != labels(want)), rows or str)

    def _times(self, path: str, got: Times, want: Times, rows: RowNames | None) -> None:
        if self._same(f"length({path})", length(got), length(want)):
            same = (got.values == want.values) | (np.isnan(got.values) & np.isnan(want.values))
            self._cells(path, got, want, np.flatnonzero(~same), rows or str)

    def _cells(self, path: str, got: Vector, want: Vector, wrong: Positions, rows: RowNames) -> None:
        lines = (f"{path}[{rows(i)}]: got {cell(got, i)}, expected {cell(want, i)}" for i in wrong[:NAMED])
        self._list(path, lines, len(wrong))

    def _numbers(self, path: str, got: Floats, want: Floats, names: Sequence[Names | RowNames]) -> None:
        if not self._same(f"shape({path})", got.shape, want.shape):
            return
        finite = np.isfinite(got) & np.isfinite(want)
        with np.errstate(all="ignore"):
            gap = np.where(finite, np.abs(got - want), 0.0)
            close = finite & (gap <= np.maximum(self.relative * np.abs(want), self.absolute))
            error = gap / np.maximum(np.abs(want), ABSOLUTE / RELATIVE)
        self.worst = max(self.worst, float(error[finite].max(initial=0.0)))
        same_gap = np.isnan(got) & np.isnan(want)
        if self.gaps != "alike" and same_gap.any():
            is_na = is_na_real(want)
            same_gap &= (is_na_real(got) == is_na) | (is_na & (self.gaps == "either"))
        wrong = np.argwhere(~(close | same_gap | (got == want)))
        for place in wrong[:NAMED].tolist():
            where = ", ".join(
                axis(i) if callable(axis) else repr(axis[i] if axis else i)
                for axis, i in zip(names, place, strict=True)
            )
            at = path if want.shape == (1,) and not names[0] else f"{path}[{where}]"
            self._differ(at, spell(float(got[*place])), spell(float(want[*place])))
        self._list(path, (), len(wrong))


def _checked(keys: list[str], want: Any) -> list[str]:
    if not isinstance(want, Frame):
        raise InputError(f"`keys` is for data frames, and the reference is a {_kind(want)}. Leave it out.")
    usable = [name for name, column in want.columns.items() if is_vector(column)]
    if not keys or not set(keys) <= set(usable):
        raise InputError(f"`keys` is {keys}. Choose from the reference's columns, {usable}.")
    return keys


def _shared(got: Frame, want: Frame) -> Columns:
    """The columns that could pair the rows."""
    pairs = {name: (got.columns.get(name), column) for name, column in want.columns.items()}
    if (ours := named_rows(got)) and (theirs := named_rows(want)):
        pairs = {ROW_NAME: (Text(ours), Text(theirs)), **pairs}
    return {
        name: (a, b) for name, (a, b) in pairs.items() if is_vector(a) and is_vector(b) and comparable(a, b)
    }


def _namer(keys: Columns, side: int) -> RowNames:
    return partial(row_name, {name: pair[side] for name, pair in keys.items()})


def _numbered(name: RowNames, row: int) -> str:
    return f"{row}: {name(row)}"


def _height(frame: Frame) -> int:
    return length(frame) if frame.columns else 0


def named_rows(frame: Frame) -> Names:
    """Row names, unless they are the row numbers that sorting and filtering leave behind."""
    return None if all(x.isdecimal() or _ROW_NUMBER.fullmatch(x) for x in frame.rows or ()) else frame.rows


def _rows(frame: Frame, at: Positions) -> Frame:
    names = named_rows(frame)
    return Frame(take(frame, at).columns, names and tuple(names[i] for i in at))


def _briefly(got: object, want: object) -> tuple[str, str]:
    """Long names and levels are shown from where they part."""
    sides = [x if isinstance(x, tuple | list) else () for x in (got, want)]
    if max(map(len, sides)) <= 4 * NAMED:
        return repr(got), repr(want)
    at = next((i for i, (a, b) in enumerate(zip(*sides, strict=False)) if a != b), min(map(len, sides)))
    ours, theirs = (f"{x[at : at + NAMED]!r} from place {at:,} of {len(x):,}" if x else "none" for x in sides)
    return ours, theirs


def _like(value: Any, other: Any) -> Any:
    """Python has one type where R has two: a DataFrame may be a matrix, and a record a named vector."""
    if isinstance(value, Frame) and isinstance(other, Matrix):
        columns = list(value.columns.values())
        if all(type(x) is Num for x in columns):
            cells = np.column_stack([x.values for x in columns]) if columns else np.empty((0, 0))
            return Matrix(cells, tuple(value.columns) or None, value.rows)
    if isinstance(value, Num) and value.names and isinstance(other, Record):
        return Record({name: num(x) for name, x in zip(value.names, value.values, strict=True)})
    if isinstance(value, Text) and not value.values and isinstance(other, Seq):
        return Seq(())  # an empty column of objects
    return value


def _row_names(frame: Frame) -> Names:
    """R's frames have the row names 1 to n when they have no others."""
    numbered = frame.rows == tuple(str(i + 1) for i in range(len(frame.rows or ())))
    return None if numbered else frame.rows


def _kind(value: Any) -> str:
    return "None" if value is None else type(value).__name__


def _ending(outcome: Outcome) -> str:
    ending = outcome.raised or ("a refusal" if outcome.stopped else "a value")
    return f"{ending} ({outcome.message})" if outcome.message else ending


def _warning(outcome: Outcome) -> str:
    return f"a warning ({outcome.message})" if outcome.warned else "no warning"
