"""Names settle the order and the event of plain labels, and contradict those of a factor."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from sklearn.ensemble import RandomForestClassifier

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from tests.core.support import PROB, P, Y, close, estimates

GRADES = ["low", "mid", "high"]
THREE = np.tile(GRADES, 2)
SURE = np.tile(np.eye(3) * 0.7 + 0.1, (2, 1))
PLAIN = np.asarray(Y)
AUC = 0.875  # of P, for "yes"


@pytest.mark.parametrize("style", ["{}", ".pred_{}", "p_{}", "p{}", "{}_prob", "P({})"])
@pytest.mark.parametrize("case", [str.lower, str.title])
@pytest.mark.parametrize("function", [ys.roc_auc_vec, ys.mn_log_loss_vec, rf.get_auc, rf.get_brier_error])
def test_names_settle_the_columns_of_plain_labels(style, case, function):
    named = pd.DataFrame(SURE, columns=[style.format(case(grade)) for grade in GRADES])
    want = function(rf.factor(THREE, GRADES), SURE)
    assert function(THREE, named) == close(want)
    assert function(pa.array(THREE).dictionary_encode(), named) == close(want)
    assert function(rf.factor(THREE, GRADES), named) == close(want)


def test_terms_come_in_the_order_of_the_columns_as_they_were_given():
    named = pd.DataFrame(SURE * [1, 0.5, 0.25], columns=GRADES)
    want = rf.get_brier_error(rf.factor(THREE, GRADES), named, vector=True)
    assert rf.get_brier_error(THREE, named, vector=True) == close(want)


@pytest.mark.parametrize("names", [["p_high", "p_low", "p_mid"], ["prob_high", "prob_medium", "prob_low"]])
@pytest.mark.parametrize("function", [ys.roc_auc_vec, rf.get_auc, rf.get_logloss, rf.get_confusion])
def test_names_contradict_a_factor(names, function):
    with pytest.raises(rf.InputError, match=r"order of the levels|in that order"):
        function(rf.factor(THREE, GRADES), pd.DataFrame(SURE, columns=names))


def test_columns_that_are_only_counted_pair_by_position():
    assert rf.get_auc([0, 1, 2] * 2, pd.DataFrame(SURE, columns=["V1", "V2", "V3"])) == 1


@pytest.mark.parametrize(
    ("levels", "name"),
    [
        ([0, 1], "P_Lapsed1"),
        ([0, 1], "prob.1"),
        ([False, True], "p1"),
        (["no", "yes"], "proba_yes"),
        (["no", "yes"], "probYes"),
        (["no", "yes"], "YES prob"),
        (["<=50K", ">50K"], "p_>50K"),
        (["fraud", "not fraud"], "p.not.fraud"),
    ],
)
def test_a_name_that_points_to_the_other_class_needs_a_stated_event(levels, name):
    frame = pd.DataFrame({"y": Y.rename_categories(levels), name: P})
    for call in ys.roc_auc, ys.metric_set(rf.get_auc), ys.roc_curve, rf.per_class(ys.pr_auc), rf.delong:
        with pytest.raises(rf.InputError, match="points to"):
            call(frame, "y", name)
    assert estimates(ys.roc_auc(frame, "y", name, event_level="second")) == [AUC]
    assert estimates(ys.roc_auc(frame, "y", name, event_level="first")) == [1 - AUC]
    assert estimates(ys.roc_auc(frame.assign(y=frame.y.cat.reorder_categories(levels[::-1])), "y", name)) == [
        AUC
    ]


@pytest.mark.parametrize("name", ["yes", ".pred_yes"])
def test_a_class_s_own_column_makes_it_the_event_throughout_a_set(name):
    frame = pd.DataFrame({"y": PLAIN, "e": np.where(P > 0.5, "yes", "no"), name: P})
    metrics = ys.metric_set(ys.sens, ys.roc_auc, rf.get_auc)
    assert estimates(metrics(frame, "y", name, estimate="e")).tolist() == [0.5, AUC, AUC]
    assert ys.roc_auc_vec(PLAIN, frame[name]) == ys.roc_auc_vec(PLAIN, xr.DataArray(P, name=name)) == AUC
    with pytest.raises(rf.InputError, match="named after 'yes'"):
        metrics(frame, "y", name, estimate="e", event_level="no")


def test_pandas_number_for_a_column_is_no_class():
    second = pd.DataFrame(PROB.to_numpy())[1]
    assert ys.roc_auc_vec(Y.codes, second) == AUC
    with pytest.raises(rf.InputError, match="event_level=1 or event_level=2"):
        ys.roc_auc_vec(Y.codes + 1, second)


def test_one_column_is_one_class_throughout_a_set():
    frame, both = pd.DataFrame({"y": Y, "s": P, "yes": P}), ys.metric_set(rf.get_auc, rf.get_pr_auc)
    want = [AUC, rf.get_pr_auc(Y, P)[0]]
    with pytest.raises(rf.InputError, match=r"get_auc\(\) as 'no' but get_pr_auc\(\) as 'yes'"):
        both(frame, "y", "s")
    assert estimates(both(frame, "y", "yes")) == close(want)
    assert estimates(both(frame, "y", "s", event_level="yes")) == close(want)
    with pytest.raises(rf.InputError, match="two ways"):
        rf.compare(both)(frame, "y", "s", "s")


BINARY = [m for m in METRICS.values() if m.vector and m.kind.takes_columns and "event_level" in m.options]


@pytest.mark.parametrize("metric", BINARY, ids=lambda metric: metric.name)
def test_both_columns_need_the_event_only_where_it_changes_the_result(metric):
    either = [metric.vector(PLAIN, PROB[event]) for event in PROB]
    assert [metric.vector(PLAIN, PROB.to_numpy(), event_level=event) for event in PROB] == close(either)
    if either[0] == close(either[1]):
        assert metric.vector(PLAIN, PROB.to_numpy()) == close(either[0])
    else:
        with pytest.raises(rf.InputError, match="event_level="):
            metric.vector(PLAIN, PROB.to_numpy())
    with pytest.raises(rf.InputError, match="not 1"):
        metric.vector(PLAIN, np.c_[P, P**2], event_level="yes")


def test_both_columns_reach_curves_and_your_own_metric_as_the_event_s():
    frame, own = PROB.assign(y=PLAIN), ys.new_prob_metric(lambda truth, estimate: estimate.mean(), "maximize")
    for call in ys.pr_curve, own:
        assert call(frame, "y", "no", "yes", event_level="yes").equals(call(frame, "y", "yes"))


@pytest.mark.parametrize(
    "call",
    [
        lambda y, e: ys.roc_auc_vec(y, SURE[:, :2] / SURE[:, :2].sum(axis=1, keepdims=True)),
        lambda y, e: ys.sens_vec(y, e, event_level="first"),
        lambda y, e: rf.get_misclass_error(y, e),
        lambda y, e: rf.get_pr_auc(y, P),
        lambda y, e: rf.factor(y),
    ],
)
def test_what_depends_on_an_order_that_nobody_vouches_for_is_refused(call):
    y = pa.array(["wet", "dry"] * 3).dictionary_encode()
    with pytest.raises(rf.InputError, match="does not vouch for"):
        call(y, y)
    call(*[pa.array(["dry", "wet"] * 3).dictionary_encode()] * 2)


@pytest.mark.parametrize(
    ("rows", "columns"), [("Truth", "Prediction"), ("obs", None), (None, ".pred_class"), ("y_true", "y_pred")]
)
def test_a_table_with_the_truth_in_rows(rows, columns):
    table = pd.DataFrame(
        [[2, 2], [0, 2]], pd.Index(["a", "b"], name=rows), pd.Index(["a", "b"], name=columns)
    )
    for call in ys.recall, ys.conf_mat, rf.per_class(ys.recall), rf.bootstrap(ys.recall):
        with pytest.raises(rf.InputError, match=r"Pass data\.T"):
            call(table)
    assert estimates(ys.recall(table.T)) == [0.5]
    assert estimates(ys.kap(table)) == estimates(ys.kap(table.T))


def test_a_named_vector_in_another_order():
    share = pd.Series({"yes": 1 / 3, "no": 2 / 3})
    curves, y = pd.DataFrame({4.0: [0.2, 0.5], 2.0: [0.6, 0.9]}), ys.Surv([1, 5], [1, 0])
    for call in (
        lambda: rf.get_bayes_rule(PROB, share),
        lambda: rf.classAcc(rf.factor([1, 2]), [1, 2], classNames=pd.Series({2: "fen", 1: "bog"})),
        lambda: ys.quantile_pred(pd.DataFrame({"q0.9": [2], "q0.1": [1]}), [0.1, 0.9]),
        lambda: ys.brier_survival_vec(y, curves, eval_time=[2, 4], censoring=y),
    ):
        with pytest.raises(rf.InputError, match="Put it in that order"):
            call()
    assert list(rf.get_bayes_rule(PROB, share[::-1])) == list(np.where(P >= 1 / 3, "yes", "no"))


def test_plain_labels_stay_plain_in_a_forest_result():
    X, y = np.arange(30).reshape(-1, 1), np.repeat([0, 1, 2], 10)
    two = rf.from_sklearn(RandomForestClassifier(30, oob_score=True, random_state=0).fit(X, y > 1), y > 1)
    for truth, predicted in (
        (two["yvar"], two["class.oob"]),
        (pd.Series(two["yvar"])[5:], two["class.oob"][5:]),
    ):
        with pytest.raises(rf.InputError, match="event_level=False or event_level=True"):
            ys.sens_vec(truth, predicted)
    without_one = rf.from_sklearn(RandomForestClassifier(random_state=0).fit(X, y), y[:20], X=X[:20])
    assert rf.get_auc(without_one["yvar"], without_one["predicted"]) == 1
