"""R's compact vectors (ALTREP), which a file holds as the name of a form and a state."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfmetrics.files.r.nodes import NULL, Node
from rfmetrics.files.r.stream import damaged
from rfmetrics.rbase.conditions import warn
from rfmetrics.rbase.missing import is_not_available
from rfmetrics.rbase.printing import format_numbers
from rfmetrics.summaries.rows import Array

_DIGITS = 15
# What an element counts for against the limit.
_NUMBER_COST, _TEXT_COST = 8, 64


def expand(form: str, package: str, kind: str, state: Node, claim: Callable[[int], None]) -> Node:
    """The plain vector of that `kind`, or a placeholder if its data is not in the file."""
    first, second, *_ = *state.members(), NULL, NULL
    if package != "base":
        if state.kind != kind:
            return Node(f"{package}::{form}")
        if package != "arrow":
            warn(
                f"A vector in the unknown form {package}::{form} is read as it was stored. Check it against R."
            )
        return Node(kind, state.data)
    if form in ("compact_intseq", "compact_realseq"):
        return _sequence(state, "integer" if form == "compact_intseq" else "double", claim)
    if form == "deferred_string":
        return _spelled(first, second, claim)
    return Node(first.kind, first.data) if form.startswith("wrap_") else Node(f"{package}::{form}")


def _sequence(state: Node, kind: str, claim: Callable[[int], None]) -> Node:
    numbers = state.numbers()
    largest = 2**31 if kind == "integer" else 2**53
    if len(numbers) != 3 or not (abs(numbers) < 2**53).all() or abs(numbers[2]) != 1:
        raise damaged("a sequence lacks its length, start or step")
    count, start, step = map(int, numbers)
    claim(count * _NUMBER_COST)
    if max(abs(start), abs(start + step * (count - 1))) >= largest:
        raise damaged("a sequence leaves the range of its type")
    return Node(kind, np.arange(start, start + step * count, step, dtype="i4" if kind == "integer" else "f8"))


def _spelled(numbers: Node, options: Node, claim: Callable[[int], None]) -> Node:
    """``as.character()`` of numbers, under the options scipen and OutDec of the time."""
    if numbers.kind not in ("integer", "double") or options.kind != "integer" or len(options.data) != 1:
        raise damaged("text that was made of numbers lacks them")
    claim(len(numbers.data) * _TEXT_COST)
    values, scipen = numbers.numbers(), int(options.data[0])
    if not len(values):
        return Node("character", [])
    plain = ~np.isnan(values) if numbers.kind == "integer" else _just_digits(values, scipen)
    texts = pa.array(np.where(plain, values, 0).astype(np.int64), mask=~plain).cast(pa.large_string())
    rest = ~plain & ~is_not_available(values)
    distinct, codes = np.unique(values[rest], return_inverse=True)
    point = "".join(options.get("OutDec").labels())[:1] or "."
    labels = [format_numbers([x], _DIGITS, scipen)[0].replace(".", point) for x in distinct.tolist()]
    texts = pc.replace_with_mask(texts, pa.array(rest), pa.array(labels, pa.large_string()).take(codes))
    return Node("character", pa.chunked_array([texts]))


def _just_digits(values: Array, scipen: int) -> Array:
    """Whole numbers that an exponent would not shorten, which takes five zeros at the end."""
    with np.errstate(invalid="ignore"):
        return np.asarray(
            (abs(values) < 10**_DIGITS) & (values % 1 == 0) & (values % 1e5 != 0) & (scipen >= 0)
        )
