"""A metric for each class against the rest."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from rfmetrics.containers.column import Order
from rfmetrics.docstrings import documented
from rfmetrics.engine import Call, Metric, Options, Settled, prepare
from rfmetrics.engine.classes import MACRO, PER_CLASS, Estimators, check_event_column, event_of
from rfmetrics.engine.help import describes_calls
from rfmetrics.engine.metric import metrics_of
from rfmetrics.engine.sets import MetricSet
from rfmetrics.engine.source import Member
from rfmetrics.inference.one_class import OfOneClass, against_the_rest
from rfmetrics.inference.resampling import Resampling
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.levels import MOST_CELLS, Levels
from rfmetrics.inputs.names import with_class_columns
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import NEEDS_ALL_ROWS, InputError
from rfmetrics.summaries.rows import Columns, Rows, Values
from rfmetrics.typing import MetricLike
from rfmetrics.yardstick.prob_areas import ROC_AUC, ROC_AUNP, ROC_AUNU


def _settle(metric: Metric, name: str, data: Data, options: Options) -> Settled:
    """The library's metrics stop short of their average. Any other is called once for each class."""
    if data.rows.n_groups * data.rows.classes > MOST_CELLS:
        raise InputError(
            f"`by` would give {name}() more than {MOST_CELLS:,} rows of results. Use fewer groups."
        )
    event, is_ours = 0, metric.function is not None
    if data.scores is not None and data.rows.classes == 2 and data.rows.width == 1:
        event = event_of(data, given := options.get("event_level"), name)
        check_event_column(data, event, stated=given is not None)
        # Our own metrics only rank, and 1 - p would round small scores into ties.
        rows = data.rows.map(partial(_both_columns, event, 0.0 if is_ours else 1.0))
        data = with_class_columns(data, rows)
    settled = ((is_ours and metric.settle) or Estimators(MACRO, "macro"))(name, data, options)
    requests = () if is_ours else _each_class(metric, data, options)
    return settled._replace(event=event, rows=data.rows, requests=requests)


def _both_columns(event: int, total: float, rows: Rows) -> Rows:
    pair = [rows.estimate, np.subtract(total, rows.estimate, dtype=np.float64)]
    return rows.replace(estimate=Columns(pair[::-1] if event else pair))


def _each_class(metric: Metric, data: Data, options: Options) -> list[OfOneClass]:
    if not data.rows.in_memory:
        raise InputError(f"{metric.name}() {NEEDS_ALL_ROWS}")
    no_rows, binary = (
        against_the_rest(0, data.rows.take(slice(0))),
        {"estimator": "binary", "event_level": "first"},
    )
    data = data._replace(rows=no_rows, scores=data.scores and Scores(no_rows.estimate), naming=None)
    levels = (
        Levels((name, f"not {name}"), (name, f"not {name}"), Order.FACTOR) for name in data.levels.names
    )
    plans = (prepare(metric, data._replace(levels=own), {**options, **binary}) for own in levels)
    return [OfOneClass(plan, code) for code, plan in enumerate(plans)]


def _side_by_side(call: Call, *values: Values) -> Values:
    return np.stack(values, axis=-1)


def _per_class_record(metric: Metric) -> Metric:
    if metric.presets.get("estimator") == PER_CLASS:
        return metric
    averaged = ROC_AUC if metric.function in (ROC_AUNP.function, ROC_AUNU.function) else metric
    if "estimator" not in averaged.options or averaged.kind.family != "classification":
        raise InputError(
            f"`metric` holds {metric.name}(), which has no macro average and so no value for each class. "
            "Leave it out; to report both, use a set such as ys.metric_set(ys.accuracy, rf.per_class(ys.recall))."
        )
    presets = {**metric.presets, "estimator": PER_CLASS}
    record = replace(averaged, name=metric.name, presets=presets, settle=partial(_settle, averaged))
    return (
        record if metric.function is not None else replace(record, formula=_side_by_side, sees_missing=True)
    )


@describes_calls
class PerClassSet(MetricSet):
    """Metrics of each class against the rest: a set that takes no `estimator`."""

    def members(self, options: Options) -> list[Member]:
        if options.get("estimator") is not None:
            raise InputError("`estimator` chooses an average, and per_class() takes none. Leave it out.")
        return super().members(options)


@documented
def per_class(metric: MetricLike) -> PerClassSet:
    """Score each class against the rest: the values that ``estimator="macro"`` averages.

    Probability metrics take a column for each class or, with two classes, the event's alone. A class for which
    the metric is undefined gets NA.

    Parameters
    ----------
    metric
        Each metric must have a macro average, which `accuracy` and `kap` lack.

    Returns
    -------
    metric set
        Call it like `metric`; its table has a row for each class, named in ``.level``. It can join a set, or go into
        `bootstrap` and `compare`.

    >>> rf.per_class(ys.recall)(ys.hpc_cv, "obs", "pred").round(3)
      .metric .estimator .level  .estimate
    0  recall  per_class     VF      0.916
    1  recall  per_class      F      0.600
    2  recall  per_class      M      0.192
    3  recall  per_class      L      0.534
    """
    if isinstance(metric, Resampling):
        raise InputError(
            "`metric` has intervals already. Nest the other way, as in bootstrap(per_class(metric))."
        )
    records = [_per_class_record(record) for record in metrics_of(metric, "metric")]
    return PerClassSet(records)._made_by(per_class, metric)
