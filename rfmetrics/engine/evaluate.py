"""The vector form and the frame form of every metric. Each takes the `locals()` of its public function."""

from collections.abc import Sequence

import pandas as pd

from rfmetrics.containers.adapters import is_vector
from rfmetrics.engine.metric import Metric
from rfmetrics.engine.plan import evaluate, prepare, run
from rfmetrics.engine.source import source_of
from rfmetrics.engine.table import tidy_table
from rfmetrics.rbase.conditions import InputError
from rfmetrics.typing import Table


def score_vectors(
    metric: Metric, truth: object, estimate: object, case_weights: object, **options: object
) -> float:
    """The ``_vec`` form."""
    data = metric.kind.read(truth, estimate, case_weights)
    return float(
        evaluate(metric, data if metric.kind.weigh is None else metric.kind.weigh(data, options), options)
    )


def score_curves(
    metric: Metric, truth: object, estimate: object, case_weights: object, **options: object
) -> pd.DataFrame | float:
    """The ``_vec`` form of a metric that has a value for each time, unless R gives one NA for all."""
    assert metric.kind.weigh is not None
    plan = prepare(
        metric, metric.kind.weigh(metric.kind.read(truth, estimate, case_weights), options), options
    )
    (values,), axis = run([plan]), plan.call.axis
    if axis is None or values.ndim == 0:
        return float(values)
    return pd.DataFrame({axis[0]: axis[1], ".estimate": values}, copy=False)


def score_frame(
    metric: Metric,
    data: object,
    truth: object,
    estimate: object = None,
    case_weights: object = None,
    by: object = None,
    columns: Sequence[object] = (),
    **options: object,
) -> Table:
    """The frame form."""
    if metric.vector is not None and truth is not None and is_vector(data):
        raise InputError(
            f"`data` is a {type(data).__name__}, not a frame. For vectors use {metric.name}_vec()."
        )
    source = source_of(data, truth, columns, estimate, case_weights, by)
    plans = source.plans([(metric, options)])
    return tidy_table(plans, run(plans), source)
