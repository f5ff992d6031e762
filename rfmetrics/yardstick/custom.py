"""Users' own functions as metrics."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from rfmetrics.docstrings import documented
from rfmetrics.engine import Metric
from rfmetrics.engine.call import settle_times
from rfmetrics.engine.classes import MACRO, Estimators
from rfmetrics.engine.sets import MetricFunction
from rfmetrics.inputs.censoring import CENSORING
from rfmetrics.inputs.kinds import CLASS, NUMERIC, ORDERED_PROB, PROB, Kind
from rfmetrics.inputs.options import choice
from rfmetrics.inputs.quantiles import QUANTILE
from rfmetrics.inputs.survival_kinds import DYNAMIC, INTEGRATED, LINEAR_PRED, STATIC
from rfmetrics.rbase.conditions import InputError
from rfmetrics.typing import Direction
from rfmetrics.yardstick.estimators import settle_ordered
from rfmetrics.yardstick.own_function import OwnFunction, as_given, needs

DIRECTIONS: tuple[Direction, ...] = ("maximize", "minimize", "zero")
Range: TypeAlias = Sequence[float] | None


def _new_metric(
    make: Callable[..., object],
    kind: Kind,
    fn: OwnFunction,
    direction: Direction,
    range: Range,
    name: str | None,
) -> MetricFunction:
    try:
        parameters = list(inspect.signature(fn).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    if not parameters:
        raise InputError(
            f"`fn` is {fn!r}. Pass a Python function of (truth, estimate) that returns one number."
        )
    if range is not None and (np.shape(range) != (2,) or not range[0] <= range[1]):
        raise InputError(f"`range` is {range!r}. Give the least and the greatest value, as in (0, 1).")
    inputs = 3 if parameters[0].name == "data" else 2
    options = {
        p.name: p.default for p in parameters[inputs:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    for taken_by_us in "truth", "estimate", "case_weights", "by":
        options.pop(taken_by_us, None)
    settle = {ORDERED_PROB: settle_ordered, DYNAMIC: settle_times}.get(kind)
    if kind in (CLASS, PROB):
        event_matters = kind == PROB or "event_level" in options
        allowed, default = ((*MACRO, "micro"), "macro") if "estimator" in options else ((), "multiclass")
        settle = Estimators(allowed, default, event_matters)
    if kind.weigh is not None:
        given = {key: x for key, x in options.items() if x is not inspect.Parameter.empty}
        options |= CENSORING | given
    own_name = str(getattr(fn, "__name__", "metric")).removesuffix("_vec")
    metric = Metric(
        name or own_name,
        kind,
        choice(direction, "direction", DIRECTIONS),
        None if range is None else (range[0], range[1]),
        partial(needs, fn, None if name else own_name),
        as_given,
        settle,
        weights_repeat_rows=False,
        sees_missing=True,
        options={"na_rm": True} | options,
    )
    return MetricFunction(metric)._made_by(make, fn, direction, range, name=name)


@documented
def new_numeric_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """Make the frame form of your own regression metric, for sets and groups. Mirrors ``new_numeric_metric()``.

    `fn` gets two arrays of numbers, and returns a number. A function whose first parameter is ``data`` is
    called as R's are: with a frame and its columns' names. If it returns a tidy table, that table's
    ``.estimator`` is kept, and so is its ``.metric`` unless `name` or a tweak gives another.

    >>> def max_error(truth, estimate):
    ...     return abs(truth - estimate).max()
    >>> ys.new_numeric_metric(max_error, "minimize")(ys.solubility_test, "solubility", "prediction")
         .metric .estimator  .estimate
    0  max_error   standard   2.670179
    """
    return _new_metric(new_numeric_metric, NUMERIC, fn, direction, range, name)


@documented
def new_class_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_numeric_metric` for a function of two factors. Mirrors ``new_class_metric()``.

    If `fn` has the parameters, it gets the `estimator` in force, and `event_level` as "first" or "second".

    >>> def mistakes(truth, estimate):
    ...     return (truth != estimate).sum()
    >>> ys.new_class_metric(mistakes, "minimize")(ys.two_class_example, "truth", "predicted")
        .metric .estimator  .estimate
    0  mistakes     binary       81.0
    """
    return _new_metric(new_class_metric, CLASS, fn, direction, range, name)


@documented
def new_prob_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_class_metric` for a function of a factor and probabilities. Mirrors ``new_prob_metric()``.

    The estimate is the event's vector for two classes, and otherwise a matrix in level order.

    >>> def sharpness(truth, estimate):
    ...     return estimate.var()
    >>> ys.new_prob_metric(sharpness, "maximize")(ys.two_class_example, "truth", "Class1")
         .metric .estimator  .estimate
    0  sharpness     binary   0.170939
    """
    return _new_metric(new_prob_metric, PROB, fn, direction, range, name)


@documented
def new_ordered_prob_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_prob_metric` for ordered classes. Mirrors ``new_ordered_prob_metric()``.

    The estimate is a matrix in level order, even for two classes.

    >>> def rank_error(truth, estimate):
    ...     return abs(estimate.argmax(axis=1) - truth.codes).mean()
    >>> speeds = ys.hpc_cv.assign(obs=lambda frame: frame.obs.cat.as_ordered())
    >>> ys.new_ordered_prob_metric(rank_error, "minimize")(speeds, "obs", slice("VF", "L"))
          .metric  .estimator  .estimate
    0  rank_error  multiclass   0.345544
    """
    return _new_metric(new_ordered_prob_metric, ORDERED_PROB, fn, direction, range, name)


@documented
def new_quantile_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_numeric_metric` for a function of numbers and a `quantile_pred`. Mirrors ``new_quantile_metric()``.

    A row with missing quantiles is passed on.

    >>> def coverage(truth, estimate):
    ...     return ((estimate.matrix[:, 0] <= truth) & (truth <= estimate.matrix[:, -1])).mean()
    >>> forecasts = pd.DataFrame({"y": [3, 1], "low": [1, 2], "high": [4, 7]})
    >>> ys.new_quantile_metric(coverage, "maximize")(forecasts, "y", {0.1: "low", 0.9: "high"})
        .metric .estimator  .estimate
    0  coverage   standard        0.5
    """
    return _new_metric(new_quantile_metric, QUANTILE, fn, direction, range, name)


@documented
def new_static_survival_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_numeric_metric` for a `Surv` and predicted times. Mirrors ``new_static_survival_metric()``.

    >>> def event_error(truth, estimate):
    ...     return abs(truth.time - estimate)[truth.status == 1].mean()
    >>> ys.new_static_survival_metric(event_error, "minimize")(ys.lung_surv, "surv_obj", ".pred_time")
           .metric .estimator   .estimate
    0  event_error   standard  207.097127
    """
    return _new_metric(new_static_survival_metric, STATIC, fn, direction, range, name)


@documented
def new_linear_pred_survival_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_numeric_metric` for a `Surv` and linear predictors. Mirrors ``new_linear_pred_survival_metric()``.

    >>> spread = ys.new_linear_pred_survival_metric(lambda truth, lp: lp.std(), "maximize", name="spread")
    >>> spread(ys.lung_surv, "surv_obj", ".pred_linear_pred")
      .metric .estimator  .estimate
    0  spread   standard   0.337495
    """
    return _new_metric(new_linear_pred_survival_metric, LINEAR_PRED, fn, direction, range, name)


@documented
def new_dynamic_survival_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_numeric_metric` for a `Surv` and survival curves. Mirrors ``new_dynamic_survival_metric()``.

    The metric is called like `brier_survival`, and `fn` returns a number for each time. If `fn` has the parameter
    `eval_time`, it gets the ascending times there and a matrix as the estimate; `weight_censored` then gets the
    matrix of `censoring_weights`. Otherwise the estimate is R's table for each subject. A row with missing
    predictions is passed on.

    >>> def mean_survival(truth, estimate, eval_time):
    ...     return np.nanmean(estimate, axis=0)
    >>> ys.new_dynamic_survival_metric(mean_survival, "maximize")(ys.lung_surv, "surv_obj", ".pred").head(2)
             .metric .estimator  .eval_time  .estimate
    0  mean_survival   standard       100.0   0.858416
    1  mean_survival   standard       200.0   0.680888
    """
    return _new_metric(new_dynamic_survival_metric, DYNAMIC, fn, direction, range, name)


@documented
def new_integrated_survival_metric(
    fn: OwnFunction, direction: Direction, range: Range = None, *, name: str | None = None
) -> MetricFunction:
    """`new_dynamic_survival_metric` for one number over all times. Mirrors ``new_integrated_survival_metric()``.

    >>> def area(truth, estimate, eval_time):
    ...     return np.trapezoid(np.nanmean(estimate, axis=0), eval_time)
    >>> ys.new_integrated_survival_metric(area, "maximize")(ys.lung_surv, "surv_obj", ".pred")
      .metric .estimator   .estimate
    0    area   standard  217.039265
    """
    return _new_metric(new_integrated_survival_metric, INTEGRATED, fn, direction, range, name)
