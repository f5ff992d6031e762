"""From a file to the answer: the command line, a LazyFrame and Dask."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds

from benchmarks.speed.cluster import ROWS_PER_FILE, write_scores
from benchmarks.speed.timing import FASTEST, Job, Timing, race
from rfmetrics import yardstick as ys

OPTIONS = "--truth obs --estimate pred --prob p --event yes --metrics accuracy,roc_auc --format json"
SCRIPT = """import sys, polars as pl, polars_ds as pds
rows = (pl.scan_csv if sys.argv[1].endswith("csv") else pl.scan_parquet)(sys.argv[1])
auc = pds.query_roc_auc((pl.col("obs") == "yes").cast(pl.UInt32), "p").alias("auc")
print([*rows.select((pl.col("obs") == pl.col("pred")).mean(), auc).collect().row(0)])"""
PEER = "Polars and polars-ds"


@cache
def predictions(folder: Path, rows: int, ending: str) -> Path:
    random, labels, path = np.random.default_rng(0), pl.Series(["no", "yes"]), folder / f"{rows}.{ending}"
    p = random.random(rows)
    classes = {"obs": labels.gather((random.random(rows) < p) * 1), "pred": labels.gather((p > 0.5) * 1)}
    frame = pl.DataFrame({"id": np.arange(rows), **classes, "p": p, "fold": random.integers(10, size=rows)})
    (frame.write_csv if ending == "csv" else frame.write_parquet)(path)
    return path


def python(*arguments: str | Path) -> str:
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout


def command(folder: Path, rows: int, ending: str, target: float) -> Timing:
    """Both sides are new processes, and pay for their imports."""
    path = predictions(folder, rows, ending)

    def ours() -> list[float]:
        return [
            row[".estimate"] for row in json.loads(python("-m", "rfmetrics", "score", path, *OPTIONS.split()))
        ]

    return race(ours, {PEER: lambda: json.loads(python("-c", SCRIPT, path))}, ((FASTEST, target),), rounds=3)


def lazy_frame(folder: Path, rows: int) -> Timing:
    scan = pl.scan_parquet(predictions(folder, rows, "parquet"))
    query = scan.select(pds.query_roc_auc((pl.col("obs") == "yes").cast(pl.UInt32), "p"))
    return race(lambda: ys.roc_auc(scan, "obs", "p", event_level="yes")[".estimate"], {PEER: query.collect})


def on_dask(folder: Path, rows: int) -> Timing:
    (files := folder / "parts").mkdir()
    for seed in range(rows // ROWS_PER_FILE):
        write_scores(files, seed)

    def auc(library: object) -> pd.Series:
        return ys.roc_auc(library.read_parquet(files, columns=["obs", "p"]), "obs", "p")[".estimate"]

    return race(partial(auc, dd), {"our own call in memory": partial(auc, pd)}, ((FASTEST, 0.4),), rounds=3)


def start(*arguments: str) -> Timing:
    return race(
        partial(python, *arguments), {"import pandas": partial(python, "-c", "import pandas")}, (), None
    )


def jobs(folder: Path) -> Iterator[Job]:
    for rows, ending, target in (8_000_000, "csv", 1.2), (8_000_000, "parquet", 2), (200, "csv", 2):
        scenario = f"{rows:,} rows of {ending}, accuracy and AUC"
        yield Job("rfmetrics score", scenario, partial(command, folder, rows, ending, target))
    yield Job("roc_auc", "8,000,000 rows of parquet, LazyFrame", partial(lazy_frame, folder, 8_000_000))
    yield Job("roc_auc", "30,000,000 rows of parquet, Dask", partial(on_dask, folder, 30_000_000))
    yield Job("rfmetrics --help", "a new process", partial(start, "-m", "rfmetrics", "--help"))
    yield Job(
        "import rfmetrics.yardstick", "a new process", partial(start, "-c", "import rfmetrics.yardstick")
    )
