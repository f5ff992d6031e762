"""R's test error, for each kind of response."""

import numpy as np
import pandas as pd

from rfmetrics.rbase.differences import differs
from rfmetrics.rbase.missing import NA, na_where
from rfmetrics.rfsrc.classes import assigned_codes
from rfmetrics.rfsrc.concordance import get_cindex
from rfmetrics.rfsrc.nodes import check, numbers, part
from rfmetrics.rfsrc.probabilities import get_brier_error
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ForestResult

# Risks that are equal on paper differ in their last bits, and R ties those that are this close.
_SAME_RISK = 1e-9


@r_arithmetic
def class_errors(y: pd.Categorical, prob: Array, shares: Array | None, kind: str) -> Array:
    """Of all rows, and then of each class. Here R gives a tie to the last class, not to the one in ``class``.

    As in the errors that a forest stores, a row that was never out of bag counts against its class, but not overall.
    """
    if kind == "brier":
        terms = np.asarray(get_brier_error(y, prob, vector=True))
        return np.append(terms.sum(), terms)
    codes = assigned_codes(prob, shares, lambda sizes: sizes - 1)
    known = ~np.isnan(prob[:, 0])
    hits, sizes = (np.bincount(y.codes, own, prob.shape[1]) for own in (known & (codes == y.codes), None))
    each = na_where(sizes == 0, 1 - hits / sizes)
    if kind in ("gmean", "g.mean") and len(each) == 2:
        return np.array([1 - np.sqrt(np.prod(hits / sizes)), NA, NA])
    return np.append(1 - hits.sum() / known.sum(), each)


@r_arithmetic
def uno_weights(forest: ForestResult, time: Array) -> Array | None:
    """1 / G(t-)² on the training rows' censoring curve. None for a forest that uses Harrell's error."""
    if (fit := part(forest.get("uno.weights"), "fit")) is None:
        return None
    times, curve, least, kept = (numbers(fit, name) for name in ("time", "G", "gmin", "eps_keep"))
    check(len(times) == len(curve) and len(least) == len(kept) == 1, "its censoring curve is incomplete")
    step = times.searchsorted(time)
    uncensored = np.append(1.0, curve)[step]
    weights = np.where((uncensored < least) | (uncensored == 0), kept, 1 / uncensored**2)
    # R closes the gaps that the earliest rows leave among the others' weights, and recycles.
    if not (late := step > 0).all() and (np.resize(weights[late], len(step)) != weights)[late].any():
        differs("uno-weights", "predict")
    return weights


def concordance_errors(time: Array, status: Array, risks: Array, weights: Array | None) -> Array:
    """For each event."""
    order, ranks = risks.argsort(axis=0), np.empty(risks.shape)
    rises = np.diff(np.take_along_axis(risks, order, axis=0), axis=0, prepend=-np.inf) > _SAME_RISK
    np.put_along_axis(ranks, order, rises.cumsum(axis=0), axis=0)
    errors, highest = np.full(risks.shape[1], NA), max(int(status.max()), 1)
    errors[:highest] = get_cindex(time, status, ranks[:, :highest], weights)
    return errors
