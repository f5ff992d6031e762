"""What the recorder logged, as calls in the shape that the ledger and the source writer know."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from parity.capture.inputs import Input, Inputs
from parity.values import Call, Column, Function, Text

Pairs: TypeAlias = Sequence[tuple[str, Any]]

# R's names of the arguments that a person passes by position, where they come first.
_LEADING = {
    *("data", "truth", "estimate", "object", "x", "by", ".name", ".fn", "type", "pred", "valid"),
    *(
        "y",
        "prob",
        "yhat",
        "class.or.prob",
        "time",
        "censoring",
        "predicted",
        "obj",
        "o",
        "newdata",
        "ynames",
    ),
}


class Unsupported(Exception):
    """Its text is the cause."""


@dataclass(frozen=True, eq=False)
class Data:
    """A use of an input under a `name`: of some `columns` if it is a frame, and of one alone if `is_member`."""

    input: Input
    name: str
    columns: tuple[str, ...] = ()
    is_member: bool = False


@dataclass(frozen=True, eq=False)
class Named:
    """A set, a metric or a table that the script kept in a variable."""

    name: str
    call: Call


@dataclass(frozen=True, eq=False)
class Recorded:
    """One call of the script. `result` and `state` are files of the spool; there is no result if R stopped.

    R `said` its error, or else its first warning.
    """

    file: str
    lines: tuple[int, ...]
    text: str
    package: str
    version: str
    libraries: tuple[str, ...]
    function: str
    call: Call | None = None
    cause: str = ""
    result: str | None = None
    warned: bool = False
    said: str | None = None
    state: str | None = None
    tangled: bool = False
    dropped_rows: bool = False
    with_own_weights: str | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{' or '.join(map(str, self.lines)) or '?'}"


def recorded(log: Mapping[str, Any], inputs: Inputs, home: Path) -> Recorded:
    """Files are named from `home`, the script's folder, so that no path of this machine is kept."""
    path = Path(log["file"][0])
    is_near = path.is_relative_to(home) or (home.parent.name and path.is_relative_to(home.parent))
    called, variable = log["called"][0], log["variable"][0]
    is_made = called.startswith("made_by_")
    about = Recorded(
        file=Path(os.path.relpath(path, home)).as_posix() if is_near else path.name,
        lines=tuple(map(int, log["lines"])),
        text=log["text"][0],
        package=log["package"][0],
        version=log["version"][0],
        libraries=tuple(log["libraries"]),
        function=(variable or called.replace("made_by_", "")) if is_made else called,
    )
    entry = dict(log["entry"])
    try:
        call = _call(entry, inputs)
    except Unsupported as cause:
        return replace(about, cause=str(cause))
    if is_made and variable:
        call = replace(call, function=Named(variable, call.function))  # type: ignore[arg-type]
    texts: dict[str, Any] = {
        name: next(iter(entry[name]), None) for name in ("result", "said", "state", "with_own_weights")
    }
    flags = {name: entry[name][0] for name in ("warned", "tangled", "dropped_rows")}
    return replace(about, call=call, **texts, **flags)


def _call(entry: Mapping[str, Any], inputs: Inputs) -> Call:
    if entry["kind"] != ["call"]:
        raise Unsupported(entry["why"][0])
    head = _value(dict(entry["head"]), inputs)
    function = head.name if isinstance(head, Function) else head
    given = [(role, dict(x)) for role, x in entry["args"] if dict(x)["kind"] != ["null"]]
    args: list[Any] = []
    options = {role: _value(x, inputs) for role, x in given if role}
    dots = [_value(x, inputs) for role, x in given if not role]
    for formal in entry["formals"]:
        if formal == "...":
            args += [x for value in dots for x in (value if isinstance(value, list) else [value])]
            dots = []
            break
        if formal not in _LEADING or formal not in options:
            break
        args.append(options.pop(formal))
    if dots or (function != "metric_set" and any(not role and x["kind"] != ["columns"] for role, x in given)):
        raise Unsupported("it has an argument with no name that R ignores")
    if by := next((x["by"] for role, x in given if role == "data" and x.get("by")), None):
        options["by"] = Text(tuple(by))
    if function == "get.imbalanced.optimize":
        options["plot.it"] = False
    return Call("base::summary" if function == "summary" else function, tuple(args), options)


def _value(entry: Mapping[str, Any], inputs: Inputs) -> Any:
    name = next(iter(entry.get("name", ())), "")
    match entry["kind"][0]:
        case "literal":
            values = [
                int(x) if isinstance(x, float) and abs(x) < 2**31 and x % 1 == 0 else x
                for x in entry["value"]
            ]
            return values[0] if len(values) == 1 else values
        case "columns" if entry.get("labels"):
            return Call("base::c", (), dict(zip(entry["labels"], entry["columns"], strict=True)))
        case "columns":
            columns = list(map(Column, entry["columns"]))
            return columns[0] if len(columns) == 1 else columns
        case "stored":
            return Data(inputs.whole(name, entry["id"][0]), name)
        case "frame" | "member" as kind:
            files = dict(zip(entry["columns"], entry["ids"], strict=True))
            frame = inputs.frame(name, entry["header"], int(entry["rows"][0]), files)
            return Data(frame, name, tuple(files), kind == "member")
        case "function":
            return Function(entry["called"][0])
    call = _call(entry, inputs)
    return Named(name, call) if name else call


def rewritten(value: Any, change: Callable[[Any], Any]) -> Any:
    """A call with `change` applied to each of its parts, from the inside out."""
    if isinstance(value, Named):
        value = Named(value.name, rewritten(value.call, change))
    elif isinstance(value, Call):
        function = value.function if isinstance(value.function, str) else rewritten(value.function, change)
        args = tuple(rewritten(x, change) for x in value.args)
        value = Call(function, args, {name: rewritten(x, change) for name, x in value.options.items()})
    return change(value)
