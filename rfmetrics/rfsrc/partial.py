"""Partial effects that R's ``partial()`` computed, ready to plot."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from rfmetrics.docstrings import documented
from rfmetrics.inputs.options import flag, number
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.differences import differs
from rfmetrics.rbase.record import Record
from rfmetrics.rfsrc.nodes import check, numbers, part, texts
from rfmetrics.rfsrc.targets import class_position, refuse_unused, response_name
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ForestResult


@r_arithmetic
@documented
def get_partial_plot_data(
    o: ForestResult, target: int | str | None = None, m_target: str | None = None, granule: bool = False
) -> Record:
    """The mean prediction at each value of a predictor. Mirrors ``get.partial.plot.data()``.

    Missing predictions are left out of a mean.

    Parameters
    ----------
    o : dict
        What R's ``partial()`` returned, from `read_rds`.
    target : int or str
        A class, by name or by its place from 1, or the status of a competing event. By default the first.
    granule : bool
        If True nothing is averaged: each value of ``x`` is repeated for every training row.

    Returns
    -------
    Record
        The predictor's values ``x``, the predictions ``yhat``, and ``partial.time``. For curves, ``yhat`` has a
        column for each of those times.

    >>> o = {"partial.values": [0, 5], "regrOutput": {"y": np.array([[1.0, 4], [2, 8]])}}
    >>> rf.get_partial_plot_data(o).yhat
    array([1.5, 6. ])
    """
    if not isinstance(o, Mapping) or o.get("partial.values") is None:
        raise InputError(
            "`o` holds no partial effects. Save the result of R's partial() with saveRDS(), and pass what "
            "rf.read_rds() gives."
        )
    x = numbers(o, "partial.values").astype(np.float64)
    times = None if o.get("partial.time") is None else numbers(o, "partial.time").astype(np.float64)
    effects = (
        _of_response(o, target, m_target) if o.get("survOutput") is None else _of_event(o, target, m_target)
    )
    check(effects.shape[-1] == len(x), "its effects do not fit 'partial.values'")
    by_value = np.moveaxis(effects, -1, 0)
    if flag(granule, "granule"):
        x, yhat = np.repeat(x, len(effects)), by_value.copy().reshape(-1, *by_value.shape[2:])
    else:
        known = ~np.isnan(by_value)
        yhat = by_value.sum(axis=1, where=known) / known.sum(axis=1)
    return Record({"x": x, "yhat": yhat, "partial.time": times})


def _array(value: object, *allowed_axes: int) -> Array:
    array = np.asarray(value)
    check(array.ndim in allowed_axes and array.dtype.kind in "if", "its effects have the wrong shape")
    return array


def _of_response(o: ForestResult, target: int | str | None, m_target: str | None) -> Array:
    classes, means = (
        x if isinstance(x := o.get(name), Mapping) else {} for name in ("classOutput", "regrOutput")
    )
    names = [
        name for name in texts(o.get("yvar.names")) or [*classes, *means] if name in classes or name in means
    ]
    check(bool(names), "it has no effects")
    name = response_name(m_target, names)
    if name in means:
        refuse_unused("for a numeric response", target=target)
        return _array(means[name], 2)
    effects = _array(classes[name], 3)
    # The first column, "all", is no class.
    levels = texts(getattr(classes[name], "dimnames", [None, None])[1])[1:]
    check(0 < len(levels) == effects.shape[1] - 1, "its effects do not name their classes")
    return effects[:, 1 + class_position(target, levels)]


def _of_event(o: ForestResult, target: int | str | None, m_target: str | None) -> Array:
    refuse_unused("for a survival forest", m_target=m_target)
    if texts(part(o, "family")) != ("surv-CR",):
        refuse_unused("without competing risks", target=target)
        return _array(o["survOutput"], 2, 3)
    effects = _array(o["survOutput"], 3, 4)
    # They are listed as they first occur, but stored in order.
    listed = numbers(o.get("event.info"), "event.type").tolist()
    events = sorted(set(listed))
    check(len(events) == effects.shape[-2] > 0, "its effects do not fit its kinds of event")
    if target is not None and number(target, "target") not in events:
        raise InputError(f"`target` is {target!r}. Use the status of an event: {listing(map(int, events))}.")
    if target is not None and listed.index(target) != events.index(target):
        differs("partial-event-order", "get_partial_plot_data")
    return effects[..., 0 if target is None else events.index(target), :]
