"""What a scorer asks of a model that is no classifier, and of its `X`. Nothing here imports a model's library."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from rfmetrics.containers.adapters import column_of, frame_of
from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import ColumnFrame, Frame
from rfmetrics.inputs.numbers import as_matrix
from rfmetrics.inputs.quantiles import QuantilePred, as_quantile_levels, quantile_pred
from rfmetrics.inputs.survival_curves import holds_curves, read_curves
from rfmetrics.rbase.conditions import InputError, listing

#: Whether a survival model's ``predict`` is higher for an earlier event, or for a later one.
Predicts: TypeAlias = Literal["risk", "time"]

# Where searches, selectors and stacks keep the fitted model that predicts for them.
_INNER = "best_estimator_", "final_estimator_", "estimator_"


class Model(Protocol):
    """A fitted estimator. Which `X` it takes is its own affair."""

    def predict(self, X: Any, /) -> object: ...


def declared_scale(model: object) -> Predicts | None:
    """What scikit-survival's own ``score`` takes the predictions for; None for a model that does not say."""
    while model is not None:
        if (is_risk := getattr(model, "_predict_risk_score", None)) is not None:
            return "risk" if is_risk else "time"
        steps = getattr(model, "steps", None)
        inner = (getattr(model, name) for name in _INNER if hasattr(model, name))
        if any(base.__name__ == "SurvivalAnalysisMixin" for base in type(model).__mro__):
            return declared_scale(next(inner, None)) or "risk"
        model = steps[-1][1] if isinstance(steps, list) else next(inner, None)
    return None


def risk_curves(model: object, X: object) -> object:
    """The curves of each cause, or else those of survival, under the names that a forest's result has."""
    if hasattr(inner := _chosen(model, "predict_cif"), "predict_cif"):
        return {"time.interest": inner.unique_times_, "cif": inner.predict_cif(X)}
    survival, grid = read_curves(survival_curves(model, X), "model.predict_survival_function(X)")
    assert grid is not None
    return {"time.interest": grid.points, "survival": survival[:, : len(grid.points)]}


def check_target(model: Any, cause: object) -> None:
    """A saved forest's ``predict`` is for one of its events, which must be the one scored."""
    target = getattr(model, "target", None) if hasattr(model, "predict_cif") else None
    if isinstance(cause, int) and target is not None and cause != target + 1:
        raise InputError(
            f"`cause` is {cause}, but this forest predicts event {target + 1}. Use rf.as_estimator(o, target={cause})."
        )


def _chosen(model: Any, method: str) -> Any:
    """A search passes no curves on, so the model that it chose is asked."""
    while not hasattr(model, method) and hasattr(model, "best_estimator_"):
        model = model.best_estimator_
    return model


def survival_curves(model: Any, X: object) -> Column:
    """A step function for each row."""
    model = _chosen(model, "predict_survival_function")
    if not hasattr(model, "predict_survival_function"):
        raise InputError(
            f"This {type(model).__name__} has no predict_survival_function(). Score its predictions with "
            "ys.concordance_survival."
        )
    name = "model.predict_survival_function(X)"
    if not holds_curves(curves := column_of(model.predict_survival_function(X), name)):
        raise InputError(f"`{name}` does not say its times. Return step functions, as scikit-survival does.")
    return curves


def quantiles(predicted: object, options: Mapping[str, object]) -> QuantilePred:
    """The predictions, with their own levels or else a column for each of `quantile_levels`."""
    column = column_of(predicted, name := "model.predict(X)")
    if isinstance(column.values, QuantilePred):
        return column.values
    values, levels = (
        as_matrix(column, name),
        as_quantile_levels(options["quantile_levels"], "quantile_levels"),
    )
    if values.shape[1] != len(levels):
        raise InputError(
            f"`{name}` has {values.shape[1]:,} column(s), but `quantile_levels` is {listing(levels)}. Give the level "
            "of each column."
        )
    return quantile_pred(values, levels)


def features(X: object, name: Hashable, argument: str) -> Frame:
    """A frame that has this column of `X`. That of an array goes by its position."""
    if (frame := frame_of(X)) is None and isinstance(name, int) and np.ndim(table := np.asarray(X)) == 2:
        frame = ColumnFrame(
            {at: column_of(table[:, at], argument) for at in range(table.shape[1]) if at == name}
        )
    if frame is None or name not in frame.names:
        raise InputError(
            f"`{argument}` names {name!r}, which is not a column of `X`. Pass a frame that has it; a pipeline can "
            "drop it before the model."
        )
    return frame
