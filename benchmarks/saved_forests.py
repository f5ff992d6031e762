"""Time the helpers of a large saved forest against R's. Needs Rscript with randomForestSRC."""

import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path

import rfmetrics as rf

REPEATS = 5
GROW = """
suppressMessages(library(randomForestSRC))
set.seed(1)
x <- as.data.frame(matrix(rnorm(20000 * 20), 20000))
y <- x$V1 + rnorm(20000)
few <- 1:5000
o <- list(
  mixed = rfsrc(Multivar(y, z, k) ~ ., data.frame(x, y, z = y + x$V2, k = cut(y, 3)), ntree = 6, nodesize = 50,
                importance = TRUE, cse = TRUE, csv = TRUE),
  classes = rfsrc(k ~ ., data.frame(x, k = factor(y > 1)), ntree = 25, nodesize = 50),
  quantile = quantreg(y ~ ., data.frame(x, y)[few, ], ntree = 25),
  survival = rfsrc(Surv(time, status) ~ ., data.frame(x, time = exp(y), status = rbinom(20000, 1, 0.7))[few, ],
                   ntree = 20, nodesize = 100)
)
saveRDS(o, "forests.rds", compress = FALSE)
report <- function(o) capture.output(print(o))
for (job in strsplit(commandArgs(TRUE)[-1], ":")) {
  once <- function() { start <- Sys.time(); get(job[1])(o[[job[2]]]); as.numeric(Sys.time() - start, "secs") }
  cat(min(replicate(as.integer(commandArgs(TRUE)[1]), once())), "\\n")
}
"""
JOBS = [
    *(("report", forest) for forest in ("classes", "survival", "quantile")),
    *((f"get.quantile{name}", "quantile") for name in ("", ".stat", ".crps")),
    *((f"get.mv.{name}", "mixed") for name in ("predicted", "error", "vimp", "cserror", "csvimp")),
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grow.R").write_text(GROW)
        command = ["Rscript", "grow.R", str(REPEATS), *map(":".join, JOBS)]
        seconds = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout.split()
        forests = rf.read_rds(Path(folder, "forests.rds"))
    print("| Call | Forest | R, ms | rfmetrics, ms | As fast |\n|---|---|---|---|---|")
    for (name, forest), theirs in zip(JOBS, map(float, seconds), strict=True):
        function = repr if name == "report" else getattr(rf, name.replace(".", "_"))
        ours = min(timeit.repeat(partial(function, forests[forest]), number=1, repeat=REPEATS))
        print(
            f"| `{function.__name__}` | {forest} | {theirs * 1e3:.2f} | {ours * 1e3:.2f} | {theirs / ours:.1f}x |"
        )


if __name__ == "__main__":
    main()
