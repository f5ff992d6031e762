"""Score Parquet files and a raster pair that do not fit in two workers of 1.5 GB, at two sizes.

    python benchmarks/larger_than_memory.py [--rows 300_000_000] [--pixels 1_000_000_000]

The full size needs about 15 GB in the temporary folder.
"""

import logging
import resource
import tempfile
import time
from functools import partial
from pathlib import Path

import click
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import rfmetrics as rf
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


def score_files(folder: Path, files: int) -> str:
    frame = dd.read_parquet(sorted(map(str, folder.glob("*.parquet")))[:files])
    table = ys.metric_set(ys.accuracy, ys.mcc, ys.mn_log_loss, ys.roc_auc)(frame, "obs", "p", estimate="pred")
    return ", ".join(
        f"{name} {value:.5f}" for name, value in zip(table[".metric"], table[".estimate"], strict=True)
    )


def score_tiles(folder: Path, tiles: int) -> str:
    chunks = (TILE,) * tiles, (TILE,)
    meta = np.zeros((0, 0), np.uint8)
    rasters = (
        da.map_blocks(partial(load_tile, str(folder / name)), chunks=chunks, meta=meta)
        for name in ("mapped", "surveyed")
    )
    result = rf.classAcc(*(rf.raster_classes(raster, nodata=NODATA) for raster in rasters))
    return f"overallAcc {result.overallAcc:.5f}, kappa {result.kappa:.5f}"


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


@click.command()
@click.option("--rows", default=300_000_000)
@click.option("--pixels", default=1_000_000_000)
def main(rows: int, pixels: int) -> None:
    jobs = (
        ("rows", ROWS_PER_FILE, rows // ROWS_PER_FILE, write_scores, score_files),
        ("pixels", TILE**2, pixels // TILE**2, write_tiles, score_tiles),
    )
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="1.5GB",
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.ERROR,
    )
    with cluster, Client(cluster) as client:
        for unit, size, count, write, score in jobs:
            with tempfile.TemporaryDirectory() as name:
                client.gather(client.map(partial(write, Path(name)), range(count)))
                for pieces in max(count // 10, 1), count:
                    workers, start = set(client.nthreads()), time.perf_counter()
                    answer = score(Path(name), pieces)
                    seconds, restarts = time.perf_counter() - start, len(workers - set(client.nthreads()))
                    each = seconds / (pieces * size) * 1e9
                    peak = max(client.run(peak_megabytes).values())
                    print(
                        f"{pieces * size:>13,} {unit:<6} {seconds:6.1f} s, {each:.0f} ns each;",
                        f"worker peak {peak:.0f} MB, client {peak_megabytes():.0f} MB, {restarts} restarts; {answer}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
