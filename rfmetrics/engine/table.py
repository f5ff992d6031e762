"""Results as tidy tables, in the caller's library."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.engine.metric import Call
from rfmetrics.engine.source import Source
from rfmetrics.inputs.containers import library_of
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Values


class Text(NamedTuple):
    """A column of few distinct texts, ``labels[codes]``, not yet in any library's string type."""

    labels: Sequence[str | None]
    codes: Array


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
    columns = {**keys, **columns}
    if source is None or library_of(source.frame) != "polars":
        return pd.DataFrame(
            {k: text_column(*v) if isinstance(v, Text) else v for k, v in columns.items()}, copy=False
        )
    import polars as pl

    def series(name: str, values: Any) -> Any:
        if isinstance(values, Text):
            return pl.Series(name, values.labels, pl.String).gather(values.codes)
        dtype = source.frame.schema[name] if name in keys else None
        if (cells := np.asarray(values)).dtype.kind in "iufb" and not (name in keys and pd.isna(cells).any()):
            return pl.Series(name, cells, dtype)
        listed = np.where(pd.isna(values), np.array(None), np.asarray(values, dtype=object)).tolist()
        dtype = dtype or (pl.String if name[0] == "." else pl.Object)
        return pl.Series(name, listed, dtype, strict=False).cast(dtype)

    return pl.DataFrame([series(name, values) for name, values in columns.items()])


def text_column(labels: Sequence[str | None], index: Array) -> Any:
    """``labels[index]``, converting each label to pandas' string type once."""
    if len(index) < 1000:
        return np.array(labels, dtype=object)[index]
    return pd.Index(labels).array.take(index)


def _stacked(pieces: list[Any], lengths: list[int]) -> Any:
    """One column from each metric's piece: a text for all its rows, an array, or None."""
    if all(piece is None or isinstance(piece, str) for piece in pieces):
        return Text(pieces, np.arange(len(pieces)).repeat(lengths))
    is_text = any(piece is not None and piece.dtype.kind == "O" for piece in pieces)
    filled = zip(pieces, lengths, strict=True)
    return np.concatenate(
        [np.full(n, None if is_text else NA) if piece is None else piece for piece, n in filled]
    )
