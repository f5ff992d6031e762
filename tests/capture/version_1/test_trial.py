# python -m parity capture, format 1, checksum c269b10acd268253
"""The calls of an R script in Python, each held to R's result. They need no R.

The folder data/ beside this file holds the script's own data.
"""

import rfmetrics as rf
from parity.capture import Capture
from rfmetrics import yardstick as ys

# R had randomForestSRC 3.6.0, yardstick 1.3.2.
capture = Capture(__file__, format=1)


def test_trial_8_predict():
    # R> predict(fit, trial)
    fit = capture.data("fit-bb7cc1aa")
    trial = capture.data("trial-77af052d")
    with capture.expect(
        "trial.R:8",
        "result-c2709777",
        random_state="random_state-c318b6cb",
    ) as check:
        result = rf.predict(fit, trial)
        check(result)


def test_trial_11_metric_set():
    # R> metric_set(accuracy, roc_auc)
    with capture.expect("trial.R:11", "result-5a582824") as check:
        result = ys.metric_set(ys.accuracy, ys.roc_auc)
        check(result)


def test_trial_12_scores():
    # R> scores(dplyr::group_by(trial, site), cured, p, estimate = guess)
    trial = capture.data("trial-ca89fcf8")
    with capture.expect("trial.R:12", "result-62ab35b6") as check:
        scores = ys.metric_set(ys.accuracy, ys.roc_auc)
        result = scores(trial, "cured", "p", estimate="guess", by="site")
        check(result)


def test_trial_13_conf_mat():
    # R> conf_mat(trial, cured, guess)
    trial = capture.data("trial-ca89fcf8")
    with capture.expect("trial.R:13", "result-b09d4f54") as check:
        result = ys.conf_mat(trial, "cured", "guess")
        check(result)


def test_trial_13_summary():
    # R> summary(conf_mat(trial, cured, guess))
    trial = capture.data("trial-ca89fcf8")
    with capture.expect("trial.R:13", "result-a7ed4158") as check:
        trial_conf_mat = ys.conf_mat(trial, "cured", "guess")
        result = ys.summary(trial_conf_mat)
        check(result)


def test_trial_14_brier_class():
    # R> brier_class(trial, cured, p, case_weights = w)
    # known difference: softmax-weights: case weights. R: the weights pass through a
    #   softmax. rfmetrics: the weighted mean.
    # R gives:  .estimate: 0.195465430852656
    # Right is: .estimate: 0.195908854166667
    trial = capture.data("trial-ca89fcf8")
    with capture.expect("trial.R:14", "result-73c0e2a1") as check:
        result = ys.brier_class(trial, "cured", "p", case_weights="w")
        check(result)


def test_trial_15_precision_vec():
    # R> precision_vec(trial$cured, factor(rep("no", 40), c("yes", "no")))
    trial = capture.data("trial-ca89fcf8")
    estimate = capture.data("estimate-f1fe01b9")
    with capture.expect("trial.R:15", "result-ad2d6688", warns=True) as check:
        result = ys.precision_vec(trial["cured"].values, estimate)
        check(result)


def test_trial_16_rmse():
    # R> rmse(trial, cured, p)
    trial = capture.data("trial-ca89fcf8")
    with capture.expect("trial.R:16", raises=rf.InputError):
        ys.rmse(trial, "cured", "p")


def test_trial_19_get_bayes_rule():
    # R> get.bayes.rule(even)
    even = capture.data("even-4db85573")
    with capture.expect("trial.R:19", "result-b4ba955a") as check:
        rf.set_seed(1)
        result = rf.get_bayes_rule(even)
        check(result)


def test_trial_20_get_bayes_rule():
    # R> get.bayes.rule(even)
    even = capture.data("even-4db85573")
    with capture.expect(
        "trial.R:20",
        "result-d6719274",
        random_state="random_state-eaa27eb4",
    ) as check:
        result = rf.get_bayes_rule(even)
        check(result)


def test_trial_21_get_mv_error():
    # R> get.mv.error(scored)
    scored = capture.data("scored-403b6c8f")
    with capture.expect("trial.R:21", "result-6c78ddaa") as check:
        result = rf.get_mv_error(scored)
        check(result)
