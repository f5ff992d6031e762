"""Calibration, thresholds and competing risks."""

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
from benchmarks.speed.timing import FASTEST, Job, Timing, peak_bytes, race, timed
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
TIMES, RISKS = [1, 3, 5], ["r1", "r3", "r5"]
_SCORE = (
    'Score(list(as.matrix(d[c("r1", "r3", "r5")])), Hist(time, status) ~ 1, d, times = c(1, 3, 5), cause = 1, '
    'null.model = FALSE, se.fit = FALSE, contrasts = FALSE, cens.model = "km", metrics = "{0}")${0}$score${0}'
)
# Each without standard errors. concordancefit() is the core of concordance(), and faster.
RISKS_IN_R = {
    "brier_risk": _SCORE.format("Brier"),
    "roc_auc_risk": _SCORE.format("AUC"),
    "uno_concordance": 'concordancefit(Surv(d$time, d$event), d$risk, ymax = 5, timewt = "n/G2", reverse = TRUE, '
    "std.err = FALSE)$concordance",
}
SCENARIOS = Scenario(200), Scenario(), Scenario(groups=100)


def predictions(scenario: Scenario) -> pd.DataFrame:
    sample = sample_of(scenario)
    groups = sample.group if scenario.groups else 0
    return pd.DataFrame({"y": pd.Categorical(sample.truth, [1, 0]), "p": sample.score, "g": groups})


def of_classes(r: RPeer, name: str, scenario: Scenario) -> Timing:
    """The peers get their groups already split. Their results have other shapes, so only the harness compares them."""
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


def outcomes(rows: int, groups: int) -> pd.DataFrame:
    """Censoring, the cause and a competing event, with the risk of the cause at each of the `TIMES`."""
    random = np.random.default_rng(1)
    risk = random.normal(size=rows)
    ends = random.exponential([np.full(rows, 20), 12 * np.exp(-risk), np.full(rows, 20)])
    frame, status = (
        pd.DataFrame(1 - np.exp(-np.exp(risk)[:, None] * TIMES / 12), columns=RISKS),
        ends.argmin(axis=0),
    )
    return frame.assign(
        time=ends.min(axis=0).round(6),
        status=status,
        event=np.sign(status),
        risk=risk,
        g=np.arange(rows) % groups,
    )


def of_risks(r: RPeer, name: str, rows: int, groups: int) -> Timing:
    frame, by = outcomes(rows, groups), "g" if groups > 1 else None
    if name == "uno_concordance":
        ours = partial(rf.uno_concordance, frame, ("time", "event"), "risk", tau=5, by=by)
    else:
        ours = partial(getattr(rf, name), frame, ("time", "status"), *RISKS, eval_time=TIMES, cause=1, by=by)
    seconds, result = timed(ours)
    if not r.available:
        return Timing(seconds)
    theirs, (total, _) = r.run(
        "suppressMessages({library(riskRegression); library(prodlim); library(survival)})",
        *(r.send(x, frame[x].to_numpy()) for x in frame),
        f"parts <- split(data.frame({', '.join(frame)}), as.integer(g))",
        f"f <- function(d) {RISKS_IN_R[name]}; f(parts[[1]])",
        "vapply(parts, function(d) sum(f(d)), 0)",
    )
    differs = [] if np.isclose(result[".estimate"].sum(), total, 1e-8, 0) else ["R"]
    targets = (("R", 2 if name == "uno_concordance" else 10),)
    return Timing(seconds, {"R": theirs}, targets, peak_bytes(ours), differs=differs)


def jobs(r: RPeer) -> Iterator[Job]:
    for scenario in SCENARIOS:
        for name in CLASSES:
            yield Job(name, str(scenario), partial(of_classes, r, name, scenario))
    yield Job("threshold_perf", "1,000,000 rows, 1,000 thresholds", many_thresholds)
    for rows, groups in (500, 1), (100_000, 1), (100_000, 20):
        for name in RISKS_IN_R:
            yield Job(
                name,
                str(Scenario(rows, groups=groups * (groups > 1))),
                partial(of_risks, r, name, rows, groups),
            )
