"""The options of every command, as click has them."""

import inspect
import re

import click

from parity.cli import main as parity
from parity.report import table
from rfmetrics.cli import main as rfmetrics

PROGRAMS = {"rfmetrics": rfmetrics, "python -m parity": parity}


def _plain(text: str) -> str:
    """Markdown that shows the text, with only its backticks as markup."""
    return re.sub(r"([\\<*_\[\]])(?=(?:[^`]*`[^`]*`)*[^`]*$)", r"\\\1", text)


def _section(name: str, command: click.Command) -> str:
    context = click.Context(command, info_name=name)
    usage = " ".join([name, *command.collect_usage_pieces(context)])
    summary = inspect.cleandoc(command.help or "").partition("\b")[0].strip()
    records = filter(
        None, (x.get_help_record(context) for x in command.params if isinstance(x, click.Option))
    )
    rows = [(f"`{option}`", _plain(meaning)) for option, meaning in records]
    listed = table(("Option", "Meaning"), rows) if rows else ""
    return f"### {name}\n\n`{usage}`\n\n{_plain(summary)}\n\n{listed}"


def options() -> str:
    return "\n".join(
        _section(f"{program} {name}", command)
        for program, group in PROGRAMS.items()
        for name, command in group.commands.items()
    )
