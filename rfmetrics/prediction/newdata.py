"""New rows, read as a forest's variables: by name, and a factor's values by label."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Column, Order, recode
from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.labels import as_labels
from rfmetrics.inputs.levels import MOST_CLASSES, Levels, listed_levels
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rfsrc.nodes import Variable
from rfmetrics.summaries.rows import Array


@lru_cache(maxsize=1024)
def _levels(variable: Variable) -> Levels:
    return listed_levels(variable.levels, variable.name, Order.FACTOR)


@lru_cache(maxsize=1024)
def factor_type(levels: tuple[str, ...], ordered: bool = False) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(levels, ordered)


def read_column(column: Column, variable: Variable, name: str) -> Array:
    """Numbers, or a factor's codes among the forest's levels, where -1 is missing."""
    if not variable.levels:
        return as_numbers(column, name)
    (codes, own), known = as_labels(column, name, MOST_CLASSES + len(variable.levels)), _levels(variable)
    if own.names == known.names:
        return codes
    placed = recode(codes, list(map(known.find, own.values)), len(known.names))
    if (unseen := (placed < 0) & (codes >= 0)).any():
        raise InputError(
            f"`{name}` holds {listing(own.values[code] for code in np.unique(codes[unseen]))}, which the forest never "
            f"saw: its levels are {listing(known.names)}. Correct the label, or set it to missing."
        )
    return placed


def read_columns(frame: Frame, variables: Sequence[Variable], argument: str) -> list[Array]:
    present = {name: at for at, name in enumerate(frame.names)}
    if absent := [variable.name for variable in variables if variable.name not in present]:
        raise InputError(
            f"`{argument}` lacks {listing(absent)}, which the forest was grown on. It has {listing(frame.names)}. "
            "Add or rename the columns."
        )
    frame.expect(x.name for x in variables)
    is_plain = len(present) == len(frame.names) and not any(x.levels for x in variables)
    # For a few rows, one matrix is far quicker.
    if is_plain and len(variables) > 2 and (cells := frame.matrix()) is not None:
        return [cells[:, present[x.name]] for x in variables]
    return [read_column(frame.column(x.name, argument), x, f"{argument}[{x.name!r}]") for x in variables]


def as_block(columns: Sequence[Array], variables: Sequence[Variable], rows: slice | Array) -> Array:
    """Some rows as a matrix of doubles, with a factor's codes from 1 and NaN where a value is missing."""
    block = np.array([column[rows] for column in columns], np.float64)
    if factors := [at for at, variable in enumerate(variables) if variable.levels]:
        codes = block[factors]
        block[factors] = np.where(codes < 0, np.nan, codes + 1)
    return np.ascontiguousarray(block.T)


def in_r(column: Array, variable: Variable) -> "Array | pd.Categorical":
    """A copy, as R holds it in a result."""
    if not variable.levels:
        return column.astype(np.float64)
    return pd.Categorical.from_codes(column.copy(), dtype=factor_type(*variable[1:]), validate=False)
