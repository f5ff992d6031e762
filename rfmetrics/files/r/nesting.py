"""Recursion without Python's stack: a formula nests as deep as it has terms."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

from rfmetrics.rbase.conditions import InputError

T = TypeVar("T")

#: A function that calls another of its kind by ``result = yield other(...)``.
Step: TypeAlias = Generator["Step[Any]", Any, T]


def run(step: Step[T], deepest: int) -> T:
    stack: list[Step[Any]] = [step]
    result: Any = None
    while stack:
        if len(stack) > deepest:
            raise InputError(f"it nests more than {deepest:,} deep. Save the part that you need by itself.")
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as done:
            stack.pop()
            result = done.value
    return result  # type: ignore[no-any-return]
