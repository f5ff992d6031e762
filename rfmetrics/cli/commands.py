"""`rfmetrics score` and `rfmetrics list`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any, Literal

import click
import pandas as pd

import rfmetrics as rf
from rfmetrics.catalog import METRICS
from rfmetrics.cli.choice import needs
from rfmetrics.cli.job import Job
from rfmetrics.cli.messages import OneLineCommand
from rfmetrics.cli.options import job_options
from rfmetrics.cli.output import FORMATS
from rfmetrics.distributed.progress import progress
from rfmetrics.engine import Metric
from rfmetrics.rbase.extras import optional

_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS)),
    default="table",
    show_default=True,
    help="csv and json keep every digit.",
)


@click.group()
@click.version_option(rf.__version__)
def main() -> None:
    """Score predictions with the metrics of R's randomForestSRC and yardstick."""


@main.command(cls=OneLineCommand)
@job_options
@click.option("--per-class", is_flag=True, help="A row for each class against the rest.")
@click.option("--intervals", is_flag=True, help="Add bootstrap standard errors and intervals.")
@click.option("--times", type=int, help="Intervals: the number of resamples.  [default: 2000]")
@click.option("--confidence", "level", type=float, help="Intervals: their level.  [default: 0.95]")
@click.option("--seed", type=click.IntRange(0), help="Intervals: repeats a run.")
@click.option(
    "--weights-are",
    type=click.Choice(["frequency", "importance"]),
    help="Intervals: whether --weights count cases, or say how much each matters.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Score Parquet on this Dask cluster.")
@_format_option
def score(
    per_class: bool,
    intervals: bool,
    weights_are: Literal["frequency", "importance"] | None,
    scheduler: str | None,
    form: str,
    **given: Any,  # click's values for the fields of a Job
) -> None:
    """Score the predictions in FILE.

    FILE is delimited text, a data frame or a forest in an .rds or .RData file, a Parquet file, or a folder or
    quoted glob of Parquet files. With --truth-in it is a confusion table.

    \b
    rfmetrics score oob.csv --truth obs --estimate pred --prob a:c --by fold
    rfmetrics score test.csv --truth time,status --risk mortality
    rfmetrics score counts.csv --truth-in rows
    """
    resampling = {
        name: value for name in ("times", "level", "seed") if (value := given.pop(name)) is not None
    }
    if (resampling or weights_are) and not intervals:
        raise rf.InputError("--times, --confidence, --seed and --weights-are are for --intervals. Add it.")
    job = Job(**given)
    if weights_are and job.truth_in:
        raise rf.InputError(
            "--weights-are is for --weights. A confusion table holds counts, so leave it out."
        )
    with ExitStack() as stack:
        stack.enter_context(progress())
        if scheduler is not None:
            stack.enter_context(_client(scheduler))
        loaded = job.load(per_class, lazy=scheduler is not None)
        function: Callable[..., pd.DataFrame] = rf.per_class(loaded.metrics) if per_class else loaded.metrics
        if intervals:
            function = partial(rf.bootstrap(function, **resampling), weights_are=weights_are)
        result = loaded.call(function)
    click.echo(FORMATS[form](result), nl=False, color=True)  # color: a label's bytes stay as they are


def _client(address: str) -> AbstractContextManager[object]:
    distributed = optional("distributed", "--scheduler", "dask")
    try:
        client: AbstractContextManager[object] = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise rf.InputError(f"--scheduler {address!r} cannot be reached: {error}") from error
    return client


def _in_r(metric: Metric) -> str | None:
    return None if metric.package == "rfmetrics" else f"{metric.package}::{metric.r_name}"


@main.command("list", cls=OneLineCommand)
@_format_option
def list_metrics(form: str) -> None:
    """Each metric, with its origin in R, direction and range.

    `needs` has the options of `score` that it takes besides --truth, which is TIME,STATUS for survival.
    """
    rows = [
        (m.name, _in_r(m), m.kind.name, needs(m), m.direction, *m.range)
        for m in sorted(METRICS.values(), key=lambda m: (m.kind.family, m.kind.name, m.name))
        if m.direction and m.range
    ]
    table = pd.DataFrame(rows, columns=["metric", "in_R", "type", "needs", "direction", ".min", ".max"])
    click.echo(FORMATS[form](table.astype({".min": float, ".max": float})), nl=False)
