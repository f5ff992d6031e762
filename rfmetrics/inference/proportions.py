"""Binomial limits, for proportions whose resamples say too little: at 0 or 1 they do not vary at all."""

import numpy as np

from rfmetrics.engine import Call, Metric
from rfmetrics.engine.plan import CELLS_PER_BATCH
from rfmetrics.inference.designs import Design, Units
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.confusion import CONFUSION
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Rows

#: Proportions this close differ only by the rounding of their weights' sums.
ROUNDING = 1e-14


def exact_limits(call: Call, rows: Rows, design: Design, estimates: Array, level: float) -> Array | None:
    """Clopper and Pearson's limits for the estimates that are proportions of 0 or 1, and NaN for the others."""
    none, every = estimates <= ROUNDING, estimates >= 1 - ROUNDING
    if not (none | every).any():
        return None
    (trials,) = effective_trials(call.metric, call, rows, design)
    if len(trials) > len(estimates):  # an average over classes is no binomial
        return None
    reach = np.maximum(-np.expm1(np.log((1 - level) / 2) / trials), ROUNDING)
    return np.select([none, every], [np.outer([0, 1], reach), 1 - np.outer([1, 0], reach)], np.nan)


def effective_trials(metric: Metric, call: Call, rows: Rows, design: Design) -> Array:
    """`[group, class]`: how many equal, independent trials are worth as much as those of the `metric`.

    That is Kish's (sum w)² / sum w², over the rows or the clusters. A cluster thus counts as one trial at most:
    where all trials agree, nothing shows that its rows are any less alike than copies.
    """

    def trials(some: Rows) -> Array:
        assert metric.trials is not None
        return np.reshape(metric.trials(call, *summarise(some, [CONFUSION])), (some.n_groups, -1))

    weights = 1.0 if rows.weights is None else rows.weights / np.fmax.reduce(rows.weights)
    weighted = rows.replace(weights=weights * design.observed)
    totals = trials(weighted)
    if not isinstance(design, Units) or design.cluster is None:
        return np.asarray(totals**2 / trials(rows.replace(weights=weights**2 * design.observed)))
    groups = 0 if rows.groups is None else rows.groups
    pieces, piece = np.unique(design.cluster * rows.n_groups + groups, return_inverse=True)
    squares = np.zeros_like(totals)
    for span in slices(len(pieces), max(CELLS_PER_BATCH // rows.classes, 1)):
        index = np.flatnonzero((piece >= span.start) & (piece < span.stop))
        batch = weighted.take(index).replace(groups=piece[index] - span.start, n_groups=len(pieces[span]))
        np.add.at(squares, pieces[span] % rows.n_groups, trials(batch) ** 2)
    return np.asarray(totals**2 / squares)
