"""The time-dependent ROC curve."""

from __future__ import annotations

import numpy as np

from rfmetrics.engine import Metric
from rfmetrics.engine.source import Source, curve_source
from rfmetrics.engine.table import keyed_table
from rfmetrics.inputs.survival_kinds import DYNAMIC
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.areas import tally
from rfmetrics.summaries.grouping import total_weight
from rfmetrics.summaries.horizons import CountOutcomes, with_outcome
from rfmetrics.summaries.points import Points
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ColumnRange, IntoFrame, IntoNumbers, IntoOutcomes, IntoScores, Name, Names, Table
from rfmetrics.yardstick.curves import Curve, joined
from rfmetrics.yardstick.survival_dynamic import require_complete

ROC_CURVE_SURVIVAL = Metric("roc_curve_survival", DYNAMIC, sees_missing=True)


def _roc_of(points: Points, drawn: Array) -> Curve:
    """The curves of the groups `drawn`; the others have no points."""
    points = points._replace(
        sizes=points.sizes[drawn], positives=points.positives[drawn], negatives=points.negatives[drawn]
    )
    points = points.padded(first=np.inf, last=-np.inf)
    cases, controls = points.totals()
    specificity = np.where(controls > 0, 1 - points.fp / controls, NA)
    sensitivity = np.where(cases > 0, points.tp / cases, NA)
    opening, closing = points.starts, points.starts + points.sizes - 1
    specificity[opening] = sensitivity[closing] = 1
    specificity[closing] = sensitivity[opening] = 0
    columns = {".threshold": 0 - points.threshold, "specificity": specificity, "sensitivity": sensitivity}
    return drawn[points.group], columns


@r_arithmetic
def _roc_curves(source: Source) -> Table:
    ((call, rows, *_),) = source.plans()
    horizons = call.horizons
    require_complete(call, *summarise(rows, [CountOutcomes()]))
    weight = total_weight(with_outcome(rows).whole())
    call.warn_if(weight == 0, "no subject has an outcome and a positive case weight, so there is no curve.")
    each = horizons.each_scored(rows, keep_weightless=True)
    curves = [_roc_of(Points.of(tally(scored), rows.n_groups), np.flatnonzero(weight)) for scored in each]
    call.differs_if(weight > 0, "roc-curve-survival-thresholds")
    return keyed_table(source, *joined(curves, ".eval_time", np.array(horizons.times), call))


@ROC_CURVE_SURVIVAL.frame_form
def roc_curve_survival(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange,
    na_rm: bool = True,
    case_weights: Name | None = None,
    eval_time: IntoNumbers | None = None,
    censoring: IntoOutcomes | None = None,
    weight_censored: IntoScores | None = None,
    by: Names | None = None,
) -> Table:
    """The curve behind `roc_auc_survival`, at each evaluation time. Mirrors ``roc_curve_survival()``.

    A survival at or below a threshold predicts the event. Sensitivity is NA before the first event, and
    specificity once nobody is left.

    Parameters
    ----------
    na_rm : bool
        Whether to leave out subjects with a missing outcome. If False, one is an error.

    Returns
    -------
    DataFrame
        ``.threshold``, ascending from -Inf to Inf, ``specificity`` and ``sensitivity``, for each ``.eval_time``.

    >>> ys.roc_curve_survival(ys.lung_surv, "surv_obj", ".pred").head(3)
       .threshold  specificity  sensitivity  .eval_time
    0        -inf     1.000000     0.000000       100.0
    1    0.614931     0.994898     0.000000       100.0
    2    0.722601     0.984694     0.033317       100.0
    """
    return _roc_curves(curve_source(ROC_CURVE_SURVIVAL, **locals()))
