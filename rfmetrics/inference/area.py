"""Map accuracy and class areas from a sample that is stratified by mapped class (Olofsson et al. 2014)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.containers.column import Order
from rfmetrics.containers.frame import Text
from rfmetrics.inputs.levels import Levels, listed_levels
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.options import confidence_level, normal_multiplier
from rfmetrics.npel import classAcc
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.rbase.levels import level_name
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import IntoLabels

_METRICS = "overallAcc", "userAcc", "prodAcc", "area"


def _read_areas(areas: object, classes: Levels) -> "pd.Series[float]":
    if not isinstance(areas, Mapping | pd.Series):
        raise InputError(
            f"`areas` is a {type(areas).__name__}, which does not say whose each area is. Pass a dict or a Series "
            "from mapped class to area, such as {'bog': 1800, 'fen': 350}."
        )
    names = [
        level_name(key) if (code := classes.find(key)) < 0 else classes.names[code]
        for key, _ in areas.items()
    ]
    sizes = pd.Series(as_numbers([size for _, size in areas.items()], "areas", False), names, np.float64)
    if repeated := list(sizes.index[sizes.index.duplicated()]):
        raise InputError(f"`areas` names {listing(repeated)} more than once. Give each class one total.")
    if wrong := list(sizes.index[~(np.isfinite(sizes) & (sizes >= 0))]):
        raise InputError(
            f"`areas` is missing, infinite or negative for {listing(wrong)}. Give each its area."
        )
    return sizes


def _stratum_areas(areas: "pd.Series[float]", samples: "pd.Series[float]") -> Array:
    """The mapped area of each class of `samples`. It is 0 for a class that only the reference has."""
    mapped, sampled = areas.index[areas > 0], samples.index[samples > 0]
    if lacking := [name for name in sampled if name not in mapped]:
        raise InputError(
            f"`areas` has no area for {listing(lacking)}, which `pred` holds; it has {listing(mapped) or 'none'}. "
            "Give every mapped class its area."
        )
    if lacking := [name for name in mapped if name not in sampled]:
        raise InputError(
            f"`pred` has no sample of {listing(lacking)}, so nothing is known of that part of the map. Sample it, "
            "or leave it out of `areas` to assess the rest."
        )
    if sampled.empty:
        raise InputError("`pred` and `valid` have no complete rows. Pass the labels of the sample.")
    return np.asarray(areas.reindex(samples.index, fill_value=0.0))


@r_arithmetic
def _estimates_and_variances(counts: Array, areas: Array) -> tuple[Array, Array]:
    """In the order of `_METRICS`. `counts` has the mapped classes in rows."""
    total, samples = areas.sum(), counts.sum(axis=1, keepdims=True)
    weights, shares = areas[:, None] / total, counts / samples
    # Each cell's estimated share of the map, and its variance. Strata are sampled independently.
    cells = np.where(samples > 0, weights * shares, 0.0)
    spread = np.where(samples > 0, weights**2 * shares * (1 - shares) / (samples - 1), 0.0)
    user, cover = shares.diagonal(), cells.sum(axis=0)
    producer, own = cells.diagonal() / cover, spread.diagonal()
    omitted = np.where(np.eye(len(counts), dtype=bool), 0.0, spread).sum(axis=0)
    variances = [
        [own.sum()],
        user * (1 - user) / (samples[:, 0] - 1),
        ((1 - producer) ** 2 * own + producer**2 * omitted) / cover**2,
        spread.sum(axis=0) * total**2,
    ]
    return np.concatenate([[cells.trace()], user, producer, cover * total]), np.concatenate(variances)


def area_adjusted(
    pred: IntoLabels, valid: IntoLabels, areas: Mapping[Any, float] | pd.Series, *, level: float = 0.95
) -> pd.DataFrame:
    """A map's accuracy and the true area of each class, from a sample stratified by mapped class.

    `pred` and `valid` are the mapped and the reference labels, as in `classAcc`, and `areas` maps each mapped
    class to its area. A cell's share of the map is ``p[i, j] = areas[i] / total * n[i, j] / n[i, :].sum()``.
    ``overallAcc``, ``userAcc`` and ``prodAcc`` are `classAcc`'s ratios of these shares, and ``area`` is
    ``total * p[:, j].sum()``. Standard errors follow Olofsson et al. (2014), and the interval is the estimate
    plus or minus a normal multiple of them.

    A ratio of nothing is NA. So, with a warning, is any standard error that needs a class with one sample.

    >>> pred = np.repeat(["bog", "fen"], 50)
    >>> valid = np.repeat(["bog", "fen", "bog", "fen"], [40, 10, 5, 45])
    >>> rf.area_adjusted(pred, valid, {"bog": 200, "fen": 800}).round(2).tail(2)
      .metric .level  .estimate  .std_err  .lower  .upper
    5    area    bog      240.0     36.14  169.17  310.83
    6    area    fen      760.0     36.14  689.17  830.83
    """
    multiplier = normal_multiplier(confidence_level(level))
    table = classAcc(pred, valid, continuous=False).confMatrix
    given = _read_areas(areas, listed_levels(table.index, "pred", Order.PLAIN))
    samples = table.sum(axis=1)
    estimates, variances = _estimates_and_variances(table.to_numpy(), _stratum_areas(given, samples))
    if single := list(samples.index[samples == 1]):
        warn(f"area_adjusted(): `pred` has one sample of {listing(single)}, and a standard error needs two.")
    errors, classes = np.sqrt(variances), len(table)
    numbers = {
        ".estimate": estimates,
        ".std_err": errors,
        ".lower": estimates - multiplier * errors,
        ".upper": estimates + multiplier * errors,
    }
    labels = {
        ".metric": Text(_METRICS, np.repeat(range(4), [1, classes, classes, classes])).array(),
        ".level": Text([*table.index, None], np.append(classes, np.tile(range(classes), 3))).array(),
    }
    return pd.DataFrame(labels | {name: np.where(np.isnan(x), NA, x) for name, x in numbers.items()})
