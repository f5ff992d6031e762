"""The panels of ``plotBrierAUC``."""

from typing import Any

from rfmetrics.plots.axes import as_result, panels


def plot_over_time(brier: Any, reference: Any, auct: Any, ax: Any) -> Any:
    """A panel for each result that is not None, with what a model without predictors would score."""
    axes = panels((brier is not None) + (auct is not None), ax)
    baseline = {"linestyle": ":", "color": "grey"}
    if brier is not None:
        _draw(axes[0], brier["brier.score"], "brier.score", "Brier score")
        if reference is not None:
            axes[0].step(
                reference["time"], reference["brier.score"], where="post", label="Kaplan-Meier", **baseline
            )
        axes[0].set_ylim(bottom=0)
        axes[0].legend(fontsize="small")
    if auct is not None:
        _draw(axes[-1], auct["auct.score"], "auct", "AUC")
        axes[-1].axhline(0.5, **baseline)
        axes[-1].set_ylim(-0.02, 1.02)
    return as_result(axes)


def _draw(ax: Any, table: Any, column: str, label: str) -> None:
    marker = "." if len(table) <= 20 else None
    (line,) = ax.step(table["time"], table[column], where="post", marker=marker, label="model")
    if "lower" in table:
        ax.fill_between(
            table["time"],
            table["lower"],
            table["upper"],
            step="post",
            color=line.get_color(),
            alpha=0.2,
            linewidth=0,
        )
    ax.set(xlabel="time", ylabel=label)
