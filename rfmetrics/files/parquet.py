"""One Parquet file in memory, or many as a Dask frame."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from rfmetrics.files.columns import Wanted, check_columns
from rfmetrics.files.extras import optional
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.levels import level_order


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    parquet = optional("pyarrow.parquet", "Reading Parquet", "files")
    from pyarrow import ArrowException

    try:
        yield parquet
    except ArrowException as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error


def _doubtful_factors(schema: Any, names: Iterable[str]) -> list[str]:
    """Dictionary columns whose order may be only that of first appearance."""
    if b"pandas" in (schema.metadata or ()):
        return []
    return [name for name in names if getattr(schema.field(name).type, "ordered", None) is False]


def read_parquet(path: Path, wanted: Wanted, levels_stated: bool) -> pd.DataFrame:
    """Only the wanted columns. Factors keep their levels."""
    with _reading(path) as parquet, parquet.ParquetFile(path) as file:
        schema = file.schema_arrow
        check_columns(wanted, schema.names, path)
        table = file.read(list(wanted))
        columns = {name: table[name].to_pandas() for name in wanted}
    for name in _doubtful_factors(schema, wanted):
        if not isinstance(columns[name].dtype, pd.CategoricalDtype):
            continue
        levels = list(columns[name].cat.categories)
        if any(key.startswith(b"_PL_CATEGORICAL") for key in schema.field(name).metadata or ()):
            columns[name] = columns[name].astype(columns[name].cat.categories.dtype)  # Polars has no order
        elif wanted[name] == "--truth" and not levels_stated and level_order(levels) != [*range(len(levels))]:
            # R's factors and Arrow's dictionary_encode() are written alike.
            warn(f"The levels of {name!r} are in the file's order: {listing(levels)}. --levels sets another.")
    return pd.DataFrame(columns, copy=False)


def scan_parquet(source: Path, files: Sequence[Path], wanted: Wanted) -> Any:
    """The files as one lazy frame. Folders named ``fold=1`` give a column, as Spark and Arrow write them."""
    dataframe = optional("dask.dataframe", "Scoring many files, or on a scheduler,", "dask")
    with _reading(source) as parquet:
        for path in files:
            with _reading(path):
                schema = parquet.read_schema(path)
            keys = [part.partition("=")[0] for part in path.parent.parts if "=" in part]
            check_columns(wanted, [*schema.names, *(key for key in keys if key not in schema.names)], path)
        frame = dataframe.read_parquet(
            [str(path.resolve()) for path in files], columns=list(wanted), index=False
        )
    plain = _doubtful_factors(schema, (name for name in wanted if name in schema.names))
    plain += [name for name in wanted if name not in schema.names]
    return frame.astype(dict.fromkeys(plain, object)) if plain else frame
