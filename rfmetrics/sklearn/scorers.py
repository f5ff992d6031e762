"""Our metrics as scikit-learn's scorers."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, get_args

import numpy as np

from rfmetrics.containers.frame import ColumnFrame
from rfmetrics.docstrings import documented
from rfmetrics.engine import Metric, Options
from rfmetrics.engine.classes import PER_CLASS
from rfmetrics.engine.metric import metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.engine.source import Member
from rfmetrics.inputs.censoring import censoring_curve
from rfmetrics.inputs.groups import groups_in
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.labels import Labels, as_labels, shared_levels
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.options import choice
from rfmetrics.inputs.quantiles import QUANTILE, as_quantile_levels
from rfmetrics.inputs.survival_curves import as_times
from rfmetrics.inputs.survival_kinds import ABSOLUTE_RISK, CAUSE_RISK, INTEGRATED, STATIC
from rfmetrics.rbase.conditions import InputError, warn
from rfmetrics.rbase.differences import never_differs
from rfmetrics.rbase.pickling import FORMAT, remake
from rfmetrics.rfsrc.precision_recall import get_pr_auc
from rfmetrics.sklearn.labels import anonymous, lost_position, recoding, with_two_levels
from rfmetrics.sklearn.models import (
    Model,
    Predicts,
    check_target,
    declared_scale,
    features,
    quantiles,
    risk_curves,
    survival_curves,
)
from rfmetrics.sklearn.predictions import by_level, on_shared_levels, predicted_classes, probabilities
from rfmetrics.sklearn.scores import Fold, score, score_probabilities, worst_score
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import IntoLabels, IntoNumbers, IntoOutcomes, MetricLike

if TYPE_CHECKING:
    from sklearn.utils.metadata_routing import MetadataRequest

_SWALLOWED_REFUSAL = r"(?s)Scoring failed\..*\nrfmetrics\.InputError: "


class Scorer:
    """What `scorer` returns. scikit-learn calls it as ``scorer(model, X, y, sample_weight=None)``."""

    def __init__(self, metric: MetricLike, options: Options, predicts: Predicts | None = None) -> None:
        self._metric, self._options = metric, options
        self._predicts = None if predicts is None else choice(predicts, "predicts", get_args(Predicts))
        self._is_set = isinstance(metric, MetricSet) and not isinstance(metric, MetricFunction)
        self._weights_request: bool | str | None = None
        members = self._members()
        for member in members:
            _check_one_number(*member)
        if predicts is not None and not any(_ranks_subjects(member) for member, _ in members):
            raise InputError("`predicts` is for metrics of a survival model's risks or times. Leave it out.")

    def __reduce__(self) -> tuple[object, ...]:
        call = scorer, (self._metric,), {"predicts": self._predicts, **self._options}
        return remake, (FORMAT, *call), {"_weights_request": self._weights_request}

    def _members(self) -> list[Member]:
        metrics = (
            self._metric
            if isinstance(self._metric, MetricSet)
            else MetricSet(metrics_of(self._metric, "metric"))
        )
        options = dict(self._options)
        if metrics.metrics[0].kind != QUANTILE or "quantile_levels" not in options:
            return metrics.members(options)
        levels = {"quantile_levels": options.pop("quantile_levels")}  # a user's own metric need not take them
        return [(metric, {**own, **levels, **metric.presets}) for metric, own in metrics.members(options)]

    @never_differs
    @documented
    def __call__(
        self,
        model: Model,
        X: object,
        y: IntoLabels | IntoNumbers | IntoOutcomes,
        sample_weight: IntoNumbers | None = None,
    ) -> float | dict[str, float]:
        """Score a model's predictions.

        Parameters
        ----------
        model : fitted estimator
            The model to predict with.
        X : DataFrame or array-like
            The predictors. Any column that a metric names, as a fairness metric does, is one of these.
        y : array-like
            The observed classes, numbers or survival outcomes. A factor's first level is the event, as in R.
        sample_weight : array-like
            The metric's case weights.

        Returns
        -------
        float or dict
            The score, signed so that greater is better. For a set, each member's under its name.
        """
        members = self._members()
        try:
            folds = [_fold(metric, options, X, sample_weight) for metric, options in members]
            if members[0][0].kind.family == "classification":
                values = _classifier_scores(members, folds, model, X, y)
            else:
                values = _other_scores(members, folds, model, X, y, self._predicts)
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
    def _kwargs(self) -> dict[str, object]:
        """`pos_label` is the class whose probability the threshold applies to."""
        event = self._members()[0][1].get("event_level")
        return {"pos_label": None if event in ("first", "second") else event}

    @never_differs
    def _score_func(
        self,
        y: IntoLabels,
        predicted: IntoLabels,
        sample_weight: IntoNumbers | None = None,
        pos_label: object = None,
    ) -> float:
        metric, options = self._members()[0]
        if self._is_set or metric.kind != CLASS:
            raise InputError(
                f"`scoring` is {self!r}, but a threshold is tuned on one metric of predicted classes, not on a "
                "set or on probabilities. Use rf.scorer(ys.j_index), or the like."
            )
        if (column := metric.presets.get("case_weights", metric.within)) is not None:
            raise InputError(
                f"`scoring` is {self!r}, which needs the column {column!r}, but the tuner shows a scorer no `X`. "
                "Search over FixedThresholdClassifier's threshold with GridSearchCV."
            )
        names = "y", "classes_"
        truth, estimate = shared_levels(as_labels(y, names[0]), as_labels(predicted, names[1]), names)
        value = _class_score(metric, options, truth, estimate.codes, Fold(sample_weight))
        # No warning: the lowest threshold always predicts one class.
        return worst_score(metric) if np.isnan(value) else value

    @documented
    def set_score_request(self, *, sample_weight: bool | str | None) -> Scorer:
        """Say what this scorer wants of scikit-learn's metadata routing.

        Parameters
        ----------
        sample_weight : bool, str or None
            Whether to take the weights, or the name under which they are passed. None makes passing them an error.

        Returns
        -------
        Scorer
            This same scorer.
        """
        self._weights_request = sample_weight
        return self

    @documented
    def get_metadata_routing(self) -> MetadataRequest:
        """What `set_score_request` asked for. scikit-learn calls this.

        Returns
        -------
        MetadataRequest
            The request for ``sample_weight``.
        """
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


def _ranks_subjects(metric: Metric) -> bool:
    return metric.kind.family == "survival" and not metric.kind.takes_columns


def _check_one_number(metric: Metric, options: Options) -> None:
    """Refuse, before any fit, options that would give several numbers, or let each model choose its own test."""
    if options.get("estimator") == PER_CLASS:
        raise InputError("`metric` gives a value for each class, not one number. Score its average.")
    if metric.kind == QUANTILE:
        if options.get("quantile_levels") is None:
            raise InputError(
                f"{metric.name}() needs `quantile_levels`, so that all models are scored at the same. Give the level "
                "of each column that they predict, as in quantile_levels=[0.1, 0.5, 0.9]."
            )
        as_quantile_levels(options["quantile_levels"], "quantile_levels")
    if metric.kind.weigh is None:
        return
    if metric.kind == ABSOLUTE_RISK:
        if options.get("eval_time") is None:
            raise InputError(
                f"{metric.name}() needs `eval_time`. Give the time to score, as in eval_time=365."
            )
    elif (
        options.get("eval_time") is None
        or options.get("censoring") is None
        or options.get("weight_censored") is not None
    ):
        raise InputError(
            f"{metric.name}() needs `eval_time` and `censoring`, which hold for any fold, and no `weight_censored`. "
            "Give the times to score and the training outcomes, as in eval_time=[365], censoring=y."
        )
    if options["censoring"] is not None:
        censoring_curve(options["censoring"], "censoring", competing=metric.kind == ABSOLUTE_RISK)
    if len(as_times(options["eval_time"], "eval_time")) > 1 and metric.kind != INTEGRATED:
        raise InputError(
            f"{metric.name}() gives a value for each `eval_time`, not one number. Give one time, or tweak it for each."
            + " ys.brier_survival_integrated spans several." * (metric.kind != ABSOLUTE_RISK)
        )


def _fold(metric: Metric, options: Options, X: object, weights: object) -> Fold:
    """The columns that a metric names are those of `X`. As in a set, a tweak's weights win."""
    if (name := metric.presets.get("case_weights")) is not None:
        weights = features(X, name, "case_weights").column(name, "case_weights")
    elif "case_weights" in metric.presets:
        weights = None
    if metric.stratified and (strata := options["strata"]) is not None:
        names = list(strata) if isinstance(strata, list | tuple) else [strata]
        columns = {name: features(X, name, "strata").column(name, "strata") for name in names}
        return Fold(weights, groups_in(ColumnFrame(columns), names, "strata"))
    if metric.within is None:
        return Fold(weights)
    return Fold(weights, groups_in(features(X, metric.within, "by"), [metric.within]))


def _other_scores(
    members: list[Member], folds: list[Fold], model: Model, X: object, y: object, predicts: Predicts | None
) -> list[float]:
    takes_curves = [metric.kind.takes_columns for metric, _ in members]
    of_risks = any(metric.kind == ABSOLUTE_RISK for metric, _ in members)
    curves = (risk_curves if of_risks else survival_curves)(model, X) if any(takes_curves) else None
    predicted = None if all(takes_curves) else model.predict(X)
    scores = []
    for (metric, options), fold in zip(members, folds, strict=True):
        estimate = curves if metric.kind.takes_columns else predicted
        if _ranks_subjects(metric):
            check_target(model, options.get("cause"))
            estimate = _oriented(metric, model, predicted, predicts)
        elif metric.kind == QUANTILE:
            estimate = quantiles(predicted, options)
            levels = as_quantile_levels(options["quantile_levels"], "quantile_levels")
            if estimate.dtype.labels == levels and "quantile_estimate_nas" in options:
                # Nothing is left to impute, which would refuse a single level.
                options = {**options, "quantile_estimate_nas": "drop"}
        scores.append(score(metric, options, y, estimate, fold))
    return scores


def _oriented(metric: Metric, model: Model, predicted: object, stated: Predicts | None) -> Array:
    """Times for a static metric, and risks for the others. Taking one for the other would prefer the worst model."""
    name, declared = type(model).__name__, declared_scale(model)
    if stated and declared and stated != declared:
        raise InputError(f"`predicts` is {stated!r}, but this {name} predicts a {declared}. Leave it out.")
    if (scale := stated or declared or ("risk" if metric.kind == CAUSE_RISK else None)) is None:
        raise InputError(
            f"This {name} does not say what it predicts. Give the scorer predicts='risk' if that is higher for an "
            "earlier event, or predicts='time'."
        )
    values, wanted = (
        as_numbers(predicted, "model.predict(X)", logical=False),
        "time" if metric.kind == STATIC else "risk",
    )
    if scale != wanted and metric.function is None:  # ours only rank
        raise InputError(
            f"{metric.name}() scores a {wanted}, but this {name} predicts a {scale}. Use another metric."
        )
    return values if scale == wanted else np.negative(values, dtype=np.float64)


def _classifier_scores(
    members: list[Member], folds: list[Fold], model: Model, X: object, y: object
) -> list[float]:
    truth, classes = on_shared_levels(y, model)
    recoded, takes_prob = recoding(model), [metric.kind.takes_columns for metric, _ in members]
    codes = np.empty(0) if all(takes_prob) else predicted_classes(model, X, classes)
    prob = by_level(probabilities(model, X), classes, truth.levels) if any(takes_prob) else np.empty(0)
    return [
        _class_score(metric, options, truth, prob if metric.kind.takes_columns else codes, fold, recoded)
        for (metric, options), fold in zip(members, folds, strict=True)
    ]


def _class_score(
    metric: Metric,
    options: Options,
    truth: Labels,
    estimate: Array,
    fold: Fold,
    recoded: str | None = None,
) -> float:
    """Score codes or probabilities. Where the event is in doubt, only a metric that needs none goes ahead."""
    if doubt := recoded or lost_position(truth, options.get("event_level")):
        options = {**options, "event_level": None}
    truth = anonymous(truth) if recoded else with_two_levels(truth, options.get("event_level"))
    observed = truth.coded.column()

    def scored() -> float:
        if metric.kind == CLASS:
            return score(metric, options, observed, Labels(estimate, truth.levels).coded.column(), fold)
        prob = by_level(estimate, np.arange(estimate.shape[1]), truth.levels)
        return score_probabilities(metric, options, observed, prob, fold)

    if doubt is None:
        return scored()
    refusal = InputError(f"{metric.name}() must know which class is which, but {doubt}")
    if metric.function is get_pr_auc:  # it would choose an event, not ask for one
        raise refusal
    try:
        return scored()
    except InputError as cause:
        raise refusal from cause


@documented
def scorer(metric: MetricLike, *, predicts: Predicts | None = None, **options: object) -> Scorer:
    """A metric as a scikit-learn scorer, for ``scoring=``. A metric set gives a score for each member.

    Greater is better: a metric to minimise is negated, and one whose best is zero becomes ``-abs(value)``. A model
    whose value is undefined, or that leaves a row without a prediction, gets the worst score in the metric's range.
    The column that a fairness metric compares across is one of ``X``.

    Metrics of survival curves call the model's ``predict_survival_function``. Those of absolute risks call
    ``predict_cif`` if events compete, as a forest from `as_estimator` has. Other survival metrics call ``predict``.

    Parameters
    ----------
    predicts : {"risk", "time"}
        What a survival model's ``predict`` gives, if it does not say so as scikit-survival's do. Without either,
        only `get_cindex` assumes a risk.
    **options
        The metric's own. With plain labels, one that depends on the event needs ``event_level=``. Quantile metrics
        need ``quantile_levels=``, the level of each column predicted. Survival curves need ``eval_time=`` and
        ``censoring=``, and absolute risks ``eval_time=``.

    Returns
    -------
    callable
        scikit-learn calls it as ``(model, X, y, sample_weight=None)``. It gives a float, or a dict for a set.

    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = np.zeros((4, 1)), ["no", "no", "no", "yes"]
    >>> rf.scorer(ys.brier_class)(DummyClassifier().fit(X, y), X, y)
    -0.1875
    """
    return Scorer(metric, options, predicts)
