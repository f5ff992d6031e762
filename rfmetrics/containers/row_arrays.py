"""Vectors whose every element is a row of numbers, so that they can be one column of a pandas frame."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array


class RowDtype(pd.api.extensions.ExtensionDtype):  # type: ignore[misc]
    """The type of a `RowArray`, with the labels of its columns. Only equal types concatenate."""

    _metadata = ("array_type", "labels")
    type = tuple

    def __init__(self, array_type: Any, labels: tuple[Any, ...]) -> None:
        self.array_type, self.labels = array_type, labels

    @property
    def name(self) -> str:
        return str(self.array_type.__name__)

    def construct_array_type(self) -> Any:
        return self.array_type


class RowArray(pd.api.extensions.ExtensionArray):  # type: ignore[misc]
    """A `matrix` seen as a vector of its rows, each a tuple."""

    matrix: Array
    _dtype: RowDtype

    @classmethod
    def _of(cls, matrix: Array, labels: tuple[Any, ...]) -> Self:
        made = cls.__new__(cls)
        made.matrix, made._dtype = matrix, RowDtype(cls, labels)
        return made

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> Self:
        if isinstance(scalars, cls):
            return scalars.copy() if copy else scalars
        if not isinstance(dtype, RowDtype):
            raise TypeError(f"A {cls.__name__} cannot be made of these values.")
        width = len(dtype.labels)
        rows = [(NA,) * width if pd.isna(row) is True else row for row in scalars]
        return cls._of(np.array(rows, np.float64).reshape(len(rows), width), dtype.labels)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self]) -> Self:
        return cls._of(np.concatenate([part.matrix for part in to_concat]), to_concat[0].dtype.labels)

    @property
    def dtype(self) -> RowDtype:
        return self._dtype

    @property
    def nbytes(self) -> int:
        return self.matrix.nbytes

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, index: Any) -> Any:
        if pd.api.types.is_integer(index):
            return tuple(self.matrix[index].tolist())
        if isinstance(index, tuple):  # pandas slices a column as [..., rows]
            (index,) = (part for part in index if part is not Ellipsis)
        return self._of(self.matrix[pd.api.indexers.check_array_indexer(self, index)], self.dtype.labels)

    def __eq__(self, other: object) -> Any:
        return (self.matrix == np.asarray(getattr(other, "matrix", other))).all(axis=1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.fromiter(map(tuple, self.matrix.tolist()), object, len(self))

    def isna(self) -> Array:
        return np.asarray(np.isnan(self.matrix).all(axis=1))

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Self:
        taken = pd.api.extensions.take(self.matrix, indices, axis=0, allow_fill=allow_fill, fill_value=NA)
        return self._of(taken, self.dtype.labels)

    def copy(self) -> Self:
        return self._of(self.matrix.copy(order="K"), self.dtype.labels)

    def _formatter(self, boxed: bool = False) -> Callable[[Any], str]:
        return lambda row: "[" + " ".join(f"{value:g}" for value in row) + "]"
