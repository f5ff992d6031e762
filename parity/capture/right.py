"""The ledger's answer to a recorded call, for which a live R may be asked about repaired input."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from parity.capture.calls import Data, Named, Recorded, rewritten
from parity.case import BASE, Case, Outcome, case
from parity.judge import Reference
from parity.ledger.entry import Entry
from parity.r.live import NoR, live_r
from parity.r.objects import _from_saved, from_rds
from parity.values import Call, Frame, Matrix, Quantiles, Record, Text, num
from rfmetrics.files.r.nodes import Node
from rfmetrics.files.r.parser import parse


class _ScriptsR:
    """R as the script had it: its own answer to the call, and for any other its packages and random state."""

    def __init__(self, made: Recorded, asked: Case, spool: Path) -> None:
        self._made, self._asked, self._spool = made, asked, spool

    def version(self, package: str) -> str | None:
        return self._made.version if package == self._made.package else None

    def ask(self, asked: Case) -> Outcome:
        made = self._made
        if asked is self._asked:
            return outcome_of(made, self._spool)
        r = live_r()
        r.ask(case(BASE, "base::invisible", Call("base::.libPaths", (Text(made.libraries),))))
        if r.version(made.package) != made.version:
            raise NoR(
                f"rpy2's R has {made.package} {r.version(made.package)}, and the script's {made.version}"
            )
        if made.state:
            state = Call("base::as.integer", (from_rds(self._spool / made.state),))
            r.ask(case(BASE, "base::assign", ".Random.seed", state, pos=1))
        return r.ask(asked)


def outcome_of(made: Recorded, spool: Path) -> Outcome:
    return Outcome(from_rds(spool / made.result), made.warned) if made.result else Outcome(stopped=True)


def right_answers(made: Recorded, spool: Path) -> Iterator[tuple[Outcome, tuple[Entry, ...]]]:
    """As `judge` tries them: by the ordinary entries, and then by those of last resort too."""
    asked = Case(made.package, rewritten(made.call, lambda part: _as_value(part, spool)))
    reference = Reference(_ScriptsR(made, asked, spool))
    for reference.last_resort in (False, True):
        used = len(reference.used)
        right = reference(asked)
        if len(reference.used) > used:
            yield right, tuple(reference.used)


def saved(value: Any, made: Recorded, spool: Path) -> str:
    """Gives the file. The ledger takes dates as numbers, so a key gets its class back from R's own result."""
    path = spool / "right"
    if made.result and isinstance(value, Frame):
        own, columns = parse(spool / made.result)[0], dict(value.columns)
        for name, x in zip(own.get("names").labels(), own.members(), strict=True):
            if name in columns and {"Date", "POSIXct"} & set(x.classes):
                said: dict[str, Text] = {
                    key: Text(tuple(x.get(key).labels())) for key in ("class", "tzone") if key in x.attributes
                }
                columns[name] = Call("base::structure", (columns[name],), said)
        value = Frame(columns)
    answer = live_r().ask(case(BASE, "base::saveRDS", value, str(path), version=2, compress=False))
    if answer.stopped:
        raise OSError(answer.message)
    return path.replace(spool / hashlib.sha256(path.read_bytes()).hexdigest()).name


def _as_value(part: Any, spool: Path) -> Any:
    match part:
        case Named():
            return part.call
        case Data() if part.input.header is None:
            return _read(parse(spool / part.input.file)[0])
        case Data():
            columns = {name: _read(parse(spool / part.input.columns[name])[0]) for name in part.columns}
            return columns[part.columns[0]] if part.is_member else Frame(columns)
        case [str(), *_]:
            return Text(tuple(part))
        case [int() | float(), *_]:
            return num(part)
    return part


def _read(node: Node) -> Any:
    """Of a forest, what the ledger can hold: no NULLs and no arrays of three axes, and settings as scalars."""
    if "quantile_pred" in node.classes:
        cells = _from_saved(node.members()[0])
        assert isinstance(cells, Matrix)
        return Quantiles(cells.values, node.get("quantile_levels").numbers())
    if node.kind != "list" or "data.frame" in node.classes or "names" not in node.attributes:
        value = _from_saved(node)
        return replace(value, rows=None) if isinstance(value, Frame) else value
    items = {
        name: _setting(x)
        for name, x in zip(node.get("names").labels(), node.members(), strict=True)
        if x.kind != "NULL" and len(x.get("dim").numbers()) < 3 and not name.startswith("native")
    }
    return Record(items, node.classes or None)


def _setting(node: Node) -> Any:
    if node.kind in ("character", "logical") and len(node.data) == 1:
        return node.labels()[0] if node.kind == "character" else bool(node.data[0])
    return _read(node)
