"""The command line on survival, quantiles, fairness, ranges of columns and confusion tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys

FROM_R = Path(__file__).with_name("from_r")
SCORED, TRIAL = FROM_R / "scored.RData", Path(__file__).parents[2] / "docs" / "data" / "trial.rds"
IN_R = rf.read_rdata(SCORED)
LUNG = "t,dead,risk,s1,s2\n1,1,.7,.3,.1\n2,0,.4,.8,.6\n3,1,.9,.9,.5\n5,0,.1,.7,.6\n"
RISK, CURVES = "--truth t,dead --risk risk", "--truth t,dead --survival s1:s2"
COUNTS = ",a,b\na,5,1\nb,2,7\n"


def as_in_r(name):
    return pytest.approx(IN_R[name][".estimate"].tolist(), rel=1e-12)


def test_rs_surv_curves_and_quantiles(score):
    options = "--object lung --truth surv_obj --survival .pred --pred-time .pred_time"
    assert score.estimates(SCORED, options) == as_in_r("survival")
    assert score.estimates(SCORED, "--object forecasts --truth y --quantiles q") == as_in_r("interval_score")
    for options, message in [
        ("--object lung --truth surv_obj --estimate .pred_time", "--pred-time"),
        ("--object lung --truth surv_obj --survival .pred --eval-time 1", "their own times"),
        (
            "--object lung --truth surv_obj --survival .pred --censoring {} --censoring-object x",
            "ing-object names",
        ),
        ("--object forecasts --truth y --estimate q", "--quantiles"),
        ("--object forecasts --truth y --quantiles q --quantile-levels .5", "its own levels"),
    ]:
        assert message in score.error(SCORED, options.format(SCORED))


def test_a_survival_forest_has_its_times_and_training_set(score):
    forest, options = rf.read_rds(TRIAL), "--truth yvar --survival survival --metrics get.brier.survival"
    want = rf.get_brier_survival(forest).brier_score
    got = score.table(TRIAL, options)
    np.testing.assert_allclose(got[[".eval_time", ".estimate"]], want, rtol=1e-12)
    want = rf.get_brier_survival(forest, times=[1000]).brier_score["brier.score"].tolist()
    assert score.estimates(TRIAL, f"{options} --eval-time 1000") == pytest.approx(want, rel=1e-12)
    want = rf.get_cindex(*forest["yvar"].to_numpy().T, forest["predicted.oob"])
    assert score.estimates(TRIAL, "--truth yvar --risk predicted") == [want]


@pytest.mark.parametrize(("censored", "died"), [("0", "1"), ("1", "2"), ("FALSE", "TRUE"), ("0.0", "1")])
def test_a_status_in_any_of_rs_codings(score, tmp_path, censored, died):
    text = (
        LUNG.replace(",1,", ",D,").replace(",0,", f",{censored},").replace(",D,", f",{died},")
        + "6,NA,1,1,1\n"
    )
    assert score.estimates(text, RISK) == [0.25]
    options = f"{CURVES} --eval-time 2,4 --censoring {tmp_path / 'data.csv'} --metrics get.brier.survival"
    assert score.estimates(text, options) == pytest.approx([0.06, 0.15625])


def test_the_training_set_may_have_another_format(score, tmp_path):
    train = pd.DataFrame({"t": [1, 1.5, 2.5, 9], "dead": [False, True, False, True]})
    train.to_parquet(tmp_path / "train.parquet")
    options = (
        f"--truth t,dead --survival s2 --eval-time 4 --censoring {tmp_path / 'train.parquet'} --separator ,"
    )
    y, training = ys.Surv([1, 2, 3, 5], [1, 0, 1, 0]), ys.Surv(train.t, train.dead)
    want = ys.brier_survival_vec(y, [[0.1], [0.6], [0.5], [0.6]], eval_time=[4], censoring=training)
    assert score.estimates(LUNG, f"{options} --metrics brier_survival") == want[".estimate"].tolist()


def test_a_columns_own_name_is_no_pair_and_no_range(score):
    text = '"t,dead",t,dead,p,a,a:c,c\nx,1,1,x,.1,.9,.3\ny,2,1,y,.2,.8,.2\ny,3,0,x,.3,.7,.1\n'
    assert score.estimates(text, "--truth t,dead --estimate p --metrics accuracy") == [2 / 3]
    assert score.estimates(text, """--truth '"t","dead"' --risk c""") == [0]
    assert score.estimates(text, "--truth t,dead --prob a:c --event x --metrics roc_auc") == [1]
    want = score.estimates(text, "--truth t --quantiles a:c,c --quantile-levels .1,.9")
    assert score.estimates(text, "--truth t --quantiles a:c:c --quantile-levels .1,.9") == want


@pytest.mark.parametrize("name", ["hpc.csv", "hpc.parquet", "parts"])
def test_a_range_of_columns(score, tmp_path, name):
    path = tmp_path / name
    if name == "hpc.csv":
        path.write_text("Probabilities VF to L\n" + ys.hpc_cv.to_csv())
    else:
        ys.hpc_cv.to_parquet(path, partition_cols=["Resample"] if name == "parts" else None)
    want = pytest.approx(ys.roc_auc(ys.hpc_cv, "obs", slice("VF", "L"))[".estimate"].tolist(), rel=1e-12)
    options = "--truth obs --metrics roc_auc --prob"
    for columns in "VF:L", "vf:l", "VF,F:M,L":
        assert score.estimates(path, f"{options} {columns} --levels VF,F,M,L") == want
    assert score.estimates(path, f"{options} L:VF --levels L,M,F,VF") == want
    assert "--prob names 'XL'" in score.error(path, f"{options} VF:XL")
    assert "twice" in score.error(path, f"{options} VF:L,M")


def test_a_grouped_tibble_is_pooled_on_request(score):
    options = "--truth obs --estimate pred --metrics accuracy"
    assert len(score.estimates(FROM_R / "tibble.rds", options)) == 3
    assert score.estimates(FROM_R / "tibble.rds", f"{options} --pool") == [5 / 7]


def test_fairness_by_default_and_for_each_class(score):
    text, columns = ys.hpc_cv.to_csv(), "--truth obs --estimate pred --sensitive Resample --levels VF,F,M,L"
    want = rf.per_class(ys.equal_opportunity("Resample"))(ys.hpc_cv, "obs", estimate="pred")
    got = score.table(text, f"{columns} --per-class")
    assert got[".metric"].unique().tolist() == ["demographic_parity", "equal_opportunity", "equalized_odds"]
    assert got[".estimate"][4:8].tolist() == want[".estimate"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--truth t,dead --estimate risk", "--risk, --pred-time"),
        ("--truth t,dead --estimate risk --metrics concordance_survival", "needs --pred-time"),
        ("--truth t,dead --prob risk", "--risk, --pred-time"),
        ("--truth t --risk risk", "--truth time,status"),
        ("--truth t,ded --risk risk", "--truth names 'ded'"),
        ("--truth t,t --risk risk", "twice"),
        ("--truth t,dead,s1 --risk risk", "not a column"),
        ("--truth dead,t --risk risk", "status of --truth holds the status codes"),
        (f"{RISK} --per-class", "--per-class is for classes"),
        (f"{RISK} --eval-time 1", "--eval-time goes with --survival"),
        (f"{RISK} --pool --by dead", "Leave one out"),
        (CURVES, "Give them as --eval-time"),
        (f"{CURVES} --eval-time 2,x", "as numbers"),
        (f"{CURVES} --eval-time 2", "--survival has 2 columns but --eval-time has 1"),
        (f"{CURVES} --eval-time 2,4", "--survival needs --censoring"),
        (f"{CURVES} --eval-time 2,4 --censoring absent.csv", "no file absent.csv"),
        (f"{CURVES} --option eval_time=2", "Use --eval-time"),
        ("--truth t --quantiles s1,s2", "--quantile-levels has 0"),
        ("--truth t --quantiles s1,s2 --quantile-levels 10,90", "Error: --quantile-levels must"),
        ("--truth t --quantiles s1 --quantile-levels .9", "--option quantile_estimate_nas=drop"),
        ("--truth dead --estimate dead --metrics equalized_odds", "needs --sensitive"),
        ("--truth dead --estimate dead --sensitive t --metrics kap", "use --by"),
        ("--truth dead --prob s1 --sensitive t", "needs --estimate"),
    ],
)
def test_a_mistake_names_its_option(score, options, message):
    assert message in score.error(LUNG, options)


@pytest.mark.parametrize(
    ("source", "options", "axis"),
    [
        (SCORED, "--object counted", "columns"),
        (SCORED, "--object transposed", "rows"),
        (SCORED, "--object confusion", "rows"),
        (FROM_R / "counts.csv", "--event Class1", "rows"),
        (FROM_R / "counts.txt", "--levels Class1,Class2", "rows"),
    ],
)
def test_the_tables_that_r_writes(score, source, options, axis):
    options += " --metrics sens,precision --truth-in"
    assert score.estimates(source, f"{options} {axis}") == as_in_r("rates")
    other = f"{options} {'rows' if axis == 'columns' else 'columns'}"
    if source == SCORED:  # these say which axis is which
        assert "rows" in score.error(source, other)
    else:
        assert score.estimates(source, other)[::-1] == as_in_r("rates")


@settings(suppress_health_check=list(HealthCheck), max_examples=20)
@given(
    st.integers(0, 2**32),
    st.sampled_from([["b", "a"], [1, 0], [10, 2, 3], [True, False]]),
    st.sampled_from(",;\t"),
)
def test_a_table_scores_as_the_rows_that_it_counts(score, seed, labels, separator):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({name: [*labels, *rng.choice(labels, 30)] for name in ("y", "p")})
    options = "--per-class --intervals --times 50 --seed 1"
    want = score.table(rows.to_csv(), f"--truth y --estimate p {options}")
    table = pd.crosstab(rows.y, rows.p).reindex(index=labels, columns=labels)
    for axis, own in ("rows", table), ("columns", table.T):
        pd.testing.assert_frame_equal(
            score.table(own.to_csv(sep=separator), f"--truth-in {axis} {options}"), want
        )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (COUNTS, "--metrics sens", "--event a or --event b"),
        (COUNTS, "--by a", "Leave --by out"),
        (COUNTS, "--intervals --weights-are importance", "holds counts"),
        (COUNTS.replace("5", "5.5"), "--intervals", "leave --intervals out"),
        (COUNTS.replace("5", "-5"), "", "negative"),
        (COUNTS.replace("5", "x"), "", "row 'a': 'a' holds 'x'"),
        (COUNTS.replace("5", ""), "", "missing counts"),
        (COUNTS.replace("a", "NA"), "", "stands for missing"),
        (COUNTS.replace("\nb", "\nc"), "", "same classes"),
        (",a,a\na,5,1\na,2,7\n", "", "'a'"),
        ("pred" + COUNTS, "", "'pred' in rows"),
        (",a,b,Sum\na,5,1,6\nb,2,7,9\nSum,7,8,15\n", "", "margins"),
        (",a,b,c\na,5,1,6\nb,2,7,9\n", "", "2 rows and 3 columns"),
        ("5,1\n2,7\n", "", "not a confusion table"),
        ("", "", "not a confusion table"),
    ],
)
def test_what_is_no_confusion_table(score, text, options, message):
    assert message in score.error(text, f"--truth-in rows {options}")
