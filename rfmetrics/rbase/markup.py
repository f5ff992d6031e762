"""Results as HTML for a notebook. Text stays text, the page's own colours are kept, and the size is bounded."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import pandas as pd

from rfmetrics.rbase.printing import format_numbers, format_value

#: Of the rows and of the columns of a table, and of the tables in a result.
MOST_SHOWN = 20
_MOST_CHARACTERS = 300
_MOST_LINES = 40
_CELL = "padding:0.2em 0.7em;text-align:"
_RULE = "border-bottom:1px solid rgba(128,128,128,0.5)"


def text(label: object) -> str:
    """MathJax reads the page after entities are resolved, but pairs no delimiters across elements."""
    whole = str(label)
    shown = whole if len(whole) <= _MOST_CHARACTERS else whole[:_MOST_CHARACTERS] + "…"
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(shown))


def page(*parts: str) -> str:
    """A whole result, which both versions of MathJax are told to skip."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{"".join(parts)}</div>'


def note(words: object) -> str:
    return f'<div style="margin:0.4em 0">{text(words)}</div>'


def more(count: int, things: str) -> str:
    """A note of what was left out, if anything was."""
    return note(f"… {count:,} more {things}") * (count > 0)


def preformatted(lines: str, most: int = _MOST_LINES) -> str:
    every = lines.split("\n")
    return "<pre>" + "\n".join(map(text, every[:most])) + "</pre>" + more(len(every) - most, "lines")


def listed(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    """A table of names and what they hold. Its cells are HTML already."""
    style = f'style="{_CELL}left;vertical-align:top;{_RULE}"'
    head = "".join(f"<th {style}>{title}</th>" for title in header)
    body = (
        f"<th {style}>{name}</th>" + "".join(f"<td {style}>{x}</td>" for x in cells) for name, *cells in rows
    )
    return _table([head] * bool(header), body)


def grid(frame: pd.DataFrame, counts: bool = False) -> str:
    """A table, less its middle if it is large. `counts` are shaded by size, and have their diagonal in bold."""
    return _cut_grid(frame, counts) + _size(frame.shape)


def _size(shape: Sequence[int]) -> str:
    return note(" by ".join(f"{count:,}" for count in shape) + " in all") * (max(shape) > MOST_SHOWN)


def _cut_grid(frame: pd.DataFrame, counts: bool) -> str:
    rows, columns = map(_ends, frame.shape)
    part = frame.iloc[[i for i in rows if i is not None], [j for j in columns if j is not None]]
    cells = iter(zip(*(_cells(part.iloc[:, j]) for j in range(part.shape[1])), strict=True))
    largest = np.fmax.reduce(part.to_numpy(), None, initial=0) if counts else 0
    right = f'style="{_CELL}right"'

    def labels(axis: pd.Index, places: Sequence[int | None]) -> list[str]:
        return [f"<th {right}>{'…' if at is None else text(axis[at])}</th>" for at in places]

    def cell(i: int, j: int, shown: str) -> str:
        share = frame.iat[i, j] / largest if largest else 0
        shade = f";background:rgba(66,135,245,{0.08 + 0.47 * share:.2f})" if share > 0 else ""
        return (
            f'<td style="{_CELL}right{shade}{";font-weight:bold" * (counts and i == j)}">{text(shown)}</td>'
        )

    gap, body = f"<td {right}>…</td>", []
    for i, label in zip(rows, labels(frame.index, rows), strict=True):
        own = iter(() if i is None else next(cells, ()))
        body.append(
            label + "".join(gap if i is None or j is None else cell(i, j, next(own)) for j in columns)
        )
    down, across = ("" if axis.name is None else text(axis.name) for axis in frame.axes)
    head = [f'<th></th><th colspan="{len(columns)}" style="{_CELL}center"><i>{across}</i></th>'] * bool(
        across
    )
    head.append(f"<th {right}><i>{down}</i></th>" + "".join(labels(frame.columns, columns)))
    return _table(head, body)


def component(value: object) -> str:
    """Any part of a result."""
    if isinstance(value, np.ndarray) and value.ndim in (1, 2):
        value = (pd.Series if value.ndim == 1 else pd.DataFrame)(np.asarray(value), copy=False)
    if isinstance(value, pd.DataFrame):
        return grid(value)
    if isinstance(value, pd.Series):
        ends = [0 if at is None else at for at in _ends(len(value))]  # a long one is slow to turn
        return _cut_grid(value.iloc[ends].to_frame("").T, False) + _size(value.shape)
    if isinstance(value, float):
        return format_numbers([value])[0]
    return text(value) if isinstance(value, str | int) else preformatted(format_value(value))


def _ends(count: int) -> list[int | None]:
    """The places to show, with None for those between."""
    half = MOST_SHOWN // 2
    return [*range(count)] if count <= MOST_SHOWN else [*range(half), None, *range(count - half, count)]


def _cells(column: pd.Series) -> list[str]:
    is_float = isinstance(column.dtype, np.dtype) and column.dtype.kind == "f"
    return format_numbers(column, scipen=5) if is_float else list(map(str, column))


def _table(head: Iterable[str], body: Iterable[str]) -> str:
    top, rest = ("".join(f"<tr>{row}</tr>" for row in rows) for rows in (head, body))
    style = "border-collapse:collapse;margin:0 0 0.4em;table-layout:auto;width:auto"
    return f'<table style="{style}"><thead style="{_RULE}">{top}</thead><tbody>{rest}</tbody></table>'
