"""What scikit-learn and R's other packages call things. Each entry gives their number, not a look-alike's."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from rfmetrics.rbase.components import bare


class Foreign(NamedTuple):
    """`ours`, with `options` and inside `around`, gives their number. `event` is the code for their event."""

    ours: str
    note: str = ""
    event: str | None = None
    options: Mapping[str, object] = MappingProxyType({})
    around: str = "{}"
    #: The set that `ours` is called on first.
    members: tuple[str, ...] = ()


#: The greater label of the truth.
GREATER = "max({})"
_RSQ = Foreign("ys.rsq_trad", "ys.rsq is another measure, the squared correlation.")

FUNCTIONS = {
    "accuracy_score": Foreign("ys.accuracy"),
    "average_precision_score": Foreign("ys.average_precision", event="1"),
    "balanced_accuracy_score": Foreign(
        "ys.recall", "Past two classes, ys.bal_accuracy is another measure.", options={"estimator": "macro"}
    ),
    "brier_score_loss": Foreign("ys.brier_class", "Past two classes it is half of scikit-learn's.", GREATER),
    "classification_report": Foreign("rf.per_class", members=("ys.precision", "ys.recall", "ys.f_meas")),
    "cohen_kappa_score": Foreign("ys.kap"),
    "confusion_matrix": Foreign(
        "ys.conf_mat", "Its table has the truth in columns, and scikit-learn's in rows.", around="{}.table.T"
    ),
    "conf_mat_vec": Foreign("ys.conf_mat"),
    "f1_score": Foreign("ys.f_meas", event="1"),
    "fbeta_score": Foreign("ys.f_meas", event="1"),
    "log_loss": Foreign("ys.mn_log_loss", event=GREATER),
    "make_scorer": Foreign("rf.scorer"),
    "matthews_corrcoef": Foreign("ys.mcc"),
    "mean_absolute_error": Foreign("ys.mae"),
    "mean_absolute_percentage_error": Foreign("ys.mape", "It is in percent.", around="{} / 100"),
    "mean_squared_error": Foreign("ys.mse"),
    "precision_recall_curve": Foreign("ys.pr_curve"),
    "precision_score": Foreign("ys.precision", event="1"),
    "r2_score": _RSQ,
    "r_squared": _RSQ,
    "recall_score": Foreign("ys.recall", event="1"),
    "roc_auc_score": Foreign("ys.roc_auc", event=GREATER),
    "root_mean_squared_error": Foreign("ys.rmse"),
    "auc": Foreign("ys.roc_auc"),
    "auroc": Foreign("ys.roc_auc"),
    "roc": Foreign("ys.roc_curve"),
    "kappa": Foreign("ys.kap"),
    "brier": Foreign("ys.brier_class"),
    "plot": Foreign("ys.autoplot"),
    "ConfusionMatrixDisplay": Foreign("ys.autoplot"),
    "boot": Foreign("rf.bootstrap"),
}

_GROW = (
    "It grows no forests. Save R's with saveRDS(), and open it with rf.read_rds(path); or pass scikit-learn's to "
    "rf.from_sklearn(model, y)."
)
_CONCORDANCE = (
    "A risk needs a minus sign, and rf.get_cindex gives 1 - C. For predicted times, use: "
    "ys.concordance_survival_vec(ys.Surv(time, status), predicted)"
)
_OWN = "Make it of your own function with ys.new_numeric_metric(fn, 'minimize')."
#: Names whose arguments do not carry over.
REMARKS = {
    "ys": "Use: from rfmetrics import yardstick as ys",
    "confusionMatrix": "caret takes the predictions first. Use: ys.conf_mat(data, truth, estimate)",
    "roc_test": "Use: rf.delong(data, truth, first, second)",
    "load": "Use: rf.read_rdata(path)",
    **dict.fromkeys(("rfsrc", "randomForest", "RandomForestClassifier", "imbalanced"), _GROW),
    **dict.fromkeys(
        ("concordance", "concordance_index", "concordance_index_censored", "cindex"), _CONCORDANCE
    ),
    **dict.fromkeys(("rmsle", "msle", "mean_squared_log_error", "median_absolute_error", "max_error"), _OWN),
}

_TRUTH = ("truth", "y", "valid", "obj")
_ESTIMATE = ("estimate", "yhat", "class_or_prob", "prob", "pred", "predicted")
#: Our names for a keyword. A function has at most one that applies, or the first does.
KEYWORDS = {
    bare(theirs): ours
    for names, ours in {
        "y_true y truth actual obs observed reference response": _TRUTH,
        "y_pred y_score y_prob y_proba yhat estimate pred predicted prediction predictor prob": _ESTIMATE,
        "df frame": ("data",),
        "X data new_data": ("newdata",),
        "pos_label positive pos_class event": ("event_level",),
        "sample_weight sample_weights weights weight case_weights": ("case_weights", "weights"),
        "group_by group": ("by",),
        "dropna skipna": ("na_rm",),
        "n_resamples n_boot n_bootstraps n_iter boot_n n R B": ("times",),
        "random_state": ("seed",),
        "confidence_level conf_level conf": ("level",),
        "status": ("censoring",),
        "stratify": ("strata",),
        "n_bins": ("bins",),
        "strategy": ("binning",),
        "threshold cutoff cutoffs": ("thresholds",),
        "kind": ("type",),
    }.items()
    for theirs in names.split()
}
#: Keywords that can be left out, and why.
NEEDLESS = {
    "zero_division": "There is no `zero_division`: an undefined value is NA, and is left out of an average, with a "
    "warning.",
    **dict.fromkeys(
        ("greater_is_better", "needs_proba", "needs_threshold", "response_method"),
        "A metric knows its direction, and which predictions it scores.",
    ),
}


def foreign(name: str) -> Foreign | None:
    """Only under its exact name does a function have scikit-learn's event."""
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    loose = {bare(theirs).removesuffix("score"): entry for theirs, entry in FUNCTIONS.items()}
    entry = loose.get(bare(name.removesuffix("_vec")).removesuffix("score"))
    return entry and entry._replace(event=None)
