"""How often 95% intervals of calibration and the partial AUC hold the true value, in simulations of 500 rows.

python benchmarks/threshold_coverage.py [SIMULATIONS]
"""

import sys
from collections.abc import Iterator
from functools import cache
from statistics import NormalDist

import numpy as np
import pandas as pd
from interval_coverage import EVENT_SHARE, HIGHEST, LOWEST, ROWS, SHIFT, SIMULATIONS, Trial, coverage
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import expit, logit

import rfmetrics as rf
from rfmetrics import yardstick as ys

TIMES, BINS = 1000, 5
# The model's logits are too extreme and too high: the true ones are LEVEL + SLOPE x its own.
LEVEL, SLOPE = -0.3, 0.8
SCALARS = ys.metric_set(rf.calibration_slope, rf.calibration_intercept, rf.partial_auc)
NORMAL = NormalDist()


def true_logit(score: np.ndarray) -> np.ndarray:
    """Scores are normal with unit variance, and higher by SHIFT for events."""
    return logit(EVENT_SHARE) + SHIFT * (score - SHIFT / 2)


def predicted_logit(score: np.ndarray) -> np.ndarray:
    return (true_logit(score) - LEVEL) / SLOPE


def mean_over_scores(function, low: float = -12, high: float = 12) -> float:
    def density(score: float) -> float:
        return EVENT_SHARE * NORMAL.pdf(score - SHIFT) + (1 - EVENT_SHARE) * NORMAL.pdf(score)

    return quad(lambda s: function(s) * density(s), low, high)[0] / quad(density, low, high)[0]


@cache
def true_scalars() -> tuple[float, float, float]:
    intercept = brentq(
        lambda a: mean_over_scores(lambda s: expit(a + predicted_logit(s))) - EVENT_SHARE, -3, 3
    )
    return SLOPE, intercept, quad(lambda fpr: NORMAL.cdf(SHIFT + NORMAL.inv_cdf(fpr)), 0, 0.2)[0]


def true_share(low: float, high: float) -> float:
    """Of events, among all who would get a probability in this range."""
    scores = (LEVEL + SLOPE * logit([low, high]) - logit(EVENT_SHARE)) / SHIFT + SHIFT / 2
    return mean_over_scores(lambda s: expit(true_logit(s)), *scores.clip(-12, 12))


def intervals(random: np.random.Generator, seed: int) -> Iterator[Trial]:
    event = random.random(ROWS) < EVENT_SHARE
    p = expit(predicted_logit(random.normal(SHIFT * event)))
    data = pd.DataFrame(
        {"truth": pd.Categorical(event, [True, False]), "p": p, "w": random.uniform(0.2, 2, ROWS)}
    )
    table = rf.bootstrap(SCALARS, TIMES, seed=seed)(data, "truth", "p")
    for row, truth in enumerate(true_scalars()):
        yield table[".metric"][row], table[row:].reset_index(), truth
    for name, options in {
        "width": {},
        "quantile": {"binning": "quantile"},
        "width, importances": {"case_weights": "w"},
    }.items():
        curve = rf.calibration_curve(data, "truth", "p", bins=BINS, **options)
        for row, (number, low, high) in enumerate(curve[[".bin", ".from", ".to"]].itertuples(index=False)):
            yield f"calibration_curve, {name}, bin {number}", curve[row:].reset_index(), true_share(low, high)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else SIMULATIONS
    shares = coverage(intervals, count)
    for name, share in shares.items():
        print(f"{name:50}{share:7.2%}")
    if not shares.between(LOWEST, HIGHEST).all():
        sys.exit(f"a share is outside {LOWEST:.0%} to {HIGHEST:.0%}")
