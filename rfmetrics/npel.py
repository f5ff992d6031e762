"""NPEL.Classification's ``classAcc``."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import adapt, column_of
from rfmetrics.containers.column import Column, Order
from rfmetrics.engine import Metric
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.kinds import CLASS
from rfmetrics.inputs.labels import as_labels, check_comparable
from rfmetrics.inputs.levels import listed_levels, union_levels
from rfmetrics.inputs.names import check_named_in_order
from rfmetrics.inputs.numbers import holds_numbers
from rfmetrics.inputs.options import flag
from rfmetrics.inputs.readers import Reader, numeric_data
from rfmetrics.inputs.vectors import cells, element_names
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.differences import differs
from rfmetrics.rbase.levels import level_name, level_order, plain_label
from rfmetrics.rbase.missing import NA, is_not_available
from rfmetrics.rbase.record import Record
from rfmetrics.summaries.confusion import CONFUSION_TABLE
from rfmetrics.summaries.grouping import MISSING, CountLabels
from rfmetrics.summaries.losses import SQUARED_ERROR
from rfmetrics.summaries.moments import TRUTH_MOMENTS
from rfmetrics.summaries.requests import summarise
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.summaries.sums import SumAvailableLoss
from rfmetrics.typing import IntoLabels, IntoNumbers

_NAMES = "valid", "pred", "weights"
_LEADING_ZEROS = re.compile(r"(?<![0-9])0+")

#: The names of classes 1, 2, ..., or a mapping from each class to its name.
ClassNames = IntoLabels | Mapping[Any, str]


@Metric("classAcc", CLASS, package="NPEL.Classification").public
def classAcc(
    pred: IntoLabels,
    valid: IntoLabels,
    weights: IntoNumbers | None = None,
    classNames: ClassNames | None = None,
    *,
    continuous: bool | None = None,
) -> Record:
    """The accuracy of a map. Mirrors ``classAcc()``.

    For classes, a ratio of nothing is NaN. Classes that neither input holds are dropped, and the rest are
    sorted, as numbers if all are. For numbers, a missing value gives NA.

    Parameters
    ----------
    pred : array-like
        The mapped classes or numbers. The predictions come first here, unlike in yardstick.
    valid : array-like
        The reference values at the same places.
    weights : array-like
        How much each sample counts in ``confMatrix``. For classes only.
    continuous : bool
        Whether the values are numbers and not classes. By default `pred` decides, but whole numbers could be
        either: set this, or make them a factor.

    Returns
    -------
    Record
        For classes: ``confMatrix`` (predictions in rows), ``userAcc`` (diagonal / row total), ``prodAcc``
        (diagonal / column total), ``classLevelAcc`` (diagonal / the union of both), ``overallAcc`` and ``kappa``.
        For numbers: ``overallAcc``, which is 1 - SS residual / SS total, and ``mse``.

    >>> rf.classAcc(["bog", "bog", "fen"], ["bog", "fen", "fen"]).userAcc
    bog    0.5
    fen    1.0
    dtype: float64
    """
    mapped = adapt(pred, "pred")
    if holds_numbers(mapped, "pred") if continuous is None else flag(continuous, "continuous"):
        if weights is not None:
            raise InputError(
                "`weights` apply to classes only, and `pred` holds numbers. Use ys.rsq_trad_vec()."
            )
        if classNames is not None:
            warn("`classNames` is ignored: `pred` holds numbers, not classes.")
        return _of_numbers(numeric_data(valid, mapped, names=_NAMES).rows, check_whole=continuous is None)
    table, classes = map_confusion(map_data(valid, mapped, weights, _NAMES))
    result = _of_classes(table, named_classes(classes, classNames))
    if "0" in "".join(classes) and len({_LEADING_ZEROS.sub("", name) for name in classes}) < len(classes):
        differs("classacc-zeros-in-labels", "classAcc")
    return result


def _classes(valid: Column, pred: Column, weights: Array | None, names: Sequence[str]) -> Data:
    """Unlike the other packages' inputs, these two need not share their levels."""
    observed, predicted = as_labels(valid, names[0]), as_labels(pred, names[1])
    if not (observed.levels.declared or predicted.levels.declared):
        check_comparable(observed.levels, predicted.levels, names)
    levels = union_levels(observed.levels, predicted.levels, names)
    truth, estimate = observed.relevel(levels).codes, predicted.relevel(levels).codes
    return Data(Rows(truth, estimate, weights, len(levels.names) or 1, predicts_classes=True), names, levels)


map_data = Reader(_classes, 2)


def map_confusion(data: Data) -> tuple[Array, list[str]]:
    """`[..., mapped, reference]` for the classes that occur, sorted; and their names."""
    levels = data.levels
    table = summarise(data.rows, [CONFUSION_TABLE])[0].table.swapaxes(-1, -2)
    used = np.atleast_2d(table.sum(axis=-2) + table.sum(axis=-1)).any(axis=0)
    if not used.all():  # a class may still stand beside a missing label, or have no weight
        for seen in summarise(data.rows, [CountLabels(), CountLabels(predicted=True)]):
            used |= seen[:-1] > 0
    codes = np.flatnonzero(used)
    names = [levels.names[code] for code in codes]
    order = level_order(_as_numbers(names) or names)
    return table[..., codes[order, None], codes[order]], [names[position] for position in order]


def _as_numbers(names: list[str]) -> list[float] | None:
    try:
        numbers = [float(name) for name in names]
    except ValueError:
        return None
    return None if any(map(math.isnan, numbers)) or any("_" in name for name in names) else numbers


def named_classes(classes: list[str], class_names: ClassNames | None) -> list[str]:
    """The classes under their `classNames`."""
    if class_names is None:
        return classes
    if isinstance(class_names, Mapping):
        return _looked_up(classes, class_names)
    column = column_of(class_names, "classNames")
    names = list(map(str, cells(column, "classNames")))
    check_named_in_order(keys := element_names(column), range(1, len(names) + 1), "classNames", "the classes")
    if keys is not None:
        places = list(map(listed_levels(keys, "classNames", Order.PLAIN).find, classes))
        if min(places, default=-1) >= 0 and [str(place + 1) for place in places] != classes:
            raise InputError(
                "`classNames` is indexed by the classes, but a vector names them by position. Pass it with "
                ".to_dict() to go by the index, or .to_list() to go by position."
            )
    numbers = _as_numbers(classes)
    if numbers is None:
        warn("`classNames` is ignored: it names numbered classes, and these have text labels.")
    elif not all(number.is_integer() and 1 <= number <= len(names) for number in numbers):
        warn(f"`classNames` is ignored: it names the classes 1 to {len(names)}, and the data has others.")
    else:
        return [names[int(number) - 1] for number in numbers]
    return classes


def _looked_up(classes: list[str], legend: Mapping[Any, str]) -> list[str]:
    find = listed_levels(classes, "pred", Order.PLAIN).find
    names: dict[int, str] = {}
    for key, name in legend.items():
        if (code := find(key)) < 0 or plain_label(name) is None:
            continue
        if names.setdefault(code, level_name(name)) != level_name(name):
            raise InputError(f"`classNames` gives the class {classes[code]!r} two names. Keep one.")
    if lacking := [own for code, own in enumerate(classes) if code not in names]:
        raise InputError(
            f"`classNames` has no name for {listing(lacking)}; its keys are {listing(legend) or 'none'}. Map every "
            "class in the data to its name."
        )
    found = pd.Index([names[code] for code in range(len(classes))])
    if found.has_duplicates:
        raise InputError(
            f"`classNames` calls more than one class {found[found.duplicated()][0]!r}. Give each its own name or, "
            "to merge classes, recode the labels."
        )
    return list(found)


@r_arithmetic
def _of_classes(table: Array, classes: list[str]) -> Record:
    index = pd.Index(classes)
    correct, predicted, observed, total = table.diagonal(), table.sum(axis=1), table.sum(axis=0), table.sum()
    overall, chance = correct.sum() / total, (predicted * observed).sum() / total**2
    return Record(
        {
            "confMatrix": pd.DataFrame(table, index, index, copy=False),
            "userAcc": pd.Series(correct / predicted, index, copy=False),
            "prodAcc": pd.Series(correct / observed, index, copy=False),
            "classLevelAcc": pd.Series(correct / (predicted + observed - correct), index, copy=False),
            "overallAcc": float(overall),
            "kappa": float((overall - chance) / (1 - chance)),
        }
    )


def _fraction(rows: Rows) -> Array:
    """Zero for a whole number, which an infinite one is not."""
    return np.where(np.isinf(rows.estimate), 1.0, rows.estimate - np.rint(rows.estimate))


def _is_na(rows: Rows) -> Array:
    return np.asarray(is_not_available(rows.truth) | is_not_available(rows.estimate), dtype=np.float64)


@r_arithmetic
def _of_numbers(rows: Rows, check_whole: bool) -> Record:
    fractions = SumAvailableLoss(_fraction, squared=True)
    squares, moments, fractional, missing = summarise(
        rows, [SQUARED_ERROR, TRUTH_MOMENTS, fractions, MISSING]
    )
    if check_whole and fractional.weight and not fractional.total:
        raise InputError(
            "`pred` holds only whole numbers, which could be class codes or measurements. "
            "For classes pass rf.factor(pred); for measurements pass continuous=True."
        )
    if missing:
        value = NA if summarise(rows, [SumAvailableLoss(_is_na)])[0].total else math.nan
        return Record({"overallAcc": value, "mse": value})
    return Record(
        {"overallAcc": float(1 - squares.total / moments.truth.squares), "mse": float(squares.mean)}
    )
