"""The kinds of survival metrics, and how each reads a frame. They share a set, in R's order."""

from collections.abc import Mapping, Sequence
from typing import Any

from rfmetrics.engine.metric import Kind
from rfmetrics.inputs.data import YARDSTICK_NAMES, Data
from rfmetrics.inputs.frames import get_column
from rfmetrics.inputs.numbers import select_scores
from rfmetrics.inputs.outcomes import ranking_data
from rfmetrics.inputs.survival_curves import curve_data, holds_tables
from rfmetrics.rbase.conditions import InputError, listing

_KEYS = ("static", "linear_pred", "risk")


def frame_weights(source: Any) -> Any:
    """The column of case weights, if one is named."""
    return None if source.weights is None else get_column(source.frame, source.weights, "case_weights")


def _truth(source: Any) -> Any:
    """A pair of columns, or one that holds a `Surv`."""
    if isinstance(source.truth, tuple | list) and len(source.truth) == 2:
        return tuple(get_column(source.frame, name, "truth") for name in source.truth)
    return get_column(source.frame, source.truth, "truth")


def _curves(source: Any, estimate: Any) -> Data:
    first = get_column(source.frame, source.columns[0], "columns") if len(source.columns) == 1 else None
    curves = first if holds_tables(first) else select_scores(source.frame, source.columns, "columns")
    return curve_data(_truth(source), curves, frame_weights(source), ("truth", "columns", "case_weights"))


def _ranking(key: str, source: Any, estimate: Any) -> Data:
    given = source.estimate
    if isinstance(given, Mapping):
        estimate = given.get(key, estimate)
        if estimate is None:
            raise InputError(
                f"`estimate` has the keys {listing(given)}, but this set also needs {key!r}. Add it."
            )
    elif (other := vars(source).setdefault("survival_estimate", key)) != key:
        raise InputError(
            "`estimate` is one column, but these metrics score different predictions. "
            f"Name each, as in estimate={{{other!r}: ..., {key!r}: ...}}."
        )
    return ranking_data(_truth(source), get_column(source.frame, estimate, "estimate"), frame_weights(source))


class _Ranking:
    """Reads one number a subject, from vectors or, under its key in `estimate`, from a frame."""

    def __init__(self, key: str) -> None:
        self.key = key

    def read(
        self, truth: Any, estimate: Any, weights: Any = None, names: Sequence[str] = YARDSTICK_NAMES
    ) -> Data:
        return ranking_data(truth, estimate, weights, names)

    def from_frame(self, source: Any, estimate: Any) -> Data:
        return _ranking(self.key, source, estimate)


DYNAMIC = Kind("dynamic_survival", "dynamic survival", "survival", 0, curve_data, True, _curves)
INTEGRATED = Kind("integrated_survival", "integrated survival", "survival", 0, curve_data, True, _curves)
STATIC, LINEAR_PRED, RISK = (
    Kind(
        f"{reader.key}_survival", f"{words} survival", "survival", rank, reader.read, False, reader.from_frame
    )
    for rank, (reader, words) in enumerate(
        zip(map(_Ranking, _KEYS), ("static", "linear predictor", "risk score"), strict=True), start=1
    )
)
