"""A table of what each mistake costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import check_paired
from rfmetrics.inputs.frames import column_names, get_column, is_frame
from rfmetrics.inputs.labels import Levels, as_labels, like
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array


def cost_matrix(costs: Any, levels: Levels) -> Array:
    """`[truth, estimate]`. Without a table every mistake costs 1; with one, unlisted pairs cost 0."""
    classes = len(levels.names)
    if costs is None:
        return 1 - np.eye(classes)
    if isinstance(costs, Mapping):
        columns = {name: np.atleast_1d(np.asarray(x, dtype=object)) for name, x in costs.items()}
        check_paired([f"costs[{name!r}]" for name in columns], (), [len(x) for x in columns.values()] or [0])
        costs = pd.DataFrame(columns)
    if not is_frame(costs) or set(column_names(costs)) != {"truth", "estimate", "cost"}:
        raise InputError("`costs` must be a frame with exactly the columns 'truth', 'estimate' and 'cost'.")
    cells = _codes(costs, "truth", levels) * classes + _codes(costs, "estimate", levels)
    if len(np.unique(cells)) < len(cells):
        raise InputError("`costs` lists a pair of truth and estimate twice. Keep one row for each pair.")
    matrix = np.zeros(classes * classes)
    matrix[cells] = as_numbers(get_column(costs, "cost", "costs"), "costs['cost']")
    return matrix.reshape(classes, classes)


def _codes(costs: Any, column: str, levels: Levels) -> Array:
    labels = like(as_labels(get_column(costs, column, "costs"), f"costs[{column!r}]"), levels)
    codes = labels.relevel(levels).codes
    if (codes < 0).any():
        raise InputError(
            f"`costs[{column!r}]` holds a label that is not a class. Use only {listing(levels.names)}."
        )
    return codes.astype(np.intp)
