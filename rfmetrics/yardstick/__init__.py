"""yardstick 1.4.0: every metric, with sets, groups and plots.

The data sets of its help pages are attributes, such as ``hpc_cv``; each access gives a fresh copy.
"""

from typing import TYPE_CHECKING

import pandas as pd

from rfmetrics import advice
from rfmetrics.inputs.censoring import censoring_weights as censoring_weights
from rfmetrics.inputs.outcomes import Surv as Surv
from rfmetrics.inputs.quantiles import quantile_pred as quantile_pred
from rfmetrics.yardstick import datasets
from rfmetrics.yardstick.agreement import accuracy as accuracy
from rfmetrics.yardstick.agreement import accuracy_vec as accuracy_vec
from rfmetrics.yardstick.agreement import kap as kap
from rfmetrics.yardstick.agreement import kap_vec as kap_vec
from rfmetrics.yardstick.agreement import mcc as mcc
from rfmetrics.yardstick.agreement import mcc_vec as mcc_vec
from rfmetrics.yardstick.confusion import ConfMat as ConfMat
from rfmetrics.yardstick.confusion import conf_mat as conf_mat
from rfmetrics.yardstick.confusion import summary as summary
from rfmetrics.yardstick.confusion import tidy as tidy
from rfmetrics.yardstick.correlation import ccc as ccc
from rfmetrics.yardstick.correlation import ccc_vec as ccc_vec
from rfmetrics.yardstick.correlation import gini_coef as gini_coef
from rfmetrics.yardstick.correlation import gini_coef_vec as gini_coef_vec
from rfmetrics.yardstick.correlation import iic as iic
from rfmetrics.yardstick.correlation import iic_vec as iic_vec
from rfmetrics.yardstick.correlation import rsq as rsq
from rfmetrics.yardstick.correlation import rsq_trad as rsq_trad
from rfmetrics.yardstick.correlation import rsq_trad_vec as rsq_trad_vec
from rfmetrics.yardstick.correlation import rsq_vec as rsq_vec
from rfmetrics.yardstick.curves import gain_curve as gain_curve
from rfmetrics.yardstick.curves import lift_curve as lift_curve
from rfmetrics.yardstick.curves import pr_curve as pr_curve
from rfmetrics.yardstick.curves import roc_curve as roc_curve
from rfmetrics.yardstick.custom import new_class_metric as new_class_metric
from rfmetrics.yardstick.custom import new_dynamic_survival_metric as new_dynamic_survival_metric
from rfmetrics.yardstick.custom import new_integrated_survival_metric as new_integrated_survival_metric
from rfmetrics.yardstick.custom import new_linear_pred_survival_metric as new_linear_pred_survival_metric
from rfmetrics.yardstick.custom import new_numeric_metric as new_numeric_metric
from rfmetrics.yardstick.custom import new_ordered_prob_metric as new_ordered_prob_metric
from rfmetrics.yardstick.custom import new_prob_metric as new_prob_metric
from rfmetrics.yardstick.custom import new_quantile_metric as new_quantile_metric
from rfmetrics.yardstick.custom import new_static_survival_metric as new_static_survival_metric
from rfmetrics.yardstick.errors import mae as mae
from rfmetrics.yardstick.errors import mae_vec as mae_vec
from rfmetrics.yardstick.errors import mape as mape
from rfmetrics.yardstick.errors import mape_vec as mape_vec
from rfmetrics.yardstick.errors import mpe as mpe
from rfmetrics.yardstick.errors import mpe_vec as mpe_vec
from rfmetrics.yardstick.errors import msd as msd
from rfmetrics.yardstick.errors import msd_vec as msd_vec
from rfmetrics.yardstick.errors import mse as mse
from rfmetrics.yardstick.errors import mse_vec as mse_vec
from rfmetrics.yardstick.errors import rmse as rmse
from rfmetrics.yardstick.errors import rmse_vec as rmse_vec
from rfmetrics.yardstick.errors import smape as smape
from rfmetrics.yardstick.errors import smape_vec as smape_vec
from rfmetrics.yardstick.fairness import demographic_parity as demographic_parity
from rfmetrics.yardstick.fairness import equal_opportunity as equal_opportunity
from rfmetrics.yardstick.fairness import equalized_odds as equalized_odds
from rfmetrics.yardstick.fairness import new_groupwise_metric as new_groupwise_metric
from rfmetrics.yardstick.indexes import bal_accuracy as bal_accuracy
from rfmetrics.yardstick.indexes import bal_accuracy_vec as bal_accuracy_vec
from rfmetrics.yardstick.indexes import j_index as j_index
from rfmetrics.yardstick.indexes import j_index_vec as j_index_vec
from rfmetrics.yardstick.indexes import markedness as markedness
from rfmetrics.yardstick.indexes import markedness_vec as markedness_vec
from rfmetrics.yardstick.indexes import roc_dist as roc_dist
from rfmetrics.yardstick.indexes import roc_dist_vec as roc_dist_vec
from rfmetrics.yardstick.indexes import sedi as sedi
from rfmetrics.yardstick.indexes import sedi_vec as sedi_vec
from rfmetrics.yardstick.numeric_losses import huber_loss as huber_loss
from rfmetrics.yardstick.numeric_losses import huber_loss_pseudo as huber_loss_pseudo
from rfmetrics.yardstick.numeric_losses import huber_loss_pseudo_vec as huber_loss_pseudo_vec
from rfmetrics.yardstick.numeric_losses import huber_loss_vec as huber_loss_vec
from rfmetrics.yardstick.numeric_losses import poisson_log_loss as poisson_log_loss
from rfmetrics.yardstick.numeric_losses import poisson_log_loss_vec as poisson_log_loss_vec
from rfmetrics.yardstick.operations import get_metrics as get_metrics
from rfmetrics.yardstick.operations import metric_set as metric_set
from rfmetrics.yardstick.operations import metric_tweak as metric_tweak
from rfmetrics.yardstick.operations import metrics as metrics
from rfmetrics.yardstick.plotting import autoplot as autoplot
from rfmetrics.yardstick.predictive import detection_prevalence as detection_prevalence
from rfmetrics.yardstick.predictive import detection_prevalence_vec as detection_prevalence_vec
from rfmetrics.yardstick.predictive import f_meas as f_meas
from rfmetrics.yardstick.predictive import f_meas_vec as f_meas_vec
from rfmetrics.yardstick.predictive import npv as npv
from rfmetrics.yardstick.predictive import npv_vec as npv_vec
from rfmetrics.yardstick.predictive import ppv as ppv
from rfmetrics.yardstick.predictive import ppv_vec as ppv_vec
from rfmetrics.yardstick.predictive import precision as precision
from rfmetrics.yardstick.predictive import precision_vec as precision_vec
from rfmetrics.yardstick.prob_areas import average_precision as average_precision
from rfmetrics.yardstick.prob_areas import average_precision_vec as average_precision_vec
from rfmetrics.yardstick.prob_areas import gain_capture as gain_capture
from rfmetrics.yardstick.prob_areas import gain_capture_vec as gain_capture_vec
from rfmetrics.yardstick.prob_areas import pr_auc as pr_auc
from rfmetrics.yardstick.prob_areas import pr_auc_vec as pr_auc_vec
from rfmetrics.yardstick.prob_areas import roc_auc as roc_auc
from rfmetrics.yardstick.prob_areas import roc_auc_vec as roc_auc_vec
from rfmetrics.yardstick.prob_areas import roc_aunp as roc_aunp
from rfmetrics.yardstick.prob_areas import roc_aunp_vec as roc_aunp_vec
from rfmetrics.yardstick.prob_areas import roc_aunu as roc_aunu
from rfmetrics.yardstick.prob_areas import roc_aunu_vec as roc_aunu_vec
from rfmetrics.yardstick.prob_losses import brier_class as brier_class
from rfmetrics.yardstick.prob_losses import brier_class_vec as brier_class_vec
from rfmetrics.yardstick.prob_losses import classification_cost as classification_cost
from rfmetrics.yardstick.prob_losses import classification_cost_vec as classification_cost_vec
from rfmetrics.yardstick.prob_losses import mn_log_loss as mn_log_loss
from rfmetrics.yardstick.prob_losses import mn_log_loss_vec as mn_log_loss_vec
from rfmetrics.yardstick.prob_losses import ranked_prob_score as ranked_prob_score
from rfmetrics.yardstick.prob_losses import ranked_prob_score_vec as ranked_prob_score_vec
from rfmetrics.yardstick.quantile import weighted_interval_score as weighted_interval_score
from rfmetrics.yardstick.quantile import weighted_interval_score_vec as weighted_interval_score_vec
from rfmetrics.yardstick.rates import fall_out as fall_out
from rfmetrics.yardstick.rates import fall_out_vec as fall_out_vec
from rfmetrics.yardstick.rates import miss_rate as miss_rate
from rfmetrics.yardstick.rates import miss_rate_vec as miss_rate_vec
from rfmetrics.yardstick.rates import recall as recall
from rfmetrics.yardstick.rates import recall_vec as recall_vec
from rfmetrics.yardstick.rates import sens as sens
from rfmetrics.yardstick.rates import sens_vec as sens_vec
from rfmetrics.yardstick.rates import sensitivity as sensitivity
from rfmetrics.yardstick.rates import sensitivity_vec as sensitivity_vec
from rfmetrics.yardstick.rates import spec as spec
from rfmetrics.yardstick.rates import spec_vec as spec_vec
from rfmetrics.yardstick.rates import specificity as specificity
from rfmetrics.yardstick.rates import specificity_vec as specificity_vec
from rfmetrics.yardstick.scaled import mase as mase
from rfmetrics.yardstick.scaled import mase_vec as mase_vec
from rfmetrics.yardstick.scaled import rmse_relative as rmse_relative
from rfmetrics.yardstick.scaled import rmse_relative_vec as rmse_relative_vec
from rfmetrics.yardstick.scaled import rpd as rpd
from rfmetrics.yardstick.scaled import rpd_vec as rpd_vec
from rfmetrics.yardstick.scaled import rpiq as rpiq
from rfmetrics.yardstick.scaled import rpiq_vec as rpiq_vec
from rfmetrics.yardstick.survival_dynamic import brier_survival as brier_survival
from rfmetrics.yardstick.survival_dynamic import brier_survival_integrated as brier_survival_integrated
from rfmetrics.yardstick.survival_dynamic import (
    brier_survival_integrated_vec as brier_survival_integrated_vec,
)
from rfmetrics.yardstick.survival_dynamic import brier_survival_vec as brier_survival_vec
from rfmetrics.yardstick.survival_dynamic import roc_auc_survival as roc_auc_survival
from rfmetrics.yardstick.survival_dynamic import roc_auc_survival_vec as roc_auc_survival_vec
from rfmetrics.yardstick.survival_ranking import concordance_survival as concordance_survival
from rfmetrics.yardstick.survival_ranking import concordance_survival_vec as concordance_survival_vec
from rfmetrics.yardstick.survival_ranking import royston_survival as royston_survival
from rfmetrics.yardstick.survival_ranking import royston_survival_vec as royston_survival_vec
from rfmetrics.yardstick.survival_roc_curve import roc_curve_survival as roc_curve_survival

if TYPE_CHECKING:  # a type checker would take `__getattr__` to mean that any name exists
    hpc_cv: pd.DataFrame
    lung_surv: pd.DataFrame
    pathology: pd.DataFrame
    solubility_test: pd.DataFrame
    two_class_example: pd.DataFrame
else:
    __all__ = sorted(name for name, value in globals().items() if callable(value))
    globals().update({name: advice.exported(globals()[name], __name__) for name in __all__})

    def __getattr__(name: str) -> pd.DataFrame:
        if name in datasets.DATASETS:
            return datasets.load(name)
        raise advice.missing(__name__, name)

    def __dir__() -> list[str]:
        return [*__all__, *datasets.DATASETS]
