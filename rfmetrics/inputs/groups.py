"""R's ``group_by()``: factor levels or the C locale give the order, and the missing group is kept and last."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.inputs.encoding import Encoded, encode, recode
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array


class Groups(NamedTuple):
    """`codes` gives each row's group. For each key column, `keys` holds an `Encoded` with a code a group."""

    codes: Array
    size: int
    keys: dict[Any, Encoded]

    def key_columns(self, index: Array) -> dict[Any, Any]:
        """The keys of the groups in `index`, each in its column's own type."""
        return {name: _decode(key, index) for name, key in self.keys.items()}

    def outer_starts(self) -> Array:
        """Where each run of groups that share all keys but the last begins."""
        changes = np.arange(self.size) == 0
        for key in list(self.keys.values())[:-1]:
            changes[1:] |= key.codes[1:] != key.codes[:-1]
        return np.flatnonzero(changes)


def group_rows(columns: Mapping[Any, Any]) -> Groups:
    """Number the combinations of keys that occur."""
    groups = None
    for name, column in columns.items():
        key = _in_order(encode(column, "by"))
        width = len(key.values) + 1
        complete = key.codes.min(initial=0) >= 0
        if groups is None and complete and not key.declared:  # its codes are the groups already
            groups = Groups(key.codes, width - 1, {name: key._replace(codes=np.arange(width - 1))})
            continue
        codes = key.codes if complete else np.where(key.codes < 0, np.int32(width - 1), key.codes)
        if groups is not None:
            codes = groups.codes.astype(np.int64) * width + codes
        occurring = _in_order(encode(codes, "by"))
        outer, own = np.divmod(np.asarray(occurring.values, dtype=np.int64), width)
        keys = {} if groups is None else {n: k._replace(codes=k.codes[outer]) for n, k in groups.keys.items()}
        keys[name] = key._replace(codes=np.where(own == width - 1, -1, own))
        groups = Groups(occurring.codes, len(own), keys)
    assert groups is not None
    return groups


def _in_order(key: Encoded) -> Encoded:
    if key.declared:
        return key._replace(values=pd.Index(key.values))
    values = pd.Index(key.values, tupleize_cols=False)
    if values.is_monotonic_increasing:
        return key._replace(values=values)
    mixed = values.inferred_type.startswith("mixed")
    order = (values.astype(str) if mixed else values).argsort()
    return Encoded(recode(key.codes, np.argsort(order), len(order)), values[order])


def _decode(key: Encoded, index: Array) -> Any:
    codes = key.codes[index]
    if key.declared:
        return pd.Categorical.from_codes(codes, key.values, ordered=key.ordered)
    if isinstance(key.values.dtype, np.dtype) and key.values.dtype.kind == "f" and (codes < 0).any():
        return np.append(key.values.to_numpy(np.float64), NA)[codes]
    values = pd.array(key.values) if key.values.dtype.kind in "iu" and (codes < 0).any() else key.values.array
    return values.take(codes, allow_fill=True)
