"""A metric for each class against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from rfmetrics.containers.column import Order
from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.event import event_of
from rfmetrics.engine.metric import Call, Metric, metrics_of
from rfmetrics.engine.sets import MetricSet
from rfmetrics.engine.table import tidy_table
from rfmetrics.inference.calls import frame_or_table_calls
from rfmetrics.inference.resampling import Resampling
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.levels import Levels
from rfmetrics.inputs.names import check_event_column, column_count
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.requests import Request, summarise
from rfmetrics.summaries.rows import Columns, Rows, Values
from rfmetrics.yardstick.estimators import MACRO, PER_CLASS, Estimators
from rfmetrics.yardstick.prob_areas import ROC_AUC, ROC_AUNP, ROC_AUNU


@dataclass(eq=False)
class _PerClass(Metric):
    """A metric that stops short of its average.

    Users' own metrics and group-wise ones cannot, so their record, `binary`, is called once for each class.
    """

    binary: Metric | None = None

    def prepare(self, data: Data, options: Mapping[str, Any]) -> Call:
        event = 0
        if data.scores is not None and data.rows.classes == 2 and column_count(data) == 1:
            event = event_of(data, given := options.get("event_level"), self.name)
            check_event_column(data, event, stated=given is not None)
            # Our own metrics only rank, and 1 - p would round small scores into ties.
            rows = data.rows.map(partial(_both_columns, event, 0.0 if self.binary is None else 1.0))
            data = data._replace(rows=rows, scores=Scores(rows.estimate, data.levels.names))
        call = Call(self, data, options) if self.binary is None else _OneCallEach(self, data, options)
        call.event = event
        return call


def _both_columns(event: int, total: float, rows: Rows) -> Rows:
    pair = [rows.estimate, np.subtract(total, rows.estimate, dtype=np.float64)]
    return rows.replace(estimate=Columns(pair[::-1] if event else pair))


def _against_the_rest(rows: Rows, code: int) -> Rows:
    """Two classes: this one, and all others."""
    codes = np.ones(rows.classes + 1, np.int8)
    codes[code], codes[-1] = 0, -1
    estimate = codes[rows.estimate] if rows.predicts_classes else rows.estimate[:, code]
    return rows.replace(truth=codes[rows.truth], estimate=estimate, classes=2)


@dataclass(frozen=True)
class _OfOneClass(Request):
    """The answers to some requests, for one class against the rest."""

    requests: tuple[Request, ...]
    code: int

    def of(self, rows: Rows) -> list[Any]:
        return summarise(_against_the_rest(rows, self.code), self.requests)


class _OneCallEach(Call):
    def __init__(self, metric: _PerClass, data: Data, options: Mapping[str, Any]) -> None:
        assert metric.binary is not None
        # Settles the levels, and refuses partitioned rows as any request that needs them all does.
        outline = replace(metric, needs=[Request()], settle=Estimators(MACRO, "macro"))
        super().__init__(outline, data, options)
        no_rows = _against_the_rest(data.rows.take(slice(0)), 0)
        scores = None if data.scores is None else Scores(no_rows.estimate, None)
        self.parts = []
        for name in data.levels.names:
            levels = Levels((name, f"not {name}"), (name, f"not {name}"), Order.FACTOR)
            own = {**options, "estimator": "binary", "event_level": "first"}
            self.parts.append(
                metric.binary.prepare(Data(no_rows, data.names, levels, scores, data.groups), own)
            )
        self.requests = [_OfOneClass(tuple(part.requests), code) for code, part in enumerate(self.parts)]

    def finish(self, answers: Sequence[Any]) -> Values:
        return np.stack([part.finish(own) for part, own in zip(self.parts, answers, strict=True)], axis=-1)


def _per_class_record(metric: Metric) -> Metric:
    if isinstance(metric, _PerClass):
        return metric
    averaged = ROC_AUC if metric.function in (ROC_AUNP.function, ROC_AUNU.function) else metric
    if "estimator" not in averaged.options or averaged.kind.family != "classification":
        raise InputError(
            f"`metric` holds {metric.name}(), which has no macro average and so no value for each class. "
            "Leave it out; to report both, use a set such as ys.metric_set(ys.accuracy, rf.per_class(ys.recall))."
        )
    traits = {field.name: getattr(averaged, field.name) for field in fields(Metric)}
    traits |= {"name": metric.name, "presets": {**metric.presets, "estimator": PER_CLASS}}
    return _PerClass(**traits, binary=metric if metric.function is None else None)


class PerClassSet(MetricSet):
    """Call it like a metric set or, if it holds only class metrics, with a confusion table."""

    def __call__(
        self,
        data: Any,
        truth: Any = None,
        *columns: Any,
        estimate: Any = None,
        case_weights: Any = None,
        by: Any = None,
        **options: Any,
    ) -> Any:
        calls, source = frame_or_table_calls(self, data, truth, columns, estimate, case_weights, by, options)
        return tidy_table(calls, run_calls(calls), source)

    def members(self, options: Mapping[str, Any]) -> list[tuple[Metric, dict[str, Any]]]:
        if options.get("estimator") is not None:
            raise InputError("`estimator` chooses an average, and per_class() takes none. Leave it out.")
        return super().members(options)


def per_class(metric: Any) -> PerClassSet:
    """Score each class against the rest: the values that ``estimator="macro"`` averages.

    Takes a metric that has a macro average, or a set of them, and returns one whose table has a row for each
    ``.level``. It can join a set or go into `bootstrap` and `compare`. Probability metrics take a column for each
    class or, with two classes, the event's alone. A class for which the metric is undefined gets NA.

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
    return PerClassSet(records)
