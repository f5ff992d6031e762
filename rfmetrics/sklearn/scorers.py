"""Our metrics as scikit-learn's scorers."""

from typing import Any

from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.metric import CLASS, NUMERIC, ORDERED_PROB, PROB, Call, Metric, metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.engine.survival import RISK
from rfmetrics.inputs.labels import Labels
from rfmetrics.inputs.numbers import Scores
from rfmetrics.rbase.conditions import InputError
from rfmetrics.sklearn.predictions import by_level, on_shared_levels, predicted_classes, probabilities
from rfmetrics.yardstick.estimators import PER_CLASS

# Given each class's own column, these are the same whichever of two classes is the event.
_EITHER_EVENT = frozenset({"roc_auc", "gain_capture", "brier_class", "mn_log_loss", "classification_cost"})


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
    truth, classes = on_shared_levels(y, model)
    calls = []
    if for_classes := [member for member in members if member[0].kind == CLASS]:
        predicted = Labels(predicted_classes(model, X, classes), truth.levels)
        data = CLASS.read(truth, predicted, weights, ("y", "model.predict(X)", "sample_weight"))
        calls += [metric.prepare(data, options) for metric, options in for_classes]
    if for_scores := [member for member in members if member[0].kind != CLASS]:
        prob = by_level(probabilities(model, X), classes, truth.levels)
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
