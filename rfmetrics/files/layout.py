"""Where the table is in a text file."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from rfmetrics.files.columns import Wanted, resolve_columns
from rfmetrics.files.dialects import as_cell, unescaped
from rfmetrics.files.text_format import SEPARATORS, UTF_8
from rfmetrics.rbase.conditions import InputError

HEAD_LINES = 200
_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}


class Layout(NamedTuple):
    """The header's line and names, and each wanted column's position. Rows have `width` fields, as a rule."""

    path: Path
    line: int
    separator: str
    names: list[str]
    positions: dict[str, int]
    width: int

    @property
    def named(self) -> int:
        """The number of columns, less those at the end that have no name."""
        return max(count for count, name in enumerate(self.names, 1) if name)


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _head(text: pa.Buffer) -> list[str]:
    return list(islice(io.TextIOWrapper(pa.BufferReader(text), UTF_8, newline=""), HEAD_LINES))


def likely_names(path: Path, text: pa.Buffer, hints: Collection[str], separator: str | None) -> list[str]:
    """The names on the first line that has the most of the `hints`."""
    return _best(_candidates(path, _head(text), separator), hints).names


def find_table(
    path: Path, text: pa.Buffer, wanted: Wanted, separator: str | None
) -> tuple[Layout, pa.Buffer]:
    """The layout, and the text below the header: the first line that names every wanted column."""
    head = _head(text)
    line, separator, names = _find_header(path, _candidates(path, head, separator), wanted)
    found = resolve_columns(wanted, names, path)
    rows = [row for row in records(head[line:], separator) if any(row)]
    if len(head) == HEAD_LINES:  # the last may be cut short
        rows = rows[:-1] or rows
    # Between commas, a bare extra field could be half a number.
    if _has_row_names(names, rows) and (separator != "," or head[line].startswith('"')):
        names = ["", *names]
    width = len(rows[0]) if rows and not any(names[len(rows[0]) :]) else len(names)
    positions = {name: names.index(own) for name, own in found.items()}
    return Layout(path, line, separator, names, positions, width), text[len("".join(head[:line]).encode()) :]


def read_text(path: Path, encoding: str) -> pa.Buffer:
    """The file as UTF-8, without its byte-order mark."""
    if unpack := _UNPACKERS.get(path.suffix.lower()):
        packed = path.read_bytes()
        try:
            text = pa.py_buffer(unpack(packed))
        except (EOFError, OSError, ValueError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{path} is cut short or damaged: {error}. Save it again.") from error
    elif path.is_file() and path.stat().st_size and str(path).isprintable():  # Arrow needs a Unicode name
        text = pa.memory_map(str(path)).read_buffer()
    else:
        text = pa.py_buffer(path.read_bytes())
    try:
        text = text if encoding == UTF_8 else pa.py_buffer(str(text, encoding).encode())
        as_cell(text).cast(pa.large_string())
    except (UnicodeError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path} is not {encoding} text. Name its encoding, as in --encoding cp1252 or --encoding utf-16, "
            "or save it as UTF-8."
        ) from error
    return text[3:] if text[:3].to_pybytes() == codecs.BOM_UTF8 else text


def records(lines: list[str], separator: str) -> list[list[str]]:
    """A look at a few lines, of any width. What is wrong with them is left for their reader to report."""
    text = str(unescaped(pa.py_buffer("".join(lines).encode()), separator), UTF_8)
    bare = (line.strip() if separator == " " else line for line in io.StringIO(text, newline=""))
    with suppress(csv.Error):
        return [
            list(map(str.strip, row)) for row in csv.reader(bare, delimiter=separator, skipinitialspace=True)
        ]
    return [[]]


def _candidates(path: Path, head: list[str], given: str | None) -> list[_Header]:
    if any("\0" in line for line in head):
        raise InputError(
            f"{path} holds zero bytes, so it is not text. If it is UTF-16, say so with --encoding."
        )
    candidates = [
        _Header(number, separator, records([line], separator)[0])
        for separator in ([given] if given else SEPARATORS.values())
        for number, line in enumerate(head, 1)
        if line.strip()
    ]
    if not candidates:
        raise InputError(f"{path} is empty. It needs a header line, and a row for each case.")
    return candidates


def _best(candidates: list[_Header], wanted: Collection[str]) -> _Header:
    folded = {name.casefold() for name in wanted}

    # Near misses count, to find the line to complain of. A title may name the columns, so spaces come last.
    def merit(header: _Header) -> tuple[int, bool, bool, bool]:
        alike = folded.intersection(map(str.casefold, header.names))
        several, spaced = len(header.names) > 1, header.separator == " "
        return len(alike), several and not spaced, spaced and set(wanted) <= set(header.names), several

    return max(candidates, key=merit)


def _find_header(path: Path, candidates: list[_Header], wanted: Wanted) -> _Header:
    best, folded = _best(candidates, wanted), {name.casefold() for name in wanted}
    if not set(wanted) <= set(best.names):
        exact = (
            own for own in candidates if set(wanted) <= set(own.names) and own.separator == best.separator
        )
        if (other := next(exact, None)) and len(other.names) == len(best.names):
            raise InputError(
                f"Lines {best.line} and {other.line} of {path} could both be the header. Remove the first if it is a "
                "title; otherwise spell the columns as it does."
            )
        best = other or best
    only = best.names[0].casefold() if len(best.names) == 1 else ""
    if only not in folded and all(name in only for name in folded):
        raise InputError(
            f"{path} has one column, {best.names[0][:60]!r}. Name what parts them with --separator."
        )
    return best


def _has_row_names(names: list[str], rows: list[list[str]]) -> bool:
    """write.table() gives its row names no header."""
    return (
        any(row[-1] for row in rows)
        and all(len(row) == len(names) + 1 for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )
