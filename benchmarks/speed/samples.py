"""What users vary, and seeded data for each variation."""

from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import polars as pl

EVAL_TIMES = np.array([0.25, 0.5, 0.75, 1.0, 1.5])
QUANTILE_LEVELS = np.array([0.1, 0.25, 0.5, 0.75, 0.9])


@dataclass(frozen=True)
class Scenario:
    rows: int = 1_000_000
    classes: int = 2
    scores: str = "continuous"  # logits, votes, sorted
    labels: str = "Categorical"  # integer, string
    interface: str = "vectors"  # pandas, Polars
    groups: int = 0
    weights: bool = False
    missing: bool = False
    float32: bool = False
    fortran: bool = False

    def __str__(self) -> str:
        words = [f"{self.rows:,} rows"]
        for field in fields(self)[1:]:
            if (value := getattr(self, field.name)) != field.default:
                words.append(
                    field.name
                    if value is True
                    else f"{value:,} {field.name}"
                    if field.type is int
                    else f"{value} {field.name}"
                )
        return ", ".join(words).replace(" interface", "")


class Sample:
    """Complete arrays. Class 1 is the event of two."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.levels = [f"c{code:03}" for code in range(scenario.classes)]
        self.dtype = np.float32 if scenario.float32 else np.float64

    def _random(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.scenario.rows, stream])

    @cached_property
    def prob(self) -> np.ndarray:
        s = self.scenario
        prob = np.exp(self._random(0).normal(size=(s.rows, s.classes)))
        prob /= prob.sum(axis=1, keepdims=True)
        if s.scores == "votes":
            prob = np.round(prob * 501) / 501
        if s.scores == "sorted":
            prob = prob[prob[:, 1].argsort()]
        return np.asarray(prob, self.dtype, order="F" if s.fortran else "C")

    @cached_property
    def score(self) -> np.ndarray:
        p = self.prob[:, 1].copy()
        return np.log(p / (1 - p)) if self.scenario.scores == "logits" else p

    @cached_property
    def truth(self) -> np.ndarray:
        drawn = (self.prob.cumsum(axis=1) < self._random(1).random((self.scenario.rows, 1))).sum(axis=1)
        return np.minimum(drawn, self.scenario.classes - 1)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.prob.argmax(axis=1)

    @cached_property
    def y(self) -> np.ndarray:
        return self._random(2).gamma(5, size=self.scenario.rows).astype(self.dtype)

    @cached_property
    def e(self) -> np.ndarray:
        return (self.y * self._random(3).lognormal(0, 0.3, self.scenario.rows)).astype(self.dtype)

    @cached_property
    def w(self) -> np.ndarray | None:
        return self._random(4).uniform(0.5, 2, self.scenario.rows) if self.scenario.weights else None

    @cached_property
    def group(self) -> np.ndarray:
        return self._random(5).integers(0, self.scenario.groups or 4, self.scenario.rows)

    @cached_property
    def risk(self) -> np.ndarray:
        risk = self._random(6).normal(size=self.scenario.rows)
        return risk.round(1) if self.scenario.scores == "votes" else risk

    @cached_property
    def time(self) -> np.ndarray:
        """Distinct by far more than the 1e-8 within which the peers tie times."""
        drawn = self._random(7).exponential(np.exp(-self.risk / 2))
        time = 2 * (drawn.argsort().argsort() + 0.5) / len(drawn)
        return np.ceil(time * 500) / 500 if self.scenario.scores == "votes" else time

    @cached_property
    def status(self) -> np.ndarray:
        return (self._random(8).random(self.scenario.rows) < 0.7).astype(np.int64)

    @cached_property
    def survival(self) -> np.ndarray:
        return np.exp(-np.exp(self.risk[:, None] / 2) * EVAL_TIMES)

    @cached_property
    def quantiles(self) -> np.ndarray:
        return self.e[:, None] * (0.5 + QUANTILE_LEVELS)

    @cached_property
    def lacking(self) -> np.ndarray:
        """The rows whose estimate we get as missing. The peers get the other rows only."""
        return self._random(9).random(self.scenario.rows) < 0.01 * self.scenario.missing

    def complete(self, name: str) -> np.ndarray | None:
        values = getattr(self, name)
        return values[~self.lacking] if self.scenario.missing and values is not None else values

    def with_gaps(self, values: np.ndarray) -> np.ndarray:
        if self.scenario.missing:
            values = values.copy(order="K")
            values[self.lacking] = -1 if values.dtype.kind == "i" else np.nan
        return values

    def labelled(self, codes: np.ndarray, ordered: bool = False) -> object:
        if self.scenario.labels == "integer":
            return codes
        labels = pd.Categorical.from_codes(codes, self.levels, ordered=ordered)
        return labels if self.scenario.labels == "Categorical" else pd.Series(labels).astype(str)

    def frame(self, columns: dict[str, object]) -> object:
        if self.scenario.interface != "Polars":
            return pd.DataFrame(columns)
        frame = pl.from_pandas(pd.DataFrame(columns)).rechunk()
        return frame.with_columns(pl.col(pl.Categorical).cast(pl.String).cast(pl.Enum(self.levels)))


@lru_cache(maxsize=1)
def sample_of(scenario: Scenario) -> Sample:
    return Sample(scenario)
