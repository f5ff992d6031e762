"""What `rfmetrics score` and `rfmetrics list` do."""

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
from rfmetrics.cli.output import FORMATS
from rfmetrics.distributed.progress import progress
from rfmetrics.engine import Metric
from rfmetrics.rbase.extras import optional


def score(
    per_class: bool,
    intervals: bool,
    weights_are: Literal["frequency", "importance"] | None,
    scheduler: str | None,
    form: str,
    **given: Any,  # click's values for the fields of a Job
) -> None:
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


def list_metrics(form: str) -> None:
    rows = [
        (m.name, _in_r(m), m.kind.name, needs(m), m.direction, *m.range)
        for m in sorted(METRICS.values(), key=lambda m: (m.kind.family, m.kind.name, m.name))
        if m.direction and m.range
    ]
    table = pd.DataFrame(rows, columns=["metric", "in_R", "type", "needs", "direction", ".min", ".max"])
    click.echo(FORMATS[form](table.astype({".min": float, ".max": float})), nl=False)
