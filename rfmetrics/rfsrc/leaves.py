"""What the leaves of a saved forest hold: their training rows, and their predictions."""

from functools import cached_property
from math import prod
from typing import Literal

import numpy as np
import pandas as pd

from rfmetrics.rbase.conditions import InputError
from rfmetrics.rfsrc.nodes import Trees, Variable, check, numbers, part, variables, whole_numbers
from rfmetrics.summaries.follow_up import last_lines
from rfmetrics.summaries.grouping import cumsum_within
from rfmetrics.summaries.rows import Array, r_arithmetic
from rfmetrics.typing import ForestResult

#: All training rows, the in-bag ones, or those once for each time that they were drawn.
Members = Literal["all", "in bag", "drawn"]
_LETTERS = {"all": "A", "in bag": "I", "drawn": "R"}
_MOST_ROWS = 2**31 - 1


class Leaves:
    """The leaves of a run of trees, counted from 0. Each result has a row for each leaf, by `Trees.leaf`.

    A forest grown with ``save.memory = TRUE`` stores no predictions: they come from each leaf's drawn rows.
    """

    def __init__(self, forest: ForestResult, trees: Trees, first: int, stop: int) -> None:
        self._forest, self._trees, self._stored = forest, trees, forest.get("nativeArrayTNDS")
        self._total = int(trees.first_leaves[-1])
        self._own = slice(int(trees.first_leaves[first]), int(trees.first_leaves[stop]))
        self._count = self._own.stop - self._own.start
        self.responses = variables(forest, "yvar")

    @cached_property
    def training_rows(self) -> int:
        """How many rows the forest was grown on."""
        return int(whole_numbers(self._forest, "n", 1, _MOST_ROWS, 1)[0])

    @cached_property
    def times(self) -> Array:
        """The times of the curves."""
        times = numbers(self._forest, "time.interest")
        check(len(times) > 0 and np.diff(times, prepend=-np.inf) > 0, "'time.interest' does not rise")
        return times

    @cached_property
    def events(self) -> Array:
        """The status that stands for each kind of event."""
        events = whole_numbers(self._forest.get("event.info"), "event.type", 1, _MOST_ROWS)
        check(len(events) > 0, "it names no kind of event")
        return np.unique(events)  # listed as they first occur, but stored in order

    def members(self, which: Members) -> tuple[Array, Array]:
        """Pairs of a leaf and a training row, both from 0."""
        count_name, name = (f"tn{_LETTERS[which]}{kind}" for kind in ("CNT", "MBR"))
        if part(self._stored, name) is None:
            raise InputError(
                "The forest does not list the rows in its leaves. Grow it in R with terminal.qualts = TRUE."
            )
        rows = numbers(self._stored, name)
        # The counts go by the leaves' numbers, but the rows by their order in the tree.
        order = self._trees.leaf[self._trees.leaf >= 0]
        counts = whole_numbers(self._stored, count_name, 0, len(rows), self._total)[order]
        check(counts.sum() <= len(rows), f"{name!r} has fewer rows than {count_name!r} counts")
        start, own = counts[: self._own.start].sum(), counts[self._own]
        chosen = whole_numbers({name: rows[start : start + own.sum()]}, name, 1, self.training_rows)
        return np.repeat(order[self._own] - self._own.start, own), chosen - 1

    @r_arithmetic
    def means(self, response: Variable) -> Array:
        """A numeric response's mean."""
        numeric = [y for y in self.responses if not y.levels]
        if (stored := self._block("tnREGR", len(numeric))) is not None:
            return stored[:, numeric.index(response)]
        leaf, y = self._drawn(response)
        return np.bincount(leaf, y, self._count) / np.bincount(leaf, minlength=self._count)

    @r_arithmetic
    def shares(self, response: Variable) -> Array:
        """Each class's share, in level order."""
        widths, width = [len(y.levels) for y in self.responses], len(response.levels)
        if (stored := self._block("tnCLAS", sum(widths))) is not None:
            counts = stored[:, sum(widths[: self.responses.index(response)]) :][:, :width]
        else:
            leaf, codes = self._drawn(response)
            cells = leaf * width + whole_numbers({"yvar": codes}, "yvar", 0, width - 1)
            counts = np.bincount(cells, minlength=self._count * width).reshape(-1, width)
        shares: Array = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def survival(self) -> Array:
        """The Kaplan-Meier curve."""
        stored = self._block("tnSURV", len(self.times))
        return self._curves[1][:, 0] if stored is None else stored

    def hazards(self) -> Array:
        """The Nelson-Aalen curve, by leaf, event and time."""
        stored = self._block(
            "tnCSHZ" if len(self.events) > 1 else "tnNLSN", len(self.events), len(self.times)
        )
        return self._curves[0] if stored is None else stored

    def incidences(self) -> Array:
        """The Aalen-Johansen curve, by leaf, event and time."""
        stored = self._block("tnCIFN", len(self.events), len(self.times))
        return self._curves[1] if stored is None else stored

    def mortality(self) -> Array:
        """By leaf and event: the sum of the hazard curve or, for competing risks, the years lost."""
        if (stored := self._block("tnMORT", len(self.events))) is not None:
            return stored
        terms = (
            self.hazards()
            if len(self.events) == 1
            else self.incidences() * np.diff(self.times, append=self.times[-1])
        )
        # One time after another, for R's last bits. A view would keep every time's sum in memory.
        return np.array(terms.cumsum(axis=2)[:, :, -1])

    def _block(self, name: str, *shape: int) -> Array | None:
        if len(values := numbers(self._stored, name)) == 0:
            return None
        check(len(values) == self._total * prod(shape), f"{name!r} does not fit the number of leaves")
        return values.reshape(self._total, *shape)[self._own]

    def observed(self, response: Variable) -> Array:
        """A response in the training rows; a factor's codes count from 0. NaN where it is missing."""
        yvar = self._forest.get("yvar")
        column = part(yvar, response.name) if isinstance(yvar, pd.DataFrame) else yvar
        if response.levels:
            check(isinstance(getattr(column, "dtype", None), pd.CategoricalDtype), "'yvar' is not a factor")
            codes = pd.Categorical(column).codes
            column = np.where(codes < 0, np.nan, codes)
        values = numbers({"yvar": column}, "yvar")
        check(len(values) == self.training_rows, "'yvar' does not fit the number of rows")
        return values

    def class_shares(self, response: Variable, rows: Array | slice = slice(None)) -> Array:
        """Each class's share of these training rows, by which an RFQ forest assigns them."""
        codes = self.observed(response)[rows]
        counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(response.levels))
        return np.asarray(counts / max(counts.sum(), 1))

    def _drawn(self, response: Variable) -> tuple[Array, Array]:
        leaf, rows = self.members("drawn")
        if np.isnan(values := self.observed(response)[rows]).any():
            raise InputError(
                f"The forest imputed {response.name!r} and kept neither those values nor its leaves' "
                "predictions. Grow it in R with save.memory = FALSE."
            )
        return leaf, values

    @cached_property
    @r_arithmetic
    def _curves(self) -> tuple[Array, Array]:
        """Cumulative hazard, and survival or, if events compete, incidence. A step is a time that occurs in a leaf."""
        check(len(self.responses) == 2, "a survival forest needs a time and a status")
        (leaf, time), (_, status) = map(self._drawn, self.responses)
        order = np.lexsort((time, leaf))
        leaf, time, status = leaf[order], time[order], status[order]
        starts = np.flatnonzero((np.diff(leaf, prepend=-1) != 0) | (np.diff(time, prepend=np.nan) != 0))
        at_risk = leaf.searchsorted(leaf[starts], "right") - starts
        leaf, time = leaf[starts], time[starts]
        hazards = [
            np.add.reduceat(status == event, starts, dtype=np.int64) / at_risk for event in self.events
        ]
        kept = pd.Series(1 - np.sum(hazards, axis=0)).groupby(leaf).cumprod().to_numpy()
        is_first = np.diff(leaf, prepend=-1) != 0
        firsts = np.flatnonzero(is_first)
        latest = last_lines(time, leaf, leaf.searchsorted(np.arange(self._count)), self.times)

        def accumulated(steps: list[Array]) -> Array:
            return np.stack([np.append(0, cumsum_within(step, firsts))[latest] for step in steps], axis=1)

        if len(self.events) == 1:
            return accumulated(hazards), np.append(1, kept)[latest][:, None]
        before = np.where(is_first, 1, np.roll(kept, 1))
        return accumulated(hazards), accumulated([before * hazard for hazard in hazards])
