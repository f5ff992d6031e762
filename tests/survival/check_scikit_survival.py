"""The forest scores against scikit-survival. Needs the extra `bench`, so pytest runs it only when named.

scikit-survival weighs a case by G(T), not G(T-), so these times have no ties.
"""

import numpy as np
import pytest

import rfmetrics as rf
from tests.survival.samples import TIMES, sample


@pytest.mark.parametrize("seed", range(50))
def test_both_scores(seed):
    from sksurv.metrics import brier_score, cumulative_dynamic_auc
    from sksurv.util import Surv

    train, test = sample(seed, 400, tied=False), sample(seed + 50, 300, tied=False)
    within = test.time < train.time.max()
    train, survival = Surv.from_arrays(train.status, train.time), test.survival[within].round(2)
    test = Surv.from_arrays(test.status, test.time)[within]
    forest = rf.survival_forest(test, survival, TIMES, train)
    brier, auc = rf.get_brier_survival(forest).brier_score, rf.get_auct_survival(forest).auct_score
    np.testing.assert_allclose(brier["brier.score"], brier_score(train, test, survival, TIMES)[1], rtol=1e-12)
    np.testing.assert_allclose(
        auc["auct"], cumulative_dynamic_auc(train, test, 1 - survival, TIMES)[0], rtol=1e-12
    )


def models():
    from sksurv import ensemble, linear_model, svm, tree

    return [
        ensemble.RandomSurvivalForest(60, oob_score=True, random_state=0),
        ensemble.RandomSurvivalForest(60, oob_score=True, low_memory=True, random_state=0),
        ensemble.ExtraSurvivalTrees(60, oob_score=True, random_state=0),
        ensemble.GradientBoostingSurvivalAnalysis(),
        ensemble.GradientBoostingSurvivalAnalysis(loss="squared"),
        ensemble.ComponentwiseGradientBoostingSurvivalAnalysis(),
        linear_model.CoxPHSurvivalAnalysis(),
        linear_model.CoxnetSurvivalAnalysis(),
        linear_model.CoxnetSurvivalAnalysis(fit_baseline_model=True),
        linear_model.IPCRidge(),
        svm.FastSurvivalSVM(rank_ratio=0.5),
        svm.NaiveSurvivalSVM(),
        tree.SurvivalTree(),
    ]


def test_from_sklearn_agrees_with_each_models_own_score():
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.metrics import integrated_brier_score
    from sksurv.util import Surv

    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 3))
    y, with_curves = Surv.from_arrays(rng.random(150) < 0.7, rng.exponential(np.exp(X[:, 0]))), 0
    for model in models():
        p = rf.from_sklearn(model.fit(X, y), y, X=X, train=y)
        assert 1 - rf.get_cindex(*p["yvar"].T.to_numpy(), p["predicted"]) == pytest.approx(model.score(X, y))
        assert "Requested performance error" in repr(p)
        if hasattr(model, "oob_score_"):
            o = rf.from_sklearn(model, y)
            error = rf.get_cindex(*o["yvar"].T.to_numpy(), o["predicted.oob"])
            assert 1 - error == pytest.approx(model.oob_score_)
        if "survival" in p:
            times, with_curves = p["time.interest"][:-1], with_curves + 1
            curves = [curve(times) for curve in model.predict_survival_function(X)]
            want = integrated_brier_score(y, y, curves, times) * (times[-1] - times[0])
            assert rf.get_brier_survival(p, times=times).crps == pytest.approx(want)
    assert with_curves == 7
    with pytest.warns(UserWarning, match="OOB"):
        model = RandomSurvivalForest(2, oob_score=True, random_state=0).fit(X, y)
    each = np.ma.array([tree.predict(X) for tree in model.estimators_], mask=False)
    for place, drawn in enumerate(model.estimators_samples_):
        each[place, drawn] = np.ma.masked
    np.testing.assert_allclose(rf.from_sklearn(model, y)["predicted.oob"], each.mean(axis=0).filled(np.nan))
