"""What R says about an object, beside its value."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self


class Described:
    """`r_class` is R's class attribute, if any, and `attributes` are those that the value does not show."""

    r_class: tuple[str, ...] = ()
    attributes: Mapping[str, Any] = MappingProxyType({})

    def described(self, r_class: tuple[str, ...], attributes: Mapping[str, Any]) -> Self:
        self.r_class, self.attributes = r_class, attributes
        return self


class RDict(Described, dict[str, Any]):
    """A list with names."""
