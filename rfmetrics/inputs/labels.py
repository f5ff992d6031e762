"""Class labels: factors, and plain labels that stand in for them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.inputs.containers import as_vector, values_of
from rfmetrics.inputs.encoding import encode, recode
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.partitioned import backend, is_partitioned
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name, level_order
from rfmetrics.summaries.rows import Array

#: The most classes a metric takes. Their confusion table fills 128 MiB.
MOST_CLASSES = 4096


class Levels(NamedTuple):
    """The classes as R names them and as they were given. A factor has `declared` them; plain labels have not."""

    names: tuple[str, ...]
    values: tuple[Any, ...]
    declared: bool = False
    ordered: bool = False

    @property
    def is_text(self) -> bool:
        return any(isinstance(value, str) for value in self.values)

    @property
    def is_logical(self) -> bool:
        return bool(self.values) and isinstance(self.values[0], bool)


class Labels(NamedTuple):
    """`codes` index the levels, and -1 is missing."""

    codes: Array
    levels: Levels

    def relevel(self, levels: Levels) -> "Labels":
        """Match by name. Labels that are not among the levels become missing."""
        if levels.names == self.levels.names:
            return Labels(self.codes, levels)
        position = {name: code for code, name in enumerate(levels.names)}
        new_codes = [position.get(name, -1) for name in self.levels.names]
        return Labels(recode(self.codes, new_codes, len(levels.names)), levels)


# Reading an Index costs more than scoring 200 rows. Holding the dtype keeps its id from being reused.
_known_dtypes: dict[int, tuple[object, Levels]] = {}


def as_labels(x: Any, name: str, most: int | None = MOST_CLASSES) -> Labels:
    """A factor with its own levels, or plain labels with theirs sorted as R sorts them."""
    if isinstance(x, Labels):
        return x
    values = values_of(x) if type(x) is pd.Series else x
    if type(values) is pd.Categorical and (known := _known_dtypes.get(id(values.dtype))):
        return Labels(values.codes, known[1])
    codes, distinct, declared, ordered = encode(values, name, most)
    labels = tuple(distinct.tolist())
    if not declared:
        given, levels = _plain_levels(labels, tuple(map(type, labels)))
        return Labels(codes, given).relevel(levels)
    levels = _named(labels)._replace(declared=True, ordered=ordered)
    if len(set(levels.names)) < len(labels):
        raise InputError(
            f"`{name}` has levels that R would give the same name: {listing(labels)}. Rename them."
        )
    if type(values) is pd.Categorical and len(labels) <= MOST_CLASSES:
        if len(_known_dtypes) >= 64:
            _known_dtypes.clear()
        _known_dtypes[id(values.dtype)] = values.dtype, levels
    return Labels(codes, levels)


def sorted_levels(labels: Iterable[Any]) -> Levels:
    """The distinct labels, in R's order."""
    named = _named(labels)
    distinct = list(dict(zip(named.names, named.values, strict=True)).values())
    return _named(distinct[position] for position in level_order(distinct))


def _named(labels: Iterable[Any]) -> Levels:
    values = tuple(map(_plain_value, labels))
    return Levels(tuple(map(level_name, values)), values)


def _plain_value(label: Any) -> Any:
    value = label.item() if isinstance(label, np.number | np.bool_ | np.str_) else label
    # One NaN turns a column of integer codes into floats.
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


@lru_cache(maxsize=64)
def _plain_levels(labels: tuple[Any, ...], types: tuple[type, ...]) -> tuple[Levels, Levels]:
    """The labels as given and as sorted. `types` keeps True and 1 apart in the cache."""
    return _named(labels), sorted_levels(labels)


def factor(x: Any, levels: Sequence[Any] | None = None, ordered: bool = False) -> pd.Categorical:
    """R's ``factor()``: numbers in numeric order, text in en_US collation.

    Values that are not among the given `levels` become missing. Without `levels`, a factor keeps its
    order and loses its unused levels. Dask input stays on Dask.

    >>> list(factor(["dry", "Bog", "ash"]).categories)
    ['ash', 'Bog', 'dry']
    """
    ordered = flag(ordered, "ordered")
    if is_partitioned(x):
        return backend("vectors").lazy_factor(x, levels, ordered)
    labels = as_labels(x, "x", most=None)
    if levels is not None:
        wanted = declared_levels(levels)
        labels = like(labels, wanted).relevel(wanted)
    result = pd.Categorical.from_codes(labels.codes.copy(), pd.Index(labels.levels.values), ordered=ordered)
    return result.remove_unused_categories() if levels is None and labels.levels.declared else result


def declared_levels(levels: Any) -> Levels:
    """The `levels` that a user lists."""
    given = as_vector(levels, "levels")
    declared = _named(given[~pd.isna(given)].tolist())._replace(declared=True)
    if len(set(declared.names)) < len(declared.names):
        raise InputError(f"`levels` repeats a level: {listing(declared.names)}. List each one once.")
    return declared


def on_levels(x: Any, levels: Levels, name: str) -> Labels:
    """Labels on levels that were settled beforehand, which must hold them all."""
    labels = as_labels(x, name)
    settled = labels.relevel(levels)
    if (
        not set(labels.levels.names) <= set(levels.names)
        and (lost := (settled.codes < 0) & (labels.codes >= 0)).any()
    ):
        raise InputError(
            f"`{name}` holds {labels.levels.values[labels.codes[lost.argmax()]]!r}, which is not among its declared "
            f"levels {listing(levels.values)}. Add it to them, or make it the missing value."
        )
    return settled


def shared_levels(
    first: Labels, second: Labels, names: Sequence[str], any_order: bool = False
) -> tuple[Labels, Labels]:
    """Put true and predicted labels on one set of levels: a factor's, or the sorted union of plain ones."""
    ours, theirs = first.levels, second.levels
    if ours.names == theirs.names and ours.declared >= theirs.declared:
        return first, second
    if ours.declared and theirs.declared:
        reordered = set(ours.names) == set(theirs.names)
        if not (reordered and any_order):
            fault = "their levels in a different order" if reordered else "different levels"
            raise InputError(
                f"`{names[0]}` and `{names[1]}` have {fault}: {listing(ours.names)} against "
                f"{listing(theirs.names)}. Give both the same with rf.factor(x, levels=...)."
            )
        return first, second.relevel(ours)
    first, second = like(first, theirs), like(second, ours)
    ours, theirs = first.levels, second.levels
    if ours.declared or theirs.declared:
        levels, plain, (owner, other) = (
            (ours, theirs, names[:2]) if ours.declared else (theirs, ours, names[1::-1])
        )
        if strays := [name for name in plain.names if name not in set(levels.names)]:
            raise InputError(
                f"`{other}` holds {listing(strays)}, which `{owner}` does not have among its levels "
                f"{listing(levels.names)}. Pass class labels on the same levels; in a set, probability columns "
                "go after `truth`, not in `estimate`."
            )
    else:
        _check_comparable(ours, theirs, names)
        levels = union_levels(ours, theirs, names)
    return first.relevel(levels), second.relevel(levels)


def union_levels(ours: Levels, theirs: Levels, names: Sequence[str]) -> Levels:
    """The sorted union, within the limit."""
    levels = sorted_levels(ours.values + theirs.values)
    if len(levels.names) > MOST_CLASSES:
        raise InputError(
            f"`{names[0]}` and `{names[1]}` together have more than {MOST_CLASSES:,} distinct values, the limit "
            "for classes. Check that both hold class labels."
        )
    return levels


def like(labels: Labels, other: Levels) -> Labels:
    """Plain True and False are 1 and 0 beside numbers, as from ``scores > 0.5``."""
    levels = labels.levels
    if levels.declared or not levels.is_logical or not {"0", "1"} & set(other.names):
        return labels
    return Labels(labels.codes, _named(map(int, levels.values)))


def _check_comparable(truth: Levels, predicted: Levels, names: Sequence[str]) -> None:
    known = set(truth.names)
    if scores := [
        v
        for v, name in zip(predicted.values, predicted.names, strict=True)
        if isinstance(v, float) and name not in known
    ]:
        raise InputError(
            f"`{names[1]}` holds {listing(scores, 3)}, which look like scores rather than classes. Turn them into "
            "classes first; if they are classes, declare them with rf.factor()."
        )
    if known and predicted.names and truth.is_text != predicted.is_text and known.isdisjoint(predicted.names):
        raise InputError(
            f"`{names[0]}` holds {listing(truth.values, 3)} but `{names[1]}` holds {listing(predicted.values, 3)}: "
            "text and numbers never match. Use the same labels in both."
        )
