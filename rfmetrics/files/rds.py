"""R's data frames and forest results, with no R installed."""

import os
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.files.r_objects import FOREST_ADVICE, RObject, parse_rds
from rfmetrics.rbase.conditions import InputError, listing

_INT64_NA = np.iinfo(np.int64).min


def read_rds(path: str | os.PathLike[str]) -> Any:
    """The data that R's ``saveRDS()`` wrote. Mirrors ``readRDS()``, and needs the extra `files`.

    A data frame, or a matrix with column names, becomes a DataFrame; a named list a dict; a factor a
    Categorical with R's levels; a named vector a Series; any other vector an array. NA stays apart from NaN.
    A saved list of a forest's components is the mapping that `get_imbalanced_performance` and
    `get_brier_survival` take. A whole rfsrc object holds a function and is refused, with the line of R that
    saves what is needed.

    >>> import rdata, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rdata.write_rds(f"{folder}/forest.rds", {"yvar": rf.factor(["no", "yes"])})
    ...     list(read_rds(f"{folder}/forest.rds")["yvar"].categories)
    ['no', 'yes']
    """
    return _convert(parse_rds(path), os.fspath(path))


def _convert(x: RObject, place: str) -> Any:
    if x.kind == "NIL":
        return None
    attributes = x.attributes
    classes, names = _labels(attributes.get("class")) or [], _labels(attributes.get("names"))
    if x.kind == "VEC":
        return _list(x, "data.frame" in classes, names, place)
    values = _vector(x, classes, place)
    if "dim" not in attributes:
        return values if names is None or "factor" in classes else pd.Series(values, names)
    cells = np.asarray(x.numbers() if isinstance(values, pd.arrays.BooleanArray) else values)
    cells = cells.reshape(attributes["dim"].raw, order="F")
    axes = [_labels(axis) for axis in attributes["dimnames"].members()] if "dimnames" in attributes else None
    if axes and cells.ndim == 2 and axes[1]:
        return pd.DataFrame(cells, *axes, copy=False)
    return pd.Series(cells, axes[0]) if axes and cells.ndim == 1 else cells


def _labels(x: RObject | None) -> list[str] | None:
    if x is None or x.kind != "STR":
        return None
    return ["<NA>" if label is None else label for label in x.strings()]


def _vector(x: RObject, classes: list[str], place: str) -> Any:
    if x.kind == "STR":
        return np.array(x.strings(), dtype=object)
    if x.kind not in ("REAL", "INT", "LGL"):
        raise InputError(
            f"{place} is not data, but an R object of type {x.kind}. Leave it out. {FOREST_ADVICE}"
        )
    if "factor" in classes:
        codes, levels = np.ma.filled(x.raw, 0) - 1, _labels(x.attributes.get("levels")) or []
        return pd.Categorical.from_codes(codes, levels, ordered="ordered" in classes)
    if "integer64" in classes:  # bit64 keeps its integers in the bytes of doubles
        whole = np.array(x.raw, np.float64).view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == _INT64_NA)
    if "Date" in classes or "POSIXct" in classes:
        return pd.to_datetime(
            x.numbers(), unit="D" if "Date" in classes else "s", utc="Date" not in classes
        ).array
    gaps = np.ma.getmaskarray(x.raw)
    if x.kind == "REAL" or (x.kind == "INT" and gaps.any()):
        return x.numbers()
    values = np.array(np.ma.getdata(x.raw), bool if x.kind == "LGL" else np.int64)
    return pd.arrays.BooleanArray(values, gaps) if gaps.any() else values


def _list(x: RObject, is_frame: bool, names: list[str] | None, place: str) -> Any:
    members = x.members()
    if names is None and not is_frame:
        return [_convert(member, f"{place}[[{i}]]") for i, member in enumerate(members, 1)]
    named = [
        (name, _convert(member, f"{place}${name}"))
        for name, member in zip(names or (), members, strict=False)
    ]
    if is_frame:
        named = [column for name, value in named for column in _columns(name, value)]
    items = dict(named)
    if len(items) < max(len(named), len(members)):
        raise InputError(
            f"The parts of {place} need a name each, but are named {listing(names or ())}. Rename them in R."
        )
    return pd.DataFrame(items, _labels(x.attributes.get("row.names"))) if is_frame else items


def _columns(name: str, value: Any) -> list[tuple[str, Any]]:
    """A matrix or a frame inside a frame is spread out, under the names that R's write.csv() gives it."""
    if isinstance(value, np.ndarray) and value.ndim == 2:
        value = pd.DataFrame(value, columns=range(1, value.shape[1] + 1))
    if isinstance(value, pd.DataFrame):
        one = value.shape[1] == 1
        return [(name if one else f"{name}.{part}", column.array) for part, column in value.items()]
    if isinstance(value, list):
        return [(name, np.fromiter(value, object, len(value)))]
    if isinstance(value, dict):
        return _columns(name, list(value.values()))
    return [(name, value.array if isinstance(value, pd.Series) else value)]
