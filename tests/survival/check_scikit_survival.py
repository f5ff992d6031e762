"""The forest scores against scikit-survival. Needs the extra `bench`, so pytest runs it only when named.

scikit-survival weighs a case by G(T), not G(T-), so these times have no ties.
"""

import numpy as np
import pytest

import rfmetrics as rf
from tests.survival.samples import TIMES, sample


@pytest.mark.parametrize("seed", range(50))
def test_both_scores(seed):
    from sksurv.metrics import brier_score, cumulative_dynamic_auc
    from sksurv.util import Surv

    train, test = sample(seed, 400, tied=False), sample(seed + 50, 300, tied=False)
    within = test.time < train.time.max()
    train, survival = Surv.from_arrays(train.status, train.time), test.survival[within].round(2)
    test = Surv.from_arrays(test.status, test.time)[within]
    forest = rf.survival_forest(test, survival, TIMES, train)
    brier, auc = rf.get_brier_survival(forest).brier_score, rf.get_auct_survival(forest).auct_score
    np.testing.assert_allclose(brier["brier.score"], brier_score(train, test, survival, TIMES)[1], rtol=1e-12)
    np.testing.assert_allclose(
        auc["auct"], cumulative_dynamic_auc(train, test, 1 - survival, TIMES)[0], rtol=1e-12
    )
