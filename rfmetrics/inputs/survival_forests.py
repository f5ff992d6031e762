"""A survival forest's result, read at the times to be scored and weighted for censoring."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rfmetrics.containers.adapters import as_vector
from rfmetrics.inputs.censoring import as_forests_do, inverse
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.forests import component, predictions, required_component, setting
from rfmetrics.inputs.outcomes import any_outcomes
from rfmetrics.inputs.survival_curves import as_survival, as_times, check_curves, steps_at
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.follow_up import kaplan_meier
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.rows import Array, Rows

_NAMES = "yvar", "survival"


class Forest(NamedTuple):
    """The outcomes to score, their predicted survival at the times of `grid`, and the training outcomes."""

    outcomes: Array
    survival: Array
    grid: Array
    training: Array


class Weighted(NamedTuple):
    """The chosen subjects at the chosen times. `followed` is the censoring curve there, or each subject's."""

    data: Data
    followed: Array


def _outcomes(x: object, name: str) -> Array:
    outcomes = any_outcomes(x, name).array
    if (outcomes[:, 1] > 1).any():
        raise InputError(
            f"`{name}` has a status above 1, which means competing risks. Only right-censored data can be "
            "scored here: use 0 for censored and 1 for an event."
        )
    if np.isnan(outcomes).any(axis=1).all():
        raise InputError(f"`{name}` has no complete outcome. Pass a time and a status for each subject.")
    return outcomes


def read_forest(o: object, name: str) -> Forest:
    """From a mapping with R's names. A test set's training outcomes are those of its ``forest``."""
    if not isinstance(o, Mapping):
        raise InputError(
            f"`{name}` must be a forest's result. Build one from arrays with rf.survival_forest()."
        )
    if not (family := str(setting(o, "family") or "surv")).startswith("surv"):
        raise InputError(f"`{name}` is a forest of the family {family!r}. Pass a survival forest.")
    outcomes = _outcomes(required_component(o, "yvar", name), "yvar")
    grid = as_times(required_component(o, "time.interest", name), "time.interest")
    survival = as_survival(predictions(o, "survival", name), "survival")
    check_paired(("yvar", "survival"), (len(outcomes), len(survival)))
    check_curves(survival, grid, ("survival", "time.interest"))
    if (grown := component(o, "forest")) is not None:
        return Forest(
            outcomes, survival, grid, _outcomes(required_component(grown, "yvar", "forest"), "forest's yvar")
        )
    if component(o, "survival.oob") is None:
        raise InputError(
            f"`{name}` has neither 'survival.oob' nor a 'forest', so its training outcomes are unknown. "
            "Add {'forest': {'yvar': training_outcomes}}, or build it with rf.survival_forest()."
        )
    return Forest(outcomes, survival, grid, outcomes)


def chosen_rows(subset: object, length: int) -> slice | Array:
    """The rows that `subset` picks."""
    if subset is None:
        return slice(None)
    if isinstance(subset, slice):
        at = np.arange(length)[subset]
    elif (mask := (given := as_vector(subset, "subset")).array).dtype == bool:
        mask = mask if given.missing is None else mask & ~given.missing
        check_paired(("yvar", "subset"), (length, len(mask)))
        at = np.flatnonzero(mask)
    else:
        raise InputError(
            "`subset` must be a slice, or True or False for each row: R counts row numbers from 1 and Python "
            f"from 0. For positions from 0, pass np.isin(np.arange({length}), positions)."
        )
    if len(at) == 0:
        raise InputError("`subset` picks no row. Pick at least one.")
    return at


def weigh_forest(forest: Forest, subset: object, cens_model: object, times: object) -> Weighted:
    """By the training outcomes' censoring curve, or by each subject's own."""
    chosen, grid = chosen_rows(subset, len(forest.outcomes)), forest.grid
    times = grid if times is None else as_times(times, "times")
    outcomes, survival = forest.outcomes[chosen], steps_at(forest.survival[chosen], grid, times)
    time = outcomes[:, 0]
    if isinstance(cens_model, str):
        if cens_model != "km":
            raise InputError(
                f"`cens_model` is {cens_model!r}, but rfmetrics grows no forests. Use 'km', or pass your own "
                "model's chance of being uncensored: a row for each subject, a column for each of 'time.interest'."
            )
        curve = kaplan_meier(forest.training, censoring=True)
        truth, horizons = as_forests_do(outcomes, times, curve)
        return Weighted(Data(Rows(truth, survival), _NAMES, grid=horizons), curve.at(times))
    curves = as_survival(cens_model, "cens_model")
    check_paired(("yvar", "cens_model"), (len(forest.outcomes), len(curves)))
    check_curves(curves, grid, ("cens_model", "time.interest"))
    curves, passed = curves[chosen], grid.searchsorted(time)
    followed = steps_at(curves, grid, times)
    before = np.where(passed > 0, curves[np.arange(len(time)), passed - 1], 1.0)
    weights = inverse(np.where(time[:, None] > times, followed, before[:, None]))
    rows = Rows(outcomes, np.hstack([survival, weights]))
    return Weighted(Data(rows, _NAMES, grid=Horizons(tuple(times.tolist()))), followed.copy())
