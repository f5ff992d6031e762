"""The values and names of vectors, and the rule that pairs the rows of several inputs."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import as_vector
from rfmetrics.containers.column import Coded, Column, Dictionary, Layout
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array

# Two programs that write one grid round its coordinates differently.
_SAME_PLACE = 0.1


def as_array(vector: Column) -> "Array | pd.api.extensions.ExtensionArray":
    """A vector as pandas would hold it."""
    values = vector.array
    if vector.dictionary is not None:
        return Coded(values, vector.dictionary).decoded()
    if vector.missing is None:
        return values
    return Coded(np.where(vector.missing, -1, np.arange(len(values))), Dictionary(values)).decoded()


def cells(x: object, name: str) -> tuple[Hashable, ...]:
    """The values of a short vector."""
    return Dictionary(np.asarray(as_array(as_vector(x, name)))).labels()


def element_names(vector: Column) -> list[Hashable] | None:
    """Those of R's named vector: an index other than pandas' default."""
    labels = vector.layout[0].labels if vector.layout else None
    return None if labels is None or _is_default(labels) else labels.tolist()


def check_paired(names: Sequence[str], lengths: Sequence[int], columns: Sequence[Column] = ()) -> None:
    """Refuse inputs whose rows do not pair by position."""
    # A vector's rows may have been a grid. A matrix's are its first axis.
    layouts = [
        x.layout if type(x.values) is np.ndarray and x.values.ndim == 1 else x.layout[:1] for x in columns
    ]
    if len(described := [layout for layout in layouts if layout]) > 1:
        index = described[0][0].labels  # the columns of one frame share it
        if index is None or not all(len(own) == 1 and index.is_(own[0].labels) for own in described):
            check_layouts({name: layout for name, layout in zip(names, layouts, strict=False) if layout})
    if lengths.count(lengths[0]) != len(lengths):
        other = next(i for i, length in enumerate(lengths) if length != lengths[0])
        raise InputError(
            f"`{names[0]}` has {lengths[0]:,} rows but `{names[other]}` has {lengths[other]:,}. "
            "Rows pair by position and are not recycled: pass inputs of the same length."
        )


def check_layouts(layouts: Mapping[str, Layout]) -> None:
    """Whatever two inputs both say of their rows must agree."""
    seen: list[tuple[str, Layout]] = []
    for name, layout in layouts.items():
        # A lone band does not count.
        axes = layout if len(layout) == 1 else tuple(axis for axis in layout if axis.length != 1)
        for earlier, theirs in seen:
            if fault := _disagreement(theirs, axes):
                raise InputError(f"`{earlier}` and `{name}` {fault}")
        seen.append((name, axes))


def _disagreement(ours: Layout, theirs: Layout) -> str | None:
    if len(ours) < 2 or len(theirs) < 2:
        if len(ours) != len(theirs) or not ours or ours[0].length != theirs[0].length:
            return None  # a flat vector says nothing of a grid
    elif (shapes := [tuple(axis.length for axis in side) for side in (ours, theirs)])[0] != shapes[1]:
        return f"have the shapes {shapes[0]} and {shapes[1]}. Put both on one grid."
    for a, b in zip(ours, theirs, strict=True):
        if a.name != b.name and None not in (a.name, b.name):
            return (
                f"have the dimension {a.name!r} against {b.name!r}. Give both the same dimensions in the same "
                "order, with .transpose() or .rename()."
            )
        if a.labels is not None and b.labels is not None and (fault := _label_fault(a.labels, b.labels)):
            if a.name is not None and b.name is not None:
                return f"have {fault} along {a.name!r}, but cells pair by position. Align them with .reindex_like()."
            return (
                f"have {fault} in their indexes, but rows pair by position. Align them with .reindex() or, if "
                "the rows do pair as they stand, pass .to_numpy()."
            )
    return None


def _label_fault(ours: pd.Index, theirs: pd.Index) -> str | None:
    if ours.is_(theirs) or ours.equals(theirs) or _same_places(ours, theirs):
        return None
    if _is_reordered(ours, theirs):
        return "the same labels in a different order"
    # pandas numbers whatever has no index, such as fresh predictions for a test set.
    return None if _is_default(ours) or _is_default(theirs) else "different labels"


def _is_default(index: pd.Index) -> bool:
    return index.name is None and index.dtype.kind == "i" and bool(index.equals(pd.RangeIndex(len(index))))


def _same_places(ours: pd.Index, theirs: pd.Index) -> bool:
    if not (ours.dtype.kind == theirs.dtype.kind == "f" and len(ours) > 1):
        return False
    a, b = ours.to_numpy(np.float64), theirs.to_numpy(np.float64)
    return bool(abs(a - b).max() <= _SAME_PLACE * abs(np.diff(a)).min())


def _is_reordered(ours: pd.Index, theirs: pd.Index) -> bool:
    if ours.dtype.kind == theirs.dtype.kind == "i" and np.sum(ours.values) != np.sum(theirs.values):
        return False
    codes, labels = ours.to_flat_index().append(theirs.to_flat_index()).factorize(use_na_sentinel=False)
    first, second = (np.bincount(half, minlength=len(labels)) for half in np.split(codes, 2))
    return bool(np.array_equal(first, second))
