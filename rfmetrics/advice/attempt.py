"""A call as the user wrote it, which repairs rewrite step by step."""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, NamedTuple, Self

import pandas as pd

from rfmetrics.rbase.call_site import CallSite

MODULES = {"ys": "rfmetrics.yardstick", "rf": "rfmetrics"}
#: The value of an argument that Python had not evaluated yet.
UNREAD = object()
_LONGEST_LITERAL = 80


class Given(NamedTuple):
    """An argument: its code, and its value."""

    text: str
    value: Any = UNREAD


def literal(value: object) -> Given:
    return Given(repr(value).replace(", None)", ")") if isinstance(value, slice) else repr(value), value)


def public_names() -> dict[str, str]:
    """Each public name, with its prefix."""
    names = {name: f"{short}.{name}" for short, m in MODULES.items() for name in dir(import_module(m))}
    return {name: full for name, full in names.items() if not name.startswith("_")}


def public(name: str) -> Any:
    """The object that "ys.accuracy" names."""
    short, _, own = name.partition(".")
    return getattr(import_module(MODULES[short]), own)


def spelled(function: object) -> str | None:
    """The inverse of `public`."""
    name = public_names().get(getattr(function, "__name__", ""))
    return name if name is not None and public(name) is function else None


@dataclass(frozen=True)
class Attempt:
    """`around` is the code that the call stands in. Unless it is `exact`, no call does what was meant."""

    callee: Any
    name: str
    args: Sequence[Given]
    keywords: Mapping[str, Given]
    reasons: tuple[str, ...] = ()
    around: str = "{}"
    exact: bool = True

    def because(self, reason: str, **changes: Any) -> Self:
        return replace(self, reasons=(*self.reasons, reason), **changes)

    def stuck(self, reason: str) -> Self:
        return self.because(reason, exact=False)

    def to(self, function: Callable[..., object]) -> Self:
        return replace(self, callee=function, name=spelled(function) or function.__name__)

    def without(self, *names: str) -> Self:
        return replace(self, keywords={k: v for k, v in self.keywords.items() if k not in names})

    def having(self, **keywords: Given) -> Self:
        return replace(self, keywords={**self.keywords, **keywords})

    def value(self, keyword: str, default: object = None) -> Any:
        return self.keywords[keyword].value if keyword in self.keywords else default

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.callee).parameters

    @property
    def metrics(self) -> Sequence[Any]:
        """The records behind a metric, a set or a bootstrap."""
        return getattr(getattr(self.callee, "metric_set", self.callee), "metrics", ())

    @property
    def is_vector_form(self) -> bool:
        return any(self.callee is metric.vector for metric in self.metrics)

    @property
    def binds(self) -> bool:
        try:
            inspect.signature(self.callee).bind(*self.args, **self.keywords)
        except TypeError:
            return False
        return True

    @property
    def code(self) -> str:
        texts = [x.text for x in self.args] + [f"{name}={x.text}" for name, x in self.keywords.items()]
        return self.around.replace("{}", f"{self.name}({', '.join(texts)})", 1)

    def message(self, otherwise: str) -> str:
        """The reasons and the call; or, where there is no call, the reasons after `otherwise`."""
        reasons = " ".join(dict.fromkeys(self.reasons))
        if self.exact and self.binds:
            return f"{reasons} Use: {self.code}"
        return f"{otherwise.removesuffix('.')}. {reasons}".replace(" \n", "\n")


def attempt_of(function: Any, args: Sequence[object], keywords: Mapping[str, object]) -> Attempt:
    """A call that was made. Its arguments are spelled as in the source or, without one, by their variables."""
    site = CallSite()
    if function.__name__ == "__call__":
        function, *args = args
    name, node = spelled(function), site.call()
    if (
        node is not None
        and _calls(node, function, site)
        and _is_plain(node)
        and _shape(node) == (len(args), list(keywords))
    ):
        texts = [ast.unparse(x) for x in (*node.args, *(keyword.value for keyword in node.keywords))]
        name = name or ast.unparse(node.func)
    else:
        places = [*(f"argument {place + 1}" for place in range(len(args))), *keywords]
        values = zip(places, [*args, *keywords.values()], strict=True)
        texts = [_text(value, site) or f"<{place}>" for place, value in values]
    given = list(map(Given, texts, [*args, *keywords.values()]))
    named = dict(zip(keywords, given[len(args) :], strict=True))
    return Attempt(function, name or site.name_of(function) or "<metrics>", given[: len(args)], named)


def written(node: ast.Call | None, site: CallSite) -> tuple[list[Given], dict[str, Given]] | None:
    """The arguments of a call that never started. Only literals and variables have values."""
    if node is None or not _is_plain(node):
        return None

    def given(x: ast.expr) -> Given:
        text = ast.unparse(x)
        return Given(text, x.value if isinstance(x, ast.Constant) else site.variables.get(text, UNREAD))

    return list(map(given, node.args)), {str(k.arg): given(k.value) for k in node.keywords}


def _calls(node: ast.Call, function: object, site: CallSite) -> bool:
    """Whether it calls the function itself, and not through ``pipe()`` or ``map()``."""
    callee = ast.unparse(node.func)
    is_named = callee.split(".")[-1] == getattr(function, "__name__", None)
    return is_named or isinstance(node.func, ast.Call) or site.variables.get(callee) is function


def _is_plain(node: ast.Call) -> bool:
    return all(k.arg for k in node.keywords) and not any(isinstance(x, ast.Starred) for x in node.args)


def _shape(node: ast.Call) -> tuple[int, list[str | None]]:
    return len(node.args), [keyword.arg for keyword in node.keywords]


def _text(value: object, site: CallSite) -> str | None:
    if value is None or type(value) in (str, int, float, bool, slice):
        return repr(value)
    if name := spelled(value) or site.name_of(value):
        return name
    if type(value) is list or type(value) is tuple:
        items = [_text(item, site) or "" for item in value[:_LONGEST_LITERAL]]
        if all(items) and len(text := ", ".join(items)) < _LONGEST_LITERAL:
            return f"[{text}]" if type(value) is list else f"({text},)"
    for name, frame in site.variables.items():
        if isinstance(frame, pd.DataFrame) and is_column(value, frame) and not name.startswith("_"):
            return f"{name}[{getattr(value, 'name', None)!r}]"
    return None


def is_column(value: object, frame: Any) -> bool:
    """Whether it is a Series of pandas or Polars that the frame holds under its name."""
    name, equals = getattr(value, "name", None), getattr(value, "equals", None)
    if not (isinstance(name, str) and equals and hasattr(frame, "__array__") and name in list(frame.columns)):
        return False
    return type(frame[name]) is type(value) and bool(equals(frame[name]))
