"""Uno's concordance, which does not depend on how the subjects were censored."""

from __future__ import annotations

import numpy as np

from rfmetrics.containers.adapters import as_vector
from rfmetrics.containers.frame import ColumnFrame
from rfmetrics.engine import Call, Metric, Options, Settled, evaluate, score_frame
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import groups_in
from rfmetrics.inputs.options import number
from rfmetrics.inputs.outcomes import outcome_column
from rfmetrics.inputs.risks import check_not_survival
from rfmetrics.inputs.survival_kinds import RISK
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.pairs import StrataPairs, UnoPairs
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import Estimate, IntoFrame, IntoLabels, IntoNumbers, IntoOutcomes, Name, Names, Table


def _settle(name: str, data: Data, options: Options) -> Settled:
    """The strata join the truth, so that a row without one is a missing row."""
    assert data.scores is not None
    check_not_survival(data.scores, data.names[1])
    if (strata := data.subgroups) is None:
        return Settled()
    known = np.all([key.codes >= 0 for key in strata.keys.values()], axis=0)
    numbers = np.where(known, np.arange(strata.size), NA).take(strata.codes)
    return Settled(rows=data.rows.replace(truth=np.array([*data.rows.truth.T, numbers]).T, subgroups=None))


def _needs(call: Call) -> list[Request]:
    tau = call.options["tau"]
    return [UnoPairs(np.inf if tau is None else number(tau, "tau", 0))]


def _concordance(call: Call, pairs: StrataPairs) -> Values:
    undefined = pairs.comparable == 0
    call.warn_if(undefined, "no subject is known to outlast an event by `tau`. The result is NA.")
    call.warn_if(
        (pairs.lone_events > 0) & (pairs.strata > 1),
        "a stratum has one event. R's concordance() gives that no censoring weight, so its result differs.",
    )
    return np.where(undefined, NA, pairs.concordant / pairs.comparable)[()]


UNO_CONCORDANCE = Metric(
    "uno_concordance", RISK, "maximize", (0, 1), _needs, _concordance, _settle, "rfmetrics", stratified=True
)


@UNO_CONCORDANCE.frame_form
def uno_concordance(
    data: IntoFrame,
    truth: Names,
    estimate: Estimate,
    *,
    tau: float | None = None,
    strata: Names | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Uno's concordance of a risk score. That of ``survival::concordance(timewt = "n/G2", reverse = TRUE)``.

    Among pairs of an event and a subject known to outlast it, the share in which the event has the higher
    `estimate`; a tie counts half. A pair weighs 1/G² just before the event, where G is the Kaplan-Meier curve of
    censoring in the scored rows. NA, with a warning, without a pair.

    Parameters
    ----------
    tau : float
        Only events at or before this time count. By default all do.
    strata : column
        Each subject's stratum; a frame may have several such columns. A stratum has its own pairs and its own G,
        and the pairs are added up. For `bootstrap` and `compare`, fix it with `metric_tweak`.
    case_weights
        A pair weighs the product of its two.

    >>> data = pd.DataFrame({"time": [1, 2, 3, 4, 6], "status": [1, 0, 1, 1, 0], "r": [0.8, 0.3, 0.2, 0.3, 0.1]})
    >>> rf.uno_concordance(data, ("time", "status"), "r", tau=5)
               .metric .estimator  .estimate
    0  uno_concordance   standard   0.809524
    """
    return score_frame(UNO_CONCORDANCE, **locals())


@UNO_CONCORDANCE.vector_form
def uno_concordance_vec(
    truth: IntoOutcomes,
    estimate: IntoNumbers,
    *,
    tau: float | None = None,
    strata: IntoLabels | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> rf.uno_concordance_vec(ys.Surv([1, 2, 3, 4, 6], [1, 0, 1, 1, 0]), [0.8, 0.3, 0.2, 0.3, 0.1], tau=5)
    0.8095238
    """
    data = RISK.read(truth, estimate, case_weights)
    if strata is not None:
        column = as_vector(strata, "strata")
        given = outcome_column(truth, "truth"), as_vector(estimate, "estimate"), column
        check_paired(("truth", "estimate", "strata"), list(map(len, given)), given)
        data = data.grouped(None, groups_in(ColumnFrame({"strata": column}), ["strata"], "strata"))
    return float(evaluate(UNO_CONCORDANCE, data, {"tau": tau, "na_rm": na_rm}))
