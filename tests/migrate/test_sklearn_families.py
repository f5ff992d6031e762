"""from_sklearn for regression and survival. tests/survival/check_scikit_survival.py runs the real models."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.ensemble import BaggingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rfmetrics as rf
from rfmetrics import yardstick as ys

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 2))
Y = X[:, 0] + RNG.normal(size=80) / 3
OUTCOMES = np.rec.fromarrays(
    [RNG.random(80) < 0.8, RNG.exponential(np.exp(-2 * X[:, 0]))], names="event,time"
)


class Exponential(BaseEstimator):
    """Has the interface of scikit-survival's models."""

    def __init__(self, curves=True, predicts_time=False):
        self.curves, self.predicts_time = curves, predicts_time

    def fit(self, X, y):
        self.unique_times_, self.is_event_time_ = np.array([0.1, 0.5, 1]), np.array([True, False, True])
        self._predict_risk_score = not self.predicts_time
        return self

    def predict(self, X):
        return -X[:, 0] if self.predicts_time else X[:, 0]

    def predict_survival_function(self, X, return_array=False):
        if not self.curves:
            raise ValueError("fitted without a baseline")
        return np.exp(-np.exp(X[:, :1]) * self.unique_times_)

    def score(self, X, y):
        return 0


def printed(forest):
    return dict(line.strip().rpartition(": ")[::2] for line in repr(forest).splitlines())


def test_a_regression_forest_prints_its_out_of_bag_error():
    model = RandomForestRegressor(40, oob_score=True, random_state=0).fit(X, Y)
    o = rf.from_sklearn(model, Y)
    assert ys.rsq_trad_vec(o["yvar"], o["predicted.oob"]) == pytest.approx(model.oob_score_)
    lines, error = printed(o), np.mean((Y - model.oob_prediction_) ** 2)
    assert (lines["Sample size"], lines["Number of trees"], lines["Family"]) == ("80", "40", "regr")
    assert float(lines["(OOB) Requested performance error"]) == pytest.approx(error, abs=1e-8)


def test_a_classifier_prints_its_report_and_keeps_plain_labels():
    model = RandomForestClassifier(40, oob_score=True, random_state=0).fit(X, Y > 0)
    o = rf.from_sklearn(model, Y > 0)
    assert float(printed(o)["(OOB) Misclassification rate"]) == pytest.approx(1 - model.oob_score_)
    with pytest.raises(rf.InputError, match="event_level"):
        ys.sens_vec(o["yvar"], o["class.oob"])


def test_any_regressor_predicts_test_data():
    model = Ridge().fit(X, Y[:, None])
    np.testing.assert_array_equal(rf.from_sklearn(model, Y, X=X)["predicted"], model.predict(X).ravel())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ensemble", [RandomForestRegressor, BaggingRegressor])
def test_a_row_never_out_of_bag_is_na_and_a_predicted_zero_stays(ensemble):
    y = Y.clip(0)
    model = ensemble(n_estimators=2, oob_score=True, random_state=0).fit(X, y)
    predicted = rf.from_sklearn(model, y)["predicted.oob"]
    assert np.flatnonzero(np.isnan(predicted)).tolist() == np.intersect1d(*model.estimators_samples_).tolist()
    assert (predicted == 0).any()
    assert not np.isnan(model.oob_prediction_).any()


def test_a_survival_model_in_a_pipeline_in_a_search_gives_its_curves():
    pipeline = make_pipeline(FunctionTransformer(lambda x: 2 * x), Exponential())
    search = GridSearchCV(pipeline, {}, cv=2).fit(X, OUTCOMES)
    got = rf.from_sklearn(search, OUTCOMES[:40], X=X[:40], train=OUTCOMES)
    curves = np.exp(-np.exp(2 * X[:40, :1]) * [0.1, 1])
    assert rf.get_brier_survival(got) == rf.get_brier_survival(
        rf.survival_forest(OUTCOMES[:40], curves, [0.1, 1], OUTCOMES)
    )


@pytest.mark.parametrize("options", [{}, {"curves": False}, {"predicts_time": True}])
def test_a_survival_model_prints_the_error_of_its_risks(options):
    o = rf.from_sklearn(Exponential(**options).fit(X, OUTCOMES), OUTCOMES, X=X)
    want = rf.get_cindex(OUTCOMES.time, OUTCOMES.event, X[:, 0])
    assert float(printed(o)["Requested performance error"]) == pytest.approx(want, abs=1e-8)
    assert ("survival" in o) == options.get("curves", True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rf.from_sklearn(Ridge(), Y, X=X), "not a fitted"),
        (lambda: rf.from_sklearn(Exponential(), OUTCOMES, X=X), "not a fitted"),
        (lambda: rf.from_sklearn(KMeans(2).fit(X), Y, X=X), "not a fitted"),
        (lambda: rf.from_sklearn(Ridge().fit(X, X), Y, X=X), "one response"),
        (lambda: rf.from_sklearn(Ridge().fit(X, Y), Y), "oob_score=True"),
        (lambda: rf.from_sklearn(Ridge().fit(X, Y), Y[:5], X=X), "5 values for 80"),
        (lambda: rf.from_sklearn(Ridge().fit(X, Y), Y, X=X, train=OUTCOMES), "`train`"),
        (lambda: rf.from_sklearn(Exponential().fit(X, OUTCOMES), Y, X=X), "right-censored"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rf.InputError, match=message):
        call()
