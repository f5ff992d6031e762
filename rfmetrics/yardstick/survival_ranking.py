"""Metrics of one number for each subject: a predicted time, or a linear predictor."""

from __future__ import annotations

import numpy as np

from rfmetrics.engine import Call, Metric, Options, Settled, score_frame, score_vectors
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.survival_kinds import LINEAR_PRED, STATIC
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import na_where
from rfmetrics.summaries.cox import CoxFit, Separation
from rfmetrics.summaries.pairs import Pairs, TimePairs
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import Estimate, IntoFrame, IntoNumbers, IntoOutcomes, Name, Names, Table

_TOO_FEW = "there are fewer than two complete rows. Pass more subjects."
_MOST_WEIGHT = 10**9  # each unit of weight gets its own normal score


def _concordance(call: Call, pairs: Pairs) -> Values:
    call.refuse_if(pairs.subjects < 2, _TOO_FEW)
    return pairs.concordant / pairs.comparable


def _check_frequencies(name: str, data: Data, options: Options) -> Settled:
    if (weights := data.rows.weights) is None:
        return Settled()
    if (fractional := weights > np.floor(weights)).any():
        raise InputError(
            f"`case_weights` holds {weights[fractional][0]:g}, but {name}() ranks repeated rows. "
            "Use whole numbers."
        )
    if np.nansum(weights, dtype=np.float64) > _MOST_WEIGHT:
        raise InputError(
            f"`case_weights` add up to more than {_MOST_WEIGHT:,}, the limit of {name}(). Use smaller counts."
        )
    return Settled()


def _royston(call: Call, fit: CoxFit) -> Values:
    call.refuse_if((fit.subjects < 2) & (fit.events == fit.subjects), _TOO_FEW)
    call.warn_if(
        fit.diverges, "the Cox fit does not converge, as when `estimate` orders the events perfectly."
    )
    return na_where(np.isnan(fit.slope), 1 / (1 + np.pi**2 / 6 / fit.slope**2))


CONCORDANCE_SURVIVAL = Metric(
    "concordance_survival", STATIC, "maximize", (0, 1), (TimePairs(),), _concordance
)
ROYSTON_SURVIVAL = Metric(
    "royston_survival",
    LINEAR_PRED,
    "maximize",
    (0, 1),
    (Separation(),),
    _royston,
    _check_frequencies,
    weights_repeat_rows=False,
)


@CONCORDANCE_SURVIVAL.frame_form
def concordance_survival(
    data: IntoFrame,
    truth: Names,
    estimate: Estimate,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Harrell's concordance of a predicted time. Mirrors ``concordance_survival()``.

    Among pairs of an event and a subject known to outlast it, the share in which that subject has the larger
    `estimate`; a tie counts half. NaN without a pair.

    Parameters
    ----------
    case_weights
        A pair weighs the product of its two.

    >>> ys.concordance_survival(ys.lung_surv, "surv_obj", ".pred_time")
                    .metric .estimator  .estimate
    0  concordance_survival   standard   0.637085
    """
    return score_frame(CONCORDANCE_SURVIVAL, **locals())


@CONCORDANCE_SURVIVAL.vector_form
def concordance_survival_vec(
    truth: IntoOutcomes, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.concordance_survival_vec(ys.Surv([1, 2, 3, 5], [1, 0, 1, 0]), [2, 4, 1, 6])
    0.75
    """
    return score_vectors(CONCORDANCE_SURVIVAL, **locals())


@ROYSTON_SURVIVAL.frame_form
def royston_survival(
    data: IntoFrame,
    truth: Names,
    estimate: Estimate,
    *,
    na_rm: bool = True,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Royston and Sauerbrei's (2004) explained variation R²_D. Mirrors ``royston_survival()``.

    b² / (b² + π²/6), where b is the Cox coefficient of the normal scores of the linear predictor, whose sign
    does not matter. NA for a constant estimate or without events; a perfect ordering has no finite b, and
    scores near 1 with a warning.

    Parameters
    ----------
    case_weights
        They must be whole numbers.

    >>> ys.royston_survival(ys.lung_surv, "surv_obj", ".pred_linear_pred")
                .metric .estimator  .estimate
    0  royston_survival   standard   0.115501
    """
    return score_frame(ROYSTON_SURVIVAL, **locals())


@ROYSTON_SURVIVAL.vector_form
def royston_survival_vec(
    truth: IntoOutcomes, estimate: IntoNumbers, *, na_rm: bool = True, case_weights: IntoNumbers | None = None
) -> float:
    """
    >>> ys.royston_survival_vec(ys.Surv([1, 2, 3, 3, 5, 6], [1, 0, 1, 0, 1, 0]), [0.5, -0.5, 0.7, 0.1, 0.8, -1])
    0.2547606
    """
    return score_vectors(ROYSTON_SURVIVAL, **locals())
