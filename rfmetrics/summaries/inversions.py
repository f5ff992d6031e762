"""For each position of a sequence, how much comes later and is lower: the heart of a concordance count.

Positions are read as numbers of a few wide digits. A pair is counted at the highest digit in which its
positions differ, so each digit costs one sort and one table: O(n log n) in three to five passes.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array

# Within a run of 2**bits, all pairs are compared: as bytes if they are only counted, else as doubles.
_COUNTED_BITS, _WEIGHED_BITS = 7, 4
_ALL_PAIRS = 256
_SPAN = 1 << 16


def lower_later(ranks: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """For each i, the number or the weight of the j > i with ``ranks[j] < ranks[i]``. Ranks are below 2**32.

    Also gives the positions in a stable order of their ranks, which the count finds on its way.
    """
    length = len(ranks)
    if length <= _ALL_PAIRS:
        ranks, at = ranks.astype(np.uint32), np.arange(length, dtype=np.int16)
        pairs = (ranks[:, None] > ranks) & (at[:, None] < at)
        found = pairs.sum(axis=1, dtype=np.int16) if weights is None else pairs @ weights
        return found, ranks.argsort(kind="stable")
    position_bits = (length - 1).bit_length()
    digits = -(-position_bits // (_COUNTED_BITS if weights is None else _WEIGHED_BITS))
    bits = -(-position_bits // digits)
    top_shift = (position_bits - 1) // bits * bits
    padding = -length % (1 << top_shift)
    ranks = np.concatenate([ranks, np.full(padding, ranks.max())], dtype=np.uint32, casting="unsafe")
    if weights is not None:
        weights = np.concatenate([weights, np.zeros(padding)])

    order, rank_bits = np.empty(0, np.intp), int(ranks.max()).bit_length()

    def top_digit() -> Array:
        nonlocal order
        order = _ordered(ranks, rank_bits, len(ranks))
        return _at_digit(order, weights, top_shift, bits, len(ranks))

    def low_digits(part: slice) -> Array:
        own = None if weights is None else weights[part]
        backwards = ranks[part][::-1].astype(np.min_scalar_type((1 << rank_bits) - 1))
        found = _within_runs(backwards, None if own is None else own[::-1], 1 << bits, np.less)[::-1]
        for shift in range(bits, top_shift, bits):
            segment = 1 << (shift + bits)
            found = found + _at_digit(_ordered(ranks[part], rank_bits, segment), own, shift, bits, segment)
        return found

    parts = blocks.slices(len(ranks), max(_SPAN, 1 << top_shift))
    tasks: list[Callable[[], Array]] = [top_digit, *(partial(low_digits, part) for part in parts)]
    top, *low = blocks.in_parallel(lambda task: task(), tasks, length)
    for part, found in zip(parts, low, strict=True):
        top[part] += found
    return top[:length], order[:length]


def _ordered(ranks: Array, rank_bits: int, segment: int) -> Array:
    """The positions of each segment, by rank."""
    bits = (segment - 1).bit_length()
    keys: Array = ranks.reshape(-1, segment).astype(np.uint32 if rank_bits + bits <= 32 else np.uint64)
    keys <<= bits
    keys |= np.arange(segment, dtype=keys.dtype)
    keys.sort()
    keys &= (1 << bits) - 1
    order = keys.view(np.int64) if keys.itemsize == 8 else keys.astype(np.int64)
    if len(order) > 1:
        order += np.arange(0, len(ranks), segment)[:, None]
    return order.ravel()


def _at_digit(order: Array, weights: Array | None, shift: int, bits: int, segment: int) -> Array:
    """Count the pairs within each segment whose positions first differ in the digit above `shift`."""
    run = 1 << bits
    found = np.empty(len(order), np.int64 if weights is None else np.float64)
    carried: Array = np.zeros(run, found.dtype)
    for part in blocks.slices(len(order), _SPAN):
        positions = order[part]
        own = None if weights is None else weights.take(positions)
        cells = positions >> shift
        cells &= run - 1
        near = _within_runs(cells.astype(np.uint8), own, run, np.greater)
        # A table with a row for each run: first its own weight by digit, then that of higher digits so far.
        np.subtract(np.arange(len(cells)) | (run - 1), cells, out=cells)
        table = np.bincount(cells, own, len(cells)).reshape(-1, min(segment, len(cells)) // run, run)
        before = np.empty_like(table)
        before[:, 0], before[:, 1:] = carried, table[:, :-1]
        before.cumsum(axis=1, out=before)
        continues = part.stop % segment != 0
        carried = before[-1, -1] + table[-1, -1] if continues else np.zeros_like(carried)
        table[..., 0] = 0
        before[..., :-1].cumsum(axis=2, out=table[..., 1:])
        far = table.ravel().take(cells)
        far += near
        found[positions] = far
    return found


def _within_runs(values: Array, weights: Array | None, run: int, compare: np.ufunc) -> Array:
    """For each value, the number or weight of the earlier ones in its run that `compare` to it."""
    columns = np.ascontiguousarray(values.reshape(-1, run).T)
    masses = None if weights is None else np.ascontiguousarray(weights.reshape(-1, run).T)
    found = np.zeros(columns.shape, np.uint8 if masses is None else np.float64)
    for gap in range(1, run):
        holds = compare(columns[:-gap], columns[gap:])
        found[gap:] += holds.view(np.uint8) if masses is None else holds * masses[:-gap]
    return found.T.ravel()
