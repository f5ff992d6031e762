"""What the recorded answers of R do not show: groups, containers, Dask, refusals and pictures."""

import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.summaries.bands import reached
from tests.core.support import assert_same, close, estimates, fct, is_r_na, small_blocks

quiet = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")
same_table = pd.testing.assert_frame_equal
COUNTED = {"case_weights": "w", "weights_are": "frequency"}
CURVES = {
    "width": (rf.calibration_curve, {}, COUNTED),
    "quantile": (rf.calibration_curve, {"binning": "quantile", "bins": 7}, COUNTED),
    "decision": (rf.decision_curve, {}, {"case_weights": "w"}),
    "performance": (rf.threshold_perf, {"metrics": ys.mcc}, {"case_weights": "w"}),
}
EVERY = [rf.calibration_slope, rf.calibration_intercept, rf.partial_auc]
EVERY += [rf.calibration_curve, rf.decision_curve, rf.threshold_perf]


def sample(seed=0, n=120):
    rng = np.random.default_rng(seed)
    p = rng.integers(1, 20, n) / 20
    y = pd.Categorical(np.where(rng.random(n) < p, "a", "b"), ["a", "b"])
    return pd.DataFrame({"y": y, "p": p, "w": rng.integers(0, 4, n), "g": rng.integers(0, 3, n)})


DATA = sample()
GAPS = DATA.assign(p=DATA.p.mask(DATA.index % 17 == 0), y=DATA.y.mask(DATA.index % 23 == 1))


@quiet
@pytest.mark.parametrize("name", CURVES)
@settings(max_examples=8, deadline=None)
@given(st.integers(0, 2**32))
def test_weighted_groups_in_blocks_equal_repeated_rows_a_group_at_a_time(name, seed):
    (curve, options, weights), data = CURVES[name], sample(seed)
    data.loc[::13, "p"] = np.nan
    alone = [curve(x.loc[x.index.repeat(x.w)], "y", "p", **options) for _, x in data.groupby("g")]
    with small_blocks(16):
        together = curve(data, "y", "p", by="g", **options, **weights)
    same_table(together.drop(columns="g"), pd.concat(alone, ignore_index=True), rtol=1e-11, atol=1e-13)


@quiet
@pytest.mark.parametrize("name", CURVES)
def test_curves_on_dask(name):
    (curve, options, weights), parts = CURVES[name], dd.from_pandas(GAPS, 3)
    if name == "quantile":
        with pytest.raises(rf.InputError, match="all rows in one place"):
            curve(parts, "y", "p", **options)
        return
    same_table(*(curve(data, "y", "p", by="g", **options, **weights) for data in (parts, GAPS)), rtol=1e-11)


@quiet
@pytest.mark.parametrize("event", "ab")
@pytest.mark.parametrize("na_rm", [True, False])
def test_every_class_metric_equals_itself_on_thresholded_classes(event, na_rm):
    own = ys.new_class_metric(lambda truth, estimate: (estimate == "a").sum(), "minimize", name="own")
    builtin = [m.function for m in METRICS.values() if m.kind.name == "class" and m.formula]
    tweaks = [
        ys.metric_tweak("f2", ys.f_meas, beta=2, case_weights="w"),
        ys.metric_tweak("macro", ys.precision, estimator="macro"),
        ys.metric_tweak("other", ys.sens, event_level="second"),
    ]
    metrics = ys.metric_set(*builtin, *tweaks, own, ys.equal_opportunity("w"))
    data, options = GAPS.where(GAPS.g == 0, DATA), {"by": "g", "event_level": event, "na_rm": na_rm}
    table = rf.threshold_perf(data, "y", "p", thresholds=[0.7, 0, 0.3, 0.7, 1], metrics=metrics, **options)
    assert list(table[".threshold"][:4]) == [0, 0.3, 0.7, 1]
    for cut, rows in table.groupby(".threshold"):
        codes = np.where(data.p.isna(), -1, (data.p >= cut) == (event == "b"))
        want = metrics(
            data.assign(e=pd.Categorical.from_codes(codes, ["a", "b"])), "y", estimate="e", **options
        )
        assert list(rows[".metric"]) == list(want[".metric"])
        assert_same(estimates(rows), estimates(want))


def test_a_warning_names_the_threshold():
    with pytest.warns(rf.MetricWarning, match=r"precision.*\.threshold=0\.99"):
        rf.threshold_perf(DATA, "y", "p", thresholds=[0.5, 0.99], metrics=ys.precision)


SINGLES = {
    "numpy": lambda x: x.dropna().astype({"p": "float32"}),
    "nan": lambda x: x.astype({"p": "float32"}),
    "nullable": lambda x: x.astype({"p": "Float32"}),
    "polars": lambda x: pl.from_pandas(x).cast({"p": pl.Float32, "y": pl.Enum(["a", "b"])}),
    "arrow": lambda x: pa.Table.from_pandas(x.astype({"p": "float32"})),
    "dask": lambda x: dd.from_pandas(x.astype({"p": "float32"}), 2),
}


@quiet
@pytest.mark.parametrize("container", SINGLES)
@pytest.mark.parametrize(
    ("curve", "column"),
    [(rf.threshold_perf, ".estimate"), (rf.decision_curve, ".net_benefit"), (rf.calibration_curve, ".n")],
)
def test_a_float32_score_equals_the_threshold_that_it_prints_as(container, curve, column):
    singles = SINGLES[container](GAPS)
    assert_same(*(curve(data, "y", "p", event_level="a")[column] for data in (singles, GAPS)))


@given(
    st.lists(st.floats(allow_nan=False) | st.floats(0, 1), min_size=1, max_size=40),
    st.lists(st.floats(allow_nan=False) | st.floats(0, 1), max_size=40),
)
def test_reached_is_a_binary_search(edges, scores):
    edges, scores = np.sort(edges), np.array(edges + scores)
    with small_blocks(8), np.errstate(all="ignore"):
        np.testing.assert_array_equal(reached(edges, scores), edges.searchsorted(scores, side="right"))


@settings(deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([1e-6, 0.01, 1, 8, -2]), st.sampled_from([-20, 0, 3]))
def test_the_fits_follow_a_change_of_the_logit(seed, scale, shift):
    data = sample(seed)
    slope, intercept = rf.calibration_slope_vec(data.y, data.p), rf.calibration_intercept_vec(data.y, data.p)
    moved = expit(scale * logit(data.p) + min(shift, 0))
    assert rf.calibration_slope_vec(data.y, moved) * scale == pytest.approx(slope, rel=1e-6)
    moved = expit(logit(data.p) + shift)
    assert rf.calibration_intercept_vec(data.y, moved) + shift == pytest.approx(intercept, abs=1e-10)


def test_certainty_that_comes_true_is_the_limit_of_near_certainty():
    for fit in rf.calibration_slope_vec, rf.calibration_intercept_vec:
        sure, nearly = (fit(fct("aabbb"), [0.8, 0.3, 0.4, 0.1, p]) for p in (0, 1e-300))
        assert sure == close(nearly)


@pytest.mark.parametrize(
    ("labels", "p", "why"),
    [
        ("aabb", [0.8, 0, 0.4, 0.1], "proved wrong"),
        ("aaab", [0.8, 0.3, 0.4, 0], "a class has no row"),
        ("aabb", [0.3, 0.3, 0.3, 0.3], "all equal"),
        ("aabb", [0.8, 0.4, 0.4, 0.1], "separate"),
        ("bbaab", [0.8, 0.3, 0.4, 0.1, 0], "not positive"),
    ],
)
def test_an_undefined_slope_says_why(labels, p, why):
    with pytest.warns(rf.MetricWarning, match=why) as caught:
        assert is_r_na(rf.calibration_slope_vec(fct(labels), p))
    assert len(caught) == 1


@pytest.mark.parametrize("over", ["specificity", "sensitivity"])
@settings(max_examples=15, deadline=None)
@given(st.integers(0, 2**32), st.floats(0.01, 0.99))
def test_partial_areas_add_up_to_the_whole_in_weighted_groups(over, seed, cut):
    data, more = sample(seed), {"by": "g", "case_weights": "w"}
    parts = (rf.partial_auc(data, "y", "p", **{over: ends}, **more) for ends in ((0, cut), (cut, 1)))
    assert_same(sum(map(estimates, parts)), estimates(ys.roc_auc(data, "y", "p", **more)))


@given(st.floats(0, 0.9), st.floats(0.01, 0.1), st.sampled_from(["specificity", "sensitivity"]))
def test_rounding_never_puts_a_constant_score_below_the_diagonal(low, width, over):
    area = rf.partial_auc_vec(fct("aaabbbb"), [1] * 7, correct=True, **{over: (low, low + width)})
    assert area == pytest.approx(0.5, abs=1e-10)


def test_tied_quantile_edges_give_the_tied_score_one_bin():
    data = pd.DataFrame({"y": fct("bbbbbbab" + "aa"), "p": [0] * 6 + [0.2, 0.4, 0.6, 0.8]})
    curve = rf.calibration_curve(data, "y", "p", bins=4, binning="quantile")
    assert (list(curve[".bin"]), list(curve[".n"])) == ([1, 3, 4], [6, 1, 3])


def test_the_unit_of_importances_does_not_matter():
    options = {"case_weights": "w", "weights_are": "importance", "binning": "quantile"}
    light, heavy = (rf.calibration_curve(DATA.assign(w=DATA.w * x), "y", "p", **options) for x in (1e-9, 1e9))
    same_table(*(curve.drop(columns=[".n", ".n_events"]) for curve in (light, heavy)), rtol=1e-11)


@quiet
@pytest.mark.parametrize("function", EVERY)
def test_plain_labels_need_an_event_and_take_both_columns(function):
    plain = DATA.assign(y=(DATA.y == "a").astype(int), q=1 - DATA.p)
    with pytest.raises(rf.InputError, match="event_level=0 or event_level=1"):
        function(plain, "y", "p")
    for columns in ["p"], ["q", "p"]:
        same_table(function(plain, "y", *columns, event_level=1), function(DATA, "y", "p"))
    with pytest.raises(rf.InputError, match="takes two"):
        function(ys.hpc_cv, "obs", slice("VF", "L"))


@quiet
@pytest.mark.parametrize("function", EVERY)
def test_no_rows_in_no_groups_give_no_rows(function):
    assert len(function(DATA[:0], "y", "p", by="g")) == 0


@pytest.mark.parametrize("function", [f for f in EVERY if f is not rf.partial_auc])
@pytest.mark.parametrize("frame", [lambda x: x, lambda x: dd.from_pandas(x, 2)], ids=["pandas", "dask"])
def test_percentages_are_not_probabilities(function, frame):
    with pytest.raises(rf.InputError, match="needs probabilities"):
        function(frame(DATA.assign(p=DATA.p * 100)), "y", "p")


def test_own_thresholds_take_any_scores():
    on_logits = rf.threshold_perf(DATA.assign(p=logit(DATA.p)), "y", "p", thresholds=0)
    assert_same(estimates(on_logits), estimates(rf.threshold_perf(DATA, "y", "p", thresholds=0.5)))


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (rf.decision_curve, {"thresholds": [0.5, 1]}, "below 1"),
        (rf.decision_curve, {"thresholds": [-0.1]}, "from 0"),
        (rf.decision_curve, {"na_rm": False}, "missing values"),
        (rf.threshold_perf, {"thresholds": []}, "empty"),
        (rf.threshold_perf, {"thresholds": [0.5, None]}, "missing value"),
        (rf.threshold_perf, {"metrics": ys.roc_auc}, "only class metrics"),
        (rf.threshold_perf, {"metrics": rf.bootstrap(ys.sens)}, "`metrics` holds"),
        (rf.threshold_perf, {"metrics": rf.per_class(ys.sens)}, "`metrics` holds"),
        (rf.calibration_curve, {"bins": 0}, "`bins`"),
        (rf.calibration_curve, {"bins": 10**12}, "rows of results"),
        (rf.calibration_curve, {"binning": "uniform"}, "`binning`"),
        (rf.calibration_curve, {"level": 95}, "`level`"),
        (rf.calibration_curve, {"na_rm": False}, "missing values"),
        (rf.calibration_curve, {"case_weights": "w"}, "counts or importances"),
        (rf.calibration_curve, {"case_weights": "p", "weights_are": "frequency"}, "whole numbers"),
        (rf.partial_auc, {"specificity": (0.8, 1), "sensitivity": (0.8, 1)}, "Keep one"),
        (rf.partial_auc, {"specificity": (80, 100)}, "from 0 to 1"),
        (rf.partial_auc, {"specificity": 0.8}, "two different ends"),
        (rf.partial_auc, {"sensitivity": (0.8, 0.8)}, "two different ends"),
        (rf.partial_auc, {"correct": "yes"}, "True or False"),
    ],
)
def test_bad_options_are_refused(function, options, message):
    with pytest.raises(rf.InputError, match=message):
        function(GAPS, "y", "p", **options)


@quiet
@pytest.mark.parametrize("by", [None, "site"])
@pytest.mark.parametrize(
    ("curve", "column"),
    [
        (rf.threshold_perf, ".estimate"),
        (rf.decision_curve, ".net_benefit"),
        (rf.calibration_curve, ".observed"),
    ],
)
def test_a_picture_shows_the_curve_and_clips_nothing(curve, column, by):
    table = curve(DATA.assign(site=DATA.g.map("the very long name of hospital {}".format)), "y", "p", by=by)
    panel = np.ravel(ys.autoplot(table))[0]
    figure, drawn = panel.figure, panel.lines[0].get_ydata()
    assert_same(drawn, table[column][: len(drawn)])
    figure.draw_without_rendering()
    assert all(
        figure.bbox_inches.padded(1e-6).contains(*corner) for corner in figure.get_tightbbox().corners()
    )
    assert len(figure.legends) == (by is not None or curve is not rf.calibration_curve)
    assert not any(x.get_window_extent().overlaps(ax.bbox) for x in figure.legends for ax in figure.axes)
    plt.close(figure)
