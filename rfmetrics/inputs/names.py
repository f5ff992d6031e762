"""Which column of scores belongs to which class, and what the columns' names say of that."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import product, takewhile

import numpy as np

from rfmetrics.containers.column import Order
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.levels import MOST_CLASSES, Levels, listed_levels
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name, spellings
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.rows import Columns, Rows

#: float32 probabilities miss a sum of 1 by up to 1e-7.
SUM_TOLERANCE = 1e-6
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+|[^\w\s.]")


@dataclass(frozen=True)
class Naming:
    """The class that each name points to, or -1.

    The names are `firm` if each is a class, bare or after ``.pred_``. Several `settle` which column is whose if
    they differ by exactly the classes.
    """

    classes: tuple[int, ...]
    firm: bool = False
    settles: bool = False

    @cached_property
    def contradicts(self) -> bool:
        """Whether the names speak against pairing by position."""
        return any(code not in (-1, place) for place, code in enumerate(self.classes))


def naming_of(data: Data) -> Naming | None:
    """None if the columns have no names."""
    scores, levels = data.scores, data.levels
    if scores is None or scores.names is None or (scores.numbered and set(scores.names) != set(levels.names)):
        return None
    return _naming(scores.names, levels)


@lru_cache(maxsize=64)
def _naming(names: tuple[str, ...], levels: Levels) -> Naming:
    exact = tuple(
        levels.find(name if name in levels.names else name.removeprefix(".pred_")) for name in names
    )
    if min(exact) >= 0:
        return Naming(exact, True, _is_each_once(exact, levels))
    if len(names) == len(levels.names) and (varying := _by_varying_part(names, levels)):
        return Naming(varying, settles=True)
    if len(names) > 1 and max(exact) < 0 and _counts_up(names):  # p1, p2, p3 for the classes 0, 1, 2
        return Naming(exact)
    classes = _classes_by(_words, levels)
    hints = (_pointed_at(_words(name), classes) for name in names)
    return Naming(tuple(hint if code < 0 else code for code, hint in zip(exact, hints, strict=True)))


def _is_each_once(codes: tuple[int, ...], levels: Levels) -> bool:
    return sorted(codes) == list(range(len(levels.names)))


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _classes_by(split: Callable[[str], tuple[str, ...]], levels: Levels) -> dict[tuple[str, ...], int]:
    """Each way to write a class. One that two classes share stands for neither."""
    classes: dict[tuple[str, ...], int] = {}
    for code, value in enumerate(levels.values):
        for parts in map(split, spellings(value)):
            classes[parts] = code if classes.get(parts, code) == code else -1
    return classes


def _by_varying_part(names: Sequence[str], levels: Levels) -> tuple[int, ...] | None:
    """Names that are the same but for exactly the classes, letter for letter or word for word."""
    for split in tuple, _words:
        classes, parts = _classes_by(split, levels), [split(name) for name in names]
        before, after = (_shared([part[::step] for part in parts]) for step in (1, -1))
        for start, end in product(range(before + 1), range(after + 1)):
            if parts[0][start : -end or None] in classes:
                codes = tuple(classes.get(part[start : -end or None], -1) for part in parts)
                if _is_each_once(codes, levels):
                    return codes
    return None


def _shared(parts: Sequence[Sequence[str]]) -> int:
    """How many items they all begin with."""
    return len([*takewhile(lambda items: len(set(items)) == 1, zip(*parts, strict=False))])


def _counts_up(names: Sequence[str]) -> bool:
    stem = names[0].rstrip("0123456789")
    numbers = [name.removeprefix(stem) for name in names]
    return all(map(str.isdecimal, numbers)) and [*map(int, numbers)] in (
        [*range(n, n + len(names))] for n in (0, 1)
    )


def _pointed_at(words: tuple[str, ...], classes: dict[tuple[str, ...], int]) -> int:
    """The longest class among a name's words; of several, the last."""
    spans = (
        words[end - size : end]
        for size in range(len(words), 0, -1)
        for end in range(len(words), size - 1, -1)
    )
    return next((classes[span] for span in spans if span in classes), -1)


def named_event(levels: Levels, names: tuple[str, ...] | None) -> Levels:
    """Of two plain labels, the one that the only column of scores is named after is the event."""
    if levels.declared or len(levels.names) != 2 or names is None or len(names) != 1:
        return levels
    naming = _naming(names, levels)
    (code,) = naming.classes
    is_place = names[0] == str(1 - code)  # pandas calls predict_proba's second column 1, whatever its class
    return replace(levels, event=code) if naming.firm and not is_place else levels


def settled_by_names(data: Data) -> Data:
    """Plain labels take their event, or their columns, from names that leave no doubt."""
    assert data.scores is not None
    naming = naming_of(data)
    if naming is None or data.rows.width == 1:
        return data if naming is None else data._replace(levels=named_event(data.levels, data.scores.names))
    return _in_level_order(data, naming) if naming.settles else data


def _in_level_order(data: Data, naming: Naming) -> Data:
    if not naming.contradicts:
        return data
    rows = data.rows.map(partial(_pick_columns, np.argsort(naming.classes).tolist()))
    return data._replace(
        rows=rows, scores=Scores(rows.estimate, data.levels.names, given_order=naming.classes)
    )


def _pick_columns(order: list[int], rows: Rows) -> Rows:
    return rows.replace(estimate=Columns([rows.estimate[:, column] for column in order]))


def check_column_per_class(data: Data) -> None:
    """Columns pair with levels by position. Refuse a wrong number, and any sign of another order."""
    levels, (truth, estimate) = data.levels, data.names[:2]
    check_count(data)
    naming = naming_of(data)
    if naming is not None and naming.contradicts:
        assert data.scores is not None
        raise InputError(
            f"`{estimate}` has the names {listing(data.scores.names or ())} but the levels of `{truth}` are "
            f"{listing(levels.names)}, and they pair by position. Put the columns in the order of the levels."
        )
    if levels.declared or (naming is not None and naming.classes == tuple(range(len(levels.names)))):
        return
    if levels.doubted or (levels.is_text and list(levels.names) != sorted(levels.names)):
        doubt = (
            levels.lost_order
            if levels.doubted
            else f"has plain labels that R orders {listing(levels.names)} but scikit-learn orders "
            f"{listing(sorted(levels.names))}"
        )
        raise InputError(
            f"`{truth}` {doubt}, so the columns of `{estimate}` could be in another. Name each column after its "
            f"class, or list the classes in the columns' order with rf.factor({truth}, levels=[...])."
        )


def by_name(data: Data) -> Data:
    """Put columns that are named after the classes in level order, as some of R's functions do even for a factor."""
    naming = naming_of(data)
    return _in_level_order(data, naming) if naming is not None and naming.firm and naming.settles else data


def require_class_names(data: Data) -> Data:
    """Refuse columns that have names, but not the classes'."""
    if (naming := naming_of(data)) is not None and not naming.settles:
        assert data.scores is not None
        raise InputError(
            f"The columns of `{data.names[1]}` are {listing(data.scores.names or ())}, but must be named after the "
            f"classes of `{data.names[0]}`: {listing(data.levels.names)}. Rename them, or pass an array in that order."
        )
    return data


def check_event_column(data: Data, event: int, stated: bool | None = None) -> None:
    """Refuse anything but one column, and one whose name points to the class that is not the event.

    A `stated` event overrules a name that is not firm. It is None where the function has no `event_level`.
    """
    levels, estimate = data.levels, data.names[1]
    if (count := data.rows.width) != 1:
        raise InputError(
            f"`{estimate}` has {count} columns, but with two classes this metric takes one. "
            f"Pass the column of the event, {levels.names[event]!r}."
        )
    if (naming := naming_of(data)) is None or naming.classes[0] != 1 - event or (stated and not naming.firm):
        return
    assert data.scores is not None
    other, wanted = levels.values[1 - event], levels.values[event]
    if naming.firm:
        fix = "" if stated is None else f", or set event_level={other!r}"
        raise InputError(
            f"`{estimate}` is named after {other!r}, but must score the event, {wanted!r}. Pass its column{fix}."
        )
    fix = f"Say whose probability it is: event_level={other!r} or event_level={wanted!r}"
    raise InputError(
        f"`{estimate}` is named {(data.scores.names or ())[0]!r}, which points to {other!r}, but must score the "
        f"event, {wanted!r}. {'Pass the column of the event, under its name' if stated is None else fix}."
    )


def check_complementary(name: str, rows: Rows) -> Rows:
    """Two columns stand for one model only if they sum to 1. Rows that are not finite pass."""
    for part in slices(len(rows)):
        total = np.add(rows.estimate[part, 0], rows.estimate[part, 1], dtype=np.float64)
        if (off := (abs(total - 1) > SUM_TOLERANCE) & np.isfinite(total)).any():
            raise InputError(
                f"Row {part.start + off.argmax()} of `{name}` sums to {total[off.argmax()]:.8g}, not 1, so these are "
                "not the probabilities of two classes. Normalise them, or pass one class's column alone."
            )
    return rows


def check_named_in_order(
    names: Sequence[object] | None, expected: Sequence[object], argument: str, what: str
) -> None:
    """Refuse things that pair with `what` by position, but are named after them in another order."""
    if names is None or len(names) != len(expected) or len(names) > MOST_CLASSES:
        return
    if _out_of_order(what, *names, *expected):
        raise InputError(
            f"`{argument}` has the names {listing(names)}, but pairs by position with {what}, {listing(expected)}. "
            "Put it in that order."
        )


@lru_cache(maxsize=16, typed=True)
def _out_of_order(what: str, *names_then_expected: Hashable) -> bool:
    half = len(names_then_expected) // 2
    levels = listed_levels(names_then_expected[half:], what, Order.FACTOR)
    naming = _naming(tuple(map(level_name, names_then_expected[:half])), levels)
    return naming.settles and naming.contradicts


def check_count(data: Data) -> None:
    """Refuse anything but a column for each class."""
    levels, (truth, estimate) = data.levels.names, data.names[:2]
    if (count := data.rows.width) != len(levels):
        raise InputError(
            f"`{estimate}` has {count} column{'s' * (count != 1)} but `{truth}` has {len(levels)} "
            f"class{'es' * (len(levels) != 1)} ({listing(levels)}). Give one column for each class, in that "
            f"order; declare classes that do not occur with rf.factor({truth}, levels=[...])."
        )
