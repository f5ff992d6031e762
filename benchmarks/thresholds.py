"""Time calibration, thresholds and the partial AUC against scikit-learn and, if Rscript is on the PATH, R.

python benchmarks/thresholds.py [ROWS]

Times are the least CPU time of a few runs, with one thread for us.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from threadpoolctl import threadpool_limits

import rfmetrics as rf
from rfmetrics import yardstick as ys

SMALL, LARGE, GROUPS, TARGET = 200, 1_000_000, 100, 2
THRESHOLDS = np.arange(1000) / 1000
OURS = {
    "calibration_slope": rf.calibration_slope,
    "calibration_intercept": rf.calibration_intercept,
    "calibration_curve": rf.calibration_curve,
    "calibration_curve, quantile": partial(rf.calibration_curve, binning="quantile"),
    "partial_auc": partial(rf.partial_auc, correct=True),
    "threshold_perf": partial(rf.threshold_perf, thresholds=THRESHOLDS),
    "decision_curve": partial(rf.decision_curve, thresholds=THRESHOLDS),
}
# scikit-learn has no offset and no given thresholds; its roc_curve is where a user would start.
SKLEARN = {
    "calibration_slope": lambda y, p: LogisticRegression(C=np.inf, tol=1e-8).fit(logit(p)[:, None], y),
    "calibration_curve": partial(calibration_curve, n_bins=10),
    "calibration_curve, quantile": partial(calibration_curve, n_bins=10, strategy="quantile"),
    "partial_auc": partial(roc_auc_score, max_fpr=0.2),
    "threshold_perf": roc_curve,
    "decision_curve": roc_curve,
}
R_PROGRAM = """
given <- commandArgs(TRUE); n <- as.integer(given[2]); loadNamespace("pROC") -> loaded
columns <- matrix(readBin(given[1], "double", 3 * n), n)
parts <- split(data.frame(y = columns[, 1], p = columns[, 2]), as.integer(columns[, 3]))
calls <- list(
  calibration_slope = function(d) glm(y ~ qlogis(p), binomial, d),
  calibration_intercept = function(d) glm(y ~ offset(qlogis(p)), binomial, d),
  partial_auc = function(d) pROC::auc(d$y, d$p, levels = 0:1, direction = "<", partial.auc = c(0.8, 1)))
times <- ceiling(2e4 / n)
for (name in names(calls)) {
  calls[[name]](head(parts[[1]], 200))
  cat(name, sum(system.time(for (i in 1:times) lapply(parts, calls[[name]]))[1:2]) / times, "\n")
}
"""


def seconds(call: Callable[[], object], rows: int) -> float:
    def once() -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(once() for _ in range(30 if rows <= SMALL else 3))


def in_r(y: np.ndarray, p: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    if not shutil.which("Rscript"):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        data, program = Path(folder, "data"), Path(folder, "time.R")
        np.array([y, p, groups], np.float64).tofile(data)
        program.write_text(R_PROGRAM)
        lines = subprocess.check_output(["Rscript", program, data, str(len(y))], text=True).splitlines()
    return {name: float(taken) for name, taken in map(str.split, lines)}


def compare(rows: int, n_groups: int) -> pd.DataFrame:
    """Milliseconds. The peers get their groups already split."""
    random = np.random.default_rng(1)
    p, groups = expit(random.normal(-1, 1.5, rows)), random.integers(n_groups, size=rows)
    y = (random.random(rows) < expit(0.8 * logit(p) - 0.3)).astype(np.int8)
    frame = pd.DataFrame({"y": pd.Categorical(y, [1, 0]), "p": p, "g": groups})
    parts, by = [(y[groups == g], p[groups == g]) for g in range(n_groups)], "g" if n_groups > 1 else None
    ours = OURS | {"roc_auc": ys.roc_auc}
    taken = {
        "rfmetrics": {name: seconds(partial(f, frame, "y", "p", by=by), rows) for name, f in ours.items()},
        "scikit-learn": {
            name: seconds(lambda f=f: [f(*x) for x in parts], rows) for name, f in SKLEARN.items()
        },
        "R": in_r(y, p, groups),
    }
    table = pd.DataFrame(taken, dtype=float) * 1000
    return table.assign(ratio=table[["scikit-learn", "R"]].min(axis=1) / table.rfmetrics)


if __name__ == "__main__":
    os.environ["RFMETRICS_THREADS"] = "1"
    large, missed = int(sys.argv[1]) if len(sys.argv) > 1 else LARGE, []
    for rows, n_groups in (SMALL, 1), (large, 1), (large, GROUPS):
        with threadpool_limits(1):
            table = compare(rows, n_groups)
        calls = table.rfmetrics["threshold_perf"] / table.rfmetrics["roc_auc"]
        print(f"\n{rows:,} rows in {n_groups} group(s), ms\n{table.round(2).to_string(na_rep='')}")
        print(f"1,000 thresholds cost {calls:.2f} calls of roc_auc", flush=True)
        missed += [f"{name} on {rows:,} rows" for name in table.index[table.ratio < TARGET]]
        missed += ["threshold_perf against roc_auc"] * int(rows >= LARGE and calls >= TARGET)
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")
