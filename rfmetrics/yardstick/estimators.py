"""Binary, macro, macro_weighted and micro: which applies, and how each averages over classes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rfmetrics.engine import Call, Metric, Options, Settled
from rfmetrics.engine.event import settle_binary
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.levels import Levels
from rfmetrics.inputs.names import check_column_per_class
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.missing import NA, is_not_available, na_where
from rfmetrics.summaries.confusion import CONFUSION, Confusion, Margins
from rfmetrics.summaries.rows import Array, Values
from rfmetrics.typing import Direction

#: The estimator that averages nothing: a value for each class against the rest.
PER_CLASS = "per_class"
MACRO = ("binary", "macro", "macro_weighted")


@dataclass(frozen=True)
class Estimators:
    """Settles a call's estimator and event.

    `allowed` is empty for a metric without the option; `multiclass` is the default past two classes. Unless
    `event_matters`, the value is the same for either event, given each class's own scores.
    """

    allowed: tuple[str, ...] = ()
    multiclass: str = "multiclass"
    event_matters: bool = True

    def __call__(self, name: str, data: Data, options: Options) -> Settled:
        levels = data.levels
        classes = len(levels.names)
        if classes < 2 and (levels.declared or self.event_matters or self.allowed or data.scores is not None):
            raise InputError(
                f"`{data.names[0]}` has {classes} class{'es' * (classes != 1)} ({listing(levels.names)}), but "
                f"{name}() needs two or more. Declare them all, the event first, with "
                "rf.factor(x, levels=[...])."
            )
        estimator, axis = options.get("estimator"), None
        if estimator is None:
            estimator = "binary" if classes <= 2 else self.multiclass
        elif estimator == PER_CLASS and "macro" in self.allowed:
            axis = ".level", np.array(levels.names, dtype=object)
        elif choice(estimator, "estimator", self.allowed) == "binary" and classes != 2:
            raise InputError(
                f"`estimator` is 'binary', but `{data.names[0]}` has {classes} classes. Leave it out."
            )
        if estimator == "binary":
            return settle_binary(name, data, options, self.event_matters)
        if classes > 2 and options.get("event_level") not in (None, "first", "second"):
            raise InputError(
                f"`event_level` is {options['event_level']!r}, but with {classes} classes none is the event. "
                "Leave it out; rf.per_class() gives a value for each class."
            )
        if data.scores is not None:
            check_column_per_class(data)
        return Settled(estimator, 0, axis)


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
