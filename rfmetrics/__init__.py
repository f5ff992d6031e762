"""The model-performance metrics of randomForestSRC and NPEL, with R's answers.

yardstick's are in `rfmetrics.yardstick`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rfmetrics.inputs.factors import factor
from rfmetrics.npel import classAcc
from rfmetrics.rbase.conditions import InputError, MetricWarning
from rfmetrics.rbase.missing import NA, is_na, is_nan
from rfmetrics.rbase.random import set_seed
from rfmetrics.rbase.record import Record
from rfmetrics.rfsrc.classes import get_bayes_rule, get_confusion, get_misclass_error
from rfmetrics.rfsrc.imbalanced import get_imbalanced_optimize, get_imbalanced_performance, get_rfq_threshold
from rfmetrics.rfsrc.precision_recall import get_pr_auc, get_pr_curve
from rfmetrics.rfsrc.probabilities import get_auc, get_brier_error, get_logloss

if TYPE_CHECKING:
    from rfmetrics import yardstick as yardstick
    from rfmetrics.beyond.gmean import gmean, gmean_vec
    from rfmetrics.files.r.read import read_rdata, read_rds
    from rfmetrics.inference.area import area_adjusted
    from rfmetrics.inference.classes import per_class
    from rfmetrics.inference.comparison import compare
    from rfmetrics.inference.delong import delong
    from rfmetrics.inference.intervals import bootstrap
    from rfmetrics.inputs.factors import raster_classes
    from rfmetrics.prediction.estimator import as_estimator
    from rfmetrics.prediction.predict import predict
    from rfmetrics.rfsrc.concordance import get_cindex
    from rfmetrics.rfsrc.forest import Forest
    from rfmetrics.rfsrc.multivariate import (
        get_mv_cserror,
        get_mv_csvimp,
        get_mv_error,
        get_mv_error_block,
        get_mv_formula,
        get_mv_predicted,
        get_mv_vimp,
    )
    from rfmetrics.rfsrc.partial import get_partial_plot_data
    from rfmetrics.rfsrc.quantiles import (
        extract_quantile,
        get_pinball_error,
        get_quantile,
        get_quantile_crps,
        get_quantile_stat,
    )
    from rfmetrics.rfsrc.survival import get_auct_survival, get_brier_survival, plotBrierAUC, survival_forest
    from rfmetrics.rfsrc.tree import get_tree
    from rfmetrics.sklearn import from_sklearn, scorer

__version__ = "0.2.0"

# Imported on first use, so that importing rfmetrics costs little more than importing pandas.
_LAZY = {
    "Forest": "rfsrc.forest",
    "area_adjusted": "inference.area",
    "as_estimator": "prediction.estimator",
    "bootstrap": "inference.intervals",
    "compare": "inference.comparison",
    "delong": "inference.delong",
    "extract_quantile": "rfsrc.quantiles",
    "from_sklearn": "sklearn",
    "get_auct_survival": "rfsrc.survival",
    "get_brier_survival": "rfsrc.survival",
    "get_cindex": "rfsrc.concordance",
    "get_mv_cserror": "rfsrc.multivariate",
    "get_mv_csvimp": "rfsrc.multivariate",
    "get_mv_error": "rfsrc.multivariate",
    "get_mv_error_block": "rfsrc.multivariate",
    "get_mv_formula": "rfsrc.multivariate",
    "get_mv_predicted": "rfsrc.multivariate",
    "get_mv_vimp": "rfsrc.multivariate",
    "get_partial_plot_data": "rfsrc.partial",
    "get_pinball_error": "rfsrc.quantiles",
    "get_quantile": "rfsrc.quantiles",
    "get_quantile_crps": "rfsrc.quantiles",
    "get_quantile_stat": "rfsrc.quantiles",
    "get_tree": "rfsrc.tree",
    "gmean": "beyond.gmean",
    "gmean_vec": "beyond.gmean",
    "per_class": "inference.classes",
    "plotBrierAUC": "rfsrc.survival",
    "predict": "prediction.predict",
    "raster_classes": "inputs.factors",
    "read_rdata": "files.r.read",
    "read_rds": "files.r.read",
    "scorer": "sklearn",
    "survival_forest": "rfsrc.survival",
}


if not TYPE_CHECKING:  # a type checker would take it to mean that any name exists

    def __getattr__(name: str) -> object:
        if name == "yardstick":
            return import_module(f"{__name__}.yardstick")
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__", "yardstick"]


__all__ = [
    "NA",
    "Forest",
    "InputError",
    "MetricWarning",
    "Record",
    "area_adjusted",
    "as_estimator",
    "bootstrap",
    "classAcc",
    "compare",
    "delong",
    "extract_quantile",
    "factor",
    "from_sklearn",
    "get_auc",
    "get_auct_survival",
    "get_bayes_rule",
    "get_brier_error",
    "get_brier_survival",
    "get_cindex",
    "get_confusion",
    "get_imbalanced_optimize",
    "get_imbalanced_performance",
    "get_logloss",
    "get_misclass_error",
    "get_mv_cserror",
    "get_mv_csvimp",
    "get_mv_error",
    "get_mv_error_block",
    "get_mv_formula",
    "get_mv_predicted",
    "get_mv_vimp",
    "get_partial_plot_data",
    "get_pinball_error",
    "get_pr_auc",
    "get_pr_curve",
    "get_quantile",
    "get_quantile_crps",
    "get_quantile_stat",
    "get_rfq_threshold",
    "get_tree",
    "gmean",
    "gmean_vec",
    "is_na",
    "is_nan",
    "per_class",
    "plotBrierAUC",
    "predict",
    "raster_classes",
    "read_rdata",
    "read_rds",
    "scorer",
    "set_seed",
    "survival_forest",
]
