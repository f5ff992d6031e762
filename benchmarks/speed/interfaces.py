"""Text labels in each container, R's nested predictions, the bootstrap and scikit-learn's scorers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import rapidstats
import sksurv.metrics
import sksurv.util
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, get_scorer

import rfmetrics as rf
from benchmarks.speed.samples import EVAL_TIMES, Scenario, sample_of
from benchmarks.speed.timing import FASTEST, Job, Timing, race
from rfmetrics import yardstick as ys

TIMES = 1000
LABELS = {
    "short": ["yes", "no"],
    "middling": ["setosa", "versicolor", "virginica"],
    "long": ["no complications seen", "readmitted within 30 days"],
}
CONTAINERS: dict[str, Callable[[pa.Array], object]] = {
    "Polars": pl.Series,
    "Arrow": lambda text: text,
    "pandas string": lambda text: pd.Series(pd.array(text, "string[pyarrow]")),
    "NumPy": lambda text: text.to_numpy(False).astype(str),
}
#: Each with rapidstats' name, and the columns.
RESAMPLED = {
    "roc_auc": ("roc_auc", "event", "score"),
    "brier_class": ("brier_loss", "event", "score"),
    "rsq_trad": ("r2", "y", "e"),
    "rmse": ("root_mean_squared_error", "y", "e"),
}


def text_labels(labels: list[str], container: str) -> Timing:
    """Polars' ``==`` finds no levels, so the target is half its speed."""
    codes = np.random.default_rng(1).integers(len(labels), size=(2, 3_000_000))
    texts = [pa.array(labels, pa.large_string()).take(own) for own in codes]
    given, (truth, estimate) = [*map(CONTAINERS[container], texts)], map(pl.Series, texts)
    ours = partial(ys.accuracy_vec, *given)
    if container == "NumPy":
        return race(ours, {"scikit-learn": partial(accuracy_score, *given)}, rounds=1)
    return race(ours, {"Polars ==": lambda: (truth == estimate).mean()}, ((FASTEST, 0.5),))


def nested_curves(rows: int) -> Timing:
    sample = sample_of(Scenario(rows))
    truth, outcomes = (
        ys.Surv(sample.time, sample.status),
        sksurv.util.Surv.from_arrays(sample.status, sample.time),
    )
    cells = np.tile(EVAL_TIMES, rows), sample.survival, ys.censoring_weights(truth, EVAL_TIMES, truth)
    tables = pa.StructArray.from_arrays(
        [*map(np.ravel, cells)], [".eval_time", ".pred_survival", ".weight_censored"]
    )
    nested = pa.ListArray.from_arrays(np.arange(rows + 1) * len(EVAL_TIMES), tables)
    peer = partial(sksurv.metrics.brier_score, outcomes, outcomes, sample.survival, EVAL_TIMES)
    return race(
        lambda: ys.brier_survival_vec(truth, nested)[".estimate"], {"scikit-survival": lambda: peer()[1]}
    )


def predictions(rows: int) -> pd.DataFrame:
    sample = sample_of(Scenario(rows))
    columns = {"event": sample.truth == 1, "predicted": sample.predicted == 1, "score": sample.score}
    return pd.DataFrame({**columns, "y": sample.y, "e": sample.e})


def resampled(name: str, rows: int) -> Timing:
    """Other random numbers give other limits, so those need agree only to half a standard error."""
    data, (theirs, *columns) = predictions(rows), RESAMPLED[name]
    options = {"event_level": True} if "event" in columns else {}
    ours = partial(rf.bootstrap(getattr(ys, name), TIMES, seed=1), data, *columns, **options)
    peer = partial(
        getattr(rapidstats.Bootstrap(TIMES, seed=1), theirs), *(data[x].to_numpy() for x in columns)
    )
    found = ours().iloc[0]
    apart = np.abs(found[[".lower", ".upper"]] - peer()[::2]).max() > found[".std_err"] / 2
    timing = race(ours, {"rapidstats": peer}, ((FASTEST, 3 if name == "roc_auc" else 2),), None)
    return timing._replace(differs=["rapidstats"] * int(apart))


def resampled_counts() -> Timing:
    """A confusion table is resampled, not its rows."""
    arguments = (
        predictions(1_000_000).astype({"event": "category", "predicted": "category"}),
        "event",
        "predicted",
    )
    ours, plain = rf.bootstrap(ys.accuracy, TIMES, seed=1), partial(ys.accuracy, *arguments)
    return race(partial(ours, *arguments), {"one plain call": plain}, ((FASTEST, 0.1),), None)


def scorer(name: str, theirs: str, rows: int) -> Timing:
    """Both times include the model's prediction."""
    sample = sample_of(Scenario(rows))
    X, y = sample.score[:, None], sample.truth
    arguments = LogisticRegression().fit(X[:1000], y[:1000]), X, y
    ours = rf.scorer(getattr(ys, name))
    return race(partial(ours, *arguments), {"scikit-learn": partial(get_scorer(theirs), *arguments)})


def jobs() -> Iterator[Job]:
    for size, labels in LABELS.items():
        for container in CONTAINERS:
            yield Job(
                "accuracy", f"3,000,000 {size} labels, {container}", partial(text_labels, labels, container)
            )
    for rows in 200, 1_000_000:
        yield Job("brier_survival", f"{rows:,} rows, nested tables", partial(nested_curves, rows))
        for name, theirs in ("accuracy", "accuracy"), ("roc_auc", "roc_auc"), ("mn_log_loss", "neg_log_loss"):
            yield Job(f"scorer({name})", f"{rows:,} rows", partial(scorer, name, theirs, rows))
    for rows in 200, 100_000:
        for name in RESAMPLED:
            yield Job(f"bootstrap({name})", f"{rows:,} rows, {TIMES:,} times", partial(resampled, name, rows))
    yield Job("bootstrap(accuracy)", f"1,000,000 rows, {TIMES:,} times", resampled_counts)
