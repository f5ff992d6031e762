"""Integers, numbers and strings, as the binary formats and the ASCII one write them."""

import codecs
import re
from abc import ABC, abstractmethod
from struct import Struct

import numpy as np
import pyarrow as pa

from rfmetrics.files.r.nodes import NA_INTEGER
from rfmetrics.files.r.stream import Stream, damaged
from rfmetrics.files.r.strings import STRING, decode, decode_run, find_run
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.missing import NA
from rfmetrics.summaries.rows import Array

#: Fewer strings than this are read faster one by one.
FEW_STRINGS = 64
# How far to look ahead for each string that is still to come.
_BYTES_PER_STRING = 256
# What a value that is read by itself counts for against the limit, besides its text.
_VALUE_COST = 64
_ESCAPED = re.compile(rb"""(?:[^\\]|\\[0-3][0-7][0-7]|\\[abfnrtv\\'"?])*+""")


class Format(ABC):
    def __init__(self, stream: Stream) -> None:
        self.stream, self.encoding = stream, "utf-8"

    @abstractmethod
    def integer(self) -> int: ...

    @abstractmethod
    def characters(self, size: int) -> bytes: ...

    @abstractmethod
    def numbers(self, dtype: str, count: int, keep: bool) -> Array | None: ...

    def string(self, flags: int) -> str | None:
        if flags & 0xFF != STRING:
            raise damaged("something else stands where a string should")
        if (size := self.integer()) == -1:
            return None
        return decode(self.characters(size), flags, self.encoding)

    def strings(self, count: int, keep: bool) -> list[str | None] | pa.ChunkedArray:
        self.stream.claim(count * _VALUE_COST)
        return [self.string(self.integer()) for _ in range(count)]


class Binary(Format):
    """XDR is big-endian, `order` ">"."""

    def __init__(self, stream: Stream, order: str) -> None:
        super().__init__(stream)
        self._order, self._unpack = order, Struct(f"{order}i").unpack

    def integer(self) -> int:
        return self._unpack(self.stream.read(4))[0]  # type: ignore[no-any-return]

    def characters(self, size: int) -> bytes:
        self.stream.claim(size)
        return self.stream.read(size)

    def numbers(self, dtype: str, count: int, keep: bool) -> Array | None:
        stored = np.dtype(self._order + dtype)
        self.stream.claim(size := count * stored.itemsize)
        if not keep:
            self.stream.skip(size)
            return None
        values = np.frombuffer(self.stream.buffer(size), dtype)
        return values if stored.isnative else values.byteswap(inplace=True)

    def strings(self, count: int, keep: bool) -> list[str | None] | pa.ChunkedArray:
        if count < FEW_STRINGS:
            return super().strings(count, keep)
        chunks, singly = [], FEW_STRINGS
        while count:
            run = find_run(self.stream.peek(count * _BYTES_PER_STRING), count, self._order)
            if found := len(run.starts):
                self.stream.claim(size := int(run.ends[-1]))
                self.stream.skip(size)
                chunks += [decode_run(run, self.encoding)] if keep else []
            # A run stops at a string that crosses into the next block, or at text that looks like a header.
            # While runs stay short, look for them less and less often.
            singly = 1 if found >= FEW_STRINGS else 2 * singly
            texts = super().strings(min(singly, count - found), keep)
            chunks += [pa.array(texts, pa.large_string())] if keep and texts else []
            count -= found + len(texts)
        return pa.chunked_array(chunks, pa.large_string())


class Ascii(Format):
    """A line for each value."""

    def integer(self) -> int:
        line = self.stream.line()
        if line == b"NA":
            return NA_INTEGER
        if len(line) > len(str(NA_INTEGER)) or not line.removeprefix(b"-").isdigit() or abs(int(line)) >> 31:
            raise damaged(f"{line[:20]!r} stands where an integer should")
        return int(line)

    def _double(self) -> float:
        line = self.stream.line()
        return NA if line == b"NA" else float.fromhex(line.decode()) if b"x" in line else float(line)

    def _byte(self) -> int:
        return int(self.stream.line(), 16)

    def characters(self, size: int) -> bytes:
        line = self.stream.line()
        if not _ESCAPED.fullmatch(line):
            raise damaged("a string has an unknown escape")
        # Python's escapes are C's, but for the question mark.
        plain = b"\\\\".join(part.replace(b"\\?", b"?") for part in line.split(b"\\\\"))
        if len(found := codecs.decode(plain, "unicode_escape").encode("latin1")) != size:
            raise damaged("a string is not of its declared length")
        return found

    def numbers(self, dtype: str, count: int, keep: bool) -> Array | None:
        self.stream.claim(count * _VALUE_COST)
        read = {"i4": self.integer, "f8": self._double, "u1": self._byte}[dtype]
        try:
            values = np.fromiter((read() for _ in range(count)), dtype)
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise damaged("something else stands where a number should") from error
        return values if keep else None
