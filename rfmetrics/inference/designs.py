"""Ways to resample. Each gives counts: how often every row occurs, with one line of counts a resample."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from rfmetrics.summaries.rows import Array

#: Past this many units the jackknife leaves out blocks of them, which keeps its cost linear in the rows.
MOST_JACKKNIFE_RUNS = 500
#: Strata are padded to one width and drawn together, unless that takes more cells than this.
_MOST_PADDED_CELLS = 1 << 14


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

    `stratum_sizes` counts units, which lie in the order of their strata. `cluster` gives each row's unit,
    and `repeats` how many equal rows of that cluster it stands for.
    """

    def __init__(
        self, stratum_sizes: Array, cluster: Array | None = None, repeats: Array | None = None
    ) -> None:
        self.stratum_sizes, self.cluster, self.repeats = stratum_sizes, cluster, repeats
        self.units = int(stratum_sizes.sum())
        self.width = self.units if cluster is None else len(cluster)
        self.rows = self.width if repeats is None else int(repeats.sum())
        if len(stratum_sizes) > 1:
            self._spans = stratum_sizes.repeat(stratum_sizes)
            self._starts = (stratum_sizes.cumsum() - stratum_sizes).repeat(stratum_sizes)

    @property
    def observed(self) -> Array:
        """The counts of the data themselves."""
        return np.asarray(self._by_row(np.ones((1, self.units)))[0])

    def draw(self, random: Generator, times: int) -> Array:
        shape = times, self.units
        if len(self.stratum_sizes) == 1:
            drawn = random.integers(self.units, size=shape)
        else:  # several times faster than integers() with an array of bounds
            drawn = (random.random(shape) * self._spans).astype(np.intp) + self._starts
        if times > 1:
            drawn += np.arange(times)[:, None] * self.units
        counts = np.zeros(shape)
        np.add.at(counts.ravel(), drawn.ravel(), 1.0)  # unlike bincount, with no scan, and as doubles
        return self._by_row(counts)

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
        counts = counts if self.cluster is None else counts.take(self.cluster, axis=1)
        return counts if self.repeats is None else counts * self.repeats


class _Multinomials:
    """One for each stratum, all drawn in one call."""

    def __init__(self, sizes: Array, strata: Array) -> None:
        self.totals = np.bincount(strata, sizes).astype(np.int64)
        cells = np.bincount(strata)
        widest = cells.max(initial=0)
        # Short strata are padded in front, because NumPy gives the last cell whatever rounding leaves over.
        self._places = np.arange(len(sizes)) + (widest - cells).cumsum()[strata]
        self._shares = np.zeros((len(cells), widest))
        self._shares.ravel()[self._places] = sizes / self.totals[strata]

    def draw(self, random: Generator, times: int) -> Array:
        drawn = random.multinomial(self.totals, self._shares, (times, len(self._shares)))
        return np.asarray(drawn.reshape(times, -1).take(self._places, axis=1))


class Cells:
    """Draws from distinct rows, each of which stands for `sizes` equal ones: a multinomial in each stratum.

    `strata` numbers the stratum of each cell from 0, in ascending order.
    """

    def __init__(self, sizes: Array, strata: Array) -> None:
        self.sizes, self.strata = sizes.astype(np.int64), strata
        self.stratum_sizes = np.bincount(strata, sizes).astype(np.int64)
        self.width, self.rows = len(sizes), int(self.sizes.sum())
        cells = np.bincount(strata)
        self._bands: list[tuple[Array | slice, _Multinomials]]
        if len(cells) * cells.max(initial=0) <= _MOST_PADDED_CELLS:
            self._bands = [(slice(None), _Multinomials(sizes, strata))]
        else:  # among strata whose widths share a power of two, padding at most doubles the work
            powers = np.frexp(cells)[1][strata]
            bands = (np.flatnonzero(powers == power) for power in np.unique(powers))
            self._bands = [(at, _Multinomials(sizes[at], pd.factorize(strata[at])[0])) for at in bands]

    @property
    def observed(self) -> Array:
        """The counts of the data themselves."""
        return self.sizes.astype(np.float64)

    def draw(self, random: Generator, times: int) -> Array:
        counts = np.empty((times, self.width), np.int64)
        for places, multinomials in self._bands:
            counts[:, places] = multinomials.draw(random, times)
        return counts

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
