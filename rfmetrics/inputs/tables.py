"""A confusion table as input: each cell is a row, weighted by its count."""

from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.data import YARDSTICK_NAMES, Data
from rfmetrics.inputs.labels import Levels
from rfmetrics.inputs.numbers import as_weights
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name
from rfmetrics.summaries.rows import Rows


def table_data(table: Any) -> Data:
    """Read a square table with predictions in rows, or the result of ``conf_mat()``."""
    table = getattr(table, "table", table) if not isinstance(table, pd.DataFrame) else table
    cells = np.asarray(table)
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
    predicted, truth = np.divmod(np.arange(cells.size), classes)
    rows = Rows(truth, predicted, as_weights(cells.ravel(), "data"), classes, predicts_classes=True)
    return Data(rows, YARDSTICK_NAMES, Levels(names, values, declared=True))
