"""Curves: a panel for each class or metric, a line for each group."""

from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.lines import Line2D

from rfmetrics.containers.frame import Frame
from rfmetrics.inputs.vectors import as_array
from rfmetrics.plots.axes import add_legend, as_result, panels, set_titles
from rfmetrics.rbase.conditions import InputError

# By the column that tells the curve: x, y, and their labels.
_CURVES = {
    "specificity": ("specificity", "sensitivity", "1 - specificity", "sensitivity"),
    "recall": ("recall", "precision", "recall", "precision"),
    ".percent_found": (".percent_tested", ".percent_found", "% Tested", "% Found"),
    ".lift": (".percent_tested", ".lift", "% Tested", "Lift"),
    ".observed": (".predicted", ".observed", "mean predicted probability", "observed share"),
    ".net_benefit": (".threshold", ".net_benefit", "threshold", "net benefit"),
    ".estimate": (".threshold", ".estimate", "threshold", "estimate"),
}
# The columns before the first of these are the keys of the groups.
_OPENING = ".level", ".threshold", ".n", ".bin", ".metric"
_MOST_LEGEND_ENTRIES = 20


def plot_curve(table: Frame, ax: Any) -> Any:
    """Draw the result of a ``*_curve`` function, or of ``threshold_perf``."""
    curve = pd.DataFrame({name: as_array(table.column(name, "object")) for name in table.names})
    names = list(curve.columns)
    first = next((name for name in names if name in _OPENING), None)
    own = [] if first is None else names[names.index(first) :]
    kind = next((name for name, columns in _CURVES.items() if {*columns[:2]} <= {*own}), None)
    if kind is None or curve.empty:
        raise InputError(
            "`object` is not a curve, or has no rows. Pass the result of roc_curve() or its kin."
        )
    keys, split = names[: -len(own)] + [".eval_time"] * (".eval_time" in names), ".level"
    if kind == ".estimate":  # metrics share a panel, unless groups need the colours
        if ".by" in own:
            curve[".metric"] += ("(" + curve[".by"].dropna() + ")").reindex(curve.index, fill_value="")
        keys, split = (keys, ".metric") if keys else ([".metric"], split)
    curve[".line"] = curve.groupby(keys, sort=False, dropna=False).ngroup() if keys else 0
    lines = curve[".line"].max() + 1
    colours = colormaps["tab10"] if lines <= 10 else colormaps["turbo"].resampled(lines)
    classes = list(curve.groupby(split, sort=False)) if split in names else [("", curve)]
    axes = panels(len(classes), ax)
    for panel, (_, points) in zip(axes, classes, strict=True):
        drawn = {}
        for line, part in points.groupby(".line"):
            label = ", ".join("NA" if pd.isna(v) else str(v) for v in part[keys].iloc[0]) if keys else "model"
            drawn[_draw_line(panel, kind, part, colours(line) if keys else None)] = label
        _draw_reference(panel, kind, points)
        panel.set(xlabel=_CURVES[kind][2], ylabel=_CURVES[kind][3])
    set_titles(axes, [level for level, _ in classes], ax is None)
    entries = drawn if keys and lines <= _MOST_LEGEND_ENTRIES else {}
    title = ", ".join(map(str, keys)) if entries and keys != [".metric"] else None
    if kind == ".net_benefit":
        entries = (entries if keys else drawn) | {
            Line2D([], [], color="grey", linestyle="--"): "treat all",
            Line2D([], [], color="grey", linestyle=":"): "treat none",
        }
    if entries:
        add_legend(axes[-1], entries, title, beside=ax is None)
    return as_result(axes)


def _draw_line(ax: Any, kind: str, part: pd.DataFrame, colour: object) -> Any:
    """One group's curve, with its limits or what treating all would give."""
    x, y = (part[name] for name in _CURVES[kind][:2])
    marker = (
        "o" if kind == ".observed" or (kind in (".estimate", ".net_benefit") and len(part) == 1) else None
    )
    (line,) = ax.plot(1 - x if kind == "specificity" else x, y, color=colour, marker=marker, markersize=4)
    if kind == ".observed":
        ax.vlines(x, part[".lower"], part[".upper"], color=line.get_color(), linewidth=1, alpha=0.6)
    elif kind == ".net_benefit":
        shade = "grey" if colour is None else colour
        ax.plot(x, part[".treat_all"], color=shade, linestyle="--", linewidth=1, marker=marker and "_")
    return line


def _draw_reference(ax: Any, kind: str, points: pd.DataFrame) -> None:
    """What chance would give and, for gain, what a perfect model would."""
    if kind == ".lift":
        ax.axhline(1, linestyle=":", color="grey")
    elif kind == ".percent_found":
        totals = points.groupby(".line")[[".n", ".n_events"]].max()
        rarest = 100 * (totals[".n_events"] / totals[".n"]).min()
        ax.fill([0, rarest, 100], [0, 100, 100], color="0.9", zorder=0)
    elif kind == ".net_benefit":
        ax.axhline(0, linestyle=":", color="grey")
        # Treating all plunges towards a threshold of 1, and would flatten everything else.
        if (top := points[[".net_benefit", ".treat_all"]].max(axis=None)) > 0:
            ax.set(ylim=(-0.2 * top, 1.08 * top))
    elif kind != ".estimate":
        if kind != "recall":
            ax.plot([0, 1], [0, 1], linestyle=":", color="grey")
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
