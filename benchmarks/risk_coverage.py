"""How often the 95% intervals of the scores of risks hold the true value, in seeded simulations of 500 rows.

python benchmarks/risk_coverage.py [SIMULATIONS]

The true values are those of 4,000,000 rows, censored only for `get_cindex`, which depends on the censoring.
"""

import sys
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from interval_coverage import HIGHEST, LOWEST, ROWS, Trial, coverage

import rfmetrics as rf
from rfmetrics import yardstick as ys

SIMULATIONS, RESAMPLES, POPULATION = 1000, 1000, 4_000_000
Y, HORIZON = ("time", "status"), 4
AT_HORIZON = {"eval_time": HORIZON, "cause": 1}
CURVE = {"bins": 4, **AT_HORIZON}
SCORES = ys.metric_set(rf.brier_risk, rf.ipa_risk, rf.roc_auc_risk)
UNO_IN_STRATA = ys.metric_tweak("uno_concordance, strata", rf.uno_concordance, strata="site")
UNO = ys.metric_set(rf.uno_concordance, UNO_IN_STRATA)


def simulate(random: np.random.Generator, rows: int = ROWS, censoring: float = 0.1) -> pd.DataFrame:
    """By the horizon, a third have the cause, a fifth the other, and a quarter are censored. The model is noisy."""
    score = random.normal(size=rows)
    ends = random.exponential(size=(3, rows)) / [
        np.full(rows, censoring),
        np.exp(score) / 8,
        np.full(rows, 0.08),
    ]
    score += random.normal(0, 0.5, rows)
    data = pd.DataFrame({"time": ends.min(axis=0), "status": ends.argmin(axis=0), "score": score})
    risk = 0.85 * (1 - np.exp(-np.exp(score) * HORIZON / 8))
    return data.assign(event=data.status > 0, risk=risk, site=np.arange(rows) % 2)


@cache
def truths() -> dict[str, float]:
    random = np.random.default_rng(10**6)
    censored, followed = simulate(random, POPULATION), simulate(random, POPULATION, 1e-12)
    tables = (
        SCORES(followed, Y, "risk", **AT_HORIZON),
        UNO(followed, ("time", "event"), "score", tau=HORIZON),
        ys.metric_set(rf.get_cindex)(censored, Y, "score", cause=1),
    )
    bins = rf.calibration_curve(followed, Y, "risk", **CURVE)
    found = dict(pd.concat(tables)[[".metric", ".estimate"]].to_numpy())
    return found | dict(zip(bin_names(bins), bins[".observed"], strict=True))


def bin_names(curve: pd.DataFrame) -> list[str]:
    return [f"calibration_curve, bin {number}" for number in curve[".bin"]]


def intervals(random: np.random.Generator, seed: int) -> Iterator[Trial]:
    data = simulate(random)
    curve = rf.calibration_curve(data, Y, "risk", **CURVE)
    for table in (
        rf.bootstrap(SCORES, RESAMPLES, seed=seed)(data, Y, "risk", **AT_HORIZON),
        rf.bootstrap(UNO, RESAMPLES, seed=seed)(data, ("time", "event"), "score", tau=HORIZON),
        rf.bootstrap(rf.get_cindex, RESAMPLES, seed=seed)(data, Y, "score", cause=1),
        curve.assign(**{".metric": bin_names(curve)}),
    ):
        for row, name in enumerate(table[".metric"]):
            yield name, table[row:].reset_index(), truths()[name]


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else SIMULATIONS
    shares = coverage(intervals, count)
    for name, share in shares.items():
        print(f"{name:50}{share:7.2%}")
    print(f"{count:,} simulations; chance alone moves a share by about {(0.95 * 0.05 / count) ** 0.5:.1%}")
    if not shares.between(LOWEST, HIGHEST).all():
        sys.exit(f"a share is outside {LOWEST:.0%} to {HIGHEST:.0%}")
