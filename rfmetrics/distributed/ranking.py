"""Exact ranked areas, by a sample sort.

A first pass samples the scores and picks cuts that split them into ranges. In a second, each partition sorts its
scores and sends a piece to each range, with what lies above that range. Each range is then ranked by itself. A whole
piece is one cell of the frame that Dask shuffles, so the shuffle has no work to do row by row.
"""

import pickle
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from rfmetrics.distributed.progress import compute
from rfmetrics.distributed.tasks import ReadPart, map_and_merge, on_each
from rfmetrics.summaries.areas import Area, Contrast, Height, area_under
from rfmetrics.summaries.grouping import cumsum_within
from rfmetrics.summaries.ranking import Ranking, Scored
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic
from rfmetrics.summaries.sorting import descending, run_starts

if TYPE_CHECKING:
    from dask.delayed import Delayed

ROWS_PER_RANGE = 2_000_000
_LEAST_RANGES = 8
_ROWS_PER_SAMPLE = 4096
_LEAST_SAMPLES = 64
_AREA_COLUMNS = ["contrast", "height", "group", *Area._fields]


class _Cuts(NamedTuple):
    """The group and the score at which each range begins. Past the first, both come from a real row."""

    group: Array
    score: Array


class _Piece(NamedTuple):
    """The positives or the negatives of one partition in one range, and their weight `above` it in `first_group`."""

    scores: Array
    weights: Array | None
    groups: Array | None
    above: float
    first_group: int


def partitioned_areas(
    empty: Rows,
    parts: Sequence["Delayed"],
    read: ReadPart,
    contrasts: Sequence[Contrast],
    heights: Sequence[Height],
) -> list[list[Area]]:
    """For each contrast, the area of each height. `read` turns each of the `parts` into rows like the `empty` ones."""
    sample = map_and_merge(partial(_sample, read, contrasts), np.concatenate, parts)
    cuts = [_cuts(sample[sample[:, 0] == at, 1:], len(parts)) for at in range(len(contrasts))]
    sent = on_each(partial(_pieces_of_part, read, contrasts, cuts), parts)
    with dask.config.set({"dataframe.convert-string": False}):
        pieces = dd.from_delayed(sent, meta=_as_frame([]), verify_meta=False)
    ranges = pieces.set_index("range", divisions=list(range(sum(len(own.score) for own in cuts) + 1)))
    meta = pd.DataFrame(np.zeros((0, len(_AREA_COLUMNS))), columns=_AREA_COLUMNS)
    *place, totals, positives, negatives = (
        compute(ranges.map_partitions(_areas, heights, meta=meta)).to_numpy().T
    )
    areas, at = np.zeros((3, len(contrasts), len(heights), empty.n_groups)), tuple(np.array(place, np.intp))
    np.add.at(areas[0], at, totals)
    np.maximum.at(areas[1], at, positives)  # a group's last range has counted it all
    np.maximum.at(areas[2], at, negatives)
    by_height = np.moveaxis(areas, 0, 2).reshape(len(contrasts), len(heights), 3, *empty.group_shape)
    return [[Area(*area) for area in own] for own in by_height]


def _sample(read: ReadPart, contrasts: Sequence[Contrast], part: object) -> Array:
    """Rows of (contrast, group, score, how many rows this one stands for)."""
    rows, samples = read(part), []
    for number, contrast in enumerate(contrasts):
        scored = contrast.select(rows)
        length = len(scored.scores)
        size = min(length, max(length // _ROWS_PER_SAMPLE, _LEAST_SAMPLES))
        at = np.random.default_rng(length).choice(length, size, replace=False)
        groups = 0 if scored.groups is None else scored.groups[at]
        samples.append(
            np.column_stack(np.broadcast_arrays(number, groups, scored.scores[at], length / (size or 1)))
        )
    return np.concatenate(samples)


def _cuts(sample: Array, n_parts: int) -> _Cuts:
    group, score, stands_for = sample[np.lexsort((-sample[:, 1], sample[:, 0]))].T
    reached, total = stands_for.cumsum(), stands_for.sum()
    n_ranges = max(int(np.ceil(total / ROWS_PER_RANGE)), min(n_parts, _LEAST_RANGES, len(sample)), 1)
    at = reached.searchsorted(total * np.arange(1, n_ranges) / n_ranges)
    group, score = np.append(0, group[at]), np.append(np.inf, score[at])
    distinct = np.append(True, (group[1:] != group[:-1]) | (score[1:] != score[:-1]))
    return _Cuts(group[distinct].astype(np.intp), score[distinct])


def _pieces_of_part(
    read: ReadPart, contrasts: Sequence[Contrast], cuts: Sequence[_Cuts], part: object
) -> pd.DataFrame:
    rows, cells = read(part), []
    for number, (contrast, own) in enumerate(zip(contrasts, cuts, strict=True)):
        scored = contrast.select(rows)
        sides = (
            _cut_up(*_ordered(scored, np.flatnonzero(side)), own)
            for side in (scored.positive, ~scored.positive)
        )
        cells += [pickle.dumps((number, pair), pickle.HIGHEST_PROTOCOL) for pair in zip(*sides, strict=True)]
    return _as_frame(cells)


def _as_frame(cells: list[bytes]) -> pd.DataFrame:
    return pd.DataFrame({"range": np.arange(len(cells)), "pieces": pd.Series(cells, dtype=object)})


def _some(values: Array | None, index: Array | slice) -> Array | None:
    return None if values is None else values[index]


def _ordered(scored: Scored, index: Array) -> tuple[Array, Array | None, Array | None]:
    """The scores, weights and groups of some rows, group by group from the highest score down."""
    scores = scored.scores.take(index).astype(np.float64, copy=False)
    weights, groups = _some(scored.weights, index), _some(scored.groups, index)
    if weights is None and groups is None:
        np.negative(scores, out=scores).sort()
        np.negative(scores, out=scores)
        last = np.append(scores[:-1] != scores[1:], True)
    else:
        order, last = descending(scores, groups, scored.n_groups)
        scores, weights, groups = scores[order], _some(weights, order), _some(groups, order)
    if 2 * np.count_nonzero(last) > len(scores) or len(scores) == 0:
        return scores, weights, groups
    # A tie cannot be split between ranges, so it travels as one row.
    starts = run_starts(last)
    weights = (
        np.diff(starts, append=len(last))
        if weights is None
        else np.add.reduceat(weights, starts, dtype=float)
    )
    return scores[starts], weights, _some(groups, starts)


def _cut_up(scores: Array, weights: Array | None, groups: Array | None, cuts: _Cuts) -> list[_Piece]:
    spans = np.array([[0], [len(scores)]]).repeat(len(cuts.group), axis=1)
    starts, stops = (
        spans if groups is None else (groups.searchsorted(cuts.group, side) for side in ("left", "right"))
    )
    below = (
        scores[i:j][::-1].searchsorted(cut, "right")
        for i, j, cut in zip(starts, stops, cuts.score, strict=True)
    )
    at = stops - np.fromiter(below, np.intp)
    above = at - starts
    if weights is not None and len(weights):
        opening = np.unique(np.append(0, starts[starts < len(weights)]))
        above = np.where(above > 0, cumsum_within(weights, opening)[at - 1], 0)
    parts = map(slice, at, [*at[1:], None])
    return [
        _Piece(scores[part], _some(weights, part), _some(groups, part), own, group)
        for part, own, group in zip(parts, above.tolist(), cuts.group.tolist(), strict=True)
    ]


@r_arithmetic
def _areas(frame: pd.DataFrame, heights: Sequence[Height]) -> pd.DataFrame:
    """Rank one range. Its pieces come in no set order, and are put in one so that sums round alike."""
    numbers, pairs = zip(*map(pickle.loads, sorted(frame["pieces"])), strict=True)
    positives, negatives = zip(*pairs, strict=True)
    pieces: list[_Piece] = [*positives, *negatives]
    scores = np.concatenate([piece.scores for piece in pieces])
    positive = np.arange(len(scores)) < sum(len(piece.scores) for piece in positives)
    above = float(sum(piece.above for piece in positives)), float(sum(piece.above for piece in negatives))
    weights, groups, first, count = None, None, 0, 1
    if any(piece.weights is not None for piece in pieces):
        weights = np.concatenate(
            [np.ones(len(x.scores)) if x.weights is None else x.weights for x in pieces], dtype=float
        )
    if pieces[0].groups is not None and len(scores):
        groups = np.concatenate([x.groups for x in pieces if x.groups is not None], dtype=np.intp)
        first, count = int(groups.min()), int(np.ptp(groups)) + 1
        groups -= first
    above = above if first == pieces[0].first_group else (0.0, 0.0)
    ranking = Ranking(Scored(scores, positive, weights, groups, count))
    found = (
        np.broadcast_arrays(numbers[0], at, first + np.arange(count), *area_under(ranking, height, above))
        for at, height in enumerate(heights)
    )
    return pd.DataFrame(np.hstack([*found], dtype=float).T, columns=_AREA_COLUMNS)
