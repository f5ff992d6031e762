"""One Parquet file in memory, or many as a Dask frame."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from rfmetrics.files.columns import Wanted, check_columns
from rfmetrics.files.extras import optional
from rfmetrics.inputs.frames import is_arrow_factor
from rfmetrics.rbase.conditions import InputError


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    parquet = optional("pyarrow.parquet", "Reading Parquet", "files")
    from pyarrow import ArrowException

    try:
        yield parquet
    except ArrowException as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error


def _plain_dictionaries(schema: Any, names: Iterable[str]) -> list[str]:
    """The columns that pandas would take for factors, though their order is only that of the rows."""
    return [
        name
        for name in names
        if hasattr(schema.field(name).type, "ordered") and not is_arrow_factor(schema, name)
    ]


def read_parquet(path: Path, wanted: Wanted) -> pd.DataFrame:
    """Only the wanted columns. Factors keep their levels."""
    with _reading(path) as parquet, parquet.ParquetFile(path) as file:
        schema = file.schema_arrow
        check_columns(wanted, schema.names, path)
        table = file.read(list(wanted))
        columns = {name: table[name].to_pandas() for name in wanted}
    for name in _plain_dictionaries(schema, wanted):
        columns[name] = columns[name].astype(object)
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
    plain = _plain_dictionaries(schema, (name for name in wanted if name in schema.names))
    plain += [name for name in wanted if name not in schema.names]
    return frame.astype(dict.fromkeys(plain, object)) if plain else frame
