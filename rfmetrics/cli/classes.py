"""--levels and --event, which arrive as text, in the type of the file's labels."""

from collections.abc import Hashable, Sequence
from functools import partial

from rfmetrics.containers.column import Column, Order
from rfmetrics.containers.frame import Frame
from rfmetrics.files.cells import plain_values
from rfmetrics.inputs.labels import Labels, as_labels, on_levels
from rfmetrics.inputs.levels import factor_levels
from rfmetrics.inputs.partitioned import levels_of
from rfmetrics.rbase.conditions import InputError


def with_levels(frame: Frame, names: Sequence[str], texts: Sequence[str], ordered: bool) -> Frame:
    """Make these columns factors. A label that is not among the levels would become missing, so it is refused."""
    order = Order.ORDERED if ordered else Order.FACTOR
    return frame.changed({name: partial(_as_factor, texts, order, name) for name in names})


def _as_factor(texts: Sequence[str], order: Order, name: str, column: Column) -> Column:
    labels = as_labels(column, name)
    as_typed, as_values = (
        factor_levels([*own], "levels", order) for own in (texts, plain_values(texts).values())
    )
    codes = on_levels(as_typed if labels.levels.is_text else as_values, name, labels.coded.column()).array
    return Labels(codes, as_values).coded.column()


def event_level(event: str, frame: Frame, truth: str) -> Hashable:
    """The library's `event_level`, which takes "first" and "second" for places."""
    value: Hashable = plain_values([event])[event]
    if value == event and event not in ("first", "second"):
        return event
    if event not in levels_of(frame, {truth: "truth"})[truth].names:
        return value
    if value == event:
        raise InputError(
            f"--event {event} could be the class or its place. Leave it out, and put the event first in --levels."
        )
    return event
