"""R's answer and the right one, cut down to where they differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.case import Outcome
from parity.compare import Comparison
from parity.source import describe
from parity.values import Factor, Frame, Matrix, Num, Record, Seq, Text, length, take

_MOST = 4
_LONGEST = 400


def side_by_side(r: Outcome, right: Outcome) -> tuple[str, str]:
    cut = _differing(r.value, right.value)
    texts = [describe(replace(x, value=_head(value)), 15) for x, value in zip((r, right), cut, strict=True)]
    first, second = (x if len(x) <= _LONGEST else f"{x[:_LONGEST]} ..." for x in texts)
    return f"R gives:  {first}", f"Right is: {second}"


def _members(value: Frame | Record) -> Any:
    return value.columns if isinstance(value, Frame) else value.items


def _differing(r: Any, right: Any) -> tuple[Any, Any]:
    if isinstance(r, Frame | Record) and isinstance(right, Frame | Record):
        theirs, ours = _members(r), _members(right)
        shared = (x for x in ours if x in theirs and Comparison().values(theirs[x], ours[x]).differences)
        if pairs := {name: _differing(theirs[name], ours[name]) for name in shared}:
            return Record({k: x[0] for k, x in pairs.items()}), Record({k: x[1] for k, x in pairs.items()})
    if (
        isinstance(r, Num | Matrix)
        and isinstance(right, Num | Matrix)
        and r.values.shape == right.values.shape
    ):
        apart = ~np.isclose(r.values, right.values, 1e-12, 0, equal_nan=True)
        if r.values.size > _MOST and apart.any():
            at = np.flatnonzero(apart)
            names = getattr(r, "names", None)
            kept = names and tuple(names[i] for i in at)
            return Num(r.values.ravel()[at], kept), Num(right.values.ravel()[at], kept)
    return r, right


def _head(value: Any) -> Any:
    """Something that `describe` shows as the first few values, and how many there are."""
    if isinstance(value, Frame | Record):
        return Record({name: _head(x) for name, x in _members(value).items()})
    if not isinstance(value, Num | Matrix | Text | Factor | Seq) or length(value) <= _MOST:
        return value
    first = take(value, range(_MOST))
    if isinstance(first, Num) and first.names:
        first = Num(first.values, first.names[:_MOST])
    return Text((f"{describe(Outcome(first), 15)} ... ({length(value):,} in all)",))
