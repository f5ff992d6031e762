"""Any vector as integer codes and the distinct values they stand for."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import as_vector
from rfmetrics.containers.column import Coded, Dictionary, code_dtype, occurring, recode
from rfmetrics.containers.few_labels import array_words, encode_few
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array

_WIDEST_DIRECT_RANGE = 1 << 20
_HEAD = 4096  # so many 0/1 labels usually show both classes
# pandas 2 compares text as C strings, and so merges labels that differ after a NUL, or in a lone surrogate.
_CUTS_TEXT = len(pd.unique(np.array(["", "\0"], object))) == 1


def encode(x: object, name: str, most: int | None = None) -> Coded:
    """Encode a vector, refusing one with more than `most` distinct values. New dictionaries are in no set order."""
    column = as_vector(x, name)
    values, missing = column.array, column.missing
    if column.dictionary is not None:
        coded = Coded(values, column.dictionary)
    elif missing is None or not missing.any():
        coded = _encode(values, name, most)
    else:
        present = _encode(values[~missing], name, most)
        coded = Coded(np.full(len(values), -1, code_dtype(present.dictionary.size)), present.dictionary)
        coded.codes[~missing] = present.codes
    if most is not None and coded.dictionary.size > most:
        if coded.dictionary.spare:
            coded = coded.compacted()
        check_count(coded.dictionary.size, name, most)
    return coded


def check_count(count: int, name: str, most: int | None) -> None:
    if most is not None and count > most:
        raise InputError(
            f"`{name}` has more than {most:,} distinct values, the limit for classes. If these are scores, "
            "turn them into classes first, or use a metric that takes scores."
        )


def _encode(x: Array, name: str, most: int | None) -> Coded:
    if len(x) and (coded := _from_numbers(x)):
        return coded
    try:
        if x.dtype.kind in "OSU" and (few := encode_few([x], array_words, _factorize_rows)):
            return few
        return _factorize(x) if most is None or len(x) <= blocks.BLOCK else _factorize_blocks(x, name, most)
    except TypeError:
        raise InputError(f"`{name}` holds lists or other containers. Pass one label a row.") from None


def _factorize(x: Array) -> Coded:
    if x.dtype.kind in "SU" and len(x) > _HEAD and x.itemsize:  # pandas would make an object of each row
        codes = np.zeros(len(x), np.intp)
        for word in array_words(x):
            own, distinct = pd.factorize(word, size_hint=256)
            codes, combined = pd.factorize(codes * len(distinct) + own, size_hint=256)
        examples = np.empty(len(combined), np.intp)
        examples[codes] = np.arange(len(x))
        return Coded(codes, Dictionary(x[examples].astype(object)))
    if x.dtype.kind in "TV" or x.dtype in (np.float16, np.longdouble):  # pandas hashes none of these
        x = np.fromiter(x, object, len(x))
    if _CUTS_TEXT and x.dtype.kind in "OU" and _unfit_for_c(x):  # a None makes it compare objects
        codes, values = pd.factorize(np.append(x, np.array(None)), size_hint=256)
        return Coded(codes[:-1], Dictionary(values))
    codes, values = pd.factorize(x, size_hint=256)
    return Coded(codes, Dictionary(values))


def _unfit_for_c(x: Array) -> bool:
    """Asking costs far less than comparing all text as objects."""
    try:
        return b"\0" in "".join(x.tolist()).encode()
    except UnicodeEncodeError:
        return True
    except TypeError:  # with anything but text, pandas compares objects anyway
        return False


def _factorize_rows(rows: list[Array]) -> Coded:
    return _factorize(rows[0] if len(rows) == 1 else np.concatenate(rows))


def _factorize_blocks(x: Array, name: str, most: int) -> Coded:
    """Keeps the codes narrow, and stops at the first block that passes the limit."""
    codes = np.empty(len(x), np.int8)
    code_of: dict[Hashable, int] = {}
    for part in blocks.slices(len(x)):
        block = _factorize(x[part])
        check_count(block.dictionary.size, name, most)
        new_codes = [code_of.setdefault(value, len(code_of)) for value in block.dictionary.labels()]
        check_count(len(code_of), name, most)
        codes = codes.astype(code_dtype(len(code_of)), copy=False)
        codes[part] = recode(block.codes, new_codes, len(code_of))
    return Coded(codes, Dictionary(np.fromiter(code_of, object)))


def _from_numbers(x: Array) -> Coded | None:
    """Whole numbers in a short range are their own codes, or nearly."""
    kind, dtype = x.dtype.kind, x.dtype
    if kind == "b":
        return _zero_or_one(x.view(np.int8), dtype)
    if kind == "f":
        with np.errstate(invalid="ignore"):
            whole = x.astype(np.int8)
        coded = _from_numbers(whole) if np.array_equal(whole, x) else None
        return coded and Coded(coded.codes, Dictionary(coded.dictionary.values.astype(np.float64)))
    if kind not in "iu":
        return None
    top = int(x.view(f"u{x.itemsize}").max())  # as unsigned, one pass shows both the sign and the size
    if top <= 1:
        return _zero_or_one(x.view(f"i{x.itemsize}"), dtype)
    low, high = (0, top) if top < 128 else (int(x.min()), int(x.max()))
    if high - low > min(_WIDEST_DIRECT_RANGE, 128 + 4 * len(x)) or high >= 1 << 63:
        return None
    if low or kind == "u":
        shifted = np.empty(len(x), code_dtype(high - low + 1))
        x = np.subtract(x, low, out=shifted, dtype=np.int64, casting="unsafe")
    present = occurring(x, high - low + 1)
    dictionary = Dictionary((present.nonzero()[0] + low).astype(dtype))
    if dictionary.size == len(present):
        return Coded(x, dictionary)
    return Coded(x, dictionary).recoded(present.cumsum() - 1, dictionary)


def _zero_or_one(codes: Array, dtype: np.dtype[np.generic]) -> Coded:
    for head in codes[:_HEAD], codes:
        if 0 < (ones := np.count_nonzero(head)) < len(head):
            return Coded(codes, Dictionary(np.array((0, 1), dtype)))
    return Coded(np.zeros(len(codes), np.int8), Dictionary(np.array([ones > 0], dtype)))
