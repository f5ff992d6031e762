"""A tree as a table of nodes, and its drawing in text."""

from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
import pandas as pd

from rfmetrics.rbase import markup
from rfmetrics.rbase.printing import format_numbers
from rfmetrics.rfsrc.nodes import Trees
from rfmetrics.summaries.rows import Array

_MOST_LINES = 100
_DRAWN = ("rule", "depth", "right", "leaf", "n", "predicted")


class Tree(pd.DataFrame):  # type: ignore[misc]  # pandas is untyped
    """A row for each node, in pre-order, numbered from 1. Whatever is cut from it is a plain DataFrame.

    `rule` leads to a node from its `parent`. A split on `variable` sends a row to `left` if it is at most
    `cut` or among `levels`, and otherwise to `right`. `leaf` is the number in R's ``membership``.
    The prompt shows the first hundred nodes, and ``print()`` all.
    """

    def __str__(self) -> str:
        return "\n".join(_lines(self)) if self._is_whole() else str(pd.DataFrame(self))

    def __repr__(self) -> str:
        if not self._is_whole():
            return str(self)
        rest = [f"... print() shows all {len(self):,} nodes"] * (len(self) > _MOST_LINES)
        return "\n".join([*islice(_lines(self), _MOST_LINES), *rest])

    def _repr_html_(self) -> str:
        return markup.page(markup.preformatted(repr(self), _MOST_LINES + 1))

    def _is_whole(self) -> bool:
        """Whether it is still a tree, after any changes in place."""
        return (
            set(_DRAWN) <= set(self.columns)
            and len(self) == 2 * self["leaf"].count() - 1
            and list(self.index) == list(range(1, len(self) + 1))
        )


def _lines(tree: Tree) -> Iterator[str]:
    last_children, stems = set(tree["right"].dropna()), [""]
    for node, rule, depth, _, leaf, n, predicted in tree[list(_DRAWN)].itertuples(name=None):
        branch, stem = (
            ("", "") if depth == 0 else ("`-- ", "    ") if node in last_children else ("|-- ", "|   ")
        )
        del stems[depth + 1 :]
        text = f"{rule}  n={n}"
        if not (pd.isna(leaf) or pd.isna(predicted)):
            text += f"  -> {format_numbers([predicted], 4)[0] if isinstance(predicted, float) else predicted}"
        # A line break or an escape code in a label must not redraw the tree.
        yield stems[-1] + branch + (text if text.isprintable() else repr(text)[1:-1])
        stems.append(stems[-1] + stem)


def _split(trees: Trees, node: int) -> tuple[tuple[str, ...] | None, str, str]:
    """The levels that go left, and the rule of each side."""
    name, levels, ordered = trees.predictors[trees.variable[node]]
    left = tuple(compress(levels, trees.goes_left(node, np.arange(len(levels)) + 1))) if levels else None
    if left is None or (ordered and left):
        limit = left[-1] if left else format_numbers([trees.cut[node]])[0]
        return left, f"{name} <= {limit}", f"{name} > {limit}"
    listed = "{" + ", ".join(left) + "}"
    return left, f"{name} in {listed}", f"{name} not in {listed}"


def tree_table(trees: Trees, tree: int, sizes: Array, predicted: Array | pd.Categorical) -> Tree:
    """`sizes` and `predicted` have a value for each of the tree's leaves."""
    root, stop = map(int, trees.roots[tree : tree + 2])
    count, variable = stop - root, trees.variable[root:stop]
    is_leaf, right = variable < 0, trees.right[root:stop] - root
    leaf = np.where(is_leaf, trees.leaf[root:stop] - trees.first_leaves[tree], -1)
    rules, parent, depth, n = ["root"] * count, np.full(count, -1), np.zeros(count, np.int64), sizes[leaf]
    levels: list[tuple[str, ...] | None] = [None] * count
    splits = np.flatnonzero(~is_leaf).tolist()
    for node in splits:
        children = [node + 1, right[node]]
        levels[node], rules[node + 1], rules[right[node]] = _split(trees, root + node)
        parent[children], depth[children] = node, depth[node] + 1
    for node in reversed(splits):
        n[node] = n[node + 1] + n[right[node]]

    def from_one(places: Array, absent: Array) -> pd.arrays.IntegerArray:
        return pd.arrays.IntegerArray(places.astype(np.int64) + 1, absent.copy())

    columns = {
        "rule": rules,
        "parent": from_one(parent, parent < 0),
        "depth": depth,
        "variable": [trees.predictors[at].name if at >= 0 else None for at in variable],
        "cut": np.where([x is None for x in levels], trees.cut[root:stop], np.nan),
        "levels": levels,
        "left": from_one(np.arange(count) + 1, is_leaf),
        "right": from_one(right, is_leaf),
        "leaf": from_one(leaf, ~is_leaf),
        "n": n,
        "predicted": pd.api.extensions.take(predicted, leaf, allow_fill=True),
    }
    return Tree(columns, index=pd.RangeIndex(1, count + 1, name="node"))
