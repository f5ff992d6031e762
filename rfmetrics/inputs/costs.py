"""A table of what each mistake costs."""

from collections.abc import Mapping

import numpy as np

from rfmetrics.containers.adapters import column_of, frame_of
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.inputs.labels import as_labels
from rfmetrics.inputs.levels import Levels
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array


def cost_matrix(costs: object, levels: Levels) -> Array:
    """`[truth, estimate]`. Without a table every mistake costs 1; with one, unlisted pairs cost 0."""
    classes = len(levels.names)
    if costs is None:
        return 1 - np.eye(classes)
    if isinstance(costs, Mapping):
        columns = {name: column_of([x] if isinstance(x, str) else x, "costs") for name, x in costs.items()}
        check_paired([f"costs[{name!r}]" for name in columns], [len(x) for x in columns.values()] or [0])
        costs = ColumnFrame(columns)
    if (costs := frame_of(costs)) is None or set(costs.names) != {"truth", "estimate", "cost"}:
        raise InputError("`costs` must be a frame with exactly the columns 'truth', 'estimate' and 'cost'.")
    cells = _codes(costs, "truth", levels) * classes + _codes(costs, "estimate", levels)
    if len(np.unique(cells)) < len(cells):
        raise InputError("`costs` lists a pair of truth and estimate twice. Keep one row for each pair.")
    matrix = np.zeros(classes * classes)
    matrix[cells] = as_numbers(costs.column("cost", "costs"), "costs['cost']")
    return matrix.reshape(classes, classes)


def _codes(costs: Frame, column: str, levels: Levels) -> Array:
    labels = as_labels(costs.column(column, "costs"), f"costs[{column!r}]")
    codes = labels.relevel(levels).codes
    if (codes < 0).any():
        raise InputError(
            f"`costs[{column!r}]` holds a label that is not a class. Use only {listing(levels.names)}."
        )
    return codes.astype(np.intp)
