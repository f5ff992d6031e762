"""Validated columns: what every summary reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# One number for each group: an array, or a NumPy scalar when there are no groups.
Values: TypeAlias = Any

_DOUBLE = np.dtype(np.float64)
_SHORT = 2048  # below this, argmin() has a third of the fixed cost of min()

#: Decorates a function so that it divides by zero and overflows as R does: in silence.
r_arithmetic = np.errstate(all="ignore")


class Columns:
    """A matrix held as separate columns, so that a frame's columns are only ever copied a block at a time."""

    ndim = 2
    dtype = None

    def __init__(self, columns: Sequence[Array]) -> None:
        self.columns = columns
        self.shape = len(columns[0]), len(columns)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Array:
        if isinstance(index, tuple):
            rows, column = index
            return np.asarray(self.columns[column][rows])
        return np.stack([column[index] for column in self.columns]).T


@dataclass(slots=True, eq=False, repr=False)
class Rows:
    """Truth and estimate, row by row.

    With `classes`, truth holds class codes (-1 is missing), and so does the estimate if `predicts_classes`.
    Anything else is numbers (NaN is missing), in any dtype until `take` makes them doubles.
    `groups` holds codes below `n_groups`, or is None. `subgroups` holds the codes of a column that a metric
    compares across; other summaries take no notice of it.
    """

    truth: Array
    estimate: Any
    weights: Array | None = None
    classes: int = 0
    predicts_classes: bool = False
    groups: Array | None = None
    n_groups: int = 1
    subgroups: Array | None = None
    #: The leading axes of this data's summaries, and the columns of its estimate.
    group_shape: tuple[int, ...] = field(init=False)
    width: int = field(init=False)
    cache: dict[object, Any] = field(init=False)
    #: False for rows that stay in partitions elsewhere, and can only be summarised.
    in_memory: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.group_shape = () if self.groups is None else (self.n_groups,)
        self.width = 1 if self.estimate.ndim == 1 else self.estimate.shape[1]
        self.cache = {}

    def __len__(self) -> int:
        return len(self.truth)

    def scores(self, code: int) -> Array:
        """The column of a class, or the only one."""
        column: Array = self.estimate if self.estimate.ndim == 1 else self.estimate[:, code]
        return column

    def replace(self, **changes: Any) -> "Rows":
        """The same rows with some fields changed."""
        return type(self)(**{name: getattr(self, name) for name in Rows.__match_args__} | changes)

    def map(self, change: Callable[["Rows"], "Rows"]) -> "Rows":
        """Apply a change that works row by row, and so can wait for each partition."""
        return change(self)

    def take(self, index: slice | Array) -> "Rows":
        """Some of the rows, with their numbers as doubles."""
        truth, estimate = _take(self.truth, index), _take(self.estimate, index)
        return Rows(
            truth if self.classes else truth.astype(_DOUBLE, copy=False),
            estimate if self.predicts_classes else estimate.astype(_DOUBLE, copy=False),
            None if self.weights is None else self.weights[index].astype(_DOUBLE, copy=False),
            self.classes,
            self.predicts_classes,
            None if self.groups is None else self.groups[index],
            self.n_groups,
            None if self.subgroups is None else self.subgroups[index],
        )

    def whole(self) -> "Rows":
        """All the rows, with their numbers as doubles."""
        ready = (
            (self.classes or self.truth.dtype is _DOUBLE)
            and (self.predicts_classes or self.estimate.dtype is _DOUBLE)
            and (self.weights is None or self.weights.dtype is _DOUBLE)
        )
        return self if ready else self.take(slice(None))

    def missing(self, numbers: bool = True) -> Array | None:
        """Mark the rows that lack a label or, with `numbers`, a number. None if there are none."""
        marks = []
        for values, coded in (self.truth, self.classes), (self.estimate, self.predicts_classes):
            if coded:
                # In a few narrow codes, a search for the byte -1 is quickest.
                short = values.itemsize == 1 and len(values) < _SHORT
                if b"\xff" in values.tobytes() if short else _lowest(values) < 0:
                    marks.append(values < 0)
            elif numbers:
                marks += _nan_marks(values)
        if numbers and self.weights is not None:
            marks += _nan_marks(self.weights)
        for mark in marks[1:]:
            marks[0] |= mark
        return marks[0] if marks else None

    def complete(self, numbers: bool = True) -> "Rows":
        """Without the rows that lack a label or, with `numbers`, a number."""
        if not (numbers or self.classes):
            return self
        if numbers not in self.cache:
            marks = self.missing(numbers)
            self.cache[numbers] = None if marks is None else self._without(marks)
        kept: Rows | None = self.cache[numbers]
        return self if kept is None else kept

    def weighty(self) -> "Rows":
        """Without the rows whose weight is zero or missing."""
        if self.weights is None or _lowest(self.weights) > 0:
            return self
        return self.take(np.flatnonzero(self.weights > 0))

    def _without(self, marks: Array) -> "Rows":
        # A mask copies long runs quickly; row numbers are quicker for short runs and for matrices.
        few = self.truth.ndim == self.estimate.ndim == 1 and 32 * np.count_nonzero(marks) < len(marks)
        return self.take(~marks if few else np.flatnonzero(~marks))


def _take(values: Any, index: slice | Array) -> Any:
    if values.ndim == 2 and isinstance(values, np.ndarray) and not isinstance(index, slice):
        # Far faster than values[index], as long as it follows the layout in memory.
        return values.take(index, axis=0) if values.flags.c_contiguous else values.T.take(index, axis=1).T
    return values[index]


def span(values: Array) -> tuple[Values, Values]:
    """The least and the greatest of a vector: Inf and -Inf if it is empty."""
    if 0 < len(values) < _SHORT:
        return values[values.argmin()], values[values.argmax()]
    return values.min(initial=np.inf), values.max(initial=-np.inf)


def _lowest(values: Array) -> Any:
    """The least value, or NaN if there is one."""
    if values.ndim == 1 and 0 < len(values) < _SHORT:
        return values[values.argmin()]
    return values.min(initial=1)


def _nan_marks(values: Array | Columns) -> list[Array]:
    if isinstance(values, Columns):
        return [mark for column in values.columns for mark in _nan_marks(column)]
    if values.dtype.kind != "f" or (lowest := _lowest(values)) == lowest:
        return []
    if values.ndim == 1:
        return [np.isnan(values)]
    marks = np.zeros(len(values), bool)
    marks[np.nonzero(np.isnan(values))[0]] = True
    return [marks]
