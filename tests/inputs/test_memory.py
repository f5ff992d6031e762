"""Many groups of many classes take memory for the rows and the result, not for every pair of the two."""

import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys

pytestmark = pytest.mark.filterwarnings("ignore::rfmetrics.MetricWarning")

MEGABYTE = 1 << 20


def peak(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def sparse(groups, classes):
    """Two rows in each group, of which the second is wrong."""
    at = np.arange(2 * groups)
    y, wrong = at % classes, at % 2
    labels = {"y": y, "p": (y + wrong) % classes}
    columns = {name: pd.Categorical(codes, range(classes)) for name, codes in labels.items()}
    return pd.DataFrame({**columns, "g": at // 2, "side": wrong})


def test_get_auc_with_one_missing_score():
    y = np.arange(1200) % 400
    prob = np.eye(400)[y]
    prob[0, 1] = np.nan
    found, used = peak(lambda: rf.get_auc(y, prob))
    assert found == 1
    assert used < 12 * prob.nbytes


@pytest.mark.parametrize("place", [lambda x: x, lambda x: dd.from_pandas(x, 2)], ids=["memory", "Dask"])
@pytest.mark.parametrize(
    ("metric", "value"), [(ys.accuracy, 0.5), (ys.equal_opportunity("side"), 1)], ids=["accuracy", "fairness"]
)
def test_a_value_for_each_group(place, metric, value):
    data = place(sparse(10_000, 2000))  # one double for each group and class would take 160 MB
    found, used = peak(lambda: metric(data, "y", "p", by="g"))
    assert found[".estimate"].tolist() == [value] * 10_000
    assert used < 150 * MEGABYTE


def test_per_class_takes_memory_in_step_with_its_result():
    found, used = peak(lambda: rf.per_class(ys.sens)(sparse(200, 1000), "y", "p", by="g"))
    assert len(found) == 200_000
    assert used < 1000 * len(found)


def test_a_result_too_large_to_hold_is_refused():
    with pytest.raises(rf.InputError, match="Use fewer groups"):
        rf.per_class(ys.sens)(sparse(40_000, 4000), "y", "p", by="g")
