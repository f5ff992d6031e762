"""What the recorded cases cannot hold: exports, printing, and functions written in R."""

import pandas as pd
import pytest

from parity import assert_matches_r
from parity.case import RFSRC, YARDSTICK
from parity.exports import ask_exports, path_of
from parity.r.live import live_r
from rfmetrics import yardstick as ys

pytestmark = pytest.mark.live

HPC, TWO = ys.hpc_cv, ys.two_class_example
COUNTS = pd.crosstab(HPC.pred, HPC.obs, rownames=["said"], colnames=["was"])


def in_r(code):
    live_r()
    from rpy2 import rinterface

    return rinterface.evalr(
        f"with(list(hpc = yardstick::hpc_cv, two = yardstick::two_class_example), {{{code}}})"
    )


@pytest.mark.parametrize("package", [RFSRC, YARDSTICK])
def test_the_recorded_exports_are_what_r_has(package):
    assert path_of(package, live_r().version(package)).read_text("utf-8") == ask_exports(live_r(), package)


@pytest.mark.parametrize(
    ("arguments", "ours"),
    [
        ("table(said = hpc$pred, was = hpc$obs)", ys.conf_mat(COUNTS)),
        ("table(hpc$pred, was = hpc$obs)", ys.conf_mat(COUNTS.rename_axis(index=None))),
        ("hpc, obs, pred, dnn = NULL", ys.conf_mat(HPC, "obs", "pred", dnn=None)),
        ("hpc, obs, pred, dnn = c('a', 'b')", ys.conf_mat(HPC, "obs", "pred", dnn=("a", "b"))),
    ],
    ids=["titled", "half titled", "bare", "retitled"],
)
def test_a_confusion_matrix_has_rs_titles(arguments, ours):
    assert repr(ours).split("\n") == list(in_r(f"capture.output(yardstick::conf_mat({arguments}))"))


def test_metrics_with_the_second_event_is_rs_with_the_levels_swapped():
    swapped = "transform(two, truth = relevel(truth, 'Class2'), predicted = relevel(predicted, 'Class2'))"
    theirs = in_r(f"yardstick::metrics({swapped}, truth, predicted, Class2)")
    assert_matches_r(ys.metrics(TWO, "truth", "predicted", "Class2", event_level="second"), theirs)


def test_an_own_metric_keeps_the_labels_that_r_keeps():
    def gap(data, truth, estimate):
        value = (data[truth] - data[estimate]).mean()
        return pd.DataFrame({".metric": ["mine"], ".estimator": f"n{len(data)}", ".estimate": value})

    theirs = in_r("""
        gap <- yardstick::new_numeric_metric(function(data, truth, estimate, ...) dplyr::summarise(
          data, .metric = "mine", .estimator = paste0("n", dplyr::n()), .estimate = mean(VF - F)), "zero")
        members <- yardstick::metric_set(gap, yardstick::mae, yardstick::metric_tweak("other", gap))
        members(dplyr::group_by(hpc, Resample), VF, F)
    """)
    own = ys.new_numeric_metric(gap, "zero")
    members = ys.metric_set(own, ys.mae, ys.metric_tweak("other", own))
    assert_matches_r(members(HPC, "VF", "F", by="Resample"), theirs)
