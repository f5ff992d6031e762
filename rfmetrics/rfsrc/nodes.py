"""The trees in a saved forest's ``forest`` component, decoded and checked."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import ForestResult

_WORD = 32


class Variable(NamedTuple):
    """A predictor or a response. Numbers and logicals have no levels."""

    name: str
    levels: tuple[str, ...] = ()
    ordered: bool = False


class Trees(NamedTuple):
    """A row for each node, tree after tree, in pre-order: a split's left child is the next row.

    Every child comes after its parent and within its tree, so any walk ends at a leaf.
    """

    predictors: list[Variable]
    #: The first row of each tree, and then the number of rows.
    roots: Array
    #: The place in `predictors`; -1 in a leaf.
    variable: Array
    #: The right child's row; -1 in a leaf.
    right: Array
    #: Left if x <= cut, an ordered factor's x being its code from 1. NaN in a leaf and for other factors.
    cut: Array
    #: Where an unordered factor's mask starts in `words`; otherwise -1.
    mask: Array
    #: Left if bit (code - 1) of the mask is set.
    words: Array
    #: The leaf's place in the forest's leaf values; -1 in a split.
    leaf: Array
    #: The first such place of each tree, and then the number of leaves.
    first_leaves: Array

    def goes_left(self, node: Array | int, x: Array) -> Array:
        """Which way each `x` goes at its split. A factor's `x` is the code, from 1, of one of its levels."""
        node, x = np.broadcast_arrays(node, x)
        left: Array = x <= self.cut[node]
        masked = self.mask[node] >= 0
        word, bit = np.divmod(x[masked].astype(np.int64) - 1, _WORD)
        left[masked] = self.words[self.mask[node[masked]] + word] >> bit & 1
        return left


def check(holds: object, fault: str) -> None:
    """Refuse a forest that contradicts itself."""
    if not np.all(np.asarray(holds)):
        raise InputError(f"The forest is damaged: {fault}. Save it again in R, and do not edit it.")


def part(parts: object, name: str) -> object:
    """An element of a list or a column of a frame; None if absent."""
    return parts.get(name) if hasattr(parts, "get") else None


def numbers(parts: object, name: str) -> Array:
    """A numeric vector, empty if absent."""
    values = np.asarray(() if (value := part(parts, name)) is None else value)
    check(values.ndim == 1 and values.dtype.kind in "iuf", f"{name!r} is not a vector of numbers")
    return values


def whole_numbers(parts: object, name: str, low: int, high: int, length: int | None = None) -> Array:
    """A vector of whole numbers in a closed range."""
    values = numbers(parts, name)
    check(length in (None, len(values)), f"{name!r} has {len(values):,} values, not {length}")
    check((values >= low) & (values <= high), f"{name!r} has a value outside {low:,} to {high:,}")
    whole = values.astype(np.int64)
    check(values.dtype.kind != "f" or whole == values, f"{name!r} has a fraction")
    return whole


def texts(value: object) -> tuple[str, ...]:
    """A character vector, empty if absent."""
    return () if value is None else tuple(map(str, np.asarray(value, dtype=object).ravel()))


def grown_forest(o: object, argument: str) -> ForestResult:
    """The component that holds the trees, from a grown forest, a prediction, or that component itself."""
    for forest in (o, part(o, "forest")):
        if isinstance(forest, Mapping) and forest.get("nativeArray") is not None:
            return forest
    raise InputError(
        f"`{argument}` holds no trees. Grow the forest in R with forest = TRUE, which rfsrc.fast() does not "
        "default to, save all of it with saveRDS(), and pass what rf.read_rds() gives."
    )


def variables(forest: ForestResult, side: str) -> list[Variable]:
    """The predictors if `side` is "xvar", and the responses if it is "yvar"."""
    about, factors = forest.get(f"{side}.factor"), {}
    for names_in, levels_in in (("factor", "levels"), ("order", "order.levels")):
        names, levels = texts(part(about, names_in)), part(about, levels_in)
        each = (
            list(levels.values())
            if isinstance(levels, Mapping)
            else levels
            if isinstance(levels, list)
            else []
        )
        check(len(names) == len(each), f"'{side}.factor' lacks the levels of a factor")
        for name, own in zip(names, each, strict=True):
            factors[name] = Variable(name, texts(own), names_in == "order")
    return [factors.get(name, Variable(name)) for name in texts(forest.get(f"{side}.names"))]


def decode(forest: ForestResult) -> Trees:
    """All the trees of a ``forest`` component."""
    table, predictors = forest["nativeArray"], variables(forest, "xvar")
    variable = whole_numbers(table, "parmID", 0, len(predictors)) - 1
    is_split, rows = variable >= 0, len(variable)
    leaf_counts = whole_numbers(forest, "leafCount", 1, rows)
    roots, first_leaves = (np.append(0, np.cumsum(x)) for x in (2 * leaf_counts - 1, leaf_counts))
    check(roots[-1] == rows > 0, "'leafCount' does not fit the number of nodes")
    tree = np.repeat(np.arange(len(leaf_counts)), np.diff(roots))
    check(whole_numbers(table, "treeID", 1, len(leaf_counts), rows) == tree + 1, "its trees are out of order")
    right = _right_children(is_split, tree)

    leaf = np.where(is_split, -1, first_leaves[tree] + whole_numbers(table, "nodeID", 1, rows, rows) - 1)
    check(leaf < first_leaves[tree + 1], "a leaf's number is beyond its tree's count")
    check(np.bincount(leaf[~is_split]) == 1, "two leaves of a tree have one number")

    # The last entry serves the leaves.
    widths = np.array([*(0 if x.ordered else -(-len(x.levels) // _WORD) for x in predictors), 0])
    sizes = whole_numbers(table, "mwcpSZ", 0, widths.max(), rows)
    check(sizes == widths[variable], "a split does not fit the levels of its variable")
    cut = numbers(table, "contPT")
    check(len(cut) == rows, "'contPT' does not fit the number of nodes")
    has_cut = is_split & (sizes == 0)
    check(~np.isnan(cut[has_cut]), "a split has no cut point")
    mask = np.where(sizes > 0, np.cumsum(sizes) - sizes, -1)
    words = _words(forest.get("nativeFactorArray"), int(sizes.sum()))
    return Trees(
        predictors, roots, variable, right, np.where(has_cut, cut, np.nan), mask, words, leaf, first_leaves
    )


def _right_children(is_split: Array, tree: Array) -> Array:
    """A split leaves one more branch to come, and a leaf one fewer: the right child is next at its level."""
    steps = np.where(is_split, 1, -1)
    waiting = np.cumsum(steps) - steps + tree
    roots = np.append(True, tree[1:] > tree[:-1])
    check(
        waiting.min() == 0 and not waiting[roots].any() and steps.sum() == -roots.sum(),
        "its nodes do not form trees",
    )
    order = np.argsort(waiting.astype(np.min_scalar_type(waiting.max())), kind="stable")
    following = np.empty_like(order)
    following[order] = np.roll(order, -1)
    return np.where(is_split, following, -1)


def _words(factor_splits: object, count: int) -> Array:
    if count == 0:
        return np.zeros(0, np.uint32)
    words = numbers(factor_splits, "mwcpPT")
    # A word with only its highest bit set is the integer that R calls NA.
    signed = {"mwcpPT": np.where(np.isnan(words), -(2**31), words)}
    return whole_numbers(signed, "mwcpPT", -(2**31), 2**31 - 1, count).astype(np.uint32)
