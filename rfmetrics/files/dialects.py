"""The quoting and padding that Arrow's reader does not know, rewritten line for line as standard CSV."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_QUOTED = '"(?:[^"]|"")*"'


def as_cell(text: pa.Buffer) -> pa.Array:
    """All the text as one value, for Arrow's string functions. Nothing is copied."""
    ends = pa.py_buffer(np.array([0, len(text)], np.int64))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, text])


def _has(text: pa.Buffer, pattern: str) -> bool:
    return bool(pc.match_substring_regex(as_cell(text), pattern)[0].as_py())


def _replaced(text: pa.Buffer, pattern: str, replacement: str) -> pa.Buffer:
    return pc.replace_substring_regex(as_cell(text), pattern, replacement)[0].as_buffer()


def _ends(separator: str) -> str:
    return rf"\x{ord(separator):02x}\r\n"


def misquoted(text: pa.Buffer, separator: str, strict: bool = False) -> int:
    """The number of bytes from the first badly quoted cell on. Unless `strict`, a bare cell may hold a quote."""
    ends = _ends(separator)
    bare = f'[^"{ends}]*' if strict else f'[^" {ends}][^{ends}]*'
    return len(_replaced(text, rf"\A(?: *(?:{_QUOTED} *|{bare})?(?:[{ends}]|\z))*", ""))


def unescaped(text: pa.Buffer, separator: str) -> pa.Buffer:
    """write.table() puts a backslash before a quote, but none before a backslash: take what reads further."""
    if not _has(text, r'\\"'):
        return text
    return min(text, _replaced(text, r'\\"', '""'), key=lambda way: misquoted(way, separator, strict=True))


def is_padded(text: pa.Buffer, separator: str) -> bool:
    """Whether there may be spaces that Arrow would take for empty cells, or that hide an opening quote."""
    return _has(text, r"(^|[ \r\n]) | ($|[\r\n])" if separator == " " else f'(^|[{_ends(separator)}]) +"')


def unpadded(text: pa.Buffer, separator: str) -> pa.Buffer:
    if not is_padded(text, separator):
        return text
    if separator == " ":
        return _replaced(text, rf"({_QUOTED}|[^ \r\n]+)|^ +| +$| *([\r\n]) *|( ) *", r"\1\2\3")
    return _replaced(text, f" *({_QUOTED})|([^{_ends(separator)}]+)", r"\1\2")
