"""Check that the values agree, time them, and print the ratios as a Markdown table, worst first."""

import compileall
import math
import re
import subprocess
import sys
import time
import tracemalloc
import warnings
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

import click
import numpy as np
from tqdm import tqdm

from benchmarks.speed.ours import Task, digest, numbers_in, our_call
from benchmarks.speed.plan import FASTEST, Case, plan
from benchmarks.speed.python_peers import python_peers
from benchmarks.speed.r_peer import RPeer
from benchmarks.speed.samples import sample_of

PACKAGES = (
    "numpy",
    "pandas",
    "polars",
    "scikit-learn",
    "polars-ds",
    "rapidstats",
    "scors",
    "scikit-survival",
    "lifelines",
)

# Their time still counts. R's are in docs/differences.md; polars-ds's MCC disagrees with every other peer.
KNOWN_TO_DIFFER = {("R", "get_auc"), ("R", "get_imbalanced_performance"), ("polars-ds", "mcc")}


class Row(NamedTuple):
    margin: float
    cells: tuple[str, ...]


def timed(task: Task) -> tuple[float, object]:
    """The best time in a tenth of a second of repeats; of three runs, if they fit in half a second."""
    times = []
    while sum(times) < 0.1 or (len(times) < 3 and sum(times) < 0.5):
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_megabytes(task: Task) -> float:
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def one_read(task: partial) -> float:
    """How long summing the float arrays among the inputs takes."""
    inputs = [
        x for x in (*task.args, *task.keywords.values()) if isinstance(x, np.ndarray) and x.dtype.kind == "f"
    ]
    return timed(lambda: [x.sum() for x in inputs])[0] if inputs else 0


def measure(case: Case, r: RPeer) -> Row:
    sample = sample_of(case.scenario)
    task = our_call(case.name, sample)
    seconds, result = timed(task)
    answers = {}
    for peer in python_peers(case.name, sample):
        took, theirs = timed(peer.task)
        answers[peer.name] = took, digest(np.ravel(peer.convert(theirs)))
    if case.with_r and r.available and (answer := r.time(case.name, sample)):
        answers["R"] = answer
    ours, tolerance = digest(numbers_in(result)), 1e-4 if case.scenario.float32 else 1e-7
    differing = [
        peer for peer, (_, theirs) in answers.items() if not np.allclose(ours, theirs, rtol=tolerance, atol=0)
    ]
    ratios = dict(
        sorted(((peer, took / seconds) for peer, (took, _) in answers.items()), key=lambda pair: pair[1])
    )
    reached = ratios | {FASTEST: min(ratios.values(), default=math.inf)}
    margin = min(reached.get(peer, math.inf) / least for peer, least in case.targets)
    verdict = "met" if margin >= 1 else "**missed**"
    if margin < 1 and case.targets == ((FASTEST, 2),) and seconds <= one_read(task):
        verdict = "met: one read"
    if unexplained := [peer for peer in differing if (peer, case.name) not in KNOWN_TO_DIFFER]:
        margin, verdict = -1, f"**differs from {', '.join(unexplained)}**"
    target = ", ".join(
        f"{least}x" + f" {peer}" * (peer != FASTEST) for peer, least in case.targets if peer in reached
    )
    cells = (
        case.name,
        str(case.scenario),
        f"{seconds * 1000:.3g}" if seconds < 1 else f"{seconds * 1000:,.0f}",
        f"{peak_megabytes(task):.1f}",
        ", ".join(
            f"{peer}{'†' * (peer in differing)} {ratio:,.{1 if ratio < 100 else 0}f}x"
            for peer, ratio in ratios.items()
        ),
        f"{target}: {verdict}" if math.isfinite(margin) else "no peer to meet",
    )
    return Row(margin, cells)


def import_overhead() -> float:
    """The time of importing rfmetrics over that of importing pandas, in fresh interpreters."""
    compileall.compile_dir("rfmetrics", quiet=1)  # as pip has done for pandas
    code = "import time; t = time.perf_counter(); import {}; print(time.perf_counter() - t)"
    runs = [
        [
            float(subprocess.check_output([sys.executable, "-c", code.format(name)]))
            for name in ("rfmetrics", "pandas")
        ]
        for _ in range(7)
    ]
    ours, theirs = np.min(runs, axis=0)
    return ours / theirs


@click.command()
@click.option("--quick", is_flag=True, help="Every function at 200 and 100,000 rows only.")
@click.option("--only", default="", help="A regular expression for 'function, scenario'.")
@click.option("--no-r", is_flag=True, help="Leave R out even if it is there.")
def main(quick: bool, only: str, no_r: bool) -> None:
    warnings.simplefilter("ignore")
    r = RPeer()
    r.available &= not no_r
    cases = [case for case in plan(quick) if re.search(only, f"{case.name}, {case.scenario}")]
    rows = sorted(measure(case, r) for case in tqdm(cases, disable=None))
    r.close()
    print("| Function | Scenario | ms | Peak MB | Times as fast as | Target |\n|---|---|--:|--:|---|---|")
    for row in rows:
        print("|", " | ".join(row.cells), "|")
    if not only:
        print(f"\n`import rfmetrics` takes {import_overhead():.2f} times as long as `import pandas`.")
    print(
        "\nVersions:",
        ", ".join(f"{name} {version(name)}" for name in PACKAGES) + ("." if r.available else "; no R."),
    )
    sys.exit(any(row.margin < 0 for row in rows))


main()
