"""Which band between ascending edges each score falls in."""

import numpy as np

from rfmetrics.summaries.grouping import group_index
from rfmetrics.summaries.rows import Array, Rows

_SHORT = 2048  # below this, a binary search costs less than any preparation
_FEW_EDGES = 12
_CELLS_PER_EDGE = 8


def reached(edges: Array, scores: Array) -> Array:
    """How many edges each score equals or exceeds. Both are doubles, and none is NaN.

    A binary search mispredicts a branch at every level, which makes it several times slower than a sort.
    """
    if len(scores) < max(_SHORT, len(edges)):
        return edges.searchsorted(scores, side="right")
    if len(edges) <= _FEW_EDGES:
        counts = np.zeros(len(scores), np.int8)
        for edge in edges:
            counts += (scores >= edge).view(np.int8)
        return counts
    size = _CELLS_PER_EDGE * len(edges)
    low, high = edges[np.isfinite(edges)][[0, -1]] if np.isfinite(edges).any() else (edges[0], edges[0])
    if not 0 < (scale := size / (high - low)) < np.inf:
        return edges.searchsorted(scores, side="right")

    def cell(values: Array) -> Array:
        """It never falls as the value rises, so an edge in an earlier cell is surely reached."""
        place = values.clip(low, high)
        place -= low
        place *= scale
        return place.astype(np.intp)

    found: Array = cell(edges).searchsorted(np.arange(size + 1)).take(cell(scores))
    following = np.append(edges, np.nan)
    found += scores >= following.take(found)
    crowded = np.flatnonzero(scores >= following.take(found))
    found[crowded] = edges.searchsorted(scores[crowded], side="right")
    return found


def reached_in_groups(edges: Array, scores: Array, rows: Rows) -> Array:
    """`reached`, where `edges` has a line for all rows or one for each group."""
    if edges.ndim == 1:
        return reached(edges, scores)
    width = 1 << edges.shape[1].bit_length()
    padded = np.full((len(edges), width), np.nan)
    padded[:, : edges.shape[1]] = edges
    flat, found, step = padded.ravel(), group_index(rows) * width, width
    while step := step // 2:
        found += step * (scores >= flat[step - 1 :].take(found))
    return np.asarray(found & (width - 1))
