"""Whether case weights count rows, on which an interval depends."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from rfmetrics.engine.source import Source, TableSource
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.summaries.rows import Array

WeightsAre = Literal["frequency", "importance"]


def meaning_of_weights(source: Source, data: Sequence[Data], weights_are: str | None) -> str | None:
    """What the caller or the column says. None if neither does, and the weights cannot be counts."""
    columns = {source.selected_for(options).weights for _, options in source.members}
    if (
        weights_are is not None
        and choice(weights_are, "weights_are", get_args(WeightsAre))
        and columns == {None}
    ):
        raise InputError(
            "`weights_are` was given without `case_weights`. Name the column of weights, or leave it out."
        )
    if weights_are is None and len(columns) == 1:
        weights_are = source.frame.weights_are(next(iter(columns)))
    weights = weights_in_memory(data)
    if weights_are is None and not isinstance(source, TableSource) and any(map(_could_be_counts, weights)):
        raise InputError(
            "`case_weights` are whole numbers, which could be counts or importances, and the interval depends "
            'on which. Pass weights_are="frequency" if a row of weight 5 stands for 5 observed cases, or '
            'weights_are="importance" if it is one case that matters 5 times as much.'
        )
    if weights_are == "frequency" and len(columns) > 1:
        raise InputError(
            "Frequencies count the rows of every member, but a tweak has other `case_weights`. Call it alone."
        )
    return weights_are


def weights_in_memory(data: Sequence[Data]) -> list[Array]:
    return [own.rows.weights for own in data if own.rows.weights is not None and own.rows.in_memory]


def _could_be_counts(weights: Array) -> bool:
    return bool((weights > 1).any() and not (weights > np.floor(weights)).any())


def check_whole(weights: Array) -> None:
    """Refuse frequencies with fractions."""
    if (fractional := weights > np.floor(weights)).any():
        raise InputError(
            f"`case_weights` holds {weights[fractional][0]}, but frequencies are whole numbers. "
            'If these weights do not count cases, pass weights_are="importance".'
        )
