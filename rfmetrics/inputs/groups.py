"""R's ``group_by()``: factor levels or the C locale give the order, and the missing group is kept and last."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Coded, Column, Dictionary, Order, occurring
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.inputs.encoding import encode
from rfmetrics.rbase.levels import kind_of, level_name, level_order, plain_label
from rfmetrics.summaries.rows import Array


class Groups(NamedTuple):
    """`codes` gives each row's group. For each key column, `keys` has a code a group."""

    codes: Array
    size: int
    keys: dict[Hashable, Coded]

    def key_columns(self, index: Array) -> "dict[Hashable, Array | pd.api.extensions.ExtensionArray]":
        """The keys of the groups in `index`, each in its column's own type."""
        return {name: key.take(index).decoded() for name, key in self.keys.items()}

    def take(self, index: Array) -> "Groups":
        """The keys of some groups, without rows."""
        return Groups(index[:0], len(index), {name: key.take(index) for name, key in self.keys.items()})


def groups_in(frame: Frame, keys: Sequence[Hashable], argument: str = "by") -> Groups:
    """Number the combinations that occur in some columns of a frame."""
    groups = None
    for name in keys:
        column = frame.column(name, argument)
        key = encode(column, argument)
        # A nullable type stays one.
        if column.missing is not None and key.dictionary.values.dtype.kind in "iub":
            key = Coded(key.codes, Dictionary(pd.Index(pd.array(key.dictionary.values))))
        key = _in_order(key)
        width = key.dictionary.size + 1
        complete = key.codes.min(initial=0) >= 0
        # The codes are the groups, unless the column came with values that no row holds.
        if groups is None and complete and (not column.dictionary or occurring(key.codes, width - 1).all()):
            groups = Groups(key.codes, width - 1, {name: Coded(np.arange(width - 1), key.dictionary)})
            continue
        codes = key.codes if complete else np.where(key.codes < 0, np.int32(width - 1), key.codes)
        if groups is not None:
            codes = groups.codes.astype(np.int64) * width + codes
        found = _in_order(encode(codes, "by"))
        outer, own = np.divmod(np.asarray(found.dictionary.values, dtype=np.int64), width)
        held = (
            {} if groups is None else {earlier: coded.take(outer) for earlier, coded in groups.keys.items()}
        )
        held[name] = Coded(np.where(own == width - 1, -1, own), key.dictionary)
        groups = Groups(found.codes, len(own), held)
    assert groups is not None
    return groups


def group_rows(*codes: Array) -> Groups:
    """The groups that some arrays make."""
    return groups_in(ColumnFrame(dict(enumerate(map(Column, codes)))), range(len(codes)))


def _in_order(key: Coded) -> Coded:
    if key.dictionary.order >= Order.FACTOR:
        return key
    values = pd.Index(key.dictionary.values, tupleize_cols=False)
    if values.is_monotonic_increasing and not values.hasnans:
        return Coded(key.codes, Dictionary(values))
    present = np.flatnonzero(~values.isna())  # a dictionary may hold NaN
    order = present[_ascending(values[present])]
    new_codes = np.full(len(values), -1)
    new_codes[order] = np.arange(len(order))
    return key.recoded(new_codes, Dictionary(values[order]))


def _ascending(values: pd.Index) -> Array:
    if not values.inferred_type.startswith("mixed"):
        return np.asarray(values.argsort())
    labels = list(map(plain_label, values))
    if set(map(kind_of, labels)) in ({"numbers"}, {"dates"}):
        return np.array(level_order(labels), np.intp)
    return np.argsort(list(map(level_name, labels)), kind="stable")
