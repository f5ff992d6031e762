"""How often 95% intervals hold the true value, in seeded simulations of 500 rows.

python benchmarks/interval_coverage.py [SIMULATIONS]
"""

import sys
from statistics import NormalDist

import numpy as np
import pandas as pd
from tqdm import trange

import rfmetrics as rf
from rfmetrics import yardstick as ys

ROWS, SIMULATIONS = 500, 2000
LOWEST, HIGHEST = 0.93, 0.97

# Scores are normal with unit variance, and higher by SHIFT for events. The cut lies midway.
SHIFT, EVENT_SHARE, NOISE = 1.2, 0.3, 2.0
TRUE_ACCURACY, TRUE_AUC = NormalDist().cdf(SHIFT / 2), NormalDist().cdf(SHIFT / 2**0.5)
TRUTHS = {"accuracy": TRUE_ACCURACY, "roc_auc": TRUE_AUC, "rmse": NOISE}


def simulate(random: np.random.Generator) -> pd.DataFrame:
    event = random.random(ROWS) < EVENT_SHARE
    score, amount = random.normal(SHIFT * event), random.normal(10, 5, ROWS)
    return pd.DataFrame(
        {
            "truth": pd.Categorical(event, [True, False]),
            "predicted": pd.Categorical(score > SHIFT / 2, [True, False]),
            "score": score,
            "amount": amount,
            "fitted": random.normal(amount, NOISE),
        }
    )


def covered(seed: int) -> dict[tuple[str, str], bool]:
    data = simulate(np.random.default_rng(seed))
    tables = {("roc_auc", "delong"): rf.delong(data, "truth", "score")}
    for metric, columns in (
        (ys.accuracy, ("truth", "predicted")),
        (ys.roc_auc, ("truth", "score")),
        (ys.rmse, ("amount", "fitted")),
    ):
        for method in "percentile", "bca":
            tables[metric.__name__, method] = rf.bootstrap(metric, seed=seed, method=method)(data, *columns)
    return {key: table[".lower"][0] <= TRUTHS[key[0]] <= table[".upper"][0] for key, table in tables.items()}


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else SIMULATIONS
    shares = pd.DataFrame([covered(seed) for seed in trange(count, disable=None, leave=False)]).mean()
    for (name, method), share in sorted(shares.items()):
        print(f"{name:9}{method:11}{share:.2%}")
    print(f"{count:,} simulations; chance alone moves a share by about {(0.95 * 0.05 / count) ** 0.5:.1%}")
    sys.exit(
        0 if shares.between(LOWEST, HIGHEST).all() else f"a share is outside {LOWEST:.0%} to {HIGHEST:.0%}"
    )
