"""Pickles that hold only the call that made an object, so that a saved search outlives our private names."""

from collections.abc import Callable, Mapping
from typing import Any, Self, SupportsIndex

from rfmetrics.rbase.conditions import InputError

FORMAT = 1


def remake(
    format: int, make: Callable[..., object], args: tuple[object, ...], options: Mapping[str, object]
) -> object:
    if format > FORMAT:
        raise InputError(f"This metric was pickled in format {format}, by a later rfmetrics. Upgrade.")
    return make(*args, **options)


class PickledAsItsCall:
    """One that no user made, and so has no call, is pickled as usual."""

    _call: tuple[Callable[..., object], tuple[object, ...], Mapping[str, object]] | None = None

    def _made_by(self, make: Callable[..., object], /, *args: object, **options: object) -> Self:
        self._call = make, args, options
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        return super().__reduce_ex__(protocol) if self._call is None else (remake, (FORMAT, *self._call))
