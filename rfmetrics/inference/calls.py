"""The arguments of a combinator's call, as the calls of its members."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rfmetrics.engine.evaluate import prepare_calls
from rfmetrics.engine.metric import Call
from rfmetrics.engine.sets import MetricSet
from rfmetrics.engine.source import Source
from rfmetrics.inputs.tables import table_data


def frame_or_table_calls(
    metrics: MetricSet,
    data: Any,
    truth: Any,
    columns: tuple[Any, ...],
    estimate: Any,
    weights: Any,
    by: Any,
    options: Mapping[str, Any],
) -> tuple[list[Call], Source | None]:
    """Like their frame forms, class metrics also take a confusion table. It has no `Source`."""
    members = metrics.members(options)
    takes_table = all(metric.kind.name == "class" and metric.within is None for metric, _ in members)
    if takes_table and truth is None and estimate is None and not columns:
        table = table_data(data, weights, by, all(metric.transposable for metric, _ in members))
        return [metric.prepare(table, own) for metric, own in members], None
    source = metrics.source(data, truth, columns, estimate, weights, by)
    return prepare_calls(members, source), source


def model_source(
    argument: str, data: Any, truth: Any, columns: tuple[Any, ...], estimate: Any, weights: Any, by: Any
) -> Source:
    """The columns of one of two models. An unknown one is blamed on the `argument` that named it."""
    frame = Source(data, truth, (), None, None, by)
    for item in columns if estimate is None else (*columns, estimate):
        if not isinstance(item, slice | Mapping):
            for name in item if isinstance(item, list | tuple | pd.Index) else [item]:
                frame.column(name, argument)
    return Source(data, truth, columns, estimate, weights, by)
