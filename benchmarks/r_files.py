"""`read_rds` beside R's ``readRDS()``, as ratios within this run. Needs Linux, and R with randomForestSRC.

python benchmarks/r_files.py
"""

import subprocess
import sys
import tempfile

ROUNDS = 3
FILES = {
    "distinct": "a million rows of distinct strings",
    "labels": "a million rows of repeated labels",
    "forest": "a survival forest of 500 trees",
}
WRITE = """set.seed(1)
n <- 1e6
ids <- data.frame(a = paste0("id-", sample(n), sample(c("-x", "-yy"), n, TRUE)), b = paste0("row", sample(n)))
saveRDS(ids, "distinct.rds")
cover <- c("forest", "water", "urban", "bog")
saveRDS(data.frame(a = sample(cover, n, TRUE), b = sample(cover, n, TRUE)), "labels.rds")
d <- data.frame(matrix(rnorm(2200 * 20), 2200))
d <- transform(d, time = rexp(2200, exp(X1)), status = rbinom(2200, 1, 0.4))
saveRDS(randomForestSRC::rfsrc(Surv(time, status) ~ ., d, ntree = 500), "forest.rds")"""
IN_R = "f <- '{}.rds'; cat(system.time(x <- readRDS(f))[[3]], object.size(x), file.size(f))"
OURS = """import resource, time
from rfmetrics import read_rds
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
before, start = peak(), time.perf_counter()
x = read_rds({!r})
print(time.perf_counter() - start, peak() - before)"""


def figures(*command: str, folder: str | None = None) -> list[float]:
    return list(map(float, subprocess.check_output(command, cwd=folder, text=True).split()))


def meets_targets(name: str, folder: str) -> bool:
    """Each read is in a new process, and the two take turns, so that a busy spell slows them alike."""
    rounds = [
        figures("Rscript", "-e", IN_R.format(name), folder=folder)
        + figures(sys.executable, "-c", OURS.format(f"{folder}/{name}.rds"))
        for _ in range(ROUNDS)
    ]
    theirs, size, on_disk, ours, memory = map(min, zip(*rounds, strict=True))
    print(f"{FILES[name]}: {on_disk / 1e6:.0f} MB on disk, {size / 1e6:.0f} MB in R")
    print(f"  {ours:.2f} s, R {theirs:.2f} s: {theirs / ours:.1f} times as fast (target: 1 or more)")
    print(f"  {memory / 1e6:.0f} MB at the peak: {memory / size:.1f} times its size in R (target: under 3)")
    return ours <= theirs and memory < 3 * size


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["Rscript", "-e", WRITE], cwd=scratch, check=True)
        met = [meets_targets(name, scratch) for name in FILES]
    sys.exit(0 if all(met) else "a target was missed")
