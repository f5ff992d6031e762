"""Whole forests: those that R saved beside its answers, and those built from components."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics.cli import main
from rfmetrics.files.r.values import Placeholder
from rfmetrics.rfsrc.forest import Forest
from tests.docs.pages import ROOT
from tests.saved.against_r import check_helpers, check_pinball, check_printed

FILE, DATA = ROOT / "tests" / "saved" / "forests.rds", ROOT / "docs" / "data"
CASES = rf.read_rds(FILE)


def forest(name, **changes):
    o = CASES[name]["o"]
    return Forest(o | changes).described(o.r_class, o.attributes)


def figures(o):
    return dict(line.strip().split(": ", 1) for line in repr(o).split("\n\n")[0].split("\n"))


def show(*arguments):
    return CliRunner().invoke(main, ["show", *map(str, arguments)])


@pytest.mark.parametrize("name", CASES)
def test_a_forest_prints_as_in_r(name):
    check_printed(name, CASES[name])


@pytest.mark.parametrize("name", CASES)
def test_the_helpers_give_rs_answers(name):
    check_helpers(CASES[name])


@pytest.mark.parametrize("name", ["quantile", "quantile/test"])
def test_pinball_losses_follow_the_manual(name):
    check_pinball(name, CASES[name])


def test_the_checks_can_fail():
    case = CASES["regression"] | {"o": forest("regression", **{"err.rate": np.array([1.0])})}
    for check in (lambda: check_printed("regression", case)), lambda: check_helpers(case):
        with pytest.raises(AssertionError):
            check()


@pytest.mark.parametrize("path", [FILE, DATA / "mixed.rds", DATA / "quantiles.rds"], ids=lambda x: x.name)
def test_the_saved_files_hold_no_code(path):
    left = [rf.read_rds(path)]
    while left:
        x = left.pop()
        assert not isinstance(x, Placeholder)
        left += x.values() if isinstance(x, dict) else x if isinstance(x, list) else ()
        left += getattr(x, "attributes", {}).values()


def test_a_forest_survives_pickling():
    o = forest("rfq/test")
    assert repr(pickle.loads(pickle.dumps(o))) == repr(o)


def test_the_other_functions_take_a_whole_forest():
    rfq, survival = forest("rfq"), forest("survival/test")
    assert rf.get_imbalanced_performance(rfq).gmean == pytest.approx(1 - rf.get_mv_error(rfq)["grade"])
    assert rf.get_imbalanced_optimize(rfq, plot_it=False)["gmean"].item() >= 1 - rf.get_mv_error(rfq)["grade"]
    assert rf.get_brier_survival(survival).crps == pytest.approx(
        CASES["survival/test"]["by_the_manual"]["CRPS"]
    )
    assert rf.get_auct_survival(survival).time.tolist() == survival["time.interest"].tolist()


@pytest.mark.parametrize("name", ["regression", "regression/test", "three_classes", "rfq", "rfq/test"])
def test_bare_components_give_the_same_figures(name):
    whole = forest(name)
    kept = "yvar", "predicted", "predicted.oob", "forest"
    bare, want = figures(Forest({key: whole.get(key) for key in kept})), figures(whole)
    if not name.startswith("regression"):  # R breaks ties at random, and RFQ's differs
        del bare[next(label for label in bare if "Requested" in label)]
    assert len(bare) >= 6
    assert bare.items() <= want.items()
    assert not any("trees" in label for label in bare if "esampl" not in label)


def test_plain_labels_and_arrays_are_enough():
    prob = np.array([[0.9, 0.1], [0.4, 0.6], [0.5, 0.5], [0.2, 0.8], [0.7, 0.3]])
    columns = pd.DataFrame(prob, columns=["a", "b"])
    o = Forest(yvar=list("aabba"), predicted_oob=prob)
    assert figures(o)["(OOB) Requested performance error"] == "0.4, 0.33333333, 0.5"
    assert repr(Forest(yvar=list("aabba"), predicted_oob=columns[["b", "a"]])) == repr(o)


def test_a_survival_model_without_a_stored_error_gets_harrells():
    y = [1, 2, 3, 5], [1, 0, 1, 0]
    parts = rf.survival_forest(y, [[0.3, 0.1], [0.8, 0.6], [0.9, 0.5], [0.7, 0.6]], [2, 4], train=y)
    lines = figures(Forest(parts, predicted=[0.7, 0.4, 0.9, 0.1]))
    assert (lines["CRPS"], lines["Requested performance error"]) == ("0.21625", "0.25")
    assert "Requested performance error" not in figures(Forest(parts))
    untrained = figures(Forest(parts, predicted=[0.7, 0.4, 0.9, 0.1], forest=None))
    assert "CRPS" not in untrained
    assert untrained["Requested performance error"] == "0.25"


def test_only_the_lines_that_apply_are_printed():
    assert figures(Forest(family="class", ntree=3)) == {
        "Number of trees": "3",
        "Analysis": "RF-C",
        "Family": "class",
    }
    assert repr(Forest()) == ""


def test_names_stay_text():
    o = forest("regression", splitrule="<b>")
    assert "<b>" not in o._repr_html_()
    assert rf.get_mv_formula(["a`b", "c\\", "if"]) == r"Multivar(`a\`b`, `c\\`, `if`) ~ ."


def test_results_are_copies():
    o = pickle.loads(pickle.dumps(forest("regression")))
    before = o["predicted.oob"].copy(), o["err.block.rate"].copy()
    table = rf.get_mv_predicted(o)
    table.iloc[0] = rf.get_mv_error_block(o)["yield"][0] = -1
    assert np.array_equal(before[0], o["predicted.oob"])
    assert np.array_equal(before[1], o["err.block.rate"])


def test_a_constant_response_leaves_case_errors_as_they_are():
    o = forest("regression", yvar=np.ones(40))
    np.testing.assert_array_equal(rf.get_mv_cserror(o, standardize=True), rf.get_mv_cserror(o))


def test_an_error_of_a_later_response_is_kept():
    o = forest("mixed", regrOutput={"yield": {}})
    assert list(rf.get_mv_error(o).index) == ["grade"]
    assert rf.get_mv_vimp(o) is None


def test_stored_moments_come_first():
    stored = forest("quantile")["quantreg"] | {"mean": np.arange(40), "std": np.ones(40)}
    table = rf.get_quantile_stat(forest("quantile", quantreg=stored))
    assert table["mean"].tolist() == list(range(40))
    assert (table["std"] == 1).all()


def test_pinball_takes_a_subset_and_a_response():
    o = forest("quantile")
    y, median = o["yvar"][:7], rf.get_quantile(o, 0.5)["q.50"][:7]
    got = rf.get_pinball_error(o, 0.5, slice(7), "yield", pretty=False)
    assert got["yield"]["tau=0.5"] == pytest.approx(np.abs(y - median).mean() / 2)


@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.integers(2, 12), st.floats(0, 1))
def test_quantile_scores_equal_their_definitions(seed, rows, points, tau):
    random = np.random.default_rng(seed)
    grid, y = np.sort(random.normal(size=points)), random.normal(size=rows)
    cdf = np.sort(random.random((rows, points)), axis=1)
    y[1:][random.random(rows - 1) < 0.2] = np.nan
    cdf[1:][random.random(rows - 1) < 0.2] = np.nan
    o = {"yvar": y, "quantreg": {"cdf": cdf, "yunq": grid, "prob": [2.0], "quantiles": np.zeros((rows, 1))}}
    known = ~np.isnan(y + cdf[:, 0])
    brier = np.square((y[known, None] <= grid) - cdf[known]).mean(axis=0)
    assert rf.get_quantile_crps(o, standardize=False)["crps"].iloc[-1] == pytest.approx(
        np.trapezoid(brier, grid)
    )
    misses = y[known] - [np.interp(tau, row, grid) for row in cdf[known]]
    assert rf.get_pinball_error(o, tau).item() == pytest.approx(np.mean(misses * (tau - (misses < 0))))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rf.get_mv_error([1, 2]), "`obj` must be a forest's result"),
        (lambda: rf.get_mv_vimp(forest("mixed"), pretty="no"), "`pretty` is 'no'"),
        (lambda: rf.get_mv_error({"err.rate": ["low"]}), "'err.rate' must hold numbers"),
        (lambda: rf.get_mv_cserror({"cse.num": [1, 2], "cse.den": [1]}), "differ in shape"),
        (lambda: repr(forest("mixed", regrOutput=[1])), "'regrOutput' must be a mapping"),
        (lambda: rf.get_mv_formula([]), "`ynames`"),
        (lambda: rf.get_mv_formula(3), "`ynames`"),
        (lambda: forest("mixed").report("grde"), "Did you mean 'grade'"),
        (lambda: rf.get_quantile(forest("regression")), "no 'quantreg'"),
        (lambda: rf.get_quantile(forest("quantile"), 90), "`target_prob` must be"),
        (lambda: rf.get_pinball_error(forest("quantile"), [0.5, np.nan]), "`tau` must be"),
        (lambda: rf.get_pinball_error(forest("quantile"), m_target="y"), "`m_target` is 'y'"),
        (lambda: rf.get_quantile_crps(forest("quantile"), subset=[1, 2]), "R counts row numbers from 1"),
        (lambda: rf.get_quantile_crps(forest("quantile", yvar=None)), "no 'yvar'"),
        (lambda: rf.get_quantile_crps(forest("quantile", yvar=[1.0])), "yvar"),
        (lambda: rf.get_quantile({"quantreg": {"prob": [0.5], "quantiles": [1, 2]}}), "of shape"),
        (lambda: rf.get_quantile({"quantreg": {"prob": [0.5, 0.1], "quantiles": [[1, 2]]}}), "unsorted"),
        (lambda: rf.get_brier_survival(forest("mixed")), "of the family 'mix\\+'"),
        (lambda: rf.get_brier_survival(forest("survival/test", yvar=None)), "Predict on data that hold"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(rf.InputError, match=message):
        call()


def test_show_prints_a_file_or_an_object_in_it():
    assert show(DATA / "mixed.rds").output == CASES["mixed"]["printed"][0].rstrip("\n") + "\n"
    for name in "rfq$o", "rfq":
        assert show(FILE, "--object", name).output == repr(forest("rfq")) + "\n"
    assert (
        show(DATA / "mixed.rds", "--outcome-target", "grade").output == forest("mixed").report("grade") + "\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([FILE], "holds no forest"),
        ([FILE, "--object", "rfq$o$yvar"], "'rfq$o$yvar' holds no forest"),
        ([FILE, "--object", "rfqq"], "Did you mean 'rfq'"),
        ([DATA / "mixed.rds", "--outcome-target", "x"], "--outcome-target is 'x'"),
        ([DATA / "absent.rds"], "absent.rds"),
        ([ROOT / "LICENSE"], "LICENSE"),
    ],
)
def test_show_refuses_in_one_line(arguments, message):
    result = show(*arguments)
    assert result.exit_code == 1
    assert message in result.output
    assert result.output.count("\n") == 1


def test_mass_above_the_grid_is_pointed_out_where_it_moves_the_mean():
    def stat(cdf):
        parts = {"quantiles": [[101.0]], "prob": [0.5], "cdf": [cdf], "yunq": [100.0, 101, 102]}
        return rf.get_quantile_stat({"family": "regr", "quantreg": parts})["mean"].tolist()

    with warnings.catch_warnings(action="error"):
        assert stat([0.25, 0.75, 1]) == [101]
    with pytest.warns(rf.MetricWarning, match="1 cases have mass above"):
        assert stat([0.25, 0.5, 0.75]) == [75.75]


def test_a_joint_importance_has_one_column_for_each_case():
    """R stores a column for each predictor all the same, and get.mv.csvimp() gives the first."""
    parts = {
        "family": "regr",
        "yvar": [1.0, 2.0],
        "yvar.names": ["y"],
        "importance": pd.Series({"joint": 1.0}),
    }
    stored = {"csv.num": np.array([[2.0, 9], [6, 9]]), "csv.den": np.full((2, 2), 2)}
    assert rf.get_mv_csvimp(parts | stored).to_dict("list") == {"joint": [1, 3]}
