"""A map's validation sample, from labels or a published matrix: its counts in each stratum, and their areas."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rfmetrics.containers.adapters import adapt
from rfmetrics.containers.column import Column, Order
from rfmetrics.inference.frequencies import without_truth
from rfmetrics.inputs.data import Data
from rfmetrics.inputs.groups import Groups
from rfmetrics.inputs.labels import as_labels
from rfmetrics.inputs.levels import MOST_CELLS, listed_levels
from rfmetrics.inputs.numbers import as_numbers
from rfmetrics.inputs.partitioned import read_vectors
from rfmetrics.inputs.tables import axis_titles, side, table_data
from rfmetrics.inputs.vectors import check_paired
from rfmetrics.npel import map_confusion, map_data
from rfmetrics.rbase.conditions import InputError, listing
from rfmetrics.rbase.levels import level_name
from rfmetrics.summaries.rows import Array

_NAMES = "valid", "pred", "strata"
_MAP = re.compile(r"(?<![a-z])map(?![a-z])", re.IGNORECASE)
_TOTAL = re.compile(r"all|sum|(grand )?totals?", re.IGNORECASE)


class MapSample(NamedTuple):
    """`counts[stratum, mapped, reference]`. Without `strata` the first axis is absent: each row is a stratum."""

    counts: Array
    classes: list[str]
    strata: Sequence[str] | None = None

    @property
    def sizes(self) -> "pd.Series[float]":
        """The number of samples in each stratum."""
        names = self.classes if self.strata is None else self.strata
        return pd.Series(self.counts.sum(axis=tuple(range(1, self.counts.ndim))), list(names))

    @property
    def stratified_by(self) -> str:
        """The argument that holds the strata."""
        return "pred" if self.strata is None else "strata"


def read_sample(pred: object, valid: object, strata: object) -> MapSample:
    """Without `valid`, `pred` is a matrix of counts."""
    if valid is None:
        if strata is not None:
            raise InputError(
                "`strata` needs the labels of each sample, which a matrix does not hold. Pass `pred` and `valid`."
            )
        return _from_matrix(pred)
    if isinstance(valid, Mapping):
        raise InputError("`valid` is a mapping, not labels. After a matrix of counts, pass it as areas=.")
    if strata is None:
        return MapSample(*map_confusion(map_data(valid, pred, None, _NAMES)))
    given = {name: adapt(x, name) for name, x in zip(_NAMES, (valid, pred, strata), strict=True)}
    columns = [x for x in given.values() if isinstance(x, Column)]
    data = _in_strata(*columns) if len(columns) == len(given) else read_vectors(_in_strata, given, len(given))
    assert data.groups is not None
    counts, classes = map_confusion(data)
    names = data.groups.keys["strata"].dictionary.labels()
    return MapSample(counts[: len(names)], classes, list(map(level_name, names)))


def _in_strata(valid: Column, pred: Column, strata: Column) -> Data:
    data, labels = map_data(valid, pred, None, _NAMES), as_labels(strata, "strata")
    lengths = len(data.rows), len(data.rows), len(labels.codes)
    check_paired(_NAMES, lengths, (valid, pred, strata))
    codes, count = labels.codes, len(labels.levels.names) or 1
    if count * data.rows.classes**2 > MOST_CELLS:
        raise InputError(
            f"`strata` has {count:,} levels, too many for {data.rows.classes:,} classes. Check that all three "
            "inputs hold class labels."
        )
    if codes.min(initial=0) < 0:
        data, codes = data._replace(rows=without_truth(data.rows, codes < 0)), codes.clip(0)
    return data.grouped(Groups(codes, count, {"strata": labels.coded}))


def _from_matrix(matrix: object) -> MapSample:
    data = table_data(matrix, "pred", "For labels, pass `valid` too.")
    assert data.rows.weights is not None
    classes = list(data.levels.names)
    counts = data.rows.weights.astype(np.float64).reshape(len(classes), -1)
    if _TOTAL.fullmatch(classes[-1].strip()):
        raise InputError(f"`pred` has the totals {classes[-1]!r} as its last row and column. Leave them out.")
    if (counts % 1).any():
        raise InputError(
            "`pred` holds fractions, but must count samples. Pass the matrix of counts, not of shares."
        )
    rows, columns = axis_titles(matrix)
    if _side(rows) * _side(columns) != -1:
        raise InputError(
            f"`pred` has the axis titles {rows!r} and {columns!r}, which do not say which axis is the map's. Pass a "
            "DataFrame with .rename_axis(index='map', columns='reference'), or the reverse if the map is in columns."
        )
    return MapSample(counts if _side(rows) > 0 else counts.T, classes)


def _side(title: Hashable) -> int:
    return side(title) or int(bool(_MAP.search(str(title))))


def stratum_areas(areas: object, sample: MapSample) -> Array:
    """The area of each stratum. It is 0 for one without samples, such as a class that only the reference has."""
    sizes, argument = sample.sizes, sample.stratified_by
    given = _read_areas(areas, list(sizes.index), argument)
    mapped, sampled = given.index[given > 0], sizes.index[sizes > 0]
    if lacking := [name for name in sampled if name not in mapped]:
        raise InputError(
            f"`areas` has no area for {listing(lacking)}, which `{argument}` holds; it has "
            f"{listing(mapped) or 'none'}. Give each label of `{argument}` its area."
        )
    if lacking := [name for name in mapped if name not in sampled]:
        raise InputError(
            f"`{argument}` has no sample of {listing(lacking)}, so nothing is known of that part of the map. Sample "
            "it, or leave it out of `areas` to assess the rest."
        )
    if sampled.empty:
        raise InputError("`pred` and `valid` have no complete rows. Pass the labels of the sample.")
    return np.asarray(given.reindex(sizes.index, fill_value=0.0))


def _read_areas(areas: object, strata: list[str], argument: str) -> "pd.Series[float]":
    if not isinstance(areas, Mapping | pd.Series):
        fault = (
            "missing" if areas is None else f"a {type(areas).__name__}, which does not say whose each area is"
        )
        raise InputError(
            f"`areas` is {fault}. Pass a dict or a Series from each label of `{argument}` to its area, such as "
            "areas={'bog': 1800, 'fen': 350}."
        )
    find = listed_levels(strata, argument, Order.PLAIN).find
    names = [level_name(key) if (code := find(key)) < 0 else strata[code] for key, _ in areas.items()]
    sizes = pd.Series(as_numbers([size for _, size in areas.items()], "areas", False), names, np.float64)
    if repeated := list(sizes.index[sizes.index.duplicated()]):
        raise InputError(f"`areas` names {listing(repeated)} more than once. Give each one total.")
    if wrong := list(sizes.index[~(np.isfinite(sizes) & (sizes >= 0))]):
        raise InputError(
            f"`areas` is missing, infinite or negative for {listing(wrong)}. Give each its area."
        )
    return sizes
