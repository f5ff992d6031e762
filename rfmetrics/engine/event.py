"""Which of two classes is the event."""

from functools import partial

from rfmetrics.engine.call import Settled
from rfmetrics.engine.metric import Options
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.names import check_column_per_class, check_complementary, check_event_column, naming_of
from rfmetrics.rbase.conditions import InputError, listing

_POSITIONS = {"first": 0, "second": 1}
_BINARY = Settled("binary", 0), Settled("binary", 1)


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
    values, naming = data.levels.values, naming_of(data)
    if naming is not None and len(naming.classes) == 1 and naming.classes[0] >= 0 and not naming.firm:
        values = (values[naming.classes[0]],)
    return " or ".join(f"event_level={value!r}" for value in values)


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
