"""Dask's frames and arrays. Nothing is computed here: each part is read later, by its own adapter."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, final

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Axis, Column, Layout
from rfmetrics.containers.frame import Change, ColumnFrame, Frame
from rfmetrics.containers.from_numpy import array_column, masked_column
from rfmetrics.containers.from_pandas import PandasFrame, series_column
from rfmetrics.containers.from_xarray import axes_of, fill_values, names_of, without_fills
from rfmetrics.rbase.conditions import InputError

if TYPE_CHECKING:
    import dask.array as da
    import dask.dataframe as dd
    from dask.delayed import Delayed
    from xarray import DataArray

# The tasks that deal rows out to other partitions. Those of a disk shuffle's first stage have random names.
_SHUFFLE = re.compile(r"(?!shuffle-partition)[a-z0-9-]*(shuffle|hash-?join)")


@dataclass(eq=False)
class PartitionedFrame(Frame):
    """A frame in parts. Its own columns are those of the `empty` frame, which is enough to check a call.

    `parts` gives the delayed parts with some columns, and `open` makes a frame of one. The levels of the columns
    in `unknown` cannot be told from the empty frame.
    """

    empty: Frame
    parts: Callable[[list[Hashable]], Sequence["Delayed"]]
    open: Callable[..., Frame]
    unknown: Collection[Hashable]

    def __post_init__(self) -> None:
        self.names = self.empty.names

    def _read(self, name: Hashable, argument: str) -> Column:
        return self.empty.column(name, argument)

    def first_part(self, names: list[Hashable]) -> Frame:
        return self.open(self.parts(names)[0].compute())

    def changed(self, changes: Mapping[Hashable, Change]) -> "PartitionedFrame":
        unknown = [name for name in self.unknown if name not in changes]
        opened = partial(_opened_and_changed, self.open, changes)
        return PartitionedFrame(self.empty.changed(changes), self.parts, opened, unknown)


def _opened_and_changed(
    open: Callable[..., Frame], changes: Mapping[Hashable, Change], part: object
) -> Frame:
    return open(part).changed(changes)


def dask_frame(frame: "dd.DataFrame") -> PartitionedFrame:
    empty = _empty(frame)
    unknown = [name for name, dtype in frame.dtypes.items() if _is_unknown(dtype)]
    return PartitionedFrame(PandasFrame(empty), lambda names: frame[names].to_delayed(), PandasFrame, unknown)


def _empty(x: "dd.DataFrame | dd.Series") -> pd.DataFrame | pd.Series:
    from dask.dataframe.dispatch import make_meta

    return make_meta(x)


def _is_unknown(dtype: object) -> bool:
    from dask.dataframe.utils import UNKNOWN_CATEGORIES

    return isinstance(dtype, pd.CategoricalDtype) and UNKNOWN_CATEGORIES in dtype.categories


@final
@dataclass(frozen=True)
class Partitioned:
    """A Dask Series, frame or array as one argument. Each of its parts is read, and then passed through `changes`."""

    collection: Any
    names: Sequence[Hashable] | None = None
    layout: Layout = ()
    changes: tuple[Change, ...] = ()

    @property
    def ndim(self) -> int:
        return int(self.collection.ndim)

    @property
    def is_array(self) -> bool:
        return not hasattr(type(self.collection), "divisions")

    def changed(self, change: Change) -> "Partitioned":
        return replace(self, changes=(*self.changes, change))


def dask_column(x: "dd.Series | dd.DataFrame | da.Array", name: str) -> Partitioned:
    if not hasattr(type(x), "to_delayed") or not hasattr(x, "ndim"):
        raise InputError(f"`{name}` is a Dask {type(x).__name__}. Pass a Series, a DataFrame or an array.")
    return Partitioned(x)


def lazy_xarray_column(x: "DataArray") -> Partitioned:
    return Partitioned(x.data, names_of(x), axes_of(x), (partial(without_fills, fill_values(x)),))


def side_by_side(given: Mapping[str, Partitioned]) -> tuple[PartitionedFrame, list[Layout]]:
    """The arguments of one call as the columns of a frame, cut as the first is cut; and the layout of each."""
    first_name, first = next(iter(given.items()))
    row_axes = first.ndim if first.is_array else 1
    cut = {name: _cut(x, name, first, first_name, row_axes) for name, x in given.items()}
    readers = {name: partial(_read_part, name, x.names, x.changes, row_axes) for name, x in cut.items()}
    empty = [
        np.zeros((0,) * row_axes + x.collection.shape[row_axes:], x.collection.dtype)
        if x.is_array
        else _empty(x.collection)
        for x in cut.values()
    ]
    unknown = [name for name, x in zip(cut, empty, strict=True) if _is_unknown(getattr(x, "dtype", None))]
    parts, opened = _parts_together(cut), partial(_frame_of_pieces, readers)
    frame = PartitionedFrame(opened(empty), lambda names: parts, opened, unknown)
    return frame, [x.layout[:row_axes] for x in cut.values()]


def _cut(x: Partitioned, name: str, first: Partitioned, first_name: str, row_axes: int) -> Partitioned:
    if not x.is_array:
        return x
    array, model = x.collection, first.collection
    comparable = first.is_array and not np.isnan(model.size + array.size)
    if array.ndim - row_axes not in (0, 1) or (comparable and array.shape[:row_axes] != model.shape):
        raise InputError(
            f"`{name}` has shape {array.shape}, which does not pair with `{first_name}`. "
            "Give both the same shape; probabilities add a last axis with a column for each class."
        )
    chunks = dict(enumerate(model.chunks)) if comparable else {}
    array = array.rechunk(chunks | ({row_axes: -1} if array.ndim > row_axes else {}))
    names = x.names if array.ndim > row_axes or array.ndim == 1 else None
    return Partitioned(array, names, x.layout or tuple(map(Axis, array.shape)) * comparable, x.changes)


def _parts_together(given: Mapping[str, Partitioned]) -> Sequence["Delayed"]:
    """Each part is a piece of every input. Computed apart, columns of one shuffled frame come in different orders."""
    import dask.dataframe as dd
    from dask.dataframe.dask_expr._expr import are_co_aligned
    from dask.delayed import delayed

    (first_name, first), collections = next(iter(given.items())), [x.collection for x in given.values()]
    for name, x in given.items():
        if x.collection.npartitions != first.collection.npartitions:
            raise InputError(
                f"`{first_name}` has {first.collection.npartitions} partitions but `{name}` has "
                f"{x.collection.npartitions}. Rows pair within partitions: take both from one Dask DataFrame."
            )
    if not any(x.is_array for x in given.values()) and are_co_aligned(*(x.expr for x in collections)):
        options = {"meta": (None, object), "enforce_metadata": False, "align_dataframes": False}
        return list(dd.map_partitions(_pieces, *collections, **options).to_delayed())
    parts = [np.array(x.to_delayed(), dtype=object).ravel().tolist() for x in collections]
    shuffles = [_shuffles(own[0]) for own in parts]
    if any(own != shuffles[0] for own in shuffles) and not all(
        getattr(x, "known_divisions", 0) for x in collections
    ):
        raise InputError(
            f"{', '.join(f'`{name}`' for name in given)} come from different shuffles or joins, which leave "
            "rows in no set order. Pass them as columns of one Dask DataFrame."
        )
    return [delayed(_pieces)(*pieces) for pieces in zip(*parts, strict=True)]


def _shuffles(part: "Delayed") -> set[str]:
    names = {str(key[0] if isinstance(key, tuple) else key) for key in part.dask}
    return set(filter(_SHUFFLE.match, names))


def _pieces(*pieces: object) -> tuple[object, ...]:
    return pieces


def _frame_of_pieces(readers: Mapping[str, Callable[..., Column]], pieces: Sequence[object]) -> Frame:
    return ColumnFrame(
        {name: read(piece) for (name, read), piece in zip(readers.items(), pieces, strict=True)}
    )


def _read_part(
    name: str, names: Sequence[Hashable] | None, changes: Sequence[Change], row_axes: int, piece: object
) -> Column:
    if isinstance(piece, pd.Series):
        column = series_column(piece, name)
    elif isinstance(piece, pd.DataFrame):
        column = PandasFrame(piece).select()
    else:
        block = np.asanyarray(piece)
        block = block.reshape(-1, *block.shape[row_axes:])
        column = (
            masked_column(block, name) if isinstance(block, np.ma.MaskedArray) else array_column(block, name)
        )
        column = column.described(names, ())
    for change in changes:
        column = change(column)
    return column


def mapped_series(x: Partitioned, change: Callable[[Column], pd.Categorical]) -> "dd.Series":
    """A Dask Series of classes, each part of which comes from that of `x`."""
    of_part = partial(_changed_series, change)
    mapped: dd.Series = x.collection.map_partitions(of_part, meta=of_part(_empty(x.collection)))
    return mapped


def _changed_series(change: Callable[[Column], pd.Categorical], part: pd.Series) -> pd.Series:
    return pd.Series(change(series_column(part, "x")), index=part.index, name=part.name)
