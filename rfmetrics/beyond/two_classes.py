"""What the functions of one event's probability share: their checks, and the precision of their scores."""

from functools import partial

import numpy as np

from rfmetrics.engine import Options, Settled
from rfmetrics.engine.classes import Estimators
from rfmetrics.engine.source import Source
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.levels import MOST_CELLS
from rfmetrics.inputs.numbers import outside_0_to_1
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.summaries.rows import Array, Rows


def settle_scores(name: str, data: Data, options: Options, event_matters: bool = True) -> Settled:
    """For two classes and any scores."""
    if len(levels := data.levels.names) > 2:
        raise InputError(
            f"`{data.names[0]}` has {len(levels)} classes ({listing(levels)}), but {name}() takes two. "
            "Set one class against the rest, and pass its column alone."
        )
    return Estimators(event_matters=event_matters)(name, data, options)


def settle_probabilities(name: str, data: Data, options: Options, event_matters: bool = True) -> Settled:
    """For two classes and probabilities."""
    settled = settle_scores(name, data, options, event_matters)
    rows = data.rows if settled.rows is None else settled.rows
    return settled._replace(rows=rows.map(partial(_checked, name, data.names[1], settled.event)))


def _checked(name: str, argument: str, event: int, rows: Rows) -> Rows:
    if (stray := outside_0_to_1(rows.scores(event))) is not None:
        raise InputError(
            f"`{argument}` holds {stray}, but {name}() needs probabilities, from 0 to 1. "
            "Convert log odds or percentages first."
        )
    return rows


def as_stored(cuts: Array, source: Source, event: int) -> Array:
    """Cuts rounded as the event's scores were: a float32 0.7 is below the double 0.7, yet stands for it."""
    names = source.selected.columns
    column = source.frame.column(names[event if len(names) > 1 else 0], "columns")
    dtype = column.array.dtype if column.dictionary is None else np.asarray(column.dictionary.values).dtype
    return cuts.astype(dtype).astype(np.float64) if dtype.kind == "f" else cuts


def check_size(name: str, rows: Rows, points: int, argument: str) -> None:
    """Refuse a curve that would not fit in memory."""
    if rows.n_groups * points > MOST_CELLS:
        raise InputError(
            f"`{argument}` and `by` would give {name}() more than {MOST_CELLS:,} rows of results. Use fewer."
        )
