"""Parquet files and a raster pair on two workers of one thread and 1.5 GB. The peak is a worker's."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import rfmetrics as rf
from benchmarks.speed.timing import Job, Timing
from rfmetrics import yardstick as ys

ROWS_PER_FILE = 2_000_000
TILE = 5000
NODATA = 255


def write_scores(folder: Path, seed: int) -> None:
    """Calibrated uniform scores, whose AUC tends to 5/6."""
    rng = np.random.default_rng(seed)
    p = rng.random(ROWS_PER_FILE)
    obs, pred = (
        pd.Categorical.from_codes((p < cut).view(np.int8), ["yes", "no"]) for cut in (rng.random(len(p)), 0.5)
    )
    pd.DataFrame({"obs": obs, "pred": pred, "p": p}).to_parquet(folder / f"{seed:04}.parquet")


def write_tiles(folder: Path, seed: int) -> None:
    """Eight classes; a tenth of the map is redrawn at random, and 1% has no data."""
    rng = np.random.default_rng(seed)
    surveyed, redrawn = rng.integers(1, 9, (2, TILE, TILE), np.uint8)
    chance = rng.integers(0, 100, (TILE, TILE), np.uint8)
    np.save(folder / f"surveyed{seed}.npy", surveyed)
    np.save(
        folder / f"mapped{seed}.npy", np.where(chance == 99, NODATA, np.where(chance < 10, redrawn, surveyed))
    )


def load_tile(stem: str, block_id: tuple[int, ...]) -> np.ndarray:
    return np.load(f"{stem}{block_id[0]}.npy")


def score_files(folder: Path, files: int) -> bool:
    """Whether the AUC is the one that the scores were made to have."""
    metrics = ys.metric_set(ys.accuracy, ys.mcc, ys.mn_log_loss, ys.roc_auc)
    table = metrics(dd.read_parquet(folder), "obs", "p", estimate="pred")
    return abs(table[".estimate"].iloc[-1] - 5 / 6) < 1e-3


def score_tiles(folder: Path, tiles: int) -> bool:
    """Likewise, the overall accuracy."""
    chunks = (TILE,) * tiles, (TILE,)
    meta = np.zeros((0, 0), np.uint8)
    rasters = (
        da.map_blocks(partial(load_tile, str(folder / name)), chunks=chunks, meta=meta)
        for name in ("mapped", "surveyed")
    )
    result = rf.classAcc(*(rf.raster_classes(raster, nodata=NODATA) for raster in rasters))
    return abs(result.overallAcc - (1 - 10 / 99 * 7 / 8)) < 1e-3


def worker_peak() -> int:
    """Unlike getrusage(), Linux's own figure leaves out the process that started this one."""
    return int(re.search("VmHWM:(.*)kB", Path("/proc/self/status").read_text())[1]) * 1024


def measure(folder: Path, pieces: int, write: Callable[..., None], score: Callable[..., bool]) -> Timing:
    folder.mkdir()
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1.5GB", **options)
    with cluster, Client(cluster) as client:
        client.gather(client.map(partial(write, folder), range(pieces)))
        workers, start = set(client.nthreads()), time.perf_counter()
        is_right = score(folder, pieces)
        seconds, peak = time.perf_counter() - start, max(client.run(worker_peak).values())
        if workers != set(client.nthreads()):
            raise RuntimeError("a worker ran out of memory")
    return Timing(seconds, peak=peak, differs=[] if is_right else ["the true value"])


def jobs(folder: Path, large: bool) -> Iterator[Job]:
    files, tiles = (150, 40) if large else (15, 4)
    scenario = f"{files * ROWS_PER_FILE:,} rows of parquet"
    yield Job(
        "set of four, with roc_auc",
        scenario,
        partial(measure, folder / "rows", files, write_scores, score_files),
    )
    scenario = f"two rasters of {tiles * TILE**2:,} pixels"
    yield Job("classAcc", scenario, partial(measure, folder / "tiles", tiles, write_tiles, score_tiles))
