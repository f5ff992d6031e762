"""What `rfmetrics predict` does."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from rfmetrics.cli.output import as_csv
from rfmetrics.cli.show import forest_in
from rfmetrics.containers.adapters import as_vector
from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.files.tables import open_file
from rfmetrics.files.text import TextTable
from rfmetrics.files.text_format import TextFormat
from rfmetrics.inputs.survival_curves import as_times
from rfmetrics.inputs.vectors import as_array
from rfmetrics.prediction.model import Model, model_of
from rfmetrics.prediction.predict import draw_seed
from rfmetrics.prediction.tidy import tidy_predictions
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.rbase.random import set_seed
from rfmetrics.summaries.blocks import slices

ROWS_PER_BATCH = 100_000
_ENDINGS = ".csv", ".parquet"


def predict(
    forest: Path,
    data: Path,
    out: Path,
    force: bool,
    part: str | None,
    data_object: str | None,
    keep: tuple[str, ...],
    eval_time: tuple[float, ...],
    seed: int | None,
    separator: str | None,
    decimal: str | None,
    na: tuple[str, ...],
    encoding: str,
) -> None:
    _check_output(out, (forest, data), force)
    model, _ = model_of(forest_in(forest, part), "FOREST")
    if eval_time and not model.events:
        raise InputError("--eval-time is for a survival forest. Leave it out.")
    times = as_times(eval_time, "eval_time").tolist() if eval_time else []
    keep = tuple(name for name in keep if name not in [y.name for y in model.responses])
    frame = _read(model, data, TextFormat(separator, decimal, na or None, encoding), data_object, keep)
    set_seed(seed)
    draw_seed()
    length = gaps = 0
    with _writer(out) as write, tqdm(unit=" rows", unit_scale=True, disable=None, leave=False) as bar:
        bar.total = None if isinstance(frame, PartitionedFrame) else len(frame)
        for batch in _batches(frame, [*keep, *(x.name for x in (*model.predictors, *model.responses))]):
            table = tidy_predictions(model, batch, "DATA", times)
            length, gaps = length + len(table), gaps + int(table.iloc[:, -1].isna().sum())
            for at, name in enumerate(keep):
                if name in table:
                    raise InputError(f"--keep names {name!r}, which the output has already. Leave it out.")
                table.insert(at, name, as_array(as_vector(batch.column(name, "--keep"), name)))
            write(table)
            bar.update(len(table))
    if gaps:
        warn(f"{gaps:,} of {length:,} rows have a missing predictor, so their predictions are NA.")


def _check_output(out: Path, inputs: Sequence[Path], force: bool) -> None:
    if out.suffix.lower() not in _ENDINGS or not out.parent.is_dir() or out.is_dir():
        raise InputError(f"--output is {out}. Name a .csv or .parquet file in a folder that exists.")
    for source in inputs:
        same = out.exists() and source.exists() and out.samefile(source)
        if (
            same
            or out.resolve().is_relative_to(source.resolve())
            or out.resolve().match(str(source.resolve()))
        ):
            raise InputError(
                f"--output {out} is, or would be part of, the input {source}. Name another place."
            )
    if out.exists() and not force:
        raise InputError(f"--output {out} exists. Name another file, or add --force to replace it.")


def _read(model: Model, path: Path, form: TextFormat, part: str | None, keep: Sequence[str]) -> Frame:
    file = open_file(path, form, part)
    names = [x.name for x in (*model.predictors, *model.responses)]
    present = {str(name).casefold() for name in file.names(names)}
    variables = [*model.predictors, *(y for y in model.responses if y.name.casefold() in present)]
    table = file.table(dict.fromkeys(keep, "--keep") | {x.name: "The forest" for x in variables}, ())
    if not isinstance(table, TextTable):
        return table.data
    as_labels = {x.name: x.levels for x in variables if x.levels or table.is_logical(x.name)}
    numbers = [x.name for x in variables if x.name not in as_labels]
    logicals = [name for name, levels in as_labels.items() if not levels]
    texts = [
        *(name for name in as_labels if name not in logicals),
        *(name for name in keep if name not in names),
    ]
    typed = table.frame((), logicals, numbers)
    columns = {name: typed.column(name, str(name)) for name in typed.names}
    return ColumnFrame(columns | {name: table.as_written(name, as_labels.get(name, ())) for name in texts})


def _batches(frame: Frame, used: Sequence[str]) -> Iterator[Frame]:
    names = [name for name in dict.fromkeys(used) if name in frame.names]
    parts = (
        (frame.open(x.compute()) for x in frame.parts([*names]))
        if isinstance(frame, PartitionedFrame)
        else [frame]
    )
    for part in parts:
        if len(part) <= ROWS_PER_BATCH:
            yield part
            continue
        columns = {name: as_vector(part.column(name, name), name) for name in names}
        for rows in slices(len(part), ROWS_PER_BATCH):
            yield ColumnFrame({name: _rows(column, rows) for name, column in columns.items()})


def _rows(whole: Column, rows: slice) -> Column:
    return Column(whole.array[rows], None if whole.missing is None else whole.missing[rows], whole.dictionary)


@contextmanager
def _writer(out: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """The file takes its name only once it is whole."""
    with TemporaryDirectory(prefix=".rfmetrics", dir=out.parent) as folder:
        unfinished = Path(folder, "unfinished")
        with ExitStack() as stack:
            file, writers = stack.enter_context(unfinished.open("wb")), list[pq.ParquetWriter]()

            def write_csv(table: pd.DataFrame) -> None:
                file.write(as_csv(table, header=file.tell() == 0).encode())

            def write_parquet(table: pd.DataFrame) -> None:
                batch = pa.Table.from_pandas(
                    table, writers[0].schema if writers else None, preserve_index=False
                )
                if not writers:
                    writers.append(stack.enter_context(pq.ParquetWriter(file, batch.schema)))
                writers[0].write_table(batch)

            yield write_csv if out.suffix.lower() == ".csv" else write_parquet
        os.replace(unfinished, out)
