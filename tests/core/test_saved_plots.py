"""A plain savefig() keeps every label, title and legend inside the picture."""

from functools import partial
from io import BytesIO
from itertools import combinations, pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys

HPC, TWO = ys.hpc_cv, ys.two_class_example
LONG = "Temperate or sub-polar needleleaf evergreen forest, open canopy, on organic soil"


def classes(count, stem="c", groups=2, group="g"):
    rng, names = np.random.default_rng(0), [f"{stem} {k}" for k in range(count)]
    size = 6 * count * groups
    truth = np.arange(size) % count
    guess = np.where(rng.random(size) < 0.7, truth, rng.integers(count, size=size))
    frame = pd.DataFrame(rng.dirichlet(np.ones(count), size), columns=names)
    y, e = (pd.Categorical.from_codes(codes, names) for codes in (truth, guess))
    return frame.assign(y=y, e=e, g=[f"{group} {row // (6 * count)}" for row in range(size)])


def matrix(type, count, stem="c", ax=None, **options):
    return ys.autoplot(ys.conf_mat(classes(count, stem), "y", "e", **options), type=type, ax=ax)


def curve(function, count, stem="c", groups=2, group="g", ax=None):
    frame = classes(count, stem, groups, group)
    columns = list(frame.columns[: count if count > 2 else 1])
    return ys.autoplot(function(frame, "y", columns, by="g"), ax=ax)


def survival(**options):
    return rf.plotBrierAUC(rf.read_rds("docs/data/trial.rds"), **options)


def heavy():
    return ys.autoplot(
        ys.conf_mat(classes(12).assign(w=123456.78), "y", "e", case_weights="w"), type="heatmap"
    )


PLOTS = {
    **{
        f"{type}, {name}": partial(matrix, type, *arguments, **options)
        for type in ("mosaic", "heatmap")
        for name, (arguments, options) in {
            "small": ((2,), {}),
            "long labels": ((3, LONG), {}),
            "wide letters": ((3, "W" * 60), {}),
            "long titles": ((2,), {"dnn": (LONG, LONG)}),
            "many long labels": ((40, LONG), {}),
        }.items()
    },
    "heatmap, 300 classes": partial(matrix, "heatmap", 300),
    "heatmap, large counts": heavy,
    "heatmap, caller's axes": lambda: matrix("heatmap", 4, "black spruce bog", plt.subplots()[1]),
    "roc": lambda: ys.autoplot(ys.roc_curve(TWO, "truth", "Class1")),
    "roc, folds": lambda: ys.autoplot(ys.roc_curve(HPC, "obs", slice("VF", "L"), by="Resample")),
    "roc, long classes": partial(curve, ys.roc_curve, 4, LONG),
    "roc, long groups": partial(curve, ys.roc_curve, 2, "c", 20, LONG),
    "roc, caller's axes": lambda: curve(ys.roc_curve, 2, "c", 3, LONG, plt.subplots()[1]),
    "pr, many classes": partial(curve, ys.pr_curve, 10, "W" * 30),
    "gain": partial(curve, ys.gain_curve, 3, LONG),
    "lift": partial(curve, ys.lift_curve, 3, LONG),
    "calibration": partial(curve, rf.calibration_curve, 2, "c", 3, LONG),
    "decision": partial(curve, rf.decision_curve, 2, "c", 3, LONG),
    "thresholds": partial(curve, rf.threshold_perf, 2, "c", 3, LONG),
    "survival roc": lambda: ys.autoplot(ys.roc_curve_survival(ys.lung_surv, "surv_obj", ".pred")),
    "survival": survival,
    "imbalanced": lambda: rf.get_imbalanced_optimize(TWO.truth, TWO[["Class1", "Class2"]]),
}


def saved(draw):
    draw()
    figure = plt.gcf()
    figure.savefig(BytesIO())
    return figure


@pytest.mark.filterwarnings("error:.*layout")
@pytest.mark.parametrize("draw", PLOTS.values(), ids=PLOTS)
def test_nothing_is_clipped_or_printed_over(draw):
    figure = saved(draw)
    (left, bottom), (right, top) = figure.get_tightbbox().get_points() * figure.dpi
    titles = [x for ax in figure.axes for x in (ax.title, ax.xaxis.label, ax.yaxis.label) if x.get_text()]
    boxes = [x.get_window_extent() for x in (*titles, *figure.legends)]
    edges = [(left, bottom), (right, top), *(corner for box in boxes for corner in box.get_points())]
    assert all(figure.bbox.padded(0.5).contains(*corner) for corner in edges)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    panel = figure.axes[0]
    assert min(panel.bbox.size) / figure.dpi > 1.8
    for row in panel.get_xticklabels(), panel.get_yticklabels(), panel.texts:
        boxes = [label.get_window_extent().padded(-1) for label in row]
        assert not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_a_figure_of_the_callers_that_fits_is_left_as_it_is():
    figure = saved(lambda: matrix("heatmap", 3, ax=plt.subplots()[1]))
    assert figure.get_layout_engine() is None
    assert figure.get_size_inches().tolist() == plt.rcParams["figure.figsize"]


def test_a_matrix_without_titles_has_none():
    ax = matrix("mosaic", 2, dnn=None)
    assert ax.get_xlabel() == ax.get_ylabel() == ""
