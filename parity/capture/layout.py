"""Lines of Python and of comment, laid out so that a formatter leaves them as they are."""

import ast
import textwrap
from collections.abc import Iterator

from rfmetrics.rbase.conditions import printable

WIDTH = 88
INDENT = "    "


def comment(text: str) -> Iterator[str]:
    """Within a test. Every line starts with words of ours, or is indented."""
    lines = textwrap.wrap(
        printable(text), WIDTH - len(INDENT) - 2, subsequent_indent="  ", break_on_hyphens=False
    )
    return (f"{INDENT}# {line}" for line in lines)


def wrapped(line: str) -> Iterator[str]:
    """A statement that is too long gets an argument a line. The last comma keeps it so at any width."""
    code = line.lstrip()
    indent = line.removesuffix(code)
    if len(line) <= WIDTH:
        yield line
        return
    source = (f"{code} pass" if code.startswith("with ") else code).encode()
    statement = ast.parse(source).body[0]
    assert isinstance(statement, ast.With | ast.Assign | ast.Expr)
    node = statement.items[0].context_expr if isinstance(statement, ast.With) else statement.value
    before, after = source[: node.col_offset].decode(), code.encode()[node.end_col_offset :].decode()
    yield from _spread(node, source, indent, before, after)


def _spread(
    node: ast.expr | ast.keyword, source: bytes, indent: str, before: str, after: str
) -> Iterator[str]:
    def text(part: ast.expr | ast.keyword) -> str:
        return source[part.col_offset : part.end_col_offset].decode()

    whole = indent + before + text(node) + after
    if len(whole) > WIDTH and isinstance(node, ast.keyword) and node.arg:
        yield from _spread(node.value, source, indent, f"{node.arg}=", after)
        return
    if len(whole) <= WIDTH or not isinstance(node, ast.Call | ast.List):
        yield whole
        return
    is_call = isinstance(node, ast.Call)
    yield indent + before + (f"{text(node.func)}(" if isinstance(node, ast.Call) else "[")
    parts: list[ast.expr | ast.keyword] = (
        [*node.args, *node.keywords] if isinstance(node, ast.Call) else [*node.elts]
    )
    for part in parts:
        yield from _spread(part, source, indent + INDENT, "", ",")
    yield indent + (")" if is_call else "]") + after
