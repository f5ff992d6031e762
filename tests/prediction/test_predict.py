"""rf.predict against small forests that R grew and ran, and on new rows as users bring them.

forests.rds came from: Rscript parity/r/forests.R tests/prediction/forests.rds 3 0 34 small
"""

import copy
import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfmetrics as rf
from parity.forests import differences
from rfmetrics.prediction import leaf_sums, model, walk
from tests.prediction.samples import CASES, FLOWERS, IRIS, case_of, complete

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"][0])
def test_every_component_is_rs(case, small, monkeypatch):
    if small:
        monkeypatch.setattr(walk, "_PAIRS_AT_ONCE", 7)
        monkeypatch.setattr(walk, "_FEW", 2)
        monkeypatch.setattr(model, "_ROWS_AT_ONCE", 8)
        monkeypatch.setattr(model, "_CELLS_AT_ONCE", 30)
        monkeypatch.setattr(leaf_sums, "_CELLS_IN_CACHE", 1)
        case = copy.deepcopy(case)
        vars(case["forest"]["forest"]).pop("_model", None)
    assert not list(differences(case))


def test_the_comparison_can_fail():
    case = copy.deepcopy(case_of("regression"))
    case["predicted"]["result"]["predicted"][0] *= 1 + 1e-11
    case["predicted"]["printed"][0] = case["predicted"]["printed"][0].replace("R squared: ", "R squared: 1")
    wrong_number, wrong_line = differences(case)
    assert "predicted['predicted'][0]: got" in wrong_number
    assert "R squared" in wrong_line


def test_a_tie_that_the_last_bit_parts_is_a_difference():
    case = copy.deepcopy(case_of("harrell"))
    survival = case["predicted"]["result"]["survival"]
    survival[0] = np.nextafter(survival[0], 0)
    assert list(differences(case)) == ["predicted['survival'] ranks its rows otherwise than R's"]


@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 9), st.sampled_from([1, 40, 10**6]))
def test_curves_are_added_one_tree_after_another(seed, rows, trees, cells):
    random = np.random.default_rng(seed)
    curves = random.choice([0, 0, 0.1, 1 / 3], (3 * trees, 2, 4)).cumsum(axis=2)
    leaves = 3 * np.arange(trees) + random.integers(3, size=(rows, trees))
    runs = leaf_sums.Runs.joined(map(leaf_sums.runs_of, np.split(curves, trees)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(leaf_sums, "_CELLS_IN_CACHE", cells)
        np.testing.assert_array_equal(runs.sums(leaves), sum(curves[leaves.T]).reshape(rows, -1))


def as_text(frame):
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))


def relevelled(frame):
    factors = frame.select_dtypes("category").items()
    return frame.assign(
        **{name: x.cat.set_categories(["unused", *x.cat.categories[::-1]]) for name, x in factors}
    )


FORMS = {
    "columns in another order": lambda x: x[x.columns[::-1]].assign(extra="a"),
    "text": as_text,
    "other codes": relevelled,
    "nullable": lambda x: x.convert_dtypes(),
    "Polars": lambda x: pl.from_pandas(as_text(x)),
    "Arrow": lambda x: pa.table(x.reset_index(drop=True)),
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=10)
@given(case=st.sampled_from(range(len(CASES))), seed=st.integers(0, 99))
def test_any_form_of_the_rows_in_any_order(form, case, seed):
    o, new = CASES[case]["forest"], complete(CASES[case])
    order = np.random.default_rng(seed).permutation(len(new))[: 1 + seed]
    want = rf.get_mv_predicted(rf.predict(o, new)).to_numpy()[order]
    np.testing.assert_array_equal(rf.get_mv_predicted(rf.predict(o, FORMS[form](new.iloc[order]))), want)


def test_incomplete_rows_are_left_out_and_the_rest_are_named():
    new = FLOWERS.set_axis(list("abc")).assign(**{"Sepal.Width": [3.2, None, 3.0]})
    with pytest.warns(rf.MetricWarning, match="1 of 3 rows"):
        p = rf.predict(IRIS, new)
    assert (p["rows"].tolist(), list(p["xvar"].index)) == ([0, 2], ["a", "c"])
    assert new.join(p["predicted"])["setosa"].isna().tolist() == [False, True, False]
    with pytest.raises(rf.InputError, match="R's own random numbers"):
        rf.predict(IRIS, new, na_action="na.impute")


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (FLOWERS.drop(columns="Petal.Width"), "lacks 'Petal.Width'"),
        (FLOWERS.assign(**{"Petal.Width": "wide"}), r"newdata\['Petal.Width'\]` must hold numbers"),
        (FLOWERS.assign(**{"Petal.Width": pd.Categorical(list("123"))}), "is a factor"),
        (FLOWERS.assign(Species="rosa"), "'rosa', which the forest never saw"),
        (pd.concat([FLOWERS, FLOWERS["Petal.Width"]], axis=1), "more than one column"),
        (FLOWERS[:0], "no complete row"),
        (FLOWERS.to_numpy(), "columns match by name"),
    ],
)
def test_bad_rows_are_named(new, message):
    with pytest.raises(rf.InputError, match=message):
        rf.predict(IRIS, new)


def test_an_unseen_level_and_an_unknown_status():
    case = case_of("survival", "site")
    with pytest.raises(rf.InputError, match=r"newdata\['site'\]` holds 'z'"):
        rf.predict(case["forest"], complete(case).assign(site="z"))
    with pytest.raises(rf.InputError, match="0 for censored"):
        rf.predict(case["forest"], complete(case).assign(time=1.0, status=2))


def test_a_layout_that_means_something_else_is_refused():
    o = copy.deepcopy(IRIS)
    rf.predict(o, FLOWERS)
    nodes = o["forest"]["nativeArray"]
    o["forest"]["nativeArray"] = nodes.assign(contPT=nodes["contPT"] - 1)
    with pytest.raises(rf.InputError, match="layout that rfmetrics does not know"):
        rf.predict(o, FLOWERS)


@settings(max_examples=150)
@given(st.sampled_from(range(len(CASES))), st.integers(0, 2**32))
def test_a_damaged_forest_is_refused_or_run(case, seed):
    rng, forest = np.random.default_rng(seed), dict(CASES[case]["forest"]["forest"])
    name = rng.choice(["nativeArray", "nativeArrayTNDS"])
    parts = {key: np.array(x, float) for key, x in forest[name].items() if x is not None and len(x)}
    key = rng.choice(list(parts))
    parts[key][rng.integers(len(parts[key]))] = rng.choice([0, 1, 2, -1, 1e9, np.nan])
    try:
        p = rf.predict(forest | {name: parts}, new := complete(CASES[case]), perf_type="none")
    except rf.InputError:
        return
    assert len(rf.get_mv_predicted(p)) == len(new)


def test_the_result_goes_into_the_helpers_and_leaves_the_inputs_alone():
    rfq, survival = case_of("rfq"), case_of("survival")
    before = rfq["new"].copy()
    p = rf.predict(rfq["forest"], rfq["new"])
    assert (
        rf.get_imbalanced_performance(p)["gmean"]
        == rf.get_imbalanced_performance(rfq["predicted"]["result"])["gmean"]
    )
    pd.testing.assert_frame_equal(
        rf.get_imbalanced_optimize(rfq["forest"], newdata=rfq["new"], plot_it=False),
        rf.get_imbalanced_optimize(p, plot_it=False),
    )
    p["xvar"].iloc[0] = np.nan
    pd.testing.assert_frame_equal(rfq["new"], before)
    in_r = {**survival["predicted"]["result"], "forest": survival["forest"]["forest"]}
    ours = rf.get_brier_survival(rf.predict(survival["forest"], survival["new"]))
    np.testing.assert_allclose(ours.brier_score, rf.get_brier_survival(in_r).brier_score, rtol=1e-12)


def test_shuffled_rows_pair_with_their_own_frame_and_with_the_result():
    new = IRIS["xvar"].assign(Species=IRIS["yvar"]).sample(frac=1, random_state=0)
    p, want = rf.predict(IRIS, new), rf.get_logloss(IRIS["yvar"], IRIS["predicted"])
    assert rf.get_logloss(new["Species"], p["predicted"]) == pytest.approx(want)
    assert rf.get_logloss(p["yvar"], p["predicted"]) == pytest.approx(want)
    assert f"Log-loss: {round(want, 8)}" in repr(p)


def test_another_error_for_the_out_of_bag_rows():
    stored = IRIS["err.rate"].copy()
    found = rf.get_mv_error(rf.predict(IRIS, perf_type="brier"))
    assert found.item() == pytest.approx(rf.get_brier_error(IRIS["yvar"], IRIS["predicted.oob"]))
    assert rf.get_mv_error(rf.predict(IRIS, perf_type="none")) is None
    pd.testing.assert_frame_equal(IRIS["err.rate"], stored)


def test_dask_is_predicted_part_by_part():
    new = pd.concat([FLOWERS] * 4).reset_index(drop=True).assign(Species="setosa")
    new.loc[5, "Petal.Width"] = None
    lazy = rf.predict(IRIS, dd.from_pandas(new, 3))
    table, p = lazy.compute(), rf.predict(IRIS, new)
    assert lazy.npartitions == 3
    assert list(table) == ["Species", ".pred_class", ".pred_setosa", ".pred_versicolor", ".pred_virginica"]
    assert table.iloc[5, 1:].isna().all()
    np.testing.assert_array_equal(table.iloc[p["rows"], 2:], p["predicted"])
    with pytest.raises(rf.InputError, match="lacks 'Petal"):
        rf.predict(IRIS, dd.from_pandas(new.drop(columns="Petal.Width"), 3))


def test_memory_beyond_the_result_is_that_of_blocks():
    estimator, x = rf.as_estimator(IRIS), np.random.default_rng(0).uniform(0, 7, (300_000, 3))
    columns = list(x.T)
    tracemalloc.start()
    found = estimator.model.averages(columns)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - found.values.nbytes < 20e6  # a leaf for each row and tree would take 48 MB
