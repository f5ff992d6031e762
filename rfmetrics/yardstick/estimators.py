"""What yardstick's metrics of several classes share: their averages, and their need of an order."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rfmetrics.engine import Call, Metric, Options, Settled
from rfmetrics.engine.classes import MACRO, PER_CLASS, Estimators, check_column_per_class
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.levels import Levels
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA, is_not_available, na_where
from rfmetrics.summaries.confusion import CONFUSION, Confusion, Margins
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.typing import Direction


def check_order_known(levels: Levels, why: str) -> None:
    """Refuse labels whose order is a guess, where it matters."""
    if levels.doubted or (not levels.declared and levels.is_text):
        doubt = levels.lost_order if levels.doubted else "has plain text labels"
        raise InputError(
            f"`truth` {doubt}, and {why} depends on their order. "
            "State it with rf.factor(x, levels=[...], ordered=True)."
        )


def settle_ordered(name: str, data: Data, options: Options) -> Settled:
    """For a metric of ordered classes, which takes a column for each."""
    if data.levels.declared and not data.levels.ordered:
        raise InputError(
            "`truth` is a factor without an order. Give it one with rf.factor(truth, ordered=True)."
        )
    check_order_known(data.levels, f"{name}()")
    check_column_per_class(data)
    return Settled("multiclass")


def average(method: str, values: Values, sizes: Array, drop: bool = False) -> Values:
    """Average over the last axis. With `drop`, undefined classes are left out; otherwise they spread."""
    if method in ("binary", "micro", PER_CLASS):
        return values
    weighted = method == "macro_weighted"
    mean = (
        np.vecdot(values, sizes) / np.add.reduce(sizes, -1)
        if weighted
        else np.add.reduce(values, -1) / values.shape[-1]
    )
    if not np.count_nonzero(np.isnan(mean)):
        return mean
    weights = sizes if weighted else np.ones_like(values)
    undefined = np.isnan(values)
    counted = (weights > 0) & ~(undefined & drop)
    mean = np.where(counted, values * weights, 0.0).sum(axis=-1) / (weights * counted).sum(axis=-1)
    not_available = (counted & is_not_available(values)).any(axis=-1)
    if not drop:  # R's weights are 0/0 without rows
        not_available |= ~counted.any(axis=-1) & is_not_available(values).any(axis=-1)
    return np.where(not_available, NA, mean)[()]


def pooled(call: Call, counts: Values) -> Values:
    """Under the micro estimator, the counts of all classes together."""
    return np.add.reduce(counts, axis=-1) if call.estimator == "micro" else counts


def share(call: Call, part: Values, rest: Values, why: str | None) -> Values:
    """part / (part + rest) for each class; NA, with a warning that says `why`, if both are zero."""
    whole = part + rest
    undefined = whole <= 0
    if why is not None:
        call.warn_if(undefined, why)
    if call.estimator == "micro":
        return pooled(call, part) / pooled(call, whole)
    return na_where(undefined, part / whole)


def one_vs_rest(
    name: str,
    rule: Callable[[Call, Margins], Values],
    direction: Direction = "maximize",
    range: tuple[float, float] = (0, 1),
    *,
    drop: bool = True,
    symmetric: bool = False,
    package: str = "yardstick",
    out_of: tuple[str, ...] = (),
) -> Metric:
    """The record of a metric that applies `rule` to each class against the rest.

    It is `symmetric` if it does not matter which of two classes is the event. A proportion names the `Margins`
    that it is `out_of`.
    """
    estimators = Estimators((*MACRO, "micro"), "macro", event_matters=not symmetric)
    formula, trials = partial(_apply, rule, drop), partial(_trials, out_of) if out_of else None
    return Metric(name, CLASS, direction, range, (CONFUSION,), formula, estimators, package, trials=trials)


def _trials(out_of: tuple[str, ...], call: Call, confusion: Confusion) -> Values:
    margins = confusion.of_class(call.event) if call.estimator == "binary" else confusion.margins()
    trials = np.sum([getattr(margins, name) for name in out_of], axis=0)
    if call.options.get("prevalence") is not None:
        return trials * np.nan
    # Past two classes a row is a true negative of several, and pooling would count it for each.
    return trials if "tn" in out_of and call.classes > 2 else pooled(call, trials)


def _apply(rule: Callable[[Call, Margins], Values], drop: bool, call: Call, confusion: Confusion) -> Values:
    if call.estimator == "binary":
        return rule(call, confusion.of_class(call.event))
    margins = confusion.margins()
    return average(call.estimator, rule(call, margins), margins.tp + margins.fn, drop)
