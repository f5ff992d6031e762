"""A table from a file, a folder or a glob, by the ending of its name."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.containers.from_pandas import R_GROUPS, R_WEIGHTS, PandasFrame
from rfmetrics.files.columns import Wanted, resolve_columns
from rfmetrics.files.parquet import read_parquet, scan_parquet
from rfmetrics.files.r.table import ENDINGS, chosen_object, is_forest, tables_in
from rfmetrics.files.text import TextFormat, TextTable
from rfmetrics.inputs.forests import predictions
from rfmetrics.inputs.vectors import as_array, as_vector
from rfmetrics.rbase.conditions import InputError, listing

_PARQUET = (".parquet", ".parq", ".pq")
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".feather", ".arrow", ".json", ".jsonl", ".zip")


class TypedTable(NamedTuple):
    """From a file that knows the types of its columns, and may know its groups."""

    data: Frame
    groups: Sequence[str] = ()

    def sample(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns; of many files, their first part."""
        frame = self.data.first_part([*names]) if isinstance(self.data, PartitionedFrame) else self.data
        return pd.DataFrame(
            {name: as_array(as_vector(frame.column(name, name), name)) for name in names}, copy=False
        )

    def frame(self, classes: Sequence[str], keys: Sequence[str], numbers: Sequence[str]) -> Frame:
        return self.data


def open_table(
    path: Path,
    wanted: Wanted,
    form: TextFormat,
    classes: Sequence[str] = (),
    lazy: bool = False,
    part: str | None = None,
) -> TextTable | TypedTable:
    """`classes` are the labels known to be classes. A folder, a glob or `lazy` gives a Dask frame.

    `part` names an object in an R file.
    """
    suffix = path.suffix.lower()
    many = path.is_dir() or not path.exists()
    from_r = path.name.lower().endswith(ENDINGS)  # R's own workspace is just ".RData"
    if part is not None and not from_r:
        raise InputError(f"--object is for .rds and .RData files, which {path} is not. Leave it out.")
    if not (many or lazy or from_r or suffix in (*_PARQUET, *_OTHER_FORMATS)):
        return TextTable(path, wanted, form, classes)
    files = _parquet_files(path) if many or lazy else None
    if form != TextFormat():
        raise InputError(f"--separator, --decimal, --na and --encoding are for text, which {path} is not.")
    if files:
        return TypedTable(scan_parquet(files, wanted))
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"Cannot read {suffix} files. Save {path} as CSV, as Parquet, or with R's saveRDS()."
        )
    table = _read_r_table(path, wanted, part) if from_r else TypedTable(read_parquet(path, wanted))
    if len(table.data) == 0:
        raise InputError(f"{path} has no rows.")
    return table


def _parquet_files(path: Path) -> list[Path]:
    matches = [path] if path.exists() else list(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise InputError(f"There is no file {path}.")
    files: set[Path] = set()
    for match in matches:
        if match.is_dir():
            files.update(filter(_is_parquet, (match / name for name in _visible(match))))
        elif _is_parquet(match):
            files.add(match)
        elif not match.name.startswith("_"):
            raise InputError(
                f"{match} is not a .parquet file. A glob, a folder and --scheduler are for Parquet."
            )
    if not files:
        raise InputError(f"{path} holds no .parquet files.")
    return sorted(files)


def _visible(folder: Path) -> list[Path]:
    """Writers keep unfinished and deleted parts under names that start with _ or a dot."""
    names = map(Path, glob.glob("**", root_dir=folder, recursive=True))
    return [name for name in names if not any(part[0] == "_" and "=" not in part for part in name.parts)]


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() in _PARQUET and path.is_file()


def _read_r_table(path: Path, wanted: Wanted, part: str | None) -> TypedTable:
    data = chosen_object(path, part)
    if is_forest(data):
        data = _forest_table(data, path)
    if not isinstance(data, pd.DataFrame):
        inside = [name if part is None else f"{part}${name}" for name in tables_in(data)]
        fix = f"Choose from {listing(inside)} with --object" if inside else "Save a data.frame()"
        raise InputError(f"{part or path} is neither a data frame nor a forest. {fix}.")
    found = resolve_columns(wanted, list(data.columns), path)
    typed = {own: name for name, own in found.items()}
    renamed = data.rename(columns=typed)
    renamed.attrs[R_WEIGHTS] = {typed.get(k, k): are for k, are in data.attrs.get(R_WEIGHTS, {}).items()}
    return TypedTable(PandasFrame(renamed), [typed.get(key, key) for key in data.attrs.get(R_GROUPS, ())])


def _forest_table(forest: dict[str, Any], path: Path) -> pd.DataFrame:
    """``yvar``, ``class``, and ``predicted`` or a column for each class: out of bag where there are both."""
    if np.ndim(forest["yvar"]) != 1:
        raise InputError(f"{path} is not a classification or regression forest. Use rf.read_rds() in Python.")
    columns = {"yvar": forest["yvar"]}
    if any(forest.get(name) is not None for name in ("class", "class.oob")):
        columns["class"] = predictions(forest, "class", str(path))
    predicted = predictions(forest, "predicted", str(path))
    if np.ndim(predicted) == 1:
        predicted = pd.DataFrame({"predicted": np.asarray(predicted)})
    if any(len(column) != len(predicted) for column in columns.values()):
        raise InputError(f"The components of {path} differ in length. Save them from one forest.")
    parts = pd.DataFrame(columns), pd.DataFrame(predicted)
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
