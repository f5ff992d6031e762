"""A result as an aligned table, CSV or JSON."""

import json
import math
import unicodedata
from collections.abc import Callable
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from rfmetrics.rbase.conditions import printable
from rfmetrics.rbase.missing import is_nan

#: A number, text, a logical, or None for NA.
Cell: TypeAlias = str | int | float | None

_FORMULA_STARTS = ("=", "+", "-", "@")


def _value(cell: object) -> Cell:
    cell = cell.item() if hasattr(cell, "item") else cell
    if pd.isna(cell):
        return cell if isinstance(cell, float) and is_nan(cell) else None
    return cell if isinstance(cell, str | int | float) else str(cell)


def _cells(column: pd.Series) -> list[Cell]:
    if column.dtype.kind != "f":
        return list(map(_value, column.astype(object).where(column.notna(), None)))
    values = list(map(_value, column.array))
    # One NA turns a key of whole numbers into floats.
    is_key = not str(column.name).startswith(".")
    return [
        int(x) if is_key and isinstance(x, float) and x.is_integer() and abs(x) < 1e15 else x for x in values
    ]


def _rows(table: pd.DataFrame) -> list[list[Cell]]:
    return [list(row) for row in zip(*(_cells(column) for _, column in table.items()), strict=True)]


def spelled(value: Cell, digits: int | None = None) -> str:
    """As R spells it. Without `digits`, a number reads back exactly."""
    if value is None or isinstance(value, bool):
        return "NA" if value is None else str(value).upper()
    if not isinstance(value, float):
        return str(value)
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return repr(value) if digits is None else f"{value:.{digits}g}"


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def as_table(table: pd.DataFrame, digits: int = 7) -> str:
    """Columns aligned for reading. Only results are rounded, so that different keys look different."""
    places = [digits if str(name).startswith(".") else None for name in table.columns]
    rows = [[str(name) for name in table.columns]]
    rows += [list(map(spelled, row, places)) for row in _rows(table)]
    columns = []
    for cells, dtype in zip(zip(*rows, strict=True), table.dtypes, strict=True):
        texts = list(map(printable, cells))
        widths = list(map(_width, texts))
        widest = max(widths)
        pads = [" " * (widest - width) for width in widths]
        columns.append(
            [pad + text if dtype.kind in "iuf" else text + pad for text, pad in zip(texts, pads, strict=True)]
        )
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _csv_cell(value: Cell) -> str:
    if not isinstance(value, str):
        return spelled(value)
    # The apostrophe makes a spreadsheet take it as text.
    is_formula = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return '"' + "'" * is_formula + value.replace('"', '""') + '"'


def _csv_column(column: pd.Series) -> list[str]:
    """Predictions come by the million, so a class is spelled once, and a plain number without any test."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = [*_csv_column(pd.Series(column.cat.categories, name=column.name)), "NA"]
        return [labels[code] for code in column.cat.codes.tolist()]
    if column.dtype != np.float64 or not str(column.name).startswith("."):
        return list(map(_csv_cell, _cells(column)))
    values = column.to_numpy()
    texts = list(map(repr, values.tolist()))
    for row in np.flatnonzero(~np.isfinite(values)):
        texts[row] = spelled(_value(values[row]))
    return texts


def as_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Text is quoted and NA is not, as from R's ``write.csv()``."""
    rows = zip(*(_csv_column(column) for _, column in table.items()), strict=True)
    return "".join(
        ",".join(row) + "\n" for row in chain([list(map(_csv_cell, table.columns))] * header, rows)
    )


def as_json(table: pd.DataFrame) -> str:
    """A list of rows. NA is null; JSON has no NaN or Inf, so those are text."""
    records = [
        {
            name: spelled(value) if isinstance(value, float) and not math.isfinite(value) else value
            for name, value in zip(table.columns, row, strict=True)
        }
        for row in _rows(table)
    ]
    return "[" + ",\n ".join(json.dumps(record, allow_nan=False) for record in records) + "]\n"


FORMATS: dict[str, Callable[[pd.DataFrame], str]] = {"table": as_table, "csv": as_csv, "json": as_json}
