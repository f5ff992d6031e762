"""The text that several functions' help shares, in NumPy's style. `compose` says how it is put together."""

#: Types that differ between a metric's frame form and its vector form.
TYPES = {
    "column": ("column name", "array-like"),
    "columns": ("column names, a list of them, or slice(first, last)", "array-like, 1-D or 2-D"),
    "outcomes": (
        "name of a Surv column, or a pair of names (time, status)",
        "Surv, or a pair (time, status)",
    ),
    "quantiles": ("name of a quantile_pred column, or dict of level to column name", "quantile_pred"),
}

COUNTS = (
    "\n\nTP and FN count the events predicted rightly and wrongly; TN and FP count the non-events likewise."
)

IMPORTS = {
    "np.": ">>> import numpy as np",
    "pd.": ">>> import pandas as pd",
    "rf.": ">>> import rfmetrics as rf",
    "ys.": ">>> from rfmetrics import yardstick as ys",
}

EXAMPLE_FILES = {
    name: f"The path is from the root of rfmetrics' repository. To make such a file in R:\n``{call}``."
    for name, call in {
        "forest.rds": "saveRDS(rfsrc(Species ~ Sepal.Length + Sepal.Width + Petal.Width, iris), path)",
        "mixed.rds": "saveRDS(rfsrc(Multivar(y1, y2) ~ ., data, importance = TRUE, cse = TRUE, csv = TRUE), path)",
        "quantiles.rds": "saveRDS(quantreg(y ~ ., data), path)",
        "session.RData": "save(folds, fit, file = path)",
    }.items()
}

_CURVES = """
*columns : columns
    The predicted probabilities of survival: a column for each `eval_time`, or tidymodels' ``.pred``,
    which has a table of times, probabilities and censoring weights for each subject.
eval_time : array-like
    The times at which to score. Needed, unless the predictions are tables that hold times and weights.
censoring : Surv, or a pair (time, status)
    The training set's outcomes, from which the censoring weights are estimated. With `eval_time`, give
    either this or `weight_censored`.
weight_censored : array-like, 2-D
    Censoring weights of your own: a row for each subject and a column for each `eval_time`.
na_rm : bool
    Whether to leave out what is missing; a missing prediction is left out at its own time only.
    If False, a missing prediction gives NA at its time, and a missing outcome a single NA in all.
case_weights
    They multiply the censoring weights.
"""

#: A function gets "any", then what `engine.help` chooses for a metric, and last its module's.
TOPICS = {
    "any": """
data : DataFrame
    A pandas, Polars or Arrow table with a row for each case, or a pandas ``groupby``.
by : column name or list of them
    Columns whose groups are scored apart, as after R's ``group_by()``. They lead the result's columns.
na_rm : bool
    Whether to leave out rows with a missing value. If False, such a row makes the value NA.
case_weights : column
    How much each row counts: 0 or more. By default all count alike.
weights_are : {"frequency", "importance"}
    Whether a row of weight 5 is five cases, or one case that matters five times as much.
    Needed if the weights are whole numbers and some are above 1.
estimator : {"binary", "macro", "macro_weighted", "micro"}
    "binary" scores the event, and is the default for two classes. "macro", the default for more, averages
    each class against the rest; "macro_weighted" does so by class size, and "micro" pools their counts.
event_level : "first", "second" or a label
    Which of two classes is the event, the "positive" one. By default a factor's first level, as in R.
    Plain labels, such as 0 and 1, have no default: name the event, as in ``event_level=1``.
prevalence : float
    The event's share of the population, from 0 to 1, for the predictive values. By default its share of
    the data. With more than two classes, this one number serves for each.
beta : float
    How many times more recall matters than precision in the F measure. 1 gives F1.
cause : int or label
    Which event the risks are for, by its status or its name. Needed if events compete.
level : float
    The confidence level of the intervals, between 0 and 1.
metric : metric or metric set
    The function itself, such as ``ys.recall``, or what `metric_set` or `metric_tweak` returns.
times : int
    How many resamples to draw, with replacement, from each group.
seed : int
    Makes the resamples repeatable. By default they differ from call to call.
method : {"percentile", "bca"}
    The limits are plain quantiles of the resampled values, or are corrected for bias and skew.
object : Forest
    A forest that R's ``rfsrc()`` grew, as `read_rds` returns it.
m_target : str
    The response to use, if the forest has several. By default the first.
subset : slice or array-like of bool
    The rows to score, by default all. Row numbers are refused, since R counts them from 1.
classNames : list or dict
    Names to show for the classes: a dict from class to name or, for classes numbered from 1, a list.
ax : matplotlib Axes, or a list of them
    Where to draw: one for each panel. By default a new figure.
""",
    # The forms of a metric, and its traits.
    "frame": """
return : DataFrame
    A row for each group, or just one: the name ``.metric``, the ``.estimator`` used and the value
    ``.estimate``. Polars in gives Polars out.
""",
    "vector": """
return : float
    The value. R's NA shows as ``nan``; `rf.is_nan` tells it from NaN.
""",
    "over time frame": """
return : DataFrame
    A row for each time, in each group: ``.metric``, ``.estimator``, ``.eval_time`` and the value
    ``.estimate``. Polars in gives Polars out.
""",
    "over time vector": """
return : DataFrame
    A row for each time: ``.eval_time`` and the value ``.estimate``.
""",
    "table": """
data
    Or a confusion table with the predictions in rows, which needs no `truth` or `estimate`.
""",
    "curve": """
na_rm : bool
    Whether to leave out rows with a missing value. If False, such a row is an error.
""",
    "weights repeat rows": """
case_weights
    A weight of 2 is the same as having the row twice.
""",
    "either event": """
event_level : "first", "second" or a label
    Which of two classes is the event. This metric has the same value for either.
""",
    "each class": """
event_level : "first", "second" or a label
    Not needed: each class has a turn as the event.
""",
    "two classes": """
truth : column
    The observed classes, of which there are two: a factor (see `rf.factor`) or plain labels.
*columns : columns
    The predicted probability of the event, as one column. Plain labels may have both classes' columns.
""",
    # Its family, and its kind.
    "classification": """
truth : column
    The observed classes: a factor (see `rf.factor`), or plain labels such as text or 0 and 1.
""",
    "class": """
estimate : column
    The predicted classes, not probabilities. If both are factors, it has the levels of `truth`.
""",
    "prob": """
*columns : columns
    The predicted probabilities: the event's column for two classes, and otherwise a column for each
    class, in level order. Plain labels may have both columns of ``predict_proba``.
estimator : {"binary", "macro", "macro_weighted"}
    "binary" scores the event, and is the default for two classes. "macro", the default for more, averages
    each class against the rest, and "macro_weighted" does so by class size.
event_level : "first", "second" or a label
    Which of two classes is the event: the one that a single column is for. By default a factor's first
    level. For plain labels name it, as in ``event_level=1``, unless the column is named after its class.
""",
    "ordered_prob": """
truth : column
    The observed classes: an ordered factor, from ``rf.factor(x, levels, ordered=True)``, or numbers.
*columns : columns
    The predicted probabilities: a column for each class, in level order, even if there are two.
""",
    "numeric": """
truth : column
    The observed numbers.
estimate : column
    The predicted numbers.
""",
    "quantile": """
truth : column
    The observed numbers.
estimate : quantiles
    The predicted quantiles of each case, with their levels.
""",
    "survival": """
truth : outcomes
    Each subject's follow-up time and status: 1 for an event and 0 for censored. See `Surv`.
""",
    "dynamic_survival": _CURVES,
    "integrated_survival": _CURVES,
    "static_survival": """
estimate : column
    The predicted survival times: higher means a later event. Negate a risk score first.
""",
    "linear_pred_survival": """
estimate : column
    The model's linear predictor for each subject.
""",
    "risk_survival": """
estimate : column
    The risk scores: higher means an earlier event.
""",
    "absolute_risk": """
truth : outcomes
    Each subject's follow-up time and status: 0 for censored and 1, 2, ... for the causes, or a factor whose
    first level is censoring.
*columns : columns
    The predicted probability of having had the `cause`: a column for each `eval_time`. Or a forest from
    `read_rds` or `predict`, whose curves are read as steps.
eval_time : float or array-like
    The times at which to score. They must be given, and lie before the end of follow-up.
censoring : Surv, or a pair (time, status)
    Outcomes to estimate the censoring weights from. By default the scored rows, of each group and resample.
""",
    # What metric_set() and its kin return.
    "set": """
*columns : column name
    The `estimate` may stand here, without its keyword.
estimate : column name
    Not used: these metrics score `columns`.
**options
    Those under Other Parameters. Each goes to every metric that has it.
strata : column name or list of them
    Columns within whose levels the rows are drawn, so that each level keeps its size.
clusters : column name or list of them
    Columns whose levels are drawn whole, such as patients with several rows each.
return : DataFrame
    A row for each metric, in each group: the name ``.metric``, the ``.estimator`` used and the value
    ``.estimate``. Polars in gives Polars out.
""",
    "mixed set": """
estimate
    To give each kind its own column, pass a dict with the keys "static", "linear_pred" or "risk".
""",
    "made at run time": """
estimator : str
    How to average over more than two classes: "macro", "macro_weighted" or "micro", if the metric has it.
event_level : "first", "second" or a label
    Which of two classes is the event, the "positive" one. By default a factor's first level, as in R.
    Plain labels need it wherever the value depends on it.
""",
    # Modules.
    "files.r.read": """
path : str or path
    The file, compressed or not.
""",
    "inference.area": """
pred : array-like, or a table of counts
    The mapped class of each sample. Without `valid`, a matrix of counts whose axis titles say which is
    the map and which the reference.
valid : array-like
    The reference class of each sample: what was found on the ground.
areas : dict or Series
    The area of each stratum, in any one unit.
strata : array-like
    The stratum that each sample was drawn from. By default its mapped class.
""",
    "prediction.estimator_classes": """
X : DataFrame or array-like
    The predictors: a frame, whose columns match by name, or an array in the order of ``feature_names_in_``.
""",
    "rbase.missing": """
x : scalar or array-like
    The values to test.
return : bool or ndarray of bool
    An answer for each value. A pandas Series or DataFrame gives one with the same labels.
""",
    "rfsrc.classes": """
y : array-like
    The observed classes: a factor (see `rf.factor`) or plain labels.
""",
    "rfsrc.imbalanced": """
obj : array-like or Forest
    The observed classes, beside `prob`; or a forest, which holds both.
prob : array-like, 1-D or 2-D
    The predicted probability of the rarer class, or a column for each class, summing to 1.
""",
    "rfsrc.multivariate": """
obj : Forest
    A forest of one or more responses, from `read_rds`, or its prediction, from `predict`.
standardize : bool
    Whether to divide a numeric response's values by its variance, so that responses can be compared.
pretty : bool
    If True, only the overall values of each response or competing event. If False, a `Record` by
    response that keeps each class's too.
""",
    "rfsrc.precision_recall": """
truth : array-like
    The observed classes. The positive one is 1 for 0/1 labels, and otherwise the rarer (the first, on a tie).
yhat : array-like, 1-D or 2-D
    The positive class's scores, or a column for each class.
""",
    "rfsrc.probabilities": """
y : array-like
    The observed classes: a factor (see `rf.factor`) or plain labels.
prob : array-like, 2-D
    The predicted probabilities: a row for each case and a column for each class, in level order.
""",
    "rfsrc.quantiles": """
o : Forest
    What R's ``quantreg()`` returned, from `read_rds`.
pretty : bool
    Whether a single response's result comes bare. Several always come in a `Record` by response.
""",
    "rfsrc.survival": """
o : Forest or dict
    A survival forest from `read_rds` or `predict`, or any model's curves from `survival_forest`.
cens_model : "km" or array-like
    The chance G of being uncensored: the training set's Kaplan-Meier curve, or your own matrix shaped
    like the predictions. R's "rfsrc" would grow a forest, and is refused.
times : array-like
    The times at which to score. By default the forest's ``time.interest``.
conf_int : bool or float
    True for pointwise 95% intervals, or another level, such as 0.9.
""",
    "yardstick.curves": """
*columns
    With more than two classes each gets a curve against the rest, named in the result's ``.level``.
""",
    "yardstick.custom": """
fn : callable
    ``fn(truth, estimate, **options)``, which gets the complete rows of one group. It also gets
    `case_weights`, if any are given.
direction : {"maximize", "minimize", "zero"}
    Whether the best value is the highest, the lowest or the nearest to 0.
range : (float, float)
    The least and the greatest value that it can have.
name : str
    What ``.metric`` shows. By default the name of `fn`, less any ``_vec``.
return : metric
    A function of a frame and its columns, for sets, tweaks and groups. Its ``help()`` says how to call it.
""",
    "yardstick.fairness": """
by : column name
    The sensitive column, such as "sex", whose groups are compared. Missing values form a group of their own.
return : metric
    Call it as ``metric(data, truth, estimate=...)``, or put it in a set. Its table also has ``.by``.
""",
    "yardstick.numeric_losses": """
delta : float
    The size of error at which the loss turns from quadratic to linear: 0 or more.
""",
}
