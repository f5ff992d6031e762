"""Sets of metrics, and metrics with preset options."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from rfmetrics.containers.adapters import frame_and_keys
from rfmetrics.docstrings import documented
from rfmetrics.engine import Metric
from rfmetrics.engine.metric import REGISTRY, metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.numbers import holds_numbers
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError, nearest
from rfmetrics.typing import ColumnRange, EventLevel, IntoFrame, MetricLike, Name, Names, Table
from rfmetrics.yardstick.agreement import ACCURACY, KAP
from rfmetrics.yardstick.correlation import RSQ
from rfmetrics.yardstick.errors import MAE, RMSE
from rfmetrics.yardstick.prob_areas import ROC_AUC
from rfmetrics.yardstick.prob_losses import MN_LOG_LOSS


@documented
def metric_set(*metrics: MetricLike) -> MetricSet:
    """One function that computes several metrics, sharing their passes over the rows. Mirrors ``metric_set()``.

    Parameters
    ----------
    *metrics : metrics or metric sets
        The functions themselves, one by one. They are all numeric, all of quantiles, all of survival, or all of
        classes and probabilities, `rfmetrics.get_auc` and its kin among them.

    Returns
    -------
    metric set
        Call it as ``(data, truth, *columns, estimate=...)``, with the probabilities as `columns` and the predicted
        classes as `estimate`. Class metrics come first in its table. Its ``help()`` lists its options.

    >>> ys.metric_set(ys.roc_auc, ys.accuracy)(ys.two_class_example, "truth", "Class1", estimate="predicted")
        .metric .estimator  .estimate
    0  accuracy     binary   0.838000
    1   roc_auc     binary   0.939314
    """
    records = [metric for function in metrics for metric in metrics_of(function, "metrics")]
    return MetricSet(records, as_in_r=True)._made_by(metric_set, *metrics)


@documented
def get_metrics(type: str | Sequence[str]) -> MetricSet:
    """The set of all of yardstick's metrics of a type, or of several, by name. Mirrors ``get_metrics()``.

    Parameters
    ----------
    type : str or list of str
        "class", "prob", "ordered_prob", "numeric", "quantile", "dynamic_survival", "integrated_survival",
        "static_survival" or "linear_pred_survival". Several must be able to share a `metric_set`.

    Returns
    -------
    metric set
        Those metrics, in the order of their names.

    >>> ys.get_metrics("ordered_prob")
    A metric set, consisting of:
    - `ranked_prob_score()`, a ordered probability metric | direction: minimize
    """
    scalar = [metric for metric in REGISTRY.values() if metric.package == "yardstick" and metric.vector]
    known = dict.fromkeys(metric.kind.name for metric in scalar)
    types = [choice(name, "type", known) for name in (type if isinstance(type, list | tuple) else [type])]
    chosen = sorted((m for m in scalar if m.kind.name in types), key=lambda metric: metric.name)
    return metric_set(*(metric.function for metric in chosen if metric.function))


@documented
def metric_tweak(name: str, fn: MetricLike, **options: object) -> MetricFunction:
    """A metric under a new name, with some options fixed. Mirrors ``metric_tweak()``.

    Parameters
    ----------
    name : str
        What ``.metric`` shows.
    fn : metric
        One metric, such as ``ys.f_meas``; not a set.
    **options
        The options of `fn` to fix, such as ``beta=2``, or `case_weights`. In a set they win over the set's.

    Returns
    -------
    metric
        Call it as you would `fn`, less those options, or put it in a set.

    >>> ys.metric_tweak("f2", ys.f_meas, beta=2)(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0      f2     binary   0.867074
    """
    if not isinstance(name, str):
        raise InputError(f"`name` is {name!r}. Give the new name first, then the metric.")
    metric, *others = metrics_of(fn, "fn")
    if others:
        raise InputError("`fn` is a set. Tweak each metric, then put them in a set.")
    for option in options:
        if option not in metric.options and option != "case_weights":
            raise InputError(
                f"{metric.name}() has no option `{option}` to fix. {nearest(option, metric.options)}"
            )
    tweaked = replace(metric, name=name, presets={**metric.presets, **options})
    return MetricFunction(tweaked)._made_by(metric_tweak, name, fn, **options)


@Metric("metrics", CLASS).frame_form
def metrics(
    data: IntoFrame,
    truth: Name,
    estimate: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The usual metrics for the type of `truth`. Mirrors ``metrics()``.

    For numbers: `rmse`, `rsq` and `mae`. For classes: `accuracy` and `kap`, and with probability `columns`
    also `mn_log_loss` and `roc_auc`.

    Parameters
    ----------
    truth : column
        The observed classes or numbers.
    estimate : column
        The predicted classes or numbers.
    *columns : columns
        Any predicted probabilities: the event's column for two classes, and otherwise a column for each.
    event_level : "first", "second" or a label
        The class that a single probability column is for, by default a factor's first level. R lacks it here.

    Returns
    -------
    DataFrame
        A row for each metric, in each group: ``.metric``, ``.estimator`` and the value ``.estimate``.

    >>> ys.metrics(ys.solubility_test, "solubility", "prediction")
      .metric .estimator  .estimate
    0    rmse   standard   0.722111
    1     rsq   standard   0.879436
    2     mae   standard   0.545071
    """
    frame, keys = frame_and_keys(data, by)
    frame.expect([truth, estimate])
    named = {"truth": truth, "estimate": estimate}
    if columns:
        members = [ACCURACY, KAP, MN_LOG_LOSS, ROC_AUC]
    elif event_level is None and any(
        holds_numbers(frame.column(column, name), name) for name, column in named.items()
    ):
        members = [RMSE, RSQ, MAE]
    else:
        members = [ACCURACY, KAP]
    options = {"na_rm": na_rm} | ({} if event_level is None else {"event_level": event_level})
    return MetricSet(members)(cast(IntoFrame, frame), truth, *columns, estimate=estimate, by=keys, **options)
