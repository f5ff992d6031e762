"""The text of a column as numbers or as labels."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from itertools import accumulate
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rfmetrics.files.rows import holds
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import spellings
from rfmetrics.rbase.missing import NA

Label: TypeAlias = str | bool | int | float

# What other programs write for a missing value. None of them is a number, but any could be a class.
_OTHER_GAPS = frozenset({"na", "n/a", "#n/a", "<na>", "null", "nan"})
_LOGICAL = {
    spell(word): word == "true" for word in ("true", "false") for spell in (str, str.upper, str.title)
}
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,18})(\.0+|,0{1,2})?", re.ASCII)
# Programs sign their exponents. Without a sign, 1E5 is as likely a name.
_EXPONENT = re.compile(r"-?[1-9]([.,]\d{1,16})?[eE][-+]\d{1,3}", re.ASCII)
_AMOUNT = re.compile(r"[-+\u2212(']*([$€£¥]\s?-?)?[\d.,]*\d\s?[$€£¥]?\)?|-?\d+[.,]\d+\s?[^\W\d]+")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_SPACES = "[ \u00a0\u202f\u2009'\u2019]"
_SIGN = "[-+\u2212]"
_MARK_NAMES = {".": "point", ",": "comma"}


def _number_pattern(decimal: str) -> re.Pattern[str]:
    thousands = r"\." if decimal == "," else ","
    whole = rf"[1-9]\d{{0,2}}(?:(?:{thousands}|{_SPACES})\d{{3}})+|\d*"
    return re.compile(rf"({_SIGN}?)({whole})(?:[{decimal}](\d*))?(?:[eE]([-+]?\d{{1,4}}))?(\s?%)?", re.ASCII)


_NUMBER = {decimal: _number_pattern(decimal) for decimal in _MARK_NAMES}


def plain_values(labels: Iterable[str]) -> dict[str, Label]:
    """Each label as a number or a logical if that loses nothing in any of them, and otherwise as it is."""
    values = {label: _plain_value(label) for label in labels}
    beside_floats = any(isinstance(value, float) for value in values.values())
    exact = 2**53 if beside_floats else 2**63
    if any(isinstance(v, str) or (isinstance(v, int) and abs(v) >= exact) for v in values.values()):
        return {label: label for label in values}
    return values


def key_values(labels: list[str], separator: str) -> dict[str, Label]:
    """As `plain_values`, but write.csv2()'s 0,5 is a number too, unless a comma could mark thousands."""
    pointed = {label: label.replace(",", ".") for label in labels}
    values = plain_values(pointed.values())
    if separator == "," or any(
        isinstance(values[text], str) or (text != label and _parse(label, ".") is not None)
        for label, text in pointed.items()
    ):
        return plain_values(labels)
    return {label: values[text] for label, text in pointed.items()}


def _plain_value(label: str) -> Label:
    if label in _LOGICAL:
        return _LOGICAL[label]
    if whole := _WHOLE.fullmatch(label):
        return int(whole[1])
    if _EXPONENT.fullmatch(label):
        number = Decimal(label.replace(",", "."))
        if abs(number) < 2**63 and number == int(number):
            return int(number)
        return float(number) if 0 < abs(float(number)) < np.inf else label
    value = _float(label)
    return value if value is not None and np.isfinite(value) and label in spellings(value) else label


def is_fraction(label: str) -> bool:
    """True for "0.5", "0,5" and "50%"."""
    value = essence(label)
    return isinstance(value, float) and not value.is_integer()


def look_like_numbers(observed: set[str], predicted: set[str]) -> bool:
    """Whether these cells were meant as numbers. "$12" and "1.5 kg" were; "2B", "1st" and "<=50K" were not."""
    numbers = {c for c in observed | predicted if isinstance(essence(c), float) or _AMOUNT.fullmatch(c)}
    # A slip of the hand is not predicted too, as the 2B among 1, 2 and 3 is.
    has_class = any(re.search(r"\d", cell) for cell in (observed & predicted) - numbers)
    return bool(numbers) and (not has_class or any(map(is_fraction, numbers)))


def looks_like_gap(label: str) -> bool:
    """Whether a label may be another program's missing value, or a spreadsheet's error."""
    return label.lower() in _OTHER_GAPS or label in ("?", ".") or bool(_SPREADSHEET_ERROR.fullmatch(label))


def essence(label: str) -> float | str:
    """What is left of a label without its case, its Unicode form and its way of writing a number."""
    number = next((x for mark in _MARK_NAMES if (x := _parse(label, mark)) is not None), np.nan)
    return number if abs(number) < 1e15 else unicodedata.normalize("NFKC", label).casefold()


def _float(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def _parse(cell: str, decimal: str) -> float | None:
    found = _NUMBER[decimal].fullmatch(cell)
    if found is None or not (found[2] or found[3]):
        return _float(cell) if cell.lstrip("+-").isalpha() else None  # Inf and NaN
    sign, whole, fraction, exponent, percent = found.groups("")
    digits = "".join(filter(str.isdigit, whole))
    return float(f"{'-' * (sign not in '+')}0{digits}.{fraction}e{int(exponent or 0) - 2 * bool(percent)}")


def decimal_mark(columns: Sequence[pa.ChunkedArray], separator: str, where: Callable[[int, int], str]) -> str:
    """The mark that the first telling number shows. `where` describes a row of one of the `columns`."""
    usual, unusual = ",." if separator == ";" else ".,"
    doubtful = None
    for position, column in enumerate(columns):
        for start, chunk in _chunks(column):
            if not holds(chunk, b".,"):
                continue
            point, comma = (
                pc.match_substring_regex(chunk, f"^(?:{_NUMBER[mark].pattern})$") for mark in _MARK_NAMES
            )
            if (row := pc.index(pc.xor(point, comma), True).as_py()) >= 0:
                return "." if point[row].as_py() else ","
            either = pc.and_(pc.and_(point, pc.match_substring(chunk, unusual)), pc.not_equal(chunk, unusual))
            if doubtful is None and (row := pc.index(either, True).as_py()) >= 0:
                doubtful = where(position, start + row)
    if doubtful is not None:
        raise InputError(
            f"{doubtful}, which could be thousands or a fraction. Give the decimal mark: --decimal . or --decimal ,"
        )
    return usual


def _chunks(column: pa.ChunkedArray) -> list[tuple[int, pa.Array]]:
    """Each chunk, after the number of its first row."""
    return list(zip(accumulate(map(len, column.chunks), initial=0), column.chunks, strict=False))


def parse_numbers(
    column: pa.ChunkedArray, decimal: str, gaps: Collection[str], where: Callable[[int], str]
) -> NDArray[np.float64]:
    """Correctly rounded doubles, with NA for the `gaps`."""
    values = np.empty(len(column))
    codes = [code for gap in gaps if (code := _parse(gap, decimal)) is not None]  # -999 is also -999.0

    def fill(start: int, chunk: pa.Array) -> None:
        missing = reduce(pc.or_, (pc.equal(chunk, gap) for gap in gaps))
        if missing.true_count:
            chunk = pc.if_else(missing, None, chunk)
        own = values[start : start + len(chunk)]
        own[:] = _doubles(chunk, decimal, lambda row: where(start + row)).fill_null(NA)
        own[np.isin(own, codes)] = NA

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(lambda pair: fill(*pair), _chunks(column)))
    return values


def _doubles(cells: pa.Array, decimal: str, where: Callable[[int], str]) -> pa.Array:
    """Arrow converts the plain numbers. Each distinct other cell is read once."""
    pointed = pc.replace_substring(cells, ",", ".") if decimal == "," else cells
    if not holds(cells, b"(." if decimal == "," else b"("):  # Arrow would take nan(1)
        with suppress(pa.ArrowInvalid):
            return pointed.cast(pa.float64())
    plain = pc.match_substring_regex(cells, rf"^-?\d+([{decimal}]\d+)?([eE][-+]?\d+)?$")
    others = pc.if_else(plain, None, cells).dictionary_encode()
    read = [
        _number(cell, decimal, lambda cell: where(cells.index(cell).as_py()))
        for cell in others.dictionary.to_pylist()
    ]
    converted = pc.if_else(plain, pointed, None).cast(pa.float64())
    return pc.coalesce(converted, pa.array(read, pa.float64()).take(others.indices))


def _number(cell: str, decimal: str, where: Callable[[str], str]) -> float:
    if (value := _parse(cell, decimal)) is not None:
        return value
    if cell.lower() in _OTHER_GAPS or cell == "None":
        return NA
    if any(_parse(cell, mark) is not None for mark in _MARK_NAMES):
        raise InputError(
            f"{where(cell)}, but the decimal mark is a {_MARK_NAMES[decimal]}. "
            "Use one mark throughout, or set --decimal."
        )
    raise InputError(
        f"{where(cell)}, which is not a number. Correct it or, if it means missing, name it with --na."
    )
