"""Users' own functions as metrics."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, get_args

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import frame_of
from rfmetrics.engine.call import Call
from rfmetrics.engine.metric import Metric
from rfmetrics.engine.sets import MetricFunction
from rfmetrics.inputs.kinds import CLASS, NUMERIC, PROB, Kind
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Rows, Values
from rfmetrics.typing import Direction
from rfmetrics.yardstick.estimators import MACRO, Estimators

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)


def as_single_number(result: object, argument: str) -> float:
    """What a user's function returned: a number, or a tidy table of one row."""
    table = frame_of(result)
    values = (
        np.asarray(result).ravel()
        if table is None
        else as_numbers(table.column(".estimate", argument), argument)
    )
    if len(values) != 1 or not isinstance(values[0], Real):
        raise InputError(f"`{argument}` returned {result!r}. It must return a single number.")
    return float(values[0])


@dataclass(frozen=True, eq=False)
class _EachGroup(Request):
    """Call a function on the complete rows of each group."""

    function: Callable[[Rows], float]

    def of(self, rows: Rows) -> Values:
        rows = rows.complete()
        if rows.groups is None:
            return np.float64(
                self.function(rows.take(np.arange(len(rows))))
            )  # a copy: inputs stay as they are
        ends = np.bincount(rows.groups, minlength=rows.n_groups).cumsum()
        members = np.split(np.argsort(rows.groups, kind="stable"), ends)[:-1]
        return np.array([self.function(rows.take(index)) for index in members])


def _needs(fn: Callable[..., Any], call: Call) -> list[Request]:
    parameters = list(inspect.signature(fn).parameters)
    if call.weighted and "case_weights" not in parameters:
        raise InputError(
            f"`case_weights` were given, but {call.metric.name}() has no such parameter. Add one."
        )
    settled: dict[str, object] = {"estimator": call.estimator, "event_level": ("first", "second")[call.event]}
    options = {name: settled.get(name, value) for name, value in call.options.items() if name in parameters}
    if required := [name for name, value in options.items() if value is inspect.Parameter.empty]:
        raise TypeError(f"{call.metric.name}() is missing the option {required[0]!r}, which has no default.")
    return [_EachGroup(partial(_call_on, fn, parameters[0] == "data", call, options))]


def _call_on(
    fn: Callable[..., Any], takes_frame: bool, call: Call, options: dict[str, Any], rows: Rows
) -> float:
    levels = call.levels
    truth, estimate = rows.truth, rows.estimate
    if estimate.ndim == 2 and call.estimator == "binary":
        estimate = estimate[:, call.event]
    if rows.classes:
        as_factor = partial(
            pd.Categorical.from_codes, dtype=pd.CategoricalDtype(list(levels.values), levels.ordered)
        )
        truth, estimate = as_factor(truth), as_factor(estimate) if rows.predicts_classes else estimate
    if not takes_frame:
        weights = {} if rows.weights is None else {"case_weights": rows.weights}
        return as_single_number(fn(truth, estimate, **weights, **options), "fn")
    estimates = {"estimate": estimate}
    if estimate.ndim == 2:
        estimates = {f".pred_{level}": estimate[:, code] for code, level in enumerate(levels.names)}
    frame = pd.DataFrame({"truth": truth, **estimates})
    if rows.weights is not None:
        frame["case_weights"], options = rows.weights, options | {"case_weights": "case_weights"}
    return as_single_number(fn(frame, "truth", *estimates, **options), "fn")


def _as_given(call: Call, values: Values) -> Values:
    return values


def _new_metric(
    kind: Kind, fn: Callable[..., Any], direction: Direction, range: Sequence[float] | None, name: str | None
) -> MetricFunction:
    try:
        parameters = list(inspect.signature(fn).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    if not parameters:
        raise InputError(
            f"`fn` is {fn!r}. Pass a Python function of (truth, estimate) that returns one number."
        )
    if range is not None and (np.shape(range) != (2,) or not range[0] <= range[1]):
        raise InputError(f"`range` is {range!r}. Give the least and the greatest value, as in (0, 1).")
    inputs = 3 if parameters[0].name == "data" else 2
    options = {
        p.name: p.default for p in parameters[inputs:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    for taken_by_us in "truth", "estimate", "case_weights", "by":
        options.pop(taken_by_us, None)
    settle = None
    if kind != NUMERIC:
        event_matters = kind == PROB or "event_level" in options
        allowed, default = ((*MACRO, "micro"), "macro") if "estimator" in options else ((), "multiclass")
        settle = Estimators(allowed, default, event_matters)
    metric = Metric(
        name or str(getattr(fn, "__name__", "metric")).removesuffix("_vec"),
        kind,
        choice(direction, "direction", DIRECTIONS),
        None if range is None else (range[0], range[1]),
        partial(_needs, fn),
        _as_given,
        settle,
        weights_repeat_rows=False,
        options={"na_rm": True} | options,
    )
    return MetricFunction(metric)


def new_numeric_metric(
    fn: Callable[..., Any],
    direction: Direction,
    range: Sequence[float] | None = None,
    *,
    name: str | None = None,
) -> MetricFunction:
    """Make the frame form of your own regression metric, for sets and groups. Mirrors ``new_numeric_metric()``.

    ``fn(truth, estimate, **options)`` gets the complete rows of one group and returns a number. It gets
    `case_weights` if any are given. A function whose first parameter is ``data`` is called as R's are: with a
    frame and its columns' names. `direction` is "maximize", "minimize" or "zero".

    >>> def max_error(truth, estimate):
    ...     return abs(truth - estimate).max()
    >>> ys.new_numeric_metric(max_error, "minimize")(ys.solubility_test, "solubility", "prediction")
         .metric .estimator  .estimate
    0  max_error   standard   2.670179
    """
    return _new_metric(NUMERIC, fn, direction, range, name)


def new_class_metric(
    fn: Callable[..., Any],
    direction: Direction,
    range: Sequence[float] | None = None,
    *,
    name: str | None = None,
) -> MetricFunction:
    """`new_numeric_metric` for a function of two factors. Mirrors ``new_class_metric()``.

    If `fn` has the parameters, it gets the `estimator` in force, and `event_level` as "first" or "second".

    >>> def mistakes(truth, estimate):
    ...     return (truth != estimate).sum()
    >>> ys.new_class_metric(mistakes, "minimize")(ys.two_class_example, "truth", "predicted")
        .metric .estimator  .estimate
    0  mistakes     binary       81.0
    """
    return _new_metric(CLASS, fn, direction, range, name)


def new_prob_metric(
    fn: Callable[..., Any],
    direction: Direction,
    range: Sequence[float] | None = None,
    *,
    name: str | None = None,
) -> MetricFunction:
    """`new_class_metric` for a function of a factor and probabilities. Mirrors ``new_prob_metric()``.

    The estimate is the event's vector for two classes, and otherwise a matrix in level order.

    >>> def sharpness(truth, estimate):
    ...     return estimate.var()
    >>> ys.new_prob_metric(sharpness, "maximize")(ys.two_class_example, "truth", "Class1")
         .metric .estimator  .estimate
    0  sharpness     binary   0.170939
    """
    return _new_metric(PROB, fn, direction, range, name)
