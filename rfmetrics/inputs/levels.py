"""The classes: which labels are one class, and what is known of their order."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfmetrics.containers.column import Dictionary, Order
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import kind_of, level_name, level_order, plain_label, spellings

#: The most classes a metric takes. Their confusion table fills 128 MiB.
MOST_CLASSES = 4096
#: The most numbers in a result that has some for each group and class: 1 GiB.
MOST_CELLS = 8 * MOST_CLASSES**2


@dataclass(frozen=True)
class Levels:
    """The classes as R names them, and as values. Unless they are a factor's, they are in R's sorted order.

    `event` is set where a column's name has made one of two plain labels the event.
    """

    names: tuple[str, ...]
    values: tuple[Hashable, ...]
    order: Order = Order.PLAIN
    event: int | None = None

    @cached_property
    def declared(self) -> bool:
        """Whether they are a factor's."""
        return self.order >= Order.FACTOR

    @property
    def ordered(self) -> bool:
        return self.order is Order.ORDERED

    @property
    def doubted(self) -> bool:
        """Whether they may have had another order, which is lost."""
        return self.order is Order.LOST

    @property
    def lost_order(self) -> str:
        """What a message says of levels that are `doubted`."""
        return f"has the classes {listing(self.names)}, whose order its file or container does not vouch for"

    @cached_property
    def kinds(self) -> frozenset[str | None]:
        return frozenset(map(kind_of, self.values))

    @property
    def is_text(self) -> bool:
        return "text" in self.kinds

    @property
    def is_logical(self) -> bool:
        return bool(self.values) and isinstance(self.values[0], bool)

    @property
    def dictionary(self) -> Dictionary:
        return Dictionary(np.fromiter(self.values, object, len(self.values)), self.order)

    @cached_property
    def _codes(self) -> dict[Hashable, int]:
        codes: dict[Hashable, int] = {
            text: code for code, value in enumerate(self.values) for text in spellings(value)
        }
        return codes | {
            label: code for labels in (self.names, self.values) for code, label in enumerate(labels)
        }

    def find(self, label: object) -> int:
        """The class that is equal to a label, or is written as it is. -1 if there is none."""
        plain = plain_label(label)
        if plain in self._codes:
            return self._codes[plain]
        return next((self._codes[text] for text in spellings(plain) if text in self._codes), -1)

    def having(self, order: Order) -> "Levels":
        return self if order is self.order else replace(self, order=order)


NO_LEVELS = Levels((), ())


def listed_levels(labels: Iterable[object], name: str, order: Order) -> Levels:
    """The labels that are not missing, as they come."""
    values = tuple(value for value in map(plain_label, labels) if value is not None)
    levels = Levels(tuple(map(level_name, values)), values, order)
    if None in levels.kinds:
        odd = next(value for value in values if kind_of(value) is None)
        raise InputError(
            f"`{name}` holds {odd!r}, a {type(odd).__name__}, which cannot be a class. Turn the labels into text "
            "or numbers."
        )
    return levels


def sorted_levels(labels: Iterable[object], name: str, order: Order = Order.PLAIN) -> Levels:
    """The distinct labels, in R's order."""
    values = listed_levels(labels, name, order).values
    if any(type(value) in (int, float) for value in values):  # as in R's c(TRUE, 2)
        values = tuple(int(value) if isinstance(value, bool) else value for value in values)
    distinct = list({level_name(value): value for value in dict.fromkeys(values)}.values())
    return listed_levels((distinct[position] for position in level_order(distinct)), name, order)


def factor_levels(labels: Sequence[object], name: str, order: Order) -> Levels:
    """A factor's own."""
    levels = listed_levels(labels, name, order)
    if min(len(set(levels.names)), len(set(levels.values))) < len(levels.names):
        raise InputError(
            f"`{name}` repeats a level, as R would name them: {listing(labels)}. List each one once."
        )
    return levels


def union_levels(ours: Levels, theirs: Levels, names: Sequence[str]) -> Levels:
    """The sorted union, within the limit."""
    order = Order.LOST if ours.doubted or theirs.doubted else Order.PLAIN
    levels = ours
    if (more := tuple(value for value in theirs.values if ours.find(value) < 0)) or ours.declared:
        levels = sorted_levels(ours.values + more, names[0])
    if len(levels.names) > MOST_CLASSES:
        raise InputError(
            f"`{names[0]}` and `{names[1]}` together have more than {MOST_CLASSES:,} distinct values, the limit "
            "for classes. Check that both hold class labels."
        )
    return levels.having(order)
