"""Users' own metrics of every kind. One that wraps a built-in metric must be that metric, wherever it goes."""

import pickle
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.core.support import close, estimates, is_r_na

TIMES = [0.3, 0.6, 1.0]


def sample(seed, rows=90, gaps=False):
    rng = np.random.default_rng(seed)
    risk, y = rng.normal(size=(2, rows))
    time, status = rng.exponential(np.exp(-risk / 2)), (rng.random(rows) < 0.8) * 1.0
    survival = np.exp(-np.outer(np.exp(risk / 2), TIMES))
    quantiles = np.sort(rng.normal(size=(rows, 4)))
    speeds = rng.integers(0, 3, rows)
    if gaps:
        time[3], y[3], speeds[3], survival[4, 1], quantiles[4, 1], risk[5] = np.nan, np.nan, -1, *[np.nan] * 3
    return pd.DataFrame(
        {
            "y": y,
            "speed": pd.Categorical.from_codes(speeds, list("cab"), ordered=True),
            "outcome": ys.Surv(time, status),
            "lp": -risk,
            "q": ys.quantile_pred(quantiles, [0.1, 0.4, 0.6, 0.9]),
            "w": rng.integers(1, 4, rows),
            "fold": np.arange(rows) % 2,
        }
        | dict(zip("cab", rng.dirichlet([1, 1, 1], rows).T, strict=True))
        | dict(zip(["s1", "s2", "s3"], survival.T, strict=True))
    )


class Kind(NamedTuple):
    name: str
    metric: str
    columns: tuple
    options: dict

    def own(self, suffix):
        return getattr(ys, f"new_{self.name}_metric")(getattr(ys, self.metric + suffix), "minimize")

    def score(self, metric, frame, **options):
        return metric(frame, *self.columns, **self.options, **options)


CURVES = ("outcome", "s1", "s2", "s3"), {"eval_time": TIMES, "censoring": sample(99).outcome}
KINDS = [
    Kind("ordered_prob", "ranked_prob_score", ("speed", "c", "a", "b"), {}),
    Kind("quantile", "weighted_interval_score", ("y", "q"), {}),
    Kind("static_survival", "concordance_survival", ("outcome", "lp"), {}),
    Kind("linear_pred_survival", "royston_survival", ("outcome", "lp"), {}),
    Kind("dynamic_survival", "brier_survival", *CURVES),
    Kind("integrated_survival", "brier_survival_integrated", *CURVES),
]
each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
each_form = pytest.mark.parametrize("form", ["", "_vec"], ids=["frame", "vector"])


def assert_same(ours, built_in):
    pd.testing.assert_frame_equal(ours, built_in, rtol=1e-9)


@given(
    st.sampled_from(KINDS),
    st.sampled_from(["", "_vec"]),
    st.integers(0, 999),
    st.booleans(),
    st.fixed_dictionaries(
        {"na_rm": st.just(True)}, optional={"by": st.just("fold"), "case_weights": st.just("w")}
    ),
)
def test_a_wrapped_metric_gives_its_own_table(kind, form, seed, gaps, options):
    frame = sample(seed, gaps=gaps)
    assert_same(
        kind.score(kind.own(form), frame, **options), kind.score(getattr(ys, kind.metric), frame, **options)
    )


@each_kind
@each_form
def test_it_joins_sets_and_tweaks_and_can_be_pickled(kind, form):
    def table(metric):
        members = metric, ys.metric_tweak("weighted", metric, case_weights="w"), getattr(ys, kind.metric)
        return kind.score(pickle.loads(pickle.dumps(ys.metric_set(*members))), sample(1), by="fold")

    assert_same(table(kind.own(form)), table(getattr(ys, kind.metric)))


@each_kind
@each_form
@pytest.mark.parametrize("options", [{"by": "fold"}, {"case_weights": "w", "weights_are": "frequency"}])
def test_the_bootstrap_draws_it_as_it_draws_the_built_in_metric(kind, form, options):
    both = ys.metric_set(kind.own(form), getattr(ys, kind.metric))
    table = kind.score(rf.bootstrap(both, times=40, seed=1), sample(2), **options)
    half = len(table) // 2
    assert (table[".lower"] < table[".upper"]).all()
    assert_same(table[:half], table[half:].reset_index(drop=True))


@each_kind
def test_without_na_rm_only_the_group_with_a_missing_truth_is_na(kind):
    frame = sample(3, gaps=True).drop(index=[4, 5])
    table = kind.score(kind.own("_vec"), frame, by="fold", na_rm=False)
    assert is_r_na(estimates(table.query("fold == 1")))
    assert np.isfinite(estimates(table.query("fold == 0"))).all()


def brier_from_tables(data, truth, *columns):
    """As an R user would write it: unnest the tables, then summarise each time."""
    long = pd.concat(list(data[columns[0]]), ignore_index=True)
    alive = data[truth].array.time.repeat(len(long) // len(data)) > long[".eval_time"]
    long[".estimate"] = (long[".pred_survival"] - alive) ** 2 * long[".weight_censored"].fillna(0)
    scores = long.groupby(".eval_time", as_index=False)[".estimate"].mean()
    return scores.assign(**{".metric": "brier_survival"})[::-1]


def test_a_function_without_eval_time_gets_rs_tables_from_either_shape():
    own = ys.new_dynamic_survival_metric(brier_from_tables, "minimize")
    assert_same(KINDS[4].score(own, sample(4)), KINDS[4].score(ys.brier_survival, sample(4)))
    lung = ys.lung_surv
    lung[".pred"] = [table[::-1] for table in lung[".pred"]]
    assert_same(own(lung, "surv_obj", ".pred"), ys.brier_survival(lung, "surv_obj", ".pred"))


def test_a_function_gets_the_censoring_weights_or_else_the_training_outcomes():
    seen, frame = {}, sample(5)

    def weighted(truth, estimate, eval_time, weight_censored):
        seen["weights"] = weight_censored
        return 0

    def trained(truth, estimate, eval_time, censoring):
        seen["training"] = censoring
        return 0

    both = ys.metric_set(*(ys.new_integrated_survival_metric(fn, "zero") for fn in (weighted, trained)))
    KINDS[5].score(both, frame)
    training = CURVES[1]["censoring"]
    np.testing.assert_array_equal(seen["weights"], ys.censoring_weights(frame.outcome, TIMES, training))
    assert seen["training"] is training


def test_survival_kinds_share_a_set_in_rs_order():
    def table(metrics):
        estimate = {"static": ".pred_time", "linear_pred": ".pred_linear_pred"}
        return ys.metric_set(*metrics)(ys.lung_surv, "surv_obj", ".pred", estimate=estimate)

    kinds = KINDS[:1:-1]
    assert_same(table(k.own("_vec") for k in kinds), table(getattr(ys, k.metric) for k in kinds))


def labelled(data, truth, estimate):
    sign = "high" if data[truth].mean() > 0 else "low"
    return pd.DataFrame({".metric": ["mine"], ".estimator": sign, ".estimate": data[estimate].mean()})


SIGNED = pd.DataFrame({"y": [1.0, 2, -1, -2], "e": [1.0, 3, 5, 9], "g": list("aabb")})


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
def test_the_labels_that_a_function_returns_are_kept_for_each_group(library):
    own = ys.new_numeric_metric(labelled, "zero")
    members = ys.metric_set(own, ys.mae, ys.metric_tweak("other", own))
    table = members(library(SIGNED.to_dict("list")), "y", "e", by="g")
    assert list(table[".metric"]) == ["mine", "mine", "mae", "mae", "other", "other"]
    assert list(table[".estimator"]) == ["high", "low", "standard", "standard", "high", "low"]
    assert list(table[".estimate"][:2]) == [2, 7]


def test_labels_last_through_intervals_comparisons_and_missing_values_but_yield_to_a_name():
    own, frame = ys.new_numeric_metric(labelled, "zero"), sample(6).assign(y=1.0)
    tables = (
        rf.bootstrap(own, times=40, seed=1)(frame, "y", "a"),
        rf.compare(own, times=40, seed=1)(frame, "y", "a", "b"),
        own(frame.assign(a=frame.a.shift()), "y", "a", na_rm=False),
    )
    assert [table.iloc[0, :2].tolist() for table in tables] == [["mine", "high"]] * 3
    assert estimates(tables[1]) == close(frame.a.mean() - frame.b.mean())
    named = ys.new_numeric_metric(labelled, "zero", name="labelled")
    assert named(frame, "y", "a").iloc[0, :2].tolist() == ["labelled", "high"]


@each_kind
def test_no_groups_give_no_rows_or_the_built_in_refusal(kind):
    def outcome(metric):
        try:
            return kind.score(metric, sample(0)[:0], by="fold").shape
        except rf.InputError as error:
            return str(error)

    assert outcome(kind.own("_vec")) == outcome(getattr(ys, kind.metric))


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda y, e: 0.5, "a number for each of the 3 times"),
        (lambda y, e: list("abc"), "a number for each of the 3 times"),
        (lambda y, e: pd.DataFrame({".eval_time": [1, 2, 3], ".estimate": 0}), "those it was given: 0.3"),
    ],
)
def test_a_dynamic_metric_must_score_each_time(fn, message):
    with pytest.raises(rf.InputError, match=message):
        KINDS[4].score(ys.new_dynamic_survival_metric(fn, "zero"), sample(0))


def test_an_ordered_metric_needs_an_order_and_all_rows():
    frame, own = sample(0)[["speed", "c", "a", "b"]], KINDS[0].own("_vec")
    with pytest.raises(rf.InputError, match="without an order"):
        KINDS[0].score(own, frame.assign(speed=frame.speed.cat.as_unordered()))
    with pytest.raises(rf.InputError, match="all rows in one place"):
        KINDS[0].score(own, dd.from_pandas(frame, npartitions=2))


def test_lung_surv_has_rs_columns_and_its_linear_predictor():
    lung = ys.lung_surv
    assert list(lung) == [".pred", ".pred_time", "surv_obj", ".pred_linear_pred"]
    np.testing.assert_allclose(np.exp(lung[".pred_linear_pred"]), lung[".pred_time"], rtol=1e-13)
    assert is_r_na(lung[".pred_linear_pred"][lung[".pred_time"].isna()].to_numpy())
