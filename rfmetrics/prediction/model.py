"""All that prediction needs of a saved forest, and nothing of its training rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rfmetrics.containers.from_pandas import PandasFrame
from rfmetrics.inputs.forests import setting
from rfmetrics.prediction.leaf_sums import Runs, runs_of, sum_leaves
from rfmetrics.prediction.newdata import as_block, factor_type, read_columns
from rfmetrics.prediction.walk import Walker
from rfmetrics.rbase.conditions import InputError
from rfmetrics.rbase.described import RDict
from rfmetrics.rbase.missing import NA
from rfmetrics.rfsrc.classes import assigned_codes
from rfmetrics.rfsrc.leaves import Leaves
from rfmetrics.rfsrc.nodes import Trees, Variable, check, decode, grown_forest, part
from rfmetrics.summaries import blocks
from rfmetrics.summaries.rows import Array
from rfmetrics.typing import ForestResult

#: Users pickle estimators. A change to what a `Model`, its `Walker` or its `Runs` hold needs a new format.
PICKLE_FORMAT = 2
_FAMILIES = "regr", "class", "surv", "surv-CR", "regr+", "class+", "mix+"
_ROWS_AT_ONCE = 2000
#: The leaves' curves are written out for so many cells at a time.
_CELLS_AT_ONCE = 1 << 22
_ROWS_CHECKED = 200


class Averages(NamedTuple):
    """Means over the trees, with NA in the rows that are not `complete`.

    `values` has each response's columns, or the mortality of each event. `curves` is `[row, kind, event, time]`:
    the cumulative hazard, and then survival or incidence.
    """

    values: Array
    curves: Array | None
    complete: Array


class Model:
    def __init__(self, forest: ForestResult) -> None:
        self.family = str(setting(forest, "family"))
        if self.family not in _FAMILIES:
            raise InputError(
                f"`object` is a forest of the family {self.family!r}, which rfmetrics cannot run. Pass one for "
                "classes, numbers or survival."
            )
        trees = decode(forest)
        self.predictors, self._walker = trees.predictors, Walker(trees)
        leaves = Leaves(forest, trees, 0, self._walker.size)
        self.responses, self.leaf_counts = leaves.responses, np.diff(trees.first_leaves)
        check(bool(self.responses) and bool(self.predictors), "it names no response or no predictor")
        self.times, self.events, self.shares = np.empty(0), 0, None
        self._curves: Runs | None = None
        if self.family.startswith("surv"):
            self.times, self.events = leaves.times, len(leaves.events)
            values, curves = zip(*map(self._of_survival, self._few_trees(forest, trees)), strict=True)
            self._values, self._curves = np.vstack(values), Runs.joined(curves)
        else:
            columns = [leaves.shares(y) if y.levels else leaves.means(y) for y in self.responses]
            self._values = np.ascontiguousarray(np.column_stack(columns))
        check(np.isfinite(self._values), "a leaf has no prediction")
        if self.family == "class" and setting(forest, "rfq") and len(self.responses[0].levels) == 2:
            self.shares = leaves.class_shares(self.responses[0])
        self._check_layout(forest, trees)

    def __getstate__(self) -> tuple[int, dict[str, object]]:
        return PICKLE_FORMAT, vars(self)

    def __setstate__(self, state: tuple[int, dict[str, object]]) -> None:
        if state[0] > PICKLE_FORMAT:
            raise InputError(f"This forest was pickled in format {state[0]}, by a later rfmetrics. Upgrade.")
        vars(self).update(state[1])
        if state[0] == 1:
            steps = vars(self).pop("_steps")
            self._curves = None if steps is None else Runs.joined(self._from_format_1(steps))

    def _from_format_1(self, steps: sparse.csr_array) -> Iterator[Runs]:
        """It held each curve's steps, survival's from the last time. Rounding takes the noise off their sums."""
        for some in blocks.slices(steps.shape[0], _CELLS_AT_ONCE // steps.shape[1] + 1):
            curves = steps[some].toarray().reshape(-1, 2, self.events, len(self.times)).cumsum(axis=3)
            if self.family == "surv":
                curves[:, 1] = curves[:, 1, :, ::-1]
            yield runs_of(curves.round(14))

    def _few_trees(self, forest: ForestResult, trees: Trees) -> Iterator[Leaves]:
        cells = int(self.leaf_counts.max()) * self.events * len(self.times)
        for own in blocks.slices(self._walker.size, max(_CELLS_AT_ONCE // cells, 1)):
            yield Leaves(forest, trees, own.start, own.stop)

    def _of_survival(self, leaves: Leaves) -> tuple[Array, Runs]:
        second = leaves.survival()[:, None] if self.family == "surv" else leaves.incidences()
        curves = runs_of(np.stack([leaves.hazards(), second], axis=1))
        check(np.isfinite(curves.values), "a leaf has no curve")
        return leaves.mortality(), curves

    def _check_layout(self, forest: ForestResult, trees: Trees) -> None:
        """Another release may mean something else by the same tables. Then its own rows would go astray."""
        training = forest.get("xvar")
        if not isinstance(training, pd.DataFrame) or part(forest.get("nativeArrayTNDS"), "tnAMBR") is None:
            return
        leaves = Leaves(forest, trees, 0, 1)
        check(len(training) == leaves.training_rows, "'xvar' does not fit the number of rows")
        leaf, row = leaves.members("all")
        some = slice(None, None, len(row) // _ROWS_CHECKED + 1)
        x = as_block(
            read_columns(PandasFrame(training.iloc[row[some]]), self.predictors, "xvar"),
            self.predictors,
            slice(None),
        )
        known = ~np.isnan(x).any(axis=1)
        if (self._walker.leaves(x[known])[:, 0] != leaf[some][known]).any():
            raise InputError(
                f"The forest's training rows do not reach the leaves that it lists for them, so it is damaged or in "
                f"a layout that rfmetrics does not know. It is from randomForestSRC {setting(forest, 'version')}; "
                "those from 3.6.0 are tested."
            )

    def columns_of(self, response: Variable) -> slice:
        """A response's columns in `Averages.values`."""
        widths = [len(y.levels) or 1 for y in self.responses[: self.responses.index(response) + 1]]
        return slice(sum(widths[:-1]), sum(widths))

    def classes(self, prob: Array, response: Variable) -> pd.Categorical:
        """The likeliest, or by an RFQ forest's rule. Ties follow `set_seed`."""
        codes = assigned_codes(prob, self.shares)
        codes = np.where(np.isnan(prob[:, 0]), -1, codes)
        return pd.Categorical.from_codes(codes, dtype=factor_type(response.levels), validate=False)

    def averages(self, columns: Sequence[Array], at: Array | None = None) -> Averages:
        """For the predictors' `columns`. Curves are kept `at` these places among the times, or at all."""
        length, size, runs = len(columns[0]), self._walker.size, self._curves
        width = len(self.times if at is None else at)
        curves = np.empty((length, 2, self.events, width)) if runs is not None and width else None
        result = Averages(np.empty((length, self._values.shape[1])), curves, np.empty(length, bool))

        def fill(rows: slice) -> None:
            x = as_block(columns, self.predictors, rows)
            gaps = np.isnan(x)
            x[gaps], result.complete[rows] = 1, ~gaps.any(axis=1)
            leaves = self._walker.leaves(x)[:, ::-1]  # R on one thread adds the trees from the last
            result.values[rows] = sum_leaves(self._values, leaves) / size
            if runs is not None and curves is not None:
                sums = runs.sums(leaves).reshape(len(x), 2, self.events, -1)
                np.divide(sums if at is None else sums[..., at], size, out=curves[rows])

        most = _ROWS_AT_ONCE
        if curves is not None:  # a row of curves is far larger
            most = min(most, _CELLS_AT_ONCE // (2 * self.events * len(self.times)) + 1)
        list(blocks.in_parallel(fill, blocks.slices(length, most) if length else [], length * size))
        if not result.complete.all():
            result.values[~result.complete] = NA
            if curves is not None:
                curves[~result.complete] = NA
        return result


def model_of(o: object, argument: str = "object") -> tuple[Model, ForestResult]:
    """The model, and the ``forest`` component. One that was read from a file keeps its model for the next call."""
    forest = grown_forest(o, argument)
    parts = [forest.get(name) for name in ("nativeArray", "nativeArrayTNDS", "xvar.names", "rfq")]
    kept: tuple[Model, list[object]] | None = getattr(forest, "_model", None)
    if kept is None or any(ours is not theirs for ours, theirs in zip(kept[1], parts, strict=True)):
        kept = Model(forest), parts
        if isinstance(forest, RDict):
            vars(forest)["_model"] = kept
    return kept[0], forest
