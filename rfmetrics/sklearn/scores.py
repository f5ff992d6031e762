"""A metric's value as a score to choose models by: greater is better, and no model gains by failing."""

from typing import Any

import numpy as np

from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.metric import CLASS, NUMERIC, PROB, Call, Metric
from rfmetrics.inputs.labels import Labels
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.summaries.confusion import CONFUSION, CountClasses
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.yardstick.correlation import CCC, RSQ
from rfmetrics.yardstick.estimators import PER_CLASS, average
from rfmetrics.yardstick.predictive import DETECTION_PREVALENCE
from rfmetrics.yardstick.prob_areas import PR_AUC

# Given each class's own column, these are the same whichever of two classes is the event.
_EITHER_EVENT = frozenset({"roc_auc", "gain_capture", "brier_class", "mn_log_loss", "classification_cost"})
_EPSILON = np.finfo(np.float64).eps
# These have a direction, but it leads to useless models.
_NO_RANKING = {
    DETECTION_PREVALENCE: "ignores the truth, and is best for a model that always predicts the event. "
    "Use ys.sens, ys.j_index or the like.",
    PR_AUC: "joins its points by straight lines, which gives any constant model over 0.5. "
    "Use ys.average_precision.",
}


def check_ranks_models(metric: Metric) -> None:
    """Refuse a metric, under any name, whose best value does not go to the best model."""
    for record, why in _NO_RANKING.items():
        if metric.vector is record.vector:
            raise InputError(f"`metric` holds {metric.name}(), which {why}")


def worst_score(metric: Metric) -> float:
    """The bad end of the metric's range."""
    return float(_signed(metric, np.array(metric.range or (-np.inf, np.inf))).min())


def score(metric: Metric, options: dict[str, Any], truth: Any, estimate: Any, weights: Any) -> float:
    """The score of classes, numbers, or a column of probabilities for each level. NaN if they earn none."""
    if metric.kind.takes_columns:
        return _score_probabilities(metric, options, truth, estimate, weights)

    def prepare(predicted: Any) -> Call:
        data = metric.kind.read(truth, predicted, weights, ("y", "model.predict(X)", "sample_weight"))
        return metric.prepare(data, options)

    call = prepare(estimate)
    rows, worst = call.data.rows, worst_score(metric)
    # Dropping rows without a prediction would reward a model for skipping the hard ones.
    if not np.all(rows.estimate >= 0 if metric.kind == CLASS else np.isfinite(rows.estimate)):
        return np.nan
    value = _value(call)
    if metric.kind == CLASS and np.count_nonzero(_class_sizes(call)) < 2 and np.isnan(_value(prepare(truth))):
        if worst == -np.inf:
            raise _unfit_rows(metric)
        warn(f"{metric.name}() is undefined where `y` has one class, so every model scores {worst:g} there.")
        return worst
    if metric.kind == NUMERIC and not value > -np.inf:
        # Minus infinity for every model would drown the other folds, and an exact prediction is no failure.
        worst_misleads = worst == -np.inf or np.any(rows.truth == rows.estimate)
        if worst_misleads and np.isnan(_value(prepare(truth))):
            raise _unfit_rows(metric)
    if metric.vector is RSQ.vector and _value(CCC.prepare(call.data, CCC.options)) < 0:
        return np.nan  # squaring hides that the predictions run against the truth
    return value


def _unfit_rows(metric: Metric) -> InputError:
    return InputError(
        f"{metric.name}() is undefined on these rows of `y` even for perfect predictions, so it cannot compare "
        "models. Look for zeros or a fold with one value only, and use other folds or another metric."
    )


def _score_probabilities(
    metric: Metric, options: dict[str, Any], truth: Labels, prob: Array, weights: Any
) -> float:
    # A log loss would drop a zero, or tie at infinity all the models that give one.
    is_unbounded = metric.range is not None and worst_score(metric) == -np.inf
    clipped = prob.clip(_EPSILON, 1 - _EPSILON) if is_unbounded else prob
    call = _probability_call(metric, options, truth, clipped, weights)
    return _value(call) if np.isfinite(prob).all() else np.nan


def _probability_call(
    metric: Metric, options: dict[str, Any], truth: Labels, prob: Any, weights: Any
) -> Call:
    def prepare(values: Any, names: tuple[str, ...] | None) -> Call:
        data = PROB.read(
            truth, Scores(values, names), weights, ("y", "model.predict_proba(X)", "sample_weight")
        )
        return metric.prepare(data, options)

    try:
        return prepare(prob, truth.levels.names)
    except InputError:
        if prob.shape[1] != 2:
            raise
    # Most metrics take one of two columns. Any one will do to learn which class is the event.
    if metric.name in _EITHER_EVENT and options.get("event_level") is None:
        options = options | {"event_level": "first"}
    return prepare(prob[:, prepare(prob[:, 0], None).event], None)


def _value(call: Call) -> float:
    metric = call.metric
    if call.estimator not in ("macro", "macro_weighted") or CONFUSION not in call.requests:
        return float(_signed(metric, run_calls([call])[0]))
    # R's averages leave out a class that the model never predicts, which raises them.
    (values,) = run_calls([metric.prepare(call.data, {**call.options, "estimator": PER_CLASS})])
    scores, sizes = _signed(metric, values), _class_sizes(call)
    scores = np.where(np.isnan(scores) & (sizes > 0), worst_score(metric), scores)
    with np.errstate(invalid="ignore"):
        return float(average(call.estimator, scores, sizes, drop=True))


def _class_sizes(call: Call) -> Array:
    (sizes,) = summarise(call.data.rows, [CountClasses()])
    return np.asarray(sizes.counts)


def _signed(metric: Metric, values: Values) -> Values:
    if metric.direction == "zero":
        return -abs(values)
    return values if metric.direction == "maximize" else -values
