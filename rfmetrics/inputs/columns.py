"""Which probability column belongs to which class."""

from functools import partial

from rfmetrics.inputs.data import Data
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Columns, Rows

_LOGICAL_NAMES = {"True": "TRUE", "False": "FALSE"}


def column_count(data: Data) -> int:
    """How many columns of scores there are."""
    estimate = data.rows.estimate
    return 1 if estimate.ndim == 1 else int(estimate.shape[1])


def class_names_of_columns(data: Data) -> tuple[str, ...] | None:
    """The columns' names as classes, bare or after ``.pred_``; None if they have no names."""
    scores, levels = data.scores, data.levels.names
    if scores is None or scores.names is None or (scores.numbered and set(scores.names) != set(levels)):
        return None
    if scores.names == levels:
        return levels
    bare = (name if name in levels else name.removeprefix(".pred_") for name in scores.names)
    return tuple(name if name in levels else _LOGICAL_NAMES.get(name, name) for name in bare)


def check_column_per_class(data: Data) -> None:
    """Columns pair with levels by position. Refuse a wrong number, and any sign of another order."""
    levels, (truth, estimate) = data.levels, data.names[:2]
    _check_count(data)
    named = class_names_of_columns(data)
    if named == levels.names:
        return
    if named and any(
        name != level and name in levels.names for name, level in zip(named, levels.names, strict=True)
    ):
        raise InputError(
            f"`{estimate}` has the names {listing(named)} but the levels of `{truth}` are "
            f"{listing(levels.names)}, and they pair by position. Put the columns in the order of the levels."
        )
    if not levels.declared and levels.is_text and list(levels.names) != sorted(levels.names):
        raise InputError(
            f"`{truth}` has plain labels that R orders {listing(levels.names)} but scikit-learn orders "
            f"{listing(sorted(levels.names))}, so the columns of `{estimate}` could be either. "
            f"State their order with rf.factor({truth}, levels=[...])."
        )


def check_event_column(data: Data, event: int, fix: str = "") -> None:
    """Refuse anything but one column, and one named after the class that is not the event."""
    levels, estimate = data.levels.names, data.names[1]
    if (count := column_count(data)) != 1:
        raise InputError(
            f"`{estimate}` has {count} columns, but with two classes this metric takes one. "
            f"Pass the column of the event, {levels[event]!r}."
        )
    if class_names_of_columns(data) == (levels[1 - event],):
        raise InputError(
            f"`{estimate}` is named after {levels[1 - event]!r}, but must score the event, {levels[event]!r}. "
            f"Pass that class's column{fix}."
        )


def in_level_order(data: Data, names_required: bool) -> tuple[Data, list[int]]:
    """Match columns to classes by name. Also returns the class of each column as it was given.

    Columns without names pair by position; so do those with other names, unless `names_required`.
    """
    levels, named = data.levels.names, class_names_of_columns(data)
    if named is None or named == levels or sorted(named) != sorted(levels):
        if named is not None and named != levels and names_required:
            _check_count(data)
            raise InputError(
                f"The columns of `{data.names[1]}` are {listing(named)}, but must be named after the classes of "
                f"`{data.names[0]}`: {listing(levels)}. Rename them, or pass an array in that order."
            )
        check_column_per_class(data)
        return data, list(range(len(levels)))
    rows = data.rows.map(partial(_pick_columns, [named.index(level) for level in levels]))
    return Data(rows, data.names, data.levels, Scores(rows.estimate, levels)), [
        levels.index(name) for name in named
    ]


def _pick_columns(order: list[int], rows: Rows) -> Rows:
    return rows.replace(estimate=Columns([rows.estimate[:, column] for column in order]))


def _check_count(data: Data) -> None:
    levels, (truth, estimate) = data.levels.names, data.names[:2]
    if (count := column_count(data)) != len(levels):
        raise InputError(
            f"`{estimate}` has {count} column{'s' * (count != 1)} but `{truth}` has {len(levels)} "
            f"class{'es' * (len(levels) != 1)} ({listing(levels)}). Give one column for each class, in that "
            f"order; declare classes that do not occur with rf.factor({truth}, levels=[...])."
        )
