"""The kinds of survival metrics, and how each reads a frame. They share a set, in R's order."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.censoring import as_forests_do, as_tidymodels_does, with_horizons
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import Kind
from rfmetrics.inputs.outcomes import ranking_data
from rfmetrics.inputs.readers import Selection
from rfmetrics.inputs.survival_curves import curve_data, holds_curves
from rfmetrics.rbase.conditions import InputError, listing


def _truth(selected: Selection, frame: Frame) -> Column | tuple[Column, ...]:
    """A pair of columns, or one that holds a `Surv`."""
    if isinstance(selected.truth, tuple | list) and len(selected.truth) == 2:
        return tuple(frame.column(name, "truth") for name in selected.truth)
    return frame.column(selected.truth, "truth")


def _curves(selected: Selection, frame: Frame) -> Data:
    curves = frame.select(selected.columns)
    if len(selected.columns) == 1 and holds_curves(only := frame.column(selected.columns[0], "columns")):
        curves = only
    return curve_data(
        _truth(selected, frame), curves, selected.weights_in(frame), ("truth", "columns", "case_weights")
    )


def _ranking(key: str, selected: Selection, frame: Frame) -> Data:
    """One number a subject: the only estimate, or the one under its key."""
    estimate = selected.estimate
    if (
        isinstance(estimate, Mapping)
        and (estimate := estimate.get(key, estimate.get(f"{key}_survival"))) is None
    ):
        raise InputError(
            f"`estimate` has the keys {listing(selected.estimate)}, but this set also needs {key!r}. Add it."
        )
    return ranking_data(
        _truth(selected, frame), frame.column(estimate, "estimate"), selected.weights_in(frame)
    )


DYNAMIC = Kind(
    "dynamic_survival",
    "dynamic survival",
    "survival",
    0,
    curve_data,
    _curves,
    True,
    partial(with_horizons, as_tidymodels_does),
)
INTEGRATED = replace(DYNAMIC, name="integrated_survival", description="integrated survival")
FOREST = replace(DYNAMIC, weigh=partial(with_horizons, as_forests_do))
STATIC, LINEAR_PRED, RISK = (
    Kind(f"{key}_survival", f"{words} survival", "survival", rank, ranking_data, partial(_ranking, key))
    for rank, (key, words) in enumerate(
        {"static": "static", "linear_pred": "linear predictor", "risk": "risk score"}.items(), start=1
    )
)
