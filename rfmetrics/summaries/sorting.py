"""The one sort. NumPy sorts values several times faster than it sorts indices, so both are integer keys."""

import math
from typing import NamedTuple

import numpy as np

from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array

_MAGNITUDE = (1 << 63) - 1
_SHORT = 1500  # below this, building keys costs more than it saves


class Order(NamedTuple):
    """Rows from the highest score down, group by group; equal scores keep their order.

    `last[i]` is true where the row at rank i is the last of its group with its score.
    """

    rows: Array
    last: Array


def descending(scores: Array, groups: Array | None = None, n_groups: int = 1) -> Order:
    """Order scores, none of them NaN."""
    length = len(scores)
    row_bits, group_bits = (length - 1).bit_length(), (n_groups - 1).bit_length()
    if length < _SHORT or row_bits + group_bits > 56:
        return _by_indices(scores, groups)
    low, high = _extremes(scores)
    top = _ordinal(high)
    # The row number displaces the score's lowest bits; rows that then collide are settled afterwards.
    dropped = max((top - _ordinal(low)).bit_length() + group_bits + row_bits - 64, 0)
    keys = np.empty(length, np.uint64)

    def build(part: slice) -> None:
        block = _distances(scores[part], keys[part], top, signed=low < 0)
        block >>= dropped
        block <<= row_bits
        block |= np.arange(part.start, part.stop, dtype=np.uint64)
        if groups is not None and group_bits:
            block |= groups[part].astype(np.uint64) << (64 - group_bits)

    blocks.each_block(build, length)
    _sort(keys)
    last = np.ones(length, bool)
    row_mask = (1 << row_bits) - 1

    def mark(part: slice) -> Array:
        """Mark the ends of ties, and return the keys of the collisions that came out in the wrong order."""
        block = keys[part.start : part.stop + 1]
        collides = (block[:-1] ^ block[1:]) <= row_mask
        np.logical_not(collides, out=last[part])
        count = np.count_nonzero(collides) if dropped else 0
        if count == 0:
            return block[:0]
        at = np.flatnonzero(collides)
        if 4 * count > len(block):
            ranked = scores[(block & row_mask).view(np.int64)]
            at = np.flatnonzero(collides & (ranked[:-1] != ranked[1:]))
        here, following = (scores[(block[rank] & row_mask).view(np.int64)] for rank in (at, at + 1))
        last[part][at] = here != following
        return np.asarray(block[at[here < following]] >> row_bits << row_bits)

    disordered = np.concatenate(blocks.each_block(mark, length - 1))
    disordered = disordered[np.diff(disordered, prepend=~disordered[:1]) != 0]
    starts, stops = keys.searchsorted(disordered), keys.searchsorted(disordered | row_mask, side="right")
    keys &= row_mask
    order = Order(keys.view(np.int64), last)
    if len(starts):
        _settle(order, scores, starts, stops - starts)
    return order


def run_starts(last: Array) -> Array:
    """Where each run of ties begins, from `Order.last`."""
    return np.flatnonzero(np.append(True, last[:-1]))


def labels_by_rank(scores: Array, labels: Array) -> tuple[Array, Array]:
    """Boolean labels from the highest score down, and `Order.last`, without finding the row numbers."""
    length = len(scores)
    for step, out_of_order in ((1, np.less), (-1, np.greater)) if length >= _SHORT else ():
        if scores.dtype.kind == "f" and _is_sorted(scores, out_of_order):
            return labels[::step].copy(), np.append((scores[:-1] != scores[1:])[::step], True)
    if length >= _SHORT and (keys := _labelled_keys(scores, labels)) is not None:
        _sort(keys)
        ranked, last = np.empty(length, bool), np.ones(length, bool)

        def unpack(part: slice) -> None:
            block = keys[part.start : part.stop + 1]
            np.bitwise_and(keys[part].astype(np.uint8), 1, out=ranked[part].view(np.uint8))
            np.greater(block[:-1] ^ block[1:], 1, out=last[part.start : part.start + len(block) - 1])

        blocks.each_block(unpack, length)
        return ranked, last
    order = descending(scores)
    return labels.take(order.rows), order.last


def _labelled_keys(scores: Array, labels: Array) -> Array | None:
    """Exact keys with the label as their lowest bit, or None if the scores need all 64."""
    low, high = _extremes(scores)
    scale = 1.0
    if _ordinal(high) - _ordinal(low) > _MAGNITUDE:
        if math.isinf(largest := max(high, -low)):
            return None
        # Within (-1, 1) doubles need 63 bits, and a power of two scales exactly unless it underflows.
        scale = math.ldexp(1.0, -math.frexp(largest)[1])
    top = _ordinal(high * scale)
    keys = np.empty(len(scores), np.uint64)

    def build(part: slice) -> None:
        values = scores[part] if scale == 1 else np.multiply(scores[part], scale, dtype=np.float64)
        block = _distances(values, keys[part], top, signed=low < 0)
        block <<= 1
        block |= labels[part]

    try:
        with np.errstate(under="raise"):
            blocks.each_block(build, len(scores))
    except FloatingPointError:
        return None
    return keys


def _extremes(scores: Array) -> tuple[float, float]:
    ends = blocks.each_block(lambda part: (scores[part].min(), scores[part].max()), len(scores))
    return float(min(low for low, _ in ends)), float(max(high for _, high in ends))


def _ordinal(value: float) -> int:
    """An integer that grows by one from each double to the next."""
    bits = int(np.float64(value + 0.0).view(np.int64))
    return bits ^ _MAGNITUDE if bits < 0 else bits


def _distances(scores: Array, out: Array, top: int, signed: bool) -> Array:
    """How many doubles each score lies below the one whose `_ordinal` is `top`."""
    np.add(scores, 0.0, out=out.view(np.float64))  # turns -0.0 into 0.0
    bits = out.view(np.int64)
    if signed:
        flips = bits >> 63
        flips &= _MAGNITUDE
        bits ^= flips
    np.subtract(top, bits, out=bits)
    return out


def _sort(keys: Array) -> None:
    if blocks.thread_count(len(keys)) == 1:
        keys.sort()
        return
    middle = len(keys) // 2
    keys.partition(middle)
    list(blocks.in_parallel(np.ndarray.sort, [keys[:middle], keys[middle:]], len(keys)))


def _is_sorted(scores: Array, out_of_order: np.ufunc) -> bool:
    probe = scores[:: len(scores) // 16 or 1]
    return not any(np.count_nonzero(out_of_order(part[:-1], part[1:])) for part in (probe, scores))


def _by_indices(scores: Array, groups: Array | None) -> Order:
    negated = np.negative(scores, dtype=np.float64)
    rows = negated.argsort(kind="stable") if groups is None else np.lexsort((negated, groups))
    ranked = negated[rows]
    last = np.empty(len(rows), bool)
    last[-1:] = True
    np.not_equal(ranked[:-1], ranked[1:], out=last[:-1])
    if groups is not None:
        last[:-1] |= np.diff(groups[rows]) != 0
    return Order(rows, last)


def _settle(order: Order, scores: Array, starts: Array, sizes: Array) -> None:
    """Order in full the runs of ranks whose shortened keys collided."""
    runs = np.repeat(np.arange(len(starts)), sizes)
    ranks = np.arange(len(runs)) + (starts - (np.cumsum(sizes) - sizes))[runs]
    rows = order.rows[ranks]
    within = _by_indices(scores[rows], runs)
    order.rows[ranks] = rows[within.rows]
    order.last[ranks] = within.last
