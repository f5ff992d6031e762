"""Small inputs, and comparisons that keep NA apart from NaN."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics.summaries import blocks, sorting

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


@contextmanager
def small_blocks(block, threads=1):
    """Send a few dozen rows down the paths that millions take."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK", block)
        patch.setattr(blocks, "THREADED_FROM", 1)
        patch.setattr(sorting, "_SHORT", 2)
        patch.setenv("RFMETRICS_THREADS", str(threads))
        yield
