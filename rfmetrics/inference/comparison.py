"""Two models on the same rows: the difference in any metric, with a paired bootstrap interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rfmetrics.engine.evaluate import run_calls
from rfmetrics.engine.metric import Call
from rfmetrics.engine.table import tidy_table
from rfmetrics.inference.calls import model_source
from rfmetrics.inference.frequencies import WeightsAre, read_cases, without_truth
from rfmetrics.inference.resampling import Resampling
from rfmetrics.inference.samples import group_count, require_in_memory, samples_of
from rfmetrics.inputs.data import Data
from rfmetrics.rbase.conditions import InputError, listing, warn
from rfmetrics.summaries.rows import Array, Rows, r_arithmetic

_PARTS_OF_A_MODEL = ("estimate", "columns")


class Comparison(Resampling):
    """Call it with a frame, its truth, and the columns of the `first` and of the `second` model."""

    def __call__(
        self,
        data: Any,
        truth: Any,
        first: Any,
        second: Any,
        *,
        case_weights: Any = None,
        weights_are: WeightsAre | None = None,
        by: Any = None,
        strata: Any = None,
        clusters: Any = None,
        **options: Any,
    ) -> Any:
        cases = read_cases(data, case_weights, weights_are, by, options)
        members = self.metric_set.members(cases.options)
        sources = [
            model_source(name, cases.data, truth, *self._columns_of(model, name), case_weights, cases.by)
            for name, model in (("first", first), ("second", second))
        ]
        ours, theirs = (cases.prepare(members, source) for source in sources)
        require_in_memory(ours[0].data.rows, "a comparison resamples rows")
        keep_shared_rows(ours, theirs)
        samples = samples_of(ours + theirs, sources[0], strata, clusters, cases)
        values = run_calls(cases.repeated(ours + theirs))
        scores = {".first": values[: len(ours)], ".second": values[len(ours) :]}
        differences = list(map(r_arithmetic(np.subtract), *scores.values()))
        intervals = self.interval_columns(ours + theirs, differences, samples, group_count(sources[0]))
        return tidy_table(ours, differences, sources[0], intervals | scores)

    def statistic(self, values: Array) -> Array:
        return np.asarray(np.subtract(*np.split(values, 2, axis=-1)))

    def _columns_of(self, model: Any, name: str) -> tuple[tuple[Any, ...], Any]:
        """A model as a set's ``*columns`` and ``estimate``."""
        takes_columns = {record.kind.takes_columns for record in self.metric.metrics}
        if isinstance(model, Mapping) and model and set(model) <= set(_PARTS_OF_A_MODEL):
            return (model["columns"],) if "columns" in model else (), model.get("estimate")
        if len(takes_columns) > 1:
            raise InputError(
                f"`{name}` must name both kinds of prediction that this set scores. Write it as "
                "{'estimate': 'pred', 'columns': ['p_a', 'p_b', 'p_c']}."
            )
        return ((model,), None) if True in takes_columns else ((), model)


def keep_shared_rows(first: Sequence[Call], second: Sequence[Call]) -> None:
    """Where only one model lacks a prediction, make the row missing for the other too."""
    masked: dict[Rows, Data] = {}
    most = 0
    for pair in zip(first, second, strict=True):
        _check_alike(*pair)
        if not (unpaired := _lacking_in_one(pair[0].data.rows, pair[1].data.rows)).any():
            continue
        if pair[0].options.get("na_rm", True):  # otherwise nothing is left out: the result is NA
            most = max(most, int(np.count_nonzero(unpaired)))
        for call in pair:
            if call.data.rows not in masked:
                masked[call.data.rows] = _without_truth(call.data, unpaired)
            call.data = masked[call.data.rows]
    if most:
        warn(
            f"Only one of `first` and `second` has a prediction in {most:,} of the rows. Both leave those out."
        )


def _check_alike(first: Call, second: Call) -> None:
    ours, theirs = first.data.levels.names, second.data.levels.names
    if ours != theirs:
        raise InputError(
            f"With `first` the classes are {listing(ours)}, but with `second` they are {listing(theirs)}. "
            "Declare them for the truth with rf.factor(x, levels=[...])."
        )
    if first.axis is not None and second.axis is not None and list(first.axis[1]) != list(second.axis[1]):
        raise InputError(
            f"`first` and `second` differ in their `{first.axis[0]}`. Predict both at the same ones."
        )


def _lacking_in_one(first: Rows, second: Rows) -> Array:
    ours, theirs = first.missing(), second.missing()
    if ours is None or theirs is None:
        return next((marks for marks in (ours, theirs) if marks is not None), np.zeros(len(first), bool))
    lacking: Array = ours ^ theirs
    # Survival metrics leave out single predictions, not whole rows.
    if not first.classes and first.estimate.ndim == 2 and first.estimate.shape == second.estimate.shape:
        lacking |= (np.isnan(first.estimate[:]) != np.isnan(second.estimate[:])).any(axis=1)
    return lacking


def _without_truth(data: Data, marks: Array) -> Data:
    return Data(without_truth(data.rows, marks), data.names, data.levels, data.scores, data.groups)


def compare(
    metric: Any,
    times: int = 2000,
    level: float = 0.95,
    seed: int | None = None,
    *,
    method: str = "percentile",
) -> Comparison:
    """Compare two models on the same rows, by any metric or set. The options are those of `bootstrap`.

    The result is called as ``(data, truth, first, second, ...)``. A model is a column, a list or a slice of
    probability columns or, for a set that scores both, ``{"estimate": ..., "columns": ...}``. ``.estimate`` is
    ``.first`` minus ``.second``, and both are scored on each resample. A row that either model lacks is left out
    for both. The difference is undefined if either value is.

    >>> models = ys.solubility_test.assign(shrunk=lambda frame: 0.8 * frame.prediction)
    >>> result = rf.compare(ys.rmse, seed=1)(models, "solubility", "prediction", "shrunk")
    >>> result[[".first", ".second", ".estimate", ".lower", ".upper"]].round(2)
       .first  .second  .estimate  .lower  .upper
    0    0.72     0.98      -0.26   -0.33   -0.19
    """
    return Comparison(metric, times, level, seed, method)
