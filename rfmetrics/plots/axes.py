"""Panels to draw on, and labels that stay text."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from rfmetrics.rbase.conditions import InputError

MOST_PANELS = 100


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


def as_result(axes: list[Any]) -> Any:
    """One axes by itself, several as an array."""
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)
