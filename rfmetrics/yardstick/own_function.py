"""How a user's function is called on the rows of each group, and what it may return."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import NamedTuple, TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rfmetrics.containers.adapters import frame_of
from rfmetrics.engine import Call
from rfmetrics.engine.table import Labelled
from rfmetrics.inputs.kinds import ORDERED_PROB
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.outcomes import Surv
from rfmetrics.inputs.quantiles import quantile_pred
from rfmetrics.inputs.survival_curves import CURVE_FIELDS
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.grouping import members_of
from rfmetrics.summaries.horizons import Horizons
from rfmetrics.summaries.requests import Request
from rfmetrics.summaries.rows import Array, Rows, Values

#: Of (truth, estimate, ...), or of (data, truth, estimate, ...) as in R.
OwnFunction: TypeAlias = Callable[..., object]
_Vector: TypeAlias = "Array | pd.api.extensions.ExtensionArray"
_CURVE_COLUMNS = pd.Index(CURVE_FIELDS)


class _Result(NamedTuple):
    values: Array
    labels: Mapping[str, Array]


def _read(result: object, argument: str, times: Array | None = None) -> _Result:
    """A number, or one for each of the `times`; bare or in a tidy table."""
    table = frame_of(result)
    values = np.ravel(
        cast(ArrayLike, result)
        if table is None
        else as_numbers(table.column(".estimate", argument), argument)
    )
    if len(values) != (1 if times is None else len(times)) or not all(isinstance(x, Real) for x in values):
        wanted = "a single number" if times is None else f"a number for each of the {len(times)} times"
        raise InputError(f"`{argument}` returned {result!r}. It must return {wanted}.")
    if table is None:
        return _Result(values, {})
    order = np.arange(len(values))
    if times is not None and ".eval_time" in table.names:
        own = as_numbers(table.column(".eval_time", argument), argument)
        if not np.array_equal(own[order := own.argsort()], times):
            raise InputError(
                f"`{argument}` returned the times {listing(own.tolist())}. It must score those it was given: "
                f"{listing(times.tolist())}."
            )
    columns = cast(Mapping[str, ArrayLike], result)
    names = [name for name in (".metric", ".estimator") if name in table.names]
    return _Result(values[order], {name: np.asarray(columns[name]).astype(str)[order] for name in names})


def as_single_number(result: object, argument: str) -> float:
    """What a user's function returned: a number, or a tidy table of one row."""
    return float(_read(result, argument).values[0])


@dataclass(frozen=True, eq=False)
class _EachGroup(Request):
    """Call `fn` on each group. The table's ``.metric`` is kept unless the metric was `renamed`."""

    fn: OwnFunction
    parameters: Sequence[str]
    call: Call
    renamed: bool

    divisible = False

    def of(self, rows: Rows) -> Values:
        call = self.call
        # A gap in a curve or among quantiles need not cost the row, so that is left to the function.
        missing = (rows if call.grid is None else rows.replace(estimate=rows.truth)).missing()
        kept = rows if missing is None else rows.take(np.flatnonzero(~missing))
        results = list(map(self._score, _split(kept)))
        shape = (*rows.group_shape, *(() if call.axis is None else call.axis[1].shape))
        values = np.array([result.values for result in results], np.float64).reshape(shape)
        if missing is not None and not call.options["na_rm"]:
            values[... if rows.groups is None else rows.groups[missing]] = NA
        defaults = {".estimator": call.estimator} | ({} if self.renamed else {".metric": call.metric.name})
        if not any(result.labels for result in results):
            return values[()]
        labelled = values.view(Labelled)
        labelled.labels = {
            name: np.concatenate(
                [x.labels.get(name, [default] * len(x.values)) for x in results], dtype=object
            )
            for name, default in defaults.items()
        }
        return labelled

    def _score(self, rows: Rows) -> _Result:
        call = self.call
        truth, estimate, settled = _arguments(call, rows, self.parameters)
        options = {
            name: value
            for name, value in {**call.options, **settled}.items()
            if name in self.parameters and name != "case_weights"
        }
        times = None if call.axis is None else call.axis[1]
        if self.parameters[0] != "data":
            weights = {} if rows.weights is None else {"case_weights": rows.weights}
            return _read(self.fn(truth, estimate, **weights, **options), "fn", times)
        estimates = {"estimate": estimate}
        if estimate.ndim == 2:
            names = call.levels.names or sorted(call.horizons.times)
            estimates = {f".pred_{name}": estimate[:, column] for column, name in enumerate(names)}
        frame = pd.DataFrame({"truth": truth, **estimates})
        if rows.weights is not None:
            frame["case_weights"], options["case_weights"] = rows.weights, "case_weights"
        return _read(self.fn(frame, "truth", *estimates, **options), "fn", times)


def _split(rows: Rows) -> Iterable[Rows]:
    """A copy of each group, so that the inputs stay as they are."""
    if rows.groups is None:
        return [rows.take(np.arange(len(rows)))]
    return map(rows.take, members_of(rows.groups, rows.n_groups))


def _arguments(
    call: Call, rows: Rows, parameters: Sequence[str]
) -> tuple[_Vector, _Vector, Mapping[str, object]]:
    """The truth and the estimate as a ``_vec`` form takes them, and the options that the call has settled."""
    truth, estimate, kind = rows.truth, rows.estimate, call.metric.kind
    if rows.classes:
        dtype = pd.CategoricalDtype(list(call.levels.values), call.levels.ordered or kind == ORDERED_PROB)
        as_factor = partial(pd.Categorical.from_codes, dtype=dtype)
        if rows.predicts_classes:
            estimate = as_factor(estimate)
        elif estimate.ndim == 2 and call.estimator == "binary":
            estimate = estimate[:, call.event]
        event_level = ("first", "second")[call.event]
        return as_factor(truth), estimate, {"estimator": call.estimator, "event_level": event_level}
    if kind.family == "survival":
        truth = Surv(truth[:, 0], truth[:, 1])
    if isinstance(call.grid, Horizons):
        return truth, *_curves(call.grid, rows, parameters)
    return truth, estimate if call.grid is None else quantile_pred(estimate, call.grid.points), {}


def _curves(horizons: Horizons, rows: Rows, parameters: Sequence[str]) -> tuple[Array, Mapping[str, object]]:
    """A matrix for a function that takes its times apart; otherwise R's table for each subject."""
    standing, times = horizons.standing(rows), np.sort(horizons.times)
    survival = horizons.ascending(standing.survival.T)
    weights = horizons.ascending(np.where(standing.case | standing.control, standing.weight, NA).T)
    settled: dict[str, object] = {"eval_time": times, "weight_censored": weights}
    if "weight_censored" in parameters:
        settled["censoring"] = None
    if "eval_time" in parameters:
        return survival, settled
    cells = np.stack(np.broadcast_arrays(times, survival, weights), axis=-1)
    tables = (pd.DataFrame(own, columns=_CURVE_COLUMNS, copy=False) for own in cells)
    return np.fromiter(tables, object, len(cells)), settled


def needs(fn: OwnFunction, own_name: str | None, call: Call) -> list[Request]:
    """`own_name` is that of a metric that was given none."""
    parameters, metric = list(inspect.signature(fn).parameters), call.metric
    if call.weighted and "case_weights" not in parameters:
        raise InputError(f"`case_weights` were given, but {metric.name}() has no such parameter. Add one.")
    settled = ("estimator", "event_level") if call.classes else ()
    for name, value in call.options.items():
        if value is inspect.Parameter.empty and name not in settled:
            raise TypeError(f"{metric.name}() is missing the option {name!r}, which has no default.")
    return [_EachGroup(fn, parameters, call, renamed=metric.name != own_name or bool(metric.presets))]


def as_given(call: Call, values: Values) -> Values:
    """The formula of every such metric."""
    return values
