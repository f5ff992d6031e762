"""How often 95% intervals hold the true value, and tests reject a true null, in seeded simulations of 500 rows.

python benchmarks/interval_coverage.py [SIMULATIONS [PART ...]]

The parts are usual, comparisons, maps and conservative.
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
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

FAIRNESS_TIMES = 500  # keeps the run to minutes
FALSE_ALARMS = 0.2
HIT_RATES = {
    "2 equal subgroups": [0.7] * 2,
    "10 equal subgroups": [0.7] * 10,
    "2 differing subgroups": [0.6, 0.8],
    "5 differing subgroups": [0.5, 0.6, 0.7, 0.8, 0.9],
}
# With about 25 events, these often give a sensitivity of 1.
RARE_EVENT_SHARE, HIGH_HIT_RATES = 0.05, (0.9, 0.95, 0.99)

# Each model's shift. The twin is as good as the reference, so their difference is a true null.
MODELS, SHARED_NOISE = {"reference": SHIFT, "twin": SHIFT, "better": 1.5}, 0.6

# The strata are an older map's classes: the share of each class in each, and the new map's chances in each class.
STRATUM_AREAS, STRATUM_SIZES = np.array([500.0, 300, 150, 50]), np.array([175, 125, 100, 100])
COVER = np.array([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.2, 0.7], [0.3, 0.3, 0.4]])
MAPPED_AS = np.array([[0.8, 0.1, 0.1], [0.15, 0.7, 0.15], [0.1, 0.15, 0.75]])

CLASSES = "truth", "predicted"
COUNTED = {"case_weights": "count", "weights_are": "frequency"}
#: A name, a table with an interval, and the true value.
Trial = tuple[str, pd.DataFrame, float]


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


def decisions(random: np.random.Generator, hit_rates: Sequence[float], event_share: float) -> pd.DataFrame:
    """Subgroups of one size, each with its own sensitivity. Specificity is the same in all."""
    event, subgroup = random.random(ROWS) < event_share, np.arange(ROWS) % len(hit_rates)
    predicted = random.random(ROWS) < np.where(event, np.take(hit_rates, subgroup), FALSE_ALARMS)
    factors = {"truth": event, "predicted": predicted}
    return pd.DataFrame({k: pd.Categorical(x, [True, False]) for k, x in factors.items()} | {"g": subgroup})


def usual_intervals(random: np.random.Generator, seed: int) -> Iterator[Trial]:
    data = simulate(random)
    yield "roc_auc, delong", rf.delong(data, "truth", "score"), TRUE_AUC
    for method in "percentile", "bca":
        resampled = partial(rf.bootstrap, seed=seed, method=method)
        yield f"accuracy, {method}", resampled(ys.accuracy)(data, *CLASSES), TRUE_ACCURACY
        yield f"roc_auc, {method}", resampled(ys.roc_auc)(data, "truth", "score"), TRUE_AUC
        yield f"rmse, {method}", resampled(ys.rmse)(data, "amount", "fitted"), NOISE
        cells = data.value_counts([*CLASSES]).reset_index()
        yield (
            f"accuracy from counts, {method}",
            resampled(ys.accuracy)(cells, *CLASSES, **COUNTED),
            TRUE_ACCURACY,
        )
        bands = data.assign(score=data.score.round()).value_counts(["truth", "score"]).reset_index()
        yield (
            f"roc_auc from counts, {method}",
            resampled(ys.roc_auc)(bands, "truth", "score", **COUNTED),
            banded_auc(),
        )


@cache
def banded_auc() -> float:
    """The true AUC of scores that are rounded to whole numbers."""
    edges = np.arange(-9.5, 11)
    events, others = (np.diff([NormalDist(mean).cdf(edge) for edge in edges]) for mean in (SHIFT, 0))
    return float(events @ (others.cumsum() - others / 2))


def comparisons(random: np.random.Generator, seed: int) -> Iterator[Trial]:
    event = random.random(ROWS) < EVENT_SHARE
    shared, data = random.normal(size=ROWS), pd.DataFrame({"truth": pd.Categorical(event, [True, False])})
    data["amount"], models = 0.0, {name: name for name in MODELS}
    noises = {
        name: SHARED_NOISE * shared + random.normal(0, (1 - SHARED_NOISE**2) ** 0.5, ROWS) for name in MODELS
    }
    scores = {name: shift * event + noises[name] for name, shift in MODELS.items()}
    classes = {name: pd.Categorical(scores[name] > x / 2, [True, False]) for name, x in MODELS.items()}
    fits = {name: noises[name] / shift for name, shift in MODELS.items()}
    for metric, truth, columns, value in (
        (ys.roc_auc, "truth", scores, lambda shift: NormalDist().cdf(shift / 2**0.5)),
        (ys.accuracy, "truth", classes, lambda shift: NormalDist().cdf(shift / 2)),
        (ys.rmse, "amount", fits, lambda shift: 1 / shift),
    ):
        for method in "percentile", "bca":
            compared = rf.compare(metric, seed=seed, method=method)
            table = compared(data.assign(**columns), truth, models=models, reference="reference")
            for row, name in enumerate(table[".model"]):
                difference = value(MODELS[name]) - value(SHIFT)
                yield f"compare {metric.__name__}, {name}, {method}", table[row:], difference


def maps(random: np.random.Generator, seed: int) -> Iterator[Trial]:
    chances = COVER[:, None, :] * MAPPED_AS.T  # [stratum, mapped, reference]
    counts = random.multinomial(STRATUM_SIZES, chances.reshape(len(COVER), -1))
    strata, pred, valid = (axis.ravel().repeat(counts.ravel()) for axis in np.indices(chances.shape))
    table = rf.area_adjusted(pred, valid, dict(enumerate(STRATUM_AREAS)), strata)
    cells = np.tensordot(STRATUM_AREAS, chances, 1)
    hits, cover = cells.diagonal(), cells.sum(axis=0)
    for row, truth in enumerate([hits.sum() / cells.sum(), *hits / cells.sum(axis=1), *hits / cover, *cover]):
        yield f"{table['.metric'][row]}{f' of class {(row - 1) % 3}' * (row > 0)}", table[row:], truth


def conservative_intervals(random: np.random.Generator, seed: int) -> Iterator[Trial]:
    for name, rates in HIT_RATES.items():
        data, gap = decisions(random, rates, EVENT_SHARE), np.ptp(rates)
        for fairness, truth in (
            (ys.demographic_parity, gap * EVENT_SHARE),
            (ys.equal_opportunity, gap),
            (ys.equalized_odds, gap),
        ):
            yield (
                f"{fairness.__name__}, {name}",
                rf.bootstrap(fairness("g"), FAIRNESS_TIMES, seed=seed)(data, *CLASSES),
                truth,
            )
        fair = np.where(data.truth, np.mean(rates), FALSE_ALARMS) > random.random(ROWS)
        data["fair"] = pd.Categorical(fair, [True, False])
        compared = rf.compare(ys.equal_opportunity("g"), FAIRNESS_TIMES, seed=seed)
        yield f"compare equal_opportunity, {name}", compared(data, *CLASSES, "fair"), gap
    for rate in HIGH_HIT_RATES:
        data = decisions(random, [rate], RARE_EVENT_SHARE)
        yield f"sens of {rate}", rf.bootstrap(ys.sens, seed=seed)(data, *CLASSES), rate


def coverage(intervals: Callable[[np.random.Generator, int], Iterator[Trial]], count: int) -> pd.Series:
    """Where the true difference is 0, also the share of p-values that let it stand: 1 minus the test's size."""
    held: defaultdict[str, list[bool]] = defaultdict(list)
    for seed in trange(count, disable=None, leave=False):
        for name, table, truth in intervals(np.random.default_rng(seed), seed):
            row = table.iloc[0]
            held[name].append(row[".lower"] <= truth <= row[".upper"])
            if truth == 0 and ".p_value" in row:
                held[f"{name}: p >= 0.05"].append(row[".p_value"] >= 0.05)
    return pd.DataFrame(held).mean().sort_index()


#: Each part's trials, and the highest share that it may have.
PARTS = {
    "usual": (usual_intervals, HIGHEST),
    "comparisons": (comparisons, HIGHEST),
    "maps": (maps, HIGHEST),
    "conservative": (conservative_intervals, 1),
}

if __name__ == "__main__":
    count, outside = int(sys.argv[1]) if len(sys.argv) > 1 else SIMULATIONS, []
    warnings.filterwarnings("ignore", "Up to .* resamples leave", rf.MetricWarning)
    for intervals, highest in [PARTS[part] for part in sys.argv[2:] or PARTS]:
        for name, share in coverage(intervals, count).items():
            print(f"{name:62}{share:7.2%}")
            if not LOWEST <= share <= highest:
                outside.append(f"{name} is outside {LOWEST:.0%} to {highest:.0%}")
    print(f"{count:,} simulations; chance alone moves a share by about {(0.95 * 0.05 / count) ** 0.5:.1%}")
    sys.exit("\n".join(outside) or None)
