"""The G-mean, by which randomForestSRC judges a model of imbalanced classes."""

from __future__ import annotations

import numpy as np

from rfmetrics.engine import Call, score_frame, score_vectors
from rfmetrics.summaries.confusion import Margins
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import (
    ClassEstimator,
    EventLevel,
    IntoLabels,
    IntoNumbers,
    IntoTable,
    Name,
    Names,
    Table,
)
from rfmetrics.yardstick.estimators import one_vs_rest
from rfmetrics.yardstick.rates import hit_rate, rejection_rate


def _gmean(call: Call, counts: Margins) -> Values:
    return np.sqrt(hit_rate(call, counts) * rejection_rate(call, counts))


GMEAN = one_vs_rest("gmean", _gmean, symmetric=True, package="rfmetrics")


@GMEAN.frame_form
def gmean(
    data: IntoTable,
    truth: Name | None = None,
    estimate: Name | None = None,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    event_level: EventLevel = None,
    by: Names | None = None,
) -> Table:
    """The G-mean of `get_imbalanced_performance`, for predicted classes and in the shape of a yardstick metric.

    √(sensitivity x specificity), class by class. NA, with a warning, if either rate is undefined; a macro average
    leaves such classes out.

    >>> rf.gmean(ys.two_class_example, "truth", "predicted")
      .metric .estimator  .estimate
    0   gmean     binary     0.8355
    """
    return score_frame(GMEAN, **locals())


@GMEAN.vector_form
def gmean_vec(
    truth: IntoLabels,
    estimate: IntoLabels,
    *,
    estimator: ClassEstimator | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
    event_level: EventLevel = None,
) -> float:
    """
    >>> rf.gmean_vec([0, 0, 1, 1, 1], [0, 1, 0, 1, 1])
    0.5773503
    """
    return score_vectors(GMEAN, **locals())
