"""`python -m parity check`: the user's own predictions through live R and through us."""

from collections.abc import Iterator
from typing import Any

import click
import numpy as np
import pandas as pd
from tqdm import tqdm

from parity.case import BASE, RFSRC, YARDSTICK, Case, Outcome, case
from parity.judge import Verdict, judge
from parity.r.live import LiveR, NoR, live_r
from parity.r.reading import second_reading
from parity.source import describe
from parity.testing import listed
from parity.values import NA, Column, Factor, Frame, Matrix, Num, Quantiles, Surv, num
from parity.values import Call as RCall
from rfmetrics import InputError
from rfmetrics.cli.job import Job, Loaded
from rfmetrics.cli.messages import OneLineCommand
from rfmetrics.cli.options import job_options
from rfmetrics.cli.output import as_table
from rfmetrics.containers.from_dask import PartitionedFrame
from rfmetrics.engine.call import Call
from rfmetrics.engine.metric import Metric
from rfmetrics.engine.plan import Plan
from rfmetrics.inputs.data import Grid
from rfmetrics.inputs.readers import Selection
from rfmetrics.rbase.conditions import printable
from rfmetrics.summaries.grouping import members_of


@click.command(cls=OneLineCommand)
@job_options
def check(**given: Any) -> None:
    """Score the predictions in FILE in live R and in rfmetrics, and explain any difference."""
    job = Job(**given)
    metrics, frame, truth, columns, estimate, weights, by, options = loaded = job.load()
    if isinstance(frame, PartitionedFrame):
        raise InputError("R needs all the rows in memory. Name one file.")
    for metric in metrics.metrics:
        _check_comparable(metric)
    source = metrics.source(frame, Selection(truth, columns, estimate, weights), by, options)
    plans = source.plans()
    cases = [(plan.call, group, made) for plan in plans for group, made in enumerate(_cases(plan))]
    r = _r_with([made for _, _, made in cases])
    _check_reading(job, loaded)
    verdicts = [judge(made, r) for _, _, made in tqdm(cases, disable=None, leave=False)]
    keys = source.groups.key_columns(np.array([group for _, group, _ in cases])) if source.groups else {}
    results = {
        ".metric": [call.metric.r_name for call, _, _ in cases],
        "rfmetrics": [_shown(verdict.ours) for verdict in verdicts],
        "R": [_shown(verdict.r) for verdict in verdicts],
        "verdict": list(map(_in_a_word, verdicts)),
    }
    click.echo(as_table(pd.concat([pd.DataFrame(keys), pd.DataFrame(results)], axis=1)))
    for line in dict.fromkeys(_explanations(verdicts)):
        click.echo(printable(line))
    failed = sum(bool(verdict.differences) for verdict in verdicts)
    known = sum(bool(verdict.entries and not verdict.differences) for verdict in verdicts)
    click.echo(
        f"{len(cases) - known - failed} match R, {known} differ as the ledger says, {failed} unexplained"
    )
    if failed:
        raise SystemExit(1)


def _check_comparable(metric: Metric) -> None:
    if metric.package not in (YARDSTICK, RFSRC):
        raise InputError(f"R has no {metric.name} to check against. Leave it out.")
    if "eval_time" in metric.options:
        raise InputError(
            f"`check` takes no metric of survival curves, such as {metric.r_name}. Save R's result, and compare it "
            "with parity.assert_matches_r()."
        )


def _check_reading(job: Job, loaded: Loaded) -> None:
    """Both sides score our reading, which proves nothing unless it is R's too."""
    differences, why_not = second_reading(job, loaded)
    if differences:
        click.echo(printable(f"MISREAD: rfmetrics did not read {job.file} as R does. Rows count from 0."))
        for line in listed(list(differences)):
            click.echo(printable(f"  {line}"))
        raise SystemExit(1)
    unchecked = f"The reading of {job.file} is not checked, as {why_not}."
    click.echo(printable(unchecked if why_not else f"R reads the same values from {job.file}.") + "\n")


def _r_with(cases: list[Case]) -> LiveR:
    """Start R, and say which versions answer."""
    try:
        r = live_r()
    except NoR as error:
        raise click.ClickException(" ".join(str(error).split())) from error
    for made in cases:
        if made.function not in r.exports(made.package):
            version = r.version(made.package)
            lack = f"{version} has no {made.function}" if version else "is not installed"
            raise InputError(
                f"R's {made.package} {lack}. Install its latest version, or leave that metric out."
            )
    packages = dict.fromkeys(made.package for made in cases)
    click.echo(", ".join([f"R {r.version(BASE)}", *(f"{name} {r.version(name)}" for name in packages)]))
    return r


def _cases(plan: Plan) -> Iterator[Case]:
    """The R call for each group, with the levels and the event that `score` settled on."""
    call, rows, levels = plan.call, plan.rows, plan.call.levels
    parts = [rows] if rows.groups is None else map(rows.take, members_of(rows.groups, rows.n_groups))
    options = {name: x for name, x in call.options.items() if x != call.metric.options.get(name, x)}

    def as_factor(codes: Any) -> Factor:
        return Factor(codes.astype(np.int64), levels.names, levels.ordered)

    for part in parts:
        truth: Factor | Num | Surv
        if call.metric.kind.family == "survival":
            truth = Surv(num(part.truth[:, 0]).values, num(part.truth[:, 1]).values)
        else:
            truth = as_factor(part.truth) if part.classes else num(part.truth)
        estimate: Factor | Matrix | Num | Quantiles
        if isinstance(call.grid, Grid):
            estimate = Quantiles(num(part.estimate[:]).values, num(call.grid.points).values)
        elif part.estimate.ndim == 2 and call.estimator == "binary" and "event_level" in call.metric.options:
            estimate = num(part.estimate[:, call.event])
        elif part.estimate.ndim == 2:
            columns = [part.estimate[:, code] for code in range(part.classes)]
            estimate = Matrix(np.column_stack(columns).astype(np.float64), levels.names)
        else:
            estimate = as_factor(part.estimate) if part.predicts_classes else num(part.estimate)
        if call.metric.package == YARDSTICK:
            event = "second" if call.event and "event_level" in call.metric.options else None
            made = case(YARDSTICK, f"{call.metric.name}_vec", truth, estimate, **options)
            weights = None if part.weights is None else num(part.weights)
            made = made.with_options(event_level=event, case_weights=weights)
            yield made if call.metric.within is None else _across(made, num(np.asarray(part.subgroups)))
        elif isinstance(truth, Surv):
            made = case(RFSRC, call.metric.r_name, Num(truth.time), Num(truth.event), estimate)
            yield made.with_options(weight=None if part.weights is None else num(part.weights))
        elif part.weights is not None:
            raise InputError(f"R's {call.metric.r_name} takes no weights. Leave it or --weights out.")
        else:
            yield case(RFSRC, call.metric.r_name, *_for_rfsrc(call, truth, estimate), **options)


def _across(made: Case, subgroups: Num) -> Case:
    """A fairness metric has no vector form."""
    columns = {"truth": made.args[0], "estimate": made.args[1], "sensitive": subgroups}
    if (weights := made.option("case_weights")) is not None:
        columns["w"] = weights
    metric = RCall(made.function.removesuffix("_vec"), (Column("sensitive"),))
    made = made.with_function(metric).with_args(Frame(columns), Column("truth"))
    return made.with_options(estimate=Column("estimate"), case_weights=weights and Column("w"))


def _for_rfsrc(call: Call, truth: Any, scores: Any) -> tuple[Any, Any]:
    """get.pr.auc is told its event by 0/1 labels. The others need a column for each class."""
    if call.metric.name == "get_pr_auc":
        event_scores = scores if isinstance(scores, Num) else Num(scores.values[:, call.event])
        return num(np.where(truth.codes < 0, NA, truth.codes == call.event)), event_scores
    if isinstance(scores, Num):
        both = [scores.values, 1 - scores.values]
        scores = Matrix(np.column_stack(both[::-1] if call.event else both), truth.levels)
    return truth, scores


def _shown(outcome: Outcome) -> str:
    """The first number: get.pr.auc gives a baseline after it."""
    value = outcome.value.columns[".estimate"] if isinstance(outcome.value, Frame) else outcome.value
    if isinstance(value, Num):
        return describe(Outcome(Num(value.values[:1])), 15) + " (warns)" * outcome.warned
    return describe(outcome)


def _in_a_word(verdict: Verdict) -> str:
    if verdict.differences:
        return "UNEXPLAINED"
    return ", ".join(entry.name for entry in verdict.entries) or "same"


def _explanations(verdicts: list[Verdict]) -> Iterator[str]:
    for verdict in verdicts:
        name = verdict.case.function.removesuffix("_vec")
        for side, outcome in ("R", verdict.r), ("rfmetrics", verdict.ours):
            if outcome.message:
                yield f"{name} in {side}: {outcome.message}"
        yield from verdict.explain().splitlines()[2:]  # the table has its first two lines
