"""A reference in a CSV or Parquet file, through the readers of `rfmetrics score`."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.keys import labels
from parity.results import as_column
from parity.times import Times, parsed
from parity.values import Factor, Frame, Num, Text
from rfmetrics import InputError
from rfmetrics.files.cells import decimal_mark, key_values, parse_numbers
from rfmetrics.files.layout import Layout, find_table, likely_names, read_text
from rfmetrics.files.rows import all_rows
from rfmetrics.files.tables import PARQUET_ENDINGS, TEXT, format_of, open_file
from rfmetrics.files.text_format import UTF_8, TextFormat

# write.csv() keeps 15 digits, so a right number may be off by half of the last, and by the reading of it.
_WRITTEN = 6e-15
_ENDINGS = frozenset({".csv", ".tsv", ".txt", *PARQUET_ENDINGS})
_GAPS = ("", "NA")
_PANDAS_INDEX = "__index_level_0__"


class Stored(NamedTuple):
    """The names of its columns, and a way to `read` them given the result and its column of row names."""

    names: Sequence[str]
    read: Callable[[Frame, str | None], Frame]


def is_table_file(path: Path) -> bool:
    """Any other file is taken for saveRDS()'s, which may have any name."""
    return not _ENDINGS.isdisjoint(map(str.lower, path.suffixes[-2:])) and path.suffix.lower() != ".rds"


def rounding(path: Path) -> float:
    """The relative error that the file's own digits may have."""
    return _WRITTEN if format_of(path, TextFormat(), None) == TEXT else 0.0


def open_table(path: Path, hints: Collection[str]) -> Stored:
    """`hints` are names that its columns may have."""
    return _open_text(path, hints) if format_of(path, TextFormat(), None) == TEXT else _open_parquet(path)


def _open_parquet(path: Path) -> Stored:
    file = open_file(path, TextFormat())
    names = list(map(str, file.names(())))
    table = file.table(dict.fromkeys(names, "the reference"), ()).sample(names)
    columns = {name: as_column(table[name]) for name in names if name != _PANDAS_INDEX}
    rows = tuple(map(str, table[_PANDAS_INDEX])) if _PANDAS_INDEX in table else None
    return Stored(list(columns), lambda *_: Frame(columns, rows))


def _open_text(path: Path, hints: Collection[str]) -> Stored:
    """A first column without a name holds the row names."""
    text = read_text(path, UTF_8)
    header = likely_names(path, text, hints, None)
    names = [name for name in header if name]
    # A lone column is parted by nothing, so its commas are decimal marks.
    is_lone = len(header) == 1
    layout, body = find_table(path, text, dict.fromkeys(names, "the header"), ";" if is_lone else None)
    if not layout.names[0]:
        layout = layout._replace(positions={"": 0, **layout.positions})
    read, lines, _ = all_rows(layout, body)
    cells = {name: read.get(at, pa.chunked_array([], pa.string())) for name, at in layout.positions.items()}
    return Stored(names, partial(_typed, layout._replace(separator=",") if is_lone else layout, cells, lines))


def _typed(
    layout: Layout,
    cells: dict[str, pa.ChunkedArray],
    lines: range | NDArray[np.int64],
    result: Frame,
    row_names: str | None,
) -> Frame:
    """Text does not say which columns hold numbers, so the result does: "007" stays a label."""

    def where(name: str, row: int) -> str:
        return f"{layout.path}, line {lines[row]}: {name!r} holds {cells[name][row].as_py()[:60]!r}"

    numeric = [name for name in cells if name and type(result.columns.get(name)) is Num]
    numeric = [
        name for name in numeric if not _is_logical(cells[name]) and not _is_empty(result.columns[name])
    ]
    mark = decimal_mark(
        [cells[x] for x in numeric], layout.separator, lambda at, row: where(numeric[at], row)
    )
    columns = {
        name: Num(parse_numbers(column, mark, _GAPS, partial(where, name)))
        if name in numeric
        else _labels(column, result.columns.get(name or row_names or ""), layout.separator, bool(name))
        for name, column in cells.items()
    }
    for name, column in columns.items():
        if isinstance(result.columns.get(name), Times) and isinstance(column, Text):
            columns[name] = _times(column, partial(where, name))
    rows = columns.pop("", None)
    return Frame(columns, tuple(map(str, rows.values)) if rows else None)


def _times(column: Text, where: Callable[[int], str]) -> Times:
    """01/02/2024 could be either of two days, so only R's own form is read."""
    if (read := parsed(column)) is None:
        row = bisect_left(
            range(len(column.values)), True, key=lambda n: not parsed(Text(column.values[: n + 1]))
        )
        raise InputError(f"{where(row)}, but dates and times must all be written as 2024-01-31 09:30:00 is.")
    return read


def _is_logical(column: pa.ChunkedArray) -> bool:
    first = pc.index(pc.is_in(column, pa.array(_GAPS)), False).as_py()
    return first >= 0 and column[first].as_py().upper() in ("TRUE", "FALSE")


def _is_empty(column: Num) -> bool:
    return bool(np.isnan(column.values).all())


def _labels(column: pa.ChunkedArray, ours: Any, separator: str, has_gaps: bool) -> Any:
    """Each cell as the result spells it."""
    coded = column.dictionary_encode().combine_chunks()
    found = coded.dictionary.to_pylist()
    spelled: dict[str, str | None] = dict.fromkeys(_GAPS) if has_gaps else {}
    if isinstance(ours, Text | Factor):
        # The reader strips a cell, and cannot tell the label "NA" from a missing one.
        spelled |= {x.strip(): x for x in pd.unique(labels(ours)) if x is not None}
    elif isinstance(ours, Num) and not isinstance(ours, Times):
        spelled |= {x: str(v) for x, v in key_values([x for x in found if x not in _GAPS], separator).items()}
    return Text(
        tuple(np.array([spelled.get(x, x) for x in found], object)[coded.indices.to_numpy()].tolist())
    )


def reworded(error: InputError) -> InputError:
    """The readers' advice names options of the command line."""
    cause = re.sub(r"(?<=\.) [A-Z][^.]* --(na|decimal|encoding|separator)\b.*", "", str(error))
    return InputError(f'{cause} Save the reference with saveRDS(), or write.csv(fileEncoding = "UTF-8").')
