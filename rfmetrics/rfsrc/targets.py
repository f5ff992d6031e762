"""R's ``m.target`` and ``target``: which response, and which class or event of it."""

from collections.abc import Sequence

from rfmetrics.inputs.options import choice, number
from rfmetrics.rbase.conditions import InputError


def refuse_unused(reason: str, **arguments: object) -> None:
    """Refuse the first argument that was given."""
    for name, value in arguments.items():
        if value is not None:
            raise InputError(f"`{name}` is {value!r}, but means nothing {reason}. Leave it out.")


def response_name(m_target: str | None, names: Sequence[str]) -> str:
    """The first of `names` by default."""
    return names[0] if m_target is None else choice(m_target, "m_target", names)


def class_position(target: int | str | None, levels: Sequence[str]) -> int:
    """From a class's name, or its place from 1. The first by default."""
    if target is None:
        return 0
    if isinstance(target, str):
        return levels.index(choice(target, "target", levels))
    if str(target) in levels and levels.index(str(target)) + 1 != target:
        raise InputError(
            f"`target` is {target!r}, which R takes as a place among the levels, but the class "
            f"{str(target)!r} is in another place. Name the class as text."
        )
    return event_position(target, len(levels))


def event_position(target: int | str | None, count: int) -> int:
    """From a place from 1. The first by default."""
    return 0 if target is None else int(number(target, "target", 1, count, whole=True)) - 1
