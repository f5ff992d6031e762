"""A confusion table as input: each cell is a row, weighted by its count."""

from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import as_array
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data
from rfmetrics.inputs.labels import Levels
from rfmetrics.inputs.numbers import as_weights
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name
from rfmetrics.summaries.rows import Rows


def table_data(table: Any, case_weights: Any = None, by: Any = None) -> Data:
    """Read a square table with predictions in rows, or the result of ``conf_mat()``."""
    if case_weights is not None or by is not None:
        raise InputError(
            "`truth` and `estimate` are missing. Name them: a table takes no `case_weights` or `by`."
        )
    declared = True
    if not isinstance(table, pd.DataFrame) and hasattr(table, "table"):
        table, declared = table.table, table.levels.declared
    cells = np.asarray(as_array(table, "data"))
    if cells.ndim != 2 or cells.shape[0] != cells.shape[1] or len(cells) < 2 or cells.dtype.kind in "US":
        raise InputError(
            f"`data` has shape {cells.shape}. Without `truth` and `estimate` it must be a square table of counts, "
            "at least 2 x 2, with predictions in rows. For a frame, name its `truth` and `estimate` columns."
        )
    classes = len(cells)
    values = tuple(table.columns if isinstance(table, pd.DataFrame) else range(1, classes + 1))
    names = tuple(map(level_name, values))
    if isinstance(table, pd.DataFrame) and tuple(map(level_name, table.index)) != names:
        raise InputError(
            f"`data` has rows {listing(table.index)} but columns {listing(names)}. A confusion table has the same "
            "classes in the same order on both. For a frame, name its `truth` and `estimate` columns."
        )
    counts = as_weights(cells.ravel(), "data")
    if np.isnan(counts).any():
        raise InputError(
            "`data` has missing counts. Fill them in, or drop the rows with a missing weight first."
        )
    totals = counts.reshape(classes, classes)
    if names[-1] in ("All", "Sum", "Total") and np.allclose(totals[:-1].sum(axis=0), totals[-1]):
        raise InputError(
            f"`data` has the totals {names[-1]!r} as its last row and column. Leave the margins out."
        )
    if names in (("0", "1"), ("FALSE", "TRUE")) and not isinstance(values[0], str):
        declared &= isinstance(table.columns, pd.CategoricalIndex)  # a cross-tabulation of plain labels
    predicted, truth = np.divmod(np.arange(cells.size), classes)
    rows = Rows(truth, predicted, counts, classes, predicts_classes=True)
    return Data(rows, YARDSTICK_NAMES, Levels(names, values, declared))
