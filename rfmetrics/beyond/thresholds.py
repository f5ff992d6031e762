"""What follows from calling the event at each of many thresholds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from rfmetrics.beyond.two_classes import as_stored, check_size, settle_probabilities, settle_scores
from rfmetrics.containers.column import Coded, Dictionary
from rfmetrics.engine import Metric, Options, Plan, Settled, prepare, run
from rfmetrics.engine.metric import metrics_of
from rfmetrics.engine.sets import MetricSet
from rfmetrics.engine.source import Member, Source, curve_source, source_of
from rfmetrics.engine.table import keyed_table, tidy_table
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.kinds import CLASS, PROB
from rfmetrics.inputs.readers import Selection
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.confusion import CONFUSION, CountAtThresholds, CountBetween, confusion_at_thresholds
from rfmetrics.summaries.grouping import MISSING
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Rows, Values, r_arithmetic
from rfmetrics.typing import (
    ColumnRange,
    EventLevel,
    IntoFrame,
    IntoNumbers,
    MetricLike,
    Name,
    Names,
    Table,
)
from rfmetrics.yardstick.curves import refuse_missing, threshold_grid
from rfmetrics.yardstick.indexes import J_INDEX
from rfmetrics.yardstick.rates import SENS, SPEC

_HUNDREDTHS = np.arange(1, 100) / 100


def _settle(name: str, data: Data, options: Options) -> Settled:
    """Only the default thresholds presume probabilities."""
    return (settle_probabilities if options["thresholds"] is None else settle_scores)(name, data, options)


THRESHOLD_PERF = Metric("threshold_perf", PROB, settle=_settle, package="rfmetrics", two_classes=True)
DECISION_CURVE = Metric(
    "decision_curve", PROB, settle=settle_probabilities, package="rfmetrics", two_classes=True
)


def _grid(plan: Plan) -> Array:
    given = plan.call.options["thresholds"]
    grid = _HUNDREDTHS if given is None else threshold_grid([given] if np.isscalar(given) else given)
    if len(grid) == 0 or np.isnan(grid).any():
        raise InputError("`thresholds` is empty or has a missing value. Give one or more numbers.")
    check_size(plan.call.metric.name, plan.rows, len(grid), "thresholds")
    return grid


def _members(metrics: MetricLike | None, options: Options) -> list[Member]:
    records = (SENS, SPEC, J_INDEX) if metrics is None else metrics_of(metrics, "metrics")
    if other := next((metric for metric in records if metric.kind != CLASS), None):
        raise InputError(
            f"`metrics` holds {other.name}(), a {other.kind.description} metric, which no threshold changes. "
            "Keep only class metrics."
        )
    return MetricSet(records).members({name: options[name] for name in ("na_rm", "event_level")})


def _classified(event: int, cut: float | None, rows: Rows) -> Rows:
    """With classes in place of scores. Without a `cut` they are the true ones, which will do for settling a call."""
    if cut is None:
        return rows.replace(estimate=rows.truth, predicts_classes=True)
    called = (rows.scores(event) >= np.float64(cut)) == bool(event)
    predicted = called.astype(np.int8)
    if (missing := rows.missing()) is not None:
        predicted[missing] = -1
    return rows.replace(estimate=predicted, predicts_classes=True)


def _with_thresholds(groups: Groups | None, grid: Array) -> Groups:
    """A group for each group and threshold, so that a warning can name both."""
    outer, own = np.divmod(np.arange(len(grid) * (1 if groups is None else groups.size)), len(grid))
    keys = {} if groups is None else groups.take(outer).keys
    return Groups(own[:0], len(own), {**keys, ".threshold": Coded(own, Dictionary(pd.Index(grid)))})


class _Sweep:
    """Scores class metrics at all thresholds. Those with the same weights share one count."""

    def __init__(self, source: Source, plan: Plan) -> None:
        self.event, self.grid = plan.call.event, _grid(plan)
        self.cuts: Sequence[float] = as_stored(self.grid, source, self.event).tolist()
        self.groups = _with_thresholds(plan.call.groups, self.grid)
        self._bands: dict[Rows, Array] = {}

    def score(self, metric: Metric, options: Options, data: Data) -> tuple[Plan, Values]:
        """The plan that labels a metric's rows, and its values by group and threshold."""
        rows = data.rows

        def at(cut: float | None) -> Plan:
            classes = rows.map(partial(_classified, self.event, cut))
            return prepare(metric, data._replace(rows=classes, scores=None, naming=None), options)

        plan = at(None)
        if plan.call.axis is not None:
            raise InputError(f"`metrics` holds {metric.name}(), which gives several values. Pass it unsplit.")
        if [request for request in plan.requests if request != MISSING] == [CONFUSION]:
            values = self._from_counts(plan, rows)
        else:  # a user's function, or a fairness metric, needs each row's predicted class
            values = np.array([run([at(cut)])[0] for cut in self.cuts]).T
        labelled = plan._replace(call=plan.call._replace(axis=(".threshold", self.grid)))
        return labelled, values.reshape(*rows.group_shape, len(self.grid))

    def _from_counts(self, plan: Plan, rows: Rows) -> Array:
        if rows not in self._bands:
            self._bands[rows] = summarise(rows, [CountBetween(tuple(self.cuts), self.event)])[0]
        incomplete: Values = False
        if plan.keeps_missing:
            incomplete = np.repeat(summarise(rows, [MISSING])[0] > 0, len(self.grid))
        call = plan.call._replace(groups=self.groups, silenced=incomplete)
        assert call.metric.formula is not None
        values = call.metric.formula(call, confusion_at_thresholds(self._bands[rows], self.event))
        return np.where(incomplete, NA, values)


@r_arithmetic
def _performance(
    members: list[Member], data: object, selected: Selection, by: object, options: Options
) -> Table:
    # Each member reads the scores, with its own weights and subgroups.
    readers = [(replace(THRESHOLD_PERF, within=metric.within), own) for metric, own in members]
    source = source_of([(THRESHOLD_PERF, options), *readers], data, selected, by)
    scores, *each = source.read_all()
    sweep = _Sweep(source, plan := prepare(THRESHOLD_PERF, scores, options))
    if plan.rows.n_groups == 0:
        return keyed_table(source, np.zeros(0, np.intp), {})
    each = [own._replace(rows=plan.rows) if own is scores else own for own in each]
    plans, values = zip(*(sweep.score(*m, own) for m, own in zip(members, each, strict=True)), strict=True)
    return tidy_table(plans, values, source)


@THRESHOLD_PERF.frame_form
def threshold_perf(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    thresholds: IntoNumbers | float | None = None,
    metrics: MetricLike | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Class `metrics` of two classes at each of the `thresholds`. A score at or above one predicts the event.

    One pass serves all thresholds, but a fairness metric or your own function takes a pass for each.

    Parameters
    ----------
    thresholds : float or array-like
        Where to cut, by default 0.01, 0.02, ..., 0.99. With your own, the scores need not be probabilities.
        Each is compared in the scores' own precision.
    metrics : metric or metric set
        Metrics of predicted classes. By default `sens`, `spec` and `j_index`.
    na_rm : bool
        Whether to leave out rows with a missing value. If False, such a row makes the values NA.

    Returns
    -------
    DataFrame
        A row for each metric at each distinct threshold, ascending: ``.metric``, ``.estimator``, ``.threshold`` and
        the value ``.estimate``.

    >>> rf.threshold_perf(ys.two_class_example, "truth", "Class1", thresholds=[0.3, 0.5], metrics=ys.mcc)
      .metric .estimator  .threshold  .estimate
    0     mcc     binary         0.3   0.666090
    1     mcc     binary         0.5   0.676848
    """
    options = {"thresholds": thresholds, "na_rm": na_rm, "event_level": event_level}
    selected = Selection(truth, columns, None, case_weights)
    return _performance(_members(metrics, options), data, selected, by, options)


@r_arithmetic
def _net_benefit(source: Source) -> Table:
    (plan,) = source.plans()
    call, rows, grid = plan.call, plan.rows, _grid(plan)
    if grid[0] < 0 or grid[-1] >= 1:
        raise InputError(
            f"`thresholds` holds {grid[0] if grid[0] < 0 else grid[-1]}, but net benefit needs them from 0 to "
            "below 1, where a false positive costs infinitely much. Remove it."
        )
    refuse_missing(plan)
    request = CountAtThresholds(tuple(as_stored(grid, source, call.event).tolist()), call.event)
    treated = summarise(rows, [request])[0].reshape(rows.n_groups, len(grid) + 1, 2)
    size = treated[:, :1].sum(axis=-1)
    call.warn_if(size == 0, "no complete row has any weight, so net benefit is undefined.")

    def benefit(counts: Array) -> Array:
        return np.ravel((counts[..., 1] - counts[..., 0] * (grid / (1 - grid))) / size)

    columns = {
        ".threshold": np.tile(grid, rows.n_groups),
        ".net_benefit": benefit(treated[:, 1:]),
        ".treat_all": benefit(treated[:, :1]),
        ".treat_none": np.zeros(rows.n_groups * len(grid)),
    }
    return keyed_table(source, np.arange(rows.n_groups).repeat(len(grid)), columns)


@DECISION_CURVE.frame_form
def decision_curve(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    thresholds: IntoNumbers | float | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The net benefit of treating those at or above each threshold, beside that of treating all and none.

    At a threshold t it is (TP - FP x t / (1 - t)) / n. NaN, with a warning, without rows.

    Parameters
    ----------
    thresholds : float or array-like
        The risks at which one would treat, from 0 to below 1. By default 0.01, 0.02, ..., 0.99.
        They are read as in `threshold_perf`.

    Returns
    -------
    DataFrame
        A row for each ``.threshold``: the model's ``.net_benefit``, and those of ``.treat_all`` and ``.treat_none``.

    >>> rf.decision_curve(ys.two_class_example, "truth", "Class1", thresholds=[0.2, 0.5])
       .threshold  .net_benefit  .treat_all  .treat_none
    0         0.2        0.4535       0.395          0.0
    1         0.5        0.3540       0.032          0.0
    """
    return _net_benefit(curve_source(DECISION_CURVE, **locals()))
