"""Any vector as integer codes and the distinct values they stand for."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import as_vector, library_of
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array

_LOGICAL = np.array([False, True])
_BINARY = np.array([0, 1])
_WIDEST_DIRECT_RANGE = 1 << 20


class Encoded(NamedTuple):
    """`codes` index `values`, and -1 is missing. Unless `declared`, all values occur, in no set order."""

    codes: Array
    values: Any
    declared: bool = False
    ordered: bool = False


def encode(x: Any, name: str, most: int | None = None) -> Encoded:
    """Encode a vector, refusing one with more than `most` distinct values."""
    encoded = _encode(x, name, most)
    _check_count(len(encoded.values), name, most)
    return encoded


def code_dtype(count: int) -> type[np.signedinteger[Any]]:
    """The narrowest dtype for so many codes."""
    return np.int8 if count < 1 << 7 else np.int16 if count < 1 << 15 else np.int32


def recode(codes: Array, new_codes: Any, count: int) -> Array:
    """Replace each code by its new one. Missing stays missing."""
    lookup = np.append(new_codes, -1).astype(code_dtype(count))
    if np.array_equal(lookup[:-1], np.arange(len(lookup) - 1)) and codes.itemsize >= lookup.itemsize:
        return codes
    recoded = np.empty(len(codes), lookup.dtype)
    blocks.each_block(lambda part: lookup.take(codes[part], out=recoded[part], mode="wrap"), len(codes))
    return recoded


def _encode(x: Any, name: str, most: int | None) -> Encoded:
    if type(x) is not np.ndarray or x.ndim != 1:
        library = library_of(x)
        if library == "polars" and type(x).__name__ == "Series" and (encoded := _from_polars(x)):
            return encoded
        if isinstance(getattr(x, "dtype", None), pd.ArrowDtype):
            x, library = pd.array(x).__arrow_array__(), "pyarrow"
        if library == "pyarrow" and (encoded := _from_arrow(x)):
            return encoded
        x = as_vector(x, name)
    if isinstance(x, pd.Categorical):
        return Encoded(x.codes, x.categories, declared=True, ordered=bool(x.ordered))
    if isinstance(x, np.ndarray) and len(x) and (encoded := _from_numbers(x)):
        return encoded
    try:
        return _factorize(x) if most is None or len(x) <= blocks.BLOCK else _factorize_blocks(x, name, most)
    except TypeError:
        raise InputError(f"`{name}` holds lists or other containers. Pass one label a row.") from None


def _factorize(x: Any) -> Encoded:
    return Encoded(*pd.factorize(x.astype(str) if x.dtype.kind == "S" else x, size_hint=256))


def _factorize_blocks(x: Any, name: str, most: int) -> Encoded:
    """Keeps the codes narrow, and stops at the first block that passes the limit."""
    codes = np.empty(len(x), np.int8)
    code_of: dict[Any, int] = {}
    for part in blocks.slices(len(x)):
        block = _factorize(x[part])
        _check_count(len(block.values), name, most)
        new_codes = [code_of.setdefault(value, len(code_of)) for value in block.values.tolist()]
        _check_count(len(code_of), name, most)
        codes = codes.astype(code_dtype(len(code_of)), copy=False)
        codes[part] = recode(block.codes, new_codes, len(code_of))
    return Encoded(codes, np.fromiter(code_of, object))


def _check_count(count: int, name: str, most: int | None) -> None:
    if most is not None and count > most:
        raise InputError(
            f"`{name}` has more than {most:,} distinct values, the limit for classes. If these are scores, "
            "turn them into classes first, or use a metric that takes scores."
        )


def _from_polars(column: Any) -> Encoded | None:
    import polars as pl

    declared = isinstance(column.dtype, pl.Enum)
    if not declared:
        if column.dtype not in (pl.String, pl.Categorical):
            return None
        column = column.cast(pl.Enum(column.unique().drop_nulls().cast(pl.String)))
    values = column.dtype.categories.to_numpy()
    physical = column.to_physical()
    if column.null_count() or len(values) > 127 or physical.dtype != pl.UInt8:
        codes = physical.cast(pl.Int8 if len(values) < 128 else pl.Int32).fill_null(-1).to_numpy()
    else:
        codes = physical.to_numpy().view(np.int8)
    # An Enum's categories are ordered by definition.
    return Encoded(codes, values, declared, ordered=declared)


def _from_arrow(column: Any) -> Encoded | None:
    """Only an ordered dictionary is a factor: any other lists its values as they first appear."""
    if not hasattr(column, "dictionary_encode") or column.type.num_fields:
        return None
    is_dictionary = hasattr(column.type, "index_type")
    if not is_dictionary and "string" not in str(column.type) and not getattr(column.type, "tz", None):
        return None
    labels = (column if is_dictionary else column.dictionary_encode()).to_pandas().array
    if is_dictionary and not labels.ordered:
        labels = labels.remove_unused_categories()
    return Encoded(labels.codes, labels.categories, labels.ordered, labels.ordered)


def _from_numbers(x: Array) -> Encoded | None:
    """Whole numbers in a short range are their own codes, or nearly."""
    kind = x.dtype.kind
    if kind == "b":
        return _zero_or_one(x.view(np.int8), _LOGICAL)
    if kind == "f":
        with np.errstate(invalid="ignore"):
            whole = x.astype(np.int8)
        encoded = _from_numbers(whole) if np.array_equal(whole, x) else None
        return encoded and encoded._replace(values=encoded.values.astype(x.dtype))
    if kind not in "iu" or not x.dtype.isnative:
        return None
    top = int(x.view(f"u{x.itemsize}").max())  # as unsigned, one pass shows both the sign and the size
    if top <= 1:
        return _zero_or_one(x.view(f"i{x.itemsize}"), _BINARY)
    low, high = (0, top) if top < 128 else (int(x.min()), int(x.max()))
    if high - low > min(_WIDEST_DIRECT_RANGE, 128 + 4 * len(x)) or high >= 1 << 63:
        return None
    if low or kind == "u":
        shifted = np.empty(len(x), code_dtype(high - low + 1))
        x = np.subtract(x, low, out=shifted, dtype=np.int64, casting="unsafe")
    present = np.zeros(high - low + 1, bool)
    for part in blocks.slices(len(x)):
        present[x[part].astype(np.intp, copy=False)] = True
        if np.count_nonzero(present) == len(present):
            return Encoded(x, np.arange(low, high + 1))
    return Encoded(recode(x, present.cumsum() - 1, int(present.sum())), present.nonzero()[0] + low)


def _zero_or_one(codes: Array, values: Array) -> Encoded:
    for head in codes[:4096], codes:
        if 0 < (ones := np.count_nonzero(head)) < len(head):
            return Encoded(codes, values)
    return Encoded(np.zeros(len(codes), np.int8), values[1:] if ones else values[:1])
