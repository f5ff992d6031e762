"""Results as tidy tables, in the caller's library."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rfmetrics.containers.frame import ResultColumns, Text
from rfmetrics.engine.plan import Plan
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.typing import Table

if TYPE_CHECKING:
    from rfmetrics.engine.source import Source


class Labelled(np.ndarray):
    """Values from a user's function, with the ``.metric`` or ``.estimator`` that it gave each of them."""

    labels: Mapping[str, Array]

    def __array_finalize__(self, origin: object) -> None:
        self.labels = getattr(origin, "labels", {})


def tidy_table(
    plans: Sequence[Plan],
    values: Sequence[Values],
    source: "Source",
    more: Mapping[str, Sequence[Values]] | None = None,
) -> Table:
    """A row for each metric and group. `more` adds columns shaped like the values."""
    if (n_groups := 1 if source.groups is None else source.groups.size) == 0:
        return keyed_table(source, np.zeros(0, np.intp), {})
    parts, groups = [], []
    for position, ((call, rows, *_), value) in enumerate(zip(plans, values, strict=True)):
        estimates = np.ravel(value)
        part: dict[str, str | Array] = {".metric": call.metric.name}
        if call.metric.within is not None:
            part[".by"] = str(call.metric.within)
        part[".estimator"] = call.estimator
        if isinstance(value, Labelled):
            part.update(value.labels)
        if call.axis is not None and np.ndim(value) > len(rows.group_shape):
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


def keyed_table(source: "Source", groups: Array, columns: ResultColumns) -> Table:
    """The columns, after the keys of each row's group."""
    keys = {} if source.groups is None else source.groups.key_columns(groups)
    if clash := [name for name in keys if name in columns]:
        raise InputError(f"`by` includes {clash[0]!r}, which the result also has as a column. Rename it.")
    return source.frame.result({**keys, **columns}, len(keys))


def _stacked(pieces: list[str | Array | None], lengths: list[int]) -> Text | Array:
    """One column from each metric's piece: a text for all its rows, an array, or None."""
    texts = [piece for piece in pieces if not isinstance(piece, np.ndarray)]
    if len(texts) == len(pieces):
        return Text(texts, np.arange(len(pieces)).repeat(lengths))
    gap = None if any(isinstance(piece, np.ndarray) and piece.dtype.kind == "O" for piece in pieces) else NA
    filled = zip(pieces, lengths, strict=True)
    return np.concatenate([x if isinstance(x, np.ndarray) else np.full(n, x or gap) for x, n in filled])
