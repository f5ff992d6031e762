"""Scorers of survival, quantile and fairness metrics: the better model always scores higher."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, QuantileRegressor
from sklearn.metrics import mean_pinball_loss
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.survival.samples import TIMES, sample, seeds

RANKINGS = ys.concordance_survival, ys.royston_survival, rf.get_cindex
quiet = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")


def cohort(seed=0):
    made = sample(seed, 300, tied=False)
    return made.risk[:, None], np.rec.fromarrays([made.status > 0, made.time])


class Silent(BaseEstimator):
    """Its hazard grows with `slope` times the first column. The true slope is 0.6."""

    def __init__(self, slope=0.6):
        self.slope = slope

    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return self.slope * X[:, 0]

    def predict_survival_function(self, X):
        curves = np.exp(-np.exp(self.slope * X) * TIMES / 2)
        return [SimpleNamespace(x=TIMES, y=curve, a=1, b=0) for curve in curves]


class SurvivalAnalysisMixin:
    """scikit-survival's models predict risks unless they say otherwise."""


class Risks(SurvivalAnalysisMixin, Silent):
    pass


class Times(Risks):
    _predict_risk_score = False

    def predict(self, X):
        return np.exp(-super().predict(X))


@quiet
@given(seeds)
def test_risks_and_times_score_alike_and_backwards_is_worse(seed):
    X, y = cohort(seed)
    scorer = rf.scorer(ys.metric_set(*RANKINGS))
    right, wrong = scorer(Risks(), X, y), scorer(Risks(-0.6), X, y)
    assert scorer(Times(), X, y) == pytest.approx(right)
    assert scorer(Times(-0.6), X, y) == pytest.approx(wrong)
    assert all(wrong[name] < right[name] for name in right)
    assert wrong["royston_survival"] == 0


@quiet
@pytest.mark.parametrize("model", [Risks, Times])
@pytest.mark.parametrize(
    "metric",
    [*RANKINGS, ys.brier_survival, ys.roc_auc_survival, rf.get_brier_survival, rf.get_auct_survival],
)
def test_a_search_finds_the_true_model(model, metric):
    X, y = cohort()
    scorer = rf.scorer(metric, **({} if metric in RANKINGS else {"eval_time": [1], "censoring": y}))
    pipeline = make_pipeline(FunctionTransformer(), model()) if metric in RANKINGS else model()
    name = f"{model.__name__.lower()}__slope" if metric in RANKINGS else "slope"
    search = GridSearchCV(pipeline, {name: [-0.6, 0, np.nan, 0.6]}, scoring=scorer, cv=3).fit(X, y)
    assert search.best_params_ == {name: 0.6}
    assert search.score(X, y) == scorer(search, X, y) == scorer(model(), X, y)


@quiet
@pytest.mark.parametrize("metric", RANKINGS)
def test_a_cloned_search_over_a_set_finds_the_true_model(metric):
    scoring, grid = rf.scorer(ys.metric_set(metric)), {"slope": [-0.6, 0.6]}
    search = clone(GridSearchCV(Risks(), grid, scoring=scoring, refit=metric.__name__, cv=2))
    assert search.fit(*cohort()).best_params_ == {"slope": 0.6}


def test_a_model_that_does_not_say_what_it_predicts():
    X, y = cohort()
    with pytest.raises(rf.InputError, match="predicts='risk'"):
        rf.scorer(ys.concordance_survival)(Silent(), X, y)
    right = rf.scorer(ys.concordance_survival)(Risks(), X, y)
    assert rf.scorer(ys.concordance_survival, predicts="risk")(Silent(), X, y) == right
    assert rf.scorer(rf.get_cindex, predicts="time")(Silent(-1), X, y) == pytest.approx(right - 1)
    with pytest.raises(rf.InputError, match="predicts a time"):
        rf.scorer(rf.get_cindex, predicts="risk")(Times(), X, y)


def test_no_model_gains_by_leaving_a_subject_out():
    X, y = cohort()
    X[0] = np.nan
    scorer = rf.scorer(ys.metric_set(ys.brier_survival_integrated, *RANKINGS), eval_time=TIMES, censoring=y)
    with pytest.warns(rf.MetricWarning, match="the worst"):
        assert list(scorer(Risks(), X, y).values()) == [-1, 0, 0, -1]


def test_a_search_over_the_quantile_is_judged_at_the_stated_level():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1))
    y = X[:, 0] + rng.normal(size=200)
    scorer = rf.scorer(ys.weighted_interval_score, quantile_levels=0.75)
    search = GridSearchCV(QuantileRegressor(alpha=0), {"quantile": [0.01, 0.75, 0.99]}, scoring=scorer).fit(
        X, y
    )
    assert search.best_params_ == {"quantile": 0.75}
    assert scorer(search, X, y) == pytest.approx(-2 * mean_pinball_loss(y, search.predict(X), alpha=0.75))
    with pytest.raises(rf.InputError, match="1 column"):
        rf.scorer(ys.weighted_interval_score, quantile_levels=[0.1, 0.9])(search, X, y)


def test_a_missing_quantile_is_not_imputed():
    scorer, echo = (
        rf.scorer(ys.weighted_interval_score, quantile_levels=[0.25, 0.5, 0.75]),
        SimpleNamespace(predict=np.array),
    )
    assert scorer(echo, [[1, 2, 4], [2, 3, 7]], [3, 1]) == -1.5
    with pytest.warns(rf.MetricWarning, match="the worst"):
        assert scorer(echo, [[1, 2, 4], [2, 3, np.nan]], [3, 1]) == -np.inf


def people():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=120), "sex": rng.integers(2, size=120)})
    return X, (X.x + X.sex + rng.normal(size=120) > 0.5).to_numpy().astype(int)


def test_fairness_compares_a_column_that_the_model_need_not_see():
    X, y = people()
    model = make_pipeline(make_column_transformer(("passthrough", [0])), LogisticRegression())
    by_name = cross_val_score(model, X, y, scoring=rf.scorer(ys.equalized_odds("sex")), cv=2)
    by_place = cross_val_score(model, X.to_numpy(), y, scoring=rf.scorer(ys.equalized_odds(1)), cv=2)
    assert by_name.tolist() == by_place.tolist()
    assert (by_name < 0).all()
    with pytest.raises(rf.InputError, match="not a column of `X`"):
        rf.scorer(ys.equalized_odds("age"))(model.fit(X, y), X, y)
    with pytest.raises(rf.InputError, match="no `X`"):
        TunedThresholdClassifierCV(model, scoring=rf.scorer(ys.equalized_odds("sex"))).fit(X, y)


def test_a_subgroup_without_an_event_scores_every_model_alike():
    X, y = people()
    model = LogisticRegression().fit(X, y)
    with pytest.warns(rf.MetricWarning) as caught:
        assert rf.scorer(ys.equal_opportunity("sex"), event_level=1)(model, X, y * X.sex.to_numpy()) == -1
    assert "every model scores -1" in str(caught[-1].message)


Y = cohort()[1]


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        (ys.brier_survival, {"eval_time": [1]}, "`censoring`"),
        (ys.brier_survival, {"censoring": Y}, "`eval_time`"),
        (ys.brier_survival, {"eval_time": [1], "censoring": Y, "weight_censored": [[1]]}, "any fold"),
        (ys.brier_survival, {"eval_time": [1], "censoring": [1, 2]}, "right-censored"),
        (rf.get_auct_survival, {"eval_time": [1, 2], "censoring": Y}, "not one number"),
        (ys.weighted_interval_score, {}, "`quantile_levels`"),
        (ys.rmse, {"predicts": "risk"}, "Leave it out"),
        (rf.get_cindex, {"predicts": "hazard"}, "`predicts`"),
    ],
)
def test_refused_before_any_fit(metric, options, message):
    with pytest.raises(rf.InputError, match=message):
        rf.scorer(metric, **options)


def test_your_own_metrics_get_what_they_are_written_for():
    X, y = cohort()
    mean_time = ys.new_static_survival_metric(lambda truth, estimate: estimate.mean(), "maximize")
    assert rf.scorer(mean_time)(Times(), X, y) == pytest.approx(Times().predict(X).mean())
    with pytest.raises(rf.InputError, match="scores a time"):
        rf.scorer(mean_time)(Risks(), X, y)
    alive = ys.new_dynamic_survival_metric(
        lambda truth, estimate, eval_time: estimate.mean(axis=0), "minimize"
    )
    want = -np.exp(-np.exp(0.6 * X) / 2).mean()
    assert rf.scorer(alive, eval_time=[1], censoring=y)(Risks(), X, y) == pytest.approx(want)
    top = ys.new_quantile_metric(lambda truth, estimate: estimate.quantile_levels[-1], "maximize")
    assert rf.scorer(top, quantile_levels=[0.1, 0.8])(SimpleNamespace(predict=np.array), [[1, 2]], [1]) == 0.8
