"""The area under a part of the ROC curve."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from rfmetrics.beyond.two_classes import settle_scores
from rfmetrics.engine import Call, Metric, Options, score_frame, score_vectors
from rfmetrics.inputs.kinds import PROB
from rfmetrics.inputs.options import flag, number
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import na_where
from rfmetrics.summaries.areas import PartialArea
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Values
from rfmetrics.typing import (
    ColumnRange,
    EventLevel,
    IntoFrame,
    IntoLabels,
    IntoNumbers,
    IntoScores,
    Name,
    Names,
    Table,
)

Bounds: TypeAlias = Sequence[float] | None

_USUAL_SPECIFICITY = 0.8, 1
# An area this little under the diagonal's, for each unit of the range, is on it but for rounding.
_ROUNDING = 1e-12


def _range(options: Options) -> tuple[float, float, bool]:
    """Its ends, and whether they are sensitivities."""
    given = {name: options[name] for name in ("specificity", "sensitivity") if options[name] is not None}
    if len(given) > 1:
        raise InputError(
            "`specificity` and `sensitivity` are both given, but the area is over one. Keep one."
        )
    name, bounds = next(iter(given.items()), ("specificity", _USUAL_SPECIFICITY))
    is_pair = np.asarray(bounds, object).shape == (2,)
    if not is_pair or len(ends := {number(end, name, 0, 1) for end in bounds}) < 2:
        raise InputError(f"`{name}` is {bounds!r}. Give the two different ends of a range, as in (0.8, 1).")
    return min(ends), max(ends), name == "sensitivity"


def _needs(call: Call) -> list[Request]:
    flag(call.options["correct"], "correct")
    return [PartialArea(call.event, *_range(call.options))]


def _partial_auc(call: Call, area: Values) -> Values:
    call.warn_if(undefined := np.isnan(area), "a class has no rows, so the curve is undefined.")
    if not call.options["correct"]:
        return na_where(undefined, area)
    low, high, _ = _range(call.options)
    height, shortfall = area / (high - low), (low + high) / 2  # the diagonal's mean height is 1 less that
    below = height < 1 - shortfall - _ROUNDING
    call.warn_if(below, "the area is less than the diagonal's, where the correction is undefined.")
    return na_where(undefined | below, 1 - (1 - height) / shortfall / 2)


PARTIAL_AUC = Metric(
    "partial_auc",
    PROB,
    "maximize",
    (0, 1),
    _needs,
    _partial_auc,
    settle_scores,
    "rfmetrics",
    two_classes=True,
)


@PARTIAL_AUC.frame_form
def partial_auc(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    specificity: Bounds = None,
    sensitivity: Bounds = None,
    correct: bool = False,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The ROC area of two classes over a range of `specificity` or of `sensitivity`, as in ``pROC::auc``.

    Higher scores always point to the event, and only their order matters. NA, with a warning, if a class has no
    rows, or if an area to be corrected is less than the diagonal's.

    Parameters
    ----------
    specificity : (float, float)
        The range of specificity to cover. With neither range given, it is (0.8, 1).
    sensitivity : (float, float)
        A range of sensitivity to cover instead.
    correct : bool
        Whether to apply McClish's correction, which puts chance at 0.5 and a perfect model at 1. Without it the
        area is at most the width of the range.

    >>> rf.partial_auc(ys.two_class_example, "truth", "Class1", sensitivity=(0.9, 1), correct=True)
           .metric .estimator  .estimate
    0  partial_auc     binary   0.809118
    """
    return score_frame(PARTIAL_AUC, **locals())


@PARTIAL_AUC.vector_form
def partial_auc_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    specificity: Bounds = None,
    sensitivity: Bounds = None,
    correct: bool = False,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> rf.partial_auc_vec(ys.two_class_example.truth, ys.two_class_example.Class1)
    0.1561887
    """
    return score_vectors(PARTIAL_AUC, **locals())
