"""A table of named columns, whatever holds it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Column, Layout
from rfmetrics.rbase.conditions import InputError, nearest
from rfmetrics.summaries.rows import Array

if TYPE_CHECKING:
    from rfmetrics.typing import Table

_SHORT_TEXT = 1000  # below this, converting every cell costs less than building an index
_LISTS = list, tuple, pd.Index

Change: TypeAlias = Callable[[Column], Column]


def column_range(names: Sequence[Hashable], first: Hashable, last: Hashable) -> Sequence[Hashable]:
    """R's ``first:last``, which may run backwards."""
    start, end = names.index(first), names.index(last)
    return names[start : end + 1] if start <= end else names[end : start + 1][::-1]


class Text(NamedTuple):
    """A column of few distinct texts, ``labels[codes]``, not yet in any library's string type."""

    labels: Sequence[str | None]
    codes: Array

    def array(self) -> "Array | pd.api.extensions.ExtensionArray":
        if len(self.codes) < _SHORT_TEXT:
            return np.array(self.labels, dtype=object)[self.codes]
        return pd.Index(self.labels).array.take(self.codes)


ResultColumns: TypeAlias = Mapping[Any, "Text | Array | pd.api.extensions.ExtensionArray"]


class Frame:
    """`names` are the columns'; `numbered` marks those that are only pandas' default 0, 1, 2, ..."""

    names: Sequence[Hashable]
    numbered = is_lazy = False

    @property
    def layout(self) -> Layout:
        return ()

    def __len__(self) -> int:
        raise NotImplementedError

    def _read(self, name: Hashable, argument: str) -> Column:
        raise NotImplementedError

    def _count(self, name: Hashable) -> int:
        return self.names.count(name)

    def expect(self, names: Iterable[object]) -> None:
        """Tell a frame that `is_lazy` which columns will be read. What names none is ignored."""

    def column(self, name: object, argument: str) -> Column:
        """The column that an argument names. The rows of one frame pair, so it has no layout."""
        return self._read(self.checked(name, argument), argument)

    def checked(self, name: object, argument: str) -> Hashable:
        """The name, if it is that of exactly one column."""
        if name is None:
            raise InputError(f"`{argument}` is missing. Give the name of a column.")
        if not isinstance(name, str) and (pd.api.types.is_list_like(name) or isinstance(name, slice)):
            raise InputError(
                f"`{argument}` must be a column name, not values. Add them to the frame, and name that column."
            )
        if (count := self._count(name)) == 0:
            raise InputError(
                f"`{argument}` names {name!r}, which is not a column. {nearest(name, self.names)}"
            )
        if count > 1:
            raise InputError(
                f"`{argument}` names {name!r}, which is more than one column. Rename the others."
            )
        return name

    def listed(self, items: object, argument: str) -> list[Hashable]:
        """The columns that an argument names: one, a list or, in R's ``...``, ``slice("VF", "L")`` for ``VF:L``."""
        if isinstance(items, slice):
            items = column_range(
                self.names, *(self.checked(end, argument) for end in (items.start, items.stop))
            )
        return [self.checked(name, argument) for name in (items if isinstance(items, _LISTS) else [items])]

    def select(self, names: Sequence[Hashable] | None = None) -> Column:
        """Some of the columns side by side, or all of them."""
        if names is None:
            return Column(self, names=self.names, layout=self.layout)
        return Column(self, names=names)

    def changed(self, changes: Mapping[Hashable, Change]) -> "Frame":
        """With some columns passed through a function that works row by row."""
        changed = {
            name: change(self._read(name, str(name))) for name, change in changes.items() if self._count(name)
        }
        return ColumnFrame(changed, self)

    def weights_are(self, name: Hashable) -> str | None:
        """Whether this column is a "frequency" or an "importance", if the frame says."""
        return None

    def matrix(self) -> Array | None:
        """All the columns as one matrix of floats, if that costs nothing."""
        return None

    def result(self, columns: ResultColumns, keys: int = 0) -> "Table":
        """A table to hand back to whoever passed this frame. Its first columns are so many `keys` of this one."""
        return pd.DataFrame(
            {k: v.array() if isinstance(v, Text) else v for k, v in columns.items()}, copy=False
        )


class ColumnFrame(Frame):
    """Columns that have been read already, alone or in place of some of a `base` frame's."""

    def __init__(self, columns: Mapping[Hashable, Column], base: Frame | None = None) -> None:
        self._columns, self._base, self.names = columns, base, list(columns) if base is None else base.names

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()) if self._base is None else self._base)

    def _read(self, name: Hashable, argument: str) -> Column:
        return (
            self._columns[name]
            if name in self._columns or self._base is None
            else self._base._read(name, argument)
        )

    def weights_are(self, name: Hashable) -> str | None:
        return None if self._base is None else self._base.weights_are(name)

    def result(self, columns: ResultColumns, keys: int = 0) -> "Table":
        return super().result(columns) if self._base is None else self._base.result(columns, keys)
