"""One Parquet file in memory, or many in parts on Dask. Either way Arrow's adapter reads the columns."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rfmetrics.containers.column import Column, Dictionary, Order
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.containers.from_arrow import ArrowFrame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.files.cells import plain_values
from rfmetrics.files.columns import Wanted, resolve_columns
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.extras import optional

if TYPE_CHECKING:
    from dask.delayed import Delayed

ROWS_PER_PART = 4_000_000
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


class _Part(NamedTuple):
    """Some row groups of a file. It has the wanted `columns` under its own names, and its folders give the `keys`."""

    path: Path
    row_groups: Sequence[int]
    columns: Mapping[str, str]
    keys: Mapping[str, Hashable]


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except pa.ArrowException as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error


def _read(part: _Part, names: Sequence[Hashable]) -> Frame:
    stored = {name: own for name, own in part.columns.items() if name in names}
    with _opened(part.path) as file:
        length = sum(file.metadata.row_group(group).num_rows for group in part.row_groups)
        table = (
            file.read_row_groups(part.row_groups, [*stored.values()])
            if length
            else file.schema_arrow.empty_table()
        )
    frame = ArrowFrame(table)
    columns: dict[Hashable, Column] = {name: frame.column(own, name) for name, own in stored.items()}
    return ColumnFrame(
        columns | {name: _constant(key, length) for name, key in part.keys.items() if name in names}
    )


def _constant(key: Hashable, length: int) -> Column:
    """A factor that was split into folders has lost its order."""
    values = np.array([] if key is None else [key], object if isinstance(key, str) else None)
    dictionary = Dictionary(values, Order.LOST if isinstance(key, str) else Order.PLAIN, spare=True)
    return Column(np.full(length, len(values) - 1, np.int8), None, dictionary)


def _parts(path: Path, wanted: Wanted, keys: Mapping[str, Hashable], size: float) -> list[_Part]:
    with _opened(path) as file:
        stored = file.schema_arrow.names
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    found = resolve_columns(wanted, [*stored, *(key for key in keys if key not in stored)], path)
    columns = {name: own for name, own in found.items() if own in stored}
    own_keys = {name: keys[own] for name, own in found.items() if own not in stored}
    part_of_group = (np.cumsum(sizes) - sizes) // size
    runs = [[*run] for _, run in groupby(np.flatnonzero(sizes).tolist(), part_of_group.__getitem__)]
    return [_Part(path.resolve(), run, columns, own_keys) for run in runs or [[]]]


def parquet_names(path: Path) -> list[str]:
    """The file's columns, and those that its folders give."""
    with _opened(path) as file:
        return list(dict.fromkeys([*file.schema_arrow.names, *_folder_keys([path])[0]]))


def read_parquet(path: Path, wanted: Wanted) -> Frame:
    """Only the wanted columns."""
    (part,) = _parts(path, wanted, _folder_keys([path])[0], np.inf)
    return _read(part, [*wanted])


def _folder_keys(files: Sequence[Path]) -> list[dict[str, Hashable]]:
    """Folders named ``fold=1`` give a column, as Spark and Arrow write them."""
    pairs = ([folder.split("=", 1) for folder in path.parent.parts if "=" in folder] for path in files)
    texts = [{unquote(key): unquote(text) for key, text in own} for own in pairs]
    values = {
        key: plain_values({own[key] for own in texts if key in own} - {_NO_KEY})
        for key in {key for own in texts for key in own}
    }
    return [{key: values[key].get(text) for key, text in own.items()} for own in texts]


def scan_parquet(files: Sequence[Path], wanted: Wanted) -> PartitionedFrame:
    """The files as one frame whose parts are read when they are scored."""
    optional("dask.dataframe", "Scoring many files, or on a scheduler,", "dask")
    keyed = zip(files, _folder_keys(files), strict=True)
    parts = [part for path, keys in keyed for part in _parts(path, wanted, keys, ROWS_PER_PART)]
    if not (parts := [part for part in parts if part.row_groups]):
        raise InputError(f"{files[0]} has no rows, and nor has any other file.")
    empty = _read(parts[0]._replace(row_groups=()), [*wanted])
    return PartitionedFrame(empty, partial(_delayed_reads, parts), _as_it_is, unknown=wanted)


def _delayed_reads(parts: Sequence[_Part], names: Sequence[Hashable]) -> list["Delayed"]:
    from dask.delayed import delayed

    return [delayed(partial(_read, part, names))() for part in parts]


def _as_it_is(frame: Frame) -> Frame:
    return frame
