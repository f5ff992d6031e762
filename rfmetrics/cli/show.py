"""What `rfmetrics show` does."""

from pathlib import Path

import click

from rfmetrics.files.r.table import named_object
from rfmetrics.rbase.conditions import InputError, listing, printable
from rfmetrics.rfsrc.forest import Forest


def show(file: Path, part: str | None, outcome_target: str | None) -> None:
    try:
        text = forest_in(file, part).report(outcome_target)
    except InputError as error:
        raise InputError(str(error).replace("`outcome_target`", "--outcome-target")) from error
    click.echo("\n".join(map(printable, text.split("\n"))))


def forest_in(path: Path, name: str | None) -> Forest:
    """The object itself, or the only forest in a workspace or a list."""
    found, _ = named_object(path, name)
    if isinstance(found, Forest):
        return found
    parts = found.items() if isinstance(found, dict) else ()
    forests = {key: part for key, part in parts if isinstance(part, Forest)}
    if len(forests) == 1:
        return forests.popitem()[1]
    if forests:
        names = [key if name is None else f"{name}${key}" for key in forests]
        raise InputError(f"{path} holds the forests {listing(names)}. Choose one with --object.")
    raise InputError(
        f"{path if name is None else repr(name)} holds no forest. Save the whole result of rfsrc() or predict(); "
        "if one is inside a list, name it: --object 'fits$wide'."
    )
