"""The kinds of survival metrics, and how each reads a frame. They share a set, in R's order."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from rfmetrics.containers.column import Column
from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.censoring import as_forests_do, as_tidymodels_does, with_horizons
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import Kind
from rfmetrics.inputs.outcomes import cause_ranking_data, ranking_data
from rfmetrics.inputs.readers import Reader, Selection
from rfmetrics.inputs.risks import is_forest_or_cif, risk_data, with_risk_horizons
from rfmetrics.inputs.survival_curves import curve_data, holds_curves
from rfmetrics.rbase.conditions import InputError, listing

_NAMES = "truth", "columns", "case_weights"


def _truth(selected: Selection, frame: Frame) -> Column | tuple[Column, ...]:
    """A pair of columns, or one that holds a `Surv`."""
    if isinstance(selected.truth, tuple | list) and len(selected.truth) == 2:
        return tuple(frame.column(name, "truth") for name in selected.truth)
    return frame.column(selected.truth, "truth")


def _over_time(selected: Selection, frame: Frame) -> Column:
    """A column for each time, or one of whole curves."""
    if len(selected.columns) == 1 and holds_curves(only := frame.column(selected.columns[0], "columns")):
        return only
    return frame.select(selected.columns)


def _curves(selected: Selection, frame: Frame) -> Data:
    if any(map(is_forest_or_cif, selected.columns)):
        raise InputError("`columns` holds a forest, which only metrics of absolute risk take. Name columns.")
    curves = _over_time(selected, frame)
    return curve_data(_truth(selected, frame), curves, selected.weights_in(frame), _NAMES)


def _risks(selected: Selection, frame: Frame) -> Data:
    """Columns, or a forest in their place."""
    forests = [item for item in selected.columns if is_forest_or_cif(item)]
    if forests and len(selected.columns) > 1:
        raise InputError("`columns` holds a forest and more. Score one model at a time.")
    risks = forests[0] if forests else _over_time(selected, frame)
    return risk_data(_truth(selected, frame), risks, selected.weights_in(frame), _NAMES)


def _ranking(read: Reader, key: str, selected: Selection, frame: Frame) -> Data:
    """One number a subject: the only estimate, or the one under its key."""
    estimate = selected.estimate
    if (
        isinstance(estimate, Mapping)
        and (estimate := estimate.get(key, estimate.get(f"{key}_survival"))) is None
    ):
        raise InputError(
            f"`estimate` has the keys {listing(selected.estimate)}, but this set also needs {key!r}. Add it."
        )
    column = frame.column(estimate, "estimate").described((estimate,), ())
    return read(_truth(selected, frame), column, selected.weights_in(frame))


def _ranking_kind(key: str, words: str, rank: int) -> Kind:
    from_frame = partial(_ranking, ranking_data, key)
    return Kind(f"{key}_survival", f"{words} survival", "survival", rank, ranking_data, from_frame)


_TIDYMODELS, _FORESTS = partial(with_horizons, as_tidymodels_does), partial(with_horizons, as_forests_do)

DYNAMIC = Kind("dynamic_survival", "dynamic survival", "survival", 0, curve_data, _curves, True, _TIDYMODELS)
INTEGRATED = replace(DYNAMIC, name="integrated_survival", description="integrated survival")
FOREST = replace(DYNAMIC, weigh=_FORESTS)
STATIC = _ranking_kind("static", "static", 1)
LINEAR_PRED = _ranking_kind("linear_pred", "linear predictor", 2)
RISK = _ranking_kind("risk", "risk score", 3)
CAUSE_RISK = replace(RISK, read=cause_ranking_data, from_frame=partial(_ranking, cause_ranking_data, "risk"))
ABSOLUTE_RISK = Kind(
    "absolute_risk", "absolute risk", "survival", 0, risk_data, _risks, True, with_risk_horizons
)
