"""R's strings. In a binary file each is a word of flags, a word of length (-1 for NA), and its bytes."""

import codecs
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfmetrics.files.r.stream import damaged
from rfmetrics.summaries.rows import Array

STRING = 9
_HEADER = 8
_BYTES, _LATIN1, _UTF8, _ASCII = (1 << 12 + bit for bit in (1, 2, 3, 6))
_MARKS = _BYTES | _LATIN1 | _UTF8 | _ASCII
_AS_R = "rfmetrics.as_r"


def _spell_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"<{byte:02x}>" for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_AS_R, _spell_bytes)


def native_encoding(name: bytes) -> str:
    """Of unmarked strings. R in the C locale records ASCII, whatever bytes it holds."""
    try:
        codec = codecs.lookup(name.decode()).name
        usable = codec != "ascii" and b"\\u0041\0\xff".decode(codec, _AS_R).startswith("\\u0041\0")
    except (LookupError, ValueError):
        usable = False
    return codec if usable else "utf-8"


def _encoding(flags: int, native: str) -> str:
    if flags & _LATIN1 or (not flags & _MARKS and native == "iso8859-1"):
        return "cp1252"  # as R reads latin1
    return "utf-8" if flags & _MARKS else native


def decode(raw: bytes, flags: int, native: str) -> str:
    """A byte that is not text in its encoding is spelled as R spells it: <e9>."""
    return raw.decode(_encoding(flags, native), _AS_R)


class Run(NamedTuple):
    """Strings that follow one another in a block of bytes."""

    block: memoryview
    starts: Array
    flags: Array
    lengths: Array

    @property
    def ends(self) -> Array:
        return np.asarray(self.starts + _HEADER + np.maximum(self.lengths, 0))


def find_run(block: memoryview, most: int, order: str) -> Run:
    """The strings that begin the block, found all at once. It may stop short, even at none.

    Whatever looks like a header is taken for one, and kept as long as each starts where the last ended.
    """
    cells = np.frombuffer(block, np.uint8)
    count = max(len(cells) - _HEADER + 1, 0)
    words = np.ndarray(count and count + 4, f"{order}i4", block, strides=(1,))  # one at every byte
    starts = np.flatnonzero(cells[3 if order == ">" else 0 :][:count] == STRING)
    flags, lengths = words[starts].astype(np.int32), words[4:][starts].astype(np.int32)
    likely = (flags & ~_MARKS == STRING) & (lengths >= -1) & (lengths <= len(cells) - _HEADER - starts)
    run = Run(block, starts[likely][:most], flags[likely][:most], lengths[likely][:most])
    breaks = np.flatnonzero(run.starts != np.append(0, run.ends)[:-1])
    stop = breaks[0] if len(breaks) else None
    return Run(block, run.starts[:stop], run.flags[:stop], run.lengths[:stop])


def decode_run(run: Run, native: str) -> pa.Array:
    """Arrow sees the block as texts and headers in turn, and copies out the texts."""
    edges = np.empty(2 * len(run.starts), np.int64)
    edges[::2], edges[1::2] = run.starts + _HEADER, run.ends
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(run.block)]
    missing = run.lengths < 0
    texts = pc.take(
        pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers),
        pa.array(np.arange(0, len(edges), 2), mask=missing if missing.any() else None),
        memory_pool=pa.system_memory_pool(),  # Arrow's own holds on to twice as much
    )
    if np.frombuffer(texts.buffers()[2], np.uint8).max(initial=0) > 127:
        for flags in np.unique(run.flags[~missing]).tolist():
            texts = _as_utf8(texts, (run.flags == flags) & ~missing, flags, native)
    return texts.view(pa.large_string())


def _as_utf8(texts: pa.Array, chosen: Array, flags: int, native: str) -> pa.Array:
    """No R string holds a zero byte, so many can be joined by one and decoded in one call."""
    group = pa.ListArray.from_arrays([0, np.count_nonzero(chosen)], texts.filter(chosen))
    joined = pc.binary_join(group, pa.scalar(b"\0", pa.large_binary()))[0].as_py()
    if (decoded := decode(joined, flags, native).encode()) == joined:
        return texts
    parts = pc.split_pattern(pa.array([decoded], pa.large_binary()), b"\0").flatten()
    if len(parts) != len(group.values):
        raise damaged("a string holds a zero byte")
    return pc.replace_with_mask(texts, pa.array(chosen), parts)
