"""An atomic vector in its shape, with its names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.files.r.frames import note_attributes
from rfmetrics.files.r.nodes import NUMERIC, Node
from rfmetrics.files.r.stream import damaged
from rfmetrics.files.r.values import RArray
from rfmetrics.files.r.vectors import elements, shape_of
from rfmetrics.inputs.outcomes import Surv
from rfmetrics.summaries.rows import Array


def atomic(node: Node, attributes: Mapping[str, Any]) -> object:
    """`attributes` are the node's own, converted."""
    values, shape = elements(node), shape_of(node)
    axes = _axes(node, shape or (len(values),))
    if shape and len(shape) > 1:
        values = np.asarray(values).reshape(shape, order="F")
    if values.ndim == 2 and "Surv" in node.classes and node.kind in NUMERIC:
        return _outcomes(values, axes[1], node)
    if isinstance(values, pd.Categorical):
        return values
    if values.ndim <= 2 and axes[-1] is not None:
        labelled = pd.Series if values.ndim == 1 else pd.DataFrame
        return note_attributes(labelled(values, *axes, copy=False), node)
    if isinstance(values, np.ndarray) and (attributes or node.classes):
        return values.view(RArray).described(node.classes, attributes)
    return values


def _axes(node: Node, shape: tuple[int, ...]) -> list[pd.Index | None]:
    dimnames = node.get("dimnames")
    labels = dimnames.members() or ([node.get("names")] if len(shape) == 1 else [])
    titles = dict(enumerate(dimnames.get("names").labels()))
    axes: list[pd.Index | None] = [None] * len(shape)
    for axis, names in enumerate(labels):
        if names.kind == "character":
            if axis >= len(shape) or len(names.data) != shape[axis]:
                raise damaged("the names of a vector or an array do not fit it")
            axes[axis] = pd.Index(names.labels(), name=titles.get(axis) or None)
    return axes


def _outcomes(cells: Array, columns: pd.Index | None, node: Node) -> Surv | pd.DataFrame:
    """Any other kind gains a column `type`: a table of two columns would pass for right-censored."""
    kind = "".join(node.get("type").labels())
    if kind == "right" and cells.shape[1] == 2 and cells.dtype.kind in "if":
        time, status = cells.T
        if not (time < 0).any() and np.isin(status[status == status], (0, 1)).all():
            return Surv(time, status)
    return note_attributes(pd.DataFrame(cells, columns=columns).assign(type=kind), node)
