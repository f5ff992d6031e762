"""Check that the values agree, time them, and print the ratios as Markdown tables, worst first."""

import compileall
import re
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import click
from tqdm import tqdm

from benchmarks.speed import cluster, files, forests, interfaces, metrics, report
from benchmarks.speed.r_peer import RPeer
from benchmarks.speed.timing import FASTEST, Job, Timing

PACKAGES = (
    "numpy pandas pyarrow polars dask scikit-learn polars-ds rapidstats scors scikit-survival lifelines"
)
HEADER = "| Function | Scenario | ms | Peak MB | Times as fast as | Target | Verdict |\n|---|---|--:|--:|---|---|---|"


def row(job: Job, timing: Timing) -> str:
    milliseconds, verdict = timing.seconds * 1000, timing.verdict
    ratios = (
        f"{peer}{'†' * (peer in timing.known)} {ratio:,.{2 if ratio < 1 else 1 if ratio < 100 else 0}f}x"
        for peer, ratio in timing.ratios.items()
    )
    targets = (
        f"{least}x" + f" {peer}" * (peer != FASTEST)
        for peer, least in timing.targets
        if peer in timing.peers or (peer == FASTEST and timing.peers)
    )
    reads = f", {timing.seconds / timing.read:.1f} reads" if timing.read and timing.margin < 1 else ""
    cells = (
        job.name,
        job.scenario,
        f"{milliseconds:.3g}" if milliseconds < 999 else f"{milliseconds:,.0f}",
        "" if timing.peak is None else f"{timing.peak / 1e6:,.1f}",
        ", ".join(ratios),
        ", ".join(targets),
        (verdict if timing.margin >= 1 or verdict == "at the limit" else f"**{verdict}**") + reads,
    )
    return f"| {' | '.join(cells)} |"


@click.command()
@click.option("--quick", is_flag=True, help="Only every metric at 200 and 100,000 rows.")
@click.option(
    "--large", is_flag=True, help="Give the cluster ten times the data: 15 GB in the temporary folder."
)
@click.option("--only", default="", help="A regular expression for 'function, scenario'.")
@click.option("--no-r", is_flag=True, help="Leave R out even if it is there.")
def main(quick: bool, large: bool, only: str, no_r: bool) -> None:
    warnings.simplefilter("ignore")
    for package in "rfmetrics", "parity":  # as pip has done for the peers
        compileall.compile_dir(package, quiet=1)
    verdicts: Counter[str] = Counter()
    with closing(RPeer(no_r)) as r, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sections = {"Metrics": metrics.jobs(r, quick)}
        if not quick:
            sections |= {
                "The validation report": report.jobs(r),
                "Text, intervals and scorers": interfaces.jobs(),
                "Files": files.jobs(folder),
                "R's files and forests": forests.jobs(r, folder),
                "On a cluster": cluster.jobs(folder, large),
            }
        for title, jobs in sections.items():
            chosen = [job for job in jobs if re.search(only, f"{job.name}, {job.scenario}")]
            found = [(job, job.measure()) for job in tqdm(chosen, title, disable=None, leave=False)]
            verdicts.update(timing.verdict for _, timing in found)
            if found:
                rows = (row(*pair) for pair in sorted(found, key=lambda pair: pair[1].margin))
                print(f"## {title}\n", HEADER, *rows, "", sep="\n", flush=True)
    print("Rows:", ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()) + ".\n")
    print(
        "Versions:",
        ", ".join(f"{x} {version(x)}" for x in PACKAGES.split()) + ("." if r.available else "; no R."),
    )
    sys.exit(any(verdict.startswith("differs") for verdict in verdicts))


if __name__ == "__main__":  # the cluster's workers import this file
    main()
