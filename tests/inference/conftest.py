import numpy as np
import pandas as pd
import pytest

from rfmetrics import yardstick as ys


def _predictions(rows=60, classes=2, seed=0, tied=False, gaps=False):
    random = np.random.default_rng(seed)
    levels = list("abcdef"[:classes])
    truth = random.permutation(np.arange(rows) % classes)
    frame = pd.DataFrame({"obs": pd.Categorical.from_codes(truth, levels, ordered=True)})
    for model, skill in ("", 2), ("rival_", 1):
        prob = random.gamma(1 + skill * np.eye(classes)[truth])
        prob /= prob.sum(axis=1, keepdims=True)
        frame[[model + level for level in levels]] = prob.round(1) if tied else prob
        frame[model + "pred"] = pd.Categorical.from_codes(prob.argmax(axis=1), levels, ordered=True)
    frame["y"] = random.integers(1, 12, rows).astype(float)
    frame["fit"] = (frame.y * random.lognormal(0, 0.3, rows)).round(0 if tied else 9) + 0.5
    frame["rival_fit"] = frame.y * random.lognormal(0, 0.5, rows)
    frame["low"], frame["high"] = frame.fit - 2, frame.fit + 3
    frame["status"] = (random.random(rows) < 0.7).astype(int)
    frame["early"], frame["late"] = np.exp(-3 / frame.fit), np.exp(-7 / frame.fit)
    frame["cause"] = frame.status * (1 + (np.arange(rows) % 3 == 0))
    frame["by_3"], frame["by_7"] = 1 - frame.early, 1 - frame.late
    frame["w"] = random.integers(0, 4, rows).astype(float)
    frame["sex"], frame["fold"] = random.choice(["f", "m", "x"], rows), random.integers(3, size=rows)
    frame["plot"] = random.integers(max(rows // 5, 2), size=rows)
    if gaps:
        for name in "obs", "pred", "a", "y", "fit", "w", "early":
            frame.loc[random.random(rows) < 0.05, name] = np.nan
    return frame


@pytest.fixture(scope="session")
def predictions():
    """Makes a frame with two models' predictions of every kind."""
    return _predictions


@pytest.fixture(scope="session")
def arguments():
    """Gives the columns and the options with which a kind of metric scores `predictions`."""

    def of(kind, classes):
        levels, outcome = list("abcdef"[:classes]), ("y", "status")
        curves = {"eval_time": [3, 7], "censoring": ys.Surv(np.arange(1, 13), np.arange(12) % 3 > 0)}
        return {
            "class": (("obs",), {"estimate": "pred"}),
            "prob": (("obs", levels if classes > 2 else "a"), {}),
            "ordered_prob": (("obs", levels), {}),
            "numeric": (("y",), {"estimate": "fit"}),
            "quantile": (("y",), {"estimate": {0.1: "low", 0.5: "fit", 0.9: "high"}}),
            "dynamic_survival": ((outcome, "early", "late"), curves),
            "integrated_survival": ((outcome, "early", "late"), curves),
            "absolute_risk": ((("y", "cause"), "by_3", "by_7"), {"eval_time": [3, 7], "cause": 1}),
        }.get(kind, ((outcome,), {"estimate": "fit"}))

    return of
