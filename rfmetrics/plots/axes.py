"""Panels to draw on, and labels that stay text."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.transforms import Bbox

from rfmetrics.rbase.conditions import InputError

MOST_PANELS = 100
_MARGIN, _LEGEND_KEY = 0.2, 0.7  # inches


def literal(label: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return str(label).replace("$", r"\$")


def inches(artist: Any) -> Any:
    """Its width and height."""
    return artist.get_window_extent().size / artist.figure.dpi


def set_wrapped(text: Any, label: object, room: float) -> None:
    """A title in lines of at most `room` inches: no layout makes room along a title."""
    width, along = len(str(label)), int(text.get_rotation() == 90)
    text.set_text(literal(label))
    while width > 1 and (length := inches(text)[along]) > room:
        width = max(int(width * room / length), 1)
        text.set_text(literal(textwrap.fill(str(label), width)))


def set_titles(axes: Sequence[Any], titles: Sequence[object], own_figure: bool) -> None:
    """Our own figure grows by the lines that wrapping adds."""
    for ax, title in zip(axes, titles, strict=True):
        set_wrapped(ax.title, title, 0.9 * ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi)
    if own_figure:
        figure, rows = axes[0].figure, axes[0].get_gridspec().nrows
        added = max(inches(ax.title)[1] * (1 - 1 / (ax.get_title().count("\n") + 1)) for ax in axes)
        figure.set_figheight(figure.get_figheight() + rows * added)


def panels(count: int, ax: Any = None) -> list[Any]:
    """So many axes: the caller's, or those of a new figure."""
    if ax is not None:
        given = list(np.ravel(ax))
        if len(given) != count:
            raise InputError(
                f"`ax` holds {len(given)} axes, but this plot has {count} panels. Pass that many."
            )
        return given
    if count > MOST_PANELS:
        raise InputError(
            f"This plot would have {count} panels, and the limit is {MOST_PANELS}. Select some first."
        )
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    side = 4.8 if count == 1 else 3.4
    figure = plt.figure(figsize=(side * columns + 1, side * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, position + 1) for position in range(count)]


def add_legend(ax: Any, entries: Mapping[Any, str], title: str | None, beside: bool) -> None:
    """`beside` the axes, in a strip by which the figure grows; or inside them, where the figure is the caller's."""
    # The layout makes too little room for the legend of axes that have a fixed aspect, but not for the figure's.
    figure = ax.figure
    owner, place = (figure, "outside right center") if beside else (ax, "best")
    labels, heading = list(map(literal, entries.values())), title and literal(title)
    legend = owner.legend(entries, labels, title=heading, fontsize="small", loc=place)
    if not beside:
        for text, label in zip(
            [legend.get_title(), *legend.get_texts()], [title or "", *entries.values()], strict=True
        ):
            set_wrapped(text, label, max(inches(ax)[0] - _LEGEND_KEY, 1))
        return
    width, height = figure.get_size_inches()
    across, down = inches(legend) + _MARGIN
    figure.set_size_inches(width + across, max(height, down))


def as_result(axes: list[Any]) -> Any:
    """One axes by itself, several as an array."""
    _make_room(axes)
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def _make_room(axes: Sequence[Any]) -> None:
    """A caller's figure that has no layout gets one, and grows, but only if it would clip what we drew."""
    figure = axes[0].figure
    if figure is not figure.figure or figure.get_layout_engine() is not None:
        return
    if any(ax.get_subplotspec() is None for ax in axes):  # placed by hand
        return
    drawn = Bbox.union([figure.bbox, *(ax.get_tightbbox() for ax in axes if ax.get_visible())])
    if (excess := (drawn.size - figure.bbox.size) / figure.dpi).max() > 1 / figure.dpi:
        grid = axes[0].get_gridspec()
        figure.set_size_inches(figure.get_size_inches() + excess * (grid.ncols, grid.nrows))
        figure.set_layout_engine("tight")
