"""Settling a call on classes: its estimator, its event, and which class each column of scores is for."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rfmetrics.engine.call import Settled
from rfmetrics.engine.metric import Options
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.blocks import slices
from rfmetrics.summaries.rows import Rows

#: The estimator that averages nothing: a value for each class against the rest.
PER_CLASS = "per_class"
MACRO = ("binary", "macro", "macro_weighted")
#: float32 probabilities miss a sum of 1 by up to 1e-7.
SUM_TOLERANCE = 1e-6
_POSITIONS = {"first": 0, "second": 1}
_BINARY = Settled("binary", 0), Settled("binary", 1)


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


def settle_binary(metric: str, data: Data, options: Options, matters: bool = True) -> Settled:
    """The event of two classes, checked against any scores.

    Beside plain labels those may be both columns of ``predict_proba``. A single column's class always `matters`.
    """
    scores, given = data.scores, options.get("event_level")
    if scores is None:
        return _BINARY[event_of(data, given, metric, matters)]
    if data.rows.estimate.shape[1:] != (2,) or (data.levels.declared and not scores.both):
        check_event_column(data, event := event_of(data, given, metric), stated=given is not None)
        return _BINARY[event]
    check_column_per_class(data)
    rows = None if scores.both else data.rows.map(partial(check_complementary, data.names[1]))
    return Settled("binary", event_of(data, given, metric, matters), rows=rows)


def event_of(data: Data, given: object, metric: str, matters: bool = True) -> int:
    """Read `event_level`: "first", "second" or the label itself. If it `matters`, plain labels need one."""
    levels = data.levels
    if given is None:
        if levels.declared or levels.event is not None:
            return levels.event or 0
        if matters:
            raise InputError(_ask_for_event(data, metric))
        return int(data.scores is not None)  # a rare second class has the more exact column
    if isinstance(given, str) and given in _POSITIONS:
        event = _POSITIONS[given]
        if not levels.declared and given in levels.names and levels.names.index(given) != event:
            raise InputError(
                f"`event_level` {given!r} is both a position and one of the labels {listing(levels.names)}. "
                "Put the event first with rf.factor(x, levels=[...])."
            )
        if matters and levels.doubted and given not in levels.names:
            raise InputError(
                f"`{data.names[0]}` {levels.lost_order}, so none is {given}. Name the event: {_either(data)}."
            )
        return event
    if (event := levels.find(given)) < 0:
        raise InputError(
            f"`event_level` is {given!r}. Use 'first', 'second' or a class: {listing(levels.values)}."
        )
    return event


def _ask_for_event(data: Data, metric: str) -> str:
    which = "which"
    if data.scores is not None and data.rows.width == 1:
        which = f"whose probability `{data.names[1]}` is"
    return (
        f"`{data.names[0]}` has plain labels ({listing(data.levels.values)}), and {metric}() depends on which is "
        f"the event: R takes the first, scikit-learn the second. Say {which}: {_either(data)}."
    )


def _either(data: Data) -> str:
    """Both classes, as the choice is not ours; or the one that a column's name points to."""
    values, naming = data.levels.values, data.naming
    if naming is not None and len(naming.classes) == 1 and naming.classes[0] >= 0 and not naming.firm:
        values = (values[naming.classes[0]],)
    return " or ".join(f"event_level={value!r}" for value in values)


def check_event_column(data: Data, event: int, stated: bool | None = None) -> None:
    """Refuse anything but one column, and one whose name points to the class that is not the event.

    A `stated` event overrules a name that is not firm. It is None where the function has no `event_level`.
    """
    levels, estimate = data.levels, data.names[1]
    if (count := data.rows.width) != 1:
        raise InputError(
            f"`{estimate}` has {count} columns, but with two classes this metric takes one. "
            f"Pass the column of the event, {levels.names[event]!r}."
        )
    if (naming := data.naming) is None or naming.classes[0] != 1 - event or (stated and not naming.firm):
        return
    other, wanted = levels.values[1 - event], levels.values[event]
    if naming.firm:
        fix = "" if stated is None else f", or set event_level={other!r}"
        raise InputError(
            f"`{estimate}` is named after {other!r}, but must score the event, {wanted!r}. Pass its column{fix}."
        )
    fix = f"Say whose probability it is: event_level={other!r} or event_level={wanted!r}"
    raise InputError(
        f"`{estimate}` is named {naming.names[0]!r}, which points to {other!r}, but must score the "
        f"event, {wanted!r}. {'Pass the column of the event, under its name' if stated is None else fix}."
    )


def check_column_per_class(data: Data) -> None:
    """Columns pair with levels by position. Refuse a wrong number, and any sign of another order."""
    levels, naming, (truth, estimate) = data.levels, data.naming, data.names[:2]
    if (count := data.rows.width) != (classes := len(levels.names)):
        raise InputError(
            f"`{estimate}` has {count} column{'s' * (count != 1)} but `{truth}` has {classes} "
            f"class{'es' * (classes != 1)} ({listing(levels.names)}). Give one column for each class, in that "
            f"order; declare classes that do not occur with rf.factor({truth}, levels=[...])."
        )
    if naming is not None and naming.contradicts:
        raise InputError(
            f"`{estimate}` has the names {listing(naming.names)} but the levels of `{truth}` are "
            f"{listing(levels.names)}, and they pair by position. Put the columns in the order of the levels."
        )
    if levels.declared or (naming is not None and naming.classes == tuple(range(classes))):
        return
    if levels.doubted or (levels.is_text and list(levels.names) != sorted(levels.names)):
        doubt = (
            levels.lost_order
            if levels.doubted
            else f"has plain labels that R orders {listing(levels.names)} but scikit-learn orders "
            f"{listing(sorted(levels.names))}"
        )
        raise InputError(
            f"`{truth}` {doubt}, so the columns of `{estimate}` could be in another. Name each column after its "
            f"class, or list the classes in the columns' order with rf.factor({truth}, levels=[...])."
        )


def check_complementary(name: str, rows: Rows) -> Rows:
    """Two columns stand for one model only if they sum to 1. Rows that are not finite pass."""
    for part in slices(len(rows)):
        total = np.add(rows.estimate[part, 0], rows.estimate[part, 1], dtype=np.float64)
        if (off := (abs(total - 1) > SUM_TOLERANCE) & np.isfinite(total)).any():
            raise InputError(
                f"Row {part.start + off.argmax()} of `{name}` sums to {total[off.argmax()]:.8g}, not 1, so these are "
                "not the probabilities of two classes. Normalise them, or pass one class's column alone."
            )
    return rows
