"""Writing into the user's folder, where only a test file of ours that nobody has edited is ever replaced."""

import gzip
import hashlib
import itertools
import os
import secrets
import zlib
from pathlib import Path

from parity.capture.port import identifier
from parity.capture.stored import DATA, FORMAT

_STAMP = "# python -m parity capture, format {}, checksum {}\n"


class Folder:
    def __init__(self, root: Path, spool: Path) -> None:
        self._root, self._spool = root, spool
        self._names: dict[str, str] = {}

    def stored(self, name: str, file: str) -> str:
        """Keep a file of the spool. It is named after its content too, so that older tests keep their data."""
        if file not in self._names:
            content = (self._spool / file).read_bytes()
            stem = f"{identifier(name).lower()}-{hashlib.sha256(content).hexdigest()[:8]}"
            (self._root / DATA).mkdir(parents=True, exist_ok=True)
            for suffix in _suffixes():
                path = self._root / DATA / f"{stem}{suffix}.rds"
                if not os.path.lexists(path):
                    _write(path, gzip.compress(content, 1, mtime=0))
                elif not _holds(path, content):
                    continue
                self._names[file] = path.stem
                break
        return self._names[file]

    def write_tests(self, script: Path, text: str, is_whole: bool) -> tuple[Path, list[Path]]:
        """Gives the file, and those that were left alone. Part of a capture replaces nothing."""
        try:
            origin = Path(os.path.relpath(script.resolve(), self._root.resolve())).as_posix()
        except ValueError:  # on another drive
            origin = script.name
        kept: list[Path] = []
        for suffix in _suffixes():
            path = self._root / f"test_{identifier(script.stem, 'script')}{suffix}.py"
            content = _stamped(text.encode(), origin)
            if not os.path.lexists(path) or (
                _is_untouched(path, origin) and (is_whole or path.read_bytes() == content)
            ):
                break
            kept.append(path)
        _write(path, content)
        return path, kept


def _suffixes() -> "itertools.chain[str]":
    return itertools.chain([""], (f"_{n}" for n in itertools.count(2)))


def _stamped(body: bytes, origin: str) -> bytes:
    """The checksum covers where the script is, so that another script of the same name is not taken for it."""
    return _STAMP.format(FORMAT, hashlib.sha256(os.fsencode(origin) + body).hexdigest()[:16]).encode() + body


def _is_untouched(path: Path, origin: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    content = path.read_bytes()
    return content == _stamped(content.partition(b"\n")[2], origin)


def _holds(path: Path, content: bytes) -> bool:
    try:
        return gzip.decompress(path.read_bytes()) == content
    except (OSError, EOFError, zlib.error):
        return False


def _write(path: Path, content: bytes) -> None:
    """The file appears only once it is whole."""
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        part.write_bytes(content)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
