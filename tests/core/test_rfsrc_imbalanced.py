"""randomForestSRC's manual on imbalanced two-class problems."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.stats import hmean

import rfmetrics as rf
from tests.core.support import PROB, P, Y, close, fct, is_r_na, two_columns

performance = rf.get_imbalanced_performance
RATES = ["sens", "spec", "prec", "npv"]


def test_the_measures_follow_from_the_counts_and_from_the_other_functions():
    result = performance(Y, P, threshold=0.38)
    rates = [1, 3 / 4, 2 / 3, 1]
    f1, f1_mod, gmean = hmean([1, 2 / 3]), hmean(rates), np.sqrt(3 / 4)
    area, chance = rf.get_pr_auc(Y, P)
    assert dict(result) == close(
        {"n.majority": 4, "n.minority": 2, "iratio": 2, "threshold": 0.38, "misclass": 1 / 6}
        | dict(zip(RATES, rates, strict=True))
        | {"brier": rf.get_brier_error(Y, PROB, False), "brier.norm": rf.get_brier_error(Y, PROB)}
        | {"auc": 7 / 8, "logloss": rf.get_logloss(Y, PROB), "pr.auc": area, "pr.auc.rand": chance}
        | {"F1": f1, "F1mod": f1_mod, "gmean": gmean}
        | {"F1gmean": (f1 + gmean) / 2, "F1modgmean": (f1_mod + gmean) / 2}
    )


@pytest.mark.parametrize(
    "components",
    [
        {"predicted.oob": PROB, "predicted": 1 - PROB},
        {"predicted_oob": PROB.to_numpy()},
        {"predicted": PROB},
        {"predicted.oob": PROB * np.nan, "predicted": PROB},
    ],
)
def test_a_forest_is_scored_out_of_bag_if_it_can_be(components):
    assert performance({"yvar": Y, **components}) == performance(Y, PROB)


@pytest.mark.parametrize("forest", [{"yvar": Y}, {"predicted": PROB}])
def test_a_forest_that_lacks_a_component_is_refused(forest):
    with pytest.raises(rf.InputError, match=r"`obj` has no .*Add"):
        performance(forest)


@pytest.mark.parametrize("y", [fct("abc", "abc"), fct("aaa", "a"), fct("aab", "abc")])
def test_anything_but_two_classes_gives_none(y):
    assert performance(y, [0.1, 0.2, 0.3]) is None
    assert rf.get_imbalanced_optimize(y, [0.1, 0.2, 0.3]) is None
    assert rf.get_rfq_threshold(y) is None


@pytest.mark.parametrize("prob", [P, PROB[["yes", "no"]], PROB.to_numpy()])
def test_one_column_is_the_minoritys_and_two_match_by_name_or_level(prob):
    assert dict(performance(Y, prob)) == close(dict(performance(Y, PROB)))


def test_two_columns_must_sum_to_one():
    with pytest.raises(rf.InputError, match=r"`prob` sums to 2.*Normalise"):
        performance(Y, 2 * PROB)
    assert performance(Y, PROB.astype("float32")).auc == 7 / 8


def test_probabilities_are_clipped():
    assert performance(fct("aab"), [-1, 0.5, 7]) == performance(fct("aab"), [0, 0.5, 1])


@pytest.mark.parametrize(
    ("y", "minority"), [(fct("abbb"), "a"), (fct("aaab"), "b"), (fct("aabb", "ba"), "b")]
)
def test_the_minority_is_the_rarer_class_or_the_first_level(y, minority):
    result = performance(y, (y == minority) * 1.0)
    assert (result.sens, result.spec) == (1, 1)


def test_counts_minority_and_cutoff_are_settled_before_rows_are_dropped():
    result = performance(fct("aaabb."), [np.nan, np.inf, 0.1, 0.4, 0.3, 0.9])
    assert (result.n_majority, result.n_minority, result.threshold) == (3, 2, 0.4)
    assert (result.sens, result.spec, result.pr_auc) == (0.5, 1, 1)


@pytest.mark.parametrize(
    ("threshold", "rfq", "cutoff"),
    [
        (None, False, 1 / 3),
        ("bayes", True, 0.5),
        ("auto", True, 1 / 3),
        ("auto", False, 0.5),
        (7, True, 1),
        (-1, True, 0),
    ],
)
def test_each_kind_of_threshold(threshold, rfq, cutoff):
    forest = {"yvar": Y, "predicted": PROB, "forest": {"rfq": rfq}}
    assert performance(forest, threshold=threshold).threshold == cutoff


def test_a_probability_at_the_threshold_goes_to_the_minority():
    assert performance(Y, P, threshold=0.4).sens == 1
    assert performance(Y, P, threshold=np.nextafter(0.4, 1)).sens == 0.5


def test_a_harmonic_mean_is_na_for_an_undefined_rate_and_zero_for_a_zero_one():
    nothing_flagged = performance(Y, P, threshold=0.9)
    assert is_r_na([nothing_flagged.prec, nothing_flagged.F1, nothing_flagged.F1mod])
    all_wrong = performance(fct("aab"), [0.9, 0.1, 0.1], threshold=0.5)
    assert (all_wrong.F1, all_wrong.F1mod) == (0, 0)


def test_robust_adds_one_to_the_diagonal_of_the_rates_only():
    plain, robust = (performance(Y, P, confusion=True, robust=flag) for flag in (False, True))
    assert [robust[name] for name in RATES] == close([1, 3 / 5, 3 / 5, 1])
    assert robust.gmean == close(np.sqrt(3 / 5))
    assert robust.confusion.equals(plain.confusion)
    for name in "misclass", "auc", "brier", "logloss", "pr.auc", "n.minority":
        assert robust[name] == plain[name]


def test_the_baseline_is_what_a_uniform_score_gives():
    uniform = (np.arange(20_000) + 0.5) / 20_000
    result = performance(np.repeat(["a", "b"], [60_000, 20_000]), np.tile(uniform, 4), threshold=0.3)
    for name, expected in result.rand.metrics.items():
        assert result[name.removesuffix(".rand")] == pytest.approx(expected, rel=1e-4)
    assert all(word in str(result) for word in ("Model", "Baseline", "Delta", "Gain"))


@pytest.mark.parametrize("measure", ["gmean", "F1", "F1mod", "F1modgmean"])
def test_optimize_returns_the_row_of_the_first_best_threshold(measure):
    rows = [performance(Y, P, threshold=cutoff) for cutoff in np.linspace(0, 1, 41)]
    best = np.nanargmax([row[measure] for row in rows])
    found = rf.get_imbalanced_optimize(Y, P, measure=measure, ngrid=41, plot_it=False)
    assert found.to_dict("index") == {best + 1: close(dict(rows[best]))}
    assert not plt.get_fignums()


def test_optimize_refuses_a_measure_that_is_never_available():
    with pytest.raises(rf.InputError, match="`measure` 'gmean' is undefined"):
        rf.get_imbalanced_optimize(fct("aab"), two_columns([0.1, 0.2, np.nan]))


def test_optimize_draws_four_panels_that_mark_the_threshold():
    threshold = rf.get_imbalanced_optimize(Y, P)["threshold"].item()
    assert [ax.get_ylabel() for ax in plt.gcf().axes] == ["gmean", "F1", "F1mod", "F1modgmean"]
    assert all(ax.lines[-1].get_xdata()[0] == threshold for ax in plt.gcf().axes)


def test_optimize_needs_the_trees_to_run_a_forest():
    with pytest.raises(rf.InputError, match="`obj` holds no trees"):
        rf.get_imbalanced_optimize({"yvar": Y, "predicted": PROB}, newdata=PROB)


def test_newdata_is_ignored_beside_probabilities():
    plain = rf.get_imbalanced_optimize(Y, P, plot_it=False)
    assert rf.get_imbalanced_optimize(Y, P, newdata=PROB, plot_it=False).equals(plain)


@pytest.mark.parametrize("helper", [rf.get_imbalanced_performance, rf.get_imbalanced_optimize])
def test_a_forest_of_another_family_gives_none(helper):
    outcomes = [1, 2], [1, 0]
    assert helper(rf.survival_forest(outcomes, [[0.5], [0.6]], [1], outcomes)) is None
    assert helper({"family": "mix+", "yvar": PROB}) is None
    assert helper({"family": np.array(["regr"]), "yvar": [0, 0, 1], "predicted": [0.1, 0.2, 0.9]}) is None


def test_the_rfq_threshold_is_the_smaller_count_over_the_total():
    assert rf.get_rfq_threshold(fct("abbb.")) == rf.get_rfq_threshold([0, 0, 0, 1]) == 0.25
