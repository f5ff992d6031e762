"""Map accuracy and class areas from a stratified sample (Olofsson et al. 2014; Stehman 2014)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rfmetrics.containers.frame import Text
from rfmetrics.docstrings import documented
from rfmetrics.inference.map_samples import MapSample, read_sample, stratum_areas
from rfmetrics.inputs.options import confidence_level, normal_multiplier
from rfmetrics.npel import ClassNames, named_classes
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import HasTable, IntoLabels

_METRICS = "overallAcc", "userAcc", "prodAcc", "area"
_TOTAL, _USER, _PRODUCER = "Total", "User's accuracy", "Producer's accuracy"

#: The area of each stratum, in any unit.
Areas: TypeAlias = Mapping[Any, float] | pd.Series


@r_arithmetic
def _ratio(hits: Array, cases: Array, sizes: Array, weights: Array) -> tuple[Array, Array]:
    """The share of `cases` that are `hits`, from their counts `[stratum, ratio]`, and its linearised variance."""
    sizes, weights = np.maximum(sizes, 1), weights / np.maximum(sizes, 1)
    whole = (weights * cases).sum(axis=0)
    ratio, misses, others = (weights * hits).sum(axis=0) / whole, cases - hits, sizes - cases
    # A sample's residual is 1 - ratio, -ratio or 0. Summed over pairs of samples, nothing cancels.
    pairs = hits * misses + others * (hits * (1 - ratio) ** 2 + misses * ratio**2)
    return ratio, np.where(weights > 0, weights**2 * pairs / (sizes - 1), 0.0).sum(axis=0) / whole**2


def _estimates_and_variances(sample: MapSample, areas: Array) -> tuple[Array, Array]:
    """In the order of `_METRICS`."""
    counts, total = sample.counts, areas.sum()
    sizes, weights = sample.sizes.to_numpy()[:, None], areas[:, None] / total
    if sample.strata is None:  # a class's user's accuracy needs no stratum but its own
        hits, observed = np.diag(counts.diagonal()), counts
        user = _ratio(counts.diagonal()[None], sizes.T, sizes.T, weights.T)
    else:
        hits, observed = counts.diagonal(axis1=1, axis2=2), counts.sum(axis=1)
        user = _ratio(hits, counts.sum(axis=2), sizes, weights)
    overall = _ratio(hits.sum(axis=1, keepdims=True), sizes, sizes, weights)
    producer, cover = _ratio(hits, observed, sizes, weights), _ratio(observed, sizes, sizes, weights)
    estimates, variances = np.hstack([overall, user, producer, (cover[0] * total, cover[1] * total**2)])
    return estimates, variances


@documented
def area_adjusted(
    pred: IntoLabels | HasTable,
    valid: IntoLabels | None = None,
    areas: Areas | None = None,
    strata: IntoLabels | None = None,
    *,
    classNames: ClassNames | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """A map's accuracy and the true area of each class, from a stratified random sample.

    A sample stands for its stratum's area over the number of samples there. Standard errors follow Olofsson
    et al. (2014) and Stehman (2014), without the finite population correction, as `areas` need not count pixels.
    The interval is the estimate plus or minus a normal multiple of them.

    A ratio of nothing is NA. So, with a warning, is any standard error that needs a stratum with one sample.

    Parameters
    ----------
    areas
        It must be given.

    Returns
    -------
    DataFrame
        ``.metric``, the class ``.level``, ``.estimate``, ``.std_err``, ``.lower`` and ``.upper``. The metrics are
        `classAcc`'s ``overallAcc``, ``userAcc`` and ``prodAcc`` with those weights, and each class's true ``area``.

    >>> pred = np.repeat(["bog", "fen"], 50)
    >>> valid = np.repeat(["bog", "fen", "bog", "fen"], [40, 10, 5, 45])
    >>> rf.area_adjusted(pred, valid, {"bog": 200, "fen": 800}).round(2).tail(2)
      .metric .level  .estimate  .std_err  .lower  .upper
    5    area    bog      240.0     36.14  169.17  310.83
    6    area    fen      760.0     36.14  689.17  830.83
    """
    multiplier = normal_multiplier(confidence_level(level))
    sample = read_sample(pred, valid, strata)
    estimates, variances = _estimates_and_variances(sample, stratum_areas(areas, sample))
    if single := [name for name, size in sample.sizes.items() if size == 1]:
        warn(
            f"area_adjusted(): `{sample.stratified_by}` has one sample of {listing(single)}, and a standard error "
            "needs two."
        )
    errors, classes = np.sqrt(variances), len(sample.classes)
    numbers = {
        ".estimate": estimates,
        ".std_err": errors,
        ".lower": estimates - multiplier * errors,
        ".upper": estimates + multiplier * errors,
    }
    labels = {
        ".metric": Text(_METRICS, np.repeat(range(4), [1, classes, classes, classes])).array(),
        ".level": Text(
            [*named_classes(sample.classes, classNames), None], np.append(classes, np.tile(range(classes), 3))
        ).array(),
    }
    return pd.DataFrame(labels | {name: np.where(np.isnan(x), NA, x) for name, x in numbers.items()})


@r_arithmetic
def _with_margins(cells: Array, classes: list[str]) -> pd.DataFrame:
    cells = np.vstack([cells, cells.sum(axis=0)])
    hits, mapped = np.append(cells.diagonal(), cells.trace()), cells.sum(axis=1)
    observed = np.append(cells[-1], mapped[-1])
    table = pd.DataFrame(cells, pd.Index([*classes, _TOTAL], name="Map"), classes)
    margins = {_TOTAL: mapped, _USER: hits / mapped, _PRODUCER: hits / observed}
    return pd.concat([table, pd.DataFrame(margins, table.index)], axis=1).rename_axis(columns="Reference")


@documented
def error_matrix(
    pred: IntoLabels | HasTable,
    valid: IntoLabels | None = None,
    areas: Areas | None = None,
    strata: IntoLabels | None = None,
    *,
    classNames: ClassNames | None = None,
) -> pd.DataFrame:
    """A map's error matrix for a report, with totals and each class's user's and producer's accuracy.

    Without `areas` the cells count samples, and the accuracies are `classAcc`'s; with them the cells are
    estimated shares of the whole area, and the accuracies are `area_adjusted`'s. A ratio of nothing is NaN.

    Returns
    -------
    DataFrame
        Mapped classes in rows and reference classes in columns, then "Total", "User's accuracy" and "Producer's
        accuracy". In the row of totals both of those are the overall accuracy.

    >>> rf.error_matrix(["bog", "bog", "bog", "fen"], ["bog", "bog", "fen", "fen"]).round(2)
    Reference  bog  fen  Total  User's accuracy  Producer's accuracy
    Map
    bog          2    1      3             0.67                 1.00
    fen          0    1      1             1.00                 0.50
    Total        2    2      4             0.75                 0.75
    """
    sample = read_sample(pred, valid, strata)
    classes = named_classes(sample.classes, classNames)
    if clash := [name for name in classes if name in (_TOTAL, _USER, _PRODUCER)]:
        raise InputError(
            f"A class is called {clash[0]!r}, as a margin of the table is. Rename it with `classNames`."
        )
    if areas is None and strata is None:
        return _with_margins(sample.counts.astype(np.int64), classes)
    extents = stratum_areas(areas, sample)
    weights = extents / extents.sum() / np.maximum(sample.sizes.to_numpy(), 1)
    shares = weights[:, None] * sample.counts if strata is None else np.tensordot(weights, sample.counts, 1)
    return _with_margins(shares, classes)
