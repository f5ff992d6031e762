"""ROC, precision-recall, gain and lift curves."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rfmetrics.containers.frame import Text
from rfmetrics.engine import Call, Metric, Plan
from rfmetrics.engine.classes import Estimators
from rfmetrics.engine.source import Source, curve_source
from rfmetrics.engine.table import keyed_table
from rfmetrics.inputs.kinds import PROB
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.areas import Contrast, tally
from rfmetrics.summaries.confusion import CountAtThresholds
from rfmetrics.summaries.grouping import MISSING, CountClasses
from rfmetrics.summaries.points import Points
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.typing import ColumnRange, EventLevel, IntoFrame, IntoNumbers, Name, Names, Table
from rfmetrics.yardstick.prob_areas import NO_EVENTS

HAS_MISSING = "there are missing values and `na_rm` is False. Drop them, or set na_rm=True."
# Each row's group, and the curve's columns.
Curve = tuple[Array, dict[str, Array]]

ROC_CURVE, PR_CURVE, GAIN_CURVE, LIFT_CURVE = (
    Metric(name, PROB, settle=Estimators()) for name in ("roc_curve", "pr_curve", "gain_curve", "lift_curve")
)


def roc_columns(points: Points) -> Curve:
    """Thresholds ascend from -Inf to Inf."""
    points = points.padded(first=np.inf, last=-np.inf).reversed()
    positives, negatives = points.totals()
    columns = {
        ".threshold": points.threshold,
        "specificity": 1 - points.fp / negatives,
        "sensitivity": points.tp / positives,
    }
    opening, closing = points.starts, points.starts + points.sizes - 1
    columns["specificity"][opening] = columns["sensitivity"][closing] = 0
    columns["specificity"][closing] = columns["sensitivity"][opening] = 1
    return points.group, columns


def threshold_grid(thresholds: object) -> Array:
    """Each once, ascending."""
    return np.unique(as_numbers(thresholds, "thresholds", logical=False).astype(np.float64))


def _roc(call: Call, rows: Rows, positive: int) -> Curve:
    if call.options["thresholds"] is None:
        return roc_columns(Points.of(tally(Contrast(positive).select(rows)), rows.n_groups))
    grid = threshold_grid(call.options["thresholds"])
    if not ((grid >= 0) & (grid <= 1)).all():
        raise InputError("`thresholds` must all lie between 0 and 1. Remove the others.")
    (reached,) = summarise(rows, [CountAtThresholds(tuple(grid.tolist()), positive)])
    return roc_columns(Points.on_grid(grid, reached.reshape(rows.n_groups, -1, 2)))


def _grid_differs(curves: list[Curve], n_groups: int) -> bool:
    """R leaves out the rows below the grid. If none reaches its top R stops, unless none reaches a second step."""
    specificity, sensitivity = (
        np.concatenate([columns[rate].reshape(n_groups, -1)[:, 1:-1] for _, columns in curves])
        for rate in ("specificity", "sensitivity")
    )
    reached, passed_over = (sensitivity > 0) | (specificity < 1), (sensitivity < 1) | (specificity > 0)
    if reached.shape[1] < 2:
        return bool(passed_over.any())
    r_answers = reached[:, -1] | (reached[:, 0] & ~reached[:, 1])
    return bool(r_answers.all() and (passed_over[:, 0] | ~reached[:, -1]).any())


def _pr(call: Call, rows: Rows, positive: int) -> Curve:
    points = Points.of(tally(Contrast(positive).select(rows)), rows.n_groups).padded(first=np.inf)
    recall, precision = points.tp / points.totals()[0], points.tp / (points.tp + points.fp)
    recall[points.starts], precision[points.starts] = 0, 1
    return points.group, {".threshold": points.threshold, "recall": recall, "precision": precision}


def _gain(call: Call, rows: Rows, positive: int) -> Curve:
    scored = Contrast(positive).select(rows, keep_weightless=True)
    points = Points.of(tally(scored), rows.n_groups).padded(first=np.inf)
    positives, negatives = points.totals()
    tested = points.tp + points.fp
    percent_tested, percent_found = tested / (positives + negatives) * 100, points.tp / positives * 100
    percent_tested[points.starts] = percent_found[points.starts] = 0
    return points.group, {
        ".n": tested,
        ".n_events": points.tp,
        ".percent_tested": percent_tested,
        ".percent_found": percent_found,
    }


def _lift(call: Call, rows: Rows, positive: int) -> Curve:
    groups, columns = _gain(call, rows, positive)
    columns[".lift"] = columns.pop(".percent_found") / columns[".percent_tested"]
    return groups, columns


def _check_classes(call: Call, rows: Rows, positives: list[int]) -> None:
    if call.metric not in (ROC_CURVE, PR_CURVE):
        return
    weights, sizes = summarise(rows, [CountClasses(), CountClasses(weighted=False)])
    if call.metric is ROC_CURVE:
        events = sizes[..., positives]
        call.refuse_if(events == 0, "no row of `truth` is {classes}. A ROC curve needs rows of both sides.")
        everyone = events == sizes.sum(axis=-1, keepdims=True)
        call.refuse_if(everyone, "every row of `truth` is {classes}. A ROC curve needs rows of both sides.")
    call.warn_if(weights[..., positives] == 0, NO_EVENTS)


def refuse_missing(plan: Plan) -> None:
    """A curve has no single value that could be NA, as `na_rm` False asks."""
    if plan.keeps_missing:
        plan.call.refuse_if(summarise(plan.rows, [MISSING])[0] > 0, HAS_MISSING)


@r_arithmetic
def _curve(draw: Callable[[Call, Rows, int], Curve], source: Source) -> Table:
    (plan,) = source.plans()
    call, rows = plan.call, plan.rows
    if rows.n_groups == 0:
        return keyed_table(source, np.zeros(0, np.intp), {})
    refuse_missing(plan)
    levels = call.levels.names
    positives = [call.event] if call.estimator == "binary" else list(range(len(levels)))
    _check_classes(call, rows, positives)
    curves = [draw(call, rows, positive) for positive in positives]
    if call.options.get("thresholds") is not None:
        call.differs_if(_grid_differs(curves, rows.n_groups), "roc-thresholds")
    if call.estimator == "binary":
        return keyed_table(source, *curves[0])
    groups, table = joined(curves, ".level", np.arange(len(levels)), call)
    return keyed_table(source, groups, {".level": Text(levels, table.pop(".level")), **table})


def joined(curves: list[Curve], name: str, labels: Array, call: Call) -> Curve:
    """The curves of each group end to end, with the label of each curve in a last column."""
    groups = np.concatenate([group for group, _ in curves])
    order = slice(None) if call.groups is None else np.argsort(groups, kind="stable")
    columns = {key: np.concatenate([own[key] for _, own in curves])[order] for key in curves[0][1]}
    return groups[order], {**columns, name: labels.repeat([len(group) for group, _ in curves])[order]}


@ROC_CURVE.frame_form
def roc_curve(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    thresholds: IntoNumbers | None = None,
    by: Names | None = None,
) -> Table:
    """Specificity and sensitivity at each threshold. Mirrors ``roc_curve()``.

    A score at or above a threshold predicts the event. A class without events or without non-events is an error.

    Parameters
    ----------
    thresholds : array-like
        Where to cut the scores. By default at each distinct one.

    Returns
    -------
    DataFrame
        ``.threshold``, ascending from -Inf to Inf, ``specificity`` and ``sensitivity``.

    >>> ys.roc_curve(pd.DataFrame({"y": [1, 1, 0], "p": [0.9, 0.4, 0.4]}), "y", "p", event_level=1)
       .threshold  specificity  sensitivity
    0        -inf          0.0          1.0
    1         0.4          0.0          1.0
    2         0.9          1.0          0.5
    3         inf          1.0          0.0
    """
    return _curve(_roc, curve_source(ROC_CURVE, **locals()))


@PR_CURVE.frame_form
def pr_curve(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Recall and precision at each distinct score. Mirrors ``pr_curve()``.

    Without events recall is NaN, with a warning.

    Returns
    -------
    DataFrame
        ``.threshold``, ``recall`` and ``precision``. Thresholds descend from Inf, where recall is 0 and precision 1.

    >>> ys.pr_curve(pd.DataFrame({"y": [1, 1, 0], "p": [0.9, 0.4, 0.4]}), "y", "p", event_level=1)
       .threshold  recall  precision
    0         inf     0.0   1.000000
    1         0.9     0.5   1.000000
    2         0.4     1.0   0.666667
    """
    return _curve(_pr, curve_source(PR_CURVE, **locals()))


@GAIN_CURVE.frame_form
def gain_curve(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The percentage of events found against that of rows tested. Mirrors ``gain_curve()``.

    Rows are tested from the highest score down, tied ones together, starting from none. Without events the
    percentage found is NaN.

    Returns
    -------
    DataFrame
        The rows tested ``.n``, the events among them ``.n_events``, ``.percent_tested`` and ``.percent_found``.

    >>> ys.gain_curve(pd.DataFrame({"y": [1, 1, 0], "p": [0.9, 0.4, 0.4]}), "y", "p", event_level=1)
        .n  .n_events  .percent_tested  .percent_found
    0  0.0        0.0         0.000000             0.0
    1  1.0        1.0        33.333333            50.0
    2  3.0        2.0       100.000000           100.0
    """
    return _curve(_gain, curve_source(GAIN_CURVE, **locals()))


@LIFT_CURVE.frame_form
def lift_curve(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """How many times more events are found than by chance. Mirrors ``lift_curve()``.

    ``.lift`` is the `gain_curve`'s percentage found over its percentage tested: NaN in the first row, and
    without events.

    Returns
    -------
    DataFrame
        The `gain_curve`'s ``.n``, ``.n_events`` and ``.percent_tested``, and ``.lift``.

    >>> ys.lift_curve(pd.DataFrame({"y": [1, 1, 0], "p": [0.9, 0.4, 0.4]}), "y", "p", event_level=1)
        .n  .n_events  .percent_tested  .lift
    0  0.0        0.0         0.000000    NaN
    1  1.0        1.0        33.333333    1.5
    2  3.0        2.0       100.000000    1.0
    """
    return _curve(_lift, curve_source(LIFT_CURVE, **locals()))
