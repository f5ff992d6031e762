"""yardstick 1.4.0: every metric, with sets, groups and plots.

The data sets of its help pages are attributes, such as ``hpc_cv``; each access gives a fresh copy.
"""

from typing import TYPE_CHECKING

import pandas as pd

from rfmetrics.inputs.censoring import censoring_weights
from rfmetrics.inputs.outcomes import Surv
from rfmetrics.inputs.quantiles import quantile_pred
from rfmetrics.yardstick import datasets
from rfmetrics.yardstick.agreement import accuracy, accuracy_vec, kap, kap_vec, mcc, mcc_vec
from rfmetrics.yardstick.confusion import ConfMat, conf_mat, summary, tidy
from rfmetrics.yardstick.correlation import (
    ccc,
    ccc_vec,
    gini_coef,
    gini_coef_vec,
    iic,
    iic_vec,
    rsq,
    rsq_trad,
    rsq_trad_vec,
    rsq_vec,
)
from rfmetrics.yardstick.curves import gain_curve, lift_curve, pr_curve, roc_curve
from rfmetrics.yardstick.custom import (
    new_class_metric,
    new_dynamic_survival_metric,
    new_integrated_survival_metric,
    new_linear_pred_survival_metric,
    new_numeric_metric,
    new_ordered_prob_metric,
    new_prob_metric,
    new_quantile_metric,
    new_static_survival_metric,
)
from rfmetrics.yardstick.errors import (
    mae,
    mae_vec,
    mape,
    mape_vec,
    mpe,
    mpe_vec,
    msd,
    msd_vec,
    mse,
    mse_vec,
    rmse,
    rmse_vec,
    smape,
    smape_vec,
)
from rfmetrics.yardstick.fairness import (
    demographic_parity,
    equal_opportunity,
    equalized_odds,
    new_groupwise_metric,
)
from rfmetrics.yardstick.indexes import (
    bal_accuracy,
    bal_accuracy_vec,
    j_index,
    j_index_vec,
    markedness,
    markedness_vec,
    roc_dist,
    roc_dist_vec,
    sedi,
    sedi_vec,
)
from rfmetrics.yardstick.numeric_losses import (
    huber_loss,
    huber_loss_pseudo,
    huber_loss_pseudo_vec,
    huber_loss_vec,
    poisson_log_loss,
    poisson_log_loss_vec,
)
from rfmetrics.yardstick.operations import get_metrics, metric_set, metric_tweak, metrics
from rfmetrics.yardstick.plotting import autoplot
from rfmetrics.yardstick.predictive import (
    detection_prevalence,
    detection_prevalence_vec,
    f_meas,
    f_meas_vec,
    npv,
    npv_vec,
    ppv,
    ppv_vec,
    precision,
    precision_vec,
)
from rfmetrics.yardstick.prob_areas import (
    average_precision,
    average_precision_vec,
    gain_capture,
    gain_capture_vec,
    pr_auc,
    pr_auc_vec,
    roc_auc,
    roc_auc_vec,
    roc_aunp,
    roc_aunp_vec,
    roc_aunu,
    roc_aunu_vec,
)
from rfmetrics.yardstick.prob_losses import (
    brier_class,
    brier_class_vec,
    classification_cost,
    classification_cost_vec,
    mn_log_loss,
    mn_log_loss_vec,
    ranked_prob_score,
    ranked_prob_score_vec,
)
from rfmetrics.yardstick.quantile import weighted_interval_score, weighted_interval_score_vec
from rfmetrics.yardstick.rates import (
    fall_out,
    fall_out_vec,
    miss_rate,
    miss_rate_vec,
    recall,
    recall_vec,
    sens,
    sens_vec,
    sensitivity,
    sensitivity_vec,
    spec,
    spec_vec,
    specificity,
    specificity_vec,
)
from rfmetrics.yardstick.scaled import (
    mase,
    mase_vec,
    rmse_relative,
    rmse_relative_vec,
    rpd,
    rpd_vec,
    rpiq,
    rpiq_vec,
)
from rfmetrics.yardstick.survival_dynamic import (
    brier_survival,
    brier_survival_integrated,
    brier_survival_integrated_vec,
    brier_survival_vec,
    roc_auc_survival,
    roc_auc_survival_vec,
)
from rfmetrics.yardstick.survival_ranking import (
    concordance_survival,
    concordance_survival_vec,
    royston_survival,
    royston_survival_vec,
)
from rfmetrics.yardstick.survival_roc_curve import roc_curve_survival

__all__ = [
    "ConfMat",
    "Surv",
    "accuracy",
    "accuracy_vec",
    "autoplot",
    "average_precision",
    "average_precision_vec",
    "bal_accuracy",
    "bal_accuracy_vec",
    "brier_class",
    "brier_class_vec",
    "brier_survival",
    "brier_survival_integrated",
    "brier_survival_integrated_vec",
    "brier_survival_vec",
    "ccc",
    "ccc_vec",
    "censoring_weights",
    "classification_cost",
    "classification_cost_vec",
    "concordance_survival",
    "concordance_survival_vec",
    "conf_mat",
    "demographic_parity",
    "detection_prevalence",
    "detection_prevalence_vec",
    "equal_opportunity",
    "equalized_odds",
    "f_meas",
    "f_meas_vec",
    "fall_out",
    "fall_out_vec",
    "gain_capture",
    "gain_capture_vec",
    "gain_curve",
    "get_metrics",
    "gini_coef",
    "gini_coef_vec",
    "huber_loss",
    "huber_loss_pseudo",
    "huber_loss_pseudo_vec",
    "huber_loss_vec",
    "iic",
    "iic_vec",
    "j_index",
    "j_index_vec",
    "kap",
    "kap_vec",
    "lift_curve",
    "mae",
    "mae_vec",
    "mape",
    "mape_vec",
    "markedness",
    "markedness_vec",
    "mase",
    "mase_vec",
    "mcc",
    "mcc_vec",
    "metric_set",
    "metric_tweak",
    "metrics",
    "miss_rate",
    "miss_rate_vec",
    "mn_log_loss",
    "mn_log_loss_vec",
    "mpe",
    "mpe_vec",
    "msd",
    "msd_vec",
    "mse",
    "mse_vec",
    "new_class_metric",
    "new_dynamic_survival_metric",
    "new_groupwise_metric",
    "new_integrated_survival_metric",
    "new_linear_pred_survival_metric",
    "new_numeric_metric",
    "new_ordered_prob_metric",
    "new_prob_metric",
    "new_quantile_metric",
    "new_static_survival_metric",
    "npv",
    "npv_vec",
    "poisson_log_loss",
    "poisson_log_loss_vec",
    "ppv",
    "ppv_vec",
    "pr_auc",
    "pr_auc_vec",
    "pr_curve",
    "precision",
    "precision_vec",
    "quantile_pred",
    "ranked_prob_score",
    "ranked_prob_score_vec",
    "recall",
    "recall_vec",
    "rmse",
    "rmse_relative",
    "rmse_relative_vec",
    "rmse_vec",
    "roc_auc",
    "roc_auc_survival",
    "roc_auc_survival_vec",
    "roc_auc_vec",
    "roc_aunp",
    "roc_aunp_vec",
    "roc_aunu",
    "roc_aunu_vec",
    "roc_curve",
    "roc_curve_survival",
    "roc_dist",
    "roc_dist_vec",
    "royston_survival",
    "royston_survival_vec",
    "rpd",
    "rpd_vec",
    "rpiq",
    "rpiq_vec",
    "rsq",
    "rsq_trad",
    "rsq_trad_vec",
    "rsq_vec",
    "sedi",
    "sedi_vec",
    "sens",
    "sens_vec",
    "sensitivity",
    "sensitivity_vec",
    "smape",
    "smape_vec",
    "spec",
    "spec_vec",
    "specificity",
    "specificity_vec",
    "summary",
    "tidy",
    "weighted_interval_score",
    "weighted_interval_score_vec",
]


if TYPE_CHECKING:  # a type checker would take `__getattr__` to mean that any name exists
    hpc_cv: pd.DataFrame
    lung_surv: pd.DataFrame
    pathology: pd.DataFrame
    solubility_test: pd.DataFrame
    two_class_example: pd.DataFrame
else:

    def __getattr__(name: str) -> pd.DataFrame:
        if name in datasets.DATASETS:
            return datasets.load(name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *datasets.DATASETS]
