"""Results as tidy tables, in the caller's library."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rfmetrics.containers.frame import Text, pandas_table
from rfmetrics.engine.metric import Call
from rfmetrics.engine.source import Source
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Values


def tidy_table(
    calls: Sequence[Call],
    values: Sequence[Values],
    source: Source | None = None,
    more: Mapping[str, Sequence[Values]] | None = None,
) -> Any:
    """A row for each metric and group. `more` adds columns shaped like the values."""
    n_groups = source.groups().size if source is not None and source.keys else 1
    if n_groups == 0:
        return keyed_table(source, np.zeros(0, np.intp), {})
    parts, groups = [], []
    for position, (call, value) in enumerate(zip(calls, values, strict=True)):
        estimates = np.ravel(value)
        part: dict[str, Any] = {".metric": call.metric.name}
        if call.metric.within is not None:
            part[".by"] = str(call.metric.within)
        part[".estimator"] = call.estimator
        if call.axis is not None:
            part[call.axis[0]] = np.tile(call.axis[1], n_groups)
        parts.append(
            part | {".estimate": estimates} | {k: np.ravel(v[position]) for k, v in (more or {}).items()}
        )
        groups.append(np.arange(n_groups).repeat(len(estimates) // n_groups))
    lengths = list(map(len, groups))
    names = list(dict.fromkeys(name for part in parts for name in part))
    if ".level" in names:  # R leaves its own extra columns last, unless the first metric has them
        names.remove(".level")
        names.insert(names.index(".estimate"), ".level")
    columns = {name: _stacked([part.get(name) for part in parts], lengths) for name in names}
    return keyed_table(source, np.concatenate(groups), columns)


def keyed_table(source: Source | None, groups: Array, columns: Mapping[str, Any]) -> Any:
    """The columns, after the keys of each row's group. A Polars frame in gives a Polars frame out."""
    keys = source.groups().key_columns(groups) if source is not None and source.keys else {}
    if clash := [name for name in keys if name in columns]:
        raise InputError(f"`by` includes {clash[0]!r}, which the result also has as a column. Rename it.")
    return pandas_table(columns) if source is None else source.frame.result({**keys, **columns}, len(keys))


def _stacked(pieces: list[Any], lengths: list[int]) -> Any:
    """One column from each metric's piece: a text for all its rows, an array, or None."""
    if all(piece is None or isinstance(piece, str) for piece in pieces):
        return Text(pieces, np.arange(len(pieces)).repeat(lengths))
    is_text = any(piece is not None and piece.dtype.kind == "O" for piece in pieces)
    filled = zip(pieces, lengths, strict=True)
    return np.concatenate(
        [np.full(n, None if is_text else NA) if piece is None else piece for piece, n in filled]
    )
