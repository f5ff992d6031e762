"""The commands and their options. Each imports its work only when it runs, so that help and typos answer at once."""

from pathlib import Path
from typing import Any

import click

import rfmetrics as rf
from rfmetrics.cli.messages import OneLineCommand
from rfmetrics.cli.options import job_options, listed, text_options

_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"]),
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
def score(**given: Any) -> None:
    """Score the predictions in FILE.

    FILE is delimited text, a data frame or a forest in an .rds or .RData file, a Parquet file, or a folder or
    quoted glob of Parquet files. With --truth-in it is a confusion table.

    \b
    rfmetrics score oob.csv --truth obs --estimate pred --prob a:c --by fold
    rfmetrics score test.csv --truth time,status --risk mortality
    rfmetrics score counts.csv --truth-in rows
    """
    from rfmetrics.cli import score as work

    work.score(**given)


@main.command("list", cls=OneLineCommand)
@_format_option
def list_metrics(form: str) -> None:
    """Each metric, with its origin in R, direction and range.

    `needs` has the options of `score` that it takes besides --truth, which is TIME,STATUS for survival.
    """
    from rfmetrics.cli import score as work

    work.list_metrics(form)


@main.command(cls=OneLineCommand)
@click.argument("forest", type=click.Path(path_type=Path))
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", "out", required=True, type=click.Path(path_type=Path), help="A .csv or .parquet file."
)
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@click.option("--object", "part", metavar="NAME", help="The forest in FOREST, as in fits$wide.")
@click.option("--data-object", metavar="NAME", help="The frame in DATA, if that is an R file.")
@listed("--keep", "COL", "Columns of DATA to copy, such as an id. The outcomes always are.")
@listed("--eval-time", "TIME", "Survival: add the curves at these times, ascending.", numbers=True)
@click.option("--seed", type=int, help="Breaks ties between classes as after R's set.seed().")
@text_options
def predict(**given: Any) -> None:
    """Run the forest that R saved in FOREST on the rows of DATA.

    DATA is any file that `score` takes. The output has a row for each of its rows, in tidymodels' column names.
    """
    from rfmetrics.cli import predict as work

    work.predict(**given)


@main.command(cls=OneLineCommand)
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--object", "part", metavar="NAME", help="The forest to show, as in fits$wide.")
@click.option("--outcome-target", metavar="NAME", help="The response to report on, of several.")
def show(file: Path, part: str | None, outcome_target: str | None) -> None:
    """Print the forest in FILE as R's print() does.

    FILE is an .rds or .RData file with what randomForestSRC grew or predicted.
    """
    from rfmetrics.cli import show as work

    work.show(file, part, outcome_target)
