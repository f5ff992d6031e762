"""A file's bytes, unpacked a block at a time, and the limit on what it may claim to hold."""

import bz2
import lzma
import os
from collections.abc import Callable, Iterator
from io import BufferedIOBase, BufferedReader

import pyarrow as pa

from rfmetrics.rbase.conditions import InputError

#: Any file may unpack to so many bytes,
FREE_BYTES = 500_000_000
#: and to so many more for each of its own. gzip, R's default, packs at most about 1,000 into one.
BYTES_PER_BYTE = 2_000
BLOCK = 1 << 18

_UNPACKERS: dict[bytes, Callable[[BufferedReader], BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: pa.CompressedInputStream(file, "gzip"),
    b"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}


def damaged(cause: str) -> InputError:
    return InputError(f"it is damaged: {cause}. Copy or save it again.")


class Stream:
    """Memory is taken as bytes arrive, never on a length that the file declares."""

    def __init__(self, file: BufferedReader) -> None:
        start = file.peek()
        self._file = next(
            (unpack(file) for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), file
        )
        self._limit = FREE_BYTES + BYTES_PER_BYTE * os.fstat(file.fileno()).st_size
        self._block, self._at, self._claimed = b"", 0, 0

    def claim(self, size: int) -> None:
        """Count bytes against the limit, before they are read or made."""
        if size < 0:
            raise damaged("it declares a negative length")
        self._claimed += size
        if self._claimed > self._limit:
            raise InputError(
                f"it claims to hold over {self._limit / 1e6:,.0f} MB, the limit for a file of its size. If it is "
                "not damaged, save it again with compress = FALSE, version = 2."
            )

    def _unpacked(self) -> bytes:
        try:
            return self._file.read(BLOCK)
        except (OSError, EOFError, lzma.LZMAError) as error:
            raise damaged(f"it does not unpack ({str(error).strip()})") from error

    def _next_block(self) -> None:
        self._block, self._at = self._unpacked(), 0
        if not self._block:
            raise damaged("it ends early")

    def peek(self, size: int) -> memoryview:
        """Up to so many of the next bytes, which stay unread."""
        if self._at == len(self._block):
            self._next_block()
        return memoryview(self._block)[self._at : self._at + size]

    def _pieces(self, size: int) -> Iterator[memoryview]:
        while size:
            piece = self.peek(size)
            self._at += len(piece)
            size -= len(piece)
            yield piece

    def read(self, size: int) -> bytes:
        start, end = self._at, self._at + size
        if end > len(self._block):
            return b"".join(self._pieces(size))
        self._at = end
        return self._block[start:end]

    def buffer(self, size: int) -> bytearray:
        """`read`, for bytes that are many and will be changed in place."""
        found = bytearray()
        for piece in self._pieces(size):
            found += piece
        return found

    def skip(self, size: int) -> None:
        for _ in self._pieces(size):
            pass

    def line(self) -> bytes:
        """Without its ending, which may be Windows'."""
        parts = []
        while (end := self._block.find(b"\n", self._at)) < 0:
            parts.append(self._block[self._at :])
            self._next_block()
            self.claim(len(self._block))
        parts.append(self.read(end + 1 - self._at))
        return b"".join(parts).rstrip(b"\r\n")

    def finish(self) -> None:
        """The checksum is tested only at the end."""
        while rest := self._unpacked():
            self.claim(len(rest))
