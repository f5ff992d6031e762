"""The weighted interval score of predicted quantiles."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rfmetrics.engine import Call, Metric, score_frame, score_vectors
from rfmetrics.inputs.data import Grid
from rfmetrics.inputs.options import choice
from rfmetrics.inputs.quantiles import QUANTILE, as_quantile_levels
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import na_where
from rfmetrics.summaries.quantiles import IntervalScores, SumIntervalScores
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import Estimate, IntoFrame, IntoNumbers, Name, Names, SupportsArray, Table


def _needs(call: Call) -> list[Request]:
    assert isinstance(call.grid, Grid)
    levels, asked = call.grid.points, call.options["quantile_levels"]
    wanted = levels if asked is None else as_quantile_levels(asked, "quantile_levels")
    gaps = choice(
        call.options["quantile_estimate_nas"], "quantile_estimate_nas", ("impute", "drop", "propagate")
    )
    requests: list[Request] = [SumIntervalScores(levels, wanted, gaps)]
    if call.groups is not None and call.groups.size == 0:  # no prediction, so none that lacks a level
        return requests
    if gaps == "drop" and (absent := sorted(set(wanted) - set(levels))):
        raise InputError(
            f"`quantile_levels` holds {listing(absent)}, which `estimate` lacks, and 'drop' scores only predicted "
            f"levels. Choose among {listing(levels)}, or use quantile_estimate_nas='impute'."
        )
    if gaps == "impute" and len(levels) == 1:
        raise InputError(
            "`estimate` has one quantile level, and 'impute' needs two. Use quantile_estimate_nas='drop'."
        )
    return requests


def _score(call: Call, sums: IntervalScores) -> Values:
    call.refuse_if(
        sums.lone > 0,
        "a row of `estimate` has one quantile, and imputing needs two. Use quantile_estimate_nas='drop'.",
    )
    request = _needs(call)[0]
    assert isinstance(request, SumIntervalScores)
    never_predicted = request.gaps == "propagate" and not set(request.wanted) <= set(request.levels)
    return na_where(((sums.unscored > 0) & (not call.options["na_rm"])) | never_predicted, sums.scores.mean)


WEIGHTED_INTERVAL_SCORE = Metric(
    "weighted_interval_score", QUANTILE, "minimize", (0, np.inf), _needs, _score, sees_missing=True
)


@WEIGHTED_INTERVAL_SCORE.frame_form
def weighted_interval_score(
    data: IntoFrame,
    truth: Name,
    estimate: Estimate,
    *,
    quantile_levels: IntoNumbers | None = None,
    na_rm: bool = True,
    quantile_estimate_nas: Literal["impute", "drop", "propagate"] = "impute",
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The weighted interval score (Bracher et al. 2021). Mirrors ``weighted_interval_score()``.

    The mean over rows of twice the mean pinball loss at the `quantile_levels`.

    Parameters
    ----------
    quantile_levels : array-like
        The levels to score, ascending between 0 and 1. By default those of `estimate`.
    na_rm : bool
        Whether to leave out rows whose score is missing. If False, such a row makes the value NA.
    quantile_estimate_nas : {"impute", "drop", "propagate"}
        A quantile that is missing is filled in from the row's others, is left out, or makes the row's score
        missing. "drop" refuses a level that was not predicted at all.

    >>> forecasts = pd.DataFrame({"y": [3, 1], "low": [1, 2], "mid": [2, 3], "high": [4, 7]})
    >>> ys.weighted_interval_score(forecasts, "y", {0.25: "low", 0.5: "mid", 0.75: "high"})
                       .metric .estimator  .estimate
    0  weighted_interval_score   standard        1.5
    """
    return score_frame(WEIGHTED_INTERVAL_SCORE, **locals())


@WEIGHTED_INTERVAL_SCORE.vector_form
def weighted_interval_score_vec(
    truth: IntoNumbers,
    estimate: SupportsArray,
    *,
    quantile_levels: IntoNumbers | None = None,
    na_rm: bool = False,
    quantile_estimate_nas: Literal["impute", "drop", "propagate"] = "impute",
    case_weights: IntoNumbers | None = None,
) -> float:
    """As in R, `na_rm` is False here, though it is True for a frame.

    >>> ys.weighted_interval_score_vec([3, 1], ys.quantile_pred([[1, 2, 4], [2, 3, 7]], [0.25, 0.5, 0.75]))
    1.5
    """
    return score_vectors(WEIGHTED_INTERVAL_SCORE, **locals())
