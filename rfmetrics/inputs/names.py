"""What the names of columns say of the classes that they stand for."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product, takewhile

import numpy as np

from rfmetrics.containers.column import Order
from rfmetrics.inputs.data import Data, Naming
from rfmetrics.inputs.levels import MOST_CLASSES, Levels, listed_levels
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name, spellings
from rfmetrics.summaries.rows import Columns, Rows

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+|[^\w\s.]")


@lru_cache(maxsize=64, typed=True)
def naming_of(levels: Levels, *labels: Hashable, numbered: bool = False) -> Naming | None:
    """None for pandas' default names, which are `numbered`, unless they are the classes."""
    names = tuple(map(level_name, labels))
    return None if numbered and set(names) != set(levels.names) else _naming(names, levels)


def _naming(names: tuple[str, ...], levels: Levels) -> Naming:
    exact = tuple(
        levels.find(name if name in levels.names else name.removeprefix(".pred_")) for name in names
    )
    if min(exact) >= 0:
        return Naming(names, exact, True, _is_each_once(exact, levels))
    if len(names) == len(levels.names) and (varying := _by_varying_part(names, levels)):
        return Naming(names, varying, settles=True)
    if len(names) > 1 and max(exact) < 0 and _counts_up(names):  # p1, p2, p3 for the classes 0, 1, 2
        return Naming(names, exact)
    classes = _classes_by(_words, levels)
    hints = (_pointed_at(_words(name), classes) for name in names)
    return Naming(names, tuple(hint if code < 0 else code for code, hint in zip(exact, hints, strict=True)))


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


def named_event(levels: Levels, column: Hashable) -> Levels:
    """Of two plain labels, the one that the only column of scores is named after is the event."""
    if levels.declared or len(levels.names) != 2 or (naming := naming_of(levels, column)) is None:
        return levels
    (code,), (name,) = naming.classes, naming.names
    is_place = name == str(1 - code)  # pandas calls predict_proba's second column 1, whatever its class
    return replace(levels, event=code) if naming.firm and not is_place else levels


def settled_by_names(data: Data, naming: Naming) -> Data:
    """Plain labels take their event, or their columns, from names that leave no doubt."""
    if data.rows.width == 1:
        return data._replace(levels=named_event(data.levels, naming.names[0]))
    return _in_level_order(data, naming) if naming.settles else data


def with_class_columns(data: Data, rows: Rows, given_order: tuple[int, ...] | None = None) -> Data:
    """With `rows` that are known to have a column for each class, in level order."""
    scores = Scores(rows.estimate, given_order=given_order)
    return data._replace(rows=rows, scores=scores, naming=naming_of(data.levels, *data.levels.names))


def _in_level_order(data: Data, naming: Naming) -> Data:
    if not naming.contradicts:
        return data
    rows = data.rows.map(partial(_pick_columns, np.argsort(naming.classes).tolist()))
    return with_class_columns(data, rows, naming.classes)


def _pick_columns(order: list[int], rows: Rows) -> Rows:
    return rows.replace(estimate=Columns([rows.estimate[:, column] for column in order]))


def by_name(data: Data) -> Data:
    """Put columns that are named after the classes in level order, as some of R's functions do even for a factor."""
    naming = data.naming
    return _in_level_order(data, naming) if naming is not None and naming.firm and naming.settles else data


def require_class_names(data: Data) -> Data:
    """Refuse columns that have names, but not the classes'."""
    if (naming := data.naming) is not None and not naming.settles:
        raise InputError(
            f"The columns of `{data.names[1]}` are {listing(naming.names)}, but must be named after the "
            f"classes of `{data.names[0]}`: {listing(data.levels.names)}. Rename them, or pass an array in that order."
        )
    return data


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
