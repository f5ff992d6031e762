import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfmetrics as rf
from tests.core.support import close, fct


@given(st.integers(0, 2**32), st.floats(0.05, 0.95))
def test_it_is_the_criterion_of_imbalanced(seed, threshold):
    rng = np.random.default_rng(seed)
    y, p = rf.factor(["rare"] * 8 + ["usual"] * 22), rng.random(30)
    predicted = rf.factor(np.where(p >= threshold, "rare", "usual"), y.categories)
    assert rf.gmean_vec(y, predicted) == close(rf.get_imbalanced_performance(y, p, threshold)["gmean"])


def test_two_plain_classes_need_no_event():
    assert rf.gmean_vec(list("aaaabb"), list("aaabab")) == close(np.sqrt(3 / 4 * 1 / 2))


def test_it_is_undefined_without_one_class():
    with pytest.warns(rf.MetricWarning):
        assert rf.is_na(rf.gmean_vec(fct("aa"), fct("ab")))
