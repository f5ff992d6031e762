"""Seeded survival data, and each definition written out pair by pair."""

import math
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

TIMES = np.array([0.5, 1.0, 2.0])
seeds = st.integers(0, 2**32)


class Sample(NamedTuple):
    time: np.ndarray
    status: np.ndarray
    risk: np.ndarray
    survival: np.ndarray
    weights: np.ndarray

    @property
    def outcomes(self):
        return self.time, self.status


def sample(seed, rows=60, tied=True, causes=1):
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=rows)
    time = rng.exponential(2 * np.exp(-0.6 * risk))
    if tied:
        time, risk = np.ceil(time * 4) / 4, risk.round(1)
    status = (rng.random(rows) < 0.7) * rng.integers(1, causes + 1, rows)
    survival = np.exp(-np.exp(0.6 * risk)[:, None] * TIMES / 2)
    return Sample(time, status, risk, survival, rng.integers(1, 4, rows).astype(float))


def outlasts(time, status):
    """[i, j]: i had the event, and j is known to have lasted longer."""
    later = (time[:, None] < time) | ((time[:, None] == time) & (status == 0))
    return later & (status == 1)[:, None]


def credit(risk):
    return (risk[:, None] > risk) + 0.5 * (risk[:, None] == risk)


def uncensored(time, status, until, including):
    """Kaplan and Meier's product for censoring, with events leaving first."""
    passed = [t for t in set(time[status == 0]) if t < until or (including and t == until)]
    lost = [np.sum((time == t) & (status == 0)) for t in passed]
    return math.prod(1 - n / (n + np.sum(time > t)) for t, n in zip(passed, lost, strict=True))


def forest_weights(test, train, t):
    return np.array(
        [
            1 / uncensored(*train.outcomes, t, True)
            if own > t
            else event / uncensored(*train.outcomes, own, False)
            for own, event in zip(*test.outcomes, strict=True)
        ]
    )


def weighted_auc(risk, weights, case, control):
    pairs = np.outer(weights * case, weights * control)
    return (pairs * credit(risk)).sum() / pairs.sum()
