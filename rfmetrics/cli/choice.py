"""Which metrics to compute."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rfmetrics.catalog import METRICS
from rfmetrics.engine import Metric
from rfmetrics.engine.metric import metrics_of
from rfmetrics.files.text import SAMPLE_ROWS
from rfmetrics.rbase.conditions import InputError, nearest

CLASSES, NUMBERS, QUANTILES, SURVIVAL = "classes", "numbers", "quantiles", "survival"
_TASK_OF_FAMILY = {"classification": CLASSES, "numeric": NUMBERS, "quantile": QUANTILES, "survival": SURVIVAL}
_OPTION_OF_KIND = {
    "class": "--estimate",
    "numeric": "--estimate",
    "prob": "--prob",
    "ordered_prob": "--prob",
    "quantile": "--quantiles",
    "dynamic_survival": "--survival",
    "integrated_survival": "--survival",
    "absolute_risk": "--absolute-risk",
    "static_survival": "--pred-time",
    "linear_pred_survival": "--linear-pred",
    "risk_survival": "--risk",
}
#: The options whose predictions belong to one task only.
TASK_OF_OPTION = {
    option: _TASK_OF_FAMILY[metric.kind.family]
    for metric in METRICS.values()
    if (option := _OPTION_OF_KIND[metric.kind.name]) != "--estimate"
}
#: What else these take, unless the file holds it.
_COMPANIONS = {
    "--quantiles": ("--quantile-levels",),
    "--survival": ("--eval-time", "--censoring"),
    "--absolute-risk": ("--eval-time",),
}
_USUAL = {
    CLASSES: ("accuracy", "kap", "mn_log_loss", "roc_auc"),
    NUMBERS: ("rmse", "rsq", "mae"),
    QUANTILES: ("weighted_interval_score",),
    SURVIVAL: (
        "brier_survival",
        "roc_auc_survival",
        "brier_risk",
        "ipa_risk",
        "roc_auc_risk",
        "concordance_survival",
        "royston_survival",
        "get_cindex",
    ),
}
_USUAL_PER_CLASS = ("sens", "spec", "precision", "f_meas", "roc_auc")
_USUAL_FAIRNESS = ("demographic_parity", "equal_opportunity", "equalized_odds")


def _is_scored(metric: Metric) -> bool:
    return metric.factory or metric.why_not("number") is None


def _needed_columns(metric: Metric) -> list[str]:
    return [_OPTION_OF_KIND[metric.kind.name], *["--sensitive"] * metric.factory]


def needs(metric: Metric) -> str:
    """The options of `score` that a metric takes besides --truth."""
    columns = _needed_columns(metric)
    return " ".join([*columns, *_COMPANIONS.get(columns[0], ())]) if _is_scored(metric) else "Python"


def check_needs(metrics: Sequence[Metric], given: Collection[str]) -> None:
    """Refuse a metric whose columns are not among the options `given`."""
    if not set(given) & set(_OPTION_OF_KIND.values()):
        raise InputError(
            "Name the predictions, with --estimate, --prob or both; or with --quantiles, --risk, --pred-time, "
            "--linear-pred, --survival or --absolute-risk."
        )
    if "--sensitive" in given and metrics and not any(metric.factory for metric in metrics):
        raise InputError(
            "--sensitive is for the fairness metrics, such as equal_opportunity. To score each group, use --by."
        )
    for metric in metrics or [METRICS[name] for name in _USUAL_FAIRNESS if "--sensitive" in given]:
        for option in _needed_columns(metric):
            if option not in given:
                raise InputError(f"{metric.r_name} needs {option}. Name the column.")


def named_metric(name: str) -> Metric:
    """By R's name or Python's."""
    metric = METRICS.get(name.replace(".", "_"))
    if metric is None:
        known = [own.r_name if "." in name else own.name for own in METRICS.values() if _is_scored(own)]
        raise InputError(
            f"--metrics names {name!r}, which is not a metric. {nearest(name, known)} See: rfmetrics list"
        )
    if not _is_scored(metric):
        raise InputError(
            f"--metrics names {name!r}, which {metric.why_not('number')} That works from Python."
        )
    return metric


def across(metric: Metric, sensitive: str | None) -> Metric:
    """A fairness metric for this column, or any other as it is."""
    if not metric.factory:
        return metric
    assert metric.function is not None
    return metrics_of(metric.function(sensitive), "--metrics")[0]


def task_of(metric: Metric) -> str:
    return _TASK_OF_FAMILY[metric.kind.family]


def usual_metrics(task: str, given: Collection[str], per_class: bool) -> list[Metric]:
    """Those for which the columns were `given`. For classes and numbers they are those of yardstick's ``metrics()``."""
    names = _USUAL_FAIRNESS if "--sensitive" in given else _USUAL_PER_CLASS if per_class else _USUAL[task]
    return [METRICS[name] for name in names if _needed_columns(METRICS[name])[0] in given]


def evident_task(truth: pd.Series, estimate: pd.Series) -> str:
    """Classes or numbers, where the values leave no doubt."""
    if truth.dtype.kind not in "iuf" and pd.api.types.infer_dtype(truth) != "decimal":
        return CLASSES
    if isinstance(estimate.dtype, pd.CategoricalDtype) or estimate.dtype.kind == "b":
        return CLASSES
    # The first rows usually settle it, and spare a pass over the rest.
    for rows in slice(SAMPLE_ROWS), slice(None):
        observed, predicted = _finite(truth.iloc[rows]), _finite(estimate.iloc[rows])
        could_be_scores = len(observed) == 0 or ((predicted >= 0) & (predicted <= 1)).all()
        two_codes = could_be_scores or np.isin(observed, (observed.min(), observed.max())).all()
        if _has_fractions(observed) or (_has_fractions(predicted) and not two_codes):
            return NUMBERS
    hint = ", with probabilities under --prob," if _has_fractions(predicted) else ""
    raise InputError(
        f"--truth {truth.name!r} holds whole numbers, which could be class codes or measurements. "
        f"Say which: --task classes{hint} or --task numbers."
    )


def _finite(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    return np.asarray(values[np.isfinite(values)])


def _has_fractions(values: np.ndarray) -> bool:
    return bool((values != np.rint(values)).any())
