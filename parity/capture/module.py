"""The text of the pytest file."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from parity.capture.layout import INDENT, comment, wrapped
from parity.capture.port import identifier, statements
from parity.capture.stored import DATA, FORMAT
from parity.capture.verdicts import Verdict
from parity.case import YARDSTICK
from parity.source import in_python

_OPENING = f'''"""The calls of an R script in Python, each held to R's result. They need no R.

The folder {DATA}/ beside this file holds the script's own data.
"""
'''
_MOST_LINES, _LONGEST_MESSAGE = 20, 300
_STYLE = re.compile(r"\x1b\[[\d;]*m")  # on a terminal, R colours its messages


def module_text(verdicts: Sequence[Verdict], stored: Callable[[str, str], str]) -> str:
    seen: Counter[str] = Counter()
    tests = []
    for verdict in verdicts:
        made = verdict.made
        line = made.lines[0] if made.lines else 0
        name = f"test_{identifier(made.file.rpartition('/')[2].rpartition('.')[0], 'line')}_{line}"
        name = f"{name}_{identifier(made.function, 'call')}".lower()
        seen[name] += 1
        name += f"__{seen[name]}" if seen[name] > 1 else ""
        tests.append("\n".join([f"def {name}():", *_body(verdict, stored)]))
    code = "\n\n\n".join(tests)
    versions = ", ".join(sorted({f"{x.made.package} {x.made.version}" for x in verdicts}))
    setup = f"# R had {versions}.\ncapture = Capture(__file__, format={FORMAT})"
    return f"{_OPENING}\n{_imports(code)}\n\n{setup}\n\n\n{code}\n"


def _imports(code: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    others = [
        line for name, line in (("np", "import numpy as np"), ("pytest", "import pytest")) if name in used
    ]
    lines = [*others, "", "# isort: split"] if others else []
    lines += ["import rfmetrics as rf"] * ("rf" in used) + ["from parity.capture import Capture"]
    return "\n".join(lines + ["from rfmetrics import yardstick as ys"] * ("ys" in used))


def _body(verdict: Verdict, stored: Callable[[str, str], str]) -> Iterator[str]:
    made = verdict.made
    first, *rest = made.text.expandtabs(4).split("\n")
    rest = [f"  {line}" for line in textwrap.dedent("\n".join(rest)).split("\n")] if rest else []
    for line in [first, *(["  ..."] if rest[_MOST_LINES:] else []), *rest[-_MOST_LINES:]]:
        yield from comment(f"R> {line}")
    if made.said:
        said = textwrap.shorten(_STYLE.sub("", made.said), _LONGEST_MESSAGE)
        yield from comment(f"R {'warns' if made.result else 'stops'}: {said}")
    if verdict.kind != "same":
        for line in "\n".join(verdict.why).split("\n")[:_MOST_LINES]:
            yield from comment(f"{verdict.kind}: {line}")
    for line in verdict.values:
        yield from comment(line)
    if verdict.expected is None:
        lines = [f"pytest.skip({in_python(f'{made.place}: {verdict.why[0]}', YARDSTICK)})"]
    else:
        lines = statements(made, verdict.expected, stored)
    for line in lines:
        yield from wrapped(INDENT + line)
