"""``autoplot``: the way in to `rfmetrics.plots`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, cast

from rfmetrics.containers.adapters import frame_of
from rfmetrics.docstrings import documented
from rfmetrics.inputs.options import choice
from rfmetrics.rbase.conditions import InputError
from rfmetrics.typing import IntoFrame
from rfmetrics.yardstick.confusion import ConfMat

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

#: The axes of the only panel, or an array of them.
Panels: TypeAlias = "Axes | NDArray[np.object_]"


@documented
def autoplot(
    object: ConfMat | IntoFrame,
    *,
    type: Literal["mosaic", "heatmap"] | None = None,
    ax: Axes | Sequence[Axes] | None = None,
) -> Panels:
    """Draw a curve or a confusion matrix with matplotlib, and return the axes. Mirrors ``autoplot()``.

    A curve gets a panel for each class and a line for each group. `threshold_perf` gets a line for each
    metric or, with groups, a panel.

    Parameters
    ----------
    object : ConfMat or DataFrame
        The result of `conf_mat`, of `threshold_perf`, or of a curve function such as `roc_curve`.
    type : {"mosaic", "heatmap"}
        How to draw a confusion matrix, by default "mosaic". Not for curves.

    Returns
    -------
    Axes or ndarray of Axes
        What was drawn on: an array if there are several panels. ``.figure.savefig()`` saves the plot.

    >>> ys.autoplot(ys.roc_curve(ys.two_class_example, "truth", "Class1")).get_xlabel()
    '1 - specificity'
    """
    if isinstance(object, ConfMat):
        from rfmetrics.plots.confusion import plot_confusion

        style = choice(type or "mosaic", "type", ("mosaic", "heatmap"))
        return cast(Panels, plot_confusion(object.table, style, ax))
    if (curve := frame_of(object)) is None:
        raise InputError(
            "`object` cannot be drawn. Pass the result of conf_mat(), or of roc_curve() or its kin."
        )
    if type is not None:
        raise InputError("`type` applies to a confusion matrix only. Leave it out for a curve.")
    from rfmetrics.plots.curves import plot_curve

    return cast(Panels, plot_curve(curve, ax))
