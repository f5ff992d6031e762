import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.inspection import PartialDependenceDisplay, permutation_importance
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.prediction.model import PICKLE_FORMAT
from tests.prediction.samples import FLOWERS, IRIS, case_of, complete

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
X, Y = IRIS["xvar"], IRIS["yvar"]


def test_scikit_learn_inspects_it():
    model = rf.as_estimator(IRIS)
    found = permutation_importance(model, X, Y, scoring=rf.scorer(rf.get_brier_error), random_state=0)
    assert X.columns[found.importances_mean.argmax()] == "Petal.Width"
    shown = PartialDependenceDisplay.from_estimator(
        model, X, ["Petal.Width"], target="virginica", grid_resolution=3
    )
    low, _, high = shown.pd_results[0]["average"][2]
    assert low < 0.1 < 0.7 < high
    piped = make_pipeline(FunctionTransformer(np.asarray), model).fit(X, Y)
    np.testing.assert_allclose(piped.predict_proba(X), IRIS["predicted"], rtol=1e-12)


def test_every_row_gets_an_answer():
    model, new = rf.as_estimator(IRIS), FLOWERS.assign(**{"Sepal.Width": [3, np.nan, 3]})
    assert model.predict(new).tolist() == ["setosa", None, "virginica"]
    assert np.isnan(model.predict_proba(new)).all(axis=1).tolist() == [False, True, False]
    with pytest.raises(rf.InputError, match="feature_names_in_"):
        model.predict([[1, 2]])


def test_classes_are_sorted_whatever_their_order_in_r():
    case = case_of("classes")
    model, new = rf.as_estimator(case["forest"]), complete(case)
    p = rf.predict(case["forest"], new)
    assert list(p["predicted"]) != list(model.classes_) == ["a", "b", "c"]
    np.testing.assert_array_equal(model.predict_proba(new), p["predicted"][["a", "b", "c"]])
    want = ys.roc_auc_vec(p["yvar"], p["predicted"])
    assert get_scorer("roc_auc_ovo")(model, new, new["three"].astype(str)) == pytest.approx(want)
    cells = new[list(model.feature_names_in_)].to_numpy(object)
    np.testing.assert_array_equal(model.predict_proba(cells), model.predict_proba(new))


def test_survival_and_one_of_several_responses():
    case = case_of("harrell")
    model, new = rf.as_estimator(case["forest"]), complete(case)
    p, y = rf.predict(case["forest"], new), ys.Surv(new["time"], new["status"])
    assert model.score(new, y) == pytest.approx(1 - p["err.rate"][-1])
    assert rf.scorer(rf.get_cindex)(model, new, y) == pytest.approx(
        -rf.get_cindex(*p["yvar"].T.values, p["predicted"])
    )
    time = model.unique_times_[1]
    brier = rf.scorer(rf.get_brier_survival, eval_time=[time], censoring=case["forest"]["forest"]["yvar"])
    assert brier(model, new, y) == pytest.approx(-rf.get_brier_survival(p).brier_score["brier.score"][1])
    assert model.predict_survival_function(new)[0](time) == p["survival"][0, 1]
    case = case_of("mixed")
    with pytest.raises(rf.InputError, match="m_target"):
        rf.as_estimator(case["forest"])
    want = rf.predict(case["forest"], complete(case))["regrOutput"]["y"]["predicted"]
    np.testing.assert_array_equal(rf.as_estimator(case["forest"], m_target="y").predict(complete(case)), want)


def test_a_pickle_predicts_and_holds_no_training_rows():
    stored = pickle.dumps(rf.as_estimator(IRIS))
    np.testing.assert_allclose(pickle.loads(stored).predict_proba(X), IRIS["predicted"], rtol=1e-12)
    column = X["Sepal.Length"].to_numpy()[:5].tobytes()
    assert column in pickle.dumps(dict(IRIS["forest"]))
    assert column not in stored
    assert b"MBR" not in stored


@pytest.mark.parametrize("format", range(1, PICKLE_FORMAT + 1))
def test_pickles_of_each_format_open(format):
    """Each file was written by the release of its format. Never write one again."""
    stored = Path(__file__).with_name(f"format_{format}.pickle.xz")
    classes, survival = pickle.loads(lzma.decompress(stored.read_bytes()))
    np.testing.assert_allclose(classes.predict_proba(X), IRIS["predicted"], rtol=1e-12)
    theirs = case_of("harrell")["predicted"]["result"]
    for opened in survival, pickle.loads(pickle.dumps(survival)):
        ours = opened.predict_survival_function(theirs["xvar"], True)
        np.testing.assert_allclose(ours, theirs["survival"], rtol=1e-12)
        np.testing.assert_array_equal(ours == 1, theirs["survival"] == 1)


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("rfmetrics.prediction.model.PICKLE_FORMAT", 99)
        later = pickle.dumps(rf.as_estimator(IRIS))
    with pytest.raises(rf.InputError, match="format 99"):
        pickle.loads(later)
