"""What R says about an object, beside its value."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

from rfmetrics.docstrings import documented


class Described:
    """`r_class` is R's class attribute, if any, and `attributes` are those that the value does not show."""

    r_class: tuple[str, ...] = ()
    attributes: Mapping[str, Any] = MappingProxyType({})

    @documented
    def described(self, r_class: tuple[str, ...], attributes: Mapping[str, Any]) -> Self:
        """Set R's class and attributes, in place.

        Parameters
        ----------
        r_class : tuple of str
            What R's ``class()`` gives.
        attributes : mapping
            R's other attributes, by name.

        Returns
        -------
        object
            This same object.
        """
        self.r_class, self.attributes = r_class, attributes
        return self


class RDict(Described, dict[str, Any]):
    """A list with names."""
