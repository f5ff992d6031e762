import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS


def mean_score(truth, estimate, estimator=None, case_weights=None):
    assert estimator == "binary"
    return np.average(estimate, weights=case_weights * (truth.codes == 0))


AVERAGED = {name: m.function for name, m in METRICS.items() if m.formula and "estimator" in m.options} | {
    "tweak": ys.metric_tweak("f2", ys.f_meas, beta=2),
    "fairness": ys.demographic_parity("sex"),
    "own": ys.new_prob_metric(mean_score, "maximize"),
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", AVERAGED)
def test_each_row_is_the_binary_metric_of_one_class_against_the_rest(name, classes, predictions, arguments):
    frame, function = predictions(400, classes, gaps=True), AVERAGED[name]
    frame.loc[frame.a.isna(), list("abcd"[:classes])] = np.nan
    kind, shared = function.metrics[0].kind.name, {"case_weights": "w", "by": "fold"}
    columns, options = arguments(kind, classes)
    result = rf.per_class(function)(frame, *columns, **options, **shared)
    assert list(result[".level"]) == list("abcd"[:classes]) * 3
    for level, rows in result.groupby(".level"):
        labels = {
            x: pd.Categorical.from_codes(np.where(frame[x].isna(), -1, frame[x] != level), ["is", "not"])
            for x in ("obs", "pred")
        }
        expected = function(frame.assign(**labels), "obs", level if kind == "prob" else "pred", **shared)
        assert list(rows[".estimate"]) == pytest.approx(list(expected[".estimate"]))


@pytest.mark.parametrize("function", [ys.roc_aunu, ys.roc_aunp])
def test_the_fixed_averages_of_roc_auc_come_apart_too(function):
    call = ys.hpc_cv, "obs", slice("VF", "L")
    sizes = np.bincount(ys.hpc_cv.obs.cat.codes) if function is ys.roc_aunp else None
    values = rf.per_class(function)(*call)[".estimate"]
    assert np.average(values, weights=sizes) == pytest.approx(function(*call)[".estimate"][0])


def test_one_column_or_two_for_two_classes(predictions):
    frame, each = predictions(), rf.per_class(ys.pr_auc)
    expected = each(frame, "obs", "a", "b")
    assert_frame_equal(each(frame, "obs", "b", event_level="second"), expected)
    assert_frame_equal(each(frame.assign(a=frame.a * 1e-20), "obs", "a"), expected)
    assert_frame_equal(each(dd.from_pandas(frame, npartitions=2), "obs", "a"), expected)
    with pytest.raises(rf.InputError, match="must score the event"):
        each(frame, "obs", "b")
    with pytest.raises(rf.InputError, match="event_level="):
        each(frame.astype({"obs": str}).assign(p=frame.a), "obs", "p")


def test_plain_labels_need_no_event_and_an_undefined_class_is_na():
    frame = pd.DataFrame({"obs": list("aabb"), "pred": list("aaaa")})
    with pytest.warns(rf.MetricWarning, match="predicted as 'b'"):
        values = rf.per_class(ys.precision)(frame, "obs", "pred")[".estimate"]
    assert values[0] == 0.5
    assert rf.is_na(values[1])


def test_a_confusion_table_will_do():
    each = rf.per_class(ys.recall)
    assert_frame_equal(each(ys.conf_mat(ys.hpc_cv, "obs", "pred")), each(ys.hpc_cv, "obs", "pred"))


@pytest.mark.parametrize("function", [ys.accuracy, ys.rmse, rf.get_auc, ys.metric_set(ys.sens, ys.kap)])
def test_a_metric_without_a_macro_average_is_refused(function):
    with pytest.raises(rf.InputError, match="no macro average"):
        rf.per_class(function)


@pytest.mark.parametrize("function", [ys.sens, ys.metric_set(ys.sens, ys.spec)])
def test_an_estimator_is_refused(function):
    with pytest.raises(rf.InputError, match="`estimator`"):
        rf.per_class(function)(ys.hpc_cv, "obs", "pred", estimator="micro")


def test_the_wrong_nesting_is_explained():
    with pytest.raises(rf.InputError, match=r"bootstrap\(per_class"):
        rf.per_class(rf.bootstrap(ys.sens))
