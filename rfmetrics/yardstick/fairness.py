"""Metrics that compare a metric across the levels of a sensitive column."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.containers.column import occurring, recode
from rfmetrics.docstrings import documented
from rfmetrics.engine import Call, Metric, Options, Plan, Settled, prepare, run
from rfmetrics.engine.metric import metrics_of
from rfmetrics.engine.sets import MetricFunction, MetricSet
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.encoding import encode
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, is_not_available
from rfmetrics.summaries.requests import Mergeable, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values
from rfmetrics.typing import Direction, MetricLike, Name
from rfmetrics.yardstick.custom import DIRECTIONS
from rfmetrics.yardstick.own_function import as_single_number
from rfmetrics.yardstick.predictive import DETECTION_PREVALENCE
from rfmetrics.yardstick.rates import SENS, SPEC


def _pair_codes(size: int, rows: Rows) -> Array:
    assert rows.subgroups is not None
    return rows.subgroups if rows.groups is None else rows.groups.astype(np.int64) * size + rows.subgroups


class _Pairs(NamedTuple):
    codes: Array

    def merge(self, other: _Pairs) -> _Pairs:
        return _Pairs(np.union1d(self.codes, other.codes))


@dataclass(frozen=True)
class _FindPairs(Mergeable):
    """The pairs of a group and one of `size` subgroups that have rows, in order."""

    size: int

    def of(self, rows: Rows) -> _Pairs:
        codes = _pair_codes(self.size, rows)
        if (possible := rows.n_groups * self.size) <= len(codes):
            return _Pairs(np.flatnonzero(occurring(codes, possible)))
        return _Pairs(np.unique(codes).astype(np.int64))


def _by_pair(size: int, pairs: Array, rows: Rows) -> Rows:
    groups = _pair_codes(size, rows)
    if len(pairs) < rows.n_groups * size:
        codes, found = encode(groups, "by")
        groups = recode(codes, pairs.searchsorted(found.values), len(pairs))
    return rows.replace(groups=groups, n_groups=len(pairs), subgroups=None)


class Compared(NamedTuple):
    """`values[part, pair]`, for each pair of a `group` and a `subgroup`; `keys` are those of the pairs."""

    parts: Sequence[Call]
    values: Array
    group: Array
    subgroup: Array
    keys: Groups

    @property
    def starts(self) -> Array:
        """Where each group's pairs begin."""
        return np.flatnonzero(self.group != np.concatenate([[-1], self.group])[:-1])


@dataclass(frozen=True, eq=False)
class InSubgroups(Request):
    """The values of some `plans` in each subgroup of each group. This is the one place where those are split."""

    plans: Sequence[Plan]
    subgroups: Groups

    needs_rows = divisible = False  # the plans have refused Dask if they must

    def of(self, rows: Rows) -> Compared:
        size, groups = max(self.subgroups.size, 1), self.plans[0].call.groups
        (pairs,) = summarise(rows, [_FindPairs(size)])[0]
        group, subgroup = np.divmod(pairs, size)
        keys = self.subgroups.take(subgroup)
        if groups is not None:
            keys = keys._replace(keys=groups.take(group).keys | keys.keys)
        split = rows.map(partial(_by_pair, size, pairs))
        values = np.array(run([plan.on(split, keys) for plan in self.plans]))
        return Compared([plan.call for plan in self.plans], values, group, subgroup, keys)

    def quiet(self) -> Request:
        return replace(self, plans=[plan.on(plan.rows).quiet() for plan in self.plans])


def _settle(parts: Sequence[Metric], symmetric: bool, name: str, data: Data, options: Options) -> Settled:
    """It is `symmetric` if it does not matter which of two classes is the event, though it does to the parts."""
    assert data.subgroups is not None
    if data.subgroups.size == 0 and data.groups is None:
        raise InputError(f"`data` has no rows, so {name}() has no groups to compare.")
    own = {name: value for name, value in options.items() if name != "case_weights"}
    if symmetric and own["event_level"] is None and len(data.levels.names) == 2:
        own["event_level"] = data.levels.values[0]
    plans = [prepare(part, data, settings) for part, settings in MetricSet(parts).members(own)]
    return Settled(
        plans[0].call.estimator, plans[0].call.event, requests=[InSubgroups(plans, data.subgroups)]
    )


def widest_range(call: Call, compared: Compared) -> Values:
    """The formula of yardstick's fairness metrics."""
    if compared.parts[0].metric.function is DETECTION_PREVALENCE.function and call.estimator in (
        "macro",
        "micro",
    ):
        raise InputError(
            f"`estimator` is {call.estimator!r}, under which every group's detection prevalence is 1 / classes, "
            "so demographic_parity() would always be 0. Score one class against the rest, or use 'macro_weighted'."
        )
    values, starts = compared.values, compared.starts
    ranges = np.maximum.reduceat(values, starts, axis=1) - np.minimum.reduceat(values, starts, axis=1)
    if not np.isnan(widest := ranges.max(axis=0)).any():
        return widest
    return np.where(np.logical_or.reduceat(is_not_available(values).any(axis=0), starts), NA, widest)


def _aggregated(aggregate: Callable[[pd.DataFrame], object], call: Call, compared: Compared) -> Values:
    within, parts, results = call.metric.within, compared.parts, []
    for pairs in np.split(np.arange(len(compared.group)), compared.starts)[1:]:
        columns = {
            within: compared.keys.key_columns(np.tile(pairs, len(parts)))[within],
            ".metric": np.repeat([part.metric.name for part in parts], len(pairs)),
            ".estimator": np.repeat([part.estimator for part in parts], len(pairs)),
            ".estimate": compared.values[:, pairs].ravel(),
        }
        results.append(as_single_number(aggregate(pd.DataFrame(columns)), "aggregate"))
    return np.array(results)


def _groupwise(
    name: str,
    parts: tuple[Metric, ...],
    formula: Callable[..., Values],
    by: Hashable,
    direction: Direction = "minimize",
    symmetric: bool = False,
) -> MetricFunction:
    if not isinstance(by, str | int):
        raise InputError(f"`by` must be the name of the column to compare across, not a {type(by).__name__}.")
    metric = Metric(
        name,
        parts[0].kind,
        direction,
        formula=formula,
        settle=partial(_settle, parts, symmetric),
        within=by,
        options={name: default for part in parts for name, default in part.options.items()},
        sees_missing=True,
        weights_repeat_rows=all(part.weights_repeat_rows for part in parts),
        ordered_rows=any(part.ordered_rows for part in parts),
    )
    return MetricFunction(metric)


def _own_groupwise(
    fn: MetricLike, name: str, aggregate: Callable[[pd.DataFrame], object], direction: Direction, by: Name
) -> MetricFunction:
    made = _groupwise(name, metrics_of(fn, "fn"), partial(_aggregated, aggregate), by, direction)
    return made._made_by(_own_groupwise, fn, name, aggregate, direction, by)


def _widest(
    make: Callable[..., object], parts: tuple[Metric, ...], by: Name, symmetric: bool
) -> MetricFunction:
    return _groupwise(make.__name__, parts, widest_range, by, symmetric=symmetric)._made_by(make, by)


@documented
def _factory_help(by: Name) -> None:
    """Make a metric of your own that compares the groups of one column."""


@documented
def new_groupwise_metric(
    fn: MetricLike, name: str, aggregate: Callable[[pd.DataFrame], object], direction: Direction = "minimize"
) -> Callable[[Name], MetricFunction]:
    """Make a function like `demographic_parity` from a metric or a set. Mirrors ``new_groupwise_metric()``.

    Parameters
    ----------
    fn : metric or metric set
        What to compute in each group of the compared column. A set's metrics must be of one kind.
    name : str
        What ``.metric`` shows.
    aggregate : callable
        Gets the table of `fn` by group, with the values in ``.estimate``, and returns one number.
    direction : {"maximize", "minimize", "zero"}
        Whether the best value is the highest, the lowest or the nearest to 0.

    Returns
    -------
    callable
        Takes the name of the column to compare across, and returns the metric.

    >>> worst = ys.new_groupwise_metric(ys.accuracy, "worst", lambda table: table[".estimate"].min())
    >>> worst("Resample")(ys.hpc_cv, "obs", estimate="pred")
      .metric       .by  .estimator  .estimate
    0   worst  Resample  multiclass    0.67341
    """
    parts = metrics_of(fn, "fn")
    if any(part.kind.from_frame is not parts[0].kind.from_frame or part.within is not None for part in parts):
        raise InputError(
            "`fn` mixes kinds of metric, or is group-wise itself. Pass plain metrics of one kind."
        )
    if not isinstance(name, str) or not callable(aggregate):
        raise InputError(
            "`name` must be text and `aggregate` a function. Check their order: (fn, name, aggregate)."
        )
    factory = partial(_own_groupwise, fn, name, aggregate, choice(direction, "direction", DIRECTIONS))
    factory.__doc__ = _factory_help.__doc__
    return factory


@Metric("demographic_parity", CLASS, "minimize", (0, 1), factory=True).public
def demographic_parity(by: Name) -> MetricFunction:
    """A metric: the range of `detection_prevalence` over the levels of `by`. Mirrors ``demographic_parity()``.

    0 means that every group is predicted the event equally often. With more than two classes only the
    estimator "macro_weighted" means anything; the others are refused.

    >>> people = pd.DataFrame({"sex": list("ffmm"), "obs": [1, 0, 1, 0], "pred": [1, 1, 1, 0]})
    >>> ys.demographic_parity("sex")(people, "obs", estimate="pred")
                  .metric  .by .estimator  .estimate
    0  demographic_parity  sex     binary        0.5
    """
    return _widest(demographic_parity, (DETECTION_PREVALENCE,), by, symmetric=True)


@Metric("equal_opportunity", CLASS, "minimize", (0, 1), factory=True).public
def equal_opportunity(by: Name) -> MetricFunction:
    """A metric: the range of `sens` over the levels of `by`. Mirrors ``equal_opportunity()``.

    NA, with a warning, if a group has no true event.

    >>> ys.equal_opportunity("Resample")(ys.hpc_cv, "obs", estimate="pred")
                 .metric       .by .estimator  .estimate
    0  equal_opportunity  Resample      macro   0.102606
    """
    return _widest(equal_opportunity, (SENS,), by, symmetric=False)


@Metric("equalized_odds", CLASS, "minimize", (0, 1), factory=True).public
def equalized_odds(by: Name) -> MetricFunction:
    """A metric: the wider of the ranges of `sens` and `spec` over the levels of `by`. Mirrors ``equalized_odds()``.

    NA, with a warning, if either is undefined in a group.

    >>> ys.equalized_odds("Resample")(ys.hpc_cv, "obs", estimate="pred")
              .metric       .by .estimator  .estimate
    0  equalized_odds  Resample      macro   0.102606
    """
    return _widest(equalized_odds, (SENS, SPEC), by, symmetric=True)
