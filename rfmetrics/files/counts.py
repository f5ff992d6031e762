"""A confusion table from a file, as a frame with a row for each cell."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rfmetrics.containers.column import Column, Dictionary, Order
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.containers.from_pandas import R_WEIGHTS, PandasFrame
from rfmetrics.files.cells import decimal_mark, parse_numbers, plain_values
from rfmetrics.files.layout import read_text, records
from rfmetrics.files.r.table import chosen_object
from rfmetrics.files.tables import TEXT, R, format_of
from rfmetrics.files.text_format import SEPARATORS, UTF_8, TextFormat
from rfmetrics.inputs.tables import axis_titles, check_orientation, table_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.described import RDict

TRUTH, ESTIMATE, COUNT = "truth", "estimate", "count"


def read_counts(path: Path, truth_in: str, form: TextFormat, part: str | None) -> Frame:
    """`truth_in` is "rows" or "columns". R's table keeps its levels, and a text's labels are plain."""
    if (stored := format_of(path, form, part)) not in (TEXT, R):
        raise InputError(f"--truth-in is for a table in a text file or an R file, which {path} is not.")
    table = _from_text(path, form) if stored == TEXT else _from_r(path, part)
    if list(table.columns[len(table) :]) == ["class.error"]:  # randomForestSRC's
        if truth_in != "rows":
            raise InputError(f"{path} has a 'class.error' for each row, so its rows are the truth. Say so.")
        table = table.iloc[:, :-1]
    if table.shape[0] != table.shape[1] or len(table) < 2:
        raise InputError(
            f"{path} has counts in {len(table):,} rows and {table.shape[1]:,} columns, but a confusion table has "
            "one of each for every class, and two or more. For a row for each case, use --truth, not --truth-in."
        )
    data = table_data(table)
    _check_titles(table, truth_in, path)
    in_columns, in_rows, levels = data.rows.truth, data.rows.estimate, data.levels
    order = Order.FACTOR if stored == R else Order.LOST if levels.is_text else Order.PLAIN
    classes = Dictionary(pd.Index(levels.values), order)
    names = (TRUTH, ESTIMATE) if truth_in == "rows" else (ESTIMATE, TRUTH)
    cells = pd.DataFrame({names[0]: in_rows, names[1]: in_columns, COUNT: data.rows.weights})
    cells.attrs[R_WEIGHTS] = {COUNT: "frequency"}
    return ColumnFrame(
        {name: Column(cells[name].to_numpy(), None, classes) for name in names}, PandasFrame(cells)
    )


def _check_titles(table: pd.DataFrame, truth_in: str, path: Path) -> None:
    try:
        check_orientation(table.T if truth_in == "rows" else table)
    except InputError as error:
        titles = zip(axis_titles(table), ("rows", "columns"), strict=True)
        said = " and ".join(f"{title!r} in {axis}" for title, axis in titles if title)
        raise InputError(
            f"--truth-in is {truth_in}, but {path} has {said}. Name the other axis, or correct the titles."
        ) from error


def _from_r(path: Path, part: str | None) -> pd.DataFrame:
    table = chosen_object(path, part)
    if isinstance(table, RDict) and "conf_mat" in table.r_class:
        table = table.get("table")
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"{part or path} is not a table of two axes with the classes' names. Save a table() or a conf_mat()."
        )
    return table


def _from_text(path: Path, form: TextFormat) -> pd.DataFrame:
    """The classes head the columns and start the rows. The corner, which write.table() omits, is the rows' title."""
    lines = list(io.StringIO(str(read_text(path, form.encoding), UTF_8), newline=""))
    for separator in [form.separator] if form.separator else SEPARATORS.values():
        header, *rows = [row for row in records(lines, separator) if any(row)] or [[]]
        widths = set(map(len, rows))
        if len(widths) == 1 and (width := widths.pop()) > 2 and width - len(header) in (0, 1):
            break
    else:
        raise InputError(
            f"{path} is not a confusion table. That has the classes on its first line, then a line for each class "
            "with its name and its counts."
        )
    title, across, down = header[: 1 - width], header[1 - width :], [row[0] for row in rows]
    if gaps := {"", *(("NA",) if form.na is None else form.na)}.intersection(across + down):
        raise InputError(
            f"{path} has the class {min(gaps)!r}, which stands for missing. Remove its row and column or, if NA "
            "is a class, pass --na ''."
        )

    def where(cell: int) -> str:
        row, column = divmod(cell, width - 1)
        return f"{path}, row {down[row]!r}: {across[column]!r} holds {rows[row][column + 1][:60]!r}"

    cells = pa.chunked_array([[cell for row in rows for cell in row[1:]]], pa.string())
    decimal = form.decimal or decimal_mark([cells], separator, lambda _, cell: where(cell))
    counts = np.reshape(parse_numbers(cells, decimal, {""}, where), (len(rows), -1))
    values = plain_values([*down, *across[: len(down)]])
    index = pd.Index([values[label] for label in down], name="".join(title) or None)
    return pd.DataFrame(counts, index, [values.get(label, label) for label in across])
