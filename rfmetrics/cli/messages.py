"""Errors and warnings as one line each, in the command line's words."""

import re
import shlex
import warnings
from ast import literal_eval
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import click

from rfmetrics.rbase.conditions import InputError, MetricWarning, printable
from rfmetrics.rbase.extras import MissingExtra

_OPTIONS = {
    "data": "FILE",
    "truth": "--truth",
    "estimate": "--estimate",
    "columns": "--prob",
    "case_weights": "--weights",
    "weights_are": "--weights-are",
    "by": "--by",
    "event_level": "--event",
    "levels": "--levels",
    "times": "--times",
    "level": "--confidence",
    "seed": "--seed",
    "metric": "--metrics",
    "eval_time": "--eval-time",
    "censoring": "--censoring",
    "cause": "--cause",
    "strata": "--strata",
}
#: Where one of these is given, the library's arguments stand for other options.
_INSTEAD = {
    "survival": {"columns": "--survival"},
    "absolute_risk": {"columns": "--absolute-risk"},
    "quantiles": {"estimate": "--quantiles"},
    "risk": {"estimate": "--risk"},
    "pred_time": {"estimate": "--pred-time"},
    "linear_pred": {"estimate": "--linear-pred"},
    "truth_in": {"truth": "FILE", "estimate": "FILE", "case_weights": "FILE"},
}
_REWORDINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"`(--[-\w]+)`", r"\1"),
    (r"`truth\[0\]`", "The time of --truth"),
    (r"`truth\[1\]`", "The status of --truth"),
    (r"`censoring\[0\]`", "The time in --censoring"),
    (r"`censoring\[1\]`", "The status in --censoring"),
    (
        r"Give one of --censoring and `weight_censored`.*",
        "--survival needs --censoring, the file of the training set. For out-of-bag predictions, name FILE again.",
    ),
    (r"(quantile_estimate_nas)='(\w+)'", r"--option \1=\2"),
    (r" For a frame, name its (--truth and --estimate|FILE and FILE) columns\.", ""),
    (
        r"(FILE holds .* are whole numbers\.) If these.*",
        r"\1 Score a table of counts, or leave --intervals out.",
    ),
    (r"; lifelines' table needs \.T", ""),
    (
        r"""event_level=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+\(.*?\)|[-+\w]+(?:\.\d+)?)""",
        lambda found: _event(found[1]),
    ),
    (r'weights_are="(\w+)"', r"--weights-are \1"),
    (r"Call \.compute\(\) first\.", "Score one file, without --scheduler."),
    (r" If a class is rare, --strata.*", ""),
    (r"Turn them into classes first; if", "Name probabilities with --prob; if"),
    (r"rf\.factor\([^()]*\)", "--levels"),
    (r" Convert it(,| with) [^\n]*(astype|to_numeric).*", " Check the column, and --task."),
)


def _event(literal: str) -> str:
    try:
        label = str(literal_eval(literal))
    except (ValueError, SyntaxError):  # a date, as in Timestamp('2020-01-02 00:00:00')
        label = literal.split("'")[1] if "'" in literal else literal
    return f"--event {shlex.quote(label)}"


def _options_for(given: Mapping[str, object]) -> dict[str, str]:
    """The option, or the options, that each of the library's arguments came from."""
    own: dict[str, list[str]] = {}
    for name in filter(given.get, _INSTEAD):
        for argument, option in _INSTEAD[name].items():
            own.setdefault(argument, []).append(option)
    return _OPTIONS | {argument: " or ".join(options) for argument, options in own.items()}


def reworded(message: str, options: Mapping[str, str]) -> str:
    """The library names Python's arguments; name the options instead."""
    message = re.sub(r"`\*?columns\[(.+?)\]`", rf"{options['columns']} \1", message)
    message = re.sub(r"`\*?(\w+)`", lambda found: options.get(found[1], found[0]), message)
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return printable(message)


@contextmanager
def one_line_messages(options: Mapping[str, str]) -> Iterator[None]:
    """Turn refusals into click's errors, and print warnings once the work has succeeded."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MetricWarning)
        try:
            yield
        except BrokenPipeError:  # click ends quietly on it
            raise
        except (InputError, MissingExtra, OSError) as error:
            raise click.ClickException(reworded(str(error), options)) from error
        except MemoryError as error:
            raise click.ClickException(
                "Out of memory. Split the data into Parquet files, and score their folder."
            ) from error
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        click.echo(f"Warning: {reworded(message, options)}", err=True)


class OneLineCommand(click.Command):
    """A command that reports a wrong option without its usage text."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise _Misuse(printable(error.format_message())) from error

    def invoke(self, ctx: click.Context) -> object:
        with one_line_messages(_options_for(ctx.params)):
            return super().invoke(ctx)


class _Misuse(click.ClickException):
    exit_code = 2
