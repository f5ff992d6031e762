"""The bootstrap's two speed targets, each as a ratio within this run. Needs the `bench` extra.

python benchmarks/bootstrap.py
"""

import sys
from collections.abc import Callable
from importlib.metadata import version
from timeit import timeit

import numpy as np
import pandas as pd
import rapidstats

import rfmetrics as rf
from rfmetrics import yardstick as ys

TIMES = 1000


def predictions(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    event = random.random(rows) < 0.5
    score = 1 / (1 + np.exp(0.5 - event - random.normal(size=rows)))
    classes = {"truth": event, "predicted": score > 0.5}
    factors = {name: pd.Categorical(x, [True, False]) for name, x in classes.items()}
    return pd.DataFrame({"event": event, "score": score, **factors})


def best_seconds(*tasks: Callable[[], object], rounds: int) -> list[float]:
    """The tasks take turns, so that a busy spell slows them alike."""
    return np.min([[timeit(task, number=1) for task in tasks] for _ in range(rounds)], axis=0).tolist()


def auc_is_fast_enough() -> bool:
    data = predictions(100_000)
    ours, theirs = rf.bootstrap(ys.roc_auc, TIMES, seed=1), rapidstats.Bootstrap(TIMES, seed=1)
    event, score = data.event.to_numpy(), data.score.to_numpy()
    found, (lower, _, upper) = ours(data, "truth", "score").iloc[0], theirs.roc_auc(event, score)
    if max(abs(found[".lower"] - lower), abs(found[".upper"] - upper)) > found[".std_err"] / 2:
        sys.exit(f"the intervals disagree: {found['.lower']} to {found['.upper']}, and {lower} to {upper}")
    own, peer = best_seconds(
        lambda: ours(data, "truth", "score"), lambda: theirs.roc_auc(event, score), rounds=3
    )
    print(
        f"{TIMES:,} AUCs, 100k rows: {own * 1e3:,.0f} ms; rapidstats {version('rapidstats')} {peer * 1e3:,.0f} ms"
    )
    print(f"  {peer / own:.1f} times as fast (target: 3 or more)")
    return peer / own >= 3


def accuracy_is_fast_enough() -> bool:
    data = predictions(1_000_000)
    resampled = rf.bootstrap(ys.accuracy, TIMES, seed=1)
    own, plain = best_seconds(
        lambda: resampled(data, "truth", "predicted"),
        lambda: ys.accuracy(data, "truth", "predicted"),
        rounds=50,
    )
    print(f"{TIMES:,} accuracies, 1M rows: {own * 1e3:.2f} ms; one plain call {plain * 1e3:.2f} ms")
    print(f"  the cost of {own / plain:.1f} plain calls (target: under 10)")
    return own / plain < 10


if __name__ == "__main__":
    met = [auc_is_fast_enough(), accuracy_is_fast_enough()]
    sys.exit(0 if all(met) else "a target was missed")
