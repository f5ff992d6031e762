"""What every container is read into: values, and all that the container says about them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rfmetrics.rbase.missing import NA
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array

if TYPE_CHECKING:
    from rfmetrics.containers.frame import Frame
    from rfmetrics.containers.row_arrays import RowArray

_HEAD = 4096  # so many rows usually hold every code


class Order(IntEnum):
    """What is known of the order of some labels."""

    #: Nobody ever chose one.
    PLAIN = 0
    #: The dictionary's may be a factor's, or only that of the rows.
    UNVOUCHED = 1
    #: They may have been a factor, whose order did not survive.
    LOST = 2
    FACTOR = 3
    ORDERED = 4


class Dictionary:
    """The distinct values that codes stand for. If `spare`, those that no row holds mean nothing."""

    __slots__ = ("order", "size", "spare", "values")

    def __init__(self, values: "Array | pd.Index", order: Order = Order.PLAIN, spare: bool = False) -> None:
        self.values, self.order, self.spare, self.size = values, order, spare, len(values)

    def labels(self) -> tuple[Hashable, ...]:
        values = self.values if isinstance(self.values, np.ndarray) else self.values.array
        if isinstance(values, pd.arrays.ArrowExtensionArray):  # its own tolist() costs more than 200 rows do
            return tuple(values.__arrow_array__().to_pylist())
        # tolist() would widen a float32, so that it no longer reads as typed, and turn nanoseconds into integers.
        return tuple(values if values.dtype.kind in "fmM" else self.values.tolist())


class Axis(NamedTuple):
    """One way along which rows are laid out: a table has one, and a raster more."""

    length: int
    name: Hashable = None
    labels: "pd.Index | None" = None


Layout: TypeAlias = tuple[Axis, ...]


class Nested(NamedTuple):
    """A table in each row: how long each is, and all of them end to end."""

    sizes: Array
    rows: "Frame"


@dataclass(slots=True, eq=False)
class Column:
    """A value for each row, or a row of them.

    With a `dictionary` the `values` are codes into it, and -1 is missing. Otherwise `missing` may mark the
    nulls. `names` has the column's name, or one for each column of a matrix or a frame.
    """

    values: "Array | RowArray | Nested | Frame"
    missing: Array | None = None
    dictionary: Dictionary | None = None
    names: Sequence[Hashable] | None = None
    layout: Layout = ()

    def __len__(self) -> int:
        return len(self.values.sizes if isinstance(self.values, Nested) else self.values)

    @property
    def array(self) -> Array:
        """The values, where they are known to be an array."""
        assert isinstance(self.values, np.ndarray)
        return self.values

    @property
    def shape(self) -> tuple[int, ...]:
        if isinstance(self.values, np.ndarray):
            return self.values.shape
        return (
            (len(self),)
            if self.names is None or not hasattr(self.values, "names")
            else (len(self), len(self.names))
        )

    def described(self, names: Sequence[Hashable] | None, layout: Layout) -> "Column":
        """The same values under other names and another layout."""
        return Column(self.values, self.missing, self.dictionary, names, layout)


class Coded(NamedTuple):
    """`codes` index the `dictionary`, and -1 is missing."""

    codes: Array
    dictionary: Dictionary

    def column(self) -> Column:
        return Column(self.codes, None, self.dictionary)

    def take(self, index: Array | slice) -> "Coded":
        return Coded(self.codes[index], self.dictionary)

    def recoded(self, new_codes: Array | Sequence[int], dictionary: Dictionary) -> "Coded":
        """On another dictionary, where each value has its new code."""
        return Coded(recode(self.codes, new_codes, dictionary.size), dictionary)

    def compacted(self) -> "Coded":
        """Without the values that no row holds."""
        used = occurring(self.codes, self.dictionary.size)
        return self.recoded(
            used.cumsum() - 1, Dictionary(self.dictionary.values[used], self.dictionary.order)
        )

    def decoded(self) -> "Array | pd.api.extensions.ExtensionArray":
        """The values themselves, in their own type."""
        values, order = pd.Index(self.dictionary.values, tupleize_cols=False), self.dictionary.order
        if order >= Order.FACTOR:
            return pd.Categorical.from_codes(self.codes, values, ordered=order is Order.ORDERED)
        kind = values.dtype.kind if isinstance(values.dtype, np.dtype) and (self.codes < 0).any() else ""
        if kind == "f":
            return np.asarray(np.append(values.to_numpy(np.float64), NA)[self.codes])
        return (pd.array(values.to_numpy()) if kind in ("i", "u") else values.array).take(
            self.codes, allow_fill=True
        )


def code_dtype(count: int) -> type[np.int8 | np.int16 | np.int32]:
    """The narrowest dtype for so many codes."""
    return np.int8 if count < 1 << 7 else np.int16 if count < 1 << 15 else np.int32


def recode(codes: Array, new_codes: Array | Sequence[int], count: int) -> Array:
    """Replace each code by its new one. Missing stays missing."""
    lookup = np.append(new_codes, -1).astype(code_dtype(count))
    if np.array_equal(lookup[:-1], np.arange(len(lookup) - 1)) and codes.itemsize >= lookup.itemsize:
        return codes
    recoded = np.empty(len(codes), lookup.dtype)
    blocks.each_block(lambda part: lookup.take(codes[part], out=recoded[part], mode="wrap"), len(codes))
    return recoded


def occurring(codes: Array, count: int) -> Array:
    """Which of so many codes some row holds."""
    present = np.zeros(count + 1, bool)  # the last stands for missing
    for part in [slice(_HEAD)] + (blocks.slices(len(codes)) if len(codes) > _HEAD else []):
        present[codes[part].astype(np.intp, copy=False)] = True
        if np.count_nonzero(present[:-1]) == count:
            break
    return present[:-1]


def stacked(parts: Sequence[Coded]) -> Coded:
    """The chunks, files or partitions of one column, end to end."""
    filled = [part.dictionary for part in parts if part.dictionary.size] or [parts[0].dictionary]
    indexes = [pd.Index(dictionary.values, tupleize_cols=False) for dictionary in filled]
    if len({index.dtype.kind for index in indexes}) > 1:  # beside floats, long integers would be rounded
        indexes = [index.astype(object) for index in indexes]
    values, order = _joined(indexes, {dictionary.order for dictionary in filled})
    dictionary = Dictionary(values, order, any(dictionary.spare for dictionary in filled))
    codes = [part.recoded(values.get_indexer(part.dictionary.values), dictionary).codes for part in parts]
    return Coded(np.concatenate(codes), dictionary)


def _joined(indexes: list[pd.Index], orders: set[Order]) -> tuple[pd.Index, Order]:
    """All the values, in an order only if every part bears it out."""
    union = indexes[0].append(indexes[1:]).drop_duplicates()  # pandas 2's unique() compares C strings
    if orders == {Order.PLAIN}:
        return union, Order.PLAIN
    if min(orders) >= Order.FACTOR or orders == {Order.UNVOUCHED}:
        longest = max(indexes, key=len)
        places = (longest.get_indexer(index) for index in indexes)
        if len(longest) == len(union) and all((np.diff(own) > 0).all() for own in places):
            return longest, min(orders)
        # Dask's .astype("category") sorts the values that each partition has.
        if orders == {Order.FACTOR} and all(index.is_monotonic_increasing for index in indexes):
            return union.sort_values(), Order.FACTOR
    return union, Order.LOST
