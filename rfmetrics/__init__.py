"""The model-performance metrics of randomForestSRC and NPEL, with R's answers.

yardstick's are in `rfmetrics.yardstick`.
"""

from rfmetrics.inputs.labels import factor
from rfmetrics.npel import classAcc
from rfmetrics.rbase.conditions import InputError, MetricWarning
from rfmetrics.rbase.missing import NA, is_na, is_nan
from rfmetrics.rbase.random import set_seed
from rfmetrics.rbase.record import Record
from rfmetrics.rfsrc.classes import get_bayes_rule, get_confusion, get_misclass_error
from rfmetrics.rfsrc.imbalanced import get_imbalanced_optimize, get_imbalanced_performance, get_rfq_threshold
from rfmetrics.rfsrc.precision_recall import get_pr_auc, get_pr_curve
from rfmetrics.rfsrc.probabilities import get_auc, get_brier_error, get_logloss

__all__ = [
    "NA",
    "InputError",
    "MetricWarning",
    "Record",
    "classAcc",
    "factor",
    "get_auc",
    "get_bayes_rule",
    "get_brier_error",
    "get_confusion",
    "get_imbalanced_optimize",
    "get_imbalanced_performance",
    "get_logloss",
    "get_misclass_error",
    "get_pr_auc",
    "get_pr_curve",
    "get_rfq_threshold",
    "is_na",
    "is_nan",
    "set_seed",
]
