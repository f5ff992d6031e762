"""Calibration, thresholds and competing risks. The harness compares their values, so here they are only timed."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

import rfmetrics as rf
from benchmarks.speed.r_peer import RPeer
from benchmarks.speed.samples import Scenario, sample_of
from benchmarks.speed.timing import FASTEST, Job, Timing, peak_bytes, race
from rfmetrics import yardstick as ys

THRESHOLDS = np.arange(1000) / 1000
# Each with our options, scikit-learn's call and R's. Its roc_curve is where a user of thresholds would start.
CLASSES = {
    "calibration_slope": (
        {},
        lambda y, p: LogisticRegression(C=np.inf, tol=1e-8).fit(logit(p)[:, None], y),
        "glm(y ~ qlogis(p), binomial, d)",
    ),
    "calibration_intercept": ({}, None, "glm(y ~ offset(qlogis(p)), binomial, d)"),
    "calibration_curve": ({}, partial(calibration_curve, n_bins=10), None),
    "partial_auc": (
        {"correct": True},
        partial(roc_auc_score, max_fpr=0.2),
        'pROC::auc(d$y, d$p, levels = 0:1, direction = "<", partial.auc = c(0.8, 1))',
    ),
    "threshold_perf": ({"thresholds": THRESHOLDS}, roc_curve, None),
    "decision_curve": ({"thresholds": THRESHOLDS}, roc_curve, None),
}
SCENARIOS = Scenario(200), Scenario(), Scenario(groups=100)


def predictions(scenario: Scenario) -> pd.DataFrame:
    sample = sample_of(scenario)
    groups = sample.group if scenario.groups else 0
    return pd.DataFrame({"y": pd.Categorical(sample.truth, [1, 0]), "p": sample.score, "g": groups})


def of_classes(r: RPeer, name: str, scenario: Scenario) -> Timing:
    """The peers get their groups already split. Where the result is a number, we get vectors too."""
    (options, sklearn, in_r), frame = CLASSES[name], predictions(scenario)
    ours = partial(getattr(rf, name), frame, "y", "p", by="g" if scenario.groups else None, **options)
    if not scenario.groups and hasattr(rf, f"{name}_vec"):
        ours = partial(getattr(rf, f"{name}_vec"), frame.y.array, frame.p.to_numpy(), **options)
    parts = [(part.y.to_numpy(int), part.p.to_numpy()) for _, part in frame.groupby("g")]
    peers = {"scikit-learn": lambda: [sklearn(*part) for part in parts]} if sklearn else {}
    timing = race(ours, peers, tolerance=None)._replace(peak=peak_bytes(ours))
    if not (in_r and r.available):
        return timing
    split = "parts <- split(data.frame(y, p), as.integer(g))"
    seconds, _ = r.run(
        *(r.send(x, frame[x].to_numpy()) for x in frame), split, f"{{for (d in parts) {in_r}; 0}}"
    )
    return timing._replace(peers={**timing.peers, "R": seconds})


def many_thresholds() -> Timing:
    arguments = predictions(Scenario()), "y", "p"
    ours = partial(rf.threshold_perf, *arguments, thresholds=THRESHOLDS)
    return race(ours, {"our roc_auc": partial(ys.roc_auc, *arguments)}, ((FASTEST, 0.5),), None)


def jobs(r: RPeer) -> Iterator[Job]:
    for scenario in SCENARIOS:
        for name in CLASSES:
            yield Job(name, str(scenario), partial(of_classes, r, name, scenario))
    yield Job("threshold_perf", "1,000,000 rows, 1,000 thresholds", many_thresholds)
