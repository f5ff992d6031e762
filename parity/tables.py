"""A result and a reference as two tables of like types, where either has lost R's own."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from parity.compare import named_rows
from parity.keys import ROW_NAME, is_vector, labels
from parity.results import TIMES, as_column, as_value
from parity.times import Times, parsed
from parity.values import NA, Factor, Frame, Matrix, Num, Text, length
from rfmetrics.files.cells import plain_values

#: What write.csv() calls a vector.
VECTOR = "x"
_VALUES = ("integer", "floating", "boolean", *TIMES)


def as_pandas_table(result: Any) -> pd.DataFrame | pd.Series | None:
    """None if the result is no table, matrix, vector or number."""
    if isinstance(result, pd.DataFrame | pd.Series):
        return result
    if isinstance(table := getattr(result, "table", None), pd.DataFrame):
        return table
    if isinstance(result, np.ndarray) and result.ndim == 2:
        return pd.DataFrame(result, columns=_unnamed(result.shape[1]))
    is_flat = isinstance(result, list | tuple | np.ndarray | pd.api.extensions.ExtensionArray)
    return pd.Series(result) if is_flat or pd.api.types.is_scalar(result) else None


def as_frame(reference: Any) -> Frame | None:
    match reference:
        case Frame():
            return reference
        case Matrix():
            names = reference.columns or _unnamed(reference.values.shape[1])
            columns = dict(zip(names, map(Num, reference.values.T), strict=True))
            return Frame(columns, reference.rows) if len(columns) == len(names) else None
    return (
        Frame({VECTOR: _unlabelled(reference)}, getattr(reference, "names", None))
        if is_vector(reference)
        else None
    )


def flattened(table: pd.DataFrame | pd.Series, names: Collection[str]) -> tuple[Frame, str | None]:
    """With its index as columns. Beside it is the one of them, if any, that stands for R's row names.

    `names` are the reference's columns.
    """
    levels = {}
    for at, name in enumerate(table.index.names):
        level = table.index.get_level_values(at)
        if _says_something(level, table):
            column = as_column(_decoded(level.to_series()))
            levels[ROW_NAME + "'" * at if name is None else str(name)] = column
    if isinstance(table, pd.Series):
        spare = [name for name in names if name not in levels]
        table = table.to_frame(spare[0] if len(spare) == 1 else VECTOR if table.name is None else table.name)
    if table.columns.has_duplicates:
        raise TypeError("the result has two columns of one name: rename one, or compare it with an .rds file")
    table = table.reset_index(drop=True)
    for name, column in table.items():
        table[name] = _decoded(column)
    left = [name for name in levels if name not in names]
    return Frame({**levels, **as_value(table).columns}), left[0] if len(left) == 1 else None


def with_row_names(reference: Frame, column: str | None) -> Frame:
    """Its row names as a column, if the result has one for them or if they are more than row numbers."""
    rows = reference.rows if column else named_rows(reference)
    return Frame({column or ROW_NAME: Text(rows), **reference.columns} if rows else reference.columns)


def conformed(got: Frame, want: Frame) -> tuple[Frame, Frame]:
    """Labels count, but not their levels or their type."""
    ours, theirs = dict(got.columns), dict(want.columns)
    for name in ours.keys() & theirs.keys():
        if is_vector(ours[name]) and is_vector(theirs[name]):
            ours[name], theirs[name] = _alike(_plain(ours[name]), _plain(theirs[name]))
    return Frame(ours), Frame(theirs)


def _says_something(level: pd.Index, table: pd.DataFrame | pd.Series) -> bool:
    """Not if it repeats a column, or is the row numbers that sorting and filtering leave behind in a frame."""
    if level.name is not None:
        return table.ndim == 1 or level.name not in table.columns
    if level.dtype.kind in "iu":
        return table.ndim == 1 and not level.equals(pd.RangeIndex(len(level)))
    return not level.empty


def _decoded(column: pd.Series) -> pd.Series:
    """Categories that are numbers or times, as such: R spells the level 100000 as 1e+05."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    kind = pd.api.types.infer_dtype(column.cat.categories)
    return column.astype(object) if kind in _VALUES else column


def _unnamed(count: int) -> tuple[str, ...]:
    return tuple(f"V{i + 1}" for i in range(count))


def _unlabelled(vector: Num | Text | Factor) -> Num | Text | Factor:
    return Num(vector.values) if type(vector) is Num else vector


def _plain(column: Num | Text | Factor) -> Num | Text:
    return Text(tuple(labels(column).tolist())) if isinstance(column, Factor) else column


def _alike(got: Num | Text, want: Num | Text) -> tuple[Num | Text, Num | Text]:
    if type(got) is type(want):
        return got, want
    return _as_type_of(want, got), _as_type_of(got, want)


def _as_type_of(other: Num | Text, column: Num | Text) -> Num | Text:
    """Text as the numbers or times that it spells. A column with nothing in it has any type."""
    if isinstance(column, Text) and isinstance(other, Times):
        return parsed(column) or column
    if isinstance(column, Text):
        codes, distinct = pd.factorize(labels(column))
        values = list(plain_values(distinct).values())
        return (
            column if any(isinstance(x, str) for x in values) else Num(np.array([*values, NA], float)[codes])
        )
    if type(column) is Num and np.isnan(column.values).all():
        if isinstance(other, Times):
            return Times(column.values)
        if isinstance(_as_type_of(column, other), Text):
            return Text((None,) * length(column))
    return column
