"""An R object as the file has it: a type, data and attributes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rfmetrics.rbase.missing import NA, is_nan
from rfmetrics.summaries.rows import Array

NA_INTEGER = -(2**31)
NUMERIC = ("logical", "integer", "double")


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """`kind` is R's ``typeof()``.

    `data` is an array of numbers, a list of nodes, or text: a list if short, otherwise Arrow's. A symbol has
    its name. Other code has None, as has whatever only code refers to.
    """

    kind: str
    data: Any = None
    attributes: dict[str, "Node"] = field(default_factory=dict)

    def get(self, name: str) -> "Node":
        """An attribute, or NULL."""
        return self.attributes.get(name, NULL)

    def numbers(self) -> Array:
        """As doubles, with NA apart from NaN. Empty if these are not numbers."""
        if self.kind != "double":
            return np.where(self.data == NA_INTEGER, NA, self.data) if self.kind in NUMERIC else np.empty(0)
        values: Array = self.data
        gaps = np.isnan(values)
        if gaps.any():  # R's NA may be a signalling NaN, on which NumPy's arithmetic would warn
            with np.errstate(invalid="ignore"):
                values[gaps] = np.where(is_nan(values[gaps]), np.nan, NA)
        return values

    def strings(self) -> Array:
        """As objects, with None for NA. Empty if this is not text."""
        if self.kind != "character" or self.data is None:
            return np.empty(0, object)
        if isinstance(self.data, list):
            return np.array(self.data, object)
        coded = self.data.dictionary_encode(null_encoding="encode")  # a repeated label is one object
        labels = coded.chunk(0).dictionary.to_numpy(zero_copy_only=False)
        return np.asarray(labels[np.concatenate([chunk.indices.to_numpy() for chunk in coded.chunks])])

    def labels(self) -> list[str]:
        """Text that names things, where NA is a name like any other."""
        texts = self.data if self.kind == "character" and isinstance(self.data, list) else self.strings()
        return ["<NA>" if text is None else text for text in texts]

    def members(self) -> list["Node"]:
        """Empty if this is not a list."""
        return self.data if self.kind in ("list", "pairlist") and self.data else []

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.get("class").labels())


NULL = Node("NULL")
