"""scikit-learn's forests as R's forest results, and our metrics as its scorers."""

from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.metric import CLASS, NUMERIC, ORDERED_PROB, PROB, Call, Metric, metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.engine.survival import RISK
from rfmetrics.inputs.labels import Labels, Levels, as_labels, shared_levels
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA
from rfmetrics.yardstick.estimators import PER_CLASS

# Given each class's own column, these are the same whichever of two classes is the event.
_EITHER_EVENT = frozenset({"roc_auc", "gain_capture", "brier_class", "mn_log_loss", "classification_cost"})


def from_sklearn(model: Any, y: Any, *, X: Any = None) -> dict[str, Any]:
    """A fitted classifier's predictions, under the names that an rfsrc object has in R.

    Without `X`, `y` is the training labels, and the result has ``yvar``, ``predicted.oob`` and ``class.oob``;
    fit the forest with ``oob_score=True``. A row that was never out of bag is NA. With test data `X`, it has
    ``yvar``, ``predicted`` and ``class``. Probability columns are named after the classes, in level order:
    that of `y` if it is a factor, and otherwise R's. A pipeline or a fitted search may stand for its forest.

    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = np.arange(20).reshape(-1, 1), ["no"] * 15 + ["yes"] * 5
    >>> forest = from_sklearn(RandomForestClassifier(oob_score=True, random_state=0).fit(X, y), y)
    >>> list(forest), rf.get_imbalanced_performance(forest).threshold
    (['yvar', 'predicted.oob', 'class.oob'], 0.25)
    """
    truth, classes = _on_shared_levels(y, model)
    prob = _out_of_bag(model) if X is None else _probabilities(model, X)
    if len(prob) != len(truth.codes):
        fix = (
            "Pass the training labels, or test data as X=."
            if X is None
            else "Pass one label for each row of `X`."
        )
        raise InputError(f"`y` has {len(truth.codes):,} labels for {len(prob):,} predictions. {fix}")
    unscored = ~(prob.sum(axis=1) > 0)  # forests leave zeros there, and bagging NaN
    if X is None:
        predicted = np.where(unscored, -1, classes[prob.argmax(axis=1)])
    else:
        predicted = _predicted_classes(model, X, classes)
    columns = _by_level(prob, classes, truth.levels)
    columns[unscored] = NA
    dtype = pd.CategoricalDtype(pd.Index(truth.levels.values), truth.levels.ordered)
    suffix = ".oob" if X is None else ""
    return {
        "yvar": pd.Categorical.from_codes(truth.codes.copy(), dtype=dtype),
        f"predicted{suffix}": pd.DataFrame(columns, columns=dtype.categories, copy=False),
        f"class{suffix}": pd.Categorical.from_codes(predicted, dtype=dtype),
    }


def _on_shared_levels(y: Any, model: Any) -> tuple[Labels, Any]:
    """`y` on levels that include the model's classes, and the code of each of those."""
    classes = getattr(model, "classes_", None)
    if classes is None or np.ndim(classes[0]) != 0:
        raise InputError(
            f"This {type(model).__name__} is not a fitted classifier of one response. Fit one, and pass that."
        )
    truth, known = shared_levels(as_labels(y, "y"), as_labels(classes, "classes_"), ("y", "classes_"))
    if len(truth.codes) and not np.isin(truth.codes, known.codes).any():
        raise InputError(
            f"`y` holds none of the model's classes, {listing(classes.tolist())}. Pass the same labels."
        )
    return truth, known.codes


def _predicted_classes(model: Any, X: Any, classes: Any) -> Any:
    position = pd.Index(model.classes_).get_indexer(np.ravel(model.predict(X)))
    return np.where(position < 0, -1, classes[position])


def _out_of_bag(model: Any) -> Any:
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):
        model = model.best_estimator_ if hasattr(model, "best_estimator_") else model[-1]
    if not hasattr(model, "oob_decision_function_"):
        raise InputError(
            f"This {type(model).__name__} has no out-of-bag predictions. Fit a forest with oob_score=True, "
            "or pass test data as X=."
        )
    return np.asarray(model.oob_decision_function_)


def _probabilities(model: Any, X: Any) -> Any:
    if not hasattr(model, "predict_proba"):
        raise InputError(
            f"This {type(model).__name__} predicts no probabilities. Wrap it in CalibratedClassifierCV."
        )
    return np.asarray(model.predict_proba(X))


def _by_level(prob: Any, classes: Any, levels: Levels) -> Any:
    """A column for each level. A class that the model never saw has probability zero."""
    columns = np.zeros((len(prob), len(levels.names)), order="F")
    columns[:, classes] = prob
    return columns


class Scorer:
    """What `scorer` returns. scikit-learn calls it as ``scorer(model, X, y, sample_weight=None)``."""

    def __init__(self, metric: Any, options: dict[str, Any]) -> None:
        self._metric, self._options = metric, options
        self._weights_request: bool | str | None = None
        for member, own in self._members():
            if own.get("estimator") == PER_CLASS:
                raise InputError("`metric` gives a value for each class, not one number. Score its average.")
            if member.kind not in (CLASS, PROB, ORDERED_PROB, NUMERIC, RISK) or member.within is not None:
                raise InputError(
                    f"`metric` holds {member.name}(), which needs more than a model's classes, probabilities or "
                    "numbers. Call it in a function of (model, X, y), and pass that as `scoring`."
                )

    def _members(self) -> list[tuple[Metric, dict[str, Any]]]:
        metrics = (
            self._metric
            if isinstance(self._metric, MetricSet)
            else MetricSet(metrics_of(self._metric, "metric"))
        )
        return metrics.members(self._options)

    def __call__(self, model: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
        members = self._members()
        if (kind := members[0][0].kind) in (NUMERIC, RISK):
            data = kind.read(y, model.predict(X), sample_weight, ("y", "model.predict(X)", "sample_weight"))
            calls = [metric.prepare(data, options) for metric, options in members]
        else:
            calls = _class_calls(members, model, X, y, sample_weight)
        scores = {
            call.metric.name: _signed(call.metric, float(value))
            for call, value in zip(calls, run_calls(calls), strict=True)
        }
        is_set = isinstance(self._metric, MetricSet) and not isinstance(self._metric, MetricFunction)
        return scores if is_set else scores.popitem()[1]

    def set_score_request(self, *, sample_weight: bool | str | None) -> "Scorer":
        """With scikit-learn's metadata routing: whether to take the weights, or under which name."""
        self._weights_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weights_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, scikit-learn asks this of every scorer in a dict."""
        return True

    def __repr__(self) -> str:
        names = [metric.name for metric, _ in self._members()]
        return (
            f"scorer({', '.join([*names, *(f'{name}={value!r}' for name, value in self._options.items())])})"
        )


def _signed(metric: Metric, value: float) -> float:
    return (
        value if metric.direction == "maximize" else -value if metric.direction == "minimize" else -abs(value)
    )


def _class_calls(
    members: list[tuple[Metric, dict[str, Any]]], model: Any, X: Any, y: Any, weights: Any
) -> list[Call]:
    truth, classes = _on_shared_levels(y, model)
    calls = []
    if for_classes := [member for member in members if member[0].kind == CLASS]:
        predicted = Labels(_predicted_classes(model, X, classes), truth.levels)
        data = CLASS.read(truth, predicted, weights, ("y", "model.predict(X)", "sample_weight"))
        calls += [metric.prepare(data, options) for metric, options in for_classes]
    if for_scores := [member for member in members if member[0].kind != CLASS]:
        prob = _by_level(_probabilities(model, X), classes, truth.levels)
        calls += [_probability_call(metric, options, truth, prob, weights) for metric, options in for_scores]
    return calls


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


def scorer(metric: Any, **options: Any) -> Scorer:
    """A metric as a scikit-learn scorer, for ``scoring=``. A metric set gives a score for each member.

    Greater is better: a metric to minimise is negated, and one whose best is zero becomes -|value|.
    `options` go to the metric. If `y` is a factor its first level is the event, as in R; with plain labels,
    a metric that depends on the event needs ``event_level=``. Sample weights are case weights. `get_cindex`
    takes the model's predictions as risks; other survival metrics, and quantile and fairness ones, are refused.

    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = np.zeros((4, 1)), ["no", "no", "no", "yes"]
    >>> scorer(ys.brier_class)(DummyClassifier().fit(X, y), X, y)
    -0.1875
    """
    return Scorer(metric, options)
