"""One tree of a saved forest."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from rfmetrics.docstrings import documented
from rfmetrics.inputs.options import choice, flag, number
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.differences import differs
from rfmetrics.rfsrc.classes import assigned_codes
from rfmetrics.rfsrc.leaves import Leaves
from rfmetrics.rfsrc.nodes import Variable, check, decode, grown_forest, part, texts
from rfmetrics.rfsrc.targets import class_position, event_position, refuse_unused, response_name
from rfmetrics.rfsrc.tree_table import Tree, tree_table
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ForestResult

SurvType = Literal["mort", "rel.freq", "surv", "years.lost", "cif", "chf"]
ClassType = Literal["bayes", "rfq", "prob"]
_SURV_TYPES = {"surv": get_args(SurvType)[:3], "surv-CR": get_args(SurvType)[3:]}


class _Ensemble(NamedTuple):
    """The forest's predictions for its training rows, and the leaf that each row falls in."""

    grown: ForestResult
    oob: bool
    leaf: Array
    row: Array

    def column(self, name: str, *at: int, response: Variable | None = None) -> Array:
        """One column of a component, in the order of `row`."""
        parts: object = self.grown
        if response is not None:
            outputs = part(parts, "classOutput" if response.levels else "regrOutput")
            parts = parts if outputs is None else part(outputs, response.name)
        name += ".oob" * self.oob
        if (stored := part(parts, name)) is None:
            fix = "Pass oob=False, or" if self.oob else "Save the whole forest, or pass"
            raise InputError(f"`ensemble` needs {name!r}, which `object` lacks. {fix} ensemble=False.")
        values = np.asarray(stored)
        fits = values.shape[:1] == self.row.shape and values.ndim == 1 + len(at) and values.dtype.kind == "f"
        check(fits and np.less(at, values.shape[1:]), f"{name!r} has the wrong shape")
        return np.asarray(values[(self.row, *at)])

    @r_arithmetic
    def mean(self, name: str, *at: int, response: Variable | None = None) -> Array:
        """Each leaf's mean of such a column."""
        values = self.column(name, *at, response=response)
        known = ~np.isnan(values)
        return np.bincount(self.leaf, np.where(known, values, 0)) / np.bincount(self.leaf, known)

    def vote(self, codes: Array, classes: int) -> Array:
        """Each leaf's commonest class. -1 stands for none."""
        votes = np.column_stack([np.bincount(self.leaf, codes == code) for code in range(classes)])
        return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)


@documented
def get_tree(
    object: ForestResult,
    tree_id: int,
    target: int | str | None = None,
    m_target: str | None = None,
    time: float | None = None,
    surv_type: SurvType | None = None,
    class_type: ClassType | None = None,
    ensemble: bool = False,
    oob: bool = True,
    show_plots: bool = False,
    do_trace: bool = False,
) -> Tree:
    """One tree of a forest grown in R, as a table of nodes that prints as a tree. Mirrors ``get.tree()``.

    Parameters
    ----------
    tree_id : int
        Which tree, counted from 1 as in R.
    target : int or str
        The class for ``class_type="prob"``, by name or by its place from 1, or the place of a competing event.
        By default the first.
    m_target
        Numeric responses come before classes.
    time : float
        Where survival curves are read. By default the median of the forest's times.
    surv_type : str
        What a survival leaf shows: "mort", "rel.freq" or "surv" (in percent); for competing risks, "years.lost",
        "cif" or "chf". By default the first of these.
    class_type : {"bayes", "rfq", "prob"}
        What a leaf of classes shows: the likeliest (the default), the rarer of two wherever it reaches its share
        of the rows, or the probability of `target`.
    ensemble : bool
        If False, a leaf shows the tree's own prediction, and ``n`` counts distinct in-bag rows. If True, all training
        rows count, and a leaf shows the mean or the vote of the forest's predictions for its rows.
    oob : bool
        With `ensemble`, whether those predictions are out of bag.
    show_plots : bool
        Must stay False: print the result instead.
    do_trace : bool
        Must stay False.

    Returns
    -------
    DataFrame
        A row for each node: the ``rule`` that leads to it, its ``parent`` and ``depth``; a split's ``variable``,
        ``cut`` or ``levels``, and children ``left`` and ``right``; the ``leaf`` number, ``n`` and ``predicted``.

    >>> rf.get_tree(rf.read_rds("docs/data/forest.rds"), 2)
    root  n=63
    |-- Petal.Width <= 0.6  n=24  -> setosa
    `-- Petal.Width > 0.6  n=39
        |-- Petal.Width <= 1.5  n=23
        |   |-- Petal.Width <= 1.4  n=16  -> versicolor
        |   `-- Petal.Width > 1.4  n=7  -> versicolor
        `-- Petal.Width > 1.5  n=16
            |-- Sepal.Length <= 6  n=3  -> versicolor
            `-- Sepal.Length > 6  n=13  -> virginica
    """
    for name, value in (("show_plots", show_plots), ("do_trace", do_trace)):
        if flag(value, name):
            raise InputError(
                f"`{name}` is True, but get_tree() only returns a table. Leave it out, and print that."
            )
    forest = grown_forest(object, "object")
    trees = decode(forest)
    tree = int(number(tree_id, "tree_id", 1, len(trees.roots) - 1, whole=True)) - 1
    leaves, oob = Leaves(forest, trees, tree, tree + 1), flag(oob, "oob")
    leaf, row = leaves.members("all" if flag(ensemble, "ensemble") else "in bag")
    sizes = np.bincount(leaf, minlength=np.diff(trees.first_leaves)[tree])
    check(sizes > 0, "a leaf has no rows")
    if ensemble and "predict" in getattr(object, "r_class", ()):
        raise InputError(
            "`ensemble` needs the training rows' predictions. Pass the grown forest as `object`."
        )
    whole = _Ensemble(object, oob, leaf, row) if ensemble else None

    predicted: Array | pd.Categorical
    if (family := "".join(texts(forest.get("family")))) in _SURV_TYPES:
        refuse_unused("for a survival forest", m_target=m_target, class_type=class_type)
        kind = choice(
            _SURV_TYPES[family][0] if surv_type is None else surv_type, "surv_type", _SURV_TYPES[family]
        )
        predicted = _of_survival(leaves, whole, kind, target, time, len(row))
        return tree_table(trees, tree, sizes, predicted)
    refuse_unused("without survival times", time=time, surv_type=surv_type)
    if family == "unsupv":
        refuse_unused("without a response", target=target, m_target=m_target, class_type=class_type)
        return tree_table(trees, tree, sizes, np.full(len(sizes), np.nan))
    responses = {y.name: y for y in sorted(leaves.responses, key=lambda y: bool(y.levels))}
    check(bool(responses), "it names no response")
    response = responses[response_name(m_target, list(responses))]
    if response.levels:
        predicted = _of_classes(leaves, whole, response, class_type, target, row)
    else:
        refuse_unused("for a numeric response", target=target, class_type=class_type)
        predicted = whole.mean("predicted", response=response) if whole else leaves.means(response)
    return tree_table(trees, tree, sizes, predicted)


def _of_classes(
    leaves: Leaves,
    whole: _Ensemble | None,
    response: Variable,
    kind: str | None,
    target: int | str | None,
    row: Array,
) -> Array | pd.Categorical:
    kind, levels = (
        choice("bayes" if kind is None else kind, "class_type", get_args(ClassType)),
        response.levels,
    )
    if kind == "prob":
        at = class_position(target, levels)
        return whole.mean("predicted", at, response=response) if whole else leaves.shares(response)[:, at]
    refuse_unused("unless class_type is 'prob'", target=target)
    if whole:
        shares = np.column_stack(
            [whole.column("predicted", j, response=response) for j in range(len(levels))]
        )
    else:
        shares = leaves.shares(response)
    codes = shares.argmax(axis=1)
    if kind == "rfq":
        if len(levels) != 2:
            raise InputError(
                f"`class_type` 'rfq' needs two classes, not {len(levels)}. Use 'bayes' or 'prob'."
            )
        codes = assigned_codes(shares, leaves.class_shares(response, row))
    codes = np.where(np.isnan(shares[:, 0]), -1, codes)
    return pd.Categorical.from_codes(whole.vote(codes, len(levels)) if whole else codes, levels)


def _of_survival(
    leaves: Leaves,
    whole: _Ensemble | None,
    kind: str,
    target: int | str | None,
    time: float | None,
    rows: int,
) -> Array:
    if kind in _SURV_TYPES["surv"]:
        refuse_unused("without competing risks", target=target)
    event = event_position(target, len(leaves.events))
    if kind in ("mort", "rel.freq", "years.lost"):
        refuse_unused(f"for surv_type={kind!r}", time=time)
        column = (event,) if kind == "years.lost" else ()
        mortality = whole.mean("predicted", *column) if whole else leaves.mortality()[:, event]
        return mortality / rows if kind == "rel.freq" else mortality
    until = np.median(leaves.times) if time is None else number(time, "time", 0)
    step = int(leaves.times.searchsorted(until, "right")) - 1
    at = max(step, 0)
    if kind == "surv":
        values = 100 * (whole.mean("survival", at) if whole else leaves.survival()[:, at])
    elif whole:
        values = whole.mean(kind, at, event)
    else:
        values = (leaves.incidences() if kind == "cif" else leaves.hazards())[:, event, at]
    if step >= 0:
        return values
    differs("tree-early-time", "get_tree")
    return np.full(len(values), 100.0 * (kind == "surv"))
