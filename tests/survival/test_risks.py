"""Scores of absolute risks and Uno's concordance: their definitions, their inputs and their intervals."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from matplotlib.figure import Figure

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.cli import main
from rfmetrics.inference.replicates import score_counts
from rfmetrics.inputs.readers import Selection
from tests.survival.samples import TIMES, credit, outlasts, sample, seeds, uncensored, weighted_auc

pytestmark = pytest.mark.filterwarnings("error::rfmetrics.MetricWarning")

Y, RISKS, STATES = ("time", "status"), ["a", "b", "c"], ["censored", "relapse", "death"]
SCORES = ys.metric_set(rf.brier_risk, rf.ipa_risk, rf.roc_auc_risk)
FROM_R = Path(__file__).with_name("competing.RData")
R = rf.read_rdata(FROM_R)
few = settings(max_examples=15)


def frame(seed, rows=120, causes=2):
    s = sample(seed, rows, causes=causes)
    data = pd.DataFrame(1 - s.survival, columns=RISKS)
    return data.assign(time=s.time, status=s.status, risk=s.risk, w=s.weights, g=np.arange(rows) % 2)


DATA = frame(1)
LABELS = pd.Categorical.from_codes(DATA.status, STATES)


def values(table):
    return table[".estimate"].to_numpy()


def scores(data=DATA, **options):
    return values(SCORES(data, Y, *RISKS, **{"eval_time": TIMES, "cause": 1} | options))


def brier(truth=(DATA.time, DATA.status), estimate=DATA[RISKS], **options):
    return values(rf.brier_risk_vec(truth, estimate, **{"eval_time": TIMES, "cause": 1} | options))


def by_definition(data, train, cause):
    time, status, found = data.time.to_numpy(), data.status.to_numpy(), []
    followed = train.time.to_numpy(), train.status.to_numpy()
    for t, name in zip(TIMES, RISKS, strict=True):
        risk, case, free, incidence = data[name].to_numpy(), (time <= t) & (status == cause), 1, 0
        chances = np.array([uncensored(*followed, min(own, t), own > t) for own in time])
        weights = ((time > t) | (status > 0)) / chances
        for step in np.unique(time[time <= t]):
            here = status[time == step]
            incidence += free * np.sum(here == cause) / np.sum(time >= step)
            free *= 1 - np.sum(here > 0) / np.sum(time >= step)
        loss, null = (np.mean(weights * (case - own) ** 2) for own in (risk, incidence))
        found.append([loss, 1 - loss / null, weighted_auc(risk, weights, case, ~case)])
    return np.transpose(found).ravel()


@few
@given(seeds)
def test_the_definitions_with_either_censoring_curve(seed):
    data, train = frame(seed), frame(seed + 1)
    np.testing.assert_allclose(scores(data, cause=2), by_definition(data, data, 2), 1e-10, 1e-13)
    given = scores(data, censoring=(train.time, train.status))
    np.testing.assert_allclose(given, by_definition(data, train, 1), 1e-10, 1e-13)


@pytest.mark.parametrize("options", [{}, {"censoring": frame(2)[list(Y)]}], ids=["refitted", "given"])
def test_a_resample_scores_as_its_rows_would(options):
    options = {"eval_time": TIMES, "cause": 1, **options}
    plans = SCORES.source(DATA, Selection(Y, RISKS, None, None), None, options).plans()
    counts = np.random.default_rng(0).poisson(1, (3, len(DATA)))
    found = score_counts([plan.quiet() for plan in plans], [plan.rows for plan in plans], counts)
    np.testing.assert_allclose(found, [scores(DATA.loc[DATA.index.repeat(own)], **options) for own in counts])


def test_groups_share_a_censoring_curve_only_if_it_is_given():
    found = values(rf.brier_risk(DATA, Y, *RISKS, eval_time=TIMES, cause=1, by="g", censoring=DATA[list(Y)]))
    np.testing.assert_allclose(found.reshape(2, -1).mean(axis=0), brier())


def test_the_auc_takes_one_score_for_all_times():
    found = rf.roc_auc_risk(DATA, Y, "risk", eval_time=TIMES, cause=1)
    np.testing.assert_allclose(values(found), scores()[-3:])


@pytest.mark.parametrize(
    "truth",
    [
        (DATA.time, LABELS),
        (DATA.time, np.array(LABELS)),
        ys.Surv(DATA.time, LABELS),
        pd.DataFrame({"t": DATA.time, "s": LABELS}),
        pd.DataFrame({"y": ys.Surv(DATA.time, LABELS)}).sample(frac=1, random_state=0).sort_index().y,
    ],
)
def test_named_states_score_as_their_codes(truth):
    np.testing.assert_array_equal(brier(truth, cause="death"), brier(cause=2))


def test_one_cause_needs_no_name():
    dead = DATA.status > 0
    for truth in ys.Surv(DATA.time, dead), (DATA.time, pd.Categorical(np.where(dead, "dead", "alive"))):
        np.testing.assert_array_equal(brier(truth, cause=None), brier((DATA.time, dead * 1)))


def test_a_group_that_ends_early_is_na_there():
    data = DATA[(DATA.g == 0) | (DATA.time < 1.5)]
    with pytest.warns(rf.MetricWarning, match=r"first g=1\): follow-up ends"):
        found = rf.brier_risk(data, Y, *RISKS, eval_time=TIMES, cause=1, by="g")
    assert np.isnan(values(found)).tolist() == [False] * 5 + [True]


def test_a_missing_risk_costs_its_row_or_with_na_rm_false_the_result():
    spoilt = DATA.assign(b=DATA.b.mask(DATA.index < 5))
    np.testing.assert_allclose(scores(spoilt), scores(DATA[5:]))
    assert rf.is_na(scores(spoilt, na_rm=False)).all()


@pytest.mark.parametrize(("name", "cause"), [("competing", 2), ("censored", None)])
def test_a_forest_scores_as_in_r(name, cause):
    forest, new, expected = (R[name][part] for part in ("forest", "new", "scores"))
    options = {"eval_time": R["times"], "cause": cause}
    np.testing.assert_allclose(values(SCORES(new, Y, rf.predict(forest, new), **options)), expected, 1e-10)
    scorer = rf.scorer(rf.brier_risk, eval_time=R["times"][0], cause=cause)
    assert scorer(rf.as_estimator(forest), new, new[list(Y)]) == pytest.approx(-expected[0], 1e-10)


@pytest.mark.parametrize(("name", "cause"), [("competing", 2), ("censored", 1)])
def test_a_grown_forest_scores_out_of_bag_from_python_and_the_command_line(name, cause):
    forest, expected = R[name]["forest"], R[name]["oob"]
    options = {"eval_time": R["times"], "cause": cause}
    np.testing.assert_allclose(values(SCORES(forest["yvar"], Y, forest, **options)), expected, 1e-10)
    times = ",".join(map(str, R["times"]))
    words = f"--object {name}$forest --truth yvar --absolute-risk cif --eval-time {times} --cause {cause}"
    np.testing.assert_allclose(command(FROM_R, words), expected, 1e-10)


def command(path, words):
    result = CliRunner().invoke(main, ["score", str(path), *words.split(), "--format", "json"])
    assert result.exit_code == 0, result.output
    return values(pd.DataFrame(json.loads(result.stdout)))


def test_a_forests_curves_are_steps_from_zero():
    cif = np.dstack([DATA[RISKS], DATA[RISKS] / 3])
    found = brier(estimate={"time.interest": TIMES, "cif": cif}, eval_time=[0.25, 1, 1.9], cause=2)
    expected = brier(estimate=cif[:, [0, 1, 1], 1] * [0, 1, 1], eval_time=[0.25, 1, 1.9], cause=2)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(brier(estimate=cif), brier())


def test_a_multi_state_surv_from_r():
    forest = R["competing"]["forest"]
    found = brier(R["states"], forest, eval_time=R["times"], cause="death")
    np.testing.assert_allclose(found, R["competing"]["oob"][:3], 1e-10)


def test_two_forests_compare():
    forest, new = R["competing"]["forest"], R["competing"]["new"]
    first = rf.predict(forest, new)
    second = {"time.interest": first["time.interest"], "cif": first["cif"] / 2}
    found = rf.compare(rf.brier_risk, 50, seed=1)(new, Y, first, second, eval_time=R["times"], cause=2)
    np.testing.assert_allclose(found[".first"], R["competing"]["scores"][:3], 1e-10)
    assert (found[".lower"] < found[".upper"]).all()


FOREST, SURVIVAL = R["competing"]["forest"], pd.DataFrame(1 - DATA[RISKS].to_numpy())
CURVES = {"time.interest": TIMES, "survival": SURVIVAL}
ENDED = np.minimum(DATA.time, 2), DATA.status * (DATA.time < 2)
ONE_EVENT = DATA.assign(status=DATA.status > 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: brier(cause=None), "causes 1, 2, besides censoring.*`cause`"),
        (lambda: brier((DATA.time, (DATA.status > 0) + 1), cause=None), "censoring, which is 0"),
        (lambda: brier(cause=3), "no status 3"),
        (lambda: brier(cause=0), "`cause` is 0"),
        (lambda: brier(cause=[1, 2]), "`cause` is"),
        (lambda: brier((DATA.time, LABELS)), "the causes are 'relapse', 'death'"),
        (lambda: brier((DATA.time, LABELS), cause="censored"), "means censored"),
        (lambda: brier((DATA.time, LABELS.reorder_categories(STATES[::-1])), cause="relapse"), "in doubt"),
        (lambda: brier((DATA.time, pd.Categorical(DATA.status + 1)), cause=2), "in doubt"),
        (lambda: brier((DATA.time, DATA.status.map("abc".__getitem__)), cause="b"), "in doubt"),
        (
            lambda: brier((DATA.time, LABELS), DATA.a.rename("p_death"), eval_time=1, cause="relapse"),
            "p_death",
        ),
        (lambda: brier(estimate=SURVIVAL), "falls over time"),
        (lambda: brier(estimate=DATA.a.rename(".pred_survival"), eval_time=1), "chance of survival"),
        (lambda: brier(ys.lung_surv.surv_obj, ys.lung_surv[".pred"]), "tables of survival"),
        (lambda: brier(estimate=DATA[RISKS] * 100), "outside 0 to 1"),
        (lambda: brier(estimate=DATA.a), "one column"),
        (lambda: brier(estimate=DATA[RISKS[:2]]), "2 columns"),
        (lambda: brier(estimate=DATA[RISKS].set_axis([1, 0.5, 2], axis=1)), "Put it in that order"),
        (lambda: brier(eval_time=None), "as `eval_time`"),
        (lambda: brier(eval_time=[1, 2, 1e6]), "1e\\+06, but no subject is followed"),
        (lambda: brier(ENDED), "holds 2, but no subject is followed"),
        (lambda: brier(censoring=ENDED), "censored everyone"),
        (lambda: brier(FOREST["yvar"], FOREST["cif.oob"]), "the forest itself"),
        (lambda: brier(FOREST["yvar"].to_numpy()[::-1], FOREST), "not that of the forest's 'yvar'"),
        (
            lambda: rf.brier_risk(FOREST["yvar"], Y, FOREST["cif.oob"], eval_time=1, cause=1),
            "the forest itself",
        ),
        (
            lambda: rf.roc_auc_risk_vec(FOREST["yvar"], FOREST["predicted.oob"], eval_time=[1, 2], cause=1),
            "event.2",
        ),
        (lambda: brier(estimate=CURVES), "curves for 1 cause"),
        (lambda: brier(ONE_EVENT[list(Y)], np.zeros((120, 3, 2)), cause=None), "curves for 2 causes"),
        (lambda: brier((DATA.time, np.array(LABELS)), np.zeros((120, 3, 2)), cause="death"), "in no order"),
        (lambda: ys.metric_set(rf.brier_risk, ys.brier_survival), "as survival and as risk"),
        (lambda: ys.brier_survival(ONE_EVENT, Y, CURVES), "holds a forest"),
        (lambda: ys.concordance_survival_vec(ys.Surv(DATA.time, LABELS), DATA.risk), "has the states"),
        (lambda: rf.uno_concordance(DATA, Y, "risk"), "competing events"),
        (lambda: rf.uno_concordance(ONE_EVENT, Y, "risk", tau=-1), "`tau`"),
        (lambda: rf.uno_concordance(ONE_EVENT.assign(surv=DATA.a), Y, "surv"), "chance of survival"),
        (lambda: rf.uno_concordance_vec(ONE_EVENT[list(Y)], DATA.risk, strata=DATA.g[::-1]), "`strata`"),
        (lambda: rf.bootstrap(rf.uno_concordance)(ONE_EVENT, Y, "risk", strata="g"), "metric_tweak"),
        (lambda: rf.bootstrap(rf.get_cindex)(DATA, Y, "risk"), "with `cause`"),
        (lambda: brier((DATA.time, LABELS.remove_categories("censored")), cause="relapse"), "in doubt"),
        (
            lambda: rf.scorer(rf.get_cindex, cause=2)(
                rf.as_estimator(FOREST), FOREST["xvar"], FOREST["yvar"]
            ),
            "target=2",
        ),
        (lambda: curve(eval_time=None), "as `eval_time`"),
        (lambda: curve(cause=None), "with `cause`"),
        (lambda: curve(eval_time=1e6), "no subject is followed"),
        (lambda: curve(event_level=1), "`event_level` is for classes"),
        (lambda: rf.calibration_curve(DATA, Y, *RISKS, eval_time=TIMES, cause=1), "is for one"),
        (lambda: rf.scorer(rf.brier_risk, eval_time=TIMES), "not one number"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(rf.InputError, match=message):
        call()


def uno_pairs(data, tau):
    time, status, w = (data[name].to_numpy() for name in ("time", "status", "w"))
    repeated = time.repeat(w.astype(int)), status.repeat(w.astype(int))
    earlier = w * (time <= tau) / np.array([uncensored(*repeated, t, False) for t in time]) ** 2
    pairs = outlasts(time, status) * np.outer(earlier, w)
    return np.array([(pairs * credit(data.risk.to_numpy())).sum(), pairs.sum()])


@few
@given(seeds)
def test_uno_adds_up_the_pairs_of_each_stratum(seed):
    data = frame(seed, causes=1).assign(fold=np.arange(120) // 60)
    found = rf.uno_concordance(data, Y, "risk", tau=2, strata="g", case_weights="w", by="fold")
    pairs = [sum(uno_pairs(part, 2) for _, part in fold.groupby("g")) for _, fold in data.groupby("fold")]
    np.testing.assert_allclose(values(found), np.divide(*np.transpose(pairs)), 1e-12)


def test_unos_strata_reach_every_interface(tmp_path):
    data, y = ONE_EVENT, ONE_EVENT[list(Y)]
    expected = values(rf.uno_concordance(data, Y, "risk", strata=["g", "w"], tau=2))
    assert expected != values(rf.uno_concordance(data, Y, "risk", tau=2))
    tweak = ys.metric_tweak("uno", rf.uno_concordance, strata=["g", "w"], tau=2)
    model = SimpleNamespace(predict=lambda X: X.risk)
    data.to_csv(path := tmp_path / "data.csv")
    words = "--truth time,status --risk risk --metrics uno_concordance --strata g,w --option tau=2"
    for found in (
        rf.uno_concordance_vec(y, data.risk, strata=data.g + 2 * data.w, tau=2),
        values(rf.bootstrap(tweak, 50, seed=1)(data, Y, "risk", strata="g")),
        rf.scorer(tweak, predicts="risk")(model, data, y),
        command(path, f"{words} --intervals --times 50"),
    ):
        np.testing.assert_allclose(found, expected, 1e-12)


@pytest.mark.parametrize("weights", [None, "w"])
def test_get_cindex_bootstraps_each_cause(weights):
    data, resampled = DATA.assign(w=DATA.w / 7, states=LABELS), rf.bootstrap(rf.get_cindex, 200, seed=1)
    errors = rf.get_cindex(data.time, data.status, data[["risk", "risk"]], weights and data.w)
    for code, error in enumerate(errors, start=1):
        found = resampled(data, Y, "risk", cause=code, case_weights=weights)
        assert found[".lower"][0] < error < found[".upper"][0]
        assert found[".estimate"][0] == pytest.approx(error, 1e-12)
        named = resampled(data, ("time", "states"), "risk", cause=STATES[code], case_weights=weights)
        pd.testing.assert_frame_equal(named, found)


def test_without_a_cause_a_set_reads_1_and_2_as_censored_and_event():
    cindex = ys.metric_set(rf.get_cindex)
    assert values(cindex(ONE_EVENT.assign(status=ONE_EVENT.status + 1), Y, "risk")) == values(
        cindex(ONE_EVENT, Y, "risk")
    )


def curve(data=DATA, **options):
    return rf.calibration_curve(data, Y, "b", **{"eval_time": 1, "cause": 1, "bins": 3} | options)


@pytest.mark.parametrize("binning", ["width", "quantile"])
def test_each_group_has_its_own_calibration_curve(binning):
    data = frame(3, 400)
    options = {"binning": binning, "case_weights": "w", "weights_are": "frequency"}
    apart = [curve(rows.loc[rows.index.repeat(rows.w)], binning=binning) for _, rows in data.groupby("g")]
    pd.testing.assert_frame_equal(
        curve(data, by="g", **options).drop(columns="g"), pd.concat(apart, ignore_index=True)
    )


def test_without_censoring_the_curve_is_that_of_the_classes():
    data = DATA[DATA.status > 0].assign(case=lambda rows: (rows.status == 1) & (rows.time <= 1))
    expected = rf.calibration_curve(data, "case", "b", bins=3, event_level=True)
    pd.testing.assert_frame_equal(curve(data).iloc[:, :-2], expected.iloc[:, :-2])


def test_a_forests_calibration_curve_is_drawn_with_its_limits():
    found = rf.calibration_curve(FOREST["yvar"], Y, FOREST, eval_time=3, cause=2, bins=3, binning="quantile")
    ax = ys.autoplot(found, ax=Figure().subplots())
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), found[[".predicted", ".observed"]])
    np.testing.assert_array_equal(
        np.array(ax.collections[0].get_segments())[..., 1], found[[".lower", ".upper"]]
    )
