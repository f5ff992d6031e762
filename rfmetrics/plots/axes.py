"""Panels to draw on, and labels that stay text."""

import math
from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from rfmetrics.rbase.conditions import InputError

MOST_PANELS = 100
_LEGEND_MARGIN = 0.2  # inches


def literal(label: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return str(label).replace("$", r"\$")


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
    legend = owner.legend(entries, entries.values(), title=title, fontsize="small", loc=place)
    if not beside:
        return
    width, height = figure.get_size_inches()
    across, down = legend.get_window_extent().size / figure.dpi + _LEGEND_MARGIN
    figure.set_size_inches(width + across, max(height, down))


def as_result(axes: list[Any]) -> Any:
    """One axes by itself, several as an array."""
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)
