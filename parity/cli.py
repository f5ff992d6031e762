"""The commands of `python -m parity`."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

import click
from tqdm import tqdm

from parity import demo as demonstration
from parity.capture.command import capture
from parity.case import BASE, MODULES
from parity.check import check
from parity.exports import record_exports
from parity.fixtures import FIXTURES
from parity.forests import differences, fresh_cases
from parity.generators import all_subjects
from parity.generators.draw import Subject
from parity.r.live import LiveR, NoR, live_r
from parity.report import pages
from parity.run import compare, installed, record_fixtures, tally_lines

only_option = click.option(
    "--only", multiple=True, metavar="NAME", help="An R package or one of our functions. May be repeated."
)


@click.group()
def main() -> None:
    """Compare rfmetrics with the R packages that it mirrors."""


main.add_command(capture)
main.add_command(check)


def start_r() -> LiveR:
    try:
        return live_r()
    except NoR as error:
        raise click.ClickException(str(error)) from error


def _live_subjects(only: Sequence[str]) -> tuple[LiveR, list[Subject]]:
    """Start R, and say what it has and what it lacks."""
    subjects = all_subjects()
    if unknown := set(only) - {name for s in subjects for name in (s.name, s.package)}:
        message = f"no cases for {', '.join(sorted(unknown))}; name one of our functions, or one of"
        raise click.BadParameter(f"{message} {', '.join(MODULES)}", param_hint="--only")
    subjects = [s for s in subjects if not only or s.name in only or s.package in only]
    r = start_r()
    present = installed(subjects, r)
    click.echo(f"R {r.version(BASE)}")
    for package in dict.fromkeys(s.package for s in subjects if s.package != BASE):
        absent = ", ".join(s.name for s in subjects if s.package == package and s not in present)
        lacks = f"; recorded only: {absent}" if absent else ""
        click.echo(f"{package} {r.version(package) or 'is not installed'}{lacks}")
    if not present:
        raise click.ClickException("this R has none of the functions asked for")
    return r, present


@main.command()
@click.option("--seed", type=click.IntRange(0), help="Repeats a run.  [default: a fresh one]")
@click.option("--cases", type=click.IntRange(1), default=8000, show_default=True)
@only_option
@click.option("--show", type=click.IntRange(0), default=1, show_default=True, help="Failures per function.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one per core and 2,000 cases]")
def run(seed: int | None, cases: int, only: tuple[str, ...], show: int, jobs: int | None) -> None:
    """Compare with live R on random cases."""
    _, subjects = _live_subjects(only)
    seed = secrets.randbelow(10**9) if seed is None else seed
    click.echo(f"seed {seed}\n")
    jobs = jobs or min(os.cpu_count() or 1, 1 + cases // 2000)
    progress = tqdm(compare(subjects, seed, cases, jobs), total=len(subjects), disable=None, leave=False)
    tallies = dict(iter(progress))
    click.echo("\n".join(tally_lines(tallies)))
    if unreached := [s.name for s in subjects if s.name not in tallies]:
        click.echo(f"too few cases to reach: {', '.join(unreached)}")
    for name, tally in tallies.items():
        for label, verdict in sorted(tally.failures, key=lambda f: len(f[1].reproduction()))[:show]:
            click.echo(f"\nFAILED {name}, case {label}\n{verdict.explain()}\n{verdict.reproduction()}")
    matched, known = sum(t.matched for t in tallies.values()), sum(t.known for t in tallies.values())
    failed = cases - matched - known
    click.echo(f"\n{cases} cases: {matched} match R, {known} differ as the ledger says, {failed} failed")
    if failed:
        raise SystemExit(1)


@main.command()
@click.option("--to", "root", type=click.Path(file_okay=False, path_type=Path), default=FIXTURES)
@only_option
@click.option("--demo", "demo_too", is_flag=True, help="Also record the demo, inside the package.")
@click.option("--exports", is_flag=True, help="Also record R's names and arguments, inside the package.")
def record(root: Path, only: tuple[str, ...], demo_too: bool, exports: bool) -> None:
    """Record R's answers as fixtures, under the installed versions."""
    r, subjects = _live_subjects(only)
    if exports:  # first, as the ledger reads them
        record_exports(r)
    record_fixtures(root, subjects, r)
    if demo_too:
        demonstration.record_demo(r)
    click.echo(f"recorded {sum(s.recorded for s in subjects)} cases in {root}")


@main.command()
@click.option("--seed", type=click.IntRange(0, 10**9), help="Repeats a run.  [default: a fresh one]")
@click.option("--count", type=click.IntRange(1), default=500, show_default=True)
def forests(seed: int | None, count: int) -> None:
    """Compare rf.predict with live R on random forests."""
    start_r()
    seed, failed = secrets.randbelow(10**9) if seed is None else seed, 0
    for case in tqdm(fresh_cases(seed, count), total=count, disable=None, leave=False):
        if found := list(differences(case)):
            failed += 1
            click.echo(f"FAILED forest {case['number'][0]:.0f}, {case['kind'][0]}: {'; '.join(found[:3])}")
    click.echo(f"seed {seed}, {count} forests: {failed} failed")
    if failed:
        raise SystemExit(1)


@main.command()
def demo() -> None:
    """Score a real forest, beside R's recorded results. Needs no R."""
    text, agreed = demonstration.show()
    click.echo(text)
    if not agreed:
        raise SystemExit(1)


@main.command()
@click.option("--fixtures", type=click.Path(exists=True, file_okay=False, path_type=Path), default=FIXTURES)
@click.option("--to", "docs", type=click.Path(exists=True, file_okay=False, path_type=Path), default="docs")
def report(fixtures: Path, docs: Path) -> None:
    """Write the manual's differences.md, ledger.md and parity.md. Needs no R."""
    for name, text in pages(fixtures).items():
        (docs / name).write_text(text, encoding="utf-8", newline="\n")
        click.echo(f"wrote {docs / name}")
