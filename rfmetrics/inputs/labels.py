"""Class labels: factors, and plain labels that stand in for them."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rfmetrics.containers.column import Coded, Column, Dictionary, Order, recode
from rfmetrics.inputs.encoding import encode
from rfmetrics.inputs.levels import MOST_CLASSES, Levels, factor_levels, sorted_levels, union_levels
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array


class Labels(NamedTuple):
    """`codes` index the levels, and -1 is missing."""

    codes: Array
    levels: Levels

    def relevel(self, levels: Levels) -> "Labels":
        """Labels that are not among the levels become missing."""
        if levels.names == self.levels.names:
            return Labels(self.codes, levels)
        return Labels(
            recode(self.codes, list(map(levels.find, self.levels.values)), len(levels.names)), levels
        )

    @property
    def coded(self) -> Coded:
        return Coded(self.codes, self.levels.dictionary)


def as_labels(x: object, name: str, most: int | None = MOST_CLASSES) -> Labels:
    """A factor with its own levels, or plain labels with theirs sorted as R sorts them."""
    codes, dictionary = (x.values, x.dictionary) if type(x) is Column else (None, None)
    if not (dictionary and dictionary.size <= MOST_CLASSES and type(codes) is np.ndarray and codes.ndim == 1):
        codes, dictionary = encode(x, name, most)
    read = _levels_of if dictionary.size <= MOST_CLASSES else _levels_of.__wrapped__
    levels, new_codes = read(dictionary, name)
    labels = Labels(codes if new_codes is None else recode(codes, new_codes, len(levels.names)), levels)
    return as_labels(labels.coded.compacted().column(), name, most) if dictionary.spare else labels


@lru_cache(maxsize=8)
def _levels_of(dictionary: Dictionary, name: str) -> tuple[Levels, list[int] | None]:
    read = _read_levels if dictionary.size <= MOST_CLASSES else _read_levels.__wrapped__
    return read(name, dictionary.order, *dictionary.labels())


@lru_cache(maxsize=64, typed=True)
def _read_levels(name: str, order: Order, *labels: Hashable) -> tuple[Levels, list[int] | None]:
    """The levels of a dictionary, and the code of each of its labels unless that is its place."""
    levels = (factor_levels if order >= Order.FACTOR else sorted_levels)(labels, name, order)
    new_codes = list(map(levels.find, labels))
    in_place = new_codes == list(range(len(labels)))
    if order is Order.UNVOUCHED:  # if it is the sorted order, it does not matter whether it was a factor's
        levels = levels.having(Order.PLAIN if in_place else Order.LOST)
    return levels, None if in_place else new_codes


def encoded(name: str, column: Column) -> Column:
    """The same labels, as codes."""
    return encode(column, name, MOST_CLASSES).column()


def on_levels(levels: Levels, name: str, x: object) -> Column:
    """Labels on levels that were settled beforehand, which must hold them all."""
    labels = as_labels(x, name)
    settled = labels.relevel(levels)
    if _strays(labels.levels, levels) and (lost := (settled.codes < 0) & (labels.codes >= 0)).any():
        raise InputError(
            f"`{name}` holds {labels.levels.values[labels.codes[lost.argmax()]]!r}, which `levels` does not list: it "
            f"has {listing(levels.values)}. List every class."
        )
    return settled.coded.column().described(None, x.layout if isinstance(x, Column) else ())


def shared_levels(
    first: Labels, second: Labels, names: Sequence[str], any_order: bool = False
) -> tuple[Labels, Labels]:
    """Put true and predicted labels on one set of levels: a factor's, or the sorted union of plain ones."""
    ours, theirs = first.levels, second.levels
    if ours.names == theirs.names and ours.order >= theirs.order:
        return first, second
    if ours.declared and theirs.declared:
        places = list(map(ours.find, theirs.values))
        reordered = sorted(places) == list(range(len(ours.names)))
        if not (reordered and (any_order or places == sorted(places))):
            fault = "their levels in a different order" if reordered else "different levels"
            raise InputError(
                f"`{names[0]}` and `{names[1]}` have {fault}: {listing(ours.names)} against "
                f"{listing(theirs.names)}. Give both the same with rf.factor(x, levels=[...])."
            )
        levels = ours
    elif ours.declared or theirs.declared:
        levels, plain, (owner, other) = (
            (ours, theirs, names[:2]) if ours.declared else (theirs, ours, names[1::-1])
        )
        if strays := _strays(plain, levels):
            raise InputError(
                f"`{other}` holds {listing(strays)}, which `{owner}` does not have among its levels "
                f"{listing(levels.names)}. Pass class labels on the same levels; in a set, probability columns "
                "go after `truth`, not in `estimate`."
            )
    else:
        _check_not_scores(ours, theirs, names[1])
        check_comparable(ours, theirs, names)
        levels = union_levels(ours, theirs, names)
    return first.relevel(levels), second.relevel(levels)


def _strays(own: Levels, levels: Levels) -> list[Hashable]:
    return [value for value in own.values if levels.find(value) < 0]


def _check_not_scores(truth: Levels, predicted: Levels, name: str) -> None:
    if scores := [value for value in _strays(predicted, truth) if isinstance(value, float) and value % 1]:
        raise InputError(
            f"`{name}` holds {listing(scores, 3)}, which look like scores rather than classes. Turn them into "
            "classes first; if they are classes, list them all with rf.factor(x, levels=[...])."
        )


def check_comparable(truth: Levels, predicted: Levels, names: Sequence[str]) -> None:
    """Refuse labels of kinds that can never be equal."""
    apart = truth.kinds and predicted.kinds and truth.kinds.isdisjoint(predicted.kinds)
    if apart and len(_strays(predicted, truth)) == len(predicted.names):
        kinds = " and ".join(min(map(str, levels.kinds)) for levels in (truth, predicted))
        raise InputError(
            f"`{names[0]}` holds {listing(truth.values, 3)} but `{names[1]}` holds {listing(predicted.values, 3)}: "
            f"{kinds} never match. Use the same labels in both."
        )
