"""Ways to resample. Each gives counts: how often every row occurs, with one line of counts a resample."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rfmetrics.summaries.rows import Array

#: Past this many units the jackknife leaves out blocks of them, which keeps its cost linear in the rows.
MOST_JACKKNIFE_RUNS = 500


class Jackknife(NamedTuple):
    """`counts` gives the rows that a span of runs keep. A run stands for `sizes` units of one of the `strata`."""

    counts: Callable[[slice], Array]
    sizes: Array
    strata: Array

    @classmethod
    def of_blocks(cls, counts: Callable[[slice], Array]) -> "Jackknife":
        return cls(counts, np.ones(MOST_JACKKNIFE_RUNS), np.zeros(MOST_JACKKNIFE_RUNS, np.intp))


class Units:
    """Draws rows, or whole clusters, within strata.

    `stratum_sizes` counts units, which lie in the order of their strata. `cluster` gives each row's unit.
    """

    def __init__(self, stratum_sizes: Array, cluster: Array | None = None) -> None:
        self.stratum_sizes, self.cluster = stratum_sizes, cluster
        self.units = int(stratum_sizes.sum())
        self.width = self.rows = self.units if cluster is None else len(cluster)
        if len(stratum_sizes) > 1:
            self._spans = stratum_sizes.repeat(stratum_sizes)
            self._starts = (stratum_sizes.cumsum() - stratum_sizes).repeat(stratum_sizes)

    def draw(self, random: Generator, times: int) -> Array:
        shape = times, self.units
        if len(self.stratum_sizes) == 1:
            drawn = random.integers(self.units, size=shape)
        else:  # several times faster than integers() with an array of bounds
            drawn = (random.random(shape) * self._spans).astype(np.intp) + self._starts
        if times > 1:
            drawn += np.arange(times)[:, None] * self.units
        return self._by_row(np.bincount(drawn.ravel(), minlength=drawn.size).reshape(shape))

    def jackknife(self, random: Generator) -> Jackknife:
        strata = np.arange(len(self.stratum_sizes)).repeat(self.stratum_sizes)
        run = np.arange(self.units)

        def counts(runs: slice) -> Array:
            return self._by_row((run != np.arange(runs.start, runs.stop)[:, None]).view(np.int8))

        if self.units <= MOST_JACKKNIFE_RUNS:
            return Jackknife(counts, np.ones(self.units), strata)
        # Dealing out shuffled strata gives every block the same mix of them.
        run[np.argsort(strata + random.random(self.units))] = run % MOST_JACKKNIFE_RUNS
        return Jackknife.of_blocks(counts)

    def _by_row(self, counts: Array) -> Array:
        return counts if self.cluster is None else counts.take(self.cluster, axis=1)


class Cells:
    """Draws from distinct rows, each of which stands for `sizes` equal ones: a multinomial in each stratum.

    `strata` numbers the stratum of each cell from 0, in ascending order.
    """

    def __init__(self, sizes: Array, strata: Array) -> None:
        self.sizes, self.strata = sizes.astype(np.int64), strata
        self.stratum_sizes = np.bincount(strata, sizes).astype(np.int64)
        self.width, self.rows = len(sizes), int(self.sizes.sum())
        cells = np.bincount(strata)
        widest = cells.max(initial=0)
        # Short strata are padded in front, because NumPy gives the last cell whatever rounding leaves over.
        self._places = np.arange(len(sizes)) + (widest - cells).cumsum()[strata]
        self._shares = np.zeros((len(cells), widest))
        self._shares.ravel()[self._places] = sizes / self.stratum_sizes[strata]

    def draw(self, random: Generator, times: int) -> Array:
        drawn = random.multinomial(self.stratum_sizes, self._shares, (times, len(self._shares)))
        return np.asarray(drawn.reshape(times, -1).take(self._places, axis=1))

    def jackknife(self, random: Generator) -> Jackknife:
        def without_one(runs: slice) -> Array:
            return np.asarray(self.sizes - np.eye(runs.stop - runs.start, self.width, runs.start, np.int64))

        if self.width <= MOST_JACKKNIFE_RUNS:
            return Jackknife(without_one, self.sizes, self.strata)
        key = int(random.integers(1 << 63))

        def without_a_block(runs: slice) -> Array:
            own = np.random.default_rng([key, runs.start])  # spans may run on any thread, in any order
            shape = runs.stop - runs.start, self.width
            return np.asarray(self.sizes - own.binomial(self.sizes, 1 / MOST_JACKKNIFE_RUNS, shape))

        return Jackknife.of_blocks(without_a_block)


Design = Units | Cells
