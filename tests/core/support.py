"""Small inputs, and comparisons that keep NA apart from NaN."""

from contextlib import contextmanager
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf

# The example of randomForestSRC's help page.
Y = rf.factor(["no", "no", "no", "no", "yes", "yes"])
P = np.array([0.10, 0.20, 0.65, 0.35, 0.40, 0.85])
PROB = pd.DataFrame({"no": 1 - P, "yes": P})


def fct(letters, levels="ab"):
    """A factor with a letter for each row; a dot is a missing label."""
    return rf.factor(list(letters), list(levels))


def named(rows, classes="ab"):
    return pd.DataFrame(np.array(rows, dtype=float), columns=list(classes))


def two_columns(second):
    second = np.array(second, dtype=float)
    return pd.DataFrame({"a": 1 - second, "b": second})


def is_r_na(x):
    return bool(np.all(rf.is_na(x) & ~np.asarray(rf.is_nan(x))))


def estimates(table):
    return table[".estimate"].to_numpy()


def close(expected):
    return pytest.approx(expected, rel=1e-12, abs=1e-14, nan_ok=True)


def assert_same(ours, theirs):
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    np.testing.assert_allclose(ours, theirs, rtol=1e-11, atol=1e-13)
    np.testing.assert_array_equal(rf.is_nan(ours), rf.is_nan(theirs), "NA against NaN")


#: Every size at which the library changes its way, and a value that a few dozen rows pass.
THRESHOLDS = {
    "containers.column._HEAD": 2,
    "containers.few_labels._PROBE": 2,
    "containers.frame._SHORT_TEXT": 2,
    "containers.from_pandas._CHEAP_COPY": 4,
    "distributed.ranking.ROWS_PER_RANGE": 16,
    "distributed.ranking._LEAST_SAMPLES": 2,
    "distributed.ranking._ROWS_PER_SAMPLE": 4,
    "engine.plan.CELLS_PER_BATCH": 4,
    "files.layout.HEAD_LINES": 8,
    "files.parquet.ROWS_PER_PART": 16,
    "files.rows.BLOCK_BYTES": 256,
    "files.text.SAMPLE_ROWS": 4,
    "inference.designs._MOST_PADDED_CELLS": 4,
    "inference.proportions.CELLS_PER_BATCH": 4,
    "inputs.encoding._HEAD": 2,
    "inputs.encoding._WIDEST_DIRECT_RANGE": 4,
    "summaries.bands._SHORT": 2,
    "summaries.blocks.BLOCK": 8,
    "summaries.blocks.THREADED_FROM": 1,
    "summaries.blocks._LONGEST_BLAS_CALL": 4,
    "summaries.blocks._RUN": 3,
    "summaries.confusion._MOST_CHEAP_CELLS": 4,
    "summaries.grouping._FEW_ROWS": 4,
    "summaries.grouping._LONG_RUN": 4,
    "summaries.inversions._ALL_PAIRS": 4,
    "summaries.inversions._SPAN": 128,
    "summaries.largest._LEAST_ROWS": 2,
    "summaries.requests._LEAST_ROWS": 1,
    "summaries.rows._SHORT": 2,
    "summaries.sorting._SHORT": 2,
}


@contextmanager
def small_blocks(block, threads=1):
    """Send a few dozen rows down the paths that millions take."""
    with pytest.MonkeyPatch.context() as patch:
        for name, size in (THRESHOLDS | {"summaries.blocks.BLOCK": block}).items():
            module, _, constant = name.rpartition(".")
            patch.setattr(import_module(f"rfmetrics.{module}"), constant, size)
        patch.setenv("RFMETRICS_THREADS", str(threads))
        yield
