"""An R forest as a fitted scikit-learn estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rfmetrics.docstrings import documented
from rfmetrics.prediction.model import model_of
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.extras import optional
from rfmetrics.rfsrc.targets import event_position, refuse_unused, response_name
from rfmetrics.typing import ForestResult

if TYPE_CHECKING:
    from rfmetrics.prediction.estimator_classes import ForestClassifier, ForestRegressor, ForestRisk


@documented
def as_estimator(
    object: ForestResult, *, m_target: str | None = None, target: int | None = None
) -> ForestClassifier | ForestRegressor | ForestRisk:
    """A forest that R grew, as a fitted scikit-learn estimator. It holds none of the training rows.

    A row with a missing predictor gets NaN, or the class None. ``fit`` changes nothing.

    Parameters
    ----------
    m_target : str
        The response to predict. Needed if the forest has several.
    target : int
        Which competing event to predict, counted from 1. By default the first.

    Returns
    -------
    estimator
        It has ``predict`` and ``score``; for classes, ``predict_proba``. A survival forest predicts mortality, and
        has ``predict_survival_function`` or, with competing risks, ``predict_cif``.

    >>> model = rf.as_estimator(rf.read_rds("docs/data/forest.rds"))
    >>> model.predict([[5.1, 3.2, 0.2], [6.7, 3.2, 2.3]]).tolist()
    ['setosa', 'virginica']
    """
    optional("sklearn", "as_estimator()", "sklearn")
    from rfmetrics.prediction.estimator_classes import (
        ForestClassifier,
        ForestCompetingRisks,
        ForestRegressor,
        ForestSurvival,
    )

    model, _ = model_of(object)
    if model.events:
        refuse_unused("for a survival forest", m_target=m_target)
        return (ForestSurvival if model.family == "surv" else ForestCompetingRisks)(
            model, event_position(target, model.events)
        )
    refuse_unused("without competing risks", target=target)
    names = [y.name for y in model.responses]
    if m_target is None and len(names) > 1:
        raise InputError(
            f"`m_target` is missing, and the forest has several responses. Name one of {listing(names)}."
        )
    at = names.index(response_name(m_target, names))
    return (ForestClassifier if model.responses[at].levels else ForestRegressor)(model, at)
