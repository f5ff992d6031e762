"""Long text with few labels, encoded where it lives. Comparing machine words is several times faster than hashing."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self, TypeVar

import numpy as np

from rfmetrics.containers.column import Coded, code_dtype
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array

#: Past this many labels in a block, hashing is faster.
MOST_LABELS = 16
_PROBE = 256


class _Sliced(Protocol):
    """A NumPy or an Arrow array."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> Self: ...


Block = TypeVar("Block", bound=_Sliced)
#: Arrays of numbers, in all of which two rows of a block agree only if they hold the same label. There may be none.
Words = Callable[[Block], Sequence[Array]]


def encode_few(
    chunks: Sequence[Block], words: Words[Block], hashed: Callable[[list[Block]], Coded]
) -> Coded | None:
    """None if the text is short, or has many labels. `hashed` encodes one row for each label of each block."""
    length = sum(map(len, chunks))
    if length <= blocks.BLOCK or 16 * length < len(chunks) * blocks.BLOCK:  # or in crumbs
        return None
    parts = [chunk[part] for chunk in chunks if len(chunk) for part in blocks.slices(len(chunk))]
    if hashed([probe := parts[0][:_PROBE]]).dictionary.size > MOST_LABELS:
        return None
    # Equal labels may have other words, as when each is an object of its own. Then only the threads help.
    peels = _peeled(words, probe) is not None
    found = []
    for own in blocks.in_parallel(
        lambda part: (peels and _peeled(words, part)) or _by_hash(hashed, part), parts, length
    ):
        if own is None:
            return None
        found.append(own)
    examples = hashed(
        [part[row : row + 1] for part, (_, rows) in zip(parts, found, strict=True) for row in rows]
    )
    lookup = examples.codes.astype(code_dtype(examples.dictionary.size))
    starts = np.cumsum([0, *(len(rows) for _, rows in found)])
    codes = np.empty(length, lookup.dtype)
    outs = np.split(codes, np.cumsum([*map(len, parts)]))

    def fill(at: int) -> None:
        lookup[starts[at] : starts[at + 1]].take(found[at][0], out=outs[at], mode="wrap")

    list(blocks.in_parallel(fill, range(len(parts)), length))
    return Coded(codes, examples.dictionary)


def _peeled(words: Words[Block], block: Block) -> tuple[Array, list[int]] | None:
    """Each row's place among the block's labels, and the first row of each of those."""
    if not (columns := words(block)):
        return None
    places, left, rows = np.zeros(len(block), np.int8), np.ones(len(block), bool), [0]
    while len(rows) <= MOST_LABELS:
        differs = columns[0] != columns[0][rows[-1]]
        for column in columns[1:]:
            differs |= column != column[rows[-1]]
        left &= differs
        if not left[row := int(left.argmax())]:
            return places, rows
        places += left.view(np.int8)
        rows.append(row)
    return None


def _by_hash(hashed: Callable[[list[Block]], Coded], block: Block) -> tuple[Array, list[int]] | None:
    """The same. A missing label has the place -1, which stands for the last."""
    places, dictionary = hashed([block])
    if dictionary.size > MOST_LABELS:
        return None
    rows = [int((places == place).argmax()) for place in (*range(dictionary.size), -1)]
    return places, rows


def array_words(block: Array) -> Sequence[Array]:
    """The bytes of fixed-width text, or the addresses of objects: readers share one object among equal cells."""
    if block.dtype.kind == "O":
        return [np.frombuffer(block.tobytes(), np.intp)]
    cells = np.ascontiguousarray(block)[:, None].view(np.uint32 if block.dtype.kind == "U" else np.uint8)
    cells = cells.astype(np.min_scalar_type(cells.max(initial=0)), copy=False).view(np.uint8)
    width = cells.shape[1]
    size = min(1 << (width.bit_length() - 1), 8)
    starts = (min(start, width - size) for start in range(0, width, size))  # the last two may overlap
    return [cells[:, start : start + size].view(f"u{size}")[:, 0].copy() for start in starts]
