"""The one way to Dask: settle what the parts must agree on, then leave each to the reader for memory."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from rfmetrics.containers.column import Coded, stacked
from rfmetrics.containers.frame import Change, ColumnFrame, Frame
from rfmetrics.containers.from_dask import Partitioned, PartitionedFrame, side_by_side
from rfmetrics.distributed.rows import PartitionedRows
from rfmetrics.distributed.tasks import map_and_merge
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups, groups_in
from rfmetrics.inputs.labels import as_labels, on_levels
from rfmetrics.inputs.levels import Levels
from rfmetrics.inputs.vectors import check_layouts
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError
from rfmetrics.summaries.rows import Rows

_NO_CODES = np.zeros(0, np.int8)


def read_parts(
    frame: PartitionedFrame,
    used: Sequence[Hashable],
    read: Callable[[Frame], Data],
    levels: Mapping[Hashable, Change],
    *groupings: Groups | None,
) -> Data:
    """Run `read` on no rows for its checks, and leave it to run on the `used` columns of each part."""
    empty = read(frame.empty.changed(levels)).grouped(*groupings)
    used = [*used, *(key for groups in groupings if groups is not None for key in groups.keys)]
    of_part = partial(_rows_of_part, frame.open, read, levels, groupings)
    return empty._replace(rows=PartitionedRows(empty.rows, frame.parts, used, of_part))


def _rows_of_part(
    open: Callable[..., Frame],
    read: Callable[[Frame], Data],
    levels: Mapping[Hashable, Change],
    groupings: Sequence[Groups | None],
    part: object,
) -> Rows:
    frame = open(part)
    numbered = [groups and _numbered_among(groups, frame) for groups in groupings]
    return read(frame.changed(levels)).grouped(*numbered).rows


def read_vectors(read: Callable[..., Data], given: Mapping[str, object], labelled: int | None) -> Data:
    """The arguments of a vector form, as the columns of one frame. `labelled` is the `Reader`'s."""
    partitioned = {name: x for name, x in given.items() if isinstance(x, Partitioned)}
    if labelled is None:
        raise InputError(f"`{next(iter(partitioned))}` is on Dask, but this function {NEEDS_ALL_ROWS}")
    if here := [name for name in given if name not in partitioned]:
        raise InputError(
            f"`{here[0]}` is in memory but another input is on Dask. Put both there, with dask.array.from_array() "
            "or as columns of one Dask DataFrame."
        )
    frame, layouts = side_by_side(partitioned)
    check_layouts(dict(zip(given, layouts, strict=True)))
    classes: dict[Hashable, str] = {name: name for name in [*given][:labelled]}
    return read_parts(
        frame, frame.names, partial(_read_all, read), settlers(levels_of(frame, classes), classes)
    )


def _read_all(read: Callable[..., Data], frame: Frame) -> Data:
    return read(*(frame.column(name, str(name)) for name in frame.names))


def settlers(levels: Mapping[Hashable, Levels], labelled: Mapping[Hashable, str]) -> dict[Hashable, Change]:
    """What puts each part of these columns on the `levels` of the whole column."""
    return {name: partial(on_levels, found, labelled[name]) for name, found in levels.items()}


class Survey(NamedTuple):
    """What the parts must agree on: the levels of some columns, and the keys of the groups."""

    levels: Sequence[tuple[Hashable, Levels]]
    groups: Groups | None


def survey(frame: Frame, labelled: Mapping[Hashable, str], keys: Sequence[Hashable] = ()) -> Survey:
    """`labelled` has the argument that named each column. Groups and undeclared levels share one pass."""
    declared = _survey_part(lambda part: part, labelled, (), frame)
    if not isinstance(frame, PartitionedFrame):
        return declared
    levels, keys = dict(declared.levels), [frame.checked(key, "by") for key in keys]
    known = [name for name, own in levels.items() if own.declared and own.names and name not in frame.unknown]
    unknown = {name: argument for name, argument in labelled.items() if name not in known}
    if not (unknown or keys):
        return declared
    columns = list(dict.fromkeys([*unknown, *keys]))
    found: Survey = map_and_merge(
        partial(_survey_part, frame.open, unknown, keys), _joined, frame.parts(columns)
    )
    for name, argument in unknown.items():
        parts = [Coded(_NO_CODES, own.dictionary) for owner, own in found.levels if owner == name]
        levels[name] = as_labels(stacked(parts).column(), argument).levels
    return Survey([*levels.items()], found.groups)


def levels_of(frame: Frame, labelled: Mapping[Hashable, str]) -> dict[Hashable, Levels]:
    return dict(survey(frame, labelled).levels)


def levels_of_vector(x: Partitioned, name: str) -> Levels:
    return levels_of(side_by_side({name: x})[0], {name: name})[name]


def groups_of_parts(frame: Frame, keys: Sequence[Hashable]) -> Groups:
    groups = survey(frame, {}, keys).groups
    assert groups is not None
    return groups


def _survey_part(
    open: Callable[..., Frame], labelled: Mapping[Hashable, str], keys: Sequence[Hashable], part: object
) -> Survey:
    frame = open(part)
    levels = [(name, as_labels(frame.column(name, own), own).levels) for name, own in labelled.items()]
    return Survey(levels, groups_in(frame, keys)._replace(codes=_NO_CODES) if keys else None)


def _joined(parts: Sequence[Survey]) -> Survey:
    levels = list(dict.fromkeys(chain.from_iterable(part.levels for part in parts)))
    groups = [part.groups for part in parts if part.groups is not None]
    return Survey(levels, _regrouped(groups)._replace(codes=_NO_CODES) if groups else None)


def _regrouped(parts: Sequence[Groups]) -> Groups:
    """Each group of each part is a row."""
    keys = {name: stacked([part.keys[name] for part in parts]).column() for name in parts[0].keys}
    return groups_in(ColumnFrame(keys), list(keys))


def _numbered_among(groups: Groups, frame: Frame) -> Groups:
    own = groups_in(frame, list(groups.keys))
    return groups._replace(codes=_regrouped([groups, own]).codes[groups.size :].take(own.codes))
