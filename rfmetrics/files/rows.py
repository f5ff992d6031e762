"""The rows below a text file's header, tokenised by Arrow, and the line on which each starts."""

import re
from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from rfmetrics.files.dialects import as_cell, is_padded, misquoted, unescaped, unpadded
from rfmetrics.files.layout import Layout
from rfmetrics.rbase.conditions import InputError

#: Regular text is read in blocks of this many bytes, a thread to each.
BLOCK_BYTES = 1 << 20
#: Other text is read in blocks of this many, and a row must fit in one.
LONGEST_ROW = 1 << 26
_LINE_END = r"\r\n?|\n"
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


class Rows(NamedTuple):
    """Stripped text by column position, each row's line, and all the cells of the last two rows."""

    columns: dict[int, pa.ChunkedArray]
    lines: range | NDArray[np.int64]
    last: list[list[str]]


def all_rows(layout: Layout, body: pa.Buffer) -> Rows:
    """The rows that are not blank, whatever they hold."""
    return _read_regular(layout, body) or _read_any(layout, body)


def read_rows(layout: Layout, body: pa.Buffer) -> Rows:
    """The rows that are not blank. There must be some, and each must be a case."""
    rows = all_rows(layout, body)
    if not rows.last:
        raise InputError(f"{layout.path} has a header on line {layout.line}, but no rows below it.")
    _check_ends(layout, rows)
    return rows


def holds(chunk: pa.Array, characters: bytes) -> bool:
    """Whether a cell has any of these ASCII characters: far quicker than a search cell by cell."""
    return any((_bytes(chunk) == character).any() for character in characters)


def _bytes(chunk: pa.Array) -> NDArray[np.int8]:
    return np.frombuffer(chunk.buffers()[2], np.int8)


def _stripped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    # As signed bytes, every kind of space is at most 32.
    chunks = [c if _bytes(c).min(initial=127) > 32 else pc.utf8_trim_whitespace(c) for c in column.chunks]
    return pa.chunked_array(chunks, pa.string())


def _blank(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return reduce(pc.and_, (pc.equal(column, "") for column in columns))


def _tokenised(
    layout: Layout,
    text: pa.Buffer,
    positions: Iterable[int],
    on_misfit: Callable[[csv.InvalidRow], str] | None,
) -> pa.Table:
    """An empty line gives a row. Only one thread can number the rows of another width, for `on_misfit`."""
    quick, kept = on_misfit is None, list(map(str, positions))
    names = list(map(str, range(layout.width)))
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(
            use_threads=quick, block_size=BLOCK_BYTES if quick else LONGEST_ROW, column_names=names
        ),
        csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=not quick,
            ignore_empty_lines=False,
            invalid_row_handler=on_misfit,
        ),
        csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(kept, pa.string()), include_columns=kept
        ),
    )


def _read_regular(layout: Layout, body: pa.Buffer) -> Rows | None:
    """Only the wanted columns, if each line is a whole row, none is blank, and quotes only enclose cells."""
    tail = body[-min(len(body), 4 * BLOCK_BYTES) :].to_pybytes()
    ending = tail.rstrip(b"\r\n")
    body = body[: len(body) - len(tail) + len(ending)]
    if layout.separator == " " and is_padded(body, " "):
        return None
    positions = [*layout.positions.values(), *range(len(layout.names), layout.width)]
    try:
        table = _tokenised(layout, body, positions, None)
    except pa.ArrowInvalid:
        return None
    columns = dict(zip(positions, map(_stripped, table.columns), strict=True))
    blocks = np.array_split(np.frombuffer(body, np.uint8), len(body) // BLOCK_BYTES + 1)
    if (
        len(table) != 1 + sum(np.count_nonzero(block == ord("\n")) for block in blocks)
        or any(holds(chunk, b'"') for column in columns.values() for chunk in column.chunks)
        or pc.any(_blank(columns.values())).as_py()
        or _first_overflow(layout, columns) >= 0
    ):
        return None
    end, lines = layout.line + len(table), ending.rsplit(b"\n", 2)[-2:]
    last = _read_any(layout._replace(line=end - len(lines)), pa.py_buffer(b"\n".join(lines))).last
    return Rows(columns, range(layout.line + 1, end + 1), last)


def _first_overflow(layout: Layout, columns: dict[int, pa.ChunkedArray]) -> int:
    """The first row with a value to the right of the header, or -1."""
    beyond = [columns[position] for position in range(len(layout.names), layout.width)]
    return int(pc.index(_blank(beyond), False).as_py()) if beyond else -1


def _read_any(layout: Layout, body: pa.Buffer) -> Rows:
    """Every column, so as to tell blank rows from missing values and to count the lines within cells."""
    if not len(body):
        return Rows({}, range(0), [])
    body = unescaped(body, layout.separator)
    if rest := misquoted(body, layout.separator):  # Arrow would read on, and swallow rows
        above = pc.count_substring_regex(as_cell(body[: len(body) - rest]), _LINE_END)[0].as_py()
        raise InputError(
            f"{layout.path}, line {layout.line + above + 1}, has a stray quote. Close each quote, and double "
            "those inside a value."
        )
    table, misfit = _fitted(layout, unpadded(body, layout.separator))
    spans = np.ones(len(table), np.int64)
    for column in table.columns:
        if any(holds(chunk, b"\r\n") for chunk in column.chunks):
            spans += pc.count_substring_regex(column, _LINE_END).to_numpy()
    lines = layout.line + 1 + np.cumsum(spans) - spans
    columns = dict(enumerate(map(_stripped, table.columns)))
    if (row := _first_overflow(layout, columns)) >= 0 and (misfit is None or row < misfit.number):
        text = layout.separator.join(column[row].as_py() for column in columns.values())
        misfit = csv.InvalidRow(len(layout.names), layout.width, row + 1, text)
    if misfit is not None:
        raise InputError(
            f"{layout.path}, line {lines[misfit.number - 1]}, has {misfit.actual_columns} "
            f"field{'s' * (misfit.actual_columns != 1)} but the header has {layout.named}: "
            f"{misfit.text[:60]!r}. Remove the line if it is a note; quote values that hold the separator."
        )
    kept = ~_blank(columns.values()).to_numpy()
    last = [[column[row].as_py() for column in columns.values()] for row in np.flatnonzero(kept)[-2:]]
    return Rows({at: columns[at].filter(kept) for at in layout.positions.values()}, lines[kept], last)


def _fitted(layout: Layout, text: pa.Buffer) -> tuple[pa.Table, csv.InvalidRow | None]:
    """The rows, blank or ragged ones brought to the width; and the first that cannot be."""
    separator, named = layout.separator, layout.named
    mended: dict[int, str] = {}
    misfits: list[csv.InvalidRow] = []

    def mend(row: csv.InvalidRow) -> str:
        if not misfits:
            bare = row.text.rstrip(separator + " \t")
            fields = row.actual_columns - row.text.count(separator, len(bare))
            fits = fields <= named <= row.actual_columns
            mended[row.number - 1] = bare + separator * (layout.width - fields) if fits else ""
            if not fits and bare.replace(separator, "").replace('""', "").strip():
                misfits.append(row)
        return "skip"

    try:
        table = _tokenised(layout, pa.py_buffer(text or b"\n"), range(layout.width), mend)
    except pa.ArrowInvalid as error:
        raise InputError(f"{layout.path} has a row of over {LONGEST_ROW:,} bytes. Shorten it.") from error
    if mended:
        text = pa.py_buffer("".join(f"{row}\n" for row in mended.values()).encode())
        table = pa.concat_tables([table, _tokenised(layout, text, range(layout.width), mend)])
        places = np.append(np.delete(np.arange(len(table)), list(mended)), list(mended))
        table = table.take(np.argsort(places, kind="stable"))
    return table, next(iter(misfits), None)


def _check_ends(layout: Layout, rows: Rows) -> None:
    """Refuse a second header and a row of totals, which would be scored as cases."""
    same = (pc.equal(rows.columns[at], layout.names[at]) for at in layout.positions.values())
    repeats = next(same)
    # A class may be named as its column is; then some row has it in one column alone.
    if pc.any(repeats).as_py() and all(other == repeats for other in same):
        line = rows.lines[pc.index(repeats, True).as_py()]
        raise InputError(f"{layout.path}, line {line}, repeats the header. Remove that line.")
    filled = [(at, cell) for at, cell in enumerate(rows.last[-1]) if cell]
    at, first = filled[0]
    is_note = at in rows.columns and len(layout.names) > 2 and len(filled) == 1 and " " in first
    if (is_note or _TOTAL.fullmatch(first)) and (
        pc.sum(pc.equal(rows.columns[at], first)).as_py() == 1
        if at in rows.columns
        else rows.last[0][at] != first
    ):
        raise InputError(
            f"{layout.path}, line {rows.lines[-1]}, starts with {first[:60]!r} and looks like a total or a note, "
            "not a case. Remove it or, if it is a case, move it up."
        )
