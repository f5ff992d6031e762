"""Our metrics as scikit-learn's scorers."""

import warnings
from typing import Any

import numpy as np

from rfmetrics.containers.column import Column
from rfmetrics.engine.metric import Metric, Options, metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.engine.source import Member
from rfmetrics.inputs.kinds import CLASS, NUMERIC, ORDERED_PROB, PROB
from rfmetrics.inputs.labels import Labels, as_labels, shared_levels
from rfmetrics.inputs.survival_kinds import RISK
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.rfsrc.precision_recall import get_pr_auc
from rfmetrics.sklearn.labels import anonymous, lost_position, recoding, with_two_levels
from rfmetrics.sklearn.predictions import by_level, on_shared_levels, predicted_classes, probabilities
from rfmetrics.sklearn.scores import score, worst_score
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import MetricLike
from rfmetrics.yardstick.estimators import PER_CLASS

_SWALLOWED_REFUSAL = r"(?s)Scoring failed\..*\nrfmetrics\.InputError: "


class Scorer:
    """What `scorer` returns. scikit-learn calls it as ``scorer(model, X, y, sample_weight=None)``."""

    def __init__(self, metric: MetricLike, options: Options) -> None:
        self._metric, self._options = metric, options
        self._is_set = isinstance(metric, MetricSet) and not isinstance(metric, MetricFunction)
        self._weights_request: bool | str | None = None
        for member, own in self._members():
            if own.get("estimator") == PER_CLASS:
                raise InputError("`metric` gives a value for each class, not one number. Score its average.")
            if member.kind not in (CLASS, PROB, ORDERED_PROB, NUMERIC, RISK) or member.within is not None:
                raise InputError(
                    f"`metric` holds {member.name}(), which needs more than a model's classes, probabilities or "
                    "numbers. Call it in a function of (model, X, y), and pass that as `scoring`."
                )

    def _members(self) -> list[Member]:
        metrics = (
            self._metric
            if isinstance(self._metric, MetricSet)
            else MetricSet(metrics_of(self._metric, "metric"))
        )
        return metrics.members(self._options)

    def __call__(self, model: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
        members = self._members()
        try:
            values = _scores(members, model, X, y, sample_weight)
        except InputError:
            # A search would make a warning of the refusal, score every candidate NaN, and choose the first.
            warnings.filterwarnings("error", _SWALLOWED_REFUSAL, UserWarning)
            raise
        scores = {}
        for (metric, _), value in zip(members, values, strict=True):
            if np.isnan(value):
                value = worst_score(metric)
                warn(
                    f"{metric.name}() cannot rank this model's predictions, so they score the worst, {value:g}."
                )
            scores[metric.name] = value
        return scores if self._is_set else scores.popitem()[1]

    # TunedThresholdClassifierCV builds its own scorer from `_sign`, `_kwargs` and `_score_func`.
    _sign = 1

    @property
    def _kwargs(self) -> dict[str, Any]:
        """`pos_label` is the class whose probability the threshold applies to."""
        event = self._members()[0][1].get("event_level")
        return {"pos_label": None if event in ("first", "second") else event}

    def _score_func(
        self, y: Any, predicted: Any, sample_weight: Any = None, pos_label: object = None
    ) -> float:
        metric, options = self._members()[0]
        if self._is_set or metric.kind != CLASS:
            raise InputError(
                f"`scoring` is {self!r}, but a threshold is tuned on one metric of predicted classes, not on a "
                "set or on probabilities. Use rf.scorer(ys.j_index), or the like."
            )
        names = "y", "classes_"
        truth, estimate = shared_levels(as_labels(y, names[0]), as_labels(predicted, names[1]), names)
        value = _class_score(metric, options, truth, estimate.codes, sample_weight)
        # No warning: the lowest threshold always predicts one class.
        return worst_score(metric) if np.isnan(value) else value

    def set_score_request(self, *, sample_weight: bool | str | None) -> "Scorer":
        """With scikit-learn's metadata routing: whether to take the weights, or under which name."""
        self._weights_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weights_request)
        return request

    _get_metadata_request = get_metadata_routing  # its name in scikit-learn 1.6

    def _accept_sample_weight(self) -> bool:
        """Without routing, scikit-learn asks this of every scorer in a dict."""
        return True

    def __repr__(self) -> str:
        names = [metric.name for metric, _ in self._members()]
        return (
            f"scorer({', '.join([*names, *(f'{name}={value!r}' for name, value in self._options.items())])})"
        )


def _scores(members: list[Member], model: Any, X: Any, y: Any, weights: Any) -> list[float]:
    if members[0][0].kind in (NUMERIC, RISK):
        predicted = model.predict(X)
        return [score(metric, options, y, predicted, weights) for metric, options in members]
    truth, classes = on_shared_levels(y, model)
    recoded = recoding(model)
    scores = []
    if for_classes := [member for member in members if member[0].kind == CLASS]:
        codes = predicted_classes(model, X, classes)
        scores += [_class_score(*member, truth, codes, weights, recoded) for member in for_classes]
    if for_scores := [member for member in members if member[0].kind != CLASS]:
        prob = by_level(probabilities(model, X), classes, truth.levels)
        scores += [_class_score(*member, truth, prob, weights, recoded) for member in for_scores]
    return scores


def _class_score(
    metric: Metric,
    options: Options,
    truth: Labels,
    estimate: Array,
    weights: Any,
    recoded: str | None = None,
) -> float:
    """Score codes or probabilities. Where the event is in doubt, only a metric that needs none goes ahead."""
    if doubt := recoded or lost_position(truth, options.get("event_level")):
        options = {**options, "event_level": None}
    truth = anonymous(truth) if recoded else with_two_levels(truth, options.get("event_level"))
    observed = truth.coded.column()
    if metric.kind == CLASS:
        predicted: Column | Array = Labels(estimate, truth.levels).coded.column()
    else:
        predicted = by_level(estimate, np.arange(estimate.shape[1]), truth.levels)
    if doubt is None:
        return score(metric, options, observed, predicted, weights)
    refusal = InputError(f"{metric.name}() must know which class is which, but {doubt}")
    if metric.function is get_pr_auc:  # it would choose an event, not ask for one
        raise refusal
    try:
        return score(metric, options, observed, predicted, weights)
    except InputError as cause:
        raise refusal from cause


def scorer(metric: MetricLike, **options: object) -> Scorer:
    """A metric as a scikit-learn scorer, for ``scoring=``. A metric set gives a score for each member.

    Greater is better: a metric to minimise is negated, and one whose best is zero becomes -|value|. A model
    whose value is undefined, or that leaves a row without a prediction, gets the worst score in the metric's range.

    `options` go to the metric. If `y` is a factor its first level is the event, as in R; with plain labels,
    a metric that depends on the event needs ``event_level=``. Sample weights are case weights. `get_cindex`
    takes the model's predictions as risks; other survival metrics, and quantile and fairness ones, are refused.

    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = np.zeros((4, 1)), ["no", "no", "no", "yes"]
    >>> scorer(ys.brier_class)(DummyClassifier().fit(X, y), X, y)
    -0.1875
    """
    return Scorer(metric, options)
