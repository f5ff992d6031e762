"""From nodes to the values that users get."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from rfmetrics.files.r.arrays import atomic
from rfmetrics.files.r.frames import data_frame
from rfmetrics.files.r.nesting import Step, run
from rfmetrics.files.r.nodes import Node
from rfmetrics.files.r.times import clock_times
from rfmetrics.files.r.values import Placeholder, RList
from rfmetrics.files.r.vectors import ATOMIC
from rfmetrics.inputs.quantiles import quantile_pred
from rfmetrics.rbase.described import RDict
from rfmetrics.rfsrc.forest import Forest

#: How deep lists and attributes may nest.
DEEPEST_DATA = 2_000


def _quantiles(x: RDict) -> object:
    values, levels = x.get("quantile_values", ()), x.attributes.get("quantile_levels", ())
    return x if np.ndim(values) != 2 else quantile_pred(values, levels)


def _forest(x: RDict) -> object:
    """The trees alone, and the results of partial() and its kin, have the class "rfsrc" too."""
    return Forest(x).described(x.r_class, x.attributes) if {"grow", "predict"} & set(x.r_class) else x


#: The R classes of named lists that have a richer type than `RDict`, and what makes it.
RICHER: dict[str, Callable[[RDict], object]] = {"quantile_pred": _quantiles, "rfsrc": _forest}


def convert(node: Node) -> Any:
    return run(_value(node), DEEPEST_DATA)


def _value(node: Node) -> Step[object]:
    if node.kind == "NULL":
        return None
    if node.kind in ATOMIC:
        return atomic(node, (yield from _attributes(node, shown=("class", "names", "dim"))))
    if node.kind not in ("list", "pairlist"):
        return Placeholder(node.kind, node.classes)
    if "POSIXlt" in node.classes and (times := clock_times(node)) is not None:
        return times
    is_frame, values = "data.frame" in node.classes, []
    for member in node.members():
        if is_frame and isinstance(member.data, pa.ChunkedArray) and "dim" not in member.attributes:
            values.append(member.data.to_pandas())  # with no Python object for each string
        else:
            values.append((yield _value(member)))
    if is_frame and (frame := data_frame(node, values)) is not None:
        return frame
    names = node.get("names").labels()
    if "names" not in node.attributes or len(names) != len(values):
        return RList(values).described(node.classes, (yield from _attributes(node, shown=("class",))))
    named = RDict(zip(_keys(names), values, strict=True))
    shown = ("class", "names") if list(named) == names else ("class",)
    named.described(node.classes, (yield from _attributes(node, shown)))
    return next((RICHER[name](named) for name in node.classes if name in RICHER), named)


def _attributes(node: Node, shown: tuple[str, ...]) -> Step[dict[str, object]]:
    found = {}
    for name, attribute in node.attributes.items():
        if name not in shown:
            found[name] = yield _value(attribute)
    return found


def _keys(names: list[str]) -> Iterator[str]:
    """A name leads to its first element, as in R. One with an empty or a repeated name goes by its place."""
    every, used = set(names), {""}
    for place, name in enumerate(names, 1):
        key = name
        if name in used:
            key = f"[[{place}]]"
            while key in every:
                key += "'"
        used.add(name)
        yield key
