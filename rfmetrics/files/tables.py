"""A table from a file, a folder or a glob, by the ending of its name."""

import glob
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import pandas as pd

from rfmetrics.containers.adapters import as_vector
from rfmetrics.containers.frame import Frame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.containers.from_pandas import R_GROUPS, R_WEIGHTS, PandasFrame
from rfmetrics.files.columns import Wanted, resolve_columns
from rfmetrics.files.layout import likely_names, read_text
from rfmetrics.files.parquet import parquet_names, read_parquet, scan_parquet
from rfmetrics.files.r.forest_table import forest_table
from rfmetrics.files.r.table import ENDINGS, chosen_object, is_forest, tables_in
from rfmetrics.files.text import TextTable
from rfmetrics.files.text_format import TextFormat
from rfmetrics.inputs.vectors import as_array
from rfmetrics.rbase.conditions import InputError, listing

TEXT, R, PARQUET, MANY = "text", "R", "Parquet", "many Parquet files"
PARQUET_ENDINGS = (".parquet", ".parq", ".pq")
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".feather", ".arrow", ".json", ".jsonl", ".zip")


class TypedTable(NamedTuple):
    """From a file that knows the types of its columns. It may know its groups, and a forest some `options`."""

    data: Frame
    groups: Sequence[str] = ()
    options: Mapping[str, object] = MappingProxyType({})

    def sample(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns; of many files, their first part."""
        frame = self.data.first_part([*names]) if isinstance(self.data, PartitionedFrame) else self.data
        return pd.DataFrame(
            {name: as_array(as_vector(frame.column(name, name), name)) for name in names}, copy=False
        )

    def frame(self, classes: Sequence[str], keys: Sequence[str], numbers: Sequence[str]) -> Frame:
        return self.data


class TableFile(NamedTuple):
    """An open file.

    `names` lists its columns, given some that may be among them, by which a text's header is found. `table` reads
    the wanted columns, given the labels that are known to be classes.
    """

    names: Callable[[Collection[str]], Sequence[Hashable]]
    table: Callable[[Wanted, Sequence[str]], TextTable | TypedTable]


def format_of(path: Path, form: TextFormat, part: str | None, lazy: bool = False) -> str:
    """How to read the file. Options for another format are refused."""
    suffix = path.suffix.lower()
    from_r = path.name.lower().endswith(ENDINGS)  # R's own workspace is just ".RData"
    if part is not None and not from_r:
        raise InputError(f"--object is for .rds and .RData files, which {path} is not. Leave it out.")
    if not path.exists() and not glob.glob(str(path), recursive=True):
        raise InputError(f"There is no file {path}.")
    many = lazy or path.is_dir() or not path.exists()
    if not (many or from_r or suffix in (*PARQUET_ENDINGS, *_OTHER_FORMATS)):
        return TEXT
    if form != TextFormat():
        raise InputError(f"--separator, --decimal, --na and --encoding are for text, which {path} is not.")
    if suffix in _OTHER_FORMATS and not many:
        raise InputError(
            f"Cannot read {suffix} files. Save {path} as CSV, as Parquet, or with R's saveRDS()."
        )
    return MANY if many else R if from_r else PARQUET


def open_file(path: Path, form: TextFormat, part: str | None = None, lazy: bool = False) -> TableFile:
    """`part` names an object in an R file. A folder, a glob or `lazy` gives a Dask frame."""
    stored = format_of(path, form, part, lazy)
    if stored == TEXT:
        text = read_text(path, form.encoding)
        return TableFile(
            lambda hints: likely_names(path, text, hints, form.separator),
            lambda wanted, classes: TextTable(path, text, wanted, form, classes),
        )
    if stored == R:
        data, options = _r_frame(path, part)
        return TableFile(lambda _: list(data.columns), partial(_r_table, path, data, options))
    files = _parquet_files(path) if stored == MANY else [path]
    return TableFile(
        lambda _: parquet_names(files[0]),
        lambda wanted, _: TypedTable(
            scan_parquet(files, wanted) if stored == MANY else _with_rows(read_parquet(path, wanted), path)
        ),
    )


def _with_rows(frame: Frame, path: Path) -> Frame:
    if len(frame) == 0:
        raise InputError(f"{path} has no rows.")
    return frame


def _parquet_files(path: Path) -> list[Path]:
    matches = [path] if path.exists() else list(map(Path, glob.glob(str(path), recursive=True)))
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
    return path.suffix.lower() in PARQUET_ENDINGS and path.is_file()


def _r_frame(path: Path, part: str | None) -> tuple[pd.DataFrame, Mapping[str, object]]:
    data = chosen_object(path, part)
    if is_forest(data):
        return forest_table(data, path)
    if not isinstance(data, pd.DataFrame):
        inside = [name if part is None else f"{part}${name}" for name in tables_in(data)]
        fix = f"Choose from {listing(inside)} with --object" if inside else "Save a data.frame()"
        raise InputError(f"{part or path} is neither a data frame nor a forest. {fix}.")
    return data, {}


def _r_table(
    path: Path, data: pd.DataFrame, options: Mapping[str, object], wanted: Wanted, classes: Sequence[str]
) -> TypedTable:
    found = resolve_columns(wanted, list(data.columns), path)
    typed = {own: name for name, own in found.items()}
    renamed = data.rename(columns=typed)
    renamed.attrs[R_WEIGHTS] = {typed.get(k, k): are for k, are in data.attrs.get(R_WEIGHTS, {}).items()}
    groups = [typed.get(key, key) for key in data.attrs.get(R_GROUPS, ())]
    return TypedTable(_with_rows(PandasFrame(renamed), path), groups, options)
