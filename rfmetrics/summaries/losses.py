"""The losses that more than one package uses."""

import numpy as np

from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.summaries.sums import SumLoss


def error(rows: Rows) -> Array:
    """Truth minus estimate."""
    return np.asarray(rows.truth - rows.estimate)


def absolute_error(rows: Rows) -> Array:
    """The size of the `error`."""
    errors = error(rows)
    return np.asarray(np.abs(errors, out=errors))


def probabilities(rows: Rows, event: int) -> Array:
    """A column for each class. A single column is that of the `event`, one of two classes."""
    given: Array = rows.estimate
    if given.ndim == 2:
        return given
    return np.array([given, 1 - given] if event == 0 else [1 - given, given]).T


def true_class_probability(rows: Rows, event: int) -> Array:
    """The probability given to each row's true class, as a new array."""
    given: Array = rows.estimate
    if given.ndim == 1:
        # 1 - p and p without a branch: (p - 1) * -1 and (p - 0) * 1.
        other = (rows.truth != event).view(np.int8)
        chosen: Array = given - other
        chosen *= 1 - 2 * other
        return chosen
    length, classes = given.shape
    if given.flags.c_contiguous:
        return np.asarray(given.ravel().take(np.arange(0, length * classes, classes) + rows.truth))
    return np.asarray(given[np.arange(length), rows.truth])


def probability_errors(rows: Rows, event: int) -> Array:
    """Probability minus outcome: of shape (classes, n), or (n,) for the single column of the `event`."""
    if rows.estimate.ndim == 1:
        return np.asarray(rows.estimate - (rows.truth == event))
    outcomes = rows.truth == np.arange(rows.classes, dtype=rows.truth.dtype)[:, None]
    return np.asarray(np.subtract(rows.estimate.T, outcomes, order="C"))


SQUARED_ERROR = SumLoss(error, squared=True)
