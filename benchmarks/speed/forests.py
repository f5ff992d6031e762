"""Reading R's files, running its forests and the helpers of a saved one, each against R."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

import rfmetrics as rf
from benchmarks.speed.r_peer import RPeer
from benchmarks.speed.timing import Job, Timing, peak_bytes, race, timed

SOURCE = f"source({json.dumps(str(Path(__file__).with_suffix('.R')))})"
FILES = {
    "distinct": "1,000,000 rows of distinct strings",
    "labels": "1,000,000 rows of repeated labels",
    "forest": "a survival forest of 500 trees",
}
READ_IN_R = "cat(system.time(readRDS(commandArgs(TRUE)))[[3]])"
READ = """import re, sys, time
from rfmetrics import read_rds
peak = lambda: int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) * 1024
before, start = peak(), time.perf_counter()
x = read_rds(sys.argv[1])
print(time.perf_counter() - start, peak() - before)"""
LOOP = "library(yardstick)\nfor (i in 1:1000) accuracy(two_class_example[-i, ], truth, predicted)\n"
PREDICTED = {"classes": (30_000, 5), "regression": (30_000, 5), "factors": (30_000, 5), "survival": (5000, 2)}
HELPERS = [
    *(("report", forest) for forest in ("classes", "survival", "quantile")),
    *((f"get.quantile{name}", "quantile") for name in ("", ".stat", ".crps")),
    *((f"get.mv.{name}", "mixed") for name in ("predicted", "error", "vimp", "cserror", "csvimp")),
]


def reading(r: RPeer, folder: Path, kind: str) -> Timing:
    """Each read is in a new process, whose strings R has not met. The two take turns."""
    path = folder / f"{kind}.rds"
    r.run(SOURCE, f'for_reading("{kind}", {json.dumps(str(path))})', "0")
    commands = [r.script, "-e", READ_IN_R, path], [sys.executable, "-c", READ, path]
    rounds = [[float(x) for own in commands for x in subprocess.check_output(own).split()] for _ in range(3)]
    theirs, ours, peak = np.min(rounds, axis=0)
    return Timing(ours, {"R": theirs}, (("R", 1),), peak)


@cache
def grown(r: RPeer, folder: Path, purpose: str) -> dict[str, object]:
    """R keeps its own copy, under the name `purpose`."""
    path = folder / f"{purpose}.rds"
    r.run(SOURCE, f"{purpose} <- for_{purpose}({json.dumps(str(path))})", "0")
    return rf.read_rds(path)


def predicting(r: RPeer, folder: Path, name: str, rows: int, target: float, first: bool) -> Timing:
    """A plain dict keeps no decoded trees, so every call on one is a `first`."""
    forests, frames = grown(r, folder, "prediction").values()
    task = partial(rf.predict, dict(forests[name]["forest"]) if first else forests[name], frames[name][:rows])
    task()
    seconds, result = timed(task)
    theirs, (total, _) = r.run(
        f"x <- prediction$rows${name}[seq_len({rows}), ]", f"predict(prediction$forests${name}, x)$predicted"
    )
    differs = [] if np.isclose(np.nansum(result["predicted"]), total, 1e-7, 0) else ["R"]
    return Timing(seconds, {"R": theirs}, (("R", target),), peak_bytes(task), differs=differs)


def helping(r: RPeer, folder: Path, name: str, forest: str) -> Timing:
    function = repr if name == "report" else getattr(rf, name.replace(".", "_"))
    seconds, _ = timed(partial(function, grown(r, folder, "helpers")[forest]))
    return Timing(seconds, {"R": r.run(f"{{{name}(helpers${forest}); 0}}")[0]})


def capturing(r: RPeer, folder: Path) -> Timing:
    """Capture runs the script, and then each test that it writes."""
    (script := folder / "loop.R").write_text(LOOP)
    environment = os.environ | {"PATH": f"{Path(r.script).parent}{os.pathsep}{os.environ['PATH']}"}
    run = partial(subprocess.run, check=True, capture_output=True, env=environment)
    ours = partial(run, [sys.executable, "-m", "parity", "capture", script, "--out", folder / "captured"])
    return race(ours, {"the script alone": partial(run, [r.script, script])}, (), None, rounds=1)


def jobs(r: RPeer, folder: Path) -> Iterator[Job]:
    if not r.available:
        return
    for kind, scenario in FILES.items():
        yield Job("read_rds", scenario, partial(reading, r, folder, kind))
    for name, (rows, target) in PREDICTED.items():
        of_forest = partial(predicting, r, folder, name)
        yield Job("predict", f"{name}, 200 trees, {rows:,} rows", partial(of_forest, rows, target, True))
        yield Job("predict", f"{name}, 200 trees, one row", partial(of_forest, 1, 20, False))
    yield Job(
        "predict", "classes, one row, first call", partial(predicting, r, folder, "classes", 1, 2, True)
    )
    yield Job("parity capture", "1,000 calls", partial(capturing, r, folder))
    for name, forest in HELPERS:
        yield Job(name.replace(".", "_"), f"{forest} forest", partial(helping, r, folder, name, forest))
