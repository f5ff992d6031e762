"""The shape of the public interface: names, types, groups, frames and warnings."""

import datetime
import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.catalog import METRICS
from rfmetrics.summaries.confusion import CountConfusion
from rfmetrics.summaries.ranking import Ranking
from tests.core.support import PROB, P, Y, close, estimates, fct, is_r_na

HPC = ys.hpc_cv
SPEEDS = ["VF", "F", "M", "L"]
PUBLIC = [(module, name) for module in (rf, ys) for name in module.__all__ if name not in ("NA", "yardstick")]


@pytest.mark.parametrize(("module", "name"), PUBLIC, ids=[name for _, name in PUBLIC])
def test_every_public_name_is_documented_and_every_function_has_an_example(module, name):
    public = getattr(module, name)
    assert public.__doc__
    if not inspect.isclass(public):
        assert ">>> " in public.__doc__
        assert public.__name__ == name
        assert not {"args", "kwargs"} & set(inspect.signature(public).parameters)


@pytest.mark.parametrize("metric", METRICS.values(), ids=lambda metric: metric.name)
def test_a_mirrored_function_has_rs_name_with_underscores(metric):
    assert (
        getattr(ys if metric.package == "yardstick" else rf, metric.r_name.replace(".", "_"))
        is metric.function
    )
    assert (f"``{metric.r_name}()``" in metric.function.__doc__) == (metric.package != "rfmetrics")


@pytest.mark.parametrize(
    ("function", "order"),
    [
        (rf.get_confusion, "y class_or_prob"),
        (rf.get_misclass_error, "y yhat"),
        (rf.get_auc, "y prob"),
        (rf.get_brier_error, "y prob normalized vector"),
        (rf.get_logloss, "y prob robust"),
        (rf.get_pr_auc, "truth yhat"),
        (rf.get_pr_curve, "truth yhat"),
        (rf.get_bayes_rule, "prob class_relfrq"),
        (rf.get_imbalanced_performance, "obj prob threshold confusion robust"),
        (rf.get_imbalanced_optimize, "obj prob newdata measure ngrid plot_it"),
        (rf.classAcc, "pred valid weights classNames"),
    ],
)
def test_arguments_keep_rs_positions(function, order):
    parameters = inspect.signature(function).parameters.values()
    assert [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD] == order.split()


def test_importing_and_scoring_load_no_optional_library():
    code = """
import sys, rfmetrics as rf, rfmetrics.yardstick as ys
ys.accuracy_vec(["a", "B"], ["a", "a"])
print(*{"matplotlib", "sklearn", "dask", "polars", "scipy", "pyuca", "rpy2", "click"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_catalog_holds_every_metric_whatever_was_imported_before():
    code = "from rfmetrics.catalog import METRICS; print(*METRICS)"
    listed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    public = [getattr(module, name) for module, name in PUBLIC]
    assert set(listed) == {metric.name for function in public for metric in getattr(function, "metrics", ())}


def test_a_vector_form_is_described_by_its_frame_form():
    assert "Mirrors ``sens_vec()``" in ys.sens_vec.__doc__
    assert "TP / (TP + FN)" in ys.sens_vec.__doc__
    assert ">>> ys.sens(" not in ys.sens_vec.__doc__


def test_scalars_are_plain_floats():
    values = rf.get_auc(Y, PROB), rf.get_logloss(Y, PROB), ys.kap_vec(Y, Y), rf.classAcc(Y, Y).kappa
    assert {type(value) for value in values} == {float}


def test_a_record_is_frozen_and_answers_to_both_spellings():
    record = rf.get_imbalanced_performance(Y, P)
    assert record["pr.auc"] is record.pr_auc
    assert "pr_auc" in dir(record)
    for change in lambda: setattr(record, "auc", 1), lambda: delattr(record, "rand"), lambda: record.pr_area:
        with pytest.raises(AttributeError):
            change()
    with pytest.raises(TypeError):
        record["auc"] = 1


def test_records_tell_na_from_nan():
    assert rf.Record({"a": rf.NA}) == rf.Record({"a": rf.NA}) != rf.Record({"a": np.nan})


@pytest.mark.parametrize(
    "result",
    [
        rf.get_imbalanced_performance(Y, P, threshold=0.9, confusion=True),
        rf.classAcc(Y, Y[::-1]),
        ys.conf_mat(HPC, "obs", "pred"),
        ys.metric_set(ys.equalized_odds("Resample"), ys.metric_tweak("f2", ys.f_meas, beta=2)),
        rf.InputError("why"),
    ],
    ids=type,
)
def test_results_pickle(result):
    copy = pickle.loads(pickle.dumps(result))
    assert (type(copy), repr(copy)) == (type(result), repr(result))


def test_columns_may_be_names_lists_or_a_range():
    expected = HPC.pipe(ys.roc_auc, "obs", *SPEEDS)
    for columns in [SPEEDS], [slice("VF", "L")], ["VF", slice("F", "L")], [HPC.columns[2:6]]:
        assert ys.roc_auc(HPC, "obs", *columns).equals(expected)


def by_key(keys, library=pd.DataFrame):
    """Each row's error is its number."""
    numbers = np.arange(float(len(keys)))
    return ys.mae(library({"g": keys, "y": numbers, "e": 0 * numbers}), "y", "e", by="g")


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "keys",
    [
        ["b", None, "a", "B"],
        [10, None, 9, -1],
        [2.5, None, 0.0, -np.inf],
        [datetime.date(2020, 1, 10), None, datetime.date(2020, 1, 9), datetime.date(1999, 1, 1)],
    ],
)
def test_groups_sort_as_in_the_c_locale_with_the_missing_one_last(keys, library):
    table = by_key(keys, library)
    assert estimates(table).tolist() == [3, 2, 0, 1]
    assert pd.isna(list(table["g"])[3])


def test_a_factor_orders_its_groups_and_unused_levels_give_none():
    table = by_key(fct("a.c", "cba"))
    assert table["g"].array.equals(fct("ca.", "cba"))
    assert estimates(table).tolist() == [2, 0, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "keys",
    [
        pd.Series([1.0, 2.0]),
        pd.Series([False, True]),
        pd.Series([2**60, 2**60 + 1, None], dtype="Int64"),
        pd.Series(pd.date_range("2020-01-01", periods=2, tz="Asia/Tokyo")),
        pd.Series(pd.period_range("2020-01", periods=2, freq="M")),
        pl.Series([2**60, 2**60 + 1, None]),
        pl.Series([False, True, None]),
        pl.Series([1.0, 2.0]),
        pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])),
        pl.Series([datetime.datetime(2020, 1, day) for day in (1, 2)]).dt.replace_time_zone("Asia/Tokyo"),
    ],
    ids=lambda keys: str(keys.dtype),
)
def test_group_keys_keep_their_values_and_type(keys):
    found = by_key(keys, pl.DataFrame if isinstance(keys, pl.Series) else pd.DataFrame)["g"]
    assert found.dtype == keys.dtype
    assert found.equals(keys)


def test_a_groupby_is_the_same_as_by_and_several_keys_nest():
    frame = HPC.assign(half=np.arange(len(HPC)) % 2)
    table = ys.accuracy(frame.groupby(["half", "Resample"]), "obs", "pred")
    assert table.equals(ys.accuracy(frame, "obs", "pred", by=["half", "Resample"]))
    expected = (frame.obs == frame.pred).groupby([frame.half, frame.Resample]).mean()
    assert list(table) == ["half", "Resample", ".metric", ".estimator", ".estimate"]
    assert table.set_index(["half", "Resample"])[".estimate"].to_dict() == close(expected.to_dict())


def test_grouped_data_without_rows_gives_only_the_keys():
    assert ys.accuracy(HPC[:0], "obs", "pred", by="Resample").shape == (0, 1)


@pytest.mark.parametrize("curve", [ys.roc_curve, ys.pr_curve, ys.gain_curve, ys.lift_curve])
def test_grouped_curves_are_each_groups_curve_in_the_callers_library(curve):
    frame = HPC[::5].round(2)
    alone = {fold: curve(part, "obs", SPEEDS) for fold, part in frame.groupby("Resample")}
    expected = pd.concat(alone, names=["Resample"]).reset_index(0).reset_index(drop=True)
    pd.testing.assert_frame_equal(curve(frame, "obs", SPEEDS, by="Resample"), expected)
    polars = pl.from_pandas(frame).cast({"obs": pl.Enum(SPEEDS)})
    pd.testing.assert_frame_equal(curve(polars, "obs", SPEEDS, by="Resample").to_pandas(), expected)


@pytest.mark.parametrize(("summary", "method"), [(CountConfusion, "of"), (Ranking, "__init__")])
def test_a_set_computes_each_summary_once_for_all_groups(summary, method, monkeypatch):
    calls, original = [], getattr(summary, method)
    monkeypatch.setattr(summary, method, lambda *given: calls.append(1) or original(*given))
    frame = ys.two_class_example.assign(g=np.arange(500) % 5)
    members = ys.accuracy, ys.sens, ys.mcc, ys.roc_auc, ys.pr_auc, ys.average_precision
    ys.metric_set(*members)(frame, "truth", "Class1", estimate="predicted", by="g")
    assert len(calls) == 1


def test_rows_pair_by_position_beside_a_default_index():
    assert ys.mae_vec(pd.Series([1, 2], [7, 8]), pd.Series([1, 2])) == 0
    assert ys.mae_vec(pd.Series([1, 2], [7, 8]), pd.Series([1, 2], [8, 7]).to_numpy()) == 0


def test_a_correlation_of_huge_numbers_does_not_overflow():
    assert ys.rsq_vec([1e100, 0, 3e100], [0, 1e100, 2e100]) == close(3 / 7)


def test_float32_is_computed_in_float64():
    values = np.full(100_000, 0.1, np.float32)
    assert ys.mse_vec(values, np.zeros_like(values)) == close(float(values[0]) ** 2)


@pytest.mark.parametrize(
    "function",
    [
        rf.get_confusion,
        rf.get_pr_curve,
        rf.get_imbalanced_performance,
        lambda y, prob: rf.get_imbalanced_optimize(y, prob, plot_it=False),
        lambda y, prob: rf.get_brier_error(y, prob, vector=True),
        lambda y, prob: rf.get_bayes_rule(pd.DataFrame(prob, columns=["a", "b"], copy=False), [0.6, 0.4]),
        lambda y, prob: rf.classAcc(rf.factor(y), y, prob[:, 0] ** 2),
        lambda y, prob: rf.classAcc(prob[:, 0], prob[:, 1]),
    ],
)
def test_inputs_are_never_modified(function):
    y, prob = np.int8([0, 0, 0, 1, 1]), np.array([[1.5, -0.5], [0.8, 0.2], [0.3, 0.7], [0.4, 0.6], [0, 1]])
    expected = repr(function(y.copy(), prob.copy()))
    y.flags.writeable = prob.flags.writeable = False
    assert repr(function(y, prob)) == expected


UNPREDICTED = pd.DataFrame({"y": fct("aabc", "abc"), "e": fct("aabb", "abc"), "g": list("uvvv")})


@pytest.mark.parametrize(
    "call",
    [
        lambda: ys.precision_vec(UNPREDICTED.y, UNPREDICTED.e),
        lambda: ys.precision(UNPREDICTED, "y", "e"),
        lambda: UNPREDICTED.pipe(ys.precision, "y", "e"),
        lambda: ys.metric_set(ys.accuracy, ys.f_meas)(UNPREDICTED, "y", estimate="e"),
        lambda: ys.summary(ys.conf_mat(UNPREDICTED, "y", "e")),
        lambda: ys.roc_auc_vec(UNPREDICTED.e, np.eye(4, 3)),
        lambda: ys.pr_curve(UNPREDICTED.assign(a=0.5, b=0.25, c=0.25), "e", "a", "b", "c"),
    ],
)
def test_a_warning_names_the_class_at_the_callers_line(call):
    with pytest.warns(rf.MetricWarning, match="'c'") as caught:
        call()
    assert {(warning.filename, warning.lineno) for warning in caught} == {
        (__file__, call.__code__.co_firstlineno)
    }


def test_groups_warn_once_and_say_where():
    with pytest.warns(rf.MetricWarning, match=r"in 1 of 2 groups \(first g=u\).*'b', 'c'") as caught:
        ys.sens(UNPREDICTED, "y", "e", by="g")
    assert len(caught) == 1


def test_an_undefined_result_is_rs_na():
    with pytest.warns(rf.MetricWarning, match="'a'"):
        assert is_r_na(ys.sens_vec(fct("bb"), fct("ab")))


@pytest.mark.parametrize("value", [3, np.inf, -np.inf])
def test_a_constant_truth_has_no_gini_coefficient_even_if_it_is_infinite(value):
    with pytest.warns(rf.MetricWarning, match="constant"):
        result = ys.gini_coef_vec([value] * 3, [1, 2, 3])
    assert rf.is_na(result)
    assert not rf.is_nan(result)
