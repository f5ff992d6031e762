"""Exact ranked areas, by a sample sort.

A first pass samples the scores and picks cuts that split them into ranges. In a second, each partition
tallies its distinct scores and sends each to its range, with what lies above that range. Each range is then
ranked by itself.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd

from rfmetrics.distributed.progress import compute
from rfmetrics.distributed.tasks import ReadPart, map_and_merge, on_each
from rfmetrics.summaries.areas import Area, Contrast, Height, area_under, tally
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic

ROWS_PER_RANGE = 2_000_000
_LEAST_RANGES = 8
_ROWS_PER_SAMPLE = 4096
_LEAST_SAMPLES = 64
_AREA_COLUMNS = ["group", *Area._fields]


class _Cuts(NamedTuple):
    """The group and the score at which each range but the first begins. Both come from a real row."""

    group: Array
    score: Array


def partitioned_area(
    empty: Rows, parts: Sequence[Any], read: ReadPart, contrast: Contrast, height: Height
) -> Area:
    """`read` turns each of the delayed `parts` into rows like the `empty` ones."""
    sample = map_and_merge(partial(_sample, read, contrast), np.concatenate, parts)
    area = np.zeros((len(Area._fields), empty.n_groups))
    if len(sample):
        cuts = _cuts(sample, len(parts))
        no_cuts = _Cuts(np.zeros(0, np.intp), np.zeros(0))
        tallies = dd.from_delayed(
            on_each(partial(_ranged_tally, read, contrast, cuts), parts),
            meta=_tally_frame(empty, contrast, no_cuts),
            verify_meta=False,
        )
        ranges = tallies.set_index("range", divisions=list(range(len(cuts.score) + 2)))
        meta = pd.DataFrame(np.zeros((0, 4)), columns=_AREA_COLUMNS)
        groups, totals, *sides = compute(ranges.map_partitions(_range_area, height, meta=meta)).to_numpy().T
        np.add.at(area[0], groups.astype(np.intp), totals)
        for side, running in zip(area[1:], sides, strict=True):  # a group's last range has counted it all
            np.maximum.at(side, groups.astype(np.intp), running)
    return Area(*area.reshape(len(area), *empty.group_shape))


def _sample(read: ReadPart, contrast: Contrast, part: Any) -> Array:
    """Rows of (group, score, how many rows this one stands for)."""
    scored = contrast.select(read(part))
    length = len(scored.scores)
    size = min(length, max(length // _ROWS_PER_SAMPLE, _LEAST_SAMPLES))
    at = np.random.default_rng(length).choice(length, size, replace=False)
    groups = np.zeros(size) if scored.groups is None else scored.groups[at]
    return np.column_stack([groups, scored.scores[at], np.full(size, length / max(size, 1))])


def _cuts(sample: Array, n_parts: int) -> _Cuts:
    group, score, stands_for = sample[np.lexsort((-sample[:, 1], sample[:, 0]))].T
    reached = stands_for.cumsum()
    n_ranges = max(int(np.ceil(reached[-1] / ROWS_PER_RANGE)), min(n_parts, _LEAST_RANGES))
    at = reached.searchsorted(reached[-1] * np.arange(1, n_ranges) / n_ranges)
    group, score = group[at], score[at]
    distinct = np.ones(len(at), bool)
    distinct[1:] = (group[1:] != group[:-1]) | (score[1:] != score[:-1])
    return _Cuts(group[distinct].astype(np.intp), score[distinct])


def _ranged_tally(read: ReadPart, contrast: Contrast, cuts: _Cuts, part: Any) -> pd.DataFrame:
    return _tally_frame(read(part), contrast, cuts)


def _tally_frame(rows: Rows, contrast: Contrast, cuts: _Cuts) -> pd.DataFrame:
    """The weight at each distinct score, negated for the negatives. A NaN score stands for all above a range."""
    scored = contrast.select(rows)
    score, tp, fp, group = tally(scored)
    starts, stops = group.searchsorted(cuts.group), group.searchsorted(cuts.group, side="right")
    spans = zip(starts, stops, cuts.score, strict=True)
    at = np.array(
        [stop - score[start:stop][::-1].searchsorted(cut, side="right") for start, stop, cut in spans],
        np.intp,
    )
    ranges = np.arange(len(at) + 1, dtype=np.int32)
    range_of_score = ranges.repeat(np.diff(at, prepend=0, append=len(score)))
    opens_group, has_above = np.diff(group, prepend=-1) != 0, at > starts
    pieces = []
    for running, sign in (tp, 1), (fp, -1):
        weight = np.where(opens_group, running, np.diff(running, prepend=0))
        held = np.flatnonzero(weight)
        pieces.append((range_of_score[held], group[held], score[held], sign * weight[held]))
        above = running[at[has_above] - 1]
        pieces.append((ranges[1:][has_above], cuts.group[has_above], above * np.nan, sign * above))
    columns = dict(
        zip(
            ("range", "group", "score", "weight"), map(np.concatenate, zip(*pieces, strict=True)), strict=True
        )
    )
    if scored.groups is None:
        del columns["group"]
    return pd.DataFrame(columns, copy=False)


@r_arithmetic
def _range_area(frame: pd.DataFrame, height: Height) -> pd.DataFrame:
    score, weight = frame["score"].to_numpy(), frame["weight"].to_numpy()
    outside = np.isnan(score)
    above = weight[outside].clip(min=0).sum(), -weight[outside].clip(max=0).sum()
    score, weight = score[~outside], weight[~outside]
    groups, first, count = None, 0, 1
    if "group" in frame and len(score):
        groups = frame["group"].to_numpy()[~outside]
        if frame["group"].min() < groups.min():  # the cut row's weight was lost in rounding
            above = 0.0, 0.0
        first, count = groups.min(), int(groups.max() - groups.min() + 1)
        groups = groups - first
    area = area_under(Ranking(Scored(score, weight > 0, abs(weight), groups, count)), height, above)
    return pd.DataFrame(np.column_stack([first + np.arange(count), *area]), columns=_AREA_COLUMNS)
