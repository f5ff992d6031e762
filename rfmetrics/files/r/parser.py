"""From a file to a tree of nodes. Code is stepped over, with all that only it refers to."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rfmetrics.files.r.compact import expand
from rfmetrics.files.r.formats import Ascii, Binary, Format
from rfmetrics.files.r.nesting import Step, run
from rfmetrics.files.r.nodes import NULL, Node
from rfmetrics.files.r.stream import Stream, damaged
from rfmetrics.files.r.strings import STRING, native_encoding
from rfmetrics.rbase.conditions import InputError

#: How deep anything may nest, code included.
DEEPEST = 100_000
# What an object counts for against the limit on size, besides its data.
_NODE_COST = 256

_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_SYMBOL, _PAIRLIST, _ENVIRONMENT, _CALL, _BYTECODE, _COMPACT, _REFERENCE = 1, 2, 4, 6, 21, 238, 255
_PAIRS = {_PAIRLIST: "pairlist", 3: "closure", 5: "promise", _CALL: "language", 17: "..."}
_VECTORS = {
    10: "logical",
    13: "integer",
    14: "double",
    15: "complex",
    16: "character",
    19: "list",
    20: "expression",
    24: "raw",
}
_DTYPES = {"logical": "i4", "integer": "i4", "double": "f8", "complex": "f8", "raw": "u1"}
_OPAQUE = {7: "special", 8: "builtin", _BYTECODE: "bytecode", 22: "externalptr", 23: "weakref", 25: "S4"}
_NAMED_ENVIRONMENTS = 247, 248, 249
_CONSTANTS = {
    254: NULL,
    **dict.fromkeys((251, 252), Node("symbol", "")),  # a missing argument, and an unbound value
    **dict.fromkeys((241, 242, 250, 253), Node("environment")),  # base, empty, base's namespace, global
}
# Byte code writes its calls in a way of its own, so that they can share parts.
_WITH_ATTRIBUTES, _SHARED_AGAIN, _SHARED = (239, 240), 243, 244
_CELLS = _PAIRLIST, _CALL, *_WITH_ATTRIBUTES


class Parsed(NamedTuple):
    """A workspace, from ``save()``, is a list of its objects."""

    node: Node
    is_workspace: bool


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before a refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {os.fspath(path)}: {error}") from error.__cause__


def parse(path: str | os.PathLike[str]) -> Parsed:
    with naming(path), open(path, "rb") as file:
        stream = Stream(file)
        if is_workspace := bool(re.match(rb"RD[ABX][23]\r?\n", stream.peek(6))):
            stream.line()
        node = run(_Parser(_format(stream)).item(keep=True), DEEPEST)
        stream.finish()
    return Parsed(node, is_workspace)


def _format(stream: Stream) -> Format:
    if not re.match(rb"[ABX]\r?\n", stream.peek(3)):
        raise InputError(
            "it is not from R's saveRDS() or save(), in version 2 or 3. Save it with one of them."
        )
    letter = stream.line()
    source = Ascii(stream) if letter == b"A" else Binary(stream, ">" if letter == b"X" else "<")
    version, _written_by, _needs = (source.integer() for _ in range(3))
    if version not in (2, 3):
        raise InputError(f"it is in version {version} of R's format. Save it with version = 3.")
    if version == 3:
        source.encoding = native_encoding(source.characters(source.integer()))
    return source


class _Parser:
    """Without `keep`, data is passed over and the node is an empty shell."""

    def __init__(self, source: Format) -> None:
        self._source, self._integer, self._claim = source, source.integer, source.stream.claim
        self._seen: list[Node] = []

    def item(self, keep: bool, flags: int | None = None) -> Step[Node]:
        self._claim(_NODE_COST)
        flags = self._integer() if flags is None else flags
        code = flags & 0xFF
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code == _REFERENCE:
            if not 0 < (number := flags >> 8 or self._integer()) <= len(self._seen):
                raise damaged("it refers to an object that it does not hold")
            return self._seen[number - 1]
        if code == _SYMBOL:
            return self._remember(Node("symbol", self._source.string(self._integer()) or ""))
        if code == STRING:
            return Node("character", [self._source.string(flags)])
        if code in _PAIRS:
            return (yield from self._pairs(flags, keep and code == _PAIRLIST))
        if code == _COMPACT:
            return (yield from self._compact(keep))
        if code == _ENVIRONMENT or code in _NAMED_ENVIRONMENTS:
            return (yield from self._environment(code))
        if code in _VECTORS:
            node = yield from self._vector(_VECTORS[code], keep)
        elif code in _OPAQUE:
            node = yield from self._opaque(_OPAQUE[code])
        else:
            raise damaged(f"it holds an object of the unknown type {code}")
        if flags & _HAS_ATTRIBUTES:
            node.attributes = yield from self._attributes(node.data is not None)
        return node

    def _remember(self, node: Node) -> Node:
        self._seen.append(node)
        return node

    def _length(self) -> int:
        if (length := self._integer()) == -1:
            length = self._integer() << 32 | self._integer() & 0xFFFFFFFF
        self._claim(length)
        return length

    def _vector(self, kind: str, keep: bool) -> Step[Node]:
        length = self._length()
        if kind == "character":
            texts = self._source.strings(length, keep)
            return Node(kind, texts if keep else None)
        if kind in _DTYPES:  # a complex number is two doubles
            return Node(kind, self._source.numbers(_DTYPES[kind], length * (1 + (kind == "complex")), keep))
        keep, members = keep and kind == "list", []
        for _ in range(length):
            member = yield self.item(keep)
            if keep:
                members.append(member)
        return Node(kind, members if keep else None)

    def _pairs(self, flags: int, keep: bool) -> Step[Node]:
        """A chain of cells, each of attributes, a tag, a value and the rest. Code keeps only its class."""
        node = Node(_PAIRS[flags & 0xFF], [] if keep else None)
        names: list[str] = []
        while flags & 0xFF in _PAIRS:
            if flags & _HAS_ATTRIBUTES:
                attributes = yield from self._attributes(keep)
                node.attributes = node.attributes if names else attributes
            names.append((yield from self._tag(flags)))
            value = yield self.item(keep)
            if keep:
                node.data.append(value)
            flags = self._integer()
        rest = yield self.item(keep, flags)
        if keep and rest is not NULL:  # the state of a compact vector is a bare pair
            node.data.append(rest)
            names.append("")
        if keep and any(names):
            node.attributes["names"] = Node("character", names)
        return node

    def _tag(self, flags: int) -> Step[str]:
        tag = (yield self.item(keep=False)) if flags & _HAS_TAG else NULL
        return tag.data if tag.kind == "symbol" else ""

    def _attributes(self, keep: bool) -> Step[dict[str, Node]]:
        found = {}
        while _CONSTANTS.get((flags := self._integer()) & 0xFF) is not NULL:
            if flags & (0xFF | _HAS_ATTRIBUTES) != _PAIRLIST:
                raise damaged("something else stands where attributes should")
            name = yield from self._tag(flags)
            wanted = keep or name == "class"
            value = yield self.item(wanted)
            if wanted:
                found[name] = value
        return found

    def _compact(self, keep: bool) -> Step[Node]:
        about = (yield self.item(keep=True)).members()
        if [part.kind for part in about] != ["symbol", "symbol", "integer"] or len(about[2].data) != 1:
            raise damaged("a compact vector does not name its form")
        form, package, code = (part.data for part in about)
        state = yield self.item(keep)
        node = expand(form, package, _VECTORS.get(code[0], ""), state, self._claim) if keep else Node(form)
        node.attributes = yield from self._attributes(keep)
        return node

    def _environment(self, code: int) -> Step[Node]:
        node = self._remember(Node("environment"))
        self._integer()  # whether it is locked; 0 before a name
        if code in _NAMED_ENVIRONMENTS:
            self._source.strings(self._length(), keep=False)
            return node
        for _ in ("enclosure", "frame", "hash table"):
            yield self.item(keep=False)
        node.attributes = yield from self._attributes(keep=False)
        return node

    def _opaque(self, kind: str) -> Step[Node]:
        node = self._remember(Node(kind)) if kind in ("externalptr", "weakref") else Node(kind)
        if kind in ("special", "builtin"):
            self._source.characters(self._integer())
        elif kind == "externalptr":
            for _ in ("protected value", "tag"):
                yield self.item(keep=False)
        elif kind == "bytecode":
            self._integer()  # how many parts are shared
            yield self._bytecode()
        return node

    def _bytecode(self) -> Step[None]:
        """The instructions, then constants, each after its type."""
        yield self.item(keep=False)
        for _ in range(self._length()):
            code = self._integer()
            yield self._bytecode() if code == _BYTECODE else self._constant(code)

    def _constant(self, code: int) -> Step[None]:
        while code in (*_CELLS, _SHARED):
            if code == _SHARED:
                _number, code = self._integer(), self._integer()
            if code in _WITH_ATTRIBUTES:
                yield self.item(keep=False)
            yield self.item(keep=False)  # the tag
            yield self._constant(self._integer())
            code = self._integer()
        if code == _SHARED_AGAIN:
            self._claim(_NODE_COST)
            self._integer()
        else:
            yield self.item(keep=False)
