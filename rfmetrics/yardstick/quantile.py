"""The weighted interval score of predicted quantiles."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rfmetrics.containers.frame import Frame
from rfmetrics.engine.evaluate import score_frame, score_vectors
from rfmetrics.engine.metric import Call, Kind, Metric
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.numbers import as_matrix
from rfmetrics.inputs.options import choice
from rfmetrics.inputs.quantiles import as_quantile_levels, quantile_data, quantile_pred
from rfmetrics.inputs.selection import Selection
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import na_where
from rfmetrics.summaries.quantiles import IntervalScores, SumIntervalScores
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Values


def _from_frame(selected: Selection, frame: Frame) -> Data:
    estimate = selected.estimate_of("quantile")
    if estimate is None and isinstance(selected.estimate, Mapping):
        levels = as_quantile_levels(list(selected.estimate), "estimate's keys")
        names = [frame.checked(name, "estimate") for name in selected.estimate.values()]
        predicted: object = quantile_pred(as_matrix(frame.select(names), "estimate"), levels)
    else:
        predicted = frame.column(estimate, "estimate")
    return quantile_data(frame.column(selected.truth, "truth"), predicted, selected.weights_in(frame))


QUANTILE = Kind("quantile", "quantile", "quantile", 0, quantile_data, _from_frame)


def _settle(call: Call) -> None:
    call.keeps_missing = False  # a missing quantile need not cost its row, so the formula sees to `na_rm`


def _needs(call: Call) -> list[Request]:
    assert call.data.grid is not None
    levels, asked = call.data.grid.points, call.options["quantile_levels"]
    wanted = levels if asked is None else as_quantile_levels(asked, "quantile_levels")
    gaps = choice(
        call.options["quantile_estimate_nas"], "quantile_estimate_nas", ("impute", "drop", "propagate")
    )
    if gaps == "drop" and (absent := sorted(set(wanted) - set(levels))):
        raise InputError(
            f"`quantile_levels` holds {listing(absent)}, which `estimate` lacks, and 'drop' scores only predicted "
            f"levels. Choose among {listing(levels)}, or use quantile_estimate_nas='impute'."
        )
    if gaps == "impute" and len(levels) == 1:
        raise InputError(
            "`estimate` has one quantile level, and 'impute' needs two. Use quantile_estimate_nas='drop'."
        )
    return [SumIntervalScores(levels, wanted, gaps)]


def _score(call: Call, sums: IntervalScores) -> Values:
    call.refuse_if(
        sums.lone > 0,
        "a row of `estimate` has one quantile, and imputing needs two. Use quantile_estimate_nas='drop'.",
    )
    request = call.requests[0]
    assert isinstance(request, SumIntervalScores)
    never_predicted = request.gaps == "propagate" and not set(request.wanted) <= set(request.levels)
    return na_where(((sums.unscored > 0) & (not call.options["na_rm"])) | never_predicted, sums.scores.mean)


WEIGHTED_INTERVAL_SCORE = Metric(
    "weighted_interval_score", QUANTILE, "minimize", (0, np.inf), _needs, _score, _settle
)


@WEIGHTED_INTERVAL_SCORE.public
def weighted_interval_score(
    data: Any,
    truth: Any,
    estimate: Any,
    *,
    quantile_levels: Any = None,
    na_rm: bool = True,
    quantile_estimate_nas: str = "impute",
    case_weights: Any = None,
    by: Any = None,
) -> Any:
    """The weighted interval score (Bracher et al. 2021). Mirrors ``weighted_interval_score()``.

    The mean over rows of twice the mean pinball loss at the `quantile_levels`, by default the estimate's own.
    `estimate` is a `quantile_pred` column, or maps each level to a column. A quantile that is missing, or was
    not predicted, is filled in from the row's others ("impute"), left out ("drop"), or makes the row's score
    missing ("propagate"). Unless `na_rm`, a missing score makes the result NA.

    >>> forecasts = pd.DataFrame({"y": [3, 1], "low": [1, 2], "mid": [2, 3], "high": [4, 7]})
    >>> ys.weighted_interval_score(forecasts, "y", {0.25: "low", 0.5: "mid", 0.75: "high"})
                       .metric .estimator  .estimate
    0  weighted_interval_score   standard        1.5
    """
    options = {
        "quantile_levels": quantile_levels,
        "na_rm": na_rm,
        "quantile_estimate_nas": quantile_estimate_nas,
    }
    return score_frame(WEIGHTED_INTERVAL_SCORE, data, truth, estimate, case_weights, by, **options)


@WEIGHTED_INTERVAL_SCORE.vector_form
def weighted_interval_score_vec(
    truth: Any,
    estimate: Any,
    *,
    quantile_levels: Any = None,
    na_rm: bool = False,
    quantile_estimate_nas: str = "impute",
    case_weights: Any = None,
) -> float:
    """`weighted_interval_score` of numbers and a `quantile_pred`. As in R, `na_rm` is False here.

    >>> ys.weighted_interval_score_vec([3, 1], ys.quantile_pred([[1, 2, 4], [2, 3, 7]], [0.25, 0.5, 0.75]))
    1.5
    """
    options = {
        "quantile_levels": quantile_levels,
        "na_rm": na_rm,
        "quantile_estimate_nas": quantile_estimate_nas,
    }
    return score_vectors(WEIGHTED_INTERVAL_SCORE, truth, estimate, case_weights, **options)
