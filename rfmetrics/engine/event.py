"""Which of two classes is the event."""

from numbers import Real

import numpy as np

from rfmetrics.engine.metric import Call
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name

_POSITIONS = {"first": 0, "second": 1}


def settle_event(call: Call, matters: bool = True) -> None:
    """Read `event_level`: "first", "second" or the label itself. If it `matters`, plain labels need one."""
    levels, given = call.data.levels, call.options.get("event_level")
    if given is None:
        if matters and not levels.declared:
            raise InputError(
                f"`{call.data.names[0]}` has plain labels ({listing(levels.values)}), and {call.metric.name}() "
                "depends on which is the event: R takes the first, scikit-learn the second. "
                f"Say which, as in event_level={levels.values[-1]!r}, or make it a factor with rf.factor()."
            )
    elif isinstance(given, str) and given in _POSITIONS:
        call.event = _POSITIONS[given]
        if not levels.declared and given in levels.names and levels.names.index(given) != call.event:
            raise InputError(
                f"`event_level` {given!r} is both a position and one of the labels {listing(levels.names)}. "
                "Put the event first with rf.factor(x, levels=[...])."
            )
    elif (name := level_name(given)) in levels.names:
        call.event = levels.names.index(name)
    elif isinstance(given, Real | np.bool_) and given in levels.values:  # True and 1
        call.event = levels.values.index(given)
    else:
        raise InputError(
            f"`event_level` is {given!r}. Use 'first', 'second' or a class: {listing(levels.values)}."
        )
