"""--levels and --event, which arrive as text, in the type of the file's labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.files.cells import plain_values
from rfmetrics.inputs.labels import Labels, as_labels, declared_levels, factor, like
from rfmetrics.rbase.conditions import InputError, listing


def _labels(column: Any) -> Labels:
    """Of a Dask column, only the distinct ones."""
    values = column if isinstance(column, pd.Series) else column.drop_duplicates().compute()
    return as_labels(values, str(column.name))


def with_levels(frame: Any, names: Sequence[str], texts: Sequence[str], ordered: bool) -> Any:
    """Make these columns factors. A label that is not among the levels would become missing, so it is refused."""
    found = {name: _labels(frame[name]) for name in names}
    is_text = any(labels.levels.is_text for labels in found.values())
    levels = list(texts) if is_text else list(plain_values(texts).values())
    declared, factors = declared_levels(levels), {}
    for name, labels in found.items():
        own = like(labels, declared).levels
        unlisted = np.flatnonzero(~np.isin(own.names, declared.names))
        if strays := [own.values[code] for code in unlisted if not own.declared or code in labels.codes]:
            raise InputError(
                f"{name!r} holds {listing(strays)}, which --levels does not list. List every class."
            )
        factors[name] = factor(labels if isinstance(frame, pd.DataFrame) else frame[name], levels, ordered)
    if isinstance(frame, pd.DataFrame):  # assign() would copy every column in pandas 2
        return pd.DataFrame({name: frame[name].array for name in frame} | factors, copy=False)
    return frame.assign(**factors)


def event_level(event: str, truth: Any) -> Any:
    """The library's `event_level`, which takes "first" and "second" for places."""
    if event in ("first", "second") and event in _labels(truth).levels.names:
        raise InputError(
            f"--event {event} could be the class or its place. Leave it out, and put the event first in --levels."
        )
    value = plain_values([event])[event]
    is_label = value != event and truth.dtype.kind == "O" and event in _labels(truth).levels.names
    return event if is_label else value
