"""The four panels of ``get_imbalanced_optimize``."""

from collections.abc import Mapping
from typing import Any

from rfmetrics.plots.axes import as_result, panels
from rfmetrics.summaries.rows import Array


def plot_thresholds(grid: Array, measures: Mapping[str, Array], best: int) -> Any:
    """Each measure against the threshold, with the chosen one marked."""
    axes = panels(len(measures))
    for ax, (name, values) in zip(axes, measures.items(), strict=True):
        ax.plot(grid, values, ".", markersize=3, color="black")
        ax.axvline(grid[best], linestyle="--", color="tab:blue")
        ax.set(xlabel="threshold", ylabel=name, xlim=(-0.02, 1.02))
    return as_result(axes)
