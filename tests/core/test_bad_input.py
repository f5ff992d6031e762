"""Each refusal names the argument, the cause and the fix."""

import re

import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.inputs.levels import MOST_CLASSES
from tests.core.support import PROB, P, Y, fct

HPC, TWO = ys.hpc_cv, ys.two_class_example
AB = fct("ab")
MANY = np.arange(MOST_CLASSES + 1)
COSTS = {"truth": ["a"], "estimate": ["b"], "cost": [2]}


def costing(costs):
    return ys.classification_cost_vec(AB, [0.5, 0.5], costs=costs)


# A call, and the words that its message holds, in order.
REFUSALS = [
    # Shapes and types
    (lambda: rf.get_auc(Y[:5], PROB), "`y` 5 `prob` 6 same length"),
    (lambda: ys.rmse_vec([1, 2], [1]), "`truth` `estimate` not recycled"),
    (lambda: ys.rmse_vec([1, 2], [1, 2], case_weights=[1]), "`case_weights` same length"),
    (lambda: rf.classAcc(AB, ["a"]), "`valid` `pred` same length"),
    (
        lambda: ys.rmse_vec(pd.Series([1, 2]), pd.Series([2, 1], [1, 0])),
        "`truth` `estimate` order .reindex()",
    ),
    (lambda: rf.get_auc(pd.Series(Y), PROB[::-1]), "`y` `prob` order .to_numpy()"),
    (lambda: ys.rmse_vec([1, 2], ["1", "2"]), "`estimate` numbers '1' to_numeric"),
    (lambda: ys.rmse_vec(AB, [1, 2]), "`truth` factor numeric column"),
    (lambda: ys.rmse_vec([True, False], [1, 2]), "`truth` logical astype"),
    (lambda: ys.rmse_vec(pd.to_datetime(["2020-01-01"]), [1]), "`truth` dates Convert"),
    (lambda: ys.rmse_vec([10**400], [1]), "`truth`"),
    (lambda: ys.rmse_vec("y", "e"), "`truth` Pass values frame forms"),
    (lambda: ys.rmse_vec([1], None), "`estimate` None Pass"),
    (lambda: ys.rmse_vec({1, 2}, [1, 2]), "`truth` set Pass"),
    (lambda: ys.rmse_vec(iter([1, 2]), [1, 2]), "`truth` Pass"),
    (lambda: ys.rmse_vec(np.eye(2), [1, 2]), "`truth` (2, 2) single column"),
    (lambda: rf.get_auc(AB, [[0.5, 0.5], [1]]), "`prob` different lengths Give"),
    (lambda: rf.get_auc(AB, np.ones((2, 2, 2))), "`prob` (2, 2, 2) Pass"),
    (lambda: rf.get_auc(Y, PROB.assign(yes="x")), "prob['yes'] numbers 'x'"),
    (lambda: ys.accuracy_vec(pd.Series([[1], [2]]), [1, 2]), "`truth` lists one label"),
    # Weights
    (lambda: ys.rmse_vec([1, 2], [1, 2], case_weights=[1, -1]), "`case_weights` -1 negative Use 0"),
    (lambda: ys.accuracy_vec(AB, AB, case_weights=[np.nan, np.inf]), "`case_weights` inf finite"),
    (lambda: rf.classAcc(AB, AB, [-0.5, 1]), "`weights` -0.5 negative"),
    # Classes and their columns
    (lambda: ys.accuracy_vec(AB, fct("ab", "ba")), "`truth` `estimate` different order rf.factor"),
    (lambda: ys.accuracy_vec(AB, fct("ab", "abc")), "`truth` `estimate` different levels rf.factor"),
    (lambda: ys.accuracy_vec(AB, ["a", "B"]), "`estimate` 'B' levels Pass"),
    (lambda: ys.accuracy_vec([0, 1], [0.2, 0.9]), "`estimate` scores classes"),
    (lambda: ys.accuracy_vec(["a", "b"], [0, 1]), "`truth` `estimate` never match same labels"),
    (lambda: ys.sens_vec(fct("a", "a"), fct("a", "a")), "`truth` 1 class rf.factor"),
    (lambda: rf.get_auc(Y, P), "`prob` 1 column 2 classes Give"),
    (lambda: rf.get_pr_auc(Y, np.ones((6, 3))), "`yhat` 3 columns Pass"),
    (lambda: ys.roc_auc_vec(Y, PROB), "`estimate` 2 columns event 'no'"),
    (lambda: rf.get_auc(Y, PROB[["yes", "no"]]), "`prob` position order of the levels"),
    (lambda: rf.get_confusion(Y, PROB[["yes", "no"]]), "`class_or_prob` position order of the levels"),
    (lambda: ys.roc_aunu_vec(Y, PROB[["yes", "no"]].add_prefix(".pred_")), "`estimate` position order"),
    (lambda: ys.roc_curve(HPC, "obs", "F", "VF", "M", "L"), "position order of the levels"),
    (lambda: ys.roc_auc(TWO, "truth", "Class2"), "'Class2' event 'Class1' event_level='Class2'"),
    (lambda: rf.get_pr_auc(Y, PROB["no"]), "`yhat` 'no' 'yes' Pass"),
    (lambda: rf.get_imbalanced_performance(Y, PROB["no"]), "`prob` 'no' 'yes' Pass"),
    (lambda: rf.get_bayes_rule(PROB.set_axis(["a", "a"], axis=1)), "`prob` same name Name"),
    (lambda: ys.ranked_prob_score_vec(AB, np.eye(2)), "`truth` order ordered=True"),
    (lambda: rf.factor(AB, ["a", "a"]), "`levels` repeats once"),
    (lambda: rf.factor(AB, ordered="yes"), "`ordered` True or False"),
    # Frames and tables
    (lambda: ys.accuracy(HPC, "obs", "perd"), "`estimate` 'perd' not a column 'pred'"),
    (lambda: ys.accuracy(HPC, "obs", "pred", by="resample"), "`by` 'Resample'"),
    (lambda: ys.accuracy(HPC, "obs", "pred", case_weights="w"), "`case_weights` 'w' Choose"),
    (lambda: ys.accuracy(HPC, "obs"), "`estimate` missing Give"),
    (lambda: ys.accuracy(HPC, HPC.obs, HPC.pred), "`truth` not values Use"),
    (lambda: ys.rmse([1, 2], "y", "e"), "`data` list pd.DataFrame"),
    (lambda: ys.accuracy(HPC[["obs", "obs", "pred"]], "obs", "pred"), "`truth` more than one Rename"),
    (lambda: ys.accuracy(HPC.groupby("Resample"), "obs", "pred", by="obs"), "`by` already grouped"),
    (lambda: ys.accuracy(HPC.groupby(HPC.VF > 0.5), "obs", "pred"), "`data` Group by columns"),
    (lambda: ys.accuracy(HPC.assign(**{".metric": 1}), "obs", "pred", by=".metric"), "`by` Rename"),
    (lambda: ys.roc_auc(HPC, "obs"), "probabilit"),
    (lambda: ys.accuracy(HPC), "`data` square `truth` `estimate`"),
    (lambda: ys.accuracy([[1, 2], [3]]), "`data`"),
    (lambda: ys.accuracy([[1, -2], [3, 4]]), "`data` negative"),
    (lambda: ys.accuracy([[1, np.nan], [3, 4]]), "`data` missing Fill"),
    (lambda: ys.accuracy(pd.crosstab(HPC.pred, HPC.obs)[::-1]), "`data` same order"),
    (lambda: ys.accuracy(pd.crosstab(HPC.pred, HPC.obs, margins=True)), "`data`"),
    (lambda: ys.summary(HPC), "`object` conf_mat()"),
    # Options
    (lambda: ys.accuracy_vec(AB, AB, na_rm=1), "`na_rm` True or False"),
    (lambda: ys.sens_vec(AB, AB, estimator="weighted"), "`estimator` 'macro_weighted'"),
    (lambda: ys.sens(HPC, "obs", "pred", estimator="binary"), "`estimator` 4 classes Leave"),
    (lambda: ys.sens_vec(AB, AB, event_level="last"), "`event_level` 'second' 'b'"),
    (lambda: ys.sens(HPC, "obs", "pred", event_level="VF"), "`event_level`"),
    (
        lambda: ys.roc_auc_vec(AB, np.eye(2), estimator="hand_till", case_weights=[1, 1]),
        "`estimator` 'macro'",
    ),
    (lambda: ys.f_meas_vec(AB, AB, beta=-1), "`beta` from 0"),
    (lambda: ys.ppv_vec(AB, AB, prevalence=2), "`prevalence` to 1"),
    (lambda: ys.kap_vec(AB, AB, weighting="square"), "`weighting` 'quadratic'"),
    (lambda: ys.huber_loss_vec([1], [1], delta=[1, 2]), "`delta` single number"),
    (lambda: ys.mase_vec([1, 2], [1, 2], m=2), "`m` `mae_train`"),
    (lambda: ys.roc_curve(TWO, "truth", "Class1", thresholds=[2]), "`thresholds` between Remove"),
    (lambda: ys.conf_mat(HPC, "obs", "pred", dnn="ab"), "`dnn` two titles"),
    (lambda: costing({"truth": ["a"]}), "`costs` 'cost'"),
    (lambda: costing(COSTS | {"truth": ["z"]}), "costs['truth'] not a class 'a'"),
    (lambda: costing({name: 2 * column for name, column in COSTS.items()}), "`costs` twice Keep"),
    (lambda: costing(COSTS | {"cost": [1, 2]}), "`costs"),
    (lambda: rf.get_logloss(Y, PROB, robust="yes"), "`robust` True or False"),
    (lambda: rf.get_imbalanced_performance(Y, P, threshold="best"), "`threshold` 'bayes'"),
    (lambda: rf.get_imbalanced_optimize(Y, P, measure="auc"), "`measure` 'gmean'"),
    (lambda: rf.set_seed(1.5), "`seed` whole number"),
    (lambda: rf.set_seed(2**31), "`seed` 2147483647"),
    # Sets
    (lambda: ys.metric_set(), "at least one Pass"),
    (lambda: ys.metric_set(ys.accuracy, ys.rmse), "accuracy() rmse() separate sets"),
    (lambda: ys.metric_set(len), "`metrics` len new_numeric_metric"),
    (lambda: ys.metric_set(ys.roc_curve), "`metrics` roc_curve on its own"),
    (lambda: ys.metric_set(ys.accuracy, ys.roc_auc)(TWO, "truth", "Class1"), "`estimate` missing"),
    (lambda: ys.metric_set(ys.rmse)(TWO, "Class1", "nope", estimate="Class2"), "'nope'"),
    (lambda: ys.metric_set(ys.accuracy)(TWO, "truth", "predicted", estimator="nope"), "`estimator`"),
    (lambda: ys.get_metrics("regression"), "`type` 'numeric'"),
    # Limits
    (lambda: rf.get_confusion(MANY, MANY), "`y` 4,096 scores"),
    (lambda: rf.classAcc(MANY[1:] / 7, MANY[1:] / 11, continuous=False), "`valid` `pred` 4,096 labels"),
    (lambda: ys.accuracy_vec(np.zeros(200_000), np.linspace(0, 1, 200_000)), "`estimate` 4,096 scores"),
    (lambda: ys.conf_mat(pd.DataFrame({"y": MANY[1:]}), "y", "y", by="y"), "`by` cells fewer groups"),
    (lambda: rf.get_imbalanced_optimize(Y, P, ngrid=10**9), "`ngrid` 1,000,000"),
]


@pytest.mark.parametrize(("call", "words"), REFUSALS, ids=[words for _, words in REFUSALS])
def test_the_refusal_says_what_is_wrong(call, words):
    with pytest.raises(rf.InputError, match=".*".join(map(re.escape, words.split()))):
        call()


def test_a_refusal_is_a_value_error():
    assert issubclass(rf.InputError, ValueError)


def test_the_most_classes_are_scored():
    assert ys.f_meas_vec(MANY[1:], MANY[1:]) == 1
