"""AUC, Brier score and log loss."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, overload

import numpy as np

from rfmetrics.engine import Call, Metric, Options, Plan, Settled, evaluate, prepare
from rfmetrics.engine.classes import check_column_per_class, settle_binary
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import PROB
from rfmetrics.inputs.names import by_name, require_class_names
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.readers import score_data
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import anywhere, na_where, where
from rfmetrics.rfsrc import PACKAGE
from rfmetrics.rfsrc.classes import require_labels
from rfmetrics.summaries.grouping import total_weight
from rfmetrics.summaries.losses import probability_errors, true_class_probability
from rfmetrics.summaries.pairwise import CountUsable, HandTill, PairwiseAuc, Usable
from rfmetrics.summaries.requests import Mergeable, Request, summarise
from rfmetrics.summaries.rows import Array, Rows, Values, r_arithmetic
from rfmetrics.summaries.sums import SumAvailableLoss, Sums
from rfmetrics.typing import IntoLabels, IntoScores

_NAMES = "y", "prob"


def _settle_columns(name: str, data: Data, options: Options) -> Settled:
    """A column for each class or, in a frame with two classes, just the event's."""
    binary = data.rows.classes == 2
    if not binary or data.rows.estimate.ndim == 2:
        check_column_per_class(data)
        return Settled("binary" if binary else "multiclass")
    if options.get("event_level") is None and data.levels.declared and data.naming and data.naming.firm:
        # These metrics treat both classes alike, so either column will do.
        return Settled("binary", data.naming.classes[0])
    return settle_binary(name, data, options)


def _read(y: IntoLabels, prob: IntoScores) -> Data:
    data = score_data(y, prob, None, _NAMES)
    if data.rows.classes == 2 and data.rows.estimate.ndim == 1:  # which only a frame's settling accepts
        check_column_per_class(data)
    return data


def _read_by_name(y: IntoLabels, prob: IntoScores) -> Data:
    data = by_name(_read(y, prob))
    return require_class_names(data) if data.rows.width == data.rows.classes else data  # or settling refuses


def _auc_needs(call: Call) -> list[Request]:
    return [HandTill(least=2, finite_only=True, event=call.event)]


def _auc(call: Call, pairwise: PairwiseAuc) -> Values:
    return na_where(pairwise.pairs == 0, pairwise.total / pairwise.pairs)


AUC = Metric("get_auc", PROB, "maximize", (0, 1), _auc_needs, _auc, _settle_columns, PACKAGE)


@AUC.public
def get_auc(y: IntoLabels, prob: IntoScores) -> float:
    """Hand and Till's (2001) multiclass ROC AUC. Mirrors ``get.auc()``.

    The mean, over pairs of classes, of the two AUCs that each class's column gives. Columns pair with
    levels by position. Missing labels and non-finite scores are left out.

    Returns
    -------
    float
        The AUC. A pair needs two scores of each class in both its columns; with no such pair it is NA.

    >>> rf.get_auc(["no", "no", "yes", "yes"], [[0.9, 0.1], [0.4, 0.6], [0.5, 0.5], [0.2, 0.8]])
    0.75
    """
    return float(evaluate(AUC, _read(y, prob), {}))


def _brier_needs(call: Call) -> list[Request]:
    flag(call.options["normalized"], "normalized")
    return [SumAvailableLoss(probability_errors, (call.event,), squared=True)]


def _brier_by_class(call: Call, errors: Sums) -> Array:
    classes = np.float64(call.classes)
    means = errors.mean
    if call.single:  # one of two complementary columns stands for both
        means = np.repeat(np.expand_dims(means, -1), int(classes), axis=-1)
    return np.asarray(means * (classes / (classes - 1) if call.options["normalized"] else 1 / classes))


def _brier(call: Call, errors: Sums) -> Values:
    if call.options["vector"] is not False:
        raise InputError(
            "`vector=True` gives a value for each class, not one number. Call get_brier_error() alone."
        )
    parts = _brier_by_class(call, errors)
    missing = np.isnan(parts)
    if not np.count_nonzero(missing):
        return np.add.reduce(parts, axis=-1)
    return na_where(missing.all(axis=-1), np.nansum(parts, axis=-1))


BRIER = Metric("get_brier_error", PROB, "minimize", (0, 4), _brier_needs, _brier, _settle_columns, PACKAGE)


@overload
def get_brier_error(
    y: IntoLabels, prob: IntoScores, normalized: bool = ..., vector: Literal[False] = ...
) -> float: ...
@overload
def get_brier_error(
    y: IntoLabels, prob: IntoScores, normalized: bool = ..., vector: bool = ...
) -> float | Array: ...
@BRIER.public
def get_brier_error(
    y: IntoLabels, prob: IntoScores, normalized: bool = True, vector: bool = False
) -> float | Array:
    """The Brier score. Mirrors ``get.brier.error()``.

    It adds up b_j, the mean of (I(y = j) - p_j)², over the J classes. Named columns match classes by name.
    Missing losses are left out class by class.

    Parameters
    ----------
    normalized : bool
        If True the score is J/(J - 1) Σ b_j, so that equal probabilities score 1. If False it is Σ b_j / J.
    vector : bool
        Whether to give the terms of that sum, in column order. Not in a set.

    Returns
    -------
    float or ndarray
        The score or, with `vector`, each class's part of it. NA if every loss is missing.

    >>> rf.get_brier_error(["no", "yes"], [[0.5, 0.5], [0.5, 0.5]])
    1.0
    """
    data = _read_by_name(y, prob)
    options = {"normalized": normalized, "vector": False}
    if not flag(vector, "vector"):
        return float(evaluate(BRIER, data, options))
    terms = _brier_vector(prepare(BRIER, data, options))
    order = data.scores and data.scores.given_order
    return terms.take(order) if order else terms


@r_arithmetic
def _brier_vector(plan: Plan) -> Array:
    return _brier_by_class(plan.call, *summarise(plan.rows, plan.requests))


def _log_of_truth(rows: Rows, event: int) -> Array:
    chosen = true_class_probability(rows, event)
    return np.asarray(np.log(chosen, out=chosen))


def _is_negative(rows: Rows, event: int) -> Array:
    return (true_class_probability(rows, event) < 0).astype(np.float64)


class _Logs(NamedTuple):
    """The logs of the observed classes' probabilities, and the weight of the rows where that is negative."""

    sums: Sums
    negative: Values


@dataclass(frozen=True)
class _SumLogs(Mergeable):
    event: int
    robust: bool

    def of(self, rows: Rows) -> _Logs:
        sums = SumAvailableLoss(_log_of_truth, (self.event,), finite=self.robust).of(rows)
        if not anywhere(sums.weight != total_weight(rows)):
            return _Logs(sums, 0 * sums.weight)
        return _Logs(sums, SumAvailableLoss(_is_negative, (self.event,)).of(rows).total)


def _logloss_needs(call: Call) -> list[Request]:
    sizes = [CountUsable(with_gaps=False), *[CountUsable(False, False)] * call.weighted]
    return [_SumLogs(call.event, flag(call.options["robust"], "robust")), *sizes]


def _logloss(call: Call, found: _Logs, weights: Usable, rows: Usable | None = None) -> Values:
    logs, weight = found.sums, np.add.reduce(weights.sizes, axis=-1)
    call.warn_if(found.negative > 0, "rows with a negative probability have no log, and are left out.")
    unused_levels = np.add.reduce(weights.sizes == 0, axis=-1)
    if rows is not None:  # each counts as a row of the mean weight
        unused_levels = unused_levels * where(weight > 0, weight / np.add.reduce(rows.sizes, axis=-1), 1.0)
    return (0 - logs.total) / (logs.weight + unused_levels)


LOGLOSS = Metric(
    "get_logloss", PROB, "minimize", (0, np.inf), _logloss_needs, _logloss, _settle_columns, PACKAGE
)


@LOGLOSS.public
def get_logloss(y: IntoLabels, prob: IntoScores, robust: bool = True) -> float:
    """The mean of -log(probability of the observed class). Mirrors ``get.logloss()``.

    Nothing is clipped, and missing losses are left out. Each unused level adds one zero to the mean. Named
    columns match classes by name.

    Parameters
    ----------
    y
        None may be missing.
    robust : bool
        Whether to leave out infinite losses too, so that a probability of zero costs nothing.

    Returns
    -------
    float
        The mean loss, or NaN if none remains.

    >>> rf.get_logloss(["no", "yes"], [[0.5, 0.5], [0.5, 0.5]])
    0.6931472
    """
    data = _read_by_name(y, prob)
    require_labels(data.rows)
    return float(evaluate(LOGLOSS, data, {"robust": robust}))
