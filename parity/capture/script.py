"""Run R: the user's script with the recorder in place, and the joining of the frames that it recorded."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from parity.capture.inputs import Input
from parity.case import MODULES
from parity.exports import MIRRORED, exports_of
from parity.ours import python_name
from rfmetrics.files.r.nodes import Node
from rfmetrics.files.r.parser import parse

_HERE = Path(__file__).parent
# A generic of another package, whose method watch.R finds by itself.
_NOT_OWN = {"tidy"}


def mirrored() -> Iterator[tuple[str, str]]:
    """R's packages and names."""
    for package in MIRRORED:
        ours = import_module(MODULES[package]).__all__
        yield from ((package, x) for x in exports_of(package) if python_name(x) in ours and x not in _NOT_OWN)


def run_script(script: Path, arguments: Sequence[str], spool: Path, limit: int) -> int:
    """Gives R's exit status. The script has our terminal and our working folder."""
    rows = [("package", "name"), *mirrored()]
    (spool / "mirrored").write_text("".join(f"{package}\t{name}\n" for package, name in rows), "utf-8")
    settings = {
        "R_TESTS": _HERE / "start.R",
        "PARITY_SPOOL": spool,
        "PARITY_SCRIPT": script.absolute(),
        "PARITY_LIMIT": limit,
    }
    path = f"./{script}" if str(script).startswith("-") else str(script)
    environment = os.environ | {name: str(x) for name, x in settings.items()}
    with subprocess.Popen(["Rscript", path, *arguments], env=environment) as r:
        try:
            return r.wait()
        except KeyboardInterrupt:  # R had it too; what it recorded is kept
            return r.wait() or 130


def read_log(spool: Path, limit: int) -> tuple[list[dict[str, Any]], int]:
    """The calls in the order in which they began, and how many more there were. Forks count for themselves."""
    calls = sorted(
        (dict(_plain(parse(x)[0])) for x in spool.glob("call-*")), key=lambda x: (x["began"], x["number"])
    )
    beyond = (spool / "beyond").stat().st_size if (spool / "beyond").exists() else 0
    return calls[:limit], beyond + len(calls[limit:])


def _plain(node: Node) -> Any:
    """A list as pairs of a name and a member; a vector as a list, empty for NULL."""
    if node.kind == "list":
        names = node.get("names").labels() or [""] * len(node.members())
        return list(zip(names, map(_plain, node.members()), strict=True))
    if node.kind == "logical":
        return [bool(x) for x in node.data]
    return node.labels() if node.kind == "character" else node.numbers().tolist()


def join_frames(inputs: Iterable[Input], spool: Path) -> None:
    """Write the file of each frame from those of its columns."""
    frames = [x for x in inputs if x.header is not None]
    for frame in frames:
        columns = [f"{file} {name.encode().hex()}" for name, file in frame.in_order().items()]
        (spool / f"{frame.file}.plan").write_text("\n".join([str(frame.rows), *columns, ""]), "ascii")
    if frames:
        subprocess.run(["Rscript", "--vanilla", str(_HERE / "frames.R"), str(spool)], check=True)
