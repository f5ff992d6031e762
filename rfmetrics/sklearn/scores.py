"""A metric's value as a score to choose models by: greater is better, and no model gains by failing."""

from typing import NamedTuple

import numpy as np

from rfmetrics.containers.column import Column
from rfmetrics.engine import Metric, Options, evaluate, prepare, run
from rfmetrics.engine.classes import PER_CLASS
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.kinds import CLASS, NUMERIC
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.summaries.confusion import CONFUSION
from rfmetrics.summaries.cox import Separation
from rfmetrics.summaries.grouping import CountClasses
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Values, r_arithmetic
from rfmetrics.yardstick.correlation import CCC, RSQ
from rfmetrics.yardstick.estimators import average
from rfmetrics.yardstick.fairness import widest_range
from rfmetrics.yardstick.prob_areas import PR_AUC
from rfmetrics.yardstick.survival_ranking import ROYSTON_SURVIVAL

_EPSILON = np.finfo(np.float64).eps


class Fold(NamedTuple):
    """What one metric knows of the rows besides their truth: their weights, and the subgroups that it compares."""

    weights: object
    subgroups: Groups | None = None

    def read(self, metric: Metric, options: Options, truth: object, estimate: object, method: str) -> Data:
        """`method` is the model's that gave the estimate."""
        data = metric.kind.read(truth, estimate, self.weights, ("y", f"model.{method}(X)", "sample_weight"))
        if self.subgroups is not None:
            check_paired(("y", "X"), (len(data.rows), len(self.subgroups.codes)))
        return metric.kind.weighed(data.grouped(None, self.subgroups), options)


def worst_score(metric: Metric) -> float:
    """The bad end of the metric's range."""
    ends = metric.range or ((0, 1) if metric.formula is widest_range else (-np.inf, np.inf))
    return float(_signed(metric, np.array(ends)).min())


def score(metric: Metric, options: Options, truth: object, estimate: object, fold: Fold) -> float:
    """The score of classes, numbers, quantiles, risks, times or survival curves. NaN if they earn none."""
    method = "predict_survival_function" if metric.kind.takes_columns else "predict"

    def of_perfect_model() -> float:
        return _value(metric, fold.read(metric, options, truth, truth, method), options)

    data = fold.read(metric, options, truth, estimate, method)
    rows, worst = data.rows, worst_score(metric)
    # Dropping rows without a prediction would reward a model for skipping the hard ones.
    if not np.all(rows.estimate >= 0 if metric.kind == CLASS else np.isfinite(rows.estimate)):
        return np.nan
    value = _value(metric, data, options)
    if metric.kind == CLASS:
        one_class = np.count_nonzero(_class_sizes(data)) < 2
        if (one_class or (metric.within is not None and np.isnan(value))) and np.isnan(of_perfect_model()):
            if worst == -np.inf:
                raise _unfit_rows(metric)
            where = "`y` has one class" if one_class else f"a level of {metric.within!r} lacks a class"
            warn(f"{metric.name}() is undefined where {where}, so every model scores {worst:g} there.")
            return worst
    if metric.kind == NUMERIC and not value > -np.inf:
        # Minus infinity for every model would drown the other folds, and an exact prediction is no failure.
        worst_misleads = worst == -np.inf or np.any(rows.truth == rows.estimate)
        if worst_misleads and np.isnan(of_perfect_model()):
            raise _unfit_rows(metric)
    return np.nan if _runs_backwards(metric, data) else value


@r_arithmetic
def _runs_backwards(metric: Metric, data: Data) -> bool:
    """Squaring hides that the predictions run against the truth."""
    if metric.vector is ROYSTON_SURVIVAL.vector:
        return bool(summarise(data.rows, [Separation()])[0].slope < 0)
    return metric.vector is RSQ.vector and _value(CCC, data, CCC.options) < 0


def _unfit_rows(metric: Metric) -> InputError:
    return InputError(
        f"{metric.name}() is undefined on these rows of `y` even for perfect predictions, so it cannot compare "
        "models. Look for zeros or a fold with one value only, and use other folds or another metric."
    )


def score_probabilities(metric: Metric, options: Options, truth: Column, prob: Array, fold: Fold) -> float:
    """`score` for a column of probabilities for each level."""
    # A log loss would drop a zero, or tie at infinity all the models that give one.
    is_unbounded = metric.range is not None and worst_score(metric) == -np.inf
    clipped = prob.clip(_EPSILON, 1 - _EPSILON) if is_unbounded else prob
    assert truth.dictionary is not None
    data = fold.read(
        metric, options, truth, Column(clipped, names=truth.dictionary.labels()), "predict_proba"
    )
    assert data.scores is not None
    value = _value(metric, data._replace(scores=data.scores._replace(both=True)), options)
    # Straight lines between the points of a precision-recall curve give any constant model over 0.5.
    is_flattered = metric.vector is PR_AUC.vector and (prob == prob[:1]).all()
    return value if np.isfinite(prob).all() and not is_flattered else np.nan


def _value(metric: Metric, data: Data, options: Options) -> float:
    call, _, requests, _ = plan = prepare(metric, data, options)
    if call.estimator not in ("macro", "macro_weighted") or CONFUSION not in requests:
        return float(np.asarray(_signed(metric, run([plan])[0])).item())
    # R's averages leave out a class that the model never predicts, which raises them.
    values = evaluate(metric, data, {**options, "estimator": PER_CLASS})
    scores, sizes = _signed(metric, values), _class_sizes(data)
    scores = np.where(np.isnan(scores) & (sizes > 0), worst_score(metric), scores)
    with np.errstate(invalid="ignore"):
        return float(average(call.estimator, scores, sizes, drop=True))


def _class_sizes(data: Data) -> Array:
    sizes: Array = summarise(data.rows, [CountClasses()])[0]
    return sizes


def _signed(metric: Metric, values: Values) -> Values:
    if metric.direction == "one":
        return -abs(values - 1)
    if metric.direction == "zero":
        return -abs(values)
    return values if metric.direction == "maximize" else -values
