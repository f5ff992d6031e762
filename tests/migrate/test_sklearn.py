"""Forests from scikit-learn, and scorers for it."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics as sk
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, RidgeClassifierCV
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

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
        (lambda: rf.scorer(ys.average_precision)(forest(TWO), X, TWO), "event_level="),
        (lambda: rf.scorer(ys.roc_curve), "single number"),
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
CLASS_METRICS = [m for m in SCALAR if m.kind.name == "class"]


@pytest.mark.parametrize("metric", SCALAR, ids=lambda metric: metric.name)
def test_every_scalar_metric_is_a_scorer_that_pickles(metric):
    scorer = pickle.loads(pickle.dumps(rf.scorer(metric.function)))
    sign = {"maximize": lambda x: x, "minimize": lambda x: -x, "zero": lambda x: -abs(x)}
    sign = (sign | {"one": lambda x: -abs(x - 1)})[metric.direction]
    if metric.kind.name == "numeric":
        model = Ridge().fit(XR, YR)
        assert scorer(model, XR, YR.round()) == sign(metric.vector(YR.round(), model.predict(XR)))
        return
    for labels in [TWO] if metric.two_classes else [TWO, THREE]:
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
    # The event settles the intercept's sign, which its score hides.
    if either[0] == pytest.approx(either[1], rel=1e-12) and metric.direction != "zero":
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


class Echo:
    """A model whose predictions are its `X`."""

    def __init__(self, classes=None):
        self.classes_ = np.array(classes)

    def predict(self, X):
        return np.asarray(X)

    predict_proba = predict


quiet = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
OLD_LOGISTIC_CV = tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 8)


def good_and_bad_predictions(kind, classes):
    """The truth, predictions with one small mistake in each class, and ways to do worse."""
    if kind == "numeric":
        y = np.arange(1.0, 13)
        good = y + np.tile([0.1, -0.1], 6)
        broken = [np.r_[y[:-1], value] for value in (np.nan, np.inf)]
        return y, good, [np.full(12, 3.5), 20.5 - y, np.full(12, np.nan), *broken]
    y = np.repeat(np.arange(classes), 10)
    if kind == "class":
        return y, np.roll(y, 1), [(y + 1) % classes, np.r_[y[:-1], np.nan]]
    sure = np.eye(classes)[y]
    good = 0.9 * sure + 0.1 / classes
    half_wrong = np.where(np.arange(len(y))[:, None] % 2, sure, np.roll(sure, 1, axis=1))
    broken = [np.r_[sure[:-1], np.full((1, classes), value)] for value in (np.nan, np.inf)]
    return y, good, [np.full(sure.shape, 1 / classes), half_wrong, 2 * half_wrong - 1 / classes, *broken]


# A useless model can be well calibrated.
NO_MEASURE_OF_SKILL = "detection_prevalence", "calibration_slope", "calibration_intercept"


@quiet
@pytest.mark.parametrize(
    "metric", [m for m in SCALAR if m.name not in NO_MEASURE_OF_SKILL], ids=lambda m: m.name
)
def test_no_metric_that_reads_the_truth_ranks_a_worse_model_higher(metric):
    for classes in [2] if metric.two_classes else [2, 3]:
        y, good, bad = good_and_bad_predictions(metric.kind.name, classes)
        truth = y if metric.kind.name == "numeric" else rf.factor(y, ordered=True)
        best, *others = (rf.scorer(metric.function)(Echo(range(classes)), p, truth) for p in [good, *bad])
        assert all(other < best for other in others), others


@pytest.mark.parametrize(
    ("metric", "predicted", "worst"),
    [(ys.mcc, [0, 0, 0], -1), (ys.precision, [0, 0, 0], 0), (ys.roc_dist, [0, 1, np.nan], -(2**0.5))],
)
def test_an_undefined_score_is_the_worst_in_the_range(metric, predicted, worst):
    with pytest.warns(rf.MetricWarning) as caught:
        assert rf.scorer(metric, event_level=1)(Echo([0, 1]), predicted, [0, 1, 1]) == worst
    assert "score the worst" in str(caught[-1].message)


@quiet
def test_a_path_does_not_end_at_the_model_that_predicts_one_class():
    search = LogisticRegressionCV(Cs=[1e-8, 1], scoring=rf.scorer(ys.mcc))
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        assert search.fit(X, TWO).C_ == 1


@quiet
@pytest.mark.parametrize(("ours", "theirs"), [("macro", "macro"), ("macro_weighted", "weighted")])
def test_an_average_counts_the_classes_that_a_model_never_predicts(ours, theirs):
    y, predicted = list("aaabbc"), list("aaabbb")
    for metric, peer in (
        (ys.precision, sk.precision_score),
        (ys.ppv, sk.precision_score),
        (ys.f_meas, sk.f1_score),
    ):
        got = rf.scorer(metric, estimator=ours)(Echo(list("abcd")), predicted, y)
        assert got == pytest.approx(peer(y, predicted, average=theirs, zero_division=0))


@pytest.mark.parametrize("robust", [True, False])
def test_a_confident_mistake_costs_what_it_does_in_scikit_learn(robust):
    scoring = {"ours": rf.scorer(rf.get_logloss, robust=robust), "theirs": "neg_log_loss"}
    search = GridSearchCV(forest(TWO), {"n_estimators": [1, 20]}, scoring=scoring, refit="ours", cv=3)
    results = search.fit(X, TWO).cv_results_
    np.testing.assert_allclose(results["mean_test_ours"], results["mean_test_theirs"], rtol=1e-12)
    assert search.best_params_ == {"n_estimators": 20}


@quiet
@pytest.mark.parametrize(("metric", "worst"), [(ys.kap, -1), (ys.markedness, -1), (ys.sens, 0)])
def test_a_fold_of_one_class_favours_no_model(metric, worst):
    for predicted in [0, 0, 0], [0, 0, 1]:
        with pytest.warns(rf.MetricWarning, match="every model"):
            assert rf.scorer(metric, event_level=1)(Echo([0, 1]), predicted, [0, 0, 0]) == worst


@quiet
@pytest.mark.parametrize("metric", [ys.f_meas, ys.mcc, ys.roc_auc])
def test_the_other_folds_decide_when_one_has_no_event(metric):
    y = np.where(np.arange(len(X)) < 50, "no", np.where(X[:, 0] > 0, "Yes", "no"))
    grid, scoring = {"min_samples_split": [1000, 2]}, rf.scorer(metric, event_level="Yes")
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, scoring=scoring, cv=KFold(3))
    assert search.fit(X, y).best_params_ == {"min_samples_split": 2}


@quiet
def test_halving_survives_samples_that_show_one_class():
    y = X[:, 0] > np.quantile(X[:, 0], 0.9)
    scoring = rf.scorer(ys.metric_tweak("f1", ys.f_meas, event_level=True))
    grid = {"max_depth": [1, 2, 3]}
    search = HalvingGridSearchCV(
        DecisionTreeClassifier(), grid, scoring=scoring, min_resources=10, random_state=0
    )
    assert np.isfinite(search.fit(X, y).cv_results_["mean_test_score"]).all()


@quiet
def test_a_model_that_knows_one_class_is_scored():
    model, y = DummyClassifier().fit(X[:4], ["no"] * 4), ["no"] * 4
    scoring = rf.scorer(ys.metric_set(ys.spec, ys.sens, ys.brier_class), event_level="Yes")
    assert scoring(model, X[:4], y) == {"spec": 1, "sens": 0, "brier_class": 0}
    assert (
        rf.scorer(ys.accuracy)(model, X[:4], y) == rf.scorer(ys.sens, event_level="no")(model, X[:4], y) == 1
    )


@pytest.mark.parametrize(
    ("metric", "y", "predicted"),
    [(ys.mape, [0, 1], [1, 1]), (ys.rsq_trad, [2, 2], [1, 3]), (ys.smape, [0, 1], [0, 1])],
)
def test_rows_on_which_no_model_could_score_are_refused(metric, y, predicted):
    with pytest.raises(rf.InputError, match="even for perfect predictions"):
        rf.scorer(metric)(Echo(), predicted, y)


@pytest.mark.parametrize("action", ["ignore", "default"])
@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(LogisticRegression(), {"C": [1e-8, 1]}, scoring=rf.scorer(ys.sens)),
        GridSearchCV(LogisticRegression(), {}, scoring={"a": rf.scorer(ys.sens)}, refit="a", n_jobs=2),
        SequentialFeatureSelector(LogisticRegression(), scoring=rf.scorer(ys.sens)),
    ],
)
def test_a_refusal_stops_a_search(search, action):
    with warnings.catch_warnings(action=action), pytest.raises(UserWarning, match="event_level="):
        search.fit(X, TWO)


def test_other_failures_stay_warnings_after_a_refusal():
    with warnings.catch_warnings(record=True, action="always"):
        with pytest.raises(rf.InputError):
            rf.scorer(ys.sens)(forest(TWO), X, TWO)
        folds = cross_validate(LogisticRegression(), X, TWO, scoring=lambda *_: 1 / 0)
    assert np.isnan(folds["test_score"]).all()


def test_feature_elimination_keeps_a_named_event_and_refuses_a_position():
    y = pd.Series(rf.factor(np.where(CODES == 0, 2, 1), [2, 1]))

    def means(scoring):
        return RFECV(LogisticRegression(), step=6, scoring=scoring).fit(X, y).cv_results_["mean_test_score"]

    for event in 1, 2:
        want = means(sk.make_scorer(sk.recall_score, pos_label=event))
        np.testing.assert_allclose(means(rf.scorer(ys.sens, event_level=event)), want)
    np.testing.assert_allclose(means(rf.scorer(ys.roc_auc, event_level="first")), means("roc_auc"))
    for metric in ys.sens, rf.get_pr_auc:
        with pytest.raises(rf.InputError, match="event's own label"):
            means(rf.scorer(metric, event_level="first"))
    with pytest.raises(rf.InputError, match="event_level="):
        means(rf.scorer(ys.sens))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_logistic_path_never_scores_another_event():
    y = np.where(CODES == 0, 2, 1)

    def scores(scoring):
        return LogisticRegressionCV(Cs=[1], scoring=scoring).fit(X, y).scores_[2].ravel()

    np.testing.assert_allclose(scores(rf.scorer(ys.roc_auc, event_level=1)), scores("roc_auc"))
    if OLD_LOGISTIC_CV:
        with pytest.raises(rf.InputError, match="recodes `y`"):
            scores(rf.scorer(ys.sens, event_level=1))
    else:
        want = cross_validate(LogisticRegression(), X, y, scoring="recall")["test_score"]
        np.testing.assert_allclose(scores(rf.scorer(ys.sens, event_level=1)), want)


def test_ridge_without_folds_is_refused_where_its_codes_mislead():
    ours, theirs = (RidgeClassifierCV(scoring=x).fit(X, THREE) for x in (rf.scorer(ys.sens), "recall_macro"))
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    for y, scoring in (TWO, rf.scorer(ys.accuracy)), (CODES, rf.scorer(ys.kap, weighting="linear")):
        with pytest.raises(rf.InputError, match="cv=5"):
            RidgeClassifierCV(scoring=scoring).fit(X, y)
        assert RidgeClassifierCV(scoring=scoring, cv=5).fit(X, y).best_score_ > 0


def tuned(scoring, y, **options):
    return TunedThresholdClassifierCV(
        LogisticRegression(), scoring=scoring, thresholds=15, cv=2, **options
    ).fit(X, y)


@quiet
@pytest.mark.parametrize("labels", [(0, 1), (2, 1), (False, True), (1.0, 5.0), ("no", "Yes")])
@pytest.mark.parametrize("side", [0, 1])
def test_a_threshold_is_tuned_for_either_event(labels, side):
    y, event = np.where(CODES == 0, *labels), labels[side]
    ours = tuned(rf.scorer(ys.f_meas, beta=2, event_level=event), y)
    theirs = tuned(sk.make_scorer(sk.fbeta_score, beta=2, pos_label=event), y)
    assert (ours.best_threshold_, ours.best_score_) == pytest.approx(
        (theirs.best_threshold_, theirs.best_score_)
    )
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(X), theirs.predict(X))


@quiet
@pytest.mark.parametrize("levels", [["no", "Yes"], ["Yes", "no"]])
@pytest.mark.parametrize(("position", "code"), [(None, 0), ("second", 1)])
def test_a_threshold_is_tuned_for_a_factor_s_event(levels, position, code):
    ours = tuned(rf.scorer(ys.f_meas, event_level=position), pd.Series(rf.factor(TWO, levels)))
    theirs = tuned(sk.make_scorer(lambda y, p: sk.f1_score(y == levels[code], p == levels[code])), TWO)
    assert ours.best_threshold_ == theirs.best_threshold_


@quiet
@pytest.mark.parametrize("metric", CLASS_METRICS, ids=lambda metric: metric.name)
def test_every_class_metric_tunes_a_threshold(metric):
    search = tuned(rf.scorer(metric.function, event_level="Yes"), TWO, store_cv_results=True)
    assert np.isfinite(search.cv_results_["scores"]).all()


@pytest.mark.filterwarnings("error::rfmetrics.MetricWarning")
def test_a_threshold_is_tuned_with_routed_weights():
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=True)
        ours, theirs = (
            TunedThresholdClassifierCV(model, scoring=x.set_score_request(sample_weight=True), cv=2).fit(
                X, TWO, sample_weight=WEIGHTS
            )
            for x in (rf.scorer(ys.mcc), sk.get_scorer("matthews_corrcoef"))
        )
    assert (ours.best_threshold_, ours.best_score_) == pytest.approx(
        (theirs.best_threshold_, theirs.best_score_)
    )


@pytest.mark.parametrize("metric", [ys.roc_auc, ys.rmse, ys.metric_set(ys.mcc, ys.kap)])
def test_a_threshold_needs_one_class_metric(metric):
    with pytest.raises(rf.InputError, match="one metric of predicted classes"):
        tuned(rf.scorer(metric), TWO)
