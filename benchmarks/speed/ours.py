"""Our call for each registered function, through the public interface that the scenario names."""

from functools import partial

import numpy as np
import pandas as pd

import rfmetrics as rf
from benchmarks.speed.samples import EVAL_TIMES, QUANTILE_LEVELS, Sample
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.engine.metric import Metric

SET = "set of six"
SET_MEMBERS = ("accuracy", "kap", "sens", "spec", "mn_log_loss", "roc_auc")
EVERY_COLUMN = ("roc_aunp", "roc_aunu", "ranked_prob_score")
FAIRNESS = ("demographic_parity", "equal_opportunity", "equalized_odds")
# The R build that can be installed cannot be timed on these. Each with its table of results.
SURVIVAL_FORESTS = {"get_brier_survival": "brier.score", "get_auct_survival": "auct.score"}


def our_call(name: str, sample: Sample) -> partial:
    if name in SURVIVAL_FORESTS:
        outcome = sample.time, sample.status
        return partial(
            getattr(rf, name), rf.survival_forest(outcome, sample.survival, EVAL_TIMES, train=outcome)
        )
    if name == SET or METRICS[name].package in ("yardstick", "rfmetrics"):
        return _yardstick(name, sample)
    function = METRICS[name].function
    if name == "get_cindex":
        return partial(function, sample.time, sample.status, sample.risk, sample.w)
    truth = sample.labelled(sample.truth)
    if name == "get_rfq_threshold":
        return partial(function, truth)
    if name in ("classAcc", "get_misclass_error"):
        return partial(function, truth, sample.labelled(sample.predicted))
    if name == "get_bayes_rule":
        return partial(function, pd.DataFrame(sample.prob, columns=sample.levels, copy=False))
    options = {"plot_it": False} if name == "get_imbalanced_optimize" else {}
    return partial(function, truth, sample.with_gaps(sample.prob), **options)


def takes_event(name: str, metric: Metric) -> bool:
    """In R too, whose `metrics` does not."""
    return name in FAIRNESS or ("event_level" in metric.options and name != "metrics")


def _yardstick(name: str, sample: Sample) -> partial:
    scenario, metric = sample.scenario, METRICS["roc_auc" if name == SET else name]
    kind, options, scores = metric.kind.name, {}, {}
    if kind == "numeric":
        truth, estimate = sample.y, sample.with_gaps(sample.e)
    elif kind == "quantile":
        truth, estimate = sample.y, ys.quantile_pred(sample.quantiles, QUANTILE_LEVELS)
    elif kind in ("static_survival", "linear_pred_survival"):
        truth, estimate = ys.Surv(sample.time, sample.status), -sample.risk
    elif "survival" in kind:
        truth, estimate = ys.Surv(sample.time, sample.status), sample.survival
        options, scores = (
            {"eval_time": EVAL_TIMES, "censoring": truth},
            dict(zip("vwxyz", estimate.T, strict=True)),
        )
    else:
        truth = sample.labelled(sample.truth, ordered=kind == "ordered_prob")
        estimate = sample.labelled(sample.with_gaps(sample.predicted))
        if kind != "class":
            single = scenario.classes == 2 and name not in EVERY_COLUMN
            estimate = sample.with_gaps(sample.score if single else sample.prob)
            scores = {"p": estimate} if single else dict(zip(sample.levels, estimate.T, strict=True))
        if scenario.classes == 2 and takes_event(name, metric):
            options["event_level"] = "second"
    if metric.vector and name != SET and scenario.interface == "vectors":
        return partial(metric.vector, truth, estimate, case_weights=sample.w, **options)
    columns = {"obs": truth, **(scores or {"pred": estimate})}
    function, arguments = metric.function, list(columns)
    if name == SET:
        function = ys.metric_set(*(METRICS[member].function for member in SET_MEMBERS))
        columns["pred"], options["estimate"] = sample.labelled(sample.predicted), "pred"
    if scenario.weights:
        columns["weight"], options["case_weights"] = sample.w, "weight"
    if name in FAIRNESS:
        function, columns["g"] = function("g"), sample.group
    elif scenario.groups:
        columns["g"], options["by"] = sample.group, "g"
    return partial(function, sample.frame(columns), *arguments, **options)


def numbers_in(result: object) -> np.ndarray:
    """Every number of a result, group keys aside."""
    if isinstance(result, rf.Record):
        if table := next((name for name in SURVIVAL_FORESTS.values() if name in result), None):
            return numbers_in(result[table].iloc[:, :2])
        return np.concatenate([numbers_in(value) for value in result.values()])
    if isinstance(result, pd.Categorical):
        return result.codes + 1.0
    result = getattr(result, "table", result)
    if hasattr(result, "columns"):
        columns = [np.asarray(result[name]) for name in result.columns if name != "g"]
        return np.concatenate([column for column in columns if column.dtype.kind in "iuf"])
    return np.ravel(np.asarray(result, dtype=float))


def digest(numbers: np.ndarray) -> np.ndarray:
    """The sum and the sum of squares of the finite numbers: equal for equal results, in any order."""
    finite = np.asarray(numbers, dtype=float)[np.isfinite(numbers)]
    return np.array([finite.sum(), np.square(finite).sum()])
