"""The random data that all generators share."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from parity.case import RFSRC, Case
from parity.r.live import LiveR
from parity.values import NA, Factor, Floats, Matrix, Num, length, take

T = TypeVar("T")

# A subject's cases take these in turn, so that even a short run meets them all.
SHAPES = (
    "smooth", "tied", "rare", "unused", "missing", "infinite", "zeros", "one-class", "tiny", "many",
    "forest", "constant", "perfect", "malformed",
)  # fmt: skip
_LABELS = (
    tuple("abcdefghijkl"),
    ("ash", "Bog", "dry", "Fen", "marsh", "Swamp", "wet", "Wet", "Yes", "no", "open water", "_other"),
    ("épinette", "Érable", "zèbre", "Ångström", "ñu", "Öl", "straße", "β", "ель", "松", "杉", "🌲"),
    ("1", "2", "3", "5", "8", "13", "21", "34", "55", "89", "144", "233"),
    ("None", "nan", "TRUE", 'say "x"', "a'b", "a\\b", "x`y", "1);stop(", "a,b", "=A1", "<b>", "%s"),
)
# (R's data set, response, trees). Few trees leave rows that were never out of bag, and heavy ties.
_FORESTS = (
    ("iris", "Species", 50),
    ("iris", "Species", 4),
    ("chickwts", "feed", 30),
    ("infert", "case", 100),
    ("infert", "case", 5),
    ("mtcars", "am", 25),
)


@dataclass(frozen=True)
class Subject:
    """The cases of one function. A run draws them in proportion to `share`; `recorded` go in the fixtures."""

    name: str
    package: str
    r_function: str
    make: Callable[[Draw], Case]
    share: int = 1
    recorded: int = 2 * len(SHAPES)


def grow_forests(r: LiveR, seed: int) -> list[tuple[Factor, Matrix]]:
    if not r.version(RFSRC):
        return []
    return [r.forest(*forest, seed=(seed + i) % 10**9 + 1) for i, forest in enumerate(_FORESTS)]


@dataclass(frozen=True)
class Setting:
    r: LiveR
    forests: Sequence[tuple[Factor, Matrix]]
    seed: int
    most_rows: int = 600

    def case(self, subject: Subject, number: int) -> tuple[str, Case]:
        """The case and its label."""
        rng = np.random.default_rng([self.seed, zlib.crc32(subject.name.encode()), number])
        draw = Draw(self, rng, SHAPES[number % len(SHAPES)])
        return f"{number} {draw.shape}", subject.make(draw)


class Draw:
    """The randomness of one case, whose data have the given shape and `rows` rows."""

    def __init__(self, setting: Setting, rng: np.random.Generator, shape: str) -> None:
        self.setting, self.rng, self.shape = setting, rng, shape
        most = min(setting.most_rows, 600 if self.chance(0.05) else 50)
        self.rows = self.integer(0, 3) if shape == "tiny" else self.integer(4, most)

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def integer(self, low: int, high: int) -> int:
        """Both ends included."""
        return int(self.rng.integers(low, high + 1))

    def pick(self, *choices: T) -> T:
        return choices[self.integer(0, len(choices) - 1)]

    def some(self, choices: Sequence[T], count: int) -> list[T]:
        """Without replacement, in random order."""
        return [choices[i] for i in self.rng.permutation(len(choices))[:count]]

    def options(self, **candidates: Any) -> dict[str, Any]:
        """Each option half of the time, so that defaults are compared too."""
        return {name: x for name, x in candidates.items() if self.chance(0.5)}

    def has(self, shape: str) -> bool:
        """True for the case's own shape, and now and then for another, so that shapes also mix."""
        return self.shape == shape or (self.shape != "smooth" and self.chance(0.04))

    def levels(self, count: int) -> tuple[str, ...]:
        return tuple(self.some(self.pick(*_LABELS), count))

    def spoil(self, values: Floats, *fillers: float) -> Floats:
        """A copy with some cells replaced."""
        hit = self.rng.random(values.shape) < self.pick(0.1, 0.1, 0.1, 0.3, 0.3, 0.9)
        return np.where(hit, self.rng.choice(np.array(fillers), values.shape), values)

    def with_missing(self, labels: Factor) -> Factor:
        codes = self.spoil(labels.codes.astype(float), -1.0).astype(np.int64)
        return Factor(codes, labels.levels, labels.ordered)

    def classes(self, count: int | None = None) -> tuple[Factor, Matrix]:
        """Observed classes, and probabilities with a column named after each."""
        forests = [f for f in self.setting.forests if count in (None, len(f[0].levels))]
        if self.shape == "forest" and forests:
            y, prob = self.pick(*forests)
            whole = length(y) <= self.setting.most_rows and self.chance(0.3)
            rows = np.arange(length(y)) if whole else self.rng.permutation(length(y))[: self.rows]
            self.rows = len(rows)
            return take(y, rows), take(prob, rows)
        many = self.integer(5, min(12, self.setting.most_rows // 2))
        k = count or (many if self.shape == "many" else self.pick(2, 2, 3, 4))
        y = Factor(self._codes(k), self.levels(k))
        prob = Matrix(self._probabilities(y.codes, k), y.levels)
        return (self.with_missing(y) if self.has("missing") and self.chance(0.5) else y), prob

    def _codes(self, k: int) -> Any:
        shares = self.rng.dirichlet(np.full(k, 8.0))
        chosen = self.integer(0, k - 1)
        if self.has("one-class"):
            return np.full(self.rows, chosen, dtype=np.int64)
        if self.has("unused"):
            shares[chosen] = 0
        elif self.has("rare"):
            shares[chosen] /= 8
        codes = self.rng.choice(k, self.rows, p=shares / shares.sum())
        # Left to chance, short data would mostly lack a class.
        wanted = np.flatnonzero(shares)[: self.rows]
        codes[: len(wanted)] = wanted
        return self.rng.permutation(codes)

    def _probabilities(self, codes: Any, k: int) -> Floats:
        right = np.eye(k)[codes]
        p: Floats = self.rng.gamma(1 + self.pick(0, 1, 3) * right)
        if self.has("zeros"):
            p = self.spoil(p, 0.0)
            p[p.sum(axis=1) == 0, 0] = 1
        if self.has("constant"):
            p[:] = p[:1] if self.chance(0.5) else 1
        if self.has("perfect"):
            p = (right if self.chance(0.7) else 1 - right) + self.pick(0.0, 0.01) * p
        p /= p.sum(axis=1, keepdims=True)
        if self.has("tied") or self.chance(0.2):
            trees = self.pick(2, 4, 5, 10, 100)
            p = self.rng.multinomial(trees, p).reshape(-1, k) / trees
        if self.has("missing") and self.chance(0.7):
            if self.chance(0.5):
                p = self.spoil(p, NA, np.nan)
            else:
                p[self.spoil(np.zeros(self.rows), 1.0) == 1] = NA
        return self.spoil(p, np.inf, -np.inf) if self.shape == "infinite" else p

    def predicted(self, prob: Matrix, levels: tuple[str, ...]) -> Factor:
        """The likeliest class, and NA where a probability is missing."""
        codes = np.where(np.isnan(prob.values).any(axis=1), -1, prob.values.argmax(axis=1))
        return Factor(codes.astype(np.int64), levels)

    def numbers(self) -> tuple[Num, Num]:
        """A numeric truth and its estimate."""
        centre, scale = self.pick((0, 1), (0, 1), (10, 3), (5, 1), (1000, 100), (0, 1e-3), (1e6, 1e4))
        truth = self.rng.normal(centre, scale, self.rows)
        if self.has("rare"):
            truth = scale * self.rng.lognormal(0, 2, self.rows)
        estimate = truth + self.rng.normal(self.pick(0, 0, 0.3), self.pick(0.1, 1, 3), self.rows) * scale
        if self.has("tied") or self.shape in ("forest", "many"):
            truth, estimate = np.round(truth / scale) + 0.0, np.round(estimate / scale * 2) / 2 + 0.0
        return self.roughen(truth, estimate)

    def roughen(self, truth: Any, estimate: Any) -> tuple[Num, Num]:
        """Give a numeric pair the case's shape."""
        if self.has("one-class"):
            truth = np.resize(truth[:1], self.rows)
        if self.has("constant"):
            estimate = np.resize(estimate[:1], self.rows)
        if self.has("perfect"):
            estimate = truth
        pair = [truth, estimate]
        for shape, fillers in (("zeros", [0.0]), ("missing", [NA, np.nan])):
            if self.has(shape):
                pair = [self.spoil(x, *fillers) if self.chance(0.7) else x for x in pair]
        if self.shape == "infinite":
            side = self.integer(0, 1)
            pair[side] = self.spoil(pair[side], np.inf, -np.inf)
        return Num(pair[0]), Num(pair[1])

    def weights(self) -> Num:
        w = self.pick(
            self.rng.integers(1, 5, self.rows).astype(float),
            self.rng.integers(0, 3, self.rows).astype(float),
            self.rng.integers(1, 30, self.rows) / 10,
            self.rng.lognormal(0, 1, self.rows) * self.pick(1, 1, 1e-3, 1e3),
            np.ones(self.rows),
        )
        if self.has("missing") and self.chance(0.4):
            w = self.spoil(w, NA)
        return Num(self.spoil(w, -1.0) if self.shape == "malformed" and self.chance(0.3) else w)
