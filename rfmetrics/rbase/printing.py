"""Numbers, vectors and tables laid out as R's console lays them out."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.rbase.missing import is_nan

_DIGITS = 7
_LINE_WIDTH = 80


def format_number(x: float, layout: str) -> str:
    """Format a finite number by `layout`, and spell the others as R does."""
    if math.isnan(x):
        return "NaN" if is_nan(x) else "NA"
    if math.isinf(x):
        return "Inf" if x > 0 else "-Inf"
    return format(x, layout)


def format_numbers(values: Iterable[float], digits: int = _DIGITS, scipen: int = 0) -> list[str]:
    """One layout for all, with the fewest decimals that show each to so many significant digits."""
    numbers = [float(x) + 0.0 for x in values]
    finite = [x for x in numbers if math.isfinite(x)] or [0.0]
    parts = [f"{abs(x):.{digits - 1}e}".split("e") for x in finite]
    after_point = [len(mantissa.rstrip("0")) - 2 for mantissa, _ in parts]
    decimals = max(max(places - int(part[1]), 0) for places, part in zip(after_point, parts, strict=True))
    layouts = f".{decimals}f", f".{max(after_point)}e"
    fixed, scientific = (max(len(format(x, layout)) for x in finite) for layout in layouts)
    layout = layouts[fixed > scientific + scipen]
    return [format_number(x, layout) for x in numbers]


def format_columns(columns: Sequence[Sequence[str]], labels: Sequence[str] = ()) -> str:
    """Right-align columns of text, headers included, beside optional left-aligned row labels."""
    margin = max(map(len, labels), default=0)
    start = [label.ljust(margin) for label in labels] or [""] * len(columns[0])
    panels = [start]
    for column in columns:
        width = max(map(len, column))
        if panels[-1] is not start and len(panels[-1][0]) + width >= _LINE_WIDTH:
            panels.append(start)
        panels[-1] = [f"{line} {cell:>{width}}" for line, cell in zip(panels[-1], column, strict=True)]
    return "\n".join(line for panel in panels for line in panel)


def format_matrix(matrix: pd.DataFrame) -> str:
    """A numeric table, each column with its own decimals."""
    if matrix.empty:
        return f"< table of extent {matrix.shape[0]} x {matrix.shape[1]} >"
    columns = [[str(name), *format_numbers(column)] for name, column in matrix.items()]
    return format_columns(columns, ["", *map(str, matrix.index)])


def format_value(value: Any) -> str:
    """Any component of a result."""
    if value is None:
        return "NULL"
    if isinstance(value, pd.DataFrame):
        return format_matrix(value) if len(value) <= 200 else repr(value)
    if isinstance(value, pd.Series):
        return _format_named(list(map(str, value.index)), format_numbers(value))
    if isinstance(value, float):
        return f"[1] {format_numbers([value])[0]}"
    return np.array2string(value, threshold=100) if isinstance(value, np.ndarray) else repr(value)


def _format_named(names: list[str], cells: list[str]) -> str:
    if not names:
        return "named numeric(0)"
    width = max(map(len, names + cells))
    per_line = max(_LINE_WIDTH // (width + 1), 1)
    return "\n".join(
        " ".join(text.rjust(width) for text in texts[start : start + per_line])
        for start in range(0, len(names), per_line)
        for texts in (names, cells)
    )
