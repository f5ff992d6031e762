"""The scores of risks beside riskRegression, survival and scikit-survival. Needs Rscript and scikit-survival.

python benchmarks/risk.py

Each figure is the least processor time of several runs, on data that are already in memory. R's `Score` runs with
se.fit = FALSE, and `concordancefit`, the core of `concordance`, with std.err = FALSE. scikit-survival takes
quadratic time, so it gets one run. Fails if the answers differ,
or if `Score` on 100,000 rows is not 10 times slower.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv.metrics import concordance_index_ipcw

import rfmetrics as rf
from rfmetrics import yardstick as ys

Y, TIMES, RISKS, TAU = ("time", "status"), [1, 3, 5], ["r1", "r3", "r5"], 5
SIZES = (500, 1), (500, 5), (100_000, 1), (100_000, 20)
TARGET, TARGET_ROWS, RUNS = 10, 100_000, 3
SCORES = {
    "brier_risk": [rf.brier_risk],
    "roc_auc_risk": [rf.roc_auc_risk],
    "both, with ipa_risk": [rf.brier_risk, rf.ipa_risk, rf.roc_auc_risk],
}
UNO = "concordance", "concordancefit"

# Prints the seconds and the sum of the values: for each of SCORES, and then for each of UNO.
IN_R = """
suppressMessages({library(riskRegression); library(prodlim); library(survival)})
data <- read.csv(commandArgs(TRUE)[1])
score <- function(metrics, ipa) function(d) {
  found <- Score(list(m = as.matrix(d[c("r1", "r3", "r5")])), Hist(time, status) ~ 1, d, times = c(1, 3, 5), cause = 1,
    metrics = metrics, summary = if (ipa) "ipa", null.model = ipa, se.fit = FALSE, contrasts = FALSE, cens.model = "km")
  own <- found$Brier$score$model == "m"
  sum(found$Brier$score$Brier[own], found$Brier$score$IPA[own], found$AUC$score$AUC)
}
uno <- function(d) concordance(Surv(time, event) ~ risk, d, ymax = 5, timewt = "n/G2", reverse = TRUE)$concordance
core <- function(d) {
  concordancefit(Surv(d$time, d$event), d$risk, ymax = 5, timewt = "n/G2", reverse = TRUE, std.err = FALSE)$concordance
}
for (f in list(score("brier", FALSE), score("auc", FALSE), score(c("brier", "auc"), TRUE), uno, core)) {
  each <- function() if (max(data$g) > 0) sum(sapply(split(data, data$g), f)) else f(data)
  repeats <- if (nrow(data) < 1000) 5 else 1
  seconds <- replicate(3, sum(system.time(for (i in seq_len(repeats)) value <<- each())[1:2])) / repeats
  cat(min(seconds), format(value, digits = 15), "\\n")
}
"""


def simulate(rows: int, groups: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    risk = random.normal(size=rows)
    ends = random.exponential([np.full(rows, 20), 12 * np.exp(-risk), np.full(rows, 20)])
    data = pd.DataFrame(1 - np.exp(-np.exp(risk)[:, None] * TIMES / 12), columns=RISKS)
    status = ends.argmin(axis=0)
    time = ends.min(axis=0).round(6)
    return data.assign(time=time, status=status, event=np.sign(status), risk=risk, g=np.arange(rows) % groups)


def timed(call: Callable[[], float], runs: int) -> tuple[float, float]:
    seconds = []
    for _ in range(runs):
        start, value = time.process_time(), call()
        seconds.append(time.process_time() - start)
    return min(seconds), value


def in_r(data: pd.DataFrame) -> list[list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(table := Path(folder, "data.csv"))
        (script := Path(folder, "time.R")).write_text(IN_R)
        lines = subprocess.run(
            ["Rscript", script, table], stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    return [list(map(float, line.split())) for line in lines.splitlines()]


def in_scikit_survival(data: pd.DataFrame) -> float:
    total = 0.0
    for _, rows in data.groupby("g") if data.g.any() else [(0, data)]:
        y = np.rec.fromarrays([rows.event > 0, rows.time])
        total += concordance_index_ipcw(y, y, rows.risk, TAU)[0]
    return total


def total(call: Callable[[], pd.DataFrame]) -> float:
    return float(call()[".estimate"].to_numpy().sum())


def comparisons(rows: int, groups: int) -> Iterator[tuple[str, str, float, float]]:
    """The metric, the rival, our seconds and theirs."""
    data, by = simulate(rows, groups), "g" if groups > 1 else None
    calls = {
        name: partial(ys.metric_set(*metrics), data, Y, *RISKS, eval_time=TIMES, cause=1, by=by)
        for name, metrics in SCORES.items()
    }
    calls["uno_concordance"] = partial(rf.uno_concordance, data, ("time", "event"), "risk", tau=TAU, by=by)
    rivals = [*((name, "Score") for name in SCORES), *(("uno_concordance", rival) for rival in UNO)]
    for (name, rival), (theirs, expected) in zip(rivals, in_r(data), strict=True):
        ours, value = timed(partial(total, calls[name]), 3 * RUNS)
        np.testing.assert_allclose(value, expected, 1e-8)
        yield name, rival, ours, theirs
    theirs, expected = timed(partial(in_scikit_survival, data), 1 if rows > 1000 else RUNS)
    np.testing.assert_allclose(value, expected, 1e-4)  # it reads the censoring curve at an event, not before
    yield name, "scikit-survival", ours, theirs


if __name__ == "__main__":
    missed = False
    print(f"{'metric':22}{'rows':>8}{'groups':>7}{'ours, ms':>10}  {'rival':16}{'ms':>10}{'ratio':>8}")
    for rows, groups in SIZES:
        for name, rival, ours, theirs in comparisons(rows, groups):
            figures = f"{ours * 1e3:10.2f}  {rival:16}{theirs * 1e3:10.2f}{theirs / ours:8.1f}"
            print(f"{name:22}{rows:8,}{groups:7}{figures}", flush=True)
            missed |= rival == "Score" and rows == TARGET_ROWS and theirs < TARGET * ours
    if missed:
        sys.exit(f"a score of {TARGET_ROWS:,} rows is less than {TARGET} times as fast as Score")
