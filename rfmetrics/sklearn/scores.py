"""A metric's value as a score to choose models by: greater is better, and no model gains by failing."""

from typing import Any

import numpy as np

from rfmetrics.containers.column import Column
from rfmetrics.engine.metric import Metric, Options
from rfmetrics.engine.plan import evaluate, prepare, run
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import CLASS, NUMERIC, PROB
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.summaries.confusion import CONFUSION, CountClasses
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.yardstick.correlation import CCC, RSQ
from rfmetrics.yardstick.estimators import PER_CLASS, average
from rfmetrics.yardstick.prob_areas import PR_AUC

_EPSILON = np.finfo(np.float64).eps


def worst_score(metric: Metric) -> float:
    """The bad end of the metric's range."""
    return float(_signed(metric, np.array(metric.range or (-np.inf, np.inf))).min())


def score(metric: Metric, options: Options, truth: Any, estimate: Any, weights: Any) -> float:
    """The score of classes, numbers, or a column of probabilities for each level. NaN if they earn none."""
    if metric.kind.takes_columns:
        return _score_probabilities(metric, options, truth, estimate, weights)

    def read(predicted: Any) -> Data:
        return metric.kind.read(truth, predicted, weights, ("y", "model.predict(X)", "sample_weight"))

    def of_perfect_model() -> float:
        return _value(metric, read(truth), options)

    data = read(estimate)
    rows, worst = data.rows, worst_score(metric)
    # Dropping rows without a prediction would reward a model for skipping the hard ones.
    if not np.all(rows.estimate >= 0 if metric.kind == CLASS else np.isfinite(rows.estimate)):
        return np.nan
    value = _value(metric, data, options)
    if metric.kind == CLASS and np.count_nonzero(_class_sizes(data)) < 2 and np.isnan(of_perfect_model()):
        if worst == -np.inf:
            raise _unfit_rows(metric)
        warn(f"{metric.name}() is undefined where `y` has one class, so every model scores {worst:g} there.")
        return worst
    if metric.kind == NUMERIC and not value > -np.inf:
        # Minus infinity for every model would drown the other folds, and an exact prediction is no failure.
        worst_misleads = worst == -np.inf or np.any(rows.truth == rows.estimate)
        if worst_misleads and np.isnan(of_perfect_model()):
            raise _unfit_rows(metric)
    if metric.vector is RSQ.vector and _value(CCC, data, CCC.options) < 0:
        return np.nan  # squaring hides that the predictions run against the truth
    return value


def _unfit_rows(metric: Metric) -> InputError:
    return InputError(
        f"{metric.name}() is undefined on these rows of `y` even for perfect predictions, so it cannot compare "
        "models. Look for zeros or a fold with one value only, and use other folds or another metric."
    )


def _score_probabilities(metric: Metric, options: Options, truth: Column, prob: Array, weights: Any) -> float:
    # A log loss would drop a zero, or tie at infinity all the models that give one.
    is_unbounded = metric.range is not None and worst_score(metric) == -np.inf
    clipped = prob.clip(_EPSILON, 1 - _EPSILON) if is_unbounded else prob
    names = "y", "model.predict_proba(X)", "sample_weight"
    assert truth.dictionary is not None
    data = PROB.read(truth, Column(clipped, names=truth.dictionary.labels()), weights, names)
    assert data.scores is not None
    value = _value(metric, data._replace(scores=data.scores._replace(both=True)), options)
    # Straight lines between the points of a precision-recall curve give any constant model over 0.5.
    is_flattered = metric.vector is PR_AUC.vector and (prob == prob[:1]).all()
    return value if np.isfinite(prob).all() and not is_flattered else np.nan


def _value(metric: Metric, data: Data, options: Options) -> float:
    call, _, requests, _ = plan = prepare(metric, data, options)
    if call.estimator not in ("macro", "macro_weighted") or CONFUSION not in requests:
        return float(_signed(metric, run([plan])[0]))
    # R's averages leave out a class that the model never predicts, which raises them.
    values = evaluate(metric, data, {**options, "estimator": PER_CLASS})
    scores, sizes = _signed(metric, values), _class_sizes(data)
    scores = np.where(np.isnan(scores) & (sizes > 0), worst_score(metric), scores)
    with np.errstate(invalid="ignore"):
        return float(average(call.estimator, scores, sizes, drop=True))


def _class_sizes(data: Data) -> Array:
    (sizes,) = summarise(data.rows, [CountClasses()])
    return np.asarray(sizes.counts)


def _signed(metric: Metric, values: Values) -> Values:
    if metric.direction == "zero":
        return -abs(values)
    return values if metric.direction == "maximize" else -values
