"""R's data frames, and what they say about their groups and weights."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from rfmetrics.containers.from_pandas import R_GROUPS, R_WEIGHTS
from rfmetrics.files.r.nodes import NA_INTEGER, NUMERIC, Node
from rfmetrics.files.r.values import Placeholder
from rfmetrics.files.r.vectors import Elements
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.described import RDict

Labelled = TypeVar("Labelled", pd.Series, pd.DataFrame)

#: The most columns that a matrix inside a frame is spread into.
WIDEST_MATRIX = 100_000
#: pandas copies, compares and writes `attrs` as JSON, so they take only vectors up to this long.
LONGEST_ATTRIBUTE = 100
_SHOWN = {"class", "names", "row.names", "dim", "dimnames"}
_WEIGHTS = {"hardhat_frequency_weights": "frequency", "hardhat_importance_weights": "importance"}


def note_attributes(value: Labelled, node: Node) -> Labelled:
    attributes = {
        name: (x.strings() if x.kind == "character" else x.numbers()).tolist()
        for name, x in node.attributes.items()
        if name not in _SHOWN and x.kind in (*NUMERIC, "character") and len(x.data) <= LONGEST_ATTRIBUTE
    }
    r_class = [] if node.classes == ("data.frame",) else list(node.classes)
    value.attrs.update({key: x for key, x in (("r_class", r_class), ("attributes", attributes)) if x})
    return value


def data_frame(node: Node, values: Sequence[object]) -> pd.DataFrame | None:
    """`values` are the node's members, converted. None if they are not columns of one length."""
    names, index = node.get("names").labels(), _index(node.get("row.names"))
    if len(names) != len(values):
        return None
    columns = [column for name, value in zip(names, values, strict=True) for column in _columns(name, value)]
    lengths = {len(column) for _, column in columns if not isinstance(column, Placeholder)}
    if "row.names" not in node.attributes and lengths:
        index = pd.RangeIndex(max(lengths))
    if columns and lengths != {len(index)}:
        return None
    frame = pd.DataFrame(dict(enumerate(column for _, column in columns)), index, copy=False)
    frame.columns = [name for name, _ in columns]  # which may repeat
    members = list(zip(names, node.members(), strict=True))
    said = {
        R_GROUPS: _groups(node),
        R_WEIGHTS: {name: _WEIGHTS[c] for name, x in members for c in x.classes if c in _WEIGHTS},
        "units": {name: unit for name, x in members for unit in x.get("units").labels()},
    }
    frame.attrs.update({key: x for key, x in said.items() if x})
    return note_attributes(frame, node)


def _index(row_names: Node) -> pd.Index:
    """Row numbers become 0, 1, 2, ..., so that the rows pair with those of a matrix."""
    if row_names.kind == "character":
        return pd.Index(row_names.labels())
    if row_names.kind == "integer" and len(row_names.data) == 2 and row_names.data[0] == NA_INTEGER:
        return pd.RangeIndex(abs(int(row_names.data[1])))
    return pd.RangeIndex(len(row_names.numbers()))


def _groups(node: Node) -> list[str]:
    """dplyr keeps a table of the keys, and last the rows of each."""
    return node.get("groups").get("names").labels()[:-1] if "grouped_df" in node.classes else []


def _columns(name: str, value: object) -> Iterator[tuple[str, "Elements | Placeholder"]]:
    """A matrix or a frame inside a frame is spread out, under the names that R's write.csv() gives it."""
    if isinstance(value, np.ndarray) and value.ndim > 1:
        if (width := math.prod(value.shape[1:])) > WIDEST_MATRIX:
            raise InputError(
                f"its column {name!r} is a matrix over {WIDEST_MATRIX:,} wide. Save that by itself."
            )
        value = pd.DataFrame(value.reshape(len(value), width, order="F"), columns=range(1, width + 1))
    if isinstance(value, pd.DataFrame):
        for part, column in value.items():
            yield name if value.shape[1] == 1 else f"{name}.{part}", column.array
    elif isinstance(value, RDict) and "vctrs_rcrd" in value.r_class:  # a list of fields, not of rows
        for part, field in value.items():
            yield f"{name}.{part}", _column(field)
    else:
        yield name, _column(value)


def _column(value: object) -> "Elements | Placeholder":
    if isinstance(value, list | dict):
        return np.fromiter(value.values() if isinstance(value, dict) else value, object, len(value))
    if isinstance(value, pd.Series):
        return value.array
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return np.asarray(value)
    if isinstance(value, pd.api.extensions.ExtensionArray | Placeholder):
        return value
    return Placeholder("NULL" if value is None else "list")
