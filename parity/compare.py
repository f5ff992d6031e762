"""Where two outcomes differ: stops, warnings, shape, names, order, NA against NaN, and numbers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parity.case import RELATIVE, Outcome
from parity.codec import spell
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
    labels_of,
    num,
)

# A result near zero is a difference of terms near one, so its error is absolute, not relative.
ABSOLUTE = 1e-13


@dataclass
class Comparison:
    """Collects `differences`, each naming its cell, and the `worst` relative error among the numbers."""

    relative: float = RELATIVE
    absolute: float = ABSOLUTE
    differences: list[str] = field(default_factory=list)
    worst: float = 0.0

    def outcomes(self, got: Outcome, want: Outcome) -> "Comparison":
        if (got.stopped, got.raised) != (want.stopped, want.raised):
            self._differ("result", _ending(got), _ending(want))
        elif not (got.stopped or got.raised):
            self.values(got.value, want.value)
            if got.warned != want.warned:
                self._differ("result", _warning(got), _warning(want))
        return self

    def values(self, got: Any, want: Any, path: str = "result") -> "Comparison":
        got, want = _like(got, want), _like(want, got)
        if type(got) is not type(want):
            self._differ(path, _kind(got), _kind(want))
            return self
        match want:
            case Num():
                if self._same(f"names({path})", got.names, want.names):
                    self._numbers(path, got.values, want.values, [want.names])
            case Matrix():
                same_columns = self._same(f"colnames({path})", got.columns, want.columns)
                if self._same(f"rownames({path})", got.rows, want.rows) and same_columns:
                    self._numbers(path, got.values, want.values, [want.rows, want.columns])
            case Text():
                self._labels(path, labels_of(got), labels_of(want))
            case Factor():
                self._same(f"levels({path})", got.levels, want.levels)
                self._same(f"is.ordered({path})", got.ordered, want.ordered)
                self._labels(path, labels_of(got), labels_of(want))
            case Frame():
                self._same(f"rownames({path})", _row_names(got), _row_names(want))
                self._members(path, got.columns, want.columns)
            case Record():
                self._members(path, got.items, want.items)
            case Seq():
                if self._same(f"length({path})", len(got.items), len(want.items)):
                    for i, pair in enumerate(zip(got.items, want.items, strict=True)):
                        self.values(pair[0], pair[1], f"{path}[{i}]")
            case Surv() | Quantiles():
                for name, part in vars(want).items():
                    self._numbers(f"{path}.{name}", getattr(got, name), part, [None] * part.ndim)
            case _:
                self._same(path, got, want)
        return self

    def _differ(self, path: str, got: object, want: object) -> None:
        self.differences.append(f"{path}: got {got}, expected {want}")

    def _same(self, path: str, got: object, want: object) -> bool:
        if got != want:
            self._differ(path, repr(got), repr(want))
        return got == want

    def _members(self, path: str, got: Any, want: Any) -> None:
        self._same(f"names({path})", list(got), list(want))
        for name in want:
            if name in got:
                self.values(got[name], want[name], f"{path}[{name!r}]")

    def _labels(self, path: str, got: list[Any], want: list[Any]) -> None:
        if self._same(f"length({path})", len(got), len(want)):
            for i, pair in enumerate(zip(got, want, strict=True)):
                self._same(f"{path}[{i}]", *pair)

    def _numbers(self, path: str, got: Floats, want: Floats, names: list[Any]) -> None:
        if not self._same(f"shape({path})", got.shape, want.shape):
            return
        finite = np.isfinite(got) & np.isfinite(want)
        with np.errstate(all="ignore"):
            gap = np.where(finite, np.abs(got - want), 0.0)
            close = finite & (gap <= np.maximum(self.relative * np.abs(want), self.absolute))
            error = gap / np.maximum(np.abs(want), ABSOLUTE / RELATIVE)
        self.worst = max(self.worst, float(error[finite].max(initial=0.0)))
        same_gap = np.isnan(got) & np.isnan(want) & (is_na_real(got) == is_na_real(want))
        for cell in np.argwhere(~(close | same_gap | (got == want))).tolist():
            where = ", ".join(repr(axis[i] if axis else i) for axis, i in zip(names, cell, strict=True))
            at = path if want.shape == (1,) and not names[0] else f"{path}[{where}]"
            self._differ(at, spell(float(got[*cell])), spell(float(want[*cell])))


def _like(value: Any, other: Any) -> Any:
    """Python has one type where R has two: a DataFrame may be a matrix, and a record a named vector."""
    if isinstance(value, Frame) and isinstance(other, Matrix):
        columns = list(value.columns.values())
        if all(isinstance(x, Num) for x in columns):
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
