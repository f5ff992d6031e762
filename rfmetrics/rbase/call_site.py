"""What the user wrote, so that a message can answer in their words. It is read, never run."""

import ast
import linecache
import opcode
from itertools import islice
from typing import NamedTuple

from rfmetrics.rbase.conditions import users_frame


class Access(NamedTuple):
    """``owner.first.second(...)``: the `names` from the one that failed on, and their `call` if there is one."""

    owner: str
    names: list[str]
    call: ast.Call | None = None

    def as_function(self, function: str, otherwise: str = "") -> str:
        """The method's call as a function's. `otherwise` stands for arguments that are not known."""
        given = [otherwise] if self.call is None else map(ast.unparse, [*self.call.args, *self.call.keywords])
        return f"{function}({', '.join(filter(None, [self.owner, *given]))})"


class CallSite:
    """The expression that is running in the first frame outside this package. A bare prompt keeps no source."""

    def __init__(self) -> None:
        self.frame, _ = users_frame()

    @property
    def imports(self) -> bool:
        """Whether it is ``from ... import``."""
        return self._instruction == "IMPORT_FROM"

    @property
    def looks_up(self) -> bool:
        """Whether it is ``owner.name``. A probe such as hasattr() shows no message, so it is worth none."""
        return self._instruction.startswith(("LOAD_ATTR", "LOAD_METHOD"))

    @property
    def _instruction(self) -> str:
        return opcode.opname[self.frame.f_code.co_code[self.frame.f_lasti]]

    @property
    def variables(self) -> dict[str, object]:
        return {**self.frame.f_globals, **self.frame.f_locals}

    def name_of(self, value: object) -> str | None:
        """A variable that holds it."""
        return next((k for k, v in self.variables.items() if v is value and not k.startswith("_")), None)

    def call(self) -> ast.Call | None:
        return next((node for node in self._nodes() if isinstance(node, ast.Call)), None)

    def access(self, name: str, owner: object, otherwise: str) -> Access:
        """The look-up of `name` on `owner`, which is called `otherwise` if nothing names it."""
        nodes = self._nodes()
        if not (nodes and isinstance(node := nodes[0], ast.Attribute) and node.attr == name):
            return Access(self.name_of(owner) or otherwise, [name])
        names = [name]
        for outer in nodes[1:]:
            if not isinstance(outer, ast.Attribute):
                return Access(ast.unparse(node.value), names, outer if isinstance(outer, ast.Call) else None)
            names.append(outer.attr)
        return Access(ast.unparse(node.value), names)

    def _nodes(self) -> list[ast.AST]:
        """The running call or look-up, then each that is made on its result."""
        code = self.frame.f_code
        _, line, _, column = next(islice(code.co_positions(), self.frame.f_lasti // 2, None))
        try:
            tree = ast.parse("".join(linecache.getlines(code.co_filename, self.frame.f_globals)))
        except (SyntaxError, ValueError):
            return []
        steps = [node for node in ast.walk(tree) if isinstance(node, ast.Call | ast.Attribute)]
        outer: dict[ast.AST, ast.AST] = {n.func if isinstance(n, ast.Call) else n.value: n for n in steps}
        nodes: list[ast.AST] = [n for n in steps if (n.end_lineno, n.end_col_offset) == (line, column)]
        while nodes and nodes[-1] in outer:
            nodes.append(outer[nodes[-1]])
        return nodes
