"""The text of a column as numbers or as labels."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.levels import level_name
from rfmetrics.rbase.missing import NA

# What other programs write for a missing value. None of them is a number, but any could be a class.
_OTHER_GAPS = frozenset({"na", "n/a", "#n/a", "<na>", "null", "nan"})
_LOGICAL = {
    spell(word): word == "true" for word in ("true", "false") for spell in (str, str.upper, str.title)
}
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,14})(\.0+|,0{1,2})?", re.ASCII)
_STARTS_AS_NUMBER = re.compile(r"[-+\u2212(<>~']?[$€£¥]?\s?[.,]?\d")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_SPACES = "[ \u00a0\u202f\u2009'\u2019]"
_MARK_NAMES = {".": "point", ",": "comma"}


def _number_pattern(decimal: str) -> re.Pattern[str]:
    thousands = r"\." if decimal == "," else ","
    whole = rf"[1-9]\d{{0,2}}(?:(?:{thousands}|{_SPACES})\d{{3}})+|\d*"
    return re.compile(
        rf"([-+\u2212]?)({whole})(?:[{decimal}](\d*))?(?:[eE]([-+]?\d{{1,4}}))?(\s?%)?", re.ASCII
    )


_NUMBER = {decimal: _number_pattern(decimal) for decimal in _MARK_NAMES}


def plain_values(labels: Iterable[str]) -> dict[str, Any]:
    """Each label as a number or a logical if that loses nothing in any of them, and otherwise as it is."""
    values = {label: _plain_value(label) for label in labels}
    return {label: label for label in values} if None in values.values() else values


def _plain_value(label: str) -> Any:
    if label in _LOGICAL:
        return _LOGICAL[label]
    if whole := _WHOLE.fullmatch(label):
        return int(whole[1])
    number = _float(label)
    return number if number is not None and np.isfinite(number) and level_name(number) == label else None


def looks_like_number(label: str) -> bool:
    """True for "12", and also for "$12" and "12 kg"."""
    return bool(_STARTS_AS_NUMBER.match(label))


def looks_like_gap(label: str) -> bool:
    """Whether a label may be another program's missing value, or a spreadsheet's error."""
    return label.lower() in _OTHER_GAPS or label in ("?", ".") or bool(_SPREADSHEET_ERROR.fullmatch(label))


def essence(label: str) -> Any:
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


def decimal_mark(columns: Sequence[Any], separator: str, where: Callable[[int, int], str]) -> str:
    """The mark that the first telling number shows. `where` describes a row of one of the `columns`."""
    usual = "," if separator == ";" else "."
    doubtful = None
    for position, cells in enumerate(columns):
        for row in np.flatnonzero(_holds(cells, ".") | _holds(cells, ",")):
            marks = [mark for mark in _MARK_NAMES if _parse(cells[row], mark) is not None]
            if len(marks) == 1:
                return marks[0]
            if marks and usual not in cells[row] and doubtful is None:
                doubtful = where(position, int(row))
    if doubtful is not None:
        raise InputError(
            f"{doubtful}, which could be thousands or a fraction. Give the decimal mark: --decimal . or --decimal ,"
        )
    return usual


def _holds(cells: Any, text: str) -> Any:
    return np.strings.find(cells, text) >= 0


def parse_numbers(cells: Any, decimal: str, gaps: Collection[str], where: Callable[[int], str]) -> Any:
    """Correctly rounded doubles, with NA for the `gaps`."""
    missing = np.zeros(len(cells), bool)
    for gap in gaps:
        missing |= cells == gap
    plain = np.where(missing, "0", cells) if missing.any() else cells
    try:
        if _holds(plain, "_").any() or (decimal == "," and _holds(plain, ".").any()):
            raise ValueError("float() would take these, wrongly")
        values = (np.strings.replace(plain, ",", ".") if decimal == "," else plain).astype(np.float64)
    except ValueError:
        parsed = (_number(cell, decimal, where, row) for row, cell in enumerate(plain))
        values = np.fromiter(parsed, np.float64, len(plain))
    codes = [code for gap in gaps if (code := _parse(gap, decimal)) is not None]  # -999 is also -999.0
    values[missing | np.isin(values, codes)] = NA
    return values


def _number(cell: str, decimal: str, where: Callable[[int], str], row: int) -> float:
    if (value := _parse(cell, decimal)) is not None:
        return value
    if cell.lower() in _OTHER_GAPS or cell == "None":
        return NA
    if any(_parse(cell, mark) is not None for mark in _MARK_NAMES):
        raise InputError(
            f"{where(row)}, but the decimal mark is a {_MARK_NAMES[decimal]}. "
            "Use one mark throughout, or set --decimal."
        )
    raise InputError(
        f"{where(row)}, which is not a number. Correct it or, if it means missing, name it with --na."
    )
