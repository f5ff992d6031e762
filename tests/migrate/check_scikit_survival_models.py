"""The scorers on scikit-survival's own models. Needs the extra `bench`, so pytest runs it only when named."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.survival.samples import sample

TIMES = np.array([50.0, 100, 200])
MADE = sample(0, 200, tied=False)
X = np.column_stack([MADE.risk, MADE.weights])
Y = np.array([*zip(MADE.status > 0, 1 + 100 * MADE.time, strict=True)], [("event", bool), ("time", float)])


def fitted(model):
    """Bare, in a pipeline, and in a search."""
    return [
        own.fit(X, Y)
        for own in (model, make_pipeline(StandardScaler(), model), GridSearchCV(model, {}, cv=2))
    ]


def test_concordance_is_the_models_own_score():
    from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
    from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
    from sksurv.svm import FastSurvivalSVM

    scorer = rf.scorer(ys.metric_set(ys.concordance_survival, rf.get_cindex))
    for model in (
        CoxPHSurvivalAnalysis(),
        RandomSurvivalForest(10, random_state=0),
        GradientBoostingSurvivalAnalysis(n_estimators=10),
        GradientBoostingSurvivalAnalysis(n_estimators=10, loss="ipcwls"),
        FastSurvivalSVM(random_state=0),
        FastSurvivalSVM(rank_ratio=0, fit_intercept=True, random_state=0),
        IPCRidge(),
    ):
        for own in fitted(model):
            want = own.score(X, Y)
            assert want > 0.55
            assert list(scorer(own, X, Y).values()) == pytest.approx([want, want - 1], rel=1e-12)


def test_the_brier_score_of_their_step_functions():
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.metrics import brier_score

    for model in *fitted(CoxPHSurvivalAnalysis()), *fitted(RandomSurvivalForest(10, random_state=0)):
        curves = getattr(model, "best_estimator_", model).predict_survival_function(X)
        want = brier_score(Y, Y, [curve(TIMES) for curve in curves], TIMES)[1]
        got = [rf.scorer(rf.get_brier_survival, eval_time=[time], censoring=Y)(model, X, Y) for time in TIMES]
        assert got == pytest.approx(-want, rel=1e-12)
