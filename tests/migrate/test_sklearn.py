"""Forests from scikit-learn, and scorers for it."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics as sk
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS

X, CODES = make_classification(150, n_informative=4, n_classes=3, flip_y=0.2, random_state=0)
# R sorts these as ash, Bog, dry and no, Yes; scikit-learn puts the capitals first.
THREE, TWO = np.array(["dry", "ash", "Bog"])[CODES], np.where(CODES == 0, "Yes", "no")
WEIGHTS = np.linspace(0.1, 3, len(X))
XR, YR = make_regression(60, 3, noise=5, bias=500, random_state=0)


def forest(y, **options):
    return RandomForestClassifier(**{"n_estimators": 40, "random_state": 0} | options).fit(X, y)


def test_columns_are_named_and_in_r_s_order():
    model = forest(THREE, oob_score=True)
    result = rf.from_sklearn(model, THREE)
    assert list(result["predicted.oob"]) == list(result["yvar"].categories) == ["ash", "Bog", "dry"]
    np.testing.assert_array_equal(result["predicted.oob"][model.classes_], model.oob_decision_function_)
    assert ys.accuracy_vec(result["yvar"], result["class.oob"]) == model.oob_score_
    want = sk.roc_auc_score(THREE, model.oob_decision_function_, multi_class="ovo")
    assert rf.get_auc(result["yvar"], result["predicted.oob"]) == pytest.approx(want, rel=1e-12)


def test_test_data_on_the_levels_of_a_factor():
    model, rows = forest(THREE), CODES > 0
    result = rf.from_sklearn(model, rf.factor(THREE[rows], ["dry", "fen", "Bog", "ash"]), X=X[rows])
    assert list(result["predicted"]) == ["dry", "fen", "Bog", "ash"]
    assert not result["predicted"]["fen"].any()
    np.testing.assert_array_equal(result["predicted"][model.classes_], model.predict_proba(X[rows]))
    assert list(result["class"]) == list(model.predict(X[rows]))
    assert list(rf.from_sklearn(model, THREE[rows], X=X[rows])["predicted"]) == ["ash", "Bog", "dry"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ensemble", [RandomForestClassifier, BaggingClassifier])
def test_a_row_never_out_of_bag_is_na(ensemble):
    model = ensemble(n_estimators=2, oob_score=True, random_state=0).fit(X, TWO)
    never = np.isin(np.arange(len(X)), np.intersect1d(*model.estimators_samples_))
    result = rf.from_sklearn(model, TWO)
    assert never.any()
    assert result["predicted.oob"].isna().all(axis=1).tolist() == never.tolist()
    assert result["class.oob"].isna().tolist() == never.tolist()
    assert rf.get_imbalanced_performance(result)["n.minority"] == np.sum(TWO == "Yes")


def test_a_pipeline_in_a_search_stands_for_its_forest():
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(40, oob_score=True, random_state=0))
    search = GridSearchCV(pipeline, {}, cv=2).fit(X, CODES == 0)
    got = rf.from_sklearn(search, CODES == 0)["predicted.oob"]
    np.testing.assert_array_equal(got, search.best_estimator_[-1].oob_decision_function_)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rf.from_sklearn(RandomForestClassifier(), TWO), "not a fitted classifier"),
        (lambda: rf.from_sklearn(forest(np.c_[CODES, CODES]), CODES), "one response"),
        (lambda: rf.from_sklearn(forest(TWO), TWO), "oob_score=True"),
        (lambda: rf.from_sklearn(forest(TWO, oob_score=True), TWO[:50]), "50 labels for 150"),
        (lambda: rf.from_sklearn(forest(TWO), THREE, X=X), "none of the model's classes"),
        (lambda: rf.scorer(ys.roc_auc)(LinearSVC().fit(X, TWO), X, TWO), "no probabilities"),
        (lambda: rf.scorer(ys.sens)(forest(TWO), X, TWO), "event_level="),
        (lambda: rf.scorer(ys.pr_auc)(forest(TWO), X, TWO), "event_level="),
        (lambda: rf.scorer(ys.roc_curve), "single number"),
        (lambda: rf.scorer(ys.equal_opportunity("sex")), "function of"),
        (lambda: rf.scorer(ys.concordance_survival), "function of"),
        (lambda: rf.scorer(rf.bootstrap(ys.accuracy)), "not a metric"),
        (lambda: rf.scorer(rf.per_class(ys.sens)), "one number"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rf.InputError, match=message):
        call()


def test_a_misspelt_option_is_caught_before_any_fit():
    with pytest.raises(TypeError, match="beta"):
        rf.scorer(ys.f_meas, bta=2)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("event", ["Yes", "no"])
def test_sign_event_and_weights_agree_with_scikit_learn(event, weights):
    model = LogisticRegression().fit(X, TWO)
    p, is_event = model.predict_proba(X)[:, list(model.classes_).index(event)], event == TWO
    wanted = {
        ys.sens: sk.recall_score(is_event, model.predict(X) == event, sample_weight=weights),
        ys.average_precision: sk.average_precision_score(is_event, p, sample_weight=weights),
        ys.roc_auc: sk.roc_auc_score(is_event, p, sample_weight=weights),
        ys.mn_log_loss: -sk.log_loss(is_event, p, sample_weight=weights),
    }
    as_factor = rf.factor(TWO, sorted(model.classes_, key=lambda label: label != event))
    for metric, want in wanted.items():
        assert rf.scorer(metric, event_level=event)(model, X, TWO, weights) == pytest.approx(want, rel=1e-12)
        assert rf.scorer(metric)(model, X, as_factor, weights) == pytest.approx(want, rel=1e-12)


def test_a_bias_of_either_sign_is_a_loss():
    scores = [rf.scorer(ys.msd)(DummyRegressor().fit(XR, YR + bias), XR, YR) for bias in (-3, 0, 3)]
    assert scores == pytest.approx([-3, 0, -3], abs=1e-10)


SCALAR = [
    m for m in METRICS.values() if m.formula and m.kind.name in ("class", "prob", "ordered_prob", "numeric")
]


@pytest.mark.parametrize("metric", SCALAR, ids=lambda metric: metric.name)
def test_every_scalar_metric_is_a_scorer_that_pickles(metric):
    scorer = pickle.loads(pickle.dumps(rf.scorer(metric.function)))
    sign = {"maximize": lambda x: x, "minimize": lambda x: -x, "zero": lambda x: -abs(x)}[metric.direction]
    if metric.kind.name == "numeric":
        model = Ridge().fit(XR, YR)
        assert scorer(model, XR, YR.round()) == sign(metric.vector(YR.round(), model.predict(XR)))
        return
    for labels in [TWO] if metric.name == "get_pr_auc" else [TWO, THREE]:
        model, y = LogisticRegression().fit(X, labels), rf.factor(labels, ordered=True)
        estimate = pd.DataFrame(model.predict_proba(X), columns=model.classes_)[y.categories]
        if metric.kind.name == "class":
            estimate = model.predict(X)
        elif labels is TWO and "event_level" in metric.options:
            estimate = estimate["no"]
        want = np.ravel((metric.vector or metric.function)(y, estimate))[0]
        assert scorer(model, X, y) == pytest.approx(sign(want), rel=1e-12)


@pytest.mark.parametrize("metric", [m for m in SCALAR if "event_level" in m.options], ids=lambda m: m.name)
def test_no_event_is_needed_only_where_it_makes_no_difference(metric):
    model = LogisticRegression().fit(X, TWO)
    either = [rf.scorer(metric.function, event_level=event)(model, X, TWO) for event in ("no", "Yes")]
    if either[0] == pytest.approx(either[1], rel=1e-12):
        assert rf.scorer(metric.function)(model, X, TWO) == pytest.approx(either[0], rel=1e-12)
    else:
        with pytest.raises(rf.InputError, match="event"):
            rf.scorer(metric.function)(model, X, TWO)


def test_in_two_processes():
    both = rf.scorer(ys.metric_set(ys.accuracy, rf.get_auc, ys.metric_tweak("f1", ys.f_meas, beta=1)))
    got = cross_validate(LogisticRegression(), X, THREE, scoring=both, n_jobs=2, error_score="raise")
    want = cross_validate(LogisticRegression(), X, THREE, scoring=["accuracy", "roc_auc_ovo", "f1_macro"])
    for ours, theirs in ("accuracy", "accuracy"), ("get_auc", "roc_auc_ovo"), ("f1", "f1_macro"):
        np.testing.assert_allclose(got[f"test_{ours}"], want[f"test_{theirs}"], rtol=1e-12)


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_hands_its_weights_to_the_scorer(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        model, scoring = (
            LogisticRegression(),
            {"ours": rf.scorer(ys.mn_log_loss), "theirs": sk.get_scorer("neg_log_loss")},
        )
        if routing:
            model.set_fit_request(sample_weight=True)
            scoring = {name: x.set_score_request(sample_weight=True) for name, x in scoring.items()}
        search = GridSearchCV(
            model, {"C": [0.01, 1]}, scoring=scoring, refit="ours", n_jobs=2, error_score="raise"
        )
        results = search.fit(X, THREE, sample_weight=WEIGHTS).cv_results_
    np.testing.assert_allclose(results["mean_test_ours"], results["mean_test_theirs"], rtol=1e-12)


def test_get_cindex_scores_a_models_risks():
    class FirstColumnIsRisk:
        def predict(self, X):
            return X[:, 0]

    y = np.array([(True, 1.0), (True, 2.0), (False, 3.0)], dtype=[("event", bool), ("time", float)])
    risks = np.array([[3.0], [1.0], [2.0]])  # one of the three comparable pairs is in the wrong order
    assert rf.scorer(rf.get_cindex)(FirstColumnIsRisk(), risks, y) == pytest.approx(-1 / 3)
