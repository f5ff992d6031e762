"""ROC, precision-recall, gain and lift curves: a panel for each class, a line for each group."""

from typing import Any

import pandas as pd
from matplotlib import colormaps

from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.vectors import as_array
from rfmetrics.plots.axes import as_result, literal, panels
from rfmetrics.rbase.conditions import InputError

# By the column that tells the curve: x, y, and their labels.
_CURVES = {
    "specificity": ("specificity", "sensitivity", "1 - specificity", "sensitivity"),
    "recall": ("recall", "precision", "recall", "precision"),
    ".percent_found": (".percent_tested", ".percent_found", "% Tested", "% Found"),
    ".lift": (".percent_tested", ".lift", "% Tested", "Lift"),
}
_MOST_LEGEND_ENTRIES = 20


def plot_curve(table: Frame, ax: Any) -> Any:
    """Draw the result of a ``*_curve`` function."""
    curve = pd.DataFrame({name: as_array(table.column(name, "object")) for name in table.names})
    names = list(curve.columns)
    kind = next((name for name in _CURVES if name in names), None)
    first = next((name for name in names if name in (".level", ".threshold", ".n")), None)
    if kind is None or first is None or curve.empty:
        raise InputError(
            "`object` is not a curve, or has no rows. Pass the result of roc_curve() or its kin."
        )
    keys = names[: names.index(first)] + [".eval_time"] * (".eval_time" in names)
    curve[".line"] = curve.groupby(keys, sort=False, dropna=False).ngroup() if keys else 0
    lines = curve[".line"].max() + 1
    colours = colormaps["tab10"] if lines <= 10 else colormaps["turbo"].resampled(lines)
    classes = list(curve.groupby(".level", sort=False)) if ".level" in names else [("", curve)]
    axes = panels(len(classes), ax)
    x, y, x_label, y_label = _CURVES[kind]
    for panel, (level, points) in zip(axes, classes, strict=True):
        drawn = {}
        for line, part in points.groupby(".line"):
            across = 1 - part[x] if kind == "specificity" else part[x]
            (handle,) = panel.plot(across, part[y], color=colours(line) if keys else None)
            drawn[handle] = literal(", ".join("NA" if pd.isna(v) else str(v) for v in part[keys].iloc[0]))
        _draw_reference(panel, kind, points)
        panel.set(xlabel=x_label, ylabel=y_label, title=literal(level))
    if keys and lines <= _MOST_LEGEND_ENTRIES:
        title = literal(", ".join(map(str, keys)))
        axes[-1].legend(
            drawn, drawn.values(), title=title, fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5)
        )
    return as_result(axes)


def _draw_reference(ax: Any, kind: str, points: pd.DataFrame) -> None:
    """What chance would give and, for gain, what a perfect model would."""
    if kind == ".lift":
        ax.axhline(1, linestyle=":", color="grey")
    elif kind == ".percent_found":
        totals = points.groupby(".line")[[".n", ".n_events"]].max()
        rarest = 100 * (totals[".n_events"] / totals[".n"]).min()
        ax.fill([0, rarest, 100], [0, 100, 100], color="0.9", zorder=0)
    else:
        if kind == "specificity":
            ax.plot([0, 1], [0, 1], linestyle=":", color="grey")
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
