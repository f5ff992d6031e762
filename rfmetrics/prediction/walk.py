"""Sending rows down trees, many rows and many trees at a step."""

import numpy as np

from rfmetrics.rfsrc.nodes import Trees
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.rows import Array

#: So many pairs of a row and a tree walk together, which keeps them and their trees in the cache.
_PAIRS_AT_ONCE = 50_000
# Setting aside the pairs that have arrived costs about as much as a step, and among a few it saves nothing.
_STEPS, _STEPS_OF_FEW, _FEW = 4, 12, 1000


class Walker:
    """The nodes, numbered anew: the roots, and then each split's two children side by side.

    A leaf is its own left child, and sends every row left.
    """

    def __init__(self, trees: Trees) -> None:
        splits, self.size = np.flatnonzero(trees.variable >= 0), len(trees.roots) - 1
        old = np.concatenate([trees.roots[:-1], np.column_stack([splits + 1, trees.right[splits]]).ravel()])
        left = np.zeros(len(old), np.intp)
        left[splits] = np.arange(self.size, len(old), 2)
        self._leaf = trees.leaf[old].astype(np.int32)
        is_leaf = self._leaf >= 0
        self._left = np.where(is_leaf, np.arange(len(old)), left[old])
        self._variable, self._cut = (
            np.maximum(trees.variable[old], 0),
            np.where(is_leaf, np.inf, trees.cut[old]),
        )
        # For an unordered factor, whether each level goes right; and where a node's code 0 would stand in that.
        self._rightward = np.unpackbits((~trees.words).astype("<u4").view(np.uint8), bitorder="little").view(
            bool
        )
        self._origin = 32 * trees.mask[old] - 1 if len(trees.words) else None

    def leaves(self, x: Array) -> Array:
        """`[row, tree]`. `x` has a column for each predictor, a factor's codes from 1, and no NaN."""
        rows, cells = len(x), x.ravel()
        starts, found = np.arange(rows) * x.shape[1], np.empty((self.size, rows), np.int32)
        for trees in slices(self.size, max(_PAIRS_AT_ONCE // max(rows, 1), 1)):
            roots = np.arange(trees.start, trees.stop)
            self._walk(
                cells, starts[None].repeat(len(roots), 0).ravel(), roots.repeat(rows), found[trees].ravel()
            )
        return found.T

    def _walk(self, cells: Array, start: Array, node: Array, found: Array) -> None:
        place = np.arange(len(node))
        while len(node):
            for _ in range(_STEPS if len(found) > _FEW else _STEPS_OF_FEW):
                at = self._variable.take(node)
                at += start
                x, cut = cells.take(at), self._cut.take(node)
                right = x > cut
                if self._origin is not None:
                    masked = np.isnan(cut).nonzero()[0]
                    level = self._origin.take(node.take(masked)) + x.take(masked).astype(np.intp)
                    right[masked] = self._rightward.take(level)
                node = self._left.take(node)
                node += right
            found[place] = leaf = self._leaf.take(node)
            walking = (leaf < 0).nonzero()[0]
            if len(walking) < len(node):
                node, start, place = node.take(walking), start.take(walking), place.take(walking)
