"""A recorded call as the Python that a person would write, held to what is expected of it."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from parity.capture.calls import Data, Named, Recorded, rewritten
from parity.case import YARDSTICK
from parity.source import in_python
from parity.values import Code, Text

# `l`, `I` and `O` are names that linters reject.
_TAKEN = frozenset(
    {*keyword.kwlist, *dir(builtins), "rf", "ys", "np", "pytest", "capture", "check", "result", "l", "I", "O"}
)


@dataclass(frozen=True)
class Expected:
    """`result` and `state` are files of the spool. `raises` is Python's name for an exception."""

    result: str | None = None
    warns: bool = False
    raises: str = ""
    seed: int | None = None
    state: str | None = None


def identifier(name: str, otherwise: str = "data") -> str:
    """In ASCII, since Python takes some different letters for one, and it serves as a file's name too."""
    plain = "".join(x for x in unicodedata.normalize("NFKD", name) if not unicodedata.combining(x))
    word = re.sub(r"[^A-Za-z0-9]+", "_", plain)[:40].strip("_") or otherwise
    return f"x{word}" if word[0].isdigit() else word


def statements(made: Recorded, expected: Expected, stored: Callable[[str, str], str]) -> list[str]:
    """The body of its test, a line each. `stored(name, file)` gives a spool file's name among the data."""
    reading: list[str] = []
    making: list[str] = []
    variables: dict[str, str] = {}

    def variable(lines: list[str], name: str, source: str) -> Code:
        if source not in variables:
            word = identifier(name)
            while word in _TAKEN or word in variables.values():
                word += "_"
            variables[source] = word
            lines.append(f"{word} = {source}")
        return Code(variables[source])

    def spelled(part: Any) -> Any:
        match part:
            case Named():
                return variable(making, part.name, in_python(part.call, made.package))
            case Data():
                file = stored(part.input.name, part.input.file)
                whole = variable(reading, part.name, f"capture.data({_text(file)})")
                # R's `$` drops the column's name, which we would read as the name of a class.
                return Code(f"{whole.text}[{_text(part.columns[0])}].values") if part.is_member else whole
            case Text(values=(key,)):
                return key
        return part

    code = in_python(rewritten(made.call, spelled), made.package)
    terms = [_text(made.place)]
    if expected.result:
        terms.append(_text(stored("result", expected.result)))
    terms += ["warns=True"] * expected.warns + [f"raises={expected.raises}"] * bool(expected.raises)
    if expected.state:
        terms.append(f"random_state={_text(stored('random_state', expected.state))}")
    opening = f"with capture.expect({', '.join(terms)}){'' if expected.raises else ' as check'}:"
    seed = [] if expected.seed is None else [f"rf.set_seed({expected.seed})"]
    block = [*making, *seed, *([code] if expected.raises else [f"result = {code}", "check(result)"])]
    return [*reading, opening, *(f"    {line}" for line in block)]


def _text(text: str) -> str:
    return in_python(text, YARDSTICK)
