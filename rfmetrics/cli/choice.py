"""Which metrics to compute."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rfmetrics.catalog import METRICS
from rfmetrics.engine.metric import Metric
from rfmetrics.files.text import SAMPLE_ROWS
from rfmetrics.inputs.kinds import CLASS, NUMERIC, ORDERED_PROB, PROB
from rfmetrics.rbase.conditions import InputError, nearest

CLASSES, NUMBERS = "classes", "numbers"
_USUAL = {CLASSES: ("accuracy", "kap", "mn_log_loss", "roc_auc"), NUMBERS: ("rmse", "rsq", "mae")}
_USUAL_PER_CLASS = ("sens", "spec", "precision", "f_meas", "roc_auc")


def needed_option(metric: Metric) -> str | None:
    """The option that holds a metric's predictions; None if `score` cannot compute it."""
    if metric.formula is None or metric.kind not in (CLASS, PROB, ORDERED_PROB, NUMERIC):
        return None
    return "--prob" if metric.kind.takes_columns else "--estimate"


def named_metric(name: str) -> Metric:
    """By R's name or Python's."""
    metric = METRICS.get(name.replace(".", "_"))
    if metric is None:
        known = [
            known.r_name if "." in name else known.name for known in METRICS.values() if needed_option(known)
        ]
        raise InputError(
            f"--metrics names {name!r}, which is not a metric. {nearest(name, known)} See: rfmetrics list"
        )
    if needed_option(metric) is None:
        raise InputError(
            f"--metrics names {name!r}, which does not turn columns of classes or numbers into one number. "
            f"Call {metric.name}() from Python."
        )
    return metric


def task_of(metric: Metric) -> str:
    return NUMBERS if metric.kind == NUMERIC else CLASSES


def usual_metrics(task: str, given: Sequence[str], per_class: bool) -> list[Metric]:
    """Those of yardstick's ``metrics()`` for which the columns were `given`."""
    names = _USUAL_PER_CLASS if per_class else _USUAL[task]
    return [METRICS[name] for name in names if needed_option(METRICS[name]) in given]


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
