"""Where the table is in a text file, and the cells of its columns."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rfmetrics.files.columns import Wanted, check_columns
from rfmetrics.rbase.conditions import InputError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
HEAD_LINES = 200
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_TEXT = np.dtypes.StringDType()
_BATCH = 1024
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


class Cells(NamedTuple):
    """The wanted columns as stripped text, and the line on which each row ends."""

    columns: dict[str, Any]
    lines: Sequence[int]
    separator: str


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read_cells(path: Path, wanted: Wanted, separator: str | None, encoding: str) -> Cells:
    """The header is the first line that names every wanted column. What is above it is a title."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=encoding, newline="") as file:
            head = list(islice(file, HEAD_LINES))
            header = _find_header(path, head, wanted, [separator] if separator else SEPARATORS.values())
            return _read_body(path, header, head[header.line :], file, list(wanted))
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Name its encoding, as in --encoding cp1252 "
            "or --encoding utf-16, or save it as UTF-8."
        ) from error
    except (EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path} is cut short or damaged: {error}. Save it again.") from error


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fields(line: str, separator: str) -> list[str]:
    try:
        return [field.strip() for field in next(_reader([line], separator), [])]
    except csv.Error:  # a line too long for one field; the body's reader reports it
        return []


def _find_header(path: Path, head: list[str], wanted: Wanted, separators: Iterable[str]) -> _Header:
    if any("\0" in line for line in head):
        raise InputError(
            f"{path} holds zero bytes, so it is not text. If it is UTF-16, say so with --encoding."
        )
    candidates = [
        _Header(number, separator, _fields(line, separator))
        for separator in separators
        for number, line in enumerate(head, 1)
        if line.strip()
    ]
    if not candidates:
        raise InputError(f"{path} is empty. It needs a header line, and a row for each case.")

    # Near misses count, to find the line to complain of. A title may name the columns, so spaces come last.
    def merit(header: _Header) -> tuple[bool, int, bool, bool]:
        alike = {name.casefold() for name in wanted}.intersection(map(str.casefold, header.names))
        several, spaced = len(header.names) > 1, header.separator == " "
        return set(wanted) <= set(header.names), len(alike), several and not spaced, several

    best = max(candidates, key=merit)
    if len(best.names) == 1 and all(name in best.names[0] for name in wanted) and best.names[0] not in wanted:
        raise InputError(
            f"{path} has one column, {best.names[0][:60]!r}. Name what parts them with --separator."
        )
    check_columns(wanted, best.names, path)
    return best


def _has_row_names(header: _Header, below: list[str]) -> bool:
    """write.table() gives its row names no header. Between commas, a bare extra field could be half a number."""
    rows = [row for line in below if any(row := _fields(line, header.separator))]
    return (
        any(row[-1] for row in rows)
        and all(len(row) == len(header.names) + 1 for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and (header.separator != "," or below[0].startswith('"'))
    )


def _read_body(
    path: Path, header: _Header, below: list[str], rest: Iterable[str], wanted: list[str]
) -> Cells:
    names = [""] * _has_row_names(header, below) + header.names
    lines = array("q")
    rows = _rows(path, header, names, chain(below, rest), lines)
    parts: dict[str, list[Any]] = {name: [] for name in wanted}
    last: list[list[str]] = []
    while batch := list(islice(rows, _BATCH)):
        last = [*last[-1:], *batch[-2:]]
        for name, pieces in parts.items():
            position = names.index(name)
            pieces.append(np.array([row[position].strip() for row in batch], _TEXT))
    if not last:
        raise InputError(f"{path} has a header on line {header.line}, but no rows below it.")
    cells = Cells({name: np.concatenate(parts.pop(name)) for name in wanted}, lines, header.separator)
    _check_ends(path, cells, names, last)
    return cells


def _rows(
    path: Path, header: _Header, names: list[str], text: Iterable[str], lines: Any
) -> Iterator[list[str]]:
    """The rows that are not blank. Their line numbers go to `lines`."""
    reader, width = _reader(text, header.separator, strict=True), len(names)
    least = max(position for position, name in enumerate(names, 1) if name)
    done = 0
    try:
        for row in reader:
            done = reader.line_num
            if not (row and (row[0].strip() or "".join(row).strip())):
                continue
            if len(row) != width and (len(row) < least or "".join(row[least:]).strip()):
                raise InputError(
                    f"{path}, line {header.line + done}, has {len(row)} field{'s' * (len(row) != 1)} but the header "
                    f"has {width}: {header.separator.join(row)[:60]!r}. Remove the line if it is a note; "
                    "quote values that hold the separator."
                )
            lines.append(header.line + done)
            yield row
    except csv.Error as error:
        raise InputError(
            f"{path}, line {header.line + done + 1}: {error}. Close each quote, and double those inside a value."
        ) from error


def _check_ends(path: Path, cells: Cells, names: list[str], last: list[list[str]]) -> None:
    """Refuse a second header and a row of totals, which would be scored as cases."""
    same = [column == name for name, column in cells.columns.items()]
    repeats = np.logical_and.reduce(same)
    if repeats.any() and not (np.logical_or.reduce(same) & ~repeats).any():
        raise InputError(
            f"{path}, line {cells.lines[repeats.argmax()]}, repeats the header. Remove that line."
        )
    position, first = next((i, cell.strip()) for i, cell in enumerate(last[-1]) if cell.strip())
    column = cells.columns.get(names[position])
    alone = (
        np.count_nonzero(column == first) == 1
        if column is not None
        else last[0][position] != last[-1][position]
    )
    is_note = column is not None and len(names) > 2 and sum(bool(cell.strip()) for cell in last[-1]) == 1
    if alone and (_TOTAL.fullmatch(first) or (is_note and " " in first)):
        raise InputError(
            f"{path}, line {cells.lines[-1]}, starts with {first[:60]!r} and looks like a total or a note, not a case. "
            "Remove it or, if it is a case, move it up."
        )
