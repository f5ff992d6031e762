"""The column that holds each row's largest value."""

from collections.abc import Callable

import numpy as np

from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array, Columns

_LEAST_ROWS = 512  # in a block, however wide


def largest_column(matrix: Array | Columns, draw: Callable[[Array], Array]) -> Array:
    """Codes, ignoring NaN; -1 for a row of nothing else.

    `draw` gets the sizes of the ties, in row order, and picks a member of each.
    """
    length, width = matrix.shape
    codes = np.empty(length, np.int8 if width < 127 else np.int16)
    numbers = np.arange(1, width + 1, dtype=codes.dtype)[:, None]
    for part in blocks.slices(length, max(blocks.BLOCK // width, _LEAST_ROWS)):
        block = np.ascontiguousarray(matrix[part].T)
        is_top = block == np.fmax.reduce(block, axis=0)
        sizes = np.add.reduce(is_top, axis=0, dtype=codes.dtype)
        codes[part] = np.maximum.reduce(is_top * numbers, axis=0) - 1
        if len(tied := np.flatnonzero(sizes > 1)):
            passed = np.cumsum(is_top.take(tied, axis=1), axis=0, dtype=codes.dtype) <= draw(sizes[tied])
            codes[part][tied] = np.add.reduce(passed, axis=0, dtype=codes.dtype)
    return codes
