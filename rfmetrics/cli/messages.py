"""Errors and warnings as one line each, in the command line's words."""

import re
import shlex
import warnings
from ast import literal_eval
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from rfmetrics.files.extras import MissingExtra
from rfmetrics.rbase.conditions import InputError, MetricWarning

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
}
_REWORDINGS: tuple[tuple[str, Any], ...] = (
    (r"`\*?columns\[(.+?)\]`", r"--prob \1"),
    (r"`\*?(\w+)`", lambda found: _OPTIONS.get(found[1], found[0])),
    (
        r"""event_level=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+\(.*?\)|[-+\w]+(?:\.\d+)?)""",
        lambda found: _event(found[1]),
    ),
    (r'weights_are="(\w+)"', r"--weights-are \1"),
    (r"Call \.compute\(\) first\.", "Score one file, without --scheduler."),
    (r" If a class is rare, `strata`.*", ""),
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


def printable(text: str) -> str:
    """With line breaks and a terminal's control characters spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def reworded(message: str) -> str:
    """The library names Python's arguments; name the options instead."""
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return printable(message)


@contextmanager
def one_line_messages() -> Iterator[None]:
    """Turn refusals into click's errors, and print warnings once the work has succeeded."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MetricWarning)
        try:
            yield
        except BrokenPipeError:  # click ends quietly on it
            raise
        except (InputError, MissingExtra, OSError) as error:
            raise click.ClickException(reworded(str(error))) from error
        except MemoryError as error:
            raise click.ClickException(
                "Out of memory. Split the data into Parquet files, and score their folder."
            ) from error
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        click.echo(f"Warning: {reworded(message)}", err=True)


class OneLineCommand(click.Command):
    """A command that reports a wrong option without its usage text."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise _Misuse(printable(error.format_message())) from error

    def invoke(self, ctx: click.Context) -> Any:
        with one_line_messages():
            return super().invoke(ctx)


class _Misuse(click.ClickException):
    exit_code = 2
