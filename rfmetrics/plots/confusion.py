"""A confusion matrix as a mosaic or a heat map."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.plots.axes import as_result, inches, literal, panels, set_wrapped
from rfmetrics.rbase.conditions import InputError

_GAP = 0.01
_MOST_ANNOTATED_CLASSES = 30
# In inches: the limits of the table's side, a class's share of it, and a line of 10 points.
_SIDES, _PER_CLASS, _LINE = (4, 20), 0.3, 0.17
_SMALLEST_FONT = 5


def plot_confusion(table: pd.DataFrame, type: str, ax: Any) -> Any:
    """Predictions run down, and the truth across."""
    counts = table.to_numpy()
    if not counts.sum() > 0:
        raise InputError("`object` has no counts to draw, or missing ones. Check the rows and their weights.")
    own_figure = ax is None
    (ax,) = panels(1, ax)
    side = np.clip(_PER_CLASS * len(counts), *_SIDES) if own_figure else inches(ax).min()
    across, down = (_mosaic if type == "mosaic" else _heatmap)(ax, counts)
    side = _fit_counts(ax, side, len(counts), own_figure)
    _label_classes(ax, table, across, down, side)
    for axis, title in (ax.xaxis, table.columns.name), (ax.yaxis, table.index.name):
        set_wrapped(axis.label, "" if title is None else title, side)
    if own_figure:
        ax.set_aspect("auto")  # the layout misjudges a fixed one, and this size gives nearly a square
        margins = [
            max(inches(label)[way] for label in axis.get_ticklabels()) + inches(axis.label)[way] + 0.3
            for way, axis in enumerate((ax.yaxis, ax.xaxis))
        ]
        colour_bar = 0.2 * side * (len(ax.figure.axes) > 1)
        ax.figure.set_size_inches(side + margins[0] + colour_bar, side + margins[1])
    return as_result([ax])


def _fit_counts(ax: Any, side: float, classes: int, own_figure: bool) -> float:
    """The side at which the counts fit their cells. On the caller's axes they shrink instead."""
    longest = max(ax.texts, key=lambda text: len(text.get_text()), default=None)
    if longest is None or (needed := 1.2 * classes * inches(longest)[0]) <= side:
        return side
    side = min(needed, _SIDES[1]) if own_figure else side
    size = longest.get_fontsize() * side / needed
    for text in ax.texts:
        text.set_fontsize(size)
    return side


def _label_classes(ax: Any, table: pd.DataFrame, across: Any, down: Any, side: float) -> None:
    """Crowded labels turn, then shrink; where even that fails, only every so many are written."""
    pitch = side / len(table)
    step = math.ceil(_LINE * _SMALLEST_FONT / 10 / pitch)
    font = {} if pitch >= _LINE else {"fontsize": min(10 * step * pitch / _LINE, 10)}
    ax.set_xticks(across[::step], map(literal, table.columns[::step]), **font)
    ax.set_yticks(down[::step], map(literal, table.index[::step]), **font)
    room = np.diff(across).min() * step / np.ptp(ax.get_xlim()) * side
    if max(inches(label)[0] for label in ax.get_xticklabels()) > 0.9 * room:
        ax.tick_params("x", labelrotation=90)


def _heatmap(ax: Any, counts: Any) -> tuple[Any, Any]:
    image = ax.imshow(counts, cmap="Blues", vmin=0)
    if len(counts) > _MOST_ANNOTATED_CLASSES:
        ax.figure.colorbar(image, ax=ax, shrink=0.6)
    else:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count > 0.6 * counts.max() else "black"
            ax.text(column, row, f"{round(count, 2):.15g}", ha="center", va="center", color=colour)
    return np.arange(len(counts)), np.arange(len(counts))


def _mosaic(ax: Any, counts: Any) -> tuple[Any, Any]:
    """Each true class is as wide as it is common, and is divided among its predictions."""
    totals, codes = counts.sum(axis=0), np.arange(len(counts))
    widths, heights = totals / totals.sum(), counts / np.where(totals > 0, totals, 1)
    lefts = widths.cumsum() - widths + _GAP * codes
    tops = heights.cumsum(axis=0) - heights + _GAP * codes[:, None]
    for column in codes:
        colours = np.where(codes == column, "tab:blue", "darkgrey")
        ax.bar(
            lefts[column], heights[:, column], widths[column], tops[:, column], align="edge", color=colours
        )
    end = 1 + _GAP * (len(counts) - 1)
    ax.set(xlim=(0, end), ylim=(end, 0), frame_on=False)
    first_column = (tops + heights / 2)[:, np.argmax(totals > 0)]
    return _spaced(lefts + widths / 2, end), _spaced(first_column, end)


def _spaced(middles: Any, end: float) -> Any:
    """Push labels apart where their tiles are thin."""
    spacing = min(0.04, 1 / len(middles)) * np.arange(len(middles))
    return np.minimum(np.maximum.accumulate(middles - spacing) + spacing, end - spacing[::-1])
