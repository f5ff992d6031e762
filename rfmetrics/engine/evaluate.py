"""The vector form and the frame form of every metric."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rfmetrics.containers.adapters import is_vector
from rfmetrics.engine.batches import batches_of, needs_batches
from rfmetrics.engine.metric import Call, Metric
from rfmetrics.engine.source import Source
from rfmetrics.engine.table import tidy_table
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.tables import table_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.requests import Request, summarise, summarise_together
from rfmetrics.summaries.rows import Values, r_arithmetic


@r_arithmetic
def evaluate(metric: Metric, data: Data, options: Mapping[str, Any]) -> Values:
    """One metric on data that has been read."""
    call = metric.prepare(data, options)
    return call.finish(summarise(call.data.rows, call.requests))


def score_vectors(metric: Metric, truth: Any, estimate: Any, case_weights: Any, **options: Any) -> float:
    """The ``_vec`` form."""
    return float(evaluate(metric, metric.kind.read(truth, estimate, case_weights), options))


def score_frame(
    metric: Metric, data: Any, truth: Any, estimate: Any, case_weights: Any, by: Any, **options: Any
) -> Any:
    """The frame form. `estimate` is a tuple of columns for a kind that takes R's ``...``."""
    if truth is None and estimate is None and metric.kind.name == "class":
        calls = [metric.prepare(table_data(data, case_weights, by, metric.transposable), options)]
        return tidy_table(calls, run_calls(calls))
    if metric.vector is not None and is_vector(data):
        raise InputError(
            f"`data` is a {type(data).__name__}, not a frame. For vectors use {metric.name}_vec()."
        )
    columns, estimate = (estimate, None) if metric.kind.takes_columns else ((), estimate)
    return score_source([(metric, options)], Source(data, truth, columns, estimate, case_weights, by))


def score_source(members: Iterable[tuple[Metric, Mapping[str, Any]]], source: Source) -> Any:
    """Several metrics, each with its options, as one tidy table."""
    calls = prepare_calls(members, source)
    return tidy_table(calls, run_calls(calls), source)


def prepare_calls(members: Iterable[tuple[Metric, Mapping[str, Any]]], source: Source) -> list[Call]:
    """Check every member before any is computed."""
    calls = [metric.prepare(source.read(metric.kind, metric.within), options) for metric, options in members]
    if len(source.selected.columns) == 1:
        _check_one_class(
            source.selected.columns[0], [call for call in calls if call.metric.kind.takes_columns]
        )
    return calls


def _check_one_class(column: object, calls: Sequence[Call]) -> None:
    readers = {call.event: call for call in calls}
    if len(readers) > 1:
        said = " but ".join(
            f"{call.metric.name}() as {call.data.levels.names[code]!r}" for code, call in readers.items()
        )
        raise InputError(
            f"The column {column!r} is one class's, yet this set reads it in two ways: {said}. Say whose it is with "
            "`event_level`; a metric that has fixed another goes in a call of its own."
        )


@r_arithmetic
def run_calls(calls: Sequence[Call]) -> list[Values]:
    """The value of each call. Calls on the same rows share each summary."""
    if any(map(needs_batches, calls)):
        return [_run_in_batches(call) if needs_batches(call) else run_calls([call])[0] for call in calls]
    wanted: dict[Any, dict[Request, Any]] = {}
    for call in calls:
        wanted.setdefault(call.data.rows, {}).update(dict.fromkeys(call.requests))
    jobs = {rows: list(requests) for rows, requests in wanted.items()}
    for rows, answers in zip(jobs, summarise_together(jobs), strict=True):
        wanted[rows].update(zip(jobs[rows], answers, strict=True))
    return [call.finish([wanted[call.data.rows][request] for request in call.requests]) for call in calls]


def _run_in_batches(call: Call) -> Values:
    return np.concatenate([evaluate(call.metric, data, call.options) for data in batches_of(call.data)])
