"""The options that say what to score. `rfmetrics score` and `python -m parity check` share them."""

import codecs
import csv
import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

import click

from rfmetrics.files.text_format import SEPARATORS, UTF_8

Command: TypeAlias = Callable[..., None]


def between_commas(text: str) -> list[str]:
    """Double quotes protect a name that holds a comma."""
    names = next(csv.reader(io.StringIO(text), skipinitialspace=True), None)
    return [name.strip() for name in names or [""]]


def _names(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name for text in given for name in between_commas(text))
    if "" in names or len(set(names)) < len(names):
        raise click.BadParameter(f"{','.join(given)!r} has an empty or a repeated name.")
    return names


def _numbers(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[float, ...]:
    try:
        return tuple(map(float, _names(ctx, option, given)))
    except ValueError:
        raise click.BadParameter(f"write {','.join(given)!r} as numbers between commas.") from None


def _settings(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str | float]:
    settings: dict[str, str | float] = {}
    for text in given:
        name, _, value = text.partition("=")
        if not (name and value):
            raise click.BadParameter(f"write {text!r} as NAME=VALUE, as in beta=2.")
        try:
            settings[name.replace(".", "_")] = int(value) if value.isdecimal() else float(value)
        except ValueError:
            from rfmetrics.files.cells import plain_values

            settings[name.replace(".", "_")] = plain_values([value])[value]
    return settings


def _separator(ctx: click.Context, option: click.Parameter, given: str | None) -> str | None:
    separator = {**SEPARATORS, "\\t": "\t"}.get(given or "", given)
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
        raise click.BadParameter(f"give one character of ASCII, or one of {', '.join(SEPARATORS)}.")
    return separator


def _encoding(ctx: click.Context, option: click.Parameter, given: str) -> str:
    try:
        "".encode(given)
    except LookupError:
        raise click.BadParameter(f"{given!r} is not a text encoding. Try cp1252 or utf-16.") from None
    return UTF_8 if codecs.lookup(given).name in (UTF_8, "utf-8-sig") else given


def listed(name: str, metavar: str, help: str, numbers: bool = False) -> Callable[[Command], Command]:
    callback = _numbers if numbers else _names
    return click.option(name, metavar=f"{metavar},...", multiple=True, callback=callback, help=help)


_SHARED: tuple[Callable[[Command], Command], ...] = (
    click.argument("file", type=click.Path(path_type=Path)),
    click.option("--object", "part", metavar="NAME", help="R files: the object to score, as in fit$pred."),
    click.option(
        "--truth",
        metavar="COL",
        help="The observed classes or numbers. Survival: TIME,STATUS or a Surv column.",
    ),
    click.option(
        "--truth-in",
        type=click.Choice(["rows", "columns"]),
        help="FILE is a confusion table, with the truth on this axis.",
    ),
    click.option("--estimate", metavar="COL", help="The predicted classes or numbers."),
    listed(
        "--prob",
        "COL",
        "A probability for each class, in level order; with two classes, the event's. FIRST:LAST is a range.",
    ),
    click.option("--risk", metavar="COL", help="Survival: a score that is higher for an earlier event."),
    click.option("--pred-time", metavar="COL", help="Survival: the predicted time."),
    click.option("--linear-pred", metavar="COL", help="Survival: the linear predictor."),
    listed("--survival", "COL", "Survival: its probability at each --eval-time, or one column of curves."),
    listed(
        "--absolute-risk", "COL", "Survival: the chance of --cause by each --eval-time, or a forest's cif."
    ),
    click.option("--cause", metavar="STATUS", help="Survival: which of the competing events is scored."),
    listed("--strata", "COL", "Survival: uno_concordance pairs subjects only within these."),
    listed("--eval-time", "TIME", "Survival: the times of those columns, ascending.", numbers=True),
    click.option(
        "--censoring",
        metavar="FILE",
        type=click.Path(path_type=Path),
        help="Survival: the training set, whose --truth gives the censoring weights.",
    ),
    click.option("--censoring-object", "censoring_part", metavar="NAME", help="The --object of that file."),
    listed("--quantiles", "COL", "A predicted quantile for each level, or R's quantile_pred column."),
    listed("--quantile-levels", "LEVEL", "The levels of those columns, ascending.", numbers=True),
    click.option("--sensitive", metavar="COL", help="Fairness: the groups to compare."),
    listed("--by", "COL", "Score each group apart.  [default: a grouped tibble's]"),
    click.option("--pool", is_flag=True, help="Score all rows together, though R had grouped them."),
    click.option("--weights", metavar="COL", help="Case weights."),
    listed(
        "--metrics", "NAME", "In R's or Python's spelling; see `rfmetrics list`.  [default: the usual ones]"
    ),
    click.option(
        "--option",
        "settings",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_settings,
        help="For every metric that has it, as in beta=2. May be repeated.",
    ),
    click.option(
        "--task",
        type=click.Choice(["classes", "numbers"]),
        help="What the truth holds, where whole numbers could be either.",
    ),
    listed("--levels", "CLASS", "All the classes, in order. The first is the event, as in R."),
    click.option("--event", metavar="CLASS", help="Which of two classes is the event."),
)
_FOR_TEXT: tuple[Callable[[Command], Command], ...] = (
    click.option(
        "--separator",
        metavar="CHAR",
        callback=_separator,
        help=f"Text: a character, or {', '.join(SEPARATORS)}.  [default: the header's]",
    ),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="Text: the decimal mark.  [default: the numbers']"
    ),
    click.option(
        "--na",
        metavar="TEXT",
        multiple=True,
        help="Text: what stands for missing, besides an empty cell. May be repeated.  [default: NA]",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        default=UTF_8,
        show_default=True,
        callback=_encoding,
        help="Text: its encoding.",
    ),
)


def _with(options: Sequence[Callable[[Command], Command]], command: Command) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


#: Gives a command the fields of `rfmetrics.cli.job.Job` as its argument and options.
job_options = partial(_with, (*_SHARED, *_FOR_TEXT))
text_options = partial(_with, _FOR_TEXT)
