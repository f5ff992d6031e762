"""The precision-recall curve and its area, interpolated as Davis and Goadrich (2006) describe."""

from __future__ import annotations

import numpy as np
import pandas as pd

from rfmetrics.engine import Call, Metric, Options, Settled
from rfmetrics.engine.classes import check_column_per_class, check_event_column, event_of
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import PROB
from rfmetrics.inputs.names import by_name
from rfmetrics.inputs.readers import score_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, na_where
from rfmetrics.rfsrc import PACKAGE
from rfmetrics.rfsrc.classes import class_sizes, rarer_class
from rfmetrics.summaries.areas import Area, Contrast, RankedArea, tally
from rfmetrics.summaries.ranking import Steps
from rfmetrics.summaries.requests import Request, summarise
from rfmetrics.summaries.rows import Array, Values, r_arithmetic
from rfmetrics.typing import IntoLabels, IntoScores

_FUZZ = 1e-10


def interpolated_precision(steps: Steps) -> Array:
    """The mean precision over a step along which false positives grow in proportion to true ones."""
    gained, false = steps.tp - steps.tp_above, steps.fp - steps.fp_above
    size, above = gained + false, steps.tp_above + steps.fp_above
    bend = (steps.fp_above * gained - steps.tp_above * false) / size
    return np.asarray((gained - bend * np.log1p(size / (above + (above == 0)))) / size)


def _positive_class(data: Data) -> int:
    levels = data.levels
    if set(levels.names) == {"0", "1"} or (levels.is_logical and not levels.declared):
        return 1 - int(levels.names[0] == "1")
    return rarer_class(data, class_sizes(data.rows))


def _settle(name: str, data: Data, options: Options) -> Settled:
    """In a frame, `event_level` may overrule the usual choice of the positive class."""
    if data.rows.classes != 2:
        raise InputError(f"`truth` has {data.rows.classes} classes, but {name}() is for two. Use pr_auc().")
    given = options.get("event_level")
    event = _positive_class(data) if given is None else event_of(data, given, name)
    if data.rows.width == 1:
        check_event_column(data, event, stated=given is not None)
    else:
        check_column_per_class(data)
    return Settled("binary", event)


def _needs(call: Call) -> list[Request]:
    return [RankedArea(interpolated_precision, call.event, finite_only=True)]


def _model_area(call: Call | None, area: Area) -> Values:
    return na_where((area.positives == 0) | (area.negatives == 0), area.total / area.positives)


@r_arithmetic
def areas_of(data: Data, positive: int) -> Array:
    """The model's area and the random one."""
    (area,) = summarise(data.rows, [RankedArea(interpolated_precision, positive, finite_only=True)])
    model = _model_area(None, area)
    return np.array([model, na_where(np.isnan(model), area.positives / (area.positives + area.negatives))])


def _read(truth: IntoLabels, yhat: IntoScores) -> tuple[Data, int] | None:
    data = score_data(truth, yhat, names=("truth", "yhat"))
    if (count := data.rows.width) > 2:
        raise InputError(f"`yhat` has {count} columns. Pass the positive class's scores, or both classes'.")
    if len(data.levels.names) != 2:
        return None
    positive = _positive_class(data)
    if count == 2:
        check_column_per_class(data := by_name(data))
    else:
        check_event_column(data, positive)
    return data, positive


@Metric(
    "get_pr_auc", PROB, "maximize", (0, 1), _needs, _model_area, _settle, PACKAGE, two_classes=True
).public
def get_pr_auc(truth: IntoLabels, yhat: IntoScores) -> Array:
    """The area under the precision-recall curve, then the share of positives. Mirrors ``get.pr.auc()``.

    Rows with a missing label or a non-finite score are left out.

    Returns
    -------
    ndarray
        The area, then the share of positives, which is the area to expect of random scores. Both are NA unless
        there are two classes and both remain.

    >>> rf.get_pr_auc([0, 0, 0, 0, 1, 1], [0.1, 0.2, 0.65, 0.35, 0.4, 0.85])
    array([0.79726745, 0.33333333])
    """
    read = _read(truth, yhat)
    return np.array([NA, NA]) if read is None else areas_of(*read)


@Metric("get_pr_curve", PROB, package=PACKAGE).public
def get_pr_curve(truth: IntoLabels, yhat: IntoScores) -> pd.DataFrame | None:
    """Recall, precision and threshold, from the highest recall down. Mirrors ``get.pr.curve()``.

    Where precision changes between two thresholds, rows are interpolated at every true positive, or at every
    1% of them if that is finer.

    Returns
    -------
    DataFrame or None
        ``recall``, ``precision`` and ``threshold``. None where `get_pr_auc` is NA.

    >>> rf.get_pr_curve([0, 0, 1], [0.1, 0.1, 0.9])
       recall  precision  threshold
    0     1.0   0.333333        0.1
    1     1.0   0.333333        0.1
    2     1.0   1.000000        0.9
    3     0.0   1.000000        0.9
    """
    if (read := _read(truth, yhat)) is None:
        return None
    threshold, tp, fp, _ = tally(Contrast(read[1], finite_only=True).select(read[0].rows))
    if len(tp) == 0 or tp[-1] == 0 or fp[-1] == 0:
        return None
    precision, stride = tp / (tp + fp), min(1.0, tp[-1] / 100)
    gained = np.diff(tp, prepend=tp[0])
    bent = np.flatnonzero((gained > stride) & (np.diff(precision, prepend=precision[0]) != 0))
    counts = np.floor(gained[bent] / stride + _FUZZ).astype(np.intp) + 1
    step = np.repeat(bent, counts)
    taken = np.minimum(
        (np.arange(len(step)) - np.repeat(counts.cumsum() - counts, counts)) * stride, gained[step]
    )
    between_tp = tp[step - 1] + taken
    between_fp = fp[step - 1] + taken * (fp[step] - fp[step - 1]) / gained[step]

    def column(first: float, ends: Array, between: Array) -> Array:
        return np.concatenate([ends[-1:], np.insert(ends, step, between)[::-1], [first]])

    columns = {
        "recall": column(0.0, tp, between_tp) / tp[-1],
        "precision": column(precision[0], precision, between_tp / (between_tp + between_fp)),
        "threshold": column(threshold[0], threshold, threshold[step]),
    }
    return pd.DataFrame(columns, copy=False)
