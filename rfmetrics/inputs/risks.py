"""Absolute risks of one cause over time: a column for each time, or a forest's curves."""

import re
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from rfmetrics.containers.column import Column
from rfmetrics.inputs.censoring import as_forests_do, censoring_curve
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data, Grid
from rfmetrics.inputs.forests import component, has_curves, latest, predictions, required_component
from rfmetrics.inputs.names import check_named_in_order
from rfmetrics.inputs.numbers import Scores, as_matrix, outside_0_to_1
from rfmetrics.inputs.options import number
from rfmetrics.inputs.outcomes import event_outcomes, states_of
from rfmetrics.inputs.readers import Reader
from rfmetrics.inputs.survival_curves import (
    ROUNDING,
    as_survival,
    as_times,
    holds_curves,
    holds_steps,
    step_levels,
    steps_at,
)
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.rows import Array, Rows
from rfmetrics.typing import ForestResult

_SURVIVAL = re.compile(r"(?<![a-z])surv(ival)?(prob[a-z]*)?(?![a-z])", re.IGNORECASE)
_RISK = re.compile(r"risk|cif|incidence|mortality|1 ?-|minus", re.IGNORECASE)
_NUMBERED_CAUSE = re.compile(r"(?:event|CIF)\.(\d+)")


def is_forest_or_cif(x: object) -> bool:
    """Whether something among a frame form's `columns` holds the curves themselves."""
    return not isinstance(x, str) and (has_curves(x) or getattr(x, "ndim", 0) == 3)


def _risks(truth: Column, estimate: Column, weights: Array | None, names: Sequence[str]) -> Data:
    """Until the call's options choose among them, the estimate may have a third axis, of causes."""
    check_paired(names, (len(truth), len(estimate)))
    grid = None
    if holds_steps(estimate):
        values, grid = step_levels(estimate.array, names[1])
    elif holds_curves(estimate):
        raise InputError(
            f"`{names[1]}` holds tables of survival, not risks. Pass 1 - survival, a column a time."
        )
    elif len(estimate.shape) == 3 and estimate.array.dtype.kind == "f":
        values = (
            estimate.array if estimate.missing is None else np.where(estimate.missing, np.nan, estimate.array)
        )
    else:
        values = as_matrix(estimate, names[1])
    scores = Scores(values, estimate.names)
    return Data(Rows(truth.array, values, weights), names, states_of(truth), scores, grid=grid)


def forest_risks(forest: ForestResult, name: str) -> tuple[Array, Array]:
    """Its times, and `[subject, time, cause]`: out of bag if it can be."""
    grid = as_times(required_component(forest, "time.interest", name), "time.interest")
    if latest(forest, "cif") is not None:
        curves = np.asarray(predictions(forest, "cif", name))
    else:
        curves = 1 - as_survival(predictions(forest, "survival", name), "survival")[..., None]
    if curves.ndim != 3 or curves.shape[1] != len(grid):
        raise InputError(
            f"`{name}` has {len(grid):,} times in 'time.interest', but curves of shape {curves.shape}. "
            "Give an axis each for subjects, times and causes."
        )
    return grid, curves


class _RiskReader(Reader):
    """Also takes a forest's result as the estimate."""

    def __call__(
        self, truth: object, estimate: object, weights: object = None, names: Sequence[str] = YARDSTICK_NAMES
    ) -> Data:
        if not isinstance(estimate, Mapping):
            return super().__call__(truth, estimate, weights, names)
        grid, curves = forest_risks(estimate, names[1])
        data = super().__call__(truth, curves, weights, names)
        _check_own_outcomes(estimate, data)
        return data._replace(grid=Grid(tuple(grid.tolist())))


def _check_own_outcomes(forest: ForestResult, data: Data) -> None:
    """A forest that holds the outcomes of its rows shows whether they pair, and how it numbers the causes."""
    if (observed := component(forest, "yvar")) is None:
        return
    own, given = event_outcomes(observed, "yvar").array, data.rows.truth
    check_paired((data.names[0], "yvar"), (len(given), len(own)))
    # The outcomes may have been through a text file.
    differs = ~np.isclose(own, given, 1e-6, 0).all(axis=1) & ~np.isnan(own + given).any(axis=1)
    if differs.any():
        raise InputError(
            f"Row {differs.argmax():,} of `{data.names[0]}` is not that of the forest's 'yvar'. Pass the rows that it "
            "predicted, in that order and with the same status codes."
        )


#: Outcomes, with any number of causes, against absolute risks in any shape.
risk_data = _RiskReader(_risks, truth_column=event_outcomes)


def cause_code(data: Data, cause: object) -> int:
    """The status that `cause` stands for. It may be left out only if there is no other."""
    states, status = data.levels, data.rows.truth[:, 1]
    if cause is None:
        if len(states.names) > 2 or np.fmax.reduce(status, initial=0) > 1:
            causes = states.values[1:] or [int(code) for code in np.unique(status[status > 0])]
            raise InputError(
                f"`{data.names[0]}` has the causes {listing(causes)}, besides censoring"
                f"{'' if states.names else ', which is 0'}. Say which one the risks are for, with `cause`."
            )
        return 1
    if not states.names:
        return int(number(cause, "cause", 1, whole=True))
    if not isinstance(cause, Hashable) or (code := states.find(cause)) < 1:
        raise InputError(
            f"`cause` is {cause!r}, but in `{data.names[0]}` {states.names[0]!r} means censored, and the causes are "
            f"{listing(states.values[1:])}. Name one of those."
        )
    return code


def are_probabilities(values: Array) -> bool:
    return outside_0_to_1(values, ROUNDING) is None


def check_not_survival(scores: Scores, argument: str) -> None:
    """Refuse probabilities that fall over time or, if their course says nothing, that are named as survival."""
    values = np.asarray(scores.values)
    first, last = (values[:, 0], values[:, -1]) if values.ndim > 1 else (values, values)
    if (last > first).any():
        return
    named = [
        name
        for name in map(level_name, scores.names or ())
        if _SURVIVAL.search(name) and not _RISK.search(name)
    ]
    if (last < first - ROUNDING).any() and are_probabilities(values):
        raise InputError(
            f"Every curve in `{argument}` falls over time, as survival does, but a risk rises. Pass 1 - survival, "
            "and the columns in the order of their times."
        )
    if named and are_probabilities(values):
        raise InputError(
            f"`{argument}` is named {named[0]!r}, like a chance of survival, but must be a risk. Pass 1 - survival, "
            "under a name such as 'risk'."
        )


def _check_whose(data: Data, code: int) -> None:
    """Refuse a column that is named after another cause only: by its label, or as a forest numbers them."""
    states = data.levels.names if data.levels.is_text else ()
    for name in map(level_name, (data.scores and data.scores.names) or ()):
        words = re.split(r"[\W_]+", name.casefold())
        named = [
            at
            for at, state in enumerate(states)
            if at and not state.isdecimal() and state.casefold() in words
        ]
        named += [int(numbered[1])] if (numbered := _NUMBERED_CAUSE.fullmatch(name)) else []
        if named and code not in named:
            raise InputError(
                f"`{data.names[1]}` has a column named {name!r}, after an event that is not the `cause`. Pass only "
                "the risks of that cause."
            )


def _of_cause(data: Data, code: int, stated: bool) -> Array:
    """From curves with a last axis of causes, which are numbered from 1."""
    curves, (truth, estimate) = data.rows.estimate, data.names[:2]
    highest = max(int(np.fmax.reduce(data.rows.truth[:, 1], initial=code)), len(data.levels.names) - 1)
    if (count := curves.shape[2]) < highest:
        raise InputError(
            f"`{estimate}` has curves for {count} cause(s), but `{truth}` numbers its causes up to {highest}. Code "
            "censoring as 0 and the causes as 1, 2, ..., and use a model of all of them."
        )
    if count > 1 and not stated:
        raise InputError(f"`{estimate}` has curves for {count} causes. Say which one to score, with `cause`.")
    if count > 1 and data.levels.names and not data.levels.declared:
        raise InputError(
            f"`{estimate}` numbers its causes, but `{truth}` holds text in no order. Pass the status codes, or a "
            "factor with its levels in their order."
        )
    return np.asarray(curves[:, :, code - 1])


def _at_times(data: Data, code: int, options: Mapping[str, object], times: Array) -> Array:
    """A column for each time, or one for all."""
    risks, name = data.rows.estimate, data.names[1]
    if has_causes := risks.ndim == 3:
        risks = _of_cause(data, code, options.get("cause") is not None)
    assert data.scores is not None
    _check_whose(data, code)
    check_not_survival(data.scores._replace(values=risks), name)
    if isinstance(data.grid, Grid):
        return steps_at(risks, np.array(data.grid.points), times, 0.0)
    if risks.shape[1] != len(times) and (has_causes or risks.shape[1] > 1):
        raise InputError(
            f"`{name}` has {risks.shape[1]:,} columns but `eval_time` has {len(times):,} times. Give a column for "
            "each time or, in place of a forest's 'cif', the forest itself, which knows the times of its curves."
        )
    check_named_in_order(data.scores.names, times.tolist(), name, "`eval_time`")
    return np.asarray(risks)


def with_risk_horizons(data: Data, options: Mapping[str, object]) -> Data:
    """The risks of the cause at `eval_time`. The status becomes 1 for that cause and 2 for any other."""
    if (eval_time := options.get("eval_time")) is None:
        raise InputError(
            f"`{data.names[1]}` does not say at which times to score it. Give them as `eval_time`."
        )
    times, code = as_times(eval_time, "eval_time"), cause_code(data, options.get("cause"))
    time, status = data.rows.truth.T
    truth = np.array([time, np.where((status > 0) & (status != code), 2, np.minimum(status, 1))]).T
    horizons = Horizons(tuple(times.tolist()))
    if (censoring := options.get("censoring")) is not None:
        curve = censoring_curve(censoring, "censoring", competing=True)
        if (unfollowed := curve.at(times) == 0).any():
            raise InputError(
                f"`eval_time` holds {times[unfollowed][0]:g}, but by then `censoring` has censored everyone who was "
                "left. Score earlier times."
            )
        truth, horizons = as_forests_do(truth, times, curve)
        truth[time > times[-1], 2] = 0  # never used, and must not make the row a missing one
    rows = data.rows.replace(truth=truth, estimate=_at_times(data, code, options, times))
    if not data.levels.names and not (rows.complete().weighty().truth[:, 1] == 1).any():
        raise InputError(
            f"`{data.names[0]}` has no status {code} in its complete rows. Check `cause` and missing values; a factor "
            "can declare a cause that does not occur."
        )
    return data._replace(rows=rows, grid=horizons)


def check_absolute(data: Data) -> None:
    """Refuse all but a probability for each of the times of `with_risk_horizons`."""
    assert isinstance(data.grid, Horizons)
    if (count := len(data.grid.times)) != data.rows.width:
        raise InputError(
            f"`{data.names[1]}` is one column, but `eval_time` has {count:,} times, and an absolute risk is for one "
            "time. Give a column for each."
        )
    if not are_probabilities(data.rows.estimate):
        raise InputError(
            f"`{data.names[1]}` holds values outside 0 to 1, so they are not absolute risks. Pass probabilities; "
            "roc_auc_risk() takes any score."
        )
