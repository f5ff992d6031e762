"""A confusion matrix as a mosaic or a heat map."""

from typing import Any

import numpy as np
import pandas as pd

from rfmetrics.plots.axes import literal, panels
from rfmetrics.rbase.conditions import InputError

_GAP = 0.01
_MOST_ANNOTATED_CLASSES = 30
_CHARACTERS_ACROSS = 45


def plot_confusion(table: pd.DataFrame, type: str, ax: Any) -> Any:
    """Predictions run down, and the truth across."""
    counts = table.to_numpy()
    if not counts.sum() > 0:
        raise InputError("`object` has no counts to draw, or missing ones. Check the rows and their weights.")
    own_figure, longest = ax is None, max(map(len, table.columns))
    (ax,) = panels(1, ax)
    if own_figure:
        side = min(max(4.8, 0.3 * len(counts) + 0.08 * longest + 1), 24)
        ax.figure.set_size_inches(side + 1, side)
    across, down = (_mosaic if type == "mosaic" else _heatmap)(ax, counts)
    crowded = np.diff(across).min() / np.ptp(ax.get_xlim()) < longest / _CHARACTERS_ACROSS
    ax.set_xticks(across, map(literal, table.columns), rotation=90 * crowded)
    ax.set_yticks(down, map(literal, table.index))
    ax.set(xlabel=literal(table.columns.name), ylabel=literal(table.index.name))
    return ax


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
