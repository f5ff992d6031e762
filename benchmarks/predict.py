"""Time rf.predict against R's predict(), and measure its memory. Needs Rscript with randomForestSRC."""

import subprocess
import tempfile
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import rfmetrics as rf

GROW = """
suppressMessages(library(randomForestSRC))
set.seed(1)
made_up <- function(n) {
  x <- as.data.frame(matrix(rnorm(n * 10), n))
  y <- x$V1 + x$V2 * x$V3 + rnorm(n)
  list(x = x, y = y, with_factors = data.frame(x[1:8], f = cut(x$V9, -3:3 * 2), g = factor(sample(letters, n, TRUE))))
}
train <- made_up(5000)
new <- made_up(30000)
few <- 1:2000
o <- list(
  classes = rfsrc(k ~ ., data.frame(train$x, k = factor(train$y > 0)), ntree = 200),
  regression = rfsrc(y ~ ., data.frame(train$x, y = train$y), ntree = 200),
  factors = rfsrc(k ~ ., data.frame(train$with_factors, k = factor(train$y > 0)), ntree = 200),
  survival = rfsrc(Surv(t, s) ~ ., data.frame(train$x, t = exp(train$y), s = rbinom(5000, 1, 0.7))[few, ], ntree = 200)
)
rows <- lapply(o, function(o) (if ("g" %in% o$xvar.names) new$with_factors else new$x))
saveRDS(list(forests = o, rows = rows), "forests.rds", compress = FALSE)
for (job in strsplit(commandArgs(TRUE), ":")) {
  x <- rows[[job[1]]][seq_len(as.integer(job[2])), ]
  once <- function() { start <- Sys.time(); predict(o[[job[1]]], x); as.numeric(Sys.time() - start, "secs") }
  cat(min(replicate(if (nrow(x) == 1) 20 else 2, once())), "\\n")
}
"""
JOBS = [
    *((name, 30_000) for name in ("classes", "regression", "factors")),
    ("survival", 5000),
    *((name, 1) for name in ("classes", "regression", "factors", "survival")),
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grow.R").write_text(GROW)
        command = ["Rscript", "grow.R", *(f"{name}:{rows}" for name, rows in JOBS)]
        seconds = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout.split()
        forests, frames = rf.read_rds(Path(folder, "forests.rds")).values()
    print("| Forest | Rows | R, ms | First call, ms | Later calls, ms | As fast |\n|---|--:|--:|--:|--:|---|")
    for (name, rows), theirs in zip(JOBS, map(float, seconds), strict=True):
        call = partial(rf.predict, forests[name], frames[name][:rows])
        later = min(timeit.repeat(call, number=1, repeat=200 if rows == 1 else 4))
        # A plain dict keeps no decoded trees.
        first = min(
            timeit.repeat(
                partial(rf.predict, dict(forests[name]["forest"]), call.args[1]), number=1, repeat=2
            )
        )
        times = " | ".join(f"{x * 1e3:,.{2 if x < 0.01 else 0}f}" for x in (theirs, first, later))
        print(f"| {name} | {rows:,} | {times} | {theirs / first:.1f}x, then {theirs / later:.1f}x |")
    million = frames["regression"].iloc[np.arange(1_000_000) % 30_000]
    tracemalloc.start()
    result = rf.predict(forests["regression"], million)
    held, peak = tracemalloc.get_traced_memory()
    size, more = held / 1e6, (peak - held) / 1e6
    print(
        f"\n{result['n'][0]:,} rows: the result holds {size:.0f} MB, and the call takes {more:.0f} MB more."
    )


if __name__ == "__main__":
    main()
