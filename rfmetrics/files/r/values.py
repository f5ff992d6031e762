"""Python's containers, with room for what R says about an object."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rfmetrics.rbase.described import Described
from rfmetrics.summaries.rows import Array


class RList(Described, list[Any]):
    """A list without names."""


class RArray(Described, np.ndarray[Any, Any]):
    """A vector or an array that has attributes. What is cut or computed from it has none."""

    @property
    def dimnames(self) -> list[Array | None]:
        """The names along each axis. Those of the axes themselves are the keys of ``attributes["dimnames"]``."""
        names = self.attributes.get("dimnames") or [None] * self.ndim
        return list(names.values() if isinstance(names, dict) else names)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray.view, (np.asarray(self), RArray), vars(self)

    def __setstate__(self, state: Any, /) -> None:
        vars(self).update(state)


@dataclass(frozen=True)
class Placeholder:
    """Stands where R has code: a function, environment, call, symbol or S4 object. `kind` is its ``typeof()``."""

    kind: str
    r_class: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<R {self.kind}{': ' if self.r_class else ''}{', '.join(self.r_class)}>"
