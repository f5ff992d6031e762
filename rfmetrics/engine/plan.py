"""From checked data, or the vectors of a `_vec` form, to values: settle the call, summarise, apply the formula."""

from collections.abc import Sequence
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from rfmetrics.engine.call import Call, Settled
from rfmetrics.engine.metric import Metric, Options
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.options import flag
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError
from rfmetrics.rbase.differences import differs_once
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.grouping import MISSING
from rfmetrics.summaries.requests import Deferred, Request, summarise
from rfmetrics.summaries.rows import Rows, Values, r_arithmetic

#: Many groups of many classes are scored a batch of groups at a time, so that memory stays bounded.
CELLS_PER_BATCH = 1 << 20
_STANDARD = Settled()


class Plan(NamedTuple):
    """A call, its rows, and what it asks of them. If it `keeps_missing`, the last request counts those."""

    call: Call
    rows: Rows
    requests: Sequence[Request]
    keeps_missing: bool = False

    def on(self, rows: Rows, groups: Groups | None = None) -> "Plan":
        """The same call on other rows, whose weights or rarest class cannot change its estimator or event."""
        return Plan(self.call._replace(groups=groups), rows, self.requests, self.keeps_missing)

    def quiet(self) -> "Plan":
        """With no warning, and no refusal of a group."""
        requests = [request.quiet() for request in self.requests if not request.only_warns]
        return self._replace(call=self.call._replace(silenced=True), requests=requests)


def prepare(metric: Metric, data: Data, options: Options) -> Plan:
    """Check a call and work out what it needs. `options` has every option."""
    estimator, event, axis, rows, requests = (
        _STANDARD if metric.settle is None else metric.settle(metric.name, data, options)
    )
    rows = data.rows if rows is None else rows
    weighted, single = rows.weights is not None, rows.estimate.ndim == 1
    of_data = data.levels, rows.classes, weighted, single, data.grid, data.groups
    call = Call(metric, options, estimator, event, axis, *of_data)
    requests = requests or (metric.needs(call) if callable(metric.needs) else metric.needs)
    if not rows.in_memory and any(request.needs_rows for request in requests):
        raise InputError(f"{metric.name}() {NEEDS_ALL_ROWS}")
    if (na_rm := options.get("na_rm", True)) is True or flag(na_rm, "na_rm") or metric.sees_missing:
        return Plan(call, rows, requests)
    return Plan(call, rows, (*requests, MISSING), True)


@r_arithmetic
def evaluate(metric: Metric, data: Data, options: Options) -> Values:
    """One metric on data without groups."""
    plan = prepare(metric, data, options)
    return _finish(plan, summarise(plan.rows, plan.requests))


def score_vectors(
    metric: Metric, truth: object, estimate: object, case_weights: object, **options: object
) -> float:
    """The ``_vec`` form, from the `locals()` of its public function."""
    data = metric.kind.weighed(metric.kind.read(truth, estimate, case_weights), options)
    return float(evaluate(metric, data, options))


def score_curves(
    metric: Metric, truth: object, estimate: object, case_weights: object, **options: object
) -> pd.DataFrame | float:
    """The ``_vec`` form of a metric that has a value for each time, unless R gives one NA for all."""
    data = metric.kind.weighed(metric.kind.read(truth, estimate, case_weights), options)
    plan = prepare(metric, data, options)
    (values,), axis = run([plan]), plan.call.axis
    if axis is None or values.ndim == 0:
        return float(values)
    return pd.DataFrame({axis[0]: axis[1], ".estimate": values}, copy=False)


@differs_once
@r_arithmetic
def run(plans: Sequence[Plan]) -> list[Values]:
    """The value of each plan. Plans on the same rows share each summary."""
    if any(map(_needs_batches, plans)):
        return [_run_in_batches(plan) if _needs_batches(plan) else run([plan])[0] for plan in plans]
    answers: dict[Rows, dict[Request, Any]] = {}
    for plan in plans:
        answers.setdefault(plan.rows, {}).update(dict.fromkeys(plan.requests))
    jobs, first = {rows: list(requests) for rows, requests in answers.items()}, plans[0].rows
    together = isinstance(first, Deferred) and all(type(rows) is type(first) for rows in jobs)
    found = cast(Deferred, first).summarise(jobs) if together else starmap(summarise, jobs.items())
    for (rows, requests), own in zip(jobs.items(), found, strict=True):
        answers[rows].update(zip(requests, own, strict=True))
    return [_finish(plan, [answers[plan.rows][request] for request in plan.requests]) for plan in plans]


def _finish(plan: Plan, answers: Sequence[Any]) -> Values:
    call = plan.call
    assert call.metric.formula is not None
    if not plan.keeps_missing:
        return call.metric.formula(call, *answers)
    incomplete = answers[-1] > 0  # those groups are NA, and R says nothing more of them
    values = call.metric.formula(call._replace(silenced=incomplete | call.silenced), *answers[:-1])
    return np.where(incomplete, NA, np.transpose(values)).T[()]


def _needs_batches(plan: Plan) -> bool:
    rows = plan.rows
    too_large = rows.n_groups > 1 and rows.n_groups * rows.classes > CELLS_PER_BATCH
    return too_large and rows.groups is not None and all(request.divisible for request in plan.requests)


def _run_in_batches(plan: Plan) -> Values:
    groups, values = plan.call.groups, []
    for part in slices(plan.rows.n_groups, max(CELLS_PER_BATCH // plan.rows.classes, 1)):
        rows = plan.rows.map(partial(_of_groups, part))
        values += run([plan.on(rows, groups and groups.take(np.arange(part.start, part.stop)))])
    return np.concatenate(values)


def _of_groups(part: slice, rows: Rows) -> Rows:
    assert rows.groups is not None
    index = np.flatnonzero((rows.groups >= part.start) & (rows.groups < part.stop))
    return rows.take(index).replace(
        groups=rows.groups[index] - np.intp(part.start), n_groups=part.stop - part.start
    )
