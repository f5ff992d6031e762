"""Levels and groups that every partition agrees on."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.distributed.tasks import map_and_merge
from rfmetrics.inputs.groups import Groups, group_rows
from rfmetrics.inputs.labels import Levels, as_labels, sorted_levels, union_levels
from rfmetrics.rbase.conditions import InputError, listing


def known_levels(column: Any, name: str) -> Levels | None:
    """The levels that a Dask column declares without being read."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.known:
        return as_labels(pd.Categorical([], dtype=column.dtype), name).levels
    return getattr(column, "levels", None)


def survey_levels(parts: Sequence[Any], readers: Mapping[str, Callable[[Any], Any]]) -> dict[str, Levels]:
    """The levels of some columns, each picked from a part by its reader, in one pass."""
    if not readers:
        return {}
    found = map_and_merge(partial(_levels_of_part, readers), _distinct, parts)
    return {name: combined([levels for owner, levels in found if owner == name], name) for name in readers}


def _levels_of_part(readers: Mapping[str, Callable[[Any], Any]], part: Any) -> list[tuple[str, Levels]]:
    return [(name, as_labels(read(part), name).levels) for name, read in readers.items()]


def _distinct(found: list[list[Any]]) -> list[Any]:
    return list(dict.fromkeys(chain.from_iterable(found)))


def combined(seen: Sequence[Levels], name: str, limited: bool = True) -> Levels:
    """The levels that the whole column would have in memory."""
    seen = [levels for levels in seen if levels.names] or seen[:1]
    union = sorted_levels(chain.from_iterable(levels.values for levels in seen))
    if limited:
        union_levels(union, union, (name, name))
    if not all(levels.declared for levels in seen):
        return union
    longest = max(seen, key=lambda levels: len(levels.names))
    if all(_follows(levels.names, longest.names) for levels in seen):
        return longest
    ascending = sorted(union.values, key=str if union.is_text else None)  # as .astype("category") sorts them
    if all(_follows(levels.values, ascending) for levels in seen):
        return as_labels(pd.Categorical([], ascending), name, most=None).levels
    raise InputError(
        f"The partitions of `{name}` order their categories differently ({listing(union.names)}). "
        "State the order with rf.factor(x, levels=[...])."
    )


def _follows(some: Sequence[Any], every: Sequence[Any]) -> bool:
    remaining = iter(every)
    return all(item in remaining for item in some)


def survey_keys(parts: Sequence[Any]) -> pd.DataFrame:
    """Each combination of values that occurs in some frames of key columns."""
    keys: pd.DataFrame = map_and_merge(_keys_of_part, _distinct_keys, parts)
    return keys


def _keys_of_part(frame: pd.DataFrame) -> pd.DataFrame:
    return _distinct_rows(group_rows({name: frame[name] for name in frame}))


def _distinct_rows(groups: Groups) -> pd.DataFrame:
    return pd.DataFrame(groups.key_columns(np.arange(groups.size)))


def _distinct_keys(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return _distinct_rows(_group_together(frames))


def _group_together(frames: list[pd.DataFrame]) -> Groups:
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return group_rows({name: _joined([frame[name] for frame in filled], name) for name in frames[0]})


def _joined(columns: list[pd.Series], name: Any) -> Any:
    if not all(isinstance(column.dtype, pd.CategoricalDtype) for column in columns):
        return pd.concat([column.astype(object) for column in columns]).infer_objects()
    if any(not column.cat.categories.equals(columns[0].cat.categories) for column in columns):
        levels = combined(
            [as_labels(column, "by", most=None).levels for column in columns], name, limited=False
        )
        columns = [column.cat.set_categories(levels.values, ordered=levels.ordered) for column in columns]
    return pd.concat(columns)


def number_groups(frame: pd.DataFrame, keys: pd.DataFrame) -> Groups:
    """A partition's groups, numbered among all the `keys`."""
    own = group_rows({name: frame[name] for name in keys})
    together = _group_together([keys, _distinct_rows(own)])
    return together._replace(codes=together.codes[len(keys) :].take(own.codes))
