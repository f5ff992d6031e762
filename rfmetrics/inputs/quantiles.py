"""Predicted quantiles with their levels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.inputs.data import YARDSTICK_NAMES, Data, paired_weights
from rfmetrics.inputs.numbers import Scores, as_numbers
from rfmetrics.inputs.row_arrays import RowArray
from rfmetrics.inputs.survival_curves import as_matrix
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array, Rows


class QuantilePred(RowArray):
    """The result of `quantile_pred`: a `matrix` with a column for each of the `quantile_levels`."""

    @property
    def quantile_levels(self) -> Array:
        return np.array(self.dtype.labels)


def as_quantile_levels(x: Any, name: str) -> tuple[float, ...]:
    """Probabilities in strictly ascending order."""
    levels = as_numbers(x, name, logical=False).astype(np.float64)
    if len(levels) == 0 or not ((levels >= 0) & (levels <= 1)).all():
        raise InputError(f"`{name}` must be one or more probabilities between 0 and 1, such as 0.9 for 90%.")
    if (levels[1:] <= levels[:-1]).any():
        raise InputError(f"`{name}` is not sorted, or repeats a level. Give each once, in ascending order.")
    return tuple(levels.tolist())


def quantile_pred(values: Any, quantile_levels: Any) -> QuantilePred:
    """Predicted quantiles: a row of `values` for each case. Mirrors ``hardhat::quantile_pred()``.

    There is a column for each of the ascending `quantile_levels`. The result is indexed like a vector and
    can be a column of a pandas frame.

    >>> ys.quantile_pred([[1, 2, 4], [2, 3, 7]], [0.25, 0.5, 0.75])
    <QuantilePred>
    [[1 2 4], [2 3 7]]
    Length: 2, dtype: QuantilePred
    """
    levels, matrix = as_quantile_levels(quantile_levels, "quantile_levels"), as_matrix(values, "values")
    if matrix.shape[1] != len(levels):
        raise InputError(
            f"`values` has {matrix.shape[1]:,} columns but `quantile_levels` has {len(levels):,} levels. "
            "Give a row for each case and a column for each level."
        )
    return QuantilePred._of(matrix.astype(np.float64), levels)


def quantile_data(
    truth: Any, estimate: Any, weights: Any = None, names: Sequence[str] = YARDSTICK_NAMES
) -> Data:
    """Numbers against predicted quantiles. The names of the data's `scores` are the levels."""
    predicted = estimate.array if isinstance(estimate, pd.Series) else estimate
    if not isinstance(predicted, QuantilePred):
        raise InputError(
            f"`{names[1]}` must be quantiles with their levels. Pass ys.quantile_pred(values, levels) or, "
            "with a frame, a mapping from each level to its column."
        )
    observed = as_numbers(truth, names[0], logical=False)
    checked = paired_weights(names, (truth, estimate, weights), observed, predicted)
    scores = Scores(predicted.matrix, tuple(map(repr, predicted.dtype.labels)))
    return Data(Rows(observed, predicted.matrix, checked), names, scores=scores)
