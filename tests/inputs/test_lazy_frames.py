"""A LazyFrame gives its DataFrame's result, from one run of its query over the columns in use."""

import numpy as np
import polars as pl
import pytest
from polars.io.plugins import register_io_source
from polars.testing import assert_frame_equal

import rfmetrics as rf
from rfmetrics import yardstick as ys
from rfmetrics.containers.adapters import frame_of

RANDOM = np.random.default_rng(1)
P = RANDOM.random(60)
FRAME = pl.DataFrame(
    {
        "unused": np.arange(60),
        "obs": pl.Series(np.where(RANDOM.random(60) < P, "a", "b"), dtype=pl.Enum(["a", "b"])),
        "pred": pl.Series(np.where(P > 0.5, "a", "b"), dtype=pl.Enum(["a", "b"])),
        "p": P,
        "^q.*$": RANDOM.random(60),
        "w": RANDOM.random(60),
        "time": RANDOM.random(60),
        "status": RANDOM.integers(2, size=60),
        "site": RANDOM.choice(["x", "y"], 60),
        "fold": np.arange(60) % 2,
    }
)
WEIGHTED = ys.metric_tweak("weighted", ys.kap, case_weights="w")
CALLS = {
    "obs p fold": lambda data: ys.roc_auc(data, "obs", "p", by="fold"),
    "obs p": lambda data: ys.roc_curve(data, "obs", "p"),
    "time status p": lambda data: ys.concordance_survival(data, ("time", "status"), "p"),
    "obs pred p w site": lambda data: ys.metric_set(ys.brier_class, ys.equal_opportunity("site"), WEIGHTED)(
        data, "obs", "p", estimate="pred"
    ),
    "time status p site": lambda data: rf.uno_concordance(data, ("time", "status"), "p", strata="site"),
    "obs p site": lambda data: rf.bootstrap(ys.roc_auc, 50, seed=1)(data, "obs", "p", strata="site"),
    "obs pred fold": lambda data: ys.metrics(data, "obs", "pred", by="fold"),
    "obs p w fold": lambda data: rf.threshold_perf(data, "obs", "p", metrics=WEIGHTED, by="fold"),
    "obs p ^q.*$": lambda data: rf.delong(data, "obs", "p", "^q.*$"),
    "time p w site": lambda data: rf.compare(ys.rmse, 50, seed=1)(data, "time", "p", "w", strata="site"),
}


def scanned(runs, shuffled=False):
    def source(columns, *_):
        runs.append(set(columns))
        rows = FRAME.sample(fraction=1, shuffle=True, seed=len(runs)) if shuffled else FRAME
        yield pl.DataFrame([rows.get_column(name) for name in columns])

    return register_io_source(source, schema=FRAME.schema)


@pytest.mark.parametrize("used", CALLS)
def test_one_run_collects_the_columns_in_use(used):
    runs = []
    assert_frame_equal(CALLS[used](scanned(runs)), CALLS[used](FRAME))
    assert runs == [set(used.split())]


def test_a_forest_runs_on_one():
    forest, flowers = (
        rf.read_rds("docs/data/forest.rds"),
        {"Sepal.Length": [5.1, 6.7], "Petal.Width": [0.2, 2.3]},
    )
    rows = pl.LazyFrame({**flowers, "Sepal.Width": 3.2, "unused": "x"}).with_columns(
        pl.col("unused").cast(int)
    )
    assert list(rf.predict(forest, rows)["class"]) == ["setosa", "virginica"]


def test_columns_of_two_runs_are_never_paired():
    frame = frame_of(scanned([], shuffled=True))
    frame.column("p", "estimate")
    with pytest.raises(rf.InputError, match=r"rows change from run to run. Call .collect\(\)"):
        frame.column("time", "truth")


def test_an_unknown_column_is_refused_without_a_run():
    runs = []
    with pytest.raises(rf.InputError, match="Did you mean 'obs'"):
        ys.accuracy(scanned(runs), "obz", "pred")
    assert runs == []
