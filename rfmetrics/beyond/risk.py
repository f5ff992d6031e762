"""Absolute risks of one cause over time, with or without competing events, as riskRegression scores them."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd

from rfmetrics.engine import Call, Metric, Options, Settled, score_curves, score_frame
from rfmetrics.engine.call import settle_times
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.risks import check_absolute
from rfmetrics.inputs.survival_kinds import ABSOLUTE_RISK
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.areas import Area
from rfmetrics.summaries.horizons import PastFollowUp, RiskAreas, RiskBrier
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.summaries.sums import Sums
from rfmetrics.typing import (
    ColumnRange,
    ForestResult,
    IntoFrame,
    IntoNumbers,
    IntoOutcomes,
    IntoScores,
    Name,
    Names,
    Table,
)

#: An incidence of 1 can come out a rounding error short, which the null model's loss squares.
_NO_LOSS = 1e-24


def settle_absolute(name: str, data: Data, options: Options) -> Settled:
    check_absolute(data)
    return settle_times(name, data, options)


def refuse_unfollowed(call: Call, past: Array) -> None:
    """Refuse a time that no group has been followed to."""
    times = call.horizons.times
    if (everywhere := past.reshape(-1, len(times)).all(axis=0)).any():
        call.refuse_if(
            past & everywhere,
            f"`eval_time` holds {times[everywhere.argmax()]:g}, but no subject is followed beyond it. Score times "
            "before the end of follow-up.",
        )


def _check_followed(call: Call, past: Array) -> None:
    refuse_unfollowed(call, past)
    call.warn_if(past, "follow-up ends before some `eval_time`. The result there is NA.")


def _brier_needs(call: Call) -> list[Request]:
    return [PastFollowUp(call.horizons), RiskBrier(call.horizons)]


def _brier(call: Call, past: Array, losses: Sums) -> Values:
    _check_followed(call, past)
    return np.where(past, NA, losses.mean)


def _ipa_needs(call: Call) -> list[Request]:
    return [*_brier_needs(call), RiskBrier(call.horizons, null=True)]


def _contrasted(call: Call, past: Array, one_sided: Array, values: Values) -> Values:
    _check_followed(call, past)
    call.warn_if(
        one_sided & ~past, "by some time nobody has had the cause, or everybody. The result there is NA."
    )
    return np.where(past | one_sided, NA, values)


def _ipa(call: Call, past: Array, losses: Sums, null: Sums) -> Values:
    return _contrasted(call, past, null.mean < _NO_LOSS, 1 - losses.total / null.total)


def _auc_needs(call: Call) -> list[Request]:
    return [PastFollowUp(call.horizons), RiskAreas(call.horizons)]


def _auc(call: Call, past: Array, area: Area) -> Values:
    return _contrasted(call, past, (area.positives == 0) | (area.negatives == 0), area.roc_auc)


BRIER_RISK = Metric(
    "brier_risk", ABSOLUTE_RISK, "minimize", (0, 1), _brier_needs, _brier, settle_absolute, "rfmetrics"
)
IPA_RISK = Metric(
    "ipa_risk", ABSOLUTE_RISK, "maximize", (-np.inf, 1), _ipa_needs, _ipa, settle_absolute, "rfmetrics"
)
ROC_AUC_RISK = Metric(
    "roc_auc_risk", ABSOLUTE_RISK, "maximize", (0, 1), _auc_needs, _auc, settle_times, "rfmetrics"
)


@BRIER_RISK.frame_form
def brier_risk(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange | ForestResult,
    eval_time: IntoNumbers | float | None = None,
    cause: Hashable = None,
    censoring: IntoOutcomes | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The Brier score of the absolute risk of one cause, at each time. That of ``riskRegression::Score()``.

    The mean of (had the `cause` by t - risk)², over G just before an event of any cause by t, or over G(t) for a
    subject followed beyond t, where G is the Kaplan-Meier curve of censoring.

    >>> data = pd.DataFrame({"time": [1, 2, 3, 4, 6], "status": [1, 0, 2, 1, 0], "r": [0.8, 0.3, 0.4, 0.3, 0.1]})
    >>> rf.brier_risk(data, ("time", "status"), "r", eval_time=5, cause=1)
          .metric .estimator  .eval_time  .estimate
    0  brier_risk   standard         5.0      0.184
    """
    return score_frame(BRIER_RISK, **locals())


@BRIER_RISK.vector_form
def brier_risk_vec(
    truth: IntoOutcomes,
    estimate: IntoScores | ForestResult,
    *,
    eval_time: IntoNumbers | float | None = None,
    cause: Hashable = None,
    censoring: IntoOutcomes | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> pd.DataFrame | float:
    """
    >>> rf.brier_risk_vec(([1, 2, 3, 4, 6], [1, 0, 2, 1, 0]), [0.8, 0.3, 0.4, 0.3, 0.1], eval_time=5, cause=1)
       .eval_time  .estimate
    0         5.0      0.184
    """
    return score_curves(BRIER_RISK, **locals())


@IPA_RISK.frame_form
def ipa_risk(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange | ForestResult,
    eval_time: IntoNumbers | float | None = None,
    cause: Hashable = None,
    censoring: IntoOutcomes | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The index of prediction accuracy at each time. That of ``riskRegression::Score(summary = "ipa")``.

    1 - `brier_risk` over that of the null model, which gives everyone the Aalen-Johansen estimate of the scored
    rows; with one cause that is 1 - Kaplan-Meier. NA, with a warning, where the null model makes no error.

    >>> data = pd.DataFrame({"time": [1, 2, 3, 4, 6], "status": [1, 0, 2, 1, 0], "r": [0.8, 0.3, 0.4, 0.3, 0.1]})
    >>> rf.ipa_risk(data, ("time", "status"), "r", eval_time=5, cause=1)
        .metric .estimator  .eval_time  .estimate
    0  ipa_risk   standard         5.0   0.260714
    """
    return score_frame(IPA_RISK, **locals())


@IPA_RISK.vector_form
def ipa_risk_vec(
    truth: IntoOutcomes,
    estimate: IntoScores | ForestResult,
    *,
    eval_time: IntoNumbers | float | None = None,
    cause: Hashable = None,
    censoring: IntoOutcomes | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> pd.DataFrame | float:
    """
    >>> rf.ipa_risk_vec(([1, 2, 3, 4, 6], [1, 0, 2, 1, 0]), [0.8, 0.3, 0.4, 0.3, 0.1], eval_time=5, cause=1)
       .eval_time  .estimate
    0         5.0   0.260714
    """
    return score_curves(IPA_RISK, **locals())


@ROC_AUC_RISK.frame_form
def roc_auc_risk(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange | ForestResult,
    eval_time: IntoNumbers | float | None = None,
    cause: Hashable = None,
    censoring: IntoOutcomes | None = None,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The ROC AUC of the risk of one cause, at each time. That of ``riskRegression::Score()``.

    The share of pairs in which a subject who had the `cause` by t has a higher risk than one who was followed
    beyond t or had a competing event; a tie counts half. The weights are those of `brier_risk`. NA, with a
    warning, without such a pair.

    Parameters
    ----------
    *columns
        Here any score will do, and one column may serve all times.

    >>> data = pd.DataFrame({"time": [1, 2, 3, 4, 6], "status": [1, 0, 2, 1, 0], "r": [0.8, 0.3, 0.4, 0.3, 0.1]})
    >>> rf.roc_auc_risk(data, ("time", "status"), "r", eval_time=5, cause=1)
            .metric .estimator  .eval_time  .estimate
    0  roc_auc_risk   standard         5.0   0.714286
    """
    return score_frame(ROC_AUC_RISK, **locals())


@ROC_AUC_RISK.vector_form
def roc_auc_risk_vec(
    truth: IntoOutcomes,
    estimate: IntoScores | ForestResult,
    *,
    eval_time: IntoNumbers | float | None = None,
    cause: Hashable = None,
    censoring: IntoOutcomes | None = None,
    na_rm: bool = True,
    case_weights: IntoNumbers | None = None,
) -> pd.DataFrame | float:
    """
    >>> rf.roc_auc_risk_vec(([1, 2, 3, 4, 6], [1, 0, 2, 1, 0]), [0.8, 0.3, 0.4, 0.3, 0.1], eval_time=5, cause=1)
       .eval_time  .estimate
    0         5.0   0.714286
    """
    return score_curves(ROC_AUC_RISK, **locals())
