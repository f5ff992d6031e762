"""What a newcomer types fails with a call to use, and that call gives the number that was meant."""

import inspect
import linecache
import pickle
import pydoc
import re
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics as sk
from dask.callbacks import Callback
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.advice.attempt import public
from rfmetrics.advice.foreign import FUNCTIONS, KEYWORDS

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 2))
y = (X[:, 0] + rng.normal(size=200) > 0.4).astype(int)
model = LogisticRegression().fit(X, y)
P, yhat, w = model.predict_proba(X), model.predict(X), rng.random(200)
p, a = P[:, 1], rng.random(200) + 1
b = 0.8 * a + rng.normal(size=200) / 8
d = pd.DataFrame({"y": y, "yhat": yhat, "p": p, "a": a, "b": b, "w": w})
df, two, polars = ys.hpc_cv, ys.two_class_example, pl.from_pandas(d)
obs, pred, SORTED = df.obs.astype(str), df.pred.astype(str), df[["F", "L", "M", "VF"]]
SPEEDS = ["VF", "F", "M", "L"]
factor = pd.Series(pd.Categorical(y))
cm, by_fold = ys.conf_mat(df, "obs", "pred"), ys.conf_mat(df, "obs", "pred", by="Resample")
o, scored = rf.read_rds("docs/data/forest.rds"), rf.read_rds("docs/data/test.rds")  # both are R's
new = scored["xvar"]
on_dask = dd.from_pandas(df, 2)
both = ys.metric_set(ys.rmse, ys.mae)

ACCURACY, AUC, F1 = sk.accuracy_score(y, yhat), sk.roc_auc_score(y, p), sk.f1_score(y, yhat)
OF_SPEEDS, RMSE = sk.accuracy_score(obs, pred), sk.root_mean_squared_error(a, b)
HAND_TILL, AUC_OF_TWO = (
    sk.roc_auc_score(obs, SORTED, multi_class="ovo"),
    sk.roc_auc_score(two.truth, two.Class2),
)
COUNTS = sk.confusion_matrix(obs, pred, labels=SPEEDS)
FOLDS = [sk.accuracy_score(fold.obs, fold.pred) for _, fold in df.groupby("Resample")]
COMPARABLE = (a[:, None] < a) & (y[:, None] == 1)
HARRELL = (b[:, None] < b)[COMPARABLE].mean()


def run(code, source=True):
    """As a notebook's cell, whose source is kept, or at a bare prompt."""
    linecache.cache["<cell>"] = len(code), None, [code] * source, "<cell>"
    try:
        return eval(compile(code, "<cell>", "eval"), dict(globals()))
    finally:
        del linecache.cache["<cell>"]


def message(code, source=True):
    with pytest.raises((rf.InputError, TypeError, AttributeError, KeyError)) as refusal:
        run(code, source)
    return "\n".join([str(refusal.value), *getattr(refusal.value, "__notes__", ())])


def advised(code, source=True):
    """The call in the message. Where it offers either event, ours is 1."""
    return re.search(r"(?:Use|order.*use|of 1, use): (.*)$", message(code, source))[1]


def followed(code, source=True):
    call = advised(code, source)
    try:
        return run(call)
    except rf.InputError as refusal:
        return run(f"{call[:-1]}, {re.search(r'event_level=1', str(refusal))[0]})")


def numbers(result):
    if isinstance(result, list):
        return np.concatenate(list(map(numbers, result)))
    if isinstance(result, ys.ConfMat):
        return numbers(result.table.T)
    column = next(
        (name for name in (".estimate", ".observed") if name in getattr(result, "columns", ())), None
    )
    return np.ravel(result if column is None else result[column])


ATTEMPTS = {
    # Vectors and frames
    "ys.accuracy(y, yhat)": ACCURACY,
    "ys.accuracy(df.obs, df.pred)": OF_SPEEDS,
    "ys.accuracy(list(y), list(yhat))": ACCURACY,
    "ys.accuracy(estimate=yhat, truth=y)": ACCURACY,
    "ys.rmse(a, b)": RMSE,
    "ys.roc_auc(y, p)": AUC,
    "ys.roc_auc(y, model.predict_proba(X))": AUC,
    "ys.f_meas(y, yhat)": F1,
    "ys.conf_mat(y, yhat)": sk.confusion_matrix(y, yhat),
    "ys.accuracy(df, df.obs, df.pred)": OF_SPEEDS,
    "ys.mae(polars, polars['a'], polars['b'])": sk.mean_absolute_error(a, b),
    "ys.rmse(d, 'a', d.b * 2)": sk.root_mean_squared_error(a, 2 * b),
    "ys.rmse(d, 'a', 'b', case_weights=w)": sk.root_mean_squared_error(a, b, sample_weight=w),
    "ys.accuracy_vec(df, 'obs', 'pred')": OF_SPEEDS,
    "ys.accuracy_vec(df.obs, df.pred, by=df.Resample)": FOLDS,
    "ys.rsq_trad('a', 'b', data=d)": sk.r2_score(a, b),
    "ys.rsq_trad(d, 'b', truth='a', weights='w')": sk.r2_score(a, b, sample_weight=w),
    "ys.roc_auc(two, truth='truth', estimate='Class1')": AUC_OF_TWO,
    "ys.f_meas(d, 'y', 'yhat', 2)": sk.fbeta_score(y, yhat, beta=2),
    "rf.get_auc(y, p)": AUC,
    "rf.bootstrap(ys.roc_auc, 20)(obs, SORTED.to_numpy())": HAND_TILL,
    "rf.calibration_curve(y, model.predict_proba(X))": calibration_curve(y, p, n_bins=10)[0],
    "ys.specificity_score(y, yhat)": sk.recall_score(y, yhat, pos_label=0),
    "rf.get_auc(df, 'obs', 'VF', 'F', 'M', 'L')": HAND_TILL,
    # The other module, and R's spelling
    "rf.accuracy(df, 'obs', 'pred')": OF_SPEEDS,
    "rf.accuracy(y, yhat)": ACCURACY,
    "rf.conf_mat(df, 'obs', 'pred')": COUNTS,
    "ys.get_auc(y, P)": AUC,
    "rf.get.auc(y, P)": AUC,
    "rf.get.brier.error(y, P, normalized=False)": sk.brier_score_loss(y, p),
    "ys.roc.auc(two, 'truth', 'Class1')": AUC_OF_TWO,
    "ys.RMSE(a, b)": RMSE,
    "ys.rmse_vec(a, b, **{'na.rm': True})": RMSE,
    "ys.rmse_vec(a, b, na_rm='TRUE')": RMSE,
    "ys.kappa(df, 'obs', 'pred')": sk.cohen_kappa_score(obs, pred),
    # R's syntax
    "ys.rsq_trad(d, 'a ~ b')": sk.r2_score(a, b),
    "ys.roc_auc('truth ~ Class1', data=two)": AUC_OF_TWO,
    "ys.roc_auc(df, 'obs', 'VF:L')": HAND_TILL,
    "ys.roc_auc(df, 'obs ~ VF + F + M + L')": HAND_TILL,
    # scikit-learn's functions
    "ys.accuracy_score(y, yhat)": ACCURACY,
    "rf.f1_score(factor, yhat)": F1,
    "ys.f1_score(y, yhat, pos_label=0)": sk.f1_score(y, yhat, pos_label=0),
    "ys.f1_score(obs, pred, average='weighted')": sk.f1_score(obs, pred, average="weighted"),
    "ys.fbeta_score(y, yhat, beta=2)": sk.fbeta_score(y, yhat, beta=2),
    "ys.precision_score(y_true=y, y_pred=yhat)": sk.precision_score(y, yhat),
    "ys.recall_score(y + 1, yhat + 1)": sk.recall_score(y + 1, yhat + 1),
    "ys.roc_auc_score(y + 1, p)": AUC,
    "ys.roc_auc_score(factor, P[:, 1])": AUC,
    "ys.roc_auc_score(y, p, max_fpr=0.2)": sk.roc_auc_score(y, p, max_fpr=0.2),
    "ys.roc_auc_score(obs, SORTED, multi_class='ovo')": HAND_TILL,
    "ys.average_precision_score(y, p)": sk.average_precision_score(y, p),
    "ys.balanced_accuracy_score(obs, pred)": sk.balanced_accuracy_score(obs, pred),
    "ys.log_loss(y, p)": sk.log_loss(y, p),
    "ys.log_loss(y, P)": sk.log_loss(y, P),
    "ys.brier_score_loss(y, p)": sk.brier_score_loss(y, p),
    "ys.matthews_corrcoef(obs, pred)": sk.matthews_corrcoef(obs, pred),
    "ys.cohen_kappa_score(y, yhat, weights='linear')": sk.cohen_kappa_score(y, yhat, weights="linear"),
    "ys.confusion_matrix(y, yhat)": sk.confusion_matrix(y, yhat),
    "ys.confusion_matrix(y, yhat, normalize='true')": sk.confusion_matrix(y, yhat, normalize="true"),
    "ys.confusion_matrix(y, yhat, normalize='pred')": sk.confusion_matrix(y, yhat, normalize="pred"),
    "ys.classification_report(obs, pred)": sk.precision_recall_fscore_support(obs, pred)[:3],
    "ys.r2_score(a, b)": sk.r2_score(a, b),
    "ys.r2(d, 'a', 'b')": sk.r2_score(a, b),
    "ys.mean_squared_error(a, b, squared=False)": RMSE,
    "ys.root_mean_squared_error(a, b)": RMSE,
    "ys.mean_absolute_error(a, b)": sk.mean_absolute_error(a, b),
    "ys.mean_absolute_percentage_error(a, b)": sk.mean_absolute_percentage_error(a, b),
    # Its keywords
    "ys.precision_vec(y, yhat, pos_label=1)": sk.precision_score(y, yhat),
    "ys.precision(y, yhat, pos_label=0, zero_division=0)": sk.precision_score(y, yhat, pos_label=0),
    "ys.sens(two, 'truth', 'predicted', positive='Class2')": sk.recall_score(
        two.truth, two.predicted, pos_label="Class2"
    ),
    "ys.f_meas(df, 'obs', 'pred', estimator='weighted')": sk.f1_score(obs, pred, average="weighted"),
    "ys.f_meas_vec(obs, pred, average='macro')": sk.f1_score(obs, pred, average="macro"),
    "ys.precision_vec(y, yhat, average='micro')": sk.precision_score(y, yhat, average="micro"),
    "ys.recall_vec(obs, pred, average=None)": sk.recall_score(obs, pred, average=None),
    "ys.roc_auc(df, 'obs', SPEEDS, multi_class='ovr')": sk.roc_auc_score(obs, SORTED, multi_class="ovr"),
    "ys.roc_auc(df, 'obs', SPEEDS, multi_class='ovr', average='weighted')": sk.roc_auc_score(
        obs, SORTED, multi_class="ovr", average="weighted"
    ),
    "ys.accuracy_vec(y_true=y, y_pred=yhat, sample_weight=w)": sk.accuracy_score(y, yhat, sample_weight=w),
    "ys.accuracy(df, 'obs', 'pred', group_by='Resample')": FOLDS,
    "rf.get_brier_error(y, P, normalize=False)": sk.brier_score_loss(y, p),
    # Sets, intervals and thresholds
    "both(a, b)": [RMSE, sk.mean_absolute_error(a, b)],
    "ys.metric_set(ys.accuracy, ys.roc_auc)(two, 'truth', 'predicted', 'Class1')": [
        sk.accuracy_score(two.truth, two.predicted),
        AUC_OF_TWO,
    ],
    "ys.metric_set(ys.f_meas, ys.accuracy)(y, yhat, pos_label=1)": [F1, ACCURACY],
    "rf.bootstrap(ys.rmse, 20)(a, b)": RMSE,
    "rf.bootstrap(ys.rmse, d, 'a', 'b', n_resamples=20, random_state=1)": RMSE,
    "rf.bootstrap(ys.rmse(d, 'a', 'b'), times=20)": RMSE,
    "rf.per_class(ys.recall)(y, yhat)": sk.recall_score(y, yhat, average=None),
    "rf.threshold_perf(y, p, threshold=0.3, metrics=[ys.sens, ys.ppv])": [
        sk.recall_score(y, p >= 0.3),
        sk.precision_score(y, p >= 0.3),
    ],
    "rf.calibration_curve(y, p, n_bins=5)": calibration_curve(y, p, n_bins=5)[0],
    "rf.delong(y, p)": AUC,
    # Results
    "cm.accuracy()": OF_SPEEDS,
    "cm.f_meas(estimator='macro')": sk.f1_score(obs, pred, average="macro"),
    "cm.ravel()": COUNTS,
    "cm[0, 1]": COUNTS[1, 0],
    "ys.accuracy(by_fold)": FOLDS,
    "rf.classAcc(df.pred, df.obs).Kappa": sk.cohen_kappa_score(obs, pred),
    # Survival and forests
    "ys.concordance_survival(d, 'Surv(a, y) ~ b')": HARRELL,
    "ys.concordance_survival(d, 'a', 'y', 'b')": HARRELL,
    "ys.concordance_survival_vec(a, y, b)": HARRELL,
    "o.predict_proba(new)": scored["predicted"],
    "o.predicted.oob": o["predicted.oob"],
    "o['predicted_oob']": o["predicted.oob"],
}


@pytest.mark.parametrize("code", ATTEMPTS)
def test_following_the_message_gives_the_right_number(code):
    np.testing.assert_allclose(numbers(followed(code)), np.ravel(ATTEMPTS[code]), rtol=1e-9)


MAKERS = {
    "ys.metric_set([ys.accuracy, ys.kap])": [ACCURACY, sk.cohen_kappa_score(y, yhat)],
    "ys.metric_set('accuracy', 'f1')": [ACCURACY, F1],
    "ys.metric_set(sk.accuracy_score, sk.balanced_accuracy_score)": [
        ACCURACY,
        sk.balanced_accuracy_score(y, yhat),
    ],
    "ys.f_meas(beta=2, event_level=1)": sk.fbeta_score(y, yhat, beta=2),
    "ys.metric_set({'share': ys.accuracy})": ACCURACY,
    "rf.metric_set(ys.accuracy)": ACCURACY,
    "ys.bootstrap('accuracy', R=20, level=95)": ACCURACY,
}


@pytest.mark.parametrize("code", MAKERS)
def test_following_the_message_gives_the_right_metric(code):
    np.testing.assert_allclose(numbers(followed(code)(d, "y", "yhat")), MAKERS[code])


SCORERS = {
    "rf.scorer('f1_weighted')": "f1_weighted",
    "rf.scorer('neg_log_loss')": "neg_log_loss",
    "rf.scorer(ys.f_meas, pos_label=1)": "f1",
    "rf.make_scorer(ys.roc_auc, needs_proba=True)": "roc_auc",
    "cross_val_score(model, X, y, scoring=ys.accuracy, error_score='raise')": "accuracy",
}


@pytest.mark.parametrize("code", SCORERS)
def test_following_the_message_gives_the_right_scorer(code):
    ours, theirs = (cross_val_score(model, X, y, scoring=s, cv=2) for s in (followed(code), SCORERS[code]))
    np.testing.assert_allclose(ours, theirs)


def test_following_the_message_gives_the_right_map_classes_and_plot():
    assert (
        followed("rf.classAcc(df, 'pred', 'obs')").confMatrix.loc[SPEEDS, SPEEDS].to_numpy().tolist()
        == COUNTS.T.tolist()
    )
    assert list(followed("o.predict(new)")) == list(scored["class"])
    assert len(followed("cm.plot()").patches) == COUNTS.size
    for code in "cm.plot(kind='heatmap')", "ys.plot(cm, 'heatmap')":
        assert followed(code).images[0].get_array().tolist() == COUNTS.T.tolist()


@pytest.mark.parametrize(
    ("code", "call"),
    [
        ("ys.accuracy(y, yhat)", "ys.accuracy_vec(y, yhat)"),
        ("ys.rmse(d.a, d.b)", "ys.rmse_vec(d['a'], d['b'])"),
        ("ys.rmse([1, 2], a[:2])", "ys.rmse_vec([1, 2], <argument 2>)"),
        ("ys.roc_auc(df, 'obs', 'VF:L')", "ys.roc_auc(df, 'obs', slice('VF', 'L'))"),
        ("ys.r2_score(a, b)", "ys.rsq_trad_vec(y_true, y_pred)"),
        ("rf.accuracy(y, yhat)", "ys.accuracy"),
        ("cm.plot()", "ys.autoplot(cm)"),
    ],
)
def test_without_source_the_call_is_built_from_variables(code, call):
    assert advised(code, source=False) == call


@pytest.mark.parametrize(
    "code",
    [
        "ys.roc_auc(df, 'obs', SPEEDS, average='micro')",
        "ys.roc_auc(df, 'obs', SPEEDS, multi_class='ovo', average='weighted')",
        "ys.recall_vec(obs, pred, average='samples')",
        "ys.recall_vec(obs, pred, average='macro', labels=['F', 'M'])",
        "ys.accuracy_score(y, yhat, normalize=False)",
        "ys.recall_vec(y, yhat, event_level=1, pos_label=0)",
        "ys.conf_mat(d.y[::-1], d.yhat)",  # a frame of them would align the rows
        "ys.rmse(d, 'a', d.b[::-1])",
        "rf.delong(y, P)",  # its second column would be a second model
        "ys.rmsle(a, b)",
        "ys.wmape(a, b)",
        "ys.median_absolute_error(a, b)",
        "rf.scorer('neg_mean_absolute_percentage_error')",
    ],
)
def test_no_call_is_offered_where_it_would_give_another_number(code):
    assert not re.search("Use: |Did you mean", message(code))


def test_the_advice_chooses_no_event_and_drops_no_name():
    assert "event_level" not in advised("ys.roc_auc(y, p)")
    assert "first level is the event" in message("ys.auc(factor, p)")
    assert "Class2" in message(advised("ys.roc_curve(two.truth, two.Class2)"))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("ys.acuracy", "Did you mean ys.accuracy?"),
        ("ys.rsme", "Did you mean ys.rmse?"),
        ("ys.mae(d[['a', 'b']])", "name its columns, from 'a', 'b'"),
        ("rf.error_matrix(df, 'pred', 'obs')", "rf.error_matrix(pred=df['pred'], valid=df['obs'])"),
        ("rf.hpc_cv.head()", "Use: ys.hpc_cv"),
        ("rf.conf_mat(y, SPEEDS)", "ys.conf_mat"),
        ("rf.ys", "from rfmetrics import yardstick as ys"),
        ("rf.randomForest", "grows no forests"),
        ("rf.rfsrc('obs ~ .', df)", "grows no forests"),
        ("rf.get_mv_error(model)", "rf.from_sklearn(model, y)"),
        ("ys.accuracy_vec(y, P)", "model.predict(X)"),
        ("rf.bootstrap(df, 'obs', 'pred')", "`metric` holds a DataFrame"),
        ("rf.classAcc(pred, obs).overall", "'overallAcc'"),
    ],
)
def test_other_attempts_are_pointed_the_right_way(code, words):
    assert words in message(code)


def test_advice_computes_nothing_on_dask():
    started = []
    with Callback(start=started.append):
        assert "Did you mean 'VF'" in message("ys.roc_auc(on_dask, 'obs', ['vf', 'F', 'M', 'L'])")
    assert not started


def test_the_arguments_of_a_go_between_are_not_taken_for_ours():
    call = advised("df.pipe(ys.accuracy, 'obs ~ pred')")  # pandas may pass on a copy, which has no name
    assert call in {f"ys.accuracy({frame}, 'obs', 'pred')" for frame in ("df", "<argument 1>")}


def test_an_import_is_answered_too():
    with pytest.raises(ImportError, match=r"Use: from rfmetrics\.yardstick import accuracy$"):
        from rfmetrics import accuracy  # noqa: F401
    with pytest.raises(ImportError, match=r"ys\.f_meas_vec"):
        from rfmetrics.yardstick import f1_score  # noqa: F401


def test_the_tables_name_what_exists_and_add_no_alias():
    functions = [getattr(module, name) for module in (rf, ys) for name in module.__all__]
    keywords = {
        name for f in filter(inspect.isfunction, functions) for name in inspect.signature(f).parameters
    }
    assert {name for names in KEYWORDS.values() for name in names} <= keywords | {"strata"}
    for theirs, entry in FUNCTIONS.items():
        assert callable(public(entry.ours))
        assert not any(hasattr(module, theirs) or theirs in dir(module) for module in (rf, ys))


@pytest.mark.parametrize("function", [ys.sens, ys.sens_vec, ys.metric_set, rf.get_auc, rf.bootstrap])
def test_functions_still_pickle_and_describe_themselves(function):
    assert pickle.loads(pickle.dumps(function)) is function
    first = next(iter(inspect.signature(function).parameters))
    assert first != "args"
    assert re.search(
        rf"{function.__name__}\(\s*\*?{first}", pydoc.render_doc(function, renderer=pydoc.plaintext)
    )


@pytest.mark.parametrize("result", [cm, by_fold, o, rf.classAcc(pred, obs)], ids=type)
def test_results_still_pickle_and_lack_what_they_lack(result):
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert not hasattr(result, "predict")


def test_importing_and_probing_load_nothing():
    code = (
        "import sys, rfmetrics as rf; print(hasattr(rf, 'accuracy'), {'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False set()\n"
