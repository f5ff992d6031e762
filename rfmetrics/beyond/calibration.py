"""Whether probabilities come true as often as they say."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Literal, get_args

import numpy as np

from rfmetrics.beyond.risk import refuse_unfollowed, settle_absolute
from rfmetrics.beyond.two_classes import as_stored, check_size, settle_probabilities
from rfmetrics.engine import Call, Metric, Plan, score_frame, score_vectors
from rfmetrics.engine.source import Source, curve_source
from rfmetrics.engine.table import keyed_table
from rfmetrics.engine.weights import WeightsAre, check_whole, meaning_of_weights
from rfmetrics.inputs.kinds import PROB
from rfmetrics.inputs.options import choice, confidence_level, normal_multiplier, number
from rfmetrics.inputs.risks import is_forest_or_cif
from rfmetrics.inputs.survival_kinds import ABSOLUTE_RISK
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import na_where
from rfmetrics.summaries.binomial import score_limits
from rfmetrics.summaries.bins import QuantileEdges, SumInBins, bin_of
from rfmetrics.summaries.confusion import CountBetween
from rfmetrics.summaries.follow_up import IncidenceAt
from rfmetrics.summaries.grouping import group_index
from rfmetrics.summaries.horizons import PastFollowUp
from rfmetrics.summaries.logistic import Fit, FitLogistic
from rfmetrics.summaries.requests import Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values, r_arithmetic
from rfmetrics.typing import (
    ColumnRange,
    EventLevel,
    ForestResult,
    IntoFrame,
    IntoLabels,
    IntoNumbers,
    IntoScores,
    Name,
    Names,
    Table,
)
from rfmetrics.yardstick.curves import refuse_missing

Binning = Literal["width", "quantile"]

# Three bands: exactly 0, between, and exactly 1.
_CERTAINTY = float(np.nextafter(0, 1)), 1.0
# An incidence of 1 can come out a rounding error short.
_ALMOST_ALL = 1 - 1e-12


def _needs(slope: bool, call: Call) -> list[Request]:
    return [FitLogistic(call.event, slope), CountBetween(_CERTAINTY, call.event)]


def _coefficient(slope: bool, call: Call, fit: Fit, bands: Array) -> Values:
    """A probability of 0 or 1 that comes true adds nothing to the likelihood, as long as the slope is positive."""
    at_0, at_1 = bands[..., 0, :], bands[..., 2, :]
    reasons = [
        (
            at_0[..., 1] + at_1[..., 0] > 0,
            "a probability of exactly 0 or 1 proved wrong, which no logistic fit allows. "
            "Clip the probabilities, for a forest to half a vote from each end.",
        ),
        (
            fit.one_sided,
            "a class has no row with a probability strictly between 0 and 1, so there is no fit.",
        ),
        (slope & fit.constant, "the probabilities between 0 and 1 are all equal, so there is no slope."),
        (np.isnan(fit.value), "the probabilities separate the classes, so the fit has no finite value."),
        (
            slope & (fit.value <= 0) & ((at_0 + at_1).sum(axis=-1) > 0),
            "the slope is not positive, which the probabilities of exactly 0 or 1 rule out. Clip them.",
        ),
    ]
    undefined: Values = np.False_
    for holds, reason in reasons:
        call.warn_if(holds & ~undefined, reason)
        undefined = undefined | holds
    return na_where(undefined, fit.value)


def _fitted(name: str, slope: bool) -> Metric:
    needs, formula = partial(_needs, slope), partial(_coefficient, slope)
    settle = partial(settle_probabilities, event_matters=not slope)
    return Metric(
        name,
        PROB,
        "one" if slope else "zero",
        (-np.inf, np.inf),
        needs,
        formula,
        settle,
        "rfmetrics",
        two_classes=True,
    )


CALIBRATION_SLOPE = _fitted("calibration_slope", slope=True)
CALIBRATION_INTERCEPT = _fitted("calibration_intercept", slope=False)
CALIBRATION_CURVE = Metric(
    "calibration_curve", PROB, settle=settle_probabilities, package="rfmetrics", two_classes=True
)
#: The same function, on outcomes with a time.
_RISK_CURVE = Metric("calibration_curve", ABSOLUTE_RISK, settle=settle_absolute, package="rfmetrics")


@CALIBRATION_SLOPE.frame_form
def calibration_slope(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The slope of ``glm(y ~ qlogis(p), binomial)``, for two classes. 1 is ideal; below it, `p` is too extreme.

    A probability of exactly 0 or 1 that comes true is left out. NA, with a warning, if one proves wrong or
    stands beside a slope that is not positive, or if the others are constant or separate the classes.

    >>> rf.calibration_slope(ys.two_class_example, "truth", "Class1")
                 .metric .estimator  .estimate
    0  calibration_slope     binary   0.762414
    """
    return score_frame(CALIBRATION_SLOPE, **locals())


@CALIBRATION_SLOPE.vector_form
def calibration_slope_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> rf.calibration_slope_vec(ys.two_class_example.truth, ys.two_class_example.Class1)
    0.7624142
    """
    return score_vectors(CALIBRATION_SLOPE, **locals())


@CALIBRATION_INTERCEPT.frame_form
def calibration_intercept(
    data: IntoFrame,
    truth: Name,
    *columns: ColumnRange,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """Calibration in the large: the intercept of ``glm(y ~ offset(qlogis(p)), binomial)``, for two classes.

    The logit is an offset, so this is not the intercept that goes with `calibration_slope`. 0 is ideal; below
    it, `p` is too high. A probability of exactly 0 or 1 that comes true is left out. NA, with a warning, if one
    proves wrong, or if the other rows lack a class.

    >>> rf.calibration_intercept(ys.two_class_example, "truth", "Class1")
                     .metric .estimator  .estimate
    0  calibration_intercept     binary  -0.371541
    """
    return score_frame(CALIBRATION_INTERCEPT, **locals())


@CALIBRATION_INTERCEPT.vector_form
def calibration_intercept_vec(
    truth: IntoLabels,
    estimate: IntoScores,
    *,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: IntoNumbers | None = None,
) -> float:
    """
    >>> rf.calibration_intercept_vec(ys.two_class_example.truth, ys.two_class_example.Class1)
    -0.3715407
    """
    return score_vectors(CALIBRATION_INTERCEPT, **locals())


def _edges(source: Source, plan: Plan, counted: bool) -> tuple[Array, Array]:
    """`[..., edge]`: the edges of the bins as they are shown, and as the scores are compared with them."""
    call, rows = plan.call, plan.rows
    bins = int(number(call.options["bins"], "bins", 1, whole=True))
    check_size(call.metric.name, rows, bins, "bins")
    if choice(call.options["binning"], "binning", get_args(Binning)) == "quantile":
        (edges,) = summarise(rows, [QuantileEdges(call.event, bins, counted)])
        return edges, edges
    edges = np.arange(bins + 1) / bins
    return edges, edges if is_forest_or_cif(source.selected.columns[0]) else as_stored(
        edges, source, call.event
    )


def _class_columns(plan: Plan, edges: Array, counted: bool) -> dict[str, Array]:
    """`[..., bin]`: what was predicted in each bin, and what came of it."""
    multiplier = normal_multiplier(confidence_level(plan.call.options["level"]))
    others, events, predicted, squares = summarise(plan.rows, [SumInBins(edges, plan.call.event)])[0]
    size = others + events
    observed = events / size
    lower, upper = score_limits(observed, size if counted else size**2 / squares, multiplier)
    return {
        ".n": size,
        ".n_events": events,
        ".predicted": predicted / size,
        ".observed": observed,
        ".lower": np.where(events > 0, lower, 0.0),
        ".upper": np.where(others > 0, upper, 1.0),
    }


def _risk_columns(plan: Plan, edges: Array, counted: bool) -> dict[str, Array]:
    """`_class_columns` for the risk at a time, where what came of it is an estimate."""
    call, rows, count = plan.call, plan.rows.complete().whole(), edges.shape[-1] - 1
    multiplier, (time, *more) = (
        normal_multiplier(confidence_level(call.options["level"])),
        call.horizons.times,
    )
    if more:
        raise InputError(
            "`eval_time` holds several times, but a calibration curve is for one. Call it for each."
        )
    refuse_unfollowed(call, summarise(plan.rows, [PastFollowUp(call.horizons)])[0])
    cases = (rows.truth[:, 0] <= time) & (rows.truth[:, 1] == 1)
    sides = rows.replace(truth=cases * 1.0, estimate=rows.estimate[:, 0])
    others, events, predicted, _ = summarise(sides, [SumInBins(edges, 1)])[0]
    cells = bin_of(edges, sides.estimate, rows) + (0 if rows.groups is None else group_index(rows) * count)
    (found,) = summarise(
        rows.replace(groups=cells, n_groups=rows.n_groups * count), [IncidenceAt(time, counted)]
    )
    (observed, variance, known), size = (part.reshape(events.shape) for part in found), others + events
    unknown = np.isnan(observed)
    call.warn_if(unknown & (size > 0), "follow-up ends before `eval_time` in some bin. Its risk is NA.")
    # At 0 and 1 the variance is 0, and limits of no width would understate the uncertainty.
    extreme = (events == 0) | (observed > _ALMOST_ALL)
    observed = np.where(extreme, observed.round(), observed)
    reach = np.exp(multiplier * np.sqrt(variance) / (observed * (1 - observed)))
    lower, upper = (observed / (observed + (1 - observed) * odds) for odds in (reach, 1 / reach))
    least, most = score_limits(observed, known, multiplier)
    estimates = {
        ".observed": observed,
        ".lower": np.where(extreme, least * observed, lower),
        ".upper": np.where(extreme, np.maximum(most, observed), upper),
    }
    counts = {".n": size, ".n_events": events, ".predicted": predicted / size}
    return counts | {name: na_where(unknown, values) for name, values in estimates.items()}


def _bin_table(source: Source, call: Call, edges: Array, columns: dict[str, Array]) -> Table:
    """A row for each bin whose ``.n`` is not 0."""
    filled = columns[".n"] > 0
    call.warn_if(~filled.any(axis=-1), "no complete row has any weight, so there is no curve.")
    groups, bins = np.nonzero(np.atleast_2d(filled))
    columns = {".from": edges[..., :-1], ".to": edges[..., 1:], **columns}
    kept = {name: np.broadcast_to(values, filled.shape)[filled] for name, values in columns.items()}
    return keyed_table(source, groups, {".bin": bins + 1, **kept})


def _with_whole_weights(rows: Rows) -> Rows:
    assert rows.weights is not None
    check_whole(rows.weights)
    return rows


@r_arithmetic
def _curve(
    data: object,
    truth: object,
    columns: tuple[object, ...],
    case_weights: object,
    weights_are: str | None,
    by: object,
    **options: object,
) -> Table:
    timed = (
        isinstance(truth, tuple | list) or options["eval_time"] is not None or options["cause"] is not None
    )
    if timed and options["event_level"] is not None:
        raise InputError("`event_level` is for classes. For outcomes with a time, name the `cause`.")
    metric = _RISK_CURVE if timed else CALIBRATION_CURVE
    source = curve_source(metric, data, truth, columns, case_weights, by, **options)
    (plan,) = source.plans(read := source.read_all())
    meaning = meaning_of_weights(source, read, weights_are)
    if meaning is None and plan.call.weighted and not plan.rows.in_memory:
        raise InputError(
            "`case_weights` on Dask could be counts or importances, and the limits depend on which. "
            'Pass weights_are="frequency" or weights_are="importance".'
        )
    if counted := meaning == "frequency":
        plan = plan._replace(rows=plan.rows.map(_with_whole_weights))
    refuse_missing(plan)
    shown, compared = _edges(source, plan, counted)
    return _bin_table(
        source, plan.call, shown, (_risk_columns if timed else _class_columns)(plan, compared, counted)
    )


@CALIBRATION_CURVE.frame_form
def calibration_curve(
    data: IntoFrame,
    truth: Names,
    *columns: ColumnRange | ForestResult,
    eval_time: float | None = None,
    cause: Hashable = None,
    bins: int = 10,
    binning: Binning = "width",
    level: float = 0.95,
    weights_are: WeightsAre | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Name | None = None,
    by: Names | None = None,
) -> Table:
    """The share of events against their mean predicted probability, bin by bin.

    A bin runs from above ``.from`` up to ``.to``, and the first includes both. Equal probabilities share a bin,
    and empty bins have no row. The limits are Wilson's, as in ``prop.test(correct = FALSE)``.

    For outcomes with a time, ``.observed`` is each bin's Aalen-Johansen estimate, with the limits of
    ``survfit(conf.type = "logit")``; at 0 or 1, Wilson's for the subjects whose fate is known. It is NA, with a
    warning, if the bin's follow-up ends too soon. This needs all rows in one place.

    Parameters
    ----------
    truth
        Or outcomes with a time, as for `brier_risk`.
    *columns
        With a time, the predicted risk by `eval_time`, or a forest.
    bins : int
        How many bins to make.
    binning : {"width", "quantile"}
        Bins of equal width from 0 to 1, or cut at R's default quantiles within each group, which needs all rows in
        one place.
    weights_are
        On Dask it is needed with any weights.
    eval_time : float
        For outcomes with a time: the one time that the risks are for.
    case_weights : column
        How much each row counts. Frequencies repeat rows; with importances, quantiles count rows and the limits
        use Kish's effective size.

    Returns
    -------
    DataFrame
        A row for each ``.bin``: its ends ``.from`` and ``.to``, its size ``.n`` and ``.n_events``, the mean probability
        ``.predicted``, and the share ``.observed`` with its limits ``.lower`` and ``.upper``.

    >>> curve = rf.calibration_curve(ys.two_class_example, "truth", "Class1", bins=2)
    >>> curve.round(2)
       .bin  .from  .to     .n  .n_events  .predicted  .observed  .lower  .upper
    0     1    0.0  0.5  223.0       31.0        0.11       0.14    0.10    0.19
    1     2    0.5  1.0  277.0      227.0        0.90       0.82    0.77    0.86
    """
    return _curve(**locals())
