"""autoplot draws the numbers it is given."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest

import rfmetrics as rf
from rfmetrics import yardstick as ys
from tests.core.support import close

HPC, TWO = ys.hpc_cv, ys.two_class_example
SPEEDS = ["VF", "F", "M", "L"]
MATRIX = ys.conf_mat(HPC, "obs", "pred")


def texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize(
    ("curve", "x", "y"),
    [
        (ys.roc_curve, "specificity", "sensitivity"),
        (ys.pr_curve, "recall", "precision"),
        (ys.gain_curve, ".percent_tested", ".percent_found"),
        (ys.lift_curve, ".percent_tested", ".lift"),
    ],
)
def test_a_binary_curve_is_drawn_on_the_given_axes(curve, x, y):
    points, (_, ax) = curve(TWO, "truth", "Class1"), plt.subplots()
    assert ys.autoplot(points, ax=ax) is ax
    across = 1 - points[x] if curve is ys.roc_curve else points[x]
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), np.column_stack([across, points[y]]))
    assert len(plt.get_fignums()) == 1


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_classes_get_panels_and_groups_get_lines_of_one_colour_throughout(library):
    axes = ys.autoplot(library(ys.pr_curve(HPC, "obs", SPEEDS, by="Resample")))
    assert [ax.get_title() for ax in axes] == SPEEDS
    colours = {tuple(line.get_color() for line in ax.lines) for ax in axes}
    assert [len(set(panel)) for panel in colours] == [10]
    assert texts(axes[-1].figure.legends[0].get_texts()) == sorted(set(HPC.Resample))


def test_the_heatmap_has_predictions_in_rows():
    ax = ys.autoplot(MATRIX, type="heatmap")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Truth", "Prediction")
    np.testing.assert_array_equal(ax.images[0].get_array(), MATRIX.table)
    assert texts(ax.texts)[:4] == ["1620", "371", "64", "9"]


def test_each_tile_of_the_mosaic_is_as_large_as_its_share():
    ax = ys.autoplot(MATRIX)
    areas = [tile.get_width() * tile.get_height() for tile in ax.patches]
    assert areas == close(ys.tidy(MATRIX)["value"].to_numpy() / len(HPC))
    assert texts(ax.get_xticklabels()) == texts(ax.get_yticklabels()) == SPEEDS


@pytest.mark.parametrize("type", ["mosaic", "heatmap"])
def test_long_labels_of_many_classes_do_not_overprint(type):
    labels = np.repeat([f"black spruce bog {k:02}" for k in range(12)], np.arange(1, 13) ** 2)
    ax = ys.autoplot(ys.conf_mat(pd.DataFrame({"y": labels}), "y", "y"), type=type)
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent().padded(-2) for label in ax.get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))


def test_labels_are_not_read_as_mathematics_or_hidden():
    labels = ["$\\nonsense$", "_b", "c"]
    frame = pd.DataFrame({"y": rf.factor(labels * 2, labels), "g": np.repeat(labels[:2], 3), "p": 1 / 3})
    axes = ys.autoplot(ys.roc_curve(frame, "y", "p", "p", "p", by="g"))
    assert len(axes[-1].figure.legends[0].get_texts()) == 2
    for ax in axes[0], ys.autoplot(ys.conf_mat(frame, "y", "y")):
        ax.figure.canvas.draw()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ys.autoplot(HPC), "`object` is not a curve"),
        (lambda: ys.autoplot(0.5), "`object` cannot be drawn"),
        (lambda: ys.autoplot(MATRIX, type="pie"), "`type`"),
        (lambda: ys.autoplot(ys.roc_curve(TWO, "truth", "Class1"), type="mosaic"), "`type`"),
        (lambda: ys.autoplot(ys.roc_curve(HPC, "obs", SPEEDS), ax=plt.gca()), "`ax`.*4 panels"),
        (lambda: ys.autoplot(ys.conf_mat(HPC[:0], "obs", "pred")), "no counts"),
        (
            lambda: ys.autoplot(ys.roc_curve(pd.DataFrame({"y": range(101), "p": 0}), "y", ["p"] * 101)),
            "limit is 100",
        ),
    ],
)
def test_what_cannot_be_drawn_is_refused(call, message):
    with pytest.raises(rf.InputError, match=message):
        call()
