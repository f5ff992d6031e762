"""Completes a docstring from the glossary.

A function's own docstring has its prose, any Parameters and Returns that are particular to it, and last its
example, without a heading or imports. A parameter with a type replaces the glossary's entry, and one without
adds to it. Defaults come from the signature.

This runs for every function at import, so it wraps no text and does without ``inspect.signature``.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from inspect import CO_VARARGS, CO_VARKEYWORDS, Parameter
from typing import NamedTuple, TypeAlias, TypeVar

from rfmetrics.docstrings.glossary import COUNTS, EXAMPLE_FILES, IMPORTS, TOPICS, TYPES

Function = TypeVar("Function", bound=Callable[..., object])
#: Under each name, a type and the indented lines of its description. The result is under "return".
Entries: TypeAlias = Mapping[str, tuple[str, str]]
# They default to None only for the sake of a confusion table, or of a set that scores no classes.
_NEEDED = ("truth", "estimate")


class Parts(NamedTuple):
    prose: str
    entries: Entries
    example: str = ""


def _entries(text: str) -> dict[str, tuple[str, str]]:
    found = {}
    for entry in text.strip().replace("\n ", "\0").splitlines():
        head, _, lines = entry.replace("\0", "\n ").partition("\n")
        name, _, type = head.partition(" : ")
        found[name] = type, lines
    return found


def parts_of(docstring: str) -> Parts:
    """Take apart a function's own docstring."""
    last = docstring.rpartition("\n")[2]
    margin = last if last.isspace() else ""  # that of the closing quotes
    text, prompt, example = docstring.replace("\n" + margin, "\n").partition(">>> ")
    text, _, result = text.partition("\nReturns\n-------\n")
    prose, _, parameters = text.partition("\nParameters\n----------\n")
    entries = _entries(parameters + (f"return : {result}" if result else ""))
    return Parts(prose.strip(), entries, (prompt + example).strip())


def _overlaid(entries: Entries, own: Entries) -> dict[str, tuple[str, str]]:
    merged = dict(entries)
    for name, (type, lines) in own.items():
        if type or name not in merged:
            merged[name] = type, lines
        else:
            merged[name] = merged[name][0], f"{merged[name][1]}\n{lines}"
    return merged


@cache
def glossary(*topics: str) -> Entries:
    """The entries of these topics, where a later one overrides an earlier."""
    *earlier, last = topics
    if not earlier:
        return _entries(TOPICS.get(last, ""))
    return _overlaid(glossary(*earlier), glossary(last))


def defaults_of(function: Callable[..., object]) -> dict[str, object]:
    """Each parameter in order, as NumPy's style spells it, with its default or ``Parameter.empty``."""
    code = function.__code__
    positional, named = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    names, starred = list(code.co_varnames[:named]), iter(code.co_varnames[named:])
    defaults = dict.fromkeys(names, Parameter.empty) | (function.__kwdefaults__ or {})
    defaults.update(zip(names[:positional][::-1], (function.__defaults__ or ())[::-1], strict=False))
    if code.co_flags & CO_VARARGS:
        names.insert(positional, "*" + next(starred))
    if code.co_flags & CO_VARKEYWORDS:
        names.append("**" + next(starred))
    return {name: defaults.get(name, Parameter.empty) for name in names if name != "self"}


def section(title: str, lines: Iterable[str]) -> str:
    """Nothing if there are no lines."""
    body = "\n".join(lines)
    return body and f"\n\n{title}\n{'-' * len(title)}\n{body}"


def parameters(defaults: Mapping[str, object], entries: Entries, vector: bool = False) -> Iterable[str]:
    """The entry of each parameter that has one."""
    for name, default in defaults.items():
        if name in entries:
            type, lines = entries[name]
            if type in TYPES:
                type = TYPES[type][vector]
            if default is not Parameter.empty and name not in _NEEDED:
                type += ", optional" if default is None else f", default {default!r}".replace("'", '"')
            yield f"{name} : {type}\n{lines}" if type else f"{name}\n{lines}"


def _examples(example: str) -> list[str]:
    """With what a reader needs in order to run it."""
    if not example:
        return []
    files = [f"{origin}\n" for name, origin in EXAMPLE_FILES.items() if name in example]
    return [*files, *(line for prefix, line in IMPORTS.items() if prefix in example), example]


def entries_for(
    function: Callable[..., object], own: Entries, topics: Iterable[str]
) -> dict[str, tuple[str, str]]:
    """The glossary's under the function's `own`. Its module is the last of the topics."""
    return _overlaid(glossary("any", *topics, function.__module__.removeprefix("rfmetrics.")), own)


def complete(
    function: Callable[..., object],
    own: Parts,
    topics: Iterable[str] = (),
    vector: bool = False,
    scale: str = "",
) -> None:
    """Set the docstring. `scale` is a last line for the result."""
    entries = entries_for(function, own.entries, topics)
    if vector and "*columns" in entries:
        entries["estimate"] = entries["*columns"]
    function.__doc__ = (
        own.prose
        + (COUNTS if "TP " in own.prose or "TN " in own.prose else "")
        + section("Parameters", parameters(defaults_of(function), entries, vector))
        + section("Returns", filter(None, (*entries.get("return", ()), scale and f"    {scale}")))
        + section("Examples", _examples(own.example))
    )


def documented(function: Function) -> Function:
    """Complete the docstring of a function that is not in the registry. ``python -OO`` leaves none to complete."""
    if function.__doc__:
        complete(function, parts_of(function.__doc__))
    return function
