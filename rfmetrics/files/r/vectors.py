"""The elements of an atomic vector, whatever its shape."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from rfmetrics.files.r.nodes import NA_INTEGER, NUMERIC, Node
from rfmetrics.files.r.stream import damaged
from rfmetrics.files.r.times import dates, instants
from rfmetrics.summaries.rows import Array

Elements: TypeAlias = "Array | pd.api.extensions.ExtensionArray"

ATOMIC = (*NUMERIC, "complex", "character", "raw")
_MOST_AXES = 32


def elements(node: Node) -> Elements:
    for name in node.classes:
        if name in _CLASSES and node.kind in _CLASSES[name][0]:
            return _CLASSES[name][1](node)
    if node.kind == "character":
        return node.strings()
    if node.kind == "complex":
        return Node("double", node.data).numbers().view(np.complex128)
    if node.kind == "raw":
        return node.data
    if node.kind == "double":
        return node.numbers()
    gaps = node.data == NA_INTEGER
    if node.kind == "integer":
        return node.numbers() if gaps.any() else node.data.astype(np.int64)
    if not gaps.any():
        return node.data != 0
    return node.numbers() if len(shape_of(node) or ()) > 1 else pd.arrays.BooleanArray(node.data != 0, gaps)


def shape_of(node: Node) -> tuple[int, ...] | None:
    """R's ``dim()``."""
    if (dim := node.attributes.get("dim")) is None:
        return None
    shape = tuple(dim.data.tolist()) if dim.kind == "integer" else ()
    size = len(node.data) // (1 + (node.kind == "complex"))
    fits = 0 < len(shape) <= _MOST_AXES and min(shape) >= 0 and math.prod(shape) == size
    if not fits or math.prod(filter(None, shape)) >> 56:
        raise damaged(f"the dimensions of an array do not fit its {size:,} elements")
    return shape


def _factor(codes: Array, levels: Node, ordered: bool) -> pd.Categorical:
    """`codes` count from 1, and 0 is missing. Levels of one name are one level, as when R compares them."""
    names = levels.labels() if levels.kind == "character" else levels.numbers().tolist()
    if len(codes) and not 0 <= codes.min() <= codes.max() <= len(names):
        raise damaged("a factor has codes beyond its levels")
    merged, distinct = pd.Index(names).factorize()
    return pd.Categorical.from_codes(np.append(-1, merged).astype(np.int32)[codes], distinct, ordered)


def _codes(node: Node) -> Array:
    return np.where(node.data == NA_INTEGER, 0, node.data)


def _class_pred(node: Node) -> pd.Categorical:
    """probably's predictions. An equivocal one has the code 0, and yardstick takes it as missing."""
    return _factor(_codes(node), node.get("labels"), bool(node.get("ordered").numbers().any()))


def _integer64(node: Node) -> pd.arrays.IntegerArray:
    """bit64 keeps its integers in the bytes of doubles."""
    whole = node.data.view(np.int64)
    return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)


# The types that a class may have, and what reads it.
_CLASSES: dict[str, tuple[tuple[str, ...], Callable[[Node], Elements]]] = {
    "factor": (
        ("integer",),
        lambda node: _factor(_codes(node), node.get("levels"), "ordered" in node.classes),
    ),
    "class_pred": (("integer",), _class_pred),
    "integer64": (("double",), _integer64),
    "Date": (NUMERIC, dates),
    "POSIXct": (NUMERIC, instants),
}
