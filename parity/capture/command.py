"""`python -m parity capture`."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from parity.capture.calls import recorded
from parity.capture.folder import Folder
from parity.capture.inputs import Inputs
from parity.capture.module import module_text
from parity.capture.script import join_frames, read_log, run_script
from parity.capture.stored import DATA
from parity.capture.verdicts import Judge, Kind, Verdict
from rfmetrics.rbase.conditions import printable

MOST_CALLS = 2000


@click.command()
@click.argument("script", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("arguments", nargs=-1)
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="For the tests and the script's data.",
)
@click.option(
    "--max-calls", type=click.IntRange(1), default=MOST_CALLS, show_default=True, help="Later calls only run."
)
def capture(script: Path, arguments: tuple[str, ...], out: Path, max_calls: int) -> None:
    """Run an R script, and write its metric calls as Python tests.

    ARGUMENTS go to the script; put -- before any that starts with a dash. The exit status is 1 if the script
    fails, makes no such call or too many, or a difference is unexplained.
    """
    if not shutil.which("Rscript"):
        raise click.ClickException("this needs R: there is no Rscript on the PATH")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="parity-") as spool:
            problems = _capture(script, arguments, out, max_calls, Path(spool))
    except OSError as error:
        raise click.ClickException(str(error)) from error
    if problems:
        raise click.ClickException("\n".join(problems))


def _capture(script: Path, arguments: Sequence[str], out: Path, limit: int, spool: Path) -> list[str]:
    status = run_script(script, arguments, spool, limit)
    logs, beyond = read_log(spool, limit)
    problems = [f"{script} failed with status {status}; the calls before that are kept."] if status else []
    if not logs:
        return [
            f"{script} {'failed before any call' if status else 'made no call'} to a function that we mirror."
        ]
    if beyond:
        problems.append(f"{beyond:,} calls after the first {limit:,} were not captured. Raise --max-calls.")
    inputs = Inputs()
    calls = [recorded(log, inputs, script.resolve().parent) for log in logs]
    join_frames(inputs, spool)
    click.echo()
    verdicts = []
    for verdict in map(Judge(spool), calls):
        click.echo(_line(verdict))
        verdicts.append(verdict)
    folder = Folder(out, spool)
    path, kept = folder.write_tests(script, module_text(verdicts, folder.stored), is_whole=not problems)
    counts = Counter(verdict.kind for verdict in verdicts)
    click.echo(
        f"\n{len(calls):,} calls: " + ", ".join(f"{counts[kind]:,} {kind.lower()}" for kind in get_args(Kind))
    )
    for cause, count in Counter(x.why[0] for x in verdicts if x.kind == "not supported").most_common():
        click.echo(f"  {count:,} not supported: {printable(cause)}")
    for other in kept:
        click.echo(f"Left {other} as it is.")
    click.echo(f"Wrote {path}. {out / DATA} holds your data: share it only as you would share them.")
    if counts["UNEXPLAINED"]:
        problems.append(
            f"{counts['UNEXPLAINED']:,} calls differ from R for no known reason, and their tests fail."
        )
    return problems


def _line(verdict: Verdict) -> str:
    made = verdict.made
    ending = " (both refuse)" if verdict.kind == "same" and not made.result else ""
    first = f"{made.place}  {made.function}  {verdict.kind}{ending}"
    details = [line for text in (*verdict.why, *verdict.values) for line in text.split("\n")]
    return "\n    ".join(map(printable, [first, *details]))
