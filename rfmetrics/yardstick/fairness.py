"""Metrics that compare a metric across the levels of a sensitive column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.engine.metric import CLASS, Call, Metric, metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, is_not_available
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.yardstick.custom import DIRECTIONS, as_single_number
from rfmetrics.yardstick.predictive import DETECTION_PREVALENCE
from rfmetrics.yardstick.rates import SENS, SPEC


@dataclass(eq=False)
class Groupwise(Metric):
    """Its formula gets the value of each of `parts` in each subgroup, and gives one for each group."""

    parts: tuple[Metric, ...] = ()
    #: Whether it does not matter which of two classes is the event, though it does to the parts.
    symmetric: bool = False
    #: Whether the formula is the widest range of the parts, all of which are proportions.
    is_range: bool = False

    def prepare(self, data: Data, options: Mapping[str, Any]) -> Call:
        return _GroupwiseCall(self, data, options)


class _GroupwiseCall(Call):
    def __init__(self, metric: Groupwise, data: Data, options: Mapping[str, Any]) -> None:
        if metric.symmetric and options["event_level"] is None:
            options = {**options, "event_level": "first"}
        super().__init__(metric, data, options)
        self.parts = [part.prepare(data, own) for part, own in MetricSet(metric.parts).members(options)]
        self.estimator = self.parts[0].estimator
        self.requests = [request for part in self.parts for request in part.requests]

    def finish(self, answers: Sequence[Any]) -> Values:
        assert self.metric.formula is not None
        assert self.data.groups is not None
        if self.data.groups.size == 0 and len(self.data.groups.keys) == 1:
            raise InputError(f"`data` has no rows, so {self.metric.name}() has no groups to compare.")
        answered = dict(zip(self.requests, answers, strict=True))
        values = [part.finish([answered[request] for request in part.requests]) for part in self.parts]
        return self.metric.formula(self, np.array(values), self.data.groups.outer_starts())


def _widest_range(call: _GroupwiseCall, values: Array, starts: Array) -> Values:
    ranges = np.maximum.reduceat(values, starts, axis=1) - np.minimum.reduceat(values, starts, axis=1)
    not_available = is_not_available(values).any(axis=0)
    return np.where(np.logical_or.reduceat(not_available, starts), NA, ranges.max(axis=0))


def _demographic_parity(call: _GroupwiseCall, values: Array, starts: Array) -> Values:
    if call.estimator in ("macro", "micro"):
        raise InputError(
            f"`estimator` is {call.estimator!r}, under which every group's detection prevalence is 1 / classes, "
            "so demographic_parity() would always be 0. Score one class against the rest, or use 'macro_weighted'."
        )
    return _widest_range(call, values, starts)


def _aggregated(
    aggregate: Callable[[pd.DataFrame], Any], call: _GroupwiseCall, values: Array, starts: Array
) -> Values:
    assert call.data.groups is not None
    within, results = call.metric.within, []
    for subgroups in np.split(np.arange(values.shape[1]), starts[1:])[: len(starts)]:
        columns = {
            within: call.data.groups.key_columns(np.tile(subgroups, len(values)))[within],
            ".metric": np.repeat([part.metric.name for part in call.parts], len(subgroups)),
            ".estimator": np.repeat([part.estimator for part in call.parts], len(subgroups)),
            ".estimate": values[:, subgroups].ravel(),
        }
        results.append(as_single_number(aggregate(pd.DataFrame(columns)), "aggregate"))
    return np.array(results)


def _groupwise(
    name: str,
    parts: tuple[Metric, ...],
    formula: Callable[..., Values],
    by: Any,
    direction: str = "minimize",
    symmetric: bool = False,
) -> MetricFunction:
    if not isinstance(by, str | int):
        raise InputError(f"`by` must be the name of the column to compare across, not a {type(by).__name__}.")
    options = {name: default for part in parts for name, default in part.options.items()}
    metric = Groupwise(
        name,
        parts[0].kind,
        direction,
        formula=formula,
        within=by,
        options=options,
        parts=parts,
        symmetric=symmetric,
        is_range=formula in (_widest_range, _demographic_parity),
        weights_repeat_rows=all(part.weights_repeat_rows for part in parts),
        ordered_rows=any(part.ordered_rows for part in parts),
    )
    return MetricFunction(metric)


def new_groupwise_metric(
    fn: Any, name: str, aggregate: Callable[[pd.DataFrame], Any], direction: str = "minimize"
) -> Callable[[Any], MetricFunction]:
    """Make a function like `demographic_parity` from a metric or a set. Mirrors ``new_groupwise_metric()``.

    `aggregate` gets the tidy table of `fn` in each level of the compared column, and returns one number.

    >>> worst = ys.new_groupwise_metric(ys.accuracy, "worst", lambda table: table[".estimate"].min())
    >>> worst("Resample")(ys.hpc_cv, "obs", estimate="pred")
      .metric       .by  .estimator  .estimate
    0   worst  Resample  multiclass    0.67341
    """
    parts = metrics_of(fn, "fn")
    if any(part.kind.read is not parts[0].kind.read or part.within is not None for part in parts):
        raise InputError(
            "`fn` mixes kinds of metric, or is group-wise itself. Pass plain metrics of one kind."
        )
    if not isinstance(name, str) or not callable(aggregate):
        raise InputError(
            "`name` must be text and `aggregate` a function. Check their order: (fn, name, aggregate)."
        )
    return partial(
        _groupwise,
        name,
        parts,
        partial(_aggregated, aggregate),
        direction=choice(direction, "direction", DIRECTIONS),
    )


@Metric("demographic_parity", CLASS, "minimize", (0, 1)).public
def demographic_parity(by: Any) -> MetricFunction:
    """A metric: the range of `detection_prevalence` over the levels of `by`. Mirrors ``demographic_parity()``.

    0 means that every group is predicted the event equally often. A missing `by` is a group of its own.
    With more than two classes only the estimator "macro_weighted" means anything; the others are refused.

    >>> people = pd.DataFrame({"sex": list("ffmm"), "obs": [1, 0, 1, 0], "pred": [1, 1, 1, 0]})
    >>> ys.demographic_parity("sex")(people, "obs", estimate="pred")
                  .metric  .by .estimator  .estimate
    0  demographic_parity  sex     binary        0.5
    """
    return _groupwise("demographic_parity", (DETECTION_PREVALENCE,), _demographic_parity, by, symmetric=True)


@Metric("equal_opportunity", CLASS, "minimize", (0, 1)).public
def equal_opportunity(by: Any) -> MetricFunction:
    """A metric: the range of `sens` over the levels of `by`. Mirrors ``equal_opportunity()``.

    NA, with a warning, if a group has no true event.

    >>> ys.equal_opportunity("Resample")(ys.hpc_cv, "obs", estimate="pred")
                 .metric       .by .estimator  .estimate
    0  equal_opportunity  Resample      macro   0.102606
    """
    return _groupwise("equal_opportunity", (SENS,), _widest_range, by)


@Metric("equalized_odds", CLASS, "minimize", (0, 1)).public
def equalized_odds(by: Any) -> MetricFunction:
    """A metric: the wider of the ranges of `sens` and `spec` over the levels of `by`. Mirrors ``equalized_odds()``.

    NA, with a warning, if either is undefined in a group.

    >>> ys.equalized_odds("Resample")(ys.hpc_cv, "obs", estimate="pred")
              .metric       .by .estimator  .estimate
    0  equalized_odds  Resample      macro   0.102606
    """
    return _groupwise("equalized_odds", (SENS, SPEC), _widest_range, by, symmetric=True)
