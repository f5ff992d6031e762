"""A confusion table as input: each cell is a row, weighted by its count."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import column_of
from rfmetrics.containers.column import Column, Order
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data
from rfmetrics.inputs.levels import Levels, factor_levels
from rfmetrics.inputs.numbers import as_matrix, as_weights
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array, Rows

_TRUTH = re.compile(
    r"tru(e|th)|\b(y ?)?(obs|observed|actual|ref|reference|valid|target|gold|test)\b|^(y|labels?)$"
)
_PREDICTION = re.compile(r"pred|estimate|hat\b|mapped|classified|fitted")
_FOR_A_FRAME = "For a frame, name its `truth` and `estimate` columns."


def table_data(table: object, name: str = "data", otherwise: str = _FOR_A_FRAME) -> Data:
    """Read a square table with predictions in rows, or the result of ``conf_mat()``.

    `otherwise` is the advice for an argument that was not meant as a table.
    """
    column = column_of(plain := _plain(table), name)
    counts = _counts(column, name, otherwise)
    levels = _levels(column, counts, name, otherwise) if plain is table else vars(table)["levels"]
    predicted, truth = np.divmod(np.arange(counts.size), len(counts))
    return Data(
        Rows(truth, predicted, counts.ravel(), len(counts), predicts_classes=True), YARDSTICK_NAMES, levels
    )


def _plain(table: object) -> object:
    return vars(table)["table"] if isinstance(getattr(table, "levels", None), Levels) else table


def _counts(table: Column, name: str, otherwise: str) -> Array:
    if len(shape := table.shape) != 2 or shape[0] != shape[1] or shape[0] < 2:
        raise InputError(
            f"`{name}` has shape {shape}. On its own it must be a square table of counts, "
            f"at least 2 x 2, with predictions in rows. {otherwise}"
        )
    counts = as_weights(as_matrix(table, name).ravel(), name).reshape(shape)
    if np.isnan(counts).any():
        raise InputError(
            f"`{name}` has missing counts. Fill them in, or drop the rows with a missing weight first."
        )
    return counts


def _levels(table: Column, counts: Array, name: str, otherwise: str) -> Levels:
    rows, columns = [axis.labels for axis in table.layout] or (None, None)
    if rows is None or columns is None:
        return factor_levels(range(1, len(counts) + 1), name, Order.FACTOR)
    levels = factor_levels(columns.tolist(), name, Order.FACTOR)
    if list(map(levels.find, rows)) != list(range(len(counts))):
        raise InputError(
            f"`{name}` has rows {listing(rows)} but columns {listing(columns)}. A confusion table has the same "
            f"classes in the same order on both. {otherwise}"
        )
    if levels.names[-1] in ("All", "Sum", "Total") and np.allclose(counts[:-1].sum(axis=0), counts[-1]):
        raise InputError(
            f"`{name}` has the totals {levels.names[-1]!r} as its last row and column. Leave the margins out."
        )
    # Plain 0 and 1 are as crosstab() has them.
    is_plain = levels.values == (0, 1) and not isinstance(columns, pd.CategoricalIndex)
    return levels.having(Order.PLAIN) if is_plain else levels


def axis_titles(table: object) -> tuple[Hashable, Hashable]:
    """Of the rows and of the columns."""
    layout = column_of(_plain(table), "data").layout
    rows, columns = [axis.name or getattr(axis.labels, "name", None) for axis in layout] or (None, None)
    return rows, columns


def side(title: Hashable) -> int:
    """1 for the title of the predictions' axis, -1 for the truth's, and 0 if it does not say."""
    words = re.sub(r"[\W_]+", " ", str(title)).strip().lower()
    return 1 if _PREDICTION.search(words) else -bool(_TRUTH.search(words))


def check_orientation(table: object) -> None:
    """Refuse a table whose titles put the truth in rows. That of ``conf_mat()`` never has it there."""
    rows, columns = axis_titles(table) if _plain(table) is table else (None, None)
    if side(rows) < side(columns):
        raise InputError(
            f"`data` has {rows!r} in rows and {columns!r} in columns, but the predictions must be in rows and "
            "the truth in columns. Pass data.T."
        )
