"""Predicted quantiles with their levels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from rfmetrics.containers.adapters import column_of
from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.row_arrays import RowArray
from rfmetrics.docstrings import documented
from rfmetrics.inputs.data import Data, Grid
from rfmetrics.inputs.kinds import Kind
from rfmetrics.inputs.names import check_named_in_order
from rfmetrics.inputs.numbers import as_matrix, as_numbers
from rfmetrics.inputs.readers import Reader, Selection
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.typing import IntoNumbers, IntoScores


class QuantilePred(RowArray):
    """The result of `quantile_pred`: a `matrix` with a column for each of the `quantile_levels`."""

    @property
    def quantile_levels(self) -> Array:
        return np.array(self.dtype.labels)


def as_quantile_levels(x: object, name: str) -> tuple[float, ...]:
    """Probabilities in strictly ascending order."""
    levels = as_numbers(x, name, logical=False).astype(np.float64)
    if len(levels) == 0 or not ((levels >= 0) & (levels <= 1)).all():
        raise InputError(f"`{name}` must be one or more probabilities between 0 and 1, such as 0.9 for 90%.")
    if (levels[1:] <= levels[:-1]).any():
        raise InputError(f"`{name}` is not sorted, or repeats a level. Give each once, in ascending order.")
    return tuple(levels.tolist())


@documented
def quantile_pred(values: IntoScores, quantile_levels: IntoNumbers) -> QuantilePred:
    """Predicted quantiles with their levels. Mirrors ``hardhat::quantile_pred()``.

    Parameters
    ----------
    values : array-like, 2-D
        A row for each case and a column for each level.
    quantile_levels : array-like
        The columns' levels, ascending between 0 and 1.

    Returns
    -------
    QuantilePred
        It is indexed like a vector and can be a column of a pandas frame. It has ``.matrix`` and
        ``.quantile_levels``.

    >>> ys.quantile_pred([[1, 2, 4], [2, 3, 7]], [0.25, 0.5, 0.75])
    <QuantilePred>
    [[1 2 4], [2 3 7]]
    Length: 2, dtype: QuantilePred
    """
    levels, column = as_quantile_levels(quantile_levels, "quantile_levels"), column_of(values, "values")
    check_named_in_order(column.names, levels, "values", "the `quantile_levels`")
    matrix = as_matrix(column, "values")
    if matrix.shape[1] != len(levels):
        raise InputError(
            f"`values` has {matrix.shape[1]:,} columns but `quantile_levels` has {len(levels):,} levels. "
            "Give a row for each case and a column for each level."
        )
    return QuantilePred._of(matrix.astype(np.float64), levels)


def _quantiles(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    predicted = estimate.values
    if not isinstance(predicted, QuantilePred):
        raise InputError(
            f"`{names[1]}` must be quantiles with their levels. Pass ys.quantile_pred(values, levels) or, "
            "with a frame, a mapping from each level to its column."
        )
    observed = as_numbers(truth, names[0], logical=False)
    return Data(Rows(observed, predicted.matrix, weights), names, grid=Grid(predicted.dtype.labels))


#: Numbers against predicted quantiles.
quantile_data = Reader(_quantiles)


def _from_frame(selected: Selection, frame: Frame) -> Data:
    if isinstance(selected.estimate, Mapping):
        levels = as_quantile_levels(list(selected.estimate), "estimate's keys")
        names = [frame.checked(name, "estimate") for name in selected.estimate.values()]
        predicted: object = quantile_pred(as_matrix(frame.select(names), "estimate"), levels)
    else:
        predicted = frame.column(selected.estimate, "estimate")
    return quantile_data(frame.column(selected.truth, "truth"), predicted, selected.weights_in(frame))


QUANTILE = Kind("quantile", "quantile", "quantile", 0, quantile_data, _from_frame)
