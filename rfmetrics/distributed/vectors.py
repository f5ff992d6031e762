"""Dask arrays and Series as the inputs of a vector form."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import make_meta
from dask.delayed import delayed

from rfmetrics.distributed.levels import known_levels, survey_levels
from rfmetrics.distributed.rows import PartitionedRows
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.labels import Labels, Levels, declared_levels, factor, on_levels
from rfmetrics.inputs.partitioned import is_partitioned
from rfmetrics.inputs.rasters import RasterClasses, read_classes
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Rows


class _Input(NamedTuple):
    """`flatten` turns each of the delayed `parts` into something like `empty`: a vector, or a matrix."""

    parts: Sequence[Any]
    flatten: Callable[[Any], Any]
    empty: Any
    levels: Levels | None


def read(
    reader: Callable[..., Data],
    labelled: Sequence[bool],
    given: Sequence[Any],
    others: Sequence[Any],
    named: Mapping[str, Any],
) -> Data:
    """Run an in-memory reader on no rows for its checks, and leave it to run on each partition."""
    bound = inspect.signature(reader).bind(*given, *others, **named)
    bound.apply_defaults()
    present = {name: x for name, x in zip(bound.arguments["names"], given, strict=False) if x is not None}
    inputs = _aligned(present)
    parts = [delayed(list)(pieces) for pieces in zip(*(x.parts for x in inputs.values()), strict=True)]
    levels = _settle_levels(inputs, labelled)
    flatteners = {name: x.flatten for name, x in inputs.items()}
    finish = partial(_read_flat, reader, tuple(others), dict(named))
    empty = finish(
        [
            Labels(np.zeros(0, np.int8), levels[name]) if name in levels else x.empty
            for name, x in inputs.items()
        ]
    )
    rows = PartitionedRows(empty.rows, parts, partial(_rows_of, finish, flatteners, levels))
    return Data(rows, empty.names, empty.levels, empty.scores)


def _read_flat(
    reader: Callable[..., Data], others: Sequence[Any], named: Mapping[str, Any], flat: list[Any]
) -> Data:
    return reader(*[*flat, None][:3], *others, **named)


def _rows_of(
    finish: Callable[[list[Any]], Data],
    flatteners: Mapping[str, Any],
    levels: Mapping[str, Levels],
    pieces: list[Any],
) -> Rows:
    flat = {name: flatten(piece) for (name, flatten), piece in zip(flatteners.items(), pieces, strict=True)}
    return finish(
        [on_levels(x, levels[name], name) if name in levels else x for name, x in flat.items()]
    ).rows


def _settle_levels(inputs: Mapping[str, _Input], labelled: Sequence[bool]) -> dict[str, Levels]:
    classes = {
        name: x for (name, x), is_labelled in zip(inputs.items(), labelled, strict=False) if is_labelled
    }
    unknown = {name: x for name, x in classes.items() if x.levels is None}
    parts = [delayed(list)(pieces) for pieces in zip(*(x.parts for x in unknown.values()), strict=True)]
    readers = {name: partial(_pick, itemgetter(i), x.flatten) for i, (name, x) in enumerate(unknown.items())}
    surveyed = survey_levels(parts, readers)
    return {name: x.levels or surveyed[name] for name, x in classes.items()}


def _pick(choose: Callable[[Any], Any], flatten: Callable[[Any], Any], pieces: list[Any]) -> Any:
    return flatten(choose(pieces))


def _aligned(given: Mapping[str, Any]) -> dict[str, _Input]:
    """Cut every input as the first is cut."""
    for name, x in given.items():
        if not is_partitioned(x):
            raise InputError(
                f"`{name}` is in memory but another input is on Dask. Put both there, with dask.array.from_array() "
                "or as columns of one Dask DataFrame."
            )
    first_name = next(iter(given))
    first = _array_of(given[first_name])
    inputs = {name: _as_input(x, name, first, first_name) for name, x in given.items()}
    for name, x in inputs.items():
        if len(x.parts) != len(inputs[first_name].parts):
            raise InputError(
                f"`{first_name}` has {len(inputs[first_name].parts)} partitions but `{name}` has {len(x.parts)}. "
                "Rows pair by position within partitions: take both from one Dask DataFrame."
            )
    return inputs


def _array_of(x: Any) -> Any:
    """The Dask array behind an input, or None for a Series or a DataFrame."""
    array = x.array if isinstance(x, RasterClasses) else x.data if type(x).__name__ == "DataArray" else x
    return array if isinstance(array, da.Array) else None


def _as_input(x: Any, name: str, first: Any, first_name: str) -> _Input:
    if (array := _array_of(x)) is None:
        return _Input(x.to_delayed(), _as_it_is, make_meta(x), known_levels(x, name) if x.ndim == 1 else None)
    case_axes = 1 if first is None else first.ndim
    chunks = {} if first is None or np.isnan(first.size + array.size) else dict(enumerate(first.chunks))
    if array.ndim - case_axes not in (0, 1) or (chunks and array.shape[:case_axes] != first.shape):
        raise InputError(
            f"`{name}` has shape {array.shape}, which does not pair with `{first_name}`. "
            "Give both the same shape; probabilities add a last axis with a column for each class."
        )
    columns = array.shape[case_axes:]
    array = array.rechunk(chunks | ({case_axes: -1} if columns else {}))
    parts = list(array.to_delayed().ravel())
    if isinstance(x, RasterClasses):
        return _Input(
            parts, partial(read_classes, x.levels, x.nodata, x.strict), pd.Categorical([]), x.levels
        )
    return _Input(parts, partial(_flattened, columns), np.zeros((0, *columns), array.dtype), None)


def _as_it_is(part: Any) -> Any:
    return part


def _flattened(columns: tuple[int, ...], block: Any) -> Any:
    return block.reshape(-1, *columns)


def lazy_factor(x: Any, levels: Sequence[Any] | None, ordered: bool) -> Any:
    """`rfmetrics.factor` of Dask input. Without `levels`, a Series is read once to find them."""
    if (array := _array_of(x)) is not None:
        classes = x if isinstance(x, RasterClasses) else RasterClasses(array, None)
        if levels is None and not ordered:
            return classes
        found = (
            declared_levels(levels)
            if levels is not None
            else _settle_levels(_aligned({"x": classes}), [True])["x"]
        )
        return replace(classes, levels=found._replace(ordered=ordered), strict=False)
    if levels is None:
        levels = _settle_levels(_aligned({"x": x}), [True])["x"].values
    return x.map_partitions(
        partial(_factor_series, levels, ordered), meta=_factor_series(levels, ordered, make_meta(x))
    )


def _factor_series(levels: Sequence[Any], ordered: bool, part: pd.Series) -> pd.Series:
    return pd.Series(factor(part, levels, ordered), index=part.index, name=part.name)
